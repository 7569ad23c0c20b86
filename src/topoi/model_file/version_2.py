"""The fit in a model file of version 2, which has sentences for its edits and does not say who gave each name."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from topoi.core.decisions import edit_log
from topoi.core.decisions.codes import NO_TOPIC, Code
from topoi.core.decisions.notes import Name, Note
from topoi.core.embedder import Embedder
from topoi.core.fit import Fit
from topoi.storage.values import storable_class

_WITH_WORDS = re.compile(r"(?:Dropped|Seeded topic (\d+) with) (.*), and refitted\.", re.DOTALL)
_NEW_FIELDS = {"locator": "predictor", "by_meaning": "of_embeddings"}
_RENUMBERING = ("Merged ", "Fitted afresh")


def classes(names: list[str]) -> Mapping[str, Callable[..., object]]:
    """What to make of the classes whose fields have changed."""
    return {
        "Fit": partial(_fit, names),
        "Meaning": Embedder,
        "Note": SimpleNamespace,
        "Proposal": SimpleNamespace,
        "Locator": partial(_renamed, "TopicRegression"),
        "LeaningDirichlet": partial(_renamed, "DocumentDirichlet"),
        "Split": partial(_renamed, "Split"),
    }


def _renamed(kind: str, /, **fields: object) -> object:
    return storable_class(kind)(**{_NEW_FIELDS.get(name, name): value for name, value in fields.items()})


def _fit(
    names: list[str], notes: list[SimpleNamespace], history: list[str], meaning: Embedder | None, **unchanged: Any
) -> Fit:
    fit = Fit(notes=[], record=list(map(_edit, history)), embedder=meaning, **unchanged)
    if fit.changes is not None:
        fit = replace(fit, procedure=replace(fit.procedure, is_refit=True))
    seed_words = _seed_words(fit.record)
    for topic, (name, stored) in enumerate(zip(names, notes, strict=True)):
        note = Note(
            _name(name, stored, is_label=name in fit.topics.seeded),
            offered=[offered for offered in stored.suggested if offered not in fit.topics.seeded],
            parents=[Name(parent, "person" if f"{parent}: " in name else "suggested") for parent in stored.parents],
            seed_words=seed_words.get(topic, []),
            is_set_aside=stored.is_junk,
            is_reshaped=bool(stored.parents) or (len(stored.suggested) > 1 and stored.proposal is None),
        )
        fit.notes.append(note if note.name.origin == "person" or name in note.offered else note.named(note.name))
    if (topics := fit.training.codes) is None:
        return fit
    roster = fit.training.roster
    rows = np.flatnonzero(topics != NO_TOPIC).tolist()
    return replace(fit, codes=[Code(roster.identity_at(row, bool(roster.sources)), int(topics[row])) for row in rows])


def _edit(sentence: str) -> edit_log.Edit | edit_log.Described:
    found = _WITH_WORDS.fullmatch(sentence)
    if found is None:
        return edit_log.Described(sentence)
    words = list(map(str, ast.literal_eval(f"[{found[2]}]")))
    return edit_log.DropWords(words) if found[1] is None else edit_log.AddSeedWords(int(found[1]), words)


def _seed_words(record: edit_log.Record) -> dict[int, list[str]]:
    """By topic, as far back as the topics have had their numbers."""
    found: dict[int, list[str]] = {}
    for edit in record:
        if isinstance(edit, edit_log.AddSeedWords):
            found.setdefault(edit.topic, []).extend(edit.words)
        elif isinstance(edit, edit_log.Described) and edit.sentence.startswith(_RENUMBERING):
            found.clear()
    return found


def _name(name: str, note: SimpleNamespace, is_label: bool) -> Name:
    if note.proposal is not None and name == note.proposal.name:
        return Name(name, "language model", author=note.proposal.author, sentence=note.proposal.sentence)
    if name in note.suggested and not is_label:
        return Name(name, "suggested")
    # The parts of a named topic are "Its name: their own", and may since have been split or merged.
    ends = [name.find(f": {suggested}") for suggested in note.suggested if f": {suggested}" in name]
    if not ends:
        return Name(name, "person")
    end = min([*ends, *(len(parent) for parent in note.parents if name.startswith(f"{parent}: "))])
    return Name(name[end + 2 :], "suggested", within=name[:end])
