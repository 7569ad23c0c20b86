"""Excel and OpenDocument workbooks."""

import io
import logging
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from topoi.corpus.file_contents import File, check_zip
from topoi.corpus.frames import Table
from topoi.corpus.header import Row, tables_of
from topoi.errors import InputError

logger = logging.getLogger(__name__)


def read_excel(file: File, sheet: str | None, usual_sheet: str | None) -> Iterator[Table]:
    data = file.read()
    check_zip(file.name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None and usual_sheet and usual_sheet.casefold() in map(str.casefold, book.sheet_names):
            sheet = usual_sheet
        names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
        sheets = {name: _rows(book, name) for name in names}
    except CalamineError as error:
        raise InputError(f"Cannot read {file.name} as a workbook: {error}. Save it again, with no password.") from error
    if not sheets:
        raise InputError(f"{file.name} has no sheet {sheet!r}. Choose from: {', '.join(book.sheet_names)}.")
    fullest = max(sheets, key=lambda name: sum(len(cell) for _, row in sheets[name] for cell in row))
    if sum(map(bool, sheets.values())) > 1:
        logger.warning("Reading only the sheet %r, which has the most text. Name another with --sheet.", fullest)
    return tables_of(sheets[fullest], file.name)


def _rows(book: CalamineWorkbook, name: str) -> list[tuple[int, Row]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    first_row = sheet.start[0] + 1 if sheet.start else 1
    rows = ([_as_typed(cell) for cell in row] for row in sheet.to_python())
    return list(enumerate(rows, first_row))


def _as_typed(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
