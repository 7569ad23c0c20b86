"""Which words count as the same. Stemmers change between versions, so the forms that a corpus had are listed.

The list is one string, which is quick to load and to compare: a line for each word, with spaces between its forms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

import Stemmer

from topoi.text.languages.supported import UNSTEMMED

MOST_CACHED = 2**19
_LISTED = "\0"  # Sets the key of a listed word apart from any stem.


def listing(forms: Iterable[str], language: str, key: Callable[[str], str]) -> str:
    """The list of these forms, and of the words of those that are phrases. Earlier ones win a shared stem."""
    lines: dict[str, list[str]] = defaultdict(list)
    for word in dict.fromkeys(word for form in forms for word in form.split(" ")):
        if _has_stem(_without_hyphens(word), language):
            lines[key(word)].append(word)
    return "\n".join(map(" ".join, lines.values()))


@lru_cache(maxsize=16)
def key_function(language: str, listed: str, edition: int) -> Callable[[str], str]:
    """A function from a word or phrase to what its forms share. Snowball decides only for forms that are not listed."""
    # A stemmer holds the GIL, so threads can share it.
    stem_of = str if language in UNSTEMMED else Stemmer.Stemmer(language, 0).stemWord
    ignores_hyphens = edition > 1 and language == "en"
    lines = listed.splitlines()
    firsts = [line.partition(" ")[0] for line in lines]
    keys = [_LISTED + first for first in firsts]
    by_form = {form: key for key, line in zip(keys, lines, strict=True) for form in line.split(" ")}
    folded_firsts = (_without_hyphens(first.casefold()) if ignores_hyphens else first.casefold() for first in firsts)
    stems = [stem_of(first) if _has_stem(first, language) else first for first in folded_firsts]
    by_stem = dict(zip(reversed(stems), reversed(keys), strict=True))

    @lru_cache(MOST_CACHED)
    def key(word: str) -> str:
        if known := by_form.get(word):
            return known
        if " " in word:
            return " ".join(map(key, word.split(" ")))
        folded = word.casefold()
        if known := by_form.get(folded):
            return known
        if ignores_hyphens and "-" in word:
            word = folded = _without_hyphens(folded)
        stem: str = stem_of(folded) if _has_stem(word, language) else folded
        return by_stem.get(stem, stem)

    return key


def _without_hyphens(word: str) -> str:
    """`wi-fi` is a form of `wifi`, and `e-mails` of `email`."""
    joined = word.replace("-", "")
    return joined if joined.isalpha() else word


def _has_stem(word: str, language: str) -> bool:
    """Codes such as `mp3s` stay whole. Hindi writes its vowels with marks, which are not letters."""
    return word.isalpha() or (language == "hi" and word.isprintable())
