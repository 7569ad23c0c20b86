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


class _Match(NamedTuple):
    n_documents: int  # In the groups that were paired.
    offset: np.ndarray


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
        placed = Groups(np.vstack([placed.centres, groups.centres - found[best]]), np.append(placed.sizes, groups.sizes))
    return found


def _matched(groups: Groups, placed: Groups) -> _Match:
    """Two groups are a pair if each is the other's nearest, and the placed one is clearly nearer than their mean is."""
    mean = np.average(placed.centres, axis=0, weights=placed.sizes)
    # The best of many groups is somewhat nearer by chance, the more so in few dimensions.
    margin = len(placed.centres) ** (1 / len(mean))
    match = _Match(0, np.zeros_like(mean))
    for _ in range(N_ROUNDS):
        centres = groups.centres - match.offset
        distances = cdist(centres, placed.centres, "sqeuclidean")
        nearest = distances.argmin(axis=1)
        is_mutual = distances.argmin(axis=0)[nearest] == np.arange(len(centres))
        is_paired = is_mutual & (margin * distances.min(axis=1) < np.sum((centres - mean) ** 2, axis=1))
        if not is_paired.any():
            break
        differences = groups.centres[is_paired] - placed.centres[nearest[is_paired]]
        sizes = groups.sizes[is_paired]
        match = _Match(int(sizes.sum()), np.average(differences, axis=0, weights=sizes))
    return match
