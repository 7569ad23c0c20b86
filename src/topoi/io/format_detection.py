"""Telling a file's format from its name or, where that says little, its first lines."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice

from topoi.errors import InputError
from topoi.io.counts.sampler_states import MALLET_HEADER
from topoi.io.files.opening import File
from topoi.io.formats import BY_SUFFIX, FORMATS
from topoi.io.records import paragraphs, posts, unsupported
from topoi.metadata.column_names import is_usual

_OTHER_OFFICE = (".doc", ".odt", ".odp", ".pages", ".ppt", ".pptx")
_NAMED = {".ldac": "ldac", ".svmlight": "svmlight", ".mallet": "mallet", ".tassign": "gibbslda-state"}
CHARACTERS_SNIFFED = 100_000
ROWS_SNIFFED = 200
TITLE_ROWS = 5

_PAIRS = re.compile(r"\S++(?:\s++\S+:[-+0-9.e]++)*+(?:\s++#.*+)?\s*+")
_UCI = re.compile(r"(?:[0-9]++\s*?\n){3}[0-9]++\s++[0-9]++\s++[0-9]")
_MALLET = re.compile(r"\S++\t[^\t]++\t[^\t]*+")


def head_of(file: File, encoding: str | None) -> str:
    """Its first lines, whole, with one kind of line end."""
    with file.text(encoding) as stream:
        head = stream.read(CHARACTERS_SNIFFED)
    is_cut_short = len(head) == CHARACTERS_SNIFFED
    head = head.replace("\r\n", "\n").replace("\r", "\n")
    return (head.rpartition("\n")[0] or head) if is_cut_short else head


def format_of(file: File, encoding: str | None, columns_named: bool) -> str:
    # Other tools give these endings to formats of their own.
    if file.suffix in BY_SUFFIX and file.suffix not in (".tsv", ".json"):
        return BY_SUFFIX[file.suffix]
    if file.suffix in _OTHER_OFFICE:
        raise InputError(f"topoi cannot read {file.suffix} files such as {file.name}. Save it as .docx, PDF or text.")
    head = head_of(file, encoding)
    if file.suffix == ".json":
        return "telegram" if posts.is_telegram(head) else "json"
    if format := format_of_records(head):
        return format
    lines = [line for line in head.splitlines() if line.strip()]
    first = lines[0] if lines else head
    has_header = columns_named or _has_header(head)
    if not has_header and all(map(_MALLET.fullmatch, lines)) and len(first.split()) > 8 and first.count("\t") == 2:
        return "mallet"
    if format := BY_SUFFIX.get(file.suffix) or _NAMED.get(file.suffix):
        return format
    if re.match(r'\s*+(?:\[\s*+)?\{\s*+"', head):
        return "json"
    if has_header:
        return "csv"
    if format := _format_of_counts(head, lines, first):
        return format
    if paragraphs.is_book(head):
        return "paragraphs"
    if kind := unsupported.kind_of_records(lines):
        raise InputError(
            f"{file.name} holds records of a kind that topoi cannot read: {kind}. Export them as CSV or JSON, "
            "or give --format lines if each line is a document."
        )
    if first.strip().isdecimal():
        return "gibbslda"
    return "paragraphs" if paragraphs.is_wrapped(head) else "lines"


def is_parquet(file: File) -> bool:
    with file.binary() as stream:
        return stream.read(4) == b"PAR1"


def format_of_records(head: str) -> str | None:
    return next((name for name, format in FORMATS.items() if format.recognises and format.recognises(head)), None)


def _has_header(head: str) -> bool:
    """A usual column name is not enough, since a sentence may have "content" between two commas."""
    if _is_usual(head.lstrip().partition("\n")[0]):
        return True
    for separator in "\t,;|":
        with suppress(csv.Error):
            rows = list(islice(filter(any, csv.reader(io.StringIO(head), delimiter=separator)), ROWS_SNIFFED))
            if any(_is_header(rows, position, separator) for position in range(min(len(rows), TITLE_ROWS + 1))):
                return True
    return False


def _is_header(rows: list[list[str]], position: int, separator: str) -> bool:
    header, *body = rows[position:]
    if len(header) < 2 or not any(map(_is_usual, header)):
        return False
    is_punctuation = separator in ",;" and all(cell.startswith(" ") for cell in header[1:])
    if not is_punctuation and position == 0:
        return sum(len(row) > 1 for row in body) >= len(body) / 2
    are_names = all(len(cell.split()) <= 3 and not re.match(r" (?:and|or|but) ", cell) for cell in header)
    return are_names and bool(body) and sum(len(row) == len(header) for row in body) >= 0.9 * len(body)


def _is_usual(name: str) -> bool:
    return is_usual(name.strip().strip('"'))


def _format_of_counts(head: str, lines: list[str], first: str) -> str | None:
    if first.startswith("%%MatrixMarket"):
        return "mm"
    if first.startswith(MALLET_HEADER):
        return "mallet-state"
    if _UCI.match(head):
        return "uci"
    rows = [line for line in lines if not line.startswith("#")]
    has_pair = any(":" in "".join(line.split()[1:]) or " #" in line for line in rows)
    if has_pair and all(map(_PAIRS.fullmatch, rows)):
        declaring = sum(line.split()[0] == str(len(line.split()) - 1) for line in rows)
        return "ldac" if declaring > 0.75 * len(rows) else "svmlight"
    return None
