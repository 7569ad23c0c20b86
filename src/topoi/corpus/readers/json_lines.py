"""JSON Lines, and JSON files that hold a list of records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from topoi.corpus.columns import Table, name_key
from topoi.errors import InputError

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*+")
# Numbers stay as typed, since `1e5` may be an id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_lines(content: str, source: str) -> Table:
    try:
        records = [dict(_cells(record)) for record in _records(content)]
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {error.lineno} of {source} is not valid JSON ({error.msg}: column {error.colno}). Mend or remove it."
        ) from error
    except RecursionError as error:
        raise InputError(f"{source} is nested too deeply. Give a list of flat records.") from error
    spellings: dict[str, str] = {}
    table: Table = {}
    for number, record in enumerate(records):
        for field, cell in record.items():
            if field not in table:
                # Another spelling of a known field is that field, unless one record has both.
                known = spellings.setdefault(name_key(field), field)
                field = field if known in record else known
            if field not in table:
                table[field] = [""] * len(records)
            table[field][number] = cell
    return table


def _records(content: str) -> Iterator[Any]:
    position = 0
    while (gap := _BETWEEN_VALUES.match(content, position)) and gap.end() < len(content):
        value, position = _DECODER.raw_decode(content, gap.end())
        yield from value if isinstance(value, list) else [value]


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """A record's fields as strings. Nested ones are named by their path: `user.name`."""
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _cells(inner, f"{name}.{field}" if name else field)
    else:
        yield name or "text", _as_text(value)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
