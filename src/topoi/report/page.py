"""report.html: one file that needs no server and no network."""

import json
import warnings
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from topoi import explore
from topoi.explore.groups import is_quantity
from topoi.explore.view import View
from topoi.explore.words import joint_probabilities
from topoi.measures.ranking import largest
from topoi.models.base import TopicModel
from topoi.report import charts
from topoi.report.excerpts import even_sample, excerpts, top_shares
from topoi.selection.scores import quality
from topoi.text.languages import stop_words_of
from topoi.version import __version__
from topoi.writing import write_files

N_WORDS, N_RELATED, N_SEARCHABLE, N_POINTS = 15, 5, 20_000, 4000
MOST_GROUPS, MOST_GROUPINGS, MOST_CHARTS = 200, 3, 2000
MOST_ROWS = 50_000
TIME_NAMES = ("year", "date", "time", "month", "jahr")


def write_report(model: TopicModel, documents: Any, path: str | PathLike[str], *, excerpts: bool = True) -> None:
    """Write the report on a model and its documents. With `excerpts=False` it quotes none of their text."""
    page = render(model, documents, excerpts)
    write_files({Path(path).expanduser(): lambda file: file.write(page)})


def render(model: TopicModel, documents: Any, with_text: bool) -> bytes:
    whole = View.of(model, documents)
    view = _thinned(whole)
    with model.threads(), warnings.catch_warnings(action="ignore"):
        scores = quality(model, view.corpus)
        data = _data(view, scores, with_text)
    assets = resources.files(__package__) / "assets"
    template = jinja2.Environment(autoescape=True).from_string((assets / "report.html").read_text("utf-8"))
    # With no `<` in it, the data cannot end its script element.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = template.render(
        model=model,
        corpus=whole.corpus,
        n_sampled=len(view.corpus) if view is not whole else None,
        with_text=with_text,
        n_excerpts=len({document["id"] for document in data["documents"]}),
        statuses=pd.Series(whole.corpus.statuses).value_counts().drop("ok", errors="ignore").items(),
        means=scores[["npmi", "umass", "c_v", "exclusivity", "diversity"]].mean(),
        settings=_settings(model),
        version=__version__,
        data=Markup(encoded),
        style=Markup((assets / "report.css").read_text("utf-8")),
        scripts=map(Markup, [get_plotlyjs(), (assets / "report.js").read_text("utf-8")]),
    )
    return page.encode(errors="replace")


def _thinned(view: View) -> View:
    """A random sample of the source documents, if there are very many."""
    if len(view.corpus) <= MOST_ROWS:
        return view
    sources = view.corpus.source_numbers
    wanted = np.random.default_rng(0).random(sources.max() + 1) < MOST_ROWS / len(sources)
    wanted[sources[view.usable.argmax()]] = True
    return View(view.model, view.corpus.select(wanted[sources]), view.doc_topic[wanted[sources]])


def _data(view: View, scores: pd.DataFrame, with_text: bool) -> dict[str, Any]:
    model, joint = view.model, joint_probabilities(view.model)
    overall, (documents, typical) = joint.sum(axis=1), excerpts(view, with_text)
    relations = {"similar": explore.topic_similarity(model), "together": explore.topic_correlation(model)}
    breakdowns, corners = _breakdowns(view), ["a", "b", "c"]
    topics = [
        {
            **{name: row[name] for name in ("name", "share", "top_words", "flags", "npmi", "exclusivity")},
            **{name: _related(matrix[topic].to_numpy(), topic) for name, matrix in relations.items()},
            "words": _candidates(view.topic_word[topic], overall, model.vocabulary_),
            "typical": typical[topic],
            "charts": [[title, draw(table.get_group(topic))] for title, draw, table in breakdowns],
        }
        for topic, row in enumerate(scores.to_dict("records"))
    ]
    choice = getattr(model, "choice_", None)
    measures = ["perplexity", "npmi", "stability"] if choice else []
    return {
        "topics": topics,
        "documents": documents,
        "vocabulary": [
            [model.vocabulary_[w], top_shares(joint[w] / overall[w], 4)] for w in largest(overall, N_SEARCHABLE)
        ],
        "points": [top_shares(view.shares[row]) for row in even_sample(view, N_POINTS)],
        "prior": {
            name: getattr(model, f"{name}_").round(6).tolist()
            for name in ("alpha", "mean", "covariance")
            if hasattr(model, f"{name}_")
        },
        "charts": {
            "map": charts.topic_map(model),
            "words": charts.words(explore.top_words(model, 0, n=N_WORDS)),
            "points": charts.simplex(np.empty((0, 3)), corners),
            "density": charts.simplex(charts.simplex_grid(), corners, np.empty(0)),
            "fit": [charts.convergence(model)] if model.n_iter_ > 1 else [],
            "choice": [
                charts.choice(pd.DataFrame(model.choice_["table"]), model.choice_["n_topics"], m) for m in measures
            ],
        },
    }


def _candidates(own: np.ndarray, overall: np.ndarray, vocabulary: list[str]) -> list[list[Any]]:
    """Every word that the relevance slider can bring up, with its probability and lift."""
    logs, lifts = np.log(own + 1e-300), np.log((own + 1e-300) / overall)
    columns = np.unique([largest(weight * logs + (1 - weight) * lifts, N_WORDS) for weight in np.linspace(0, 1, 11)])
    return [[vocabulary[w], float(f"{own[w]:.4g}"), float(f"{np.exp(lifts[w]):.4g}")] for w in columns]


def _related(values: np.ndarray, topic: int) -> list[list[float]]:
    top = [other for other in largest(values, N_RELATED + 1).tolist() if other != topic and values[other] > 0.005]
    return [[other, round(values[other], 2)] for other in top[:N_RELATED]]


def _breakdowns(view: View) -> list[tuple[str, Any, Any]]:
    """A trend for the first column of times, and profiles for the first few with groups of several documents."""
    metadata = view.corpus.metadata[view.usable].iloc[
        np.unique(view.corpus.source_numbers[view.usable], return_index=True)[1]
    ]
    times, groupings = [], []
    for name, column in metadata.items():
        is_time = column.dtype.kind == "M" or (is_quantity(column) and any(part in name.lower() for part in TIME_NAMES))
        n_values = column.astype("str").nunique()
        if is_time and n_values > 1:
            times.append(name)
        elif 1 < n_values <= min(MOST_GROUPS, len(column) / 2) and column.map(pd.api.types.is_scalar).all():
            groupings.append(name)
    found = [(f"Over time ({name})", charts.trend, explore.trends(view.model, view, name)) for name in times[:1]]
    found += [
        (f"By {name}", charts.groups, explore.profiles(view.model, view, name)) for name in groupings[:MOST_GROUPINGS]
    ]
    return [
        (title, draw, table.groupby("topic")) for title, draw, table in found[: MOST_CHARTS // view.model.n_topics_]
    ]


def _settings(model: TopicModel) -> dict[str, str]:
    arguments = {**model.get_params(), "random_state": model.seed_}
    if "n_topics" in arguments:
        arguments["n_topics"] = model.unmerged().n_topics_
    del arguments["n_jobs"]  # It changes nothing.
    settings = {
        "Model": f"{type(model).__name__}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
    }
    if hasattr(model, "procedure_"):
        settings["Fitted by"] = model.procedure_
    if recipe := model.recipe_:
        own = sorted(set(recipe.stop_words) - stop_words_of(recipe.language or "none"))
        settings |= {"Cleaning": repr(recipe), "Added stop words": ", ".join(own) or "none"}
        settings["Phrases"] = f"{0 if isinstance(recipe.phrases, bool) else len(recipe.phrases):,}"
    return settings | {"Digest of the counts": model.fingerprint_}
