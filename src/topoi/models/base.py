"""The scikit-learn surface that every model shares."""

import copy
import html
import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.counts import require_whole
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job, Progress, silent
from topoi.engine.loop import Trace
from topoi.engine.parallel import check_client, n_workers
from topoi.errors import InputError
from topoi.measures import diagnostics, held_out
from topoi.models import inputs, model_file, naming, preparing, registry, scoring, tables, word_groups
from topoi.models.edits import Note
from topoi.models.fit import Earlier, Features, Fit, FromFit, NotFittedError, Scored, Shares, Topics
from topoi.models.inputs import AnyDocuments
from topoi.models.meaning import Meaning
from topoi.models.preparing import RandomState
from topoi.models.scoring import Inference, Scorer
from topoi.storage.scratch import Scratch

if TYPE_CHECKING:
    from distributed import Client

CELLS_AT_ONCE = 4_000_000


class TopicModel(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from documents to topic shares. All that `fit` finds is in `fit_`.

    A model supplies `_fit` and `_inference`, and whatever else differs from the defaults below them.
    """

    names: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # For the command line, each with the settings it stands for.
    is_probabilistic = True
    is_additive = True  # Whether two topics add up to one.
    is_resumable = False

    random_state: RandomState
    n_jobs: int | None
    fit_: Fit
    topic_names_: list[str]

    topic_word_ = components_ = FromFit(lambda fit: fit.topics.topic_word)
    topic_shares_ = FromFit(lambda fit: fit.topics.shares)
    n_topics_ = FromFit(lambda fit: len(fit.topics))
    background_ = FromFit(lambda fit: None if fit.topics.background is None else fit.topics.background.words)
    background_share_ = FromFit(lambda fit: 0.0 if fit.topics.background is None else fit.topics.background.share)
    merges_ = FromFit(lambda fit: fit.edited and fit.edited.numbers)
    parents_ = FromFit(lambda fit: [note.parents for note in fit.notes])
    edits_ = FromFit(lambda fit: fit.history)
    changes_ = FromFit(lambda fit: None if fit.changes is None else pd.DataFrame(fit.changes))
    vocabulary_ = FromFit(lambda fit: fit.vocabulary)
    n_features_in_ = FromFit(lambda fit: len(fit.vocabulary))
    recipe_ = FromFit(lambda fit: fit.recipe)
    doc_topic_ = FromFit(lambda fit: fit.training.shares)
    ids_ = FromFit(lambda fit: fit.training.ids)
    sources_ = FromFit(lambda fit: fit.training.sources)
    statuses_ = FromFit(lambda fit: fit.training.statuses)
    n_words_ = FromFit(lambda fit: fit.training.lengths)
    seed_ = FromFit(lambda fit: fit.seed)
    trace_ = FromFit(lambda fit: fit.trace)
    n_iter_ = FromFit(lambda fit: len(fit.trace))
    converged_ = FromFit(lambda fit: fit.converged)
    choice_ = FromFit(lambda fit: fit.procedure.choice)

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        registry.register(cls)

    def fit(
        self,
        X: AnyDocuments,
        y: object = None,
        *,
        progress: Progress = silent,
        start: ArrayLike | None = None,
        checkpoint: str | PathLike[str] | None = None,
        client: "Client | None" = None,
    ) -> Self:
        """Learn topics from a Corpus, a data frame, raw strings, lists of words or a matrix of counts.

        Args:
            progress: Called with the stage and its number of passes, after each.
            start: Topics x words to begin from.
            checkpoint: A file in which to keep the work so far. If it exists, the fit goes on from it.
                Remove it once the model is saved.
            client: A Dask client, whose workers then do the work. The result is the same.
        """
        self._check_settings()
        checks.require(checkpoint is None or self.is_resumable, f"{self!r} keeps no checkpoint. Leave that out.")
        if client is not None:
            checks.require(self.is_distributable, f"{self!r} cannot use a cluster. Leave that out.")
            check_client(client)
        corpus = inputs.as_corpus(X, self.n_jobs)
        inputs.require_words(corpus)
        if self.is_sampled:
            require_whole(corpus.counts, "Gibbs sampling")
        n_topics = self._n_topics(corpus)
        preparing.require_room(n_topics, self._memory_needed(corpus, n_topics))

        seed = preparing.seed_of(self.random_state)
        features = self._features(corpus)
        first_topics = inputs.as_topics(start, n_topics, len(corpus.vocabulary))
        max_iter, tol = self._stopping()
        with self.threads() as threads:
            meaning, embeddings = self._meaning(corpus, threads, progress)
            batch = preparing.batch_of(corpus, features, embeddings)
            saved = preparing.checkpoint_of(checkpoint, self, seed, corpus, batch, first_topics)
            scratch = Scratch(corpus.folder)
            job = Job(n_topics, max_iter, tol, seed, threads, client, scratch, saved, progress, first_topics)
            with job.held:
                topics, trace = self._fit_with(meaning, corpus, batch, job)
        if topics.token_topics is not None:
            corpus.put_in_text_order(topics.token_topics)
        self.keep(corpus, topics, trace, seed, features, meaning, embeddings)

        if tol is not None and not trace.converged:
            message = f"The fit reached max_iter={self.n_iter_} before it converged. Raise it for better topics."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: AnyDocuments) -> np.ndarray:
        """Each document's topic shares. They are the same alone and in any batch."""
        corpus = self.corpus_of(X)
        scored = Scored.of(corpus, self.shares_in(corpus))
        were_passages = isinstance(X, Corpus) and X.sources is not None
        return scored.shares if were_passages else tables.by_source(scored).shares

    def fit_transform(self, X: AnyDocuments, y: object = None, *, progress: Progress = silent) -> np.ndarray:
        return self.fit(X, progress=progress).doc_topic_.copy()

    @available_if(lambda self: self.is_probabilistic)  # type: ignore[untyped-decorator]
    def score(self, X: AnyDocuments, y: object = None) -> float:
        """The log-likelihood for each word of half of each document, given the other half. Higher is better."""
        return held_out.complete(self.corpus_of(X), self.predict_words).per_word

    def topics(self, n_words: int = 10) -> pd.DataFrame:
        """A row for each topic: its name, share of the corpus's words, commonest words and flags."""
        words = tables.top_words(self.topic_word_, self.vocabulary_, checks.whole_number("n_words", n_words, 1))
        flags = diagnostics.flags(self.topic_word_, self.topic_shares_, self.doc_topic_, self.n_words_)
        return tables.topics(self.topic_names_, self.topic_shares_, words, tables.with_own_flags(flags, self.fit_))

    def documents(self, new: AnyDocuments | None = None) -> pd.DataFrame:
        """A row for each training document, or for each of `new`: its largest topic, novelty and shares."""
        return tables.documents(tables.by_source(self.scored(new)), self.topic_names_, self.fit_.notes)

    def passages(self, new: AnyDocuments | None = None) -> pd.DataFrame:
        """Like `documents`, with a row for each passage and the id of its source."""
        scored = self.scored(new)
        if scored.sources is None:
            raise InputError("These documents were not cut into passages. Use Recipe(passage_words=...) for that.")
        return tables.documents(scored, self.topic_names_, self.fit_.notes)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, which `topoi.load` opens."""
        model_file.save(self, Path(path).expanduser())

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(tables.topic_columns(self.n_topics_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.input_tags.categorical = self.is_sampled  # scikit-learn's only way to say "whole numbers".
        return tags

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """In a notebook, a fitted model shows its topics."""
        shown = self.topics().to_html(index=False, max_rows=60) if hasattr(self, "fit_") else ""
        return {"text/plain": repr(self), "text/html": f"<pre>{html.escape(repr(self))}</pre>{shown}"}

    # For the layers above.

    def require_fitted(self) -> Fit:
        if not hasattr(self, "fit_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.fit_

    def with_fit(self, fit: Fit, names: list[str] | None = None) -> Self:
        """A copy with another fit, and with these names or its own."""
        model = copy.copy(self)
        model.fit_ = fit
        model.topic_names_ = list(self.topic_names_ if names is None else names)
        return model

    def threads(self) -> Threads:
        return Threads(n_workers(self.n_jobs))

    def corpus_of(self, documents: AnyDocuments) -> Corpus:
        """Documents as a corpus in this model's vocabulary."""
        fit = self.require_fitted()
        read = inputs.read_like(documents, fit.reading)
        return inputs.in_vocabulary(read, scoring.columns_of(fit), type(self).__name__, self.n_jobs)

    def shares_of(
        self,
        counts: sparse.csr_matrix,
        metadata: pd.DataFrame,
        folder: Path | None = None,
        embeddings: np.ndarray | None = None,
        with_gains: bool = False,
    ) -> Shares:
        """The shares for counts of this model's words. With a folder, they are kept on the disk there."""
        fit = self.require_fitted()
        shape = (counts.shape[0], len(fit.topics))
        checks.enough_memory(0 if folder else 8.0 * shape[0] * shape[1], "This batch", "Give it in smaller parts.")
        of_topics = Scratch(folder).zeros(shape, fit.topics.topic_word.dtype)
        of_background = None if fit.topics.background is None else np.zeros(shape[0])
        gains = np.zeros((shape[0], 2)) if with_gains else None
        closeness = None if embeddings is None else np.zeros(shape[0])
        with self.threads():
            scorer = self._scorer()
            for rows, part in matrices.parts_of(counts, CELLS_AT_ONCE // (len(fit.unedited) + 1)):
                features = None if fit.features is None else fit.features.of(part, metadata.iloc[rows])
                batch = Batch(part, features, None if embeddings is None else embeddings[rows])
                if fit.meaning and closeness is not None and batch.embeddings is not None:
                    closeness[rows] = fit.meaning.closeness(batch.embeddings)
                shares = scorer.infer(batch)
                if gains is not None:
                    gains[rows] = scorer.gains(part, shares)
                if of_background is not None:
                    shares, of_background[rows], *_ = Shares.apart(shares)
                of_topics[rows] = fit.as_edited(shares, batch)
        return Shares(of_topics, of_background, gains, closeness)

    def embeddings_of(self, corpus: Corpus) -> np.ndarray | None:
        fit = self.require_fitted()
        if fit.meaning is None:
            return None
        if fit.meaning.encoder is None:
            return fit.meaning.given if fit.is_of(corpus) else None
        with self.threads() as threads:
            return fit.meaning.of(corpus, threads)

    def shares_in(self, corpus: Corpus, with_gains: bool = False) -> Shares:
        """For a corpus in this model's vocabulary. Novelty needs the gains."""
        return self.shares_of(corpus.counts, corpus.metadata, corpus.folder, self.embeddings_of(corpus), with_gains)

    def scored(self, documents: AnyDocuments | None) -> Scored:
        """The training documents or others, with their shares and novelty."""
        fit = self.require_fitted()
        if documents is None:
            return fit.training
        corpus = self.corpus_of(documents)
        return fit.scored(corpus, self.shares_in(corpus, with_gains=True))

    def keep(
        self,
        corpus: Corpus,
        topics: Topics,
        trace: Trace,
        seed: int,
        features: Features | None = None,
        meaning: Meaning | None = None,
        embeddings: np.ndarray | None = None,
    ) -> None:
        """Complete the fit with what follows from the training corpus. Until that is done, an earlier one stays."""
        names = naming.first_names(topics, corpus)
        fit = Fit(
            topics=topics,
            edited=None,
            notes=[Note([name], []) for name in names],
            reading=corpus.reading,
            recipe=corpus.recipe,
            vocabulary=list(corpus.vocabulary),
            too_common=corpus.cleaning.common if corpus.cleaning else [],
            features=features,
            training=Scored.of(corpus, Shares(np.empty(0))),
            n_tokens=float(corpus.lengths.sum()),
            fingerprint=corpus.fingerprint,
            document_hashes=np.unique(corpus.document_hashes),
            cleaning=str(corpus.cleaning or ""),
            familiarity=None,
            seed=seed,
            trace=np.array(trace.objectives, float),
            converged=trace.converged,
            meaning=meaning,
        )
        fitted = self.with_fit(fit, names)
        shares = fitted.shares_of(corpus.counts, corpus.metadata, corpus.folder, embeddings, with_gains=True)
        self.fit_ = fit.trained_on(corpus, shares)
        self.topic_names_ = names

    def refitted(self, corpus: Corpus, batch: Batch, job: Job, earlier: Earlier) -> tuple[Topics, Trace]:
        """The job's start has the earlier topics, which is all that most models need."""
        return self._fit(corpus, batch, job)

    def predict_words(self, shown: sparse.csr_matrix, hidden: sparse.csr_matrix, metadata: pd.DataFrame) -> np.ndarray:
        """For each entry of `hidden`, the probability of its word given the words shown of its document."""
        fit = self.require_fitted()
        shares = self.shares_of(shown, metadata).whole()
        topic_word = fit.topics.with_background().topic_word
        by_group = self.words_by_group()
        if by_group is None or fit.features is None:
            return held_out.word_probabilities(shares, topic_word, hidden)
        batch = Batch(hidden, fit.features.of(hidden, metadata))
        return word_groups.word_probabilities(shares, by_group, topic_word, batch)

    def words_by_group(self) -> np.ndarray | None:
        """Groups or periods x topics x words, if a topic's words depend on those."""
        return None

    def _scorer(self) -> Scorer:
        settings = {name: value for name, value in vars(self).items() if not name.endswith("_")}
        # A copy with no fit, since the scorer must not keep that alive.
        unfitted = object.__new__(type(self))
        unfitted.__dict__.update(settings)
        return scoring.scorer_of(self.fit_, settings, unfitted._inference, self.threads(), self.is_probabilistic)

    # What a model supplies.

    def _fit(self, corpus: Corpus, batch: Batch, job: Job) -> tuple[Topics, Trace]:
        raise NotImplementedError

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        raise NotImplementedError

    def _features(self, corpus: Corpus) -> Features | None:
        return None

    def _meaning(
        self, corpus: Corpus, threads: Threads, progress: Progress
    ) -> tuple[Meaning | None, np.ndarray | None]:
        return None, None

    def _fit_with(self, meaning: Meaning | None, corpus: Corpus, batch: Batch, job: Job) -> tuple[Topics, Trace]:
        """For a model that encodes more than its documents."""
        return self._fit(corpus, batch, job)

    @property
    def is_sampled(self) -> bool:
        """Whether it is fitted by a sampler, which needs whole counts."""
        return False

    @property
    def is_distributable(self) -> bool:
        return self.is_resumable

    def _check_settings(self) -> None:
        if self.n_topics is not None:
            checks.whole_number("n_topics", self.n_topics, 1)
        max_iter, tol = self._stopping()
        checks.whole_number("max_iter", max_iter, 1)
        if tol is not None:
            checks.number("tol", tol, 0)

    def _n_topics(self, corpus: Corpus) -> int:
        return preparing.rule_of_thumb(corpus) if self.n_topics is None else int(self.n_topics)

    def _stopping(self) -> tuple[int, float | None]:
        return self.max_iter, self.tol

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        """Bytes at the peak of a fit, roughly."""
        is_on_disk = corpus.folder and self.is_resumable
        for_documents = 0 if is_on_disk else corpus.counts.nnz + len(corpus) * n_topics
        return 40.0 * (len(corpus.vocabulary) * n_topics + for_documents)
