"""A text that is normalized step by step, with or without each character's offsets in the original."""

import re
import unicodedata
from collections.abc import Callable, Iterable

Replacement = str | Callable[[re.Match[str]], str]
Span = tuple[int, int]
Edit = tuple[int, int, str]  # A start, a stop, and what takes their place.

# `\w` lacks the combining marks, with which many scripts write their vowels.
MARKS = "".join(chr(code) for code in range(0x10000) if unicodedata.category(chr(code))[0] == "M")
_JOINS_BACKWARDS = f"{MARKS}\u1160-\u11ff\u314f-\u3163\uff9e\uff9f"  # Marks, and parts of Korean and kana syllables.
_CLUSTER = re.compile(rf".[{_JOINS_BACKWARDS}]++|[^\x00-\x7f]", re.DOTALL)


class TextBuffer:
    def __init__(self, text: str) -> None:
        self.text = text

    def replace(self, pattern: re.Pattern[str], replacement: Replacement) -> None:
        self.text = pattern.sub(replacement, self.text)

    def edit(self, edits: Iterable[Edit]) -> None:
        """Make edits that come in order and do not overlap."""
        pieces: list[str] = []
        done = 0
        for start, stop, new in edits:
            pieces += self.text[done:start], new
            done = stop
        self.text = "".join(pieces) + self.text[done:]

    def normalize(self) -> None:
        self.text = unicodedata.normalize("NFKC", self.text)


class AlignedBuffer(TextBuffer):
    """Character i stands for `original[starts[i] : stops[i]]`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.starts = list(range(len(text)))
        self.stops = list(range(1, len(text) + 1))

    def replace(self, pattern: re.Pattern[str], replacement: Replacement) -> None:
        matches = pattern.finditer(self.text)
        self.edit((*match.span(), replacement(match) if callable(replacement) else replacement) for match in matches)

    def edit(self, edits: Iterable[Edit]) -> None:
        edits = list(edits)
        starts: list[int] = []
        stops: list[int] = []
        done = 0
        for start, stop, new in edits:
            starts += self.starts[done:start]
            stops += self.stops[done:start]
            only_spaced = new.replace(" ", "") == self.text[start:stop]
            for character in new:
                position = min(start, stop - 1)
                starts.append(self.starts[position])
                stops.append(self.stops[position if only_spaced else stop - 1])
                if only_spaced and character != " ":
                    start += 1
            done = stop
        super().edit(edits)
        self.starts = starts + self.starts[done:]
        self.stops = stops + self.stops[done:]

    def normalize(self) -> None:
        self.replace(_CLUSTER, lambda cluster: unicodedata.normalize("NFKC", cluster[0]))
