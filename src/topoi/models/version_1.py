"""The fit in a model file of version 1, which lists a model's attributes by name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from topoi.models.fit import Fit, Merge, Procedure, Scored, Topics
from topoi.models.priors import Categorical, Dirichlet, LogisticNormal, Prior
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


def fit_of(stored: Attributes, recipe: Recipe | None, settings: Attributes) -> tuple[Fit, list[str]]:
    """The fit, and the names of its topics."""
    topics = _topics(stored, settings)
    merge = None
    if "merges_" in stored:
        numbers = stored["merges_"]
        earlier = {name.removeprefix("unmerged_"): stored[name] for name in stored if name.startswith("unmerged_")}
        # The parts' own shares were not kept, so each gets an even part of their sum.
        shares = (topics.shares / np.bincount(numbers))[numbers]
        original = replace(_topics({**stored, **earlier}, settings), shares=shares, token_topics=None, seeded={})
        merge = Merge(original, numbers)
        if isinstance(original.prior, LogisticNormal):  # The one that was stored is wrong.
            topics = replace(topics, prior=original.prior.merged(np.eye(len(topics))[numbers].T))
    description = stored.get("procedure_")
    runs = re.search(r"consensus\(n_runs=(\d+)\)", description or "")
    fit = Fit(
        topics=topics,
        merge=merge,
        reading=None,
        recipe=recipe,
        vocabulary=stored["vocabulary_"],
        features=None,
        training=Scored(
            stored["ids_"], stored["statuses_"], stored["n_words_"], stored["doc_topic_"], stored["sources_"]
        ),
        fingerprint=stored["fingerprint_"],
        document_hashes=None,
        cleaning=stored["cleaning_"],
        seed=stored["seed_"],
        trace=stored["trace_"],
        converged=stored["converged_"],
        procedure=Procedure(description, stored.get("choice_"), int(runs[1]) if runs else None),
    )
    return fit, stored["topic_names_"]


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
        return Dirichlet(stored["alpha_"])
    if "covariance_" in stored:
        return LogisticNormal(stored["mean_"], stored["covariance_"])
    return Categorical(stored["weights_"]) if "weights_" in stored else None
