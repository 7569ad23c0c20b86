"""A source of documents, and the choice of its reader."""

import io
import logging
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby, islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from topoi import checks
from topoi.errors import InputError, InputTypeError
from topoi.io import file_choice, format_detection
from topoi.io.chunking import bare_lines, in_parts
from topoi.io.counts import importing, sidecars, token_lines
from topoi.io.documents import Counted, Documents
from topoi.io.files import folders
from topoi.io.files.opening import File, check_encoding
from topoi.io.formats import BY_SUFFIX, FORMATS, OTHER_KINDS
from topoi.io.frames import Frame, Table, columns_of, ids_in, index_of, is_frame
from topoi.io.options import Reading, ReadOptions
from topoi.io.prose import reader
from topoi.io.records import nexis, paragraphs
from topoi.io.records.tabulating import Record, tables_of
from topoi.io.tables.delimited import read_delimited
from topoi.io.tables.excel import read_excel
from topoi.io.tables.parquet import read_parquet, read_parquet_folder
from topoi.io.tables.stata_spss_sas import read_statistical
from topoi.io.text_columns import documents_of, with_distinct_ids
from topoi.messages import counted, some
from topoi.metadata.column_names import find_column, name_key
from topoi.metadata.column_types import typed, without_codes

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Source:
    """Where documents are, and how to read them. It can be read more than once."""

    where: str | PathLike[str] | Frame
    options: ReadOptions = field(default_factory=ReadOptions)
    usual: Reading | None = None  # How a model's own documents were read.
    passed_over: Collection[Path] = ()  # Files that may lie among the documents and are none, such as stop words.
    piped: list[bytes] = field(default_factory=list, repr=False)  # A pipe is read once, so copies share this.

    def __post_init__(self) -> None:
        if not is_frame(self.where) and (not isinstance(self.where, str | PathLike) or self.where == ""):
            raise InputTypeError(f"Give a path or a data frame, not {self.where!r:.60}. For strings, use from_texts.")
        checks.one_of("format", self.options.format, [None, *FORMATS])
        if self.options.encoding is not None:
            check_encoding(self.options.encoding)
        if self.options.header is not None:
            checks.whole_number("header", self.options.header, 0)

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
        # The format, the header and the encoding may have been those of another kind of file.
        if usual.suffix != self._suffix or is_frame(self.where):
            return replace(self, usual=usual)
        options = replace(self.options, format=self.options.format or usual.format)
        source = replace(self, usual=usual, options=options)
        if usual.kind is None and usual.suffix == ".txt" and not options.format and source.kind == "paragraphs":
            options = replace(options, format="lines")  # As it was read when the model was fitted.
            source = replace(source, options=options)
        if options.header is None and usual.header is not None and source._takes_header:
            options = replace(options, header=usual.header)
        # Valid UTF-8 is certain, so the model's encoding only takes the place of a guess.
        may_take = usual.encoding and not options.encoding and source._takes_encoding
        if may_take and not all(file.is_utf8() for file in source.files):
            options = replace(options, encoding=usual.encoding)
        return source if options is source.options else replace(source, options=options)

    def load(self) -> Documents | Counted:
        if self.is_counted:
            vocabulary = self.options.vocabulary and self.options.vocabulary.expanduser()
            with self.files[0].text(self.options.encoding) as stream:
                return importing.read_counted(stream, self.path, self.kind, vocabulary, self.options.encoding)
        parts = list(self.parts())
        table = pd.concat([part.metadata for part in parts], ignore_index=True)
        return Documents(
            texts=[text for part in parts for text in part.texts],
            ids=[name for part in parts for name in part.ids],
            metadata=typed(table),
            unreadable=np.concatenate([part.unreadable for part in parts]),
            index=index_of(self.where),
            reading=parts[0].reading,
        )

    def parts(self) -> Iterator[Documents]:
        """The raw documents, a bounded number at a time, with metadata as it was read."""
        if self.kind == "prose":
            prose = reader.read_prose(self.files, self.options.encoding)
            return map(self._labelled, map(paragraphs.without_licences, prose))
        tables: Iterable[Table] = [columns_of(self.where)] if is_frame(self.where) else self._tables()
        text = self.options.text
        if not text and (own := FORMATS.get(self.kind)) and own.text:
            tables = iter(tables)
            first = list(islice(tables, 1))
            # A model that was fitted to abstracts alone reads abstracts alone.
            has_usual = self.usual and self.usual.text and all(set(self.usual.text) <= set(table) for table in first)
            text = [] if has_usual else list(own.text)
            tables = chain(first, tables)
        parts = documents_of(tables, self.name, text, self.options.id, self.usual)
        return with_distinct_ids(map(self._labelled, parts), self.name)

    def stamp(self) -> dict[str, object] | None:
        """What changes if the documents do, without reading them. A frame or a pipe has none."""
        if not self._paths:
            return None
        return vars(self.options) | {"missing": self._missing, "files": folders.stamp_of(self._paths)}

    @property
    def n_bytes(self) -> int:
        """Roughly, once unpacked."""
        return sum(map(folders.unpacked_size, self._paths))

    @property
    def _missing(self) -> dict[str, list[str]]:
        """With the model's."""
        return ((self.usual and self.usual.missing) or {}) | (self.options.missing or {})

    @property
    def _takes_header(self) -> bool:
        format = self.options.format or BY_SUFFIX.get(self.files[0].suffix, "csv")
        return "header" in FORMATS[format].options and not (self._choice.are_documents and len(self.files) > 1)

    @property
    def _takes_encoding(self) -> bool:
        formats = (self.options.format or BY_SUFFIX.get(file.suffix, "lines") for file in self.files)
        are_rich = all(file.suffix in (*reader.WORD, ".pdf") for file in self.files)
        return not are_rich and any("encoding" in FORMATS[name].options for name in formats)

    @property
    def is_store(self) -> bool:
        return not is_frame(self.where) and folders.is_store(self.path)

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
        elif self.options.format:
            kind = self.options.format
        elif self._ours and self._ours.format:
            kind = self._ours.format
        else:
            kind = self._kind(self.files[0])
        applying = ("format", "missing", *(FORMATS | OTHER_KINDS)[kind].options)
        for option in self.options.given():
            if option == "encoding":
                if kind == "frame" or not self._takes_encoding:
                    raise InputError(f"{self.name} is not plain text, and has its own encoding. Leave out --encoding.")
            elif option not in applying:
                flags = "--text and --id" if option in ("text", "id") else f"--{option}"
                raise InputError(f"{self.name} is read as {kind}, with no columns or parts to name. Leave out {flags}.")
        if kind in importing.COUNTED and len(self.files) > 1:
            raise InputError(f"{self.name} holds several files. Give the path of one {kind} file.")
        return kind

    @property
    def files(self) -> list[File]:
        return self._choice.files

    @cached_property
    def _choice(self) -> file_choice.Choice:
        if self.where == "-" or not (folders.is_collection(self.path) or self.path.is_file()):  # A pipe.
            if not self.piped:
                self.piped.append(sys.stdin.buffer.read() if self.where == "-" else self.path.read_bytes())
            return file_choice.Choice([File(self.name, lambda: io.BytesIO(self.piped[0]))])
        if not folders.is_collection(self.path):
            file = File.at(self.path)
            return file_choice.Choice([replace(file, name=self.path.name) if file.suffix in reader.RICH else file])
        names = {path.name for path in self.passed_over}
        files = [
            file
            for file in folders.list_files(self.path)
            if not file_choice.is_marker(file)
            and not (file.path and file.path.name in names and file.path.resolve() in self.passed_over)
        ]
        choice = file_choice.choose(files, self.options.format, self.options.encoding)
        if not choice.files:
            raise InputError(f"{self.name} holds no text files or tables. Check the path.")
        if others := sorted({file.name for file in files} - {file.name for file in choice.files}):
            logger.warning("Passed over %s of other kinds: %s", counted(len(others), "file"), some(others))
        return choice

    @cached_property
    def _ours(self) -> sidecars.Labels | None:
        return sidecars.read_labels(self.path) if self.path.is_file() else None

    @property
    def _suffix(self) -> str | None:
        return None if is_frame(self.where) or self.where == "-" else File.at(self.path).suffix

    def _labelled(self, part: Documents) -> Documents:
        """With how it was read and, from a frame with no column of ids, with the labels of its index as ids."""
        found = part.reading or Reading()
        options = replace(self.options, text=found.text, id=found.id, missing=self._missing or None)
        reading = Reading(**vars(options), is_guess=found.is_guess, suffix=self._suffix, kind=self.kind)
        for name in self.options.missing or ():  # A model's own columns need not be there.
            find_column(part.metadata, name, self.name)
        part = replace(part, metadata=without_codes(part.metadata, self._missing))
        labels = ids_in(index_of(self.where))
        if labels and reading.id is None and is_frame(self.where):
            columns = {name_key(str(name)) for name in self.where.columns}
            if "id" not in columns:
                return replace(part, ids=labels, reading=reading)
        return replace(part, reading=reading)

    def _kind(self, file: File) -> str:
        if len(self.files) == 1 and file.suffix in reader.WORD and nexis.is_nexis(nexis.text_of(file, None)[:200_000]):
            return "nexis"
        if not file.suffix and file_choice.is_in_partition(file) and format_detection.is_parquet(file):
            return "parquet"  # Hive gives its files no ending.
        # One text file is a list of documents. In a folder, each is a document.
        alone_in_archive = len(self.files) == 1 and self.path.is_file()
        if file.suffix in reader.RICH or (self._choice.are_documents and not alone_in_archive):
            return "prose"
        if len(self.files) > 1 and file.suffix == ".json" and not file.name.endswith("result.json"):
            return "json"  # Telegram names its export so, and a look into each of many small files is slow.
        columns_named = bool(self.options.text) or self.options.header is not None
        return format_detection.format_of(file, self.options.encoding, columns_named)

    def _tables(self) -> Iterator[Table]:
        if self._is_partitioned:
            yield from read_parquet_folder(self.path)
            return
        # The records of many small files share a table, since each table costs a data frame.
        for format, files in groupby(self.files, self._format_of):
            if FORMATS[format].records:
                yield from self._tables_of_records(files, format)
            else:
                for file in files:
                    yield from (self._with_file(table, file) for table in self._tables_of(file, format))

    def _format_of(self, file: File) -> str:
        return self.kind if self.options.format or file is self.files[0] else self._kind(file)

    @property
    def _is_partitioned(self) -> bool:
        """Whether it is one Parquet table, as Spark and Hive write it."""
        if self.kind != "parquet" or not self.path.is_dir():
            return False
        return (self.path / "_SUCCESS").exists() or all(map(file_choice.is_in_partition, self.files))

    def _with_file(self, table: Table, file: File) -> Table:
        n_rows = max(map(len, table.values()), default=0)
        return {"file": [file.name] * n_rows, **table} if len(self.files) > 1 else table

    def _tables_of_records(self, files: Iterable[File], format: str) -> Iterator[Table]:
        own_text = FORMATS[format].text
        if own_text and format != self.kind and own_text != FORMATS[self.kind].text:
            raise InputError(f"{self.name} holds both {self.kind} and {format} files. Name one kind with --format.")
        wanted = [*own_text, *self.options.text, self.options.id or "", *(self.usual.text if self.usual else [])]
        keys = set(map(name_key, wanted))
        for table in tables_of(self._records(files, format), self.name, wanted):
            # A format has fields that an export may leave out.
            yield {name: cells for name, cells in table.items() if not own_text or any(cells) or name_key(name) in keys}

    def _records(self, files: Iterable[File], format: str) -> Iterator[Record]:
        read = FORMATS[format].records
        assert read is not None
        for file in files:
            records = read(file, self.options.encoding)
            yield from ({"file": file.name, **record} for record in records) if len(self.files) > 1 else records

    def _tables_of(self, file: File, format: str) -> Iterator[Table]:
        if format == "parquet":
            yield from read_parquet(file)
        elif format == "statistical":
            yield from read_statistical(file)
        elif format == "excel":
            usual_sheet = self.usual.sheet if self.usual else None
            yield from read_excel(file, self.options.sheet, usual_sheet, self.options.header)
        else:
            with file.text(self.options.encoding) as stream:
                if format == "csv":
                    yield from read_delimited(stream, file.name, self.options.header)
                elif format == "mallet":
                    yield from token_lines.read_mallet(bare_lines(stream, file.name), file.name)
                else:
                    yield from ({"text": part} for part in in_parts(bare_lines(stream, file.name), len))
