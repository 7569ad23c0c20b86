"""Writing files so that a failure or an interruption leaves the earlier ones whole."""

import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from topoi.errors import FileError, file_error

Writer = Callable[[BinaryIO], object]


def write_files(
    writers: Mapping[Path, Writer], before_renaming: Callable[[Mapping[Path, Path]], None] | None = None
) -> None:
    """Write each file under a temporary name, and rename them only when all are on the disk.

    `before_renaming` is given the temporary file of each resolved path.
    """
    finished: dict[Path, Path] = {}
    for path in writers:
        if path.exists() and not path.is_file():
            raise FileError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    try:
        for path, write in writers.items():
            target = path.resolve()  # Write through a link instead of replacing it.
            temporary = target.with_name(f".topoi-{secrets.token_hex(8)}.tmp")
            finished[target] = temporary
            with temporary.open("x+b") as file:
                if target.exists():
                    shutil.copymode(target, temporary)  # A private file stays private.
                write(file)
                file.flush()
                os.fsync(file.fileno())
        if before_renaming:
            before_renaming(finished)
        for path, temporary in finished.items():
            temporary.replace(path)
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        for temporary in finished.values():
            if temporary.exists():
                temporary.unlink()
