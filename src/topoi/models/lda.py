"""Latent Dirichlet allocation (Blei, Ng and Jordan, 2003).

Each topic is a distribution over words, phi_k ~ Dirichlet(beta). Each document has shares of the
topics, theta_d ~ Dirichlet(alpha). Each token picks a topic z ~ theta_d, then a word w ~ phi_z.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.counts import require_whole
from topoi.engine import matrices
from topoi.engine.job import Job
from topoi.errors import InputError
from topoi.inference import gibbs, online, plsa, variational
from topoi.inference.fold_in import FoldIn
from topoi.inference.priors import Priors
from topoi.inference.threads import Threads
from topoi.models import inputs, seeds
from topoi.models.base import TopicModel

TOLERANCES = {"gibbs": 4e-4, "variational": 2e-4, "online": 3e-3}
WARM_UP_PASSES = 30
WARM_UP_DOCUMENTS = 8192  # For the online method, which never passes over everything at once.


class LDA(TopicModel):
    """Latent Dirichlet allocation.

    Args:
        n_topics: The number of topics, K. `None` picks one from the size of the corpus.
        method: `"gibbs"` is collapsed Gibbs sampling, and finds the best topics. `"variational"` is
            variational EM. `"online"` is its stochastic form, which has `partial_fit`.
        alpha: The prior on each document's shares: one number, or one a topic.
        beta: The prior on each topic's words.
        learn_priors: `"auto"` learns the priors that were not given; `True` learns both, starting
            from any given; `False` learns neither. The online method learns only alpha.
        seed_words: `{"name": ["word", ...]}`: a topic to steer towards each list of words.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass (for Gibbs sampling, 50 passes) raises the objective by at most this
            fraction. `"auto"` suits the method. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one a core. It does not change the result.
    """

    is_resumable = True
    seeded_topics_: np.ndarray

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        method: str = "gibbs",
        alpha: ArrayLike | None = None,
        beta: float | None = None,
        learn_priors: bool | str = "auto",
        seed_words: Mapping[str, Sequence[str]] | None = None,
        max_iter: int = 2000,
        tol: float | str | None = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.learn_priors = learn_priors
        self.seed_words = seed_words
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @available_if(lambda self: self.method == "online")  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Learn from more documents, in one pass. Their new words join the vocabulary, and the tables then list them.

        Topics are renumbered by size, and are named afresh.
        """
        if not hasattr(self, "n_updates_"):
            return self.fit(X)
        if hasattr(self, "merges_"):
            raise InputError("A model with merged topics cannot learn more. Merge after the last partial_fit.")
        corpus = inputs.more_documents(
            inputs.read_like(X, self.reading_), self.vocabulary_, self.recipe_, type(self).__name__
        )
        grown = np.pad(self.word_topic_counts_, [(0, len(corpus.vocabulary) - len(self.vocabulary_)), (0, 0)])
        estimate = online.Estimate(grown, self.alpha_, self.beta_, self.n_updates_)
        n_seen, priors = self.n_documents_seen_ + len(corpus), self._priors(corpus, self.n_topics_)
        with self.threads() as threads:
            bound = estimate.learn(corpus.counts, n_seen, priors, np.random.default_rng([self.seed_, n_seen]), threads)
        self._set_online(estimate, n_seen)
        self._set_trace([*self.trace_, bound], self.converged_)
        self._describe(corpus)
        return self

    def adopt(self, corpus: Corpus, counts: np.ndarray, topics: np.ndarray, alpha: np.ndarray, beta: float) -> Self:
        """Take another sampler's words x topics counts, token topics and priors as this model's fit."""
        priors = Priors.from_settings(len(alpha), alpha, beta, learn=False, enough_text=False)
        self.source_topics_ = self._set_estimate(counts, priors.alpha, priors.beta, topics)
        self.seed_ = 0
        self._set_trace([], converged=False)
        self._describe(corpus)
        return self

    def draw_shares(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return random.dirichlet(self.alpha_, n_documents)

    def _check_settings(self) -> None:
        checks.one_of("method", self.method, TOLERANCES)
        checks.one_of("learn_priors", self.learn_priors, ["auto", True, False])
        super()._check_settings()

    def _stopping(self) -> tuple[int, Any]:
        return self.max_iter, TOLERANCES[self.method] if self.tol == "auto" else self.tol

    @property
    def is_distributable(self) -> bool:
        return self.method != "online"

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        if self.method != "gibbs":
            return super()._memory_needed(corpus, n_topics)
        for_documents = 0 if corpus.folder else 40.0 * corpus.lengths.sum() + 12.0 * len(corpus) * n_topics
        return for_documents + 24.0 * len(corpus.vocabulary) * n_topics

    def _fit(self, corpus: Corpus, job: Job) -> None:
        fit = {"gibbs": self._sample, "variational": self._fit_in_batch, "online": self._fit_online}[self.method]
        priors = self._priors(corpus, job.n_topics)
        if seeds.by_name(self.seed_words):
            anchors = seeds.anchors(self.seed_words, corpus, job.n_topics)
            job = replace(job, start=seeds.start(anchors, corpus, job.start))
            priors = replace(priors, anchors=anchors)
        fit(corpus, priors, job)

    def _n_topics(self, corpus: Corpus) -> int:
        n_seeded = len(seeds.by_name(self.seed_words)) if self.n_topics is None else 0
        return max(super()._n_topics(corpus), n_seeded)

    def _names(self) -> list[str]:
        given = dict(zip(getattr(self, "seeded_topics_", []), seeds.by_name(self.seed_words), strict=False))
        return [given.get(topic, name) for topic, name in enumerate(super()._names())]

    def _sample(self, corpus: Corpus, priors: Priors, job: Job) -> None:
        require_whole(corpus.counts, "Gibbs sampling")
        found = gibbs.sample(corpus.counts, priors, job)
        job.crew.close()
        corpus.put_in_text_order(found.token_topics)
        self._set_estimate(found.word_topic_counts, found.alpha, found.beta, found.token_topics)
        self._set_trace(found.trace, found.converged)

    def _fit_in_batch(self, corpus: Corpus, priors: Priors, job: Job) -> None:
        rough = plsa.warm_up(corpus.counts, job, WARM_UP_PASSES)
        estimate = variational.Estimate(rough.blocks, rough.word_counts, priors)
        self._set_trace(*job.climb(estimate.step, "Fitting", estimate))
        self._set_estimate(estimate.word_counts, estimate.alpha, estimate.beta)

    def _fit_online(self, corpus: Corpus, priors: Priors, job: Job) -> None:
        random, usable = job.random(), np.flatnonzero(np.diff(corpus.counts.indptr))
        sample = corpus.counts[np.sort(random.permutation(usable)[:WARM_UP_DOCUMENTS])]
        rough = plsa.warm_up(sample, job.aside(), WARM_UP_PASSES).word_counts * len(usable) / sample.shape[0]
        estimate = online.Estimate(rough, priors.alpha, priors.beta)

        def step() -> float:
            return estimate.learn(corpus.counts, len(corpus), priors, job.random(estimate.n_updates), job.threads)

        self._set_trace(*job.climb(step, "Fitting", estimate))
        self._set_online(estimate, len(corpus))

    def _priors(self, corpus: Corpus, n_topics: int) -> Priors:
        enough_text = corpus.lengths.sum() > gibbs.TINY_CORPUS
        return Priors.from_settings(n_topics, self.alpha, self.beta, self.learn_priors, enough_text)

    def _set_estimate(
        self, counts: np.ndarray, alpha: np.ndarray, beta: float, token_topics: np.ndarray | None = None
    ) -> np.ndarray:
        order = self._set_topics(counts, beta)
        self.alpha_, self.beta_ = alpha[order], beta
        if self.seed_words is not None:  # They start as the first topics.
            self.seeded_topics_ = np.argsort(order)[getattr(self, "seeded_topics_", slice(len(self.seed_words)))]
        if token_topics is not None:
            self.token_topics_, numbers = np.asarray(token_topics, np.uint16), np.argsort(order).astype(np.uint16)
            for part in np.array_split(self.token_topics_, len(token_topics) // matrices.ENTRIES_IN_PART + 1):
                part[:] = numbers[part]  # In place, since they may be on the disk.
        return order

    def _set_online(self, estimate: online.Estimate, n_documents_seen: int) -> None:
        order = self._set_estimate(estimate.word_counts.astype(float), estimate.alpha, estimate.beta)
        self.word_topic_counts_ = np.ascontiguousarray(estimate.word_counts[:, order])
        self.n_updates_, self.n_documents_seen_ = estimate.n_updates, n_documents_seen

    def _transformer(self, threads: Threads) -> Callable[[sparse.csr_matrix], np.ndarray]:
        return FoldIn(self.topic_word_, self.alpha_, threads)
