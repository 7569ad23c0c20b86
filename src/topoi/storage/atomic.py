"""Writing files so that a failure or an interruption leaves the earlier ones whole."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from topoi.errors import FileError, file_error

Writer = Callable[[BinaryIO], object]

TEMPORARY = ".topoi-*.tmp"


def write_files(writers: Mapping[Path, Writer]) -> None:
    """Write each file under a temporary name, and rename them only when all are on the disk."""
    with staged(writers) as temporaries:
        for path, temporary in temporaries.items():
            put_in_place(temporary, path)


@contextmanager
def staged(writers: Mapping[Path, Writer]) -> Iterator[dict[Path, Path]]:
    """The temporary file of each path, ready to take its place. Those that are still listed at the end are removed."""
    temporaries: dict[Path, Path] = {}
    for path in writers:
        if path.exists() and not path.is_file():
            raise FileError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    try:
        for path, write in writers.items():
            temporaries[path] = path.resolve().with_name(TEMPORARY.replace("*", secrets.token_hex(8)))
            with _changing(path), temporaries[path].open("x+b") as file:
                if path.exists():
                    shutil.copymode(path, temporaries[path])  # A private file stays private.
                write(file)
                file.flush()
                os.fsync(file.fileno())
        for path in writers:
            require_closed(path)
        yield temporaries
    finally:
        for temporary in temporaries.values():
            if temporary.exists():
                temporary.unlink()


def put_in_place(temporary: Path, path: Path) -> None:
    """Through any link, which is not itself replaced."""
    require_closed(path)
    with _changing(path):
        temporary.replace(path.resolve())


def remove(path: Path) -> None:
    require_closed(path)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise file_error("remove", path, error) from error


def require_closed(path: Path) -> None:
    """Windows replaces no file that a program has open. Renaming it to its own name tells, and changes nothing."""
    try:
        path.resolve().replace(path.resolve())
    except PermissionError as error:
        raise FileError(
            f"{path} is open in another program, so it cannot be replaced. "
            "Close it in Excel, or wherever it is open, and try again."
        ) from error
    except OSError:
        pass  # It is not there yet, or writing it will say what is wrong.


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise file_error("write", path, error) from error
