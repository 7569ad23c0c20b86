"""Least squares for many outcomes at once, with tests that hold in small, unequal and clustered samples.

Variances are Bell and McCaffrey's CR2, and degrees of freedom are Satterthwaite's.

Topic shares are skewed: a few documents often miss a topic altogether, and then their mean and their variance are
both too low, which t takes for a sure difference. So, as in Wilson's interval for a proportion, a value is tested
with the variance that goes with that value, and not with the estimate.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from topoi.measures.hat import Correction, Hat, indicators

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
        return self.values - self._reach(critical, -1), self.values + self._reach(critical, 1)

    def _reach(self, critical: np.ndarray, direction: int) -> np.ndarray:
        """The root of reach ** 2 = critical ** 2 * (variance + slope * reach)."""
        margins = critical * self.errors
        shifts = critical**2 * self._slopes_towards(direction) / 2
        return np.maximum(shifts + np.hypot(margins, shifts), np.sqrt(LEAST_VARIANCE) * margins)

    def _slopes_towards(self, direction: np.ndarray | int) -> np.ndarray:
        """How fast the variance grows as the value moves down (-1) or up (1)."""
        variances = self.errors**2
        pooled = _ratio(direction * self.pooled_thirds, self.pooled_variances)
        own = _ratio(direction * self.own_thirds, variances)
        # A group may have missed the tail that others show, or have a longer one.
        rise = np.maximum(pooled, own)
        # One with little spread has little of it to lose.
        fall = pooled * np.minimum(_ratio(variances, self.pooled_variances), 1)
        return np.where(pooled > 0, rise, fall)


def regress(
    outcomes: np.ndarray,
    levels: np.ndarray,
    covariates: np.ndarray,
    contrasts: np.ndarray,
    clusters: np.ndarray | None = None,
    row_weights: np.ndarray | None = None,
) -> Estimates:
    """Regress each column of `outcomes` on an intercept for each level and on `covariates`.

    Args:
        levels: Each row's level of one factor, as codes from 0 with no gaps. All zeros give one intercept.
        contrasts: One a row, with a column for each level and then for each covariate.
        clusters: Codes from 0 with no gaps. By default each row is its own cluster.
        row_weights: Above 0, and of any scale.
    """
    hat = Hat(levels, covariates, np.ones(len(outcomes)) if row_weights is None else row_weights / row_weights.mean())
    fit = _Fit(outcomes * hat.roots[:, None], hat, np.arange(len(outcomes)) if clusters is None else clusters)
    results = np.full((6, len(contrasts), outcomes.shape[1]), np.nan)
    values, errors, degrees, pooled_variances, pooled_thirds, own_thirds = results
    for number, contrast in enumerate(contrasts):
        weights = fit.hat.weights(contrast)
        if weights is None:
            continue
        sums = fit.corrected_sums(weights)
        scores = sums @ fit.residuals
        values[number] = weights @ fit.outcomes
        errors[number] = np.sqrt(np.einsum("ij,ij->j", scores, scores))
        degrees[number] = fit.degrees(weights, sums)
        pooled_variances[number], pooled_thirds[number] = fit.pooled_cumulants(weights)
        own_thirds[number] = np.einsum("ij,ij,ij->j", scores, scores, scores)
    rounding = 1e-10 * np.abs(outcomes).max(axis=0)
    errors[np.isnan(degrees) | (errors <= rounding)] = np.nan
    degrees[degrees < LEAST_DEGREES - 1e-6] = np.nan
    return Estimates(values, errors, degrees, pooled_variances, pooled_thirds, own_thirds)


def moments(residuals: np.ndarray) -> np.ndarray:
    """The second and the third moment of each column, as two rows."""
    squares = residuals * residuals
    return np.array([squares.mean(axis=0), (squares * residuals).mean(axis=0)])


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates, over the p-values that are not NaN."""
    tested = ~np.isnan(p_values)
    rates = np.full(p_values.shape, np.nan)
    rates[tested] = stats.false_discovery_control(p_values[tested])
    return rates


class _Fit:
    """What all contrasts share."""

    def __init__(self, outcomes: np.ndarray, hat: Hat, clusters: np.ndarray) -> None:
        self.outcomes = np.asarray(outcomes, dtype=float)
        self.hat = hat
        self.clusters = clusters
        self.order = np.argsort(clusters, kind="stable")
        self.residuals = hat.residuals(self.outcomes)
        self.correction = Correction.of(hat, clusters)
        self.row_moments = moments(self.residuals)
        cluster_means = indicators(clusters).T @ self.residuals / np.bincount(clusters)[:, None]
        self.cluster_moments = moments(cluster_means)

    def degrees(self, weights: np.ndarray, sums: sparse.csr_array) -> float:
        # The variance is a sum of squared scores. For errors of variance one, the scores' covariance matrix is
        # diag(|sums| ** 2) - U @ U.T, where U = [on_levels, on_covariates]. Only its trace and norm are needed.
        on_levels = sums @ self.hat.level_basis
        on_covariates = sums @ self.hat.covariate_basis
        explained = on_levels.power(2).sum(axis=1) + np.einsum("ij,ij->i", on_covariates, on_covariates)
        diagonal = sums.power(2).sum(axis=1) - explained
        if diagonal.sum() < (1 - 1e-4) * (weights @ weights):
            return np.nan  # Part of the estimate rests on one cluster, whose error nothing shows.
        off_diagonal = _squared_gram_norm(on_levels, on_covariates) - explained @ explained
        return diagonal.sum() ** 2 / (diagonal @ diagonal + off_diagonal)

    def pooled_cumulants(self, weights: np.ndarray) -> np.ndarray:
        """As if the errors were the rows' or as if they were the clusters', whichever gives more variance."""
        of_rows = self.row_moments * _power_sums(weights)
        of_clusters = self.cluster_moments * _power_sums(np.bincount(self.clusters, weights))
        return np.where(of_rows[0] > of_clusters[0], of_rows, of_clusters)

    def corrected_sums(self, weights: np.ndarray) -> sparse.csr_array:
        """The matrix that turns residuals into scores, one for each cluster that has any weight."""
        corrected = self.correction.apply(weights)
        rows = self.order[corrected[self.order] != 0]
        starts = np.flatnonzero(np.diff(self.clusters[rows], prepend=-1, append=-1))
        return sparse.csr_array((corrected[rows], rows, starts), shape=(len(starts) - 1, len(weights)))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """For moments, of which the higher is 0 where the lower is."""
    return above / np.where(below > 0, below, 1)


def _power_sums(weights: np.ndarray) -> np.ndarray:
    """The sum of the squares above that of the cubes."""
    return np.array([[weights @ weights], [(weights * weights) @ weights]])


def _squared_gram_norm(left: sparse.csr_array, right: np.ndarray) -> float:
    """The sum of the squares of U @ U.T, which is that of U.T @ U, for U = [left, right]."""
    n_rows, n_columns = left.shape
    if left.nnz > 0.05 * n_rows * n_columns:
        whole = np.hstack([left.toarray(), right])
        gram = whole @ whole.T if n_rows < n_columns else whole.T @ whole
        return np.sum(gram**2)
    return (left.T @ left).power(2).sum() + 2 * np.sum((left.T @ right) ** 2) + np.sum((right.T @ right) ** 2)
