"""Reading documents through their topics."""

from collections import Counter, deque

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.inputs import AnyDocuments
from topoi.editing.merging import topic_number
from topoi.engine import matrices
from topoi.explore.scored_corpus import View, column_of
from topoi.metrics.ranking import largest
from topoi.models.base import TopicModel
from topoi.text.noise.markup import without_entities
from topoi.text.passages import split_passages

PASSAGE_WORDS = 60
CONTEXT = 80  # In characters.
SHORT_DOCUMENT = 20  # Words. A document of this length counts half as typical, since a few words prove little.
MAIN_WORDS = 25
MOST_USES = 3  # Of one word in a document. More are a sign of a list.
CANDIDATES = 1000
LEAST_SENSE = 0.05
NEAR_COPY = 0.8  # Of the words in two documents, the part that both have.
ECHO = 0.5  # Of the shorter one's distinct words. A reply that quotes so much comes last.
RECENT = 20  # Copies score alike, so a row is compared only with so many before it.


def typical_documents(model: TopicModel, documents: AnyDocuments | View, topic: int | str, n: int = 5) -> pd.DataFrame:
    """The documents that best stand for a topic, each with the passage that shows it best."""
    view = View.of(model, documents)
    number = topic_number(model, topic)
    rows = typical_rows(view, number, checks.whole_number("n", n, 1))
    passages = [best_passage(view, row, telling_words(view, number)) for row in rows]
    return view.table(rows, share=view.doc_topic[rows, number], passage=passages).drop(columns="topic")


def annotate(model: TopicModel, text: str) -> pd.DataFrame:
    """Each known word of a text: `text[start:stop]`, the model's `word`, and its likeliest `topic`.

    A word of the background has none.
    """
    view = View.of(model, [text])
    words = view.words_of([text], locate=True)
    assert words.spans is not None
    passage_starts = np.cumsum([0, *map(len, view.corpus.texts or [])])
    rows = np.searchsorted(passage_starts, words.spans[:, 0], "right") - 1
    weights = responsibilities(view, rows, words.tokens)
    table = pd.DataFrame(words.spans, columns=["start", "stop"])
    topics = pd.Series(weights.argmax(axis=1), dtype="Int64")
    return table.assign(word=words[0], topic=topics.mask(topics == model.n_topics_), probability=weights.max(axis=1))


def senses(model: TopicModel, documents: AnyDocuments | View, word: str, n_examples: int = 3) -> pd.DataFrame:
    """The topics that hold a twentieth or more of a word's uses, each with examples in context."""
    view = View.of(model, documents)
    column = column_of(model, word)
    uses = view.corpus.counts[:, column].tocoo()
    n_examples = checks.whole_number("n_examples", n_examples, 1)
    weights = responsibilities(view, uses.row, np.full(uses.nnz, column))[:, : model.n_topics_]
    shares = uses.data @ weights / max(uses.data.sum(), 1e-300)
    found = []
    evidence = _evidence(view)[uses.row]
    for topic in largest(shares, int(np.sum(shares >= LEAST_SENSE))):
        clearest = weights[:, topic] * view.shares[uses.row, topic] * evidence
        for row in _best_distinct(view, uses.row, clearest, n_examples):
            example = view.corpus.ids[row], _in_context(view, row, column)
            found.append((topic, model.topic_names_[topic], shares[topic], *example))
    return pd.DataFrame(found, columns=["topic", "name", "share", "id", "passage"])


def responsibilities(view: View, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """p(z | d, w), for each pair of a row and a column. Any background is the last topic."""
    joint = view.joint(rows, columns) + 1e-300
    return joint / joint.sum(axis=1, keepdims=True)


def typical_rows(view: View, topic: int, n: int) -> np.ndarray:
    """Those with much of the topic and many of its main words. By share alone, lists of its rare words would win."""
    own = view.topic_word[topic]
    main = largest(own * np.sqrt(own / (view.word_probabilities + 1e-300)), MAIN_WORDS)
    codes = view.decided.codes
    may_be = view.usable if codes is None else view.usable & np.isin(codes, [NO_TOPIC, topic])
    rows = largest(np.where(may_be, view.shares[:, topic] * _evidence(view), -1), max(CANDIDATES, 10 * n))
    rows = rows[may_be[rows]]
    uses = np.minimum(matrices.rows_at(view.corpus.counts, rows)[:, main].toarray(), MOST_USES)
    lengths = view.corpus.lengths[rows] + (0 if view.corpus.n_unknown is None else view.corpus.n_unknown[rows])
    overlap = (np.sqrt(uses) @ np.sqrt(own[main]) + 1e-9) / np.sqrt(lengths + 2 * SHORT_DOCUMENT)
    return _best_distinct(view, rows, view.shares[rows, topic] * overlap, n)


def telling_words(view: View, topic: int) -> np.ndarray:
    """For each word, how strongly it speaks for the topic: p(z | w), tempered for words that are rare in it."""
    own = view.topic_word[topic]
    return own / (view.word_probabilities + 1e-300) * own**0.25


def best_passage(view: View, row: int, word_scores: np.ndarray, n_words: int = PASSAGE_WORDS) -> str:
    """The passage of a document whose distinct words score highest."""
    passages = split_passages(without_entities(view.corpus._text_of(row)), n_words)
    if len(passages) > 1 and view.corpus.texts is not None:
        has_word = view.words_of(passages).counts() > 0
        return passages[np.argmax(has_word @ word_scores)].strip()
    return passages[0].strip()


def _best_distinct(view: View, rows: np.ndarray, scores: np.ndarray, n: int) -> np.ndarray:
    """Up to `n` rows by falling score. Near copies are passed over, but not for a row that scores far worse."""
    best = largest(scores, 10 * n)
    least_score = scores[best[:n]].min(initial=np.inf) / 2
    rows = rows[best[scores[best] >= least_score]]
    kept: list[int] = []
    echoes: list[int] = []
    recent: deque[Counter[int]] = deque(maxlen=RECENT)
    for row in rows:
        counts = matrices.rows_of(view.corpus.counts, row, row + 1)
        own: Counter[int] = Counter(dict(zip(counts.indices.tolist(), counts.data.tolist(), strict=True)))
        if any((own & other).total() > NEAR_COPY * sum((own | other).values()) for other in recent):
            continue
        is_echo = any(len(own & other) > ECHO * min(len(own), len(other)) for other in recent)
        (echoes if is_echo else kept).append(row)
        recent.append(own)
        if len(kept) == n:
            break
    return np.array([*kept, *echoes][:n], int)


def _evidence(view: View) -> np.ndarray:
    return view.corpus.lengths / (view.corpus.lengths + SHORT_DOCUMENT)


def _in_context(view: View, row: int, column: int) -> str:
    text = best_passage(view, row, np.arange(len(view.model.vocabulary_)) == column)
    words = view.words_of([text], locate=True) if view.corpus.texts is not None else None
    if words is not None and words.spans is not None and column in words.tokens:
        start, stop = words.spans[np.argmax(words.tokens == column)]
        starts, stops = words.spans.T  # The cuts fall at the edges of words.
        start = starts[starts >= start - CONTEXT].min() if start > CONTEXT else 0
        stop = stops[stops <= stop + CONTEXT].max() if stop + CONTEXT < len(text) else len(text)
        text = ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
    return " ".join(text.split())
