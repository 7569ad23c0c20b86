"""Giving metadata that was read as text its numbers and dates, and storing it."""

import io
import json
import logging
import re
import warnings
from collections.abc import Hashable
from typing import TypedDict

import pandas as pd
from pandas.tseries.api import guess_datetime_format

logger = logging.getLogger(__name__)

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")  # Not `00123`, which is a code.
_MAY_BE_DATE = re.compile(r"(?=.*\b[12][0-9]{3}\b)(?=.*(?:[A-Za-z]{3}|[0-9][-/.][0-9])).{6,40}")
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "-"]

StoredTable = dict[str, object]  # JSON in the Table Schema that pandas writes.


class StoredIndex(TypedDict):
    names: list[Hashable]
    levels: StoredTable | None


def typed(metadata: pd.DataFrame) -> pd.DataFrame:
    texts = {name: column for name, column in metadata.items() if pd.api.types.infer_dtype(column) == "string"}
    return metadata.assign(**{name: _typed(column.astype("str").str.strip()) for name, column in texts.items()})


def _typed(cells: pd.Series) -> pd.Series:
    values = cells.mask(cells.isin(_MISSING))
    distinct = values.dropna().unique().tolist()
    if distinct and all(map(_PLAIN_NUMBER.fullmatch, distinct)):
        return pd.to_numeric(values)
    if distinct and all(map(_MAY_BE_DATE.fullmatch, distinct)):
        dates = _dates(values, distinct[0])
        if dates is not None:
            return dates
    return cells.mask(cells == "")  # Among words, NA may be Namibia.


def _dates(values: pd.Series, example: str) -> pd.Series | None:
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(example, dayfirst=day_first) for day_first in (False, True)} - {None}
    layouts = ["ISO8601"] if re.match(r"[0-9]{4}[-/]", example) else sorted(guesses)
    if "." in example[:3]:
        layouts = [layout for layout in layouts if layout.startswith("%d")]  # Nobody writes month.day.year.
    readings = [pd.to_datetime(values, format=layout, errors="coerce", utc=True) for layout in layouts]
    readings = [dates.dt.tz_localize(None) for dates in readings if dates.count() == values.count()]
    if len(readings) > 1 and not readings[0].equals(readings[1]):
        logger.warning(
            "The column %r stays text: dates such as %s may have the day or the month first. Write them as 2024-12-31.",
            values.name,
            example,
        )
        return None
    return readings[0] if readings else None


def to_json(metadata: pd.DataFrame) -> StoredTable | None:
    if metadata.columns.empty:
        return None
    text = metadata.to_json(orient="table", index=False, double_precision=15, date_unit="ns", default_handler=str)
    return json.loads(text)


def from_json(stored: StoredTable | None) -> pd.DataFrame | None:
    if not stored:
        return None
    return pd.read_json(io.StringIO(json.dumps(stored)), orient="table")


def index_to_json(index: pd.Index | None) -> StoredIndex | None:
    if index is None:
        return None
    levels = pd.DataFrame({f"level_{level}": index.get_level_values(level) for level in range(index.nlevels)})
    return {"names": list(index.names), "levels": to_json(levels)}


def index_from_json(stored: StoredIndex | None) -> pd.Index | None:
    if stored is None:
        return None
    index = pd.MultiIndex.from_frame(from_json(stored["levels"]), names=stored["names"])
    return index if index.nlevels > 1 else index.get_level_values(0)
