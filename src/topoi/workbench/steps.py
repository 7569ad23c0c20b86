"""The steps that a person can take. Each is one call of a public function, so a script can repeat it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Id
from topoi.engine.job import Progress
from topoi.errors import InputError
from topoi.explore.naming import name_topics
from topoi.models.base import TopicModel
from topoi.models.editing import code_documents, merge_topics, set_aside
from topoi.models.naming import given_names
from topoi.steering.afresh import fit_afresh
from topoi.steering.refitting import add_seed_words, drop_words, refit
from topoi.steering.splitting import split_topic
from topoi.text.summary import counted, some

LONGEST_TEXT = 1000
_REFITTING = (drop_words, add_seed_words, refit, fit_afresh)


class Call(NamedTuple):
    function: Callable[..., TopicModel]
    arguments: list[object]  # After the model and any corpus.
    doing: str

    @property
    def needs_corpus(self) -> bool:
        return self.function is split_topic or self.function in _REFITTING

    def on(self, model: TopicModel, corpus: Corpus, progress: Progress) -> TopicModel:
        documents = [model.corpus_of(corpus)] if self.needs_corpus else []
        options = {"progress": progress} if self.function in _REFITTING else {}
        return self.function(model, *documents, *self.arguments, **options)

    def as_python(self) -> str:
        arguments = ["model", *(["corpus"] if self.needs_corpus else []), *map(repr, self.arguments)]
        line = f"model = topoi.{self.function.__name__}({', '.join(arguments)})"
        return f"{line}\ncorpus = model.corpus_of(corpus)" if self.function is drop_words else line


@dataclass(frozen=True)
class Step:
    action: str
    topic: int | None = None
    number: int = 0  # The other topic, the row, or how many.
    text: str = ""

    def __post_init__(self) -> None:
        checks.whole_number("The number", self.number, 0)
        if self.topic is not None:
            checks.whole_number("The topic", self.topic, 0)
        is_text = isinstance(self.text, str) and len(self.text) <= LONGEST_TEXT
        checks.require(is_text, f"A name or a list of words has at most {LONGEST_TEXT:,} characters. Shorten it.")

    def call(self, ids: Sequence[Id]) -> Call:
        match self.action:
            case "rename":
                checks.require(self.text.strip(), "A name cannot be blank. Type one.")
                return Call(name_topics, [{self.topic: self.text.strip()}], "Renaming")
            case "set aside":
                return Call(set_aside, [[self.topic]], "Setting aside")
            case "merge":
                return Call(merge_topics, [[[self.topic, self.number]]], "Merging")
            case "code":
                checks.require(self.number < len(ids), "There is no such document. Reload the page.")
                return Call(code_documents, [{ids[self.number]: self.topic}], "Coding")
            case "split":
                return Call(split_topic, [self.topic, self.number], "Splitting")
            case "drop":
                return Call(drop_words, [words_in(self.text)], "Refitting without it")
            case "seed":
                return Call(add_seed_words, [self.topic, words_in(self.text)], "Refitting with the seed")
            case "refit":
                return Call(refit, [self.number], "Refitting")
            case "afresh":
                return Call(fit_afresh, [self.number], "Fitting afresh")
        raise InputError(f"There is no step {self.action!r}. Reload the page.")

    def description(self, before: TopicModel, after: TopicModel) -> str:
        match self.action:
            case "rename":
                return f"Named topic {self.topic} {self.text.strip()!r}."
            case "code" if self.topic is not None:
                return f"Coded {before.ids_[self.number]} as {after.topic_names_[self.topic]!r}."
            case "code":
                return f"Took the code from {before.ids_[self.number]}."
            case "merge" if self.topic is not None:
                parts = [self.topic, self.number]
                names = " and ".join(repr(before.topic_names_[part]) for part in parts)
                is_back = sum(before.fit_.notes[part].is_junk for part in parts) == 1
                return f"{after.edits_[-1]} They were {names}.{' What was set aside is in use again.' * is_back}"
            case "split" | "set aside" | "seed" if self.topic is not None:
                return f"{after.edits_[-1]} It was {before.topic_names_[self.topic]!r}."
            case "afresh":
                return " ".join([after.edits_[-1], *_losses(before, after)])
        return after.edits_[-1]


def words_in(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,，、]", text) if word.strip()]


def script(first_model: Path, store: Path, calls: Sequence[Call]) -> str:
    lines = [
        '"""The steps taken in the workbench. They write the same model again, as repeated.topoi."""',
        "",
        "import topoi",
        "",
        f"model = topoi.load({str(first_model)!r})",
        f"corpus = model.corpus_of(topoi.Corpus.read({str(store)!r}))",
        "",
        *(call.as_python() for call in calls),
        "",
        "model.save('repeated.topoi')",
    ]
    return "\n".join(lines) + "\n"


def _losses(before: TopicModel, after: TopicModel) -> list[str]:
    names = [repr(name) for name in given_names(before).values() if name not in after.topic_names_]
    n_codes = len(before.fit_.training.coded()) - len(after.fit_.training.coded())
    lost = [*names, *([counted(n_codes, "code")] if n_codes else [])]
    return [f"No topic now takes {some(lost, 20)}; Undo brings them back."] if lost else []
