"""Which words count as the same. Stemmers change between versions, so the forms that a corpus had are listed.

The list is one string, which is quick to load and to compare: a line for each word, with spaces between its forms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

import Stemmer

_LISTED = "\0"  # Sets the key of a listed word apart from any stem.


def listing(forms: Iterable[str], language: str) -> str:
    """The list of these forms, and of the words of those that are phrases. Earlier ones win a shared stem."""
    key = key_function(language, "")
    lines: dict[str, list[str]] = defaultdict(list)
    for word in dict.fromkeys(word for form in forms for word in form.split(" ")):
        if _has_stem(word, language):
            lines[key(word)].append(word)
    return "\n".join(map(" ".join, lines.values()))


@lru_cache(maxsize=4)
def key_function(language: str, listed: str) -> Callable[[str], str]:
    """A function from a word or phrase to what its forms share. Snowball decides only for forms that are not listed."""
    stemmer = Stemmer.Stemmer(language, 0)  # It holds the GIL, so threads can share it.
    lines = listed.splitlines()
    firsts = [line.partition(" ")[0] for line in lines]
    keys = [_LISTED + first for first in firsts]
    by_form = {form: key for key, line in zip(keys, lines, strict=True) for form in line.split(" ")}
    stems = stemmer.stemWords(map(str.casefold, firsts))
    by_stem = dict(zip(reversed(stems), reversed(keys), strict=True))

    @lru_cache(maxsize=2**18)
    def key(word: str) -> str:
        if " " in word:
            return " ".join(map(key, word.split(" ")))
        folded = word.casefold()
        if known := by_form.get(word) or by_form.get(folded):
            return known
        stem: str = stemmer.stemWord(folded) if _has_stem(word, language) else folded
        return by_stem.get(stem, stem)

    return _Listed(by_form, key).__getitem__ if listed else key


class _Listed(dict[str, str]):
    """Listed forms are looked up with no call to Python, which matters when a whole vocabulary is."""

    def __init__(self, known: dict[str, str], otherwise: Callable[[str], str]) -> None:
        super().__init__(known)
        self._otherwise = otherwise

    def __missing__(self, word: str) -> str:
        return self._otherwise(word)


def _has_stem(word: str, language: str) -> bool:
    """Codes such as `mp3s` stay whole. Hindi writes its vowels with marks, which are not letters."""
    return word.isalpha() or (language == "hi" and word.isprintable())
