"""The files in a folder, a glob or an archive, named by their paths within it."""

import glob
import hashlib
import logging
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath, PurePosixPath

from topoi.errors import MissingFileError
from topoi.io.files import archives
from topoi.io.files.opening import UNPACKERS, UNPACKING_ERRORS, File, readable_name
from topoi.messages import counted, some
from topoi.storage import output_record

logger = logging.getLogger(__name__)

STORE_HEADER = "topoi-corpus.json"
ARCHIVES = (".zip", ".tar", ".tgz", *(f".tar{suffix}" for suffix in UNPACKERS))
_PACKED = (*UNPACKERS, *ARCHIVES, ".parquet")
USUAL_EXPANSION = 3
_JUNK = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_OF_WORKBENCH = re.compile(r"history(-\w+)?\.json|step-\w+\.topoi")


def is_store(path: Path) -> bool:
    """Whether it is a corpus that topoi keeps on the disk, which is opened and not read."""
    return (path / STORE_HEADER).is_file()


def is_collection(path: Path) -> bool:
    return path.is_dir() or not path.exists() or path.name.lower().endswith(ARCHIVES)


def list_files(path: Path) -> list[File]:
    """In order of name, without hidden files, what editors and archivers leave behind, and topoi's own results."""
    files = archives.members_of(path) if path.is_file() else _on_disk(path)
    visible = (file for file in _without_results(files) if not any(map(_is_junk, file.name.split("/"))))
    return sorted(visible, key=lambda file: file.name)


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
    # A link that leads nowhere is a document that cannot be read.
    files = (file for file in paths if (file.is_file() or not file.exists()) and not _is_working_file(file))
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


def _is_working_file(path: Path) -> bool:
    """Whether it is part of a corpus on the disk, or of the workbench's history beside one."""
    path = _target(path)
    if _OF_WORKBENCH.fullmatch(path.name) and is_store(path.with_name("documents")):
        return True
    return path.suffix in (".bin", ".json") and is_store(path.parent)


def _without_results(files: list[File]) -> list[File]:
    """Without those that the record of their folder lists. One that has been changed since is named."""
    by_name = {file.name: file for file in files}

    @cache
    def entries_of(folder: PurePath) -> dict[str, list[output_record.Entry]]:
        if isinstance(folder, Path):
            return output_record.Record(folder).entries
        packed = by_name.get(str(folder / output_record.RECORD))
        return output_record.entries_in(packed.read()) if packed else {}

    others = []
    changed = []
    for file in files:
        place = _target(file.path) if file.path else PurePosixPath(file.name)
        entries = entries_of(place.parent).get(place.name)
        if not entries:
            others.append(file)
        elif _digest(file) not in {entry.sha256 for entry in entries}:
            changed.append(file.name)
    if changed:
        logger.warning("Passed over topoi's results, though changed since: %s. To read one, rename it.", some(changed))
    return others


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _digest(file: File) -> str | None:
    with suppress(*UNPACKING_ERRORS), file.open_packed() as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    return None
