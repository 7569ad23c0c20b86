"""What every model shares: its inputs, its tables and its file."""

import logging
import secrets
import warnings
from os import PathLike
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import exceptions
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.errors import InputError, TopoiError
from topoi.inference.progress import Progress, silent
from topoi.inference.threads import Threads
from topoi.models import inputs, model_file, tables

logger = logging.getLogger(__name__)


class NotFittedError(TopoiError, exceptions.NotFittedError):
    """A result was asked of a model before `fit`."""


class TopicModel(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from documents to topic shares.

    A model supplies `_check_settings`, `_fit` and `_transform`.
    """

    random_state: Any
    n_jobs: int | None
    topic_word_: np.ndarray
    topic_shares_: np.ndarray
    seed_: int
    n_iter_: int
    converged_: bool

    def fit(self, X: Any, y: object = None, *, progress: Progress = silent) -> Self:
        """Learn topics from a Corpus, raw strings, lists of words or a matrix of counts.

        `progress(stage, n_done)` is called after each pass over the corpus.
        """
        self._check_settings()
        seed, n_threads = _seed(self.random_state), self._n_threads()
        corpus = inputs.as_corpus(X)
        inputs.require_words(corpus)
        # Fitted on a copy, so that a failure or Ctrl-C leaves an earlier fit whole.
        model = type(self)(**self.get_params())
        model.seed_ = seed
        with Threads(n_threads) as threads:
            model._fit(corpus, threads, progress)
        model._describe(corpus)
        self.__dict__.update(vars(model))
        if getattr(self, "tol", None) is not None and not self.converged_:
            message = f"The fit reached max_iter={self.n_iter_} before it converged. Raise it for better topics."
            warnings.warn(message, exceptions.ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each document's topic shares. They are the same alone and in any batch."""
        batch, shares = self._apply(X)
        if batch.sources is None or getattr(X, "sources", None) is not None:
            return shares
        return tables.roll_up(batch.sources, batch.statuses, batch.n_words, shares)[-1]

    def fit_transform(self, X: Any, y: object = None, *, progress: Progress = silent) -> np.ndarray:
        return self.fit(X, progress=progress).doc_topic_.copy()

    def topics(self, n_words: int = 10) -> pd.DataFrame:
        """A row for each topic: its name, share of the corpus's words, commonest words and flags."""
        self.require_fitted()
        words = tables.top_words(self.topic_word_, self.vocabulary_, checks.whole_number("n_words", n_words, 1))
        return tables.topics(self.topic_names_, self.topic_shares_, words, self.n_words_.sum())

    def documents(self, new: Any = None) -> pd.DataFrame:
        """A row for each training document, or for each of `new`: id, status, length and shares."""
        ids, sources, *columns = self._rows(new)
        return (
            tables.documents(ids, *columns) if sources is None else tables.documents(*tables.roll_up(sources, *columns))
        )

    def passages(self, new: Any = None) -> pd.DataFrame:
        """Like `documents`, with a row for each passage and the id of its source."""
        ids, sources, *columns = self._rows(new)
        if sources is None:
            raise InputError("These documents were not cut into passages. Use Recipe(passage_words=...) for that.")
        table = tables.documents(ids, *columns)
        table.insert(1, "source", sources)
        return table

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, which `topoi.load` opens."""
        self.require_fitted()
        model_file.save(self, Path(path).expanduser())

    @property
    def components_(self) -> np.ndarray:
        self.require_fitted()
        return self.topic_word_

    @property
    def n_topics_(self) -> int:
        return int(self.components_.shape[0])

    @property
    def n_features_in_(self) -> int:
        return int(self.components_.shape[1])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(tables.topic_columns(self.n_topics_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's only way to say "whole numbers".
        return tags

    def _check_settings(self) -> None:
        raise NotImplementedError

    def _fit(self, corpus: Corpus, threads: Threads, progress: Progress) -> None:
        """Set `topic_word_` and `topic_shares_`, largest topic first, and the model's own attributes."""
        raise NotImplementedError

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        raise NotImplementedError

    def _describe(self, corpus: Corpus) -> None:
        """Set what follows from the topics and the training corpus."""
        batch = inputs.Batch(corpus.counts, corpus.ids, corpus.statuses, corpus.sources)
        with Threads(self._n_threads()) as threads:
            self.doc_topic_ = self._transform(corpus.counts, threads)
        self.vocabulary_, self.recipe_ = list(corpus.vocabulary), corpus.recipe
        self.ids_, self.sources_ = list(batch.ids), batch.sources
        self.statuses_, self.n_words_ = list(batch.statuses), batch.n_words
        self.topic_names_ = [" / ".join(words) for words in tables.top_words(self.topic_word_, self.vocabulary_, 3)]

    def _rows(self, new: Any) -> tuple[Any, ...]:
        self.require_fitted()
        if new is None:
            return self.ids_, self.sources_, self.statuses_, self.n_words_, self.doc_topic_
        batch, shares = self._apply(new)
        return batch.ids, batch.sources, batch.statuses, batch.n_words, shares

    def _apply(self, documents: Any) -> tuple[inputs.Batch, np.ndarray]:
        self.require_fitted()
        batch = inputs.new_batch(documents, self.vocabulary_, self.recipe_, type(self).__name__)
        checks.enough_memory(24.0 * len(batch.ids) * self.n_topics_, "This batch", "Give it in smaller parts.")
        with Threads(self._n_threads()) as threads:
            return batch, self._transform(batch.counts, threads)

    def require_fitted(self) -> None:
        if not hasattr(self, "topic_word_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _n_threads(self) -> int:
        n_jobs = -1 if self.n_jobs is None else self.n_jobs
        if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
            raise InputError(f"n_jobs must be a number of threads, or None for every core; got {n_jobs!r}.")
        return int(n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs))


def choose_n_topics(n_topics: Any, corpus: Corpus) -> int:
    """The number asked for, or else one that grows slowly with the text and stays few enough to read."""
    if n_topics is not None:
        return int(n_topics)
    chosen = min(max(round(0.6 * float(corpus.counts.sum()) ** 0.25), 2), 50, max(len(corpus), 2))
    logger.info("Using %d topics, by a rule of thumb for this much text. Set -k (n_topics) for another number.", chosen)
    return int(chosen)


def _seed(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return checks.whole_number("random_state", random_state, 0)
