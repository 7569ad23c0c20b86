"""What a fit found, as one frozen value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Generic, NamedTuple, Protocol, Self, TypedDict, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import exceptions

from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Id
from topoi.corpus.reading import Reading
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.errors import TopoiError
from topoi.measures import novelty
from topoi.models.edits import Merge, Note, Split
from topoi.models.meaning import Meaning
from topoi.models.priors import Dirichlet, Prior
from topoi.models.start.subjects import Subjects
from topoi.storage.values import storable
from topoi.text.recipe import Recipe

Value = TypeVar("Value")
Kind = TypeVar("Kind", bound=Prior)

TOPICS_AT_ONCE = 256
NO_TOPIC = -1

storable(Reading)


class NotFittedError(TopoiError, exceptions.NotFittedError):
    """A result was asked of a model before `fit`."""


class Features(Protocol):
    """Gives documents the features that their prior depends on. Make it a storable dataclass."""

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """Documents x features. A row must depend on its own document alone."""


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
    seeded: Mapping[str, int] = field(default_factory=dict)  # The topic of each label or list of seed words.
    background: Background | None = None
    origins: np.ndarray | None = None  # The number that each had during the fit, and has in `parameters`.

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
        sizes = word_counts.sum(axis=0, dtype=float)
        order = np.argsort(-sizes, kind="stable")
        topic_word = np.empty(word_counts.shape[::-1], np.result_type(word_counts, np.float32))
        for first in range(0, len(order), TOPICS_AT_ONCE):
            rows = word_counts[:, order[first : first + TOPICS_AT_ONCE]].T.astype(float, order="C") + smoothing
            rows[rows.sum(axis=1) == 0] = 1
            topic_word[first : first + TOPICS_AT_ONCE] = rows / rows.sum(axis=1, keepdims=True)
        return cls(topic_word, sizes / max(sizes.sum(), 1e-300), prior, {}, token_topics, seeded or {})._in(order)

    def in_first_order(self) -> Self:
        """Numbered as the fit began, not by size."""
        assert self.origins is not None
        order = np.argsort(self.origins)
        return replace(self._in(order), topic_word=self.topic_word[order], origins=None)

    def _in(self, order: np.ndarray) -> Self:
        """With all but `topic_word` in this order."""
        numbers = np.append(np.argsort(order), len(order))  # Any background stays last.
        if self.token_topics is not None:
            for part in np.array_split(self.token_topics, len(self.token_topics) // matrices.ENTRIES_IN_PART + 1):
                part[:] = numbers.astype(part.dtype)[part]  # In place, since they may be on the disk.
        seeded = {name: int(numbers[topic]) for name, topic in self.seeded.items()}
        prior = self.prior and self.prior.reordered(order)
        return replace(self, shares=self.shares[order], prior=prior, seeded=seeded, origins=order)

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
    gains: np.ndarray | None = None  # For novelty,
    closeness: np.ndarray | None = None  # as is this, where there are embeddings.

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
            name: list(compress(column, wanted)) if isinstance(column, list) else column[wanted]
            for name, column in vars(self).items()
            if column is not None
        }
        return replace(self, **columns)

    def coded(self) -> dict[Id, int]:
        if self.codes is None:
            return {}
        return {self.ids[row]: int(self.codes[row]) for row in np.flatnonzero(self.codes != NO_TOPIC)}

    def with_codes(self, topics: Mapping[Id, int]) -> Self:
        """With these codes and no others. The ids of other documents are passed over."""
        if not topics:
            return replace(self, codes=None)
        return replace(self, codes=np.array([topics.get(id, NO_TOPIC) for id in self.ids]))


@storable
@dataclass(frozen=True, eq=False)
class Edited:
    original: Topics
    steps: list[Merge | Split]

    @property
    def numbers(self) -> np.ndarray:
        """The topic that each of the original ones, or its first part, is now in."""
        numbers = np.arange(len(self.original))
        for step in self.steps:
            numbers = step.numbers[numbers] if isinstance(step, Merge) else numbers
        return numbers

    @property
    def lineage(self) -> np.ndarray:
        """Present topics x original ones: how much of each is now in each."""
        lineage = np.eye(len(self.original))
        for step in self.steps:
            if isinstance(step, Merge):
                lineage = np.eye(step.numbers.max() + 1)[step.numbers].T @ lineage
            else:
                parts = np.outer(step.locator.usual + 1e-9, lineage[step.topic])
                lineage = np.vstack([lineage, parts[1:]])
                lineage[step.topic] = parts[0]
        return lineage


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
    edited: Edited | None
    notes: list[Note]
    # From a document to a batch.
    reading: Reading | None
    recipe: Recipe | None
    vocabulary: list[str]
    too_common: list[str]  # The words that were pruned as such, and so are unknown but not new.
    features: Features | None
    # The training documents.
    training: Scored
    n_tokens: float
    fingerprint: str
    document_hashes: np.ndarray | None  # Sorted.
    cleaning: str
    familiarity: np.ndarray | None  # Its quantiles, in a row by words alone and in any other with embeddings.
    # How the fit went.
    seed: int
    trace: np.ndarray
    converged: bool
    procedure: Procedure = field(default_factory=Procedure)
    history: list[str] = field(default_factory=list)  # A sentence for each edit.
    meaning: Meaning | None = None
    changes: Mapping[str, list[float] | list[str]] | None = None  # The columns of what a refit found.

    @property
    def unedited(self) -> Topics:
        return self.topics if self.edited is None else self.edited.original

    def as_edited(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        """From shares of the unedited topics."""
        for step in self.edited.steps if self.edited else ():
            shares = step.applied(shares, batch)
        return shares

    def after(self, step: Merge | Split) -> Edited:
        earlier = self.edited.steps if self.edited else []
        return Edited(replace(self.unedited, token_topics=None), [*earlier, step])

    def is_of(self, corpus: Corpus) -> bool:
        """Whether a corpus in this vocabulary is the training corpus."""
        return corpus.ids == self.training.ids and corpus.fingerprint == self.fingerprint

    def has_seen(self, corpus: Corpus) -> np.ndarray:
        """A mask of the rows that were training documents, under any id and in any order."""
        if self.document_hashes is None:  # A file of version 1 tells only whether they all were.
            return np.full(len(corpus), np.array_equal(np.sort(corpus.lengths), np.sort(self.training.lengths)))
        nearest = self.document_hashes.take(self.document_hashes.searchsorted(corpus.document_hashes), mode="clip")
        return nearest == corpus.document_hashes

    def scored(self, corpus: Corpus, shares: Shares) -> Scored:
        if self.familiarity is None:  # A file of version 1.
            return Scored.of(corpus, shares)
        ways = self._familiarity_of(corpus, shares)
        novelties = novelty.novelty(ways[-1], self.familiarity[len(ways) - 1])
        statuses = np.array(corpus.statuses)
        if shares.closeness is not None:  # An encoder reads words that the model lacks.
            statuses[statuses == "unknown_words"] = "ok"
        novelties[statuses != "ok"] = np.nan
        novelties[statuses == "unknown_words"] = 1
        return replace(Scored.of(corpus, shares, novelties), statuses=statuses.tolist())

    def trained_on(self, corpus: Corpus, shares: Shares) -> Self:
        """With the training documents' shares, and novelty calibrated on them."""
        quantiles = [novelty.calibration(way[corpus.lengths > 0]) for way in self._familiarity_of(corpus, shares)]
        fit = replace(self, familiarity=np.array(quantiles))
        return replace(fit, training=fit.scored(corpus, shares))

    def _familiarity_of(self, corpus: Corpus, shares: Shares) -> list[np.ndarray]:
        assert shares.gains is not None
        n_unknown = np.zeros(len(corpus)) if corpus.n_unknown is None else corpus.n_unknown
        by_words = novelty.familiarity(shares.gains, self.has_seen(corpus), corpus.lengths, n_unknown)
        return [by_words] if shares.closeness is None else [by_words, by_words + novelty.CLOSENESS * shares.closeness]

    def without_documents(self) -> Self:
        """Without the tables of the training documents, for sending elsewhere."""
        none = Scored([], [], np.empty(0), np.empty((0, len(self.topics))))
        topics = replace(self.topics, token_topics=None)
        return replace(self, topics=topics, training=none)


class Earlier(NamedTuple):
    """What a refit starts from, in the new vocabulary."""

    fit: Fit
    subjects: Subjects
    background: np.ndarray | None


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
