"""The mean-field updates of the correlated topic model (Blei and Lafferty, 2007).

A document's log-shares have independent normal posteriors, with means lambda_k and variances nu_k. Given its
expected topic counts s and its length N, they maximise

    s . lambda - N log sum exp(lambda + nu / 2) - (lambda - mu)' P (lambda - mu) / 2 - sum (P_kk nu - log nu) / 2,

where the prior has mean mu and precision P. No step here lowers that.
"""

import math
from typing import NamedTuple

import numpy as np

from topoi.engine.expectation import FLOOR, Rows, expect
from topoi.engine.jit import inlined, kernel

MOST_LEAPS = 300
SETTLED = 1e-4  # The step in lambda, weighed by the topic's share, at which a document has arrived.
LONGEST_LEAP = 1000.0  # In steps.


class Given(NamedTuple):
    """What the E-step holds fixed."""

    word_weights: np.ndarray
    mean: np.ndarray  # mu
    precision: np.ndarray  # P
    total_precision: float  # The sum of P.

    @classmethod
    def of(cls, word_weights: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> "Given":
        precision = np.linalg.inv(covariance)
        return cls(word_weights, mean, precision, float(precision.sum()))


class Room(NamedTuple):
    """Working space for one document, with a value for each topic."""

    weights: np.ndarray  # exp(lambda), over its largest value
    rates: np.ndarray  # exp(lambda + nu / 2), likewise
    expected: np.ndarray  # s
    pulls: np.ndarray  # P (lambda - mu)


@kernel
def step_documents(
    rows: Rows, given: Given, posteriors: np.ndarray, weights: np.ndarray, scores: np.ndarray, start: int, stop: int
) -> None:
    """Take one step for each document that has words, and score it. `posteriors[d]` has the rows lambda and nu."""
    room = _room(given)
    for row in range(start, stop):
        if rows.starts[row] < rows.starts[row + 1]:
            _step(rows, row, given, posteriors[row], room)
            scores[row] = _bound(rows, row, given, posteriors[row], room)
            weights[row] = room.weights


@kernel
def settle_documents(
    rows: Rows, given: Given, posteriors: np.ndarray, bounds: np.ndarray, start: int, stop: int
) -> None:
    """Take each document to the nearest optimum of its bound.

    Where topics overlap, steps shrink slowly. Two in a row show where they lead, and the posterior leaps there
    unless that lowers the bound (SQUAREM: Varadhan and Roland, 2008).
    """
    room = _room(given)
    first, second = np.empty_like(posteriors[0]), np.empty_like(posteriors[0])
    for row in range(start, stop):
        posterior = posteriors[row]
        bound, longest = -np.inf, 4.0
        for _ in range(MOST_LEAPS):
            first[:] = posterior
            _step(rows, row, given, first, room)
            second[:] = first
            _step(rows, row, given, second, room)
            leap, speed = _pace(posterior, first, second, room)
            if speed < SETTLED:
                posterior[:] = second
                break
            _leap(posterior, first, second, min(leap, longest))
            _step(rows, row, given, posterior, room)
            reached = _bound(rows, row, given, posterior, room)
            if reached >= bound:
                bound = reached
                longest = min(4 * longest, LONGEST_LEAP) if leap >= longest else longest
            else:
                posterior[:] = second
                bound = _bound(rows, row, given, posterior, room)
                longest = max(min(leap, longest) / 4, 1.0)
        bounds[row] = _bound(rows, row, given, posterior, room)


@kernel
def _room(given: Given) -> Room:
    width, n_topics = given.word_weights.shape[1], len(given.mean)
    return Room(np.zeros(width, np.float32), np.empty(n_topics), np.zeros(width, np.float32), np.empty(n_topics))


@kernel
def _step(rows: Rows, row: int, given: Given, posterior: np.ndarray, room: Room) -> None:
    """Move each coordinate towards its optimum and never past it, then all of lambda together."""
    means, variances, precision = posterior[0], posterior[1], given.precision
    _prepare(given, posterior, room)
    expect(rows, row, room.weights, given.word_weights, room.expected, False)
    scale = _length(rows, row) / room.rates.sum()
    for topic in range(len(means)):
        rate, own_precision, variance = scale * room.rates[topic], precision[topic, topic], variances[topic]
        newton = (room.expected[topic] - rate - room.pulls[topic]) / (rate + own_precision)
        step = math.log1p(newton) if newton > 0 else newton  # Uphill, the exponential outruns its tangent.
        means[topic] += step
        _pull(room.pulls, precision[topic], step)
        rate *= 1 + newton if newton > 0 else math.exp(newton)
        # Newton's method on nu (P_kk + rate) = 1, which is convex: it is safe downwards, and shortened upwards.
        newton = (1 - variance * (own_precision + rate)) / (own_precision + rate * (1 + variance / 2))
        variances[topic] += newton / (1 + newton) if newton > 0 else newton
    # Adding to all of lambda changes no share. Only the prior has a say in that, and single steps hardly hear it.
    shift = -room.pulls.sum() / given.total_precision
    for topic in range(len(means)):
        means[topic] += shift


@kernel
def _bound(rows: Rows, row: int, given: Given, posterior: np.ndarray, room: Room) -> float:
    means, variances = posterior[0], posterior[1]
    _prepare(given, posterior, room)
    bound = expect(rows, row, room.weights, given.word_weights, room.expected, True)
    bound -= _length(rows, row) * math.log(room.rates.sum())
    for topic in range(len(means)):
        distance = (means[topic] - given.mean[topic]) * room.pulls[topic]
        bound += (1 + math.log(variances[topic]) - distance - given.precision[topic, topic] * variances[topic]) / 2
    return bound


@inlined
def _pace(before: np.ndarray, first: np.ndarray, second: np.ndarray, room: Room) -> tuple[float, float]:
    """How many steps' length remains if they go on shrinking alike, and how far the last one moved the shares."""
    moved = bent = speed = 0.0
    for topic in range(before.shape[1]):
        step, next_step = first[0, topic] - before[0, topic], second[0, topic] - first[0, topic]
        moved += step**2
        bent += (next_step - step) ** 2
        speed = max(speed, abs(next_step) * math.sqrt(room.weights[topic]))
    return max(math.sqrt(moved / (bent + 1e-300)), 1.0), speed


@inlined
def _leap(posterior: np.ndarray, first: np.ndarray, second: np.ndarray, length: float) -> None:
    for topic in range(posterior.shape[1]):
        step, next_step = first[0, topic] - posterior[0, topic], second[0, topic] - first[0, topic]
        posterior[0, topic] += 2 * length * step + length**2 * (next_step - step)
        posterior[1, topic] = second[1, topic]


@inlined
def _prepare(given: Given, posterior: np.ndarray, room: Room) -> None:
    means, variances = posterior[0], posterior[1]
    peak = -np.inf
    for topic in range(len(means)):
        peak = max(peak, means[topic])
        room.pulls[topic] = 0
    for topic in range(len(means)):
        room.weights[topic] = max(math.exp(means[topic] - peak), FLOOR)
        room.rates[topic] = room.weights[topic] * math.exp(variances[topic] / 2)
        _pull(room.pulls, given.precision[topic], means[topic] - given.mean[topic])


@inlined
def _pull(pulls: np.ndarray, precision_row: np.ndarray, step: float) -> None:
    """Keep `pulls` equal to P (lambda - mu)."""
    for topic in range(len(pulls)):
        pulls[topic] += precision_row[topic] * step


@inlined
def _length(rows: Rows, row: int) -> float:
    length = 0.0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        length += rows.counts[entry]
    return length
