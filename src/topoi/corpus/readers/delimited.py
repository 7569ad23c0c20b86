"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

from topoi.corpus.chunking import lines_of
from topoi.corpus.columns import TEXT_NAMES, name_key
from topoi.corpus.documents import LONGEST_DOCUMENT
from topoi.corpus.frames import Table
from topoi.corpus.header import Row, tables_of
from topoi.errors import InputError, TooLargeError

SEPARATORS = "\t,;|"
ROWS_SAMPLED = 200
CHARACTERS_SAMPLED = 4_000_000
_SEPARATOR_HINT = re.compile(r"sep=(.)[\r\n]")  # Excel's own first line.


def read_delimited(stream: TextIO, source: str) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
    head = stream.read(CHARACTERS_SAMPLED)
    hint = _SEPARATOR_HINT.match(head)
    separator = hint[1] if hint else _separator(head)

    def rows(quoted: bool) -> Iterator[tuple[int, Row]]:
        stream.seek(0)
        numbered = _rows(lines_of(stream, source), separator, quoted)
        return islice(numbered, 1 if hint else 0, None)

    try:
        # Most programs write tab-separated text without quoting it.
        is_quoted = separator != "\t" or _parses(rows(quoted=True))
        yield from tables_of(rows(is_quoted), source)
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


def _parses(rows: Iterator[object]) -> bool:
    try:
        return all(rows)
    except csv.Error:
        return False


def _rows(lines: Iterable[str], separator: str, quoted: bool = True, strict: bool = True) -> Iterator[tuple[int, Row]]:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type]
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}") from error


def _separator(content: str) -> str:
    """The character that cuts the first rows most evenly, or NUL for a file of one column."""
    best = "\0"
    best_score = (0.5, True, 0)
    for separator in SEPARATORS:
        numbered = _rows(io.StringIO(content, newline=""), separator, strict=False)
        rows = list(islice((row for _, row in numbered if row), ROWS_SAMPLED))
        widths = Counter(map(len, rows))
        if not rows or (len(rows[0]) == 1 and name_key(rows[0][0]) in TEXT_NAMES):
            continue
        header = next((row for row in rows if len(row) > 1), [""])
        named = any(name_key(cell) in ("id", *TEXT_NAMES) for row in rows[:10] if len(row) > 1 for cell in row)
        evenness = max((n for width, n in widths.items() if width > 1), default=0) / len(rows)
        score = (named + evenness, separator == "\t", len(header))
        if score > best_score:
            best = separator
            best_score = score
    return best
