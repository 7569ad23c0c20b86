"""JSON Lines, and JSON files that hold a table."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from topoi.errors import InputError
from topoi.io.chunking import CHARACTERS_IN_PART
from topoi.io.records.tabulating import Record
from topoi.messages import some
from topoi.metadata.column_names import TEXT_NAMES, name_key

logger = logging.getLogger(__name__)

Json = str | bool | None | list["Json"] | dict[str, "Json"]  # As `_DECODER` gives it, with no numbers.

RECORDS_SAMPLED = 100
_ABOUT_A_FILE = ("description", "comment", "message")  # Beside a list of records, these only describe it.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*+")
# Numbers stay as typed, since `1e5` may be an id.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json(stream: TextIO, source: str) -> Iterator[Record]:
    try:
        for record in _with_ids(_records(values_in(stream, source), source)):
            yield dict(_cells(record))
    except RecursionError as error:
        raise _too_deep(source) from error


def _too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested too deeply. Give a list of flat records.")


def values_in(stream: TextIO, source: str) -> Iterator[Json]:
    content = ""
    position = 0
    lines_before = 0
    while True:
        gap = _BETWEEN_VALUES.match(content, position)
        assert gap is not None
        try:
            value, position = _DECODER.raw_decode(content, gap.end())
        except RecursionError as error:
            raise _too_deep(source) from error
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


def _records(values: Iterator[Json], source: str) -> Iterator[Json]:
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict):
        first = [_unwrapped(first[0], source)]
    for value in chain(first, values):
        yield from value if isinstance(value, list) else [value]


def _with_ids(records: Iterator[Json]) -> Iterator[Json]:
    """Where each record has one key, and no two the same, the keys are ids."""
    first = list(islice(records, RECORDS_SAMPLED))
    keys = {name_key(key) for record in first if isinstance(record, dict) and len(record) == 1 for key in record}
    are_ids = len(keys) == len(first) > 2 and keys.isdisjoint(TEXT_NAMES)
    for record in chain(first, records):
        yield from _by_id(record) if are_ids and isinstance(record, dict) else [record]


def _by_id(documents: dict[str, Json]) -> list[Json]:
    return [{"id": key, **(value if isinstance(value, dict) else {"text": value})} for key, value in documents.items()]


def _unwrapped(whole: dict[str, Json], source: str) -> Json:
    """The records of a file that is one object: a wrapper, columns, or documents by id."""
    has_text = any(name_key(name) in TEXT_NAMES for name in whole)
    lists = {name: value for name, value in whole.items() if isinstance(value, list)}
    objects = {name: value for name, value in whole.items() if isinstance(value, dict)}
    if lists.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in lists["data"]):
        names = list(map(_as_text, lists["columns"]))
        return [dict(zip(names, row, strict=False)) for row in lists["data"] if isinstance(row, list)]
    is_columns = has_text and len(lists) == len(whole) and len(set(map(len, lists.values()))) == 1
    if is_columns and (len(lists) > 1 or not any(isinstance(cell, dict) for cell in chain(*lists.values()))):
        return [dict(zip(whole, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if records := _wrapped_records(whole, source):
        return records
    if objects and len(objects) == len(whole):
        rows = next(iter(objects.values()))
        if has_text or all(map(str.isdigit, rows)):
            by_row: dict[str, dict[str, Json]] = {}
            for name, column in objects.items():
                for row, cell in column.items():
                    by_row.setdefault(row, {})[name] = cell
            return [*by_row.values()]
        return _by_id(whole)
    if len(whole) > 1 and not has_text and all(isinstance(value, str) and " " in value for value in whole.values()):
        return _by_id(whole)
    return whole


def _wrapped_records(whole: dict[str, Json], source: str) -> list[Json]:
    """The list, at any depth, with the most prose, and the lists that are like it. Empty if `whole` is a document."""
    lists = dict(_lists_in(whole))
    if not lists:
        return []
    amounts = {path: _amount_of_prose(items) for path, items in lists.items()}
    best = max(lists, key=lambda path: (amounts[path], isinstance(lists[path][0], dict), len(lists[path])))
    fields = _fields(lists[best])
    alike = {path: items for path, items in lists.items() if path == best or (fields and _fields(items) == fields)}
    has_most_prose = 2 * sum(amounts[path] for path in alike) >= _amount_of_prose(whole)
    if not (any(name_key(field) in TEXT_NAMES for field in fields) or (has_most_prose and (fields or amounts[best]))):
        return []
    if others := [path for path in lists if amounts[path] and path not in alike]:
        logger.warning("Reading the records under %r in %s, and not those under %s.", best, source, some(others))
    if len(alike) == 1:
        return lists[best]
    return [{"key": path, **record} for path, items in alike.items() for record in items if isinstance(record, dict)]


def _lists_in(wrapper: dict[str, Json], prefix: str = "") -> Iterator[tuple[str, list[Json]]]:
    """The lists within a document, such as its tags, are no records."""
    named = (name_key(name) for name, value in wrapper.items() if isinstance(value, str))
    if any(name in TEXT_NAMES and name not in _ABOUT_A_FILE for name in named):
        return
    for name, value in wrapper.items():
        if isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{name}.")
        elif isinstance(value, list) and value:
            yield prefix + name, value


def _fields(records: list[Json]) -> set[str]:
    return set(records[0]) if isinstance(records[0], dict) else set()


def _amount_of_prose(value: Json) -> int:
    if isinstance(value, dict | list):
        return sum(map(_amount_of_prose, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) and (" " in value or not value.isascii()) else 0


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
