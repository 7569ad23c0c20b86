"""Each chart as plain Plotly data, which the page and the notebook figures share."""

import html
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TypedDict, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from plotly.colors import hex_to_rgb

from topoi import explore
from topoi.models.base import TopicModel


class Chart(TypedDict):
    data: Sequence[Mapping[str, object]]
    layout: dict[str, object]


INK = "#1f5f8b"
PALE = "#c9d6df"
GRID = "#e8ecef"
QUIET = "#566470"
COLOURS = (INK, "#c8620a", "#2e8b57", "#a23b72", "#7a6a00", "#5aa9d6", "#6b4fbb", "#444444")
MOST_BARS = 32
SIMPLEX_STEPS = 36
MOST_LABELS = 50  # With more topics than this, numbers would cover each other, so they show on hovering.


def label(text: object, width: int = 40) -> str:
    """Plotly reads some tags in its text, so users' text is escaped."""
    plain = " ".join(str(text).split())
    return html.escape(plain if len(plain) <= width else f"{plain[: width - 1]}…", quote=False)


def topic_map(model: TopicModel, names: list[str]) -> Chart:
    points = explore.topic_map(model)
    shares = model.topic_shares_
    biggest = 60 if len(shares) <= MOST_LABELS else 22
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": _rounded(points["x"]),
        "y": _rounded(points["y"]),
        "text": [str(topic) if len(shares) <= MOST_LABELS else "" for topic in range(len(shares))],
        "hovertext": [_hover_text(topic, name) for topic, name in enumerate(names)],
        "hoverinfo": "text",
        "marker": {
            "size": _rounded(6 + biggest * np.sqrt(shares / shares.max()) * 0.85),
            "color": PALE,
            "line": {"color": INK, "width": 1},
        },
    }
    return _chart([trace], 460, xaxis={"visible": False}, yaxis={"visible": False, "scaleanchor": "x"})


def rename_on_map(chart: Chart, topic: int, name: str) -> None:
    """Change a name in a chart from `topic_map`."""
    hover_texts = cast(list[str], chart["data"][0]["hovertext"])
    hover_texts[topic] = _hover_text(topic, name)


def _hover_text(topic: int, name: str) -> str:
    return f"{topic} {label(name)}"


def words(table: pd.DataFrame) -> Chart:
    bars = {"type": "bar", "orientation": "h", "x": _rounded(table["probability"]), "marker": {"color": INK}}
    xaxis = _axis("probability in the topic", tickformat=".1%")
    return _chart([bars | {"y": list(map(label, table["word"]))}], 80 + 22 * len(table), xaxis=xaxis, yaxis=_CATEGORIES)


def trend(table: pd.DataFrame) -> Chart:
    """For one topic's rows of `explore.trends`."""
    line = {"type": "scatter", "mode": "lines+markers", "name": "", "line": {"color": INK}}
    traces = _band(table, _times(table["period"]), line, PALE)
    return _chart(traces, 260, xaxis=_axis(""), yaxis=_axis("mean share", tickformat=".1~%", rangemode="tozero"))


def smooth_trend(table: pd.DataFrame) -> Chart:
    """For one topic's rows of `explore.predicted_shares`: along its first column, a line for each of any second."""
    along, *others = table.columns[2 : table.columns.get_loc("share")]
    known = table.dropna(subset="share")
    traces = []
    for (group, rows), colour in zip(known.groupby(others[0], sort=False) if others else [("", known)], cycle(COLOURS)):
        line = {"type": "scatter", "mode": "lines", "name": label(group), "line": {"color": colour}}
        traces += _band(rows, _times(rows[along]), line, f"rgba{(*hex_to_rgb(colour), 0.2)}")
    yaxis = _axis("predicted share", tickformat=".1~%", rangemode="tozero")
    return _chart(traces, 280, xaxis=_axis(label(along)), yaxis=yaxis, showlegend=bool(others), legend=_LEGEND)


def _band(table: pd.DataFrame, x: list[object], line: Mapping[str, object], fill: str) -> list[dict[str, object]]:
    """A line of shares over its intervals."""
    edge = {"type": "scatter", "x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip", "showlegend": False}
    low, high = (_rounded(table[end].fillna(table["share"]).clip(upper=1)) for end in ("low", "high"))
    return [
        edge | {"y": low},
        edge | {"y": high, "fill": "tonexty", "fillcolor": fill},
        {**line, "x": x, "y": _rounded(table["share"])},
    ]


def _times(times: pd.Series | pd.Index) -> list[object]:
    return list(times.astype(str).tolist() if times.dtype.kind == "M" else times.tolist())


def effects(table: pd.DataFrame, by: str = "term", n: int = 20) -> Chart:
    """For rows of `explore.effects`, labelled by a column: the `n` surest, in their order. Hollow if they may be 0."""
    known = table.dropna(subset="estimate")
    shown = known[known["p_value"].rank(method="first", na_option="bottom") <= n]
    above = (shown["high"] - shown["estimate"]).fillna(0)
    below = (shown["estimate"] - shown["low"]).fillna(0)
    is_sure = (shown["low"] > 0) | (shown["high"] < 0)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": _rounded(shown["estimate"]),
        "y": list(range(len(shown))),
        "hoverinfo": "x",
        "error_x": {"array": _rounded(above), "arrayminus": _rounded(below), "color": INK, "width": 0},
        "marker": {
            "color": [INK if sure else "white" for sure in is_sure],
            "size": 9,
            "line": {"color": INK, "width": 2},
        },
    }
    title = "difference in share" + (f" (the {n} surest of {len(known):,})" if len(known) > n else "")
    reach = 1.1 * np.max([*(shown["estimate"] + above), *(below - shown["estimate"]), 1e-12])
    xaxis = _axis(title, tickformat=".2~p", range=_rounded([-reach, reach]), zeroline=True, zerolinecolor=QUIET)
    return _chart([dots], 80 + 24 * len(shown), xaxis=xaxis, yaxis=_rows(shown[by]))


def wording(table: pd.DataFrame) -> Chart:
    """For `explore.wording`: two groups' words face each other, and those of more follow each other."""
    if table.empty:
        text = {"text": "No word differs surely.", "showarrow": False, "xref": "paper", "yref": "paper"}
        return _chart([{"type": "bar"}], 60, xaxis={"visible": False}, yaxis={"visible": False}, annotations=[text])
    surest = table.groupby("group")["p_value"].min().nsmallest(len(COLOURS)).index
    n_each = MOST_BARS // len(surest) if len(surest) > 2 else len(table)
    shown = table[table["group"].isin(surest)].groupby("group").head(n_each)
    shown = shown.sort_values(["group", "ratio"], ascending=[True, False], ignore_index=True)
    signs = [-1, 1] if len(surest) == 2 else [1] * len(surest)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(str(group).removesuffix(" 00:00:00")),
            "x": _rounded(sign * np.log2(rows["ratio"])),
            "y": rows.index.tolist(),
            "hovertext": [f"{ratio:.1f} times as often" for ratio in rows["ratio"]],
            "hoverinfo": "text",
            "marker": {"color": colour},
        }
        for (group, rows), sign, colour in zip(shown.groupby("group"), signs, COLOURS, strict=False)
    ]
    doublings = range(-12, 13)
    ticks = {"tickvals": list(doublings), "ticktext": [str(2 ** abs(doubling)) for doubling in doublings]}
    xaxis = _axis("times as often as elsewhere", **ticks)
    layout = {"showlegend": True, "legend": _LEGEND, "barmode": "overlay"}
    return _chart(bars, 110 + 20 * len(shown), xaxis=xaxis, yaxis=_rows(shown["word"]), **layout)


def words_over_time(probabilities: pd.DataFrame, n: int = 6) -> Chart:
    """For periods x words: the `n` that change most."""
    moving = (probabilities.max() - probabilities.min()).nlargest(n).index
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": label(word),
            "x": _times(probabilities.index),
            "y": _rounded(probabilities[word]),
            "line": {"color": colour},
        }
        for word, colour in zip(moving, cycle(COLOURS))
    ]
    yaxis = _axis("probability in the topic", tickformat=".2~%", rangemode="tozero")
    return _chart(lines, 320, xaxis=_axis("start of the period"), yaxis=yaxis, showlegend=True, legend=_LEGEND)


def groups(table: pd.DataFrame, n: int = 12) -> Chart:
    """For one topic's rows of `explore.profiles`: the `n` groups that have most of it."""
    top = table.nlargest(n, "share")
    above = (top["high"].clip(upper=1) - top["share"]).fillna(0)
    below = (top["share"] - top["low"]).fillna(0)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "",
        "x": _rounded(top["share"]),
        "y": [f"{label(group, 26)} ({size:,})" for group, size in zip(top["group"], top["n_documents"], strict=True)],
        "error_x": {"array": _rounded(above), "arrayminus": _rounded(below), "color": INK, "width": 0},
        "marker": {"color": INK, "size": 8},
    }
    xaxis = _axis("mean share", tickformat=".1~%", rangemode="tozero")
    return _chart([dots], 80 + 22 * len(top), xaxis=xaxis, yaxis=_CATEGORIES)


def convergence(model: TopicModel) -> Chart:
    line = {
        "type": "scatter",
        "x": list(range(1, model.n_iter_ + 1)),
        "y": model.trace_.tolist(),
        "line": {"color": INK},
        "name": "",
    }
    return _chart([line], 280, xaxis=_axis("pass"), yaxis=_axis("objective"))


def choice(table: pd.DataFrame, n_topics: int, measure: str) -> Chart:
    line = {
        "type": "scatter",
        "x": table["n_topics"].tolist(),
        "y": _rounded(table[measure]),
        "line": {"color": INK},
        "name": "",
    }
    mark = {"type": "line", "x0": n_topics, "x1": n_topics, "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot"}}
    return _chart([line], 240, xaxis=_axis("topics"), yaxis=_axis(measure), shapes=[mark])


def simplex(shares: np.ndarray, names: list[str], colours: np.ndarray | None = None) -> Chart:
    """Points in the triangle of three topics: documents or, with `colours`, a density."""
    marker = {"size": 6, "opacity": 0.55, "color": INK}
    if colours is not None:
        marker = {
            "size": 9,
            "symbol": "hexagon",
            "color": _rounded(colours),
            "colorscale": [[0, "#f4f7f9"], [1, "#0b3049"]],
        }
    corners = {corner: _rounded(column) for corner, column in zip("abc", shares.T, strict=True)}
    axes = {
        f"{corner}axis": {"title": {"text": label(name)}, "showticklabels": False, "ticks": "", "gridcolor": GRID}
        for corner, name in zip("abc", names, strict=True)
    }
    trace = {"type": "scatterternary", "mode": "markers", "marker": marker, "cliponaxis": False, "hoverinfo": "none"}
    return _chart([trace | corners], 360, ternary=axes, margin={"l": 45, "r": 45, "t": 45, "b": 45})


def simplex_grid() -> np.ndarray:
    first, second = np.triu_indices(SIMPLEX_STEPS)
    return (np.column_stack([first, second - first, SIMPLEX_STEPS - 1 - second]) + 1 / 3) / SIMPLEX_STEPS


_CATEGORIES = {
    "type": "category",
    "autorange": "reversed",
    "automargin": True,
    "dtick": 1,
    "gridcolor": GRID,
    "fixedrange": True,
}


_LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "traceorder": "normal",
    "itemclick": False,
    "itemdoubleclick": False,
}


def _rows(labels: pd.Series) -> dict[str, object]:
    """An axis of numbered rows, since labels may repeat, at least once they are cut short."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(label, labels))}
    return _axis("", range=[len(labels) - 0.5, -0.5], **ticks)


def _axis(title: str, **settings: object) -> dict[str, object]:
    return {
        "title": {"text": title},
        "automargin": True,
        "gridcolor": GRID,
        "zeroline": False,
        "fixedrange": True,
        **settings,
    }


def _chart(traces: Sequence[Mapping[str, object]], height: int, **layout: object) -> Chart:
    shared = {
        "height": height,
        "showlegend": False,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "plot_bgcolor": "white",
    }
    return {
        "data": traces,
        "layout": shared | {"font": {"family": "system-ui, sans-serif"}, "dragmode": False} | layout,
    }


def _rounded(values: ArrayLike) -> list[float]:
    return [float(f"{value:.4g}") for value in np.nan_to_num(np.asarray(values, float))]
