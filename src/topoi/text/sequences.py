"""Documents as runs of integers: the form in which whole corpora are cleaned and counted."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

DROP = -1


@dataclass(frozen=True)
class Sequences:
    """Document d is `words[i] for i in tokens[starts[d] : starts[d + 1]]`."""

    tokens: np.ndarray
    starts: np.ndarray
    words: list[str]

    @classmethod
    def encode(cls, documents: Iterable[Iterable[str]]) -> "Sequences":
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, starts = array("i"), [0]
        for document in documents:
            tokens.fromlist(list(map(numbers.__getitem__, document)))
            starts.append(len(tokens))
        return cls(np.frombuffer(tokens, np.int32), np.array(starts), list(numbers))

    @classmethod
    def of_counts(cls, counts: sparse.csr_matrix, words: list[str]) -> "Sequences":
        """Each document's words in column order, since counts keep no other."""
        ends = np.cumsum(counts.data, dtype=np.int64)
        return cls(np.repeat(counts.indices, counts.data), np.append(0, ends)[counts.indptr], words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, document: int) -> list[str]:
        return [self.words[token] for token in self.tokens[self.starts[document] : self.starts[document + 1]]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def word_counts(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=len(self.words))

    def counts(self) -> sparse.csr_matrix:
        """The documents x words matrix."""
        ones, shape = np.ones(len(self.tokens), np.int32), (len(self), len(self.words))
        matrix = sparse.csr_matrix((ones, self.tokens, self.starts), shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def recode(self, numbers: Iterable[int], words: list[str]) -> "Sequences":
        """Replace word i by `words[numbers[i]]`, or remove it where that number is DROP."""
        tokens = np.fromiter(numbers, np.int32, len(self.words))[self.tokens]
        kept = np.flatnonzero(tokens != DROP)
        return Sequences(tokens[kept], np.searchsorted(kept, self.starts), words)

    def keep(self, wanted: np.ndarray) -> "Sequences":
        """Only the words that the mask `wanted` marks, numbered in alphabetical order."""
        kept = sorted(np.flatnonzero(wanted).tolist(), key=self.words.__getitem__)
        numbers = np.full(len(self.words), DROP)
        numbers[kept] = np.arange(len(kept))
        return self.recode(numbers, [self.words[word] for word in kept])
