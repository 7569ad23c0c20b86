"""What programs and people write where they have nothing to write."""

import re

_OF_PROGRAMS = ("NA", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "N/A", "n/a", "N/a")
_OF_SPREADSHEETS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!")
_NO_TEXT = frozenset([*_OF_PROGRAMS, *_OF_SPREADSHEETS])
_NOTICE = re.compile(
    r"\[ ?(?:deleted|removed)(?: by \w+)? ?\]"
    r"|\[?(?:no (?:abstract|title|author name)(?: is)? available|(?:abstract|title) (?:not |un)available)\.?\]?"
    r"|[\[(](?:no (?:abstract|title|text|subject)|not available|blank|empty|null)[\])]",
    re.IGNORECASE,
)
_LONGEST = 60
# Among words these may be meant. Among numbers or dates they are not.
_NO_VALUE = frozenset(
    [
        *("", "-", "--", "---", "–", "—", ".", "..", "...", "?", "??", "na", "n.a.", "n.d.", "nd", "k.a.", "nil"),
        *("none", "null", "unknown", "undated", "no date", "missing", "not available", "not applicable", "not known"),
        *("inf", "-inf", "infinity", "-infinity", "tbd", "tba", "tbc", "0000-00-00", "0000-00-00 00:00:00"),
    ]
)


def is_no_text(cell: str) -> bool:
    if len(cell) > _LONGEST:
        return False
    cell = cell.strip()
    return cell in _NO_TEXT or _NOTICE.fullmatch(cell) is not None


def is_no_value(cell: str) -> bool:
    return cell.casefold() in _NO_VALUE or is_no_text(cell)
