"""N-grams as 64-bit hashes that are the same in every corpus and process."""

from collections.abc import Collection
from functools import cache, lru_cache
from hashlib import blake2b

import numpy as np

from topoi.text.sequences import Sequences

NO_NGRAM = 0
WORDS_CACHED = 2**15
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BITS = 20
_OTHER_BITS = np.uint64(64 - _FIRST_BITS)


@lru_cache(maxsize=4)  # Several steps in a row see the same words.
def of_words(words: tuple[str, ...]) -> np.ndarray:
    # Single documents repeat each other's words. A whole corpus would only churn the cache.
    digest = _cached_digest if len(words) < WORDS_CACHED else _digest
    return np.frombuffer(b"".join(map(digest, words)), "<u8")


def _digest(word: str) -> bytes:
    return blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest()


_cached_digest = lru_cache(WORDS_CACHED)(_digest)


class NGrams:
    """The n-grams of some documents."""

    def __init__(self, documents: Sequences, word_hashes: np.ndarray | None = None) -> None:
        self.documents = documents
        self._words = of_words(tuple(documents.words)) if word_hashes is None else word_hashes

    def at(self, positions: np.ndarray, length: int) -> np.ndarray:
        """The hashes of the n-grams that start at these positions."""
        words = self._words[self.documents.tokens[positions[:, None] + np.arange(length)]]
        return words @ _powers(length)

    def everywhere(self, length: int) -> np.ndarray:
        """The hash of the n-gram that starts at each token, or NO_NGRAM where its document ends too soon.

        The length is a power of two.
        """
        assert length.bit_count() == 1
        hashes = self._words[self.documents.tokens]
        for doubling in range(length.bit_length() - 1):  # Two n-grams of a length make one of twice that.
            half = 1 << doubling
            doubled = hashes * np.uint64(pow(int(_MULTIPLIER), half, 1 << 64))
            doubled[:-half] += hashes[half:]
            hashes = doubled
        ends = self.documents.starts[1:, None] - np.arange(1, length)
        hashes[ends[ends >= 0]] = NO_NGRAM
        return hashes

    def of_documents(self) -> np.ndarray:
        """One hash for each document; an empty one has NO_NGRAM."""
        starts = self.documents.starts
        mixed = np.ones(starts[-1] + 1, np.int64)  # Summed, each token's place in its document.
        np.subtract.at(mixed, starts[1:], self.documents.lengths)
        mixed = np.cumsum(mixed, out=mixed)[:-1].view(np.uint64)
        mixed *= _MULTIPLIER
        mixed ^= self._words[self.documents.tokens]
        mixed *= mixed >> np.uint64(29)
        totals = np.append(np.uint64(0), np.cumsum(mixed, out=mixed))
        return np.diff(totals[starts])


class HashSet:
    """A set of hashes, in which many are looked up at once."""

    def __init__(self, hashes: Collection[int] | np.ndarray) -> None:
        self._sorted = np.sort(np.fromiter(hashes, np.uint64, len(hashes)))
        self._is_possible = np.zeros(1 << _FIRST_BITS, bool)
        self._is_possible[self._sorted >> _OTHER_BITS] = True

    def __len__(self) -> int:
        return len(self._sorted)

    def contains(self, hashes: np.ndarray) -> np.ndarray:
        """A mask. Most hashes are not in the set, which a look at their first bits shows."""
        found = self._is_possible[(hashes >> _OTHER_BITS).view(np.int64)]
        possible = hashes[found]
        if len(possible):
            found[found] = self._sorted.take(self._sorted.searchsorted(possible), mode="clip") == possible
        return found


@cache
def _powers(length: int) -> np.ndarray:
    """What each word of an n-gram is multiplied by, the last by one."""
    return np.array([pow(int(_MULTIPLIER), power, 1 << 64) for power in reversed(range(length))], np.uint64)


def repeated(hashes: np.ndarray, least: int) -> np.ndarray:
    """The hashes that occur at least so often."""
    ordered = np.sort(hashes)
    ordered = ordered[np.searchsorted(ordered, np.uint64(NO_NGRAM), side="right") :]
    later = ordered[least - 1 :]
    return np.unique(later[later == ordered[: len(later)]])
