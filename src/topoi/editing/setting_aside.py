"""Marking topics as junk, and taking the mark away."""

from collections.abc import Iterable
from dataclasses import replace

from topoi import checks
from topoi.core.decisions.edit_log import BringBack, SetAside
from topoi.core.estimator import require_model, with_fit
from topoi.core.topic_names import topic_number
from topoi.models.base import Model


def set_aside(model: Model, topics: Iterable[int | str]) -> Model:
    """Mark topics as junk, so that they are no document's topic.

    They keep their numbers and their shares. A document goes to its largest other topic, or to none if it has under
    15% of each. A topic that you gave a document with `code_documents` still holds. `bring_back` undoes this.

    Args:
        model: A fitted model. It is not changed.
        topics: A list of topics, by number or name.

    Returns:
        A new model, in whose `topics()` these have the flag "set aside".

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.set_aside(topoi.LDA(3).fit(corpus), [2])
        >>> sorted(set(model.predict(corpus).tolist()))  # -1 stands for no topic.
        [-1, 0, 1]
    """
    require_model(model)
    return _with_use(model, topics, SetAside)


def bring_back(model: Model, topics: Iterable[int | str]) -> Model:
    """Use topics again that were set aside.

    Args:
        model: A fitted model. It is not changed.
        topics: A list of topics, by number or name.

    Returns:
        A new model, in which these can be a document's topic again.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.set_aside(topoi.LDA(3).fit(corpus), [1, 2])
        >>> model = topoi.bring_back(model, [1])
        >>> ["set aside" in flags for flags in model.topics()["flags"]]
        [False, False, True]
    """
    require_model(model)
    return _with_use(model, topics, BringBack)


def _with_use(model: Model, topics: Iterable[int | str], kind: type[SetAside | BringBack]) -> Model:
    fit = model.fit_
    numbers = sorted({topic_number(model, topic) for topic in checks.as_list("topics", topics)})
    notes = list(fit.notes)
    for topic in numbers:
        notes[topic] = replace(notes[topic], is_set_aside=kind is SetAside)
    return with_fit(model, replace(fit, notes=notes, record=[*fit.record, kind(numbers)]) if numbers else fit)
