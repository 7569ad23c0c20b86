"""The settings of a Recipe, with their defaults and checks. `Recipe` describes each of them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from topoi import checks
from topoi.errors import InputError, InputTypeError
from topoi.text.languages import dictionaries, supported
from topoi.text.noise import conventions
from topoi.text.rules import EDITION
from topoi.text.tokenization.tokenizer import Tokenizer


@dataclass(frozen=True, kw_only=True)
class RecipeSettings:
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

    @property
    def languages(self) -> list[str]:
        """The codes of the main language and then of the others. Until one is detected, the main one is English."""
        return [self.language or "en", *self.other_languages]


def _choices(name: str, given: object, allowed: Iterable[str]) -> tuple[str, ...]:
    chosen = _sorted_words(name, given)
    for choice in chosen:
        checks.one_of(name, choice, sorted(allowed))
    return chosen


def _sorted_words(name: str, words: object) -> tuple[str, ...]:
    distinct = set(map(str, checks.as_list(name, words)))
    return tuple(sorted(distinct))
