"""Folders and globs: each file is a document."""

import logging
import os
from pathlib import Path

from topoi.corpus.decoding import read_text
from topoi.corpus.documents import Documents
from topoi.errors import InputError
from topoi.text.summary import counted, some

logger = logging.getLogger(__name__)

TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")


def read_files(source: Path, files: list[Path], encoding: str | None) -> Documents:
    root = source if source.is_dir() else Path(os.path.commonpath([file.parent for file in files]))
    named = {file.relative_to(root).as_posix(): file for file in files if file.is_file()}
    visible = sorted(name for name in named if "/." not in f"/{name}")
    ids = [name for name in visible if named[name].suffix.lower() in TEXT_SUFFIXES]
    if not ids:
        raise InputError(f"{source} holds no text files. To read a table, give the path of the table itself.")
    if others := sorted(set(visible) - set(ids)):
        logger.warning("Passed over %s of other kinds: %s", counted(len(others), "file"), some(others))
    return Documents([read_text(named[name], encoding) for name in ids], ids)
