"""From a table to documents: which column is the text, which the id, and the rest."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import TypeGuard

import numpy as np
import pandas as pd

from topoi.errors import InputError
from topoi.io.documents import Documents, Id
from topoi.io.files.opening import decode
from topoi.io.frames import Table
from topoi.io.options import Reading
from topoi.metadata.column_names import LESSER_TEXT_NAMES, TEXT_NAMES, Name, find_column, listed, name_key
from topoi.metadata.placeholders import is_no_text

logger = logging.getLogger(__name__)

CLEAR_LEAD = 3  # How many times more prose than any other column makes a column the obvious one.
_ID_REMEDY = 'Give each its own, name another column with --id, or number the documents with --id "".'


def documents_of(
    tables: Iterable[Table], source: str, text: Sequence[str], id: str | None, usual: Reading | None = None
) -> Iterator[Documents]:
    """The parts of a table as documents. Columns that were not named are the usual ones, or else are guessed."""
    n_done = 0
    is_guess = not text
    binary: set[str] = set()
    keeps_placeholders = usual is not None and usual.kind is None  # Such a model was fitted with them as words.
    for table in tables:
        if not any(table.values()):
            continue
        keys = set(map(name_key, table))
        if usual is not None and not text:
            text = [name for name in usual.text if name_key(name) in keys]
            usual.require_text(text, source)
        if usual is not None and id is None and usual.id is not None and name_key(usual.id) in {"", *keys}:
            id = usual.id
        if n_done == 0:
            named_id = id
        if id is None:
            id = next((name for name in table if name_key(name) == "id"), "")
        _require_header(table, text)
        id_column = id and find_column(table, id, source)
        if not text:
            text = [str(_obvious_text(table, source, id_column))]
            logger.info("Reading the text from the column %r.", text[0])
        text_columns = [find_column(table, name, source) for name in text]
        rows = zip(*(table[name] for name in text_columns), strict=True)
        texts = [_joined(row, keeps_placeholders) for row in rows]
        numbers = range(n_done, n_done + len(texts))
        ids = _ids(table[id_column], id_column, numbers) if id_column else list(numbers)
        rest = {str(name): cells for name, cells in table.items() if name not in (*text_columns, id_column)}
        metadata = pd.DataFrame(_without_bytes(rest, binary), index=range(len(texts)))
        reading = Reading(text=text_columns, is_guess=is_guess, id=named_id)
        yield Documents(texts, list(ids), metadata, unreadable=np.zeros(len(texts), bool), reading=reading)
        n_done += len(texts)
    if not n_done:
        raise InputError(f"{source} has no documents. A table needs a header, then a row for each document.")


def with_distinct_ids(parts: Iterable[Documents], source: str) -> Iterator[Documents]:
    first_seen: dict[Id, int] = {}
    for part in parts:
        for number, name in enumerate(part.ids, len(first_seen) + 1):
            if first_seen.setdefault(name, number) != number:
                raise InputError(
                    f"In {source}, document {number} repeats the id {name!r} of number {first_seen[name]}. {_ID_REMEDY}"
                )
        yield part


def _require_header(table: Table, text: Sequence[str]) -> None:
    """A header that may be a document is sure once the user has named one of its cells."""
    doubt = next((name.doubt for name in table if isinstance(name, Name)), "")
    if doubt and set(map(name_key, table)).isdisjoint(name_key(str(name)) for name in text):
        raise InputError(doubt)


def _without_bytes(table: Table, binary: set[str]) -> Table:
    """Pictures and the like are no metadata. `binary` gathers their columns, from part to part."""
    for name, cells in table.items():
        if name not in binary and isinstance(next((cell for cell in cells if cell is not None), None), bytes):
            logger.warning("Passed over the column %r, which holds bytes.", name)
            binary.add(name)
    return {name: cells for name, cells in table.items() if name not in binary}


def _obvious_text(table: Table, source: str, id: str) -> str:
    for name in table:
        if name_key(name) == "text":
            return name
    candidates = _with_most_prose({name: cells for name, cells in table.items() if name != id})
    for usual_names in TEXT_NAMES, LESSER_TEXT_NAMES:
        candidates = [name for name in candidates if name_key(name) in usual_names] or candidates
    if len(candidates) > 1:  # Categories repeat, and texts do not.
        distinct = {name: list({cell for cell in table[name] if isinstance(cell, str)}) for name in candidates}
        candidates = _with_most_prose(distinct)
    if len(candidates) != 1:
        raise InputError(
            f"Cannot tell which column of {source} holds the text: {listed(candidates or list(table))}. "
            "Name one with --text (in Python, text=)."
        )
    return candidates[0]


def _with_most_prose(table: Table) -> list[str]:
    prose = {name: sum(len(cell) for cell in cells if _is_prose(cell)) for name, cells in table.items()}
    most = max(prose.values(), default=0)
    return [name for name, length in prose.items() if length * CLEAR_LEAD >= most]


def _is_prose(cell: object) -> TypeGuard[str]:
    """Whether it could be a sentence, which addresses, dates and codes could not."""
    if not isinstance(cell, str) or (len(cell) < 40 and 5 * sum(map(str.isdigit, cell)) >= len(cell)):
        return False
    return (" " in cell or not cell.isascii()) and any(map(str.isalpha, cell))


def _joined(cells: Iterable[object], keeps_placeholders: bool) -> str:
    texts = filter(None, map(_as_text, cells))
    return "\n\n".join(text for text in texts if keeps_placeholders or not is_no_text(text))


def _as_text(cell: object) -> str:
    if isinstance(cell, list | np.ndarray):
        return "; ".join(map(_as_text, cell))
    if isinstance(cell, bytes):
        return decode(cell, "A cell", None)
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) is True else str(cell)


def _ids(cells: Sequence[object], column: str, numbers: range) -> list[Id]:
    ids: list[Id] = [int(cell) if isinstance(cell, Integral) else _as_text(cell).strip() for cell in cells]
    if "" in ids:
        raise InputError(f"In the column {column!r}, document {numbers[ids.index('')] + 1} has no id. {_ID_REMEDY}")
    return ids
