"""Telling the files that topoi wrote from a user's, by a hidden record in their folder."""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

RECORD = ".topoi-written.jsonl"

Kind = Literal["fit", "model", "report", "table", "corpus", "names", "export"]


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
        content = b""
        with suppress(OSError):
            content = (folder / RECORD).read_bytes()
        self.entries = entries_in(content)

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


def entries_in(record: bytes) -> defaultdict[str, list[Entry]]:
    """By the name of their file, the oldest first."""
    entries = defaultdict(list)
    for line in record.splitlines():
        with suppress(TypeError, ValueError):  # A damaged line vouches for nothing.
            entry = Entry(**json.loads(line))
            entries[entry.name].append(entry)
    return entries


def note(path: Path, kind: Kind, quotes: bool, content: Path | None = None) -> None:
    """Record a file as ours. `content` is where its bytes are, if not yet in place."""
    path = path.resolve()
    Record(path.parent).add(Entry(path.name, digest(content or path), kind, quotes))


def is_listed(path: Path) -> bool:
    """Whether this is a file that topoi wrote, though it may have been changed since."""
    path = path.resolve()
    return path.is_file() and path.name in Record(path.parent).entries


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
