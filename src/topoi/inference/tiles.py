"""The tile schedule: which tokens can be sampled at the same time.

Documents and words are each cut into G blocks with about equal numbers of tokens. A tile is the
tokens of one document block and one word block. The G tiles of a diagonal share no row of any count
matrix, so they can run in any order, on any thread, with the same result.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.kernels import layout

SMALLEST_GRID = 4  # Topic totals are stale for 1 / G of a sweep, so a smaller grid is too coarse.
TOKENS_IN_SMALLEST_TILE = 1024
TOKENS_IN_TILE = 4096
LARGEST_GRID = 128


def grid_size(n_tokens: int) -> int:
    """G, from the corpus alone. It is 1 for a small corpus, which is then sampled exactly."""
    if n_tokens < SMALLEST_GRID**2 * TOKENS_IN_SMALLEST_TILE:
        return 1
    size = SMALLEST_GRID
    while size < LARGEST_GRID and (2 * size) ** 2 * TOKENS_IN_TILE <= n_tokens:
        size *= 2
    return size


@dataclass(frozen=True)
class Tiles:
    """A corpus's tokens, stored diagonal by diagonal and tile by tile."""

    size: int  # G
    documents: np.ndarray  # Each token's document.
    words: np.ndarray  # Each token's word row.
    positions: np.ndarray  # Where each token of the count matrix, read row by row, has gone.
    word_rows: np.ndarray  # Each word's row. The rows of a block are adjacent.
    document_lengths: np.ndarray
    batch_starts: np.ndarray
    first_batches: np.ndarray  # Each tile's first entry in `batch_starts`.

    @classmethod
    def cut(cls, counts: sparse.csr_matrix, size: int | None = None) -> "Tiles":
        lengths = np.asarray(counts.sum(axis=1, dtype=np.int64)).ravel()
        n_tokens = int(lengths.sum())
        size = size or grid_size(n_tokens)
        midpoints = np.cumsum(lengths) - (lengths + 1) // 2
        document_blocks = (midpoints * size // n_tokens).astype(np.int16)
        word_blocks = _deal(np.asarray(counts.sum(axis=0, dtype=np.int64)).ravel(), size)
        word_rows = np.argsort(np.argsort(word_blocks, kind="stable")).astype(np.uint32)

        token_blocks = np.repeat(document_blocks, lengths)
        diagonals = (np.repeat(word_blocks[counts.indices], counts.data) - token_blocks) % size
        token_tiles = diagonals * size + token_blocks
        tile_starts = np.cumsum(np.bincount(token_tiles + 1, minlength=size**2 + 1))
        positions = layout.place_tokens(token_tiles, tile_starts)
        documents, words = np.empty_like(positions), np.empty_like(positions)
        documents[positions] = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        words[positions] = np.repeat(word_rows[counts.indices], counts.data)

        starts_batch = np.full(n_tokens + 1, size == 1)  # Exact totals change with every token.
        starts_batch[tile_starts] = True
        layout.mark_batches(documents, words, starts_batch)
        batch_starts = np.flatnonzero(starts_batch)
        first_batches = np.searchsorted(batch_starts, tile_starts)
        return cls(size, documents, words, positions, word_rows, lengths, batch_starts.astype(np.uint32), first_batches)

    def batches(self, diagonal: int, start: int, stop: int) -> np.ndarray:
        """The boundaries of the batches in tiles `start` to `stop` of a diagonal."""
        first = diagonal * self.size
        return self.batch_starts[self.first_batches[first + start] : self.first_batches[first + stop] + 1]


def _deal(frequencies: np.ndarray, n_blocks: int) -> np.ndarray:
    """Deal words to blocks from the commonest down, turning round at each end to even out the totals."""
    rank = np.argsort(np.argsort(-frequencies, kind="stable"))
    turn, seat = np.divmod(rank, n_blocks)
    return np.where(turn % 2, n_blocks - 1 - seat, seat).astype(np.int16)
