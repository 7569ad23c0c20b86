"""A source of documents, and the choice of its reader."""

import io
import logging
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from topoi import checks
from topoi.corpus import folders, metadata, sniffing, stored_corpus
from topoi.corpus.chunking import bare_lines, in_parts
from topoi.corpus.columns import documents_of, name_key, with_distinct_ids
from topoi.corpus.documents import Counted, Documents
from topoi.corpus.file_contents import File, check_encoding
from topoi.corpus.formats import importing, sidecars, token_lines
from topoi.corpus.frames import Frame, Table, columns_of, ids_in, index_of, is_frame
from topoi.corpus.readers import prose
from topoi.corpus.readers.delimited import read_delimited
from topoi.corpus.readers.excel import read_excel
from topoi.corpus.readers.json_records import read_json
from topoi.corpus.readers.parquet import read_parquet
from topoi.corpus.reading import Reading
from topoi.errors import InputError, InputTypeError
from topoi.text.summary import counted, some

logger = logging.getLogger(__name__)

FORMATS = ("csv", "json", "parquet", "excel", "lines", "mallet", *importing.COUNTED)
_HAVE_COLUMNS = ("frame", "csv", "json", "parquet", "excel", "mallet")


@dataclass(frozen=True, eq=False)
class Source:
    """The arguments of `Corpus.read`. It can be read more than once."""

    where: str | PathLike[str] | Frame
    text: str | Sequence[str] | None = None
    id: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None
    vocabulary: str | PathLike[str] | None = None
    usual: Reading | None = None  # How a model's own documents were read.
    passed_over: Collection[Path] = ()  # Files that may lie among the documents and are none, such as stop words.

    def __post_init__(self) -> None:
        if not is_frame(self.where) and (not isinstance(self.where, str | PathLike) or self.where == ""):
            raise InputTypeError(f"Give a path or a data frame, not {self.where!r:.60}. For strings, use from_texts.")
        checks.one_of("format", self.format, [None, *FORMATS])
        if self.encoding is not None:
            check_encoding(self.encoding)

    @property
    def name(self) -> str:
        if is_frame(self.where):
            return "The frame"
        return "standard input" if self.where == "-" else str(self.path)

    @property
    def path(self) -> Path:
        assert isinstance(self.where, str | PathLike), "A frame has no path."
        return Path(self.where).expanduser()

    def like(self, usual: Reading | None) -> "Source":
        """This source, read as a model's own documents were wherever it names nothing else."""
        if usual is None or self.is_store:
            return self
        if usual.suffix != self._suffix:  # The format and the encoding were those of another kind of file.
            return replace(self, usual=usual)
        source = replace(self, usual=usual, format=self.format or usual.format)
        if self.encoding or not usual.encoding:
            return source
        # Valid UTF-8 is certain, so the model's encoding only takes the place of a guess.
        is_utf8 = all(file.is_utf8() for file in source.files)
        return source if is_utf8 else replace(source, encoding=usual.encoding)

    def load(self) -> Documents | Counted:
        if self.is_counted:
            vocabulary = None if self.vocabulary is None else Path(self.vocabulary).expanduser()
            with self.files[0].text(self.encoding) as stream:
                return importing.read_counted(stream, self.path, self.kind, vocabulary, self.encoding)
        parts = list(self.parts())
        table = pd.concat([part.metadata for part in parts], ignore_index=True)
        return Documents(
            texts=[text for part in parts for text in part.texts],
            ids=[name for part in parts for name in part.ids],
            metadata=metadata.typed(table),
            unreadable=np.concatenate([part.unreadable for part in parts]),
            index=index_of(self.where),
            reading=parts[0].reading,
        )

    def parts(self) -> Iterator[Documents]:
        """The raw documents, a bounded number at a time, with metadata as it was read."""
        if self.kind == "prose":
            return map(self._labelled, prose.read_prose(self.files, self.encoding))
        tables = [columns_of(self.where)] if is_frame(self.where) else self._tables()
        if self.kind == "lines":
            text = ["text"]
        elif isinstance(self.text, str):
            text = [self.text]
        else:
            text = list(self.text or [])
        parts = documents_of(tables, self.name, text, self.id, self.usual)
        return with_distinct_ids(map(self._labelled, parts), self.name)

    def stamp(self) -> dict[str, object] | None:
        """What changes if the documents do, without reading them. A frame or a pipe has none."""
        if not self._paths:
            return None
        return {
            "text": self.text,
            "id": self.id,
            "format": self.format,
            "encoding": self.encoding,
            "sheet": self.sheet,
            "files": folders.stamp_of(self._paths),
        }

    @property
    def n_bytes(self) -> int:
        """Roughly, once unpacked."""
        return sum(map(folders.unpacked_size, self._paths))

    @property
    def has_options(self) -> bool:
        return any([self.text, self.id, self.format, self.encoding, self.sheet, self.vocabulary])

    @property
    def is_store(self) -> bool:
        return not is_frame(self.where) and stored_corpus.is_store(self.path)

    @cached_property
    def _paths(self) -> list[Path]:
        """Its files on the disk. An archive is one."""
        if is_frame(self.where):
            return []
        if self.path.is_file():
            return [self.path]
        return [file.path for file in self.files if file.path is not None and file.path.is_file()]

    @property
    def is_counted(self) -> bool:
        return self.kind in importing.COUNTED or (self.kind == "mallet" and self._ours is not None)

    @cached_property
    def kind(self) -> str:
        """One of FORMATS, `prose` for a document a file, or `frame`."""
        if is_frame(self.where):
            kind = "frame"
        elif self.format:
            kind = self.format
        elif self._ours and self._ours.format:
            kind = self._ours.format
        else:
            kind = self._kind(self.files[0])
        for option, given, applies in (
            ("--text and --id", self.text or self.id, kind in _HAVE_COLUMNS),
            ("--sheet", self.sheet, kind == "excel"),
            ("--vocabulary", self.vocabulary, kind in importing.COUNTED),
        ):
            if given and not applies:
                raise InputError(
                    f"{self.name} is read as {kind}, with no columns or parts to name. Leave out {option}."
                )
        if kind in importing.COUNTED and len(self.files) > 1:
            raise InputError(f"{self.name} holds several files. Give the path of one {kind} file.")
        return kind

    @cached_property
    def files(self) -> list[File]:
        if self.where == "-" or not (folders.is_collection(self.path) or self.path.is_file()):  # A pipe.
            data = sys.stdin.buffer.read() if self.where == "-" else self.path.read_bytes()
            return [File(self.name, lambda: io.BytesIO(data))]
        if not folders.is_collection(self.path):
            file = File.at(self.path)
            return [replace(file, name=self.path.name) if file.suffix in prose.RICH else file]
        names = {path.name for path in self.passed_over}
        files = [
            file
            for file in folders.list_files(self.path)
            if not (file.path and file.path.name in names and file.path.resolve() in self.passed_over)
        ]
        chosen = _to_read(files, has_format=bool(self.format))
        if not chosen:
            raise InputError(f"{self.name} holds no text files or tables. Check the path.")
        if others := sorted({file.name for file in files} - {file.name for file in chosen}):
            logger.warning("Passed over %s of other kinds: %s", counted(len(others), "file"), some(others))
        return chosen

    @cached_property
    def _ours(self) -> sidecars.Labels | None:
        return sidecars.read_labels(self.path) if self.path.is_file() else None

    @property
    def _suffix(self) -> str | None:
        return None if is_frame(self.where) or self.where == "-" else File.at(self.path).suffix

    def _labelled(self, part: Documents) -> Documents:
        """With how it was read and, from a frame with no column of ids, with the labels of its index as ids."""
        reading = replace(
            part.reading or Reading([]),
            suffix=self._suffix,
            format=self.format,
            encoding=self.encoding,
            sheet=self.sheet,
        )
        labels = ids_in(index_of(self.where))
        if labels and reading.id is None and is_frame(self.where):
            columns = {name_key(str(name)) for name in self.where.columns}
            if "id" not in columns:
                return replace(part, ids=labels, reading=reading)
        return replace(part, reading=reading)

    def _kind(self, file: File) -> str:
        # One text file is a list of documents. In a folder, each is a document.
        among_others = self.where != "-" and folders.is_collection(self.path)
        alone_in_archive = self.path.is_file() and len(self.files) == 1
        if file.suffix in prose.RICH or (among_others and not alone_in_archive and prose.is_prose(file)):
            return "prose"
        if file.suffix in sniffing.BINARY or (file.suffix in sniffing.TABLES and file.suffix != ".tsv"):
            return (sniffing.BINARY | sniffing.TABLES)[file.suffix]
        with file.text(self.encoding) as stream:
            return sniffing.format_of(file.suffix, stream.read(sniffing.CHARACTERS_SNIFFED), bool(self.text))

    def _tables(self) -> Iterator[Table]:
        for file in self.files:
            for table in self._tables_of(file, self.format or self._kind(file)):
                if len(self.files) > 1:
                    n_rows = max(map(len, table.values()), default=0)
                    table = {"file": [file.name] * n_rows, **table}
                yield table

    def _tables_of(self, file: File, format: str) -> Iterator[Table]:
        if format == "parquet":
            yield from read_parquet(file)
        elif format == "excel":
            usual_sheet = self.usual.sheet if self.usual else None
            yield from read_excel(file, self.sheet, usual_sheet)
        else:
            with file.text(self.encoding) as stream:
                yield from _TEXT_READERS[format](stream, file.name)


def _to_read(files: list[File], has_format: bool) -> list[File]:
    """Of the files in a folder, the tables or the documents. A README beside tables is no document."""
    tables = [file for file in files if file.suffix in sniffing.TABLES | sniffing.BINARY]
    documents = list(filter(prose.is_prose, files))
    if has_format:
        return tables or documents or files
    only_notes = all(Path(file.name).stem.upper() in ("README", "LICENSE", "LICENCE") for file in documents)
    return tables if tables and only_notes else documents


def _read_lines(stream: TextIO, source: str) -> Iterator[Table]:
    return ({"text": part} for part in in_parts(bare_lines(stream, source), len))


def _read_mallet(stream: TextIO, source: str) -> Iterator[Table]:
    return token_lines.read_mallet(bare_lines(stream, source), source)


_TEXT_READERS = {"csv": read_delimited, "json": read_json, "lines": _read_lines, "mallet": _read_mallet}
