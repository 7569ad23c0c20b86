"""Cutting text into lower-case words."""

import re
from collections.abc import Callable, Mapping

from topoi.errors import InputTypeError
from topoi.text.drafts import MARKS, Draft, TracedDraft
from topoi.text.noise import strip_noise
from topoi.text.segmenting import segment

Tokenizer = Callable[[str], list[str]]
Span = tuple[int, int]

_TOKEN = re.compile(
    rf"""
    [^\W_]
    (?: (?: \. [a-z] ){{1,8}}+ \. (?! \w )            # u.s.
      | (?: - (?<= [a-z]- ) (?= [^\W\d_] ) )?+        # x-ray; other hyphens part two words
        [\w{MARKS}]*+ (?: ' [^\W_] [\w{MARKS}]*+ )*+  # don't
        (?: - [0-9]++ (?! \w )                        # covid-19
          | (?: \+\+ | \# ) (?! [^\W\d] | [+\#] )     # c++, c#
        )?+
    )
    | [.,;:!?()。、]                                  # No phrase crosses these.
    """,
    re.VERBOSE,
)
_ASCII_TOKEN = re.compile(_TOKEN.pattern.replace(MARKS, "").replace(r"[^\W_]", "[a-z0-9]"), re.VERBOSE | re.ASCII)
_INVISIBLE = re.compile("[\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")  # Soft hyphens, joiners and the like.
_APOSTROPHE = re.compile("[\u2019\u02bc\u00b4]")
_SIGN = re.compile("[\u2120\u2122]")  # NFKC would spell these trade marks as letters of the word before.
_HYPHEN = re.compile("\u2010")
_DOTTED_I = re.compile("\u0130")
_DOTLESS_I = re.compile("I")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]{2}-)[ \t]*+\r?\n[ \t]*+(?=[a-z])")  # A hyphen at the end of a line.


def split_words(text: str, language: str) -> list[str]:
    """The words, numbers and stops of `text`, in one spelling however they were typed."""
    return _tokens(_respelled(Draft(text), language))


class Splitter:
    """Cuts texts into tokens, with a user's replacements and, if there is one, their tokenizer."""

    def __init__(self, language: str, replacements: Mapping[str, str], tokenizer: Tokenizer | None) -> None:
        self.language = language
        self.tokenizer = tokenizer
        self._targets = {self._plain(old): self._plain(new) for old, new in replacements.items()}
        longest_first = sorted(filter(None, self._targets), key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, old.split())) for old in longest_first)
        self._sources = re.compile(rf"(?<![\w{MARKS}])(?:{choices})(?![\w{MARKS}])") if choices else None

    def split(self, text: str) -> list[str]:
        prepared = self._prepared(Draft(text))
        return _tokens(prepared) if self.tokenizer is None else _checked(self.tokenizer(prepared))

    def locate(self, text: str) -> tuple[list[str], list[Span]]:
        """The tokens of `split`, and where each stands in `text`."""
        draft = TracedDraft(text)
        prepared = self._prepared(draft)
        if self.tokenizer is None:
            found = [(match[0], *match.span()) for match in _TOKEN.finditer(prepared)]
        else:
            found = _found_in(prepared, _checked(self.tokenizer(prepared)))
        spans = [(draft.starts[start], draft.stops[stop - 1]) if stop > start else (0, 0) for _, start, stop in found]
        return [token for token, *_ in found], spans

    def _prepared(self, draft: Draft) -> str:
        if self.tokenizer is None:
            _respelled(draft, self.language)
        if self._sources:
            draft.replace(self._sources, lambda old: self._targets[" ".join(old[0].split())])
        return draft.text

    def _plain(self, text: str) -> str:
        if not self.tokenizer:
            text = _respelled(Draft(text), self.language)
        return " ".join(text.split())


def _tokens(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)  # The same tokens, sooner.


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


def _respelled(draft: Draft, language: str) -> str:
    strip_noise(draft)
    if not draft.text.isascii():
        draft.replace(_INVISIBLE, "")
        draft.replace(_APOSTROPHE, "'")
        draft.replace(_SIGN, " ")
        draft.normalize()
        draft.replace(_HYPHEN, "-")
        draft.replace(_DOTTED_I, "i")  # The one letter that `lower` would lengthen.
        segment(draft, language)
    if language == "tr":
        draft.replace(_DOTLESS_I, "ı")
    draft.replace(_BROKEN_WORD, "")
    draft.text = draft.text.lower()
    return draft.text


def _checked(tokens: list[str]) -> list[str]:
    listed = [None] if isinstance(tokens, str) or not hasattr(tokens, "__iter__") else list(tokens)
    words = [token for token in listed if isinstance(token, str)]
    if len(words) < len(listed):
        raise InputTypeError(f"The tokenizer must return a list of strings, but returned {tokens!r:.80}.")
    return words
