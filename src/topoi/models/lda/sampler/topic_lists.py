"""Rows of counts that list only the topics that they have, in order.

Kept in order, a list depends only on its tokens' topics and not on their history, so a resumed fit draws the same.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from topoi.engine import simd
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import STEP, Index
from topoi.statistics.dirichlet import note_count


class Lists(NamedTuple):
    """Row r has `sizes[r]` entries from `starts[r]`. Its room is whole vectors, padded with topic K and count 0."""

    starts: np.ndarray
    sizes: np.ndarray
    topics: np.ndarray
    counts: np.ndarray


@inlined
def width_of(lists: Lists, row: Index) -> uint64:
    return (uint64(lists.sizes[row]) + STEP - uint64(1)) // STEP * STEP


@inlined
def add_one(lists: Lists, row: Index, topic: Index) -> None:
    place = _place_of(lists, row, topic)
    end = lists.starts[row] + uint64(lists.sizes[row])
    if place < end and uint64(lists.topics[place]) == uint64(topic):
        lists.counts[place] += 1
        return
    while end > place:
        lists.topics[end], lists.counts[end] = lists.topics[end - uint64(1)], lists.counts[end - uint64(1)]
        end -= uint64(1)
    lists.topics[place], lists.counts[place] = topic, 1
    lists.sizes[row] += 1


@inlined
def remove_one(lists: Lists, row: Index, topic: Index, n_topics: int) -> None:
    place = _place_of(lists, row, topic)
    lists.counts[place] -= 1
    if lists.counts[place] == 0:
        lists.sizes[row] -= 1
        last = lists.starts[row] + uint64(lists.sizes[row])
        while place < last:
            lists.topics[place], lists.counts[place] = lists.topics[place + uint64(1)], lists.counts[place + uint64(1)]
            place += uint64(1)
        lists.topics[last], lists.counts[last] = n_topics, 0


@inlined
def _place_of(lists: Lists, row: Index, topic: Index) -> uint64:
    """Counting the smaller topics has no branch to mispredict, as a binary search would."""
    start, before = lists.starts[row], simd.broadcast(np.float32(topic) - np.float32(1))
    place = start
    for entry in range(start, start + width_of(lists, row), STEP):
        place += simd.count_at_most(simd.load(lists.topics, entry), before)
    return place


@kernel
def count_topics(lists: Lists, rows: np.ndarray, topics: np.ndarray) -> None:
    for token in range(len(topics)):
        add_one(lists, rows[token], topics[token])


@kernel
def add_weighted(sums: np.ndarray, lists: Lists, weight: float) -> None:
    for row in range(len(lists.sizes)):
        for entry in range(lists.starts[row], lists.starts[row] + uint64(lists.sizes[row])):
            sums[row, lists.topics[entry]] += weight * lists.counts[entry]


@kernel
def fill_histogram(lists: Lists, table: np.ndarray, large: np.ndarray) -> int:
    n_large = 0
    for row in range(len(lists.sizes)):
        for entry in range(lists.starts[row], lists.starts[row] + uint64(lists.sizes[row])):
            n_large = note_count(lists.counts[entry], lists.topics[entry], table, large, n_large)
    return n_large
