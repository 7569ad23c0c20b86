"""Dirichlet-multinomial likelihoods, and the priors that maximise them (Minka, 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln

TABLE_ROWS, TABLE_CELLS = 128, 32_000
FIXED_POINT_STEPS = 5
SMALLEST_PRIOR = 1e-5  # Keeps an emptied topic alive, and its weights far from float32's underflow.


@dataclass(frozen=True)
class Histogram:
    """The non-zero cells of a count matrix: `frequencies` rows hold `values` in column `topics`."""

    values: np.ndarray
    topics: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def of_totals(cls, totals: np.ndarray) -> "Histogram":
        values, frequencies = np.unique(totals, return_counts=True)
        return cls(values, np.zeros_like(values), frequencies)

    def log_rising(self, prior: Any) -> float:
        """The sum over cells of log Gamma(n + prior) - log Gamma(prior); one prior, or one a topic."""
        return float(np.sum(self._rise(gammaln, prior)))

    def slopes(self, prior: Any) -> np.ndarray:
        """The derivative of each term of `log_rising`."""
        return self._rise(digamma, prior)

    def _rise(self, function: np.ufunc, prior: Any) -> np.ndarray:
        priors, topics = np.atleast_1d(prior), self.topics if np.ndim(prior) else 0
        return self.frequencies * (function(self.values + priors[topics]) - function(priors)[topics])


@dataclass(frozen=True)
class Tallied:
    """A histogram in the making: a table of small counts by topic, and a list of the large ones."""

    table: np.ndarray
    large: np.ndarray

    @classmethod
    def of(cls, tallies: Sequence[Any], n_topics: int) -> "Tallied":
        n_rows = int(np.clip(TABLE_CELLS // n_topics, 16, TABLE_ROWS))
        table, large = np.zeros((n_rows, n_topics), np.int32), [np.empty((0, 2), np.int64)]
        for tally in tallies:
            room = np.empty((tally.n_tokens // n_rows, 2), np.int64)
            large.append(room[: tally.tally(table, room)].copy())
        return cls(table, np.concatenate(large))

    @classmethod
    def total(cls, parts: Sequence["Tallied"]) -> "Tallied":
        return cls(reduce(np.add, (part.table for part in parts)), np.concatenate([part.large for part in parts]))

    def by_topic(self) -> Histogram:
        rows, topics = np.nonzero(self.table[1:])
        return Histogram(
            np.concatenate([rows + 1, self.large[:, 0]]),
            np.concatenate([topics, self.large[:, 1]]),
            np.concatenate([self.table[rows + 1, topics], np.ones(len(self.large), np.int64)]),
        )

    def pooled(self) -> Histogram:
        values = np.concatenate([np.arange(1, len(self.table)), self.large[:, 0]])
        return Histogram(values, np.zeros_like(values), np.append(self.table[1:].sum(axis=1), np.ones(len(self.large))))


def learn_asymmetric(alpha: np.ndarray, cells: Histogram, row_totals: Histogram) -> np.ndarray:
    """Move a prior with one value a topic towards its maximum-likelihood value."""
    for _ in range(FIXED_POINT_STEPS):
        gains = np.bincount(cells.topics, cells.slopes(alpha), len(alpha))
        alpha = np.maximum(alpha * gains / row_totals.slopes(alpha.sum()).sum(), SMALLEST_PRIOR)
    return alpha


def learn_symmetric(beta: float, n_outcomes: int, cells: Histogram, totals: Histogram) -> float:
    """Move a prior that all `n_outcomes` share towards its maximum-likelihood value."""
    for _ in range(FIXED_POINT_STEPS):
        gain = cells.slopes(beta).sum() / (n_outcomes * totals.slopes(n_outcomes * beta).sum())
        beta = max(float(beta * gain), SMALLEST_PRIOR)
    return beta
