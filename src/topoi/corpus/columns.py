"""From a table of strings to documents: which column is the text, which the id, and the rest."""

import logging
import re
import unicodedata

import pandas as pd

from topoi.corpus.documents import Documents
from topoi.errors import InputError

logger = logging.getLogger(__name__)

Table = dict[str, list[str]]

TEXT_NAMES = ("text", "body", "content", "document", "abstract", "review", "comment", "message", "description")
CLEAR_LEAD = 3  # How many times more prose than any other column makes a column the obvious one.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")  # Not `00123`, which is a code.


def name_key(name: str) -> str:
    """Column names match whatever their case and padding."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").split()).casefold()


def documents_of(table: Table, source: str, text: str | None, id: str | None) -> Documents:
    if not any(table.values()):
        raise InputError(f"{source} has no documents. A table needs a header, then a row for each document.")
    if id is None:
        id = next((name for name in table if name_key(name) == "id"), "")
    id = id and _find(table, id, source)
    if text is None:
        text = _obvious_text(table, source, id)
        logger.info("Reading the text from the column %r.", text)
    text = _find(table, text, source)
    rest = {name: _typed(cells) for name, cells in table.items() if name not in (text, id)}
    return Documents(table[text], _ids(table[id], id) if id else None, pd.DataFrame(rest) if rest else None)


def _find(table: Table, wanted: str, source: str) -> str:
    matches = [wanted] if wanted in table else [name for name in table if name_key(name) == name_key(str(wanted))]
    if len(matches) != 1:
        raise InputError(f"{source} has no single column {wanted!r}. Choose from: {_listed(list(table))}.")
    return matches[0]


def _obvious_text(table: Table, source: str, id: str) -> str:
    for name in table:
        if name_key(name) == "text":
            return name
    prose = {name: _prose_length(cells) for name, cells in table.items() if name != id}
    most = max(prose.values(), default=0)
    candidates = [name for name, length in prose.items() if length * CLEAR_LEAD >= most]
    candidates = [name for name in candidates if name_key(name) in TEXT_NAMES] or candidates
    if len(candidates) != 1:
        raise InputError(
            f"Cannot tell which column of {source} holds the text: {_listed(candidates or list(table))}. "
            "Name one with --text (in Python, text=)."
        )
    if len(candidates[0].split()) > 4 and "?" not in candidates[0]:
        raise InputError(
            f"{source} seems to have no header: it starts with {_listed(candidates)}. "
            "Add a row of column names, or name this column with --text."
        )
    return candidates[0]


def _prose_length(cells: list[str]) -> int:
    """Characters in cells that could be sentences, which addresses, dates and codes are not."""
    return sum(len(cell) for cell in cells if (" " in cell or not cell.isascii()) and any(map(str.isalpha, cell)))


def _ids(cells: list[str], column: str) -> list[str]:
    ids = [cell.strip() for cell in cells]
    first_seen: dict[str, int] = {}
    for number, name in enumerate(ids, 1):
        if not name or first_seen.setdefault(name, number) != number:
            fault = f"repeats the id {name!r} of document {first_seen[name]}" if name else "has no id"
            raise InputError(
                f"In the column {column!r}, document {number} {fault}. Give each its own, "
                'name another column with --id, or number the documents with --id "".'
            )
    return ids


def _typed(cells: list[str]) -> pd.Series:
    values = pd.Series([cell.strip() or None for cell in cells], dtype="str")
    present = values.dropna()
    if len(present) and all(map(_PLAIN_NUMBER.fullmatch, present)):
        return pd.to_numeric(values)
    return values


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names[:30])
