"""The charts on a topic's page that come from metadata."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from topoi import explore
from topoi.errors import TopoiError
from topoi.explore.times import time_columns
from topoi.explore.view import View
from topoi.explore.wording import Usage
from topoi.models.dynamic import DynamicTopics
from topoi.models.formulas import Formula
from topoi.models.stm.covariates import Covariates
from topoi.models.variables import SplineVariable
from topoi.report import charts

logger = logging.getLogger(__name__)

MOST_GROUPS = 200
MOST_GROUPINGS = 3
MOST_CURVES = 2
MOST_CHARTS = 2000
N_POINTS = 40
N_WORDS = 8

MEANS = "Means over documents, with 95% intervals."
EFFECTS = (
    "Differences in share, with 95% intervals. A group is compared with the baseline; a number counts by the unit."
)
CURVE = "The share that the formula predicts, with the other columns as they are, and its 95% interval."
WORDING = "The words that a group uses more than the others within this topic, where chance is unlikely to be why."
DRIFT = "The words whose probability in this topic changes most."


@dataclass(frozen=True)
class Breakdown:
    title: str
    note: str
    chart: Callable[[int], charts.Chart]  # Of a topic.

    @classmethod
    def of_table(
        cls, title: str, note: str, draw: Callable[[pd.DataFrame], charts.Chart], table: pd.DataFrame
    ) -> "Breakdown":
        by_topic = table.groupby("topic")
        return cls(title, note, lambda topic: draw(by_topic.get_group(topic)))


def breakdowns(view: View) -> list[Breakdown]:
    """What the model itself was told of the metadata comes first."""
    found: list[Breakdown] = []
    for find in _of_prevalence, _of_content, _of_drift, _of_columns:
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
        yield Breakdown.of_table(f"Effects ({formula.text})", EFFECTS, charts.effects, effects)
    for column in list(dict.fromkeys(curve.column for curve in _curves(formula)))[:MOST_CURVES]:
        predicted = explore.predicted_shares(view.model, view, formula.text, column, n_points=N_POINTS)
        yield Breakdown.of_table(f"Smooth trend ({column})", CURVE, charts.smooth_trend, predicted)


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
        yield Breakdown(f"Words by {column}", WORDING, lambda topic: charts.wording(usage.table(topic, N_WORDS)))


def _of_drift(view: View) -> Iterator[Breakdown]:
    model = view.model
    if isinstance(model, DynamicTopics) and len(model.periods_) > 1:
        by_period = model.topic_word_by_period_
        yield Breakdown(
            f"Words over time ({model.periods_.name})",
            DRIFT,
            lambda topic: charts.words_over_time(pd.DataFrame(by_period[:, topic], model.periods_, model.vocabulary_)),
        )


def _of_columns(view: View) -> Iterator[Breakdown]:
    """A trend for the best column of times, and profiles for the first few with groups of several documents."""
    firsts = np.unique(view.corpus.source_numbers[view.usable], return_index=True)[1]
    rows = np.flatnonzero(view.usable)[firsts]
    times = time_columns(view.corpus.metadata)
    groupings = [
        name for name, column in view.corpus.metadata.iloc[rows].items() if name not in times and _is_grouping(column)
    ]
    varying = [name for name, column in times.items() if column.iloc[rows].nunique() > 1]
    dated = replace(view, corpus=replace(view.corpus, metadata=pd.DataFrame(times)))
    for name in varying[:1]:
        yield Breakdown.of_table(f"Over time ({name})", MEANS, charts.trend, explore.trends(view.model, dated, name))
    for name in groupings[:MOST_GROUPINGS]:
        yield Breakdown.of_table(f"By {name}", MEANS, charts.groups, explore.profiles(view.model, view, name))


def _is_grouping(column: pd.Series) -> bool:
    n_values = column.astype("str").nunique()
    return bool(1 < n_values <= min(MOST_GROUPS, len(column) / 2) and column.map(pd.api.types.is_scalar).all())
