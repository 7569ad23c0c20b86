"""The estimator, and what it shows of a fit."""

import logging
from functools import partial

import numpy as np
import pandas as pd

from topoi import checks
from topoi.clustering.initial_topics import with_start
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.fit import Fit
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.core.word_groups import WordGroups, numbers_in
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.loop import Trace
from topoi.metadata.formulas.design_matrix import Formula
from topoi.models import ctm, plsa
from topoi.models.priors import LogisticNormal, RegressedLogisticNormal
from topoi.models.stm.covariates import Covariates, Groups, terms_in
from topoi.models.stm.em import StructuralEM
from topoi.models.stm.shared_words_start import rough_fit_across_groups

logger = logging.getLogger(__name__)

BY_GROUP = WordGroups("topic_word_by_group", "group_sizes")


class STM(ctm.CTM):
    """The structural topic model: CTM in which metadata moves each document's shares, and each group's words.

    For effects on the shares, with intervals, use `explore.effects`.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        prevalence: A formula over the metadata for what makes topics common, such as `"~ party + s(day)"`.
        content: A column of groups that word each topic in their own way.
        beta: The pseudo-count added to each word in each topic.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Roberts, Stewart and Airoldi (2016). A model of text for experimentation in the social sciences. Journal of the
        American Statistical Association 111.

    Example:
        >>> model = topoi.STM(3, prevalence="~ shop").fit(topoi.example_corpus())
        >>> model.prevalence_effects_.index.tolist()
        ['Intercept', 'shop[south]']
    """

    names = {"stm": {}}
    _word_groups = BY_GROUP

    prevalence_effects_ = FromFit(
        lambda fit: _prevalence_effects(fit),
        "A table of terms x topics: how each term moves a topic's log-share, against the mean of all topics.",
    )
    groups_ = FromFit(
        lambda fit: groups.names if (groups := _covariates(fit).groups) else None,
        "The values of the `content` column, as sorted text. None without `content`.",
    )
    topic_word_by_group_ = FromFit(
        lambda fit: BY_GROUP.as_edited(fit) if _covariates(fit).groups else None,
        "Groups x topics x words: each word's probability, as each of `groups_` words a topic. None without `content`.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        prevalence: str | None = None,
        content: str | None = None,
        *,
        beta: float = 0.01,
        init: str = "neighbours",
        max_iter: int = 1000,
        tol: float | None = 2e-5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            n_topics, beta=beta, init=init, max_iter=max_iter, tol=tol, random_state=random_state, n_jobs=n_jobs
        )
        self.prevalence = prevalence
        self.content = content

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.require(isinstance(self.prevalence, str | None), 'prevalence must be a formula, such as "~ party".')
        checks.require(isinstance(self.content, str | None), 'content must be the name of a column, such as "party".')

    def _features(self, corpus: Corpus) -> Covariates | None:
        if self.prevalence is None and self.content is None:
            return None
        formula = None if self.prevalence is None else Formula.learned(self.prevalence, corpus.metadata)
        groups = None if self.content is None else Groups.found_in(corpus.metadata, self.content)
        return Covariates(formula, groups)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        covariates = job.features
        if not isinstance(covariates, Covariates) or batch.features is None:
            return super()._fit(corpus, batch, job)
        if job.earlier is not None and not np.ptp(batch.features[: len(corpus)], axis=0).any():
            logger.warning("These documents do not differ in the model's metadata, so the refit finds no effects.")
        n_bytes = 80.0 * (covariates.n_groups + 1) * batch.n_words * job.n_topics
        checks.enough_memory(n_bytes, "A topic's words for each group", "Use fewer groups or topics.")
        if covariates.n_groups:
            rough = rough_fit_across_groups(batch, job, self.init, ctm.ROUGH_PASSES)
        else:
            rough = plsa.rough_fit(batch, with_start(job.graph, job, self.init), ctm.ROUGH_PASSES)
        em = StructuralEM(rough, float(self.beta), batch, covariates)
        trace = em.run(job)
        counts = em.counts_by_group
        topics = Topics.of_counts(counts.sum(axis=0), self.beta, em.prior)
        if em.wording is None:
            return topics, trace
        em.wording.m_step(counts)
        by_group = np.ascontiguousarray(em.wording.word_weights()[:-1].transpose(0, 2, 1))
        return topics.having(topic_word_by_group=by_group, group_sizes=counts[:-1].sum(axis=1)), trace

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        if not isinstance(topics.prior, RegressedLogisticNormal):
            return super()._inference(topics, threads)
        by_group = list(BY_GROUP.as_fitted(topics)) if BY_GROUP.words in topics.parameters else []
        return partial(_fold_in, [*by_group, topics.topic_word], topics.prior, threads)


def _fold_in(by_group: list[np.ndarray], prior: RegressedLogisticNormal, threads: Threads, batch: Batch) -> np.ndarray:
    shares = prior.means(terms_in(batch.features))
    groups = numbers_in(batch)
    for group in np.unique(groups):
        rows = groups == group
        shares[rows] = ctm.fold_in(batch.counts[rows], by_group[group], shares[rows], prior.covariance, threads)
    return shares


def _covariates(fit: Fit) -> Covariates:
    return fit.features if isinstance(fit.features, Covariates) else Covariates(None, None)


def _prevalence_effects(fit: Fit) -> pd.DataFrame:
    """About their mean over the topics, since adding to all log-shares changes no share."""
    prior = fit.topics.prior_of(LogisticNormal)
    formula = _covariates(fit).formula
    effects = prior.mean[None, :]
    if isinstance(prior, RegressedLogisticNormal):
        effects = np.vstack([prior.intercept, prior.effects])
    terms = pd.Index(["Intercept"] if formula is None else formula.terms, name="term")
    return pd.DataFrame(effects - effects.mean(axis=1, keepdims=True), terms).rename_axis(columns="topic")
