"""Memberships from word vectors, as softmax(vectors @ coefficients + offsets)."""

from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topoi.engine.executors import Threads

Regression = Callable[[sparse.csr_matrix, np.ndarray, Threads], tuple[np.ndarray, np.ndarray]]

RIDGE = 2.0
CONJUGATE_STEPS = 8
TOPICS_AT_ONCE = 32
SHARPNESS = 10

EMBEDDING_RIDGE = 1.0
EMBEDDING_SHARPNESS = 20

LOGISTIC_RIDGE = 0.1
LOGISTIC_STEPS = 15
MOMENTUM = 0.8
N_RUNS = 4  # Of documents. Their gradients are added in order, so threads change nothing.


def least_squares(vectors: sparse.csr_matrix, targets: np.ndarray, threads: Threads) -> tuple[np.ndarray, np.ndarray]:
    """A loose fit, which mends the memberships that neighbours got wrong."""
    means = targets.mean(axis=0)
    runs = [(targets - means)[:, first : first + TOPICS_AT_ONCE] for first in range(0, len(means), TOPICS_AT_ONCE)]

    def solve(start: int, stop: int) -> np.ndarray:
        return np.hstack([_ridge(vectors, run) for run in runs[start:stop]])

    coefficients = threads.map(solve, len(runs), 2.0 * CONJUGATE_STEPS * vectors.nnz * len(means))
    return SHARPNESS * np.hstack(coefficients), SHARPNESS * means.astype(float)


def logistic(vectors: sparse.csr_matrix, targets: np.ndarray, threads: Threads) -> tuple[np.ndarray, np.ndarray]:
    """A close fit, for memberships that a user has chosen or already seen.

    It is Nesterov's method, with a step for each word that suits its frequency. scikit-learn's takes no soft targets.
    """
    n_subjects = targets.shape[1]
    cuts = np.linspace(0, len(targets), N_RUNS + 1).astype(int)
    runs = [(vectors[start:stop], targets[start:stop]) for start, stop in pairwise(cuts) if stop > start]
    offsets = np.log(targets.mean(axis=0) + 1e-12)
    curvatures = (vectors.T @ vectors.sum(axis=1).A / (4 * n_subjects**0.5) + LOGISTIC_RIDGE).astype(np.float32)
    coefficients = np.zeros((vectors.shape[1], n_subjects), np.float32)
    velocity = np.zeros_like(coefficients)

    def gradients(ahead: np.ndarray, start: int, stop: int) -> list[np.ndarray]:
        return [part.T @ (softmax(part @ ahead + offsets, axis=1) - wanted) for part, wanted in runs[start:stop]]

    for _ in range(LOGISTIC_STEPS):
        ahead = coefficients + MOMENTUM * velocity
        parts = threads.map(partial(gradients, ahead), len(runs), 2.0 * vectors.nnz * n_subjects)
        gradient = sum(chain.from_iterable(parts), LOGISTIC_RIDGE * ahead)
        velocity = MOMENTUM * velocity - gradient / curvatures
        coefficients += velocity
    return coefficients, offsets.astype(float)


def on_embeddings(embeddings: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Dimensions x subjects: a ridge regression plus each subject's centre. Centred embeddings need no offsets."""
    vectors = embeddings.astype(float)
    sums = vectors.T @ targets
    gram = vectors.T @ vectors + EMBEDDING_RIDGE * np.eye(vectors.shape[1])
    regressed = np.linalg.solve(gram, sums - np.outer(vectors.sum(axis=0), targets.mean(axis=0)))
    return (EMBEDDING_SHARPNESS * (regressed + normalize(sums, axis=0))).astype(np.float32)


def _ridge(vectors: sparse.csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients for many subjects at once. scikit-learn's take them one by one."""
    residuals = vectors.T @ targets
    directions = residuals.copy()
    coefficients = np.zeros_like(residuals)
    sizes = np.sum(residuals**2, axis=0)
    for _ in range(CONJUGATE_STEPS):
        images = vectors.T @ (vectors @ directions) + RIDGE * directions
        steps = sizes / (np.sum(directions * images, axis=0) + 1e-30)
        coefficients += steps * directions
        residuals -= steps * images
        new_sizes = np.sum(residuals**2, axis=0)
        directions = residuals + new_sizes / (sizes + 1e-30) * directions
        sizes = new_sizes
    return coefficients
