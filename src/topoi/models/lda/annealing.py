"""Starting a chain under broad priors, and narrowing them before they are learned.

Under a small beta a rare word can hardly leave the topic that it first fell into. A broad beta frees it, but lets
large topics swallow small ones, and a broad alpha holds that back. A topic that is emptied all the same
gets half of an overgrown one.
"""

from dataclasses import dataclass

import numpy as np

from topoi.engine.job import Job
from topoi.engine.tiles import Grid
from topoi.models.lda.hyperparameters import Hyperparameters

SWEEPS, SWEEPS_IF_SMALL, SMALL_CORPUS = 180, 50, 200_000  # The last in tokens.
MOST_OF_FIT = 0.65
HASTE, MOST_HASTE = 0.5, 2  # With fewer sweeps to spend, beta is broader, so that words move sooner.
BETA = (0.11, 0.05)  # From and to, in standard deviations of the count of a word in a topic at random.
ALPHA_SUM = (0.2, 0.1)  # Likewise, in mean lengths of a document,
LONGEST_DOCUMENT = 200  # up to this.
SPLIT_EVERY = 10
EMPTIED, OVERGROWN = 0.2, 1.4  # Of a usual topic's size.


@dataclass(frozen=True)
class Annealing:
    n_sweeps: int
    n_topics: int
    deviation: float
    length: float

    @classmethod
    def of(cls, grid: Grid, priors: Hyperparameters, job: Job) -> "Annealing":
        """There is none for priors that were given, or topics to start from."""
        n_tokens, n_documents = int(grid.word_totals.sum()), grid.strip_starts[-1]
        usual = SWEEPS if n_tokens > SMALL_CORPUS else SWEEPS_IF_SMALL
        n_sweeps = min(usual, int(MOST_OF_FIT * job.max_iter))
        applies = priors.learn_alpha and priors.learn_beta and not priors.are_given and job.start is None
        deviation = np.sqrt(n_tokens / np.count_nonzero(grid.word_totals) / job.n_topics)
        deviation *= min((usual / max(n_sweeps, 1)) ** HASTE, MOST_HASTE)
        return cls(n_sweeps if applies else 0, job.n_topics, deviation, min(n_tokens / n_documents, LONGEST_DOCUMENT))

    def priors_at(self, sweep: int) -> tuple[np.ndarray, float]:
        alpha_sum, beta = (first * (last / first) ** (sweep / self.n_sweeps) for first, last in (ALPHA_SUM, BETA))
        return np.full(self.n_topics, alpha_sum * self.length / self.n_topics), float(beta * self.deviation)

    def splits_at(self, sweep: int, topic_totals: np.ndarray) -> np.ndarray | None:
        """If it is time, each topic's partner: itself or, if it is overgrown, an emptied one."""
        if sweep % SPLIT_EVERY or sweep > self.n_sweeps - SPLIT_EVERY:
            return None
        rising = np.argsort(topic_totals, kind="stable")
        partners = np.arange(self.n_topics)
        emptied = topic_totals < EMPTIED * topic_totals.mean()
        n_pairs = min(emptied.sum(), np.sum(topic_totals > OVERGROWN * np.median(topic_totals[~emptied])))
        partners[rising[::-1][:n_pairs]] = rising[:n_pairs]
        return partners if n_pairs else None
