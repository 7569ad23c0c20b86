"""Giving each document a prior of its own, which keeps each topic at the cluster that it started from.

Without it, a sampler spends topics on writing style. docs/models/lda.md has the equations.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from topoi.clustering.document_prior import TopicRegression
from topoi.clustering.initial_topics import Clusters
from topoi.clustering.membership_regression import Regression, logistic
from topoi.core.decisions.labels import Labels
from topoi.core.fit import Features
from topoi.core.start import NEW, Earlier
from topoi.engine.job import Job
from topoi.models.lda import background
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet, DocumentDirichlet

USUAL_WEIGHT = 5.0  # Pseudo-counts.
GROWTH = 0.02
WEIGHT_PER_WORD = 0.06  # Of that weight, where topics are named or come from embeddings.
NAMED_ALPHA = 1e-4  # A document comes to a named topic only by its own prior, or the topic would spread.


def with_document_prior(
    priors: Hyperparameters, clusters: Clusters, weight: float, job: Job, regression: Regression
) -> Hyperparameters:
    if weight == 0:
        return priors
    predictor = TopicRegression.trained(clusters.sample, clusters.memberships, job.threads, regression)
    alpha = priors.prior.alpha.copy()
    if priors.learn_alpha:
        alpha[list(priors.seeded.values())] = NAMED_ALPHA
    per_word = WEIGHT_PER_WORD * weight if priors.seeded or clusters.sample.embeddings is not None else 0.0
    growth = GROWTH if job.checkpoint.knows("prior_weight") else 0.0  # As a checkpoint of version 2 began.
    prior = DocumentDirichlet(
        alpha, priors.prior.effects, predictor=predictor, strength=weight, growth=growth, strength_per_word=per_word
    )
    return replace(priors, prior=prior)


def with_labels(
    priors: Hyperparameters, seeded: Mapping[str, int], features: Features | None, earlier: Earlier | None = None
) -> Hyperparameters:
    """Each label bears on its own topic or, where that has been split, on the parts."""
    if not isinstance(features, Labels):
        return replace(priors, seeded=seeded)
    effects = np.zeros((len(features.names), len(priors.prior.alpha)))
    effects[np.arange(len(effects)), [seeded[label] for label in features.names]] = 1
    if earlier is not None and (before := earlier.fit.topics.prior_of(Dirichlet).effects) is not None:
        effects[: len(before)] = before[:, earlier.sources] * (earlier.sources != NEW)
    return replace(priors, prior=replace(priors.prior, effects=effects), seeded=seeded)


def continued(priors: Hyperparameters, weight: float, job: Job, earlier: Earlier) -> tuple[Hyperparameters, Job]:
    """As an earlier fit ended."""
    topics = earlier.fit.topics
    inferred = earlier.fit.unedited.prior_of(Dirichlet)
    prior = topics.prior_of(Dirichlet)
    alpha = prior.alpha * (inferred.alpha.sum() / prior.alpha.sum() if inferred.strength else 1)
    alpha = np.where(earlier.sources == NEW, np.median(alpha), alpha[earlier.sources])
    beta = float(topics.parameters["beta"])
    priors = replace(priors, prior=replace(priors.prior, alpha=alpha), beta=beta, are_given=True)
    # A regression on the shares themselves blurs them, and each refit would blur them more.
    priors = with_document_prior(priors, earlier.clusters.sharpened(), weight, job, logistic)
    if topics.background is None:
        return priors, job
    assert job.start is not None and earlier.background is not None
    share = topics.background.share
    start = np.vstack([(1 - share) * job.start / job.n_topics, share * earlier.background])
    return background.as_last_topic(priors, job, start, topics.background.alpha)
