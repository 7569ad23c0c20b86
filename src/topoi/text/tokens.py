"""Cutting text into lower-case words."""

import re
import unicodedata

from topoi.text.noise import strip_noise

# `\w` lacks the combining marks, with which many scripts write their vowels.
_MARKS = "".join(chr(code) for code in range(0x10000) if unicodedata.category(chr(code))[0] == "M")
_WORD = re.compile(
    rf"""
    [^\W_]
    (?: (?: \. [a-z] ){{1,8}}+ \. (?! \w )              # u.s.
      | (?: - (?<= [a-z]- ) (?= [^\W\d_] ) )?+          # x-ray; other hyphens part two words
        [\w{_MARKS}]*+ (?: ' [^\W_] [\w{_MARKS}]*+ )*+  # don't
        (?: - [0-9]++ (?! \w )                          # covid-19
          | (?: \+\+ | \# ) (?! [^\W\d] | [+\#] )       # c++, c#
        )?+
    )
    """,
    re.VERBOSE,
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
    return _WORD.findall(_BROKEN_WORD.sub("", text).lower())
