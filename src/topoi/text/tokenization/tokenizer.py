"""Cutting text into lower-case words."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from topoi.errors import InputTypeError
from topoi.text.languages.word_boundaries import segment
from topoi.text.noise.conventions import EMOJI, apply_conventions
from topoi.text.noise.markup import strip_noise
from topoi.text.rules import Rules
from topoi.text.text_buffer import MARKS, AlignedBuffer, Span, TextBuffer

Tokenizer = Callable[[str], list[str]]

_TOKEN = r"""
    [^\W_]
    (?: [a-z]*+ (?= [ ,\n] )                          # Most words, found faster.
      | (?: \. [a-z] ){{1,8}}+ \. (?! \w )            # u.s.
      | (?: - (?<= [a-z]- ) (?= [^\W\d_] ) )?+        # x-ray; most hyphens separate two words
        [\w{marks}]*+ (?: ' [^\W_] [\w{marks}]*+ )*+  # don't
        (?: - [0-9]++ (?! \w )                        # covid-19
          | (?: \+\+ | \# ) (?! [^\W\d] | [+\#] )     # c++, c#
          {compounds}
        )?+
    )
    | [.,;:!?()。、]                                  # No phrase crosses these.
"""
_COMPOUNDS = r"""
    | & (?<! \w{4}& ) (?<= [a-z]& ) [a-z]{1,2}+ (?! [\w;=-] )  # at&t
    | - (?<= [wh]i- ) fi (?! \w )                             # wi-fi
"""
_SMALL_WORDS_OF_TWO = "an|as|at|be|by|do|go|he|if|in|is|it|me|my|no|of|on|or|so|to|up|us|we"
_SMALL_WORDS_OF_THREE = "all|and|are|for|non|not|off|one|out|the|two"
# Fragments that are no words alone. Other languages join short words so: "est-ce", "EU-Rat".
_ENGLISH_COMPOUNDS = rf"""
    | & (?<! \w{{4}}& ) (?<= [a-z]& ) [a-z]{{1,2}}+ (?= - )  # at&t-owned
    | - (?: (?<= \b (?: co | re ) - ) [a-z]{{2,}}+  # co-founder
          | (?<! \b (?: {_SMALL_WORDS_OF_TWO} ) - ) (?<! \b (?: {_SMALL_WORDS_OF_THREE} ) - )
            (?! (?: {_SMALL_WORDS_OF_TWO} | {_SMALL_WORDS_OF_THREE} ) \b )
            (?: (?<= \b [a-z]{{2}} - ) [a-z]{{2,3}}+ | (?<= \b [a-z]{{3}} - ) [a-z]{{2}} )  # tf-idf, sci-fi
        ) (?! \w )
"""
_INVISIBLE = re.compile("[\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")  # Soft hyphens, joiners and the like.
_APOSTROPHE = re.compile("[\u2019\u02bc\u00b4]")
_SIGN = re.compile("[\u2120\u2122]")  # NFKC would spell these trade marks as letters of the word before.
_HYPHEN = re.compile("\u2010")
_DOTTED_I = re.compile("\u0130")
_DOTLESS_I = re.compile("I")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]{2}-)[ \t]*+\r?\n[ \t]*+(?=[a-z])")  # A hyphen at the end of a line.
_SMALL_LETTERS = "".join(filter(str.islower, map(chr, range(0x2000))))
_BROKEN_IN_ANY_SCRIPT = re.compile(_BROKEN_WORD.pattern.replace("a-z", _SMALL_LETTERS))
_SOFT_BREAK = re.compile(r"\u00ad[ \t]*+\r?\n[ \t]*+")
_ARABIC_MARK = re.compile("[\u064b-\u065f\u0670\u0640]")  # Vowels, and the stroke that lengthens a letter.
_ARABIC_STOP = re.compile("[\u060c\u061b\u061f]")
_PERSIAN = {"\u064a": "\u06cc", "\u0649": "\u06cc", "\u0643": "\u06a9"}  # What an Arabic keyboard types in their place.
_NOT_PERSIAN = re.compile(f"[{''.join(_PERSIAN)}]")


class LanguageTokenizer:
    """Cuts texts of one language into tokens, with a user's replacements and, if there is one, their tokenizer."""

    def __init__(self, rules: Rules, replacements: Mapping[str, str], tokenizer: Tokenizer | None) -> None:
        self.rules = rules
        self.tokenizer = tokenizer
        self._token = _token_pattern(rules, is_ascii=False)
        self._ascii_token = _token_pattern(rules, is_ascii=True)  # The same tokens, faster.
        self._targets = {self._plain(old): self._plain(new) for old, new in replacements.items()}
        longest_first = sorted(filter(None, self._targets), key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, old.split())) for old in longest_first)
        self._sources = re.compile(rf"(?<![\w{MARKS}])(?:{choices})(?![\w{MARKS}])") if choices else None

    def split(self, text: str) -> list[str]:
        prepared = self._prepared(TextBuffer(text))
        if self.tokenizer:
            return _checked(self.tokenizer(prepared))
        return (self._ascii_token if prepared.isascii() else self._token).findall(prepared)

    def locate(self, text: str) -> tuple[list[str], list[Span]]:
        """The tokens of `split`, and where each stands in `text`."""
        buffer = AlignedBuffer(text)
        prepared = self._prepared(buffer)
        if self.tokenizer is None:
            found = [(match[0], *match.span()) for match in self._token.finditer(prepared)]
        else:
            found = _found_in(prepared, _checked(self.tokenizer(prepared)))
        spans = [(buffer.starts[start], buffer.stops[stop - 1]) if stop > start else (0, 0) for _, start, stop in found]
        return [token for token, *_ in found], spans

    def _prepared(self, buffer: TextBuffer) -> str:
        if self.tokenizer is None:
            apply_conventions(buffer, self.rules.conventions)
            _normalize(buffer, self.rules)
        if self._sources:
            buffer.replace(self._sources, lambda old: self._targets[" ".join(old[0].split())])
        return buffer.text

    def _plain(self, text: str) -> str:
        if not self.tokenizer:
            text = _normalize(TextBuffer(text), self.rules)
        return " ".join(text.split())


@cache
def _token_pattern(rules: Rules, is_ascii: bool) -> re.Pattern[str]:
    compounds = _COMPOUNDS + (_ENGLISH_COMPOUNDS if rules.language == "en" else "")
    pattern = _TOKEN.format(marks="" if is_ascii else MARKS, compounds=compounds if rules.edition > 1 else "")
    if is_ascii:
        return re.compile(pattern.replace(r"[^\W_]", "[a-z0-9]"), re.VERBOSE | re.ASCII)
    return re.compile(f"{pattern} | {EMOJI}" if "emoji" in rules.conventions else pattern, re.VERBOSE)


def _found_in(text: str, tokens: list[str]) -> list[tuple[str, int, int]]:
    """Each token with its start and stop. A tokenizer may return what is not in the text, which has no length."""
    lowered = _DOTTED_I.sub("i", text).lower()
    found = []
    done = 0
    for token in tokens:
        start = lowered.find(token.lower(), done)
        if start < 0:
            found.append((token, done, done))
        else:
            done = start + len(token)
            found.append((token, start, done))
    return found


def _normalize(buffer: TextBuffer, rules: Rules) -> str:
    strip_noise(buffer, rules.edition)
    if not buffer.text.isascii():
        if rules.edition > 1:
            buffer.replace(_SOFT_BREAK, "")
        buffer.replace(_INVISIBLE, "")
        buffer.replace(_APOSTROPHE, "'")
        buffer.replace(_SIGN, " ")
        buffer.normalize()
        buffer.replace(_HYPHEN, "-")
        buffer.replace(_DOTTED_I, "i")  # The one letter that `lower` would lengthen.
        if rules.edition > 1:
            _normalize_arabic(buffer, rules.language)
        segment(buffer, rules)
    if rules.language == "tr":
        buffer.replace(_DOTLESS_I, "ı")
    buffer.replace(_BROKEN_IN_ANY_SCRIPT if rules.edition > 1 else _BROKEN_WORD, "")
    buffer.text = buffer.text.lower()
    return buffer.text


def _normalize_arabic(buffer: TextBuffer, language: str) -> None:
    buffer.replace(_ARABIC_MARK, "")
    buffer.replace(_ARABIC_STOP, ",")
    if language == "fa":
        buffer.replace(_NOT_PERSIAN, lambda letter: _PERSIAN[letter[0]])


def _checked(tokens: list[str]) -> list[str]:
    listed = [None] if isinstance(tokens, str) or not hasattr(tokens, "__iter__") else list(tokens)
    words = [token for token in listed if isinstance(token, str)]
    if len(words) < len(listed):
        raise InputTypeError(f"The tokenizer must return a list of strings, but returned {tokens!r:.80}.")
    return words
