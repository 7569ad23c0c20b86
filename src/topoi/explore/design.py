"""Columns of metadata as the terms of a regression, and the comparisons to ask of it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from topoi import checks
from topoi.metadata.values import is_quantity

MOST_GROUPS = 500
MOST_KNOTS = 25


@dataclass(frozen=True)
class Design:
    """The arguments of `regress`, with a name for each contrast."""

    levels: np.ndarray
    covariates: np.ndarray
    contrasts: np.ndarray
    comparisons: list[str]
    overlapping: np.ndarray  # A mask of the comparisons whose two sides meet in every held quantity.


def design_of(by: pd.Series, held: Sequence[pd.Series], baseline: Hashable, clusters: np.ndarray) -> Design:
    quantities = [_numbers(column) for column in held if is_quantity(column)]
    curves = [_spline(values, clusters) for values in quantities]
    factors = [_factor(column)[0] for column in held if not is_quantity(column)]
    if is_quantity(by) and baseline is None:
        start, stop = span_of(by)
        curve = _spline(_numbers(by), clusters)
        levels, covariates = _terms(factors, [curve, *curves])
        contrast = np.pad(curve[stop] - curve[start], (levels.max() + 1, covariates.shape[1] - curve.shape[1]))
        comparison = "{} from {} to {}".format(by.name, *_labels(by.iloc[[start, stop]]))
        return Design(levels, covariates, contrast[None, :], [comparison], np.array([True]))
    groups, names = _factor(by)
    base = _baseline(by, groups, names, baseline)
    others = np.delete(np.arange(len(names)), base)
    levels, covariates = _terms([groups, *factors], curves)
    first = 0 if levels is groups else levels.max() + 1 + sum(curve.shape[1] for curve in curves)
    contrasts = np.zeros((len(others), levels.max() + 1 + covariates.shape[1]))
    contrasts[np.arange(len(others)), first + others] = 1
    contrasts[:, first + base] = -1
    overlapping = np.ones(len(names), dtype=bool)
    for values in quantities:
        overlapping &= _overlapping(values, groups, base)
    comparisons = [f"{names[other]} vs {names[base]}" for other in others]
    return Design(levels, covariates, contrasts, comparisons, overlapping[others])


def _terms(factors: list[np.ndarray], columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The factor with most levels, which costs the regression least, and `columns` then dummies for the others."""
    n_rows = len([*factors, *columns][0])
    levels = max(factors, key=np.max, default=np.zeros(n_rows, dtype=int))
    others = [codes for codes in factors if codes is not levels]
    n_dummies = sum(int(codes.max()) + 1 for codes in others)
    checks.enough_memory(5 * 8 * n_rows * n_dummies, "Holding so many groups fixed", "Hold fewer, or merge some.")
    dummies = [np.eye(codes.max() + 1)[codes] for codes in others]
    return levels, np.hstack([np.empty((n_rows, 0)), *columns, *dummies])


def _factor(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    codes, names = pd.factorize(column.astype(str), sort=True)
    checks.require(len(names) <= MOST_GROUPS, f"{column.name!r} has over {MOST_GROUPS} groups. Use fewer.")
    return codes, list(names)


def _baseline(column: pd.Series, groups: np.ndarray, names: list[str], baseline: Hashable) -> int:
    if baseline is None:
        return int(np.bincount(groups).argmax())
    # One missing value turns a column's 5 into 5.0.
    found = [number for number, name in enumerate(names) if name in (str(baseline), f"{baseline}.0")]
    checks.require(found, f"{column.name!r} has no group {baseline!r}. Choose another baseline.")
    return found[0]


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = (column - column.min()).dt.total_seconds() if column.dtype.kind == "M" else column
    values = numbers.to_numpy(dtype=float)
    checks.require(np.isfinite(values).all(), f"{column.name!r} has an infinite value. Make it missing, or a number.")
    return values


def _spline(values: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The basis of a natural cubic spline. With a knot at each of a few values, each has its own mean."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) == 1:
        return np.empty((len(values), 0))
    # A cluster's documents at one value say no more about the curve than one does.
    n_points = len(np.unique(clusters * len(distinct) + codes))
    n_knots = max(2, min(round(2 * n_points**0.25) + 1, n_points // 3, MOST_KNOTS, len(distinct)))
    knots = distinct[np.linspace(0, len(distinct) - 1, n_knots).round().astype(int)]
    return CubicSpline(knots, np.eye(n_knots), bc_type="natural")(values)


def span_of(column: pd.Series) -> tuple[int, int]:
    """Rows at the 10th and the 90th percentile, where a curve still has documents on both sides."""
    values = _numbers(column)
    checks.require(np.ptp(values) > 0, f"{column.name!r} has only one value, so there is nothing to compare.")
    low, high = np.quantile(values, [0.1, 0.9], method="inverted_cdf")
    if low == high:  # Most documents have one value, so the span is from it to the middle of the rest.
        rest = np.quantile(values[values != low], 0.5, method="inverted_cdf")
        low, high = sorted([low, rest])
    return int(np.argmax(values == low)), int(np.argmax(values == high))


def _labels(ends: pd.Series) -> list[str]:
    """Two values, briefly unless they would then look equal."""
    brief = ends.dt.strftime("%Y-%m-%d") if ends.dtype.kind == "M" else ends.map("{:.8g}".format)
    return list(brief if brief.is_unique else ends.astype(str))


def _overlapping(values: np.ndarray, groups: np.ndarray, base: int) -> np.ndarray:
    """A mask of the groups that share a span with the baseline, with documents of both in it."""
    grouped = pd.Series(values).groupby(groups)
    lowest = grouped.min().to_numpy()
    highest = grouped.max().to_numpy()
    of_base = np.sort(values[groups == base])
    has_base = np.searchsorted(of_base, highest, side="right") > np.searchsorted(of_base, lowest)
    within_base = (values >= of_base[0]) & (values <= of_base[-1])
    return has_base & (np.bincount(groups, within_base) > 0)
