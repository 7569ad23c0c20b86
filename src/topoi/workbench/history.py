"""The steps taken in a folder, as they are stored. docs/file-formats.md gives the format."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from topoi.models import model_file
from topoi.models.base import TopicModel
from topoi.models.naming import model_id
from topoi.storage.archives import Format, as_json
from topoi.storage.writing import Writer, write_files
from topoi.workbench.steps import Step

FORMAT = Format("history", 1, "Move it away. model.topoi has the latest step.")
FILE = "history.json"


@dataclass(frozen=True)
class Entry:
    step: Step | None  # None for a model that was made elsewhere.
    description: str
    state: str
    snapshot: str | None  # The model after it. A quick step has none, and is taken again when it is needed.

    @classmethod
    def of(cls, step: Step | None, description: str, model: TopicModel, is_quick: bool = False) -> "Entry":
        return cls(step, description, state_of(model), None if is_quick else f"step-{secrets.token_hex(6)}.topoi")


@dataclass(frozen=True)
class History:
    texts: int  # A checksum of those that the steps are about.
    entries: list[Entry]
    position: int  # Later entries are undone.
    table: str = ""  # The digest of documents.csv, when it was last read or written.
    behind: str | None = None  # Until the results are written again, the state that model.topoi may still have.

    @classmethod
    def load(cls, folder: Path) -> "History | None":
        path = folder / FILE
        if not path.exists():
            return None
        with FORMAT.reading(path):
            stored = json.loads(path.read_bytes())
            FORMAT.check(stored, path)
            entries = [
                Entry(**entry | {"step": entry["step"] and Step(**entry["step"])}) for entry in stored["entries"]
            ]
            if any(entry.snapshot and Path(entry.snapshot).name != entry.snapshot for entry in entries):
                raise ValueError("it names a file outside its folder")
            if not (0 <= stored["position"] < len(entries) and entries[0].snapshot):
                raise ValueError("it has no model")
            return cls(stored["texts"], entries, stored["position"], stored["table"], stored["behind"])

    def save(self, folder: Path, model: TopicModel) -> None:
        """With the present entry's model, which comes first. Renaming the history then makes the step."""
        content = as_json(FORMAT.stamp() | asdict(self)).encode()
        files: dict[Path, Writer] = {}
        if self.present.snapshot and not (folder / self.present.snapshot).exists():
            files[folder / self.present.snapshot] = partial(model_file.write, model)
        write_files(files | {folder / FILE: lambda file: file.write(content)})

    @property
    def present(self) -> Entry:
        return self.entries[self.position]

    @property
    def taken(self) -> list[Entry]:
        return self.entries[: self.position + 1]

    @property
    def snapshots(self) -> set[str]:
        return {entry.snapshot for entry in self.entries if entry.snapshot}

    def after(self, entry: Entry) -> "History":
        return replace(self, entries=[*self.taken, entry], position=self.position + 1)


def state_of(model: TopicModel) -> str:
    """A digest that any step changes, and that saving the model again does not."""
    work = [model_id(model), model.topic_names_, model.edits_, list(model.fit_.training.coded().items())]
    return hashlib.sha256(as_json(work).encode()).hexdigest()[:16]
