"""The names that topics are given at first, and which of a model's names are a person's work."""

import hashlib
import json
from typing import TYPE_CHECKING

from topoi.corpus.corpus import Corpus
from topoi.models import key_phrases, tables
from topoi.models.edits import Proposal
from topoi.models.fit import Topics

if TYPE_CHECKING:
    from topoi.models.base import TopicModel


def first_names(topics: Topics, corpus: Corpus) -> list[str]:
    """By their label or their seed words' name, or else by key phrases or, with no text, by three words."""
    if corpus.texts is None or corpus.ordered is None:
        names = tables.names(topics.topic_word, topics.shares, corpus.vocabulary)
    else:
        names = key_phrases.names(topics.topic_word, topics.shares, corpus.ordered, corpus.texts, topics.seeded)
    for name, topic in topics.seeded.items():
        names[topic] = name
    return names


def model_id(model: "TopicModel") -> str:
    """A short digest of the topics and the vocabulary. Naming does not change it."""
    digest = hashlib.sha256(json.dumps(model.vocabulary_).encode())
    for row in model.topic_word_:
        digest.update(row.astype("<f8"))
    return digest.hexdigest()[:16]


def suggested_names(model: "TopicModel") -> list[set[str]]:
    """For each topic, the names that it has had with no naming: by its words, its parts' words or its seeds."""
    return [set(note.suggested) for note in model.require_fitted().notes]


def seed_names(model: "TopicModel") -> list[tuple[int, str]]:
    """Each seeded topic, with the name that its seed words came under."""
    return [(topic, name) for name, topic in model.require_fitted().topics.seeded.items()]


def given_names(model: "TopicModel") -> dict[int, str]:
    """The names that a person gave, by topic."""
    suggested = suggested_names(model)
    return {topic: name for topic, name in enumerate(model.topic_names_) if name not in suggested[topic]}


def unnamed_topics(model: "TopicModel") -> list[int]:
    """Those in use that no person, label or codebook has named."""
    named = {*given_names(model), *(topic for topic, _ in seed_names(model))}
    return [topic for topic, note in enumerate(model.fit_.notes) if topic not in named and not note.is_junk]


def proposals(model: "TopicModel") -> dict[int, Proposal]:
    """What a language model wrote, for each topic that still has the name it gave."""
    written = (note.proposal for note in model.require_fitted().notes)
    return {topic: own for topic, own in enumerate(written) if own and own.name == model.topic_names_[topic]}
