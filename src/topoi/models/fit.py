"""What a fit found, as one frozen value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, Protocol, Self, TypedDict, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import exceptions

from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Id
from topoi.corpus.reading import Reading
from topoi.engine import matrices
from topoi.errors import TopoiError
from topoi.models.priors import Dirichlet, Prior
from topoi.storage.values import storable
from topoi.text.recipe import Recipe

Value = TypeVar("Value")
Kind = TypeVar("Kind", bound=Prior)

TOPICS_AT_ONCE = 256

storable(Reading)


class NotFittedError(TopoiError, exceptions.NotFittedError):
    """A result was asked of a model before `fit`."""


class Features(Protocol):
    """Gives documents the features that their prior depends on. Make it a storable dataclass."""

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """Documents x features. A row must depend on its own document alone."""


def by_size(word_counts: np.ndarray) -> np.ndarray:
    """The topics of words x topics counts, largest first."""
    return np.argsort(-word_counts.sum(axis=0, dtype=float), kind="stable")


@storable
@dataclass(frozen=True, eq=False)
class Background:
    """One more topic of LDA, for the words that belong to no subject. Its tokens have the number after the last."""

    words: np.ndarray  # Their probabilities.
    share: float  # Of all words.
    alpha: float


@storable
@dataclass(frozen=True, eq=False)
class Topics:
    """What inference finds."""

    topic_word: np.ndarray
    shares: np.ndarray  # Of the words that are not the background's.
    prior: Prior | None = None
    parameters: Mapping[str, np.ndarray] = field(default_factory=dict)  # The model's own. A number has no axes.
    token_topics: np.ndarray | None = None
    seeded: Mapping[str, int] = field(default_factory=dict)  # The topic of each named list of seed words.
    background: Background | None = None

    @classmethod
    def of_counts(
        cls,
        word_counts: np.ndarray,
        smoothing: float,
        prior: Prior | None = None,
        token_topics: np.ndarray | None = None,
        seeded: Mapping[str, int] | None = None,
    ) -> Self:
        """Topics from words x topics counts, numbered by size. The other arguments are renumbered to match."""
        order = by_size(word_counts)
        numbers = np.argsort(order)
        sizes = word_counts.sum(axis=0, dtype=float)
        topic_word = np.empty(word_counts.shape[::-1], np.result_type(word_counts, np.float32))
        for first in range(0, len(order), TOPICS_AT_ONCE):
            rows = word_counts[:, order[first : first + TOPICS_AT_ONCE]].T.astype(float, order="C") + smoothing
            rows[rows.sum(axis=1) == 0] = 1
            topic_word[first : first + TOPICS_AT_ONCE] = rows / rows.sum(axis=1, keepdims=True)
        if token_topics is not None:
            numbers = np.append(numbers, len(numbers))  # Any background stays last.
            for part in np.array_split(token_topics, len(token_topics) // matrices.ENTRIES_IN_PART + 1):
                part[:] = numbers.astype(part.dtype)[part]  # In place, since they may be on the disk.
        return cls(
            topic_word,
            sizes[order] / max(sizes.sum(), 1e-300),
            prior and prior.reordered(order),
            token_topics=token_topics,
            seeded={name: int(numbers[topic]) for name, topic in (seeded or {}).items()},
        )

    def __len__(self) -> int:
        return len(self.topic_word)

    def with_background(self) -> "Topics":
        """With any background as an ordinary topic, the last."""
        if self.background is None:
            return self
        topic_word = np.vstack([self.topic_word, self.background.words])
        shares = np.append(self.shares * (1 - self.background.share), self.background.share)
        prior = self.prior_of(Dirichlet).with_background(self.background.alpha)
        return replace(self, topic_word=topic_word, shares=shares, prior=prior, background=None)

    def having(self, **parameters: np.ndarray | float) -> Self:
        """With more of the model's own parameters."""
        added = {name: np.asarray(value) for name, value in parameters.items()}
        return replace(self, parameters={**self.parameters, **added})

    def prior_of(self, kind: type[Kind]) -> Kind:
        assert isinstance(self.prior, kind)
        return self.prior


class Shares(NamedTuple):
    topics: np.ndarray  # Documents x topics. A row sums to one, whatever the background has.
    background: np.ndarray | None = None  # Its share of each document's words.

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

    @classmethod
    def of(cls, corpus: Corpus, shares: Shares) -> Self:
        return cls(
            ids=list(corpus.ids),
            statuses=list(corpus.statuses),
            lengths=corpus.lengths,
            shares=shares.topics,
            sources=corpus.sources,
            index=corpus.index,
            background_shares=shares.background,
        )


@storable
@dataclass(frozen=True, eq=False)
class Merge:
    original: Topics  # Shares are found under these, and then added up.
    numbers: np.ndarray  # The topic that each of them is now part of.


class Curves(TypedDict):
    """How the number of topics was chosen."""

    n_topics: int
    range: list[int]
    reason: str
    table: dict[str, list[float]]


@storable
@dataclass(frozen=True, eq=False)
class Procedure:
    """What was done beyond one plain fit."""

    description: str | None = None
    choice: Curves | None = None
    consensus_runs: int | None = None


@storable
@dataclass(frozen=True, eq=False)
class Fit:
    topics: Topics
    merge: Merge | None
    # From a document to a batch.
    reading: Reading | None
    recipe: Recipe | None
    vocabulary: list[str]
    features: Features | None
    # The training documents.
    training: Scored
    fingerprint: str
    document_hashes: np.ndarray | None
    cleaning: str
    # How the fit went.
    seed: int
    trace: np.ndarray
    converged: bool
    procedure: Procedure = field(default_factory=Procedure)

    @property
    def unmerged(self) -> Topics:
        return self.topics if self.merge is None else self.merge.original

    def as_merged(self, shares: np.ndarray) -> np.ndarray:
        """Shares of the unmerged topics, added up."""
        return shares if self.merge is None else shares @ sparse.eye(len(self.topics), format="csr")[self.merge.numbers]

    def is_of(self, corpus: Corpus) -> bool:
        """Whether a corpus in this vocabulary is the training corpus."""
        return corpus.ids == self.training.ids and corpus.fingerprint == self.fingerprint

    def has_seen(self, corpus: Corpus) -> np.ndarray:
        """A mask of the rows that were training documents, under any id and in any order."""
        if self.document_hashes is None:  # A file of version 1 tells only whether they all were.
            return np.full(len(corpus), np.array_equal(np.sort(corpus.lengths), np.sort(self.training.lengths)))
        return np.isin(corpus.document_hashes, self.document_hashes)

    def without_documents(self) -> Self:
        """With nothing on each training document, for sending elsewhere."""
        merge = self.merge and replace(self.merge, original=replace(self.merge.original, token_topics=None))
        none = Scored([], [], np.empty(0), np.empty((0, len(self.topics))))
        topics = replace(self.topics, token_topics=None)
        return replace(self, topics=topics, merge=merge, training=none, document_hashes=np.empty(0, np.uint64))


class _Fittable(Protocol):
    def require_fitted(self) -> Fit: ...


class FromFit(Generic[Value]):
    """An attribute of a model, in scikit-learn's manner, that shows a part of its fit."""

    def __init__(self, read: Callable[[Fit], Value]) -> None:
        self._read = read

    def __get__(self, model: _Fittable, owner: type | None = None) -> Value:
        if model is None:
            return self  # As a property does, for `help` and scikit-learn.
        return self._read(model.require_fitted())

    def __set__(self, model: _Fittable, value: Value) -> None:
        raise AttributeError("What a fit found cannot be changed. Use merge_topics or name_topics.")
