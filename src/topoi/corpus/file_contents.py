"""Files, wherever they are kept and however they are packed, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from bs4 import UnicodeDammit

from topoi.errors import FileError, InputError, TooLargeError, file_error

LARGEST_WHOLE = 200_000_000  # Bytes. A larger file is streamed, and its encoding is not guessed.
MOST_EXPANSION = 100  # Text packs to about a fifth of its size.
UNPACKERS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}

# Long-dead code pages, which a few accented letters can resemble more than they do cp1252.
_UNLIKELY = [
    *(f"iso8859-{part}" for part in range(3, 17)),
    *(f"cp{page}" for page in (437, 737, 775, *range(850, 870), 1006, 1125)),
    *("macgreek", "maciceland", "maclatin2", "macturkish", "hp-roman8", "koi8-t"),
]


@dataclass(frozen=True)
class File:
    name: str
    open_packed: Callable[[], IO[bytes]]
    path: Path | None = None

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
        except (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
            raise FileError(f"Cannot unpack {self.name}: {error}. Use another copy.") from error

    def read(self) -> bytes:
        with self.binary() as stream:
            if _size(stream) > LARGEST_WHOLE:
                raise TooLargeError(f"{self.name} is over the limit of {LARGEST_WHOLE // 10**6} MB. Split it.")
            return stream.read()

    def is_utf8(self) -> bool:
        with self.binary() as stream:
            blocks = iter(lambda: stream.read(1 << 22), b"")
            try:
                return all("\0" not in text for text in codecs.iterdecode(blocks, "utf-8"))
            except UnicodeError:
                return False

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[TextIO]:
        """A stream that can seek, with line ends as they are."""
        with self.binary() as stream:
            if _size(stream) <= LARGEST_WHOLE:
                as_utf8 = decode(stream.read(), self.name, encoding).encode()
                stream = io.BytesIO(as_utf8)
                encoding = None
            with _decoding(self.name, encoding or "UTF-8"):
                yield io.TextIOWrapper(stream, encoding or "utf-8-sig", newline="")


def decode(data: bytes, name: str, encoding: str | None, is_html: bool = False) -> str:
    if encoding is None and data:
        guess = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY, is_html=is_html)
        text = guess.unicode_markup or ""
    else:
        encoding = encoding or "utf-8"
        with _decoding(name, encoding):
            text = data.decode(encoding).removeprefix("\ufeff")
    if text.count("\0") > len(text) / 20:
        raise InputError(f"{name} is not text. If it is UTF-16 with no byte-order mark, give the encoding utf-16-le.")
    return text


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
        members = zipfile.ZipFile(io.BytesIO(data)).filelist
        check_expansion(name, len(data), sum(member.file_size for member in members))


@contextmanager
def _decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"Cannot read {name} as {encoding}: {error}. Name its encoding with --encoding.") from error


def _size(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size
