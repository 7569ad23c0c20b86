"""CTM's EM, with a prior mean for each document and word weights for each group."""

from functools import partial

import numpy as np

from topoi.core.word_groups import in_groups
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import FLOOR, Shard
from topoi.engine.executors import Threads
from topoi.engine.simd import aligned_copy
from topoi.models import ctm, plsa
from topoi.models.priors import RegressedLogisticNormal
from topoi.models.stm import content, prevalence
from topoi.models.stm.covariates import Covariates, terms_in
from topoi.storage.scratch import Scratch


class StructuralEM(ctm.CorrelatedEM):
    """With groups, the expected word counts have a run of rows for each."""

    prior: RegressedLogisticNormal

    def __init__(self, rough: plsa.PlsaEM, beta: float, batch: Batch, covariates: Covariates) -> None:
        super().__init__(rough, beta)
        self.n_groups = covariates.n_groups
        self.regression = prevalence.Regression(batch, covariates.is_shrunk)
        self._regress(np.zeros((len(covariates.is_shrunk), self.n_topics)))
        self.wording = content.Wording(batch, self.n_groups, rough.word_counts, beta) if self.n_groups else None
        if self.wording is not None:
            self._padded_counts = aligned_copy(np.kron(self.wording.sizes[:, None], rough.word_counts))

    @property
    def counts_by_group(self) -> np.ndarray:
        """Groups x words x topics. The last has the documents of no group."""
        return self.word_counts.reshape(self.n_groups + 1, -1, self.n_topics)

    def state(self) -> Arrays:
        own = {"effects": self.prior.effects, "shrinkage": np.array([self.regression.shrinkage])}
        return super().state() | own | (self.wording.state() if self.wording else {})

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._regress(state["effects"])
        self.regression.shrinkage = state["shrinkage"].item()
        if self.wording is not None:
            self.wording.restore(state)

    def _regress(self, effects: np.ndarray) -> None:
        self.prior = RegressedLogisticNormal(self.prior.mean, self.prior.covariance, effects, self.regression.usual)

    def _update_topics(self, threads: Threads) -> tuple[np.ndarray, float]:
        if self.wording is None:
            return super()._update_topics(threads)
        self.wording.m_step(self.counts_by_group)
        word_weights = np.maximum(self.wording.word_weights(), FLOOR).reshape(-1, self.n_topics)
        return aligned_copy(word_weights), self.wording.log_prior()

    def _update_documents_and_prior(self, given: ctm.Given) -> ctm.Statistics:
        statistics = self.shards.run(partial(e_step, given, self.prior, self.n_groups))
        of_effects = self.regression.log_prior(self.prior.effects, given.precision)
        self.regression.learn_shrinkage(self.prior.effects, given.precision)
        self.prior = self.regression.m_step(statistics)
        return statistics._replace(bound=statistics.bound + of_effects)


def e_step(
    given: ctm.Given,
    prior: RegressedLogisticNormal,
    n_groups: int,
    shard: Shard,
    posteriors: np.ndarray,
    threads: Threads,
) -> tuple[np.ndarray, ctm.Statistics]:
    own = given._replace(prior_means=prior.means(terms_in(shard.batch.features)))
    grouped = Shard(in_groups(shard.batch, n_groups, Scratch())) if n_groups else shard
    posteriors, statistics = ctm.e_step(own, grouped, posteriors, threads)
    return posteriors, statistics._replace(products=prevalence.products(shard.batch, posteriors[:, 0], prior.usual))
