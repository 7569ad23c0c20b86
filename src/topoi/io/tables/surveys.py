"""The further rows of a header, as Qualtrics, SurveyMonkey and Orange write them."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from topoi.metadata.column_names import name_key

Row = list[str]

_QUALTRICS_ID = re.compile(r"""\{\s*["']ImportId["']""", re.IGNORECASE)
_OWN_NAMES = {"startdate", "enddate", "recordeddate", "responseid", "respondentid"}
_MONKEY_PLAIN = {"response", "open-ended response"}  # In place of a choice, under a question that has none.
_ORANGE_TEXT = {"string", "text", "s"}
_ORANGE_TYPES = {*_ORANGE_TEXT, "discrete", "d", "continuous", "c", "time", "t", "basket", ""}
_ORANGE_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


@dataclass(frozen=True)
class Heading:
    names: Row
    questions: Row
    n_further_rows: int


def heading_of(header: Row, below: list[Row]) -> Heading:
    second = below[0] if below else []
    third = below[1] if len(below) > 1 else []
    if _are_import_ids(second):
        return Heading(header, [], 1)
    if _are_import_ids(third):
        return Heading(header, second, 2)
    if _are_choices(header, second):
        return Heading(_with_choices(header, second), [], 1)
    if _are_questions(header, second):
        return Heading(header, second, 1)
    if _are_types(second, third):
        return Heading(header, [], 2 if _are_roles(third) else 1)
    return Heading(header, [], 0)


def _are_import_ids(row: Row) -> bool:
    return any(_QUALTRICS_ID.match(cell) for cell in row)


def _are_questions(header: Row, row: Row) -> bool:
    """Such a row spells out the names of the tool's own columns: `Start Date` under `StartDate`, or under `V8`."""
    pairs = [(_squeezed(name), _squeezed(cell)) for name, cell in zip(header, row, strict=False)]
    repeated = {name for name, cell in pairs if name == cell and name}
    return not repeated.isdisjoint(_OWN_NAMES) or ("v1", "responseid") in pairs


def _are_choices(header: Row, row: Row) -> bool:
    if not row or row[0].strip():
        return False
    cells = set(map(name_key, row))
    has_gaps = any(cell.strip() and not name.strip() for name, cell in zip(header, row, strict=False))
    is_by_respondent = _squeezed(header[0]) == "respondentid"
    return "open-ended response" in cells or (is_by_respondent and (has_gaps or "response" in cells))


def _with_choices(header: Row, choices: Row) -> Row:
    """A question is written only over the first of its choices."""
    names = []
    question = ""
    for name, choice in zip_longest(header, choices, fillvalue=""):
        question = name.strip() or question
        is_plain = name_key(choice) in {"", *_MONKEY_PLAIN}
        names.append(name if is_plain else f"{question} - {choice.strip()}")
    return names


def _are_types(row: Row, below: Row) -> bool:
    types = set(map(name_key, row))
    if types.isdisjoint(_ORANGE_TEXT):
        return False
    if _are_roles(below):  # A discrete column may list its values in place of a type.
        return all(cell in _ORANGE_TYPES or " " in cell for cell in types)
    return len(row) > 1 and all(row) and types <= _ORANGE_TYPES


def _are_roles(row: Row) -> bool:
    words = name_key(" ".join(row)).split()
    return bool(words) and all(word in _ORANGE_ROLES or "=" in word[1:] for word in words)


def _squeezed(name: str) -> str:
    return name_key(name).replace(" ", "").replace("_", "")
