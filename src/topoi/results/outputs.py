"""The files that the commands write. Each goes into the record of its folder."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from topoi.corpus.corpus import Corpus
from topoi.errors import file_error
from topoi.explore import summary_table
from topoi.model_file import current_version
from topoi.models.base import TopicModel
from topoi.report import page
from topoi.results import overwrite_rules, table_files
from topoi.storage import journal, output_record
from topoi.storage.atomic import Writer, put_in_place, staged
from topoi.storage.output_record import Kind

DOCUMENTS_AT_ONCE = 50_000
SUMMARY_FILES = {"topic": overwrite_rules.SUMMARY, "theme": overwrite_rules.THEME_SUMMARY}


@dataclass(frozen=True)
class Output:
    kind: Kind
    write: Writer
    quotes: bool = False  # As in the record.


def write(outputs: Mapping[Path, Output], stale: Collection[Path] = ()) -> None:
    """Write all of these files of one folder, and remove the stale ones; or do none of that."""
    first, *others = outputs
    make_folder(first.parent)
    with staged({path: output.write for path, output in outputs.items()}) as temporaries:
        # Recorded first, so that no crash leaves a file of ours that the next run takes for a user's.
        for path, output in outputs.items():
            output_record.note(path, output.kind, output.quotes, temporaries[path])
        if others or stale:
            journal.commit(first.parent, temporaries, stale)
        else:
            put_in_place(temporaries[first], first)


def write_table(
    parts: Iterable[pd.DataFrame], path: Path, quotes: bool = False, summaries: summary_table.Summaries | None = None
) -> None:
    overwrite_rules.check(path, "table")  # Again, since it may have changed during the work.
    write({path: Output("table", table_files.writer(parts, path, summaries), quotes)})


def write_report(model: TopicModel, corpus: Corpus, path: Path, excerpts: bool) -> None:
    report = of_bytes(page.render(model, corpus, excerpts), "report")
    overwrite_rules.check(path, "report")
    write({path: report})


def write_model(model: TopicModel, path: Path) -> None:
    overwrite_rules.check(path, "model")
    write({path: model_file(model, "model")})


def write_fit(
    model: TopicModel,
    corpus: Corpus,
    folder: Path,
    excerpts: bool,
    with_workbook: bool = False,
    excerpts_in_report: bool | None = None,
) -> list[str]:
    """Returns the names of the files. By default the report has the text if the tables do."""
    overwrite_rules.check_fit(folder)
    corpus = model.corpus_of(corpus)
    in_report = excerpts if excerpts_in_report is None else excerpts_in_report
    outputs = {
        overwrite_rules.MODEL: model_file(model, "fit"),
        overwrite_rules.TOPICS: fit_table(model.topics()),
        overwrite_rules.DOCUMENTS: Output(
            "fit", partial(table_files.as_csv, _documents(model, corpus, excerpts)), excerpts
        ),
        overwrite_rules.REPORT: of_bytes(page.render(model, corpus, in_report), "report"),
    }
    if model.fit_.themes is not None:
        outputs[overwrite_rules.THEMES] = fit_table(model.themes())
    if excerpts:
        summaries = summary_table.SummaryStatistics.of(model, corpus).summaries(model)
        outputs |= {SUMMARY_FILES[level]: fit_table(summary) for level, summary in summaries.items()}
        if with_workbook:
            outputs[overwrite_rules.WORKBOOK] = Output("fit", workbook(model, corpus, lambda: summaries), quotes=True)
    if model.changes_ is not None:
        outputs["changes.csv"] = fit_table(model.changes_.assign(name=model.topic_names_))
    if model.sources_ is not None:
        outputs["passages.csv"] = fit_table(model.passages())
    if model.choice_ is not None:
        outputs["choice.csv"] = fit_table(pd.DataFrame(model.choice_["table"]))
    stale = [folder / name for name in overwrite_rules.FIT_FILES if name not in outputs]  # Of an earlier fit.
    write({folder / name: output for name, output in outputs.items()}, stale)
    return list(outputs)


def workbook(model: TopicModel, corpus: Corpus, summaries: summary_table.Summaries) -> Writer:
    parts = _documents(model, corpus, excerpts=True)
    return table_files.writer(parts, Path(overwrite_rules.WORKBOOK), summaries)


def documents_table(table: pd.DataFrame, own: pd.DataFrame, n_topics: int) -> pd.DataFrame:
    """The user's numbers go as objects, which CSV does not round."""
    return summary_table.with_own_columns(
        table, own.astype(dict.fromkeys(own.select_dtypes("float"), object)), n_topics
    )


def _documents(model: TopicModel, corpus: Corpus, excerpts: bool) -> Iterator[pd.DataFrame]:
    """In parts, since the text may not fit in memory."""
    table = model.documents()
    if not excerpts:
        yield table
        return
    for first in range(0, len(table), DOCUMENTS_AT_ONCE):
        own = summary_table.own_columns(corpus, slice(first, first + DOCUMENTS_AT_ONCE))
        yield documents_table(table.iloc[first : first + DOCUMENTS_AT_ONCE], own, model.n_topics_)


def model_file(model: TopicModel, kind: Kind) -> Output:
    return Output(kind, partial(current_version.write, model))


def of_bytes(content: bytes, kind: Kind) -> Output:
    return Output(kind, lambda file: file.write(content))


def fit_table(table: pd.DataFrame) -> Output:
    return Output("fit", partial(table_files.as_csv, [table]))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("create", folder, error) from error
