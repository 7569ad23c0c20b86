"""Topics by metadata: groups, time, and differences with intervals.

The unit is always the source document. Its passages are not independent, so they are rolled up first.
"""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.explore.levels import LevelName
from topoi.explore.regression.adjustment import adjusted_formula, lack_overlap
from topoi.explore.regression.observations import LEVEL, Observations, warn_of_missing
from topoi.explore.regression.reference_grid import ReferenceGrid, spelled
from topoi.explore.regression.share_regression import ShareRegression
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.metadata.calendar_periods import cut
from topoi.metadata.column_types import is_quantity, values_of
from topoi.metadata.formulas.variables import FactorVariable, Variable
from topoi.metrics.ranking import as_distributions, largest
from topoi.models.base import TopicModel
from topoi.statistics.least_squares import LeastSquares

_CONFOUNDED = (
    "The effect of {!r} cannot be told apart. It needs more values, groups that overlap in what is held fixed, or less "
    "held fixed."
)
_NO_OVERLAP = "no difference, since the groups do not overlap in what is held fixed"


def profiles(
    model: TopicModel, documents: AnyDocuments | ScoredCorpus, by: str, *, level: LevelName = "topic"
) -> pd.DataFrame:
    """Give each group's mean share of each topic.

    Each document counts once, however long it is. Documents with no words or no group are left out. To test whether
    groups differ, use `differences`.

    Args:
        model: A fitted model.
        documents: A `Corpus` or a data frame, with the column `by`.
        by: The column of groups.
        level: "topic", or "theme" for the summed shares of each theme's topics. The column `topic` is then `theme`.

    Returns:
        A row for each `group` and `topic`, with the topic's `name`, its mean `share`, `low` and `high` for the 95%
        interval of that mean, and the group's `n_documents`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.profiles(model, corpus, "shop")
        >>> table[table["topic"] == delivery].sort_values("share")[["group", "n_documents"]].to_numpy().tolist()
        [['south', 68], ['north', 52]]
    """
    observed = Observations.of(ScoredCorpus.of(model, documents), [by], level=level, is_unshrunk=False)
    groups = observed.metadata[by].rename("group")
    if groups.dtype == object:  # A list is a group of its own.
        groups = groups.map(lambda cell: cell if pd.api.types.is_scalar(cell) else "; ".join(values_of(cell)))
    return _means(observed, groups)


def similar_groups(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    by: str,
    group: Hashable,
    n: int = 10,
    *,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Find the groups whose mean shares of the topics are most like those of one group.

    Args:
        model, documents, by, level: As for `profiles`.
        group: The group to compare the others with.
        n: The most groups to list.

    Returns:
        A row for each other `group`, the most similar first. `similarity` is from 0 to 1: the cosine of the square
        roots of the two groups' mean shares.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.similar_groups(model, corpus, "author", "customer 1", n=3)
        >>> sorted(table["group"])
        ['customer 2', 'customer 3', 'customer 4']
    """
    means = profiles(model, documents, by, level=level).pivot(index="group", columns=level, values="share")
    top, similarities = most_similar(means, by, group, n)
    return pd.DataFrame({"group": means.index[top], "similarity": similarities[top]})


def most_similar(shares: pd.DataFrame, by: str, name: Hashable, n: int) -> tuple[list[int], np.ndarray]:
    """The `n` other rows that are most like the one of this name, and the similarity of every row to it."""
    names = list(map(str, shares.index))
    kind = shares.index.name
    checks.require(str(name) in names, f"{by!r} has no {kind} {name!r}. Its {kind}s look like {names[0]!r}.")
    own = names.index(str(name))
    roots = np.sqrt(as_distributions(shares.to_numpy()))
    similarities = roots @ roots[own]
    top = [other for other in largest(similarities, checks.whole_number("n", n, 1) + 1) if other != own][:n]
    return top, similarities


def trends(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    time: str,
    n_periods: int = 25,
    *,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Give each topic's mean share in each period of time.

    Periods are round, such as months, quarters or decades. Documents count as in `profiles`.

    Args:
        model: A fitted model.
        documents: A `Corpus` or a data frame, with the column `time`.
        time: A column of dates, years or other numbers.
        n_periods: About how many periods to make at most.
        level: "topic", or "theme" for the summed shares of each theme's topics. The column `topic` is then `theme`.

    Returns:
        A row for each `period`, given by its start, and each `topic`. It has the topic's `name`, its mean `share`,
        `low` and `high` for the 95% interval of that mean, and the period's `n_documents`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> battery = model.predict(["The battery drains."])[0]
        >>> table = explore.trends(model, corpus, "date", n_periods=4)
        >>> table[table["topic"] == battery].set_index("period")["share"].idxmax()
        Timestamp('2024-10-01 00:00:00')
    """
    observed = Observations.of(ScoredCorpus.of(model, documents), [time], level=level, is_unshrunk=False)
    times = observed.metadata[time]
    n_periods = checks.whole_number("n_periods", n_periods, 1)
    checks.require(is_quantity(times), f"{time!r} must hold years, numbers or dates such as 2024-12-31.")
    return _means(observed, cut(times, n_periods).starts.rename("period"))


def differences(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    by: str,
    *,
    holding: str | Sequence[str] = (),
    cluster: str | None = None,
    baseline: Hashable = None,
    level: LevelName = "topic",
) -> pd.DataFrame:
    """Test how each topic's share differs between groups, or along a column of numbers or dates.

    It is the regression of `effects`, with a formula that is written for you. The estimates are not shrunk by the
    model's prior, so they can be larger than the gap between two `profiles`. What the data cannot tell is NaN, such as
    the p-value of a group with one document.

    Args:
        model: A fitted model.
        documents: A `Corpus` or a data frame, with the columns that are named here.
        by: A column of groups, each of which is compared with the baseline. For numbers or dates, the difference is
            along a smooth curve, from their 10th to their 90th percentile.
        holding: A column or columns to hold fixed. Numbers and dates are held as smooth curves.
        cluster: A column, such as the author, whose documents are not independent of each other.
        baseline: The group to compare the others with, by default the largest. Giving one makes numbers into groups.
        level: "topic", or "theme" for the summed shares of each theme's topics. The column `topic` is then `theme`.

    Returns:
        A row for each `topic` and `comparison`, with the topic's `name`, the `difference` in share, `low` and `high`
        for its 95% interval, and a `p_value`. `q_value` is the false discovery rate over the whole table.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.differences(model, corpus, "shop", holding="rating")
        >>> table[(table["topic"] == delivery) & (table["low"] > 0)]["comparison"].tolist()
        ['north vs south']
    """
    held = [holding] if isinstance(holding, str) else list(holding)
    observed = Observations.of(ScoredCorpus.of(model, documents), [by, *held], cluster, level=level)
    checks.require(by not in held, _CONFOUNDED.format(by))
    formula = adjusted_formula(observed, by, held, baseline)
    values = ReferenceGrid(formula, observed.metadata).ends_of(by)
    checks.require(len(values) > 1, _CONFOUNDED.format(by))
    regression = ShareRegression(observed, formula)
    estimates = regression.differences([{}], by, values)
    estimates.values[lack_overlap(formula, observed.metadata)] = np.nan
    columns = regression.tested(estimates)
    checks.require(not np.isnan(columns["estimate"]).all(), _CONFOUNDED.format(by))
    names = _comparisons(formula.variables[0], values)
    warn_of_missing(names, columns["estimate"], columns["p_value"], _NO_OVERLAP)
    return observed.table(pd.DataFrame({"comparison": names}), columns).rename(columns={"estimate": "difference"})


def _comparisons(compared: Variable, values: list[Hashable]) -> list[str]:
    """The ends of a curve have no time of day, unless they would then look equal."""
    if isinstance(compared, FactorVariable):
        return [f"{level} vs {values[0]}" for level in values[1:]]
    in_full = list(map(spelled, values))
    brief = [label.partition(" ")[0] for label in in_full]
    first, last = in_full if brief[0] == brief[1] else brief
    return [f"{compared.column} from {first} to {last}"]


def _means(observed: Observations, groups: pd.Series) -> pd.DataFrame:
    """The table of `profiles`, with a row for each group and topic."""
    codes, names = pd.factorize(groups, sort=True)
    fit = LeastSquares(observed.shares, codes, np.empty((len(codes), 0)), observed.clusters)
    estimates = fit.estimates(sparse.eye_array(len(names)), least_degrees=1)  # Two documents give an interval.
    low, high = np.clip(estimates.interval(LEVEL), *observed.bounds)
    sizes = np.broadcast_to(np.bincount(codes)[:, None], low.shape)
    columns = {"share": estimates.values, "low": low, "high": high, "n_documents": sizes}
    table = observed.table(pd.DataFrame({groups.name: names}), columns)
    by_group = np.arange(len(table)).reshape(-1, len(names)).T.ravel()
    return table.iloc[by_group][[groups.name, observed.level.unit, "name", *columns]].reset_index(drop=True)
