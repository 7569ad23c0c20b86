"""The Recipe: how raw text becomes the words that a model counts."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import Stemmer

from topoi import checks
from topoi.errors import InputTypeError
from topoi.text import pruning
from topoi.text.sequences import DROP, Sequences
from topoi.text.stop_words import stop_words_of
from topoi.text.summary import Cleaning
from topoi.text.tokens import split_words

LONGEST_WORD = 64


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Settings for cleaning text. A corpus holds a copy with every default filled in.

    Args:
        language: The language of the stop words and stems.
        stop_words: The whole list of words to remove. `None` is the language's own list.
        stem: Count the forms of a word together, under the commonest of them.
        min_length: Remove words of fewer letters.
        min_documents: Remove words found in fewer documents. `None` scales with the corpus.
        max_share: Remove words found in a larger share of the documents. `None` does likewise.
    """

    language: str = "en"
    stop_words: Collection[str] | None = None
    stem: bool = True
    min_length: int = 2
    min_documents: int | None = None
    max_share: float | None = None

    def __post_init__(self) -> None:
        checks.one_of("language", self.language, ["en"])
        checks.one_of("stem", self.stem, [True, False])
        settings: dict[str, Any] = {"min_length": checks.whole_number("min_length", self.min_length, 1)}
        if self.stop_words is not None:
            settings["stop_words"] = tuple(sorted(set(map(str, checks.as_list("stop_words", self.stop_words)))))
        if self.min_documents is not None:
            settings["min_documents"] = checks.whole_number("min_documents", self.min_documents, 1)
        if self.max_share is not None:
            settings["max_share"] = checks.number("max_share", self.max_share, 0, 1)
        for name, value in settings.items():
            object.__setattr__(self, name, value)

    def tokenize(self, text: str) -> list[str]:
        """The words that cleaning leaves of one text. Pruning needs a corpus, so it takes no part."""
        if not isinstance(text, str):
            raise InputTypeError(f"tokenize takes one string, not a {type(text).__name__}.")
        return self.words_of([text])[0]

    def words_of(self, texts: Sequence[str]) -> Sequences:
        """Every text's words, unpruned. What is left of a text does not depend on the others."""
        return self._merge_forms(self._remove_stop_words(_split(texts)))

    def keys(self, words: Sequence[str]) -> list[str]:
        """For each word, what it shares with the other forms that count as the same word."""
        folded = [word.casefold() for word in words]
        if not self.stem:
            return folded
        stem = Stemmer.Stemmer(self.language, 0).stemWord
        return [stem(word) if word.isalpha() else word for word in folded]

    def fit(self, texts: Sequence[str]) -> tuple["Recipe", Sequences, Cleaning]:
        """Clean a corpus: the recipe as it was applied, the words left, and what was removed."""
        written = _split(texts)
        words = self._merge_forms(self._remove_stop_words(written))
        frequencies = np.bincount(words.counts().indices, minlength=len(words.words)), words.word_counts()
        document_counts, word_counts = frequencies
        min_documents = self.min_documents or pruning.default_min_documents(len(texts), *frequencies)
        rare = document_counts < min_documents
        if self.max_share is None:
            common = pruning.common_by_default(len(texts), *frequencies)
        else:
            common = document_counts > self.max_share * len(texts)
        kept = words.keep(~rare & ~common)
        cleaning = Cleaning(
            n_tokens=len(written.tokens),
            n_stopped=len(written.tokens) - len(words.tokens),
            n_rare=int(rare.sum()),
            min_documents=min_documents,
            common=[words.words[word] for word in np.argsort(-word_counts, kind="stable") if common[word]],
            unpruned_lengths=words.lengths,
        )
        return replace(self, stop_words=self._stop_words()), kept, cleaning

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def _stop_words(self) -> Collection[str]:
        return stop_words_of(self.language) if self.stop_words is None else self.stop_words

    def _remove_stop_words(self, written: Sequences) -> Sequences:
        stop_words = {word.casefold() for entry in self._stop_words() for word in split_words(entry)}
        forms: dict[str, int] = {}
        numbers = []
        for word in written.words:
            form = word.rstrip("_").removesuffix("'s")
            wanted = (
                self.min_length <= len(form) <= LONGEST_WORD
                and any(map(str.isalpha, form))
                and form.casefold() not in stop_words
            )
            numbers.append(forms.setdefault(form, len(forms)) if wanted else DROP)
        return written.recode(numbers, list(forms))

    def _merge_forms(self, forms: Sequences) -> Sequences:
        keys, counts = self.keys(forms.words), forms.word_counts().tolist()
        shown: dict[str, str] = {}
        for *_, form, key in sorted(
            zip((-count for count in counts), map(len, forms.words), forms.words, keys, strict=True)
        ):
            shown.setdefault(key, form)
        numbers = {key: number for number, key in enumerate(shown)}
        return forms.recode((numbers[key] for key in keys), list(shown.values()))


def _split(texts: Sequence[str]) -> Sequences:
    return Sequences.encode(map(split_words, texts))
