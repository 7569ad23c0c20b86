"""Fitting the same documents again, perhaps with other settings, from the topics that hold a person's work."""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from topoi.core import inference, inputs
from topoi.core.estimator import is_automatic, with_fit
from topoi.core.fit import Fit
from topoi.corpus.corpus import Corpus
from topoi.corpus.identity import Roster
from topoi.engine.job import Progress
from topoi.models.base import TopicModel
from topoi.refitting.fresh_fit import from_kept_topics, number_for

if TYPE_CHECKING:
    from distributed import Client

LEAST_SHARED = 0.5  # Of the earlier documents or of the new, whichever are fewer.
OF_ONE_RUN = ("n_topics", "n_jobs", "random_state", "max_iter")  # Priors that were learned hold whatever these are.


def can_repeat(earlier: TopicModel, model: TopicModel, corpus: Corpus) -> bool:
    """Whether the corpus has the earlier model's documents, and `model` can start from its topics."""
    if not all(own.is_additive and own.has_n_topics for own in (earlier, model)):
        return False
    if model.labels != earlier.labels or model.seed_words not in (None, earlier.seed_words):
        return False  # These choose a start of their own.
    return _shared(earlier.fit_, corpus) >= LEAST_SHARED


def repeat(
    earlier: TopicModel,
    model: TopicModel,
    corpus: Corpus,
    progress: Progress,
    checkpoint: str | PathLike[str] | None,
    client: "Client | None",
) -> TopicModel:
    """If nothing at all differs, it is the earlier model."""
    fit = earlier.fit_
    if model.is_seedable:
        model.set_params(seed_words=earlier.seed_words)
    if is_automatic(model.n_topics):
        model.set_params(n_topics=number_for(earlier, model, corpus, progress))
    is_alike = type(model) is type(earlier) and _settings(model) == _settings(earlier)
    is_same_run = (model.n_topics, model.random_state, model.max_iter) == (len(fit.topics), fit.seed, earlier.max_iter)
    if is_alike and is_same_run and corpus.vocabulary == fit.vocabulary and fit.is_of(corpus):
        is_same_text = fit.training.digests is None or np.array_equal(fit.training.digests["row"], corpus.digests)
        if is_same_text and (
            fit.features is None or np.allclose(inference.shares_in(earlier, corpus).topics, fit.training.shares)
        ):
            return with_fit(earlier, fit.knowing(corpus))
    return from_kept_topics(earlier, model, corpus, progress, is_alike, checkpoint, client)


def _settings(model: TopicModel) -> dict[str, object]:
    return {name: value for name, value in model.get_params().items() if name not in OF_ONE_RUN}


def _shared(fit: Fit, corpus: Corpus) -> float:
    if fit.training.digests is not None:
        present = Roster.of(corpus, with_sketches=False).digests
        assert present is not None
        before, now = np.unique(fit.training.digests["document"]), np.unique(present["document"])
        return len(np.intersect1d(before, now)) / min(len(before), len(now))
    n_seen = np.count_nonzero(fit.has_seen(known := inputs.as_known_to(fit, corpus)) & (known.lengths > 0))
    return n_seen / min(np.count_nonzero(fit.training.lengths), np.count_nonzero(corpus.lengths))
