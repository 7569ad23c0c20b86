"""The regression of documents' log-shares on their terms.

Each term's effects have the prior Normal(0, Sigma / penalty), under which the M-step is a ridge regression.
"""

import numpy as np
from scipy import linalg

from topoi.engine.batch import Batch
from topoi.models import ctm
from topoi.models.priors import RegressedLogisticNormal
from topoi.models.stm.covariates import terms_in

PRIOR_DOCUMENTS = 1.0  # An ordinary term is estimated as if so many more documents had shown no effect.
SHRINKAGE_RANGE = (0.01, 10_000.0)  # In documents.
ROUNDING = 1e-10  # A term that varies by less, for its size, is constant.


class Regression:
    """Terms of columns with several values share one penalty, `shrinkage`, which is learned."""

    def __init__(self, batch: Batch, is_shrunk: np.ndarray) -> None:
        n_documents = np.count_nonzero(batch.lengths)
        self.usual = np.sum([_terms_with_words(part).sum(axis=0) for part in batch.parts()], axis=0) / n_documents
        scatter = np.zeros((len(self.usual), len(self.usual)))
        for part in batch.parts():
            centred = _terms_with_words(part) - self.usual
            scatter += centred.T @ centred
        variances = scatter.diagonal() / n_documents
        variances = np.where(variances > (ROUNDING * self.usual) ** 2, variances, 1 + self.usual**2)
        self.shrinkage = 1.0
        self._is_shrunk = is_shrunk
        self._penalties = np.where(is_shrunk, self.shrinkage, PRIOR_DOCUMENTS * variances)
        # In this basis the normal equations are diagonal whatever the shrinkage, so no pass has to solve them.
        self._shrunk_parts, self._basis = linalg.eigh(np.diag(is_shrunk * 1.0), scatter + np.diag(self._penalties))

    def m_step(self, statistics: ctm.Statistics) -> RegressedLogisticNormal:
        effects = self._basis @ (self._basis.T @ statistics.products / self._diagonal()[:, None])
        explained = effects.T @ statistics.products
        usual = ctm.m_step(statistics, (explained + explained.T) / 2)
        return RegressedLogisticNormal(usual.mean, usual.covariance, effects, self.usual)

    def learn_shrinkage(self, effects: np.ndarray, precision: np.ndarray) -> None:
        """A step towards the largest marginal likelihood (MacKay, 1992)."""
        if spread := _distances(effects, precision)[self._is_shrunk].sum():
            n_determined = self._is_shrunk.sum() - self.shrinkage * np.sum(self._shrunk_parts / self._diagonal())
            self.shrinkage = float(np.clip(n_determined * len(precision) / spread, *SHRINKAGE_RANGE))

    def log_prior(self, effects: np.ndarray, precision: np.ndarray) -> float:
        """What the effects add to the bound, up to a constant."""
        penalties = np.where(self._is_shrunk, self.shrinkage, self._penalties)
        volume = self._is_shrunk.sum() * np.log(self.shrinkage) - np.log(self._diagonal()).sum()
        return float(len(precision) * volume - penalties @ _distances(effects, precision)) / 2

    def _diagonal(self) -> np.ndarray:
        return 1 + (self.shrinkage - 1) * self._shrunk_parts


def products(batch: Batch, means: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Terms x topics: the centred terms times the posterior means, summed over documents."""
    return (_terms_with_words(batch) - usual).T @ means[batch.lengths > 0]


def _terms_with_words(batch: Batch) -> np.ndarray:
    return terms_in(batch.features)[batch.lengths > 0]


def _distances(effects: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return np.sum(effects @ precision * effects, axis=1)
