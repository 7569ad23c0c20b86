"""What each chart shows and says, as plain data. The page draws it, and so does Plotly for notebooks."""

from typing import Literal, NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from topoi.metadata.facets import as_text
from topoi.models.base import TopicModel
from topoi.models.priors import Dirichlet

MOST_SERIES = 8
MOST_BARS = 32
N_GROUPS = 12
N_PRIORS = 30
SIMPLEX_STEPS = 36
MEASURES = {
    "modularity": ("Modularity", "How clearly so many clusters of documents are apart. Higher is better."),
    "perplexity": ("Perplexity", "Of held-out words. Lower is better."),
    "npmi": ("Coherence (NPMI)", "Higher is better."),
    "stability": ("Stability", "The share of topics that another seed finds. Higher is better."),
}

Kind = Literal["lines", "dots", "bars"]  # Dots and bars have a row for each point.
Scale = Literal["share", "difference", "doublings", "number"]


class Series(TypedDict):
    name: str
    labels: list[str]  # Of its points.
    values: list[float]
    at: NotRequired[list[float]]  # Along a line. Dates are in milliseconds from 1970.
    low: NotRequired[list[float]]
    high: NotRequired[list[float]]
    sizes: NotRequired[list[int]]  # The documents behind each point.


class Chart(TypedDict):
    kind: Kind
    title: str
    note: str
    measure: str
    scale: Scale
    series: list[Series]
    along: NotRequired[str]
    has_dates: NotRequired[bool]
    has_topics: NotRequired[bool]  # As its labels, by number. The page has their latest names.
    mark: NotRequired[float]  # A place along the lines.
    column: NotRequired[str]  # The facet whose labels the points have.


def words(table: pd.DataFrame) -> Chart:
    series: Series = {"name": "", "labels": table["word"].tolist(), "values": rounded(table["probability"])}
    return _chart("bars", "Words", "", "probability in the topic", "share", [series])


def trend(table: pd.DataFrame, time: str, unit: str = "") -> Chart:
    """For one topic's rows of `explore.trends`, whose `label`, if any, names each period."""
    series = _line(table, "period", "")
    series["sizes"] = table["n_documents"].tolist()
    if "label" in table:
        series["labels"] = table["label"].tolist()
    title = f"Over time ({time}, by {unit})" if unit else f"Over time ({time})"
    note = "The mean share of whole documents, with its 95% interval."
    chart = _chart("lines", title, note, "mean share", "share", [series])
    return _along(chart, time, table["period"])


def groups(table: pd.DataFrame, by: str) -> Chart:
    """For one topic's rows of `explore.profiles`: the groups that have most of it."""
    top = table.iloc[np.argsort(-table["share"].to_numpy(), kind="stable")[:N_GROUPS]]
    series = _with_intervals(top, "share", as_text(top["group"]).tolist())
    series["sizes"] = top["n_documents"].tolist()
    title = _of_the_top(f"By {by}", len(top), len(table))
    note = "The mean share of whole documents, with its 95% interval. Their number is in brackets."
    return _chart("dots", title, note, "mean share", "share", [series])


def smooth_trend(table: pd.DataFrame) -> Chart:
    """For one topic's rows of `explore.predicted_shares`: along its first column, a line for each of any second."""
    along, *others = table.columns[2 : table.columns.get_loc("share")]
    known = table.dropna(subset="share")
    by_group = known.groupby(others[0], sort=False) if others else [("", known)]
    lines = [_line(rows, along, str(group)) for group, rows in by_group]
    note = "The share that the formula predicts, with the other columns as they are, and its 95% interval."
    chart = _chart("lines", f"Smooth trend ({along})", note, "predicted share", "share", lines)
    return _along(chart, along, table[along])


def effects(table: pd.DataFrame, of: str, by: str = "term", n: int = 20) -> Chart:
    """For rows of `explore.effects`, labelled by a column: the `n` surest, in their order."""
    known = table.dropna(subset="estimate")
    shown = known[known["p_value"].rank(method="first", na_option="bottom") <= n]
    title = f"Effects ({of})" + (f": the {n} surest of {len(known):,}" if len(known) > n else "")
    note = "With 95% intervals; a hollow dot may be zero. Groups are against the baseline, numbers by the unit."
    series = _with_intervals(shown, "estimate", shown[by].tolist())
    return _chart("dots", title, note, "difference in share", "difference", [series])


def wording(table: pd.DataFrame, by: str) -> Chart:
    """For `explore.wording`: two groups' words face each other, and those of more follow each other."""
    surest = table.sort_values("p_value", kind="stable")["group"].unique()[:MOST_SERIES]
    n_each = MOST_BARS // len(surest) if len(surest) > 2 else len(table)
    shown = table[table["group"].isin(surest)].groupby("group").head(n_each)
    shown = shown.sort_values(["group", "ratio"], ascending=[True, False])
    signs = [-1, 1] if len(surest) == 2 else [1] * len(surest)
    bars: list[Series] = [
        {
            "name": as_text(rows["group"]).iloc[0],
            "labels": rows["word"].tolist(),
            "values": rounded(sign * np.log2(rows["ratio"])),
        }
        for (_, rows), sign in zip(shown.groupby("group"), signs, strict=True)
    ]
    found = "The words that a group uses more than the others within this topic, where chance is unlikely to be why."
    note = found if bars else "No word differs surely."
    return _chart("bars", f"Words by {by}", note, "times as often as elsewhere", "doublings", bars)


def words_over_time(probabilities: pd.DataFrame, n: int = 6) -> Chart:
    """For periods x words: the `n` that change most."""
    moving = (probabilities.max() - probabilities.min()).nlargest(n).index
    starts = pd.Series(probabilities.index)
    lines = [_line(pd.DataFrame({"at": starts, "share": probabilities[word].array}), "at", word) for word in moving]
    note = "The words whose probability in this topic changes most."
    chart = _chart("lines", f"Words over time ({starts.name})", note, "probability in the topic", "share", lines)
    return _along(chart, "start of the period", starts)


def convergence(model: TopicModel) -> Chart:
    series = _line(pd.DataFrame({"pass": np.arange(model.n_iter_) + 1, "share": model.trace_}), "pass", "")
    series["values"] = model.trace_.tolist()  # It moves in its last digits.
    note = "Higher is better. A fit has converged when it levels off."
    chart = _chart("lines", "Convergence", note, "objective", "number", [series])
    chart["along"] = "pass"
    return chart


def choice(table: pd.DataFrame, n_topics: int, measure: str) -> Chart:
    title, note = MEASURES[measure]
    series = _line(table.rename(columns={measure: "share"}), "n_topics", "")
    chart = _chart("lines", title, f"{note} The dotted line is the choice.", measure, "number", [series])
    chart.update({"along": "topics", "mark": n_topics})
    return chart


def prior(found: Dirichlet) -> Chart:
    top = np.argsort(-found.alpha, kind="stable")[:N_PRIORS]
    series: Series = {"name": "", "labels": list(map(str, top)), "values": rounded(found.alpha[top])}
    title = _of_the_top("The prior on shares", len(top), len(found.alpha))
    note = "As the fit left it. Each document starts with so many words of a topic; under 1, most lack it."
    chart = _chart("bars", title, note, "alpha", "number", [series])
    chart["has_topics"] = True
    return chart


def simplex_grid() -> np.ndarray:
    first, second = np.triu_indices(SIMPLEX_STEPS)
    return (np.column_stack([first, second - first, SIMPLEX_STEPS - 1 - second]) + 1 / 3) / SIMPLEX_STEPS


def rounded(values: ArrayLike) -> list[float]:
    return [float(f"{value:.4g}") for value in np.nan_to_num(np.asarray(values, float)).tolist()]


def _chart(kind: Kind, title: str, note: str, measure: str, scale: Scale, series: list[Series]) -> Chart:
    return {"kind": kind, "title": title, "note": note, "measure": measure, "scale": scale, "series": series}


def _of_the_top(title: str, n_shown: int, n_all: int) -> str:
    return f"{title}: the top {n_shown} of {n_all:,}" if n_shown < n_all else title


def _along(chart: Chart, name: str, places: pd.Series) -> Chart:
    chart.update({"along": name, "has_dates": places.dtype.kind == "M"})
    return chart


def _line(table: pd.DataFrame, along: str, name: str) -> Series:
    places = table[along]
    series = _with_intervals(table, "share", as_text(places).tolist())
    if places.dtype.kind == "M":
        places = places.dt.tz_localize(None).dt.as_unit("ms").astype("int64")
    series.update({"name": name, "at": places.tolist()})
    return series


def _with_intervals(table: pd.DataFrame, value: str, labels: list[str]) -> Series:
    """An interval that is not known has no width."""
    values = table[value].to_numpy(float)
    series: Series = {"name": "", "labels": labels, "values": rounded(values)}
    if "low" in table:
        low, high = table["low"].to_numpy(float), table["high"].to_numpy(float)
        series["low"] = rounded(np.where(np.isnan(low), values, low))
        series["high"] = rounded(np.where(np.isnan(high), values, high))
    return series
