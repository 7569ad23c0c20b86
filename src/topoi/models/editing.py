"""Naming and merging the topics of a fitted model."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import coo_matrix, csgraph
from scipy.special import logsumexp

from topoi import checks
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.models.lsa import LSA
from topoi.models.naming import given_names

Model = TypeVar("Model", bound=TopicModel)

N_DRAWS = 20_000


def name_topics(model: Model, names: Mapping[Any, str]) -> Model:
    """A copy of the model in which these topics have these names."""
    named = copy.copy(model)
    given = {topic_number(model, topic): str(name) for topic, name in names.items()}
    named.topic_names_ = [given.get(topic, name) for topic, name in enumerate(model.topic_names_)]
    return named


def merge_topics(model: Model, groups: Iterable[Iterable[int | str]]) -> Model:
    """A copy of the model in which each group is one topic, with the sum of their shares.

    It has the names that a person gave its parts, or else the largest's name. Topics are then renumbered by size.
    `merges_` has the new number of each topic as it was fitted.
    """
    if isinstance(model, LSA):
        raise InputError("The topics of LSA are directions, which do not add up. Merge those of another model.")
    numbers = _new_numbers(model, [checks.as_list("Each group", group) for group in checks.as_list("groups", groups)])
    sums = np.eye(numbers.max() + 1)[numbers].T
    means = sums * (model.topic_shares_ + 1e-300)
    means /= means.sum(axis=1, keepdims=True)
    old, merged = vars(model), copy.copy(model)
    rules: dict[str, Any] = {
        "topic_word_": lambda value: means @ value,
        "mean_": lambda _: _merged_log_shares(model, numbers).mean(axis=0),
        "covariance_": lambda _: np.atleast_2d(np.cov(_merged_log_shares(model, numbers).T)),
        "alpha_": lambda value: sums @ value,
        "weights_": lambda value: sums @ value,
    }
    for name in rules.keys() & old.keys():
        merged.__dict__.setdefault(f"unmerged_{name}", old[name])
        setattr(merged, name, rules[name](old[name]))
    for name in {"token_topics_", "seeded_topics_"} & old.keys():
        setattr(merged, name, numbers.astype(old[name].dtype)[old[name]])
    merged.merges_ = numbers[old.get("merges_", slice(None))]
    merged.topic_shares_, merged.doc_topic_ = sums @ model.topic_shares_, model.doc_topic_ @ sums.T
    given = given_names(model)
    merged.topic_names_ = [
        " + ".join(given[part] for part in parts if part in given) or model.topic_names_[parts[0]]
        for parts in (np.flatnonzero(row).tolist() for row in sums)
    ]
    return merged


def topic_number(model: TopicModel, topic: Any) -> int:
    """A topic's number, given that or its name."""
    if isinstance(topic, int | np.integer) and 0 <= topic < model.n_topics_:
        return int(topic)
    if model.n_topics_ and isinstance(topic, str) and topic in model.topic_names_:
        return model.topic_names_.index(topic)
    raise InputError(f"There is no topic {topic!r}. Give a name, or a number from 0 to {model.n_topics_ - 1}.")


def _merged_log_shares(model: TopicModel, numbers: np.ndarray) -> np.ndarray:
    """Draws from CTM's prior. A sum of shares is not log-normal, so its moments have no closed form."""
    fitted, numbers = model.unmerged(), numbers[getattr(model, "merges_", slice(None))]
    logs = np.random.default_rng(0).multivariate_normal(fitted.mean_, fitted.covariance_, N_DRAWS, method="cholesky")
    return np.column_stack([logsumexp(logs[:, numbers == topic], axis=1) for topic in range(numbers.max() + 1)])


def _new_numbers(model: TopicModel, groups: list[list[Any]]) -> np.ndarray:
    links = np.array([[topic_number(model, t) for t in (group[0], other)] for group in groups for other in group], int)
    graph = coo_matrix((np.ones(len(links)), tuple(links.reshape(-1, 2).T)), (model.n_topics_, model.n_topics_))
    components = csgraph.connected_components(graph, directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(components, model.topic_shares_), kind="stable"))[components]
