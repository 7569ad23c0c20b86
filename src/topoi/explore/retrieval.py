"""Finding documents: like another, in a cluster, or for a query."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from topoi import checks
from topoi.core import inference
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.core.tables import with_index
from topoi.errors import InputError
from topoi.explore.passages import best_passage
from topoi.explore.scored_corpus import ScoredCorpus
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
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    *,
    id: Id | None = None,
    text: str | None = None,
    n: int = 10,
) -> pd.DataFrame:
    """Find the documents that are most like one of them, or like a new text.

    Similarity is 0.7 of the cosine of two documents' weighted words, plus 0.3 of the cosine of the square roots of
    their shares. If the model has embeddings, that sum weighs 0.3 and the cosine of the embeddings weighs 0.7.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        id: The id of the document to compare the others with.
        text: A new text, in place of `id`.
        n: The most documents to list.

    Returns:
        A row for each document, the most similar first, with its `id`, its own `topic`, and its `similarity`, which
        is 1 for a copy.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> texts = ["The battery drains.", "The parcel was late.", "The agent was rude."]
        >>> table = explore.similar_documents(model, texts, text="A late delivery.", n=1)
        >>> [texts[number] for number in table["id"]]
        ['The parcel was late.']
    """
    require_model(model)
    checks.require((id is None) != (text is None), "Give either the id of a document or a text.")
    scored = ScoredCorpus.of(model, documents)
    own = [] if id is None else [scored.row_of(id)]
    counts = scored.corpus.counts[own] if own else sparse.csr_matrix(model.corpus_of([text]).counts.sum(axis=0))
    embedding = scored.embedding_of(text) if text is not None else _at(scored.embeddings, own)
    checks.require(
        counts.nnz > 0 or embedding is not None, "That document has no words that the model knows. Give another."
    )
    shares = (
        scored.doc_topic[own]
        if own
        else inference.shares_of(model, counts, pd.DataFrame(index=[0]), None, embedding).topics
    )
    similarities = next(_similarities(scored, counts, shares, embedding))[0]
    similarities[own] = -np.inf
    rows = _best(similarities, n)
    return scored.table(rows, similarity=similarities[rows])


def neighbours(model: TopicModel, documents: AnyDocuments | ScoredCorpus, n: int = 10) -> pd.DataFrame:
    """Find the most similar documents of every document, by the measure of `similar_documents`.

    The time grows with the square of the number of documents. The memory does not.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        n: The most neighbours for each document.

    Returns:
        A row for each pair: a document's `id`, the id of its `neighbour`, and their `similarity`. A document's nearest
        neighbour comes first. Documents with no words are left out.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> texts = ["The battery drains.", "The parcel was late.", "A weak battery.", "A late delivery."]
        >>> table = explore.neighbours(model, texts, n=1)
        >>> dict(zip(table["id"], table["neighbour"]))
        {0: 2, 1: 3, 2: 0, 3: 1}
    """
    scored = ScoredCorpus.of(model, documents)
    ids = scored.corpus.ids
    found = []
    usable = np.flatnonzero(scored.usable)
    embeddings = _at(scored.embeddings, usable)
    parts = _similarities(scored, scored.corpus.counts[usable], scored.doc_topic[usable], embeddings)
    for row, similarities in zip(usable, (row for part in parts for row in part), strict=True):
        similarities[row] = -np.inf
        found += [(ids[row], ids[other], similarities[other]) for other in _best(similarities, n)]
    return pd.DataFrame(found, columns=["id", "neighbour", "similarity"])


def clusters(
    model: TopicModel, documents: AnyDocuments | ScoredCorpus, n_clusters: int, *, random_state: int = 0
) -> pd.DataFrame:
    """Cluster documents by their mix of topics, with k-means on the square roots of their shares.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        n_clusters: The number of clusters.
        random_state: The seed of k-means.

    Returns:
        A row for each document, under the index of any data frame that was given, with its `id` and its `cluster`.
        Cluster 0 is the largest. A document with no words has none.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> texts = ["The battery drains.", "The parcel was late.", "A late delivery.", ""]
        >>> table = explore.clusters(model, texts, 2)
        >>> table["cluster"].tolist()
        [1, 0, 0, <NA>]
    """
    from sklearn.cluster import KMeans  # Slow to import, and seldom needed.

    scored = ScoredCorpus.of(model, documents)
    checks.require(checks.whole_number("n_clusters", n_clusters, 1) <= scored.usable.sum(), "Ask for fewer clusters.")
    with threadpool_limits(1):  # The sums of k-means depend on the number of threads.
        k_means = KMeans(n_clusters, n_init=3, random_state=random_state)
        labels = k_means.fit_predict(_on_unit_sphere(scored.doc_topic[scored.usable]))
    largest_first = np.argsort(-np.bincount(labels), kind="stable")
    by_size = np.argsort(largest_first)[labels]
    numbers = pd.Series(by_size, np.flatnonzero(scored.usable), "Int64")
    table = pd.DataFrame({"id": scored.corpus.ids, "cluster": numbers}, range(len(scored.corpus)))
    return with_index(table, scored.corpus.index)


def search(model: TopicModel, documents: AnyDocuments | ScoredCorpus, query: str, n: int = 10) -> pd.DataFrame:
    """Find the documents that best match a query, even if they use other words for the same thing.

    Documents are ranked by the likelihood of the query: 0.6 from their own smoothed words, and 0.4 from their topics.
    A model with an encoder ranks as `similar_documents` does instead.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        query: Some words. Without an encoder, the model must know one of them, and warns of those that it does not.
        n: The most documents to list.

    Returns:
        A row for each document, the best first, with its `id`, its own `topic`, and the `passage` that has most of
        the query's words. `score` is the log-likelihood of the query or, with an encoder, the similarity.

    References:
        Wei and Croft (2006). LDA-based document models for ad-hoc retrieval. SIGIR.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> texts = ["The battery drains.", "The courier was late.", "The agent was rude."]
        >>> table = explore.search(model, texts, "parcel", n=1)
        >>> table["passage"].tolist()
        ['The courier was late.']
    """
    scored = ScoredCorpus.of(model, documents)
    if scored.embedding_of(query) is not None:
        return _search_by_embedding(scored, query, n)
    words = scored.recipe.tokenize(query)
    matches = [_columns_with(word, model) for word in words]
    if not any(matches):
        raise InputError(f"The model knows no word of {query!r}. Try others.")
    if unknown := [word for word, columns in zip(words, matches, strict=True) if not columns]:
        warnings.warn(f"The model does not know these words: {', '.join(unknown)}.", stacklevel=2)
    smoothed = SmoothedDocuments(n_jobs=model.n_jobs).fit(scored.corpus)
    scores = np.where(scored.usable, 0, -np.inf)
    wanted = np.zeros(len(model.vocabulary_))
    for columns in filter(None, matches):
        seen = scored.corpus.counts[:, columns].sum(axis=1).A1 + smoothed.mu_ * smoothed.topic_word_[0, columns].sum()
        by_topics = scored.shares @ scored.topic_word[:, columns].sum(axis=1)
        if scored.background_shares is not None and model.background_ is not None:
            by_topics += scored.background_shares * (model.background_[columns].sum() - by_topics)
        by_words = WORDS_IN_SEARCH * seen / (scored.corpus.lengths + smoothed.mu_)
        scores += np.log(by_words + (1 - WORDS_IN_SEARCH) * by_topics)
        wanted[columns] = 1
    rows = _best(scores, n)
    return scored.table(rows, score=scores[rows], passage=[best_passage(scored, row, wanted) for row in rows])


def _search_by_embedding(scored: ScoredCorpus, query: str, n: int) -> pd.DataFrame:
    found = similar_documents(scored.model, scored, text=query, n=n).rename(columns={"similarity": "score"})
    wanted = (scored.model.corpus_of([query]).word_totals > 0).astype(float)
    return found.assign(passage=[best_passage(scored, scored.row_of(id), wanted) for id in found["id"]])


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
    scored: ScoredCorpus, counts: sparse.csr_matrix, doc_topic: np.ndarray, embeddings: np.ndarray | None
) -> Iterator[np.ndarray]:
    """Blocks of rows of the similarity between some documents and those of the corpus."""
    weights = tfidf.word_weights(scored.corpus.counts, "log-entropy")
    asked = tfidf.weighted(counts, "log-entropy", weights)
    known = tfidf.weighted(scored.corpus.counts, "log-entropy", weights)
    by_word = WORDS_IN_SIMILARITY * known.T.tocsr()
    by_topic = (1 - WORDS_IN_SIMILARITY) * _on_unit_sphere(scored.doc_topic).T
    unusable = np.flatnonzero(~scored.usable)
    step = max(1, CELLS_AT_ONCE // known.shape[0])
    for start in range(0, asked.shape[0], step):
        rows = slice(start, start + step)
        blend = _on_unit_sphere(doc_topic[rows]) @ by_topic
        blend += (asked[rows] @ by_word).toarray()
        if embeddings is not None and scored.embeddings is not None:
            blend = (1 - EMBEDDINGS_IN_BLEND) * blend + EMBEDDINGS_IN_BLEND * embeddings[rows] @ scored.embeddings.T
        blend[:, unusable] = -np.inf
        yield blend


def _on_unit_sphere(doc_topic: np.ndarray) -> np.ndarray:
    """The cosine of the square roots of shares compares them better than their own cosine does."""
    roots = np.sign(doc_topic) * np.sqrt(np.abs(doc_topic))
    return roots / np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-12)


def _best(scores: np.ndarray, n: int) -> np.ndarray:
    rows = largest(scores, checks.whole_number("n", n, 1))
    return rows[np.isfinite(scores[rows])]
