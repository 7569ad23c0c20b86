"""Non-negative matrix factorisation (Lee and Seung, 1999): weighted counts X as W H, by least squares.

W is `amounts`, documents x topics, and H is `topic_word`.
"""

import warnings
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering.initial_topics import INITS, with_start
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.start import NEW, FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine import simd
from topoi.engine.batch import Batch
from topoi.engine.e_step import AHEAD, Rows
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.models import tfidf
from topoi.models.base import TopicModel

MOST_STEPS = 200  # Over one row's topics.
STEPS_IN_PASS = 2
SETTLED = 1e-6


class NMF(TopicModel):
    """Non-negative matrix factorisation: weighted counts as the product of two non-negative matrices.

    The rows of both are scaled to sum to one, so they read like probabilities, but they have no likelihood.
    `trace_` is minus the squared error.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        weighting: How counts are weighted: `"tfidf"`, `"log-entropy"` or `"counts"`.
        init: `"svd"` starts from the singular vectors, `"neighbours"` from clusters of similar documents, and
            `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Lee and Seung (1999). Learning the parts of objects by non-negative matrix factorization. Nature 401.

    Example:
        >>> model = topoi.NMF(3).fit(topoi.example_corpus())
        >>> len(set(model.predict(["A late parcel.", "A weak battery.", "A refund from support."])))
        3
    """

    names = {"nmf": {}}
    is_probabilistic = False

    word_weights_ = FromFit(
        lambda fit: fit.topics.parameters["word_weights"],
        "The global weight of each word of `vocabulary_`, such as its inverse document frequency.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        weighting: str = "tfidf",
        init: str = "svd",
        max_iter: int = 500,
        tol: float | None = 1e-6,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.weighting = weighting
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("init", self.init, ("svd", *INITS))
        checks.one_of("weighting", self.weighting, tfidf.WEIGHTINGS)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        job = with_start(job.graph, job, self.init)
        word_weights = tfidf.word_weights(batch.counts, self.weighting)
        matrix = tfidf.weighted(batch.counts, self.weighting, word_weights)
        size = np.sum(matrix.data**2)
        by_word = matrix.T.tocsr()
        amounts, word_topic = self._first_factors(matrix, job)
        # Beside other topics than before, least squares would give up a kept one for a larger pattern.
        is_held = job.earlier.sources != NEW if job.earlier and job.earlier.is_regrouped else False

        loop = Loop(job, "Factorising")
        for _ in loop:
            _improve(amounts, matrix, word_topic, word_topic.T @ word_topic, STEPS_IN_PASS, job.threads)
            gram = amounts.T @ amounts
            moving = gram - np.diag(gram.diagonal() * is_held)  # The descent passes over a topic with no curvature.
            overlap = _improve(word_topic, by_word, amounts, moving, STEPS_IN_PASS, job.threads)
            explained = 2 * overlap - np.sum(gram * (word_topic.T @ word_topic))
            loop.record(min(explained - size, -1e-9 * size))  # An exact fit leaves only rounding, which never settles.

        topic_word = word_topic.T
        sizes = batch.lengths @ _shares(amounts, topic_word.sum(axis=1))
        topics = Topics.of_counts(normalize(topic_word, "l1").T * sizes, 0)
        return topics.having(word_weights=word_weights), loop.trace

    def _first_factors(self, matrix: sparse.csr_matrix, job: Job) -> tuple[np.ndarray, np.ndarray]:
        """W, and H transposed."""
        if job.start is not None:
            return np.zeros((matrix.shape[0], job.n_topics)), np.array(job.start.T, float, order="C")
        from sklearn.decomposition import non_negative_factorization  # Slow to import.

        init = "nndsvda" if self.init != "random" and job.n_topics <= min(matrix.shape) else "random"
        with warnings.catch_warnings(action="ignore"):  # That one pass does not converge.
            amounts, topic_word, _ = non_negative_factorization(
                matrix, n_components=job.n_topics, init=init, max_iter=1, random_state=job.seed % 2**32
            )
        return np.ascontiguousarray(amounts), np.ascontiguousarray(topic_word.T)

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        word_topic = np.array(topics.topic_word.T, float, order="C")
        gram = word_topic.T @ word_topic
        sizes = word_topic.sum(axis=0)

        def infer(batch: Batch) -> np.ndarray:
            matrix = tfidf.weighted(batch.counts, self.weighting, topics.parameters["word_weights"])
            amounts = np.zeros((len(batch), len(gram)))
            _improve(amounts, matrix, word_topic, gram, MOST_STEPS, threads)
            return _shares(amounts, sizes)

        return infer


def _improve(
    own: np.ndarray, matrix: sparse.csr_matrix, other: np.ndarray, gram: np.ndarray, n_steps: int, threads: Threads
) -> float:
    """Bring `own @ other.T` nearer to the matrix, in place. Returns its sum of products with the matrix."""
    overlaps = np.zeros(len(own))
    descend = partial(_descend, Rows.of(matrix, np.float64), other, gram, n_steps, own, overlaps)
    threads.map(descend, len(own), len(gram) * (matrix.nnz + min(n_steps, 20) * own.size))
    return float(overlaps.sum())


def _shares(amounts: np.ndarray, topic_sizes: np.ndarray) -> np.ndarray:
    """Each topic's part of the document's total weight. With no weight at all, they are even."""
    weights = amounts * topic_sizes + 1e-12
    return weights / weights.sum(axis=1, keepdims=True)


@kernel
def _descend(
    rows: Rows,
    other: np.ndarray,
    gram: np.ndarray,
    n_steps: int,
    own: np.ndarray,
    overlaps: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Minimise x' G x / 2 - t . x over x >= 0 by coordinate descent, for each row x of `own`.

    t is its row of the matrix, times `other`. Most of x is zero and stays so, which costs nothing.
    """
    targets = np.empty(len(gram))
    slopes = np.empty(len(gram))
    for row in range(start, stop):
        x = own[row]
        targets[:] = 0
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            _prefetch_row(other, rows.columns[min(entry + AHEAD, len(rows.columns) - 1)])
            _add_row(targets, rows.counts[entry], other, rows.columns[entry])
        for topic in range(len(x)):
            slopes[topic] = targets[topic]
        for topic in range(len(x)):
            _add_row(slopes, -x[topic], gram, topic)
        for _ in range(n_steps):
            change = size = 0.0
            for topic in range(len(x)):
                if gram[topic, topic] > 0 and (x[topic] > 0 or slopes[topic] > 0):
                    step = max(slopes[topic] / gram[topic, topic], -x[topic])
                    x[topic] += step
                    _add_row(slopes, -step, gram, topic)
                    change += abs(step)
                    size += x[topic]
            if change <= SETTLED * size:
                break
        for topic in range(len(x)):
            overlaps[row] += x[topic] * targets[topic]


@inlined
def _add_row(sums: np.ndarray, factor: float, matrix: np.ndarray, row: int) -> None:
    if factor != 0:
        values = matrix[row]
        for column in range(len(sums)):
            sums[column] += factor * values[column]


@inlined
def _prefetch_row(matrix: np.ndarray, row: int) -> None:
    for column in range(0, matrix.shape[1], simd.CACHE_LINE // 8):
        simd.prefetch(matrix, row * matrix.shape[1] + column)
