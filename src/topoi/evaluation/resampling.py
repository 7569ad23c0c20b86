"""Fitting a model again, under other seeds and on parts of a corpus."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from topoi.core.training import seed_of
from topoi.corpus.corpus import Corpus
from topoi.engine.job import Progress, silent
from topoi.engine.tasks import run_all
from topoi.errors import InputError
from topoi.models.base import TopicModel

if TYPE_CHECKING:
    from distributed import Client

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 200_000  # Words.
MOST_OF_DOCUMENTS = 0.8


def plain_fit(model: TopicModel, corpus: Corpus, *, progress: Progress) -> TopicModel:
    return model.fit(corpus, progress=progress)


def refits(
    model: TopicModel,
    corpus: Corpus,
    n_runs: int,
    progress: Progress,
    client: "Client | None",
    fit: Callable[..., TopicModel] = plain_fit,
) -> Iterator[TopicModel]:
    """Copies of the model, each fitted to most of the documents, under a seed that follows from the run's number."""
    unfitted = clone(model).set_params(random_state=seed_of(model.random_state))
    if client is not None:  # Workers need only the counts, and each fits a model of its own on one core.
        corpus, progress = replace(corpus, texts=None, ordered=None, folder=None), silent
        unfitted.set_params(n_jobs=1)
    return run_all(partial(_refit, fit, unfitted, corpus, progress), range(n_runs), client=client)


def _refit(
    fit: Callable[..., TopicModel], model: TopicModel, corpus: Corpus, progress: Progress, run: int
) -> TopicModel:
    seed = int(np.random.default_rng([seed_of(model.random_state), run]).integers(2**32))
    copy = clone(model).set_params(random_state=seed)
    rows = _subsample(corpus, seed)
    if isinstance(model.embeddings, np.ndarray):
        copy.set_params(embeddings=model.embeddings[rows])
    elif not model.embeddings:  # Only an encoder needs the text.
        corpus = replace(corpus, texts=None, ordered=None)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `converged_` tells.
        return fit(copy, corpus.select(rows), progress=lambda stage, n: progress(f"Run {run + 1}: {stage.lower()}", n))


def _subsample(corpus: Corpus, seed: int) -> np.ndarray:
    """A mask of the rows of most documents. Passages and copies go with their document."""
    sources = corpus.source_numbers
    firsts = np.unique(sources, return_index=True)[1]
    units = pd.factorize(np.add.reduceat(corpus.document_hashes, firsts))[0][sources]
    draws = np.random.default_rng(seed).random(units.max() + 1)
    draws[units[corpus.lengths.argmax()]] = 0  # So that the sample has words.
    is_wanted = draws < min(MOST_OF_DOCUMENTS, draws.max() or 1)  # Of two or more, one at least is left out.
    return is_wanted[units]


def require_choice(model: TopicModel, purpose: str) -> None:
    if not model.has_n_topics or not model.is_additive:
        raise InputError(f"{purpose} does not apply to {type(model).__name__}. Use a model such as LDA.")


def split(corpus: Corpus, seed: int, most_words: float = np.inf) -> tuple[Corpus, Corpus]:
    """Documents to train on and to hold out. The passages of one document stay together."""
    sizes = np.bincount(corpus.source_numbers, corpus.lengths)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    if len(order) < 2:
        raise InputError("Holding documents out needs at least two with words. Give more.")
    before = np.cumsum(sizes[order]) - sizes[order]
    words_held = min(HELD_OUT_SHARE * min(sizes.sum(), most_words), MOST_HELD_OUT)
    n_held = min(int(np.searchsorted(before, words_held)), len(order) - 1)
    n_used = max(int(np.searchsorted(before, before[n_held] + most_words)), n_held + 1)
    train, test = (np.isin(corpus.source_numbers, sources) for sources in (order[n_held:n_used], order[:n_held]))
    return corpus.select(train), corpus.select(test)
