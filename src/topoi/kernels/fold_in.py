"""Topic shares of documents under fixed topics, by the zero-order collapsed variational update.

Each word of a document holds a distribution over topics (Asuncion et al., 2009):

    gamma_wk in proportion to phi_kw (n_k - gamma_wk + alpha_k),   n_k = sum over w of c_w gamma_wk.

It is the Gibbs update with expected counts for sampled ones. It draws no random number and looks at
no other document.
"""

import numpy as np
from numpy import uint64

from topoi.kernels import vectors
from topoi.kernels.draws import STEP
from topoi.kernels.jit import inlined, kernel

MAX_PASSES = 100
SETTLED = 1e-3  # The share of a document's words that may still move in the last pass.


@kernel
def expected_topic_counts(
    row_starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    word_topic: np.ndarray,
    alpha: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill the zeroed rows of `out` with n_k for the rows of a CSR matrix."""
    width = uint64(word_topic.shape[1])
    most_words = 0
    for document in range(len(out)):
        most_words = max(most_words, row_starts[document + 1] - row_starts[document])
    gammas = np.empty((most_words, word_topic.shape[1]), np.float32)
    weights, before = np.empty(width, np.float32), np.empty(width, np.float32)

    for document in range(len(out)):
        start, stop, expected = row_starts[document], row_starts[document + 1], out[document]
        length = 0.0
        # Every word starts from the prior alone, so the start does not favour the first words' topics.
        for entry in range(start, stop):
            gamma = gammas[entry - start]
            gamma[:] = 0
            length += counts[entry]
        before[:] = 0
        for n_passes in range(MAX_PASSES):
            for entry in range(start, stop):
                gamma, word_row = gammas[entry - start], uint64(words[entry]) * width
                total = _weigh(word_topic, word_row, alpha, expected if n_passes else before, gamma, weights)
                _replace(gamma, weights, total, np.float32(counts[entry]), expected)
            moved = 0.0
            for topic in range(len(expected)):
                moved += abs(expected[topic] - before[topic])
                before[topic] = expected[topic]
            if moved <= 2 * SETTLED * length:
                break


@inlined
def _weigh(
    word_topic: np.ndarray,
    word_row: uint64,
    alpha: np.ndarray,
    expected: np.ndarray,
    gamma: np.ndarray,
    weights: np.ndarray,
) -> np.float32:
    sums = vectors.zeros()
    for column in range(uint64(0), uint64(len(weights)), STEP):
        # Rounding can take the difference just below zero.
        others = vectors.maximum(vectors.load(expected, column) - vectors.load(gamma, column), vectors.zeros())
        weight = vectors.load(word_topic, word_row + column) * (others + vectors.load(alpha, column))
        vectors.store(weights, column, weight)
        sums = sums + weight
    return np.float32(vectors.total(sums))


@inlined
def _replace(
    gamma: np.ndarray, weights: np.ndarray, total: np.float32, count: np.float32, expected: np.ndarray
) -> None:
    scale = vectors.broadcast(np.float32(1) / total)
    for column in range(uint64(0), uint64(len(weights)), STEP):
        updated = vectors.load(weights, column) * scale
        change = (updated - vectors.load(gamma, column)) * vectors.broadcast(count)
        vectors.store(expected, column, vectors.load(expected, column) + change)
        vectors.store(gamma, column, updated)
