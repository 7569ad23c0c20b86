"""The mean-field updates of the correlated topic model (Blei and Lafferty, 2007).

A document's log-shares have independent normal posteriors, with means lambda_k and variances nu_k. Given its
expected topic counts s and its length N, they maximise

    s . lambda - N log sum exp(lambda + nu / 2) - (lambda - mu)' P (lambda - mu) / 2 - sum (P_kk nu - log nu) / 2,

where the prior has mean mu and precision P. No step here lowers that.
"""

import math

import numpy as np

from topoi.kernels.expectation import FLOOR, Rows, expect, moved
from topoi.kernels.jit import inlined, kernel


@kernel
def update_documents(
    rows: Rows,
    word_weights: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    n_steps: int,
    settled: float,
    posteriors: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Improve each document's lambda and nu, the two rows of `posteriors[d]`, and score it."""
    expected, before = np.zeros(weights.shape[1], np.float32), np.zeros(weights.shape[1], np.float32)
    pulls, rates = np.empty(len(mean)), np.empty(len(mean))
    for row in range(start, stop):
        centres, spreads = posteriors[row, 0], posteriors[row, 1]
        length = rows.counts[rows.starts[row] : rows.starts[row + 1]].astype(np.float64).sum()
        before[:] = pulls[:] = 0
        for topic in range(len(mean)):
            _pull(pulls, precision[topic], centres[topic] - mean[topic])
        for _ in range(n_steps):
            _weigh(centres, spreads, weights[row], rates)
            expect(rows, row, weights[row], word_weights, expected, False)
            if moved(before, expected) < settled and length > 0:
                break
            _climb(centres, spreads, expected, rates, length / rates.sum(), precision, pulls)
        _weigh(centres, spreads, weights[row], rates)
        score = expect(rows, row, weights[row], word_weights, expected, True) - length * math.log(rates.sum())
        for topic in range(len(mean)):
            distance = (centres[topic] - mean[topic]) * pulls[topic] + precision[topic, topic] * spreads[topic]
            score += (1 + math.log(spreads[topic]) - distance) / 2
        scores[row] = score


@inlined
def _weigh(centres: np.ndarray, spreads: np.ndarray, weights: np.ndarray, rates: np.ndarray) -> None:
    """exp(lambda) and exp(lambda + nu / 2), both over the largest exp(lambda)."""
    peak = -np.inf
    for centre in centres:
        peak = max(peak, centre)
    for topic in range(len(centres)):
        weights[topic] = max(math.exp(centres[topic] - peak), FLOOR)
        rates[topic] = weights[topic] * math.exp(spreads[topic] / 2)


@inlined
def _climb(
    centres: np.ndarray,
    spreads: np.ndarray,
    expected: np.ndarray,
    rates: np.ndarray,
    scale: float,
    precision: np.ndarray,
    pulls: np.ndarray,
) -> None:
    """A step in each coordinate towards its optimum, never past it."""
    for topic in range(len(centres)):
        rate, own_precision, spread = scale * rates[topic], precision[topic, topic], spreads[topic]
        newton = (expected[topic] - rate - pulls[topic]) / (rate + own_precision)
        step = math.log1p(newton) if newton > 0 else newton  # Uphill, the exponential outruns its tangent.
        centres[topic] += step
        _pull(pulls, precision[topic], step)
        rate *= 1 + newton if newton > 0 else math.exp(newton)
        # Newton's method on nu (P_kk + rate) = 1, which is convex: it is safe downwards, and shortened upwards.
        newton = (1 - spread * (own_precision + rate)) / (own_precision + rate * (1 + spread / 2))
        spreads[topic] += newton / (1 + newton) if newton > 0 else newton


@inlined
def _pull(pulls: np.ndarray, precision_row: np.ndarray, step: float) -> None:
    """Keep `pulls` equal to P (lambda - mu)."""
    for topic in range(len(pulls)):
        pulls[topic] += precision_row[topic] * step
