"""The documents that a page quotes: each topic's most typical, and an even sample."""

import numpy as np

from topoi.explore import passages
from topoi.explore.view import View
from topoi.measures.ranking import largest
from topoi.report.page_data import Excerpt, Piece
from topoi.text.noise import without_entities

MOST_TYPICAL = 5
TYPICAL_IN_ALL = 600
N_SAMPLED = 400
EXCERPT_WORDS = 120
MOST_CHARACTERS = 1500
MOST_FIELDS = 6
FIELD_WIDTH = 80


def excerpts(view: View) -> tuple[list[Excerpt], list[list[int]]]:
    """The excerpts, and for each topic the positions of its typical ones among them."""
    chosen: list[tuple[int, str]] = []
    n_topics = view.model.n_topics_
    typical = []
    n_typical = int(np.clip(TYPICAL_IN_ALL // n_topics, 1, MOST_TYPICAL))
    for topic in range(n_topics):
        rows = passages.typical_rows(view, topic, n_typical)
        scores = passages.telling_words(view, topic)
        typical.append(list(range(len(chosen), len(chosen) + len(rows))))
        chosen += [(row, passages.best_passage(view, row, scores, EXCERPT_WORDS)) for row in rows]
    others = np.setdiff1d(even_sample(view, N_SAMPLED), [row for row, _ in chosen])
    chosen += [(row, without_entities(view.text_of(row))[:MOST_CHARACTERS].strip()) for row in others]

    rows = np.array([row for row, _ in chosen], int)
    texts = [text[:MOST_CHARACTERS] for _, text in chosen]
    fields = view.corpus.metadata.iloc[rows, :MOST_FIELDS].astype("str")
    documents: list[Excerpt] = [
        {
            "id": str(view.corpus.ids[row]),
            "length": round(float(view.corpus.lengths[row])),
            "shares": top_shares(view.shares[row]),
            "fields": [[name, value[:FIELD_WIDTH]] for name, value in fields.iloc[position].dropna().items()],
            "pieces": pieces,
            "whole": len(text) >= len(without_entities(view.text_of(row)).strip()),
        }
        for position, (row, text, pieces) in enumerate(zip(rows, texts, _pieces(view, rows, texts), strict=True))
    ]
    return documents, typical


def even_sample(view: View, n: int) -> np.ndarray:
    usable = np.flatnonzero(view.usable)
    return usable[np.linspace(0, len(usable) - 1, min(n, len(usable))).round().astype(int)]


def top_shares(shares: np.ndarray, n: int = 6) -> list[list[float]]:
    return [[int(topic), round(float(shares[topic]), 3)] for topic in largest(shares, n) if shares[topic] >= 0.005]


def _pieces(view: View, rows: np.ndarray, texts: list[str]) -> list[list[Piece]]:
    """Each text as plain strings, and `[string, topic, word]` for known words. So the page needs no offsets."""
    if view.corpus.texts is None:
        return [[text] for text in texts]
    words = view.words_of(texts, locate=True)
    result = []
    assert words.spans is not None
    for number, (row, text) in enumerate(zip(rows, texts, strict=True)):
        part = slice(*words.starts[number : number + 2])
        columns = words.tokens[part]
        done = 0
        topics = passages.responsibilities(view, np.full(len(columns), row), columns).argmax(axis=1)
        pieces: list[Piece] = []
        for (start, stop), topic, column in zip(words.spans[part].tolist(), topics.tolist(), columns, strict=True):
            if done <= start < stop:
                is_background = topic == view.model.n_topics_
                pieces += text[done:start], (text[start:stop], None if is_background else topic, words.words[column])
                done = stop
        result.append([*pieces, text[done:]])
    return result
