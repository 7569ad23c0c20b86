"""Dirichlet-multinomial likelihoods, and the priors that maximise them (Minka, 2000)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Protocol

import numpy as np
from numpy import uint64
from scipy.special import digamma, gammaln

from topoi.engine.jit import inlined, kernel

TABLE_ROWS = 128
TABLE_CELLS = 32_000
FIXED_POINT_STEPS = 5
MOST_FACTORS = 16  # Up to here a product is quicker than log Gamma.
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

    def log_rising(self, prior: np.ndarray | float) -> float:
        """The sum over cells of log Gamma(n + prior) - log Gamma(prior); one prior, or one a topic."""
        return float(np.sum(self._rise(gammaln, prior)))

    def slopes(self, prior: np.ndarray | float) -> np.ndarray:
        """The derivative of each term of `log_rising`."""
        return self._rise(digamma, prior)

    def _rise(self, function: np.ufunc, prior: np.ndarray | float) -> np.ndarray:
        priors = np.atleast_1d(prior)
        topics = self.topics if np.ndim(prior) else 0
        return self.frequencies * (function(self.values + priors[topics]) - function(priors)[topics])


class Counts(Protocol):
    n_tokens: int

    def fill_histogram(self, table: np.ndarray, large: np.ndarray) -> int:
        """Call `note_count` on each cell, and return the number of large ones."""


@dataclass(frozen=True)
class PartialHistogram:
    """A histogram in the making: a table of small counts by topic, and a list of the large ones."""

    table: np.ndarray
    large: np.ndarray

    @classmethod
    def of(cls, matrices: Sequence[Counts], n_topics: int) -> "PartialHistogram":
        n_rows = int(np.clip(TABLE_CELLS // n_topics, 16, TABLE_ROWS))
        table = np.zeros((n_rows, n_topics), np.int32)
        large = [np.empty((0, 2), np.int64)]
        for matrix in matrices:
            room = np.empty((matrix.n_tokens // n_rows, 2), np.int64)
            n_large = matrix.fill_histogram(table, room)
            large.append(room[:n_large].copy())
        return cls(table, np.concatenate(large))

    @classmethod
    def total(cls, parts: Sequence["PartialHistogram"]) -> "PartialHistogram":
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


@inlined
def note_count(count: int, topic: int, table: np.ndarray, large: np.ndarray, n_large: int) -> int:
    """Add one to `table[count, topic]` or, past its end, a row to `large`. Returns the number of those rows."""
    if uint64(count) < uint64(len(table)):
        table[uint64(count), uint64(topic)] += 1
        return n_large
    large[n_large, 0] = count
    large[n_large, 1] = topic
    return n_large + 1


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


class DocumentTerms(NamedTuple):
    """Where each document has a prior of its own, no histogram sums them up."""

    log_likelihood: float  # log p(z)
    gains: np.ndarray  # Its slope in alpha_k is gains[k] - loss.
    loss: float

    @classmethod
    def of(
        cls, counts: np.ndarray, lengths: np.ndarray, alpha: np.ndarray, pseudo_counts: np.ndarray | None
    ) -> "DocumentTerms":
        assert pseudo_counts is not None
        return cls(*_sum_documents(counts, lengths, alpha, pseudo_counts))


@kernel
def _sum_documents(
    document_topic_counts: np.ndarray, lengths: np.ndarray, alpha: np.ndarray, pseudo_counts: np.ndarray
) -> tuple[float, np.ndarray, float]:
    log_likelihood = loss = 0.0
    gains = np.zeros(len(alpha))
    for document, length in enumerate(lengths):
        counts = document_topic_counts[document]
        total = 0.0
        product = 1.0
        for topic in range(len(alpha)):
            prior = alpha[topic] + pseudo_counts[document, topic]
            total += prior
            if counts[topic]:
                factor, logarithm, slope = _rising(prior, counts[topic])
                product *= factor
                log_likelihood += logarithm
                gains[topic] += slope
                if not 1e-100 < product < 1e100:
                    log_likelihood += math.log(product)
                    product = 1.0
        factor, logarithm, slope = _rising(total, length)
        log_likelihood += math.log(product / factor) - logarithm
        loss += slope
    return log_likelihood, gains, loss


@inlined
def _rising(x: float, n: int) -> tuple[float, float, float]:
    """Gamma(x + n) / Gamma(x), as a factor times the exponential of a logarithm; and the slope of its log in x."""
    if n > MOST_FACTORS:
        return 1.0, math.lgamma(x + n) - math.lgamma(x), quick_digamma(x + n) - quick_digamma(x)
    product = 1.0
    derivative = 0.0
    for step in range(n):
        derivative = derivative * (x + step) + product
        product *= x + step
    return product, 0.0, derivative / product


@inlined
def quick_digamma(x: float) -> float:
    steps = 1 / x + 1 / (x + 1) + 1 / (x + 2) + 1 / (x + 3) + 1 / (x + 4)
    x += 5
    square = 1 / (x * x)
    return math.log(x) - 0.5 / x - square * (1 / 12 - square * (1 / 120 - square / 252)) - steps
