"""The table that a model gives to new documents. It is made a part at a time, since they may not fit in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from topoi import explore
from topoi.core import inference, tables
from topoi.core.estimator import with_fit
from topoi.core.inputs import AnyDocuments
from topoi.engine.tasks import run_all
from topoi.explore.levels import LevelName
from topoi.explore.summary_table import SummaryStatistics, own_columns
from topoi.models.base import TopicModel
from topoi.results import outputs

if TYPE_CHECKING:
    from distributed import Client

MOST_CHECKED = 5000  # Documents in which to look for what is new.


@dataclass
class NewDocuments:
    model: TopicModel
    excerpts: bool
    with_summary: bool
    # These fill as the tables are made.
    statuses: Counter[str] = field(default_factory=Counter)
    misfits: list[str] = field(default_factory=list)  # A sentence on each part that the model does not fit.
    tallies: list[SummaryStatistics] = field(default_factory=list)

    def tables(self, parts: Iterable[AnyDocuments], client: "Client | None") -> Iterator[pd.DataFrame]:
        model = self.model
        score = partial(_score, with_fit(model, model.fit_.without_documents()), self.excerpts, self.with_summary)
        columns = None
        for table, own, tallies, misfits in run_all(score, parts, client=client):
            self.statuses.update(table["status"])
            self.tallies += tallies
            self.misfits += misfits
            # A field that only later records have cannot join a table that is already begun.
            columns = own.columns if columns is None else columns
            yield outputs.documents_table(table, own.reindex(columns=columns), model.n_topics_)

    def summaries(self) -> dict[LevelName, pd.DataFrame]:
        return SummaryStatistics.joined(self.tallies).summaries(self.model)


def _score(
    model: TopicModel, excerpts: bool, with_tally: bool, documents: AnyDocuments
) -> tuple[pd.DataFrame, pd.DataFrame, list[SummaryStatistics], list[str]]:
    """Their table, their own columns, any tally, and a sentence if they do not fit the model."""
    corpus = model.corpus_of(documents)
    scored = inference.scored(model, corpus)
    table = tables.documents(tables.by_source(scored), model.fit_)
    tallies = [SummaryStatistics.of(model, corpus, scored)] if with_tally else []
    own = own_columns(corpus) if excerpts else pd.DataFrame(index=range(len(table)))
    if model.fit_.familiarity is None:
        return table, own, tallies, []
    step = len(corpus) // MOST_CHECKED + 1
    found = explore.what_is_new(model, corpus.select(pd.RangeIndex(len(corpus)) % step == 0))
    return table, own, tallies, [] if found.fits else [str(found)]
