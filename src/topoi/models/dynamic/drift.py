"""Following each word of each topic through the periods.

A word's log-rate x_t in a topic is a random walk, and its count in period t is Poisson with mean exposure_t exp(x_t).
Near the current x that is a normal observation, so one pass of a Kalman smoother is a step of Newton's method. The
same pass gives Laplace's estimate of the evidence, and the terms of MacKay's (1992) update of the walk's variance.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel

LEAST_COUNT = 0.05  # A word with fewer expected tokens in a topic stays level there. Most do.
LONGEST_STEP = 1.5  # Uphill, the exponential outruns its tangent.
WORK_PER_CELL = 20


class Observed(NamedTuple):
    counts: np.ndarray  # Periods x words x topics.
    pseudo_counts: np.ndarray  # Periods x topics, for each word.
    exposures: np.ndarray  # Periods x topics.
    variances: np.ndarray  # Of the step from each period to the next.


class Walks(NamedTuple):
    """Sums over every word of every topic."""

    evidence: float  # What the walks and the pseudo-counts add to the log-likelihood.
    squares: float  # Of the steps, each over its variance.
    freedom: float  # How many of the steps the counts decide. At the best variance it equals `squares`.


def smooth(observed: Observed, rates: np.ndarray, threads: Threads) -> Walks:
    """Move `rates`, which is exp(x) for periods x words x topics, towards its posterior mode."""
    terms = np.zeros((rates.shape[1], len(Walks._fields)))
    threads.map(partial(_smooth_words, observed, rates, terms), len(terms), WORK_PER_CELL * rates.size)
    return Walks(*terms.sum(axis=0))


@kernel
def _smooth_words(observed: Observed, rates: np.ndarray, terms: np.ndarray, start: int, stop: int) -> None:
    n_periods, n_topics = observed.exposures.shape
    exposures = observed.exposures.sum(axis=0)
    pseudo_counts = observed.pseudo_counts.sum(axis=0)
    space = np.empty((4, n_periods))
    for word in range(start, stop):
        for topic in range(n_topics):
            count = 0.0
            for period in range(n_periods):
                count += observed.counts[period, word, topic]
            total = count + pseudo_counts[topic]
            if count >= LEAST_COUNT and n_periods > 1:
                _smooth_walk(observed, word, topic, total, rates, space, terms[word])
                continue
            level = total / exposures[topic]
            terms[word, 0] += pseudo_counts[topic] * math.log(level)
            for period in range(n_periods):
                rates[period, word, topic] = level


@inlined
def _smooth_walk(
    observed: Observed, word: int, topic: int, total: float, rates: np.ndarray, space: np.ndarray, terms: np.ndarray
) -> None:
    """The filter keeps precisions, since the first period has no prior and an empty one has no observation."""
    logs, precisions, weighted, means = space[0], space[1], space[2], space[3]
    last = len(logs) - 1
    expected = 0.0
    for period in range(last + 1):
        expected += observed.exposures[period, topic] * rates[period, word, topic]
    scale = total / expected  # The level has no prior, so its optimum is known.

    precision = weighted_mean = 0.0
    determinant = 0.0
    for period in range(last + 1):
        if period:
            spread = 1 + observed.variances[period - 1] * precision
            precision /= spread
            weighted_mean /= spread
            determinant += math.log(spread)
        rate = scale * rates[period, word, topic]
        logs[period] = math.log(rate)
        mean_count = observed.exposures[period, topic] * rate
        count = observed.counts[period, word, topic] + observed.pseudo_counts[period, topic]
        precision += mean_count
        weighted_mean += mean_count * (logs[period] - 1) + count
        precisions[period] = precision
        weighted[period] = weighted_mean

    means[last] = weighted_mean / precision
    uncertainty = 1 / precision
    longest = max(abs(means[last] - logs[last]), LONGEST_STEP)
    squares = 0.0
    for period in range(last - 1, -1, -1):
        variance = observed.variances[period]
        gain = 1 / (1 + variance * precisions[period])
        means[period] = gain * (means[period + 1] + variance * weighted[period])
        squares += (means[period + 1] - means[period]) ** 2 / variance
        terms[2] += (1 - gain) - (1 - gain) ** 2 * uncertainty / variance
        uncertainty = gain * (variance + gain * uncertainty)
        longest = max(abs(means[period] - logs[period]), longest)

    for period in range(last + 1):
        moved = logs[period] + (means[period] - logs[period]) * (LONGEST_STEP / longest)
        rates[period, word, topic] = math.exp(moved)
        terms[0] += observed.pseudo_counts[period, topic] * moved
    terms[0] -= (squares + determinant + math.log(precision / total)) / 2
    terms[1] += squares
