"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003).

Each topic is a distribution over words, phi_k ~ Dirichlet(beta). Each document has shares of the
topics, theta_d ~ Dirichlet(alpha). Each token picks a topic z ~ theta_d, then a word w ~ phi_z.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import normalize
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.clustering.initial_topics import INITS, Clusters, with_start
from topoi.clustering.membership_regression import least_squares, logistic
from topoi.clustering.seeded_topics import guided
from topoi.core import training
from topoi.core.decisions.labels import Labels
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState, threads_of
from topoi.core.fit import Features
from topoi.core.inputs import AnyDocuments
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.loop import Trace
from topoi.errors import InputError
from topoi.models import plsa
from topoi.models.base import TopicModel
from topoi.models.lda import background, codebook, gibbs, online, planning, variational
from topoi.models.lda.fold_in import FoldIn
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.lda.sampler.worker_chain import MOST_DENSE
from topoi.models.priors import Dirichlet

logger = logging.getLogger(__name__)

SHORT_DOCUMENT = 20  # Words.

Fitter = Callable[[Batch, Hyperparameters, Job], tuple[Topics, Trace]]


class Method(NamedTuple):
    fit: Fitter
    tol: float
    is_sampled: bool = False
    is_online: bool = False


METHODS = {
    "gibbs": Method(gibbs.fit, 4e-4, is_sampled=True),
    "variational": Method(variational.fit, 2e-4),
    "online": Method(online.fit, 3e-3, is_online=True),
}


class LDA(TopicModel):
    """Latent Dirichlet allocation: each document is a mixture of topics. It is the model to try first.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        method: `"gibbs"` is collapsed Gibbs sampling, and finds the best topics. `"variational"` is
            variational EM. `"online"` is its stochastic form, which has `partial_fit`.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        prior_weight: The pseudo-counts of each document's own prior, which keeps the topics at the clusters that they
            start from. 0 gives the textbook prior. `"auto"` is 5 for Gibbs sampling from those clusters.
        background: Whether one more topic, beside `n_topics`, takes the words that belong to no subject. `"auto"` has
            one for Gibbs sampling, unless it takes a subject or copies a topic.
            With `False` and `init="random"` this is the textbook model.
        alpha: The prior on each document's shares: one number, or one for each topic.
        beta: The prior on each topic's words.
        learn_priors: `"auto"` learns the priors that were not given; `True` learns both, starting
            from any given; `False` learns neither. The online method learns only alpha.
        seed_words: A codebook, `{"name": ["word", "a phrase", "pattern*"]}`. Each name becomes a topic.
        labels: A column of the metadata in which some documents are coded. Each label becomes a topic.
        embeddings: `True` for an encoder that suits the corpus's languages; or a model's name or folder, a function
            of texts, an object with `encode`, or an array with a row for each document.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass (for Gibbs sampling, 20 to 50 passes) raises the objective by at most
            this fraction. `"auto"` suits the method. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Blei, Ng and Jordan (2003). Latent Dirichlet allocation. Journal of Machine Learning Research 3.
        Griffiths and Steyvers (2004). Finding scientific topics. PNAS 101.
        Hoffman, Blei, Wang and Paisley (2013). Stochastic variational inference. Journal of Machine Learning
        Research 14.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3, seed_words={"Delivery": ["parcel", "courier"]}).fit(corpus)
        >>> model.documents(["My box was lost."])["name"].tolist()
        ['Delivery']
    """

    names = {"lda": {}, "lda-variational": {"method": "variational"}, "lda-online": {"method": "online"}}
    is_resumable = True
    is_seedable = True

    alpha_ = FromFit(
        lambda fit: fit.topics.prior_of(Dirichlet).alpha,
        "The Dirichlet prior on a document's shares, with a number for each topic.",
    )
    beta_ = FromFit(
        lambda fit: float(fit.topics.parameters["beta"]),
        "The Dirichlet prior on a topic's words, as one number for all.",
    )
    prior_weight_ = FromFit(
        lambda fit: fit.unedited.prior_of(Dirichlet).strength,
        "The pseudo-counts of each document's own prior, or 0 if all documents have the same prior.",
    )
    token_topics_ = FromFit(
        lambda fit: fit.topics.token_topics,
        "After Gibbs sampling, the topic of each token in `corpus.tokens`. The background's number is `n_topics_`.",
    )
    source_topics_ = FromFit(
        lambda fit: fit.topics.parameters.get("source_topics"),
        "After `topoi.import_state`, the number that each topic had in the other tool. Otherwise None.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        method: str = "gibbs",
        init: str = "neighbours",
        prior_weight: float | Literal["auto"] = "auto",
        background: bool | str = "auto",
        alpha: ArrayLike | None = None,
        beta: float | None = None,
        learn_priors: bool | str = "auto",
        seed_words: Mapping[str, Sequence[str]] | None = None,
        labels: str | None = None,
        embeddings: object = None,
        max_iter: int = 2000,
        tol: float | Literal["auto"] | None = "auto",
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.init = init
        self.prior_weight = prior_weight
        self.background = background
        self.alpha = alpha
        self.beta = beta
        self.learn_priors = learn_priors
        self.seed_words = seed_words
        self.labels = labels
        self.embeddings = embeddings
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def is_sampled(self) -> bool:
        return self._method.is_sampled

    @property
    def is_distributable(self) -> bool:
        return not self._method.is_online

    @available_if(lambda self: self._method.is_online)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: AnyDocuments, y: object = None) -> Self:
        """Learn from more documents, in one pass. Only `method="online"` can do this.

        Their new words join the vocabulary, and topics keep their numbers and names. `documents()` then lists them.

        Args:
            X, y: As for `fit`.

        Returns:
            The model itself.

        Example:
            >>> model = topoi.LDA(3, method="online").fit(topoi.example_corpus())
            >>> "penguin" in model.partial_fit(["The penguin ate the parcel."]).vocabulary_
            True
        """
        if not hasattr(self, "fit_") or "n_updates" not in self.fit_.topics.parameters:
            return self.fit(X)
        earlier = self.fit_
        if earlier.edited is not None:
            raise InputError("A model with merged or split topics cannot learn more in parts. Use topoi.refit.")
        start, corpus = training.start_for_more(self, X)
        priors = self._hyperparameters(start.batch, self.n_topics_)
        with threads_of(self) as threads:
            topics, bound = online.update(earlier.topics, start.batch, priors, self.seed_, threads)
        training.keep(self, start, corpus, topics, Trace([*self.trace_, bound], self.converged_), self.seed_)
        return self

    def _renewed_features(self, corpus: Corpus, earlier: Features) -> Features | None:
        """A refit takes in new labels."""
        return earlier.extended(corpus.metadata) if isinstance(earlier, Labels) else self._features(corpus)

    @property
    def _method(self) -> Method:
        """A name that is none is refused by `fit`, since scikit-learn asks for tags before any check."""
        return METHODS.get(str(self.method), METHODS["gibbs"])

    def _check_settings(self) -> None:
        checks.one_of("method", self.method, METHODS)
        checks.one_of("learn_priors", self.learn_priors, ["auto", True, False])
        checks.one_of("init", self.init, INITS)
        checks.one_of("background", self.background, ["auto", True, False])
        if self.background is True and not self.is_sampled:
            raise InputError(f"Only Gibbs sampling has a background. Leave that out for method={self.method!r}.")
        if self.prior_weight != "auto" and checks.number('prior_weight, if not "auto",', self.prior_weight, 0, 1e6):
            checks.require(self.init == "neighbours", 'The prior comes from the start. Leave out init="random".')
        has_embeddings = self.embeddings is not None and self.embeddings is not False
        if has_embeddings and self.init != "neighbours":
            raise InputError('Embeddings work through the start. Leave out init="random".')
        super()._check_settings()

    def _stopping(self) -> tuple[int, float | None]:
        return self.max_iter, self._method.tol if self.tol == "auto" else self.tol

    def _n_topics(self, supported: int, features: Features | None, uncovered: float = 1.0) -> int:
        n_named = len(self._named(features))
        if self.seed_words:  # A codebook seldom covers everything.
            return max(supported, n_named + supported // 2)
        return n_named if 2 * n_named >= supported else min(supported, n_named + round(uncovered * supported))

    def _features(self, corpus: Corpus) -> Labels | None:
        return None if self.labels is None else Labels.found_in(corpus.metadata, str(self.labels))

    def _named(self, features: Features | None) -> list[str]:
        labels = features.names if isinstance(features, Labels) else []
        return list(dict.fromkeys([*labels, *codebook.by_name(self.seed_words)]))

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        if not self.is_sampled:
            return super()._memory_needed(corpus, n_topics)
        for_documents = 0 if corpus.folder else 40.0 * corpus.lengths.sum() + 12.0 * len(corpus) * n_topics
        return for_documents + 24.0 * len(corpus.vocabulary) * n_topics

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        earlier = job.earlier
        if earlier is None:
            return self._fit_anew(corpus, batch, job)
        priors = self._hyperparameters(batch, job.n_topics, is_continued=True)
        priors = planning.with_labels(priors, earlier.seeded, job.features, earlier)
        had_prior = earlier.is_alike and earlier.fit.unedited.prior_of(Dirichlet).strength > 0
        weight = self._weight(is_needed=had_prior or earlier.is_steered or not earlier.is_alike)
        if earlier.is_alike:
            return self._method.fit(batch, *planning.continued(priors, weight, job, earlier))
        priors = planning.with_document_prior(priors, earlier.clusters.sharpened(), weight, job, logistic)
        return self._method.fit(batch, *self._with_any_background(batch, priors, job))

    def _fit_anew(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        priors, started = self._planned(corpus, batch, job)
        topics, trace = self._method.fit(batch, *self._with_any_background(batch, priors, started))
        if self.background == "auto" and background.does_harm(topics, batch):
            logger.info("The background took words that belong to a subject, so the fit is repeated without it.")
            return self._method.fit(batch, priors, started)
        return topics, trace

    def _planned(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Hyperparameters, Job]:
        """All but the background."""
        names = self._named(job.features)
        priors = self._hyperparameters(batch, job.n_topics)
        seeded = {name: topic for topic, name in enumerate(names)}
        if self.is_sampled and not job.checkpoint.knows("init"):
            return replace(priors, seeded=seeded), job  # A checkpoint of version 1 goes on as the textbook model.
        is_guided = bool(names) or batch.embeddings is not None
        weight = self._weight(is_needed=is_guided or self._has_prior_by_default(batch, job))
        if not (is_guided or weight or self.is_sampled):
            return priors, with_start(job.graph, job, self.init)
        clusters = self._named_clusters(corpus, job, names) if names else self._clusters(batch, job, is_guided)
        if clusters is not None:
            priors = planning.with_labels(priors, seeded, job.features)
            priors = planning.with_document_prior(priors, clusters, weight, job, logistic if names else least_squares)
            job = job if job.start is not None else replace(job, start=clusters.topics)
        elif self.prior_weight not in ("auto", 0):
            logger.warning("There is too little text for a prior on each document, so prior_weight_ is 0.")
        return priors, job

    def _weight(self, is_needed: bool) -> float:
        if self.prior_weight == "auto":
            return planning.USUAL_WEIGHT if is_needed else 0.0
        return float(self.prior_weight)

    def _has_prior_by_default(self, batch: Batch, job: Job) -> bool:
        """It makes a draw weigh every topic, which with very many only short text repays."""
        is_cheap = job.n_topics <= MOST_DENSE or np.median(batch.lengths) < SHORT_DOCUMENT
        saved = job.checkpoint.saved("alpha")
        if saved is not None and not job.checkpoint.knows("prior_weight"):
            # Version 2 had it only where alpha was learned, and with a background unless that was refused.
            is_learned = self._hyperparameters(batch, job.n_topics).learn_alpha
            if not (is_learned and (len(saved) > job.n_topics or self.background is False)):
                return False
        return self.is_sampled and bool(is_cheap)

    def _with_any_background(self, batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Hyperparameters, Job]:
        is_useful = self.is_sampled and job.n_topics > 1 and batch.lengths.sum() > gibbs.TINY_CORPUS
        is_wanted = is_useful if self.background == "auto" else self.background
        if (saved := job.checkpoint.saved("alpha")) is not None and self.is_sampled:  # Earlier versions often had none.
            is_wanted = len(saved) > job.n_topics
        return background.added(batch, priors, job) if is_wanted else (priors, job)

    def _clusters(self, batch: Batch, job: FitJob, is_guided: bool) -> Clusters | None:
        if self.init != "neighbours" or not (is_guided or batch.lengths.sum() > gibbs.TINY_CORPUS):
            return None
        if job.start is None:
            return Clusters.find(job.graph, job)
        sample = job.graph.sample
        shares = plsa.fold_in(sample.counts, job.start, plsa.ROUGH_ALPHA, job.threads)
        return Clusters(sample, shares).among_neighbours(job.graph)

    def _named_clusters(self, corpus: Corpus, job: FitJob, names: list[str]) -> Clusters:
        if job.start is not None:
            raise InputError("seed_words and labels choose the start, so no other can be given. Leave one out.")
        if len(names) > job.n_topics:
            raise InputError(f"{len(names)} topics are named, but there are only {job.n_topics}. Ask for more topics.")
        sample = job.graph.sample
        coded = np.zeros((len(sample), len(names)), np.float32)
        if sample.features is not None:
            coded[:, : sample.features.shape[1]] = normalize(sample.features, "l1")
        seeds = codebook.by_name(self.seed_words)
        descriptions = codebook.descriptions(seeds, names)
        described = job.embedder.of_texts(descriptions, job.threads) if job.embedder and seeds else None
        if described is None or sample.embeddings is None:
            hints = codebook.hints(seeds, names, corpus, sample.counts)
        else:
            hints = codebook.hints_by_embedding(sample.embeddings, described, np.isin(names, list(seeds)))
        if not job.checkpoint.knows("prior_weight"):  # Version 2 did not tell apart the subjects that share a seed.
            hints = hints._replace(seed_counts={})
        return guided(job.graph, hints, coded, job)

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        return FoldIn(topics.topic_word, topics.prior_of(Dirichlet), threads)

    def _hyperparameters(self, batch: Batch, n_topics: int, is_continued: bool = False) -> Hyperparameters:
        alpha = self.alpha
        if is_continued and alpha is not None:  # Values for each topic were those of the first fit's topics.
            alpha = float(np.mean(np.asarray(alpha)))
        enough_text = bool(batch.lengths.sum() > gibbs.TINY_CORPUS)
        return Hyperparameters.from_settings(n_topics, alpha, self.beta, self.learn_priors, enough_text)
