"""One formula for all topics: its coefficients, the shares that it predicts, and contrasts between those."""

import logging
from collections.abc import Hashable, Sequence

import pandas as pd

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import model_id
from topoi.evaluation.stability import Stability
from topoi.explore.levels import Level, LevelName
from topoi.explore.regression.observations import Observations, warn_of_missing
from topoi.explore.regression.reference_grid import ReferenceGrid, Varied, label_of, spelled
from topoi.explore.regression.share_regression import ShareRegression
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.metadata.formulas.design_matrix import Formula
from topoi.metadata.formulas.syntax import columns_in
from topoi.models.base import TopicModel

logger = logging.getLogger(__name__)

MOST_TERMS = 1000
LEAST_STABILITY = 0.6  # The share of other runs that must find a topic.
NO_ESTIMATE = "no estimate, since the documents cannot tell it from the other terms"


def effects(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    formula: str,
    *,
    cluster: str | None = None,
    weights: str | None = None,
    stability: Stability | None = None,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Regress each topic's share on metadata, and test the coefficients.

    The regression is linear, so an estimate of 0.05 is five percentage points. The estimates are not shrunk by the
    model's prior. The intervals are robust, and include the uncertainty of each document's shares, but not that of the
    topics. Documents with no words or a missing value are left out. What the data cannot tell is NaN.

    Args:
        model: A fitted model. It need not have been fitted with the metadata.
        documents: A `Corpus` or a data frame, with the formula's columns.
        formula: As in R, such as `"~ treatment * party + s(day)"`, where `s` makes a smooth curve.
        cluster: A column, such as the author, whose documents are not independent of each other.
        weights: A column of weights, such as a survey's. Their scale does not matter.
        stability: The result of `topoi.stability` for this model. It adds the column `unstable`, which is true for
            the topics that under 60% of the other fits find. A theme takes the mean of its topics, by their shares.
        level: "topic", or "theme" for the summed shares of each theme's topics. The column `topic` is then `theme`.

    Returns:
        A row for each `topic` and `term`, with the topic's `name`, the `estimate`, `low` and `high` for its 95%
        interval, and a `p_value`. `q_value` is the false discovery rate over the whole table. The intercept is not
        tested. A group, such as "shop[south]", is compared with the first in sorted order.

    References:
        Bell and McCaffrey (2002). Bias reduction in standard errors for linear regression with multi-stage samples.
        Survey Methodology 28.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.effects(model, corpus, "~ shop + rating")
        >>> table[(table["topic"] == delivery) & (table["q_value"] < 0.05)]["term"].tolist()
        ['shop[south]']
    """
    regression = _regression(model, documents, formula, cluster, weights, level)
    terms = regression.formula.terms
    columns = regression.coefficients()
    warn_of_missing(terms, columns["estimate"], columns["low"], NO_ESTIMATE)
    return _marked(regression.observed.table(pd.DataFrame({"term": terms}), columns), model, stability, level)


def predicted_shares(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    formula: str,
    over: Varied | None = None,
    *,
    cluster: str | None = None,
    weights: str | None = None,
    n_points: int = 50,
    stability: Stability | None = None,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Predict each topic's share as some columns of a formula vary.

    Every document is given the same values in those columns, and keeps its own in the others. The predictions are then
    averaged. This is the way to read a curve or an interaction, whose coefficients mean little one by one.

    Args:
        model, documents, formula: As for `effects`.
        over: The column or columns to vary, by default the formula's first, or a dict of the values to give each.
            A column of groups takes each of its values. The first column of numbers or dates takes `n_points` even
            steps, and any other takes its 10th, 50th and 90th percentile.
        cluster, weights, stability, level: As for `effects`.
        n_points: The number of those steps. A column with no more values than this takes its own.

    Returns:
        A row for each `topic` and each combination of values. It has the topic's `name`, the varied columns, the
        predicted `share`, and `low` and `high` for its 95% interval.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> battery = model.predict(["The battery drains."])[0]
        >>> table = explore.predicted_shares(model, corpus, "~ shop + date", {"date": ["2024-02-01", "2024-11-01"]})
        >>> february, november = table[table["topic"] == battery]["share"]
        >>> november > february
        True
    """
    regression = _regression(model, documents, formula, cluster, weights, level)
    over = regression.formula.columns[:1] if over is None else over
    reference = ReferenceGrid(regression.formula, regression.observed.metadata)
    points = reference.points(over, checks.whole_number("n_points", n_points, 2))
    columns = regression.predictions(points)
    warn_of_missing(list(map(label_of, points)), columns["share"], columns["low"], NO_ESTIMATE)
    return _marked(regression.observed.table(pd.DataFrame(points), columns), model, stability, level)


def contrasts(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    formula: str,
    by: str,
    *,
    values: Sequence[Hashable] | None = None,
    within: Varied = (),
    cluster: str | None = None,
    weights: str | None = None,
    stability: Stability | None = None,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Compare the shares that a formula predicts for different values of one column, with tests.

    Args:
        model, documents, formula: As for `effects`.
        by: The column of the formula whose values are compared.
        values: The baseline, and then the values to compare with it. By default they are all the groups, or the 10th
            and the 90th percentile of numbers or dates.
        within: Other columns of the formula, or a dict of their values, at each of which to compare. Numbers and
            dates take their 10th, 50th and 90th percentile.
        cluster, weights, stability, level: As for `effects`.

    Returns:
        A row for each `topic`, each combination of the values of `within`, and each `comparison`. It has the topic's
        `name`, the columns of `within`, the `estimate` of the difference in share, `low` and `high` for its 95%
        interval, and a `p_value`. `q_value` is the false discovery rate over the whole table.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.contrasts(model, corpus, "~ shop * rating", "shop", within={"rating": [2, 4]})
        >>> table[(table["topic"] == delivery) & (table["high"] < 0)][["rating", "comparison"]].to_numpy().tolist()
        [[2, 'south vs north'], [4, 'south vs north']]
    """
    regression = _regression(model, documents, formula, cluster, weights, level)
    reference = ReferenceGrid(regression.formula, regression.observed.metadata)
    by = reference.column(by)
    compared = reference.checked(by, values) if values is not None else reference.ends_of(by)
    checks.require(len(compared) > 1, f"A contrast needs two or more values of {by!r}.")
    points = reference.points(within, n_points=None)
    checks.require(by not in points[0], f"{by!r} cannot be compared within itself. Name another column.")
    names = [f"{spelled(value)} vs {spelled(compared[0])}" for value in compared[1:]]
    labels = pd.DataFrame([{**point, "comparison": name} for point in points for name in names])
    columns = regression.tested(regression.differences(points, by, compared))
    warn_of_missing(names * len(points), columns["estimate"], columns["p_value"], NO_ESTIMATE)
    return _marked(regression.observed.table(labels, columns), model, stability, level)


def _regression(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    text: str,
    cluster: str | None,
    weights: str | None,
    level: LevelName,
) -> ShareRegression:
    scored = ScoredCorpus.of(model, documents)
    observed = Observations.of(scored, columns_in(text, scored.corpus.metadata), cluster, weights, level=level)
    formula = Formula.learned(text, observed.metadata)
    checks.require(
        len(formula.terms) <= min(MOST_TERMS, len(observed.shares)),
        f"The formula has {len(formula.terms):,} terms for {len(observed.shares):,} documents. It can have no more "
        f"than there are documents, nor over {MOST_TERMS:,}. Merge rare groups, or give that column as cluster.",
    )
    for column in formula.columns:
        if observed.metadata[column].astype(str).nunique() == 1:
            logger.warning("%r has only one value, so it has no effect to estimate. Leave it out.", column)
    return ShareRegression(observed, formula)


def _marked(table: pd.DataFrame, model: TopicModel, stability: Stability | None, level: LevelName) -> pd.DataFrame:
    if stability is None:
        return table
    checks.require(
        isinstance(stability, Stability) and stability.model_id == model_id(model),
        "stability must be the result of topoi.stability for this model.",
    )
    found = Level.of(model, level).means(stability.topics["stability"].to_numpy())
    return table.assign(unstable=found[table[level]] < LEAST_STABILITY)
