"""Reading in parts of a bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TextIO, TypeVar

from topoi.errors import TooLargeError
from topoi.io.documents import LONGEST_DOCUMENT

Item = TypeVar("Item")

CHARACTERS_IN_PART = 8_000_000
ITEMS_IN_PART = 50_000
LONGEST_WHOLE = 200_000_000  # Characters.


def in_parts(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    part: list[Item] = []
    filled = 0
    for item in items:
        part.append(item)
        filled += size(item)
        if filled >= CHARACTERS_IN_PART or len(part) == ITEMS_IN_PART:
            yield part
            part = []
            filled = 0
    if part:
        yield part


def lines_of(stream: TextIO, source: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_DOCUMENT + 1), ""), 1):
        if len(line) > LONGEST_DOCUMENT:
            raise TooLargeError(
                f"Line {number} of {source} is over the limit of {LONGEST_DOCUMENT:,} characters. Split it."
            )
        yield line


def bare_lines(stream: TextIO, source: str) -> Iterator[str]:
    """Lines without their ends, and without the blank ones that close the file."""
    n_blank = 0
    for line in lines_of(stream, source):
        if line.strip(" \t\r\n\x1a"):
            yield from [""] * n_blank
            yield line.rstrip("\r\n")
            n_blank = 0
        else:
            n_blank += 1


def whole(stream: TextIO, source: str) -> str:
    """For a format that cannot be read as a stream. It has one kind of line end."""
    content = stream.read(LONGEST_WHOLE + 1)
    if len(content) > LONGEST_WHOLE:
        raise TooLargeError(f"{source} is over its format's limit of {LONGEST_WHOLE:,} characters. Split it.")
    return content.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
