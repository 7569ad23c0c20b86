"""What every model shares: its inputs, its tables and its file."""

import copy
import hashlib
import html
import logging
import secrets
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import exceptions
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.cluster.crew import crew_of
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.checkpoints import Checkpoint
from topoi.engine.job import Job, Progress, silent
from topoi.engine.parallel import n_workers
from topoi.errors import InputError, TooLargeError, TopoiError
from topoi.inference.threads import Threads
from topoi.measures import diagnostics, held_out
from topoi.models import inputs, model_file, tables
from topoi.storage.scratch import Scratch

logger = logging.getLogger(__name__)

MOST_TOPICS = 2**16 - 1  # A token's topic is a uint16.
CELLS_AT_ONCE, TOPICS_AT_ONCE = 4_000_000, 256


class NotFittedError(TopoiError, exceptions.NotFittedError):
    """A result was asked of a model before `fit`."""


class TopicModel(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from documents to topic shares.

    A model supplies `_fit` and `_transform`, and what else differs from the defaults below them.
    """

    is_probabilistic = True
    is_resumable = False
    is_distributable: Any = False

    random_state: Any
    n_jobs: int | None
    topic_word_: np.ndarray
    topic_shares_: np.ndarray
    procedure_: str
    consensus_runs_: int
    choice_: dict[str, Any]
    merges_: np.ndarray
    seed_: int
    n_iter_: int
    converged_: bool

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        progress: Progress = silent,
        start: ArrayLike | None = None,
        checkpoint: str | PathLike[str] | None = None,
        client: Any = None,
    ) -> Self:
        """Learn topics from a Corpus, a data frame, raw strings, lists of words or a matrix of counts.

        Args:
            progress: Called with the stage and its number of passes, after each.
            start: Topics x words to begin from, in place of random topics.
            checkpoint: A file in which to keep the work so far. If it exists, the fit goes on from it.
                Remove it once the model is saved.
            client: A Dask client, whose workers then do the work. The result is the same.
        """
        self._check_settings()
        checks.require(checkpoint is None or self.is_resumable, f"{self!r} keeps no checkpoint. Leave that out.")
        checks.require(client is None or self.is_distributable, f"{self!r} cannot use a cluster. Leave that out.")
        corpus = inputs.as_corpus(X)
        inputs.require_words(corpus)
        # Fitted on a copy, so that a failure or Ctrl-C leaves an earlier fit whole.
        model = type(self)(**self.get_params())
        model.seed_ = seed_of(self.random_state)
        n_topics, (max_iter, tol) = self._checked_n_topics(corpus), self._stopping()
        first, scratch = inputs.as_topics(start, n_topics, len(corpus.vocabulary)), Scratch(corpus.folder)
        saved = Checkpoint() if checkpoint is None else model._checkpoint(Path(checkpoint).expanduser(), corpus, first)
        with self.threads() as threads, closing(crew_of(client, threads, scratch)) as crew:
            model._fit(
                corpus, Job(n_topics, max_iter, tol, model.seed_, threads, crew, scratch, saved, progress, first)
            )
        model._describe(corpus)
        self.__dict__ = {name: value for name, value in vars(self).items() if not name.endswith("_")} | vars(model)
        if tol is not None and not self.converged_:
            message = f"The fit reached max_iter={self.n_iter_} before it converged. Raise it for better topics."
            warnings.warn(message, exceptions.ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each document's topic shares. They are the same alone and in any batch."""
        batch, shares = self._apply(X)
        if batch.sources is None or getattr(X, "sources", None) is not None:
            return shares
        return tables.roll_up(batch.sources, batch.statuses, batch.lengths, shares)[-1]

    def fit_transform(self, X: Any, y: object = None, *, progress: Progress = silent) -> np.ndarray:
        return self.fit(X, progress=progress).doc_topic_.copy()

    @available_if(lambda self: self.is_probabilistic)  # type: ignore[untyped-decorator]
    def score(self, X: Any, y: object = None) -> float:
        """The log-likelihood for each word of half of each document, given the other half. Higher is better."""
        return held_out.complete(self.corpus_of(X).counts, self.predict_words).per_word

    def topics(self, n_words: int = 10) -> pd.DataFrame:
        """A row for each topic: its name, share of the corpus's words, commonest words and flags."""
        self.require_fitted()
        words = tables.top_words(self.topic_word_, self.vocabulary_, checks.whole_number("n_words", n_words, 1))
        flags = diagnostics.flags(self.topic_word_, self.topic_shares_, self.doc_topic_, self.n_words_)
        return tables.topics(self.topic_names_, self.topic_shares_, words, flags)

    def documents(self, new: Any = None) -> pd.DataFrame:
        """A row for each training document, or for each of `new`: id, status, length and shares."""
        index, ids, sources, *columns = self._rows(new)
        if sources is None:
            return tables.with_index(tables.documents(ids, *columns), index)
        first_passages = ~pd.Series(sources, dtype=object).duplicated().to_numpy()
        table = tables.documents(*tables.roll_up(sources, *columns))
        return tables.with_index(table, None if index is None else index[first_passages])

    def passages(self, new: Any = None) -> pd.DataFrame:
        """Like `documents`, with a row for each passage and the id of its source."""
        index, ids, sources, *columns = self._rows(new)
        if sources is None:
            raise InputError("These documents were not cut into passages. Use Recipe(passage_words=...) for that.")
        table = tables.documents(ids, *columns)
        table.insert(1, "source", sources)
        return tables.with_index(table, index)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, which `topoi.load` opens."""
        self.require_fitted()
        model_file.save(self, Path(path).expanduser())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """In a notebook, a fitted model shows its topics."""
        shown = self.topics().to_html(index=False, max_rows=60) if hasattr(self, "topic_word_") else ""
        return {"text/plain": repr(self), "text/html": f"<pre>{html.escape(repr(self))}</pre>{shown}"}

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
        # scikit-learn's only way to say "whole numbers", which samplers need.
        tags.input_tags.categorical = getattr(self, "method", None) == "gibbs"
        return tags

    def threads(self) -> Threads:
        return Threads(n_workers(self.n_jobs))

    def require_fitted(self) -> None:
        if not hasattr(self, "topic_word_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def corpus_of(self, documents: Any) -> Corpus:
        """Documents as a corpus in this model's vocabulary."""
        self.require_fitted()
        return inputs.in_vocabulary(
            inputs.read_like(documents, self.reading_), self.vocabulary_, self.recipe_, type(self).__name__
        )

    def was_fitted_on(self, corpus: Corpus) -> bool:
        """Whether a corpus in this model's vocabulary is its training corpus."""
        return corpus.ids == self.ids_ and corpus.fingerprint == self.fingerprint_

    def has_seen(self, corpus: Corpus) -> np.ndarray:
        """A mask of the rows that were training documents, under any id and in any order."""
        if self.document_hashes_ is None:  # A file of version 1 tells only whether they all were.
            return np.full(len(corpus), np.array_equal(np.sort(corpus.lengths), np.sort(self.n_words_)))
        return np.isin(corpus.document_hashes, self.document_hashes_)

    def shares_of(self, counts: sparse.csr_matrix, folder: Path | None = None) -> np.ndarray:
        """The shares for counts of this model's words. With a folder, they are kept on the disk there."""
        shape, fitted = (counts.shape[0], self.n_topics_), self.unmerged()
        checks.enough_memory(0 if folder else 8.0 * shape[0] * shape[1], "This batch", "Give it in smaller parts.")
        shares = Scratch(folder).zeros(shape, self.topic_word_.dtype)
        merging = sparse.eye(self.n_topics_, format="csr")[self.merges_] if hasattr(self, "merges_") else None
        with self.threads() as threads:
            transform = fitted._transformer(threads)
            for rows, part in matrices.parts_of(counts, CELLS_AT_ONCE // fitted.n_topics_):
                shares[rows] = transform(part) if merging is None else transform(part) @ merging
        return shares

    def without_documents(self) -> Self:
        """A copy with none of what it holds on each training document, for sending elsewhere."""
        model = copy.copy(self)
        bulky = "doc_topic_", "token_topics_", "ids_", "sources_", "statuses_", "n_words_", "index_", "document_hashes_"
        model.__dict__ = {name: value for name, value in vars(self).items() if name not in bulky}
        return model

    def unmerged(self) -> Self:
        """The model as it was before `merge_topics`, as far as finding shares needs."""
        model = copy.copy(self)
        for name in [name for name in vars(self) if name.startswith("unmerged_")]:
            setattr(model, name.removeprefix("unmerged_"), model.__dict__.pop(name))
        model.__dict__.pop("merges_", None)
        return model

    def predict_words(self, shown: sparse.csr_matrix, hidden: sparse.csr_matrix) -> np.ndarray:
        """For each entry of `hidden`, the probability of its word given the words shown of its document."""
        return held_out.word_probabilities(self.shares_of(shown), self.topic_word_, hidden)

    def draw_shares(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        """Shares for new documents. A model with no prior on them repeats those of its training documents."""
        return random.choice(self.doc_topic_[np.array(self.statuses_) == "ok"], n_documents)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        """Call `_set_topics` and `_set_trace`, and set the model's own attributes."""
        raise NotImplementedError

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        raise NotImplementedError

    def _transformer(self, threads: Threads) -> Callable[[sparse.csr_matrix], np.ndarray]:
        """`_transform`, for many parts. A model may instead supply this, to prepare for them once."""
        return partial(self._transform, threads=threads)

    def _check_settings(self) -> None:
        if getattr(self, "n_topics", None) is not None:
            checks.whole_number("n_topics", self.n_topics, 1)
        max_iter, tol = self._stopping()
        checks.whole_number("max_iter", max_iter, 1)
        if tol is not None:
            checks.number("tol", tol, 0)

    def _n_topics(self, corpus: Corpus) -> int:
        return rule_of_thumb(corpus) if self.n_topics is None else int(self.n_topics)

    def _stopping(self) -> tuple[int, float | None]:
        return self.max_iter, self.tol

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        """Bytes at the peak of a fit, roughly."""
        on_disk = corpus.folder and self.is_resumable
        return 40.0 * (
            len(corpus.vocabulary) * n_topics + (0 if on_disk else corpus.counts.nnz + len(corpus) * n_topics)
        )

    def _checked_n_topics(self, corpus: Corpus) -> int:
        n_topics = self._n_topics(corpus)
        needed = self._memory_needed(corpus, n_topics)
        checks.enough_memory(needed, f"Fitting {n_topics:,} topics", "Use fewer topics, or a corpus on the disk.")
        if n_topics > MOST_TOPICS:
            raise TooLargeError(f"The limit is {MOST_TOPICS:,} topics; these need {needed / 1e9:,.1f} GB of memory.")
        return n_topics

    def _checkpoint(self, path: Path, corpus: Corpus, start: np.ndarray | None) -> Checkpoint:
        settings = model_file.settings_of(self) | {"model": type(self).__name__, "random_state": self.seed_}
        settings["start"] = None if start is None else hashlib.sha256(start.tobytes()).hexdigest()
        del settings["n_jobs"]
        return Checkpoint(path, f"{len(corpus.vocabulary)} {corpus.fingerprint}", settings)

    def _set_topics(self, word_counts: np.ndarray, beta: float) -> np.ndarray:
        """Set the topics, largest first, from words x topics counts. Returns the order, for other attributes."""
        sizes = word_counts.sum(axis=0, dtype=float)
        order = np.argsort(-sizes, kind="stable")
        self.topic_shares_ = sizes[order] / sizes.sum()
        self.topic_word_ = np.empty(word_counts.shape[::-1], np.result_type(word_counts, np.float32))
        for first in range(0, len(order), TOPICS_AT_ONCE):
            rows = word_counts[:, order[first : first + TOPICS_AT_ONCE]].T.astype(float, order="C") + beta
            rows[rows.sum(axis=1) == 0] = 1
            self.topic_word_[first : first + TOPICS_AT_ONCE] = rows / rows.sum(axis=1, keepdims=True)
        return order

    def _set_trace(self, trace: list[float], converged: bool) -> None:
        self.trace_, self.n_iter_, self.converged_ = np.array(trace, float), len(trace), converged

    def _describe(self, corpus: Corpus) -> None:
        """Set what follows from the topics and the training corpus."""
        self.doc_topic_ = self.shares_of(corpus.counts, corpus.folder)
        self.vocabulary_, self.recipe_ = list(corpus.vocabulary), corpus.recipe
        self.ids_, self.sources_ = list(corpus.ids), corpus.sources
        self.statuses_, self.n_words_ = list(corpus.statuses), corpus.lengths
        self.fingerprint_, self.cleaning_ = corpus.fingerprint, str(corpus.cleaning or "")
        self.document_hashes_: np.ndarray | None = np.unique(corpus.document_hashes)
        self.reading_, self.index_ = corpus.reading, corpus.index
        self.topic_names_ = self._names()

    def _names(self) -> list[str]:
        return tables.names(self.topic_word_, self.topic_shares_, self.vocabulary_)

    def _rows(self, new: Any) -> tuple[Any, ...]:
        self.require_fitted()
        if new is None:
            return self.index_, self.ids_, self.sources_, self.statuses_, self.n_words_, self.doc_topic_
        batch, shares = self._apply(new)
        return batch.index, batch.ids, batch.sources, batch.statuses, batch.lengths, shares

    def _apply(self, documents: Any) -> tuple[Corpus, np.ndarray]:
        batch = self.corpus_of(documents)
        return batch, self.shares_of(batch.counts, batch.folder)


def rule_of_thumb(corpus: Corpus) -> int:
    """A number of topics that grows slowly with the text and stays few enough to read."""
    chosen = min(max(round(0.6 * float(corpus.lengths.sum()) ** 0.25), 2), 50, max(len(corpus), 2))
    logger.info("Using %d topics, by a rule of thumb for this much text. Set -k (n_topics) for another number.", chosen)
    return int(chosen)


def seed_of(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return checks.whole_number("random_state", random_state, 0)
