"""Prose that is hard-wrapped, so that a line is no unit of meaning."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TextIO

from topoi.io.chunking import whole
from topoi.io.documents import Documents
from topoi.io.records.tabulating import Record

logger = logging.getLogger(__name__)

WIDTHS = range(25, 133)
_START = re.compile(r"^\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*", re.MULTILINE | re.IGNORECASE)
_END = re.compile(r"^(?:\*\*\* ?)?END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.MULTILINE | re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’»)_]{0,2}$")


def is_book(head: str) -> bool:
    return "***" in head and bool(_START.search(head))  # The first test is much the faster.


def is_wrapped(head: str) -> bool:
    """Most lines run to one margin and break off within a sentence, and where they stop short, a sentence ends."""
    lines = [line.rstrip() for line in head.splitlines()]
    width = _width(lines)
    pairs = [(line, following) for line, following in pairwise([*lines, ""]) if line]
    inner = [(line, following) for line, following in pairs if following]
    broken = [line for line, following in inner if _runs_on(line, following, width)]
    last = [line for line, following in pairs if not following]
    n_ended = sum(bool(_SENTENCE_END.search(line)) for line in last)
    n_marks = len(re.findall(r"[.!?。؟।](?:\s|$)", head))
    is_prose = n_ended >= len(last) / 2 and n_marks > len(pairs) / 10
    return width in WIDTHS and len(broken) >= max(0.45 * len(inner), 0.2 * len(pairs), 2) and is_prose


def read_paragraphs(stream: TextIO, source: str) -> Iterator[Record]:
    lines = [line.rstrip() for line in _without_licence(whole(stream, source), source).strip().splitlines()]
    width = _width(lines)
    is_spaced = lines.count("") > len(lines) / 50
    paragraph: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if line:
            # A word that is broken at a line's end keeps the break, by which cleaning knows to mend it.
            paragraph += [line.strip(), "\n" if line.endswith(("-", "\xad")) else " "]
        if paragraph and (not following or (not is_spaced and _ends_paragraph(line, following, width))):
            yield {"text": "".join(paragraph).strip()}
            paragraph = []


def without_licences(part: Documents) -> Documents:
    texts = [_without_licence(text, str(name)) for name, text in zip(part.ids, part.texts, strict=True)]
    return replace(part, texts=texts)


def _without_licence(text: str, source: str) -> str:
    """A book of Project Gutenberg without what stands before and after it."""
    if not is_book(text):
        return text
    logger.info("Leaving out the header and the licence of %s.", source)
    books = (_END.split(book, maxsplit=1)[0] for book in _START.split(text)[1:])
    return "\n\n".join(books)


def _width(lines: list[str]) -> int:
    lengths = sorted(filter(None, map(len, lines)))
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def _is_full(line: str, following: str, width: int, share: float) -> bool:
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > share * width


def _runs_on(line: str, following: str, width: int) -> bool:
    first = following.lstrip()[0]
    goes_on = first.isalpha() and not first.isupper() and not _SENTENCE_END.search(line[-3:])
    return goes_on and _is_full(line, following, width, 0.7)


def _ends_paragraph(line: str, following: str, width: int) -> bool:
    """With no empty lines to go by: the next line is indented, or this one stops short."""
    is_indented = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
    return is_indented or bool(_SENTENCE_END.search(line[-3:]) and not _is_full(line, following, width, 0.95))
