"""How far an encoder sets each language's vectors apart from those of the same subjects in other languages.

A language's mean will not do, since it holds the language's subjects too. So small groups of documents are matched
across languages, and the offset is the mean difference within those pairs. A subject that no other language has finds
no match, and has no part in the offset.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from topoi.clustering import k_means
from topoi.clustering.k_means import Groups
from topoi.engine.executors import Threads

FEWEST_DOCUMENTS = 10  # In a language. The offset of fewer would be mostly noise.
N_ROUNDS = 3  # Of matching, each with the offset of the last.
LEAST_ALIKE = 0.25  # Of a language's documents, without its plain mean. If that held their subject, next to none are.


class _Match(NamedTuple):
    n_documents: int  # In the groups that were paired.
    offset: np.ndarray


class _Counterparts(NamedTuple):
    nearest: np.ndarray  # For each of a language's groups, a placed group.
    is_alike: np.ndarray  # Whether that is nearer than the placed groups' mean, which has no subject.
    is_mutual: np.ndarray


def offsets(vectors: np.ndarray, languages: np.ndarray, n_languages: int, threads: Threads) -> np.ndarray:
    """Languages x dimensions. It is zero for the most varied language, and for one that shares no subject."""
    found = np.zeros((n_languages, vectors.shape[1]), vectors.dtype)
    sizes = np.bincount(languages, minlength=n_languages)
    usable = np.flatnonzero(sizes >= FEWEST_DOCUMENTS)
    if len(usable) < 2:
        return found
    waiting = {own: k_means.small_groups(vectors[languages == own], isqrt(sizes[own]), threads) for own in usable}
    most_varied = max(usable, key=lambda own: vectors[languages == own].var(axis=0).sum())
    placed = waiting.pop(most_varied)
    # The best matched goes next, and may then link a language that had nothing in common with the first.
    while waiting:
        matches = {own: _matched(groups, placed) for own, groups in waiting.items()}
        best = max(matches, key=lambda own: matches[own].n_documents)
        found[best] = matches[best].offset
        groups = waiting.pop(best)
        centres = np.vstack([placed.centres, groups.centres - found[best]])
        placed = Groups(centres, np.append(placed.sizes, groups.sizes))
    return found


def _matched(groups: Groups, placed: Groups) -> _Match:
    """Two groups are a pair if each is the other's nearest, and they are alike."""
    offset = np.zeros(groups.centres.shape[1])
    differences, sizes = groups.centres[:0], groups.sizes[:0]
    for _ in range(N_ROUNDS):
        nearest, is_alike, is_mutual = _counterparts(groups.centres - offset, placed)
        is_paired = is_alike & is_mutual
        if not is_paired.any():
            break
        differences = groups.centres[is_paired] - placed.centres[nearest[is_paired]]
        sizes = groups.sizes[is_paired]
        offset = np.average(differences, axis=0, weights=sizes)

    of_means = _mean(groups) - _mean(placed)
    is_alike = _counterparts(groups.centres - of_means, placed).is_alike
    if len(sizes) > 1 and np.average(is_alike, weights=groups.sizes) > LEAST_ALIKE:
        offset = _shrunk(differences, sizes, of_means)
    return _Match(int(sizes.sum()), offset)


def _counterparts(centres: np.ndarray, placed: Groups) -> _Counterparts:
    distances = cdist(centres, placed.centres, "sqeuclidean")
    nearest = distances.argmin(axis=1)
    # The best of many groups is somewhat nearer by chance, the more so in few dimensions.
    margin = len(placed.centres) ** (1 / centres.shape[1])
    is_alike = margin * distances.min(axis=1) < np.sum((centres - _mean(placed)) ** 2, axis=1)
    return _Counterparts(nearest, is_alike, distances.argmin(axis=0)[nearest] == np.arange(len(centres)))


def _mean(groups: Groups) -> np.ndarray:
    return np.average(groups.centres, axis=0, weights=groups.sizes)


def _shrunk(differences: np.ndarray, sizes: np.ndarray, of_means: np.ndarray) -> np.ndarray:
    """The pairs' mean difference, moved towards that of the plain means as far as its noise explains the gap.

    Where languages have the same subjects, the plain means are right and less noisy. This is James and Stein's rule.
    """
    of_pairs = np.average(differences, axis=0, weights=sizes)
    variance = np.average(np.sum((differences - of_pairs) ** 2, axis=1), weights=sizes) / (len(sizes) - 1)
    gap = of_means - of_pairs
    return of_pairs + min(variance / max(gap @ gap, 1e-12), 1) * gap
