"""Working on count matrices a part at a time, so that one on the disk is never copied whole."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

ENTRIES_IN_PART = 2_000_000
ROWS_IN_PART = 100_000


def csr_of(counts: np.ndarray, columns: np.ndarray, starts: np.ndarray, n_columns: int) -> sparse.csr_matrix:
    """A matrix on these very arrays. SciPy's constructor would copy those that are views."""
    matrix = sparse.csr_matrix((len(starts) - 1, n_columns), dtype=counts.dtype)
    matrix.data, matrix.indices, matrix.indptr = counts, columns, starts.astype(columns.dtype, copy=False)
    return matrix


def rows_of(matrix: sparse.csr_matrix, start: int, stop: int) -> sparse.csr_matrix:
    entries = slice(matrix.indptr[start], matrix.indptr[stop])
    starts = matrix.indptr[start : stop + 1] - entries.start
    return csr_of(matrix.data[entries], matrix.indices[entries], starts, matrix.shape[1])


def parts_of(matrix: sparse.csr_matrix, most_rows: int = ROWS_IN_PART) -> Iterator[tuple[slice, sparse.csr_matrix]]:
    by_entries = np.searchsorted(matrix.indptr, np.arange(0, matrix.nnz, ENTRIES_IN_PART))
    cuts = np.unique([*by_entries, *range(0, matrix.shape[0], min(most_rows, ROWS_IN_PART)), matrix.shape[0]])
    for start, stop in pairwise(cuts.tolist()):
        yield slice(start, stop), rows_of(matrix, start, stop)


def row_totals(matrix: sparse.csr_matrix) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.int64), *(part.sum(axis=1).A1 for _, part in parts_of(matrix))])


def column_totals(matrix: sparse.csr_matrix) -> np.ndarray:
    return sum((part.sum(axis=0).A1 for _, part in parts_of(matrix)), np.zeros(matrix.shape[1], np.int64))


def row_hashes(matrix: sparse.csr_matrix) -> np.ndarray:
    hashes = [np.zeros(0, np.uint64)]
    for _, part in parts_of(matrix):
        entries = part.data.astype(np.float64).view(np.uint64) ^ part.indices.astype(np.uint64)
        for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15:
            entries = (entries ^ (entries >> np.uint64(31))) * np.uint64(multiplier)
        running_sums = np.append(np.uint64(0), np.cumsum(entries))
        hashes.append(np.diff(running_sums[part.indptr]))
    return np.concatenate(hashes)
