"""The order in which the sampler meets the tokens."""

import numpy as np

from topoi.engine.jit import kernel

BATCH = 8


@kernel
def place_by_document(tiles: np.ndarray, tile_starts: np.ndarray) -> np.ndarray:
    """The position of each token, given its tile.

    Tokens arrive by document. Each tile is filled in BATCH interleaved strands, so a document's row
    stays in the cache while its strand passes through, yet neighbours are of different documents.
    """
    positions = np.empty(len(tiles), np.uint32)
    strand_starts, next_free = tile_starts.copy(), tile_starts.copy()
    for token in range(len(tiles)):
        tile = tiles[token]
        if next_free[tile] >= tile_starts[tile + 1]:
            strand_starts[tile] += 1
            next_free[tile] = strand_starts[tile]
        positions[token] = next_free[tile]
        next_free[tile] += BATCH
    return positions


@kernel
def place_by_word(words: np.ndarray, word_starts: np.ndarray) -> np.ndarray:
    """The position of each token when those of a word are together, still in the order of their documents."""
    positions, next_free = np.empty(len(words), np.uint32), word_starts.copy()
    for token in range(len(words)):
        positions[token] = next_free[words[token]]
        next_free[words[token]] += 1
    return positions


@kernel
def mark_batches(documents: np.ndarray, words: np.ndarray, starts_batch: np.ndarray) -> None:
    """Add cuts to `starts_batch` until no batch is over BATCH tokens or repeats a document or word."""
    start = 0
    for token in range(len(words)):
        cut = starts_batch[token] or token - start == BATCH
        for earlier in range(start, token):
            cut |= documents[earlier] == documents[token] or words[earlier] == words[token]
        if cut:
            starts_batch[token] = True
            start = token
