"""From many topics to fewer, by the agglomerative information bottleneck (Slonim and Tishby, 1999)."""

from collections.abc import Iterator

import numpy as np


def merge_path(counts: np.ndarray) -> Iterator[np.ndarray]:
    """Topics x words counts: as given, then with one topic fewer each time, down to one.

    Each step merges the pair whose words say least about which of the two they came from.
    """
    topics = counts.astype(np.float32)
    entropies, costs = _entropies(topics), np.full((len(topics), len(topics)), np.inf)
    left = list(range(len(topics)))

    def price(topic: int, others: list[int]) -> None:
        merged = _entropies(topics[others] + topics[topic])
        costs[topic, others] = costs[others, topic] = merged - entropies[others] - entropies[topic]

    for topic in left:
        price(topic, left[:topic])
    while len(left) > 1:
        yield topics[left]
        kept, gone = sorted(divmod(int(costs.argmin()), len(costs)))
        topics[kept] += topics[gone]
        entropies[kept], costs[gone], costs[:, gone] = _entropies(topics[[kept]])[0], np.inf, np.inf
        left.remove(gone)
        price(kept, [topic for topic in left if topic != kept])
    yield topics[left]


def _entropies(counts: np.ndarray) -> np.ndarray:
    """Each row's entropy, times its total."""
    totals = counts.sum(axis=1, keepdims=True) + 1e-20
    return -np.sum(counts * np.log(counts / totals + 1e-20), axis=1).astype(float)
