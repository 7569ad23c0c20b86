"""Runs of words as 64-bit numbers that are the same in every corpus and process."""

from collections.abc import Collection
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import pandas as pd

from topoi.text.sequences import Sequences

NO_RUN = 0
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BITS = 20
_OTHER_BITS = np.uint64(64 - _FIRST_BITS)


@lru_cache(maxsize=4)  # Several steps in a row see the same words.
def _of_words(words: tuple[str, ...]) -> np.ndarray:
    digests = (blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


class Runs:
    """The runs of words in some documents."""

    def __init__(self, documents: Sequences) -> None:
        self.documents = documents
        self._words = _of_words(tuple(documents.words))

    def at(self, positions: np.ndarray, length: int) -> np.ndarray:
        """The hashes of the runs that start at these positions."""
        hashes = np.zeros(len(positions), np.uint64)
        for offset in range(length):
            hashes = hashes * _MULTIPLIER + self._words[self.documents.tokens[positions + offset]]
        return hashes

    def everywhere(self, length: int) -> np.ndarray:
        """The hash of the run that starts at each token, or NO_RUN where its document ends too soon.

        The length is a power of two.
        """
        assert length.bit_count() == 1
        hashes = self._words[self.documents.tokens]
        for doubling in range(length.bit_length() - 1):  # Two runs of a length make one of twice that.
            half = 1 << doubling
            doubled = hashes * np.uint64(pow(int(_MULTIPLIER), half, 1 << 64))
            doubled[:-half] += hashes[half:]
            hashes = doubled
        for offset in range(1, length):
            ends = self.documents.starts[1:] - offset
            hashes[ends[ends >= 0]] = NO_RUN
        return hashes

    def of_documents(self) -> np.ndarray:
        """One hash for each document; an empty one has NO_RUN."""
        starts = self.documents.starts
        mixed = np.ones(starts[-1] + 1, np.int64)  # Summed, each token's place in its document.
        np.subtract.at(mixed, starts[1:], self.documents.lengths)
        mixed = np.cumsum(mixed, out=mixed)[:-1].view(np.uint64)
        mixed *= _MULTIPLIER
        mixed ^= self._words[self.documents.tokens]
        mixed *= mixed >> np.uint64(29)
        totals = np.append(np.uint64(0), np.cumsum(mixed, out=mixed))
        return np.diff(totals[starts])


def among(hashes: np.ndarray, known: Collection[int] | np.ndarray) -> np.ndarray:
    """A mask of the hashes that are known. Most are not, which a look at their first bits shows."""
    wanted = np.fromiter(known, np.uint64, len(known))
    is_possible = np.zeros(1 << _FIRST_BITS, bool)
    is_possible[wanted >> _OTHER_BITS] = True
    found = is_possible[(hashes >> _OTHER_BITS).view(np.int64)]
    found[found] = pd.Series(hashes[found]).isin(wanted).to_numpy()
    return found


def repeated(hashes: np.ndarray, least: int) -> np.ndarray:
    """The hashes that occur at least so often."""
    ordered = np.sort(hashes)
    ordered = ordered[np.searchsorted(ordered, np.uint64(NO_RUN), side="right") :]
    later = ordered[least - 1 :]
    return np.unique(later[later == ordered[: len(later)]])
