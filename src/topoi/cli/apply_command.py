"""The commands that use a saved model: on new documents, and for a report."""

import io
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from topoi.cli import terminal
from topoi.cli.options import Input, ModelFile, NoExcerpts, Reading, Scheduler, TableFile, Target, Threads


def apply(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: TableFile = None,
    no_excerpts: Annotated[bool, Parameter(help="Leave the text and metadata out of the table.")] = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading = Reading(),
) -> None:
    """Give new documents their topics under a saved model, as a table, and say what is new in them."""
    from topoi.cli import common, output_folder
    from topoi.messages import counted
    from topoi.results import outputs, overwrite_rules, table_files
    from topoi.results.new_documents import NewDocuments

    overwrite_rules.check(out, "table", [model, input, reading.vocabulary])
    excerpts = not no_excerpts
    is_workbook = out is not None and out.suffix.lower() == ".xlsx"
    with output_folder.connection(scheduler) as client:
        fitted = common.load_model(model).set_params(n_jobs=threads)
        source = reading.source(input).like(fitted.fit_.reading)
        is_whole = source.is_store or source.is_counted or (client is None and not common.is_large(source))
        new = NewDocuments(fitted, excerpts, with_summary=is_workbook and excerpts)
        tables = new.tables([common.whole(source)] if is_whole else source.parts(), client)
        if out is not None:
            outputs.write_table(tables, out, quotes=excerpts, summaries=new.summaries if excerpts else None)
            terminal.say(f"Wrote {counted(new.statuses.total(), 'document')} to {out}")
        elif sys.stdout.isatty():
            buffer = io.BytesIO()
            table_files.as_csv(tables, buffer)
            terminal.print_text(buffer.getvalue().decode("utf-8-sig").replace("\r\n", "\n").rstrip())
        else:
            table_files.as_csv(tables, sys.stdout.buffer)
    common.report_statuses(new.statuses)
    if new.misfits:
        terminal.say(f"{new.misfits[0]} topoi fit --from gives new subjects topics of their own.")


def report(
    model: ModelFile,
    input: Input,
    /,
    *,
    out: Target = Path("report.html"),
    no_excerpts: NoExcerpts = False,
    reading: Reading = Reading(),
) -> None:
    """Write the report on a saved model and its documents.

    Args:
        out: The file to write.
    """
    from topoi.cli import common
    from topoi.results import outputs, overwrite_rules

    overwrite_rules.check(out, "report", [model, input, reading.vocabulary])
    fitted, corpus = common.load(model, reading.source(input))
    outputs.write_report(fitted, corpus, out, excerpts=not no_excerpts)
    terminal.say(f"Wrote {out}")
