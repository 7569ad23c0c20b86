"""Putting spaces between words, in the scripts that are written without them."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from topoi.text.languages import dictionaries
from topoi.text.rules import Rules
from topoi.text.text_buffer import TextBuffer

if TYPE_CHECKING:
    from opencc import OpenCC

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
HANGUL = "\uac00-\ud7a3"
_SOUTH_EAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer

LONGEST_RUN = 1000  # Of characters given to a segmenter at once.
_RUN = re.compile(f"[{HAN}{KANA}]{{1,{LONGEST_RUN}}}|[{_SOUTH_EAST_ASIAN}]{{1,{LONGEST_RUN}}}")
_ONLY_HAN = re.compile(f"[{HAN}]+")
_WRAP = re.compile(rf"(?<=[{HAN}{KANA}])[ \t]*+\r?\n[ \t]*+(?=[{HAN}{KANA}])")
_SPACE = re.compile(rf"[{HAN}{KANA}] ++(?=[{HAN}{KANA}])")
_SYLLABLE = re.compile(f"[{HAN}{HANGUL}]")
_THAI_AM = re.compile("\u0e4d\u0e32")
_GAP = re.compile(rf" (?<=[{HAN}{KANA}] ) *+(?=[{HAN}{KANA}])")
_JAPANESE = re.compile(f"[{HAN}{KANA}]{{1,{LONGEST_RUN}}}")
_KOREAN = re.compile(f"[{HANGUL}]{{1,{LONGEST_RUN}}}")
# Only after two syllables, since 사과 (apple) and 가을 (autumn) end as particles do.
_KOREAN_PARTICLE = re.compile(
    rf"(?<=[{HANGUL}]{{2}})들?(?:(?:에서|에게|으로|부터|까지|처럼|보다|에)[는도의]?|[은는이가을를의와과도로])(?![{HANGUL}])"
)
FEWEST_SPACED_LETTERS = 4


def segment(buffer: TextBuffer, rules: Rules) -> None:
    if rules.language == "ko" and rules.has_dictionary:
        buffer.replace(_KOREAN, lambda word: f" {dictionaries.korean_stems(word[0])} ")
    elif rules.language == "ko" and rules.edition > 1:
        buffer.replace(_KOREAN_PARTICLE, "")
    runs = _RUN.findall(buffer.text)
    if rules.edition > 1 and _is_letter_spaced(runs):
        buffer.replace(_GAP, "")
    elif not runs or _is_segmented(buffer.text, runs):
        return
    buffer.replace(_WRAP, "")
    buffer.replace(_THAI_AM, "\u0e33")  # NFKC splits this vowel, and the dictionary has it whole.
    if rules.language == "ja" and rules.has_dictionary:
        buffer.edit(edit for run in _JAPANESE.finditer(buffer.text) for edit in dictionaries.japanese_stems(run))
    else:
        buffer.replace(_RUN, lambda run: f" {' '.join(_words(run[0], rules))} ")


def is_word_alone(character: str) -> bool:
    """Whether one character of this script can be a whole word."""
    return bool(_SYLLABLE.fullmatch(character))


def _words(run: str, rules: Rules) -> Iterable[str]:
    """The segmenters load their dictionaries on import, so that waits until one is needed."""
    if rules.language == "ja" or not _ONLY_HAN.fullmatch(run):
        from icu4py.breakers import WordBreaker

        return WordBreaker(run, "ja")
    import rjieba

    is_simplified = len(run.encode("gb2312", "ignore")) == 2 * len(run)
    if is_simplified or rules.edition == 1:
        return rjieba.cut(run)
    # jieba knows only simplified characters, so the run is cut where its simplified spelling is.
    simplified = _simplifier().convert(run)
    cuts = accumulate(map(len, rjieba.cut(simplified if len(simplified) == len(run) else run)), initial=0)
    return [run[start:stop] for start, stop in pairwise(cuts)]


@cache
def _simplifier() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("t2s")


def _is_letter_spaced(runs: list[str]) -> bool:
    """Scans and subtitles may have a space after every character."""
    return len(runs) >= FEWEST_SPACED_LETTERS and sum(map(len, runs)) <= 1.02 * len(runs)


def _is_segmented(text: str, runs: list[str]) -> bool:
    """Words are about two characters long, and clauses about ten."""
    return sum(map(len, runs)) <= 3.5 * len(runs) and 3 * len(_SPACE.findall(text)) >= len(runs)
