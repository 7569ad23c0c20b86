"""Finding the header among the rows of a spreadsheet, below any title."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from topoi.corpus.columns import TEXT_NAMES, Table, name_key
from topoi.errors import InputError

logger = logging.getLogger(__name__)

ROWS_SEARCHED = 30
Row = list[str]


def table_of(numbered_rows: Iterable[tuple[int, Row]], source: str) -> Table:
    """The columns under the header. Rows come with their line numbers, for messages."""
    rows: Iterator[tuple[int, Row]] = iter(numbered_rows)
    top = list(islice(((line, row) for line, row in rows if _filled(row) or row == [""]), ROWS_SEARCHED))
    if not top:
        return {}
    position = header_position([row for _, row in top])
    line, header = top[position]
    if position:
        logger.info("Taking line %d of %s as the header.", line, source)
    columns: list[list[str]] = [[] for _ in header]
    for line, row in chain(top[position + 1 :], rows):
        if _filled(row[len(header) :]):
            raise InputError(
                f"Line {line} of {source} has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes around any text that contains the separator."
            )
        # With one column, an empty cell is an empty document. With more, an empty row is spacing.
        if (_filled(row) or len(row) == len(header) == 1) and (row != header or len(header) == 1):
            for position, column in enumerate(columns):
                column.append(row[position] if position < len(row) else "")
    table: Table = {}
    for position, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        if name.strip() or _filled(column):
            table[_unused(name.strip() or f"column_{position}", table)] = column
    return table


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


def _unused(name: str, table: Table) -> str:
    return name if name not in table else _unused(f"{name}_2", table)
