"""How a Gibbs fit begins: its start, and whether it has a background and documents that lean to their places.

Text that people wrote is not as LDA would write it, and a free sampler trades subjects for lesser patterns in it. A
short pilot on a sample shows whether that is so. If it is, each document leans to its place among the clusters, and a
background takes the words that belong to none. If LDA does explain the counts, it is best left to itself.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from topoi.clustering.document_prior import TopicRegression
from topoi.clustering.graph import sample_rows
from topoi.clustering.initial_topics import Clusters
from topoi.clustering.membership_regression import Regression, least_squares, logistic
from topoi.core.decisions.labels import Labels
from topoi.core.fit import Features
from topoi.core.start import NEW, Earlier
from topoi.engine.batch import Batch
from topoi.engine.job import Job
from topoi.models import plsa
from topoi.models.lda import gibbs
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.lda.sampler import worker_chain
from topoi.models.lda.start import merge_split, predictive_check
from topoi.models.lda.start.pilot import Pilot
from topoi.models.priors import Dirichlet, DocumentDirichlet

PRIOR_WEIGHT = 5.0  # The words that a document's place is worth.
PRIOR_WEIGHT_PER_WORD = 0.3  # And for each of its words, where subjects are named or come from embeddings.
NAMED_ALPHA = 1e-4  # A document comes to a named topic only by its place, or the topic would spread.
SHORT_DOCUMENT = 20  # Words.
BACKGROUND_SHARE = 0.4  # At first.
LEAST_BACKGROUND = 2.0  # Its prior, in even shares of a document.
LONGEST_DOCUMENT = 200  # Past this, length says no more about the background's prior.
LEAST_SPREAD = 0.55  # Its share of the median document, against its mean share.
PARTING_STEPS = 5
WORDS_CHECKED = 200_000
MOST_TOPICS_CHECKED = 200


def planned(
    batch: Batch, priors: Hyperparameters, job: Job, init: str, background: bool | str
) -> tuple[Hyperparameters, Job]:
    """With a background, the job has one more topic, which is the last."""
    clusters = _subjects(batch, priors, job, init)
    if clusters is not None and job.start is None:
        job = replace(job, start=clusters.topics)
    is_plain = batch.lengths.sum() <= gibbs.TINY_CORPUS or job.n_topics == 1
    if is_plain or (clusters is None and background != "auto"):
        return _with_background(batch, priors, job) if background is True else (priors, job)

    sample = batch[sample_rows(batch)] if clusters is None else clusters.sample
    if _is_natural(sample, priors, job):
        if clusters is not None and priors.learn_alpha and _can_lean(sample, job):
            priors = with_document_prior(priors, clusters, job, least_squares)
        priors = _with_floor(batch, priors, job)
        return _with_background(batch, priors, job) if background else (priors, job)

    if clusters is not None and job.n_topics <= MOST_TOPICS_CHECKED:
        pilot = merge_split.improved(Pilot.run(sample, priors, job))
        job = replace(job, start=pilot.topics)
        priors = pilot.continued(priors)
    if background is True or (background and _gains_by_background(sample, priors, job)):
        return _with_background(batch, priors, job)
    return priors, job


def for_document_prior(
    batch: Batch, priors: Hyperparameters, job: Job, clusters: Clusters, background: bool | str
) -> tuple[Hyperparameters, Job]:
    """For priors that lean to subjects that are named or come from embeddings. Nothing may merge or split those."""
    is_large = batch.lengths.sum() > gibbs.TINY_CORPUS
    if background is True or (background and is_large and _is_natural(clusters.sample, _even(priors), job)):
        return _with_background(batch, _with_floor(batch, priors, job), job)
    return priors, job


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


def continued(batch: Batch, priors: Hyperparameters, job: Job, earlier: Earlier) -> tuple[Hyperparameters, Job]:
    """As an earlier fit ended."""
    topics = earlier.fit.topics
    inferred = earlier.fit.unedited.prior_of(Dirichlet)
    prior = topics.prior_of(Dirichlet)
    did_lean = isinstance(inferred, DocumentDirichlet)
    alpha = prior.alpha * (inferred.alpha.sum() / prior.alpha.sum() if did_lean else 1)
    alpha = np.where(earlier.sources == NEW, np.median(alpha), alpha[earlier.sources])
    beta = float(topics.parameters["beta"])
    priors = replace(priors, prior=replace(priors.prior, alpha=alpha), beta=beta, are_given=True)
    if did_lean or earlier.is_steered:
        # A regression on the shares themselves blurs them, and each refit would blur them more.
        priors = _with_floor(batch, with_document_prior(priors, earlier.clusters.sharpened(), job), job)
    if topics.background is None:
        return priors, job
    assert job.start is not None and earlier.background is not None
    share = topics.background.share
    start = np.vstack([(1 - share) * job.start / job.n_topics, share * earlier.background])
    alpha_of_background = max(topics.background.alpha, priors.least_background_alpha)
    priors = replace(priors, prior=priors.prior.with_background(alpha_of_background), has_background=True)
    return priors, replace(job, n_topics=job.n_topics + 1, start=start)


def with_document_prior(
    priors: Hyperparameters, clusters: Clusters, job: Job, regression: Regression = logistic
) -> Hyperparameters:
    predictor = TopicRegression.trained(clusters.sample, clusters.memberships, job.threads, regression)
    alpha = priors.prior.alpha.copy()
    if priors.learn_alpha:
        alpha[list(priors.seeded.values())] = NAMED_ALPHA
    per_word = PRIOR_WEIGHT_PER_WORD if priors.seeded or clusters.sample.embeddings is not None else 0.0
    prior = DocumentDirichlet(
        alpha, priors.prior.effects, predictor=predictor, strength=PRIOR_WEIGHT, strength_per_word=per_word
    )
    return replace(priors, prior=prior)


def _even(priors: Hyperparameters) -> Hyperparameters:
    return replace(priors, prior=Dirichlet(priors.prior.alpha))


def _with_floor(batch: Batch, priors: Hyperparameters, job: Job) -> Hyperparameters:
    """Left to learn freely, a background beside few topics turns into one more of them."""
    share = min(LEAST_BACKGROUND / job.n_topics, BACKGROUND_SHARE)
    return replace(priors, least_background_alpha=share * _usual_length(batch))


def _subjects(batch: Batch, priors: Hyperparameters, job: Job, init: str) -> Clusters | None:
    if init != "neighbours" or batch.lengths.sum() <= gibbs.TINY_CORPUS:
        return None
    if job.start is None:
        return Clusters.find(batch, job)
    sample = batch[sample_rows(batch)]
    return Clusters(sample, plsa.fold_in(sample.counts, job.start, plsa.ROUGH_ALPHA, job.threads))


def _can_lean(sample: Batch, job: Job) -> bool:
    """A prior for each document makes a draw weigh every topic, which with very many only short text repays."""
    return job.n_topics <= worker_chain.MOST_DENSE or bool(np.median(sample.lengths) < SHORT_DOCUMENT)


def _is_natural(sample: Batch, priors: Hyperparameters, job: Job) -> bool:
    step = int(np.ceil(sample.lengths.sum() / WORDS_CHECKED))
    few = sample[np.arange(0, len(sample), step)]
    return not predictive_check.explains(Pilot.run(few, priors, job), job.random())


def _gains_by_background(sample: Batch, priors: Hyperparameters, job: Job) -> bool:
    with_background = Pilot.run(sample, *_with_background(sample, priors, job))
    shares = with_background.document_counts[-1] / sample.lengths
    if np.median(shares) <= LEAST_SPREAD * shares.mean():  # It has only taken a subject that had no topic.
        return False
    return with_background.log_likelihood > Pilot.run(sample, priors, job).log_likelihood


def _with_background(batch: Batch, priors: Hyperparameters, job: Job) -> tuple[Hyperparameters, Job]:
    """The background starts as the corpus's word frequencies, and the topics give up the words that it explains."""
    frequencies = batch.word_totals / batch.word_totals.sum()
    whole = np.tile(frequencies, (job.n_topics, 1)) if job.start is None else job.start
    topics = normalize(whole, "l1")
    for _ in range(PARTING_STEPS):
        own = (1 - BACKGROUND_SHARE) * topics
        topics = normalize(whole * own / (own + BACKGROUND_SHARE * frequencies + 1e-300), "l1")
    sizes = whole.sum(axis=1, keepdims=True) / whole.sum()
    start = np.vstack([(1 - BACKGROUND_SHARE) * sizes * topics, BACKGROUND_SHARE * frequencies])

    alpha = BACKGROUND_SHARE * _usual_length(batch)
    priors = replace(priors, prior=priors.prior.with_background(alpha), has_background=True)
    return priors, replace(job, n_topics=job.n_topics + 1, start=start)


def _usual_length(batch: Batch) -> float:
    return min(float(batch.lengths[batch.lengths > 0].mean()), LONGEST_DOCUMENT)
