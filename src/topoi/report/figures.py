"""The figures of the report, for notebooks. Each function returns a Plotly figure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from topoi import checks, explore
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.explore.scored_corpus import View, word_column
from topoi.metadata.column_types import is_quantity
from topoi.metadata.formulas.design_matrix import Formula
from topoi.models.base import TopicModel
from topoi.report import charts, plotly_charts
from topoi.report.metadata_charts import without_curves

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

IN_TRIANGLE = 0.5  # The share that three topics must have of a document for it to be drawn.

__all__ = [
    "choice",
    "convergence",
    "effects",
    "groups",
    "prior",
    "simplex",
    "smooth_trend",
    "topic_map",
    "trend",
    "wording",
    "words",
    "words_over_time",
]


def topic_map(model: TopicModel) -> "Figure":
    """Topics with like words are near. Area follows share."""
    return plotly_charts.topic_map(explore.topic_map(model), model.topic_shares_, model.topic_names_)


def words(
    model: TopicModel, topic: int | str, by: str = "relevance", *, n: int = 10, weight: float | None = None
) -> "Figure":
    """A topic's words. The options are those of `explore.top_words`."""
    return plotly_charts.figure(charts.words(explore.top_words(model, topic, by, n=n, weight=weight)))


def trend(model: TopicModel, documents: AnyDocuments | View, topic: int | str, time: str) -> "Figure":
    table = explore.trends(model, documents, time)
    return plotly_charts.figure(charts.trend(table[table["topic"] == topic_number(model, topic)], time))


def groups(model: TopicModel, documents: AnyDocuments | View, topic: int | str, by: str) -> "Figure":
    table = explore.profiles(model, documents, by)
    return plotly_charts.figure(charts.groups(table[table["topic"] == topic_number(model, topic)], by))


def effects(
    model: TopicModel,
    documents: AnyDocuments | View,
    formula: str,
    *,
    topic: int | str | None = None,
    term: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> "Figure":
    """`explore.effects` with intervals: those on one `topic`, or else those of one `term`, by default the first."""
    checks.require(topic is None or term is None, "Give a topic or a term, not both.")
    scored = View.of(model, documents)
    table = explore.effects(model, scored, formula, cluster=cluster, weights=weights)
    table = without_curves(table, Formula.learned(formula, scored.corpus.metadata))
    checks.require(len(table), "This formula has only curves. Draw them with smooth_trend.")
    if topic is not None:
        return plotly_charts.figure(charts.effects(table[table["topic"] == topic_number(model, topic)], formula))
    terms = table["term"].unique().tolist()
    term = terms[0] if term is None else term
    checks.one_of("term", term, terms)
    rows = table[table["term"] == term].sort_values("estimate", ascending=False)
    named = rows.assign(name=rows["topic"].astype(str) + " " + rows["name"])
    return plotly_charts.figure(charts.effects(named, term, "name", len(rows)))


def smooth_trend(
    model: TopicModel,
    documents: AnyDocuments | View,
    topic: int | str,
    formula: str,
    over: str,
    *,
    by: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> "Figure":
    """`explore.predicted_shares` along a column of numbers or dates, with a line for each group of any column `by`."""
    number = topic_number(model, topic)
    varied = [over] if by is None else [over, by]
    table = explore.predicted_shares(model, documents, formula, varied, cluster=cluster, weights=weights)
    checks.require(is_quantity(table.iloc[:, 2]), f"{over!r} must hold numbers or dates. For groups, use effects.")
    return plotly_charts.figure(charts.smooth_trend(table[table["topic"] == number]))


def wording(
    model: TopicModel,
    documents: AnyDocuments | View,
    topic: int | str,
    by: str,
    n: int = 10,
    *,
    cluster: str | None = None,
) -> "Figure":
    """The words of `explore.wording`, for up to eight groups or periods."""
    return plotly_charts.figure(charts.wording(explore.wording(model, documents, topic, by, n, cluster=cluster), by))


def words_over_time(model: TopicModel, topic: int | str, words: Sequence[str] | None = None) -> "Figure":
    """Words' probabilities in a topic of `DynamicTopics`, by default those of the six that change most."""
    if not model.has_periods:
        raise InputError(f"The words of {type(model).__name__} do not drift. Use DynamicTopics, or figures.wording.")
    by_period = model.topic_word_by_period_[:, topic_number(model, topic)]
    probabilities = pd.DataFrame(by_period, model.periods_, model.vocabulary_)
    if words is None:
        return plotly_charts.figure(charts.words_over_time(probabilities))
    columns = sorted({word_column(model, word) for word in checks.as_list("words", words)})
    return plotly_charts.figure(charts.words_over_time(probabilities.iloc[:, columns], len(columns)))


def convergence(model: TopicModel) -> "Figure":
    return plotly_charts.figure(charts.convergence(model))


def choice(model: TopicModel, measure: str = "perplexity") -> "Figure":
    """`"perplexity"`, `"npmi"` or `"stability"` by number of topics, for a model from `choose_k`."""
    if model.choice_ is None:
        raise InputError("This model's number of topics was given. Use choose_k for its curves.")
    checks.one_of("measure", measure, charts.MEASURES)
    return plotly_charts.figure(charts.choice(pd.DataFrame(model.choice_["table"]), model.choice_["n_topics"], measure))


def simplex(model: TopicModel, documents: AnyDocuments | View, topics: Sequence[int | str]) -> "Figure":
    """The documents that are mostly about three topics, in their triangle."""
    scored = View.of(model, documents)
    corners = _corners(model, topics)
    shares = scored.shares[scored.usable][:, corners]
    in_triangle = shares.sum(axis=1) >= IN_TRIANGLE
    return plotly_charts.simplex(shares[in_triangle], _titles(model, corners))


def prior(model: TopicModel, topics: Sequence[int | str]) -> "Figure":
    """The log-density that LDA or CTM gives the shares of three topics among themselves."""
    corners = _corners(model, topics)
    whole = model.fit_.topics.prior
    densities = None if whole is None else whole.reordered(np.array(corners)).log_density(charts.simplex_grid())
    if densities is None:
        raise InputError(f"{type(model).__name__} has no prior on shares. Use LDA or CTM.")
    return plotly_charts.simplex(charts.simplex_grid(), _titles(model, corners), densities)


def _corners(model: TopicModel, topics: Sequence[int | str]) -> list[int]:
    corners = [topic_number(model, topic) for topic in topics]
    checks.require(len(corners) == len(set(corners)) == 3, "A triangle needs three different topics.")
    return corners


def _titles(model: TopicModel, topics: list[int]) -> list[str]:
    return [f"{topic} {model.topic_names_[topic]}" for topic in topics]
