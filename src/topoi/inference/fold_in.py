"""Topic shares of documents, with the topics held fixed."""

import numpy as np
from scipy import sparse

from topoi.inference.threads import Threads
from topoi.kernels.fold_in import expected_topic_counts
from topoi.kernels.vectors import aligned_copy, aligned_zeros

TYPICAL_PASSES = 40


def fold_in(counts: sparse.csr_matrix, topic_word: np.ndarray, alpha: np.ndarray, threads: Threads) -> np.ndarray:
    """The posterior mean of each document's shares. A row depends on its own document alone."""
    # Only the ratios between topics matter, and scaling each word keeps float32 from underflowing.
    word_topic, prior = aligned_copy((topic_word / topic_word.max(axis=0)).T), aligned_copy(alpha)
    row_starts, words, values = (
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32),
        counts.data.astype(np.float32),
    )
    expected = aligned_zeros(counts.shape[0], len(alpha), np.float32)

    def estimate(start: int, stop: int) -> None:
        expected_topic_counts(row_starts[start : stop + 1], words, values, word_topic, prior, expected[start:stop])

    threads.map(estimate, len(expected), counts.nnz * word_topic.shape[1] * TYPICAL_PASSES)
    shares = np.maximum(expected[:, : len(alpha)], 0) + alpha
    return shares / shares.sum(axis=1, keepdims=True)
