"""Whether words occur together as a few topics alone would make them, which real text seldom shows.

Under K topics, the expected counts of pairs of different tokens in a document form a matrix of rank K (Arora, Ge and
Moitra, 2012). Its other eigenvalues are then no larger than those of shuffled words (Horn, 1965).
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from topoi.engine import matrices
from topoi.engine.batch import Batch

MARGIN = 1.15  # Over the largest eigenvalue of one shuffle, which varies.
GAP = 2  # The least ratio of the last eigenvalue that counts to the next.
TELLING_LENGTH = 20  # In shorter documents, real subjects often stay below the noise.


def exact_rank(sample: Batch, clusters: np.ndarray) -> int | None:
    """None unless the eigenvalues fall from well above the noise into it. They are sought among the clusters' words."""
    distinct = np.unique(matrices.row_hashes(sample.counts), return_index=True)[1]
    if len(distinct) == 1:
        return 1
    if sample.embeddings is not None:  # They show subjects that the words do not.
        return None
    counts = sample.counts[distinct].ceil().astype(np.int64)
    values = _Pairs(counts).eigenvalues_among(clusters[distinct])
    drops = np.flatnonzero(values[:-1] >= GAP * np.maximum(values[1:], 1e-9)) + 1
    has_long_documents = np.median(sample.lengths) >= TELLING_LENGTH
    if not (has_long_documents or (drops > 1).any()) or not len(drops):
        return None
    rank = 1 + np.count_nonzero(values[1:] > MARGIN * _Pairs(_shuffled(counts)).second_eigenvalue())
    return int(rank) if rank in drops and (rank > 1 or has_long_documents) else None


class _Pairs:
    """Words x words: how often two tokens of one document are those, against the words' frequencies."""

    def __init__(self, counts: sparse.csr_matrix) -> None:
        lengths = matrices.row_totals(counts)
        weights = (lengths > 1) / np.maximum(lengths - 1, 1)
        totals = counts.T @ (lengths > 1)
        scales = (totals + totals.mean() + 1e-9) ** -0.5  # With the mean added, a rare pair is no outlier.
        self._rows = sparse.csr_matrix(sparse.diags(weights**0.5) @ counts @ sparse.diags(scales))
        self._with_itself = (counts.T @ weights) * scales**2

    def eigenvalues_among(self, clusters: np.ndarray) -> np.ndarray:
        """The largest first, by the method of Rayleigh and Ritz."""
        profiles = (self._rows.T @ sparse.eye(clusters.max() + 1, format="csr")[clusters]).toarray()
        images = self._rows @ profiles
        products = images.T @ images - profiles.T @ (self._with_itself[:, None] * profiles)
        gram = profiles.T @ profiles + 1e-9 * np.eye(profiles.shape[1])
        return linalg.eigh(products, gram, eigvals_only=True)[::-1]

    def second_eigenvalue(self) -> float:
        """The first is that of the words' frequencies."""
        n_words = self._rows.shape[1]
        if n_words <= 3 or not self._rows.nnz:
            return np.inf
        operator = LinearOperator((n_words, n_words), self._times, dtype=float)
        first = np.random.default_rng(0).random(n_words)
        return float(eigsh(operator, 2, which="LA", tol=1e-2, v0=first, return_eigenvectors=False).min())

    def _times(self, vector: np.ndarray) -> np.ndarray:
        return self._rows.T @ (self._rows @ vector) - self._with_itself * vector


def _shuffled(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    words = np.random.default_rng(0).permutation(np.repeat(counts.indices, counts.data))
    rows = np.repeat(np.arange(counts.shape[0]), matrices.row_totals(counts).astype(np.int64))
    return sparse.csr_matrix((np.ones(len(words)), (rows, words)), counts.shape)
