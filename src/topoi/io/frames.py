"""pandas, polars and Arrow frames, without importing the last two."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeGuard

import pandas as pd

Table = Mapping[str, Sequence[object]]  # Columns by name. From a file of text, every cell is a string.


class Frame(Protocol):
    """All that the three libraries' frames have in common."""

    @property
    def columns(self) -> Iterable[object]: ...


def is_frame(value: object) -> TypeGuard[Frame]:
    return hasattr(value, "columns")


def columns_of(frame: Frame) -> Table:
    if isinstance(frame, pd.DataFrame):
        return _columns_of_pandas(frame)
    if hasattr(frame, "to_pydict"):  # Arrow.
        return frame.to_pydict()
    return frame.to_dict(as_series=False)  # type: ignore[attr-defined]  # polars.


def _columns_of_pandas(frame: pd.DataFrame) -> Table:
    """A named index is a column too."""
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    return {str(name): column.tolist() for name, column in frame.items()}


def has_text(frame: Frame) -> bool:
    """A frame with numbers alone is a matrix of counts."""
    if isinstance(frame, pd.DataFrame):
        table = columns_of(frame.select_dtypes(exclude="number").reset_index(drop=True))
    else:
        table = columns_of(frame)
    return any(isinstance(cell, str) for cells in table.values() for cell in cells)


def index_of(documents: object) -> pd.Index | None:
    """The index of a pandas frame or column, unless it only counts the rows."""
    if not isinstance(documents, pd.DataFrame | pd.Series):
        return None
    counts_rows = documents.index.name is None and documents.index.equals(pd.RangeIndex(len(documents)))
    return None if counts_rows else documents.index


def ids_in(index: pd.Index | None) -> list[str | int] | None:
    """Its labels, if they can serve as ids."""
    if index is None or not index.is_unique or index.inferred_type not in ("integer", "string") or index.hasnans:
        return None
    return list(index.tolist())
