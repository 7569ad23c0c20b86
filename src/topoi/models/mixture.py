"""The mixture of unigrams (Nigam et al., 2000): each document picks one topic, and all its words come from that.

In the collapsed Gibbs sampler (Yin and Wang, 2014), a document of N words joins topic k in proportion to

    (m_k + alpha) prod over w of rising(n_wk + beta, c_w) / rising(n_k + V beta, N),

where m_k counts documents, rising(x, c) = Gamma(x + c) / Gamma(x), and all counts leave the document out.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.special import gammaln, logsumexp

from topoi import checks
from topoi.clustering.initial_topics import INITS, with_start
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.e_step import Rows
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace, has_levelled
from topoi.engine.random_numbers import uniform
from topoi.models import plsa
from topoi.models.base import TopicModel
from topoi.models.priors import Categorical
from topoi.statistics.dirichlet import Histogram

ROUGH_PASSES = 40
SWEEPS_COMPARED = 10


class MixtureOfUnigrams(TopicModel):
    """The mixture of unigrams: each document has one topic, which suits very short texts.

    A document's shares are the probabilities of its having each topic.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        method: `"gibbs"` samples with the topics integrated out, and keeps the most probable state.
            `"em"` is expectation-maximisation.
        alpha: The prior on `weights_`, how often documents pick each topic. For EM, it is a pseudo-count.
        beta: The same for each topic's words.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Nigam, McCallum, Thrun and Mitchell (2000). Text classification from labeled and unlabeled documents using EM.
        Machine Learning 39.
        Yin and Wang (2014). A Dirichlet multinomial mixture model-based approach for short text clustering. KDD.

    Example:
        >>> model = topoi.MixtureOfUnigrams(3).fit(topoi.example_corpus())
        >>> model.transform(["The courier lost the parcel."]).max().round(2).item()
        1.0
    """

    names = {"mixture": {}, "mixture-em": {"method": "em"}}

    weights_ = FromFit(
        lambda fit: fit.topics.prior_of(Categorical).weights, "For each topic, the probability that a document has it."
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        method: str = "gibbs",
        alpha: float = 1.0,
        beta: float = 0.1,
        init: str = "neighbours",
        max_iter: int = 500,
        tol: float | None = 1e-5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def is_sampled(self) -> bool:
        return self.method == "gibbs"

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("init", self.init, INITS)
        checks.one_of("method", self.method, ["gibbs", "em"])
        checks.number("alpha", self.alpha, 1e-8, 1e8)
        checks.number("beta", self.beta, 1e-8, 1e8)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        job = with_start(job.graph, job, self.init)
        # A long document hardly ever leaves its first topic, so that must be a good one.
        rough = np.concatenate(plsa.rough_fit(batch, job, ROUGH_PASSES).shards.rows())
        first_topics = rough[:, : job.n_topics].argmax(axis=1)
        fitter = _sample if self.is_sampled else _run_em
        statistics, trace = fitter(batch, first_topics, self.alpha, self.beta, job)
        _, weights = m_step(statistics, self.alpha, self.beta)
        return Topics.of_counts(statistics.word_counts, self.beta, Categorical(weights)), trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        weights = topics.prior_of(Categorical).weights
        return lambda batch: e_step(batch, topics.topic_word, weights)[0]


class Statistics(NamedTuple):
    word_counts: np.ndarray  # Words x topics.
    document_counts: np.ndarray

    @classmethod
    def of(cls, batch: Batch, memberships: np.ndarray) -> "Statistics":
        return cls(batch.counts.T @ memberships, memberships[batch.lengths > 0].sum(axis=0))


def e_step(batch: Batch, topic_word: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """p(z | d) for each document, and the log-likelihood of all."""
    counts, topic_word = matrices.in_used_words(batch.counts, topic_word)
    joint = counts @ np.log(topic_word.T) + np.log(weights)
    marginals = logsumexp(joint, axis=1, keepdims=True)
    return np.exp(joint - marginals), float(marginals.sum())


def m_step(statistics: Statistics, alpha: float, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """The topics, and how often each is picked."""
    words = statistics.word_counts + beta
    documents = statistics.document_counts + alpha
    return (words / words.sum(axis=0)).T, documents / documents.sum()


def _run_em(batch: Batch, topics: np.ndarray, alpha: float, beta: float, job: Job) -> tuple[Statistics, Trace]:
    statistics = Statistics.of(batch, _one_hot(topics, job.n_topics))
    loop = Loop(job, "Fitting")
    for _ in loop:
        topic_word, weights = m_step(statistics, alpha, beta)
        memberships, log_likelihood = e_step(batch, topic_word, weights)
        statistics = Statistics.of(batch, memberships)
        of_pseudo_counts = beta * np.log(topic_word).sum() + alpha * np.log(weights).sum()
        loop.record(log_likelihood + of_pseudo_counts)
    return statistics, loop.trace


def _sample(batch: Batch, topics: np.ndarray, alpha: float, beta: float, job: Job) -> tuple[Statistics, Trace]:
    """Keeps the most probable state."""
    chain = Chain(batch.counts, topics, job.n_topics, alpha, beta)
    loop = Loop(job, "Sampling", rule=partial(has_levelled, window=SWEEPS_COMPARED))
    for sweep in loop:
        chain.sweep(job.random(sweep - 1).integers(2**64, dtype=np.uint64))
        loop.record(chain.log_likelihood())
        if loop.objectives[-1] == max(loop.objectives):
            topics = chain.state.topics.copy()
    return Statistics.of(batch, _one_hot(topics, job.n_topics)), loop.trace


def _one_hot(topics: np.ndarray, n_topics: int) -> np.ndarray:
    return (topics[:, None] == np.arange(n_topics)).astype(float)


class State(NamedTuple):
    topics: np.ndarray  # Of each document.
    topic_documents: np.ndarray  # m_k
    word_topic_counts: np.ndarray  # n_wk
    topic_totals: np.ndarray  # n_k


class Chain:
    """A topic for each document. Each draw depends on the last, so one thread makes them all."""

    def __init__(self, counts: sparse.csr_matrix, topics: np.ndarray, n_topics: int, alpha: float, beta: float) -> None:
        self.alpha = alpha
        self.beta = beta
        self._rows = Rows.of(counts, np.int32)
        members = np.eye(n_topics, dtype=np.int32)[topics] * (np.diff(counts.indptr) > 0)[:, None]
        word_counts = np.ascontiguousarray(counts.T @ members, np.int32)
        self.state = State(topics.astype(np.int64), members.sum(axis=0), word_counts, word_counts.sum(axis=0))
        self._log_gammas = gammaln(np.arange(word_counts.sum(axis=1).max() + 1) + beta)

    def sweep(self, key: np.uint64) -> None:
        resample = partial(_resample, self._rows, self.state, self.alpha, self.beta, self._log_gammas, key)
        work = 5 * len(self._rows.counts) * len(self.state.topic_totals)
        Threads(1).map(resample, len(self.state.topics), work)

    def log_likelihood(self) -> float:
        """log p(w, z), with the topics and their weights integrated out."""
        _, documents, word_counts, totals = self.state
        of_topics = Histogram.of_totals(documents).log_rising(self.alpha)
        of_topics -= Histogram.of_totals(documents.sum(keepdims=True)).log_rising(self.alpha * len(documents))
        of_words = float(np.sum(self._log_gammas[word_counts] - self._log_gammas[0]))
        return of_topics + of_words - Histogram.of_totals(totals).log_rising(self.beta * len(word_counts))


@kernel
def _resample(
    rows: Rows, state: State, alpha: float, beta: float, log_gammas: np.ndarray, key: uint64, start: int, stop: int
) -> None:
    """Redraw the topics of some documents in turn. `log_gammas[n]` is log Gamma(n + beta)."""
    beta_sum = beta * len(state.word_topic_counts)
    log_weights = np.empty(len(state.topic_totals))
    for row in range(start, stop):
        if rows.starts[row] == rows.starts[row + 1]:
            continue
        length = _count(rows, row, state, -1)
        for topic, total in enumerate(state.topic_totals):
            shrinking = math.lgamma(total + beta_sum + length) - math.lgamma(total + beta_sum)
            log_weights[topic] = math.log(state.topic_documents[topic] + alpha) - shrinking
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            for topic, known in enumerate(state.word_topic_counts[rows.columns[entry]]):
                log_weights[topic] += log_gammas[known + rows.counts[entry]] - log_gammas[known]
        sums = np.cumsum(np.exp(log_weights - log_weights.max()))
        state.topics[row] = np.searchsorted(sums, sums[-1] * uniform(key, uint64(row)), side="right")
        _count(rows, row, state, 1)


@inlined
def _count(rows: Rows, row: int, state: State, sign: int) -> int:
    topic = state.topics[row]
    length = 0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        state.word_topic_counts[rows.columns[entry], topic] += sign * rows.counts[entry]
        length += rows.counts[entry]
    state.topic_documents[topic] += sign
    state.topic_totals[topic] += sign * length
    return length
