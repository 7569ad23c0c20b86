"""Telling a file's format from its name or, where that says little, its first lines."""

import re

from topoi.corpus.columns import TEXT_NAMES, name_key
from topoi.corpus.formats.states import MALLET_HEADER

BINARY = {".parquet": "parquet", **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel")}
TABLES = {**dict.fromkeys([".csv", ".tsv", ".tab"], "csv"), **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json")}
_NAMED = {".ldac": "ldac", ".svmlight": "svmlight", ".mallet": "mallet", ".tassign": "gibbslda-state"}
CHARACTERS_SNIFFED = 100_000

_PAIRS = re.compile(r"\S++(?:\s++\S+:[-+0-9.e]++)*+(?:\s++#.*+)?\s*+")
_UCI = re.compile(r"(?:[0-9]++\s*?\n){3}[0-9]++\s++[0-9]++\s++[0-9]")
_MALLET = re.compile(r"\S++\t[^\t]++\t[^\t]*+")


def format_of(suffix: str, head: str, columns_named: bool) -> str:
    lines = head.splitlines()
    if len(head) == CHARACTERS_SNIFFED:
        lines.pop()  # It may be cut short.
    lines = [line for line in lines if line.strip()]
    first = lines[0] if lines else head
    names = [name_key(cell.strip('"')) for cell in re.split("[\t,;|]", first)]
    has_header = columns_named or any(name in ("id", *TEXT_NAMES) for name in names)
    if not has_header and all(map(_MALLET.fullmatch, lines)) and len(first.split()) > 8 and first.count("\t") == 2:
        return "mallet"
    if suffix in TABLES or suffix in _NAMED:
        return (TABLES | _NAMED)[suffix]
    if re.match(r'\s*+(?:\[\s*+)?\{\s*+"', head):
        return "json"
    if has_header:
        return "csv"
    if first.startswith("%%MatrixMarket"):
        return "mm"
    if first.startswith(MALLET_HEADER):
        return "mallet-state"
    if _UCI.match(head):
        return "uci"
    rows = [line for line in lines if not line.startswith("#")]
    if all(map(_PAIRS.fullmatch, rows)) and any(":" in line.split()[-1] or " #" in line for line in rows):
        declaring = sum(line.split()[0] == str(len(line.split()) - 1) for line in rows)
        return "ldac" if declaring > 0.75 * len(rows) else "svmlight"
    return "gibbslda" if first.strip().isdecimal() else "lines"
