"""Whether a topic's top words occur together (Mimno et al., 2011; Lau et al., 2014; Röder et al., 2015)."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topoi.engine.jit import kernel
from topoi.text.sequences import Sequences


class Cooccurrence(NamedTuple):
    together: np.ndarray  # Topics x top words x top words: the windows that hold both.
    n_windows: int


def document_counts(counts: sparse.csr_matrix, top: np.ndarray) -> Cooccurrence:
    """For each topic's row of `top`, how many documents hold each pair of its words; and how many have words."""
    words, numbers = np.unique(top, return_inverse=True)
    columns = counts[:, words].tocsc()
    firsts = columns.indices.astype(np.int64)
    together = _pairs(firsts, firsts + 1, columns.indptr, numbers)
    return Cooccurrence(together, int(np.count_nonzero(np.diff(counts.indptr))))


def window_counts(documents: Sequences, top: np.ndarray, window: int) -> Cooccurrence:
    """The same for windows that slide a word at a time. A document shorter than the window is one."""
    words, numbers = np.unique(top, return_inverse=True)
    n_windows = np.where(documents.lengths > 0, np.maximum(documents.lengths - window + 1, 1), 0)
    positions = np.flatnonzero(np.isin(documents.tokens, words, kind="table"))
    rows = documents.documents_at(positions)
    found = documents.tokens[positions]
    offsets = positions - documents.starts[rows]
    before = (np.cumsum(n_windows) - n_windows)[rows]
    order = np.argsort(found, kind="stable")
    firsts = (before + np.maximum(offsets - window + 1, 0))[order]
    ends = (before + np.minimum(offsets + 1, n_windows[rows]))[order]
    found = found[order]
    # A repeated word's range begins where its last one ended.
    firsts[1:] = np.maximum(firsts[1:], np.where(found[1:] == found[:-1], ends[:-1], 0))
    word_starts = np.append(np.searchsorted(found, words), len(found))
    return Cooccurrence(_pairs(firsts, ends, word_starts, numbers), int(n_windows.sum()))


def npmi(together: np.ndarray, n_windows: int) -> np.ndarray:
    """Each topic's mean over pairs, from -1 for words that never meet to 1 for words that are never apart."""
    return _mean_below_diagonal(_pair_npmi(together, n_windows))


def umass(together: np.ndarray, n_windows: int) -> np.ndarray:
    """The mean of log (D(w, v) + 1) / D(v), for each word w and each v ranked above it.

    A v that the text lacks scores as if it were everywhere and w never with it, which is the worst.
    """
    alone = together.diagonal(axis1=1, axis2=2)
    return _mean_below_diagonal(np.log((together + 1) / np.where(alone > 0, alone, max(n_windows, 1))[:, None, :]))


def c_v(together: np.ndarray, n_windows: int) -> np.ndarray:
    """The mean cosine between each word's vector of NPMI with the top words, and the sum of those vectors."""
    vectors = np.where(together > 0, _pair_npmi(together, n_windows), 0)
    whole = vectors.sum(axis=1, keepdims=True)
    sizes = np.linalg.norm(vectors, axis=2) * np.linalg.norm(whole, axis=2)
    return np.mean(np.sum(vectors * whole, axis=2) / np.maximum(sizes, 1e-12), axis=1)


MEASURES = {"npmi": npmi, "umass": umass, "c_v": c_v}


def _pairs(firsts: np.ndarray, ends: np.ndarray, word_starts: np.ndarray, top: np.ndarray) -> np.ndarray:
    left, right = np.tril_indices(top.shape[1])
    pairs = np.stack([top[:, left].ravel(), top[:, right].ravel()], axis=1)
    together = np.empty((*top.shape, top.shape[1]), np.int64)
    shared = _count_shared(firsts, ends, word_starts.astype(np.int64), pairs).reshape(len(top), -1)
    together[:, left, right] = together[:, right, left] = shared
    return together


@kernel
def _count_shared(firsts: np.ndarray, ends: np.ndarray, word_starts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair of words, the windows in ranges of both.

    A word's windows are sorted, disjoint ranges: those from `word_starts[w]` to `word_starts[w + 1]`.
    """
    shared = np.zeros(len(pairs), np.int64)
    for pair, (left, right) in enumerate(pairs):
        i = word_starts[left]
        j = word_starts[right]
        while i < word_starts[left + 1] and j < word_starts[right + 1]:
            shared[pair] += max(min(ends[i], ends[j]) - max(firsts[i], firsts[j]), 0)
            left_ends_first = ends[i] < ends[j]
            i = i + left_ends_first
            j = j + 1 - left_ends_first
    return shared


def _pair_npmi(together: np.ndarray, n_windows: int) -> np.ndarray:
    joint = together / max(n_windows, 1)
    alone = joint.diagonal(axis1=1, axis2=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(joint / (alone[:, :, None] * alone[:, None, :])) / -np.log(joint)
    return np.select([joint == 0, joint == 1], [-1.0, 1.0], values)


def _mean_below_diagonal(matrices: np.ndarray) -> np.ndarray:
    rows, columns = np.tril_indices(matrices.shape[1], -1)
    return matrices[:, rows, columns].sum(axis=1) / max(len(rows), 1)
