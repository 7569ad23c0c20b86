"""The level at which a question is asked: of each topic, or of each theme, which is its topics added up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.estimator import require_model
from topoi.core.fit import Fit
from topoi.models.base import TopicModel

LevelName = Literal["topic", "theme"]


@dataclass(frozen=True)
class Level:
    """Takes whatever is known of each topic to the level's units. At the level of topics, it changes nothing."""

    model: TopicModel
    unit: LevelName  # Also the heading of the units' numbers in a table.

    @classmethod
    def of(cls, model: TopicModel, level: LevelName = "topic") -> Self:
        require_model(model)
        return cls(model, level)

    def __post_init__(self) -> None:
        checks.one_of("level", self.unit, ("topic", "theme"))

    @property
    def fit(self) -> Fit:
        return self.model.fit_

    def __len__(self) -> int:
        return len(self.names)

    @property
    def names(self) -> list[str]:
        return self.model.topic_names_ if self.unit == "topic" else self.fit.theme_names

    @property
    def words(self) -> np.ndarray:
        """Units x words. A topic that is set aside does not describe its theme, unless the theme has no other."""
        if self.unit == "topic":
            return self.fit.topics.topic_word
        is_in_use = np.array([not note.is_set_aside for note in self.fit.notes])
        has_none_in_use = self.sums(is_in_use.astype(float)) == 0
        is_counted = is_in_use | has_none_in_use[self.fit.grouping.numbers]
        return self._mixtures(is_counted) @ self.fit.topics.topic_word

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of shares or counts, whose last axis is the topics."""
        return values if self.unit == "topic" else values @ self._members

    def means(self, values: np.ndarray) -> np.ndarray:
        """Of a score for each topic. Topics weigh as their shares."""
        return values if self.unit == "topic" else self._mixtures(np.ones(len(values), bool)) @ values

    def units_of(self, topics: np.ndarray) -> np.ndarray:
        """A document is in the theme of its topic, which need not be the theme that it has most of."""
        if self.unit == "topic":
            return topics
        return np.where(topics == NO_TOPIC, NO_TOPIC, self.fit.grouping.numbers[topics])

    @cached_property
    def _members(self) -> sparse.csr_array:
        """Topics x themes."""
        return sparse.eye_array(len(self), format="csr")[self.fit.grouping.numbers]

    def _mixtures(self, is_counted: np.ndarray) -> sparse.csr_array:
        """Themes x topics, with rows that sum to one."""
        sizes = is_counted * (self.fit.topics.shares.astype(float) + 1e-300)
        weights = sizes / self.sums(sizes)[self.fit.grouping.numbers]
        return self._members.T @ sparse.diags_array(weights)
