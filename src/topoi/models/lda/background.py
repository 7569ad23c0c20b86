"""The background: one more topic, the last, for the words that belong to no subject."""

from dataclasses import replace

import numpy as np

from topoi.core.topics import Topics
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.job import Job
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.lda.sampler.annealing import LONGEST_DOCUMENT

FIRST_SHARE = 0.4
FIRST_ALPHA = 2.0  # In even shares of a document.
MOST_CORRELATION = 0.35  # That of a true background is mostly under 0.2.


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


def is_a_subject(topics: Topics, batch: Batch) -> bool:
    """Whether it is as large as half a topic, and gathers in some documents. That happens if topics are too few.

    The measure is the correlation between two tokens of a document of being the background's.
    """
    if topics.background is None or topics.token_topics is None or topics.background.share < 0.5 / (len(topics) + 1):
        return False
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
