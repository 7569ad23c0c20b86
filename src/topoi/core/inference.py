"""The shares of documents under a fitted model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.core import word_groups
from topoi.core.estimator import Estimator, threads_of
from topoi.core.fit import Fit
from topoi.core.shares import Scored, Shares
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.job import Progress, silent
from topoi.metrics import held_out, novelty
from topoi.metrics.ranking import as_distributions
from topoi.storage.scratch import Scratch
from topoi.text.vocabulary.lookup import Columns

CELLS_AT_ONCE = 4_000_000

# Worked out once for a fit, but not kept on it, since it is saved and sent to other processes.
_COLUMNS: WeakKeyDictionary[Fit, Columns] = WeakKeyDictionary()
_SCORERS: WeakKeyDictionary[Fit, "_Scorer"] = WeakKeyDictionary()


class _Scorer:
    """What new documents need of a whole vocabulary."""

    def __init__(self, model: Estimator, settings: Mapping[str, object]) -> None:
        self.settings = settings
        self._topics = model.fit_.unedited.with_background()
        self._n_tokens = model.fit_.n_tokens
        self._threads = threads_of(model)
        self._as_probabilities = np.asarray if model.is_probabilistic else as_distributions
        # A copy with no fit, since this must not keep that alive.
        unfitted = object.__new__(type(model))
        unfitted.__dict__.update(settings)
        self.infer = unfitted._inference(self._topics, self._threads)

    def gains(self, counts: sparse.csr_matrix, shares: np.ndarray) -> np.ndarray:
        return self._gains(counts, self._as_probabilities(shares))

    @cached_property
    def _gains(self) -> novelty.Gains:
        topic_word = self._as_probabilities(self._topics.topic_word)
        return novelty.Gains(topic_word, self._topics.shares * self._n_tokens, self._threads)


def columns_of(fit: Fit) -> Columns:
    if fit not in _COLUMNS:
        _COLUMNS[fit] = Columns(fit.vocabulary, fit.recipe)
    return _COLUMNS[fit]


def scored(model: Estimator, corpus: Corpus) -> Scored:
    """A corpus in the model's vocabulary, with its shares, codes and novelty."""
    return model.fit_.scored(corpus, shares_in(model, corpus, with_gains=True))


def recalled(model: Estimator, corpus: Corpus) -> Scored:
    """The same for a corpus in the model's vocabulary, with no inference if it is the training corpus."""
    fit = model.fit_
    if not fit.is_of(corpus) or corpus.embeddings is not None:
        return scored(model, corpus)
    codes = fit.codes_in(corpus, Shares(fit.training.shares)).topics() if fit.codes else None
    return replace(fit.training, codes=codes)


def shares_in(model: Estimator, corpus: Corpus, with_gains: bool = False) -> Shares:
    """For a corpus in the model's vocabulary. Novelty needs the gains."""
    return shares_of(model, corpus.counts, corpus.metadata, corpus.folder, embeddings_of(model, corpus), with_gains)


def shares_of(
    model: Estimator,
    counts: sparse.csr_matrix,
    metadata: pd.DataFrame,
    folder: Path | None = None,
    embeddings: np.ndarray | None = None,
    with_gains: bool = False,
) -> Shares:
    """The shares for counts of the model's words. With a folder, they are kept on the disk there."""
    fit = model.fit_
    shape = (counts.shape[0], len(fit.topics))
    checks.enough_memory(0 if folder else 8.0 * shape[0] * shape[1], "This batch", "Give it in smaller parts.")
    of_topics = Scratch(folder).zeros(shape, fit.topics.topic_word.dtype)
    of_background = None if fit.topics.background is None else np.zeros(shape[0])
    gains = np.zeros((shape[0], 2)) if with_gains else None
    closeness = None if embeddings is None else np.zeros(shape[0])
    with threads_of(model):
        scorer = _scorer(model)
        for rows, part in matrices.parts_of(counts, CELLS_AT_ONCE // (len(fit.unedited) + 1)):
            features = None if fit.features is None else fit.features.of(part, metadata.iloc[rows])
            batch = Batch(part, features, None if embeddings is None else embeddings[rows])
            if fit.embedder and closeness is not None and batch.embeddings is not None:
                closeness[rows] = fit.embedder.closeness(batch.embeddings)
            shares = scorer.infer(batch)
            if gains is not None:
                gains[rows] = scorer.gains(part, shares)
            if of_background is not None:
                shares, of_background[rows], *_ = Shares.apart(shares)
            of_topics[rows] = fit.as_edited(shares, batch)
    return Shares(of_topics, of_background, gains, closeness)


def embeddings_of(model: Estimator, corpus: Corpus, progress: Progress = silent) -> np.ndarray | None:
    """For a corpus in the model's vocabulary."""
    fit = model.fit_
    embedder = fit.embedder
    if embedder is None:
        return None
    if embedder.given is not None and corpus.embeddings is None and fit.training.digests is None:
        return embedder.given_at(fit.rows_by_id(corpus))
    with threads_of(model) as threads:
        return embedder.of(corpus, threads, progress)


def predict_words(
    model: Estimator, shown: sparse.csr_matrix, hidden: sparse.csr_matrix, metadata: pd.DataFrame
) -> np.ndarray:
    """For each entry of `hidden`, the probability of its word given the words shown of its document."""
    if (own := model._word_probabilities(shown, hidden)) is not None:
        return own
    fit = model.fit_
    shares = shares_of(model, shown, metadata).whole()
    topic_word = fit.topics.with_background().topic_word
    by_group = words_by_group(model)
    if by_group is None or fit.features is None:
        return held_out.word_probabilities(shares, topic_word, hidden)
    batch = Batch(hidden, fit.features.of(hidden, metadata))
    return word_groups.word_probabilities(shares, by_group, topic_word, batch)


def words_by_group(model: Estimator) -> np.ndarray | None:
    """Groups or periods x topics x words, if a topic's words depend on those."""
    fit = model.fit_
    groups = model._word_groups
    return groups.as_edited(fit) if groups and fit.features and groups.words in fit.topics.parameters else None


def _scorer(model: Estimator) -> _Scorer:
    """A new one if any of the model's settings has been replaced since the last."""
    settings = {name: value for name, value in vars(model).items() if not name.endswith("_")}
    scorer = _SCORERS.get(model.fit_)
    if scorer is None or any(scorer.settings.get(name) is not value for name, value in settings.items()):
        scorer = _SCORERS[model.fit_] = _Scorer(model, settings)
    return scorer
