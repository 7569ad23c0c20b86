"""The languages that topoi knows, and their stop words."""

import re
from functools import cache
from importlib import resources

NAMES = {
    "en": "English",  # First, so that it wins a tie.
    "ar": "Arabic",
    "cs": "Czech",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "es": "Spanish",
    "fa": "Persian",
    "fi": "Finnish",
    "fr": "French",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "vi": "Vietnamese",
    "zh": "Chinese",
    "none": "none",
}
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
