"""Cutting text into lower-case words."""

import re
import unicodedata

import regex

from topoi.text.noise import strip_noise

_WORD = regex.compile(
    r"""
      (?: [a-z] \. ){2,8}+ (?! [\p{L}\p{N}] )     # u.s.
    | (?: [a-z] - (?= \p{L} ) )?                  # x-ray; other hyphens part two words
      [\p{L}\p{N}] [\p{L}\p{M}\p{N}]*+            # Combining marks are letters.
      (?: ['_] [\p{L}\p{M}\p{N}]++ )*+            # don't, n_samples
      (?: - [0-9]++ (?! \p{L} )                   # covid-19
        | (?: \+\+ | \# ) (?! [\p{L}+\#] )        # c++, c#
      )?
    """,
    regex.VERBOSE,
)
_INVISIBLE = re.compile("[\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")  # Soft hyphens, joiners and the like.
_APOSTROPHE = re.compile("[\u2019\u02bc\u00b4]")
_SIGN = re.compile("[\u2120\u2122]")  # NFKC would spell these trade marks as letters of the word before.
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]{2}-)[ \t]*+\r?\n[ \t]*+(?=[a-z])")  # A hyphen at the end of a line.


def split_words(text: str) -> list[str]:
    """The words and numbers of `text`, in one spelling however they were typed."""
    text = strip_noise(text)
    if not text.isascii():
        text = _SIGN.sub(" ", _APOSTROPHE.sub("'", _INVISIBLE.sub("", text)))
        text = unicodedata.normalize("NFKC", text).replace("\u2010", "-").replace("\u0130", "i")
    return list(_WORD.findall(_BROKEN_WORD.sub("", text).lower()))
