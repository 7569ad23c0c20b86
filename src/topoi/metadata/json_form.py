"""Metadata as JSON, with its types."""

import io
import json
from collections.abc import Hashable
from typing import TypedDict

import pandas as pd

StoredTable = dict[str, object]  # JSON in the Table Schema that pandas writes.


class StoredIndex(TypedDict):
    names: list[Hashable]
    levels: StoredTable | None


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
