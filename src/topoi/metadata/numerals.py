"""Numbers as people write them: `1,200`, `1.200,50 €`, `12%`, `1e3`."""

import re

import pandas as pd

_UNIT = re.compile(r"[$€£¥₹₩₽%]")
_IN_BRACKETS = re.compile(r"\((.*[.,].*)\)")  # An accountant's loss.
_TO_ASCII = str.maketrans("０１２３４５６７８９．，％－−٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "0123456789.,%--" + 2 * "0123456789")
_LONGEST = 40


def _grammar(decimal: str, group: str) -> re.Pattern[str]:
    plain = r"0|[1-9][0-9]{0,14}"  # Not `00123`, nor more digits than a float holds: those are codes.
    in_thousands = rf"[1-9][0-9]{{0,2}}(?:[{group} '’\u00a0\u202f][0-9]{{3}}){{1,4}}"
    in_lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}}){{1,4}}[{group}][0-9]{{3}}"
    fraction = rf"[{decimal}][0-9]+"
    sign = r"-|\+(?![0-9 ]{7})"  # Not a telephone number.
    whole = f"{plain}|{in_thousands}|{in_lakhs}"
    return re.compile(rf"(?:{sign})?(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]?[0-9]{{1,2}})?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("", "", ", '’\u00a0\u202f"),
    ",": str.maketrans(",", ".", ". '’\u00a0\u202f"),
}


def is_number(cell: str, decimal_marks: str = ".,") -> bool:
    return len(cell) <= _LONGEST and any(_GRAMMARS[mark].fullmatch(_bare(cell)) for mark in decimal_marks)


def decimal_mark(cells: list[str]) -> str | None:
    """The mark by which more of the cells are numbers. `1,200` is one by either."""
    telling = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell or cell.count(".") > 1 for cell in telling):
        return None if all(is_number(cell, ",") for cell in telling) else "."
    lead = sum(is_number(cell, ".") - is_number(cell, ",") for cell in telling)
    if lead == 0:
        return None
    return "." if lead > 0 else ","


def numbers_of(cells: list[str], mark: str) -> pd.Series:
    """A number for each cell, or NaN. Amounts in several units have no one scale, so they give none."""
    grammar = _GRAMMARS[mark]
    if len(set(_UNIT.findall("".join(cells)))) > 1:
        return pd.Series(float("nan"), index=range(len(cells)))
    plain = [cell.translate(_TO_PLAIN[mark]) if grammar.fullmatch(cell) else None for cell in map(_bare, cells)]
    return pd.to_numeric(pd.Series(plain, dtype=object))


def _bare(cell: str) -> str:
    if len(cell) > _LONGEST:
        return cell
    if not cell.isascii():
        cell = cell.translate(_TO_ASCII)
    if cell.isdecimal():
        return cell
    if loss := _IN_BRACKETS.fullmatch(cell):
        cell = f"-{loss[1]}"
    return _UNIT.sub("", cell, count=1).strip()
