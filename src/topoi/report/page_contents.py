"""What a page shows of a model and its documents. The report and the workbench have the same."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from topoi import explore
from topoi.core import inference, tables
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.estimator import threads_of
from topoi.core.shares import Scored
from topoi.core.topic_names import model_id, proposals
from topoi.corpus.corpus import Corpus
from topoi.evaluation.scores import quality
from topoi.explore import passages
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.explore.summary_table import SummaryStatistics
from topoi.messages import counted
from topoi.metadata.column_names import is_rating
from topoi.metadata.facets import Facets
from topoi.metrics.ranking import largest
from topoi.models.base import TopicModel
from topoi.naming import word_ranking
from topoi.report import charts
from topoi.report.catalogue import Catalogue, catalogue_of
from topoi.report.fit_summary import summarise_fit
from topoi.report.metadata_charts import breakdowns
from topoi.report.page_data import ByTopic, PageData, Theme, Topic, Vocabulary, largest_of
from topoi.report.shown_words import FEWEST_DOCUMENTS, ShownWords

N_WORDS = 15
N_TOP_WORDS = 10
N_RELATED = 5
N_SEARCHABLE = 30_000
N_TOPICS_OF_WORD = 4
N_TYPICAL = 5
N_MEASURES = 2
PRIOR_KEYS = ("kind", "alpha", "mean", "covariance")  # All that the page draws. Effects come from the metadata.


@dataclass(frozen=True)
class Contents:
    view: ScoredCorpus
    scored: Scored
    data: PageData

    @classmethod
    def of(cls, model: TopicModel, corpus: Corpus, with_text: bool, sampled: np.ndarray | None = None) -> "Contents":
        """For a corpus in the model's words. With a mask, all but its description is of those rows."""
        scored = inference.recalled(model, corpus)
        description = _description(corpus)
        tally = SummaryStatistics.of(model, corpus, scored) if with_text else None
        own_topics = tables.leading_topics(scored, model.fit_.notes)[0][:, 0]
        if sampled is not None:
            corpus = corpus.select(sampled)
            scored = scored.select(sampled)
        view = ScoredCorpus(model, corpus, scored.shares, scored.background_shares)
        with threads_of(model), warnings.catch_warnings(action="ignore"):
            contents = cls(view, scored, _of_model(view, description, with_text))
            if tally:
                _add_documents(contents.data, view, own_topics, tally, contents.facets)
        return contents

    @cached_property
    def facets(self) -> Facets:
        view = self.view
        firsts = np.unique(view.corpus.source_numbers[view.usable], return_index=True)[1]
        return Facets.of(view.corpus.metadata, np.flatnonzero(view.usable)[firsts])

    def catalogue(self, rows: np.ndarray, n_in_corpus: int) -> Catalogue:
        return catalogue_of(self.view, self.scored, self.facets, rows, n_in_corpus)


def _description(corpus: Corpus) -> str:
    wordless = {"unknown_words": "with only unknown words"}
    others = [
        f"{n:,} {wordless.get(status, status)}" for status, n in Counter(corpus.statuses).items() if status != "ok"
    ]
    return "; ".join([corpus.describe(), *others]) + "."


def _of_model(view: ScoredCorpus, description: str, with_text: bool) -> PageData:
    """What every page has. Nothing here is on a single document or from the metadata."""
    model = view.model
    shown = ShownWords.in_full(model) if with_text else ShownWords.without_rare_words(view)
    scores = quality(model, view.corpus)
    prior = model.fit_.topics.prior
    which = f"only the {counted(len(shown.words), 'word')}" if shown.words else "no word, since none is"
    wordless = f"This page shows {which} found in {FEWEST_DOCUMENTS} or more documents."
    return {
        "model": model_id(model),
        "corpus": description,
        "cleaning": model.fit_.cleaning if with_text else wordless,
        "background": _background(model, shown),
        "topics": _topics(view, scores, shown),
        "themes": _themes(model, shown),
        "tree": _tree(model),
        "measures": [],
        "vocabulary": _vocabulary(view, shown),
        "prior": None if prior is None else {key: value for key, value in prior.to_json().items() if key in PRIOR_KEYS},
        "fit": summarise_fit(model, scores, with_text),
        "holds": "",
        "catalogue": None,
        "documents": [],
    }


def _topics(view: ScoredCorpus, scores: pd.DataFrame, shown: ShownWords) -> list[Topic]:
    model = view.model
    overall = view.word_probabilities[shown.columns] + 1e-300
    similarity = explore.topic_similarity(model).to_numpy()
    correlation = explore.topic_correlation(model).to_numpy()
    places = explore.topic_map(model)[["x", "y"]].round(5).to_numpy().tolist()
    top_words = word_ranking.top_words(model.topic_word_[:, shown.columns], shown.words, N_TOP_WORDS)
    return [
        {
            "share": row["share"],
            "flags": row["flags"],
            "npmi": row["npmi"],
            "exclusivity": row["exclusivity"],
            "similar": _related(similarity[topic], topic),
            "together": _related(correlation[topic], topic),
            "place": places[topic],
            "name": shown.names[topic],
            "named_by": "",
            "description": "",
            "top_words": ", ".join(top_words[topic]),
            "words": _candidates(view.topic_word[topic, shown.columns], overall, shown.words),
            "n_rows": None,
            "means": [],
            "trend": "",
            "typical": [],
            "charts": [],
        }
        for topic, row in enumerate(scores.to_dict("records"))
    ]


def _themes(model: TopicModel, shown: ShownWords) -> list[Theme]:
    if model.fit_.themes is None:
        return []
    table = model.themes()
    rows = zip(shown.theme_names, table["share"].tolist(), table["topics"], strict=True)
    return [{"name": name, "share": share, "topics": topics, "means": [], "trend": ""} for name, share, topics in rows]


def _add_documents(
    data: PageData, view: ScoredCorpus, own_topics: np.ndarray, tally: SummaryStatistics, facets: Facets
) -> None:
    """Add all that comes from single documents or their metadata. Counts and means are of all, also in a sample."""
    model = view.model
    for number, proposal in proposals(model).items():
        data["topics"][number].update({"named_by": proposal.author, "description": proposal.sentence})
    n_rows = np.bincount(own_topics[own_topics != NO_TOPIC], minlength=model.n_topics_)
    summaries = tally.summaries(model)
    data["measures"] = _measures(summaries["topic"], tally.sources.metadata)
    _add_summary(data["topics"], summaries["topic"], data["measures"])
    if "theme" in summaries:
        _add_summary(data["themes"], summaries["theme"], data["measures"])
    by_metadata = breakdowns(view, facets)
    for number, topic in enumerate(data["topics"]):
        topic["n_rows"] = int(n_rows[number])
        topic["typical"] = passages.typical_rows(view, number, N_TYPICAL).tolist()
        topic["charts"] = [chart_of(number) for chart_of in by_metadata]


def _add_summary(rows: Sequence[Topic | Theme], summary: pd.DataFrame, measures: list[str]) -> None:
    means = summary[[f"mean_{name}" for name in measures]].to_numpy(float)
    for number, row in enumerate(rows):
        row["means"] = [mean if np.isfinite(mean) else None for mean in means[number].tolist()]
        row["trend"] = str(summary["trend"][number]) if "trend" in summary else ""


def _measures(summary: pd.DataFrame, metadata: pd.DataFrame) -> list[str]:
    """The numeric columns whose means the overview shows. Ratings come first."""
    numeric = [name for name in metadata if f"mean_{name}" in summary and metadata[name].nunique() > 1]
    return sorted(numeric, key=lambda name: not is_rating(name))[:N_MEASURES]


def _background(model: TopicModel, shown: ShownWords) -> tuple[float, str] | None:
    if model.background_ is None:
        return None
    words = [shown.words[word] for word in largest(model.background_[shown.columns], N_TOP_WORDS)]
    return model.background_share_, ", ".join(words)


def _tree(model: TopicModel) -> list[tuple[int, int, float]]:
    nodes = list(range(model.n_topics_))  # Each group is known by its first topic.
    joins: list[tuple[int, int, float]] = []
    for left, right, distance in explore.topic_hierarchy(model).itertuples(index=False):
        joins.append((nodes[left[0]], nodes[right[0]], round(distance, 4)))
        nodes[left[0]] = model.n_topics_ + len(joins) - 1
    return joins


def _vocabulary(view: ScoredCorpus, shown: ShownWords) -> Vocabulary:
    model = view.model
    chosen = largest(view.word_probabilities[shown.columns], N_SEARCHABLE)
    columns = shown.columns[chosen]
    overall = view.word_probabilities[columns] + 1e-300
    topics = view.topic_word[:, columns].T * model.topic_shares_ / overall[:, None]
    background = model.background_
    recipe = model.recipe_
    return {
        "words": [shown.words[word] for word in chosen],
        "topics": largest_of(topics, N_TOPICS_OF_WORD),
        "background": [] if background is None else (background[columns] / overall).round(2).tolist(),
        "forms": recipe.word_forms if recipe else "",
        "language": recipe.languages[0] if recipe else "en",
    }


def _candidates(own: np.ndarray, overall: np.ndarray, vocabulary: list[str]) -> list[tuple[str, float, float]]:
    """Every word that the relevance slider can bring up, with its probability and lift."""
    logs = np.log(own + 1e-300)
    lifts = logs - np.log(overall)
    columns = np.unique([largest(weight * logs + (1 - weight) * lifts, N_WORDS) for weight in np.linspace(0, 1, 11)])
    words = [vocabulary[column] for column in columns]
    return list(zip(words, charts.rounded(own[columns]), charts.rounded(np.exp(lifts[columns])), strict=True))


def _related(values: np.ndarray, topic: int) -> ByTopic:
    top = [other for other in largest(values, N_RELATED + 1).tolist() if other != topic and values[other] > 0.005]
    return [(other, round(float(values[other]), 2)) for other in top[:N_RELATED]]
