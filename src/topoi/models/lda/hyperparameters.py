"""LDA's two Dirichlet priors, from a user's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from topoi import checks
from topoi.core.topics import Background, Topics
from topoi.engine.batch import Batch
from topoi.engine.simd import aligned_copy
from topoi.errors import InputError
from topoi.models.priors import Dirichlet

DEFAULT_BETA = 0.01
SMALLEST = 1e-8  # Products of two priors must fit in float32.
LARGEST = 1e8


@dataclass(frozen=True)
class Hyperparameters:
    prior: Dirichlet  # On each document's shares.
    beta: float  # On each topic's words.
    learn_alpha: bool = False
    learn_beta: bool = False
    are_given: bool = False  # Whether either is from the user or an earlier fit.
    seeded: Mapping[str, int] = field(default_factory=dict)
    has_background: bool = False  # Whether the last topic is one.

    @classmethod
    def from_settings(
        cls, n_topics: int, alpha: ArrayLike | None, beta: float | None, learn: bool | str, enough_text: bool
    ) -> "Hyperparameters":
        """With `learn="auto"`, a prior is learned unless it was given or there is too little text."""

        def is_learned(given: object) -> bool:
            return learn is True or (learn == "auto" and given is None and enough_text)

        if alpha is None or np.ndim(alpha) == 0:
            values = [min(0.1, 5 / n_topics) if alpha is None else alpha] * n_topics
        else:
            values = checks.as_list("alpha", alpha)
        if len(values) != n_topics:
            raise InputError(f"alpha has {len(values)} values for {n_topics} topics. Give one, or one a topic.")
        return cls(
            prior=Dirichlet(np.array([checks.number("alpha", value, SMALLEST, LARGEST) for value in values])),
            beta=checks.number("beta", DEFAULT_BETA if beta is None else beta, SMALLEST, LARGEST),
            learn_alpha=is_learned(alpha),
            learn_beta=is_learned(beta),
            are_given=alpha is not None or beta is not None,
        )

    def topics(
        self, word_counts: np.ndarray, alpha: np.ndarray, beta: float, token_topics: np.ndarray | None = None
    ) -> Topics:
        """The result of a fit that began with these and ended with this alpha and beta."""
        prior = replace(self.prior, alpha=alpha)
        if not self.has_background:
            return Topics.of_counts(word_counts, beta, prior, token_topics, self.seeded).having(beta=beta)
        topics = Topics.of_counts(word_counts[:, :-1], beta, prior, token_topics, self.seeded).having(beta=beta)
        counts = word_counts[:, -1]
        share = counts.sum(dtype=float) / word_counts.sum(dtype=float)
        words = ((counts + beta) / np.sum(counts + beta, dtype=float)).astype(counts.dtype)
        return replace(topics, background=Background(words, float(share), max(float(alpha[-1]), SMALLEST)))


class Conditions(NamedTuple):
    """What every tile of a diagonal is sampled under."""

    topic_totals: np.ndarray  # n_k
    alpha: np.ndarray
    beta: float
    beta_sum: float  # V beta
    exact: bool  # Whether draws follow the totals as they change.


def padded_pseudo_counts(prior: Dirichlet, batch: Batch) -> np.ndarray | None:
    """As kernels read them. They are compiled apart for None, so one prior for all costs nothing."""
    pseudo_counts = prior.pseudo_counts(batch)
    return None if pseudo_counts is None else aligned_copy(pseudo_counts)
