"""Dirichlet-multinomial likelihoods, and the priors that maximise them (Minka, 2000)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from topoi.inference.threads import Threads
from topoi.kernels.histogram import tally_counts

TABLE_ROWS = 128
FIXED_POINT_STEPS = 5
SMALLEST_PRIOR = 1e-5  # Keeps an emptied topic alive, and its weights far from float32's underflow.


@dataclass(frozen=True)
class Histogram:
    """The non-zero cells of a count matrix: `frequencies` rows hold `values` in column `topics`."""

    values: np.ndarray
    topics: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def of_matrix(cls, counts: np.ndarray, n_topics: int, n_tokens: int, threads: Threads) -> "Histogram":
        def tally(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
            table = np.zeros((TABLE_ROWS, n_topics), np.int32)
            large = np.empty((n_tokens // TABLE_ROWS, 2), np.int64)
            return table, large[: tally_counts(counts[start:stop], table, large)].copy()

        tables, larges = zip(*threads.map(tally, len(counts), counts.size), strict=True)
        table, large = np.sum(tables, axis=0)[1:], np.concatenate(larges)
        rows, topics = np.nonzero(table)
        return cls(
            np.concatenate([rows + 1, large[:, 0]]),
            np.concatenate([topics, large[:, 1]]),
            np.concatenate([table[rows, topics], np.ones(len(large), np.int64)]),
        )

    @classmethod
    def of_totals(cls, totals: np.ndarray) -> "Histogram":
        values, frequencies = np.unique(totals, return_counts=True)
        return cls(values, np.zeros_like(values), frequencies)

    def log_rising(self, prior: np.ndarray | float) -> float:
        """The sum over cells of log Gamma(n + prior) - log Gamma(prior); one prior, or one a cell."""
        return float(np.sum(self.frequencies * (gammaln(self.values + prior) - gammaln(prior))))

    def slopes(self, prior: np.ndarray | float) -> np.ndarray:
        """The derivative of each term of `log_rising`."""
        return self.frequencies * (digamma(self.values + prior) - digamma(prior))


def learn_asymmetric(alpha: np.ndarray, cells: Histogram, row_totals: Histogram) -> np.ndarray:
    """Move a prior with one value a topic towards its maximum-likelihood value."""
    for _ in range(FIXED_POINT_STEPS):
        gains = np.bincount(cells.topics, cells.slopes(alpha[cells.topics]), len(alpha))
        alpha = np.maximum(alpha * gains / row_totals.slopes(alpha.sum()).sum(), SMALLEST_PRIOR)
    return alpha


def learn_symmetric(beta: float, n_outcomes: int, cells: Histogram, totals: Histogram) -> float:
    """Move a prior that all `n_outcomes` share towards its maximum-likelihood value."""
    for _ in range(FIXED_POINT_STEPS):
        gain = cells.slopes(beta).sum() / (n_outcomes * totals.slopes(n_outcomes * beta).sum())
        beta = max(float(beta * gain), SMALLEST_PRIOR)
    return beta
