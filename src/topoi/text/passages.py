"""Cutting long texts into passages."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice
from statistics import fmean

from topoi.text.languages.word_boundaries import HAN, KANA

MOST_DOCUMENTS = 1000  # With more, whole documents say enough about which words go together.
LONG_DOCUMENT = 1000  # Words, before cleaning.
USUAL_PASSAGE = 200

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


def passage_words_for(texts: Iterable[str]) -> int | None:
    """A length to cut at, if the texts are so few and long that each would be a mix of nearly all topics."""
    few = list(islice(texts, MOST_DOCUMENTS + 1))
    if len(few) > MOST_DOCUMENTS:
        return None
    # Counting stops where a text is long beyond doubt.
    lengths = [len(list(islice(_WORD.finditer(text), 4 * LONG_DOCUMENT))) for text in few if text.strip()]
    return USUAL_PASSAGE if lengths and fmean(lengths) >= LONG_DOCUMENT else None
