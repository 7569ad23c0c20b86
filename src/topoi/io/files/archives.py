"""The members of a zip or tar. They are never written out, so their names can do no harm."""

import io
import logging
import posixpath
import tarfile
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import IO

from topoi.errors import FileError, TopoiError
from topoi.io.files.opening import UNPACKERS, UNPACKING_ERRORS, File, check_expansion, readable_name
from topoi.messages import counted, some

logger = logging.getLogger(__name__)

_HAS_PASSWORD = 0x1
_NAME_IS_UTF8 = 0x800
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_OTHER_METHODS = {9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}


def members_of(path: Path) -> list[File]:
    try:
        files = _of_zip(path) if path.suffix.lower() == ".zip" else _of_tar(path)
    except TopoiError:
        raise
    except (*UNPACKING_ERRORS, tarfile.TarError) as error:
        raise FileError(f"Cannot unpack {path}: {error}. Use another copy.") from error
    if nested := [file.name for file in files if file.name.lower().endswith(tuple(UNPACKERS))]:
        raise FileError(f"{path} holds files that are packed again, such as {nested[0]}. Unpack it first.")
    if repeated := [name for name, count in Counter(file.name for file in files).items() if count > 1]:
        logger.warning("%s holds several versions of %s. Reading the last of each.", path, some(repeated))
    return list({file.name: file for file in files}.values())


def _of_zip(path: Path) -> list[File]:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.filelist if not member.filename.endswith(("/", "\\"))]
    check_expansion(str(path), path.stat().st_size, sum(member.file_size for member in members))
    for member in members:
        if member.flag_bits & _HAS_PASSWORD:
            raise FileError(f"{path} has a password. Unpack it first, and give the folder.")
        if member.compress_type not in _METHODS:
            method = _OTHER_METHODS.get(member.compress_type, f"method {member.compress_type}")
            raise FileError(
                f"{path} is packed with {method}, which topoi cannot unpack. Unpack it, and give the folder."
            )
    return [File(_name_in_zip(member), partial(_open_in_zip, archive, member)) for member in members]


def _name_in_zip(member: zipfile.ZipInfo) -> str:
    name = member.filename
    # Python reads a name with no flag as cp437, but macOS and Info-ZIP write UTF-8 and set none.
    if not member.flag_bits & _NAME_IS_UTF8 and name == member.orig_filename:
        name = readable_name(name.encode("cp437"), "cp437")
    return _tidy(name.replace("\\", "/"))  # As PowerShell writes paths.


def _open_in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except UNPACKING_ERRORS as error:
        raise zipfile.BadZipFile(error) from error


def _of_tar(path: Path) -> list[File]:
    contents: list[tuple[str, bytes]] = []
    links: dict[str, str] = {}
    packed_size = path.stat().st_size
    size = 0
    with tarfile.open(path) as archive:
        for member in archive:
            name = _name_in_tar(member.name)
            size += member.size
            check_expansion(str(path), packed_size, max(size, member.offset_data))
            if member.isfile() and (stream := archive.extractfile(member)):
                contents.append((name, stream.read()))
            elif member.islnk():
                links[name] = _name_in_tar(member.linkname)
            elif member.issym():
                links[name] = _name_in_tar(posixpath.join(posixpath.dirname(member.name), member.linkname))
    by_name = dict(contents)
    contents += [(name, by_name[target]) for name, target in links.items() if target in by_name]
    check_expansion(str(path), packed_size, sum(len(data) for _, data in contents))
    if loose := [name for name, target in links.items() if target not in by_name]:
        logger.warning("Passed over %s to no file in %s: %s", counted(len(loose), "link"), path, some(loose))
    return [File(name, partial(io.BytesIO, data)) for name, data in contents]


def _name_in_tar(name: str) -> str:
    return _tidy(readable_name(name.encode(tarfile.ENCODING, "surrogateescape")))


def _tidy(name: str) -> str:
    return posixpath.normpath(name).lstrip("/")
