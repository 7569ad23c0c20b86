"""The Recipe: how raw text becomes the words that a model counts."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from topoi import checks
from topoi.errors import InputError, InputTypeError
from topoi.text import negation, phrases
from topoi.text.languages import detection, dictionaries, stems, supported
from topoi.text.noise import boilerplate, conventions
from topoi.text.parallel_tokenizing import Splitting
from topoi.text.phrases import Phrases
from topoi.text.rules import EDITION, Rules
from topoi.text.sequences import Sequences
from topoi.text.stop_words import StopList
from topoi.text.tokenizer import Splitter, Tokenizer


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Settings for cleaning text. A corpus holds a copy with all that was detected and learned filled in.

    Args:
        language: A code such as `"de"`, or `"none"` for no stop words or stems. By default it is detected.
        other_languages: More codes, for a corpus of several. Each document is cleaned in the one that it is in.
        conventions: Which of `emoji`, `fillers`, `handles`, `negation`, `quotes`, `replies` and `speakers` to heed.
            By default, those that the corpus calls for.
        stop_words: Words and phrases to remove in all their forms, besides the language's own.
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
    other_languages: Collection[str] = ()
    conventions: Collection[str] | None = None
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
    stop_lists: Mapping[str, Collection[str]] = field(default_factory=dict, repr=False, hash=False)
    dictionaries: Collection[str] | None = field(default=None, repr=False)
    edition: int = field(default=EDITION, repr=False)

    def __post_init__(self) -> None:
        checks.one_of("language", self.language, [None, *sorted(supported.NAMES)])
        for name in "builtin_stop_words", "stem", "strip_boilerplate":
            checks.one_of(name, getattr(self, name), [True, False])
        if not isinstance(self.replacements, Mapping):
            raise InputTypeError(f"replacements must be a dict from old words to new; got {self.replacements!r}.")
        if not (self.tokenizer is None or callable(self.tokenizer)):
            raise InputTypeError(f"tokenizer must be a function from a text to its words; got {self.tokenizer!r}.")
        settings: dict[str, object] = {"replacements": {str(old): str(new) for old, new in self.replacements.items()}}
        others = _choices("other_languages", self.other_languages, supported.NAMES)
        checks.require(self.language or not others, "other_languages needs a language too: give the commonest.")
        settings["other_languages"] = tuple(code for code in others if code != self.language)
        if self.conventions is not None:
            settings["conventions"] = _choices("conventions", self.conventions, conventions.EFFECTS)
        if self.dictionaries is not None:
            settings["dictionaries"] = _choices("dictionaries", self.dictionaries, dictionaries.EXTRAS)
        checks.one_of("edition", self.edition, list(range(1, EDITION + 1)))
        settings["stop_lists"] = {code: tuple(sorted(words)) for code, words in self.stop_lists.items()}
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
        return self.words_of([text])[0]

    def suited_to(self, sample: Sequence[str]) -> "Recipe":
        """The recipe with the languages, dictionaries and conventions that were left open, as these texts need."""
        recipe = self
        if recipe.language is None:
            main, *others = detection.of_corpus(sample) or ["en"]
            recipe = replace(recipe, language=main, other_languages=others)
        if recipe.dictionaries is None:
            recipe = replace(recipe, dictionaries=() if self.tokenizer else dictionaries.installed(recipe.languages))
        if recipe.conventions is None:
            is_literal = self.tokenizer or recipe.language == "none"
            recipe = replace(recipe, conventions=() if is_literal else conventions.found_in(sample, recipe._language))
        return recipe

    @property
    def languages(self) -> list[str]:
        """The main language, then the others."""
        return [self._language, *self.other_languages]

    def words_of(self, texts: Sequence[str], locate: bool = False, n_jobs: int | None = 1) -> Sequences:
        """Every text's words as written, unpruned. Under a corpus's recipe, they do not depend on the other texts."""
        recipe = self.suited_to(texts)
        written = recipe.split(texts, locate, n_jobs)
        stripped = recipe.without_boilerplate(written)
        joined = recipe.with_phrases(stripped)
        negated = recipe.with_negations(joined)
        return recipe.without_stop_words(negated)

    def keys(self, words: Sequence[str]) -> list[str]:
        """For each word or phrase, what it shares with the other forms that count as the same."""
        return list(map(self._key(self._language, self.word_forms), words))

    def without(self, words: Sequence[str]) -> "Recipe":
        """A recipe in which these are stop words, and no phrase or word to keep has one within it."""
        if not words:
            return self

        def others(entries: Collection[str]) -> list[str]:
            return list(compress(entries, ~holding_any(self.spelled(entries), words, self)))

        phrases = self.phrases if isinstance(self.phrases, bool) else others(self.phrases)
        return replace(self, stop_words=[*self.stop_words, *words], keep_words=others(self.keep_words), phrases=phrases)

    def forms_of(self, words: Sequence[str]) -> list[str]:
        """Those that the corpus had."""
        forms = self.word_forms.split()
        keys = set(self.keys(words))
        return [form for form, key in zip(forms, self.keys(forms), strict=True) if key in keys]

    def with_forms(self, forms: Iterable[str]) -> "Recipe":
        """A recipe that groups these forms as this one does now, whichever stemmer is installed later."""
        if not self._is_stemmed:
            return replace(self, word_forms="")
        script = "hi" if "hi" in self.languages else self._language
        return replace(self, word_forms=stems.listing(forms, script, self._key(self._language, self.word_forms)))

    def with_foreign_forms(self, forms: Mapping[str, Iterable[str]]) -> "Recipe":
        """A recipe that groups the forms of each of the other languages by that language's stemmer."""
        lists = (stems.listing(words, code, self._key(code)) for code, words in forms.items() if self._is_stemmed)
        return replace(self, word_forms="\n".join(filter(None, lists)))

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
        settings = {"edition": 1, "conventions": (), "dictionaries": (), **stored}  # The first edition named none.
        settings["tokenizer"] = tokenizer
        return cls(**settings)

    # The steps, in order.

    def split(self, texts: Sequence[str], locate: bool = False, n_jobs: int | None = 1) -> Sequences:
        written = self._splitting.located(texts) if locate else self._splitting.split(texts, n_jobs)
        if self.tokenizer:
            return written
        return written.respell_by_language(self._language, _bare_forms)

    def without_boilerplate(self, written: Sequences) -> Sequences:
        if not self.strip_boilerplate:
            return written
        return boilerplate.remove(written, self._boilerplate)

    def with_phrases(self, written: Sequences) -> Sequences:
        return phrases.join(written, self.keys(written.words), self._phrases) if self._phrases else written

    def with_negations(self, written: Sequences) -> Sequences:
        if "negation" in (self.conventions or ()):
            for code in self.languages:
                written = negation.join(written, code, self._stop_lists[code].are_content)
        return written

    def without_stop_words(self, written: Sequences) -> Sequences:
        def if_content(language: str, words: list[str]) -> list[str | None]:
            wanted = zip(words, self.are_content(words, language), strict=True)
            return [word if is_content else None for word, is_content in wanted]

        return written.respell_by_language(self._language, if_content)

    def are_content(self, words: Sequence[str], language: str | None = None) -> list[bool]:
        return self._stop_lists[language or self._language].are_content(words)

    def builtin_list(self, language: str) -> Collection[str]:
        """A language's stop words: those that the recipe was fitted with, or else today's."""
        if not self.builtin_stop_words:
            return ()
        return self.stop_lists[language] if language in self.stop_lists else supported.stop_words_of(language)

    def spelled(self, entries: Collection[str], language: str | None = None) -> list[str]:
        """Words and phrases that a user typed, as they would be spelled in a text's tokens."""
        if self.tokenizer:
            return [" ".join(entry.split()) for entry in entries]
        rules = self._rules(language or self._language)
        split = Splitter(replace(rules, conventions=rules.conventions & {"emoji"}), {}, None).split
        return [" ".join(_bare_forms(rules.language, split(entry))) for entry in entries]

    @cached_property
    def _splitting(self) -> Splitting:
        return Splitting(
            {code: Splitter(self._rules(code), self.replacements, self.tokenizer) for code in self.languages}
        )

    @cached_property
    def _boilerplate(self) -> boilerplate.Boilerplate:
        return boilerplate.Boilerplate(self.boilerplate_hashes or (), self.closing_hashes)

    @cached_property
    def _phrases(self) -> Phrases:
        given = () if isinstance(self.phrases, bool) else self.phrases
        if self.phrases is True and self.edition > 1:
            given = supported.SET_PHRASES.get(self._language, ())
        typed = [*given, *self.keep_words, *self.stop_words]
        spellings = (self.spelled([*typed, *self.builtin_list(code)], code) for code in self.languages)
        entries = [entry for spelled in spellings for entry in spelled if " " in entry]
        return Phrases(Sequences.encode(key.split(" ") for key in self.keys(entries)))

    @cached_property
    def _stop_lists(self) -> dict[str, StopList]:
        return {code: self._stop_list(code) for code in self.languages}

    def _stop_list(self, language: str) -> StopList:
        listed = [*self.stop_words, *self.builtin_list(language)]
        return StopList(
            self._rules(language),
            # As typed too, since a word alone may be segmented otherwise than in a text.
            exact=[*listed, *self.spelled(listed, language)],
            in_any_form=self.spelled(self.stop_words, language) if self.edition > 1 else (),
            kept=self.spelled(self.keep_words, language),
            key=self._key(language, self.word_forms if language == self._language else ""),
            min_length=self.min_length,
        )

    def __getstate__(self) -> dict[str, object]:
        """Only the fields, since what is cached holds stemmers."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _rules(self, language: str) -> Rules:
        return Rules(language, self.edition, frozenset(self.conventions or ()), language in (self.dictionaries or ()))

    def _key(self, language: str, listed: str = "") -> Callable[[str], str]:
        return stems.key_function(language, listed, self.edition) if self._is_stemmed else str.casefold

    @property
    def _is_stemmed(self) -> bool:
        return self.stem and any(code not in supported.UNSTEMMED for code in self.languages)

    @property
    def _language(self) -> str:
        return self.language or "en"


def holding_any(entries: Sequence[str], words: Sequence[str], recipe: Recipe | None) -> np.ndarray:
    """A mask of the entries that are one of these words or phrases in any form, or have one within them."""
    if not words:
        return np.zeros(len(entries), bool)
    if recipe is not None:
        entries = recipe.keys(entries)
        words = recipe.keys([*words, *recipe.spelled(words)])
    wanted = re.compile("|".join(f" {re.escape(word)}(?:'s)? " for word in words))
    return np.array([wanted.search(f" {entry} ") is not None for entry in entries], bool)


def _bare_forms(language: str, words: list[str]) -> list[str]:
    return [word if word.isalnum() else supported.bare_form(word, language) for word in words]


def _choices(name: str, given: object, allowed: Iterable[str]) -> tuple[str, ...]:
    chosen = _sorted_words(name, given)
    for choice in chosen:
        checks.one_of(name, choice, sorted(allowed))
    return chosen


def _sorted_words(name: str, words: object) -> tuple[str, ...]:
    distinct = set(map(str, checks.as_list(name, words)))
    return tuple(sorted(distinct))
