"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from topoi.corpus.columns import TEXT_NAMES, Table, name_key
from topoi.corpus.header import Row, table_of
from topoi.errors import InputError

SEPARATORS = "\t,;|"
ROWS_SAMPLED = 200
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_SEPARATOR_HINT = re.compile(r"sep=(.)[\r\n]")  # Excel's own first line.


def read_delimited(content: str, source: str) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    if hint := _SEPARATOR_HINT.match(content):
        separator, content = hint[1], content[hint.end() - 1 :]
    else:
        separator = _separator(content)
    try:
        return table_of(_rows(content, separator), source)
    except csv.Error as error:
        if separator == "\t":  # Most programs write tab-separated text without quoting it.
            return table_of(_rows(content, separator, quoted=False), source)
        raise InputError(
            f"{source} has a quotation mark out of place in the row that starts on {error}. "
            'Close each quoted cell, and double any quotation mark inside it ("").'
        ) from error


def _rows(content: str, separator: str, quoted: bool = True, strict: bool = True) -> Iterator[tuple[int, Row]]:
    lines = (line[0] for line in _LINE.finditer(content))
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
    best, best_score = "\0", (0.5, True, 0)
    for separator in SEPARATORS:
        rows = list(islice((row for _, row in _rows(content, separator, strict=False) if row), ROWS_SAMPLED))
        widths = Counter(map(len, rows))
        if not rows or (len(rows[0]) == 1 and name_key(rows[0][0]) in TEXT_NAMES):
            continue
        header = next((row for row in rows if len(row) > 1), [""])
        named = any(name_key(cell) in ("id", *TEXT_NAMES) for row in rows[:10] if len(row) > 1 for cell in row)
        evenness = max((n for width, n in widths.items() if width > 1), default=0) / len(rows)
        score = (named + evenness, separator == "\t", len(header))
        if score > best_score:
            best, best_score = separator, score
    return best
