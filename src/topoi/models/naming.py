"""The names that topics are given at first, and which of a model's names are a person's work."""

import hashlib
import json
from typing import TYPE_CHECKING

import numpy as np

from topoi.models import tables
from topoi.models.fit import Fit

if TYPE_CHECKING:
    from topoi.models.base import TopicModel


def first_names(fit: Fit) -> list[str]:
    """By their seed words' name, or else by their words."""
    names = tables.names(fit.topics.topic_word, fit.topics.shares, fit.vocabulary)
    for name, topic in fit.topics.seeded.items():
        names[topic] = name
    return names


def model_id(model: "TopicModel") -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.vocabulary_).encode())
    for row in model.topic_word_:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]


def suggested_names(model: "TopicModel") -> list[set[str]]:
    """For each topic, the names that it could have with no naming: by its words, its parts' words or its seeds."""
    fit = model.require_fitted()
    if fit.merge is None:
        by_words = list(enumerate(tables.names(fit.topics.topic_word, fit.topics.shares, fit.vocabulary)))
    else:
        # The merged topics give each word's overall frequency. A file of version 1 lacks the parts' shares.
        parts = fit.merge.original.topic_word
        rows = np.vstack([fit.topics.topic_word, parts]).astype(parts.dtype)
        names = tables.names(rows, np.pad(fit.topics.shares, (0, len(parts))), fit.vocabulary)
        by_words = list(zip(fit.merge.numbers, names[len(fit.topics) :], strict=True))
    suggested: list[set[str]] = [set() for _ in range(len(fit.topics))]
    for topic, name in [*by_words, *seed_names(model)]:
        suggested[topic].add(name)
    return suggested


def seed_names(model: "TopicModel") -> list[tuple[int, str]]:
    """Each seeded topic, with the name that its seed words came under."""
    return [(topic, name) for name, topic in model.require_fitted().topics.seeded.items()]


def given_names(model: "TopicModel") -> dict[int, str]:
    """The names that a person gave, by topic."""
    suggested = suggested_names(model)
    return {topic: name for topic, name in enumerate(model.topic_names_) if name not in suggested[topic]}
