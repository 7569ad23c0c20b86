"""Putting spaces between words, in the scripts that are written without them."""

import re

import rjieba
from icu4py.breakers import WordBreaker

from topoi.text.drafts import Draft

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
_SOUTH_EAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer

LONGEST_RUN = 1000  # Of characters given to a segmenter at once.
_RUN = re.compile(f"[{HAN}{KANA}]{{1,{LONGEST_RUN}}}|[{_SOUTH_EAST_ASIAN}]{{1,{LONGEST_RUN}}}")
_ONLY_HAN = re.compile(f"[{HAN}]+")
_WRAP = re.compile(rf"(?<=[{HAN}{KANA}])[ \t]*+\r?\n[ \t]*+(?=[{HAN}{KANA}])")
_SPACE = re.compile(rf"[{HAN}{KANA}] ++(?=[{HAN}{KANA}])")
_SYLLABLE = re.compile(f"[{HAN}\uac00-\ud7a3]")
_THAI_AM = re.compile("\u0e4d\u0e32")


def segment(draft: Draft, language: str) -> None:
    runs = _RUN.findall(draft.text)
    if not runs or _is_segmented(draft.text, runs):
        return
    draft.replace(_WRAP, "")
    draft.replace(_THAI_AM, "\u0e33")  # NFKC splits this vowel, and the dictionary has it whole.

    def spaced(run: re.Match[str]) -> str:
        chinese = language != "ja" and _ONLY_HAN.fullmatch(run[0])
        words = rjieba.cut(run[0]) if chinese else WordBreaker(run[0], "ja")
        return f" {' '.join(words)} "

    draft.replace(_RUN, spaced)


def is_word_alone(character: str) -> bool:
    """Whether one character of this script can be a whole word."""
    return bool(_SYLLABLE.fullmatch(character))


def _is_segmented(text: str, runs: list[str]) -> bool:
    """Words are about two characters long, and clauses about ten."""
    return sum(map(len, runs)) <= 3.5 * len(runs) and 3 * len(_SPACE.findall(text)) >= len(runs)
