"""Probabilistic latent semantic analysis (Hofmann, 1999): p(w | d) = sum over z of p(w | z) p(z | d).

Each distribution is its expected counts plus pseudo-counts, normalised. A few passes of this EM are also the rough fit
that the other EM models start from.

    in the paper    here
    p(z | d)        shares
    p(w | z)        word_weights, words x topics
    n(d, w)         counts
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering.initial_topics import INITS, with_start
from topoi.core.estimator import Inference, NTopics, RandomState
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine import matrices, simd
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays, Checkpoint
from topoi.engine.e_step import FLOOR, Rows, Shard, column_sums, expect, moved, work_of
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.job import Job, silent
from topoi.engine.loop import Loop, Trace
from topoi.engine.random_numbers import STEP
from topoi.engine.shards import Shards
from topoi.engine.simd import aligned_copy, aligned_zeros, padded_row
from topoi.errors import InputError
from topoi.models.base import TopicModel

MOST_STARTS = 8
WORK_FOR_STARTS = 20_000_000  # Cells that one pass of every start may visit.
TRIAL_PASSES = 40
DOCUMENTS_IN_START = 6
ROUGH_ALPHA = 0.1
ROUGH_BETA = 0.01
FOLD_IN_STEPS = 200
SETTLED = 1e-3
FACTORS = 16  # FLOOR to this power is still a float64.


class PLSA(TopicModel):
    """Probabilistic latent semantic analysis: each document is a mixture of topics, fitted by EM.

    It is LDA without a generative story for new documents, and quick to fit.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        alpha: The pseudo-count added to each topic in each document.
        beta: The pseudo-count added to each word in each topic. With both at 0 the fit is plain
            maximum likelihood, which overfits.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Hofmann (1999). Probabilistic latent semantic analysis. Uncertainty in Artificial Intelligence 15.

    Example:
        >>> model = topoi.PLSA(3).fit(topoi.example_corpus())
        >>> len(set(model.predict(["A late parcel.", "A weak battery.", "A refund from support."])))
        3
    """

    names = {"plsa": {}}
    is_resumable = True

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        alpha: float = 0.1,
        beta: float = 0.02,
        init: str = "neighbours",
        max_iter: int = 1000,
        tol: float | None = 2e-5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.beta = beta
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def responsibilities(self, document: int, word: str) -> np.ndarray:
        """Say which topics account for one word in one training document.

        Args:
            document: The document's row in `doc_topic_`.
            word: A word of `vocabulary_`.

        Returns:
            p(topic | document, word) for each topic.

        Example:
            >>> model = topoi.PLSA(3).fit(topoi.example_corpus())
            >>> bool(model.responsibilities(0, "courier").max() > 0.9)
            True
        """
        if word not in self.vocabulary_ or document not in range(len(self.doc_topic_)):
            raise InputError(f"There is no word {word!r} or no row {document!r}. See vocabulary_ and doc_topic_.")
        joint = self.doc_topic_[document] * self.topic_word_[:, self.vocabulary_.index(word)]
        return joint / joint.sum() if joint.any() else self.doc_topic_[document]

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("init", self.init, INITS)
        checks.number("alpha", self.alpha, 0, 1e8)
        checks.number("beta", self.beta, 0, 1e8)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        job = with_start(job.graph, job, self.init)
        em = PlsaEM(Shards(batch, job), first_counts(batch, job), float(self.alpha), float(self.beta))
        trace = em.run(job, "Fitting")
        return Topics.of_counts(em.word_counts, self.beta), trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        return lambda batch: fold_in(batch.counts, topics.topic_word, self.alpha, threads)


class Statistics(NamedTuple):
    word_counts: np.ndarray
    log_likelihood: float  # Of the words, and of the documents' pseudo-counts.


class PlsaEM:
    """Its state is the expected counts of each word's topics and, in the shards, of each document's."""

    def __init__(self, shards: Shards, word_counts: np.ndarray, alpha: float, beta: float) -> None:
        self.shards = shards
        self.n_topics = word_counts.shape[1]
        self.alpha = alpha
        self.beta = beta
        self._padded_counts = aligned_copy(word_counts)

    @property
    def word_counts(self) -> np.ndarray:
        return self._padded_counts[:, : self.n_topics].astype(float)

    def run(self, job: Job, stage: str) -> Trace:
        loop = Loop(job, stage, self)
        for _ in loop:
            word_weights = m_step(self._padded_counts, self.n_topics, self.beta, job.threads)
            statistics = self.shards.run(partial(e_step, word_weights, self.n_topics, self.alpha))
            self._padded_counts = statistics.word_counts
            loop.record(statistics.log_likelihood + log_prior(word_weights, self.n_topics, self.beta))
        return loop.trace

    def state(self) -> Arrays:
        return {"word_counts": self._padded_counts} | self.shards.state()

    def restore(self, state: Arrays) -> None:
        self._padded_counts = aligned_copy(state["word_counts"])
        self.shards.restore(state)


def e_step(
    word_weights: np.ndarray, n_topics: int, alpha: float, shard: Shard, expected: np.ndarray, threads: Threads
) -> tuple[np.ndarray, Statistics]:
    """Update the shares, then count the words under the new shares, which takes fewer passes than both at once."""
    if not expected.size:
        expected = aligned_zeros(len(shard), n_topics, np.float32)
    shares, scores = _update(shard.by_document, word_weights, n_topics, alpha, 1, expected, threads)
    return expected, Statistics(shard.word_counts(shares, word_weights, threads), float(scores.sum()))


def m_step(word_counts: np.ndarray, n_topics: int, beta: float, threads: Threads) -> np.ndarray:
    """p(w | z), in padded rows like the counts."""
    totals = column_sums(word_counts)[:n_topics] + beta * len(word_counts)
    scales = padded_row(1 / np.maximum(totals, FLOOR))
    word_weights = aligned_zeros(len(word_counts), n_topics, np.float32)
    threads.map(partial(_scale_words, word_counts, beta, scales, word_weights), len(word_weights), word_weights.size)
    return word_weights


def log_prior(word_weights: np.ndarray, n_topics: int, beta: float) -> float:
    """The log-likelihood of the topics' pseudo-counts."""
    return beta * _sum_of_logs(word_weights, n_topics) if beta else 0.0


def fold_in(counts: sparse.csr_matrix, topic_word: np.ndarray, alpha: float, threads: Threads) -> np.ndarray:
    """The shares that EM finds with the topics held fixed."""
    n_topics = len(topic_word)
    counts, topic_word = matrices.in_used_words(counts, topic_word)
    word_weights = aligned_copy(np.maximum(topic_word.T, FLOOR))
    expected = aligned_zeros(counts.shape[0], n_topics, np.float32)
    _update(Rows.of(counts), word_weights, n_topics, alpha, FOLD_IN_STEPS, expected, threads)
    shares = expected[:, :n_topics].astype(float) + alpha + FLOOR
    return shares / shares.sum(axis=1, keepdims=True)


def rough_fit(batch: Batch, job: Job, n_passes: int) -> PlsaEM:
    """Sharper updates than these settle within a few passes, and from random topics they settle badly."""
    em = PlsaEM(Shards(batch, job), first_counts(batch, job), ROUGH_ALPHA, ROUGH_BETA)
    em.run(replace(job, max_iter=n_passes, tol=None), "Finding a start")
    return em


def first_counts(batch: Batch, job: Job) -> np.ndarray:
    """Words x topics. With no start they are random or, where trials cost little, the best of several."""
    if job.start is not None:
        return job.start.T * (batch.word_totals.sum() / job.n_topics)
    work = (batch.counts.nnz + len(batch) + batch.n_words) * (job.n_topics + 30)
    n_starts = min(WORK_FOR_STARTS // work, MOST_STARTS)
    if n_starts < 2:
        return _random_counts(batch, job, 0)
    trial = replace(job.local(), max_iter=TRIAL_PASSES, tol=None, checkpoint=Checkpoint(), progress=silent)
    best_objective = -np.inf
    for number in range(n_starts):
        em = PlsaEM(Shards(batch, trial), _random_counts(batch, job, number), ROUGH_ALPHA, ROUGH_BETA)
        objective = em.run(trial, "Trying a start").objectives[-1]
        if objective > best_objective:
            best_objective = objective
            best = em.word_counts
    return best


def _random_counts(batch: Batch, job: Job, number: int) -> np.ndarray:
    """Each topic is half the corpus and half a few documents, which saves passes over pure noise."""
    random = job.random(number)
    usable = np.flatnonzero(batch.lengths)
    n_each = np.clip(len(usable) // job.n_topics, 1, DOCUMENTS_IN_START)
    chosen = np.resize(random.permutation(usable), job.n_topics * n_each)
    documents = normalize(batch[chosen].counts.astype(float), "l1")
    means = sparse.kron(sparse.eye(job.n_topics), np.full((1, n_each), 1 / n_each)) @ documents
    frequencies = batch.word_totals[:, None]
    noise = random.uniform(0.9, 1.1, (batch.n_words, job.n_topics))
    return (means.T.toarray() * frequencies.sum() + frequencies * noise) / (2 * job.n_topics)


def _update(
    rows: Rows,
    word_weights: np.ndarray,
    n_topics: int,
    alpha: float,
    n_steps: int,
    expected: np.ndarray,
    threads: Threads,
) -> tuple[np.ndarray, np.ndarray]:
    """Bring `expected` up to date. Returns the documents' shares and scores."""
    shares = aligned_zeros(len(expected), n_topics, np.float32)
    scores = np.zeros(len(expected))
    alphas = padded_row(np.full(n_topics, alpha))
    in_use = padded_row(np.ones(n_topics))
    update = partial(_update_documents, rows, word_weights, alphas, in_use, n_steps, expected, shares, scores)
    threads.map(update, len(expected), n_steps * work_of(rows, n_topics))
    return shares, scores


@kernel
def _update_documents(
    rows: Rows,
    word_weights: np.ndarray,
    alpha: np.ndarray,
    in_use: np.ndarray,
    n_steps: int,
    expected: np.ndarray,
    shares: np.ndarray,
    scores: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Take EM steps for each document. `scores` are from before the last, and `shares` from after it."""
    updated = np.empty_like(alpha)
    for row in range(start, stop):
        _normalise(expected[row], alpha, in_use, shares[row])
        prior_score = _log_product(shares[row], alpha)
        for _ in range(n_steps):
            scores[row] = prior_score + expect(rows, row, shares[row], word_weights, updated, n_steps == 1)
            change = moved(expected[row], updated)
            _normalise(expected[row], alpha, in_use, shares[row])
            if change <= SETTLED:
                break


@kernel
def _scale_words(
    expected: np.ndarray, beta: float, scales: np.ndarray, weights: np.ndarray, start: int, stop: int
) -> None:
    """p(w | z), given for each topic one over its total."""
    for row in range(start, stop):
        for column in range(uint64(0), uint64(len(scales)), STEP):
            weight = (simd.load(expected[row], column) + simd.broadcast(beta)) * simd.load(scales, column)
            simd.store(weights[row], column, simd.maximum(weight, simd.broadcast(FLOOR)))


@kernel
def _sum_of_logs(probabilities: np.ndarray, n_topics: int) -> float:
    """Taken as the logs of products, down each column, since logarithms are slow."""
    total = 0.0
    products = np.ones(n_topics)
    for row in range(len(probabilities)):
        for topic in range(n_topics):
            products[topic] *= probabilities[row, topic]
        if row % FACTORS == FACTORS - 1 or row == len(probabilities) - 1:
            for topic in range(n_topics):
                total += np.log(products[topic])
                products[topic] = 1.0
    return total


@inlined
def _normalise(expected: np.ndarray, alpha: np.ndarray, in_use: np.ndarray, shares: np.ndarray) -> None:
    width = uint64(len(alpha))
    floor = simd.broadcast(FLOOR)
    total = simd.zeros()
    for column in range(uint64(0), width, STEP):
        smoothed = (simd.load(expected, column) + simd.load(alpha, column) + floor) * simd.load(in_use, column)
        simd.store(shares, column, smoothed)
        total = total + smoothed
    scale = simd.broadcast(np.float32(1) / simd.total(total))
    for column in range(uint64(0), width, STEP):
        share = simd.maximum(simd.load(shares, column) * scale, floor)
        simd.store(shares, column, share * simd.load(in_use, column))


@inlined
def _log_product(shares: np.ndarray, alpha: np.ndarray) -> float:
    """The log-likelihood of a document's pseudo-counts, which are all equal."""
    total = 0.0
    product = 1.0
    for topic in range(len(shares)):
        product *= shares[topic] if alpha[topic] else 1
        if topic % FACTORS == FACTORS - 1:
            total += np.log(product)
            product = 1.0
    return alpha[0] * (total + np.log(product))
