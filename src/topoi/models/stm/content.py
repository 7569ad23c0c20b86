"""Topics that each group words in its own way.

    p(w | topic k, group g) is proportional to base_wk x of_group_gw x of_topic_gwk.

The logs of the last two have a penalty like the lasso's, so most factors are exactly one. It flattens as they grow, so
that large effects are little shrunk. Under its tangent, and as a Poisson model with a free size for each group's topic,
each factor has its optimum in closed form. Arrays are groups x words x topics, and documents of no group count as one
more group.
"""

import numpy as np

from topoi.core.word_groups import numbers_in
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Arrays
from topoi.engine.e_step import FLOOR

STANDARD_ERRORS = 1.5  # By which a group's count must differ from what is expected, for the word to have an effect.
LEAST_PENALTY = 1.0  # In tokens.
HALF_SHRUNK = 0.5  # The log of a factor at which the penalty has half its first slope.


class Wording:
    def __init__(self, batch: Batch, n_groups: int, word_counts: np.ndarray, beta: float) -> None:
        lengths = np.bincount(numbers_in(batch), batch.lengths, n_groups + 1)
        self.sizes = lengths / lengths.sum()
        self._beta = beta + FLOOR
        # A word comes in bursts, so its count in a group varies as its squared counts in documents do.
        squares = np.zeros(batch.n_words)
        for part in batch.parts():
            squares += np.bincount(part.counts.indices, part.counts.data.astype(float) ** 2, batch.n_words)
        variances = np.outer(self.sizes * (1 - self.sizes), squares)
        self._penalties = LEAST_PENALTY + STANDARD_ERRORS * np.sqrt(variances)[:, :, None]
        self._base = _normalised(word_counts + self._beta)
        self._of_group = np.ones_like(self._penalties)
        self._of_topic = np.ones((n_groups + 1, *word_counts.shape))

    def m_step(self, counts: np.ndarray) -> None:
        """Take each factor to its optimum in turn."""
        factors = self._of_group * self._of_topic
        totals = np.einsum("wk,gwk->gk", self._base, factors)
        scales = (counts.sum(axis=1) / totals)[:, None, :]
        exposures = np.einsum("gik,gwk->wk", scales, factors) + self._beta * len(self._base)
        base = (counts.sum(axis=0) + self._beta) / exposures
        expected = scales * base
        expected_in_group = np.einsum("gwk,gwk->gw", expected, self._of_topic)[:, :, None]
        self._of_group = self._factors(counts.sum(axis=2, keepdims=True), expected_in_group, self._of_group)
        self._of_topic = self._factors(counts, expected * self._of_group, self._of_topic)
        self._base = _normalised(base)

    def word_weights(self) -> np.ndarray:
        return _normalised(self._base * self._of_group * self._of_topic)

    def log_prior(self) -> float:
        of_topics = np.log1p(_sizes(self._of_topic)).sum(axis=2, keepdims=True)
        effects = HALF_SHRUNK * (np.log1p(_sizes(self._of_group)) + of_topics)
        return float(self._beta * np.log(self._base).sum() - np.sum(self._penalties * effects))

    def state(self) -> Arrays:
        return {"base": self._base, "of_group": self._of_group, "of_topic": self._of_topic}

    def restore(self, state: Arrays) -> None:
        self._base = state["base"]
        self._of_group = state["of_group"]
        self._of_topic = state["of_topic"]

    def _factors(self, counts: np.ndarray, expected: np.ndarray, before: np.ndarray) -> np.ndarray:
        """The nearest to one that brings what is expected within the penalty's slope of the counts."""
        expected = expected + FLOOR
        slopes = self._penalties / (1 + _sizes(before))
        return np.clip(expected, counts - slopes, counts + slopes) / expected


def _sizes(factors: np.ndarray) -> np.ndarray:
    return np.abs(np.log(factors)) / HALF_SHRUNK


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-2, keepdims=True)
