"""The Recipe: how raw text becomes the words that a model counts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from topoi import checks
from topoi.errors import InputError, InputTypeError
from topoi.text import boilerplate, languages, phrases, stems
from topoi.text.segmenting import is_word_alone
from topoi.text.sequences import Sequences
from topoi.text.tokens import Splitter, Tokenizer

LONGEST_WORD = 64


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Settings for cleaning text. A corpus holds a copy with all that was detected and learned filled in.

    Args:
        language: A code such as `"de"`, or `"none"` for no stop words or stems. By default it is detected.
        stop_words: Words and phrases to remove, besides the language's own.
        builtin_stop_words: Whether to remove the language's own stop words.
        keep_words: Words and phrases that no stop list, length or frequency removes.
        replacements: Whole words or phrases to rewrite first, as in `{"nyc": "new york"}`.
        tokenizer: A function from a text to its words, in place of the built-in one.
        stem: Count the forms of a word together, under the commonest of them.
        phrases: `True` learns them from the corpus. A list gives them.
        strip_boilerplate: Remove signatures and other text repeated through the corpus.
        passage_words: Cut documents into passages of about so many words.
        min_length: Remove words of fewer letters.
        min_documents: Remove words found in fewer documents. `None` scales with the corpus.
        max_share: Remove words found in a larger share of the documents. `None` does likewise.
    """

    language: str | None = None
    stop_words: Collection[str] = field(default=(), repr=False)
    builtin_stop_words: bool = field(default=True, repr=False)
    keep_words: Collection[str] = ()
    replacements: Mapping[str, str] = field(default_factory=dict, hash=False)
    tokenizer: Tokenizer | None = None
    stem: bool = True
    phrases: bool | Collection[str] = field(default=True, repr=False)
    strip_boilerplate: bool = True
    passage_words: int | None = None
    min_length: int = 2
    min_documents: int | None = None
    max_share: float | None = None
    boilerplate_hashes: Collection[int] | None = field(default=None, repr=False)
    closing_hashes: Collection[int] = field(default=(), repr=False)
    word_forms: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        checks.one_of("language", self.language, [None, *sorted(languages.NAMES)])
        for name in "builtin_stop_words", "stem", "strip_boilerplate":
            checks.one_of(name, getattr(self, name), [True, False])
        if not isinstance(self.replacements, Mapping):
            raise InputTypeError(f"replacements must be a dict from old words to new; got {self.replacements!r}.")
        if not (self.tokenizer is None or callable(self.tokenizer)):
            raise InputTypeError(f"tokenizer must be a function from a text to its words; got {self.tokenizer!r}.")
        settings: dict[str, object] = {"replacements": {str(old): str(new) for old, new in self.replacements.items()}}
        settings["stop_words"] = _sorted_words("stop_words", self.stop_words)
        settings["keep_words"] = _sorted_words("keep_words", self.keep_words)
        if not isinstance(self.phrases, bool):
            settings["phrases"] = _sorted_words("phrases", self.phrases)
        settings["min_length"] = checks.whole_number("min_length", self.min_length, 1)
        if self.min_documents is not None:
            settings["min_documents"] = checks.whole_number("min_documents", self.min_documents, 1)
        if self.passage_words is not None:
            settings["passage_words"] = checks.whole_number("passage_words", self.passage_words, 10)
        if self.max_share is not None:
            settings["max_share"] = checks.number("max_share", self.max_share, 0, 1)
        if self.boilerplate_hashes is not None:
            settings["boilerplate_hashes"] = tuple(self.boilerplate_hashes)
        settings["closing_hashes"] = tuple(self.closing_hashes)
        for name, value in settings.items():
            object.__setattr__(self, name, value)
        both = set(self.keep_words) & set(self.stop_words)
        if both and self.builtin_stop_words:
            raise InputError(f"{min(both)!r} is in both stop_words and keep_words. Leave it in one.")

    def tokenize(self, text: str) -> list[str]:
        """The words that cleaning leaves of one text.

        Phrases and boilerplate are learned from a corpus, so only `corpus.recipe` knows them.
        """
        if not isinstance(text, str):
            raise InputTypeError(f"tokenize takes one string, not a {type(text).__name__}.")
        recipe = self if self.language else replace(self, language=languages.detect([text]) or "en")
        return recipe.words_of([text])[0]

    def words_of(self, texts: Sequence[str], locate: bool = False) -> Sequences:
        """Every text's words as written, unpruned. What is left of a text does not depend on the others."""
        written = self.split(texts, locate)
        stripped = self.without_boilerplate(written)
        joined = self.with_phrases(stripped)
        return self.without_stop_words(joined)

    def keys(self, words: Sequence[str]) -> list[str]:
        """For each word or phrase, what it shares with the other forms that count as the same."""
        key = stems.key_function(self._language, self.word_forms) if self._is_stemmed else str.casefold
        return list(map(key, words))

    def with_forms(self, forms: Iterable[str]) -> "Recipe":
        """A recipe that groups these forms as this one does now, whichever stemmer is installed later."""
        return replace(self, word_forms=stems.listing(forms, self._language) if self._is_stemmed else "")

    def to_json(self) -> dict[str, object]:
        """The fields, of which the tokenizer is only named."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"tokenizer": getattr(self.tokenizer, "__name__", "tokenizer") if self.tokenizer else None}

    @classmethod
    def from_json(cls, stored: dict[str, Any] | None, tokenizer: Tokenizer | None, source: object) -> "Recipe | None":
        needed = stored and stored["tokenizer"]
        if needed and tokenizer is None:
            raise InputError(f"{source} needs its tokenizer, {needed}. In Python: topoi.load(path, tokenizer=...).")
        if tokenizer is not None and not needed:
            raise InputError(f"{source} was not made with a tokenizer of yours. Leave that argument out.")
        if stored is None:
            return None
        settings = dict(stored)
        settings["tokenizer"] = tokenizer
        return cls(**settings)

    # The steps, in order.

    def split(self, texts: Sequence[str], locate: bool = False) -> Sequences:
        splitter = Splitter(self._language, self.replacements, self.tokenizer)
        if locate:
            located = list(map(splitter.locate, texts))
            spans = np.array([span for _, spans in located for span in spans], np.int64).reshape(-1, 2)
            written = replace(Sequences.encode(tokens for tokens, _ in located), spans=spans)
        else:
            written = Sequences.encode(map(splitter.split, texts))
        if self.tokenizer:
            return written
        return written.respell(languages.bare_form(word, self._language) for word in written.words)

    def without_boilerplate(self, written: Sequences) -> Sequences:
        if not self.strip_boilerplate:
            return written
        return boilerplate.remove(written, self.boilerplate_hashes or (), self.closing_hashes)

    def with_phrases(self, written: Sequences) -> Sequences:
        return phrases.join(written, self.keys(written.words), self._phrases) if len(self._phrases) else written

    def without_stop_words(self, written: Sequences) -> Sequences:
        wanted = zip(written.words, self.are_content(written.words), strict=True)
        return written.respell(word if is_content else None for word, is_content in wanted)

    def are_content(self, words: Sequence[str]) -> list[bool]:
        stop_words, stop_phrases, keep_words = self._lists
        joined = [word for word in words if " " in word]
        stop_words |= {word for word, key in zip(joined, self.keys(joined), strict=True) if key in stop_phrases}
        return [
            word.casefold() in keep_words
            or (
                (self.min_length <= len(word) <= LONGEST_WORD or (self.min_length == 2 and is_word_alone(word)))
                and any(map(str.isalpha, word))
                and word.casefold() not in stop_words
            )
            for word in words
        ]

    def all_stop_words(self) -> list[str]:
        return [*self.stop_words, *(languages.stop_words_of(self._language) if self.builtin_stop_words else ())]

    def spelled(self, entries: Collection[str]) -> list[str]:
        """Words and phrases that a user typed, as they would be spelled in a text's tokens."""
        if self.tokenizer:
            return [" ".join(entry.split()) for entry in entries]
        split = Splitter(self._language, {}, None).split
        return [" ".join(languages.bare_form(word, self._language) for word in split(entry)) for entry in entries]

    @cached_property
    def _phrases(self) -> Sequences:
        given = () if isinstance(self.phrases, bool) else self.phrases
        entries = [entry for entry in self.spelled([*given, *self.keep_words, *self.stop_words]) if " " in entry]
        return Sequences.encode(key.split(" ") for key in self.keys(entries))

    @cached_property
    def _lists(self) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
        """Stop words, the keys of stop phrases, and words to keep."""
        listed = self.all_stop_words()  # As typed too, since a word alone may be segmented otherwise than in a text.
        stop_words = frozenset(word.casefold() for word in (*listed, *self.spelled(listed)))
        stop_phrases = frozenset(self.keys([entry for entry in stop_words if " " in entry]))
        keep_words = frozenset(word.casefold() for word in self.spelled(self.keep_words))
        return stop_words, stop_phrases, keep_words

    @property
    def _is_stemmed(self) -> bool:
        return self.stem and self._language not in languages.UNSTEMMED

    @property
    def _language(self) -> str:
        return self.language or "en"


def _sorted_words(name: str, words: object) -> tuple[str, ...]:
    distinct = set(map(str, checks.as_list(name, words)))
    return tuple(sorted(distinct))
