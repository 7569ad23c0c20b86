"""Naming, merging and setting aside the topics of a fitted model, and coding its documents."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from topoi import checks
from topoi.core import topic_names
from topoi.core.decisions.codes import NO_TOPIC, Code, renumbered
from topoi.core.decisions.edit_log import BringBack, CodeDocuments, MergeTopics, SetAside
from topoi.core.decisions.notes import Name, merged
from topoi.core.reshaping import Merge
from topoi.errors import InputError
from topoi.io.documents import Id
from topoi.models.base import TopicModel

Model = TypeVar("Model", bound=TopicModel)
Topic = TypeVar("Topic", bound=int | str)


def rename(model: Model, names: Mapping[Topic, str]) -> Model:
    """A copy of the model in which these topics have these names, as a person's."""
    fit = model.require_fitted()
    given = {topic_number(model, topic): Name(str(name), "person") for topic, name in names.items()}
    return model.with_fit(topic_names.renamed(fit, given))


def set_aside(model: Model, topics: Iterable[int | str]) -> Model:
    """A copy of the model in which these topics are junk. They keep their shares, but are no document's topic."""
    return _with_use(model, topics, SetAside)


def bring_back(model: Model, topics: Iterable[int | str]) -> Model:
    """A copy of the model in which these topics, which were set aside, are in use again."""
    return _with_use(model, topics, BringBack)


def _with_use(model: Model, topics: Iterable[int | str], kind: type[SetAside | BringBack]) -> Model:
    fit = model.require_fitted()
    numbers = sorted({topic_number(model, topic) for topic in checks.as_list("topics", topics)})
    notes = list(fit.notes)
    for topic in numbers:
        notes[topic] = replace(notes[topic], is_set_aside=kind is SetAside)
    return model.with_fit(replace(fit, notes=notes, record=[*fit.record, kind(numbers)]) if numbers else fit)


def code_documents(model: Model, topics: Mapping[Id, int | str | None]) -> Model:
    """A copy of the model in which these training documents or passages have these topics, whatever their shares.

    A code follows its document into any later batch or fit. `None` takes it away. The shares stay as they are, until a
    refit learns from the codes.
    """
    fit = model.require_fitted()
    roster = fit.training.roster
    places = {id: (row, True) for row, id in enumerate(roster.ids) if id in topics}
    places |= {id: (int(roster.bounds[n]), False) for n, id in enumerate(roster.document_ids) if id in topics}
    placed = fit.codes_in_training()
    codes = {(row, code.document.is_passage): code.topic for code, row in placed.present()}
    edit = CodeDocuments([], [])
    for id, topic in topics.items():
        if id not in places:
            raise InputError(f"The model has no document {id!r}. Its ids look like {roster.ids[0]!r}.")
        row, is_passage = places[id]
        rows = roster.rows_from(row, is_passage)
        for place in [places[id], *((passage, True) for passage in range(rows.start, rows.stop))]:
            codes.pop(place, None)
        number = None if topic is None else topic_number(model, topic)
        if number is not None:
            codes[places[id]] = number
        elif is_passage and (roster.first_row_of(row), False) in codes:
            codes[places[id]] = NO_TOPIC
        edit.ids.append(roster.identity_at(row, is_passage).id)
        edit.topics.append(number)
    here = [Code(roster.identity_at(*place), topic) for place, topic in codes.items()]
    return model.with_fit(replace(fit, record=[*fit.record, edit]).with_codes([*here, *placed.absent()]))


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
    training = replace(fit.training, shares=fit.training.shares @ members.T)

    parts = [np.flatnonzero(row).tolist() for row in members]
    notes = []
    for group in parts:
        largest_first = sorted(group, key=lambda part: -fit.topics.shares[part])
        others = (note for topic, note in enumerate(fit.notes) if topic not in group)
        notes.append(merged([fit.notes[part] for part in largest_first], others))
    into = [number for number, group in enumerate(parts) if len(group) > 1]
    fit = replace(
        fit,
        topics=topics,
        edited=fit.after(Merge(numbers)),
        notes=notes,
        training=training,
        record=[*fit.record, MergeTopics([parts[number] for number in into], into)],
        changes=None,
    )
    return model.with_fit(fit.with_codes(renumbered(fit.codes, numbers)))


def require_additive(model: TopicModel, verb: str) -> None:
    if not model.is_additive:
        kind = type(model).__name__
        raise InputError(f"The topics of {kind} are directions, which do not add up. {verb} those of another model.")


def topic_number(model: TopicModel, topic: object) -> int:
    """A topic's number, given that or its name."""
    n_topics = model.n_topics_
    if isinstance(topic, int | np.integer) and 0 <= topic < n_topics:
        return int(topic)
    named = [number for number, name in enumerate(model.topic_names_) if isinstance(topic, str) and name == topic]
    if len(named) > 1:
        raise InputError(f"Topics {named[0]} and {named[1]} are both named {topic!r}. Give the number of one.")
    if named:
        return named[0]
    raise InputError(f"There is no topic {topic!r}. Give a name, or a number from 0 to {n_topics - 1}.")


def _new_numbers(model: TopicModel, groups: list[list[int | str]]) -> np.ndarray:
    pairs = [(topic_number(model, group[0]), topic_number(model, other)) for group in groups for other in group]
    firsts, others = np.array(pairs, int).reshape(-1, 2).T
    graph = coo_matrix((np.ones(len(pairs)), (firsts, others)), (model.n_topics_, model.n_topics_))
    _, components = csgraph.connected_components(graph, directed=False)
    by_size = np.argsort(-np.bincount(components, model.topic_shares_), kind="stable")
    return np.argsort(by_size)[components]
