"""Reading documents through their topics."""

from typing import Any

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.view import View, column_of
from topoi.measures.ranking import largest
from topoi.models.base import TopicModel
from topoi.models.editing import topic_number
from topoi.text.passages import split_passages

PASSAGE_WORDS, CONTEXT = 60, 80  # The latter in characters.
SHORT_DOCUMENT = 20  # Words. A document of this length counts half as typical, since a few words prove little.
LEAST_SENSE = 0.05


def typical_documents(model: TopicModel, documents: Any, topic: int | str, n: int = 5) -> pd.DataFrame:
    """The documents that are most about a topic, each with the passage that shows it best."""
    view, number = View.of(model, documents), topic_number(model, topic)
    rows = typical_rows(view, number, checks.whole_number("n", n, 1))
    passages = [best_passage(view, row, telling_words(view, number)) for row in rows]
    return view.table(rows, share=view.doc_topic[rows, number], passage=passages).drop(columns="topic")


def annotate(model: TopicModel, text: str) -> pd.DataFrame:
    """Each known word of a text: `text[start:stop]`, the model's `word`, and its likeliest `topic`."""
    view = View.of(model, [text])
    words = view.words_of([text], locate=True)
    assert words.spans is not None
    passage_starts = np.cumsum([0, *map(len, view.corpus.texts or [])])
    weights = responsibilities(view, np.searchsorted(passage_starts, words.spans[:, 0], "right") - 1, words.tokens)
    table = pd.DataFrame(words.spans, columns=["start", "stop"])
    return table.assign(word=words[0], topic=weights.argmax(axis=1), probability=weights.max(axis=1))


def senses(model: TopicModel, documents: Any, word: str, n_examples: int = 3) -> pd.DataFrame:
    """The topics that hold a twentieth or more of a word's uses, each with examples in context."""
    view, column = View.of(model, documents), column_of(model, word)
    uses = view.corpus.counts[:, column].tocoo()
    weights = responsibilities(view, uses.row, np.full(uses.nnz, column))
    shares, found = uses.data @ weights / max(uses.data.sum(), 1e-300), []
    for topic in largest(shares, int(np.sum(shares >= LEAST_SENSE))):
        clearest = weights[:, topic] * view.shares[uses.row, topic] * _evidence(view)[uses.row]
        for row in uses.row[largest(clearest, checks.whole_number("n_examples", n_examples, 1))]:
            example = view.corpus.ids[row], _in_context(view, row, column)
            found.append((topic, model.topic_names_[topic], shares[topic], *example))
    return pd.DataFrame(found, columns=["topic", "name", "share", "id", "passage"])


def responsibilities(view: View, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """p(z | d, w), for each pair of a row and a column."""
    joint = view.shares[rows] * view.topic_word[:, columns].T + 1e-300
    return joint / joint.sum(axis=1, keepdims=True)


def typical_rows(view: View, topic: int, n: int) -> np.ndarray:
    """Copies of a document are passed over."""
    rows = largest(view.shares[:, topic] * _evidence(view), 10 * n)
    distinct = {view.corpus.counts[row].indices.tobytes(): row for row in rows[view.usable[rows]][::-1]}
    return rows[np.isin(rows, list(distinct.values()))][:n]


def telling_words(view: View, topic: int) -> np.ndarray:
    """For each word, how strongly it speaks for the topic: p(z | w), tempered for words that are rare in it."""
    own = view.topic_word[topic]
    return own / (view.model.topic_shares_ @ view.topic_word + 1e-300) * own**0.25


def best_passage(view: View, row: int, word_scores: np.ndarray, n_words: int = PASSAGE_WORDS) -> str:
    """The passage of a document whose distinct words score highest."""
    passages = split_passages(view.text_of(row), n_words)
    if len(passages) > 1 and view.corpus.texts is not None:
        return passages[np.argmax((view.words_of(passages).counts() > 0) @ word_scores)].strip()
    return passages[0].strip()


def _evidence(view: View) -> np.ndarray:
    return view.corpus.lengths / (view.corpus.lengths + SHORT_DOCUMENT)


def _in_context(view: View, row: int, column: int) -> str:
    text = best_passage(view, row, np.arange(len(view.model.vocabulary_)) == column)
    words = view.words_of([text], locate=True) if view.corpus.texts is not None else None
    if words is not None and words.spans is not None and column in words.tokens:
        start, stop = words.spans[np.argmax(words.tokens == column)]
        start, stop = max(start - CONTEXT, 0), stop + CONTEXT
        text = ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
    return " ".join(text.split())
