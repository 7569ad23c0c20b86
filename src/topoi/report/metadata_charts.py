"""The charts on a topic's page that come from metadata."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from topoi import explore
from topoi.errors import TopoiError
from topoi.explore.scored_corpus import View
from topoi.explore.wording import Usage
from topoi.metadata.facets import Facet, Facets
from topoi.metadata.formulas.design_matrix import Formula
from topoi.metadata.formulas.variables import SplineVariable
from topoi.models.stm.covariates import Covariates
from topoi.report import charts
from topoi.report.charts import Chart

logger = logging.getLogger(__name__)

MOST_GROUPINGS = 3
MOST_CURVES = 2
MOST_CHARTS = 2000
N_POINTS = 40
N_WORDS = 8

Breakdown = Callable[[int], Chart]  # Of a topic.


def breakdowns(view: View, facets: Facets) -> list[Breakdown]:
    """What the model itself was told of the metadata comes first."""
    found: list[Breakdown] = []
    for find in _of_prevalence, _of_content, _of_drift, partial(_of_facets, facets=facets):
        try:
            found.extend(islice(find(view), MOST_CHARTS // view.model.n_topics_ - len(found)))
        except TopoiError as error:  # Other documents than the model's own may lack its columns.
            logger.warning("The report leaves out some charts. %s", error)
    return found


def _of_prevalence(view: View) -> Iterator[Breakdown]:
    covariates = view.model.fit_.features
    if not isinstance(covariates, Covariates) or covariates.formula is None:
        return
    formula = covariates.formula
    effects = without_curves(explore.effects(view.model, view, formula.text), formula)
    if len(effects):
        yield _by_topic(effects, partial(charts.effects, of=formula.text))
    for column in list(dict.fromkeys(curve.column for curve in _curves(formula)))[:MOST_CURVES]:
        predicted = explore.predicted_shares(view.model, view, formula.text, column, n_points=N_POINTS)
        yield _by_topic(predicted, charts.smooth_trend)


def without_curves(effects: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """The rows of `explore.effects` that mean something alone: not the intercept, nor the pieces of a spline."""
    pieces = [name for curve in _curves(formula) for name in curve.names]
    terms = [term for term in effects["term"].unique()[1:] if not any(piece in term for piece in pieces)]
    return effects[effects["term"].isin(terms)]


def _curves(formula: Formula) -> list[SplineVariable]:
    return [variable for variable in formula.variables if isinstance(variable, SplineVariable)]


def _of_content(view: View) -> Iterator[Breakdown]:
    covariates = view.model.fit_.features
    if isinstance(covariates, Covariates) and covariates.groups is not None:
        column = covariates.groups.column
        usage = Usage(view, column, n_periods=len(covariates.groups.names))
        yield lambda topic: charts.wording(usage.table(topic, N_WORDS), column)


def _of_drift(view: View) -> Iterator[Breakdown]:
    model = view.model
    if model.has_periods and len(model.periods_) > 1:
        by_period = model.topic_word_by_period_
        yield lambda topic: charts.words_over_time(pd.DataFrame(by_period[:, topic], model.periods_, model.vocabulary_))


def _of_facets(view: View, facets: Facets) -> Iterator[Breakdown]:
    if time := facets.time:
        table = _profiles(view, time)
        table["period"] = time.starts[table["code"]]
        yield _by_topic(table, partial(charts.trend, time=time.column, unit=time.unit), time.column)
    for facet in facets.groups[:MOST_GROUPINGS]:
        table = _profiles(view, facet)
        yield _by_topic(table.assign(group=table["label"]), partial(charts.groups, by=facet.column), facet.column)


def _profiles(view: View, facet: Facet) -> pd.DataFrame:
    grouped = replace(view, corpus=replace(view.corpus, metadata=facet.in_place_of_column(view.corpus.metadata)))
    table = explore.profiles(view.model, grouped, facet.column)
    codes = table.pop("group").to_numpy(int)
    return table.assign(code=codes, label=np.array(facet.labels, object)[codes])


def _by_topic(table: pd.DataFrame, draw: Callable[[pd.DataFrame], Chart], column: str | None = None) -> Breakdown:
    by_topic = table.groupby("topic")

    def chart_of(topic: int) -> Chart:
        chart = draw(by_topic.get_group(topic))
        if column is not None:
            chart["column"] = column
        return chart

    return chart_of
