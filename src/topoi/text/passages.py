"""Cutting long texts into passages."""

import re
from bisect import bisect_left

from topoi.text.segmenting import HAN, KANA

_WORD = re.compile(rf"[{HAN}{KANA}]{{1,2}}|[\u0e01-\u0e4e]{{1,4}}|[^\s{HAN}{KANA}\u0e01-\u0e4e]++")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]?\s++|[。！？][”’]?\s*+|\n\s*\n\s*+""")


def split_passages(text: str, n_words: int) -> list[str]:
    """Pieces of about `n_words` that add up to `text`, cut between sentences where any end nearby."""
    words = [word.start() for word in _WORD.finditer(text)]
    n_passages = round(len(words) / n_words)
    slack = n_words // 3
    cuts = [0]
    for passage in range(1, n_passages):
        ideal = len(words) * passage // n_passages
        ends = [end.end() for end in _SENTENCE_END.finditer(text, words[ideal - slack], words[ideal + slack])]
        cuts.append(min(ends, key=lambda end: abs(bisect_left(words, end) - ideal), default=words[ideal]))
    return [text[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(text)], strict=True)]
