"""Choosing the reader for a path."""

import glob
from os import PathLike
from pathlib import Path

from topoi.corpus.columns import documents_of
from topoi.corpus.decoding import read_text
from topoi.corpus.documents import Documents
from topoi.corpus.readers.delimited import read_delimited
from topoi.corpus.readers.folder import read_files
from topoi.corpus.readers.json_lines import read_json_lines
from topoi.errors import InputError, MissingFileError

TABLE_READERS = {".csv": read_delimited, ".tsv": read_delimited, ".jsonl": read_json_lines, ".ndjson": read_json_lines}


def read_documents(source: str | PathLike[str], text: str | None, id: str | None, encoding: str | None) -> Documents:
    path = Path(source).expanduser()
    if path.is_file():
        if path.suffix.lower() not in TABLE_READERS:
            raise InputError(f"Cannot tell how to read {path}. Give a folder, or a {', '.join(TABLE_READERS)} file.")
        table = TABLE_READERS[path.suffix.lower()](read_text(path, encoding), str(path))
        return documents_of(table, str(path), text, id)
    files = list(path.rglob("*")) if path.is_dir() else [Path(name) for name in glob.glob(str(path), recursive=True)]
    if not files and not path.is_dir():
        raise MissingFileError(f"There is no file or folder {path}. Check the spelling.")
    if text or id:
        raise InputError(f"Each file of {path} is a document, so there are no columns. Leave out --text and --id.")
    return read_files(path, files, encoding)
