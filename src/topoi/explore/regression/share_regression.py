"""The one regression of topics' shares on metadata, and the comparisons that are asked of it."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from topoi.explore.regression.observations import LEVEL, Observations
from topoi.metadata.formulas.design_matrix import Formula
from topoi.metadata.formulas.variables import NumberVariable, SharedVariable
from topoi.statistics.least_squares import Estimates, LeastSquares, q_values

Point = dict[str, Hashable]  # Values for some columns. The others stay as they are in each document.


class ShareRegression:
    """The largest factor gets an intercept for each level, which costs far less than a column for each."""

    def __init__(self, observed: Observations, formula: Formula) -> None:
        self.observed = observed
        self.formula = formula
        self._widest = np.ptp(observed.bounds)  # Of a difference in share.
        factors = formula.lone_factors()
        absorbed = max(factors, key=lambda place: len(factors[place].levels), default=None)
        levels = np.zeros(len(observed.shares), int)
        self._absorbed = np.empty(0, int)
        if absorbed is not None:
            levels = np.maximum(factors[absorbed].codes(observed.metadata[factors[absorbed].column]), 0)
            self._absorbed = formula.places[absorbed]
        covariates = formula.matrix(observed.metadata, without=absorbed)[:, 1:]
        self._fit = LeastSquares(observed.shares, levels, covariates, observed.clusters, observed.weights)

    def coefficients(self) -> dict[str, np.ndarray]:
        """The columns of a table, as terms x topics. Authors and tags are compared with the mean document."""
        formula = self.formula
        numbers = {term: number for number, term in enumerate(formula.terms)}
        contrasts = np.eye(len(numbers))
        for variable, means in zip(formula.variables, formula.means, strict=True):
            if isinstance(variable, SharedVariable) and variable.names[0] in numbers:
                own = [numbers[name] for name in variable.names]
                contrasts[np.ix_(own, own)] -= means
                contrasts[0, own] += means
        estimates = self._fit.estimates(self._by_level(contrasts))
        most = np.full((len(numbers), 1), np.inf)
        least = -most
        if not any(isinstance(variable, NumberVariable) for variable in formula.variables):  # Then it is a share.
            estimates.values[:1] = self.observed.projected(estimates.values[:1])
            least[0], most[0] = self.observed.bounds
        for place, factor in formula.lone_factors().items():  # Their coefficients are differences in share.
            shares = self._projected(self._rows([{factor.column: level} for level in factor.levels]))
            terms = formula.places[place]
            estimates.values[terms] = _where_known(shares[1:] - shares[0], estimates.values[terms])
            least[terms], most[terms] = -self._widest, self._widest
        p_values = estimates.p_values()
        p_values[0] = np.nan  # That a share is above zero is no finding, and would lower the q-values of the rest.
        return _columns(estimates, p_values, least, most)

    def predictions(self, points: Sequence[Point]) -> dict[str, np.ndarray]:
        """The columns of a table of shares, each as points x topics. An interval moves with its share."""
        estimates = self._fit.estimates(self._rows(points))
        shares = self.observed.projected(estimates.values)
        low, high = np.clip(replace(estimates, values=shares).interval(LEVEL), *self.observed.bounds)
        return {"share": shares, "low": low, "high": high}

    def differences(self, points: Sequence[Point], by: str, values: Sequence[Hashable]) -> Estimates:
        """At each point, between each later value of a column and the first."""
        rows = self._rows([{**point, by: value} for point in points for value in values])

        def from_first(table: np.ndarray) -> np.ndarray:
            by_point = table.reshape(len(points), len(values), -1)
            return np.concatenate(by_point[:, 1:] - by_point[:, :1])

        estimates = self._fit.estimates(from_first(rows))
        # An unsure difference that is larger than shares allow is an extrapolation.
        is_wild = (np.abs(estimates.values) > self._widest) & ~(estimates.p_values() < 1 - LEVEL)
        is_wild &= len(self.formula.products) > 1 or not len(self._absorbed)  # Plain means of groups cannot be one.
        differences = _where_known(from_first(self._projected(rows)), estimates.values)
        return replace(estimates, values=np.where(is_wild, np.nan, differences))

    def tested(self, differences: Estimates) -> dict[str, np.ndarray]:
        """The columns of a table of differences in share, each as comparisons x topics."""
        return _columns(differences, differences.p_values(), -self._widest, self._widest)

    def _projected(self, rows: np.ndarray) -> np.ndarray:
        return self.observed.projected(self._fit.values(rows))

    def _rows(self, points: Sequence[Point]) -> np.ndarray:
        table = pd.DataFrame(list(points), index=range(len(points)))
        return self._by_level(self.formula.mean_rows(self.observed.metadata, self.observed.weights, table))

    def _by_level(self, contrasts: np.ndarray) -> np.ndarray:
        """From contrasts of the formula's terms, to those of the levels' intercepts and the other terms."""
        of_levels = contrasts[:, self._absorbed]
        of_baseline = contrasts[:, 0] - of_levels.sum(axis=1)
        of_baseline[np.abs(of_baseline) < 1e-12] = 0
        return np.column_stack([of_baseline, of_levels, np.delete(contrasts, [0, *self._absorbed], axis=1)])


def _columns(estimates: Estimates, p_values: np.ndarray, least: ArrayLike, most: ArrayLike) -> dict[str, np.ndarray]:
    values, low, high = np.clip([estimates.values, *estimates.interval(LEVEL)], least, most)
    return {"estimate": values, "low": low, "high": high, "p_value": p_values, "q_value": q_values(p_values)}


def _where_known(preferred: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The documents may tell a difference, though not the two shares."""
    return np.where(np.isnan(preferred), other, preferred)
