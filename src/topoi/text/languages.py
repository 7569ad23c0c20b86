"""The languages that topoi knows, their stop words, and telling them apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib import resources

from topoi.text.segmenting import HAN, KANA
from topoi.text.tokens import split_words

NAMES = {
    "en": "English",  # First, so that it wins a tie.
    "ar": "Arabic",
    "cs": "Czech",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hi": "Hindi",
    "hu": "Hungarian",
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
    "zh": "Chinese",
    "none": "none",
}
UNSTEMMED = ("ja", "ko", "th", "uk", "zh", "none")
OTHER_SCRIPT = ("ar", "el", "hi", "ja", "ko", "ru", "th", "uk", "zh")

TEXTS_SAMPLED = 200
CHARACTERS_SAMPLED = 1000
FEWEST_STOP_WORDS = 0.08  # Prose has 20% to 50% in its own language, and a few by chance in others.
_ELISION = re.compile(r"^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|un|quest)'")


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Function words, and verbs too general to have a subject."""
    if language == "none":
        return frozenset()
    stop_list = resources.files(__package__) / "stop_lists" / f"{language}.txt"
    words = frozenset(stop_list.read_text("utf-8").split())
    # English is mixed into most languages, and in another script it cannot be mistaken for them.
    return words | stop_words_of("en") if language in OTHER_SCRIPT else words


def bare_form(word: str, language: str) -> str:
    """A word without what an apostrophe joins to it."""
    word = word.rstrip("_")
    if "'" not in word or language == "none":
        return word
    if language in ("fr", "it"):
        return _ELISION.sub("", word)
    return word.partition("'")[0] if language == "tr" else word.removesuffix("'s")


def detect(texts: Sequence[str]) -> str | None:
    """The language whose script, or else whose stop words, fill most of a sample."""
    step = max(1, len(texts) // TEXTS_SAMPLED)
    sample = [text[:CHARACTERS_SAMPLED] for text in texts[::step]]
    joined = unicodedata.normalize("NFKC", "\n".join(sample))
    n_han = len(re.findall(f"[{HAN}]", joined))
    n_kana = len(re.findall(f"[{KANA}]", joined))
    if 4 * (n_han + n_kana) > sum(map(str.isalpha, joined)):  # One character does the work of several letters.
        return "ja" if 10 * n_kana > n_han else "zh"
    counts = Counter(word for word in split_words(joined, "none") if word[0].isalpha())
    english = stop_words_of("en")

    def hits(language: str) -> int:
        found = counts.keys() & stop_words_of(language)
        if language != "en" and len(found - english) < 2:
            return 0
        return sum(counts[word] for word in (found - english if language in OTHER_SCRIPT else found))

    best = max(NAMES, key=hits)
    return best if hits(best) > FEWEST_STOP_WORDS * counts.total() else None
