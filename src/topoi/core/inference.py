"""What new documents need of a whole vocabulary. It is worked out once, and kept for as long as the fit is.

It is not on the fit itself, which is saved and sent to other processes.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from topoi.core.fit import Fit, Topics
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.metrics import novelty
from topoi.metrics.ranking import as_distributions
from topoi.text.vocabulary.lookup import Columns

Inference = Callable[[Batch], np.ndarray]  # Each document's shares. A row must depend on its own document alone.
Preparing = Callable[[Topics, Threads], Inference]

_COLUMNS: WeakKeyDictionary[Fit, Columns] = WeakKeyDictionary()
_SCORERS: WeakKeyDictionary[Fit, "Scorer"] = WeakKeyDictionary()


class Scorer:
    def __init__(
        self, fit: Fit, settings: Mapping[str, object], prepare: Preparing, threads: Threads, is_probabilistic: bool
    ) -> None:
        self.settings = settings
        self._topics = fit.unedited.with_background()
        self._n_tokens = fit.n_tokens
        self._threads = threads
        self._as_probabilities = np.asarray if is_probabilistic else as_distributions
        self.infer = prepare(self._topics, threads)

    def gains(self, counts: sparse.csr_matrix, shares: np.ndarray) -> np.ndarray:
        return self._gains(counts, self._as_probabilities(shares))

    @cached_property
    def _gains(self) -> novelty.Gains:
        topic_word = self._as_probabilities(self._topics.topic_word)
        return novelty.Gains(topic_word, self._topics.shares * self._n_tokens, self._threads)


def scorer_of(
    fit: Fit, settings: Mapping[str, object], prepare: Preparing, threads: Threads, is_probabilistic: bool
) -> Scorer:
    """A new one if any of the model's settings has been replaced since."""
    scorer = _SCORERS.get(fit)
    if scorer is None or any(scorer.settings.get(name) is not value for name, value in settings.items()):
        scorer = _SCORERS[fit] = Scorer(fit, settings, prepare, threads, is_probabilistic)
    return scorer


def columns_of(fit: Fit) -> Columns:
    if fit not in _COLUMNS:
        _COLUMNS[fit] = Columns(fit.vocabulary, fit.recipe)
    return _COLUMNS[fit]
