"""A document's place among the subjects, from its own words alone. So a new document needs no neighbours."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.storage.values import storable

# In a few words, one that is rare would decide alone who the neighbours are. So rarity counts for less there.
LENGTHS = (5, 20)
POWERS_OF_RARITY = (0.5, 1.0)
RIDGE = 2.0
STEPS = 8
SUBJECTS_AT_ONCE = 32
SHARPNESS = 10


@storable
@dataclass(frozen=True, eq=False)
class WordWeights:
    """TF-IDF with logarithmic counts."""

    rarities: np.ndarray

    @classmethod
    def of(cls, batch: Batch) -> Self:
        power = np.interp(np.median(batch.lengths), LENGTHS, POWERS_OF_RARITY)
        return cls((TfidfTransformer().fit(batch.counts).idf_ ** power).astype(np.float32))

    def vectors(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        vectors = counts.astype(np.float32)
        damped = np.minimum(vectors.data, 1) + np.log(np.maximum(vectors.data, 1))  # A count may be a fraction.
        vectors.data = damped * self.rarities[vectors.indices]
        return normalize(vectors, copy=False) if vectors.nnz else vectors


@storable
@dataclass(frozen=True, eq=False)
class Locator:
    """A ridge regression of the memberships that neighbourhoods gave, on each document's own words."""

    word_weights: WordWeights
    coefficients: np.ndarray  # Words x subjects.
    intercepts: np.ndarray

    @classmethod
    def trained(cls, sample: Batch, memberships: np.ndarray, threads: Threads) -> Self:
        word_weights = WordWeights.of(sample)
        intercepts = memberships.mean(axis=0)
        targets = (memberships - intercepts).astype(np.float32)
        vectors = word_weights.vectors(sample.counts)
        runs = [targets[:, first : first + SUBJECTS_AT_ONCE] for first in range(0, len(intercepts), SUBJECTS_AT_ONCE)]

        def solve(start: int, stop: int) -> np.ndarray:
            return np.hstack([_ridge(vectors, run) for run in runs[start:stop]])

        coefficients = threads.map(solve, len(runs), 2.0 * STEPS * vectors.nnz * len(intercepts))
        return cls(word_weights, np.hstack(coefficients), intercepts)

    def places(self, counts: sparse.csr_matrix) -> np.ndarray:
        """Documents x subjects; each row sums to one."""
        memberships = self.word_weights.vectors(counts) @ self.coefficients + self.intercepts
        return softmax(SHARPNESS * memberships.astype(float), axis=1)

    def reordered(self, order: np.ndarray) -> Self:
        coefficients = np.ascontiguousarray(self.coefficients[:, order])
        return replace(self, coefficients=coefficients, intercepts=self.intercepts[order])


def _ridge(vectors: sparse.csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients for many subjects at once. scikit-learn's take them one by one."""
    residuals = vectors.T @ targets
    directions = residuals.copy()
    coefficients = np.zeros_like(residuals)
    sizes = np.sum(residuals**2, axis=0)
    for _ in range(STEPS):
        images = vectors.T @ (vectors @ directions) + RIDGE * directions
        steps = sizes / (np.sum(directions * images, axis=0) + 1e-30)
        coefficients += steps * directions
        residuals -= steps * images
        new_sizes = np.sum(residuals**2, axis=0)
        directions = residuals + new_sizes / (sizes + 1e-30) * directions
        sizes = new_sizes
    return coefficients
