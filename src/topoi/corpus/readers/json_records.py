"""JSON Lines, and JSON files that hold a table."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from topoi.corpus.chunking import CHARACTERS_IN_PART, in_parts
from topoi.corpus.columns import TEXT_NAMES, name_key
from topoi.corpus.frames import Table
from topoi.errors import InputError

Json = str | bool | None | list["Json"] | dict[str, "Json"]  # As `_DECODER` gives it, with no numbers.

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*+")
# Numbers stay as typed, since `1e5` may be an id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json(stream: TextIO, source: str) -> Iterator[Table]:
    spellings: dict[str, str] = {}
    table: dict[str, list[str]] = {}
    try:
        nested = _records(_values(stream, source))
        flat = (dict(_cells(record)) for record in nested)
        for records in in_parts(flat, lambda record: sum(map(len, record.values()))):
            table = {field: [""] * len(records) for field in table}
            for number, record in enumerate(records):
                for field, cell in record.items():
                    if field not in table:
                        # Another spelling of a known field is that field, unless one record has both.
                        known = spellings.setdefault(name_key(field), field)
                        field = field if known in record else known
                    if field not in table:
                        table[field] = [""] * len(records)
                    table[field][number] = cell
            yield table
    except RecursionError as error:
        raise InputError(f"{source} is nested too deeply. Give a list of flat records.") from error


def _values(stream: TextIO, source: str) -> Iterator[Json]:
    content = ""
    position = 0
    lines_before = 0
    while True:
        gap = _BETWEEN_VALUES.match(content, position)
        assert gap is not None
        try:
            value, position = _DECODER.raw_decode(content, gap.end())
        except json.JSONDecodeError as error:
            # The value may go on in the text not yet read. Doubling keeps the retries linear.
            cut_short = error.msg.startswith("Unterminated") or len(content) - error.pos < 20
            more = stream.read(max(CHARACTERS_IN_PART, len(content) - position)) if cut_short else ""
            if not more and gap.end() == len(content):
                return
            if not more:
                raise InputError(
                    f"Line {lines_before + error.lineno} of {source} is not valid JSON ({error.msg}). Mend it."
                ) from error
            lines_before += content.count("\n", 0, position)
            content = content[position:] + more
            position = 0
        else:
            yield value


def _records(values: Iterator[Json]) -> Iterator[Json]:
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict):
        first = [_unwrapped(first[0])]
    for value in chain(first, values):
        yield from value if isinstance(value, list) else [value]


def _unwrapped(whole: dict[str, Any]) -> Json:
    """The records of a file that is one object: a wrapper, columns, or documents by id."""
    values = list(whole.values())
    has_text = any(name_key(name) in TEXT_NAMES for name in whole)
    if whole.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in whole["data"]):
        return [dict(zip(whole["columns"], row, strict=False)) for row in whole["data"]]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and has_text:
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    lists = [value for value in values if value and isinstance(value, list) and isinstance(value[0], dict)]
    if len(lists) == 1 and not has_text:
        return lists[0]
    if values and all(isinstance(value, dict) for value in values):
        if has_text or all(map(str.isdigit, values[0])):
            return [{name: column.get(row) for name, column in whole.items()} for row in values[0]]
        return [{"id": name, **record} for name, record in whole.items()]
    if len(values) > 1 and not has_text and all(isinstance(value, str) and " " in value for value in values):
        return [{"id": name, "text": text} for name, text in whole.items()]
    return whole


def _cells(value: Json, name: str = "") -> Iterator[tuple[str, str]]:
    """A record's fields as strings. Nested ones are named by their path: `user.name`."""
    if isinstance(value, dict):
        for field, inner in value.items():
            path = f"{name}.{field}" if name else field
            yield from [(path, inner)] if isinstance(inner, str) else _cells(inner, path)
    else:
        yield name or "text", _as_text(value)


def _as_text(value: Json) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
