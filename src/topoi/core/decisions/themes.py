"""Themes, which are groups of topics, and the links between topics that they are found from."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from topoi.clustering.theme_grouping import FREE
from topoi.storage.values import storable


@storable
@dataclass(frozen=True, eq=False)
class Themes:
    numbers: np.ndarray  # Each topic's theme, or FREE while it has none yet.
    names: list[str]  # For each theme, a person's name for it or "".
    is_chosen: bool = False  # Whether a person chose their number.
    moved: list[int] = field(default_factory=list)  # The topics that a person put in their themes.

    @classmethod
    def of(cls, numbers: np.ndarray) -> Self:
        return cls(numbers, [""] * (int(numbers.max()) + 1))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def holds_work(self) -> bool:
        return bool(self.are_decided.any())

    @property
    def are_decided(self) -> np.ndarray:
        """A mask of the themes that a person has named, chosen or moved a topic to."""
        has_moved = np.isin(np.arange(len(self)), self.numbers[self.moved])
        return has_moved | [self.is_chosen or bool(name) for name in self.names]

    def topics_in(self, theme: int) -> list[int]:
        return np.flatnonzero(self.numbers == theme).tolist()

    def having(self, numbers: np.ndarray) -> Self:
        """With other topics. A theme that is left with none is gone, and the later ones move up."""
        used = np.unique(numbers[numbers != FREE])
        names = [self.names[theme] if theme < len(self) else "" for theme in used]
        return replace(self, numbers=np.where(numbers == FREE, FREE, np.searchsorted(used, numbers)), names=names)

    def following(self, sources: np.ndarray, numbers: np.ndarray | None = None) -> Self:
        """For topics that each continue the one of `sources`, or none where that is negative.

        Unless `numbers` says otherwise, each is in the theme of its source.
        """
        numbers = np.where(sources < 0, FREE, self.numbers[sources]) if numbers is None else numbers
        return replace(self, moved=np.flatnonzero(np.isin(sources, self.moved)).tolist()).having(numbers)

    def merged(self, weights: np.ndarray) -> Self:
        """For merged topics, given as their weights on the present ones. Each is in the theme of its largest part.

        A named theme that this would leave empty takes the topic that has most of it, so that no name is lost.
        """
        numbers = self.numbers[weights.argmax(axis=1)]
        names = list(self.names)
        for theme in np.setdiff1d(np.flatnonzero(list(map(bool, names))), numbers):
            topic = weights[:, self.numbers == theme].sum(axis=1).argmax()
            host = numbers[topic]
            if names[host] and np.count_nonzero(numbers == host) == 1:
                names[host] += f" + {names[theme]}"
            else:
                numbers[topic] = theme
        moved = np.flatnonzero(weights[:, self.moved].any(axis=1)).tolist()
        return replace(self, names=names, moved=moved).having(numbers)


@storable
@dataclass(frozen=True, eq=False)
class Links:
    """The entries of a sparse matrix of topics x topics: how much their documents are each other's neighbours."""

    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.spmatrix) -> Self:
        entries = matrix.tocoo()
        return cls(entries.row, entries.col, entries.data)

    def matrix(self, n_topics: int) -> sparse.csr_matrix:
        return sparse.csr_matrix((self.weights, (self.rows, self.columns)), (n_topics, n_topics))
