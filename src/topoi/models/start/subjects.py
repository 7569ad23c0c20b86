"""The subjects of a corpus, as groups of documents that have neighbours in common.

One document says little, above all a short one. Averaged with its neighbours, and theirs, it shows its subject.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from topoi.engine.batch import Batch
from topoi.engine.job import Job
from topoi.models.start import grouping
from topoi.models.start.neighbours import neighbour_graph
from topoi.models.start.places import WordWeights

INITS = ("neighbours", "random")
MOST_DOCUMENTS = 20_000  # The search for neighbours grows with the square, so it sees a sample.
MOST_ENTRIES = 3_000_000
FEWEST_DOCUMENTS = 30
FEWEST_EACH = 4  # Documents for each topic.
MOST_NEIGHBOURS = 30
DIMENSIONS = (100, 200)  # Twice the topics, within these.
SMOOTHING_STEPS = 5
UNSEEN = 1e-3  # The count of a word that a group lacks.


def sample_of(batch: Batch) -> Batch:
    """The documents that have words or, of a large corpus, a bounded number of them. No seed changes which."""
    usable = np.flatnonzero(batch.lengths)
    n_wanted = min(MOST_DOCUMENTS, max(MOST_ENTRIES * len(usable) // batch.counts.nnz, 1))
    if len(usable) > n_wanted:
        usable = np.sort(np.random.default_rng(0).choice(usable, n_wanted, replace=False))
    return batch[usable]


@dataclass(frozen=True)
class Subjects:
    sample: Batch
    memberships: np.ndarray  # Its documents x subjects; each row sums to one.

    @classmethod
    def find(cls, batch: Batch, job: Job) -> "Subjects | None":
        """None if there are too few documents to have neighbourhoods, or too few that differ."""
        sample = sample_of(batch)
        if job.n_topics < 2 or len(sample) < max(FEWEST_DOCUMENTS, FEWEST_EACH * job.n_topics):
            return None
        job.progress("Finding neighbours", 1)
        vectors = WordWeights.of(sample).vectors(sample.counts)
        n_neighbours = min(MOST_NEIGHBOURS, len(sample) // job.n_topics // 2)
        graph = neighbour_graph(vectors, n_neighbours, job.threads)
        points = _reduced(vectors, job.n_topics)
        for _ in range(SMOOTHING_STEPS):
            points = graph @ points
        memberships = grouping.memberships(normalize(points), job.n_topics, job.threads)
        return cls(sample, memberships) if memberships.shape[1] == job.n_topics else None

    @cached_property
    def topics(self) -> np.ndarray:
        """Subjects x words: their documents' words. A row sums to its size, where the mean size is one."""
        counts = (self.sample.counts.T @ self.memberships).T + UNSEEN
        return counts * (len(counts) / counts.sum())


def with_start(batch: Batch, job: Job, init: str) -> Job:
    """The job, starting from the subjects unless it is to be random, has a start or goes on from a checkpoint."""
    if init != "neighbours" or job.start is not None or job.checkpoint.stage is not None:
        return job
    subjects = Subjects.find(batch, job)
    if subjects is None:
        return job
    noise = job.random().uniform(0.9, 1.1, subjects.topics.shape)  # EM has no other way to break a tie.
    return replace(job, start=subjects.topics * noise)


def _reduced(vectors: sparse.csr_matrix, n_topics: int) -> np.ndarray:
    """Along their main axes, about their mean, and of length one."""
    n_dimensions = min(int(np.clip(2 * n_topics, *DIMENSIONS)), *vectors.shape)
    _, _, axes = randomized_svd(vectors, n_dimensions, n_iter=2, random_state=0)
    points = vectors @ axes.T
    return normalize(points - points.mean(axis=0))
