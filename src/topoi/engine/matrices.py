"""Working on count matrices a part at a time, so that one on the disk is never copied whole."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

ENTRIES_IN_PART = 2_000_000
ROWS_IN_PART = 100_000


def csr_of(counts: np.ndarray, columns: np.ndarray, starts: np.ndarray, n_columns: int) -> sparse.csr_matrix:
    """A matrix on these very arrays. SciPy's constructor would copy those that are views."""
    matrix = sparse.csr_matrix((len(starts) - 1, n_columns), dtype=counts.dtype)
    is_wide = starts[-1] > np.iinfo(columns.dtype).max  # Only its parts then have one type of index, as SciPy wants.
    matrix.data, matrix.indices = counts, columns
    matrix.indptr = starts if is_wide else starts.astype(columns.dtype, copy=False)
    return matrix


def rows_at(matrix: sparse.csr_matrix, rows: np.ndarray) -> sparse.csr_matrix:
    """A copy of these rows. Of a wide matrix, SciPy would first copy every index."""
    if matrix.indptr.dtype == matrix.indices.dtype:
        return matrix[rows]
    rows = np.arange(matrix.shape[0])[rows]
    sizes = matrix.indptr[rows + 1] - matrix.indptr[rows]
    starts = np.append(0, np.cumsum(sizes))
    entries = np.arange(starts[-1]) + np.repeat(matrix.indptr[rows] - starts[:-1], sizes)
    return csr_of(matrix.data[entries], matrix.indices[entries], starts, matrix.shape[1])


def rows_of(matrix: sparse.csr_matrix, start: int, stop: int) -> sparse.csr_matrix:
    entries = slice(matrix.indptr[start], matrix.indptr[stop])
    starts = matrix.indptr[start : stop + 1] - entries.start
    return csr_of(matrix.data[entries], matrix.indices[entries], starts, matrix.shape[1])


def parts_of(matrix: sparse.csr_matrix, most_rows: int = ROWS_IN_PART) -> Iterator[tuple[slice, sparse.csr_matrix]]:
    if 0 < matrix.shape[0] <= min(most_rows, ROWS_IN_PART) and matrix.indptr[-1] <= ENTRIES_IN_PART:
        yield slice(0, matrix.shape[0]), matrix
        return
    by_entries = np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, ENTRIES_IN_PART))
    cuts = np.unique([*by_entries, *range(0, matrix.shape[0], min(most_rows, ROWS_IN_PART)), matrix.shape[0]])
    for start, stop in pairwise(cuts.tolist()):
        yield slice(start, stop), rows_of(matrix, start, stop)


def row_totals(matrix: sparse.csr_matrix) -> np.ndarray:
    totals = np.zeros(matrix.shape[0], np.result_type(matrix.dtype, np.int64))
    for rows, part in parts_of(matrix):
        starts = part.indptr[:-1]
        has_entries = starts < part.indptr[1:]
        totals[rows][has_entries] = np.add.reduceat(part.data[: part.indptr[-1]], starts[has_entries])
    return totals


def column_totals(matrix: sparse.csr_matrix) -> np.ndarray:
    return sum((part.sum(axis=0).A1 for _, part in parts_of(matrix)), np.zeros(matrix.shape[1], np.int64))


def row_hashes(matrix: sparse.csr_matrix, column_hashes: np.ndarray | None = None) -> np.ndarray:
    """By default, a column is known by its number."""
    hashes = [np.zeros(0, np.uint64)]
    for _, part in parts_of(matrix):
        columns = part.indices.astype(np.uint64) if column_hashes is None else column_hashes[part.indices]
        entries = part.data.astype(np.float64).view(np.uint64) ^ columns
        for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15:
            entries = (entries ^ (entries >> np.uint64(31))) * np.uint64(multiplier)
        running_sums = np.append(np.uint64(0), np.cumsum(entries))
        hashes.append(np.diff(running_sums[part.indptr]))
    return np.concatenate(hashes)


def with_unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """In place. The checks of scikit-learn's `normalize` would take most of the time for one document."""
    inplace_csr_row_normalize_l2(matrix)
    return matrix


def in_used_words(counts: sparse.csr_matrix, topic_word: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray]:
    """For a few documents, both without the words that none of them has."""
    if counts.nnz >= counts.shape[1] or not counts.nnz:
        return counts, topic_word
    used, columns = np.unique(counts.indices, return_inverse=True)
    return csr_of(counts.data, columns.astype(np.int32), counts.indptr, len(used)), topic_word[:, used]
