"""Finding the header among the rows of a spreadsheet, below any title."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from topoi.corpus.chunking import in_parts
from topoi.corpus.columns import TEXT_NAMES, name_key
from topoi.corpus.frames import Table
from topoi.errors import InputError

logger = logging.getLogger(__name__)

ROWS_SEARCHED = 30
Row = list[str]


def tables_of(numbered_rows: Iterable[tuple[int, Row]], source: str) -> Iterator[Table]:
    """The columns under the header, in parts. Rows come with their line numbers, for messages."""
    rows = ((line, row) for line, row in numbered_rows if row != ["```"])  # A table pasted from Markdown.
    not_blank = ((line, row) for line, row in rows if _filled(row) or row == [""])
    top = list(islice(not_blank, ROWS_SEARCHED))
    if not top:
        return
    position = header_position([row for _, row in top])
    line, header = top[position]
    if position:
        logger.info("Taking line %d of %s as the header.", line, source)
    names: list[str] = []
    for number, name in enumerate(header, 1):
        names.append(_unused(name.strip() or f"column_{number}", names))
    body = _body(chain(top[position + 1 :], rows), header, source)
    for part in in_parts(body, lambda row: sum(map(len, row))):
        cells_by_column = map(list, zip(*part, strict=True))
        columns = zip(names, header, cells_by_column, strict=True)
        yield {name: cells for name, written, cells in columns if written.strip() or _filled(cells)}


def _body(rows: Iterable[tuple[int, Row]], header: Row, source: str) -> Iterator[Row]:
    width = len(header)
    for line, row in rows:
        if _filled(row[width:]):
            raise InputError(
                f"Line {line} of {source} has {len(row)} cells, but the header has {width}. "
                "Put quotes around any text that contains the separator."
            )
        # With one column, an empty cell is an empty document. With more, an empty row is spacing.
        if (_filled(row) or len(row) == width == 1) and (row != header or width == 1):
            yield row[:width] + [""] * (width - len(row))


def header_position(rows: list[Row]) -> int:
    """The first row with a usual column name, or else the first that is about as full as any."""
    fullest = max(map(_filled, rows))
    for position, row in enumerate(rows):
        # One name may be missing: that of an index column.
        if _filled(row) >= max(fullest - (not row[0].strip()), 1):
            return position
        if _filled(row) > 1 and any(name_key(cell) in ("id", *TEXT_NAMES) for cell in row):
            return position
    return 0


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell and not cell.isspace())


def _unused(name: str, taken: list[str]) -> str:
    return name if name not in taken else _unused(f"{name}_2", taken)
