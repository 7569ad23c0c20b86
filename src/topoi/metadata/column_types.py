"""Giving a column of metadata its type: numbers, dates or words."""

import logging
import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from topoi.messages import counted, some
from topoi.metadata import dates, numerals
from topoi.metadata.column_names import column_if_any, find_column, is_identifier
from topoi.metadata.placeholders import is_no_text, is_no_value

logger = logging.getLogger(__name__)

NEARLY_ALL = 0.9
CELLS_SAMPLED = 100
FEWEST_SERIALS = 20

_SEPARATOR = re.compile(r"[;|]")


def typed(metadata: pd.DataFrame) -> pd.DataFrame:
    columns = [_as_text_if_mixed(column) for _, column in metadata.items()]
    # `1,200` has a decimal comma only where the table's other numbers have one.
    samples = [_sample(column) for column in columns if _is_text(column)]
    marks = {numerals.decimal_mark(cells) for cells in samples if all(map(numerals.is_number, cells))}
    usual_mark = "," if marks - {None} == {","} else "."
    table = metadata.copy(deep=False)
    for position, column in enumerate(columns):
        values = _of_text(column, usual_mark) if _is_text(column) else _of_objects(column)
        table.isetitem(position, dates.if_times(values.rename(column.name)))
    return table


def without_codes(metadata: pd.DataFrame, codes: Mapping[str, list[str]]) -> pd.DataFrame:
    """With no value where a column has one of its codes for a missing answer, as text or as a number."""
    table = metadata.copy(deep=False)
    for name, listed in codes.items():
        if (cells := column_if_any(metadata, name)) is not None:
            spelled = as_strings(cells).str.strip().str.casefold()
            numbers = pd.to_numeric(pd.Series(listed), errors="coerce").dropna()
            is_code = spelled.isin(map(str.casefold, listed)) | pd.to_numeric(spelled, errors="coerce").isin(numbers)
            table[cells.name] = cells.mask(is_code)
    return table


def column_of(metadata: pd.DataFrame, name: str) -> pd.Series:
    """The column that a user names. Any times in it are dates, even in a table that was given as it is."""
    return dates.if_times(metadata[find_column(metadata, name, "The metadata")])


def is_quantity(column: pd.Series) -> bool:
    return column.dtype.kind in "iufM"


def holds_identifiers(column: pd.Series) -> bool:
    """By its name or, for serial numbers and long codes, because no two rows have the same."""
    if is_identifier(str(column.name)):
        return True
    if column.dtype.kind not in "iu" or len(column) < FEWEST_SERIALS or column.hasnans or not column.is_unique:
        return False
    least, most = int(column.min()), int(column.max())
    return most - least < 2 * len(column) or len(str(least)) == len(str(most)) > 5


def row_numbers(table: pd.DataFrame) -> np.ndarray:
    """From 0, and the same for rows that agree in every column."""
    numbers = np.zeros(len(table), int)
    for _, column in table.items():
        codes, values = pd.factorize(column.astype(str) if column.dtype == object else column, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


def values_of(cell: object) -> list[str]:
    """A cell may hold a list, or text parted by semicolons or bars."""
    if isinstance(cell, list | tuple | set | np.ndarray):
        return sorted({value for item in cell for value in values_of(item)})
    if pd.isna(cell):
        return []
    if isinstance(cell, float) and cell.is_integer():  # A column of numbers with blanks in it.
        cell = int(cell)
    return sorted({value.strip() for value in _SEPARATOR.split(str(cell))} - {""})


def as_strings(column: pd.Series) -> pd.Series:
    """What is missing stays so. Before pandas 3 it would become the word "nan"."""
    return column.astype("str").where(column.notna())


def _is_text(column: pd.Series) -> bool:
    return bool(pd.api.types.infer_dtype(column) == "string")


def _as_text_if_mixed(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if kind in ("mixed", "mixed-integer"):
        types = set(map(type, column.dropna()))
        if str in types and types.isdisjoint([list, tuple, set, dict, bytes, np.ndarray]):
            kind = "string"
    return as_strings(column).str.strip() if kind == "string" else column


def _of_objects(column: pd.Series) -> pd.Series:
    """Before pandas 3, stored decimals come back as objects."""
    return pd.to_numeric(column) if pd.api.types.infer_dtype(column) in ("decimal", "floating") else column


def _of_text(cells: pd.Series, usual_mark: str) -> pd.Series:
    sample = _sample(cells)
    values = None
    if _mostly(numerals.is_number, sample):
        values = _numbers(cells, usual_mark)
    elif _mostly(dates.may_be_date, sample):
        values = _dates(cells)
    return _words(cells) if values is None else values


def _sample(cells: pd.Series) -> list[str]:
    """Cells from all over the column, which spare us parsing one of words. A sparse one gives its distinct values."""
    filled = cells.dropna()
    for pool in filled.array, filled.unique():
        spread = pool[:: 1 + len(pool) // CELLS_SAMPLED].tolist()
        if sample := [cell for cell in spread if not is_no_value(cell)]:
            break
    return sample


def _mostly(is_value: Callable[[str], bool], sample: list[str]) -> bool:
    return bool(sample) and 2 * sum(map(is_value, sample)) >= len(sample)


def _words(cells: pd.Series) -> pd.Series:
    notices = [cell for cell in cells[cells.str.startswith(("[", "#"), na=False)].unique().tolist() if is_no_text(cell)]
    return cells.mask(cells.isin(["", *notices]))  # Among words, NA may be Namibia.


def _numbers(cells: pd.Series, usual_mark: str) -> pd.Series | None:
    distinct = cells.dropna().unique().tolist()
    parsed = numerals.numbers_of(distinct, numerals.decimal_mark(distinct) or usual_mark).set_axis(distinct)
    odd = _odd(parsed)
    if any(cell[0].isdigit() and not any(map(str.isalpha, cell)) for cell in odd):
        return None  # With `00123` or `1,3,4` among them, the rest are codes too.
    return _if_nearly_all(cells, parsed, "numbers")


def _dates(cells: pd.Series) -> pd.Series | None:
    distinct = cells.dropna().unique().tolist()
    written = [cell for cell in distinct if cell]
    try:
        parsed = dates.dates_of(written).set_axis(written)
    except dates.AmbiguousOrderError as example:
        logger.warning("The column %r stays text: %s", cells.name, example.advice)
        return None
    return _if_nearly_all(cells, parsed, "dates")


def _odd(parsed: pd.Series) -> list[str]:
    return [cell for cell in parsed.index[parsed.isna()].tolist() if not is_no_value(cell)]


def _if_nearly_all(cells: pd.Series, parsed: pd.Series, kind: str) -> pd.Series | None:
    """The value of each cell, given that of each distinct one."""
    values = parsed.reindex(cells).set_axis(cells.index)
    odd = _odd(parsed)
    n_odd = int(cells.isin(odd).sum())
    if values.count() < max(NEARLY_ALL * (values.count() + n_odd), 1):
        return None
    if odd:
        examples = some([repr(cell[:40]) for cell in odd])
        logger.warning(
            "The column %r is read as %s, which leaves %s empty: %s", cells.name, kind, counted(n_odd, "cell"), examples
        )
    return values
