"""Documents' shares of the topics, and what else is known of each document."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from topoi.corpus.corpus import Corpus
from topoi.corpus.identity import Roster
from topoi.io.documents import Id
from topoi.storage.values import storable


class Shares(NamedTuple):
    topics: np.ndarray  # Documents x topics. A row sums to one, whatever the background has.
    background: np.ndarray | None = None  # Its share of each document's words.
    gains: np.ndarray | None = None  # For novelty,
    closeness: np.ndarray | None = None  # as is this, where there are embeddings. It is NaN for a row with none.

    @classmethod
    def apart(cls, whole: np.ndarray) -> "Shares":
        """From shares whose last is the background's."""
        return cls(whole[:, :-1] / whole[:, :-1].sum(axis=1, keepdims=True), whole[:, -1])

    def whole(self) -> np.ndarray:
        if self.background is None:
            return self.topics
        return np.column_stack([self.topics * (1 - self.background[:, None]), self.background])


@storable
@dataclass(frozen=True, eq=False)
class Scored:
    """Documents, or passages, with their shares."""

    ids: list[Id]
    statuses: list[str]
    lengths: np.ndarray
    shares: np.ndarray
    sources: list[Id] | None = None
    index: pd.Index | None = None
    background_shares: np.ndarray | None = None
    n_unknown: np.ndarray | None = None
    novelty: np.ndarray | None = None
    codes: np.ndarray | None = None  # The topic that a person gave each, or NO_TOPIC.
    is_labelled: np.ndarray | None = None  # A label gives a document its topic, even with no words.
    digests: np.ndarray | None = None  # Those of a `Roster`, for the training documents.

    @classmethod
    def of(cls, corpus: Corpus, shares: Shares, novelty: np.ndarray | None = None) -> Self:
        return cls(
            ids=list(corpus.ids),
            statuses=list(corpus.statuses),
            lengths=corpus.lengths,
            shares=shares.topics,
            sources=corpus.sources,
            index=corpus.index,
            background_shares=shares.background,
            n_unknown=corpus.n_unknown,
            novelty=novelty,
        )

    def select(self, wanted: np.ndarray) -> Self:
        """The rows that a mask marks."""
        columns: dict[str, Any] = {
            own.name: list(compress(column, wanted)) if isinstance(column, list) else column[wanted]
            for own in fields(self)
            if (column := getattr(self, own.name)) is not None
        }
        return replace(self, **columns)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.ids, self.sources, self.digests)
