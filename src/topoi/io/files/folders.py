"""The files in a folder, a glob or an archive, named by their paths within it."""

import glob
import hashlib
import logging
import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from topoi.errors import MissingFileError
from topoi.io.files import archives
from topoi.io.files.opening import UNPACKERS, UNPACKING_ERRORS, File, readable_name
from topoi.storage import output_record
from topoi.text.cleaning_summary import counted, some

logger = logging.getLogger(__name__)

STORE_HEADER = "topoi-corpus.json"
ARCHIVES = (".zip", ".tar", ".tgz", *(f".tar{suffix}" for suffix in UNPACKERS))
_PACKED = (*UNPACKERS, *ARCHIVES, ".parquet")
USUAL_EXPANSION = 3
_JUNK = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def is_store(path: Path) -> bool:
    """Whether it is a corpus that topoi keeps on the disk, which is opened and not read."""
    return (path / STORE_HEADER).is_file()


def is_collection(path: Path) -> bool:
    return path.is_dir() or not path.exists() or path.name.lower().endswith(ARCHIVES)


def list_files(path: Path) -> list[File]:
    """In order of name, without hidden files, what editors and archivers leave behind, and topoi's own results."""
    files = archives.members_of(path) if path.is_file() else _on_disk(path)
    visible = (file for file in files if not any(map(_is_junk, file.name.split("/"))))
    return sorted((file for file in visible if not _starts_as_ours(file)), key=lambda file: file.name)


def stamp_of(paths: list[Path]) -> str:
    """A digest of the files' places, sizes and times of change."""
    facts = []
    for path in paths:
        status = path.stat()
        facts.append((str(path.resolve()), status.st_size, status.st_mtime_ns))
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def unpacked_size(path: Path) -> int:
    """In bytes, roughly."""
    size = path.stat().st_size
    return USUAL_EXPANSION * size if path.name.lower().endswith(_PACKED) else size


def _on_disk(path: Path) -> list[File]:
    if path.is_dir():
        paths = list(_walk(path))
        root = path
    else:
        paths = [Path(name) for name in glob.glob(str(path), recursive=True)]
        if not paths:
            raise MissingFileError(f"There is no file or folder {path}. Check the spelling.")
        root = Path(os.path.commonpath([file.parent for file in paths]))
    record_of = cache(output_record.Record)
    # A link that leads nowhere is a document that cannot be read.
    files = (file for file in paths if (file.is_file() or not file.exists()) and not _is_recorded(file, record_of))
    return [File.at(file, readable_name(os.fsencode(file.relative_to(root).as_posix()))) for file in files]


def _walk(root: Path) -> Iterator[Path]:
    """Linked folders are followed, but last and never twice, so that a file is read once and under its own path."""
    seen = set(root.resolve().parents)
    waiting = deque([root])
    repeats = []
    while waiting:
        folder = waiting.popleft()
        if (place := folder.resolve()) in seen:
            repeats.append(folder.relative_to(root).as_posix())
            continue
        seen.add(place)
        for entry in _entries(folder):
            if not os.path.isdir(entry):
                yield entry
            elif entry.is_symlink():
                waiting.append(entry)
            else:
                waiting.appendleft(entry)
    if repeats:
        logger.warning(
            "Passed over %s leading back to the same files: %s", counted(len(repeats), "link"), some(repeats)
        )


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not _is_junk(entry.name))
    except OSError as error:
        logger.warning("Passed over the folder %s: %s.", folder, error.strerror)
        return []


def _is_junk(name: str) -> bool:
    return name.startswith(_JUNK) and name != ".."


def _is_recorded(path: Path, record_of: Callable[[Path], output_record.Record]) -> bool:
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    if path.suffix in (".bin", ".json") and is_store(path.parent):
        return True
    return record_of(path.parent).unchanged(path.name) is not None


def _starts_as_ours(file: File) -> bool:
    if not file.name.endswith(output_record.KNOWN_SUFFIXES):
        return False
    try:
        with file.open_packed() as stream:
            return output_record.starts_as_ours(file.suffix, stream.read(output_record.BYTES_IN_START))
    except UNPACKING_ERRORS:
        return False  # Its reader will say what is wrong.
