"""Telling the files that topoi wrote from a user's: by a hidden record in their folder, or by how they start."""

import hashlib
import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

RECORD = ".topoi-written.jsonl"
BYTES_IN_START = 1000

Kind = Literal["fit", "model", "report", "table", "corpus", "names"]

_TABLE_HEADERS = (
    rb"topic,name,share,top_words,flags\r?\n",
    rb"n_topics,perplexity,npmi,stability\r?\n",
    rb"id,(source,)?status,n_words,topic(,topic_\d+)+(\r?\n|[,\w]{0,12}\Z)",
    rb"id,(source,)?status,n_words,topic,name,share,runner_up,runner_up_name,runner_up_share,n_unknown,novelty,",
    rb"topic,name,(parent,)?n_documents,share_of_words,",
    rb"topic,name,change,share_before,share,",
)
_REPORT = re.compile(r"<!doctype html>.*<title>\d+ topics · topoi</title>".encode(), re.DOTALL)
_STARTS = {
    ".csv": re.compile(rb"(\xef\xbb\xbf)?(" + b"|".join(_TABLE_HEADERS) + b")"),
    ".html": _REPORT,
    ".htm": _REPORT,
    ".json": re.compile(rb'\{\s*"model":\s*"[0-9a-f]{16}",\s*"names":|\{"format": "topoi history",'),
    ".topoi": re.compile(rb"PK.{28}model\.json", re.DOTALL),
    ".zip": re.compile(rb"PK.{28}checkpoint\.json", re.DOTALL),
}
KNOWN_SUFFIXES = tuple(_STARTS)


@dataclass(frozen=True)
class Entry:
    name: str
    sha256: str
    kind: Kind
    quotes: bool  # Whether it is a table or a corpus with some of the documents' text.


class Record:
    """What the commands wrote in a folder. Lines are only added, so runs at the same time lose none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        lines = []
        with suppress(OSError):
            lines = (folder / RECORD).read_bytes().splitlines()
        for line in lines:
            with suppress(TypeError, ValueError):  # A damaged line vouches for nothing.
                entry = Entry(**json.loads(line))
                self.entries[entry.name].append(entry)

    def unchanged(self, name: str) -> Entry | None:
        """The entry of a file that is still as it was written."""
        if name in self.entries:
            with suppress(OSError):
                found = digest(self.folder / name)
                return next((entry for entry in reversed(self.entries[name]) if entry.sha256 == found), None)
        return None

    def add(self, entry: Entry) -> None:
        if self.entries[entry.name][-1:] == [entry]:
            return
        # In a shared folder the record may be another user's. The file then counts as foreign, which is safe.
        with suppress(PermissionError), (self.folder / RECORD).open("ab") as file:
            file.write(f"{json.dumps(asdict(entry))}\n".encode())


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def starts_as_ours(suffix: str, start: bytes) -> bool:
    """This also knows a result that was copied, packed or typed in, or that has no record."""
    return suffix in _STARTS and _STARTS[suffix].match(start) is not None


def looks_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return starts_as_ours(path.suffix, file.read(BYTES_IN_START))
    except OSError:
        return False
