"""The correlated topic model (Blei and Lafferty, 2007).

As LDA, but a document's shares are softmax(eta), with eta ~ Normal(mu, Sigma). Each eta_k has an independent normal
posterior. Given the document's expected topic counts s and its length N, the E-step maximises

    s . lambda - N log sum exp(lambda + nu / 2) - (lambda - mu)' P (lambda - mu) / 2 - sum (P_kk nu - log nu) / 2.

    in the paper    here
    lambda          means, the first row of a document's posterior
    nu squared      variances, its second row; nu above
    mu, Sigma       the prior's mean and covariance; P is the precision, the inverse of Sigma
    beta            word_weights, words x topics
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from topoi import checks
from topoi.clustering.initial_topics import INITS, with_start
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import FLOOR, Rows, Shard, expect, work_of
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.engine.simd import aligned_copy, aligned_zeros
from topoi.models import plsa
from topoi.models.base import TopicModel
from topoi.models.priors import LogisticNormal

ROUGH_PASSES = 40
PRIOR_DOCUMENTS = 2.0  # The covariance is estimated as if so many more documents had had the identity.
TYPICAL_STEPS = 40  # That a document takes to settle.
SHARE_LEFT_OUT = 1e-4
MOST_LEAPS = 300
SETTLED = 1e-4  # The step in lambda, weighed by the topic's share, at which a document has arrived.
LONGEST_LEAP = 1000.0  # In steps.


class CTM(TopicModel):
    """The correlated topic model: as LDA, but some topics can tend to appear together.

    A document's log-shares are normal, with `mean_` and `covariance_`. It is fitted by variational EM.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        beta: The pseudo-count added to each word in each topic.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Blei and Lafferty (2007). A correlated topic model of Science. Annals of Applied Statistics 1.

    Example:
        >>> model = topoi.CTM(3).fit(topoi.example_corpus())
        >>> model.topic_correlation_.shape
        (3, 3)
    """

    names = {"ctm": {}}
    is_resumable = True

    mean_ = FromFit(
        lambda fit: fit.topics.prior_of(LogisticNormal).mean,
        "For each topic, the mean of a document's log-share under the prior.",
    )
    covariance_ = FromFit(
        lambda fit: fit.topics.prior_of(LogisticNormal).covariance,
        "Topics x topics: the covariance of a document's log-shares under the prior.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        beta: float = 0.01,
        init: str = "neighbours",
        max_iter: int = 1000,
        tol: float | None = 2e-5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.beta = beta
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def topic_correlation_(self) -> np.ndarray:
        """Topics x topics: the prior's correlation of log-shares. `explore.topic_correlation` is that of the shares.

        They are taken about their mean, since adding to all changes no share. So unrelated topics have -1 / (K - 1).
        """
        centring = np.eye(self.n_topics_) - 1 / self.n_topics_
        covariance = centring @ self.covariance_ @ centring if self.n_topics_ > 1 else np.ones((1, 1))
        return (covariance + covariance.T) / 2 / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("init", self.init, INITS)
        checks.number("beta", self.beta, 0, 1e8)

    def _memory_needed(self, corpus: Corpus, n_topics: int) -> float:
        return 1.5 * super()._memory_needed(corpus, n_topics) + 48.0 * n_topics**2

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        job = with_start(job.graph, job, self.init)
        em = CorrelatedEM(plsa.rough_fit(batch, job, ROUGH_PASSES), float(self.beta))
        trace = em.run(job)
        return Topics.of_counts(em.word_counts, self.beta, em.prior), trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        prior = topics.prior_of(LogisticNormal)
        return lambda batch: fold_in(batch.counts, topics.topic_word, prior.mean, prior.covariance, threads)


class Statistics(NamedTuple):
    word_counts: np.ndarray
    bound: float
    n_documents: int
    sums: np.ndarray  # Of E[eta],
    squares: np.ndarray  # of E[eta eta'],
    products: np.ndarray | float = 0.0  # and, in STM, of the terms times E[eta].


class Given(NamedTuple):
    """What the E-step holds fixed."""

    word_weights: np.ndarray
    prior_means: np.ndarray  # A row for each document, or one for all.
    precision: np.ndarray
    total_precision: float  # The sum of P.

    @classmethod
    def of(cls, word_weights: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> "Given":
        precision = np.linalg.inv(covariance)
        return cls(word_weights, np.array(mean, ndmin=2), precision, float(precision.sum()))


class CorrelatedEM:
    """Its state is the expected word counts, the prior and, in the shards, each document's posterior."""

    def __init__(self, rough: plsa.PlsaEM, beta: float) -> None:
        self.shards = rough.shards
        self.n_topics = rough.n_topics
        self.beta = beta
        self._padded_counts = aligned_copy(rough.word_counts)
        self.prior = m_step(self.shards.run(partial(_first_posteriors, self.n_topics)))

    @property
    def word_counts(self) -> np.ndarray:
        return self._padded_counts[:, : self.n_topics].astype(float)

    def run(self, job: Job) -> Trace:
        loop = Loop(job, "Fitting", self)
        for _ in loop:
            word_weights, of_topics = self._update_topics(job.threads)
            given = Given.of(word_weights, self.prior.mean, self.prior.covariance)
            statistics = self._update_documents_and_prior(given)
            self._padded_counts = statistics.word_counts
            normalisers = (statistics.n_documents + PRIOR_DOCUMENTS) * np.linalg.slogdet(given.precision)[1] / 2
            of_covariance = -PRIOR_DOCUMENTS * given.precision.trace() / 2
            loop.record(statistics.bound + normalisers + (of_topics + of_covariance))
        return loop.trace

    def state(self) -> Arrays:
        own = {"word_counts": self._padded_counts, "mean": self.prior.mean, "covariance": self.prior.covariance}
        return own | self.shards.state()

    def restore(self, state: Arrays) -> None:
        self._padded_counts = aligned_copy(state["word_counts"])
        self.prior = LogisticNormal(state["mean"], state["covariance"])
        self.shards.restore(state)

    def _update_topics(self, threads: Threads) -> tuple[np.ndarray, float]:
        """The word weights, and their log prior."""
        word_weights = plsa.m_step(self._padded_counts, self.n_topics, self.beta, threads)
        return word_weights, plsa.log_prior(word_weights, self.n_topics, self.beta)

    def _update_documents_and_prior(self, given: Given) -> Statistics:
        statistics = self.shards.run(partial(e_step, given))
        self.prior = m_step(statistics)
        return statistics


def e_step(given: Given, shard: Shard, posteriors: np.ndarray, threads: Threads) -> tuple[np.ndarray, Statistics]:
    """One step for each document, from where it was."""
    n_topics = len(given.precision)
    weights = aligned_zeros(len(shard), n_topics, np.float32)
    bounds = np.zeros(len(shard))
    step = partial(_step_documents, shard.by_document, given, posteriors, weights, bounds)
    threads.map(step, len(shard), 2 * _work(shard.by_document, n_topics))
    word_counts = shard.word_counts(weights, given.word_weights, threads)
    return posteriors, _statistics(shard, posteriors, word_counts, float(bounds.sum()))


def m_step(statistics: Statistics, explained: np.ndarray | float = 0.0) -> LogisticNormal:
    """`explained` is the part of the scatter that covariates account for."""
    n_documents = statistics.n_documents
    mean = statistics.sums / n_documents
    scatter = statistics.squares - n_documents * np.outer(mean, mean) + PRIOR_DOCUMENTS * np.eye(len(mean))
    return LogisticNormal(mean, (scatter - explained) / (n_documents + PRIOR_DOCUMENTS))


def fold_in(
    counts: sparse.csr_matrix, topic_word: np.ndarray, mean: np.ndarray, covariance: np.ndarray, threads: Threads
) -> np.ndarray:
    """Each document's expected shares, with the topics and the prior held fixed. `mean` may have a row for each."""
    counts, topic_word = matrices.in_used_words(counts, topic_word)
    rows = Rows.of(counts)
    lengths = counts.sum(axis=1).A
    given = Given.of(aligned_copy(np.maximum(topic_word.T, FLOOR)), mean, covariance)
    best_shares = np.zeros((len(lengths), len(topic_word)))
    best_bounds = np.full(len(lengths), -np.inf)

    def settle_from(means: np.ndarray, expected: np.ndarray) -> None:
        posteriors = np.stack([means, 1 / (expected + given.precision.diagonal())], axis=1)
        bounds = np.empty(len(lengths))
        settle = partial(_settle_documents, rows, given, posteriors, bounds)
        threads.map(settle, len(lengths), TYPICAL_STEPS * _work(rows, len(topic_word)))
        better = bounds > best_bounds
        best_bounds[better] = bounds[better]
        best_shares[better] = softmax(posteriors[better, 0] + posteriors[better, 1] / 2, axis=1)

    # The bound can have several peaks. Look where the prior points, where the words do, and at one topic alone.
    settle_from(np.broadcast_to(mean, best_shares.shape), np.zeros_like(best_shares))
    by_words = plsa.fold_in(counts, topic_word, plsa.ROUGH_ALPHA, threads)
    settle_from(np.log(by_words), by_words * lengths)
    main_topic = np.where(best_shares == best_shares.max(axis=1, keepdims=True), 1, SHARE_LEFT_OUT)
    settle_from(np.log(main_topic), main_topic * lengths)
    return best_shares


def _first_posteriors(
    n_topics: int, shard: Shard, expected: np.ndarray, threads: Threads
) -> tuple[np.ndarray, Statistics]:
    """From the rough fit's expected counts."""
    smoothed = expected[:, :n_topics].astype(float) + plsa.ROUGH_ALPHA
    logs = np.log(smoothed)
    posteriors = np.stack([logs - logs.mean(axis=1, keepdims=True), 1 / (smoothed + 1)], axis=1)
    return posteriors, _statistics(shard, posteriors, np.empty(0), 0.0)


def _statistics(shard: Shard, posteriors: np.ndarray, word_counts: np.ndarray, bound: float) -> Statistics:
    """An empty document says nothing of how topics go together, and its posterior would say that they do not."""
    means, variances = posteriors[shard.lengths > 0].transpose(1, 0, 2)
    squares = means.T @ means + np.diag(variances.sum(axis=0))
    return Statistics(word_counts, bound, len(means), means.sum(axis=0), squares)


def _work(rows: Rows, n_topics: int) -> int:
    return work_of(rows, n_topics) + len(rows.starts) * n_topics * (n_topics + 30)


class Workspace(NamedTuple):
    """For one document, a value for each topic."""

    weights: np.ndarray  # exp(lambda), over its largest value
    rates: np.ndarray  # exp(lambda + nu / 2), likewise
    expected: np.ndarray  # s
    prior_gradient: np.ndarray  # P (lambda - mu)


@kernel
def _step_documents(
    rows: Rows, given: Given, posteriors: np.ndarray, weights: np.ndarray, scores: np.ndarray, start: int, stop: int
) -> None:
    """Take one step for each document that has words, and score it. `posteriors[d]` has the rows lambda and nu."""
    space = _workspace(given)
    for row in range(start, stop):
        if rows.starts[row] < rows.starts[row + 1]:
            _step(rows, row, given, posteriors[row], space)
            scores[row] = _bound(rows, row, given, posteriors[row], space)
            weights[row] = space.weights


@kernel
def _settle_documents(
    rows: Rows, given: Given, posteriors: np.ndarray, bounds: np.ndarray, start: int, stop: int
) -> None:
    """Take each document to the nearest optimum of its bound.

    Where topics overlap, steps shrink slowly. Two in a row show where they lead, and the posterior leaps there
    unless that lowers the bound (SQUAREM: Varadhan and Roland, 2008).
    """
    space = _workspace(given)
    first = np.empty_like(posteriors[0])
    second = np.empty_like(posteriors[0])
    for row in range(start, stop):
        posterior = posteriors[row]
        bound = -np.inf
        longest = 4.0
        for _ in range(MOST_LEAPS):
            first[:] = posterior
            _step(rows, row, given, first, space)
            second[:] = first
            _step(rows, row, given, second, space)
            leap, speed = _pace(posterior, first, second, space)
            if speed < SETTLED:
                posterior[:] = second
                break
            _leap(posterior, first, second, min(leap, longest))
            _step(rows, row, given, posterior, space)
            reached = _bound(rows, row, given, posterior, space)
            if reached >= bound:
                bound = reached
                longest = min(4 * longest, LONGEST_LEAP) if leap >= longest else longest
            else:
                posterior[:] = second
                bound = _bound(rows, row, given, posterior, space)
                longest = max(min(leap, longest) / 4, 1.0)
        bounds[row] = _bound(rows, row, given, posterior, space)


@kernel
def _workspace(given: Given) -> Workspace:
    width = given.word_weights.shape[1]
    n_topics = len(given.precision)
    return Workspace(np.zeros(width, np.float32), np.empty(n_topics), np.zeros(width, np.float32), np.empty(n_topics))


@kernel
def _step(rows: Rows, row: int, given: Given, posterior: np.ndarray, space: Workspace) -> None:
    """Move each coordinate towards its optimum and never past it, then all of lambda together."""
    means, variances = posterior[0], posterior[1]
    _prepare(given, row, posterior, space)
    expect(rows, row, space.weights, given.word_weights, space.expected, False)
    scale = _length(rows, row) / space.rates.sum()
    for topic in range(len(means)):
        rate = scale * space.rates[topic]
        own_precision = given.precision[topic, topic]
        variance = variances[topic]
        newton = (space.expected[topic] - rate - space.prior_gradient[topic]) / (rate + own_precision)
        step = math.log1p(newton) if newton > 0 else newton  # Uphill, the exponential outruns its tangent.
        means[topic] += step
        _add_scaled(space.prior_gradient, given.precision[topic], step)
        rate *= 1 + newton if newton > 0 else math.exp(newton)
        # Newton's method on nu (P_kk + rate) = 1, which is convex: it is safe downwards, and shortened upwards.
        newton = (1 - variance * (own_precision + rate)) / (own_precision + rate * (1 + variance / 2))
        variances[topic] += newton / (1 + newton) if newton > 0 else newton
    # Adding to all of lambda changes no share. Only the prior has a say in that, and single steps hardly hear it.
    shift = -space.prior_gradient.sum() / given.total_precision
    for topic in range(len(means)):
        means[topic] += shift


@kernel
def _bound(rows: Rows, row: int, given: Given, posterior: np.ndarray, space: Workspace) -> float:
    means, variances = posterior[0], posterior[1]
    mean = given.prior_means[min(row, len(given.prior_means) - 1)]
    _prepare(given, row, posterior, space)
    bound = expect(rows, row, space.weights, given.word_weights, space.expected, True)
    bound -= _length(rows, row) * math.log(space.rates.sum())
    for topic in range(len(means)):
        distance = (means[topic] - mean[topic]) * space.prior_gradient[topic]
        bound += (1 + math.log(variances[topic]) - distance - given.precision[topic, topic] * variances[topic]) / 2
    return bound


@inlined
def _pace(before: np.ndarray, first: np.ndarray, second: np.ndarray, space: Workspace) -> tuple[float, float]:
    """How many steps' length remains if they go on shrinking alike, and how far the last one moved the shares."""
    moved = bent = speed = 0.0
    for topic in range(before.shape[1]):
        step = first[0, topic] - before[0, topic]
        next_step = second[0, topic] - first[0, topic]
        moved += step**2
        bent += (next_step - step) ** 2
        speed = max(speed, abs(next_step) * math.sqrt(space.weights[topic]))
    return max(math.sqrt(moved / (bent + 1e-300)), 1.0), speed


@inlined
def _leap(posterior: np.ndarray, first: np.ndarray, second: np.ndarray, length: float) -> None:
    for topic in range(posterior.shape[1]):
        step = first[0, topic] - posterior[0, topic]
        next_step = second[0, topic] - first[0, topic]
        posterior[0, topic] += 2 * length * step + length**2 * (next_step - step)
        posterior[1, topic] = second[1, topic]


@inlined
def _prepare(given: Given, row: int, posterior: np.ndarray, space: Workspace) -> None:
    means, variances = posterior[0], posterior[1]
    mean = given.prior_means[min(row, len(given.prior_means) - 1)]
    peak = -np.inf
    for topic in range(len(means)):
        peak = max(peak, means[topic])
        space.prior_gradient[topic] = 0
    for topic in range(len(means)):
        space.weights[topic] = max(math.exp(means[topic] - peak), FLOOR)
        space.rates[topic] = space.weights[topic] * math.exp(variances[topic] / 2)
        _add_scaled(space.prior_gradient, given.precision[topic], means[topic] - mean[topic])


@inlined
def _add_scaled(prior_gradient: np.ndarray, precision_row: np.ndarray, step: float) -> None:
    """Keep the gradient equal to P (lambda - mu)."""
    for topic in range(len(prior_gradient)):
        prior_gradient[topic] += precision_row[topic] * step


@inlined
def _length(rows: Rows, row: int) -> float:
    length = 0.0
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        length += rows.counts[entry]
    return length
