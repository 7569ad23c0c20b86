"""The columns of metadata by which a page charts and filters documents."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topoi.metadata import calendar_periods
from topoi.metadata.time_columns import time_columns

N_PERIODS = 25
MOST_GROUPS = 200
MOST_GROUPINGS = 8
CALENDAR = {
    "D": ("day", "%Y-%m-%d"),
    "W": ("week", "week of %Y-%m-%d"),
    "M": ("month", "%Y-%m"),
    "Q": ("quarter", "%Y Q%q"),
    "Y": ("year", "%Y"),
}


@dataclass(frozen=True)
class Facet:
    column: str
    labels: list[str]
    codes: np.ndarray  # Each row's place among the labels, or -1.

    def in_place_of_column(self, metadata: pd.DataFrame) -> pd.DataFrame:
        table = metadata.copy(deep=False)
        table[self.column] = pd.Categorical.from_codes(self.codes, range(len(self.labels)))
        return table


@dataclass(frozen=True)
class Time(Facet):
    """Its labels are periods."""

    unit: str  # Such as "decade". Empty if each time is its own period.
    starts: pd.Index
    order: np.ndarray  # Each row's rank in time, from 1, or 0.


@dataclass(frozen=True)
class Facets:
    time: Time | None
    groups: list[Facet]

    @classmethod
    def of(cls, metadata: pd.DataFrame, rows: np.ndarray) -> "Facets":
        """The best column of times, and the first few with groups, judged by one row of each document with words."""
        times = time_columns(metadata)
        varying = (_time(name, column) for name, column in times.items() if column.iloc[rows].nunique() > 1)
        groupings = [name for name, column in metadata.iloc[rows].items() if name not in times and _is_grouping(column)]
        return cls(next(varying, None), [_groups(name, metadata[name]) for name in groupings[:MOST_GROUPINGS]])


def as_text(column: pd.Series) -> pd.Series:
    """Values as a person would write them: no midnight after a date, and no decimals on whole numbers."""
    if column.dtype.kind == "f":
        return column.map("{:.15g}".format, na_action="ignore").astype(object).where(column.notna(), "")
    return column.astype(str).where(column.notna(), "")


def _is_grouping(column: pd.Series) -> bool:
    n_values = column.dropna().astype(str).nunique()
    return bool(1 < n_values <= min(MOST_GROUPS, len(column) / 2) and column.map(pd.api.types.is_scalar).all())


def _groups(name: str, column: pd.Series) -> Facet:
    is_numeric = column.dtype.kind in "iuf"
    codes, values = pd.factorize(column if is_numeric else as_text(column).where(column.notna()), sort=True)
    return Facet(name, as_text(pd.Series(values)).tolist(), codes)


def _time(name: str, times: pd.Series) -> Time:
    cut = calendar_periods.cut(times, N_PERIODS)
    codes, starts = pd.factorize(cut.starts, sort=True)
    unit, labels = _wording(starts, cut.length)
    return Time(name, labels, codes, unit, starts, pd.factorize(times, sort=True)[0] + 1)


def _wording(starts: pd.Index, length: str | float | None) -> tuple[str, list[str]]:
    if isinstance(length, str):
        unit, pattern = CALENDAR[length]
        return unit, [start.to_period("D").strftime(pattern) for start in starts]
    if length is None or length <= 1:
        return "", as_text(pd.Series(starts)).tolist()
    if length == 10:
        return "decade", [f"{start:.0f}s" for start in starts]
    return f"{length:.0f} years", [f"{start:.0f}–{start + length - 1:.0f}" for start in starts]
