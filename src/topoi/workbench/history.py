"""The steps taken in a folder, as they are stored. docs/file-formats.md gives the format."""

import hashlib
import json
import secrets
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.decisions.edit_log import Edit
from topoi.core.topic_names import model_id
from topoi.model_file import current_version
from topoi.models import registry
from topoi.models.base import TopicModel
from topoi.storage.atomic import Writer, write_files
from topoi.storage.containers import Format, Header, as_json
from topoi.storage.values import Decoder, Encoder
from topoi.workbench.steps import Step

FORMAT = Format("history", 2, "Move it away. model.topoi has the latest step.")
FILE = "history.json"


@dataclass(frozen=True)
class Entry:
    edit: Edit | None  # None for a model that was made elsewhere, or by an earlier version.
    description: str
    state: str
    snapshot: str | None  # The model after it. A quick step has none, and is taken again when it is needed.

    @classmethod
    def of(cls, edit: Edit | None, description: str, model: TopicModel) -> "Entry":
        is_quick = edit is not None and not edit.takes_documents
        return cls(edit, description, state_of(model), None if is_quick else f"step-{secrets.token_hex(6)}.topoi")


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
            snapshots = [entry["snapshot"] for entry in stored["entries"]]
            if any(snapshot and Path(snapshot).name != snapshot for snapshot in snapshots):
                raise ValueError("it names a file outside its folder")
            if not (0 <= stored["position"] < len(snapshots) and snapshots[0]):
                raise ValueError("it has no model")
            return cls(stored["texts"], _entries(stored, folder), stored["position"], stored["table"], stored["behind"])

    def save(self, folder: Path, model: TopicModel) -> None:
        """With the present entry's model, which comes first. Renaming the history then makes the step."""
        entries = [vars(entry) | {"edit": Encoder({}, {}).encode(entry.edit, "edit")} for entry in self.entries]
        content = as_json(FORMAT.stamp() | vars(self) | {"entries": entries}).encode()
        files: dict[Path, Writer] = {}
        if self.present.snapshot and not (folder / self.present.snapshot).exists():
            files[folder / self.present.snapshot] = partial(current_version.write, model)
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

    def showing(self, model: TopicModel) -> "History":
        """With this model's state in the present entry. An earlier version may have named a merged topic otherwise."""
        entries = list(self.entries)
        entries[self.position] = replace(self.present, state=state_of(model))
        return replace(self, entries=entries)

    def after(self, entry: Entry) -> "History":
        return replace(self, entries=[*self.taken, entry], position=self.position + 1)


def _entries(stored: Header, folder: Path) -> list[Entry]:
    if stored["version"] > 1:
        edits = [Decoder({}, {}).decode(entry["edit"]) for entry in stored["entries"]]
    else:
        # Version 1 has the page's requests. Today's fits would not repeat its own, so their snapshots stand for them.
        ids = registry.load(folder / stored["entries"][0]["snapshot"]).ids_
        edits = [None if entry["snapshot"] else Step(**entry["step"]).as_edit(ids) for entry in stored["entries"]]
    entries = []
    for edit, entry in zip(edits, stored["entries"], strict=True):
        if not isinstance(edit, Edit | None):
            raise ValueError("a step is no edit")
        entries.append(Entry(edit, entry["description"], entry["state"], entry["snapshot"]))
    return entries


def state_of(model: TopicModel) -> str:
    """A digest that any step changes, and that saving the model again does not."""
    training = model.fit_.training
    codes = [] if training.codes is None else training.codes.tolist()
    coded = [(id, topic) for id, topic in zip(training.ids, codes, strict=False) if topic != NO_TOPIC]
    work = [model_id(model), model.topic_names_, model.edits_, coded]
    themes = model.fit_.grouping
    if themes.holds_work:  # Otherwise the digest is that of a history from before there were themes.
        work += [themes.numbers.tolist(), themes.names]
    return hashlib.sha256(as_json(work).encode()).hexdigest()[:16]
