"""Tables as the sheets of a workbook."""

import datetime
import math
from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from topoi.errors import TooLargeError
from topoi.explore.summary_table import Summaries

SHEETS = {"topic": "Topics", "theme": "Themes"}
LONGEST_CELL = 32_767
CUT = " [cut: too long for a cell]"
LARGEST_EXACT = 10**15  # Excel keeps 15 digits of a number.


def write(parts: Iterable[pd.DataFrame], file: BinaryIO, summaries: Summaries | None) -> None:
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    try:
        # The rows wait in files, which must not outlive a failure.
        with TemporaryDirectory() as waiting, xlsxwriter.Workbook(file, options | {"tmpdir": waiting}) as book:
            _fill(book.add_worksheet("Documents" if summaries else None), parts)
            for level, summary in (summaries() if summaries else {}).items():
                _fill(book.add_worksheet(SHEETS[level]), [summary])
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
    text = str(cell).encode(errors="backslashreplace").decode()
    if len(text) > LONGEST_CELL and column > 0:  # An id must stay whole.
        text = text[: LONGEST_CELL - len(CUT)] + CUT
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for markup of its own.
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text)
