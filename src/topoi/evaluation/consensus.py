"""One model from the topics that many runs agree on."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from topoi import checks
from topoi.core import inputs, training
from topoi.core.estimator import with_fit
from topoi.core.fit import Procedure
from topoi.core.inputs import AnyDocuments
from topoi.engine.job import Progress
from topoi.evaluation.resampling import refits, require_choice
from topoi.metrics import topic_similarity
from topoi.models.base import TopicModel
from topoi.models.plsa import PLSA

if TYPE_CHECKING:
    from distributed import Client

PASSES = 20
N_GROUPINGS = 30
DIMENSIONS_PER_TOPIC = 6


def agreed_fit(
    model: TopicModel, documents: AnyDocuments, n_runs: int, *, progress: Progress, client: "Client | None" = None
) -> TopicModel:
    """A new model with the same settings. `topoi.consensus` also takes over a person's work."""
    require_choice(model, "A consensus fit")
    checks.require(
        not (model.seed_words or model.labels),
        "Seed words and labels choose the start, as a consensus does. Use one.",
    )
    corpus = inputs.as_corpus(documents)
    n_runs = checks.whole_number("n_runs", n_runs, 2)
    training.check_options(model)
    earlier = model.fit_.procedure if hasattr(model, "fit_") else Procedure()
    n_topics = training.given_n_topics(model)
    if n_topics is None:  # It is chosen once, from all the documents, so that every run has as many.
        choice = training.choice_for(model, corpus, progress)
        n_topics = choice["n_topics"]
        earlier = Procedure(choice=choice)
    elif earlier.choice is not None and earlier.choice["n_topics"] != n_topics:
        earlier = Procedure()
    training.require_room(model, corpus, n_topics)
    result = clone(model).set_params(n_topics=n_topics)
    n_pooled = n_runs * n_topics
    checks.enough_memory(
        n_pooled * (16.0 * len(corpus.vocabulary) + 32.0 * n_pooled), "This consensus", "Use fewer runs."
    )
    quick = PLSA(n_topics, max_iter=PASSES, tol=None, random_state=model.random_state, n_jobs=model.n_jobs)
    fits = refits(quick, corpus, n_runs, progress, client)
    runs = [(fit.topic_word_.astype(np.float32), fit.topic_shares_) for fit in fits]
    pool = np.concatenate([topic_word for topic_word, _ in runs])
    marks = np.concatenate([topic_similarity.marks(*run).astype(np.float32) for run in runs])
    result.fit(
        corpus,
        start=_group_means(pool, marks, n_topics),
        progress=progress,
        client=client if result.is_distributable else None,
    )
    description = f"consensus(n_runs={n_runs}), or --consensus"
    if earlier.description and not earlier.consensus_runs:
        description = f"{earlier.description}; then {description}"
    return with_fit(result, replace(result.fit_, procedure=Procedure(description, earlier.choice, n_runs)))


def _group_means(pool: np.ndarray, marks: np.ndarray, n_topics: int) -> np.ndarray:
    """The means of the best grouping of topics by the words that mark them out."""
    from sklearn.cluster import KMeans  # Slow to import, and seldom needed.

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # That some topics are equal.
        values, axes = np.linalg.eigh(marks @ marks.T)
        points = (axes * np.sqrt(np.abs(values)))[:, -DIMENSIONS_PER_TOPIC * n_topics :]
        groups = KMeans(n_topics, n_init=N_GROUPINGS, random_state=0).fit_predict(points)
    return np.array([pool[groups == group].sum(axis=0) + 1e-12 for group in range(n_topics)])
