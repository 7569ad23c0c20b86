"""Blocks of documents, and passes over them. The cuts come from the corpus alone, so every sum has one order."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.engine.checkpoints import Arrays
from topoi.engine.expectation import Rows, share_out
from topoi.engine.vectors import aligned_zeros
from topoi.inference.crew import Crew, Site
from topoi.inference.threads import Threads
from topoi.storage.scratch import Scratch

WORK_PER_ENTRY = 30  # What an entry costs besides its row, in the unit of `Threads.map`.

Sums = tuple[Any, ...]
# Takes a block, its state, threads and what all blocks share. Gives the new state, and sums to add up over blocks.
Step = Callable[..., tuple[np.ndarray, Sums]]


class Block:
    """The counts of some documents, by document and by word."""

    def __init__(self, counts: sparse.csr_matrix, scratch: Scratch | None = None) -> None:
        self.counts, self._scratch = counts, scratch or Scratch()

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    @cached_property
    def by_document(self) -> Rows:
        return Rows(*map(self._scratch.keep, Rows.of(self.counts)))

    @cached_property
    def by_word(self) -> Rows:
        return Rows(*map(self._scratch.keep, Rows.of(self.counts.tocsc())))

    @cached_property
    def lengths(self) -> np.ndarray:
        return matrices.row_totals(self.counts).astype(float)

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

    def __init__(self, counts: sparse.csr_matrix, threads: Threads, crew: Crew) -> None:
        self.threads, self._crew = threads, crew
        parts = [part for _, part in matrices.parts_of(counts)]
        self._shares = crew.share_out(len(parts))
        crew.place(_blocks, [(parts[share.start : share.stop],) for share in self._shares])
        self.set_states([None] * len(parts))

    def run(self, step: Step, *shared: Any) -> Sums:
        by_site = self._crew.call(_Team.run, [(step, shared, share.start == 0) for share in self._shares])
        return reduce(add, (sums for listed in by_site for sums in listed))

    def states(self) -> list[np.ndarray]:
        return [state for listed in self._crew.call(_Team.snapshot, [()] * len(self._shares)) for state in listed]

    def set_states(self, states: list[Any]) -> None:
        self._crew.begin(_Team, [(states[share.start : share.stop],) for share in self._shares])


class Saved:
    """An estimate over blocks, whose state is theirs and the attributes that `SAVED` names."""

    SAVED: tuple[str, ...]
    blocks: Blocks

    def state(self) -> Arrays:
        own = {name.lstrip("_"): np.asarray(getattr(self, name)) for name in self.SAVED}
        return own | {f"block_{number}": state for number, state in enumerate(self.blocks.states())}

    def restore(self, state: Arrays) -> None:
        for name in self.SAVED:
            saved = state[name.lstrip("_")]
            setattr(self, name, Scratch().keep(saved) if saved.ndim else saved.item())
        self.blocks.set_states([array for name, array in state.items() if name.startswith("block_")])


def add(total: Sums, sums: Sums) -> Sums:
    return tuple(left + right for left, right in zip(total, sums, strict=True)) if total else sums


class _Team:
    def __init__(self, site: Site, states: list[Any]) -> None:
        self.states = [None if state is None else site.scratch.keep(state) for state in states]

    def run(self, site: Site, step: Step, shared: tuple[Any, ...], is_first: bool) -> list[Sums]:
        """Each block's sums. They must be added in order, so only the first site can add its own."""
        listed: list[Sums] = []
        for number, block in enumerate(site.documents):
            state, sums = step(block, self.states[number], site.threads, *shared)
            self.states[number] = state if state is self.states[number] else site.scratch.keep(state)
            listed.append(add(listed.pop(), sums) if is_first and listed else sums)
        return listed

    def snapshot(self, site: Site) -> list[Any]:
        return self.states


def _blocks(site: Site, parts: list[sparse.csr_matrix]) -> list[Block]:
    blocks = [Block(counts, site.scratch) for counts in parts]
    for block in blocks:
        _ = block.by_document, block.by_word, block.lengths  # Made now, since documents must never change.
    return blocks
