"""Charts as Plotly figures."""

import html
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from topoi import checks
from topoi.report.charts import Chart, Series, rounded

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Trace = dict[str, object]

INK = "#1f5f8b"
PALE = "#c9d6df"
GRID = "#e8ecef"
COLOURS = (INK, "#c8620a", "#2e8b57", "#a23b72", "#7a6a00", "#5aa9d6", "#6b4fbb", "#444444")
MOST_LABELS = 50  # With more topics than this, numbers would cover each other, so they show on hovering.
DOUBLINGS = range(-12, 13)
SCALES: dict[str, dict[str, object]] = {
    "share": {"tickformat": ".2~%", "rangemode": "tozero"},
    "difference": {"tickformat": ".2~p", "rangemode": "tozero", "zeroline": True, "zerolinecolor": COLOURS[-1]},
    "doublings": {"tickvals": list(DOUBLINGS), "ticktext": [str(2 ** abs(doubling)) for doubling in DOUBLINGS]},
    "number": {},
}


def figure(chart: Chart) -> "Figure":
    coloured = list(zip(chart["series"], cycle(COLOURS)))
    measure = _axis(chart["measure"], **SCALES[chart["scale"]])
    layout = {"title": {"text": _label(chart["title"], 80)}, "showlegend": len(coloured) > 1}
    if chart["kind"] == "lines":
        traces = [trace for series, colour in coloured for trace in _line(series, colour, chart)]
        marks = [_mark(chart["mark"])] if "mark" in chart else []
        return _figure(traces, 320, xaxis=_axis(chart["along"]), yaxis=measure, shapes=marks, **layout)
    labels = [label for series in chart["series"] for label in _row_labels(series)]
    # Labels may repeat, at least once they are cut short. Rows are then numbered.
    are_distinct = len(coloured) == 1 and len(set(labels)) == len(labels)
    rows = iter(labels if are_distinct else range(len(labels)))
    draw = _bars if chart["kind"] == "bars" else _dots
    traces = [draw(series, colour) | {"y": [next(rows) for _ in series["labels"]]} for series, colour in coloured]
    yaxis = _axis("", type="category", autorange="reversed", dtick=1)
    if not are_distinct:
        yaxis = _axis("", range=[len(labels) - 0.5, -0.5], tickvals=list(range(len(labels))), ticktext=labels)
    return _figure(traces, 130 + 22 * len(labels), xaxis=measure, yaxis=yaxis, barmode="overlay", **layout)


def topic_map(points: pd.DataFrame, shares: np.ndarray, names: list[str]) -> "Figure":
    is_sparse = len(shares) <= MOST_LABELS
    sizes = 6 + (50 if is_sparse else 19) * np.sqrt(shares / shares.max())
    trace: Trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": rounded(points["x"]),
        "y": rounded(points["y"]),
        "text": [str(topic) if is_sparse else "" for topic in range(len(shares))],
        "hovertext": [f"{topic} {_label(name)}" for topic, name in enumerate(names)],
        "hoverinfo": "text",
        "marker": {"size": rounded(sizes), "color": PALE, "line": {"color": INK, "width": 1}},
    }
    return _figure([trace], 460, xaxis={"visible": False}, yaxis={"visible": False, "scaleanchor": "x"})


def simplex(shares: np.ndarray, names: list[str], colours: np.ndarray | None = None) -> "Figure":
    """Points in the triangle of three topics: documents or, with `colours`, a density."""
    marker = {"size": 6, "opacity": 0.55, "color": INK}
    if colours is not None:
        scale = [[0, "#f4f7f9"], [1, "#0b3049"]]
        marker = {"size": 9, "symbol": "hexagon", "color": rounded(colours), "colorscale": scale}
    corners = {corner: rounded(column) for corner, column in zip("abc", shares.T, strict=True)}
    axes = {
        f"{corner}axis": {"title": {"text": _label(name, 24)}, "showticklabels": False, "ticks": "", "gridcolor": GRID}
        for corner, name in zip("abc", names, strict=True)
    }
    trace = {"type": "scatterternary", "mode": "markers", "marker": marker, "cliponaxis": False, "hoverinfo": "none"}
    return _figure([trace | corners], 360, ternary=axes, margin={"l": 45, "r": 45, "t": 45, "b": 45})


def _line(series: Series, colour: str, chart: Chart) -> list[Trace]:
    x = pd.to_datetime(series["at"], unit="ms").astype(str).tolist() if chart.get("has_dates") else series["at"]
    line: Trace = {"type": "scatter", "name": _label(series["name"]), "x": x, "y": series["values"]}
    line["line"] = {"color": colour}
    if "low" not in series:
        return [line]
    edge: Trace = {"type": "scatter", "x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    edge["showlegend"] = False
    fill = f"rgba{(*bytes.fromhex(colour[1:]), 0.2)}"
    return [edge | {"y": series["low"]}, edge | {"y": series["high"], "fill": "tonexty", "fillcolor": fill}, line]


def _mark(place: float) -> dict[str, object]:
    return {"type": "line", "x0": place, "x1": place, "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot"}}


def _bars(series: Series, colour: str) -> Trace:
    name = _label(series["name"])
    return {"type": "bar", "orientation": "h", "name": name, "x": series["values"], "marker": {"color": colour}}


def _dots(series: Series, colour: str) -> Trace:
    values, low, high = np.array([series["values"], series["low"], series["high"]])
    fills = np.where((low < 0) & (high > 0), "white", colour).tolist()
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "",
        "x": series["values"],
        "error_x": {"array": rounded(high - values), "arrayminus": rounded(values - low), "color": colour, "width": 0},
        "marker": {"color": fills, "size": 9, "line": {"color": colour, "width": 2}},
    }


def _row_labels(series: Series) -> list[str]:
    if "sizes" not in series:
        return list(map(_label, series["labels"]))
    return [f"{_label(label, 26)} ({size:,})" for label, size in zip(series["labels"], series["sizes"], strict=True)]


def _label(text: str, width: int = 40) -> str:
    """Plotly reads some tags in its text, so users' text is escaped."""
    plain = " ".join(text.split())
    return html.escape(plain if len(plain) <= width else f"{plain[: width - 1]}…", quote=False)


def _axis(title: str, **settings: object) -> dict[str, object]:
    return {"title": {"text": _label(title)}, "automargin": True, "gridcolor": GRID, "zeroline": False, **settings}


def _figure(traces: Sequence[Mapping[str, object]], height: int, **layout: object) -> "Figure":
    plotly = checks.extra("plotly.graph_objects", "figures")
    margin = {"l": 10, "r": 10, "t": 40, "b": 10}
    shared = {"height": height, "margin": margin, "plot_bgcolor": "white", "font": {"family": "system-ui, sans-serif"}}
    return plotly.Figure(traces, shared | layout)
