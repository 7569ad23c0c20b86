"""Splitting one topic into parts, and leaving the others as they are."""

from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.errors import InputError
from topoi.models import naming, preparing
from topoi.models.editing import Model, require_additive, topic_number
from topoi.models.edits import Note, Split
from topoi.models.fit import Fit, Topics
from topoi.models.inputs import AnyDocuments
from topoi.models.start import grouping
from topoi.models.start.neighbourhoods import Neighbourhoods, sample_rows
from topoi.models.start.places import Locator, WordWeights

LEAST_SHARE = 0.25  # Of the documents that a split is learned from, unless it is their largest topic.
SMOOTHING = 0.1


def split_topic(model: Model, corpus: AnyDocuments, topic: int | str, n: int = 2) -> Model:
    """A copy of the model in which a topic is `n` parts, whose shares add up to the topic's.

    The largest keeps its number, and the others come after the last topic. `corpus` is the model's training documents.
    """
    require_additive(model, "Split")
    fit = model.require_fitted()
    number = topic_number(model, topic)
    checks.whole_number("n", n, 2)
    documents = model.corpus_of(corpus)
    if not fit.is_of(documents):
        raise InputError("These are not the documents that the model was fitted on. Give those, or refit it first.")
    batch = preparing.batch_of(documents, fit.features, model.embeddings_of(documents))
    with model.threads() as threads:
        split = Split(number, _locator(fit, batch, number, n, threads))

    shares = np.empty((len(batch), len(fit.topics) + n - 1), fit.training.shares.dtype)
    word_counts = np.zeros((batch.n_words, n))
    parts = [number, *range(len(fit.topics), shares.shape[1])]
    for rows, counts in matrices.parts_of(batch.counts):
        shares[rows] = split.applied(fit.training.shares[rows], batch[rows])
        word_counts += counts.T @ shares[rows][:, parts]
    topics = _divided(fit.topics, parts, word_counts)
    largest_part = np.array(parts, np.uint16)[shares[:, parts].argmax(axis=1)]
    codes = fit.training.codes
    if codes is not None:
        codes = np.where(codes == number, largest_part, codes)
    if fit.topics.token_topics is not None:
        topics = replace(topics, token_topics=_token_topics(fit.topics, number, n, largest_part, batch))

    parent = model.topic_names_[number]
    by_words = naming.first_names(replace(topics, seeded={}), documents)
    names = [*model.topic_names_, *[""] * (n - 1)]
    notes = [*fit.notes, *[fit.notes[number]] * (n - 1)]
    is_named = number in naming.given_names(model) or number in fit.topics.seeded.values()
    for part in parts:
        names[part] = f"{parent}: {by_words[part]}" if is_named else by_words[part]
        if names[part] in model.topic_names_:  # Its best words may be its parent's.
            names[part] = by_words[part] = f"{names[part]} ({parts.index(part) + 1})"
        notes[part] = Note([by_words[part]], [*fit.notes[number].parents, parent])
    fit = replace(
        fit,
        topics=topics,
        edited=fit.after(split),
        notes=notes,
        training=replace(fit.training, shares=shares, codes=codes),
        history=[*fit.history, f"Split topic {number} into {', '.join(map(str, parts))}."],
        changes=None,
    )
    return model.with_fit(fit, names)


def _locator(fit: Fit, batch: Batch, topic: int, n_parts: int, threads: Threads) -> Locator:
    """Groups the topic's documents by its own words in them. The largest group is the first."""
    shares = fit.training.shares
    own = batch[np.flatnonzero((shares[:, topic] >= LEAST_SHARE) | (shares.argmax(axis=1) == topic))]
    sample = own[sample_rows(own)]
    too_few = InputError(f"Topic {topic} has too few different documents for {n_parts} parts. Split a larger one.")
    if len(sample) < 2 * n_parts:
        raise too_few
    whole = fit.topics.with_background()
    relevance = whole.shares[topic] * whole.topic_word[topic] / (whole.shares @ whole.topic_word + 1e-300)
    word_weights = WordWeights((WordWeights.of(sample).rarities * np.sqrt(relevance)).astype(np.float32))
    points = Neighbourhoods.of(sample, n_parts, threads, word_weights).points()
    memberships = grouping.memberships(points, n_parts, threads)
    if memberships.shape[1] < n_parts:
        raise too_few
    largest_first = np.argsort(-sample.lengths @ memberships, kind="stable")
    return Locator.trained(sample, memberships[:, largest_first], threads, word_weights=word_weights)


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
