"""Topics as inference finds them: their words, their shares and the prior on a document's shares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self, TypeVar

import numpy as np

from topoi.engine import matrices
from topoi.storage.values import storable

TOPICS_AT_ONCE = 256


class Prior(ABC):
    kind: ClassVar[str]

    @abstractmethod
    def draw(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        """Documents x topics shares."""

    @abstractmethod
    def reordered(self, order: np.ndarray) -> Self:
        """The prior of these topics alone, in this order."""

    @abstractmethod
    def merged(self, members: np.ndarray) -> "Prior":
        """The prior on sums of shares. `members` is new topics x old: how much of each goes into each."""

    def with_background(self, alpha: float) -> Self:
        """With one more topic, the last, for a prior that can have one."""
        raise NotImplementedError

    def log_density(self, shares: np.ndarray) -> np.ndarray | None:
        """Of each row, up to a constant. None if the prior has no density."""
        return None

    def to_json(self) -> dict[str, object]:
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return {"kind": self.kind} | {name: array.round(6).tolist() for name, array in arrays.items()}


Kind = TypeVar("Kind", bound=Prior)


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
        prior = self.prior and self.prior.with_background(self.background.alpha)
        return replace(self, topic_word=topic_word, shares=shares, prior=prior, background=None)

    def having(self, **parameters: np.ndarray | float) -> Self:
        """With more of the model's own parameters."""
        added = {name: np.asarray(value) for name, value in parameters.items()}
        return replace(self, parameters={**self.parameters, **added})

    def prior_of(self, kind: type[Kind]) -> Kind:
        assert isinstance(self.prior, kind)
        return self.prior
