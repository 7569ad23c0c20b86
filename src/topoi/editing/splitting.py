"""Splitting one topic into parts, and leaving the others as they are."""

from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering import k_means
from topoi.clustering.document_prior import TopicRegression, WordWeights
from topoi.clustering.graph import Neighbourhoods, sample_rows
from topoi.core import inference, topic_names, training
from topoi.core.decisions.codes import Code
from topoi.core.decisions.edit_log import SplitTopic
from topoi.core.estimator import threads_of, with_fit
from topoi.core.fit import Fit
from topoi.core.inputs import AnyDocuments
from topoi.core.merges_and_splits import Split
from topoi.core.tables import largest_topics
from topoi.core.topic_names import topic_number
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.corpus.identity import NOT_FOUND, positions
from topoi.editing.merging import require_additive
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.errors import InputError
from topoi.models.base import Model

LEAST_SHARE = 0.25  # Of the documents that a split is learned from, unless it is their largest topic.
LEAST_PART = 0.04  # Of the parts' mean number of documents.
MOST_TRIES = 3
SMOOTHING = 0.1


def split_topic(model: Model, documents: AnyDocuments, topic: int | str, n: int = 2) -> Model:
    """Split a topic that covers several subjects, and leave the other topics as they are.

    The topic's documents are clustered by their words. A document's shares of the parts add up to its share of the
    topic. A split that would leave a part with almost no documents is refused.

    Args:
        model: A fitted model of any kind but LSA. It is not changed.
        documents: The model's training documents, in any order.
        topic: The topic's number or name.
        n: The number of parts.

    Returns:
        A new model. The largest part keeps the topic's number, and the others come after the last topic. Its
        `parents_` names the topic that each came from.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.name_topics(topoi.LDA(2).fit(corpus), {0: "Too broad"})
        >>> topoi.split_topic(model, corpus, "Too broad").parents_
        [['Too broad'], [], ['Too broad']]
    """
    require_additive(model, "Split")
    fit = model.fit_
    number = topic_number(model, topic)
    checks.whole_number("n", n, 2)
    corpus = model.corpus_of(documents)
    batch = training.batch_of(corpus, None, inference.embeddings_of(model, corpus))
    rows_in_corpus = np.arange(len(corpus))
    if not fit.is_of(corpus):
        rows_in_corpus = _training_rows(fit, corpus)
        batch = batch[rows_in_corpus]
    with threads_of(model) as threads:
        split = _split(fit, batch, number, n, threads)

    shares = np.empty((len(batch), len(fit.topics) + n - 1), fit.training.shares.dtype)
    word_counts = np.zeros((batch.n_words, n))
    parts = [number, *range(len(fit.topics), shares.shape[1])]
    for rows, counts in matrices.parts_of(batch.counts):
        shares[rows] = split.applied(fit.training.shares[rows], batch[rows])
        word_counts += counts.T @ shares[rows][:, parts]
    topics = _divided(fit.topics, parts, word_counts)
    largest_part = np.array(parts, np.uint16)[shares[:, parts].argmax(axis=1)]
    if fit.topics.token_topics is not None:
        topics = replace(topics, token_topics=_token_topics(fit.topics, number, n, largest_part, batch))

    notes = [*fit.notes, *[fit.notes[number]] * (n - 1)]
    for place, part in enumerate(parts):
        notes[part] = fit.notes[number].part(place, n)
    after = replace(
        fit,
        topics=topics,
        edited=fit.after(split),
        notes=notes,
        training=replace(fit.training, shares=shares),
        record=[*fit.record, SplitTopic(number, int(n), parts)],
        changes=None,
        themes=fit.themes and fit.themes.following(np.array([*range(len(fit.topics)), *[number] * (n - 1)])),
    )
    with threads_of(model) as threads:
        after = topic_names.renewed(after, corpus, batch.embeddings, threads, parts, rows_in_corpus)
    return with_fit(model, after.with_codes(_codes(after, parts)))


def _training_rows(fit: Fit, corpus: Corpus) -> np.ndarray:
    """Where each training document is in a corpus that has them all, in any order."""
    digests = fit.training.digests
    if digests is None:
        raise InputError("This older model needs its training documents in their first order. Give those, or refit it.")
    rows = positions(digests["row"], corpus.digests)
    if (rows == NOT_FOUND).any():
        raise InputError("These are not the documents that the model was fitted on. Give those, or refit it first.")
    return rows


def _codes(fit: Fit, parts: list[int]) -> list[Code]:
    """A code of the topic goes to the part that has most of its document, or to the first if that is not here."""
    placed = fit.codes_in_training()
    codes = []
    for code, row in placed.present():
        rows = placed.roster.rows_from(row, code.document.is_passage)
        sizes = (fit.training.lengths[rows] + 1e-9) @ fit.training.shares[rows][:, parts]
        codes.append(replace(code, topic=parts[sizes.argmax()]) if code.topic == parts[0] else code)
    return [*codes, *placed.absent()]


def _split(fit: Fit, batch: Batch, topic: int, n_parts: int, threads: Threads) -> Split:
    """A few odd documents may lie far from the rest and make no topic. The rest are then grouped without them."""
    shares = fit.training.shares
    rows = np.flatnonzero((shares[:, topic] >= LEAST_SHARE) | (shares.argmax(axis=1) == topic))
    rows = rows[sample_rows(batch[rows])]
    parts = [topic, *range(len(fit.topics), len(fit.topics) + n_parts - 1)]
    for _ in range(MOST_TRIES):
        predictor, groups = _predictor(fit, batch[rows], topic, n_parts, threads)
        split = Split(topic, predictor)
        largest = largest_topics(split.applied(shares[rows], batch[rows]))
        n_documents = np.bincount(largest, minlength=parts[-1] + 1)[parts]
        is_odd = n_documents <= LEAST_PART * n_documents.mean()
        if not is_odd.any():
            return split
        rows = rows[~is_odd[groups]]
    raise InputError(
        f"One of {n_parts} parts of topic {topic} would have next to no documents. "
        "Ask for fewer parts, or split another topic."
    )


def _predictor(
    fit: Fit, sample: Batch, topic: int, n_parts: int, threads: Threads
) -> tuple[TopicRegression, np.ndarray]:
    """Groups the topic's documents by its own words in them, the largest group first. Also returns each one's group."""
    too_few = InputError(f"Topic {topic} has too few different documents for {n_parts} parts. Split a larger one.")
    if len(sample) < 2 * n_parts:
        raise too_few
    whole = fit.topics.with_background()
    relevance = whole.shares[topic] * whole.topic_word[topic] / (whole.shares @ whole.topic_word + 1e-300)
    word_weights = WordWeights((WordWeights.of(sample).rarities * np.sqrt(relevance)).astype(np.float32))
    points = Neighbourhoods.of(sample, n_parts, threads, word_weights).points()
    memberships = k_means.memberships(points, n_parts, threads)
    if memberships.shape[1] < n_parts:
        raise too_few
    memberships = memberships[:, np.argsort(-sample.lengths @ memberships, kind="stable")]
    return TopicRegression.trained(sample, memberships, threads, word_weights=word_weights), memberships.argmax(axis=1)


def _divided(topics: Topics, parts: list[int], word_counts: np.ndarray) -> Topics:
    """Each of the topic's words goes to the parts as their documents use it."""
    topic = parts[0]
    usual = normalize(word_counts.sum(axis=0, keepdims=True), "l1")
    joint = normalize(word_counts + SMOOTHING * usual, "l1").T * topics.topic_word[topic]
    members = np.eye(parts[-1] + 1, len(topics))
    members[parts, topic] = joint.sum(axis=1) / joint.sum()
    topic_word = np.pad(topics.topic_word, [(0, len(parts) - 1), (0, 0)])
    topic_word[parts] = normalize(joint, "l1")
    prior = topics.prior and topics.prior.merged(members)
    return replace(topics, topic_word=topic_word, shares=members @ topics.shares, prior=prior)


def _token_topics(topics: Topics, topic: int, n_parts: int, largest_part: np.ndarray, batch: Batch) -> np.ndarray:
    assert topics.token_topics is not None
    tokens = np.where(topics.token_topics == topic, np.repeat(largest_part, batch.lengths), topics.token_topics)
    tokens[topics.token_topics == len(topics)] += n_parts - 1  # Any background stays last.
    return tokens
