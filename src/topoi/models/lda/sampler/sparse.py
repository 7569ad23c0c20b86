"""The Gibbs update of `dense.py` for many topics, at a cost that follows those in the document, not K.

With q_k = (n_wk + beta) / (n_k + V beta), a token's weights split three ways (Yao, Mimno and McCallum, 2009):

    n_dk q_k   +   alpha_k n_wk / (n_k + V beta)   +   alpha_k beta / (n_k + V beta).

The first holds nearly all the mass, and runs over the document's topics. The tokens of a word come together, so q
is a small table that stays in the cache, and the sums of the other two are kept up to date.

A document's own pseudo-counts add a fourth term, e_dk q_k, which does run over all topics.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy import uint64

from topoi.engine import simd
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import STEP, Index, column_at, uniform
from topoi.engine.simd import padded
from topoi.engine.tiles import Strip
from topoi.models.lda.hyperparameters import Conditions
from topoi.models.lda.sampler import topic_lists
from topoi.models.lda.sampler.topic_lists import Lists
from topoi.storage.scratch import Scratch

LOOKAHEAD = uint64(6)


class State(NamedTuple):
    documents: np.ndarray
    words: np.ndarray
    topics: np.ndarray
    document_lists: Lists
    word_lists: Lists


class Tables(NamedTuple):
    """One value a topic."""

    alpha: np.ndarray
    scales: np.ndarray  # 1 / (n_k + V beta)
    prior_sums: np.ndarray  # Running sums of the third term.
    q: np.ndarray
    word_counts: np.ndarray  # n_wk, or -1 where the topic is not in `listed`.
    listed: np.ndarray  # The topics that the word has had since it was taken up.


@kernel
def resample(
    state: State,
    topic_totals: np.ndarray,
    alpha: np.ndarray,
    pseudo_counts: np.ndarray | None,
    beta: float,
    beta_sum: float,
    key: uint64,
    exact: bool,
) -> np.ndarray:
    """Redraw the topics of a tile, and return the change in `topic_totals`, which draws ignore unless `exact`."""
    n_topics = len(alpha)
    n_tokens = uint64(len(state.topics))
    totals = topic_totals.copy()
    scales = np.empty(n_topics, np.float32)
    q = np.zeros(n_topics + simd.LANES, np.float32)
    tables = Tables(alpha, scales, np.empty(n_topics), q, np.full(n_topics, -1, np.int32), np.empty(n_topics, np.int32))
    running_sums = np.empty(n_topics + simd.LANES, np.float32)
    start = uint64(0)
    while start < n_tokens:
        if exact or start == 0:
            _scale(tables, totals, np.int64(state.topics[start]) if exact else -1, beta, beta_sum)
        stop = start + uint64(1)
        while not exact and stop < n_tokens and state.words[stop] == state.words[start]:
            stop += uint64(1)
        _resample_word(state, start, stop, tables, pseudo_counts, totals, np.float32(beta), key, running_sums)
        start = stop
    return totals - topic_totals


@inlined
def _scale(tables: Tables, totals: np.ndarray, left_out: np.int64 | int, beta: float, beta_sum: float) -> None:
    mass = 0.0
    for topic in range(len(totals)):
        tables.scales[topic] = 1 / (totals[topic] - (topic == left_out) + beta_sum)
        tables.q[topic] = np.float32(beta) * tables.scales[topic]
        mass += tables.alpha[topic] * tables.q[topic]
        tables.prior_sums[topic] = mass


@inlined
def _resample_word(
    state: State,
    start: uint64,
    stop: uint64,
    tables: Tables,
    pseudo_counts: np.ndarray | None,
    totals: np.ndarray,
    beta: np.float32,
    key: uint64,
    running_sums: np.ndarray,
) -> None:
    lists = state.document_lists
    prior_mass = np.float32(tables.prior_sums[-1])
    n_listed, word_mass = _take_up(state.word_lists, state.words[start], tables, beta)
    for token in range(start, stop):
        coming = lists.starts[state.documents[min(token + LOOKAHEAD, uint64(len(state.topics) - 1))]]
        for line in uint64(0), uint64(simd.CACHE_LINE // 4):
            simd.prefetch(lists.topics, coming + line)
            simd.prefetch(lists.counts, coming + line)
        document = state.documents[token]
        old = uint64(state.topics[token])
        word_mass += _change(tables, old, -1, beta)

        first = lists.starts[document]
        width = topic_lists.width_of(lists, document)
        own = simd.broadcast(np.float32(old))
        sums = simd.zeros()
        for column in range(uint64(0), width, STEP):
            entry = first + column
            others = simd.load(lists.counts, entry) - simd.equal(simd.load(lists.topics, entry), own)
            sums = sums + others * simd.gather(tables.q, lists.topics, entry)
            simd.store(running_sums, column, sums)
        lane_ends = simd.prefix_sums(sums)
        document_mass = simd.lane(lane_ends, simd.LANES - 1)
        shared_mass = document_mass + (np.float32(word_mass) + prior_mass)
        own_mass = _own_mass(tables, pseudo_counts, document)
        mass = (shared_mass + own_mass) * uniform(key, token)
        if mass < document_mass:
            new = uint64(lists.topics[first + column_at(running_sums, uint64(0), width, lane_ends, mass)])
        elif pseudo_counts is not None and mass >= shared_mass:
            new = _by_pseudo_counts(tables, pseudo_counts, document, mass - shared_mass)
        else:
            new = _outside_document(tables, n_listed, np.float64(mass - document_mass), word_mass)

        if new != old and new < uint64(len(totals)):
            topic_lists.remove_one(lists, document, old, len(totals))
            topic_lists.add_one(lists, document, new)
            state.topics[token] = new
            totals[old] -= 1
            totals[new] += 1
            if tables.word_counts[new] < 0:
                tables.word_counts[new], tables.listed[n_listed] = 0, new
                n_listed += 1
            word_mass += _change(tables, new, 1, beta)
        else:
            word_mass += _change(tables, old, 1, beta)
    _put_down(state.word_lists, state.words[start], tables, n_listed, beta)


@inlined
def _change(tables: Tables, topic: Index, change: int, beta: np.float32) -> float:
    """Change the word's count in a topic, and return the change in the second term's sum."""
    tables.word_counts[topic] += change
    tables.q[topic] = (np.float32(tables.word_counts[topic]) + beta) * tables.scales[topic]
    return change * tables.alpha[topic] * tables.scales[topic]


@inlined
def _own_mass(tables: Tables, pseudo_counts: np.ndarray | None, document: Index) -> np.float32:
    if pseudo_counts is None:
        return np.float32(0)
    width = uint64(pseudo_counts.shape[1])
    sums = simd.zeros()
    for column in range(uint64(0), width, STEP):
        sums = sums + simd.load(pseudo_counts, document * width + column) * simd.load(tables.q, column)
    return np.float32(simd.total(sums))


@inlined
def _by_pseudo_counts(tables: Tables, pseudo_counts: np.ndarray | None, document: Index, mass: np.float32) -> uint64:
    if pseudo_counts is not None:
        for topic in range(len(tables.alpha)):
            mass -= pseudo_counts[document, topic] * tables.q[topic]
            if mass < 0:
                return uint64(topic)
    return uint64(len(tables.alpha))  # By rounding; the token then stays.


@inlined
def _outside_document(tables: Tables, n_listed: int, mass: float, word_mass: float) -> uint64:
    if mass < word_mass:
        for topic in tables.listed[:n_listed]:
            mass -= tables.alpha[topic] * tables.scales[topic] * tables.word_counts[topic]
            if mass < 0:
                return uint64(topic)
    return uint64(np.searchsorted(tables.prior_sums, mass - word_mass))


@inlined
def _take_up(lists: Lists, word: Index, tables: Tables, beta: np.float32) -> tuple[int, float]:
    first, mass = lists.starts[word], 0.0
    for place in range(uint64(lists.sizes[word])):
        topic = uint64(lists.topics[first + place])
        tables.listed[place], tables.word_counts[topic] = topic, 0
        mass += _change(tables, topic, lists.counts[first + place], beta)
    return int(lists.sizes[word]), mass


@inlined
def _put_down(lists: Lists, word: Index, tables: Tables, n_listed: int, beta: np.float32) -> None:
    """Write the word's list back by insertion, since all but its new topics are in order."""
    first = end = lists.starts[word]
    for topic in tables.listed[:n_listed]:
        if tables.word_counts[topic] > 0:
            place = end
            while place > first and lists.topics[place - uint64(1)] > topic:
                lists.topics[place], lists.counts[place] = (
                    lists.topics[place - uint64(1)],
                    lists.counts[place - uint64(1)],
                )
                place -= uint64(1)
            lists.topics[place], lists.counts[place] = topic, tables.word_counts[topic]
            end += uint64(1)
        tables.word_counts[topic], tables.q[topic] = -1, beta * tables.scales[topic]
    for place in range(end, first + uint64(lists.sizes[word])):
        lists.topics[place], lists.counts[place] = len(tables.alpha), 0
    lists.sizes[word] = end - first


class SparseCounts:
    """The topic counts of a strip's documents or of a block's words: for every row, a list of its topics."""

    by_word = True  # The order of a tile's tokens that the kernel needs.

    def __init__(self, row_totals: np.ndarray, n_topics: int, scratch: Scratch) -> None:
        room = padded(np.minimum(row_totals, n_topics))
        starts = np.append(0, np.cumsum(room)).astype(np.uint64)
        topics = scratch.zeros((int(starts[-1]),), np.int32)
        topics[:] = n_topics
        self.lists = Lists(starts, np.zeros(len(row_totals), np.int32), topics, scratch.zeros(topics.shape, np.int32))
        self.n_tokens = int(row_totals.sum())

    def count(self, rows: np.ndarray, topics: np.ndarray) -> None:
        topic_lists.count_topics(self.lists, rows, topics)

    def add_to(self, sums: np.ndarray, weight: float) -> None:
        topic_lists.add_weighted(sums, self.lists, weight)

    def fill_histogram(self, table: np.ndarray, large: np.ndarray) -> int:
        return topic_lists.fill_histogram(self.lists, table, large)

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
        tile = strip.tile(block)
        state = State(strip.documents[tile], strip.words[tile], topics[tile], self.lists, words.lists)
        return resample(
            state, under.topic_totals, under.alpha, pseudo_counts, under.beta, under.beta_sum, key, under.exact
        )
