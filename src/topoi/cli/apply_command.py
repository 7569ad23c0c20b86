"""Applying a model to new documents. Raw text is read, scored and written a part at a time."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from topoi import explore
from topoi.cli import common, terminal
from topoi.core import inference
from topoi.core.estimator import with_fit
from topoi.core.inputs import AnyDocuments
from topoi.core.tables import by_source
from topoi.core.tables import documents as documents_table
from topoi.engine.tasks import run_all
from topoi.explore import summary_table
from topoi.explore.summary_table import Tally
from topoi.io.source import Source
from topoi.models.base import TopicModel
from topoi.results import outputs, table_files
from topoi.text.cleaning_summary import counted

if TYPE_CHECKING:
    from distributed import Client

MOST_CHECKED = 5000  # Documents in which to look for what is new.


def apply(model: TopicModel, source: Source, out: Path | None, client: "Client | None", excerpts: bool) -> None:
    source = source.like(model.fit_.reading)
    is_whole = source.is_store or source.is_counted or (client is None and not common.is_large(source))
    parts: Iterable[AnyDocuments] = [common.whole(source)] if is_whole else source.parts()
    is_workbook = out is not None and out.suffix.lower() == ".xlsx"
    statuses: Counter[str] = Counter()
    news: list[str] = []
    tallies: list[Tally] = []

    def scored() -> Iterator[pd.DataFrame]:
        score = partial(_score, with_fit(model, model.fit_.without_documents()), excerpts, is_workbook)
        columns = None
        for table, own, tally, found in run_all(score, parts, client=client):
            statuses.update(table["status"])
            news.extend(found)
            # A field that only later records have cannot join a table that is already begun.
            columns = own.columns if columns is None else columns
            own = own.reindex(columns=columns)
            if tally is not None:
                tallies.append(tally)
            yield outputs.documents_table(table, own, model.n_topics_)

    def summary() -> pd.DataFrame:
        return Tally.joined(tallies).summary(model)

    if out is not None:
        outputs.write_table(scored(), out, quotes=excerpts, summary=summary if excerpts else None)
        terminal.say(f"Wrote {counted(statuses.total(), 'document')} to {out}")
    elif sys.stdout.isatty():
        buffer = io.BytesIO()
        table_files.as_csv(scored(), buffer)
        terminal.print_text(buffer.getvalue().decode("utf-8-sig").replace("\r\n", "\n").rstrip())
    else:
        table_files.as_csv(scored(), sys.stdout.buffer)
    common.report_statuses(statuses)
    if news:
        terminal.say(f"{news[0]} topoi fit --from gives new subjects topics of their own.")


def _score(
    model: TopicModel, excerpts: bool, with_tally: bool, documents: AnyDocuments
) -> tuple[pd.DataFrame, pd.DataFrame, Tally | None, list[str]]:
    """Their table, their own columns, their tally, and a sentence if they do not fit the model."""
    corpus = model.corpus_of(documents)
    scored = inference.scored(model, corpus)
    table = documents_table(by_source(scored), model.fit_)
    tally = Tally.of(model, corpus, scored) if with_tally else None
    own = summary_table.own_columns(corpus) if excerpts else pd.DataFrame(index=range(len(table)))
    if model.fit_.familiarity is None:
        return table, own, tally, []
    step = len(corpus) // MOST_CHECKED + 1
    news = explore.what_is_new(model, corpus.select(pd.RangeIndex(len(corpus)) % step == 0))
    return table, own, tally, [] if news.fits else [str(news)]
