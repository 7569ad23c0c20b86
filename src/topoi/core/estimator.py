"""What a model supplies to the rest of topoi: its settings, what it can do, and the steps of its fit."""

import copy
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import ClassVar, Generic, Literal, Self, TypeVar, cast

import numpy as np
from scipy import sparse
from sklearn import exceptions
from sklearn.base import BaseEstimator

from topoi import checks
from topoi.core.fit import Features, Fit
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.core.word_groups import WordGroups
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.loop import Trace
from topoi.engine.tasks import n_workers
from topoi.errors import InputTypeError, TopoiError

NTopics = int | Literal["auto"] | None
RandomState = int | np.random.RandomState | np.random.Generator | None
Inference = Callable[[Batch], np.ndarray]  # Each document's shares. A row must depend on its own document alone.
Value = TypeVar("Value")
AnyEstimator = TypeVar("AnyEstimator", bound="Estimator")


class NotFittedError(TopoiError, exceptions.NotFittedError):
    """A result was asked of a model before `fit`."""


class _Unfitted:
    """Everything that the fit found, as one value. It is internal: the other fitted attributes show its parts."""

    def __get__(self, model: object, owner: type) -> Self:
        if model is None:
            return self
        raise NotFittedError(f"This {owner.__name__} is not fitted yet. Call fit first.")

    def __repr__(self) -> str:
        return "<set by fit>"


class Estimator(BaseEstimator):
    """A model supplies `_fit` and `_inference`, and whatever else differs from the defaults here."""

    names: ClassVar[Mapping[str, Mapping[str, str]]] = {}

    # What it can do. TopicModel's docstring explains each.
    has_n_topics = True
    has_periods = False
    is_additive = True
    is_probabilistic = True
    is_resumable = False
    is_seedable = False

    @property
    def is_distributable(self) -> bool:
        """Whether `fit` can share its work among the workers of a Dask cluster."""
        return self.is_resumable

    @property
    def is_sampled(self) -> bool:
        """Whether it is fitted by a sampler, which needs whole counts."""
        return False

    random_state: RandomState
    n_jobs: int | None
    # Settings that only some models take.
    embeddings: object = None
    init: str = ""
    labels: str | None = None
    seed_words: Mapping[str, Sequence[str]] | None = None

    fit_: Fit = cast(Fit, _Unfitted())  # A fit puts its own in front of this one.
    _word_groups: ClassVar[WordGroups | None] = None

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        raise NotImplementedError

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        raise NotImplementedError

    def _features(self, corpus: Corpus) -> Features | None:
        return None

    def _renewed_features(self, corpus: Corpus, earlier: Features) -> Features | None:
        """Those of a refit."""
        return earlier

    def _word_probabilities(self, shown: sparse.csr_matrix, hidden: sparse.csr_matrix) -> np.ndarray | None:
        """For a model whose documents are not mixtures of its topics. See `inference.predict_words`."""
        return None

    def _n_topics(self, supported: int, features: Features | None, uncovered: float = 1.0) -> int:
        """With no number given: its own, from the number that the corpus supports and the part that no label covers."""
        return supported

    def _check_settings(self) -> None:
        if not is_automatic(self.n_topics):
            checks.whole_number("n_topics", self.n_topics, 1)
        max_iter, tol = self._stopping()
        checks.whole_number("max_iter", max_iter, 1)
        if tol is not None:
            checks.number("tol", tol, 0)

    def _stopping(self) -> tuple[int, float | None]:
        return self.max_iter, self.tol

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        """Bytes at the peak of a fit, roughly."""
        is_on_disk = corpus.folder and self.is_resumable
        for_documents = 0 if is_on_disk else corpus.counts.nnz + len(corpus) * n_topics
        return 40.0 * (len(corpus.vocabulary) * n_topics + for_documents)


class FromFit(Generic[Value]):
    """An attribute of a model, in scikit-learn's manner, that shows a part of its fit."""

    def __init__(self, read: Callable[[Fit], Value], description: str) -> None:
        self._read = read
        self.__doc__ = description

    def __get__(self, model: Estimator, owner: type | None = None) -> Value:
        if model is None:
            return self  # As a property does, for `help` and scikit-learn.
        return self._read(model.fit_)

    def __set__(self, model: Estimator, value: Value) -> None:
        raise AttributeError("What a fit found cannot be changed. Use merge_topics or name_topics.")


def require_model(model: object) -> None:
    if not isinstance(model, Estimator):
        remedy = "Open a saved one with topoi.load." if isinstance(model, str | PathLike) else "The model comes first."
        raise InputTypeError(f"This needs a topic model, not a {type(model).__name__}. {remedy}")


def is_automatic(n_topics: object) -> bool:
    return n_topics is None or (isinstance(n_topics, str) and n_topics == "auto")


def with_fit(model: AnyEstimator, fit: Fit) -> AnyEstimator:
    """A copy with another fit."""
    other = copy.copy(model)
    other.fit_ = fit
    return other


def threads_of(model: Estimator) -> Threads:
    return Threads(n_workers(model.n_jobs))
