"""Finding the metadata that says when a document was written."""

import pandas as pd

from topoi.metadata.column_names import words_in
from topoi.metadata.dates import if_times

YEAR_NAMES = {"year", "yr", "jahr", "date"}
YEARS = (1000, 2200)


def time_columns(metadata: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of times, best first: dates, then years, then months."""
    columns = {name: if_times(column) for name, column in metadata.items()}
    kinds = _are_dates, _are_years, _are_months
    return {name: column for are in kinds for name, column in columns.items() if are(column)}


def _are_dates(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "M")


def _are_years(column: pd.Series) -> bool:
    return not YEAR_NAMES.isdisjoint(words_in(str(column.name))) and _are_within(column, *YEARS)


def _are_months(column: pd.Series) -> bool:
    """Only under this very name, since small numbers fit `visits_per_month` too."""
    return str(column.name).lower() == "month" and _are_within(column, 1, 12)


def _are_within(column: pd.Series, least: float, most: float) -> bool:
    return bool(column.dtype.kind in "iuf" and column.count() and column.dropna().between(least, most).all())
