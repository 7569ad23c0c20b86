"""Latent semantic analysis (Deerwester et al., 1990): the truncated SVD X = U S V' of weighted counts."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, svds
from sklearn.utils.extmath import randomized_svd

from topoi import checks
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.loop import Trace
from topoi.errors import InputError
from topoi.models import tfidf
from topoi.models.base import TopicModel

ROUNDING = 1e-9
MOST_PAST_RANK = 100  # Topics. They are all zero, and only keep the shape that a pipeline expects.


class LSA(TopicModel):
    """Latent semantic analysis: the truncated singular value decomposition U S V' of weighted counts.

    Its matrices are signed coordinates, not probabilities: `topic_word_` is V' and `doc_topic_` is U S. Each topic's
    largest loading is positive, and its share is its part of the variance kept. Topics past the matrix's rank are zero.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        weighting: How counts are weighted: `"tfidf"`, `"log-entropy"` or `"counts"`.
        max_iter: The most restarts of the Lanczos method.
        tol: The precision of the singular values. `None` is that of the machine.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Deerwester, Dumais, Furnas, Landauer and Harshman (1990). Indexing by latent semantic analysis. Journal of the
        American Society for Information Science 41.

    Example:
        >>> model = topoi.LSA(3).fit(topoi.example_corpus())
        >>> explore.related_words(model, "battery", 3).shape[0]
        3
    """

    names = {"lsa": {}}
    is_additive = False
    is_probabilistic = False

    singular_values_ = FromFit(
        lambda fit: fit.topics.parameters["singular_values"],
        "The singular value of each topic, from the largest to the smallest.",
    )
    word_weights_ = FromFit(
        lambda fit: fit.topics.parameters["word_weights"],
        "The global weight of each word of `vocabulary_`, such as its inverse document frequency.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        weighting: str = "tfidf",
        max_iter: int = 1000,
        tol: float | None = 1e-6,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.weighting = weighting
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def word_coordinates_(self) -> np.ndarray:
        """Words x topics: V S, in which words that are used alike lie close together."""
        return self.components_.T * self.singular_values_

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("weighting", self.weighting, tfidf.WEIGHTINGS)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        if job.start is not None:
            raise InputError("LSA has one solution, so it takes no start. Leave that out.")
        rank = min(batch.counts.shape)
        if job.n_topics > rank + MOST_PAST_RANK:
            raise InputError(
                f"LSA finds at most {rank:,} topics in {len(batch):,} documents with {batch.n_words:,} "
                f"distinct words. Ask for fewer than {job.n_topics:,}."
            )
        word_weights = tfidf.word_weights(batch.counts, self.weighting)
        matrix = tfidf.weighted(batch.counts, self.weighting, word_weights)
        values, axes, converged = _decompose(matrix, job)
        kept = [axis for axis in np.argsort(-values, kind="stable") if values[axis] > ROUNDING * values.max()]
        singular_values = np.zeros(job.n_topics)
        topic_word = np.zeros((job.n_topics, batch.n_words))
        for topic, axis in enumerate(kept[: job.n_topics]):
            # Among loadings that differ only by rounding, the first decides the sign, whatever the BLAS.
            leading = np.argmax(np.abs(axes[axis]) >= np.abs(axes[axis]).max() - 1000 * ROUNDING)
            singular_values[topic] = values[axis]
            topic_word[topic] = axes[axis] * np.sign(axes[axis, leading])
        job.progress("Decomposing", 1)
        variances = singular_values**2
        topics = Topics(topic_word, variances / variances.sum())
        trace = Trace([variances.sum() / np.sum(matrix.data**2)], converged)
        return topics.having(singular_values=singular_values, word_weights=word_weights), trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        word_weights = topics.parameters["word_weights"]
        axes = np.ascontiguousarray(topics.topic_word.T)
        return lambda batch: tfidf.weighted(batch.counts, self.weighting, word_weights) @ axes


def _decompose(matrix: sparse.csr_matrix, job: Job) -> tuple[np.ndarray, np.ndarray, bool]:
    """S and V', and whether they converged."""
    if min(matrix.shape) <= 2 * job.n_topics + 1:  # Lanczos needs room for twice as many vectors.
        _, values, axes = np.linalg.svd(matrix.toarray(), full_matrices=False)
        return values, axes, True
    try:
        first = job.random().standard_normal(min(matrix.shape))
        _, values, axes = svds(matrix, job.n_topics, tol=job.tol or 0, v0=first, maxiter=job.max_iter)
    except ArpackNoConvergence:
        _, values, axes = randomized_svd(matrix, job.n_topics, n_iter=job.max_iter, random_state=job.seed % 2**32)
        return values, axes, False
    return values, axes, True
