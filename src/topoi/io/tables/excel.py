"""Excel and OpenDocument workbooks."""

import io
import logging
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from topoi.errors import InputError
from topoi.io.files.opening import File, check_zip
from topoi.io.frames import Table
from topoi.io.tables.header import NumberedRow, tables_of

logger = logging.getLogger(__name__)


def read_excel(file: File, sheet: str | None, usual_sheet: str | None, header: int | None = None) -> Iterator[Table]:
    data = file.read()
    check_zip(file.name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None and usual_sheet and usual_sheet.casefold() in map(str.casefold, book.sheet_names):
            sheet = usual_sheet
        names = _shown(book) if sheet is None else [n for n in book.sheet_names if n.casefold() == sheet.casefold()]
        sheets = {name: _rows(book, name, can_merge=file.suffix != ".ods") for name in names}
    except CalamineError as error:
        raise InputError(f"Cannot read {file.name} as a workbook: {error}. Save it again, with no password.") from error
    if not sheets and sheet is None:
        raise InputError(f"{file.name} shows no sheet of cells. Name one with --sheet: {', '.join(book.sheet_names)}.")
    if not sheets:
        raise InputError(f"{file.name} has no sheet {sheet!r}. Choose from: {', '.join(book.sheet_names)}.")
    fullest = max(sheets, key=lambda name: sum(len(cell) for _, row in sheets[name] for cell in row))
    if sum(map(bool, sheets.values())) > 1:
        logger.warning("Reading only the sheet %r, which has the most text. Name another with --sheet.", fullest)
    return tables_of(sheets[fullest], file.name, header)


def _shown(book: CalamineWorkbook) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if hidden := [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]:
        logger.info("Passed over what is hidden: %s. Name a sheet with --sheet to read it.", ", ".join(hidden))
    return [sheet.name for sheet in sheets if sheet.name not in hidden]


def _rows(book: CalamineWorkbook, name: str, can_merge: bool) -> list[NumberedRow]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=can_merge)
    top, left = sheet.start or (0, 0)
    rows = [[_as_typed(cell) for cell in row] for row in sheet.to_python()]
    # A merged cell fills its rows but not its columns, or a title would look like a header.
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return list(enumerate(rows, top + 1))


def _as_typed(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
