"""Fitting a model again, under other seeds and on parts of a corpus."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from topoi.corpus.corpus import Corpus
from topoi.errors import InputError
from topoi.inference.job import Progress
from topoi.models.base import TopicModel, seed_of

HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 200_000  # The latter in words.
ROUGH_PASSES = 120


def refit(
    model: TopicModel, corpus: Corpus, run: int, progress: Progress, start: Any = None, **settings: Any
) -> TopicModel:
    """A copy of the model, fitted under a seed that follows from its own and from `run`."""
    if hasattr(model, "topic_word_") and "n_topics" in model.get_params():
        settings = {"n_topics": model.unmerged().n_topics_} | settings
    seed = np.random.default_rng([getattr(model, "seed_", seed_of(model.random_state)), run]).integers(2**32)
    copy = clone(model).set_params(random_state=int(seed), **settings)
    return copy.fit(corpus, start=start, progress=lambda stage, n: progress(f"Run {run + 1}: {stage.lower()}", n))


def rough_fit(model: TopicModel, corpus: Corpus, run: int, progress: Progress, **settings: Any) -> TopicModel:
    """A fit that stops once the topics have taken shape."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return refit(model, corpus, run, progress, max_iter=min(model.max_iter, ROUGH_PASSES), **settings)


def require_choice(model: TopicModel, purpose: str) -> None:
    if "n_topics" not in model.get_params() or type(model).__name__ == "LSA":
        raise InputError(f"{purpose} does not apply to {type(model).__name__}. Use a model such as LDA.")


def split(corpus: Corpus, seed: int, most_words: float = np.inf) -> tuple[Corpus, Corpus]:
    """Documents to train on and to hold out. The passages of one document stay together."""
    sizes = np.bincount(corpus.source_numbers, corpus.lengths)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    if len(order) < 2:
        raise InputError("Holding documents out needs at least two with words. Give more.")
    before = np.cumsum(sizes[order]) - sizes[order]
    n_held = min(np.searchsorted(before, min(HELD_OUT_SHARE * sizes.sum(), MOST_HELD_OUT)), len(order) - 1)
    n_used = max(np.searchsorted(before, before[n_held] + most_words), n_held + 1)
    train, test = (np.isin(corpus.source_numbers, sources) for sources in (order[n_held:n_used], order[:n_held]))
    return corpus.select(train), corpus.select(test)
