"""The mixture of unigrams (Nigam et al., 2000): each document picks one topic, and all its words come from that."""

from typing import Any

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.corpus.counts import require_whole
from topoi.engine.job import Job
from topoi.inference import mixture, plsa
from topoi.inference.stopping import has_levelled
from topoi.inference.threads import Threads
from topoi.models.base import TopicModel

WARM_UP_PASSES = 40
WINDOW = 10


class MixtureOfUnigrams(TopicModel):
    """One topic a document. A document's shares are the probabilities of its having each topic.

    Args:
        method: `"gibbs"` samples with the topics integrated out, and keeps the most probable state.
            `"em"` is expectation-maximisation.
        alpha: The prior on `weights_`, how often documents pick each topic. For EM, a pseudo-count.
        beta: The same for each topic's words.

    The other arguments are those of `LDA`.
    """

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        method: str = "gibbs",
        alpha: float = 1.0,
        beta: float = 0.1,
        max_iter: int = 500,
        tol: float | None = 1e-5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def draw_shares(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return random.multinomial(1, self.weights_, n_documents).astype(float)

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("method", self.method, ["gibbs", "em"])
        checks.number("alpha", self.alpha, 1e-8, 1e8)
        checks.number("beta", self.beta, 1e-8, 1e8)

    def _fit(self, corpus: Corpus, job: Job) -> None:
        if self.method == "gibbs":
            require_whole(corpus.counts, "Gibbs sampling")
        # A long document hardly ever leaves its first topic, so that must be a good one.
        rough = np.concatenate(plsa.warm_up(corpus.counts, job, WARM_UP_PASSES).blocks.states())
        topics = rough[:, : job.n_topics].argmax(axis=1)
        if self.method == "gibbs":
            topics = self._sample(mixture.Chain(corpus.counts, topics, job.n_topics, self.alpha, self.beta), job)
        memberships = (topics[:, None] == np.arange(job.n_topics)).astype(float)
        estimate = mixture.Estimate(corpus.counts, memberships, self.alpha, self.beta)
        if self.method == "em":
            self._set_trace(*job.climb(estimate.step, "Fitting"))
        self.weights_ = estimate.weights[self._set_topics(estimate.word_counts, self.beta)]

    def _sample(self, chain: mixture.Chain, job: Job) -> np.ndarray:
        trace: list[float] = []
        while len(trace) < job.max_iter and not has_levelled(trace, job.tol, WINDOW):
            chain.sweep(job.random(len(trace)).integers(2**64, dtype=np.uint64))
            trace.append(chain.log_likelihood())
            if trace[-1] == max(trace):
                best = chain.state.topics.copy()
            job.progress("Sampling", len(trace))
        self._set_trace(trace, has_levelled(trace, job.tol, WINDOW))
        return best

    def _transform(self, counts: sparse.csr_matrix, threads: Threads) -> np.ndarray:
        return mixture.posteriors(counts, self.topic_word_, self.weights_)[0]
