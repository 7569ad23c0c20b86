"""Naming and merging the topics of a fitted model."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from topoi import checks
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.models.fit import Merge
from topoi.models.naming import given_names

Model = TypeVar("Model", bound=TopicModel)
Topic = TypeVar("Topic", bound=int | str)


def name_topics(model: Model, names: Mapping[Topic, str]) -> Model:
    """A copy of the model in which these topics have these names."""
    fit = model.require_fitted()
    given = {topic_number(model, topic): str(name) for topic, name in names.items()}
    return model.with_fit(fit, [given.get(topic, name) for topic, name in enumerate(model.topic_names_)])


def merge_topics(model: Model, groups: Iterable[Iterable[int | str]]) -> Model:
    """A copy of the model in which each group is one topic, with the sum of their shares.

    It has the names that a person gave its parts, or else the largest's name. Topics are then renumbered by size.
    `merges_` has the new number of each topic as it was fitted.
    """
    if not model.is_additive:
        kind = type(model).__name__
        raise InputError(f"The topics of {kind} are directions, which do not add up. Merge those of another model.")
    fit = model.require_fitted()
    numbers = _new_numbers(model, [checks.as_list("Each group", group) for group in checks.as_list("groups", groups)])
    members = np.eye(numbers.max() + 1)[numbers].T
    weights = members * (fit.topics.shares + 1e-300)
    weights /= weights.sum(axis=1, keepdims=True)

    original = replace(fit.unmerged, token_topics=None)
    merge = Merge(original, numbers if fit.merge is None else numbers[fit.merge.numbers])
    token_topics = fit.topics.token_topics
    token_numbers = np.append(numbers, len(members)).astype(np.uint16)  # Any background stays last.
    topics = replace(
        fit.topics,
        topic_word=weights @ fit.topics.topic_word,
        shares=members @ fit.topics.shares,
        prior=original.prior and original.prior.merged(np.eye(len(members))[merge.numbers].T),
        token_topics=None if token_topics is None else token_numbers[token_topics],
        seeded={name: int(numbers[topic]) for name, topic in fit.topics.seeded.items()},
    )
    training = replace(fit.training, shares=fit.training.shares @ members.T)

    given = given_names(model)
    names = [
        " + ".join(given[part] for part in parts if part in given) or model.topic_names_[parts[0]]
        for parts in (np.flatnonzero(row).tolist() for row in members)
    ]
    return model.with_fit(replace(fit, topics=topics, merge=merge, training=training), names)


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
