"""The files in a folder, a glob or an archive, named by their paths within it."""

import glob
import hashlib
import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from topoi.corpus import stored_corpus
from topoi.corpus.file_contents import UNPACKERS, File, check_expansion
from topoi.errors import FileError, MissingFileError
from topoi.storage import written

ARCHIVES = (".zip", ".tar", ".tgz", *(f".tar{suffix}" for suffix in UNPACKERS))
_PACKED = (*UNPACKERS, *ARCHIVES, ".parquet")
USUAL_EXPANSION = 3


def is_collection(path: Path) -> bool:
    return path.is_dir() or not path.exists() or path.name.lower().endswith(ARCHIVES)


def list_files(path: Path) -> list[File]:
    """In order of name, without hidden files, what editors and archivers leave behind, and topoi's own results."""
    files = _unpacked(path) if path.is_file() else _on_disk(path)
    junk = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
    visible = (file for file in files if not any(part.startswith(junk) for part in file.name.split("/")))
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
        paths = list(path.rglob("*"))
        root = path
    else:
        paths = [Path(name) for name in glob.glob(str(path), recursive=True)]
        if not paths:
            raise MissingFileError(f"There is no file or folder {path}. Check the spelling.")
        root = Path(os.path.commonpath([file.parent for file in paths]))
    record_of = cache(written.Record)
    # A link that leads nowhere is a document that cannot be read.
    files = (file for file in paths if (file.is_file() or not file.exists()) and not _is_recorded(file, record_of))
    return [File.at(file, file.relative_to(root).as_posix()) for file in files]


def _is_recorded(path: Path, record_of: Callable[[Path], written.Record]) -> bool:
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    if path.suffix in (".bin", ".json") and stored_corpus.is_store(path.parent):
        return True
    return record_of(path.parent).unchanged(path.name) is not None


def _starts_as_ours(file: File) -> bool:
    if not file.name.endswith(written.KNOWN_SUFFIXES):
        return False
    try:
        with file.open_packed() as stream:
            return written.starts_as_ours(file.suffix, stream.read(written.BYTES_IN_START))
    except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error):
        return False  # Its reader will say what is wrong.


def _unpacked(path: Path) -> list[File]:
    """Members are read from the archive and never written out, so their names can do no harm."""
    try:
        files = _of_zip(path) if path.suffix.lower() == ".zip" else _of_tar(path)
    except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise FileError(f"Cannot unpack {path}: {error}. Use another copy.") from error
    if nested := [file.name for file in files if file.name.lower().endswith(tuple(UNPACKERS))]:
        raise FileError(f"{path} holds files that are packed again, such as {nested[0]}. Unpack it first.")
    return files


def _of_zip(path: Path) -> list[File]:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.filelist if not member.is_dir()]
    check_expansion(str(path), path.stat().st_size, sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise zipfile.BadZipFile("it has a password")
    return [File(member.filename, partial(archive.open, member)) for member in members]


def _of_tar(path: Path) -> list[File]:
    files = []
    with tarfile.open(path) as archive:
        for member in archive:
            check_expansion(str(path), path.stat().st_size, member.offset_data + member.size)
            if member.isfile() and (stream := archive.extractfile(member)):
                files.append(File(member.name.removeprefix("./"), partial(io.BytesIO, stream.read())))
    return files
