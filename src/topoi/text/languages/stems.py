"""Which words count as the same. Stemmers change between versions, so the forms that a corpus had are listed.

The list is one string, which is quick to load and to compare: a line for each word, with spaces between its forms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

import Stemmer

from topoi.text.languages.supported import UNSTEMMED

MOST_REMEMBERED = 2**19
_LISTED = "\0"  # Sets the key of a listed word apart from any stem.


def listing(forms: Iterable[str], language: str, key: Callable[[str], str]) -> str:
    """The list of these forms, and of the words of those that are phrases. Earlier ones win a shared stem."""
    lines: dict[str, list[str]] = defaultdict(list)
    for word in dict.fromkeys(word for form in forms for word in form.split(" ")):
        if _has_stem(_closed_up(word), language):
            lines[key(word)].append(word)
    return "\n".join(map(" ".join, lines.values()))


@lru_cache(maxsize=16)
def key_function(language: str, listed: str, edition: int) -> Callable[[str], str]:
    """A function from a word or phrase to what its forms share. Snowball decides only for forms that are not listed."""
    # A stemmer holds the GIL, so threads can share it.
    stem_of = str if language in UNSTEMMED else Stemmer.Stemmer(language, 0).stemWord
    closes_up = edition > 1 and language == "en"
    lines = listed.splitlines()
    firsts = [line.partition(" ")[0] for line in lines]
    keys = [_LISTED + first for first in firsts]
    by_form = {form: key for key, line in zip(keys, lines, strict=True) for form in line.split(" ")}
    folded_firsts = (_closed_up(first.casefold()) if closes_up else first.casefold() for first in firsts)
    stems = [stem_of(first) if _has_stem(first, language) else first for first in folded_firsts]
    by_stem = dict(zip(reversed(stems), reversed(keys), strict=True))

    def key(word: str) -> str:
        if known := by_form.get(word):
            return known
        if " " in word:
            return " ".join(map(remembered, word.split(" ")))
        folded = word.casefold()
        if known := by_form.get(folded):
            return known
        if closes_up and "-" in word:
            word = folded = _closed_up(folded)
        stem: str = stem_of(folded) if _has_stem(word, language) else folded
        return by_stem.get(stem, stem)

    remembered = _Keys(by_form, key).__getitem__
    return remembered


class _Keys(dict[str, str]):
    """A word that has been seen is looked up with no call to Python, which matters when a whole vocabulary is."""

    def __init__(self, listed: dict[str, str], find: Callable[[str], str]) -> None:
        super().__init__(listed)
        self._find = find

    def __missing__(self, word: str) -> str:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        key = self[word] = self._find(word)
        return key


def _closed_up(word: str) -> str:
    """`wi-fi` is a form of `wifi`, and `e-mails` of `email`."""
    closed = word.replace("-", "")
    return closed if closed.isalpha() else word


def _has_stem(word: str, language: str) -> bool:
    """Codes such as `mp3s` stay whole. Hindi writes its vowels with marks, which are not letters."""
    return word.isalpha() or (language == "hi" and word.isprintable())
