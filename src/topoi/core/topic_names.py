"""The names of a model's topics: those that are suggested, changes to them, and which are a person's work."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from topoi import checks
from topoi.core.decisions.edit_log import NameTopics
from topoi.core.decisions.notes import Name, Note
from topoi.core.estimator import AnyEstimator, Estimator, with_fit
from topoi.core.fit import Fit
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine.executors import Threads
from topoi.errors import InputError
from topoi.naming import key_phrases, reranking
from topoi.naming.key_phrases import Phrase
from topoi.naming.name_choice import NameChooser
from topoi.naming.occurrences import Clauses
from topoi.naming.text_sample import TextSample

Topic = TypeVar("Topic", bound=int | str)


def completed(notes: Sequence[Note | None], topics: Topics) -> list[Note]:
    """A note for every topic. One with no name takes its label or its name in a codebook, or waits for a suggestion."""
    given = {topic: Note.of(Name(name, "person")) for name, topic in topics.seeded.items()}
    given |= {topic: note for topic, note in enumerate(notes) if note is not None}
    return [given.get(topic, Note(Name("", "suggested"))) for topic in range(len(topics))]


def renewed(
    fit: Fit,
    corpus: Corpus,
    embeddings: np.ndarray | None,
    threads: Threads,
    topics: list[int] | None = None,
    rows: np.ndarray | None = None,
) -> Fit:
    """With the phrases and suggested names that the training documents give these topics, by default all.

    `rows` says where those documents are in the corpus, if it has them in another order than the fit and `embeddings`.
    """
    topics = list(range(len(fit.topics))) if topics is None else topics
    rows = np.arange(len(corpus)) if rows is None else rows
    phrases = _phrases(fit, corpus, rows, embeddings, threads, topics)
    known = set(fit.vocabulary)
    notes = list(fit.notes)
    for topic in topics:
        # These documents say nothing of a topic that is absent from them.
        own = notes[topic].phrases if notes[topic].n_absent else phrases[topic]
        notes[topic] = replace(notes[topic], phrases=[phrase for phrase in own if known.issuperset(phrase.words)])
    chooser = replace(fit, notes=notes).name_chooser
    for topic in topics:
        name = notes[topic].name
        may_be_stale = name.origin == "suggested" and not name.is_pending and not notes[topic].n_absent
        if may_be_stale and not chooser.still_fits(name.text, topic):
            notes[topic] = pending(notes[topic])
    return with_suggestions(replace(fit, notes=notes), chooser, [[topic] for topic in range(len(notes))])


def with_suggestions(fit: Fit, chooser: NameChooser, members: list[list[int]]) -> Fit:
    """With a suggestion for each name that is pending. `members` lists the chooser's topics that are in each."""
    unnamed = [topic for topic, note in enumerate(fit.notes) if note.name.is_pending]
    in_use = [note.name.text for note in fit.notes if not note.name.is_pending]
    notes = list(fit.notes)
    for topic, text in zip(unnamed, chooser.names([members[topic] for topic in unnamed], in_use), strict=True):
        notes[topic] = notes[topic].named(replace(notes[topic].name, text=text))
    return replace(fit, notes=notes)


def _phrases(
    fit: Fit, corpus: Corpus, rows: np.ndarray, embeddings: np.ndarray | None, threads: Threads, topics: list[int]
) -> list[list[Phrase]]:
    """For every topic, though the sample is drawn for those listed."""
    if corpus.texts is None or corpus.recipe is None:
        return [[] for _ in fit.notes]
    sample = TextSample.of(corpus, rows, fit.training.shares, topics)
    clauses = Clauses.of(sample.texts, corpus.recipe, fit.vocabulary)
    phrases = key_phrases.found(sample, clauses, fit.topics.topic_word, fit.topics.shares)
    if embeddings is None or fit.embedder is None or fit.embedder.encoder is None:
        return phrases
    wanted = [own if topic in topics else [] for topic, own in enumerate(phrases)]
    encode = partial(fit.embedder.of_texts, threads=threads)
    return reranking.by_meaning(wanted, sample.shares, embeddings[sample.places], encode)


def pending(note: Note) -> Note:
    """The note without the part of its name that no person wrote, for `renewed` to suggest again."""
    return replace(note, name=Name("", "suggested", note.name.within))


def renamed(fit: Fit, names: Mapping[int, Name]) -> Fit:
    if not names:
        return fit
    notes = [note.named(names[topic]) if topic in names else note for topic, note in enumerate(fit.notes)]
    return replace(fit, notes=notes, record=[*fit.record, NameTopics(list(names), list(names.values()))])


def topic_number(model: Estimator, topic: object) -> int:
    """A topic's number, given that or its name."""
    n_topics = len(model.fit_.topics)
    if isinstance(topic, int | np.integer) and 0 <= topic < n_topics:
        return int(topic)
    named = [number for number, name in enumerate(model.fit_.names) if isinstance(topic, str) and name == topic]
    if len(named) > 1:
        raise InputError(f"Topics {named[0]} and {named[1]} are both named {topic!r}. Give the number of one.")
    if named:
        return named[0]
    raise InputError(f"There is no topic {topic!r}. Give a name, or a number from 0 to {n_topics - 1}.")


def rename(model: AnyEstimator, names: Mapping[Topic, str]) -> AnyEstimator:
    """A copy of the model in which these topics have these names, as a person's."""
    fit = model.fit_
    given = {topic_number(model, topic): Name(str(name), "person") for topic, name in names.items()}
    return with_fit(model, renamed(fit, given))


def model_id(model: Estimator) -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.fit_.vocabulary).encode())
    for row in model.fit_.topics.topic_word:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]


def given_names(model: Estimator) -> dict[int, str]:
    """By topic, the names that a person gave in whole or in part. Those of labels and codebooks come with the fit."""
    fit = model.fit_
    named = {topic: str(note.name) for topic, note in enumerate(fit.notes) if note.name.by_a_person}
    return {topic: name for topic, name in named.items() if fit.topics.seeded.get(name) != topic}


def unnamed_topics(model: Estimator) -> list[int]:
    """Those in use that no person, label or codebook has named."""
    notes = model.fit_.notes
    return [topic for topic, note in enumerate(notes) if not (note.name.by_a_person or note.is_set_aside)]


def proposals(model: Estimator) -> dict[int, Name]:
    """The names that are a language model's, by topic."""
    notes = model.fit_.notes
    return {topic: note.name for topic, note in enumerate(notes) if note.name.origin == "language model"}


class TopicNames(list[str]):
    """A model's names. Setting one renames its topic in that model."""

    def __init__(self, model: Estimator) -> None:
        super().__init__(model.fit_.names)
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
