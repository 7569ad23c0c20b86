"""The names of a model's topics: those suggested at first, changes to them, and which are a person's work."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from topoi import checks
from topoi.core import tables
from topoi.core.decisions.edit_log import NameTopics
from topoi.core.decisions.notes import Name, Note
from topoi.core.fit import Fit, Topics
from topoi.corpus.corpus import Corpus
from topoi.naming import key_phrases

if TYPE_CHECKING:
    from topoi.models.base import TopicModel


def suggestions(topics: Topics, corpus: Corpus, in_use: Iterable[str]) -> list[str]:
    """By key phrases or, with no text, by three words."""
    if corpus.texts is None or corpus._ordered is None:
        return tables.names(topics.topic_word, topics.shares, corpus.vocabulary)
    return key_phrases.names(topics.topic_word, topics.shares, corpus._ordered, corpus.texts, in_use)


def completed(notes: Sequence[Note | None], topics: Topics, corpus: Corpus) -> list[Note]:
    """A note for every topic. One with no name takes its label, its name in a codebook, or a suggestion."""
    given = {topic: Note.of(Name(name, "person")) for name, topic in topics.seeded.items()}
    given |= {topic: note for topic, note in enumerate(notes) if note is not None}
    unnamed = [topic for topic in range(len(topics)) if topic not in given or _is_pending(given[topic].name)]
    in_use = [note.name.text for topic, note in given.items() if topic not in unnamed]
    suggested = suggestions(topics, corpus, in_use) if unnamed else []
    for topic in unnamed:
        note = given.get(topic, Note(Name("", "suggested")))
        given[topic] = note.named(replace(note.name, text=suggested[topic]))
    return [given[topic] for topic in range(len(topics))]


def pending(note: Note) -> Note:
    """The note without the part of its name that no person wrote, for `completed` to suggest again."""
    return replace(note, name=Name("", "suggested", note.name.within))


def _is_pending(name: Name) -> bool:
    return name.origin == "suggested" and not name.text


def renamed(fit: Fit, names: Mapping[int, Name]) -> Fit:
    if not names:
        return fit
    notes = [note.named(names[topic]) if topic in names else note for topic, note in enumerate(fit.notes)]
    return replace(fit, notes=notes, record=[*fit.record, NameTopics(list(names), list(names.values()))])


def model_id(model: "TopicModel") -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.vocabulary_).encode())
    for row in model.topic_word_:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]


def given_names(model: "TopicModel") -> dict[int, str]:
    """By topic, the names that a person gave in whole or in part. Those of labels and codebooks come with the fit."""
    fit = model.require_fitted()
    named = {topic: str(note.name) for topic, note in enumerate(fit.notes) if note.name.by_a_person}
    return {topic: name for topic, name in named.items() if fit.topics.seeded.get(name) != topic}


def unnamed_topics(model: "TopicModel") -> list[int]:
    """Those in use that no person, label or codebook has named."""
    notes = model.require_fitted().notes
    return [topic for topic, note in enumerate(notes) if not (note.name.by_a_person or note.is_set_aside)]


def proposals(model: "TopicModel") -> dict[int, Name]:
    """The names that are a language model's, by topic."""
    notes = model.require_fitted().notes
    return {topic: note.name for topic, note in enumerate(notes) if note.name.origin == "language model"}


class _Named(Protocol):
    fit_: Fit

    def require_fitted(self) -> Fit: ...


class TopicNames(list[str]):
    """A model's names. Setting one renames its topic in that model."""

    def __init__(self, model: _Named) -> None:
        super().__init__(model.require_fitted().names)
        self._model = model

    def __setitem__(self, place: Any, value: Any) -> None:  # An index and a name, or a slice and several.
        names = list(self)
        names[place] = value
        n_topics = len(self)
        checks.require(
            len(names) == n_topics, f"There are {n_topics} topics but {len(names)} names. Give one for each."
        )
        changed = {topic: Name(str(name), "person") for topic, name in enumerate(names) if name != self[topic]}
        self._model.fit_ = renamed(self._model.fit_, changed)
        super().__setitem__(slice(None), self._model.fit_.names)

    def __reduce__(self) -> tuple[type[list[str]], tuple[list[str]]]:
        """A copy is a plain list."""
        return list, (list(self),)
