"""Stochastic variational inference for LDA (Hoffman, Blei, Wang and Paisley, 2013)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topoi.engine.checkpoints import Arrays
from topoi.engine.expectation import column_sums
from topoi.engine.vectors import aligned_copy
from topoi.inference import variational
from topoi.inference.blocks import Block
from topoi.inference.dirichlet import SMALLEST_PRIOR
from topoi.inference.priors import Priors
from topoi.inference.threads import Threads

DOCUMENTS_IN_BATCH = 1024
DELAY, FORGETTING = 2, 0.6  # Update t has the weight (t + DELAY) ** -FORGETTING.
STEPS, SETTLED = 20, 1e-2


@dataclass
class Estimate:
    word_counts: np.ndarray  # Expected words x topics counts, scaled to the whole corpus.
    alpha: np.ndarray
    beta: float
    n_updates: int = 0

    def state(self) -> Arrays:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def restore(self, state: Arrays) -> None:
        self.word_counts, self.alpha, self.n_updates = state["word_counts"], state["alpha"], int(state["n_updates"])

    def learn(
        self, counts: sparse.csr_matrix, n_in_corpus: int, priors: Priors, random: np.random.Generator, threads: Threads
    ) -> float:
        """One pass over some documents, in random batches. Returns their part of the bound, each scored unseen."""
        bound, n_topics = 0.0, len(self.alpha)
        self.word_counts = self.word_counts.astype(np.float32, order="C")
        for rows in np.array_split(random.permutation(counts.shape[0]), -(-counts.shape[0] // DOCUMENTS_IN_BATCH)):
            batch = counts[np.sort(rows)]
            if not batch.nnz:
                continue
            words, columns = np.unique(batch.indices, return_inverse=True)
            block = Block(sparse.csr_matrix((batch.data, columns, batch.indptr), (len(rows), len(words))))
            totals, n_words = column_sums(self.word_counts), len(self.word_counts)
            weights = variational.word_weights(
                aligned_copy(self.word_counts[words]), totals, self.beta, n_words, threads
            )
            _, (found, score, gains, losses) = variational.expect(
                block, None, threads, weights, self.alpha, STEPS, SETTLED
            )
            # The weights have an arbitrary factor for each word, so the topics' own probabilities replace them.
            logs = np.log((self.word_counts[words] + self.beta) / (totals + self.beta * n_words).astype(np.float32))
            bound += score + float(np.sum(found[:, :n_topics] * (logs - np.log(weights[:, :n_topics])), dtype=float))

            rate = (self.n_updates + DELAY) ** -FORGETTING
            self.word_counts *= 1 - rate
            self.word_counts[words] += rate * n_in_corpus / len(rows) * found[:, :n_topics]
            if priors.learn_alpha:
                self.alpha = np.maximum(self.alpha * (1 - rate + rate * gains / losses), SMALLEST_PRIOR)
            self.n_updates += 1
        return bound
