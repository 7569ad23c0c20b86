"""Finding documents: like another, in a cluster, or for a query."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from topoi import checks
from topoi.core import inference
from topoi.core.inputs import AnyDocuments
from topoi.core.tables import with_index
from topoi.errors import InputError
from topoi.explore.passages import best_passage
from topoi.explore.scored_corpus import View
from topoi.io.documents import Id
from topoi.metrics.ranking import largest
from topoi.models import tfidf
from topoi.models.base import TopicModel
from topoi.models.smoothed import SmoothedDocuments
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import keys_of

WORDS_IN_SIMILARITY = 0.7  # The rest is by topics.
WORDS_IN_SEARCH = 0.6
EMBEDDINGS_IN_BLEND = 0.7
CELLS_AT_ONCE = 500_000


def similar_documents(
    model: TopicModel, documents: AnyDocuments | View, *, id: Id | None = None, text: str | None = None, n: int = 10
) -> pd.DataFrame:
    """The documents most like the one with this `id`, or like a new `text`, by their words and their topics."""
    checks.require((id is None) != (text is None), "Give either the id of a document or a text.")
    view = View.of(model, documents)
    own = [] if id is None else [view.row_of(id)]
    counts = view.corpus.counts[own] if own else sparse.csr_matrix(model.corpus_of([text]).counts.sum(axis=0))
    embedding = view.embedding_of(text) if text is not None else _at(view.embeddings, own)
    checks.require(
        counts.nnz > 0 or embedding is not None, "That document has no words that the model knows. Give another."
    )
    shares = view.doc_topic[own] if own else model.shares_of(counts, pd.DataFrame(index=[0]), None, embedding).topics
    similarities = next(_similarities(view, counts, shares, embedding))[0]
    similarities[own] = -np.inf
    rows = _best(similarities, n)
    return view.table(rows, similarity=similarities[rows])


def neighbours(model: TopicModel, documents: AnyDocuments | View, n: int = 10) -> pd.DataFrame:
    """For every document, its `n` most similar. Time grows with the square of their number; memory does not."""
    view = View.of(model, documents)
    ids = view.corpus.ids
    found = []
    usable = np.flatnonzero(view.usable)
    parts = _similarities(view, view.corpus.counts[usable], view.doc_topic[usable], _at(view.embeddings, usable))
    for row, similarities in zip(usable, (row for part in parts for row in part), strict=True):
        similarities[row] = -np.inf
        found += [(ids[row], ids[other], similarities[other]) for other in _best(similarities, n)]
    return pd.DataFrame(found, columns=["id", "neighbour", "similarity"])


def clusters(model: TopicModel, documents: AnyDocuments | View, n_clusters: int, random_state: int = 0) -> pd.DataFrame:
    """Each document's cluster, by k-means on its topics. Cluster 0 is the largest."""
    from sklearn.cluster import KMeans  # Slow to import, and seldom needed.

    view = View.of(model, documents)
    checks.require(checks.whole_number("n_clusters", n_clusters, 1) <= view.usable.sum(), "Ask for fewer clusters.")
    with threadpool_limits(1):  # The sums of k-means depend on the number of threads.
        k_means = KMeans(n_clusters, n_init=3, random_state=random_state)
        labels = k_means.fit_predict(_points(view.doc_topic[view.usable]))
    largest_first = np.argsort(-np.bincount(labels), kind="stable")
    by_size = np.argsort(largest_first)[labels]
    numbers = pd.Series(by_size, np.flatnonzero(view.usable), "Int64")
    table = pd.DataFrame({"id": view.corpus.ids, "cluster": numbers}, range(len(view.corpus)))
    return with_index(table, view.corpus.index)


def search(model: TopicModel, documents: AnyDocuments | View, query: str, n: int = 10) -> pd.DataFrame:
    """Documents by the likelihood of the query under their smoothed words, blended with their topics.

    So a document can be found although it uses other words for the same thing (Wei and Croft, 2006). A model
    with an encoder ranks by similarity to the query instead.
    """
    view = View.of(model, documents)
    if view.embedding_of(query) is not None:
        return _search_by_meaning(view, query, n)
    words = view.recipe.tokenize(query)
    matches = [_columns_with(word, model) for word in words]
    if not any(matches):
        raise InputError(f"The model knows no word of {query!r}. Try others.")
    if unknown := [word for word, columns in zip(words, matches, strict=True) if not columns]:
        warnings.warn(f"The model does not know these words: {', '.join(unknown)}.", stacklevel=2)
    smoothed = SmoothedDocuments(n_jobs=model.n_jobs).fit(view.corpus)
    scores = np.where(view.usable, 0, -np.inf)
    wanted = np.zeros(len(model.vocabulary_))
    for columns in filter(None, matches):
        seen = view.corpus.counts[:, columns].sum(axis=1).A1 + smoothed.mu_ * smoothed.topic_word_[0, columns].sum()
        by_topics = view.shares @ view.topic_word[:, columns].sum(axis=1)
        if view.background_shares is not None and model.background_ is not None:
            by_topics += view.background_shares * (model.background_[columns].sum() - by_topics)
        by_words = WORDS_IN_SEARCH * seen / (view.corpus.lengths + smoothed.mu_)
        scores += np.log(by_words + (1 - WORDS_IN_SEARCH) * by_topics)
        wanted[columns] = 1
    rows = _best(scores, n)
    return view.table(rows, score=scores[rows], passage=[best_passage(view, row, wanted) for row in rows])


def _search_by_meaning(view: View, query: str, n: int) -> pd.DataFrame:
    found = similar_documents(view.model, view, text=query, n=n).rename(columns={"similarity": "score"})
    wanted = (view.model.corpus_of([query]).word_totals > 0).astype(float)
    return found.assign(passage=[best_passage(view, view.row_of(id), wanted) for id in found["id"]])


def _at(embeddings: np.ndarray | None, rows: np.ndarray | list[int]) -> np.ndarray | None:
    return None if embeddings is None else embeddings[rows]


def _columns_with(word: str, model: TopicModel) -> list[int]:
    """The word's own column, and those of the phrases that hold it."""
    own = [int(column) for column in inference.columns_of(model.fit_).of([word]) if column != DROP]
    if model.recipe_ is None:
        return own
    key, *keys = keys_of([word, *model.vocabulary_], model.recipe_)
    return own + [column for column, other in enumerate(keys) if other != key and f" {key} " in f" {other} "]


def _similarities(
    view: View, counts: sparse.csr_matrix, doc_topic: np.ndarray, embeddings: np.ndarray | None
) -> Iterator[np.ndarray]:
    """Blocks of rows of the similarity between some documents and those of the view."""
    weights = tfidf.word_weights(view.corpus.counts, "log-entropy")
    asked = tfidf.weighted(counts, "log-entropy", weights)
    known = tfidf.weighted(view.corpus.counts, "log-entropy", weights)
    by_word = WORDS_IN_SIMILARITY * known.T.tocsr()
    by_topic = (1 - WORDS_IN_SIMILARITY) * _points(view.doc_topic).T
    unusable = np.flatnonzero(~view.usable)
    step = max(1, CELLS_AT_ONCE // known.shape[0])
    for start in range(0, asked.shape[0], step):
        rows = slice(start, start + step)
        blend = _points(doc_topic[rows]) @ by_topic
        blend += (asked[rows] @ by_word).toarray()
        if embeddings is not None and view.embeddings is not None:
            blend = (1 - EMBEDDINGS_IN_BLEND) * blend + EMBEDDINGS_IN_BLEND * embeddings[rows] @ view.embeddings.T
        blend[:, unusable] = -np.inf
        yield blend


def _points(doc_topic: np.ndarray) -> np.ndarray:
    """On the unit sphere, where the cosine of square roots compares shares better than their own does."""
    roots = np.sign(doc_topic) * np.sqrt(np.abs(doc_topic))
    return roots / np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-12)


def _best(scores: np.ndarray, n: int) -> np.ndarray:
    rows = largest(scores, checks.whole_number("n", n, 1))
    return rows[np.isfinite(scores[rows])]
