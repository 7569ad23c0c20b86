"""LDA by stochastic variational inference (Hoffman, Blei, Wang and Paisley, 2013)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from topoi.core.topics import Topics
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import Shard, column_sums
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.engine.simd import aligned_copy
from topoi.models import plsa
from topoi.models.lda import variational
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet
from topoi.statistics.dirichlet import SMALLEST_PRIOR

DOCUMENTS_IN_ROUGH_FIT = 8192  # It never passes over everything at once.
DOCUMENTS_IN_UPDATE = 1024
DELAY = 2  # tau
FORGETTING = 0.6  # kappa: update t has the weight (t + tau) ** -kappa.
STEPS = 20
SETTLED = 1e-2


def fit(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Topics, Trace]:
    usable = np.flatnonzero(batch.lengths)
    sample = batch[np.sort(job.random().permutation(usable)[:DOCUMENTS_IN_ROUGH_FIT])]
    rough = plsa.rough_fit(sample, job.local(), variational.ROUGH_PASSES)
    learner = Learner(priors, rough.word_counts * len(usable) / len(sample), priors.prior.alpha)
    loop = Loop(job, "Fitting", learner)
    for _ in loop:
        loop.record(learner.learn(batch, len(batch), job.random(learner.n_updates), job.threads))
    return learner.topics(len(batch)), loop.trace


def update(topics: Topics, batch: Batch, priors: Hyperparameters, seed: int, threads: Threads) -> tuple[Topics, float]:
    """One pass over more documents, whose vocabulary may have more words at its end. Also returns their bound."""
    earlier = topics.parameters["word_topic_counts"]
    if topics.origins is not None:
        earlier = earlier[:, topics.origins]
    word_counts = np.pad(earlier, [(0, batch.n_words - len(earlier)), (0, 0)])
    prior = topics.prior_of(Dirichlet)
    priors = replace(priors, prior=prior, beta=float(topics.parameters["beta"]), seeded=topics.seeded)
    learner = Learner(priors, word_counts, prior.alpha, int(topics.parameters["n_updates"]))
    n_seen = int(topics.parameters["n_documents_seen"]) + len(batch)
    bound = learner.learn(batch, n_seen, np.random.default_rng([seed, n_seen]), threads)
    return learner.topics(n_seen).in_first_order(), bound


@dataclass
class Learner:
    priors: Hyperparameters
    word_counts: np.ndarray  # Expected words x topics counts, scaled to the whole corpus.
    alpha: np.ndarray
    n_updates: int = 0

    def learn(self, batch: Batch, n_in_corpus: int, random: np.random.Generator, threads: Threads) -> float:
        """One pass over some documents, in random order. Returns their part of the bound, each scored unseen."""
        self.word_counts = self.word_counts.astype(np.float32, order="C")
        bound = 0.0
        for rows in np.array_split(random.permutation(len(batch)), math.ceil(len(batch) / DOCUMENTS_IN_UPDATE)):
            documents = batch[np.sort(rows)]
            if documents.counts.nnz:
                bound += self._update(documents, n_in_corpus, threads)
        return bound

    def topics(self, n_documents_seen: int) -> Topics:
        word_counts = self.word_counts.astype(float)
        return self.priors.topics(word_counts, self.alpha, self.priors.beta).having(
            word_topic_counts=self.word_counts,
            n_updates=self.n_updates,
            n_documents_seen=n_documents_seen,
        )

    def state(self) -> Arrays:
        numbers = {"beta": np.asarray(self.priors.beta), "n_updates": np.asarray(self.n_updates)}
        return {"word_counts": self.word_counts, "alpha": self.alpha} | numbers

    def restore(self, state: Arrays) -> None:
        self.word_counts = state["word_counts"]
        self.alpha = state["alpha"]
        self.n_updates = int(state["n_updates"])

    def _update(self, batch: Batch, n_in_corpus: int, threads: Threads) -> float:
        n_words, n_topics = self.word_counts.shape
        beta = self.priors.beta

        # E-step, on the words that these documents have.
        words, columns = np.unique(batch.counts.indices, return_inverse=True)
        counts = sparse.csr_matrix((batch.counts.data, columns, batch.counts.indptr), (len(batch), len(words)))
        own = self.priors.prior.pseudo_counts(batch)  # A place needs the whole vocabulary.
        shard = Shard(Batch(counts, own))
        totals = column_sums(self.word_counts)
        weights = variational.word_weights(aligned_copy(self.word_counts[words]), totals, beta, n_words, threads)
        prior = Dirichlet(self.alpha, None if own is None else np.eye(n_topics))
        _, statistics = variational.e_step(weights, prior, STEPS, SETTLED, shard, np.empty(0), threads)
        found = statistics.word_counts[:, :n_topics]
        # The weights have an arbitrary factor for each word, so the topics' own probabilities replace them.
        logs = np.log((self.word_counts[words] + beta) / (totals + beta * n_words).astype(np.float32))
        bound = statistics.bound + float(np.sum(found * (logs - np.log(weights[:, :n_topics])), dtype=float))

        # A step towards the M-step of a corpus made of such documents.
        rate = (self.n_updates + DELAY) ** -FORGETTING
        self.word_counts *= 1 - rate
        self.word_counts[words] += rate * n_in_corpus / len(batch) * found
        if self.priors.learn_alpha:
            self.alpha = np.maximum(self.alpha * (1 - rate + rate * statistics.gains / statistics.loss), SMALLEST_PRIOR)
        self.n_updates += 1
        return bound
