"""The topics that a fit starts from: clusters of documents that have neighbours in common."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from topoi.clustering import k_means
from topoi.clustering.graph import SampleGraph
from topoi.engine.batch import Batch
from topoi.engine.job import Job

AnyJob = TypeVar("AnyJob", bound=Job)

INITS = ("neighbours", "random")
UNSEEN = 1e-3  # The count of a word that a group lacks.


@dataclass(frozen=True)
class Clusters:
    sample: Batch
    memberships: np.ndarray  # Its documents x topics; each row sums to one.

    @classmethod
    def find(cls, graph: SampleGraph, job: Job) -> "Clusters | None":
        """None if there are too few documents to have neighbourhoods, or too few that differ."""
        if job.n_topics < 2 or not graph.has_room_for(job.n_topics):
            return None
        job.progress("Finding neighbours", 1)
        points = graph.neighbourhoods(job.n_topics).points()
        memberships = k_means.memberships(points, job.n_topics, job.threads)
        return cls(graph.sample, memberships) if memberships.shape[1] == job.n_topics else None

    def among_neighbours(self, graph: SampleGraph) -> "Clusters":
        """With each document placed by its neighbourhood, as `find` does. A few words alone often mislead."""
        n_topics = self.memberships.shape[1]
        if n_topics < 2 or not graph.has_room_for(n_topics):
            return self
        points = graph.neighbourhoods(n_topics).points()
        return Clusters(self.sample, k_means.around_centres(points, self.sharpened().memberships.T @ points))

    def sharpened(self) -> "Clusters":
        """With each document wholly in its largest cluster."""
        largest = self.memberships.argmax(axis=1)
        return Clusters(self.sample, np.eye(self.memberships.shape[1], dtype=np.float32)[largest])

    @cached_property
    def topics(self) -> np.ndarray:
        """Topics x words: their documents' words. A row sums to its size, where the mean size is one."""
        counts = (self.sample.counts.T @ self.memberships).T + UNSEEN
        return counts * (len(counts) / counts.sum())


def with_start(graph: SampleGraph, job: AnyJob, init: str) -> AnyJob:
    """The job, starting from the clusters unless it is to be random, has a start or goes on from a checkpoint."""
    if init != "neighbours" or job.start is not None or job.checkpoint.stage is not None:
        return job
    clusters = Clusters.find(graph, job)
    if clusters is None:
        return job
    noise = job.random().uniform(0.9, 1.1, clusters.topics.shape)  # EM has no other way to break a tie.
    return replace(job, start=clusters.topics * noise)
