"""Which of the files in a folder or an archive hold the documents."""

import io
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from topoi.errors import TopoiError
from topoi.io import format_detection
from topoi.io.files.opening import File
from topoi.io.formats import BY_SUFFIX, FORMATS
from topoi.io.prose import reader
from topoi.io.records.posts import TWEET_FILE

FILES_SAMPLED = 5
FEW_DOCUMENTS = 3
_NOTES = re.compile(r"read.?me.*|licen[cs]e.*|notes?|code.?book|(?:data.)?dictionary|citation|changelog", re.IGNORECASE)
_MARKER = re.compile(r"_(?:SUCCESS|(?:common_)?metadata|(?:started|committed)_.*)")


class Choice(NamedTuple):
    files: list[File]
    are_documents: bool = False  # Otherwise each holds several.


def is_marker(file: File) -> bool:
    """What Spark and Hadoop leave beside the parts of a table."""
    return bool(_MARKER.fullmatch(file.name.rpartition("/")[2]))


def is_in_partition(file: File) -> bool:
    """Whether a folder above it names a column's value, as in `year=2020`."""
    return "=" in file.name.rpartition("/")[0]


def choose(files: list[File], format: str | None, encoding: str | None) -> Choice:
    """The tables and files of records, or else the documents."""
    if tweets := [file for file in files if TWEET_FILE.fullmatch(file.name)]:
        return Choice(tweets)
    tables = [file for file in files if file.suffix in BY_SUFFIX]
    documents = list(filter(reader.is_prose, files))
    texts = [file for file in documents if not _NOTES.fullmatch(PurePosixPath(file.name).stem)]
    if format:
        own = [file for file in files if file.suffix in FORMATS[format].suffixes]
        return Choice(own or (texts if FORMATS[format].text else []) or tables or documents or files)
    if exports := _exports(texts, encoding):
        return Choice(sorted([*exports, *filter(_has_own_text, tables)], key=lambda file: file.name))
    if tables and _outweigh(tables, texts):
        # A table among files of records only describes them, as the details of a video lie beside its subtitles.
        records = list(filter(_has_own_text, tables))
        return Choice(records if len(records) >= len(tables) / 2 else tables)
    return Choice(documents, are_documents=True)


def _has_own_text(file: File) -> bool:
    return bool(FORMATS[BY_SUFFIX[file.suffix]].text)


def _exports(documents: list[File], encoding: str | None) -> list[File]:
    """Text files that are records, such as a search saved in batches, if most of them are."""
    plain = [file for file in documents if file.suffix in reader.PLAIN]
    sample = plain[:: len(plain) // FILES_SAMPLED + 1]
    if not any(_is_export(file, encoding) for file in sample):
        return []
    exports = [file for file in plain if _is_export(file, encoding)]
    return exports if len(exports) >= len(plain) / 2 else []


def _is_export(file: File, encoding: str | None) -> bool:
    with suppress(TopoiError):  # Its reader will say what is wrong.
        return format_detection.format_of_records(format_detection.head_of(file, encoding)) not in (None, "eml")
    return False


def _outweigh(tables: list[File], documents: list[File]) -> bool:
    """Whether the documents are notes on the tables, rather than the tables a list of the documents."""
    if not documents or sum(map(_has_own_text, tables)) > len(documents):
        return True
    is_few = len(documents) <= max(FEW_DOCUMENTS, len(tables) / 10)
    return is_few and sum(map(_size, tables)) > len(documents) * sum(map(_size, documents))


def _size(file: File) -> int:
    with suppress(TopoiError), file.binary() as stream:
        return stream.seek(0, io.SEEK_END)
    return 0
