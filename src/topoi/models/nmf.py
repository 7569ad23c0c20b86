"""Non-negative matrix factorisation (Lee and Seung, 1999): weighted counts X as W H, by least squares.

W is `amounts`, documents x topics, and H is `topic_word`.
"""

import warnings
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.decomposition import non_negative_factorization
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.jit import kernel
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.models import weighting
from topoi.models.base import TopicModel
from topoi.models.fit import FromFit, Topics
from topoi.models.preparing import RandomState
from topoi.models.scoring import Inference
from topoi.models.start.subjects import INITS, with_start

MOST_PASSES = 200  # Over one document's topics.
SETTLED = 1e-6


class NMF(TopicModel):
    """Non-negative matrix factorisation.

    The rows of H and W are scaled to sum to one, so they read like probabilities, but they have no likelihood.
    `trace_` is minus the squared error.

    Args:
        weighting: `"tfidf"`, `"log-entropy"` or `"counts"`.
        init: `"svd"`, `"neighbours"` or `"random"`.

    The other arguments are those of `LDA`.
    """

    names = {"nmf": {}}
    is_probabilistic = False

    word_weights_ = FromFit(lambda fit: fit.topics.parameters["word_weights"])

    def __init__(
        self,
        n_topics: int | None = None,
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
        checks.one_of("weighting", self.weighting, weighting.WEIGHTINGS)

    def _fit(self, corpus: Corpus, batch: Batch, job: Job) -> tuple[Topics, Trace]:
        job = with_start(batch, job, self.init)
        word_weights = weighting.word_weights(batch.counts, self.weighting)
        matrix = weighting.weighted(batch.counts, self.weighting, word_weights)
        size = np.sum(matrix.data**2)
        topic_word = job.start
        amounts = None if topic_word is None else _amounts(matrix, topic_word, job.threads)
        first = "nndsvda" if self.init != "random" and job.n_topics <= min(matrix.shape) else "random"

        loop = Loop(job, "Factorising")
        for _ in loop:
            init = first if topic_word is None else "custom"
            with warnings.catch_warnings(action="ignore"):  # That one pass does not converge.
                amounts, topic_word, _ = non_negative_factorization(
                    matrix, amounts, topic_word, job.n_topics, init=init, max_iter=1, random_state=job.seed % 2**32
                )
            overlap = np.sum(amounts * (matrix @ topic_word.T))
            explained = 2 * overlap - np.sum((amounts.T @ amounts) * (topic_word @ topic_word.T))
            loop.record(min(explained - size, -1e-9 * size))  # An exact fit leaves only rounding, which never settles.

        assert amounts is not None and topic_word is not None
        sizes = batch.lengths @ _shares(amounts, topic_word)
        topics = Topics.of_counts(normalize(topic_word, "l1").T * sizes, 0)
        return topics.having(word_weights=word_weights), loop.trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        def infer(batch: Batch) -> np.ndarray:
            matrix = weighting.weighted(batch.counts, self.weighting, topics.parameters["word_weights"])
            return _shares(_amounts(matrix, topics.topic_word, threads), topics.topic_word)

        return infer


def _amounts(matrix: sparse.csr_matrix, topic_word: np.ndarray, threads: Threads) -> np.ndarray:
    gram = topic_word @ topic_word.T
    targets = np.ascontiguousarray(matrix @ topic_word.T)
    amounts = np.zeros_like(targets)
    threads.map(partial(_solve_non_negative, gram, targets, amounts), len(amounts), 20 * len(amounts) * gram.size)
    return amounts


def _shares(amounts: np.ndarray, topic_word: np.ndarray) -> np.ndarray:
    """Each topic's part of the document's total weight. With no weight at all, they are even."""
    return normalize(amounts * topic_word.sum(axis=1) + 1e-12, "l1")


@kernel
def _solve_non_negative(gram: np.ndarray, targets: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    """Minimise x' G x / 2 - t . x over x >= 0 by coordinate descent, for each row t. `out` starts at zero."""
    for row in range(start, stop):
        x = out[row]
        slopes = targets[row].copy()
        for _ in range(MOST_PASSES):
            change = 0.0
            for topic in range(len(x)):
                step = max(slopes[topic] / gram[topic, topic], -x[topic]) if gram[topic, topic] > 0 else 0.0
                if step != 0:
                    x[topic] += step
                    change += abs(step)
                    for other in range(len(x)):
                        slopes[other] -= step * gram[topic, other]
            if change <= SETTLED * x.sum():
                break
