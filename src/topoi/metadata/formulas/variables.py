"""The variables of a formula: how a column of metadata becomes columns of numbers.

Each is learned once, from the training documents. After that a row depends on its own cell alone, and `encoded`
gives NaN for a cell that is missing, new or unreadable.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from topoi import checks
from topoi.metadata import dates, numerals
from topoi.metadata.column_types import is_quantity, row_numbers, values_of
from topoi.storage.values import storable

MOST_LEVELS = 5000
MOST_DEGREES = 100
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": np.abs,
}

_YEAR = pd.Timedelta(days=365.25)


def has_several_values(column: pd.Series) -> bool:
    return not is_quantity(column) and any(len(values_of(cell)) > 1 for cell in _distinct(column)[1])


@storable
@dataclass(frozen=True, eq=False)
class FactorVariable:
    """An indicator for each level. The first level is the baseline."""

    column: str
    levels: list[str]

    @classmethod
    def learned(cls, cells: pd.Series, baseline: object = None) -> Self:
        present = _distinct(cells.dropna())[1]
        has_order = is_quantity(cells) or isinstance(cells.dtype, pd.CategoricalDtype)
        spelled = map(_level_of, present.sort_values()) if has_order else sorted(map(_level_of, present))
        levels = _not_too_many(cells, [level for level in dict.fromkeys(spelled) if level])
        if baseline is not None:
            first = _level_of(baseline)
            checks.require(first in levels, f"{cells.name!r} has no group {baseline!r}. Choose another baseline.")
            levels = [first, *(level for level in levels if level != first)]
        return cls(str(cells.name), levels)

    @property
    def names(self) -> list[str]:
        return [f"{self.column}[{level}]" for level in self.levels]

    def codes(self, cells: pd.Series) -> np.ndarray:
        """The number of each cell's level, or -1."""
        numbers = {level: number for number, level in enumerate(self.levels)}
        places, distinct = _distinct(cells)
        spelled = list(map(_level_of, distinct))
        # A column that was not typed has "TRUE" for True, "2.0" for 2 and a date as it was written.
        others = {level: self._respelled(level) for level in set(spelled) - numbers.keys()}
        return np.array([numbers.get(others.get(level, level), -1) for level in spelled], dtype=int)[places]

    def encoded(self, cells: pd.Series) -> np.ndarray:
        codes = self.codes(cells)[:, None]
        return np.where(codes < 0, np.nan, codes == np.arange(len(self.levels)))

    def _respelled(self, level: str) -> str:
        if level.lower() in ("true", "false"):
            return level.capitalize()
        if dates.may_be_date(self.levels[0]) and (dates.may_be_date(level) or level.isdecimal()):
            return _level_of(dates.as_dates(pd.Series([level], name=self.column)).iloc[0])
        return _level_of(_as_number(level))


@storable
@dataclass(frozen=True, eq=False)
class SharedVariable:
    """For a column such as authors or tags: the n values of a cell have 1/n each. New values have no effect."""

    column: str
    levels: list[str]

    @classmethod
    def learned(cls, cells: pd.Series) -> Self:
        return cls(str(cells.name), _not_too_many(cells, sorted({item for cell in cells for item in values_of(cell)})))

    @property
    def names(self) -> list[str]:
        return [f"{self.column}[{level}]" for level in self.levels]

    def encoded(self, cells: pd.Series) -> np.ndarray:
        numbers = {level: number for number, level in enumerate(self.levels)}
        encoded = np.zeros((len(cells), len(self.levels)))
        for row, values in enumerate(map(values_of, cells)):
            if values:
                encoded[row, [numbers[value] for value in values if value in numbers]] = 1 / len(values)
            else:
                encoded[row] = np.nan
        return encoded


@storable
@dataclass(frozen=True, eq=False)
class NumberVariable:
    """A number, or a function of it. A date counts the years since `first_day`."""

    column: str
    first_day: str | None
    function: str | None = None
    centre: float = 0.0
    unit: float = 1.0

    @classmethod
    def learned(cls, cells: pd.Series, function: str | None = None) -> Self:
        checks.require(is_quantity(cells), f"{cells.name!r} must hold years, numbers or dates such as 2024-12-31.")
        column = str(cells.name)
        first_day = dates.as_dates(cells).min().isoformat() if cells.dtype.kind == "M" else None
        values = cls(column, first_day, function).values(cells)[cells.notna().to_numpy()]
        checks.require(
            not np.isnan(values).any(),
            f"{cls(column, first_day, function).names[0]!r} has an infinite or undefined value. "
            "Make that cell missing, or use another function, such as log1p where there are zeros.",
        )
        centre = float(values.mean()) if function in ("center", "scale") else 0.0
        unit = float(values.std(ddof=1)) if function == "scale" and np.ptp(values) > 0 else 1.0
        return cls(column, first_day, function, centre, unit)

    @property
    def names(self) -> list[str]:
        return [f"{self.function}({self.column})" if self.function else self.column]

    def values(self, cells: pd.Series) -> np.ndarray:
        if self.first_day is not None:
            cells = (dates.as_dates(cells) - pd.Timestamp(self.first_day)) / _YEAR
        elif cells.dtype.kind not in "iufb":
            cells = pd.Series([_as_number(str(cell)) for cell in cells], dtype=float)
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        if self.function in FUNCTIONS:
            with np.errstate(all="ignore"):
                values = FUNCTIONS[self.function](values)
        return np.where(np.isfinite(values), (values - self.centre) / self.unit, np.nan)

    def encoded(self, cells: pd.Series) -> np.ndarray:
        return self.values(cells)[:, None]


@storable
@dataclass(frozen=True, eq=False)
class SplineVariable:
    """A basis of B-splines with knots at quantiles. Past the ends of the training data, the curve is flat."""

    number: NumberVariable
    label: str
    knots: np.ndarray
    degree: int

    @classmethod
    def learned(cls, cells: pd.Series, label: str, df: int, degree: int) -> Self:
        """With fewer degrees of freedom than `df` if the column has too few values for them."""
        checks.require(df <= MOST_DEGREES, f"{label} has df={df}. Use {MOST_DEGREES} or fewer.")
        number = NumberVariable.learned(cells)
        values = number.values(cells.dropna())
        distinct = np.unique(values)
        checks.require(len(distinct) > 1, f"{cells.name!r} has only one value, so it has no curve. Leave it out.")
        df = min(df, len(distinct) - 1)
        degree = min(degree, df)
        places = np.linspace(0, 1, df - degree + 2)
        knots = np.quantile(values, places)
        if len(np.unique(knots)) < len(knots):  # Many documents have one value.
            knots = np.quantile(distinct, places)
        return cls(number, label, np.pad(knots, degree, mode="edge"), degree)

    @property
    def column(self) -> str:
        return self.number.column

    @property
    def names(self) -> list[str]:
        return [f"{self.label}[{number}]" for number in range(len(self.knots) - self.degree - 1)]

    def encoded(self, cells: pd.Series) -> np.ndarray:
        values = np.clip(self.number.values(cells), self.knots[0], self.knots[-1])
        return BSpline(self.knots, np.eye(len(self.names)), self.degree)(values)


Variable = FactorVariable | SharedVariable | NumberVariable | SplineVariable


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's place among the distinct ones, and those."""
    places = row_numbers(cells.to_frame())
    return places, cells.iloc[np.unique(places, return_index=True)[1]]


def _not_too_many(cells: pd.Series, levels: list[str]) -> list[str]:
    checks.require(
        0 < len(levels) <= MOST_LEVELS,
        f"{cells.name!r} has {len(levels):,} values, and a formula takes from 1 to {MOST_LEVELS:,}. "
        "Merge the rare ones, or leave the column out.",
    )
    return levels


def _level_of(cell: object) -> str:
    """Empty if it is missing."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return "; ".join(values_of(cell))


def _as_number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        mark = next((mark for mark in ".," if numerals.is_number(cell.strip(), mark)), None)
        return np.nan if mark is None else float(numerals.numbers_of([cell.strip()], mark).iloc[0])
