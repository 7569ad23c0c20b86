"""The Gibbs update of `gibbs.py` for many topics, at a cost that follows those in the document, not K.

With q_k = (n_wk + beta) / (n_k + V beta), a token's weights split three ways (Yao, Mimno and McCallum, 2009):

    n_dk q_k   +   alpha_k n_wk / (n_k + V beta)   +   alpha_k beta / (n_k + V beta).

The first holds nearly all the mass, and runs over the document's topics. The tokens of a word come together, so q
is a small table that stays in the cache, and the sums of the other two are kept up to date.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from topoi.engine import vectors
from topoi.engine.draws import STEP, Index, column_at, uniform
from topoi.engine.jit import inlined, kernel
from topoi.kernels import topic_lists
from topoi.kernels.topic_lists import Lists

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
    state: State, topic_totals: np.ndarray, alpha: np.ndarray, beta: float, beta_sum: float, key: uint64, exact: bool
) -> np.ndarray:
    """Redraw the topics of a tile, and return the change in `topic_totals`, which draws ignore unless `exact`."""
    n_topics, n_tokens, totals = len(alpha), uint64(len(state.topics)), topic_totals.copy()
    scales, q = np.empty(n_topics, np.float32), np.zeros(n_topics + 1, np.float32)
    tables = Tables(alpha, scales, np.empty(n_topics), q, np.full(n_topics, -1, np.int32), np.empty(n_topics, np.int32))
    running_sums, start = np.empty(n_topics + vectors.LANES, np.float32), uint64(0)
    while start < n_tokens:
        if exact or start == 0:
            _scale(tables, totals, np.int64(state.topics[start]) if exact else -1, beta, beta_sum)
        stop = start + uint64(1)
        while not exact and stop < n_tokens and state.words[stop] == state.words[start]:
            stop += uint64(1)
        _resample_word(state, start, stop, tables, totals, np.float32(beta), key, running_sums)
        start = stop
    return totals - topic_totals


@inlined
def _scale(tables: Tables, totals: np.ndarray, left_out: Any, beta: float, beta_sum: float) -> None:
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
    totals: np.ndarray,
    beta: np.float32,
    key: uint64,
    running_sums: np.ndarray,
) -> None:
    lists, prior_mass = state.document_lists, np.float32(tables.prior_sums[-1])
    n_listed, word_mass = _take_up(state.word_lists, state.words[start], tables, beta)
    for token in range(start, stop):
        coming = lists.starts[state.documents[min(token + LOOKAHEAD, uint64(len(state.topics) - 1))]]
        for line in uint64(0), uint64(vectors.CACHE_LINE // 4):
            vectors.prefetch(lists.topics, coming + line)
            vectors.prefetch(lists.counts, coming + line)
        document, old = state.documents[token], uint64(state.topics[token])
        word_mass += _change(tables, old, -1, beta)

        first, width = lists.starts[document], topic_lists.width_of(lists, document)
        own, sums = vectors.broadcast(np.float32(old)), vectors.zeros()
        for column in range(uint64(0), width, STEP):
            entry = first + column
            others = vectors.load(lists.counts, entry) - vectors.equal(vectors.load(lists.topics, entry), own)
            sums = sums + others * vectors.gather(tables.q, lists.topics, entry)
            vectors.store(running_sums, column, sums)
        lane_ends = vectors.prefix_sums(sums)
        document_mass = vectors.lane(lane_ends, vectors.LANES - 1)
        mass = (document_mass + (np.float32(word_mass) + prior_mass)) * uniform(key, token)
        if mass < document_mass:
            new = uint64(lists.topics[first + column_at(running_sums, uint64(0), width, lane_ends, mass)])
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
def _outside_document(tables: Tables, n_listed: int, mass: float, word_mass: float) -> Any:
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
