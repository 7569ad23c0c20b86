"""The formula that compares the values of one column while it holds others fixed."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.regression.observations import Observations
from topoi.metadata.column_types import is_quantity, row_numbers
from topoi.metadata.formulas.design_matrix import Formula
from topoi.metadata.formulas.variables import FactorVariable, SplineVariable, Variable

MOST_GROUPS = 500
MOST_DEGREES = 25  # Of freedom, in a curve.


def adjusted_formula(observed: Observations, by: str, held: Sequence[str], baseline: Hashable) -> Formula:
    """A main effect for each column, with `by` first. Numbers and dates are curves, and other columns are groups."""
    varying = [name for name in held if observed.metadata[name].astype(str).nunique() > 1]
    variables = [_variable(observed, by, baseline), *(_variable(observed, name) for name in varying)]
    terms = [[number] for number in range(len(variables))]
    return Formula.of_terms("", variables, terms, observed.metadata)


def lack_overlap(formula: Formula, metadata: pd.DataFrame) -> np.ndarray:
    """A mask of the comparisons with the baseline for which a held curve would have to be extrapolated."""
    compared, *held = formula.variables
    if not isinstance(compared, FactorVariable):
        return np.zeros(1, bool)
    groups = compared.codes(metadata[compared.column])
    overlaps = np.ones(len(compared.levels), bool)
    for variable in held:
        if not isinstance(variable, FactorVariable):
            overlaps &= _overlap_baseline(metadata[variable.column].rank().to_numpy(float), groups)
    return ~overlaps[1:]


def _variable(observed: Observations, column: str, baseline: Hashable = None) -> Variable:
    cells = observed.metadata[column]
    return _curve(cells, observed) if is_quantity(cells) and baseline is None else _groups(cells, baseline)


def _groups(cells: pd.Series, baseline: Hashable = None) -> FactorVariable:
    """The baseline is by default the largest."""
    numbers = row_numbers(cells.to_frame())
    checks.require(numbers.max() < MOST_GROUPS, f"{cells.name!r} has over {MOST_GROUPS} groups. Use fewer.")
    if baseline is None:
        in_order = FactorVariable.learned(cells)
        baseline = in_order.levels[np.bincount(np.maximum(in_order.codes(cells), 0)).argmax()]
    return FactorVariable.learned(cells, baseline)


def _curve(cells: pd.Series, observed: Observations) -> Variable:
    """If there are only a few values, each has its own mean."""
    checks.require(cells.nunique() > 1, f"{cells.name!r} has only one value, so there is nothing to compare.")
    # A cluster's documents at one value say no more about the curve than one does.
    n_points = row_numbers(pd.DataFrame({"value": cells, "cluster": observed.clusters})).max() + 1
    df = max(1, min(round(2 * n_points**0.25) + 2, n_points // 3 - 1, MOST_DEGREES))
    return SplineVariable.learned(cells, str(cells.name), df, degree=3)


def _overlap_baseline(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A mask of the groups that share a span with the first, with documents of both in it."""
    grouped = pd.Series(values).groupby(groups)
    of_base = np.sort(values[groups == 0])
    has_base = np.searchsorted(of_base, grouped.max(), side="right") > np.searchsorted(of_base, grouped.min())
    within_base = (values >= of_base[0]) & (values <= of_base[-1])
    return has_base & (np.bincount(groups, within_base) > 0)
