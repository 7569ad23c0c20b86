"""Which names of a model's topics are a person's work."""

import hashlib
import json

import numpy as np

from topoi.models import seeds, tables
from topoi.models.base import TopicModel


def model_id(model: TopicModel) -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.vocabulary_).encode())
    for row in model.components_:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]


def suggested_names(model: TopicModel) -> list[set[str]]:
    """For each topic, the names that it could have with no naming: by its words, its parts' words or its seeds."""
    parts = model.unmerged().topic_word_
    topic_of_part = getattr(model, "merges_", range(len(parts)))
    if hasattr(model, "merges_"):
        # The parts' shares are not kept. The merged topics give the same overall frequency of each word.
        rows = np.vstack([model.topic_word_, parts]).astype(parts.dtype)
        shares = np.pad(model.topic_shares_, (0, len(parts)))
        names = tables.names(rows, shares, model.vocabulary_)[model.n_topics_ :]
    else:
        names = tables.names(parts, model.topic_shares_, model.vocabulary_)
    suggested: list[set[str]] = [set() for _ in range(model.n_topics_)]
    for topic, name in [*zip(topic_of_part, names, strict=True), *seed_names(model)]:
        suggested[topic].add(name)
    return suggested


def seed_names(model: TopicModel) -> list[tuple[int, str]]:
    """Each seeded topic, with the name that its seed words came under."""
    names = seeds.by_name(getattr(model, "seed_words", None))
    return [(int(topic), name) for topic, name in zip(getattr(model, "seeded_topics_", []), names, strict=False)]


def given_names(model: TopicModel) -> dict[int, str]:
    """The names that a person gave, by topic."""
    suggested = suggested_names(model)
    return {topic: name for topic, name in enumerate(model.topic_names_) if name not in suggested[topic]}
