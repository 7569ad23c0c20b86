"""The languages that topoi knows, and their stop words."""

import re
from functools import cache
from importlib import resources

import pycld2

# English is first, so that it wins a tie.
_CODES = "en ar cs da de el es fa fi fr hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh"
ALL_NAMES = {code: name.title() for name, code in pycld2.LANGUAGES}  # Of every language that can be detected.
NAMES = {code: ALL_NAMES[code] for code in _CODES.split()} | {"none": "none"}
UNSTEMMED = ("ja", "ko", "th", "uk", "vi", "zh", "none")
OTHER_SCRIPT = ("ar", "el", "fa", "hi", "ja", "ko", "ru", "th", "uk", "zh")

# Names that start with a stop word, and so could not be learned as phrases.
SET_PHRASES = {
    "en": [f"first {noun}" for noun in ("aid", "amendment", "class", "lady", "minister", "nations", "world war")]
}

_ELISION = re.compile(r"^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|un|quest)'")


@cache
def own_stop_words(language: str) -> frozenset[str]:
    """Function words, and verbs too general to have a subject."""
    if language == "none":
        return frozenset()
    stop_list = resources.files(__package__) / "stop_lists" / f"{language}.txt"
    return frozenset(stop_list.read_text("utf-8").split())


def stop_words_of(language: str) -> frozenset[str]:
    """English is mixed into most languages, and in another script it cannot be mistaken for them."""
    return own_stop_words(language) | own_stop_words("en" if language in OTHER_SCRIPT else "none")


def without_clitics(word: str, language: str) -> str:
    """A word without what an apostrophe joins to it."""
    word = word.rstrip("_")
    if "'" not in word or language == "none":
        return word
    if language in ("fr", "it"):
        return _ELISION.sub("", word)
    return word.partition("'")[0] if language == "tr" else word.removesuffix("'s")
