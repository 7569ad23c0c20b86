"""The files that the commands write. Each goes into the record of its folder."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from topoi.corpus.corpus import Corpus
from topoi.errors import file_error
from topoi.explore import coding
from topoi.models import model_file, naming
from topoi.models.base import TopicModel
from topoi.report import page
from topoi.results import tables, targets
from topoi.steering import names
from topoi.storage import written
from topoi.storage.writing import Writer, write_files
from topoi.storage.written import Entry, Kind, Record
from topoi.text.summary import counted, some

logger = logging.getLogger(__name__)

DOCUMENTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Output:
    kind: Kind
    write: Writer
    quotes: bool = False  # As in the record.


def write(outputs: Mapping[Path, Output]) -> None:
    """All of the files or none."""

    def record(temporaries: Mapping[Path, Path]) -> None:
        for path, output in outputs.items():
            note(path, output.kind, output.quotes, temporaries[path.resolve()])

    for path in outputs:
        make_folder(path.parent)
    # Recorded first, so that no crash leaves a file of ours that the next run takes for a user's.
    write_files({path: output.write for path, output in outputs.items()}, before_renaming=record)


def note(path: Path, kind: Kind, quotes: bool, content: Path | None = None) -> None:
    """Record a file as ours. `content` is where its bytes are, if not yet in place."""
    path = path.resolve()
    Record(path.parent).add(Entry(path.name, written.digest(content or path), kind, quotes))


def write_table(
    parts: Iterable[pd.DataFrame], path: Path, quotes: bool = False, summary: Callable[[], pd.DataFrame] | None = None
) -> None:
    targets.check(path, "table")  # Again, since it may have changed during the work.
    write({path: Output("table", tables.writer(parts, path, summary), quotes)})


def write_report(model: TopicModel, corpus: Corpus, path: Path, excerpts: bool) -> None:
    report = _report(model, corpus, excerpts)
    targets.check(path, "report")
    write({path: report})


def write_model(model: TopicModel, path: Path) -> TopicModel:
    """Returns the model as written, with the names of one that it replaces."""
    targets.check(path, "model")
    model = _with_earlier_names(model, path)
    write({path: Output("model", partial(model_file.write, model))})
    return model


def write_fit(
    model: TopicModel, corpus: Corpus, folder: Path, excerpts: bool, with_workbook: bool = False
) -> tuple[TopicModel, list[str]]:
    """Returns the model as written, with the names of one that it replaces, and the names of the files."""
    targets.check_fit(folder)
    corpus = model.corpus_of(corpus)
    model = _with_earlier_names(model, folder / targets.MODEL)
    outputs = {
        targets.MODEL: Output("fit", partial(model_file.write, model)),
        targets.TOPICS: fit_table(model.topics()),
        targets.DOCUMENTS: Output("fit", partial(tables.as_csv, _documents(model, corpus, excerpts)), excerpts),
        targets.REPORT: _report(model, corpus, excerpts),
    }
    if excerpts:
        outputs[targets.SUMMARY] = fit_table(coding.summary(model, corpus))
        if with_workbook:
            outputs[targets.WORKBOOK] = Output("fit", workbook(model, corpus), quotes=True)
    if model.changes_ is not None:
        outputs["changes.csv"] = fit_table(model.changes_.assign(name=model.topic_names_))
    if model.sources_ is not None:
        outputs["passages.csv"] = fit_table(model.passages())
    if model.choice_ is not None:
        outputs["choice.csv"] = fit_table(pd.DataFrame(model.choice_["table"]))
    write({folder / name: output for name, output in outputs.items()})
    for name in targets.FIT_FILES.keys() - outputs.keys():  # Of an earlier fit, and wrong for this one.
        remove(folder / name)
    return model, list(outputs)


def workbook(model: TopicModel, corpus: Corpus) -> Writer:
    parts = _documents(model, corpus, excerpts=True)
    return tables.writer(parts, Path(targets.WORKBOOK), partial(coding.summary, model, corpus))


def documents_table(table: pd.DataFrame, own: pd.DataFrame, n_topics: int) -> pd.DataFrame:
    """The user's numbers go as objects, which CSV does not round."""
    return coding.with_own_columns(table, own.astype(dict.fromkeys(own.select_dtypes("float"), object)), n_topics)


def _documents(model: TopicModel, corpus: Corpus, excerpts: bool) -> Iterator[pd.DataFrame]:
    """In parts, since the text may not fit in memory."""
    table = model.documents()
    if not excerpts:
        yield table
        return
    for first in range(0, len(table), DOCUMENTS_AT_ONCE):
        own = coding.own_columns(corpus, slice(first, first + DOCUMENTS_AT_ONCE))
        yield documents_table(table.iloc[first : first + DOCUMENTS_AT_ONCE], own, model.n_topics_)


def fit_table(table: pd.DataFrame) -> Output:
    return Output("fit", partial(tables.as_csv, [table]))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("create", folder, error) from error


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise file_error("remove", path, error) from error


def _report(model: TopicModel, corpus: Corpus, excerpts: bool) -> Output:
    content = page.render(model, corpus, excerpts)
    return Output("report", lambda file: file.write(content))


def _with_earlier_names(model: TopicModel, path: Path) -> TopicModel:
    """Take over a person's names from the model at `path`. If any finds no topic, save them all beside it."""
    if not path.exists():
        return model
    earlier = model_file.load(path)
    model, unmatched = names.carry(earlier, model)
    if n_carried := len(naming.given_names(earlier)) - len(unmatched):
        logger.info("Kept %s that you gave, on the matching topics.", counted(n_carried, "name"))
    if unmatched:
        name, content = names.as_file(earlier)
        kept = path.with_name(name)
        while kept.exists() and kept.read_bytes() != content:
            kept = kept.with_stem(f"{kept.stem}_")
        write({kept: Output("names", lambda file: file.write(content))})
        logger.warning("No topic now takes %s. Your names are saved in %s", some(list(unmatched.values())), kept)
    return model
