"""The tile schedule: which tokens can be sampled at the same time.

Documents are cut into G strips and words into G blocks, with about equal numbers of tokens. A tile is the tokens of
one strip and one block. On diagonal g, strip s takes block (s + g) mod G. Those G tiles share no row of any count
matrix, so they can run in any order, on any thread or machine, with the same result.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from topoi.engine.batch import Batch
from topoi.engine.jit import kernel
from topoi.storage.scratch import Scratch

# Each size is used from so many tokens. Topic totals are stale for 1 / G of a sweep, so a grid under 4 is too coarse.
# Handing out a tile holds the GIL for some 20 microseconds, so smaller tiles would keep threads waiting.
# Every diagonal also costs a cluster a round of messages.
GRID_SIZES = {0: 1, 2**14: 4, 2**19: 8, 2**22: 16, 2**27: 32, 2**29: 64}
GROUP = 8  # Tokens that the dense kernel draws together.


def grid_size(n_tokens: int) -> int:
    """G, from the corpus alone. It is 1 for a small corpus, which is then sampled exactly."""
    return max(size for least, size in GRID_SIZES.items() if least <= n_tokens)


@dataclass(frozen=True)
class Grid:
    strip_starts: np.ndarray  # Each strip's first document.
    word_blocks: np.ndarray
    word_rows: np.ndarray  # Each word's row within its block.
    word_totals: np.ndarray

    @classmethod
    def of(cls, batch: Batch, size: int | None = None) -> "Grid":
        lengths = batch.lengths
        totals = batch.word_totals
        size = size or grid_size(totals.sum())
        strips = np.clip((np.cumsum(lengths) - (lengths + 1) // 2) * size // totals.sum(), 0, size - 1)
        # Words go to the blocks from the commonest down, in snake order, which evens out the totals.
        rows, places = np.divmod(np.argsort(np.argsort(-totals, kind="stable")), size)
        blocks = np.where(rows % 2, size - 1 - places, places).astype(np.int16)
        return cls(np.searchsorted(strips, np.arange(size + 1)), blocks, rows.astype(np.uint32), totals)

    @property
    def size(self) -> int:
        return len(self.strip_starts) - 1

    def words_of(self, block: int) -> np.ndarray:
        """In the order of their rows."""
        words = np.flatnonzero(self.word_blocks == block)
        return words[np.argsort(self.word_rows[words])]

    def strips_of(self, batch: Batch) -> list[Batch]:
        return [batch[start:stop] for start, stop in pairwise(self.strip_starts)]


@dataclass(frozen=True)
class Strip:
    """The tokens of some documents, tile by tile."""

    documents: np.ndarray  # Each token's row in the strip.
    words: np.ndarray  # Each token's row in its block.
    positions: np.ndarray  # Where each token of the count matrix, read row by row, has gone.
    lengths: np.ndarray
    tile_starts: np.ndarray
    group_starts: list[np.ndarray]  # Within each tile, for the dense kernel.

    @classmethod
    def cut(cls, batch: Batch, grid: Grid, by_word: bool, scratch: Scratch) -> "Strip":
        counts = batch.counts
        lengths = batch.lengths
        blocks = np.repeat(grid.word_blocks[counts.indices], counts.data)
        tile_starts = np.cumsum(np.bincount(blocks + 1, minlength=grid.size + 1))
        if by_word:
            ranks = np.argsort(np.lexsort((grid.word_rows, grid.word_blocks))).astype(np.int32)
            keys = np.repeat(ranks[counts.indices], counts.data)
            positions = _place_by_word(keys, np.cumsum(np.bincount(keys + 1, minlength=1)))
        else:
            positions = _place_by_document(blocks, tile_starts)
        documents = scratch.zeros(positions.shape, np.uint32)
        words = scratch.zeros(positions.shape, np.uint32)
        documents[positions] = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        words[positions] = np.repeat(grid.word_rows[counts.indices], counts.data)

        group_starts = []
        for start, stop in () if by_word else pairwise(tile_starts):
            starts_group = np.full(stop - start + 1, grid.size == 1)  # Exact totals change with every token.
            starts_group[[0, -1]] = True
            _mark_groups(documents[start:stop], words[start:stop], starts_group)
            group_starts.append(scratch.keep(np.flatnonzero(starts_group).astype(np.uint32)))
        return cls(documents, words, scratch.keep(positions), lengths, tile_starts, group_starts)

    def tile(self, block: int) -> slice:
        return slice(self.tile_starts[block], self.tile_starts[block + 1])


@kernel
def _place_by_document(tiles: np.ndarray, tile_starts: np.ndarray) -> np.ndarray:
    """The position of each token, given its tile.

    Tokens arrive by document. Each tile is filled in GROUP interleaved runs, so a document's row
    stays in the cache while its run passes through, yet neighbours are of different documents.
    """
    positions = np.empty(len(tiles), np.uint32)
    run_starts = tile_starts.copy()
    next_free = tile_starts.copy()
    for token in range(len(tiles)):
        tile = tiles[token]
        if next_free[tile] >= tile_starts[tile + 1]:
            run_starts[tile] += 1
            next_free[tile] = run_starts[tile]
        positions[token] = next_free[tile]
        next_free[tile] += GROUP
    return positions


@kernel
def _place_by_word(words: np.ndarray, word_starts: np.ndarray) -> np.ndarray:
    """The position of each token when those of a word are together, still in the order of their documents."""
    positions = np.empty(len(words), np.uint32)
    next_free = word_starts.copy()
    for token in range(len(words)):
        positions[token] = next_free[words[token]]
        next_free[words[token]] += 1
    return positions


@kernel
def _mark_groups(documents: np.ndarray, words: np.ndarray, starts_group: np.ndarray) -> None:
    """Add cuts to `starts_group` until no group is over GROUP tokens or repeats a document or word."""
    start = 0
    for token in range(len(words)):
        cut = starts_group[token] or token - start == GROUP
        for earlier in range(start, token):
            cut |= documents[earlier] == documents[token] or words[earlier] == words[token]
        if cut:
            starts_group[token] = True
            start = token
