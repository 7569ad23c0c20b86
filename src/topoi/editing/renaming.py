"""Naming topics: as a person says, or by asking a language model."""

import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from typing import cast

from topoi import checks
from topoi.core import topic_names
from topoi.core.decisions.notes import Name
from topoi.core.estimator import require_model, with_fit
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import Topic
from topoi.errors import InputTypeError
from topoi.explore.passages import typical_documents
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.models.base import Model
from topoi.naming.language_model import LONGEST_NAME, LONGEST_SENTENCE, UnusableReplyError

Namer = Callable[[str], str]  # From a prompt to a language model's reply.

N_WORDS = 10
N_PASSAGES = 4
LONGEST_PASSAGE = 400  # In characters, like the next.
LONGEST_REPLY = 20_000
MOST_FAILURES = 3  # In a row. After that the namer is taken to be out of order.

PROMPT = """Here are passages on one subject, and its key words.

{passages}Key words: {words}

Write a heading of two to four words for this subject, and one short sentence that sums it up, in the language of the \
key words. Reply with only this JSON: {{"name": "<heading>", "sentence": "<summary>"}}"""

_LABEL = re.compile(r"^(?:name|sentence)\**:", re.IGNORECASE)
_JOINERS = "\u200c\u200d"  # Invisible, but part of Persian and Indic spelling.


def name_topics(model: Model, names: Mapping[Topic, str] | Namer, documents: AnyDocuments | None = None) -> Model:
    """Give topics your own names, or have a language model name them.

    A language model is asked once for each topic, for a name and a sentence. It is not asked about a topic that is
    set aside, that a person, a label or a codebook has named, or that was split from such a topic. If a request fails,
    the topic keeps its name and a warning says why. After three failures in a row, no more topics are tried.

    Args:
        model: A fitted model. It is not changed.
        names: New names by each topic's number or present name, such as `{3: "Delivery"}`. Or a
            `topoi.LanguageModelClient`. Or your own function, which takes a prompt and returns the reply as text:
            JSON with `name` and `sentence`, or a line with the name and then the sentence.
        documents: Only for a language model. Each prompt then has up to four of the topic's typical passages from
            these documents. Without them, it has only the topic's ten commonest words.

    Returns:
        A copy of the model with the new names. `explore.summary` shows a language model's sentences.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.name_topics(topoi.NMF(3).fit(corpus), {0: "To check", 1: "For the report"})
        >>> model.topic_names_[:2]
        ['To check', 'For the report']

        A language model names only the topics that you have not. Here a function stands in for one.

        >>> def ask(prompt):
        ...     return '{"name": "Customer reviews", "sentence": "What customers say of a shop."}'
        >>> topoi.name_topics(model, ask, corpus).topic_names_
        ['To check', 'For the report', 'Customer reviews']
    """
    require_model(model)
    if hasattr(names, "items"):
        checks.require(documents is None, "documents are for a language model that names topics. Leave them out.")
        return topic_names.rename(model, cast("Mapping[Topic, str]", names))
    if not callable(names):
        raise InputTypeError('names must be a mapping such as {3: "Space"}, a LanguageModelClient, or a function.')
    view = None if documents is None else ScoredCorpus.of(model, documents)
    return _with_proposals(model, _ask(model, names, view), str(getattr(names, "model", "") or "a language model"))


def _ask(model: Model, namer: Namer, view: ScoredCorpus | None) -> dict[int, tuple[str, str]]:
    """A name and a sentence for each topic that got them."""
    words = model.topics(N_WORDS)["top_words"]
    taken = {name.casefold(): topic for topic, name in enumerate(model.topic_names_)}
    found = {}
    n_failures = 0
    for topic in topic_names.unnamed_topics(model):
        prompt = PROMPT.format(words=words[topic], passages=_passages(view, topic))
        try:
            name, sentence = _parsed(namer(prompt))
        except Exception as error:  # Whatever the user's function raises, the names so far are worth keeping.
            cause = one_line(str(error), LONGEST_SENTENCE) or type(error).__name__
            warnings.warn(f"Topic {topic} keeps its name. {cause}", stacklevel=3)
            n_failures = 0 if isinstance(error, UnusableReplyError) else n_failures + 1
            if n_failures == MOST_FAILURES:
                warnings.warn(f"After {n_failures} failures in a row, no more topics were tried.", stacklevel=3)
                break
            continue
        n_failures = 0
        while taken.setdefault(name.casefold(), topic) != topic:
            name = f"{name} ({topic})"
        found[topic] = name, sentence
    return found


def _passages(view: ScoredCorpus | None, topic: int) -> str:
    if view is None:
        return ""
    passages = typical_documents(view.model, view, topic, N_PASSAGES)["passage"]
    return "".join(f"Passage: {one_line(passage, LONGEST_PASSAGE)}\n" for passage in passages)


def _parsed(reply: object) -> tuple[str, str]:
    """From a JSON object, or else from a line with the name and any more with the sentence."""
    if not isinstance(reply, str) or len(reply) > LONGEST_REPLY:
        raise UnusableReplyError(f"The reply must be text of at most {LONGEST_REPLY:,} characters.")
    answer = reply.rpartition("</think>")[2].strip()
    if "{" in answer:
        try:
            fields, _ = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))
        except (ValueError, RecursionError):
            raise UnusableReplyError("The reply is broken JSON, or was cut short.") from None
        name, sentence = fields.get("name"), fields.get("sentence")
    else:
        name, _, sentence = answer.partition("\n")
    name = _bare(name).rstrip(".")
    # A number would be taken for another topic's.
    if len(name) > LONGEST_NAME or not any(map(str.isalpha, name)):
        raise UnusableReplyError(f"The reply has no name of at most {LONGEST_NAME} characters.")
    return name, one_line(_bare(sentence), LONGEST_SENTENCE)


def _bare(field: object) -> str:
    """Without the label, quotes and Markdown that language models like to add."""
    text = one_line(field, LONGEST_REPLY) if isinstance(field, str) else ""
    return _LABEL.sub("", text.lstrip("*# ")).strip('*`"“” ')


def one_line(text: str, limit: int) -> str:
    """At most `limit` characters, none of them a control code, invisible or half of a pair."""
    spaced = " ".join(text.split())
    shown = "".join(letter for letter in spaced if unicodedata.category(letter)[0] != "C" or letter in _JOINERS)
    return shown if len(shown) <= limit else f"{shown[: limit - 1]}…"


def _with_proposals(model: Model, found: dict[int, tuple[str, str]], author: str) -> Model:
    author = one_line(author, LONGEST_NAME)
    names = {topic: Name(name, "language model", "", author, sentence) for topic, (name, sentence) in found.items()}
    return with_fit(model, topic_names.renamed(model.fit_, names))
