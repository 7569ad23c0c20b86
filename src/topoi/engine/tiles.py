"""The tile schedule: which tokens can be sampled at the same time.

Documents are cut into G strips and words into G blocks, with about equal numbers of tokens. A tile is the tokens of
one strip and one block. On diagonal g, strip s takes block (s + g) mod G. Those G tiles share no row of any count
matrix, so they can run in any order, on any thread or machine, with the same result.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.kernels import layout
from topoi.storage.scratch import Scratch

# Each size is used from so many tokens. Topic totals are stale for 1 / G of a sweep, so a grid under 4 is too coarse.
# Every diagonal costs a cluster a round of messages, so it grows slowly.
GRID_SIZES = {0: 1, 2**14: 4, 2**20: 8, 2**25: 16, 2**27: 32, 2**29: 64}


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
    def of(cls, counts: sparse.csr_matrix, size: int | None = None) -> "Grid":
        lengths, totals = matrices.row_totals(counts), matrices.column_totals(counts)
        size = size or grid_size(totals.sum())
        strips = np.clip((np.cumsum(lengths) - (lengths + 1) // 2) * size // totals.sum(), 0, size - 1)
        # Words are dealt from the commonest down, turning round at each end to even out the totals.
        rows, seats = np.divmod(np.argsort(np.argsort(-totals, kind="stable")), size)
        blocks = np.where(rows % 2, size - 1 - seats, seats).astype(np.int16)
        return cls(np.searchsorted(strips, np.arange(size + 1)), blocks, rows.astype(np.uint32), totals)

    @property
    def size(self) -> int:
        return len(self.strip_starts) - 1

    def words_of(self, block: int) -> np.ndarray:
        """In the order of their rows."""
        words = np.flatnonzero(self.word_blocks == block)
        return words[np.argsort(self.word_rows[words])]

    def strips_of(self, counts: sparse.csr_matrix) -> list[sparse.csr_matrix]:
        return [matrices.rows_of(counts, *ends) for ends in pairwise(self.strip_starts)]


@dataclass(frozen=True)
class Strip:
    """The tokens of some documents, tile by tile."""

    documents: np.ndarray  # Each token's row in the strip.
    words: np.ndarray  # Each token's row in its block.
    positions: np.ndarray  # Where each token of the count matrix, read row by row, has gone.
    lengths: np.ndarray
    tile_starts: np.ndarray
    batch_starts: list[np.ndarray]  # Within each tile, for the dense kernel.

    @classmethod
    def cut(cls, counts: sparse.csr_matrix, grid: Grid, by_word: bool, scratch: Scratch) -> "Strip":
        lengths, blocks = matrices.row_totals(counts), np.repeat(grid.word_blocks[counts.indices], counts.data)
        tile_starts = np.cumsum(np.bincount(blocks + 1, minlength=grid.size + 1))
        if by_word:
            ranks = np.argsort(np.lexsort((grid.word_rows, grid.word_blocks))).astype(np.int32)
            keys = np.repeat(ranks[counts.indices], counts.data)
            positions = layout.place_by_word(keys, np.cumsum(np.bincount(keys + 1, minlength=1)))
        else:
            positions = layout.place_by_document(blocks, tile_starts)
        documents, words = (scratch.zeros(positions.shape, np.uint32) for _ in range(2))
        documents[positions] = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        words[positions] = np.repeat(grid.word_rows[counts.indices], counts.data)

        batch_starts = []
        for start, stop in () if by_word else pairwise(tile_starts):
            starts_batch = np.full(stop - start + 1, grid.size == 1)  # Exact totals change with every token.
            starts_batch[[0, -1]] = True
            layout.mark_batches(documents[start:stop], words[start:stop], starts_batch)
            batch_starts.append(scratch.keep(np.flatnonzero(starts_batch).astype(np.uint32)))
        return cls(documents, words, scratch.keep(positions), lengths, tile_starts, batch_starts)

    def tile(self, block: int) -> slice:
        return slice(self.tile_starts[block], self.tile_starts[block + 1])
