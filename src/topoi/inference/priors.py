"""LDA's two Dirichlet priors, from a user's settings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from topoi import checks
from topoi.errors import InputError

DEFAULT_BETA = 0.01
SMALLEST, LARGEST = 1e-8, 1e8  # Products of two priors must fit in float32.


@dataclass(frozen=True)
class Priors:
    alpha: np.ndarray  # On each document's shares: one value a topic.
    beta: float  # On each topic's words.
    learn_alpha: bool
    learn_beta: bool
    given: bool = False  # Whether the user gave either.
    anchors: sparse.coo_matrix | None = None  # Topics x words: counts that a sampler takes as already seen.

    @classmethod
    def from_settings(cls, n_topics: int, alpha: Any, beta: Any, learn: bool | str, enough_text: bool) -> "Priors":
        """With `learn="auto"`, a prior is learned unless it was given or there is too little text."""

        def learned(given: Any) -> bool:
            return learn is True or (learn == "auto" and given is None and enough_text)

        values = [min(0.1, 5 / n_topics) if alpha is None else alpha] if np.ndim(alpha) == 0 else list(alpha)
        if np.ndim(alpha) and len(values) != n_topics:
            raise InputError(f"alpha has {len(values)} values for {n_topics} topics. Give one, or one a topic.")
        return cls(
            np.broadcast_to([checks.number("alpha", value, SMALLEST, LARGEST) for value in values], n_topics).copy(),
            checks.number("beta", DEFAULT_BETA if beta is None else beta, SMALLEST, LARGEST),
            learned(alpha),
            learned(beta),
            alpha is not None or beta is not None,
        )
