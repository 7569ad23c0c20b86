"""The collapsed Gibbs update of LDA (Griffiths and Steyvers, 2004), plainly and fast.

A token of word w in document d takes topic k with probability in proportion to

    (n_dk + alpha_k + e_dk) (n_wk + beta) / (n_k + V beta),

where the counts leave the token itself out, and e_dk are any pseudo-counts of the document's own.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy import uint64

from topoi.engine import simd
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import STEP, Index, draw, uniform
from topoi.engine.simd import padded
from topoi.engine.tiles import GROUP, Strip
from topoi.models.lda.hyperparameters import Conditions
from topoi.statistics.dirichlet import note_count
from topoi.storage.scratch import Scratch

LOOKAHEAD = uint64(2 * GROUP)
COUNTS_PER_LINE = uint64(simd.CACHE_LINE // 4)


class State(NamedTuple):
    """Each token's document row, word row and topic, and the int32 counts that follow from them."""

    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray
    document_topic_counts: np.ndarray  # n_dk, rows padded to whole vectors
    word_topic_counts: np.ndarray  # n_wk, likewise


@kernel
def resample_plainly(
    state: State,
    group_starts: np.ndarray,
    topic_totals: np.ndarray,
    alpha: np.ndarray,
    pseudo_counts: np.ndarray | None,
    beta: float,
    beta_sum: float,
    key: uint64,
    exact: bool,
) -> np.ndarray:
    """Redraw the topics of a tile, and return the change in `topic_totals`, which draws ignore unless `exact`."""
    totals = topic_totals.copy()
    n_topics = len(totals)
    for token in range(len(state.topics)):
        _count(state, totals, token, -1)
        n_dk = state.document_topic_counts[state.documents[token], :n_topics]
        n_wk = state.word_topic_counts[state.words[token], :n_topics]
        n_k = totals if exact else topic_totals
        alpha_dk = alpha if pseudo_counts is None else alpha + pseudo_counts[state.documents[token], :n_topics]
        weights = (n_dk + alpha_dk) * (n_wk + beta) / (n_k + beta_sum)
        sums = np.cumsum(weights)
        state.topics[token] = np.searchsorted(sums, sums[-1] * uniform(key, uint64(token)), side="right")
        _count(state, totals, token, 1)
    return totals - topic_totals


@kernel
def resample_in_groups(
    state: State,
    group_starts: np.ndarray,
    topic_totals: np.ndarray,
    alpha: np.ndarray,
    pseudo_counts: np.ndarray | None,
    beta: float,
    beta_sum: float,
    key: uint64,
    exact: bool,
) -> np.ndarray:
    """The same update on vectors of topics, for several tokens at a time. `exact` needs groups of one token."""
    n_topics = len(topic_totals)
    width = state.word_topic_counts.shape[1]
    totals = topic_totals.copy()
    scales = np.zeros(width, np.float32)  # 1 / (n_k + V beta); zero keeps the padding from being drawn
    padded_alpha = np.zeros(width, np.float32)
    for topic in range(n_topics):
        scales[topic] = 1 / (totals[topic] + beta_sum)
        padded_alpha[topic] = alpha[topic]
    running_sums = np.empty(GROUP * width, np.float32)
    drawn = np.empty(GROUP, np.uint64)
    priors = (padded_alpha, pseudo_counts, np.float32(beta), beta_sum)
    arguments = (state, group_starts, totals, scales, *priors, key, exact, running_sums, drawn)

    # With few topics the loops over a row cost as much as their bodies. A constant width unrolls them.
    if width == 16:
        _resample(uint64(16), *arguments)
    elif width == 24:
        _resample(uint64(24), *arguments)
    else:
        _resample(uint64(width), *arguments)

    for topic in range(n_topics):
        totals[topic] -= topic_totals[topic]
    return totals


@inlined
def _resample(
    width: uint64,
    state: State,
    group_starts: np.ndarray,
    totals: np.ndarray,
    scales: np.ndarray,
    alpha: np.ndarray,
    pseudo_counts: np.ndarray | None,
    beta: np.float32,
    beta_sum: float,
    key: uint64,
    exact: bool,
    running_sums: np.ndarray,
    drawn: np.ndarray,
) -> None:
    # The tokens of a group share no row, so taking each step for all of them gives the same result
    # as taking them one by one, and lets the CPU work on one token while another waits.
    for group in range(len(group_starts) - 1):
        start, stop = uint64(group_starts[group]), uint64(group_starts[group + 1])
        for token in range(start, stop):
            _count(state, totals, token, -1)
        if exact:
            _rescale(scales, totals, state.topics[start], beta_sum)
        for token in range(start, stop):
            _weigh(state, token, width, alpha, pseudo_counts, beta, scales, running_sums, (token - start) * width)
        for token in range(start, stop):
            _prefetch_rows(state, pseudo_counts, min(token + LOOKAHEAD, uint64(len(state.topics) - 1)), width)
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
    pseudo_counts: np.ndarray | None,
    beta: np.float32,
    scales: np.ndarray,
    running_sums: np.ndarray,
    start: uint64,
) -> None:
    """Write the running sums, lane by lane, of the token's weight for each topic."""
    document_row = state.documents[token] * width
    word_row = state.words[token] * width
    sums = simd.zeros()
    for column in range(uint64(0), width, STEP):
        in_document = simd.load(state.document_topic_counts, document_row + column) + simd.load(alpha, column)
        if pseudo_counts is not None:
            in_document = in_document + simd.load(pseudo_counts, document_row + column)
        of_word = simd.load(state.word_topic_counts, word_row + column) + simd.broadcast(beta)
        sums = sums + in_document * of_word * simd.load(scales, column)
        simd.store(running_sums, start + column, sums)


@inlined
def _prefetch_rows(state: State, pseudo_counts: np.ndarray | None, token: Index, width: uint64) -> None:
    document_row = state.documents[token] * width
    word_row = state.words[token] * width
    for column in range(uint64(0), width + STEP, COUNTS_PER_LINE):  # A row may start in mid-line.
        simd.prefetch(state.document_topic_counts, document_row + column)
        simd.prefetch(state.word_topic_counts, word_row + column)
        if pseudo_counts is not None:
            simd.prefetch(pseudo_counts, document_row + column)


@kernel
def _count_topics(counts: np.ndarray, rows: np.ndarray, topics: np.ndarray) -> None:
    for token in range(len(topics)):
        counts[rows[token], topics[token]] += 1


@kernel
def _add_weighted(sums: np.ndarray, counts: np.ndarray, weight: float) -> None:
    for row in range(sums.shape[0]):
        for topic in range(sums.shape[1]):
            sums[row, topic] += weight * counts[row, topic]


@kernel
def _fill_histogram(counts: np.ndarray, table: np.ndarray, large: np.ndarray) -> int:
    n_large = 0
    for row in range(counts.shape[0]):
        for topic in range(table.shape[1]):
            n_large = note_count(counts[row, topic], topic, table, large, n_large)
    return n_large


class DenseCounts:
    """The topic counts of a strip's documents or of a block's words: a count for every row and topic."""

    by_word = False  # The order of a tile's tokens that the kernel needs.
    update = staticmethod(resample_in_groups)  # Or resample_plainly.

    def __init__(self, row_totals: np.ndarray, n_topics: int, scratch: Scratch) -> None:
        self.counts = scratch.zeros((len(row_totals), padded(n_topics)), np.int32)
        self.n_tokens = int(row_totals.sum())

    def count(self, rows: np.ndarray, topics: np.ndarray) -> None:
        _count_topics(self.counts, rows, topics)

    def add_to(self, sums: np.ndarray, weight: float) -> None:
        _add_weighted(sums, self.counts, weight)

    def fill_histogram(self, table: np.ndarray, large: np.ndarray) -> int:
        return _fill_histogram(self.counts, table, large)

    def resample(
        self,
        words: Self,
        strip: Strip,
        block: int,
        topics: np.ndarray,
        pseudo_counts: np.ndarray | None,
        under: Conditions,
        key: uint64,
    ) -> np.ndarray:
        """Redraw a tile of these documents and those words. Returns the change in the topic totals."""
        tile = strip.tile(block)
        state = State(strip.documents[tile], strip.words[tile], topics[tile], self.counts, words.counts)
        groups = strip.group_starts[block]
        return self.update(
            state, groups, under.topic_totals, under.alpha, pseudo_counts, under.beta, under.beta_sum, key, under.exact
        )
