"""CSV and TSV."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import TextIO

from topoi.errors import InputError, TooLargeError
from topoi.io.chunking import lines_of
from topoi.io.documents import LONGEST_DOCUMENT
from topoi.io.frames import Table
from topoi.io.tables.header import NumberedRow, tables_of
from topoi.io.tables.surveys import Row
from topoi.metadata.column_names import TEXT_NAMES, is_usual, name_key

logger = logging.getLogger(__name__)

SEPARATORS = "\t,;|"
ROWS_SAMPLED = 200
CHARACTERS_SAMPLED = 4_000_000
_SEPARATOR_HINT = re.compile(r"sep=([^\r\n\" ])[\r\n]")  # Excel's own first line.


def read_delimited(stream: TextIO, source: str, header: int | None = None) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
    head = stream.read(CHARACTERS_SAMPLED)
    hint = _SEPARATOR_HINT.match(head)
    separator = hint[1] if hint else _separator(head, header)

    def rows(quoted: bool) -> Iterator[NumberedRow]:
        stream.seek(0)
        numbered = _rows(lines_of(stream, source), separator, quoted)
        return islice(numbered, 1 if hint else 0, None)

    try:
        # Most programs write tab-separated text without quoting it.
        if separator == "\t" and not _is_quoted(rows(quoted=True)) and not _has_broken_cell(rows(quoted=False)):
            yield from tables_of(rows(quoted=False), source, header)
        else:
            yield from tables_of(_watched(rows(quoted=True), separator, source), source, header)
    except csv.Error as error:
        if "field limit" in str(error.__cause__):
            raise TooLargeError(
                f"The row on {error} of {source} has a cell over the limit of {LONGEST_DOCUMENT:,} characters. "
                "Split it, or close its quotation mark."
            ) from error
        raise InputError(
            f"{source} has a quotation mark out of place in the row that starts on {error}. "
            'Close each quoted cell, and double any quotation mark inside it ("").'
        ) from error


def _is_quoted(rows: Iterator[NumberedRow]) -> bool:
    """Not if a quotation mark is out of place, or if two stray ones make a cell of what are whole rows."""
    try:
        return not any(_holds_rows(row, len(above), "\t") for (_, above), (_, row) in pairwise(rows))
    except csv.Error:
        return False


def _holds_rows(row: Row, width: int, separator: str) -> bool:
    joined = separator.join(row)
    if width < 2 or ("\n" not in joined and "\r" not in joined):
        return False
    lines = [line for line in re.split("[\r\n]", joined) if line]
    return len(lines) > 1 and all(line.count(separator) == width - 1 for line in lines)


def _has_broken_cell(rows: Iterator[NumberedRow]) -> bool:
    """Whether ignoring quotation marks cuts a cell of several lines into rows."""
    width = 0
    is_open = False
    for _, row in rows:
        if is_open and 0 < len(row) < width and any(cell.endswith('"') for cell in row):
            return True
        if len(row) >= width or not is_open:
            is_open = bool(row) and row[-1].startswith('"') and row[-1].count('"') % 2 == 1
        width = max(width, len(row))
    return False


def _watched(rows: Iterator[NumberedRow], separator: str, source: str) -> Iterator[NumberedRow]:
    """Prose has commas, so lines within a cell are suspect only where they go on numbering the rows."""
    for line, row in rows:
        if row and row[0].isdecimal() and len(row[0]) < 10 and _holds_rows(row, len(row), separator):
            following = f"\n{int(row[0]) + 1}{separator}"
            if any(following in cell for cell in row):
                logger.warning(
                    "A quotation mark on line %d of %s makes one cell of what look like rows. If they are, remove it.",
                    line,
                    source,
                )
        yield line, row


def _rows(lines: Iterable[str], separator: str, quoted: bool = True, strict: bool = True) -> Iterator[NumberedRow]:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type]
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}") from error


def _separator(content: str, header_line: int | None) -> str:
    """The character that cuts the first rows most evenly, or NUL for a file of one column."""
    best = "\0"
    best_score = (0.5, True, 0)
    for separator in SEPARATORS:
        numbered = _rows(io.StringIO(content, newline=""), separator, strict=False)
        rows = list(islice((row for line, row in numbered if row and line >= (header_line or 0)), ROWS_SAMPLED))
        widths = Counter(map(len, rows))
        if not rows or (len(rows[0]) == 1 and name_key(rows[0][0]) in TEXT_NAMES):
            continue
        header = next((row for row in rows if len(row) > 1), [""])
        named = any(is_usual(cell) for row in rows[:10] if len(row) > 1 for cell in row)
        if not named and _is_punctuation(content, separator):
            continue
        evenness = max((n for width, n in widths.items() if width > 1), default=0) / len(rows)
        score = (named + evenness, separator == "\t", len(header))
        if score > best_score:
            best = separator
            best_score = score
    return best


def _is_punctuation(content: str, separator: str) -> bool:
    """In prose a space follows every comma, and lines have more of them or fewer."""
    lines = [line for line in content[:100_000].splitlines()[:ROWS_SAMPLED] if line.strip()]
    sample = "\n".join(lines)
    is_spaced = separator in ",;" and sample.count(separator) == sample.count(f"{separator} ")
    return is_spaced and f'{separator} "' not in sample and len({line.count(separator) for line in lines[1:]}) > 1
