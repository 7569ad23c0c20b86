"""Counting the windows that hold a word, or two. Each word's windows are sorted, disjoint ranges."""

import numpy as np

from topoi.engine.jit import kernel


@kernel
def count_shared(firsts: np.ndarray, ends: np.ndarray, word_starts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair of words, the windows in ranges of both. Word w has ranges `word_starts[w]` to `[w + 1]`."""
    shared = np.zeros(len(pairs), np.int64)
    for pair, (left, right) in enumerate(pairs):
        i, j = word_starts[left], word_starts[right]
        while i < word_starts[left + 1] and j < word_starts[right + 1]:
            shared[pair] += max(min(ends[i], ends[j]) - max(firsts[i], firsts[j]), 0)
            left_ends_first = ends[i] < ends[j]
            i, j = i + left_ends_first, j + 1 - left_ends_first
    return shared
