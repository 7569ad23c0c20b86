"""Bytes to text."""

import codecs
from pathlib import Path

from bs4 import UnicodeDammit

from topoi.errors import InputError, file_error

# Long-dead code pages, which a few accented letters can resemble more than they do cp1252.
_UNLIKELY = [
    *(f"iso8859-{part}" for part in range(3, 17)),
    *(f"cp{page}" for page in (437, 737, 775, *range(850, 870), 1006, 1125)),
    *("macgreek", "maciceland", "maclatin2", "macturkish", "hp-roman8", "koi8-t"),
]


def read_text(path: Path, encoding: str | None) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise file_error("read", path, error) from error
    if encoding is None:
        text = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY).unicode_markup or ""
    else:
        try:
            text = codecs.decode(data, encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise InputError(f"Cannot read {path} as {encoding}: {error}. Name another encoding, or none.") from error
    if text.count("\0") > len(text) / 100:
        raise InputError(f"{path} is not text. If it is UTF-16 with no byte-order mark, give the encoding utf-16-le.")
    return text
