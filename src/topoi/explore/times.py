"""Finding the metadata that says when a document was written."""

import re

import pandas as pd

from topoi.corpus.values import as_strings

YEAR_NAMES = {"year", "yr", "jahr", "date"}
DAY_NAMES = {"date", "day", "datum"}
MOMENT_NAMES = {"date", "time", "timestamp", "datetime", "utc"}
YEARS = (1000, 2200)
UNIX_SECONDS = (3e8, 4e9)  # 1979 to 2096. Smaller numbers are likelier to be durations.


def time_columns(metadata: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of times, best first: real dates, then dates written as numbers, then years, then months."""
    found: dict[str, pd.Series] = {}
    for read in _dates, _numbered_days, _unix_times, _years, _months:
        for name, column in metadata.items():
            times = None if name in found else read(column)
            if times is not None:
                found[name] = times
    return found


def _dates(column: pd.Series) -> pd.Series | None:
    if column.dtype.kind == "M":
        return column
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if pd.api.types.infer_dtype(column) in ("date", "datetime"):
        return pd.to_datetime(column, errors="coerce", utc=True).dt.tz_localize(None)
    return None


def _numbered_days(column: pd.Series) -> pd.Series | None:
    """Such as 20241231."""
    if not _is_named_and_within(column, DAY_NAMES, 10_000 * YEARS[0], 10_000 * YEARS[1]):
        return None
    days = pd.to_datetime(as_strings(column.round().astype("Int64")), format="%Y%m%d", errors="coerce")
    return days if days.count() == column.count() else None


def _unix_times(column: pd.Series) -> pd.Series | None:
    for per_second in 1, 1000:
        if _is_named_and_within(column, MOMENT_NAMES, per_second * UNIX_SECONDS[0], per_second * UNIX_SECONDS[1]):
            return pd.to_datetime(column.astype(float) / per_second, unit="s")
    return None


def _years(column: pd.Series) -> pd.Series | None:
    return column if _is_named_and_within(column, YEAR_NAMES, *YEARS) else None


def _months(column: pd.Series) -> pd.Series | None:
    # Only under this very name, since small numbers fit `visits_per_month` too.
    is_month = str(column.name).lower() == "month" and _is_named_and_within(column, {"month"}, 1, 12)
    return column if is_month else None


def _is_named_and_within(column: pd.Series, names: set[str], least: float, most: float) -> bool:
    """Whether it holds numbers in this range, and has one of `names` as a whole word: `pub_year`, `pubYear`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    words = re.findall(r"[^\W\d_]+", spaced.lower())
    if column.dtype.kind not in "iuf" or names.isdisjoint(words):
        return False
    return bool(column.count() and column.dropna().between(least, most).all())
