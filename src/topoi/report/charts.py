"""Each chart as plain Plotly data, which the page and the notebook figures share."""

import html
from collections.abc import Mapping, Sequence
from typing import TypedDict, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from topoi import explore
from topoi.models.base import TopicModel


class Chart(TypedDict):
    data: Sequence[Mapping[str, object]]
    layout: dict[str, object]


INK = "#1f5f8b"
PALE = "#c9d6df"
GRID = "#e8ecef"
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
    periods = table["period"].astype(str).tolist() if table["period"].dtype.kind == "M" else table["period"].tolist()
    edge = {"type": "scatter", "x": periods, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    low, high = (_rounded(table[end].fillna(table["share"]).clip(upper=1)) for end in ("low", "high"))
    line = {
        "type": "scatter",
        "x": periods,
        "y": _rounded(table["share"]),
        "mode": "lines+markers",
        "name": "",
        "line": {"color": INK},
    }
    traces = [edge | {"y": low}, edge | {"y": high, "fill": "tonexty", "fillcolor": PALE}, line]
    return _chart(traces, 260, xaxis=_axis(""), yaxis=_axis("mean share", tickformat=".1~%", rangemode="tozero"))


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
