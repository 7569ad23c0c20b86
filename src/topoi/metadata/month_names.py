"""The names of months, and the other words that stand in a written date, from ICU's data on each language."""

import re
import unicodedata
from collections import Counter
from datetime import date
from functools import cache

LANGUAGES = "en cs da de de_AT es fi fr id it ja nb nl pl pt ru sv tr uk zh"

_MONTH_PATTERNS = ("MMMM", "MMM", "LLLL", "LLL")  # Whole and short, in a date and alone.
_WEEKDAY_PATTERNS = ("full", "EEEE", "EEE")  # A full date also has words such as the Spanish "de".
# What people write, and ICU does not.
_MORE_MONTHS = {"mrz": 3, "maerz": 3, "agt": 8, "setiembre": 9, "nopember": 11}
_MORE_FILLERS = "st nd rd th of the on er o del le il am vom as om uur alle ore v в о года року roku 月"
_TOKEN = re.compile(r"\d+|[^\W\d_年月日]*[年月日]|[^\W\d_]+")


def tokens_of(text: str) -> list[str]:
    """Its words and numbers, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return _TOKEN.findall("".join(letter for letter in letters if not unicodedata.combining(letter)))


@cache
def months() -> dict[str, int]:
    """The number of each name as `tokens_of` spells it, and of each abbreviation that fits one month only."""
    names = dict(_MORE_MONTHS)
    for number in range(1, 13):
        names |= dict.fromkeys(_words(_MONTH_PATTERNS, date(2001, number, 15)), number)
    short = {(name[:length], number) for name, number in names.items() for length in range(3, len(name))}
    n_meanings = Counter(name for name, _ in short)
    return {name: number for name, number in short if n_meanings[name] == 1} | names


@cache
def fillers() -> set[str]:
    """The days of the week, whole or abbreviated, and other words that add nothing to a date."""
    week = {word for day in range(10, 17) for word in _words(_WEEKDAY_PATTERNS, date(2001, 1, day))}
    words = week - _words(_MONTH_PATTERNS, date(2001, 1, 15))
    short = {word[:length] for word in words for length in range(2, len(word))}
    return words | short | set(_MORE_FILLERS.split())


def _words(patterns: tuple[str, ...], day: date) -> set[str]:
    from icu4py.messageformat import MessageFormat  # It is slow to load, and seldom needed.

    message = " ".join(f"{{day, date, {pattern}}}" for pattern in patterns)
    written = " ".join(MessageFormat(message, language).format({"day": day}) for language in LANGUAGES.split())
    return set(filter(str.isalpha, tokens_of(written))) - {"月"}  # It follows the number of any month.
