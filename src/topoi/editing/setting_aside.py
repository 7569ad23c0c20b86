"""Marking topics as junk, and taking the mark away."""

from collections.abc import Iterable
from dataclasses import replace

from topoi import checks
from topoi.core.decisions.edit_log import BringBack, SetAside
from topoi.core.estimator import with_fit
from topoi.core.topic_names import topic_number
from topoi.models.base import Model


def set_aside(model: Model, topics: Iterable[int | str]) -> Model:
    """A copy of the model in which these topics are junk. They keep their shares, but are no document's topic."""
    return _with_use(model, topics, SetAside)


def bring_back(model: Model, topics: Iterable[int | str]) -> Model:
    """A copy of the model in which these topics, which were set aside, are in use again."""
    return _with_use(model, topics, BringBack)


def _with_use(model: Model, topics: Iterable[int | str], kind: type[SetAside | BringBack]) -> Model:
    fit = model.fit_
    numbers = sorted({topic_number(model, topic) for topic in checks.as_list("topics", topics)})
    notes = list(fit.notes)
    for topic in numbers:
        notes[topic] = replace(notes[topic], is_set_aside=kind is SetAside)
    return with_fit(model, replace(fit, notes=notes, record=[*fit.record, kind(numbers)]) if numbers else fit)
