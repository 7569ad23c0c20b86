"""What is known of a topic beside its numbers: its name, who gave that, and what a person has decided about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal, Self

from topoi.naming.key_phrases import Phrase
from topoi.storage.values import storable

Origin = Literal["suggested", "person", "language model"]


@storable
@dataclass(frozen=True)
class Name:
    text: str
    origin: Origin  # A label or an entry of a codebook is a person's.
    within: str = ""  # A person's name for the topic that this one was split from.
    author: str = ""  # The language model,
    sentence: str = ""  # and what it wrote of the topic.

    def __str__(self) -> str:
        return f"{self.within}: {self.text}" if self.within else self.text

    @property
    def is_pending(self) -> bool:
        """Whether it is yet to be suggested."""
        return self.origin == "suggested" and not self.text

    @property
    def by_a_person(self) -> str:
        """The part that a person wrote, if any."""
        return self.text if self.origin == "person" else self.within


@storable
@dataclass(frozen=True)
class Note:
    name: Name
    offered: list[str] = field(default_factory=list)  # Names that were no person's, which an old table may still list.
    parents: list[Name] = field(default_factory=list)  # The topics that it was split from, the earliest first.
    seed_words: list[str] = field(default_factory=list)  # Those added after the first fit.
    is_set_aside: bool = False
    is_reshaped: bool = False  # By a merge or a split.
    n_absent: float = 0.0  # The tokens that stood in for its documents, if the last fit had too few of them.
    phrases: list[Phrase] = field(default_factory=list)  # For suggesting names when there is no corpus at hand.

    @classmethod
    def of(cls, name: Name) -> Self:
        return cls(name).named(name)

    @property
    def is_decided(self) -> bool:
        """Whether a person has named or seeded the topic, or set it aside."""
        return bool(self.name.by_a_person or self.seed_words or self.is_set_aside)

    def named(self, name: Name) -> Self:
        is_new_offer = name.origin != "person" and bool(name.text) and str(name) not in self.offered
        return replace(self, name=name, offered=[*self.offered, str(name)] if is_new_offer else self.offered)

    def part(self, number: int, n_parts: int) -> "Note":
        """For one part of a split, whose name is yet to be suggested. The first part keeps the seed words."""
        return Note(
            Name("", "suggested", within=self.name.by_a_person),
            parents=[*self.parents, self.name],
            seed_words=self.seed_words if number == 0 else [],
            is_set_aside=self.is_set_aside,
            is_reshaped=True,
            n_absent=self.n_absent / n_parts,
        )


def merged(parts: list[Note], others: Iterable[Note]) -> Note:
    """The note of a topic made of these, the largest first. Its name may be pending."""
    if len(parts) == 1:
        return parts[0]
    generations = zip(*(part.parents for part in parts), strict=False)
    parents = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, generations)]
    has_all_parts = bool(parents) and all(other.parents[: len(parents)] != parents for other in others)
    if has_all_parts and all(part.name.origin != "person" for part in parts):
        name = parents.pop()
    else:
        name = _merged_name([part.name for part in parts])
    return Note(
        name,
        offered=[offered for part in parts for offered in part.offered],
        parents=parents,
        seed_words=list(dict.fromkeys(word for part in parts for word in part.seed_words)),
        is_set_aside=all(part.is_set_aside for part in parts),
        is_reshaped=True,
        n_absent=sum(part.n_absent for part in parts),
    ).named(name)


def _merged_name(names: list[Name]) -> Name:
    persons = " + ".join(dict.fromkeys(name.by_a_person for name in names if name.by_a_person))
    if any(name.origin == "person" for name in names):
        return Name(persons, "person")
    named = next((name for name in names if name.within), names[0])
    if named.origin == "suggested":
        return Name("", "suggested", within=persons)
    # A language model's name stays, but its sentence would not be true of the whole.
    return replace(named, within=persons, sentence="")
