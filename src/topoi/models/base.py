"""The scikit-learn surface that every model shares."""

import copy
import html
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.core import inference, inputs, tables, topic_names, training, word_groups
from topoi.core.decisions import edit_log
from topoi.core.embedder import Embedder
from topoi.core.fit import Features, Fit, FromFit, NotFittedError, Scored, Shares, Topics
from topoi.core.inference import Inference, Scorer
from topoi.core.inputs import AnyDocuments
from topoi.core.start import FitJob, Start, Work
from topoi.core.training import RandomState
from topoi.corpus.corpus import Corpus
from topoi.corpus.count_matrix import require_whole
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Progress, silent
from topoi.engine.loop import Trace
from topoi.engine.tasks import check_client, n_workers
from topoi.errors import InputError
from topoi.metrics import diagnostics, held_out
from topoi.model_file import current_version
from topoi.models import registry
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
    _word_groups: ClassVar[word_groups.WordGroups | None] = None

    random_state: RandomState
    n_jobs: int | None
    fit_: Fit
    embeddings: object = None  # A setting, for the models that take them.

    topic_word_ = components_ = FromFit(lambda fit: fit.topics.topic_word)
    topic_shares_ = FromFit(lambda fit: fit.topics.shares)
    n_topics_ = FromFit(lambda fit: len(fit.topics))
    background_ = FromFit(lambda fit: None if fit.topics.background is None else fit.topics.background.words)
    background_share_ = FromFit(lambda fit: 0.0 if fit.topics.background is None else fit.topics.background.share)
    merges_ = FromFit(lambda fit: fit.edited and fit.edited.numbers)
    parents_ = FromFit(lambda fit: [list(map(str, note.parents)) for note in fit.notes])
    edits_ = FromFit(lambda fit: edit_log.sentences(fit.record))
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

    @property
    def topic_names_(self) -> list[str]:
        """The name of each topic. Setting any of them renames the topic, as `topoi.name_topics` would."""
        return topic_names.TopicNames(self)

    @topic_names_.setter
    def topic_names_(self, names: Iterable[str]) -> None:
        topic_names.TopicNames(self)[:] = checks.as_list("topic_names_", names)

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
        self.check_options(checkpoint, client)
        corpus = inputs.as_corpus(X, self.n_jobs)
        n_topics = self.n_topics_for(corpus)
        features = self.features_for(corpus)
        topics = inputs.as_topics(start, n_topics, len(corpus.vocabulary))
        embedder, embeddings = self.embedder_for(corpus, progress)
        batch = training.batch_of(corpus, features, embeddings)
        return self.fit_from(Start(n_topics, batch, features, embedder, topics), corpus, progress, checkpoint, client)

    def transform(self, X: AnyDocuments, *, embeddings: ArrayLike | None = None) -> np.ndarray:
        """Each document's topic shares. They are the same alone and in any batch.

        Args:
            embeddings: For a model that was fitted with an array of them, a row for each of these documents.
        """
        corpus = self.corpus_of(X, embeddings=embeddings)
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
        flags = diagnostics.flags(
            self.topic_word_, self.topic_shares_, self.doc_topic_, self.n_words_, self.fit_.by_chance
        )
        return tables.topics(self.fit_.names, self.topic_shares_, words, tables.with_own_flags(flags, self.fit_))

    def documents(self, new: AnyDocuments | None = None, *, embeddings: ArrayLike | None = None) -> pd.DataFrame:
        """A row for each training document, or for each of `new`: its largest topic, novelty and shares.

        Args:
            embeddings: As for `transform`.
        """
        return tables.documents(tables.by_source(self.scored(new, embeddings)), self.fit_)

    def passages(self, new: AnyDocuments | None = None, *, embeddings: ArrayLike | None = None) -> pd.DataFrame:
        """Like `documents`, with a row for each passage and the id of its source."""
        scored = self.scored(new, embeddings)
        if scored.sources is None:
            raise InputError("These documents were not cut into passages. Use Recipe(passage_words=...) for that.")
        return tables.documents(scored, self.fit_)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to one file, which `topoi.load` opens."""
        current_version.save(self, Path(path).expanduser())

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

    def with_fit(self, fit: Fit) -> Self:
        """A copy with another fit."""
        model = copy.copy(self)
        model.fit_ = fit
        return model

    def threads(self) -> Threads:
        return Threads(n_workers(self.n_jobs))

    def corpus_of(self, documents: AnyDocuments, *, embeddings: ArrayLike | None = None) -> Corpus:
        """Documents as a corpus in this model's vocabulary.

        Args:
            embeddings: As for `transform`. The corpus keeps them, for any function that it is given to.
        """
        fit = self.require_fitted()
        read = inputs.read_like(documents, fit.reading)
        corpus = inputs.in_vocabulary(read, inference.columns_of(fit), type(self).__name__, self.n_jobs)
        return inputs.with_embeddings(corpus, embeddings, fit)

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
                if fit.embedder and closeness is not None and batch.embeddings is not None:
                    closeness[rows] = fit.embedder.closeness(batch.embeddings)
                shares = scorer.infer(batch)
                if gains is not None:
                    gains[rows] = scorer.gains(part, shares)
                if of_background is not None:
                    shares, of_background[rows], *_ = Shares.apart(shares)
                of_topics[rows] = fit.as_edited(shares, batch)
        return Shares(of_topics, of_background, gains, closeness)

    def embeddings_of(self, corpus: Corpus, progress: Progress = silent) -> np.ndarray | None:
        """For a corpus in this model's vocabulary."""
        fit = self.require_fitted()
        embedder = fit.embedder
        if embedder is None:
            return None
        if embedder.given is not None and corpus.embeddings is None and fit.training.digests is None:
            return embedder.given_at(fit.rows_by_id(corpus))
        with self.threads() as threads:
            return embedder.of(corpus, threads, progress)

    def shares_in(self, corpus: Corpus, with_gains: bool = False) -> Shares:
        """For a corpus in this model's vocabulary. Novelty needs the gains."""
        return self.shares_of(corpus.counts, corpus.metadata, corpus.folder, self.embeddings_of(corpus), with_gains)

    def scored(self, documents: AnyDocuments | None, embeddings: ArrayLike | None = None) -> Scored:
        """The training documents or others, with their shares, codes and novelty."""
        fit = self.require_fitted()
        if documents is None:
            checks.require(embeddings is None, "embeddings are for new documents. Give those too.")
            return fit.training
        corpus = self.corpus_of(documents, embeddings=embeddings)
        return fit.scored(corpus, self.shares_in(corpus, with_gains=True))

    def recalled(self, corpus: Corpus) -> Scored:
        """The same for a corpus in this model's vocabulary, with no inference if it is the training corpus."""
        fit = self.require_fitted()
        if not fit.is_of(corpus) or corpus.embeddings is not None:
            return self.scored(corpus)
        codes = fit.codes_in(corpus, Shares(fit.training.shares)).topics() if fit.codes else None
        return replace(fit.training, codes=codes)

    def check_options(self, checkpoint: object = None, client: "Client | None" = None) -> None:
        self._check_settings()
        checks.require(checkpoint is None or self.is_resumable, f"{self!r} keeps no checkpoint. Leave that out.")
        if client is not None:
            checks.require(self.is_distributable, f"{self!r} cannot use a cluster. Leave that out.")
            check_client(client)

    def n_topics_for(self, corpus: Corpus) -> int:
        """The number of topics that it would fit, once it is sure that it can."""
        inputs.require_words(corpus)
        if self.is_sampled:
            require_whole(corpus.counts, "Gibbs sampling")
        n_topics = self._n_topics(corpus)
        training.require_room(n_topics, self._memory_needed(corpus, n_topics))
        return training.announced(n_topics) if self.get_params().get("n_topics", 1) is None else n_topics

    def features_for(self, corpus: Corpus, earlier: Features | None = None) -> Features | None:
        """A refit keeps the earlier ones, unless the model has a way to bring them up to date."""
        return self._features(corpus) if earlier is None else earlier

    def embedder_for(self, corpus: Corpus, progress: Progress) -> tuple[Embedder | None, np.ndarray | None]:
        """The one that its settings ask for, with the corpus's embeddings."""
        if self.embeddings is None or self.embeddings is False:
            return None, None
        with self.threads() as threads:
            return Embedder.learned(self.embeddings, corpus, threads, progress)

    def fit_from(
        self,
        start: Start,
        corpus: Corpus,
        progress: Progress,
        checkpoint: str | PathLike[str] | None = None,
        client: "Client | None" = None,
    ) -> Self:
        """The one path of every fit."""
        seed = training.seed_of(self.random_state)
        max_iter, tol = self._stopping() if start.n_passes is None else (start.n_passes, None)
        with self.threads() as threads:
            job = FitJob(
                start.n_topics,
                max_iter,
                tol,
                seed,
                threads,
                client,
                Scratch(corpus.folder),
                training.checkpoint_of(checkpoint, self, seed, corpus, start.batch, start.topics),
                progress,
                start.topics,
                features=start.features,
                embedder=start.embedder,
                earlier=start.earlier,
            )
            with job.resources:
                topics, trace = self._fit(corpus, start.batch, job)
        if topics.token_topics is not None:
            token_topics = topics.token_topics[: int(corpus.lengths.sum())]  # Without those of any stand-ins.
            corpus.put_in_text_order(token_topics)
            topics = replace(topics, token_topics=token_topics)
        if start.earlier is not None:
            topics = self._with_absent_topics(topics.in_first_order(), start)
        self.keep(start, corpus, topics, trace, seed)

        if tol is not None and not trace.converged:
            message = f"The fit reached max_iter={self.n_iter_} before it converged. Raise it for better topics."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def keep(self, start: Start, corpus: Corpus, topics: Topics, trace: Trace, seed: int) -> None:
        """Complete the fit with what follows from the training corpus. Until that is done, an earlier one stays."""
        embeddings = start.batch[: len(corpus)].embeddings
        fit = Fit(
            topics=topics,
            edited=None,
            notes=topic_names.completed(start.work.notes, topics, corpus),
            reading=corpus.reading,
            recipe=corpus.recipe,
            vocabulary=list(corpus.vocabulary),
            too_common=corpus.cleaning.common if corpus.cleaning else [],
            features=start.features,
            training=Scored.of(corpus, Shares(np.empty(0))),
            n_tokens=float(start.batch.lengths.sum()),
            fingerprint=corpus.fingerprint,
            document_hashes=np.unique(corpus.document_hashes),
            cleaning=str(corpus.cleaning or ""),
            familiarity=None,
            seed=seed,
            trace=np.array(trace.objectives, float),
            converged=trace.converged,
            embedder=start.embedder,
            record=start.work.record,
            codes=start.work.codes,
            like_chance=self._like_chance(topics, start.batch),
        )
        shares = self.with_fit(fit).shares_of(corpus.counts, corpus.metadata, corpus.folder, embeddings, True)
        if len(start.batch) > len(corpus):  # Stand-ins are no part of any share.
            sizes = corpus.lengths @ shares.whole()[:, : len(topics)]
            fit = replace(fit, topics=replace(topics, shares=sizes / sizes.sum()))
            shares = self.with_fit(fit).shares_of(corpus.counts, corpus.metadata, corpus.folder, embeddings, True)
        self.fit_ = fit.trained_on(corpus, shares)

    def start_for_more(self, documents: AnyDocuments) -> tuple[Start, Corpus]:
        """For `partial_fit`: more training documents, in a vocabulary that is extended by their new words."""
        fit = self.require_fitted()
        corpus = inputs.more_documents(documents, fit, type(self).__name__)
        known = inputs.as_known_to(fit, corpus)
        embeddings = self.embeddings_of(known)
        codes = fit.codes_in(known, self.shares_in(known, with_gains=True)).renewed() if fit.codes else []
        embedder = fit.embedder and fit.embedder.remembering(corpus, embeddings)
        batch = training.batch_of(corpus, fit.features, embeddings)
        return Start(len(fit.topics), batch, fit.features, embedder, work=Work(fit.notes, codes, fit.record)), corpus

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
        fit = self.require_fitted()
        groups = self._word_groups
        return groups.as_edited(fit) if groups and fit.features and groups.words in fit.topics.parameters else None

    def _like_chance(self, topics: Topics, batch: Batch) -> list[int]:
        if len(topics) == 1 or not self.is_additive:
            return []
        return np.flatnonzero(diagnostics.like_chance(topics.topic_word, topics.shares, batch.counts)).tolist()

    def _with_absent_topics(self, topics: Topics, start: Start) -> Topics:
        """The few documents that fell to such a topic were its nearest misses, and would turn it a little each time."""
        if not start.absent or start.topics is None:
            return topics
        words = normalize(start.topics[start.absent] + 1e-12, "l1")
        topics.topic_word[start.absent] = words
        if self._word_groups and self._word_groups.words in topics.parameters:
            topics.parameters[self._word_groups.words][:, start.absent] = words
        return topics

    def _scorer(self) -> Scorer:
        settings = {name: value for name, value in vars(self).items() if not name.endswith("_")}
        # A copy with no fit, since the scorer must not keep that alive.
        unfitted = object.__new__(type(self))
        unfitted.__dict__.update(settings)
        return inference.scorer_of(self.fit_, settings, unfitted._inference, self.threads(), self.is_probabilistic)

    # What a model supplies.

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        raise NotImplementedError

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        raise NotImplementedError

    def _features(self, corpus: Corpus) -> Features | None:
        return None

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
        return training.rule_of_thumb(corpus) if self.n_topics is None else int(self.n_topics)

    def _stopping(self) -> tuple[int, float | None]:
        return self.max_iter, self.tol

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        """Bytes at the peak of a fit, roughly."""
        is_on_disk = corpus.folder and self.is_resumable
        for_documents = 0 if is_on_disk else corpus.counts.nnz + len(corpus) * n_topics
        return 40.0 * (len(corpus.vocabulary) * n_topics + for_documents)
