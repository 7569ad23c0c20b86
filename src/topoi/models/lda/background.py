"""The background: one more topic, the last, for the words that belong to no subject."""

from dataclasses import replace

import numpy as np

from topoi.core.topics import Topics
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.job import Job
from topoi.metrics.ranking import largest
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.lda.sampler.annealing import LONGEST_DOCUMENT

FIRST_SHARE = 0.4
FIRST_ALPHA = 2.0  # In even shares of a document.
MOST_CORRELATION = 0.35  # That of a true background is mostly under 0.2.
MOST_OVERLAP = 0.65  # And this is mostly under 0.4.
MOST_WORDS = 5000
EM_STEPS = 30


def added(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Hyperparameters, Job]:
    """It starts as the corpus's word frequencies."""
    frequencies = batch.word_totals / batch.word_totals.sum()
    topics = np.tile(frequencies, (job.n_topics, 1)) if job.start is None else job.start
    start = np.vstack([(1 - FIRST_SHARE) * topics / topics.sum(), FIRST_SHARE * frequencies])
    length = min(float(batch.lengths[batch.lengths > 0].mean()), LONGEST_DOCUMENT)
    return as_last_topic(priors, job, start, length * min(FIRST_ALPHA / job.n_topics, FIRST_SHARE))


def as_last_topic(priors: Hyperparameters, job: Job, start: np.ndarray, alpha: float) -> tuple[Hyperparameters, Job]:
    priors = replace(priors, prior=priors.prior.with_background(alpha), has_background=True)
    return priors, replace(job, n_topics=job.n_topics + 1, start=start)


def does_harm(topics: Topics, batch: Batch) -> bool:
    """Whether it is as large as half a topic, and has taken words that the topics should have."""
    own = topics.background
    if own is None or own.share < 0.5 / (len(topics) + 1):
        return False
    return _repeats_topics(own.words, topics.topic_word) or _is_a_subject(topics, batch)


def _repeats_topics(words: np.ndarray, topic_word: np.ndarray) -> bool:
    """Whether it is much like some mixture of them. That happens where a topic is in nearly all documents."""
    common = largest(words, MOST_WORDS)
    topics = topic_word[:, common] + 1e-30
    weights = np.full(len(topics), 1 / len(topics))
    for _ in range(EM_STEPS):
        weights *= topics @ (words[common] / (weights @ topics))
        weights /= weights.sum()
    return bool(np.minimum(words, weights.astype(words.dtype) @ topic_word).sum() > MOST_OVERLAP)


def _is_a_subject(topics: Topics, batch: Batch) -> bool:
    """Whether it gathers in some documents, as it does if topics are too few: the correlation of two tokens of one."""
    assert topics.token_topics is not None
    counts = np.zeros(len(batch))
    first = 0
    for rows, _ in matrices.parts_of(batch.counts):
        n_rows = rows.stop - rows.start
        documents = np.repeat(np.arange(n_rows), batch.lengths[rows].astype(np.int64))
        is_background = topics.token_topics[first : first + len(documents)] == len(topics)
        counts[rows] = np.bincount(documents[is_background], minlength=n_rows)
        first += len(documents)
    counts, lengths = counts[batch.lengths > 1], batch.lengths[batch.lengths > 1]
    share = counts.sum() / max(lengths.sum(), 1)
    both = np.sum(counts * (counts - 1) / (lengths - 1)) / max(lengths.sum(), 1)
    return bool(both - share**2 > MOST_CORRELATION * share * (1 - share))
