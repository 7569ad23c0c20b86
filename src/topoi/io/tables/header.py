"""From the rows of a spreadsheet to the columns under its header."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, zip_longest

from topoi.errors import InputError, TooLargeError
from topoi.io.chunking import in_parts
from topoi.io.frames import Table
from topoi.io.tables.header_detection import guess_header, n_filled
from topoi.io.tables.surveys import Heading, Row, heading_of
from topoi.metadata.column_names import Name

logger = logging.getLogger(__name__)

ROWS_SEARCHED = 30
MOST_COLUMNS = 20_000
NumberedRow = tuple[int, Row]  # With the line on which it starts.


def tables_of(numbered_rows: Iterable[NumberedRow], source: str, header: int | None = None) -> Iterator[Table]:
    """The columns, in parts. `header` is the line that names them, 0 if none does, or None to find it."""
    rows = ((line, row) for line, row in numbered_rows if row != ["```"])  # A table pasted from Markdown.
    from_header = dropwhile(lambda numbered: numbered[0] < (header or 0), rows)
    top = list(islice(((line, row) for line, row in from_header if n_filled(row) or row == [""]), ROWS_SEARCHED))
    if header and (not top or top[0][0] != header):
        raise InputError(f"No row starts on line {header} of {source}. Give --header the line that names the columns.")
    if not top:
        return
    first_rows = [row for _, row in top]
    width = max(map(len, first_rows))
    if width > MOST_COLUMNS:
        raise TooLargeError(f"{source} is over the limit of {MOST_COLUMNS:,} columns. Keep those that you need.")
    position, is_sure = guess_header(first_rows) if header is None else (0, True)
    if header == 0:
        heading = Heading([f"column_{n + 1}" for n in range(width)], [], 0)
    else:
        heading = heading_of(first_rows[position], first_rows[position + 1 :])
        if position:
            logger.info("Taking line %d of %s as the header.", top[position][0], source)
        if heading.n_further_rows:
            logger.info("The header of %s has %d rows.", source, 1 + heading.n_further_rows)
    names = _names(heading, doubt="" if is_sure else _doubt(top[position], source))
    start = 0 if header == 0 else position + 1 + heading.n_further_rows
    repeated = first_rows[position:start]  # Files that were joined end to end have the header again.
    body = _body(chain(top[start:], from_header), repeated, len(names), source)
    for part in in_parts(body, lambda row: len(row) + sum(map(len, row))):
        cells_by_column = map(list, zip(*part, strict=True))
        columns = zip(names, heading.names, cells_by_column, strict=True)
        yield {name: cells for name, given, cells in columns if given.strip() or n_filled(cells)}


def _doubt(header: NumberedRow, source: str) -> str:
    line, row = header
    cells = ", ".join(repr(cell[:60]) for cell in row[:4])
    return (
        f"{source} may have no header: line {line} ({cells}) could be a document. If no line names the columns, give "
        f"--header 0 (in Python, header=0). If one does, give its number, as in --header {line}."
    )


def _names(heading: Heading, doubt: str) -> list[Name]:
    names: dict[str, Name] = {}
    n_uses: Counter[str] = Counter()
    pairs = zip_longest(heading.names, heading.questions[: len(heading.names)], fillvalue="")
    for number, (written, question) in enumerate(pairs, 1):
        name = stem = written.strip() or f"column_{number}"
        while name in names:
            n_uses[stem] += 1
            name = f"{stem}_{n_uses[stem] + 1}"
        names[name] = Name(name, question.strip(), doubt)
    return list(names.values())


def _body(rows: Iterator[NumberedRow], header: list[Row], width: int, source: str) -> Iterator[Row]:
    for line, row in rows:
        if n_filled(row[width:]):
            following = [other for _, other in islice(rows, ROWS_SEARCHED)]
            raise InputError(f"Line {line} of {source} has {len(row)} cells, {_too_wide(row, following, width)}")
        # With one column, an empty cell is an empty document. With more, an empty row is spacing.
        if (n_filled(row) or len(row) == width == 1) and (row not in header or width == 1):
            yield row[:width] + [""] * (width - len(row))


def _too_wide(row: Row, following: list[Row], width: int) -> str:
    if 2 * sum(len(other) == len(row) for other in following) > len(following):
        return f"like most after it, but the header is short: it has {width}. Add the missing names to the header."
    return f"but the header has {width}. Put quotes around any text that contains the separator, or add a name."
