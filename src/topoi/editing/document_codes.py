"""Giving documents a topic by hand."""

from collections.abc import Mapping
from dataclasses import replace

from topoi import checks
from topoi.core.decisions.codes import NO_TOPIC, Code
from topoi.core.decisions.edit_log import CodeDocuments
from topoi.core.estimator import require_model, with_fit
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.io.documents import Id
from topoi.models.base import Model


def code_documents(model: Model, topics: Mapping[Id, int | str | None]) -> Model:
    """Give documents a topic by hand, whatever their shares say.

    A code follows its document into any later batch or refit. The shares stay as they are, until a refit learns from
    the codes.

    Args:
        model: A fitted model. It is not changed.
        topics: For the id of each training document or passage, a topic's number or name. `None` takes a code away.

    Returns:
        A new model. In its `documents()`, these have the `topic` that you gave, and `is_coded` is true.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> coded = topoi.code_documents(model, {"r1": 2, "r7": 0})
        >>> coded.documents().query("is_coded")[["id", "topic"]].values.tolist()
        [['r1', 2], ['r7', 0]]
    """
    require_model(model)
    fit = model.fit_
    checks.require(hasattr(topics, "items"), 'topics must be a mapping from ids to topics, such as {"r7": 2}.')
    roster = fit.training.roster
    places = {id: (row, True) for row, id in enumerate(roster.ids) if id in topics}
    places |= {id: (int(roster.bounds[n]), False) for n, id in enumerate(roster.document_ids) if id in topics}
    placed = fit.codes_in_training()
    codes = {(row, code.document.is_passage): code.topic for code, row in placed.present()}
    edit = CodeDocuments([], [])
    for id, topic in topics.items():
        if id not in places:
            raise InputError(f"The model has no document {id!r}. Its ids look like {roster.ids[0]!r}.")
        row, is_passage = places[id]
        rows = roster.rows_from(row, is_passage)
        for place in [places[id], *((passage, True) for passage in range(rows.start, rows.stop))]:
            codes.pop(place, None)
        number = None if topic is None else topic_number(model, topic)
        if number is not None:
            codes[places[id]] = number
        elif is_passage and (roster.first_row_of(row), False) in codes:
            codes[places[id]] = NO_TOPIC
        edit.ids.append(roster.identity_at(row, is_passage).id)
        edit.topics.append(number)
    here = [Code(roster.identity_at(*place), topic) for place, topic in codes.items()]
    return with_fit(model, replace(fit, record=[*fit.record, edit]).with_codes([*here, *placed.absent()]))
