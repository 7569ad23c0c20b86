"""A sample of a corpus's text, of bounded size, in which every topic has its part."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from topoi.corpus.corpus import Corpus

MOST_ROWS = 50_000  # That the sample is drawn from.
ROWS_FOR_TOPIC = 150
FEWEST_ROWS = 2000  # A few topics get more rows each.
WORDS_FOR_TOPIC = 2000  # Of those that the model counts.
FEWEST_WORDS = 30_000
MOST_WORDS = 300_000
TOPICS_AT_ONCE = 64
WINDOW = 600  # Characters. A long text gives evenly spaced windows.


@dataclass(frozen=True)
class TextSample:
    texts: list[str]
    sources: np.ndarray  # The passages of a document have one number.
    shares: np.ndarray  # Texts x topics.
    places: np.ndarray  # Each text's row in the shares that were given.

    @classmethod
    def of(cls, corpus: Corpus, rows: np.ndarray, shares: np.ndarray, topics: list[int]) -> Self:
        """For these topics, from these rows of the corpus, which have these shares. Copies of a document count once."""
        assert corpus.texts is not None
        # In the order of their hashes, rows are shuffled in a way that does not depend on the order of the input.
        _, originals = np.unique(corpus.document_hashes[rows], return_index=True)
        pool = originals[corpus.lengths[rows[originals]] > 0][:MOST_ROWS]
        places = pool[_drawn(shares, pool, topics, max(ROWS_FOR_TOPIC, FEWEST_ROWS // len(topics)))]
        rows = rows[places]
        lengths = corpus.lengths[rows]
        budget = int(np.clip(WORDS_FOR_TOPIC * len(topics), FEWEST_WORDS, MOST_WORDS))
        fractions = _allowance(lengths, budget) / lengths
        excerpts = [_excerpt(corpus.texts[row], part) for row, part in zip(rows.tolist(), fractions, strict=True)]
        return cls(excerpts, corpus.source_numbers[rows], np.maximum(shares[places], 0), places)


def _drawn(shares: np.ndarray, pool: np.ndarray, topics: list[int], n_rows: int) -> np.ndarray:
    """A mask of so many of the pool's rows for each topic, drawn with the square of its share as their weight."""
    if len(pool) <= n_rows:
        return np.ones(len(pool), bool)
    waits = np.random.default_rng(0).exponential(size=len(pool))
    is_drawn = np.zeros(len(pool), bool)
    for first in range(0, len(topics), TOPICS_AT_ONCE):
        for own in shares[pool[:, None], topics[first : first + TOPICS_AT_ONCE]].T:
            is_drawn[np.argpartition(-(np.maximum(own, 0) ** 2) / waits, n_rows)[:n_rows]] = True
    return is_drawn


def _allowance(lengths: np.ndarray, budget: int) -> float:
    """The length at which to cut the longer texts, so that all fit in the budget."""
    lengths = np.sort(lengths)
    left = budget - (np.cumsum(lengths) - lengths)
    return float((left / np.arange(len(lengths), 0, -1)).max(initial=1))


def _excerpt(text: str, fraction: float) -> str:
    if fraction >= 1:
        return text
    longest = int(fraction * len(text))
    n_windows = max(longest // WINDOW, 1)
    starts = (window * len(text) // n_windows for window in range(n_windows))
    return "\n;\n".join(_whole_words(text, start, start + longest // n_windows) for start in starts)


def _whole_words(text: str, start: int, stop: int) -> str:
    """Half of a word or of an address is neither. Text with no spaces is cut anywhere."""
    window = text[start:stop]
    first = window.find(" ") + 1 if start else 0
    last = window.rfind(" ")
    return window[first:last] if last - first > len(window) // 2 else window
