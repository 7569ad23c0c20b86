"""A short chain on a sample, in this process, from which a fit learns how to begin."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topoi.engine.batch import Batch
from topoi.engine.job import Job
from topoi.models.lda.gibbs import Chain
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.lda.sampler.worker_chain import Plan

SWEEPS = 30
FIRST_LEARNING = 6
LEARN_EVERY = 2


@dataclass(frozen=True)
class Pilot:
    """The last state of the chain."""

    sample: Batch
    priors: Hyperparameters  # With alpha and beta as they were learned.
    job: Job
    token_topics: np.ndarray  # For the tokens of the count matrix, read row by row.
    log_likelihood: float

    @classmethod
    def run(cls, sample: Batch, priors: Hyperparameters, job: Job) -> "Pilot":
        job = job.local()
        chain = Chain(sample, Plan.of(sample, priors, job.n_topics), job)
        chain.begin((job.seed,), job.start)
        for sweep in range(1, SWEEPS + 1):
            chain.sweep()
            if sweep >= FIRST_LEARNING and sweep % LEARN_EVERY == 0:
                chain.learn_alpha()
                chain.learn_beta()
        learned = replace(priors, prior=replace(priors.prior, alpha=chain.alpha), beta=chain.beta)
        return cls(sample, learned, job, chain.token_topics(job.scratch), chain.log_likelihood())

    @property
    def documents(self) -> np.ndarray:
        """Each token's."""
        return np.repeat(np.arange(len(self.sample)), self.sample.lengths)

    @property
    def words(self) -> np.ndarray:
        return np.repeat(self.sample.counts.indices, self.sample.counts.data)

    @property
    def document_counts(self) -> np.ndarray:
        """Topics x documents."""
        return self._counts(self.documents, len(self.sample))

    @property
    def word_counts(self) -> np.ndarray:
        """Topics x words."""
        return self._counts(self.words, self.sample.n_words)

    @property
    def topics(self) -> np.ndarray:
        """As a start for another chain."""
        counts = self.word_counts + self.priors.beta
        return counts * (len(counts) / counts.sum())

    def continued(self, priors: Hyperparameters) -> Hyperparameters:
        """The priors, with the pilot's values for those that are to be learned."""
        prior = self.priors.prior if priors.learn_alpha else priors.prior
        return replace(priors, prior=prior, beta=self.priors.beta if priors.learn_beta else priors.beta)

    def _counts(self, columns: np.ndarray, n_columns: int) -> np.ndarray:
        entries = (np.ones(len(columns)), (self.token_topics, columns))
        return sparse.coo_matrix(entries, (self.job.n_topics, n_columns)).toarray()
