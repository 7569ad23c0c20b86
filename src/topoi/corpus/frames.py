"""pandas, polars and Arrow frames, without importing the last two."""

from typing import Any

import pandas as pd

Table = dict[str, list[Any]]  # From a file of text, every cell is a string.


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def columns_of(frame: Any) -> Table:
    if isinstance(frame, pd.DataFrame):
        if any(name is not None and name not in frame for name in frame.index.names):
            frame = frame.reset_index()
        return {str(name): column.tolist() for name, column in frame.items()}
    return frame.to_pydict() if hasattr(frame, "to_pydict") else frame.to_dict(as_series=False)
