"""What the page asks for, as an entry of the record of edits; and taking, describing and scripting such an entry."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from topoi import checks
from topoi.core.decisions import edit_log
from topoi.core.decisions.edit_log import Edit
from topoi.core.decisions.notes import Name
from topoi.corpus.corpus import Corpus
from topoi.editing.document_codes import code_documents
from topoi.editing.merging import merge_topics
from topoi.editing.renaming import name_topics
from topoi.editing.setting_aside import bring_back, set_aside
from topoi.editing.splitting import split_topic
from topoi.engine.job import Progress
from topoi.errors import InputError
from topoi.io.documents import Id
from topoi.models.base import TopicModel
from topoi.refitting.fresh_fit import fit_afresh
from topoi.refitting.warm_start import add_seed_words, drop_words, refit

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
                return edit_log.NameTopics([topic], [Name(self.text.strip(), "person")])
            case "set aside", int(topic):
                return edit_log.SetAside([topic])
            case "bring back", int(topic):
                return edit_log.BringBack([topic])
            case "merge", int(topic):
                checks.require(topic != self.number, "A topic cannot be merged with itself. Choose another.")
                return edit_log.MergeTopics([[topic, self.number]])
            case "code", _:
                checks.require(self.number < len(ids), "There is no such document. Reload the page.")
                return edit_log.CodeDocuments([ids[self.number]], [self.topic])
            case "split", int(topic):
                return edit_log.SplitTopic(topic, self.number)
            case "drop", _:
                return edit_log.DropWords(words_in(self.text))
            case "seed", int(topic):
                return edit_log.AddSeedWords(topic, words_in(self.text))
            case "refit", _:
                return edit_log.Refit(self.number)
            case "afresh", _:
                return edit_log.FitAfresh(self.number)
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
        case edit_log.SplitTopic(topic) | edit_log.AddSeedWords(topic):
            return topic
        case edit_log.NameTopics([topic], _) | edit_log.SetAside([topic]) | edit_log.MergeTopics([[topic, *_]]):
            return topic
        case edit_log.CodeDocuments(_, [code]):
            return code
    return None


def description(edit: Edit, before: TopicModel) -> str:
    """Its sentence, with the names and ids that only the person who made it should see."""
    names = before.fit_.names
    sentence = " ".join(edit.sentences(with_words=True))
    match edit:
        case edit_log.NameTopics([topic], [name]):
            return f"Named topic {topic} {str(name)!r}."
        case edit_log.CodeDocuments([id], [code]):
            return f"Took the code from {id}." if code is None else f"Coded {id} as {names[code]!r}."
        case edit_log.MergeTopics([parts]):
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
