"""Naming, merging and setting aside the topics of a fitted model, and coding its documents."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from topoi import checks
from topoi.corpus.documents import Id
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.models.edits import Merge, Note
from topoi.models.naming import given_names
from topoi.text.summary import counted

Model = TypeVar("Model", bound=TopicModel)
Topic = TypeVar("Topic", bound=int | str)


def rename(model: Model, names: Mapping[Topic, str]) -> Model:
    """A copy of the model in which these topics have these names."""
    fit = model.require_fitted()
    given = {topic_number(model, topic): str(name) for topic, name in names.items()}
    return model.with_fit(fit, [given.get(topic, name) for topic, name in enumerate(model.topic_names_)])


def set_aside(model: Model, topics: Iterable[int | str]) -> Model:
    """A copy of the model in which these topics are junk. They keep their shares, but are no document's topic."""
    fit = model.require_fitted()
    junk = sorted({topic_number(model, topic) for topic in checks.as_list("topics", topics)})
    notes = [replace(note, is_junk=True) if topic in junk else note for topic, note in enumerate(fit.notes)]
    done = [f"Set topic {topic} aside." for topic in junk]
    return model.with_fit(replace(fit, notes=notes, history=[*fit.history, *done]))


def code_documents(model: Model, topics: Mapping[Id, int | str | None]) -> Model:
    """A copy of the model in which these training documents or passages have these topics, whatever their shares.

    `None` takes a code away. The shares stay as they are, until a refit learns from the codes.
    """
    fit = model.require_fitted()
    training = fit.training
    members = {id: [id] for id in topics.keys() & set(training.ids)}
    for passage, source in zip(training.ids, training.sources or (), strict=False):
        if source in topics:
            members.setdefault(source, []).append(passage)
    codes = training.coded()
    for id, topic in topics.items():
        if id not in members:
            raise InputError(f"The model has no document {id!r}. Its ids look like {training.ids[0]!r}.")
        for member in members[id]:
            codes.pop(member, None)
            if topic is not None:
                codes[member] = topic_number(model, topic)
    done = f"Set the code of {counted(len(topics), 'document')}."  # With no ids, since any report lists it.
    return model.with_fit(replace(fit, training=training.with_codes(codes), history=[*fit.history, done]))


def merge_topics(model: Model, groups: Iterable[Iterable[int | str]]) -> Model:
    """A copy of the model in which each group is one topic, with the sum of their shares.

    It has the names that a person gave its parts, or else the largest's name. Topics are then renumbered by size.
    `merges_` has the new number of each topic as it was fitted.
    """
    require_additive(model, "Merge")
    fit = model.require_fitted()
    numbers = _new_numbers(model, [checks.as_list("Each group", group) for group in checks.as_list("groups", groups)])
    members = np.eye(numbers.max() + 1)[numbers].T
    weights = members * (fit.topics.shares + 1e-300)
    weights /= weights.sum(axis=1, keepdims=True)

    token_topics = fit.topics.token_topics
    token_numbers = np.append(numbers, len(members)).astype(np.uint16)  # Any background stays last.
    topics = replace(
        fit.topics,
        topic_word=weights @ fit.topics.topic_word,
        shares=members @ fit.topics.shares,
        prior=fit.topics.prior and fit.topics.prior.merged(members),
        token_topics=None if token_topics is None else token_numbers[token_topics],
        seeded={name: int(numbers[topic]) for name, topic in fit.topics.seeded.items()},
    )
    codes = {id: numbers[topic] for id, topic in fit.training.coded().items()}
    training = replace(fit.training, shares=fit.training.shares @ members.T).with_codes(codes)

    given = given_names(model)
    names = []
    notes = []
    history = list(fit.history)
    for number, row in enumerate(members):
        parts = sorted(np.flatnonzero(row).tolist(), key=lambda part: -fit.topics.shares[part])
        note = _merged_note([fit.notes[part] for part in parts])
        name = " + ".join(given[part] for part in parts if part in given) or model.topic_names_[parts[0]]
        if _is_whole_again(model, parts, note):
            name = note.parents[-1]
            note = replace(note, parents=note.parents[:-1])
        names.append(name)
        notes.append(note)
        if len(parts) > 1:
            history.append(f"Merged topics {', '.join(map(str, sorted(parts)))} into {number}, and renumbered by size.")
    edited = fit.after(Merge(numbers))
    fit = replace(fit, topics=topics, edited=edited, notes=notes, training=training, history=history, changes=None)
    return model.with_fit(fit, names)


def require_additive(model: TopicModel, verb: str) -> None:
    if not model.is_additive:
        kind = type(model).__name__
        raise InputError(f"The topics of {kind} are directions, which do not add up. {verb} those of another model.")


def _is_whole_again(model: TopicModel, parts: list[int], merged: Note) -> bool:
    """Whether these are all the parts of a named topic, under the names that its split gave them."""
    if len(parts) < 2 or not merged.parents:
        return False
    kin = [topic for topic, own in enumerate(model.parents_) if own[: len(merged.parents)] == merged.parents]
    prefix = f"{merged.parents[-1]}: "
    return kin == sorted(parts) and all(model.topic_names_[part].startswith(prefix) for part in parts)


def _merged_note(parts: list[Note]) -> Note:
    generations = takewhile(
        lambda parents: len(set(parents)) == 1, zip(*(part.parents for part in parts), strict=False)
    )
    suggested = [name for part in parts for name in part.suggested]
    # The largest part's name may stay, but its sentence would not be true of the whole.
    largest = parts[0].proposal
    proposal = replace(largest, sentence="") if largest and len(parts) > 1 else largest
    return Note(suggested, [parents[0] for parents in generations], all(part.is_junk for part in parts), proposal)


def topic_number(model: TopicModel, topic: object) -> int:
    """A topic's number, given that or its name."""
    n_topics = model.n_topics_
    if isinstance(topic, int | np.integer) and 0 <= topic < n_topics:
        return int(topic)
    if isinstance(topic, str) and topic in model.topic_names_:
        return model.topic_names_.index(topic)
    raise InputError(f"There is no topic {topic!r}. Give a name, or a number from 0 to {n_topics - 1}.")


def _new_numbers(model: TopicModel, groups: list[list[int | str]]) -> np.ndarray:
    pairs = [(topic_number(model, group[0]), topic_number(model, other)) for group in groups for other in group]
    firsts, others = np.array(pairs, int).reshape(-1, 2).T
    graph = coo_matrix((np.ones(len(pairs)), (firsts, others)), (model.n_topics_, model.n_topics_))
    _, components = csgraph.connected_components(graph, directed=False)
    by_size = np.argsort(-np.bincount(components, model.topic_shares_), kind="stable")
    return np.argsort(by_size)[components]
