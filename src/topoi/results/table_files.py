"""Tables as CSV, workbooks and Parquet."""

import codecs
import re
from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from topoi import checks
from topoi.explore.summary_table import Summaries
from topoi.metadata.column_types import as_strings
from topoi.storage.atomic import Writer

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".txt")
CELLS_AT_ONCE = 1_000_000
_FORMULA = re.compile(r"(?!-[0-9.]+\Z)\s*[=+@-]")


def writer(parts: Iterable[pd.DataFrame], path: Path, summaries: Summaries | None = None) -> Writer:
    """For a table that comes in parts, in the format that the name asks for. A workbook also has the summaries."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        from topoi.results import workbooks

        return partial(workbooks.write, parts, summaries=summaries)
    if suffix == ".parquet":
        return partial(_as_parquet, parts)
    return partial(as_csv, parts, separator="\t" if suffix == ".tsv" else ",")


def as_csv(parts: Iterable[pd.DataFrame], file: BinaryIO, separator: str = ",") -> None:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    for number, part in enumerate(parts):
        # Excel needs the mark to read a file as UTF-8. A program at the end of a pipe would trip on it.
        if number == 0 and file.seekable():
            file.write(codecs.BOM_UTF8)
        if number == 0:
            file.write(_lines([[_quoted(str(as_text(name)), separator)] for name in part.columns], separator))
        n_rows = CELLS_AT_ONCE // len(part.columns) + 1
        for first in range(0, len(part), n_rows):
            rows = part.iloc[first : first + n_rows]
            file.write(_lines([_cells(column, separator) for _, column in rows.items()], separator))


def _lines(columns: list[list[str]], separator: str) -> bytes:
    """Joined here, since the csv module looks at each character twice, and takes longer than cleaning the text."""
    lines = [separator.join(cells) or '""' for cells in zip(*columns, strict=True)]
    return "\r\n".join([*lines, ""]).encode(errors="backslashreplace")


def _cells(column: pd.Series, separator: str) -> list[str]:
    """As objects, a user's numbers keep all their digits."""
    if column.dtype.kind == "f":
        cells = list(map("{:.6g}".format, column.to_numpy(float, na_value=np.nan).tolist()))
    elif column.dtype.kind in "iubmM":
        cells = column.astype(str).tolist()
    else:
        cells = [_quoted(str(as_text(cell)), separator) for cell in column.tolist()]
    for row in np.flatnonzero(column.isna()).tolist():
        cells[row] = ""
    return cells


def _quoted(cell: str, separator: str) -> str:
    needs_quotes = separator in cell or '"' in cell or "\n" in cell or "\r" in cell
    return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """A cell of a CSV file without the apostrophe of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _as_parquet(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    parquet = checks.extra("pyarrow.parquet", "parquet")
    arrow = checks.extra("pyarrow", "parquet")
    typed = map(_with_one_type_each, parts)
    tables = (arrow.Table.from_pandas(part, preserve_index=False) for part in typed)
    first = next(tables)
    with parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _with_one_type_each(part: pd.DataFrame) -> pd.DataFrame:
    """Parquet needs that of a column, and valid Unicode."""
    part = part.rename(columns=str)
    for name, column in part.items():
        if pd.api.types.is_object_dtype(column):
            is_number = pd.api.types.infer_dtype(column) in ("floating", "integer")
            part[name] = column.infer_objects() if is_number else as_strings(column.map(_valid, na_action="ignore"))
    return part


def _valid(cell: object) -> str:
    return str(cell).encode(errors="backslashreplace").decode()
