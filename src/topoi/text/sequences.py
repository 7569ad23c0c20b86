"""Documents as sequences of word numbers: the form in which whole corpora are cleaned and counted."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import compress, count

import numpy as np
import scipy  # It loads scipy.sparse on first use, which a process that only splits text never makes.

DROP = -1


@dataclass(frozen=True)
class Sequences:
    """Document d is `words[i] for i in tokens[starts[d] : starts[d + 1]]`."""

    tokens: np.ndarray
    starts: np.ndarray
    words: list[str]
    spans: np.ndarray | None = None  # Where each token starts and stops in its text, if that was asked for.
    languages: np.ndarray | None = None  # The code of each document's language, if there are several.

    @classmethod
    def encode(cls, documents: Iterable[Iterable[str]]) -> "Sequences":
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens = bytearray()
        starts = [0]
        for document in documents:
            numbered = list(map(numbers.__getitem__, document))
            tokens += struct.pack(f"{len(numbered)}i", *numbered)  # Faster than array or NumPy.
            starts.append(starts[-1] + len(numbered))
        return cls(np.frombuffer(tokens, np.int32), np.array(starts), list(numbers))

    @classmethod
    def joined(cls, parts: Iterable["Sequences"]) -> "Sequences":
        """As if their documents had been encoded together."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        recoded = [part.recode(map(numbers.__getitem__, part.words), []) for part in parts]
        tokens = np.concatenate([part.tokens for part in recoded])
        starts = np.append(0, np.cumsum(np.concatenate([part.lengths for part in recoded])))
        languages = [part.languages for part in recoded if part.languages is not None]
        return cls(tokens, starts, list(numbers), languages=np.concatenate(languages) if languages else None)

    @classmethod
    def of_counts(cls, counts: "scipy.sparse.csr_matrix", words: list[str]) -> "Sequences":
        """Each document's words in column order, since counts keep no other."""
        ends = np.cumsum(counts.data, dtype=np.int64)
        starts = np.append(0, ends)[counts.indptr]
        return cls(np.repeat(counts.indices, counts.data), starts, words)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, document: int) -> list[str]:
        document = range(len(self))[document]
        return [self.words[token] for token in self.tokens[self.starts[document] : self.starts[document + 1]]]

    @property
    def lengths(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def documents_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, positions, side="right") - 1

    def word_counts(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=len(self.words))

    def counts(self) -> "scipy.sparse.csr_matrix":
        """The documents x words matrix."""
        ones = np.ones(len(self.tokens), np.int32)
        shape = (len(self), len(self.words))
        matrix = scipy.sparse.csr_matrix((ones, self.tokens, self.starts), shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def where(self, wanted: np.ndarray) -> "Sequences":
        """Only the tokens that a mask marks."""
        return self.at(np.flatnonzero(wanted))

    def at(self, kept: np.ndarray) -> "Sequences":
        """Only the tokens at these rising positions."""
        spans = None if self.spans is None else self.spans[kept]
        return Sequences(self.tokens[kept], np.searchsorted(kept, self.starts), self.words, spans, self.languages)

    def part(self, rows: slice) -> "Sequences":
        """Consecutive documents, with no copy."""
        starts = self.starts[rows.start : rows.stop + 1]
        return Sequences(self.tokens[starts[0] : starts[-1]], starts - starts[0], self.words)

    def select(self, wanted: np.ndarray) -> "Sequences":
        """Only the documents that a mask marks."""
        if wanted.all():
            return replace(self, spans=None)
        starts = np.append(0, np.cumsum(self.lengths[wanted]))
        languages = None if self.languages is None else self.languages[wanted]
        return Sequences(self.tokens[np.repeat(wanted, self.lengths)], starts, self.words, languages=languages)

    def recode(self, numbers: Iterable[int], words: list[str]) -> "Sequences":
        """Replace word i by `words[numbers[i]]`, or remove it where that number is DROP."""
        table = np.fromiter(numbers, np.int32, len(self.words))
        recoded = Sequences(table.take(self.tokens), self.starts, words, self.spans, self.languages)
        return recoded.where(recoded.tokens != DROP) if table.min(initial=0) == DROP else recoded

    def respell(self, spellings: Iterable[str | None]) -> "Sequences":
        """Give each word another spelling, merging those that become equal and removing those given None."""
        numbers: dict[str | None, int] = defaultdict(count().__next__, {None: DROP})
        recoded = self.recode(map(numbers.__getitem__, spellings), [])
        return replace(recoded, words=[word for word in numbers if word is not None])

    def in_language(self, language: str) -> np.ndarray:
        """A mask of the tokens in that language's documents."""
        assert self.languages is not None
        return np.repeat(self.languages == language, self.lengths)

    def respell_by_language(self, main: str, spell: Callable[[str, list[str]], Iterable[str | None]]) -> "Sequences":
        """Like `respell`, with the spellings that `spell` gives the words of each language's documents."""
        if self.languages is None:
            return self.respell(spell(main, self.words))
        tokens = np.empty_like(self.tokens)
        spellings: list[str | None] = []
        for language in sorted(set(self.languages.tolist())):
            here = self.in_language(language)
            is_used = np.bincount(self.tokens[here], minlength=len(self.words)) > 0
            tokens[here] = (np.cumsum(is_used) - 1 + len(spellings))[self.tokens[here]]
            spellings += spell(language, list(compress(self.words, is_used)))
        return replace(self, tokens=tokens, words=[""] * len(spellings)).respell(spellings)

    def in_vocabulary(self, vocabulary: list[str]) -> "Sequences":
        """Only the words of `vocabulary`, numbered as they are there."""
        numbers = {word: number for number, word in enumerate(vocabulary)}
        return self.recode((numbers.get(word, DROP) for word in self.words), vocabulary)
