"""A sample of the documents, each among its nearest neighbours.

One document says little, above all a short one. Averaged with its neighbours, and theirs, it shows its subject.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.models.start.neighbours import neighbour_graph
from topoi.models.start.places import WordWeights

MOST_DOCUMENTS = 20_000  # The search for neighbours grows with the square, so it sees a sample.
MOST_ENTRIES = 3_000_000
MOST_NEIGHBOURS = 30
DIMENSIONS = (50, 200)  # Twice the topics, within these.
SMOOTHING_STEPS = 4


def sample_rows(batch: Batch, preferred: np.ndarray | None = None) -> np.ndarray:
    """The documents that have words or, of a large corpus, a bounded number of them. No seed changes which.

    Those that the mask `preferred` marks may take up to half of the places.
    """
    usable = np.flatnonzero(batch.lengths)
    n_wanted = min(MOST_DOCUMENTS, max(MOST_ENTRIES * len(usable) // max(batch.counts.nnz, 1), 1))
    if len(usable) <= n_wanted:
        return usable
    shuffled = np.random.default_rng(0).permutation(usable)
    first = shuffled[:0] if preferred is None else shuffled[preferred[shuffled]][: n_wanted // 2]
    others = shuffled[~np.isin(shuffled, first)]
    return np.sort(np.append(first, others[: n_wanted - len(first)]))


@dataclass(frozen=True)
class Neighbourhoods:
    vectors: sparse.csr_matrix
    graph: sparse.csr_matrix
    n_groups: int

    @classmethod
    def of(cls, sample: Batch, n_groups: int, threads: Threads, word_weights: WordWeights | None = None) -> Self:
        """Each is smaller than the groups that are looked for."""
        vectors = (word_weights or WordWeights.of(sample)).vectors(sample.counts)
        n_neighbours = int(np.clip(len(sample) // n_groups // 2, 1, MOST_NEIGHBOURS))
        return cls(vectors, neighbour_graph(vectors, n_neighbours, threads), n_groups)

    def smoothed(self, values: np.ndarray, n_steps: int = SMOOTHING_STEPS) -> np.ndarray:
        for _ in range(n_steps):
            values = self.graph @ values
        return values

    def points(self) -> np.ndarray:
        """The documents along their main axes and about their mean, smoothed, and of length one."""
        n_dimensions = min(int(np.clip(2 * self.n_groups, *DIMENSIONS)), *self.vectors.shape)
        _, _, axes = randomized_svd(self.vectors, n_dimensions, n_iter=4, random_state=0)
        points = self.vectors @ axes.T
        return normalize(self.smoothed(normalize(points - points.mean(axis=0))))
