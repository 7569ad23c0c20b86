"""Subjects that a user has named, by seed words or by coding some documents.

Evidence for a subject is spread over the neighbourhoods. The subject reaches as far as that stays dense, so it has its
own size, however small. Where other subjects share a seed, `seed_subjects` leaves them out. The documents that no
subject reaches are grouped into the free topics.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi.clustering import k_means
from topoi.clustering.document_prior import TopicRegression
from topoi.clustering.graph import Neighbourhoods, SampleGraph
from topoi.clustering.initial_topics import Clusters
from topoi.clustering.seed_subjects import spoken_for
from topoi.engine.job import Job

OWN_WEIGHT = 0.05  # Of a document's own hints, beside its neighbourhood's.
DAMPING = 0.75  # Densities have a long tail.
REACH = 0.7  # Of the density that best parts the documents in two.
REACH_OF_EXAMPLES = 0.4  # Of the density of coded documents about those documents.
VOTING_STEPS = 2
OUTLYING = 0.1  # So many documents may be far from any example, though their subjects have some.


class Hints(NamedTuple):
    strengths: np.ndarray  # Documents x named subjects: how strongly a document speaks for each.
    seed_counts: Mapping[int, sparse.csr_matrix]  # For each subject whose hints come from words: documents x seeds.


def guided(graph: SampleGraph, hints: Hints, coded: np.ndarray, job: Job) -> Clusters:
    """The named subjects are the first.

    Args:
        coded: Documents x named subjects: a person's own coding, in rows that sum to one or are zero.
    """
    job.progress("Finding neighbours", 1)
    sample = graph.sample
    around = graph.neighbourhoods(job.n_topics)
    by_hints = _density_in_own_subjects(graph, hints, job)
    is_coded = coded.sum(axis=1) > 0
    n_named = coded.shape[1]
    n_free = job.n_topics - n_named

    is_hinted = by_hints.max(axis=1) > 1
    named = np.where(is_coded[:, None], coded, _largest(by_hints) * is_hinted[:, None])
    is_reached = is_hinted | is_coded | among_examples(around, is_coded) | (n_free == 0)
    is_known = named.sum(axis=1) > 0
    if is_known.any():
        predictor = TopicRegression.trained(sample[np.flatnonzero(is_known)], named[is_known], job.threads)
        votes = around.smoothed(np.where(is_coded[:, None], coded, predictor.shares_of(sample)), VOTING_STEPS)
        votes /= np.sqrt(votes.mean(axis=0) + 1e-9)  # Or subjects with few examples would lose to their neighbours.
        named = np.where(is_known[:, None], named, _largest(votes))

    memberships = np.zeros((len(sample), job.n_topics), np.float32)
    memberships[is_reached, :n_named] = named[is_reached]
    if not is_reached.all():
        free = k_means.memberships(around.points()[~is_reached], n_free, job.threads)
        memberships[~is_reached, n_named : n_named + free.shape[1]] = free
    return Clusters(sample, normalize(memberships + 1e-12, "l1"))


def _density_in_own_subjects(graph: SampleGraph, hints: Hints, job: Job) -> np.ndarray:
    around = graph.neighbourhoods(job.n_topics)
    densities = density_of_hints(around, hints.strengths)
    if not hints.seed_counts or (unseeded := Clusters.find(graph, job)) is None:
        return densities
    clusters = unseeded.memberships.argmax(axis=1)
    for topic, counts in hints.seed_counts.items():
        densities[:, topic] *= spoken_for(around, clusters, densities[:, topic] > 1, counts, graph.sample.lengths)
    return densities


def density_of_hints(around: Neighbourhoods, hints: np.ndarray) -> np.ndarray:
    """Scaled so that a subject reaches the documents in which it is over one."""
    densities = around.smoothed(hints) + OWN_WEIGHT * hints
    cuts = np.array([_best_cut(column**DAMPING) ** (1 / DAMPING) for column in densities.T])
    return densities / (REACH * cuts + 1e-12)


def _best_cut(values: np.ndarray) -> float:
    """The one that leaves the most variance between the two sides (Otsu, 1979)."""
    rising = np.sort(np.append(values, 0.0))
    n_below = np.arange(1, len(rising))
    n_above = len(rising) - n_below
    below = np.cumsum(rising)[:-1]
    best = np.argmax(n_below * n_above * (below / n_below - (rising.sum() - below) / n_above) ** 2)
    return float(rising[best : best + 2].mean())


def among_examples(around: Neighbourhoods, is_coded: np.ndarray) -> np.ndarray:
    """A mask of the documents about which the coded ones are dense."""
    if not is_coded.any():
        return is_coded
    density = around.smoothed(is_coded.astype(np.float32))
    return density > REACH_OF_EXAMPLES * np.median(density[is_coded])


def uncovered_share(graph: SampleGraph) -> float:
    """The part of the documents whose subjects nobody has coded, where the sample's features are labels."""
    if graph.sample.features is None or not graph.has_room_for(1):
        return 1.0
    is_coded = graph.sample.features.sum(axis=1) > 0
    share = float(np.mean(~(is_coded | among_examples(graph.neighbourhoods(1), is_coded))))
    return share if share > OUTLYING else 0.0


def _largest(scores: np.ndarray) -> np.ndarray:
    return np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]
