"""Telling languages apart. CLD2 names a text's language, and stop words check it, since it errs on short texts."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

import pycld2

from topoi.text.languages.supported import ALL_NAMES, NAMES, OTHER_SCRIPT, own_stop_words
from topoi.text.languages.word_boundaries import HAN, HANGUL, KANA
from topoi.text.text_buffer import MARKS

logger = logging.getLogger(__name__)

CHARACTERS_READ = 600
LEAST_SHARE = 0.005  # Of the documents, for a language to be one of the corpus's.
LEAST_RECOGNISED = 0.2
FEWEST_STOP_WORDS = 0.08  # Prose has 20% to 50% in its own language, and a few by chance in others.
FEWEST_IF_UNKNOWN = 20  # Words.

_CODES = {"zh-Hant": "zh", "nn": "no", "ms": "id"}  # Of CLD2, for what we treat as one language.
_SCRIPTS = {
    "ja": re.compile(f"[{KANA}]"),  # Before Chinese, whose characters it also uses.
    "ko": re.compile(f"[{HANGUL}]"),
    "zh": re.compile(f"[{HAN}]"),
    "th": re.compile("[\u0e01-\u0e4e]"),
    "el": re.compile("[\u0386-\u03ce]"),
    "hi": re.compile("[\u0900-\u097f]"),
}
_WORD = re.compile(r"[^\W\d_]++(?:'[^\W\d_]++)?+")
_MARKED_WORD = re.compile(rf"[^\W\d_][\w'{MARKS}]*+")
_VOWEL_MARK = re.compile("[\u064b-\u065f\u0640]")
_NOT_PROSE = re.compile(r"://\S*+|@\S*+|<[^<>]*+>|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


def of_corpus(sample: Sequence[str]) -> list[str]:
    """The languages of a sample of documents, the commonest first. Empty if none is recognised."""
    openings = [_opening(text) for text in sample if text and not text.isspace()]
    guesses = list(map(_guess, openings))
    counts = Counter(guess for text, guess in zip(openings, guesses, strict=True) if _is_confirmed(guess, text))
    _warn_of_unsupported(openings, guesses)
    found = [language for language, n in counts.most_common() if n >= LEAST_SHARE * len(openings)]
    if found and counts.total() >= LEAST_RECOGNISED * len(openings):
        return found
    # The texts are too short to be told one by one, but together they may show a language.
    main = _of_prose("\n".join(openings))
    return list(dict.fromkeys([main or "en", *found])) if main or found else []


def of_document(text: str, languages: Sequence[str]) -> str:
    """Which of a corpus's languages a text is in. One that gives no sign is in the first."""
    opening = _opening(text)
    guess = _guess(opening)
    if guess in languages and len(opening) > CHARACTERS_READ // 4:
        return guess
    script = _by_script(opening)
    if script and script in languages:
        return script
    hits = _stop_word_hits(_words(opening), languages)
    likeliest = [language for language in languages if hits[language] == max(hits.values())]
    guess = _guess(opening, best_effort=True)
    if guess in likeliest:
        return guess
    is_latin = max(filter(str.isalpha, opening), default="a") < "\u0370" or "vi" in likeliest
    return next((language for language in likeliest if (language not in OTHER_SCRIPT) == is_latin), likeliest[0])


def _opening(text: str) -> str:
    prose = _NOT_PROSE.sub(" ", text[:CHARACTERS_READ])
    return prose if prose.isascii() else _VOWEL_MARK.sub("", unicodedata.normalize("NFKC", prose))


def _guess(text: str, best_effort: bool = False) -> str:
    """CLD2's code for the language, or "un"."""
    try:
        is_reliable, _, ((_, code, *_), *_) = pycld2.detect(text, isPlainText=True, bestEffort=best_effort)
    except pycld2.error:  # It refuses the code points that Unicode sets aside.
        return "un"
    return _CODES.get(code, code) if is_reliable or best_effort else "un"


def _is_confirmed(guess: str, text: str) -> bool:
    if guess == "en":
        return not _by_script(text)
    if guess in _SCRIPTS:
        return guess == _by_script(text)
    if guess not in NAMES:
        return False
    hits = _stop_word_hits(set(_words(text)), NAMES)
    return hits[guess] >= max(2, hits["en"] + 1, *hits.values())


def _of_prose(text: str) -> str | None:
    """The language whose script, or else whose stop words, fill most of a text."""
    if script := _by_script(text):
        return script
    words = _words(text)
    distinct = _stop_word_hits(set(words) - own_stop_words("en"), NAMES)
    hits = _stop_word_hits(words, NAMES)
    best = max((language for language in NAMES if language == "en" or distinct[language] >= 2), key=hits.__getitem__)
    return best if hits[best] > FEWEST_STOP_WORDS * len(words) else None


def _by_script(text: str) -> str | None:
    """The language of a text in a script that only one of ours uses."""
    if text.isascii():
        return None
    counts = {language: len(script.findall(text)) for language, script in _SCRIPTS.items()}
    if 10 * counts["ja"] > counts["zh"]:
        counts["ja"] += counts.pop("zh")
    best = max(counts, key=counts.__getitem__)
    letters_each = 4 if best in ("ja", "ko", "zh") else 2  # One character does the work of several letters.
    return best if letters_each * counts[best] > sum(map(str.isalpha, text)) else None


def _words(text: str) -> list[str]:
    return (_WORD if text.isascii() else _MARKED_WORD).findall(text.lower().replace("’", "'"))


def _stop_word_hits(words: Collection[str], languages: Collection[str]) -> dict[str, int]:
    owners = _languages_by_stop_word()
    hits = Counter(language for word in words for language in owners.get(word, ()))
    return {language: hits[language] for language in languages}


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for language in NAMES:
        for word in own_stop_words(language):
            owners.setdefault(word, []).append(language)
    return owners


def _warn_of_unsupported(openings: list[str], guesses: list[str]) -> None:
    pairs = zip(openings, guesses, strict=True)
    unknown = Counter(guess for text, guess in pairs if guess not in NAMES and text.count(" ") >= FEWEST_IF_UNKNOWN)
    for code, n in unknown.items():
        if code != "un" and n >= 4 * LEAST_SHARE * len(openings):
            logger.warning(
                "%.0f%% of the documents seem to be in %s, for which there is no stop list. "
                "Give one with --stop-words (Recipe(stop_words=...)).",
                100 * n / len(openings),
                ALL_NAMES.get(code, code),
            )
