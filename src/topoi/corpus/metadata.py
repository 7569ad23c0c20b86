"""Giving metadata that was read as text its numbers and dates, and storing it."""

import io
import json
from collections.abc import Hashable
from typing import TypedDict

import pandas as pd

from topoi.corpus.values import typed_columns

StoredTable = dict[str, object]  # JSON in the Table Schema that pandas writes.


class StoredIndex(TypedDict):
    names: list[Hashable]
    levels: StoredTable | None


def typed(metadata: pd.DataFrame) -> pd.DataFrame:
    table = metadata.copy(deep=False)
    for position, column in enumerate(typed_columns(metadata)):
        table.isetitem(position, column)
    return table


def to_json(metadata: pd.DataFrame) -> StoredTable | None:
    if metadata.columns.empty:
        return None
    text = metadata.to_json(orient="table", index=False, double_precision=15, date_unit="ns", default_handler=str)
    return json.loads(text)


def from_json(stored: StoredTable | None) -> pd.DataFrame | None:
    if not stored:
        return None
    return pd.read_json(io.StringIO(json.dumps(stored)), orient="table", precise_float=True)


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
