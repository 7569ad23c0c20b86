"""Reading a matrix of weights: its largest entries, and its rows as distributions."""

import numpy as np


def largest(weights: np.ndarray, n: int) -> np.ndarray:
    """The positions of the largest weights, largest first. Ties go to the earlier position."""
    n = min(n, len(weights))
    contenders = np.flatnonzero(weights >= np.partition(weights, -n)[-n]) if n else np.empty(0, int)
    return contenders[np.argsort(-weights[contenders], kind="stable")[:n]]


def top_columns(matrix: np.ndarray, n: int) -> np.ndarray:
    return np.array([largest(row, n) for row in matrix])


def as_distributions(matrix: np.ndarray) -> np.ndarray:
    """Rows that sum to one. For the signed coordinates of LSA, the positive parts stand in."""
    if matrix.min() >= 0 and np.allclose(matrix.sum(axis=1), 1):
        return matrix
    positive = np.maximum(matrix, 0) + 1e-15
    return positive / positive.sum(axis=1, keepdims=True)
