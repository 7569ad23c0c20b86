"""Files, wherever they are kept and however they are packed, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, TextIO

from bs4 import UnicodeDammit

from topoi.errors import FileError, InputError, TooLargeError, file_error
from topoi.messages import counted

logger = logging.getLogger(__name__)

LARGEST_WHOLE = 200_000_000  # Bytes. A larger file is streamed, and its encoding is not guessed.
MOST_EXPANSION = 100  # Text packs to about a fifth of its size.
UNPACKERS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
# Damaged headers raise all kinds.
UNPACKING_ERRORS = (*_DAMAGE, OSError, NotImplementedError, OverflowError, ValueError)

# Long-dead code pages, which a few accented letters can resemble more than they do cp1252.
_UNLIKELY = [
    *(f"iso8859-{part}" for part in range(3, 17)),
    *(f"cp{page}" for page in (437, 737, 775, *range(850, 870), 1006, 1125)),
    *("macgreek", "maciceland", "maclatin2", "macturkish", "hp-roman8", "koi8-t"),
]
_NO_TEXT = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # As the error handler `surrogateescape` marks one.


class Decoded(NamedTuple):
    text: str
    doubt: str | None  # What the user should be told, if the encoding was guessed or bytes were replaced.


@dataclass(frozen=True)
class File:
    name: str
    open_packed: Callable[[], IO[bytes]]
    path: Path | None = None
    # A file is opened once to tell its format and again to read it, but each doubt is told once.
    doubts_told: set[str] = field(default_factory=set, compare=False, repr=False)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "File":
        return cls(name or str(path), lambda: path.open("rb"), path)

    @property
    def suffix(self) -> str:
        """That of the content: `.csv` for `A.CSV.gz`."""
        path = PurePosixPath(self.name.lower())
        return (path.with_suffix("") if path.suffix in UNPACKERS else path).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        unpack = UNPACKERS.get(PurePosixPath(self.name.lower()).suffix)
        try:
            with self.open_packed() as packed:
                if unpack is None:
                    yield packed
                    return
                packed_size = _size(packed)
                with unpack(packed) as stream, tempfile.SpooledTemporaryFile(LARGEST_WHOLE) as unpacked:
                    while block := stream.read(1 << 22):
                        check_expansion(self.name, packed_size, unpacked.tell() + len(block))
                        unpacked.write(block)
                    unpacked.seek(0)
                    yield unpacked
        except FileError:
            raise
        except OSError as error:
            raise file_error("read", self.name, error) from error
        except _DAMAGE as error:
            raise FileError(f"Cannot unpack {self.name}: {error}. Use another copy.") from error

    def read(self) -> bytes:
        with self.binary() as stream:
            if _size(stream) > LARGEST_WHOLE:
                raise TooLargeError(f"{self.name} is over the limit of {LARGEST_WHOLE // 10**6} MB. Split it.")
            return stream.read()

    def is_utf8(self) -> bool:
        with self.binary() as stream:
            try:
                return all("\0" not in text for text in codecs.iterdecode(_blocks(stream), "utf-8"))
            except UnicodeError:
                return False

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[TextIO]:
        """A stream that can seek, with line ends as they are."""
        with self.binary() as stream:
            if _size(stream) <= LARGEST_WHOLE:
                text, doubt = decode_quietly(stream.read(), self.name, encoding)
                self._tell(doubt)
                as_utf8 = io.BytesIO(text.encode(errors="replace"))
                del text
                yield io.TextIOWrapper(as_utf8, "utf-8-sig", newline="")
                return
            with _decoding(self.name, encoding or "UTF-8"):
                if encoding:
                    marked = codecs.iterdecode(_blocks(stream), encoding, "surrogateescape")
                    self._tell(_replacements(marked, self.name, encoding))
                    stream.seek(0)
                codec = encoding if encoding and codecs.lookup(encoding).name != "utf-8" else "utf-8-sig"
                yield io.TextIOWrapper(stream, codec, "replace" if encoding else "strict", newline="")

    def _tell(self, doubt: str | None) -> None:
        if doubt and doubt not in self.doubts_told:
            self.doubts_told.add(doubt)
            logger.warning(doubt)


def decode(data: bytes, name: str, encoding: str | None) -> str:
    text, doubt = decode_quietly(data, name, encoding)
    if doubt:
        logger.warning(doubt)
    return text


def decode_quietly(data: bytes, name: str, encoding: str | None, is_html: bool = False) -> Decoded:
    decoded = _as_named(data, name, encoding) if encoding else _as_guessed(data, name, is_html)
    if decoded.text.count("\0") > len(decoded.text) / 20:
        raise InputError(f"{name} is not text. If it is UTF-16 with no byte-order mark, give the encoding utf-16-le.")
    return decoded


def _as_named(data: bytes, name: str, encoding: str) -> Decoded:
    with _decoding(name, encoding):
        marked = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    doubt = _replacements([marked], name, encoding)
    return Decoded(_BAD_BYTE.sub("\ufffd", marked) if doubt else marked, doubt)


def _as_guessed(data: bytes, name: str, is_html: bool) -> Decoded:
    if data in _NO_TEXT:  # The library would take that for a failure.
        return Decoded("", None)
    guess = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY, is_html=is_html)
    text = guess.unicode_markup or ""
    certain = ("utf-8", guess.detector.sniffed_encoding, guess.detector.declared_encoding)
    if guess.original_encoding in certain and not guess.contains_replacement_characters:
        return Decoded(text, None)
    _, line = _bad_bytes([data.decode("utf-8", "surrogateescape")])
    return Decoded(
        text,
        f"{name} is not UTF-8 at line {line:,}, and was read as {guess.original_encoding}, which is a guess. If its "
        "letters look wrong, give --encoding. With --encoding utf-8, only the stray bytes are replaced.",
    )


def _replacements(marked: Iterable[str], name: str, encoding: str) -> str | None:
    n_bytes, line = _bad_bytes(marked)
    if not n_bytes:
        return None
    return (
        f"Replaced {counted(n_bytes, 'byte')} of {name} that cannot be read as {encoding}, the first at line {line:,}."
    )


def _bad_bytes(marked: Iterable[str]) -> tuple[int, int]:
    """Their number, and the line of the first."""
    n_bytes = 0
    line = 1
    for text in marked:
        if not n_bytes:
            first = _BAD_BYTE.search(text)
            before = text[: first.start()] if first else text
            line += before.count("\n") or before.count("\r")
        n_bytes += sum(1 for _ in _BAD_BYTE.finditer(text))
    return n_bytes, line


def readable_name(name: bytes, otherwise: str = "latin-1") -> str:
    """A file's name, which is too short to guess an encoding from."""
    if name.isascii():
        return name.decode()
    return UnicodeDammit(name, known_definite_encodings=["utf-8", otherwise]).unicode_markup or ""


def check_encoding(encoding: str) -> None:
    try:
        "".encode(codecs.lookup(encoding).name)
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}. Use a name such as utf-8 or cp1252.") from error


def check_expansion(name: str, packed_size: int, size: int) -> None:
    if size > max(LARGEST_WHOLE, MOST_EXPANSION * packed_size):
        raise TooLargeError(
            f"{name} unpacks past the limit: over {LARGEST_WHOLE // 10**6} MB and over {MOST_EXPANSION} times its "
            "size. If you trust it, unpack it yourself."
        )


def check_zip(name: str, data: bytes) -> None:
    """Office files are zip archives, and their readers unpack them whole."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        try:
            members = zipfile.ZipFile(io.BytesIO(data)).filelist
        except UNPACKING_ERRORS as error:
            raise FileError(f"Cannot unpack {name}: {error}. Use another copy.") from error
        check_expansion(name, len(data), sum(member.file_size for member in members))


@contextmanager
def _decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"Cannot read {name} as {encoding}: {error}. Name its encoding with --encoding.") from error


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 22), b"")


def _size(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size
