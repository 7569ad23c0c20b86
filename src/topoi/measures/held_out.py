"""How well topics predict words that they were not fitted on."""

import numpy as np
from scipy import sparse

CELLS_AT_ONCE = 1_000_000


def word_probabilities(shares: np.ndarray, topic_word: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    """p(w | d) at each entry of `counts`."""
    entries, word_topic, step = counts.tocoo(), np.ascontiguousarray(topic_word.T), CELLS_AT_ONCE // len(topic_word)
    probabilities = np.empty(counts.nnz)
    for start in range(0, counts.nnz, step):
        part = slice(start, start + step)
        probabilities[part] = np.einsum("ek,ek->e", shares[entries.row[part]], word_topic[entries.col[part]])
    return probabilities
