"""Numbers that stand for documents' contents, and are the same in every corpus and process."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.text import hashes

SKETCH_BYTES = 16
_WHITE_SPACE = b" \t\r\n"


def of_texts(texts: Iterable[str]) -> np.ndarray:
    """White space is passed over, since programs that save a file change it."""
    solid = (text.encode(errors="surrogatepass").translate(None, _WHITE_SPACE) for text in texts)
    return np.frombuffer(b"".join([blake2b(text, digest_size=8).digest() for text in solid]), "<u8")


def of_counts(counts: sparse.csr_matrix, vocabulary: Sequence[str]) -> np.ndarray:
    """The order of the columns does not matter, nor do the words that a row lacks."""
    return matrices.row_hashes(counts, _word_hashes(counts, vocabulary))


def sketches(counts: sparse.csr_matrix, vocabulary: Sequence[str], starts: np.ndarray) -> np.ndarray:
    """A MinHash (Broder, 1997) of the words in each run of rows. A run with no words has zeros.

    The share of bytes on which two sketches agree estimates the share of their words that both have.
    """
    multipliers = hashes.of_words(tuple(map(str, range(SKETCH_BYTES)))) | np.uint64(1)
    ranks = (np.outer(multipliers, _word_hashes(counts, vocabulary)) >> np.uint64(48)).astype(np.uint16)
    no_word = np.iinfo(np.uint16).max
    least = np.full((counts.shape[0], SKETCH_BYTES), no_word, np.uint16)
    for rows, part in matrices.parts_of(counts):
        has_words = np.diff(part.indptr) > 0
        for place, rank in enumerate(ranks):
            least[rows, place][has_words] = np.minimum.reduceat(rank[part.indices], part.indptr[:-1][has_words])
    return (no_word - np.minimum.reduceat(least, starts)).astype(np.uint8)


def _word_hashes(counts: sparse.csr_matrix, vocabulary: Sequence[str]) -> np.ndarray:
    """A few documents do not pay for the whole vocabulary."""
    used = np.unique(counts.indices) if counts.nnz < len(vocabulary) else np.arange(len(vocabulary))
    found = np.zeros(len(vocabulary), np.uint64)
    found[used] = hashes.of_words(tuple(vocabulary[column] for column in used.tolist()))
    return found
