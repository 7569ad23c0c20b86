"""The E-step that pLSA, variational LDA and CTM share.

Documents have weights t_dk and words have weights b_wk. Topic k takes the share t_dk b_wk / (t_d . b_w)
of each count c_dw. Summing those shares by document, and by word, is one loop over a sparse matrix and
its transpose, so no row is written by two threads.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import DTypeLike
from scipy import sparse

from topoi.engine import simd
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.random_numbers import STEP
from topoi.storage.scratch import Scratch

FLOOR = 1e-17  # The least weight: a product of two stays clear of float32's slow subnormal numbers.
AHEAD = 8  # Entries between asking for a row and using it.
WORK_PER_ENTRY = 30  # What an entry costs besides its row, in the unit of `Threads.map`.


class Rows(NamedTuple):
    """A CSR matrix."""

    starts: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_matrix | sparse.csc_matrix, dtype: DTypeLike = np.float32) -> "Rows":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(dtype))


class Shard:
    """Some documents, with their counts by document and by word. It never changes once made."""

    def __init__(self, batch: Batch, scratch: Scratch | None = None) -> None:
        keep = (scratch or Scratch()).keep
        self.batch = batch
        self.lengths = batch.lengths.astype(float)
        self.by_document = Rows(*map(keep, Rows.of(batch.counts)))
        self.by_word = Rows(*map(keep, Rows.of(batch.counts.tocsc())))

    def __len__(self) -> int:
        return len(self.batch)

    def word_counts(self, weights: np.ndarray, word_weights: np.ndarray, threads: Threads) -> np.ndarray:
        """The expected words x topics counts."""
        n_words, width = word_weights.shape
        counts = simd.aligned_zeros(n_words, width, np.float32)
        fill = partial(_expect_rows, self.by_word, word_weights, weights, counts)
        threads.map(fill, n_words, work_of(self.by_word, width))
        return counts


def work_of(rows: Rows, n_topics: int) -> int:
    """What one pass over these rows costs, in the unit of `Threads.map`."""
    return len(rows.counts) * (n_topics + WORK_PER_ENTRY)


@kernel
def _expect_rows(rows: Rows, own: np.ndarray, other: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    """Fill rows `start` to `stop` of `out` with their expected counts."""
    for row in range(start, stop):
        expect(rows, row, own[row], other, out[row], False)


@inlined
def expect(rows: Rows, row: int, own: np.ndarray, other: np.ndarray, out: np.ndarray, scored: bool) -> float:
    """Write one row's expected counts to `out`. If `scored`, return the sum of c log(t . b)."""
    width = uint64(len(own))
    last = rows.starts[row + 1] - 1
    for column in range(uint64(0), width, STEP):
        simd.store(out, column, simd.zeros())
    score = 0.0
    product = 1.0
    # Four entries at once share their loads, and give the CPU four sums to work on.
    for entry in range(rows.starts[row], last + 1, 4):
        a, count_a = _entry(rows, entry, last, other)
        b, count_b = _entry(rows, entry + 1, last, other)
        c, count_c = _entry(rows, entry + 2, last, other)
        d, count_d = _entry(rows, entry + 3, last, other)
        sum_a = sum_b = sum_c = sum_d = simd.zeros()
        for column in range(uint64(0), width, STEP):
            weights = simd.load(own, column)
            sum_a = sum_a + weights * simd.load(other, a + column)
            sum_b = sum_b + weights * simd.load(other, b + column)
            sum_c = sum_c + weights * simd.load(other, c + column)
            sum_d = sum_d + weights * simd.load(other, d + column)
        p_a, p_b, p_c, p_d = simd.total(sum_a), simd.total(sum_b), simd.total(sum_c), simd.total(sum_d)
        ratio_a, ratio_b = simd.broadcast(count_a / p_a), simd.broadcast(count_b / p_b)
        ratio_c, ratio_d = simd.broadcast(count_c / p_c), simd.broadcast(count_d / p_d)
        for column in range(uint64(0), width, STEP):
            first = ratio_a * simd.load(other, a + column) + ratio_b * simd.load(other, b + column)
            second = ratio_c * simd.load(other, c + column) + ratio_d * simd.load(other, d + column)
            simd.store(out, column, simd.load(out, column) + (first + second))
        if scored:
            for count, p in (count_a, p_a), (count_b, p_b), (count_c, p_c), (count_d, p_d):
                if count == 1:
                    product *= np.float64(p)  # Most counts are one, and a product saves their logarithms.
                elif count > 0:
                    score += np.float64(count) * math.log(np.float64(p))
            if not 1e-150 < product < 1e150:
                score += math.log(product)
                product = 1.0
    for column in range(uint64(0), width, STEP):
        simd.store(out, column, simd.load(out, column) * simd.load(own, column))
    return score + math.log(product)


@inlined
def _entry(rows: Rows, entry: int, last: int, other: np.ndarray) -> tuple[uint64, np.float32]:
    """Where an entry's row of `other` starts, and its count. Past the last entry, the count is zero."""
    width = uint64(other.shape[1])
    coming = uint64(rows.columns[uint64(min(entry + AHEAD, len(rows.columns) - 1))]) * width
    for column in range(uint64(0), width, uint64(simd.CACHE_LINE // 4)):
        simd.prefetch(other, coming + column)
    at = uint64(min(entry, last))
    return uint64(rows.columns[at]) * width, rows.counts[at] if entry <= last else np.float32(0)


@inlined
def moved(before: np.ndarray, after: np.ndarray) -> float:
    """The share of a row's counts that changed topic. `before` is brought up to date."""
    change = size = simd.zeros()
    for column in range(uint64(0), uint64(len(after)), STEP):
        old = simd.load(before, column)
        new = simd.load(after, column)
        change = change + simd.maximum(new - old, old - new)
        size = size + new
        simd.store(before, column, new)
    return simd.total(change) / (2 * simd.total(size) + FLOOR)


@kernel
def column_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros(matrix.shape[1])
    for row in range(len(matrix)):
        for column in range(len(sums)):
            sums[column] += matrix[row, column]
    return sums
