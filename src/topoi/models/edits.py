"""Edits of a fitted model's topics. Shares are still found under the fitted ones, and then passed through each edit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.engine.batch import Batch
from topoi.models.start.places import Locator
from topoi.storage.values import storable


@storable
@dataclass(frozen=True, eq=False)
class Merge:
    numbers: np.ndarray  # The topic that each one becomes part of.

    def applied(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        return shares @ sparse.eye(self.numbers.max() + 1, format="csr")[self.numbers]


@storable
@dataclass(frozen=True, eq=False)
class Split:
    """The first part keeps the topic's number, and the others come after the last."""

    topic: int
    locator: Locator

    def applied(self, shares: np.ndarray, batch: Batch) -> np.ndarray:
        parts = shares[:, [self.topic]] * self.locator.places(batch)
        edited = np.column_stack([shares, parts[:, 1:]])
        edited[:, self.topic] = parts[:, 0]
        return edited


@storable
@dataclass(frozen=True)
class Proposal:
    """What a language model wrote of a topic."""

    name: str
    sentence: str
    author: str


@storable
@dataclass(frozen=True)
class Note:
    """What is known of a topic beside its numbers."""

    suggested: list[str]  # The names that topoi or a language model has given it. Any other is a person's.
    parents: list[str]  # The topics that it was split from, the earliest first.
    is_junk: bool = False
    proposal: Proposal | None = None  # Its name is among those suggested.
