"""Reading documents through their topics."""

from collections import Counter, deque

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.engine import matrices
from topoi.explore.scored_corpus import View, word_column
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
QUOTATION = 0.5  # Of the shorter one's distinct words. A reply that quotes so much comes last.
RECENT = 20  # Copies score alike, so a row is compared only with so many before it.


def typical_documents(model: TopicModel, documents: AnyDocuments | View, topic: int | str, n: int = 5) -> pd.DataFrame:
    """Find the documents to read in order to understand a topic.

    A typical document has a large share of the topic and many of its main words. Near copies are passed over, so there
    may be fewer than `n`. So are documents that a person coded as another topic.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        topic: The topic's number or name.
        n: The most documents to list.

    Returns:
        A row for each document, the most typical first, with its `id`, its `share` of the topic, and the `passage`
        of about 60 words that shows the topic best.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> battery = model.predict(["The battery drains."])[0]
        >>> table = explore.typical_documents(model, corpus, battery, n=2)
        >>> ["battery" in passage for passage in table["passage"]]
        [True, True]
    """
    scored = View.of(model, documents)
    number = topic_number(model, topic)
    rows = typical_rows(scored, number, checks.whole_number("n", n, 1))
    own = scored.topic_word[number]
    word_scores = own / (scored.word_probabilities + 1e-300) * own**0.25  # Lift, tempered for the topic's rare words.
    passages = [best_passage(scored, row, word_scores) for row in rows]
    return scored.table(rows, share=scored.doc_topic[rows, number], passage=passages).drop(columns="topic")


def annotate(model: TopicModel, text: str) -> pd.DataFrame:
    """Give each word of a text its topic, for example to colour the text.

    Args:
        model: A fitted model.
        text: One raw text. Its other words help to decide the topic of each word.

    Returns:
        A row for each word or phrase that the model knows, in the order of the text. Its columns are:

        - `start` and `stop`, so that `text[start:stop]` is the word as it was written;
        - `word`, its form in the model's vocabulary;
        - `topic`, its likeliest topic, which is missing if that is the background;
        - `probability`, that the word is from that topic, or from the background.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> table = explore.annotate(model, "My parcels were late, says the penguin.")
        >>> table[["start", "stop", "word"]]
           start  stop    word
        0      3    10  parcel
        1     16    20    late
    """
    scored = View.of(model, [text])
    words = scored.words_of([text], locate=True)
    assert words.spans is not None
    passage_starts = np.cumsum([0, *map(len, scored.corpus.texts or [])])
    rows = np.searchsorted(passage_starts, words.spans[:, 0], "right") - 1
    weights = _responsibilities(scored, rows, words.tokens)
    table = pd.DataFrame(words.spans, columns=["start", "stop"])
    topics = pd.Series(weights.argmax(axis=1), dtype="Int64")
    return table.assign(word=words[0], topic=topics.mask(topics == model.n_topics_), probability=weights.max(axis=1))


def senses(model: TopicModel, documents: AnyDocuments | View, word: str, n_examples: int = 3) -> pd.DataFrame:
    """Show the topics in which a word is used, each with examples in context.

    A word with several meanings, such as "bank", often has a topic for each. A topic is listed if it has 5% or more of
    the word's uses.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        word: A word or phrase that the model knows, in any of its forms.
        n_examples: The most examples for each topic. Near copies are passed over.

    Returns:
        A row for each example, with the `topic`, its `name`, its `share` of the word's uses, the document's `id`, and
        the `passage` around the word. The topic with most uses comes first.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.senses(model, corpus, "courier", n_examples=2)
        >>> table["passage"][0]
        '...courier...'
    """
    scored = View.of(model, documents)
    column = word_column(model, word)
    uses = scored.corpus.counts[:, column].tocoo()
    n_examples = checks.whole_number("n_examples", n_examples, 1)
    weights = _responsibilities(scored, uses.row, np.full(uses.nnz, column))[:, : model.n_topics_]
    shares = uses.data @ weights / max(uses.data.sum(), 1e-300)
    found = []
    length_weights = _length_weights(scored)[uses.row]
    for topic in largest(shares, int(np.sum(shares >= LEAST_SENSE))):
        clearest = weights[:, topic] * scored.shares[uses.row, topic] * length_weights
        for row in _best_distinct(scored, uses.row, clearest, n_examples):
            example = scored.corpus.ids[row], _in_context(scored, row, column)
            found.append((topic, model.topic_names_[topic], shares[topic], *example))
    return pd.DataFrame(found, columns=["topic", "name", "share", "id", "passage"])


def _responsibilities(scored: View, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """p(z | d, w), for each pair of a row and a column. Any background is the last topic."""
    joint = scored.joint(rows, columns) + 1e-300
    return joint / joint.sum(axis=1, keepdims=True)


def typical_rows(scored: View, topic: int, n: int) -> np.ndarray:
    """Those with much of the topic and many of its main words. By share alone, lists of its rare words would win."""
    own = scored.topic_word[topic]
    main = largest(own * np.sqrt(own / (scored.word_probabilities + 1e-300)), MAIN_WORDS)
    codes = scored.decided.codes
    may_be = scored.usable if codes is None else scored.usable & np.isin(codes, [NO_TOPIC, topic])
    rows = largest(np.where(may_be, scored.shares[:, topic] * _length_weights(scored), -1), max(CANDIDATES, 10 * n))
    rows = rows[may_be[rows]]
    uses = np.minimum(matrices.rows_at(scored.corpus.counts, rows)[:, main].toarray(), MOST_USES)
    lengths = scored.corpus.lengths[rows] + (0 if scored.corpus.n_unknown is None else scored.corpus.n_unknown[rows])
    overlap = (np.sqrt(uses) @ np.sqrt(own[main]) + 1e-9) / np.sqrt(lengths + 2 * SHORT_DOCUMENT)
    return _best_distinct(scored, rows, scored.shares[rows, topic] * overlap, n)


def best_passage(scored: View, row: int, word_scores: np.ndarray) -> str:
    """The passage of a document whose distinct words score highest."""
    passages = split_passages(without_entities(scored.corpus.text_of(row)), PASSAGE_WORDS)
    if len(passages) > 1 and scored.corpus.texts is not None:
        has_word = scored.words_of(passages).counts() > 0
        return passages[np.argmax(has_word @ word_scores)].strip()
    return passages[0].strip()


def _best_distinct(scored: View, rows: np.ndarray, scores: np.ndarray, n: int) -> np.ndarray:
    """Up to `n` rows by falling score. Near copies are passed over, but not for a row that scores far worse."""
    best = largest(scores, 10 * n)
    least_score = scores[best[:n]].min(initial=np.inf) / 2
    rows = rows[best[scores[best] >= least_score]]
    kept: list[int] = []
    quoting: list[int] = []
    recent: deque[Counter[int]] = deque(maxlen=RECENT)
    for row in rows:
        counts = matrices.rows_of(scored.corpus.counts, row, row + 1)
        own: Counter[int] = Counter(dict(zip(counts.indices.tolist(), counts.data.tolist(), strict=True)))
        if any((own & other).total() > NEAR_COPY * sum((own | other).values()) for other in recent):
            continue
        is_quoting = any(len(own & other) > QUOTATION * min(len(own), len(other)) for other in recent)
        (quoting if is_quoting else kept).append(row)
        recent.append(own)
        if len(kept) == n:
            break
    return np.array([*kept, *quoting][:n], int)


def _length_weights(scored: View) -> np.ndarray:
    return scored.corpus.lengths / (scored.corpus.lengths + SHORT_DOCUMENT)


def _in_context(scored: View, row: int, column: int) -> str:
    text = best_passage(scored, row, np.arange(len(scored.model.vocabulary_)) == column)
    words = scored.words_of([text], locate=True) if scored.corpus.texts is not None else None
    if words is not None and words.spans is not None and column in words.tokens:
        start, stop = words.spans[np.argmax(words.tokens == column)]
        starts, stops = words.spans.T  # The cuts fall at the edges of words.
        start = starts[starts >= start - CONTEXT].min() if start > CONTEXT else 0
        stop = stops[stops <= stop + CONTEXT].max() if stop + CONTEXT < len(text) else len(text)
        text = ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
    return " ".join(text.split())
