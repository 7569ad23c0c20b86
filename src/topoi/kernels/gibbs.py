"""The collapsed Gibbs update of LDA (Griffiths and Steyvers, 2004).

A token of word w in document d takes topic k with probability in proportion to

    (n_dk + alpha_k) (n_wk + beta) / (n_k + V beta),

where the counts leave the token itself out.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from topoi.engine import vectors
from topoi.engine.draws import STEP, Index, draw, uniform
from topoi.engine.jit import inlined, kernel
from topoi.kernels.layout import BATCH

LOOKAHEAD = uint64(2 * BATCH)
COUNTS_PER_LINE = uint64(vectors.CACHE_LINE // 4)


class State(NamedTuple):
    """Each token's document row, word row and topic, and the int32 counts that follow from them."""

    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray
    document_topic_counts: np.ndarray  # n_dk, rows padded to whole vectors
    word_topic_counts: np.ndarray  # n_wk, likewise


@kernel
def resample(
    state: State,
    batch_starts: np.ndarray,
    topic_totals: np.ndarray,
    alpha: np.ndarray,
    beta: float,
    beta_sum: float,
    key: uint64,
    exact: bool,
) -> np.ndarray:
    """Redraw the topics of a run of batches, and return the change in `topic_totals` (n_k).

    Draws use the totals as given, unless `exact`, which needs batches of one token.
    """
    n_topics, width = len(topic_totals), state.word_topic_counts.shape[1]
    totals = topic_totals.copy()
    scales = np.zeros(width, np.float32)  # 1 / (n_k + V beta); zero keeps the padding from being drawn
    for topic in range(n_topics):
        scales[topic] = 1 / (totals[topic] + beta_sum)
    running_sums, drawn = np.empty(BATCH * width, np.float32), np.empty(BATCH, np.uint64)
    job = (state, batch_starts, totals, scales, alpha, np.float32(beta), beta_sum, key, exact, running_sums, drawn)

    # With few topics the loops over a row cost as much as their bodies. A constant width unrolls them.
    if width == 16:
        _resample(uint64(16), *job)
    elif width == 24:
        _resample(uint64(24), *job)
    else:
        _resample(uint64(width), *job)

    for topic in range(n_topics):
        totals[topic] -= topic_totals[topic]
    return totals


@inlined
def _resample(
    width: uint64,
    state: State,
    batch_starts: np.ndarray,
    totals: np.ndarray,
    scales: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    beta_sum: float,
    key: uint64,
    exact: bool,
    running_sums: np.ndarray,
    drawn: np.ndarray,
) -> None:
    # The tokens of a batch share no row, so taking each step for all of them gives the same result
    # as taking them one by one, and lets the CPU work on one token while another waits.
    for batch in range(len(batch_starts) - 1):
        start, stop = uint64(batch_starts[batch]), uint64(batch_starts[batch + 1])
        for token in range(start, stop):
            _count(state, totals, token, -1)
        if exact:
            _rescale(scales, totals, state.topics[start], beta_sum)
        for token in range(start, stop):
            _weigh(state, token, width, alpha, beta, scales, running_sums, (token - start) * width)
        for token in range(start, stop):
            _prefetch_rows(state, min(token + LOOKAHEAD, uint64(len(state.topics) - 1)), width)
            drawn[token - start] = draw(running_sums, (token - start) * width, width, uniform(key, token))
        for token in range(start, stop):
            if drawn[token - start] < uint64(len(totals)):
                state.topics[token] = drawn[token - start]
            _count(state, totals, token, 1)
        if exact:
            _rescale(scales, totals, state.topics[start], beta_sum)


@inlined
def _count(state: State, totals: np.ndarray, token: Index, change: int) -> None:
    topic = state.topics[token]
    state.document_topic_counts[state.documents[token], topic] += change
    state.word_topic_counts[state.words[token], topic] += change
    totals[topic] += change


@inlined
def _rescale(scales: np.ndarray, totals: np.ndarray, topic: int, beta_sum: float) -> None:
    scales[topic] = 1 / (totals[topic] + beta_sum)


@inlined
def _weigh(
    state: State,
    token: Index,
    width: uint64,
    alpha: np.ndarray,
    beta: np.float32,
    scales: np.ndarray,
    running_sums: np.ndarray,
    start: uint64,
) -> None:
    """Write the running sums, lane by lane, of the token's weight for each topic."""
    document_row, word_row = state.documents[token] * width, state.words[token] * width
    sums = vectors.zeros()
    for column in range(uint64(0), width, STEP):
        in_document = vectors.load(state.document_topic_counts, document_row + column) + vectors.load(alpha, column)
        of_word = vectors.load(state.word_topic_counts, word_row + column) + vectors.broadcast(beta)
        sums = sums + in_document * of_word * vectors.load(scales, column)
        vectors.store(running_sums, start + column, sums)


@inlined
def _prefetch_rows(state: State, token: Index, width: uint64) -> None:
    document_row, word_row = state.documents[token] * width, state.words[token] * width
    for column in range(uint64(0), width + STEP, COUNTS_PER_LINE):  # A row may start in mid-line.
        vectors.prefetch(state.document_topic_counts, document_row + column)
        vectors.prefetch(state.word_topic_counts, word_row + column)


@kernel
def count_topics(counts: np.ndarray, rows: np.ndarray, topics: np.ndarray) -> None:
    for token in range(len(topics)):
        counts[rows[token], topics[token]] += 1


@kernel
def add_weighted(sums: np.ndarray, counts: np.ndarray, weight: float) -> None:
    for row in range(sums.shape[0]):
        for topic in range(sums.shape[1]):
            sums[row, topic] += weight * counts[row, topic]
