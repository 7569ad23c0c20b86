"""Priors on a document's shares of the topics."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from topoi.clustering.document_prior import TopicRegression
from topoi.core.topics import Prior
from topoi.engine.batch import Batch
from topoi.storage.values import storable

N_DRAWS = 20_000  # For moments that have no closed form.


@storable
@dataclass(frozen=True, eq=False)
class Dirichlet(Prior):
    """theta_d ~ Dirichlet(alpha + e_d). The pseudo-counts e_d are the document's features times `effects`."""

    kind = "dirichlet"

    alpha: np.ndarray
    effects: np.ndarray | None = None  # Features x topics, none negative.
    strength: float = field(default=0.0, kw_only=True)  # The pseudo-counts that a document has from its own words.

    def pseudo_counts(self, batch: Batch) -> np.ndarray | None:
        """Documents x topics, or None if there is one prior for all."""
        if self.effects is None:
            return None
        return sparse.csr_matrix(batch.features) @ self.effects  # With BLAS, a row's last bits depend on the others.

    def alphas(self, batch: Batch) -> np.ndarray:
        """The whole prior: a row for each document, or one for all."""
        pseudo_counts = self.pseudo_counts(batch)
        return np.array(self.alpha, ndmin=2) if pseudo_counts is None else self.alpha + pseudo_counts

    def draw(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return random.dirichlet(self.alpha, n_documents)

    def reordered(self, order: np.ndarray) -> Self:
        return replace(self, alpha=self.alpha[order], effects=None if self.effects is None else self.effects[:, order])

    def merged(self, members: np.ndarray) -> "Dirichlet":
        effects = None if self.effects is None else self.effects @ members.T
        return replace(self, alpha=members @ self.alpha, effects=effects)

    def log_density(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares) @ (self.alpha - 1)

    def with_background(self, alpha: float) -> Self:
        """With one more topic, the last, which no feature bears on."""
        effects = None if self.effects is None else np.pad(self.effects, [(0, 0), (0, 1)])
        return replace(self, alpha=np.append(self.alpha, alpha), effects=effects)

    def before_reading(self) -> "Dirichlet":
        """The prior of a document whose words are not known yet."""
        return self


@storable
@dataclass(frozen=True, eq=False)
class DocumentDirichlet(Dirichlet):
    """Each document has `strength` pseudo-counts of its own, spread over the topics that a regression predicts."""

    predictor: TopicRegression = field(kw_only=True)
    growth: float = field(default=0.0, kw_only=True)  # With the root of a document's length, as sampling noise grows.
    strength_per_word: float = field(default=0.0, kw_only=True)  # More, where the words must not overrule it.

    def pseudo_counts(self, batch: Batch) -> np.ndarray:
        predicted = self.predictor.shares_of(batch)
        strengths = self.strength * np.sqrt(1 + self.growth * batch.lengths) + self.strength_per_word * batch.lengths
        own = np.zeros((len(batch), len(self.alpha)))  # Any background has none.
        own[:, : predicted.shape[1]] = strengths[:, None] * predicted
        of_features = super().pseudo_counts(batch)
        return own if of_features is None else own + of_features

    def reordered(self, order: np.ndarray) -> Self:
        return replace(super().reordered(order), predictor=self.predictor.reordered(order))

    def merged(self, members: np.ndarray) -> Dirichlet:
        return self.before_reading().merged(members)

    def before_reading(self) -> Dirichlet:
        """Its own prior will favour about one topic, as a Dirichlet does that has one pseudo-count in all."""
        of_topics, of_background = np.split(self.alpha, [len(self.predictor.usual)])
        same_share = (of_topics.sum() + 1) / (of_topics.sum() + self.strength)
        return Dirichlet(np.append(of_topics + self.predictor.usual, same_share * of_background), self.effects)


@storable
@dataclass(frozen=True, eq=False)
class LogisticNormal(Prior):
    """theta_d = softmax(eta_d), with eta_d ~ Normal(mean, covariance)."""

    kind = "logistic normal"

    mean: np.ndarray
    covariance: np.ndarray

    def draw(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return softmax(self._draw_logs(n_documents, random), axis=1)

    def reordered(self, order: np.ndarray) -> Self:
        return replace(self, mean=self.mean[order], covariance=self.covariance[np.ix_(order, order)])

    def merged(self, members: np.ndarray) -> Self:
        """A sum of shares is not logistic normal. This is the one with the same moments."""
        logs = self._draw_logs(N_DRAWS, np.random.default_rng(0))
        sums = np.column_stack([logsumexp(logs, axis=1, b=parts) for parts in members])
        is_part = ((members > 0) & (members < 1)).any(axis=1)  # The parts of a split vary apart, too.
        return replace(self, mean=sums.mean(axis=0), covariance=np.atleast_2d(np.cov(sums.T)) + np.diag(is_part))

    def log_density(self, shares: np.ndarray) -> np.ndarray:
        logs = np.log(shares)
        against_last = np.column_stack([np.eye(len(self.mean) - 1), np.full(len(self.mean) - 1, -1)])
        precision = np.linalg.inv(against_last @ self.covariance @ against_last.T)
        offsets = (logs - self.mean) @ against_last.T
        return -np.sum(offsets @ precision * offsets, axis=1) / 2 - logs.sum(axis=1)

    def _draw_logs(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return random.multivariate_normal(self.mean, self.covariance, n_documents, method="cholesky")


@storable
@dataclass(frozen=True, eq=False)
class RegressedLogisticNormal(LogisticNormal):
    """A document's own mean is `mean` + (its terms - `usual`) `effects`. Without terms it is taken to be usual."""

    effects: np.ndarray  # Terms x topics.
    usual: np.ndarray  # Each term's mean over the training documents.

    def means(self, terms: np.ndarray) -> np.ndarray:
        shifts = sparse.csr_matrix(terms) @ self.effects  # With BLAS, a row's last bits depend on the others.
        return self.intercept + shifts

    @property
    def intercept(self) -> np.ndarray:
        return self.mean - self.usual @ self.effects

    def reordered(self, order: np.ndarray) -> Self:
        return replace(super().reordered(order), effects=self.effects[:, order])

    def merged(self, members: np.ndarray) -> Self:
        """To first order, the effect on a sum is the mean of those on its parts, weighed by their shares."""
        weights = members * (self.draw(N_DRAWS, np.random.default_rng(0)).mean(axis=0) + 1e-300)
        return replace(super().merged(members), effects=self.effects @ weights.T / weights.sum(axis=1))


@storable
@dataclass(frozen=True, eq=False)
class Categorical(Prior):
    """A document has one topic alone, picked with these probabilities."""

    kind = "categorical"

    weights: np.ndarray

    def draw(self, n_documents: int, random: np.random.Generator) -> np.ndarray:
        return random.multinomial(1, self.weights, n_documents).astype(float)

    def reordered(self, order: np.ndarray) -> Self:
        return type(self)(self.weights[order])

    def merged(self, members: np.ndarray) -> Self:
        return type(self)(members @ self.weights)
