"""The updates of pLSA: a distribution is its expected counts plus pseudo-counts, normalised."""

import numpy as np
from numpy import uint64

from topoi.engine import vectors
from topoi.engine.draws import STEP
from topoi.engine.expectation import FLOOR, Rows, expect, moved
from topoi.engine.jit import inlined, kernel

FACTORS = 16  # FLOOR to this power is still a float64.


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
    """Take EM steps for each document. `scores` are from before the last, and `weights` gets the shares after it."""
    updated = np.empty_like(alpha)
    for row in range(start, stop):
        _normalise(expected[row], alpha, in_use, weights[row])
        prior_score = _log_product(weights[row], alpha)
        for _ in range(n_steps):
            scores[row] = prior_score + expect(rows, row, weights[row], word_weights, updated, n_steps == 1)
            change = moved(expected[row], updated)
            _normalise(expected[row], alpha, in_use, weights[row])
            if change <= settled:
                break


@kernel
def scale_words(
    expected: np.ndarray, beta: float, scales: np.ndarray, weights: np.ndarray, start: int, stop: int
) -> None:
    """p(w | z), given for each topic one over its total."""
    for row in range(start, stop):
        for column in range(uint64(0), uint64(len(scales)), STEP):
            weight = (vectors.load(expected[row], column) + vectors.broadcast(beta)) * vectors.load(scales, column)
            vectors.store(weights[row], column, vectors.maximum(weight, vectors.broadcast(FLOOR)))


@kernel
def sum_of_logs(probabilities: np.ndarray, n_topics: int) -> float:
    """Taken as the logs of products, down each column, since logarithms are slow."""
    total, products = 0.0, np.ones(n_topics)
    for row in range(len(probabilities)):
        for topic in range(n_topics):
            products[topic] *= probabilities[row, topic]
        if row % FACTORS == FACTORS - 1 or row == len(probabilities) - 1:
            for topic in range(n_topics):
                total, products[topic] = total + np.log(products[topic]), 1.0
    return total


@inlined
def _normalise(expected: np.ndarray, alpha: np.ndarray, in_use: np.ndarray, shares: np.ndarray) -> None:
    width, floor, total = uint64(len(alpha)), vectors.broadcast(FLOOR), vectors.zeros()
    for column in range(uint64(0), width, STEP):
        smoothed = (vectors.load(expected, column) + vectors.load(alpha, column) + floor) * vectors.load(in_use, column)
        vectors.store(shares, column, smoothed)
        total = total + smoothed
    scale = vectors.broadcast(np.float32(1) / vectors.total(total))
    for column in range(uint64(0), width, STEP):
        share = vectors.maximum(vectors.load(shares, column) * scale, floor)
        vectors.store(shares, column, share * vectors.load(in_use, column))


@inlined
def _log_product(shares: np.ndarray, alpha: np.ndarray) -> float:
    """The log-likelihood of a document's pseudo-counts, which are all equal."""
    total, product = 0.0, 1.0
    for topic in range(len(shares)):
        product *= shares[topic] if alpha[topic] else 1
        if topic % FACTORS == FACTORS - 1:
            total, product = total + np.log(product), 1.0
    return alpha[0] * (total + np.log(product))
