"""How often each count occurs: all that the likelihood and the priors need of a count matrix.

Each kernel adds one to `frequencies[n, k]` for each count n of topic k. Counts beyond that table go into the rows of
`large`, as (n, k), and their number is returned.
"""

import numpy as np
from numpy import uint64

from topoi.engine.jit import inlined, kernel
from topoi.kernels.topic_lists import Lists


@kernel
def tally_rows(counts: np.ndarray, frequencies: np.ndarray, large: np.ndarray) -> int:
    n_large = 0
    for row in range(counts.shape[0]):
        for topic in range(frequencies.shape[1]):
            n_large = _tally(counts[row, topic], topic, frequencies, large, n_large)
    return n_large


@kernel
def tally_lists(lists: Lists, frequencies: np.ndarray, large: np.ndarray) -> int:
    n_large = 0
    for row in range(len(lists.sizes)):
        for entry in range(lists.starts[row], lists.starts[row] + uint64(lists.sizes[row])):
            n_large = _tally(lists.counts[entry], lists.topics[entry], frequencies, large, n_large)
    return n_large


@inlined
def _tally(count: int, topic: int, frequencies: np.ndarray, large: np.ndarray, n_large: int) -> int:
    if uint64(count) < uint64(len(frequencies)):
        frequencies[uint64(count), uint64(topic)] += 1
        return n_large
    large[n_large, 0], large[n_large, 1] = count, topic
    return n_large + 1
