"""The values of columns at which shares are predicted and compared."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.regression.share_regression import Point
from topoi.metadata.column_names import find_column
from topoi.metadata.formulas.design_matrix import Formula
from topoi.metadata.formulas.variables import FactorVariable, SharedVariable

Varied = str | Sequence[str] | Mapping[str, Sequence[Hashable]]  # Columns, or the values to give each.

MOST_POINTS = 2000


@dataclass(frozen=True)
class ReferenceGrid:
    formula: Formula
    metadata: pd.DataFrame

    def points(self, over: Varied, n_points: int | None) -> list[Point]:
        """Every combination of values. Only the first quantity takes `n_points`."""
        axes: dict[str, list[Hashable]] = {}
        for name in [over] if isinstance(over, str) else over:
            column = self.column(name)
            if isinstance(over, Mapping):
                axes[column] = self.checked(column, over[name])
            elif groups := self._groups_of(column):
                axes[column] = groups
            else:
                axes[column] = _steps(self.metadata[column], n_points)
                n_points = None
        size = prod(map(len, axes.values()))
        checks.require(size <= MOST_POINTS, f"That is {size:,} sets of values, over {MOST_POINTS:,}. Vary fewer.")
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def column(self, name: str) -> str:
        return find_column(self.formula.columns, name, "The formula")

    def ends_of(self, column: str) -> list[Hashable]:
        cells = self.metadata[column]
        return self._groups_of(column) or _span_of(cells)

    def checked(self, column: str, values: Sequence[Hashable]) -> list[Hashable]:
        """The formula would take an unknown value for the mean, which is no answer to a question about that value."""
        listed = checks.as_list(f"The values of {column!r}", values)
        checks.require(listed, f"Give one or more values of {column!r}.")
        for variable in (variable for variable in self.formula.variables if variable.column == column):
            encoded = variable.encoded(pd.Series(listed, name=column))
            is_known = encoded.sum(axis=1) > 0 if isinstance(variable, SharedVariable) else ~np.isnan(encoded[:, 0])
            example = spelled(self.metadata[column].iloc[0])
            unknown = listed[is_known.argmin()]
            checks.require(is_known.all(), f"{column!r} has no value {unknown!r}. Its values look like {example!r}.")
        return listed

    def _groups_of(self, column: str) -> list[Hashable]:
        """Empty for a quantity."""
        for variable in self.formula.variables:
            if variable.column == column and isinstance(variable, FactorVariable | SharedVariable):
                return list(variable.levels)
        return []


def _steps(cells: pd.Series, n_points: int | None) -> list[Hashable]:
    """Even steps from the least to the most or, with no `n_points`, the 10th, 50th and 90th percentile."""
    if cells.nunique() <= (n_points or 3):
        return cells.drop_duplicates().sort_values().tolist()
    if n_points is None:
        return cells.quantile([0.1, 0.5, 0.9], interpolation="nearest").drop_duplicates().tolist()
    if cells.dtype.kind == "M":
        return pd.date_range(cells.min(), cells.max(), periods=n_points).tolist()
    return np.linspace(cells.min(), cells.max(), n_points).tolist()


def spelled(value: Hashable) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def label_of(point: Point) -> str:
    return ", ".join(f"{name} = {spelled(value)}" for name, value in point.items())


def _span_of(cells: pd.Series) -> list[Hashable]:
    """The 10th and the 90th percentile, where a curve still has documents on both sides."""
    checks.require(cells.nunique() > 1, f"{cells.name!r} has only one value, so there is nothing to compare.")
    low, high = _percentile(cells, 0.1), _percentile(cells, 0.9)
    if low == high:  # Most documents have one value, so the span is from it to the middle of the rest.
        return pd.Series([low, _percentile(cells[cells != low], 0.5)]).sort_values().tolist()
    return [low, high]


def _percentile(cells: pd.Series, part: float) -> Hashable:
    place = np.quantile(np.arange(len(cells)), part, method="inverted_cdf")
    return cells.sort_values().iloc[[place]].item()
