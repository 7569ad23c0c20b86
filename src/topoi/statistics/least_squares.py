"""Least squares for many outcomes at once, with tests that hold in small, unequal and clustered samples.

Variances are Bell and McCaffrey's CR2, and degrees of freedom are Satterthwaite's.

Topic shares are skewed: a few documents often miss a topic altogether, and then their mean and their variance are
both too low, which t takes for a sure difference. So, as in Wilson's interval for a proportion, a value is tested
with the variance that goes with that value, and not with the estimate.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from topoi.statistics.hat_matrix import BATCH_ENTRIES, CR2Correction, HatMatrix, indicators

LEAST_DEGREES = 3.0  # With fewer, the statistic is far from the t distribution.
LEAST_VARIANCE = 0.25  # As a part of CR2's. The variance follows a straight line only near the estimate.


@dataclass(frozen=True)
class Estimates:
    """Arrays of contrasts x outcomes, with NaN for what the data cannot tell."""

    values: np.ndarray
    errors: np.ndarray
    degrees: np.ndarray
    # The estimate's second and third cumulants, were all errors drawn from the same residuals.
    pooled_variances: np.ndarray
    pooled_thirds: np.ndarray
    own_thirds: np.ndarray  # Its third cumulant by its own residuals.

    def p_values(self) -> np.ndarray:
        variances = self.errors**2
        change = self._slopes_towards(-np.sign(self.values)) * np.abs(self.values)
        at_zero = np.maximum(variances + change, LEAST_VARIANCE * variances)
        return 2 * stats.t.sf(np.abs(self.values) / np.sqrt(at_zero), self.degrees)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The ends of the values that the test does not reject."""
        critical = stats.t.ppf((1 + level) / 2, self.degrees)
        return self.values - self._margin(critical, -1), self.values + self._margin(critical, 1)

    def _margin(self, critical: np.ndarray, direction: int) -> np.ndarray:
        """The root of margin ** 2 = critical ** 2 * (variance + slope * margin)."""
        margins = critical * self.errors
        shifts = critical**2 * self._slopes_towards(direction) / 2
        return np.maximum(shifts + np.hypot(margins, shifts), np.sqrt(LEAST_VARIANCE) * margins)

    def _slopes_towards(self, direction: np.ndarray | int) -> np.ndarray:
        """How fast the variance grows as the value moves down (-1) or up (1)."""
        variances = self.errors**2
        pooled = safe_divide(direction * self.pooled_thirds, self.pooled_variances)
        own = safe_divide(direction * self.own_thirds, variances)
        # A group may have missed the tail that others show, or have a longer one.
        rise = np.maximum(pooled, own)
        # One with little spread has little of it to lose.
        fall = pooled * np.minimum(safe_divide(variances, self.pooled_variances), 1)
        return np.where(pooled > 0, rise, fall)


class LeastSquares:
    """The regression of each column of `outcomes` on an intercept for each level and on `covariates`.

    A contrast is a row with a column for each level and then for each covariate.

    Args:
        levels: Each row's level of one factor, as codes from 0 with no gaps. All zeros give one intercept.
        clusters: Codes from 0 with no gaps. By default each row is its own cluster.
        row_weights: Above 0, and of any scale.
    """

    def __init__(
        self,
        outcomes: np.ndarray,
        levels: np.ndarray,
        covariates: np.ndarray,
        clusters: np.ndarray | None = None,
        row_weights: np.ndarray | None = None,
    ) -> None:
        n_rows = len(outcomes)
        row_weights = np.ones(n_rows) if row_weights is None else row_weights / row_weights.mean()
        hat = self._hat = HatMatrix(levels, covariates, row_weights)
        self._rounding = 1e-10 * np.abs(outcomes).max(axis=0)
        self._outcomes = outcomes * hat.roots[:, None]
        self._clusters = np.arange(n_rows) if clusters is None else clusters
        self._order = np.argsort(self._clusters, kind="stable")
        self._members = indicators(self._clusters)
        self._residuals = hat.residuals(self._outcomes)
        self._correction = CR2Correction.of(hat, self._clusters)
        self._row_moments = _moments(self._residuals)
        self._cluster_moments = _moments(self._members.T @ self._residuals / np.bincount(self._clusters)[:, None])

    def values(self, contrasts: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Contrasts x outcomes, without the cost of their errors."""
        hat = self._hat
        of_levels, of_basis, is_estimable = hat.in_basis(sparse.csr_array(contrasts))
        values = of_levels @ (hat.level_basis.T @ self._outcomes) + of_basis @ (hat.covariate_basis.T @ self._outcomes)
        return np.where(is_estimable[:, None], values, np.nan)

    def estimates(self, contrasts: np.ndarray | sparse.csr_array, least_degrees: float = LEAST_DEGREES) -> Estimates:
        """With their errors, unless those have too few degrees of freedom."""
        rows = sparse.csr_array(contrasts)
        batches = [self._spreads(rows[batch]) for batch in self._batches(rows)]
        errors, degrees, pooled_variances, pooled_thirds, own_thirds = np.concatenate(batches, axis=1)
        errors[np.isnan(degrees) | (errors <= self._rounding)] = np.nan
        degrees[degrees < least_degrees - 1e-6] = np.nan
        return Estimates(self.values(rows), errors, degrees, pooled_variances, pooled_thirds, own_thirds)

    def _batches(self, contrasts: sparse.csr_array) -> list[np.ndarray]:
        """Runs of contrasts whose weights fit in memory. One of levels alone has weights only in their clusters."""
        hat = self._hat
        n_rows = np.full(contrasts.shape[0], len(self._clusters))
        if not hat.covariate_basis.size:
            touched = abs(contrasts[:, : len(hat.sizes)]) @ (hat.level_basis.T @ self._members) > 0
            n_rows = touched @ np.bincount(self._clusters)
        numbers = np.cumsum(n_rows) * (self._outcomes.shape[1] + hat.covariate_basis.shape[1]) // BATCH_ENTRIES
        return np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(numbers)) + 1)

    def _spreads(self, contrasts: sparse.csr_array) -> np.ndarray:
        """The fields of `Estimates` that follow its values."""
        weights, is_estimable = self._hat.weights(contrasts)
        sums, totals = self._corrected_sums(weights)
        scores = sums @ self._residuals
        squares = scores * scores
        degrees = np.where(is_estimable, self._degrees(weights, sums, totals), np.nan)
        errors = np.sqrt(totals @ squares)
        degrees = np.broadcast_to(degrees[:, None], errors.shape)
        return np.array([errors, degrees, *self._pooled_cumulants(weights), totals @ (squares * scores)])

    def _corrected_sums(self, weights: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
        """One matrix turns residuals into a score for each contrast and cluster. The other adds up each contrast's."""
        corrected = self._correction.apply(weights)[:, self._order]
        corrected.sort_indices()
        rows = self._order[corrected.indices]
        changes = np.flatnonzero(np.diff(self._clusters[rows])) + 1
        is_start = np.zeros(len(rows) + 1, bool)
        is_start[changes] = is_start[corrected.indptr] = True
        starts = np.flatnonzero(is_start)
        n_scores = len(starts) - 1
        sums = sparse.csr_array((corrected.data, rows, starts), (n_scores, len(self._order)))
        totals = (np.ones(n_scores), np.arange(n_scores), starts.searchsorted(corrected.indptr))
        return sums, sparse.csr_array(totals, (weights.shape[0], n_scores))

    def _degrees(self, weights: sparse.csr_array, sums: sparse.csr_array, totals: sparse.csr_array) -> np.ndarray:
        # The variance is a sum of squared scores. For errors of variance one, the scores' covariance matrix is
        # diag(|sums| ** 2) - U @ U.T, where U = [on_levels, on_covariates]. Only its trace and norm are needed.
        on_levels = sums @ self._hat.level_basis
        on_covariates = sums @ self._hat.covariate_basis
        explained = on_levels.power(2).sum(axis=1) + np.einsum("ij,ij->i", on_covariates, on_covariates)
        diagonal = sums.power(2).sum(axis=1) - explained
        runs = map(slice, totals.indptr[:-1], totals.indptr[1:])
        norms = np.array([_squared_gram_norm(on_levels[run], on_covariates[run]) for run in runs])
        traces = totals @ diagonal
        degrees = safe_divide(traces**2, totals @ (diagonal**2 - explained**2) + norms)
        # Otherwise part of the estimate rests on one cluster, whose error nothing shows.
        return np.where(traces >= (1 - 1e-4) * weights.power(2).sum(axis=1), degrees, np.nan)

    def _pooled_cumulants(self, weights: sparse.csr_array) -> np.ndarray:
        """As if the errors were the rows' or as if they were the clusters', whichever gives more variance."""
        of_rows = self._row_moments * _power_sums(weights)
        of_clusters = self._cluster_moments * _power_sums(weights @ self._members)
        return np.where(of_rows[0] > of_clusters[0], of_rows, of_clusters)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates, over the p-values that are not NaN."""
    tested = ~np.isnan(p_values)
    rates = np.full(p_values.shape, np.nan)
    rates[tested] = stats.false_discovery_control(p_values[tested])
    return rates


def _moments(residuals: np.ndarray) -> np.ndarray:
    """The second and the third moment of each column, as 2 x 1 x columns."""
    squares = residuals * residuals
    return np.array([squares.mean(axis=0), (squares * residuals).mean(axis=0)])[:, None]


def safe_divide(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Zero where the divisor is not above zero."""
    return above / np.where(below > 0, below, np.inf)


def _power_sums(weights: sparse.csr_array) -> np.ndarray:
    """Each row's sum of squares and sum of cubes, as 2 x rows x 1."""
    squares = weights.multiply(weights)
    return np.array([squares.sum(axis=1), squares.multiply(weights).sum(axis=1)])[:, :, None]


def _squared_gram_norm(left: sparse.csr_array, right: np.ndarray) -> float:
    """The sum of the squares of U @ U.T, which is that of U.T @ U, for U = [left, right]."""
    used, columns = np.unique(left.indices, return_inverse=True)
    n_rows = len(right)
    if left.nnz > 0.05 * n_rows * len(used):
        whole = np.hstack([np.zeros((n_rows, len(used))), right])
        whole[np.repeat(np.arange(n_rows), np.diff(left.indptr)), columns] = left.data
        gram = whole @ whole.T if n_rows < len(used) else whole.T @ whole
        return np.sum(gram**2)
    return (left.T @ left).power(2).sum() + 2 * np.sum((left.T @ right) ** 2) + np.sum((right.T @ right) ** 2)
