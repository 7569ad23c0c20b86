"""The mean-field updates of LDA (Blei, Ng and Jordan, 2003).

A Dirichlet with parameters x gives the weights exp(digamma(x_k) - digamma(sum of x)). Only ratios within a
row matter, so each row is scaled to keep its largest weight far from float32's underflow.
"""

import math
from typing import Any

import numpy as np
from numpy import uint64

from topoi.engine import vectors
from topoi.engine.draws import STEP
from topoi.engine.expectation import FLOOR, Rows, expect, moved
from topoi.engine.jit import inlined, kernel

NEGLIGIBLE = 1e-6  # Expected counts below this share of their prior add nothing to the bound.


@kernel
def update_documents(
    rows: Rows,
    word_weights: np.ndarray,
    alpha: np.ndarray,
    in_use: np.ndarray,
    n_steps: int,
    settled: float,
    expected: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Update each document's gamma, which is `alpha + expected`, until it settles."""
    updated = np.empty_like(alpha)
    for row in range(start, stop):
        last = False
        for step in range(n_steps):
            last = last or step == n_steps - 1
            _weigh(expected[row], alpha, in_use, weights[row])
            scores[row] = expect(rows, row, weights[row], word_weights, updated, last)
            change = moved(expected[row], updated)
            if last:
                break
            last = change <= settled


@kernel
def weigh_words(
    expected: np.ndarray, beta: np.ndarray, scales: np.ndarray, weights: np.ndarray, start: int, stop: int
) -> None:
    """The weights of words, given for each topic exp(-digamma) of its total."""
    for row in range(start, stop):
        _weigh(expected[row], beta, scales, weights[row])


@kernel
def dirichlet_terms(expected: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
    """The sum of log Gamma(a + s) - log Gamma(a) - s log(weight), and its slope in each topic's prior a."""
    bound, slopes = 0.0, np.zeros(len(prior))
    log_gammas, digammas = [math.lgamma(value) for value in prior], [_digamma(value) for value in prior]
    for row in range(len(expected)):
        for topic in range(len(prior)):
            count = np.float64(expected[row, topic])
            if count > NEGLIGIBLE * prior[topic]:
                bound += math.lgamma(prior[topic] + count) - log_gammas[topic] - count * math.log(weights[row, topic])
                slopes[topic] += _digamma(prior[topic] + count) - digammas[topic]
    return bound, slopes


@inlined
def _weigh(expected: np.ndarray, prior: np.ndarray, scales: np.ndarray, out: np.ndarray) -> None:
    width, largest = uint64(len(out)), vectors.zeros()
    for column in range(uint64(0), width, STEP):
        largest = vectors.maximum(largest, vectors.load(expected, column) + vectors.load(prior, column))
    peak = np.float32(FLOOR)
    for lane in range(vectors.LANES):
        peak = max(peak, vectors.lane(largest, lane))
    shift = vectors.broadcast(np.float32(1) / peak)
    for column in range(uint64(0), width, STEP):
        x = vectors.maximum(vectors.load(expected, column) + vectors.load(prior, column), vectors.broadcast(FLOOR))
        vectors.store(out, column, _exp_digamma(x, shift) * vectors.load(scales, column))


@inlined
def _exp_digamma(x: Any, shift: Any) -> Any:
    """exp(digamma(x) + shift). Four steps of the recurrence bring x to where a short series is exact enough."""
    one = vectors.broadcast(1.0)
    steps = one / (x + one) + one / (x + vectors.broadcast(2.0)) + one / (x + vectors.broadcast(3.0))
    z = x + vectors.broadcast(3.5)
    square = one / (z * z)
    tail = vectors.broadcast(1 / 24) - square * (vectors.broadcast(37 / 5760) - square * vectors.broadcast(0.0031))
    return z * (one + square * tail) * vectors.exp(vectors.maximum(shift - one / x - steps, vectors.broadcast(-30.0)))


@inlined
def _digamma(x: float) -> float:
    steps = 1 / x + 1 / (x + 1) + 1 / (x + 2) + 1 / (x + 3) + 1 / (x + 4)
    x += 5
    square = 1 / (x * x)
    return math.log(x) - 0.5 / x - square * (1 / 12 - square * (1 / 120 - square / 252)) - steps
