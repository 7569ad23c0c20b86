"""The figures of the report, for notebooks. Each function returns a Plotly figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from topoi import checks, explore
from topoi.errors import InputError
from topoi.explore.view import View
from topoi.models.base import TopicModel
from topoi.models.editing import topic_number
from topoi.models.inputs import AnyDocuments
from topoi.report import charts

IN_TRIANGLE = 0.5  # The share that three topics must have of a document for it to be drawn.


def topic_map(model: TopicModel) -> Figure:
    """Topics with like words are near. Area follows share."""
    model.require_fitted()
    return Figure(charts.topic_map(model, model.topic_names_))


def words(
    model: TopicModel, topic: int | str, by: str = "relevance", *, n: int = 10, weight: float | None = None
) -> Figure:
    """A topic's words. The options are those of `explore.top_words`."""
    return Figure(charts.words(explore.top_words(model, topic, by, n=n, weight=weight)))


def trend(model: TopicModel, documents: AnyDocuments | View, topic: int | str, time: str) -> Figure:
    table = explore.trends(model, documents, time)
    return Figure(charts.trend(table[table["topic"] == topic_number(model, topic)]))


def groups(model: TopicModel, documents: AnyDocuments | View, topic: int | str, by: str) -> Figure:
    table = explore.profiles(model, documents, by)
    return Figure(charts.groups(table[table["topic"] == topic_number(model, topic)]))


def convergence(model: TopicModel) -> Figure:
    model.require_fitted()
    return Figure(charts.convergence(model))


def choice(model: TopicModel, measure: str = "perplexity") -> Figure:
    """`"perplexity"`, `"npmi"` or `"stability"` by number of topics, for a model from `choose_k`."""
    if model.choice_ is None:
        raise InputError("This model's number of topics was given. Use choose_k for its curves.")
    checks.one_of("measure", measure, ["perplexity", "npmi", "stability"])
    return Figure(charts.choice(pd.DataFrame(model.choice_["table"]), model.choice_["n_topics"], measure))


def simplex(model: TopicModel, documents: AnyDocuments | View, topics: Sequence[int | str]) -> Figure:
    """The documents that are mostly about three topics, in their triangle."""
    view = View.of(model, documents)
    corners = _corners(model, topics)
    shares = view.shares[view.usable][:, corners]
    in_triangle = shares.sum(axis=1) >= IN_TRIANGLE
    return Figure(charts.simplex(shares[in_triangle], [f"topic {topic}" for topic in corners]))


def prior(model: TopicModel, topics: Sequence[int | str]) -> Figure:
    """The log-density that LDA or CTM gives the shares of three topics among themselves."""
    corners = _corners(model, topics)
    whole = model.fit_.topics.prior
    densities = None if whole is None else whole.reordered(np.array(corners)).log_density(charts.simplex_grid())
    if densities is None:
        raise InputError(f"{type(model).__name__} has no prior on shares. Use LDA or CTM.")
    return Figure(charts.simplex(charts.simplex_grid(), [f"topic {topic}" for topic in corners], densities))


def _corners(model: TopicModel, topics: Sequence[int | str]) -> list[int]:
    corners = [topic_number(model, topic) for topic in topics]
    checks.require(len(corners) == len(set(corners)) == 3, "A triangle needs three different topics.")
    return corners
