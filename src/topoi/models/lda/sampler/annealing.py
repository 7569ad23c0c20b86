"""Starting a chain under broad priors, and narrowing them before they are learned.

Under a small beta a rare word can hardly leave the topic that it first fell into. A broad beta frees it, but lets
large topics swallow small ones, and a broad alpha holds that back. A topic that is emptied all the same
gets half of an overgrown one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topoi.engine.job import Job
from topoi.engine.tiles import Grid
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import DocumentDirichlet


class Schedule(NamedTuple):
    n_sweeps: int
    beta: tuple[float, float]  # From and to, in standard deviations of the count of a word in a topic at random.
    alpha_sum: tuple[float, float]  # Likewise, in mean lengths of a document.
    splits: bool


FROM_RANDOM = Schedule(180, (0.11, 0.05), (0.2, 0.1), splits=True)
FROM_CLUSTERS = Schedule(80, (0.11, 0.05), (0.1, 0.05), splits=False)  # The document prior keeps topics apart.
SMALL_CORPUS = 200_000  # Tokens.
SWEEPS_IF_SMALL = 50
MOST_OF_FIT = 0.65
HASTE = 0.5  # With fewer sweeps to spend, beta is broader, so that words move sooner.
MOST_HASTE = 2
LONGEST_DOCUMENT = 200  # Past this, length says no more about alpha.
SPLIT_EVERY = 10
EMPTIED = 0.2  # Of a usual topic's size.
OVERGROWN = 1.4


@dataclass(frozen=True)
class Annealing:
    schedule: Schedule
    n_sweeps: int
    n_topics: int
    deviation: float
    length: float
    background_alpha: float | None

    @classmethod
    def of(cls, grid: Grid, priors: Hyperparameters, job: Job) -> "Annealing":
        """There is none for given priors, for topics that are held fast, or for a start that nothing holds."""
        has_document_prior = isinstance(priors.prior, DocumentDirichlet)
        schedule = FROM_CLUSTERS if has_document_prior else FROM_RANDOM
        is_held = isinstance(priors.prior, DocumentDirichlet) and priors.prior.strength_per_word > 0
        are_free = priors.learn_alpha and priors.learn_beta and not priors.are_given and not is_held
        applies = are_free and (has_document_prior or job.start is None)
        n_tokens = int(grid.word_totals.sum())
        usual = schedule.n_sweeps if n_tokens > SMALL_CORPUS else SWEEPS_IF_SMALL
        n_sweeps = min(usual, int(MOST_OF_FIT * job.max_iter))
        deviation = np.sqrt(n_tokens / np.count_nonzero(grid.word_totals) / job.n_topics)
        deviation *= min((usual / max(n_sweeps, 1)) ** HASTE, MOST_HASTE)
        length = min(n_tokens / grid.strip_starts[-1], LONGEST_DOCUMENT)
        background_alpha = float(priors.prior.alpha[-1]) if priors.has_background else None
        return cls(schedule, n_sweeps if applies else 0, job.n_topics, deviation, length, background_alpha)

    def priors_at(self, sweep: int) -> tuple[np.ndarray, float]:
        def between(first: float, last: float) -> float:
            return first * (last / first) ** (sweep / self.n_sweeps)

        alpha = np.full(self.n_topics, between(*self.schedule.alpha_sum) * self.length / self.n_topics)
        if self.background_alpha is not None:
            alpha[-1] = self.background_alpha
        return alpha, float(between(*self.schedule.beta) * self.deviation)

    def splits_at(self, sweep: int, topic_totals: np.ndarray) -> np.ndarray | None:
        """If it is time, each topic's partner: itself or, if it is overgrown, an emptied one."""
        if not self.schedule.splits or sweep % SPLIT_EVERY or sweep > self.n_sweeps - SPLIT_EVERY:
            return None
        rising = np.argsort(topic_totals, kind="stable")
        partners = np.arange(self.n_topics)
        emptied = topic_totals < EMPTIED * topic_totals.mean()
        n_pairs = min(emptied.sum(), np.sum(topic_totals > OVERGROWN * np.median(topic_totals[~emptied])))
        partners[rising[::-1][:n_pairs]] = rising[:n_pairs]
        return partners if n_pairs else None
