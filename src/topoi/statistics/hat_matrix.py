"""The hat matrix of a linear regression, and CR2's correction for it, with nothing of size rows x rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.linalg import norm
from scipy import sparse

LEAST_SINGULAR_VALUE = 1e-8  # Of columns of length one. Below it, a column repeats the others.
FULL_LEVERAGE = 1 - 1e-6
SMALL_CLUSTER = 32
BATCH_ENTRIES = 2**22


def indicators(codes: np.ndarray) -> sparse.csr_array:
    """A row for each code, with a one in that column."""
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


class HatMatrix:
    """The projection on an intercept for each of `levels` (codes from 0) and on the columns of `covariates`.

    It is kept as an orthonormal basis in two parts. That of the levels is sparse, so hundreds of them cost little.
    With `row_weights`, it is that of the regression whose rows are multiplied by `roots`, as outcomes must then be.
    """

    def __init__(self, levels: np.ndarray, covariates: np.ndarray, row_weights: np.ndarray) -> None:
        members = indicators(levels)
        self.levels = levels
        self.roots = np.sqrt(row_weights)
        self.sizes = np.bincount(levels, row_weights)
        self._on_level = self.roots / np.sqrt(self.sizes)[levels]  # Each row's one entry in the levels' basis.
        self.level_basis = sparse.csr_array(members * self._on_level[:, None])
        lengths = norm(covariates, axis=0)
        self._lengths = np.where(lengths > 0, lengths, 1)
        self._means = (members.T * row_weights) @ covariates / self.sizes[:, None]
        within = (covariates - self._means[levels]) * self.roots[:, None] / self._lengths
        left, singular_values, right = np.linalg.svd(within, full_matrices=False)
        independent = singular_values > LEAST_SINGULAR_VALUE
        self.covariate_basis = np.ascontiguousarray(left[:, independent])
        self._singular_values = singular_values[independent]
        self._right = right[independent]

    def residuals(self, outcomes: np.ndarray) -> np.ndarray:
        within = outcomes - self.level_basis @ (self.level_basis.T @ outcomes)
        return within - self.covariate_basis @ (self.covariate_basis.T @ within)

    def weights(self, contrasts: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
        """Each row's weight in the estimates of contrasts of levels and then covariates, and which have an estimate."""
        of_levels, of_basis, is_estimable = self.in_basis(contrasts)
        return of_levels @ self.level_basis.T + sparse.csr_array(of_basis @ self.covariate_basis.T), is_estimable

    def in_basis(self, contrasts: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """The coordinates of those weights in the two parts of the basis, and the same mask."""
        of_levels = contrasts[:, : len(self.sizes)]
        targets = (contrasts[:, len(self.sizes) :].toarray() - of_levels @ self._means) / self._lengths
        reached = targets @ self._right.T
        scales = norm(targets, axis=1) + norm(abs(of_levels) @ np.abs(self._means) / self._lengths, axis=1)
        is_estimable = norm(targets - reached @ self._right, axis=1) <= 1e-6 * scales
        return sparse.csr_array(of_levels / np.sqrt(self.sizes)), reached / self._singular_values, is_estimable

    def blocks(self, rows: np.ndarray) -> np.ndarray:
        """A square block of the hat matrix for each row of `rows`."""
        levels = self.levels[rows]
        same_level = levels[:, :, None] == levels[:, None, :]
        basis = self.covariate_basis[rows]
        on_level = self._on_level[rows][:, :, None]
        return same_level * on_level * on_level.mT + basis @ basis.mT

    def basis_of(self, rows: np.ndarray) -> np.ndarray:
        """These rows of the basis, without the columns of the levels that they lack."""
        present, codes = np.unique(self.levels[rows], return_inverse=True)
        return np.hstack([np.eye(len(present))[codes] * self._on_level[rows, None], self.covariate_basis[rows]])


@dataclass(frozen=True)
class CR2Correction:
    """CR2's (I - H) ** -0.5 within each cluster, which undoes the way that a fit shrinks its own residuals."""

    small: sparse.csr_array  # The whole blocks of small clusters, and ones for the other rows.
    basis: sparse.csr_array  # A large cluster's block is I + basis @ core @ basis.T.
    core: sparse.csr_array

    @classmethod
    def of(cls, hat: HatMatrix, clusters: np.ndarray) -> Self:
        order = np.argsort(clusters, kind="stable")
        sizes = np.bincount(clusters)[clusters[order]]
        small = _small_blocks(hat, order, sizes)
        large = order[sizes > SMALL_CLUSTER]
        if not large.size:
            return cls(small, sparse.csr_array((len(clusters), 0)), sparse.csr_array((0, 0)))
        starts = np.flatnonzero(np.diff(clusters[large])) + 1
        bases, cores = zip(*(_low_rank(hat, rows) for rows in np.split(large, starts)), strict=True)
        placed = sparse.eye_array(len(clusters), format="csc")[:, large] @ sparse.block_diag(bases)
        return cls(small, sparse.csr_array(placed), sparse.block_diag(cores, format="csr"))

    def apply(self, weights: sparse.csr_array) -> sparse.csr_array:
        return weights @ self.small + weights @ self.basis @ self.core @ self.basis.T


def _inflation(leverages: np.ndarray) -> np.ndarray:
    """(1 - leverage) ** -0.5, or 0 where the fit is exact and leaves no residual to inflate."""
    return (leverages < FULL_LEVERAGE) / np.sqrt(1 - np.minimum(leverages, FULL_LEVERAGE))


def _small_blocks(hat: HatMatrix, order: np.ndarray, sizes: np.ndarray) -> sparse.csr_array:
    large = order[sizes > SMALL_CLUSTER]
    entries = [(np.ones(len(large)), large, large)]
    for rows in _batches(order, sizes):
        leverages, vectors = np.linalg.eigh(hat.blocks(rows))
        blocks = vectors * _inflation(leverages)[:, None, :] @ vectors.mT
        down, across = np.broadcast_arrays(rows[:, :, None], rows[:, None, :])
        entries.append((blocks.ravel(), down.ravel(), across.ravel()))
    values, down, across = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((values, (down, across)), shape=(len(order), len(order)))


def _batches(order: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Small clusters of one size, one a row, so that NumPy takes thousands at a time."""
    for size in np.unique(sizes[sizes <= SMALL_CLUSTER]):
        rows = order[sizes == size].reshape(-1, size)
        yield from np.array_split(rows, 1 + rows.size * size // BATCH_ENTRIES)


def _low_rank(hat: HatMatrix, rows: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    basis = sparse.csr_array(hat.basis_of(rows))
    leverages, vectors = np.linalg.eigh((basis.T @ basis).toarray())
    leverages = np.maximum(leverages, 1e-9)  # The ratio below tends to 1/2.
    core = vectors * ((_inflation(leverages) - 1) / leverages) @ vectors.T
    return basis, sparse.csr_array(core)
