"""Topic shares of documents under fixed topics, by the zero-order collapsed variational update.

Each word of a document holds a distribution over topics (Asuncion et al., 2009):

    gamma_wk in proportion to phi_kw (n_k - gamma_wk + alpha_k),   n_k = sum over w of c_w gamma_wk.

It is the Gibbs update with expected counts for sampled ones. It draws no random number and looks at
no other document.
"""

from functools import partial

import numpy as np
from numpy import uint64

from topoi.engine import simd
from topoi.engine.batch import Batch
from topoi.engine.e_step import FLOOR, Rows, moved, work_of
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import STEP
from topoi.engine.simd import aligned_copy, aligned_zeros
from topoi.models.priors import Dirichlet

MOST_WEIGHED = 256  # Topics.
TYPICAL_PASSES = 30
MOST_PASSES = 100
LEAST_LIKELY = 0.05  # The tokens that a topic must get in the first pass to stay in.
SETTLED = 1e-3  # The share of a document's words that may still move in the last pass.


class FoldIn:
    """Gives the posterior mean of each document's shares."""

    def __init__(self, topic_word: np.ndarray, prior: Dirichlet, threads: Threads) -> None:
        self._prior = prior
        self._threads = threads
        self._word_topic = aligned_zeros(topic_word.shape[1], len(topic_word), np.float32)
        # Only the ratios between topics matter, and scaling each word keeps float32 from underflowing.
        peaks = topic_word.max(axis=0)[:, None]
        np.divide(topic_word.T, peaks, out=self._word_topic[:, : len(topic_word)], casting="unsafe")

    def __call__(self, batch: Batch) -> np.ndarray:
        alphas = self._prior.alphas(batch)
        n_topics = alphas.shape[1]
        expected = aligned_zeros(len(batch), n_topics, np.float32)
        rows = Rows.of(batch.counts)
        among = _among_all if n_topics <= MOST_WEIGHED else _among_likely
        settle = partial(among, rows, self._word_topic, aligned_copy(alphas), expected)
        self._threads.map(settle, len(batch), TYPICAL_PASSES * work_of(rows, n_topics))
        shares = np.maximum(expected[:, :n_topics], 0) + alphas
        return shares / shares.sum(axis=1, keepdims=True)


@kernel
def _among_all(rows: Rows, word_topic: np.ndarray, alphas: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    """Fill rows `start` to `stop` of the zeroed `out` with n_k."""
    for row in range(start, stop):
        alpha = alphas[min(row, len(alphas) - 1)]
        entries = slice(rows.starts[row], rows.starts[row + 1])
        _settle(rows.columns[entries], rows.counts[entries], word_topic, alpha, out[row], np.int64(MOST_PASSES))


@kernel
def _among_likely(
    rows: Rows, word_topic: np.ndarray, alphas: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    """The same for very many topics, of which a document has few. One pass over all shows which are worth more."""
    listed = np.empty(alphas.shape[1], np.int64)
    for row in range(start, stop):
        alpha = alphas[min(row, len(alphas) - 1)]
        entries = slice(rows.starts[row], rows.starts[row + 1])
        words, counts = rows.columns[entries], rows.counts[entries]
        _settle(words, counts, word_topic, alpha, out[row], np.int64(1))
        least, n_listed = np.float32(LEAST_LIKELY), 0
        while n_listed == 0 and len(words):
            for topic in range(len(alpha)):
                listed[n_listed] = topic
                n_listed += out[row, topic] >= least and alpha[topic] > 0
            least /= 4
        width = -(-n_listed // simd.LANES) * simd.LANES
        table, places = np.zeros((len(words), width), np.float32), np.empty(len(words), np.int32)
        prior, expected = np.zeros(width, np.float32), np.zeros(width, np.float32)
        for entry, word in enumerate(words):
            places[entry] = entry
            for place in range(n_listed):
                table[entry, place], prior[place] = max(word_topic[word, listed[place]], FLOOR), alpha[listed[place]]
        _settle(places, counts, table, prior, expected, np.int64(MOST_PASSES))
        out[row] = 0
        for place in range(n_listed):
            out[row, listed[place]] = expected[place]


@kernel
def _settle(
    words: np.ndarray,
    counts: np.ndarray,
    word_topic: np.ndarray,
    alpha: np.ndarray,
    expected: np.ndarray,
    most: np.int64,
) -> None:
    width = uint64(len(alpha))
    gammas = np.zeros((len(words) if most > 1 else 1, len(alpha)), np.float32)
    weights, before = np.empty(width, np.float32), np.zeros(width, np.float32)
    for n_passes in range(most):
        for entry in range(len(words)):
            gamma = gammas[entry if most > 1 else 0]
            if most == 1:
                gamma[:] = 0
            # Every word starts from the prior alone, so the start does not favour the first words' topics.
            total = _weigh(
                word_topic, uint64(words[entry]) * width, alpha, expected if n_passes else before, gamma, weights
            )
            _replace(gamma, weights, total, counts[entry], expected)
        if moved(before, expected) <= SETTLED:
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
    sums = simd.zeros()
    for column in range(uint64(0), uint64(len(weights)), STEP):
        # Rounding can take the difference just below zero.
        others = simd.maximum(simd.load(expected, column) - simd.load(gamma, column), simd.zeros())
        weight = simd.load(word_topic, word_row + column) * (others + simd.load(alpha, column))
        simd.store(weights, column, weight)
        sums = sums + weight
    return np.float32(simd.total(sums))


@inlined
def _replace(
    gamma: np.ndarray, weights: np.ndarray, total: np.float32, count: np.float32, expected: np.ndarray
) -> None:
    scale = simd.broadcast(np.float32(1) / total)
    for column in range(uint64(0), uint64(len(weights)), STEP):
        updated = simd.load(weights, column) * scale
        change = (updated - simd.load(gamma, column)) * simd.broadcast(count)
        simd.store(expected, column, simd.load(expected, column) + change)
        simd.store(gamma, column, updated)
