"""Which of the first rows of a spreadsheet names its columns, and whether we can be sure."""

import re
from collections import Counter
from collections.abc import Callable

from topoi.io.tables.surveys import Row, heading_of
from topoi.metadata.column_names import LESSER_TEXT_NAMES, TEXT_NAMES, is_usual, name_key
from topoi.metadata.dates import may_be_date
from topoi.metadata.numerals import is_number
from topoi.metadata.placeholders import is_no_value

_WORDS_OF_NAMES = {*TEXT_NAMES, *LESSER_TEXT_NAMES, "title", "name", "notes", "question", "reason", "headline"}
_CODE = re.compile(r"[A-Za-z]{0,8}[-_]?[0-9]+|https?://\S+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")  # Thai, Japanese and Chinese.
_ENDS_SENTENCE = (".", "!", "。", "！")


def guess_header(rows: list[Row]) -> tuple[int, bool]:
    """The position of the header, and whether it is sure. Rows above it are a title."""
    position = _first_full(rows)
    row = rows[position]
    below = rows[position + 1 :]
    if _is_surely_names(row, below):
        return position, True
    is_data = _is_data(row, below)
    if position == 0:
        titled = next((n for n, row in enumerate(rows[:3]) if [*map(name_key, row)] == ["text"]), None)
        return (titled, True) if titled else (0, not is_data)
    # The row above is a title, or else a header that leaves some columns unnamed.
    above = rows[position - 1]
    if n_filled(above) == 1 and not any(name_key(cell) in _WORDS_OF_NAMES for cell in above):
        return position, not is_data
    if is_data:
        return position - 1, not _is_data(above, rows[position:]) and not _has_data(rows[: position - 1])
    return position, 2 * n_filled(above) < n_filled(row)


def n_filled(cells: Row) -> int:
    return sum(1 for cell in cells if cell and not cell.isspace())


def _first_full(rows: list[Row]) -> int:
    """The first row that has a usual name, or reaches over the columns that most rows fill. Notes fill few."""
    uses = Counter(column for row in rows for column, cell in enumerate(row) if cell.strip())
    n_wide = sum(n_filled(row) > 1 for row in rows)
    has_columns = n_wide > 1 or any(n_filled(row) > 1 and any(map(is_usual, row)) for row in rows)
    n_busy = sum(2 * n > n_wide for n in uses.values()) if has_columns else 1
    for position, row in enumerate(rows):
        # One name may be missing: that of an index column.
        if n_filled(row) >= max(n_busy - (not row[0].strip()), 1):
            return position
        is_survey = heading_of(row, rows[position + 1 : position + 3]).n_further_rows > 0
        if n_filled(row) > 1 and (is_survey or any(map(is_usual, row))):
            return position
    return 0


def _columns(row: Row, below: list[Row]) -> list[tuple[str, Row]]:
    """Each filled cell of the row, with those under it."""
    others = [other for other in below if other != row]
    return [
        (cell.strip(), [other[n].strip() for other in others if n < len(other) and other[n].strip()])
        for n, cell in enumerate(row)
        if cell.strip()
    ]


def _is_surely_names(row: Row, below: list[Row]) -> bool:
    columns = _columns(row, below)
    if heading_of(row, below).n_further_rows or any(is_usual(cell) and cell not in under for cell, under in columns):
        return True
    if [cell for cell, _ in columns] == [str(n) for n in range(len(columns))]:  # As pandas names them.
        return True
    # A word over numbers or dates is a name.
    over_values = [cell for cell, under in columns if _mostly(_is_quantity, under)]
    return bool(over_values) and not any(_is_quantity(cell) or is_no_value(cell) for cell in over_values)


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether the row is like those under it."""
    columns = _columns(row, below)
    if not columns or not any(under for _, under in columns):
        return any(len(cell.split()) > 4 for cell, _ in columns)
    text, _ = max(columns, key=lambda column: sum(len(cell) for cell in column[1] if not _is_value(cell)))
    others = [(cell, under) for cell, under in columns if cell != text]
    if any(cell in under or _is_like_values(cell, under) for cell, under in others) or text.endswith(_ENDS_SENTENCE):
        return True
    words = name_key(text).replace("_", " ").split()
    if len(words) <= 3 and not _WORDS_OF_NAMES.isdisjoint(words):
        return False
    n_words = len(words) + len(_UNSPACED.findall(text)) // 3
    # Beside other names, a question is one too. Alone, it may be the first document.
    return n_words > 3 and not text.endswith(("?", "？", ":")) if others else n_words > 1


def _is_like_values(cell: str, under: Row) -> bool:
    """A year may name a column of amounts, and `Q1` one of numbers."""
    if not (_is_value(cell) and _mostly(_is_value, under)):
        return False
    is_year = re.fullmatch(r"(?:19|20)[0-9]{2}", cell) and all(len(other) != 4 for other in under)
    return not is_year and is_number(cell) == is_number(under[0])


def _has_data(rows: list[Row]) -> bool:
    return any(n_filled(row) > 1 for row in rows)


def _mostly(is_so: Callable[[str], bool], cells: Row) -> bool:
    return 2 * sum(map(is_so, cells)) > len(cells)


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or (may_be_date(cell) and 5 * sum(map(str.isdigit, cell)) >= len(cell))


def _is_value(cell: str) -> bool:
    return _is_quantity(cell) or _CODE.fullmatch(cell) is not None
