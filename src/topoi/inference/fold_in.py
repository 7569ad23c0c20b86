"""Topic shares of documents, with the topics held fixed."""

import numpy as np
from scipy import sparse

from topoi.engine.expectation import Rows
from topoi.engine.vectors import aligned_zeros, padded_row
from topoi.inference.threads import Threads
from topoi.kernels.fold_in import among_all, among_likely

TYPICAL_PASSES = 30
MOST_WEIGHED = 256  # Topics.


class FoldIn:
    """Gives the posterior mean of each document's shares. A row depends on its own document alone."""

    def __init__(self, topic_word: np.ndarray, alpha: np.ndarray, threads: Threads) -> None:
        self.alpha, self.threads = alpha, threads
        self._word_topic = aligned_zeros(topic_word.shape[1], len(alpha), np.float32)
        # Only the ratios between topics matter, and scaling each word keeps float32 from underflowing.
        np.divide(
            topic_word.T, topic_word.max(axis=0)[:, None], out=self._word_topic[:, : len(alpha)], casting="unsafe"
        )

    def __call__(self, counts: sparse.csr_matrix) -> np.ndarray:
        expected = aligned_zeros(counts.shape[0], len(self.alpha), np.float32)
        settings = Rows.of(counts), self._word_topic, padded_row(self.alpha), expected
        kernel = among_all if len(self.alpha) <= MOST_WEIGHED else among_likely
        work = counts.nnz * expected.shape[1] * TYPICAL_PASSES
        self.threads.map(lambda start, stop: kernel(*settings, start, stop), len(expected), work)
        shares = np.maximum(expected[:, : len(self.alpha)], 0) + self.alpha
        return shares / shares.sum(axis=1, keepdims=True)
