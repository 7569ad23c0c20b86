"""Tables as CSV, workbooks and Parquet."""

import codecs
import datetime
import math
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from topoi import checks
from topoi.errors import TooLargeError
from topoi.storage.writing import Writer

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".txt")
LONGEST_CELL = 32_767
CUT = " [cut: too long for a cell]"
LARGEST_EXACT = 10**15  # Excel keeps 15 digits of a number.
_FORMULA = re.compile(r"(?!-[0-9.]+\Z)\s*[=+@-]")


def writer(parts: Iterable[pd.DataFrame], path: Path, summary: Callable[[], pd.DataFrame] | None = None) -> Writer:
    """For a table that comes in parts, in the format that the name asks for. A workbook also has the summary."""
    formats: dict[str, Callable[..., None]] = {".xlsx": partial(_as_workbook, summary=summary), ".parquet": _as_parquet}
    suffix = path.suffix.lower()
    if suffix in formats:
        return partial(formats[suffix], parts)
    return partial(as_csv, parts, separator="\t" if suffix == ".tsv" else ",")


def as_csv(parts: Iterable[pd.DataFrame], file: BinaryIO, separator: str = ",") -> None:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    for number, part in enumerate(parts):
        # Excel needs the mark to read a file as UTF-8. A program at the end of a pipe would trip on it.
        if number == 0 and file.seekable():
            file.write(codecs.BOM_UTF8)
        part = part.copy(deep=False)
        for name in part.select_dtypes(["object", "str", "category"]):
            # As objects, a user's numbers keep all their digits.
            part[name] = pd.Series(map(as_text, part[name]), part.index, dtype=object)
        part.to_csv(
            file,
            sep=separator,
            header=number == 0 and [as_text(name) for name in part.columns],
            index=False,
            float_format="%.6g",
            lineterminator="\r\n",
            errors="backslashreplace",
        )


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
            part[name] = column.infer_objects() if is_number else column.map(_valid, na_action="ignore").astype("str")
    return part


def _valid(cell: object) -> str:
    return str(cell).encode(errors="backslashreplace").decode()


def _as_workbook(parts: Iterable[pd.DataFrame], file: BinaryIO, summary: Callable[[], pd.DataFrame] | None) -> None:
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    try:
        # The rows wait in files, which must not outlive a failure.
        with TemporaryDirectory() as waiting, xlsxwriter.Workbook(file, options | {"tmpdir": waiting}) as book:
            _fill(book.add_worksheet("Documents" if summary else None), parts)
            if summary:
                _fill(book.add_worksheet("Topics"), [summary()])
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _fill(sheet: Worksheet, parts: Iterable[pd.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    for row, cells in enumerate(_rows(parts)):
        for column, cell in enumerate(cells):
            if _write_cell(sheet, row, column, cell):
                raise TooLargeError(
                    "A sheet holds 1,048,576 rows, 16,384 columns and 32,767 characters a cell. This table has more. "
                    "Write it as .csv or .parquet."
                )


def _rows(parts: Iterable[pd.DataFrame]) -> Iterable[Iterable[object]]:
    for number, part in enumerate(parts):
        if number == 0:
            yield map(str, part.columns)
        yield from part.astype(object).where(part.notna(), None).itertuples(index=False, name=None)


def _write_cell(sheet: Worksheet, row: int, column: int, cell: object) -> int:
    """Returns 0 if it fits. Text is written as text, whatever it looks like."""
    if cell is None:
        return 0
    is_exact = isinstance(cell, int) and abs(cell) < LARGEST_EXACT
    is_finite = isinstance(cell, float) and math.isfinite(cell)
    is_date = isinstance(cell, datetime.date) and cell.year >= 1900  # Excel has no earlier ones.
    if is_exact or is_finite or is_date:
        return sheet.write(row, column, cell)
    text = _valid(cell)
    if len(text) > LONGEST_CELL and column > 0:  # An id must stay whole.
        text = text[: LONGEST_CELL - len(CUT)] + CUT
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for markup of its own.
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text)
