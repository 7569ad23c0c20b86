"""The container of model files and checkpoints: a zip of a JSON header, NumPy arrays and their checksums."""

import hashlib
import json
import math
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from topoi import checks
from topoi.errors import InputError, TopoiError, file_error
from topoi.storage.scratch import Scratch
from topoi.version import __version__

Header = dict[str, Any]  # JSON as it was read. `Format.reading` reports any other shape than the expected as damage.

DIGESTS = "sha256.json"
SMALLEST_MAPPED = 1 << 27  # Bytes. A larger array is kept on the disk, and is read as it is used.
BYTES_AT_ONCE = 1 << 22
FIRST_NAME_AT = 30  # Where a zip has the name of its first member.
# All that zipfile, json and NumPy raise for bytes that they cannot follow.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    remedy: str  # For a damaged file.

    def stamp(self) -> dict[str, object]:
        return {"format": f"topoi {self.name}", "version": self.version, "written_by": __version__}

    def check(self, header: Header, path: Path) -> None:
        if header["format"] != f"topoi {self.name}":
            raise ValueError("it is of another format")
        if header["version"] > self.version:
            raise InputError(
                f"{path} is in format version {header['version']}, which topoi {__version__} cannot open. "
                "Upgrade to a newer topoi."
            )

    def matches(self, path: Path) -> bool:
        """Whether a file starts as one of this format, though the rest may be damaged."""
        name = f"{self.name}.json".encode()
        with suppress(OSError), path.open("rb") as file:
            start = file.read(FIRST_NAME_AT + len(name))
            return start.startswith(b"PK") and start.endswith(name)
        return False

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Report whatever goes wrong as damage."""
        try:
            yield
        except TopoiError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged, or is not a topoi {self.name} ({error}). {self.remedy}") from error

    def write(self, file: BinaryIO, header: Mapping[str, object], arrays: Mapping[str, np.ndarray]) -> None:
        """Equal contents give equal bytes."""
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(f"{self.name}.json"), as_json({**self.stamp(), **header}))
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(DIGESTS), json.dumps(digests(archive)))

    def read(self, path: Path) -> tuple[Header, dict[str, np.ndarray]]:
        try:
            file = path.open("rb")
        except OSError as error:
            raise file_error("read", path, error) from error
        with self.reading(path), file, zipfile.ZipFile(file) as archive:
            held = sum(member.file_size for member in archive.filelist if not _is_large(member))
            checks.enough_memory(held, f"Opening {path}", "Use a larger one.")
            header = json.loads(archive.read(f"{self.name}.json"))
            self.check(header, path)
            if json.loads(archive.read(DIGESTS)) != digests(archive):
                raise ValueError("its checksums do not match")
            members = [member for member in archive.filelist if member.filename.endswith(".npy")]
            arrays = {member.filename.removesuffix(".npy"): _array(archive, member) for member in members}
            return header, arrays


def as_json(value: object) -> str:
    return json.dumps(value, default=lambda other: other.tolist() if hasattr(other, "tolist") else sorted(other))


def digests(archive: zipfile.ZipFile) -> dict[str, str]:
    found = {}
    for name in archive.namelist():
        if name != DIGESTS:
            with archive.open(name) as member:
                found[name] = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
    return found


def _is_large(member: zipfile.ZipInfo) -> bool:
    stored = member.compress_type == zipfile.ZIP_STORED
    return stored and member.filename.endswith(".npy") and member.file_size >= SMALLEST_MAPPED


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    """A large array goes to a scratch file. Mapping the archive itself would crash us if another program changed it."""
    with archive.open(member) as stream:
        if not _is_large(member):
            return np.lib.format.read_array(stream, allow_pickle=False)
        np.lib.format.read_magic(stream)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        n_bytes = member.file_size - stream.tell()
        if dtype.hasobject or math.prod(shape) * dtype.itemsize != n_bytes:
            raise ValueError("an array is not what it declares")
        scratch = Scratch(Path(tempfile.gettempdir()))
        content = scratch.zeros((n_bytes,), np.uint8)
        for start in range(0, len(content), BYTES_AT_ONCE):
            content[start : start + BYTES_AT_ONCE] = np.frombuffer(stream.read(BYTES_AT_ONCE), np.uint8)
        return content.view(dtype).reshape(shape, order="F" if fortran else "C")
