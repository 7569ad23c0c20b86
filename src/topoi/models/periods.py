"""Cutting a column of years, dates or other numbers into periods."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.corpus import dates
from topoi.corpus.columns import find_column
from topoi.corpus.placeholders import is_no_value
from topoi.corpus.values import as_strings
from topoi.errors import InputError
from topoi.storage.values import storable
from topoi.text.summary import some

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
        column = find_column(metadata, column, "The metadata")
        times = _times_of(metadata[column])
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
        if self.column in metadata:
            times = _times_of(metadata[self.column])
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


def _times_of(column: pd.Series) -> _Times:
    """Each cell by itself, since a stream's columns are still text."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M":
        moments = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy(DATE)
        return _Times(_on_line(moments), moments, [])
    codes, distinct = pd.factorize(column if column.dtype.kind in "iuf" else as_strings(column).str.strip())
    cells = np.array([*distinct, None], object)  # An empty cell has the code -1.
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").to_numpy(float, copy=True)
    numbers[np.isinf(numbers)] = np.nan
    is_text = np.isnan(numbers) & np.array([isinstance(cell, str) and not is_no_value(cell) for cell in cells])
    moments = np.full(len(cells), "NaT", DATE)
    if is_text.any():
        try:
            moments[is_text] = dates.dates_of(cells[is_text].tolist()).to_numpy(DATE)
        except dates.AmbiguousOrderError as example:
            raise InputError(
                f"In {column.name!r}, dates such as {example} may have the day or the month first. "
                "Write them as 2024-12-31."
            ) from None
    line = np.where(is_text, _on_line(moments), numbers)
    return _Times(line[codes], moments[codes], cells[is_text & np.isnan(line)].tolist())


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
