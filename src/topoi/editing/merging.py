"""Merging the topics of a fitted model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from topoi import checks
from topoi.core import topic_names
from topoi.core.decisions.codes import renumbered
from topoi.core.decisions.edit_log import MergeTopics
from topoi.core.decisions.notes import merged
from topoi.core.estimator import require_model, with_fit
from topoi.core.merges_and_splits import Merge
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.models.base import Model, TopicModel


def merge_topics(model: Model, groups: Iterable[Iterable[int | str]]) -> Model:
    """Merge topics that are about the same thing. Nothing is fitted again.

    A document's share of a merged topic is the sum of its shares of the parts. The merged topic has the names that you
    gave its parts, or else a language model's name for the largest, or else a new suggested name. It is set aside only
    if all its parts were.

    Args:
        model: A fitted model of any kind but LSA. It is not changed.
        groups: Lists of topics, by number or name. Each list becomes one topic, and so do lists that share a topic.

    Returns:
        A new model, whose topics are renumbered by size. Its `merges_` has the new number of each topic as it was
        fitted.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> model = topoi.name_topics(model, {0: "A", 1: "B", 2: "C"})
        >>> merged = topoi.merge_topics(model, [["B", "C"]])
        >>> sorted(merged.topic_names_)
        ['A', 'B + C']
    """
    require_additive(model, "Merge")
    fit = model.fit_
    listed = [checks.as_list("Each group, as in [[1, 2]],", group) for group in checks.as_list("groups", groups)]
    numbers = _new_numbers(model, listed)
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
    chooser = fit.name_chooser
    # A file of version 2 has none. Its merges keep a part's name, as those in its history did.
    lacks_phrases = fit.recipe is not None and not any(note.phrases for note in fit.notes)
    notes = []
    for group in parts:
        largest_first = sorted(group, key=lambda part: -fit.topics.shares[part])
        others = (note for topic, note in enumerate(fit.notes) if topic not in group)
        note = merged([fit.notes[part] for part in largest_first], others)
        if len(group) > 1 and not lacks_phrases:
            note = replace(note, phrases=chooser.pooled(largest_first))
        elif note.name.is_pending:
            leading = max((fit.notes[part].name for part in largest_first), key=lambda name: bool(name.within))
            note = note.named(replace(note.name, text=leading.text))
        notes.append(note)
    into = [number for number, group in enumerate(parts) if len(group) > 1]
    fit = replace(
        fit,
        topics=topics,
        edited=fit.after(Merge(numbers)),
        notes=notes,
        training=training,
        record=[*fit.record, MergeTopics([parts[number] for number in into], into)],
        changes=None,
        themes=fit.themes and fit.themes.merged(weights),
    )
    fit = topic_names.with_suggestions(fit, chooser, parts)
    return with_fit(model, fit.with_codes(renumbered(fit.codes, numbers)))


def require_additive(model: TopicModel, verb: str) -> None:
    require_model(model)
    if not model.is_additive:
        kind = type(model).__name__
        raise InputError(f"The topics of {kind} are directions, which do not add up. {verb} those of another model.")


def _new_numbers(model: TopicModel, groups: list[list[int | str]]) -> np.ndarray:
    pairs = [(topic_number(model, group[0]), topic_number(model, other)) for group in groups for other in group]
    firsts, others = np.array(pairs, int).reshape(-1, 2).T
    graph = coo_matrix((np.ones(len(pairs)), (firsts, others)), (model.n_topics_, model.n_topics_))
    _, components = csgraph.connected_components(graph, directed=False)
    by_size = np.argsort(-np.bincount(components, model.topic_shares_), kind="stable")
    return np.argsort(by_size)[components]
