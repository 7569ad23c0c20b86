"""Blocks of documents, and passes over them. The cuts come from the corpus alone, so every sum has one order."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from topoi.inference.threads import Threads
from topoi.kernels.expectation import Rows, share_out
from topoi.kernels.vectors import aligned_zeros

ENTRIES_IN_BLOCK = 2_000_000
DOCUMENTS_IN_BLOCK = 100_000
WORK_PER_ENTRY = 30  # What an entry costs besides its row, in the unit of `Threads.map`.

Sums = tuple[Any, ...]
# Takes a block, its state, threads and what all blocks share. Gives the new state, and sums to add up over blocks.
Step = Callable[..., tuple[np.ndarray, Sums]]


class Block:
    """The counts of some documents, by document and by word."""

    def __init__(self, counts: sparse.csr_matrix) -> None:
        self.counts = counts

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    @cached_property
    def by_document(self) -> Rows:
        return Rows.of(self.counts)

    @cached_property
    def by_word(self) -> Rows:
        return Rows.of(self.counts.tocsc())

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1, dtype=float)).ravel()

    def update(self, kernel: Callable[..., None], threads: Threads, *arguments: Any) -> tuple[np.ndarray, float]:
        """Run a model's `update_documents`. Returns the documents' weights, and their total score."""
        rows, (word_weights, *_, n_steps, _, _) = self.by_document, arguments
        weights, scores = aligned_zeros(len(self), word_weights.shape[1], np.float32), np.zeros(len(self))
        work = self._work(word_weights) * n_steps
        threads.map(lambda start, stop: kernel(rows, *arguments, weights, scores, start, stop), len(self), work)
        return weights, float(scores.sum())

    def word_counts(self, weights: np.ndarray, word_weights: np.ndarray, threads: Threads) -> np.ndarray:
        """The expected words x topics counts."""
        rows, counts = self.by_word, aligned_zeros(len(word_weights), word_weights.shape[1], np.float32)
        work = self._work(word_weights)
        threads.map(lambda start, stop: share_out(rows, word_weights, weights, counts, start, stop), len(counts), work)
        return counts

    def _work(self, word_weights: np.ndarray) -> int:
        return int(self.counts.nnz * (word_weights.shape[1] + WORK_PER_ENTRY))


class Blocks:
    """A corpus in blocks, each with a state that lasts from pass to pass."""

    def __init__(self, counts: sparse.csr_matrix, threads: Threads) -> None:
        self.shape, self.threads = counts.shape, threads
        self._blocks = [Block(part) for _, part in parts_of(counts)]
        self.states: list[Any] = [None] * len(self._blocks)

    def run(self, step: Step, *shared: Any) -> Sums:
        total: Sums = ()
        for number, block in enumerate(self._blocks):
            self.states[number], sums = step(block, self.states[number], self.threads, *shared)
            total = add(total, sums)
        return total


def add(total: Sums, sums: Sums) -> Sums:
    return tuple(left + right for left, right in zip(total, sums, strict=True)) if total else sums


def parts_of(counts: sparse.csr_matrix) -> Iterator[tuple[slice, sparse.csr_matrix]]:
    by_entries = np.searchsorted(counts.indptr, np.arange(0, counts.nnz, ENTRIES_IN_BLOCK))
    cuts = np.unique([*by_entries, *range(0, counts.shape[0], DOCUMENTS_IN_BLOCK), counts.shape[0]]).tolist()
    for start, stop in pairwise(cuts):
        yield slice(start, stop), counts if len(cuts) == 2 else counts[start:stop]
