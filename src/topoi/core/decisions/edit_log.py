"""The record of a person's edits. Each entry is one call of a public function, with what came of it.

The sentences in `edits_`, those that may be shown to others, and the workbench's script all come from these.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

from topoi.core.decisions.notes import Name
from topoi.io.documents import Id
from topoi.messages import counted
from topoi.storage.values import storable


class Edit(ABC):
    function: ClassVar[str]  # Its name in the package `topoi`.
    takes_documents: ClassVar[bool] = False

    @abstractmethod
    def arguments(self) -> list[object]:
        """Those of the call, after the model and any documents."""

    @abstractmethod
    def sentences(self, with_words: bool) -> list[str]:
        """What it did. They never hold ids or names, and hold the user's words only if asked."""


@storable
@dataclass(frozen=True)
class NameTopics(Edit):
    function = "name_topics"

    topics: list[int]
    names: list[Name]

    def arguments(self) -> list[object]:
        return [dict(zip(self.topics, map(str, self.names), strict=True))]

    def sentences(self, with_words: bool) -> list[str]:
        return []  # A name speaks for itself.


@storable
@dataclass(frozen=True)
class SetAside(Edit):
    function = "set_aside"

    topics: list[int]

    def arguments(self) -> list[object]:
        return [self.topics]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Set topic {topic} aside." for topic in self.topics]


@storable
@dataclass(frozen=True)
class BringBack(SetAside):
    function = "bring_back"

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Brought topic {topic} back." for topic in self.topics]


@storable
@dataclass(frozen=True)
class CodeDocuments(Edit):
    function = "code_documents"

    ids: list[Id]
    topics: list[int | None]

    def arguments(self) -> list[object]:
        return [dict(zip(self.ids, self.topics, strict=True))]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Set the code of {counted(len(self.ids), 'document')}."]


@storable
@dataclass(frozen=True)
class MergeTopics(Edit):
    function = "merge_topics"

    groups: list[list[int]]
    into: list[int] = field(default_factory=list)  # The number that each group got.

    def arguments(self) -> list[object]:
        return [self.groups]

    def sentences(self, with_words: bool) -> list[str]:
        merges = zip(self.groups, self.into, strict=True)
        return [f"Merged topics {_listed(group)} into {topic}, and renumbered by size." for group, topic in merges]


@storable
@dataclass(frozen=True)
class SplitTopic(Edit):
    function = "split_topic"
    takes_documents = True

    topic: int
    n_parts: int
    parts: list[int] = field(default_factory=list)  # The numbers that they got.

    def arguments(self) -> list[object]:
        return [self.topic, self.n_parts]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Split topic {self.topic} into {_listed(self.parts)}."]


@storable
@dataclass(frozen=True)
class GroupTopics(Edit):
    function = "group_topics"

    n_themes: int | None  # With none, topics were moved:
    themes: list[int | str] = field(default_factory=list)  # to each of these themes,
    groups: list[list[int]] = field(default_factory=list)  # these topics.

    def arguments(self) -> list[object]:
        return [self.n_themes or dict(zip(self.themes, self.groups, strict=True))]

    def sentences(self, with_words: bool) -> list[str]:
        if self.n_themes:
            return [f"Grouped the topics into {counted(self.n_themes, 'theme')}."]
        return [f"Moved {'topic' if len(own) == 1 else 'topics'} {_listed(own)} into a theme." for own in self.groups]


@storable
@dataclass(frozen=True)
class NameThemes(Edit):
    function = "name_themes"

    themes: list[int]
    names: list[str]

    def arguments(self) -> list[object]:
        return [dict(zip(self.themes, self.names, strict=True))]

    def sentences(self, with_words: bool) -> list[str]:
        return []


@storable
@dataclass(frozen=True)
class DropWords(Edit):
    function = "drop_words"
    takes_documents = True

    words: list[str]
    forms: list[str] = field(default_factory=list)  # The others that the text had, which later cleaning may not stem.

    def arguments(self) -> list[object]:
        return [self.words]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Dropped {_listed(self.words) if with_words else '…'}, and refitted."]


@storable
@dataclass(frozen=True)
class AddSeedWords(Edit):
    function = "add_seed_words"
    takes_documents = True

    topic: int
    words: list[str]

    def arguments(self) -> list[object]:
        return [self.topic, self.words]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Seeded topic {self.topic} with {_listed(self.words) if with_words else '…'}, and refitted."]


@storable
@dataclass(frozen=True)
class Refit(Edit):
    function = "refit"
    takes_documents = True

    new_topics: int | None  # As asked for. None is "auto".
    corpus: str = ""  # Its size, in words.
    n_added: int = 0

    def arguments(self) -> list[object]:
        return ["auto" if self.new_topics is None else self.new_topics]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Refitted on {self.corpus}, with {counted(self.n_added, 'new topic')}."]


@storable
@dataclass(frozen=True)
class FitAfresh(Edit):
    function = "fit_afresh"
    takes_documents = True

    n_topics: int

    def arguments(self) -> list[object]:
        return [self.n_topics]

    def sentences(self, with_words: bool) -> list[str]:
        return [f"Fitted afresh, with {counted(self.n_topics, 'topic')}."]


@storable
@dataclass(frozen=True)
class Described:
    """An edit made with 0.2.0, which recorded only a sentence. This one has none of the user's words."""

    sentence: str

    def sentences(self, with_words: bool) -> list[str]:
        return [self.sentence]


Record = list[Edit | Described]


def sentences(record: Record, with_words: bool = True) -> list[str]:
    return [sentence for edit in record for sentence in edit.sentences(with_words)]


def dropped_words(record: Record) -> list[str]:
    return list(dict.fromkeys(word for edit in record if isinstance(edit, DropWords) for word in edit.words))


def dropped_forms(record: Record) -> list[str]:
    forms = (form for edit in record if isinstance(edit, DropWords) for form in edit.forms)
    return list(dict.fromkeys([*dropped_words(record), *forms]))


def _listed(values: Iterable[object]) -> str:
    return ", ".join(map(repr, values))
