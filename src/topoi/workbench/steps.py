"""What the page asks for, as an entry of the record of edits; and taking, describing and scripting such an entry."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Id
from topoi.engine.job import Progress
from topoi.errors import InputError
from topoi.explore.naming import name_topics
from topoi.models import edits
from topoi.models.base import TopicModel
from topoi.models.editing import bring_back, code_documents, merge_topics, set_aside
from topoi.models.edits import Edit
from topoi.models.notes import Name
from topoi.steering.afresh import fit_afresh
from topoi.steering.refitting import add_seed_words, drop_words, refit
from topoi.steering.splitting import split_topic

LONGEST_TEXT = 1000

_QUICK: list[Callable[..., TopicModel]] = [
    name_topics,
    set_aside,
    bring_back,
    code_documents,
    merge_topics,
    split_topic,
]
_FITTING: list[Callable[..., TopicModel]] = [drop_words, add_seed_words, refit, fit_afresh]
_FUNCTIONS = {function.__name__: function for function in [*_QUICK, *_FITTING]}


@dataclass(frozen=True)
class Step:
    """A request from the page."""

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

    def as_edit(self, ids: Sequence[Id]) -> Edit:
        match self.action, self.topic:
            case "rename", int(topic):
                checks.require(self.text.strip(), "A name cannot be blank. Type one.")
                return edits.NameTopics([topic], [Name(self.text.strip(), "person")])
            case "set aside", int(topic):
                return edits.SetAside([topic])
            case "bring back", int(topic):
                return edits.BringBack([topic])
            case "merge", int(topic):
                checks.require(topic != self.number, "A topic cannot be merged with itself. Choose another.")
                return edits.MergeTopics([[topic, self.number]])
            case "code", _:
                checks.require(self.number < len(ids), "There is no such document. Reload the page.")
                return edits.CodeDocuments([ids[self.number]], [self.topic])
            case "split", int(topic):
                return edits.SplitTopic(topic, self.number)
            case "drop", _:
                return edits.DropWords(words_in(self.text))
            case "seed", int(topic):
                return edits.AddSeedWords(topic, words_in(self.text))
            case "refit", _:
                return edits.Refit(self.number)
            case "afresh", _:
                return edits.FitAfresh(self.number)
        raise InputError(f"There is no step {self.action!r}, or it needs a topic. Reload the page.")


def words_in(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,，、]", text) if word.strip()]


def take(edit: Edit, model: TopicModel, corpus: Callable[[], Corpus], progress: Progress) -> TopicModel:
    """The last entry in the new model's record is this edit, with what came of it."""
    function = _FUNCTIONS[edit.function]
    documents = [corpus()] if edit.takes_documents else []
    options = {"progress": progress} if function in _FITTING else {}
    return function(model, *documents, *edit.arguments(), **options)


def topic_of(edit: Edit) -> int | None:
    """The one that the edit was about, by its number until then."""
    match edit:
        case edits.SplitTopic(topic) | edits.AddSeedWords(topic):
            return topic
        case edits.NameTopics([topic], _) | edits.SetAside([topic]) | edits.MergeTopics([[topic, *_]]):
            return topic
        case edits.CodeDocuments(_, [code]):
            return code
    return None


def description(edit: Edit, before: TopicModel) -> str:
    """Its sentence, with the names and ids that only the person who made it should see."""
    names = before.fit_.names
    sentence = " ".join(edit.sentences(with_words=True))
    match edit:
        case edits.NameTopics([topic], [name]):
            return f"Named topic {topic} {str(name)!r}."
        case edits.CodeDocuments([id], [code]):
            return f"Took the code from {id}." if code is None else f"Coded {id} as {names[code]!r}."
        case edits.MergeTopics([parts]):
            is_back = len({before.fit_.notes[part].is_set_aside for part in parts}) > 1
            listed = " and ".join(repr(names[part]) for part in parts)
            return f"{sentence} They were {listed}.{' What was set aside is in use again.' * is_back}"
    about = topic_of(edit)
    return sentence if about is None else f"{sentence} It was {names[about]!r}."


def script(first_model: Path, store: Path, record: Sequence[Edit]) -> str:
    lines = [
        '"""The steps taken in the workbench. They write the same model again, as repeated.topoi."""',
        "",
        "import topoi",
        "",
        f"model = topoi.load({str(first_model)!r})",
        f"corpus = model.corpus_of(topoi.Corpus.read({str(store)!r}))",
        "",
        *map(_as_python, record),
        "",
        "model.save('repeated.topoi')",
    ]
    return "\n".join(lines) + "\n"


def _as_python(edit: Edit) -> str:
    arguments = ["model", *(["corpus"] if edit.takes_documents else []), *map(repr, edit.arguments())]
    line = f"model = topoi.{edit.function}({', '.join(arguments)})"
    return f"{line}\ncorpus = model.corpus_of(corpus)" if _FUNCTIONS[edit.function] in _FITTING else line
