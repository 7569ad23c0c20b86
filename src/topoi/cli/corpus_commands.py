"""The commands that look at a corpus, and carry it to other tools."""

from pathlib import Path
from typing import Literal

import topoi
from topoi.cli import terminal
from topoi.cli.options import Cleaning, Input, Reading, Target
from topoi.errors import InputError


def inspect(input: Input, /, *, reading: Reading = Reading(), cleaning: Cleaning = Cleaning()) -> None:
    """Show what cleaning does to the documents, before any fit."""
    from topoi.cli import common
    from topoi.results import inspection

    corpus = common.read(reading.source(input, *cleaning.files), cleaning.recipe(), may_cut=cleaning.passages is None)
    found = inspection.inspect_corpus(corpus)
    lines = [f"{name}: {fact}" for name, fact in found["facts"].items()]
    for id, before, after in found["samples"]:
        lines += "", f"Document {id}", f"  before: {before}", f"  after:  {after}"
    terminal.print_text("\n".join(lines))


def convert(
    input: Input,
    output: Target,
    /,
    *,
    to: Literal["ldac", "uci", "mm", "svmlight", "gibbslda", "mallet", "mallet-state", "model"],
    model: Path | None = None,
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Write a corpus or a model for another tool, or make a model of MALLET's state.

    Args:
        output: The file to write.
        to: Its format. For model, the input is a state file.
        model: For mallet-state, the model that was fitted on the input.
    """
    from topoi.cli import common
    from topoi.io.counts import sidecars
    from topoi.results import model_backup, outputs, overwrite_rules
    from topoi.storage import output_record

    if (to == "mallet-state") != (model is not None):
        raise InputError("--to mallet-state and --model go together. Give both or neither.")
    if to in ("model", "mallet-state") and cleaning != Cleaning():
        raise InputError(f"Cleaning options do not apply to --to {to}. Leave them out.")
    inputs = [input, model, reading.vocabulary, *cleaning.files]
    if to == "model":
        overwrite_rules.check(output, "model", inputs)
        imported = topoi.import_state(input)
        outputs.write_model(model_backup.with_work_of(model_backup.model_with_work(output), imported, output), output)
    else:
        beside = [] if model or output.is_dir() else [sidecars.VOCABULARY, sidecars.LABELS]
        files = [output, *(sidecars.beside(output, suffix) for suffix in beside)]
        for file in files:
            overwrite_rules.check(file, "corpus", inputs)
        outputs.make_folder(output.parent)
        if model is not None:
            topoi.export_state(*common.load(model, reading.source(input)), output)
        else:
            common.read(reading.source(input, *cleaning.files), cleaning.recipe()).write(output, to)
        for file in files:
            output_record.note(file, "corpus", quotes=True)
    terminal.say(f"Wrote {output}")
