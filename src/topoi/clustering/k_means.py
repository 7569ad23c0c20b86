"""Grouping points: many small groups by k-means, Ward's merges down to the number wanted, then k-means again.

Ward's last merges are close calls. So the loosest groups are then halved and others merged, where that fits better.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from topoi.engine.executors import Threads

SMALL_GROUPS_EACH = 10
FEWEST_SMALL_GROUPS = 100
MOST_SMALL_GROUPS = 2000  # Or twice the number wanted.
FIRST_PASSES = 5
LAST_PASSES = 10
HALVING_PASSES = 4
SURPLUSES = (2, 1, 3, 2, 1)  # The groups that are halved in each round, for every 15.
POINTS_AT_ONCE = 1024
SHARPNESS = 20  # Of a point's membership in the groups, against its cosine with their centres.


class Groups(NamedTuple):
    centres: np.ndarray
    sizes: np.ndarray

    def explained(self) -> float:
        """The part of the points' sum of squares that the centres account for."""
        return float(self.sizes @ np.sum(self.centres.astype(float) ** 2, axis=1))


def memberships(points: np.ndarray, n_groups: int, threads: Threads) -> np.ndarray:
    """Points x groups, for points of length one. There are fewer groups only if the points are too much alike."""
    n_small = np.clip(SMALL_GROUPS_EACH * n_groups, FEWEST_SMALL_GROUPS, max(MOST_SMALL_GROUPS, 2 * n_groups))
    centres, sizes = small_groups(points, n_small, threads)
    best = _k_means(points, _ward(centres, sizes, n_groups), LAST_PASSES, threads)
    for surplus in SURPLUSES:
        more = _halve_loosest(points, best, surplus * max(n_groups // 15, 1), threads)
        centres, sizes = _k_means(points, more, HALVING_PASSES, threads)
        trial = _k_means(points, _ward(centres, sizes, n_groups), LAST_PASSES, threads)
        best = max(best, trial, key=Groups.explained)
    return around_centres(points, best.centres)


def around_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Points x centres: each point's memberships."""
    return softmax(SHARPNESS * (points @ normalize(centres).T), axis=1)


def small_groups(points: np.ndarray, n_groups: int, threads: Threads) -> Groups:
    evenly_spaced = np.unique(np.linspace(0, len(points) - 1, n_groups).astype(int))
    return _k_means(points, points[evenly_spaced], FIRST_PASSES, threads)


def _halve_loosest(points: np.ndarray, groups: Groups, n_halved: int, threads: Threads) -> np.ndarray:
    """The centres, with two for each of the groups that gain most by it."""
    nearest = nearest_centres(points, groups.centres, threads)
    halves = [_halves(points[nearest == group], threads) for group in np.unique(nearest)]
    wholes = [Groups(half.sizes[None] @ half.centres / half.sizes.sum(), half.sizes.sum()[None]) for half in halves]
    losses = [whole.explained() - half.explained() for whole, half in zip(wholes, halves, strict=True)]
    for group in np.argsort(losses, kind="stable")[:n_halved]:
        wholes[group] = halves[group]
    return np.vstack([whole.centres for whole in wholes]).astype(points.dtype)


def _halves(points: np.ndarray, threads: Threads) -> Groups:
    """They begin on either side of the mean, along the main axis."""
    mean = points.mean(axis=0)
    offsets = points - mean
    axis = offsets[np.sum(offsets**2, axis=1).argmax()]
    for _ in range(HALVING_PASSES):
        axis = offsets.T @ (offsets @ axis)
        axis /= np.linalg.norm(axis) + 1e-20
    return _k_means(points, np.array([mean + axis / 10, mean - axis / 10]), HALVING_PASSES + 1, threads)


def _k_means(points: np.ndarray, centres: np.ndarray, n_passes: int, threads: Threads) -> Groups:
    """Lloyd's algorithm, which drops a centre that has no points. scikit-learn's depends on the threads."""
    for _ in range(n_passes):
        _, groups, sizes = np.unique(nearest_centres(points, centres, threads), return_inverse=True, return_counts=True)
        members = sparse.csr_matrix((np.ones(len(points), points.dtype), groups, np.arange(len(points) + 1)))
        centres = members.T @ points / sizes[:, None].astype(points.dtype)
    return Groups(centres, sizes)


def nearest_centres(points: np.ndarray, centres: np.ndarray, threads: Threads) -> np.ndarray:
    """In fixed runs of points, since the last bits of a product depend on its shape."""
    runs = np.array_split(points, len(points) // POINTS_AT_ONCE + 1)
    half_squares = np.sum(centres**2, axis=1) / 2

    def of_runs(start: int, stop: int) -> np.ndarray:
        return np.concatenate([np.argmax(run @ centres.T - half_squares, axis=1) for run in runs[start:stop]])

    return np.concatenate(threads.map(of_runs, len(runs), points.size * len(centres) / 10))


def _ward(centres: np.ndarray, sizes: np.ndarray, n_groups: int) -> np.ndarray:
    """The centres that are left when Ward's merges have brought them down to this number."""
    sizes = sizes.astype(float)
    sums = centres * sizes[:, None]
    is_left = np.ones(len(sizes), bool)
    for kept, gone in islice(ward_merges(centres, sizes), max(len(sizes) - n_groups, 0)):
        sizes[kept] += sizes[gone]
        sums[kept] += sums[gone]
        is_left[gone] = False
    return (sums[is_left] / sizes[is_left, None]).astype(centres.dtype)


def ward_merges(centres: np.ndarray, sizes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Again and again, the two groups whose merge adds least to the variance. SciPy's `ward` takes no sizes."""
    sizes = sizes.astype(float)
    products = centres.astype(float) @ centres.T
    distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
    costs = distances * np.outer(sizes, sizes) / (sizes[:, None] + sizes)
    np.fill_diagonal(costs, np.inf)
    nearest = costs.argmin(axis=1)
    left = np.arange(len(sizes))
    while len(left) > 1:
        kept = left[costs[left, nearest[left]].argmin()]
        gone = nearest[kept]
        yield kept, gone
        left = left[left != gone]
        # The update of Lance and Williams.
        weighted = (sizes[kept] + sizes) * costs[kept] + (sizes[gone] + sizes) * costs[gone] - sizes * costs[kept, gone]
        costs[kept] = costs[:, kept] = weighted / (sizes[kept] + sizes[gone] + sizes)
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        stale = left[(nearest[left] == kept) | (nearest[left] == gone)]
        nearest[stale] = costs[stale].argmin(axis=1)
