"""The fit in a model file of version 1, which lists a model's attributes by name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from topoi.core.decisions.notes import Name, Note
from topoi.core.fit import Edited, Fit, Procedure
from topoi.core.merges_and_splits import Merge
from topoi.core.shares import Scored
from topoi.core.topics import Prior, Topics
from topoi.naming import word_ranking
from topoi.storage.values import storable_class
from topoi.text.recipe import Recipe

Attributes = Mapping[str, Any]  # Arrays, and whatever JSON holds.

PARAMETERS = (
    "beta",
    "log_likelihood",
    "mu",
    "n_documents_seen",
    "n_updates",
    "posterior",
    "singular_values",
    "source_topics",
    "word_counts",
    "word_topic_counts",
    "word_weights",
)


def fit_of(stored: Attributes, recipe: Recipe | None, settings: Attributes) -> Fit:
    topics = _topics(stored, settings)
    edited = None
    if "merges_" in stored:
        numbers = stored["merges_"]
        earlier = {name.removeprefix("unmerged_"): stored[name] for name in stored if name.startswith("unmerged_")}
        # The parts' own shares were not kept, so each gets an even part of their sum.
        shares = (topics.shares / np.bincount(numbers))[numbers]
        original = replace(_topics({**stored, **earlier}, settings), shares=shares, token_topics=None, seeded={})
        edited = Edited(original, [Merge(numbers)])
        if original.prior and "covariance_" in stored:  # The one that was stored is wrong.
            topics = replace(topics, prior=original.prior.merged(np.eye(len(topics))[numbers].T))
    description = stored.get("procedure_")
    runs = re.search(r"consensus\(n_runs=(\d+)\)", description or "")
    return Fit(
        topics=topics,
        edited=edited,
        notes=_notes(topics, edited, stored["vocabulary_"], stored["topic_names_"]),
        reading=None,
        recipe=recipe,
        vocabulary=stored["vocabulary_"],
        too_common=[],
        features=None,
        training=Scored(
            stored["ids_"], stored["statuses_"], stored["n_words_"], stored["doc_topic_"], stored["sources_"]
        ),
        fingerprint=stored["fingerprint_"],
        n_tokens=float(stored["n_words_"].sum()),
        document_hashes=None,
        familiarity=None,
        cleaning=stored["cleaning_"],
        seed=stored["seed_"],
        trace=stored["trace_"],
        converged=stored["converged_"],
        procedure=Procedure(description, stored.get("choice_"), int(runs[1]) if runs else None),
    )


def _notes(topics: Topics, edited: Edited | None, vocabulary: list[str], given: list[str]) -> list[Note]:
    """The names that topoi gave were not marked, so they are found again."""
    if edited is None:
        named = list(enumerate(word_ranking.names(topics.topic_word, topics.shares, vocabulary)))
    else:
        # The merged topics give each word's overall frequency, since the parts' shares were not kept.
        parts = edited.original.topic_word
        rows = np.vstack([topics.topic_word, parts]).astype(parts.dtype)
        names = word_ranking.names(rows, np.pad(topics.shares, (0, len(parts))), vocabulary)
        named = list(zip(edited.numbers, names[len(topics) :], strict=True))
    notes = []
    for topic, name in enumerate(given):
        offered = [suggested for number, suggested in named if number == topic]
        is_merged = edited is not None and len(offered) > 1
        notes.append(Note(Name(name, "suggested" if name in offered else "person"), offered, is_reshaped=is_merged))
    return notes


def _topics(stored: Attributes, settings: Attributes) -> Topics:
    seeded = zip(settings.get("seed_words") or (), stored.get("seeded_topics_", ()), strict=True)
    topics = Topics(
        stored["topic_word_"],
        stored["topic_shares_"],
        _prior(stored),
        token_topics=stored.get("token_topics_"),
        seeded={name: int(topic) for name, topic in seeded},
    )
    return topics.having(**{name: stored[f"{name}_"] for name in PARAMETERS if f"{name}_" in stored})


def _prior(stored: Attributes) -> Prior | None:
    if "alpha_" in stored:
        return storable_class("Dirichlet")(stored["alpha_"])
    if "covariance_" in stored:
        return storable_class("LogisticNormal")(stored["mean_"], stored["covariance_"])
    return storable_class("Categorical")(stored["weights_"]) if "weights_" in stored else None
