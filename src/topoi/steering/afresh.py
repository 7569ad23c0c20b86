"""A new fit with a model's settings and words, and with as much of a person's work as still has a place."""

from dataclasses import replace

from sklearn.base import clone

from topoi import checks
from topoi.engine.job import Progress, silent
from topoi.models.editing import Model
from topoi.models.inputs import AnyDocuments
from topoi.steering import names
from topoi.text.summary import counted


def fit_afresh(model: Model, corpus: AnyDocuments, n_topics: int, *, progress: Progress = silent) -> Model:
    """A model with another number of topics, numbered by size. Names and codes go to the topics that match."""
    before = model.require_fitted()
    checks.require("n_topics" in model.get_params(), f"{type(model).__name__} has no number of topics to change.")
    fresh = clone(model).set_params(n_topics=n_topics, random_state=before.seed)
    fresh.fit(model.corpus_of(corpus), progress=progress)
    fresh, _ = names.carry(model, fresh)
    partners = names.partners(model, fresh)
    codes = {id: partners[topic] for id, topic in before.training.coded().items() if topic in partners}
    fit = replace(
        fresh.fit_,
        training=fresh.fit_.training.with_codes(codes),
        too_common=before.too_common,
        history=[*before.history, f"Fitted afresh, with {counted(n_topics, 'topic')}."],
    )
    return fresh.with_fit(fit)
