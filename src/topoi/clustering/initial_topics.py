"""The topics that a fit starts from: clusters of documents that have neighbours in common."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from topoi.clustering import k_means
from topoi.clustering.graph import Neighbourhoods, sample_rows
from topoi.engine.batch import Batch
from topoi.engine.job import Job

AnyJob = TypeVar("AnyJob", bound=Job)

INITS = ("neighbours", "random")
FEWEST_DOCUMENTS = 30
FEWEST_EACH = 4  # Documents for each topic.
UNSEEN = 1e-3  # The count of a word that a group lacks.


@dataclass(frozen=True)
class Clusters:
    sample: Batch
    memberships: np.ndarray  # Its documents x subjects; each row sums to one.

    @classmethod
    def find(cls, batch: Batch, job: Job) -> "Clusters | None":
        """None if there are too few documents to have neighbourhoods, or too few that differ."""
        sample = batch[sample_rows(batch)]
        if job.n_topics < 2 or len(sample) < max(FEWEST_DOCUMENTS, FEWEST_EACH * job.n_topics):
            return None
        job.progress("Finding neighbours", 1)
        points = Neighbourhoods.of(sample, job.n_topics, job.threads).points()
        memberships = k_means.memberships(points, job.n_topics, job.threads)
        return cls(sample, memberships) if memberships.shape[1] == job.n_topics else None

    def sharpened(self) -> "Clusters":
        """With each document wholly in its largest subject."""
        largest = self.memberships.argmax(axis=1)
        return Clusters(self.sample, np.eye(self.memberships.shape[1], dtype=np.float32)[largest])

    @cached_property
    def topics(self) -> np.ndarray:
        """Subjects x words: their documents' words. A row sums to its size, where the mean size is one."""
        counts = (self.sample.counts.T @ self.memberships).T + UNSEEN
        return counts * (len(counts) / counts.sum())


def with_start(batch: Batch, job: AnyJob, init: str) -> AnyJob:
    """The job, starting from the subjects unless it is to be random, has a start or goes on from a checkpoint."""
    if init != "neighbours" or job.start is not None or job.checkpoint.stage is not None:
        return job
    clusters = Clusters.find(batch, job)
    if clusters is None:
        return job
    noise = job.random().uniform(0.9, 1.1, clusters.topics.shape)  # EM has no other way to break a tie.
    return replace(job, start=clusters.topics * noise)
