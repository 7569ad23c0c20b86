"""What a page says of the fit itself."""

import pandas as pd

from topoi.core.decisions import edit_log
from topoi.models.base import TopicModel
from topoi.models.priors import Dirichlet
from topoi.report import charts
from topoi.report.page_data import FitSummary
from topoi.report.settings import all_settings, wordless_settings
from topoi.version import __version__

SCORES = {
    "npmi": "NPMI coherence",
    "umass": "UMass coherence",
    "c_v": "C_v coherence",
    "exclusivity": "Exclusivity",
    "diversity": "Diversity",
}


def summarise_fit(model: TopicModel, scores: pd.DataFrame, with_text: bool) -> FitSummary:
    prior = model.fit_.topics.prior
    settings = all_settings(model) if with_text else wordless_settings(model)
    summary: FitSummary = {
        "ending": model.fit_.ending,
        "scores": [(title, f"{scores[name].mean():.3f}") for name, title in SCORES.items()],
        "priors": _priors(model),
        "charts": [charts.convergence(model)] if model.n_iter_ > 1 else [],
        "choice": None,
        "choice_charts": [],
        "edits": edit_log.sentences(model.fit_.record, with_words=with_text),
        "settings": [("topoi", __version__), *settings.items()],
    }
    if isinstance(prior, Dirichlet):
        summary["charts"].append(charts.prior(prior))
    if choice := model.choice_:
        table = pd.DataFrame(choice["table"])
        measures = [measure for measure in charts.MEASURES if measure in table]
        summary["choice"] = f"Why {choice['n_topics']} topics", choice["reason"]
        summary["choice_charts"] = [charts.choice(table, choice["n_topics"], measure) for measure in measures]
    return summary


def _priors(model: TopicModel) -> list[tuple[str, str]]:
    topics = model.fit_.topics
    priors = {}
    if isinstance(topics.prior, Dirichlet):
        priors["Alpha, summed over topics"] = float(topics.prior.alpha.sum())
    if isinstance(fitted := model.fit_.unedited.prior, Dirichlet):
        priors["Weight of each document's own prior"] = fitted.strength
    if topics.background is not None:
        priors["Alpha of the background"] = topics.background.alpha
    if "beta" in topics.parameters:
        priors["Beta, for each word"] = float(topics.parameters["beta"])
    return [(name, f"{value:.3g}") for name, value in priors.items()]
