"""Dynamic topics (after Blei and Lafferty, 2006): as LDA, but each topic's words drift from period to period.

The documents' side is LDA's, with the periods as the groups of `word_groups`. The topics' side is in `drift`.

    in the paper    here
    beta_tkw        the log of rates, periods x words x topics
    pi(beta_tk)     topic_word_by_period_
    sigma           drift_
"""

import logging
import math
from functools import partial

import numpy as np
import pandas as pd

from topoi import checks
from topoi.clustering.initial_topics import INITS
from topoi.core.estimator import FromFit, Inference, NTopics, RandomState
from topoi.core.fit import Features, Fit
from topoi.core.start import FitJob
from topoi.core.topics import Topics
from topoi.core.word_groups import WordGroups, in_groups, side_by_side
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import FLOOR, column_sums
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.loop import Loop, Trace
from topoi.engine.shards import Shards
from topoi.engine.simd import aligned_copy
from topoi.messages import counted
from topoi.metadata.periods import Cuts, Periods, check_cuts
from topoi.models import plsa
from topoi.models.base import TopicModel
from topoi.models.dynamic import drift
from topoi.models.lda import variational
from topoi.models.lda.fold_in import FoldIn
from topoi.models.priors import Dirichlet
from topoi.models.stm.shared_words_start import rough_fit_across_groups
from topoi.statistics.dirichlet import SMALLEST_PRIOR
from topoi.storage.scratch import Scratch

logger = logging.getLogger(__name__)

ROUGH_PASSES = 30
STEPS_IN_PASS = 2
FIRST_DRIFT = 0.1
DRIFTS = (1e-3, 3.0)  # The least and the most.
BYTES_PER_CELL = 40.0  # At the peak, for a word of a topic in a period.
BY_PERIOD = WordGroups("by_period", "sizes")


class DynamicTopics(TopicModel):
    """Dynamic topics, which keep their identity while their words drift over time.

    `topic_word_` has the topics over all periods. It is fitted by variational EM.

    Args:
        n_topics: The number of topics. `None` or `"auto"` finds how many the corpus supports.
        time: A column of years, dates or other numbers. With none, there is one period.
        n_periods: How many periods of equal length, or a list of their starts. By default, 12; or one for each
            time, if there are no more than that.
        beta: The pseudo-count added to each word in each topic, over all periods together.
        init: `"neighbours"` starts from clusters of similar documents, and `"random"` from random topics.
        max_iter: The most passes over the corpus.
        tol: Stop when a pass improves the objective by at most this fraction. `None` runs exactly `max_iter` passes.
        random_state: The seed.
        n_jobs: The number of threads, by default one for each core. It does not change the result.

    References:
        Blei and Lafferty (2006). Dynamic topic models. International Conference on Machine Learning 23.

    Example:
        >>> model = topoi.DynamicTopics(3, time="date", n_periods=["2024-01-01", "2024-07-01"])
        >>> model.fit(topoi.example_corpus()).topic_word_by_period_.shape[:2]
        (2, 3)
    """

    names = {"dynamic": {}}
    has_periods = True
    is_resumable = True
    _word_groups = BY_PERIOD

    alpha_ = FromFit(
        lambda fit: fit.topics.prior_of(Dirichlet).alpha,
        "The Dirichlet prior on a document's shares, with a number for each topic.",
    )
    drift_ = FromFit(
        lambda fit: float(fit.topics.parameters["drift"]),
        "The standard deviation of the change in a word's log-probability from one period to the next.",
    )
    periods_ = FromFit(lambda fit: _starts(fit), "The start of each period, as a pandas index.")
    topic_word_by_period_ = FromFit(
        lambda fit: BY_PERIOD.as_edited(fit),
        "Periods x topics x words: each word's probability in each topic, in each of `periods_`.",
    )

    def __init__(
        self,
        n_topics: NTopics = None,
        *,
        time: str | None = None,
        n_periods: Cuts = None,
        beta: float = 0.05,
        init: str = "neighbours",
        max_iter: int = 1000,
        tol: float | None = 5e-5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.time = time
        self.n_periods = n_periods
        self.beta = beta
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _renewed_features(self, corpus: Corpus, earlier: Features) -> Periods | None:
        """A refit cuts its own periods."""
        return self._features(corpus)

    def _check_settings(self) -> None:
        super()._check_settings()
        checks.one_of("init", self.init, INITS)
        checks.number("beta", self.beta, 1e-6, 1e8)
        checks.require(self.time is None or isinstance(self.time, str), "time must be the name of a column.")
        checks.require(
            self.time is not None or self.n_periods is None, "Periods need a column of times. Give time (--time) too."
        )
        check_cuts(self.n_periods)

    def _features(self, corpus: Corpus) -> Periods | None:
        return None if self.time is None else Periods.cut(corpus.metadata, self.time, self.n_periods)

    def _fit(self, corpus: Corpus, batch: Batch, job: FitJob) -> tuple[Topics, Trace]:
        gaps = job.features.gaps if isinstance(job.features, Periods) else np.empty(0)
        n_columns = (len(gaps) + 2) * batch.n_words
        checks.enough_memory(BYTES_PER_CELL * n_columns * job.n_topics, "This fit", "Use fewer periods or topics.")
        self._warn_of_times(batch[: len(corpus)], len(gaps) + 1)
        rough = rough_fit_across_groups(batch, job, self.init, ROUGH_PASSES)
        shards = Shards(in_groups(batch, len(gaps) + 1, job.scratch), job)
        shards.set_rows(rough.shards.rows())
        em = DynamicEM(shards, rough.word_counts, gaps, float(self.beta))
        trace = em.run(job)
        return em.topics(), trace

    def _warn_of_times(self, batch: Batch, n_periods: int) -> None:
        if isinstance(self.n_periods, int) and n_periods < self.n_periods:
            logger.warning("The times span only %s, not %d.", counted(n_periods, "period"), self.n_periods)
        if batch.features is not None and (n_undated := int(np.sum(batch.features == n_periods))):
            undated = counted(n_undated, "document")
            logger.warning("%r has no time for %s. The topics over all periods are used there.", self.time, undated)

    def _inference(self, topics: Topics, threads: Threads) -> Inference:
        by_period = BY_PERIOD.as_fitted(topics)
        fold_in = FoldIn(side_by_side(by_period, topics.topic_word), topics.prior_of(Dirichlet), threads)
        return lambda batch: fold_in(in_groups(batch, len(by_period), Scratch()))


class DynamicEM:
    """Its state is the rates, the topics' sizes, the drift, alpha and, in the shards, each document's counts."""

    def __init__(self, shards: Shards, word_counts: np.ndarray, gaps: np.ndarray, beta: float) -> None:
        self.shards = shards
        self.gaps = gaps
        self.beta = beta
        self.n_words, self.n_topics = word_counts.shape
        self.n_periods = len(gaps) + 1
        self.alpha = np.full(self.n_topics, plsa.ROUGH_ALPHA)
        self.drift = FIRST_DRIFT if len(gaps) else 0.0
        self.sizes = np.tile(word_counts.sum(axis=0) / self.n_periods + FLOOR, (self.n_periods, 1))
        smoothed = word_counts + beta
        self.rates = np.tile((smoothed / smoothed.sum(axis=0)).astype(np.float32), (self.n_periods, 1, 1))

    def run(self, job: Job) -> Trace:
        loop = Loop(job, "Fitting", self)
        for _ in loop:
            loop.record(self._step(job.threads))
        return loop.trace

    def topics(self) -> Topics:
        by_period = self._by_period()
        topics = Topics.of_counts(np.einsum("twk,tk->wk", by_period, self.sizes), 0, Dirichlet(self.alpha))
        return topics.having(by_period=by_period.transpose(0, 2, 1).copy(), sizes=self.sizes, drift=self.drift)

    def state(self) -> Arrays:
        own = {"rates": self.rates, "sizes": self.sizes, "alpha": self.alpha, "drift": np.asarray(self.drift)}
        return own | self.shards.state()

    def restore(self, state: Arrays) -> None:
        self.rates = state["rates"].copy()
        self.sizes = state["sizes"]
        self.alpha = state["alpha"]
        self.drift = float(state["drift"])
        self.shards.restore(state)

    def _step(self, threads: Threads) -> float:
        # E-step
        by_period = self._by_period()
        overall = np.einsum("twk,tk->wk", by_period, self._period_shares().astype(np.float32))
        weights = aligned_copy(np.concatenate([*by_period, overall]))
        e_step = partial(variational.e_step, weights, Dirichlet(self.alpha), STEPS_IN_PASS, variational.SETTLED)
        statistics = self.shards.run(e_step)
        dated, undated = np.split(statistics.word_counts[:, : self.n_topics], [-self.n_words])
        counts = np.ascontiguousarray(dated).reshape(self.rates.shape)
        if undated.any():  # Each such token is shared among the periods that it may be from.
            counts += by_period * self._period_shares()[:, None] * (undated / overall)

        # M-step
        self.alpha = np.maximum(self.alpha * statistics.gains / statistics.loss, SMALLEST_PRIOR)
        self.sizes = _sums_over_words(counts) + FLOOR
        pseudo_counts = self.beta * self._period_shares()
        # Over the rates' sum, since Poisson counts with such exposures have the multinomial's optimum.
        exposures = (self.sizes + self.n_words * pseudo_counts) / _sums_over_words(self.rates)
        observed = drift.Observed(counts, pseudo_counts, exposures, self.drift**2 * self.gaps)
        walks = drift.smooth(observed, self.rates, threads)
        if walks.freedom > 0:
            self.drift = float(np.clip(self.drift * math.sqrt(walks.squares / walks.freedom), *DRIFTS))
        normalisers = self.n_words * np.sum(pseudo_counts * np.log(_sums_over_words(self.rates)))
        return float(statistics.bound + walks.evidence - normalisers)

    def _by_period(self) -> np.ndarray:
        """p(w | z, t), as periods x words x topics."""
        scales = (1 / _sums_over_words(self.rates)).astype(np.float32)
        return np.maximum(self.rates * scales[:, None], FLOOR)

    def _period_shares(self) -> np.ndarray:
        """p(t | z)."""
        return self.sizes / self.sizes.sum(axis=0)


def _sums_over_words(cells: np.ndarray) -> np.ndarray:
    return np.array([column_sums(period) for period in cells])


def _starts(fit: Fit) -> pd.Index:
    periods = fit.features
    return pd.Index(periods.starts, name=periods.column) if isinstance(periods, Periods) else pd.Index([0])
