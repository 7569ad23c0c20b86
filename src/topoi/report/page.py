"""report.html: one file that needs no server and no network."""

import warnings
from importlib import resources
from os import PathLike
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from topoi import explore
from topoi.explore.view import View
from topoi.explore.words import joint_probabilities
from topoi.measures.ranking import largest
from topoi.models import tables
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments
from topoi.models.naming import model_id, proposals
from topoi.report import charts
from topoi.report.breakdowns import breakdowns
from topoi.report.excerpts import even_sample, excerpts, top_shares
from topoi.report.page_data import PageData, Topic, encode
from topoi.report.settings import all_settings, wordless_edits, wordless_settings
from topoi.report.wording import FEWEST_DOCUMENTS, Wording
from topoi.selection.scores import quality
from topoi.storage.writing import write_files
from topoi.version import __version__

N_WORDS = 15
N_RELATED = 5
N_SEARCHABLE = 20_000
N_POINTS = 4000
PRIOR_KEYS = ("kind", "alpha", "mean", "covariance")  # All that the page draws. Effects come from the metadata.
MEASURES = ("perplexity", "npmi", "stability")
MOST_ROWS = 50_000
N_TOP_WORDS = 10


def write_report(
    model: TopicModel, documents: AnyDocuments | View, path: str | PathLike[str], *, excerpts: bool = True
) -> None:
    """Write the report on a model and its documents.

    With `excerpts=False` it is safe to pass on: it holds no text, id, metadata or word of under five documents.
    """
    page = render(model, documents, excerpts)
    write_files({Path(path).expanduser(): lambda file: file.write(page)})


def render(model: TopicModel, documents: AnyDocuments | View, with_text: bool) -> bytes:
    whole = View.of(model, documents)
    view = _thinned(whole)
    with model.threads(), warnings.catch_warnings(action="ignore"):
        scores = quality(model, view.corpus)
        wording = Wording.in_full(model) if with_text else Wording.without_rare_words(view)
        data = _data(view, scores, wording)
        if with_text:
            _add_documents(data, view)
    assets = resources.files(__package__) / "assets"
    template = jinja2.Environment(autoescape=True).from_string((assets / "report.html").read_text("utf-8"))
    page = template.render(
        model=model,
        corpus=whole.corpus,
        n_sampled=len(view.corpus) if view is not whole else None,
        with_text=with_text,
        fewest_documents=FEWEST_DOCUMENTS,
        n_words_shown=len(wording.words),
        background_words=_background_words(model, wording),
        has_prior=bool(data["prior"]),
        n_excerpts=len({document["id"] for document in data["documents"]}),
        statuses=pd.Series(whole.corpus.statuses).value_counts().drop("ok", errors="ignore").items(),
        means=scores[["npmi", "umass", "c_v", "exclusivity", "diversity"]].mean(),
        settings=all_settings(model) if with_text else wordless_settings(model),
        edits=model.edits_ if with_text else wordless_edits(model),
        version=__version__,
        data=Markup(encode(data)),
        style=Markup((assets / "report.css").read_text("utf-8")),
        scripts=map(Markup, [get_plotlyjs(), (assets / "report.js").read_text("utf-8")]),
    )
    return page.encode(errors="replace")


def _background_words(model: TopicModel, wording: Wording) -> list[str]:
    if model.background_ is None:
        return []
    return [wording.words[word] for word in largest(model.background_[wording.columns], N_TOP_WORDS)]


def _thinned(view: View) -> View:
    """A random sample of the source documents, if there are very many."""
    if len(view.corpus) <= MOST_ROWS:
        return view
    sources = view.corpus.source_numbers
    wanted = np.random.default_rng(0).random(sources.max() + 1) < MOST_ROWS / len(sources)
    wanted[sources[view.usable.argmax()]] = True
    return view.select(wanted[sources])


def _data(view: View, scores: pd.DataFrame, wording: Wording) -> PageData:
    """What every page has. Nothing here is on a single document or from the metadata."""
    model = view.model
    joint = joint_probabilities(model)[wording.columns]
    overall = joint.sum(axis=1)
    similarity = explore.topic_similarity(model)
    correlation = explore.topic_correlation(model)
    top_words = tables.top_words(model.topic_word_[:, wording.columns], wording.words, N_TOP_WORDS)
    corners = ["a", "b", "c"]
    topics: list[Topic] = [
        {
            "share": row["share"],
            "flags": row["flags"],
            "npmi": row["npmi"],
            "exclusivity": row["exclusivity"],
            "similar": _related(similarity[topic].to_numpy(), topic),
            "together": _related(correlation[topic].to_numpy(), topic),
            "name": wording.names[topic],
            "named_by": "",
            "description": "",
            "top_words": ", ".join(top_words[topic]),
            "words": _candidates(view.topic_word[topic, wording.columns], overall, wording.words),
            "typical": [],
            "charts": [],
        }
        for topic, row in enumerate(scores.to_dict("records"))
    ]
    # The page fills these bars in for the topic that it shows.
    blank_bars = pd.DataFrame({"word": "", "probability": np.zeros(min(N_WORDS, len(wording.words)))})
    prior = model.fit_.topics.prior
    return {
        "model": model_id(model),
        "topics": topics,
        "documents": [],
        "vocabulary": [
            (wording.words[w], top_shares(joint[w] / overall[w], 4)) for w in largest(overall, N_SEARCHABLE)
        ],
        "points": [],
        "notes": [],
        "prior": None if prior is None else {key: value for key, value in prior.to_json().items() if key in PRIOR_KEYS},
        "charts": {
            "map": charts.topic_map(model, wording.names),
            "words": charts.words(blank_bars),
            "points": charts.simplex(np.empty((0, 3)), corners),
            "density": charts.simplex(charts.simplex_grid(), corners, np.empty(0)),
            "fit": [charts.convergence(model)] if model.n_iter_ > 1 else [],
            "choice": _choice_charts(model),
        },
    }


def _choice_charts(model: TopicModel) -> list[charts.Chart]:
    if not model.choice_:
        return []
    table = pd.DataFrame(model.choice_["table"])
    return [charts.choice(table, model.choice_["n_topics"], measure) for measure in MEASURES]


def _add_documents(data: PageData, view: View) -> None:
    """Add all that comes from single documents or their metadata."""
    data["documents"], typical = excerpts(view)
    data["points"] = [top_shares(view.shares[row]) for row in even_sample(view, N_POINTS)]
    for number, proposal in proposals(view.model).items():
        data["topics"][number].update({"named_by": proposal.author, "description": proposal.sentence})
    by_metadata = breakdowns(view)
    data["notes"] = [breakdown.note for breakdown in by_metadata]
    for number, topic in enumerate(data["topics"]):
        topic["typical"] = typical[number]
        topic["charts"] = [(breakdown.title, breakdown.chart(number)) for breakdown in by_metadata]


def _candidates(own: np.ndarray, overall: np.ndarray, vocabulary: list[str]) -> list[tuple[str, float, float]]:
    """Every word that the relevance slider can bring up, with its probability and lift."""
    logs = np.log(own + 1e-300)
    lifts = np.log((own + 1e-300) / overall)
    columns = np.unique([largest(weight * logs + (1 - weight) * lifts, N_WORDS) for weight in np.linspace(0, 1, 11)])
    return [(vocabulary[w], float(f"{own[w]:.4g}"), float(f"{np.exp(lifts[w]):.4g}")) for w in columns]


def _related(values: np.ndarray, topic: int) -> list[list[float]]:
    top = [other for other in largest(values, N_RELATED + 1).tolist() if other != topic and values[other] > 0.005]
    return [[other, round(values[other], 2)] for other in top[:N_RELATED]]
