"""Cutting a column of years, dates or other numbers into periods."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.errors import InputError
from topoi.messages import some
from topoi.metadata import dates
from topoi.metadata.column_names import column_if_any
from topoi.metadata.column_types import as_strings, column_of
from topoi.metadata.placeholders import is_no_value
from topoi.storage.values import storable

logger = logging.getLogger(__name__)

Cuts: TypeAlias = int | Sequence[float | str] | np.ndarray | None  # A number of periods, or their starts.

USUAL_PERIODS = 12
MOST_PERIODS = 1000
DATE = "datetime64[us]"
DATE_UNITS = ("Y", "M", "D", "h", "m", "s", "us")


@storable
@dataclass(frozen=True, eq=False)
class Periods:
    """A document's one feature is the number of its period. With no time, that is the number after the last."""

    column: str
    starts: np.ndarray  # Numbers or dates. The first period also takes what is earlier, and the last has no end.
    latest: float  # Of the training documents, on the line.

    @classmethod
    def cut(cls, metadata: pd.DataFrame, column: str, cuts: Cuts) -> Self:
        cells = column_of(metadata, column)
        column = str(cells.name)
        times = _times_of(cells)
        present = np.unique(times.dates[~np.isnat(times.dates)] if times.are_dates else times.line[times.is_known])
        if not len(present):
            raise InputError(f"The column {column!r} has no years, dates or other numbers. Give time one that does.")
        if cuts is None and len(present) <= USUAL_PERIODS:
            starts = present
        elif cuts is None or isinstance(cuts, int | np.integer):
            starts = _even_starts(present, int(cuts or USUAL_PERIODS))
        else:
            starts = _given_starts(cuts)
        is_whole = starts.dtype.kind == "f" and (starts % 1 == 0).all() and abs(starts).max() < 2**53
        return cls(column, starts.astype(np.int64) if is_whole else starts, float(np.nanmax(times.line)))

    def __len__(self) -> int:
        return len(self.starts)

    def of(self, counts: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        numbers = np.full(counts.shape[0], len(self), np.int32)
        if (cells := column_if_any(metadata, self.column)) is not None:
            are_dates = self.starts.dtype.kind == "M"
            times = _times_of(cells, may_be_numbered_dates=are_dates)
            if times.are_dates and not are_dates:
                times = replace(times, line=dates.as_numbers(pd.Series(times.dates), self.latest).to_numpy(float))
            if len(times.odd):
                examples = some([repr(cell[:40]) for cell in times.odd])
                logger.warning("In %r, these are not times, and count as empty: %s", self.column, examples)
            numbers[times.is_known] = np.searchsorted(_on_line(self.starts[1:]), times.line[times.is_known], "right")
        return numbers[:, None]

    @property
    def gaps(self) -> np.ndarray:
        """From the middle of each period to that of the next. Their mean is one."""
        starts = _on_line(self.starts)
        if len(starts) == 1:
            return np.empty(0)
        lengths = np.diff(starts)
        last_length = max(self.latest - starts[-1], lengths[-1])
        gaps = lengths + np.append(lengths[1:], last_length)
        return gaps / gaps.mean()


def check_cuts(cuts: Cuts) -> None:
    if isinstance(cuts, list | tuple | np.ndarray):
        n_periods = len(_given_starts(cuts))
    else:
        n_periods = 1 if cuts is None else checks.whole_number("n_periods, if not a list of starts,", cuts, 1)
    checks.require(n_periods <= MOST_PERIODS, f"The limit is {MOST_PERIODS:,} periods. Use fewer.")


@dataclass(frozen=True)
class _Times:
    line: np.ndarray  # Numbers as they are and dates as years with a fraction, so that the two compare; or NaN.
    dates: np.ndarray
    odd: list[str]  # Cells that are filled, but with no time.

    @property
    def is_known(self) -> np.ndarray:
        return np.isfinite(self.line)

    @property
    def are_dates(self) -> bool:
        return bool(self.is_known.any() and not np.isnat(self.dates[self.is_known]).any())


def _times_of(column: pd.Series, may_be_numbered_dates: bool = False) -> _Times:
    """Each cell by itself, since a stream's columns are still text."""
    column = dates.if_times(column)
    numbers = np.full(len(column), np.nan)
    if column.dtype.kind != "M":
        numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
    moments = dates.as_dates(column if may_be_numbered_dates else column.where(np.isnan(numbers))).to_numpy(DATE)
    line = np.where(np.isnat(moments), numbers, _on_line(moments))
    unread = as_strings(column[np.isnan(line)]).dropna().str.strip().unique()
    return _Times(line, moments, [cell for cell in unread if not is_no_value(cell)])


def _on_line(times: np.ndarray) -> np.ndarray:
    if times.dtype.kind != "M":
        return times.astype(float)
    years = times.astype("datetime64[Y]")
    year_lengths = (years + 1).astype(DATE) - years.astype(DATE)
    return 1970 + years.astype(float) + (times - years) / year_lengths


def _even_starts(present: np.ndarray, n_periods: int) -> np.ndarray:
    """Periods of one length, as nearly as whole years, months or days allow if the times are such."""
    if present.dtype.kind == "M":
        unit = next(unit for unit in DATE_UNITS if (present.astype(f"datetime64[{unit}]") == present).all())
        if present[-1] - present[0] >= np.timedelta64(10 * n_periods, "D") and unit not in ("Y", "M"):
            unit = "D"
        ticks = present.astype(f"datetime64[{unit}]").astype(np.int64)
        return _even_starts(ticks, n_periods).astype(np.int64).astype(f"datetime64[{unit}]").astype(DATE)
    is_whole = (present % 1 == 0).all()
    starts = np.linspace(present[0], present[-1] + int(is_whole), n_periods, endpoint=False)
    return np.unique(np.floor(starts + 1e-9) if is_whole else starts)


def _given_starts(cuts: Sequence[float | str] | np.ndarray) -> np.ndarray:
    remedy = 'The starts in n_periods must be numbers, or dates as text such as "2024-12-31", in rising order.'
    checks.require(len(cuts) and all(isinstance(start, Real | str) for start in cuts), remedy)
    times = _times_of(pd.Series(list(cuts), name="n_periods"))
    checks.require(times.is_known.all() and (np.diff(times.line) > 0).all(), remedy)
    return times.dates if times.are_dates else times.line
