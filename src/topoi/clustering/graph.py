"""A sample of the documents, each among its nearest neighbours.

One document says little, above all a short one. Averaged with its neighbours, and theirs, it shows its subject.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topoi.clustering.document_prior import WordWeights
from topoi.clustering.nearest_neighbours import neighbour_graph
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads

MOST_DOCUMENTS = 20_000  # The search for neighbours grows with the square, so it sees a sample.
MOST_ENTRIES = 3_000_000
MOST_NEIGHBOURS = 30
FEWEST_DOCUMENTS = 30
FEWEST_EACH = 4  # Documents for each group.
DIMENSIONS = (50, 200)  # Twice the topics, within these.
SMOOTHING_STEPS = 4
EMBEDDING_DIMENSIONS = 128
NEIGHBOURS_BY_EMBEDDING = 15  # They are surer, so fewer will do.
WORDS_BESIDE_EMBEDDINGS = 0.4  # Their part in a cosine.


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
    embeddings: np.ndarray | None
    found_points: dict[int, np.ndarray] = field(default_factory=dict)  # By their dimensions.

    @classmethod
    def of(cls, sample: Batch, n_groups: int, threads: Threads, word_weights: WordWeights | None = None) -> Self:
        """Each is smaller than the groups that are looked for."""
        vectors = (word_weights or WordWeights.of(sample)).vectors(sample.counts)
        n_neighbours = _n_neighbours(sample, n_groups)
        if sample.embeddings is None:
            return cls(vectors, neighbour_graph(vectors, n_neighbours, threads), n_groups, None)
        weight = 0.0 if sample.is_multilingual else WORDS_BESIDE_EMBEDDINGS  # Words would keep the languages apart.
        embeddings = (1 - weight) ** 0.5 * _along_main_axes(sample.embeddings, EMBEDDING_DIMENSIONS)
        embeddings[~sample.embeddings.any(axis=1)] = 0  # Or the documents that have none would all be alike.
        n_neighbours = min(n_neighbours, NEIGHBOURS_BY_EMBEDDING)
        vectors *= weight**0.5
        vectors.eliminate_zeros()
        return cls(vectors, neighbour_graph(vectors, n_neighbours, threads, embeddings), n_groups, embeddings)

    def smoothed(self, values: np.ndarray, n_steps: int = SMOOTHING_STEPS) -> np.ndarray:
        for _ in range(n_steps):
            values = self.graph @ values
        return values

    def links(self, groups: np.ndarray, n_groups: int) -> sparse.csr_matrix:
        """Groups x groups: the weight of the edges between their documents, as parts of the whole graph's."""
        members = sparse.eye(n_groups, format="csr")[groups]
        between = members.T @ ((self.graph - sparse.diags(self.graph.diagonal())) @ members)
        return sparse.csr_matrix((between + between.T) / max(2 * between.sum(), 1e-300))

    def points(self) -> np.ndarray:
        """The documents along their main axes and about their mean, smoothed, and of length one."""
        n_dimensions = int(np.clip(2 * self.n_groups, *DIMENSIONS))
        if n_dimensions not in self.found_points:
            self.found_points[n_dimensions] = self._points(n_dimensions)
        return self.found_points[n_dimensions]

    def _points(self, n_dimensions: int) -> np.ndarray:
        if self.embeddings is not None and not self.vectors.nnz:
            return normalize(self.smoothed(self.embeddings))
        points = _along_main_axes(self.vectors, n_dimensions)
        if self.embeddings is not None:
            points = np.hstack([self.embeddings, WORDS_BESIDE_EMBEDDINGS**0.5 * points])
        return normalize(self.smoothed(points))


class SampleGraph:
    """A batch's sample and its neighbourhoods, found when they are first needed and then shared by a fit's steps."""

    def __init__(self, batch: Batch, threads: Threads, preferred: np.ndarray | None = None) -> None:
        self._batch = batch
        self.threads = threads
        self._found: dict[int, Neighbourhoods] = {}
        self.rows = sample_rows(batch, preferred)

    @cached_property
    def sample(self) -> Batch:
        return self._batch[self.rows]

    def has_room_for(self, n_groups: int) -> bool:
        return len(self.rows) >= max(FEWEST_DOCUMENTS, FEWEST_EACH * n_groups)

    def neighbourhoods(self, n_groups: int) -> Neighbourhoods:
        n_neighbours = _n_neighbours(self.sample, n_groups)
        if n_neighbours not in self._found:
            self._found[n_neighbours] = Neighbourhoods.of(self.sample, n_groups, self.threads)
        return replace(self._found[n_neighbours], n_groups=n_groups)


def _n_neighbours(sample: Batch, n_groups: int) -> int:
    return int(np.clip(len(sample) // n_groups // 2, 1, MOST_NEIGHBOURS))


def _along_main_axes(vectors: sparse.csr_matrix | np.ndarray, n_dimensions: int) -> np.ndarray:
    _, _, axes = randomized_svd(vectors, min(n_dimensions, *vectors.shape), n_iter=4, random_state=0)
    points = vectors @ axes.T
    return normalize(points - points.mean(axis=0))
