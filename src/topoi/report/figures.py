"""The figures of the report, for notebooks. Each function returns a Plotly figure, and needs `topoi[figures]`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from topoi import checks, explore
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import topic_number
from topoi.errors import InputError
from topoi.explore.scored_corpus import ScoredCorpus, word_column
from topoi.metadata.column_types import is_quantity
from topoi.metadata.formulas.design_matrix import Formula
from topoi.models.base import TopicModel
from topoi.report import charts, plotly_charts
from topoi.report.metadata_charts import without_curves

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

IN_TRIANGLE = 0.5  # The share that three topics must have of a document for it to be drawn.

__all__ = [
    "choice",
    "convergence",
    "effects",
    "groups",
    "prior",
    "simplex",
    "smooth_trend",
    "topic_map",
    "trend",
    "wording",
    "words",
    "words_over_time",
]


def __dir__() -> list[str]:
    return __all__


def topic_map(model: TopicModel) -> "Figure":
    """Draw the topics as discs, so that those with similar words are near each other.

    The places are those of `explore.topic_map`. A larger disc has a larger share of the words.

    Args:
        model: A fitted model.

    Returns:
        A Plotly figure.

    Example:
        >>> figure = figures.topic_map(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> figure.write_html("map.html")
    """
    require_model(model)
    return plotly_charts.topic_map(explore.topic_map(model), model.topic_shares_, model.topic_names_)


def words(
    model: TopicModel, topic: int | str, by: str = "relevance", *, n: int = 10, weight: float | None = None
) -> "Figure":
    """Draw a topic's top words as bars, whose lengths are their probabilities in the topic.

    Args:
        model, topic, n, weight: As for `explore.top_words`.
        by: What chooses and orders the words: `"relevance"`, `"probability"` or `"frex"`.

    Returns:
        A Plotly figure.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> figure = figures.words(model, model.predict(["The charger is weak."])[0], n=5)
        >>> figure.data[0].y[0]
        'battery'
    """
    require_model(model)
    return plotly_charts.figure(charts.words(explore.top_words(model, topic, by, n=n, weight=weight)))


def trend(model: TopicModel, documents: AnyDocuments | ScoredCorpus, topic: int | str, time: str) -> "Figure":
    """Draw a topic's mean share in each period of `explore.trends`, as a line with its 95% interval.

    Args:
        model, documents, time: As for `explore.trends`.
        topic: The topic's number or name.

    Returns:
        A Plotly figure.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> figures.trend(topoi.LDA(3).fit(corpus), corpus, 0, "date").layout.title.text
        'Over time (date)'
    """
    table = explore.trends(model, documents, time)
    return plotly_charts.figure(charts.trend(table[table["topic"] == topic_number(model, topic)], time))


def groups(model: TopicModel, documents: AnyDocuments | ScoredCorpus, topic: int | str, by: str) -> "Figure":
    """Draw a topic's mean share in each group, as dots with their 95% intervals.

    It shows up to 12 groups, from the largest share down. Each group's number of documents is in brackets.

    Args:
        model, documents, by: As for `explore.profiles`.
        topic: The topic's number or name.

    Returns:
        A Plotly figure.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> figures.groups(model, corpus, delivery, "shop").data[0].y
        ('north (52)', 'south (68)')
    """
    table = explore.profiles(model, documents, by)
    return plotly_charts.figure(charts.groups(table[table["topic"] == topic_number(model, topic)], by))


def effects(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    formula: str,
    *,
    topic: int | str | None = None,
    term: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> "Figure":
    """Draw coefficients of `explore.effects` as dots with their 95% intervals. A dot is hollow if it may be zero.

    It shows one term for all topics, or the terms of one topic. It leaves out the intercept, and the terms of curves,
    which `smooth_trend` draws.

    Args:
        model, documents, formula, cluster, weights: As for `explore.effects`.
        topic: The number or name of a topic, to show its terms: up to 20, with the smallest p-values.
        term: The term to show for all topics, in place of `topic`. By default it is the first.

    Returns:
        A Plotly figure.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> figures.effects(model, corpus, "~ shop + rating", term="rating").layout.title.text
        'Effects (rating)'
        >>> figures.effects(model, corpus, "~ shop + rating", topic=0).data[0].y
        ('shop[south]', 'rating')
    """
    checks.require(topic is None or term is None, "Give a topic or a term, not both.")
    scored = ScoredCorpus.of(model, documents)
    table = explore.effects(model, scored, formula, cluster=cluster, weights=weights)
    table = without_curves(table, Formula.learned(formula, scored.corpus.metadata))
    checks.require(len(table), "This formula has only curves. Draw them with smooth_trend.")
    if topic is not None:
        return plotly_charts.figure(charts.effects(table[table["topic"] == topic_number(model, topic)], formula))
    terms = table["term"].unique().tolist()
    term = terms[0] if term is None else term
    checks.one_of("term", term, terms)
    rows = table[table["term"] == term].sort_values("estimate", ascending=False)
    named = rows.assign(name=rows["topic"].astype(str) + " " + rows["name"])
    return plotly_charts.figure(charts.effects(named, term, "name", len(rows)))


def smooth_trend(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    topic: int | str,
    formula: str,
    over: str,
    *,
    by: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> "Figure":
    """Draw the share that a formula predicts for a topic along numbers or dates, with its 95% interval.

    Args:
        model, documents, formula, cluster, weights: As for `explore.predicted_shares`.
        topic: The topic's number or name.
        over: The formula's column of numbers or dates to draw along.
        by: Another column of the formula. Each of its groups gets a line.

    Returns:
        A Plotly figure.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> figure = figures.smooth_trend(model, corpus, 0, "~ shop + s(date, df=4)", "date", by="shop")
        >>> [line.name for line in figure.data if line.name]
        ['north', 'south']
    """
    require_model(model)
    number = topic_number(model, topic)
    varied = [over] if by is None else [over, by]
    table = explore.predicted_shares(model, documents, formula, varied, cluster=cluster, weights=weights)
    checks.require(is_quantity(table.iloc[:, 2]), f"{over!r} must hold numbers or dates. For groups, use effects.")
    return plotly_charts.figure(charts.smooth_trend(table[table["topic"] == number]))


def wording(
    model: TopicModel,
    documents: AnyDocuments | ScoredCorpus,
    topic: int | str,
    by: str,
    n: int = 10,
    *,
    cluster: str | None = None,
) -> "Figure":
    """Draw the words that each group uses more within a topic, as bars of how many times as often it uses them.

    The words are those of `explore.wording`, for up to eight groups or periods. The bars of two groups face each other.
    With more groups there are up to 32 bars, and if no word is sure there are none.

    Args:
        model, documents, topic, by, n, cluster: As for `explore.wording`.

    Returns:
        A Plotly figure.

    Example:
        Suppose that the northern shop's customers say "socket" for "plug".

        >>> corpus = topoi.example_corpus()
        >>> reviews = corpus.metadata.assign(text=list(corpus.texts))
        >>> reviews.loc[reviews["shop"] == "north", "text"] = reviews["text"].str.replace("plug", "socket")
        >>> model = topoi.LDA(3).fit(reviews)
        >>> battery = model.predict(["The battery drains."])[0]
        >>> figure = figures.wording(model, reviews, battery, "shop")
        >>> figure.layout.yaxis.ticktext
        ('socket', 'plug')
    """
    require_model(model)
    return plotly_charts.figure(charts.wording(explore.wording(model, documents, topic, by, n, cluster=cluster), by))


def words_over_time(model: TopicModel, topic: int | str, words: Sequence[str] | None = None) -> "Figure":
    """Draw how the probabilities of some words in a topic change from period to period.

    Args:
        model: A fitted `DynamicTopics`.
        topic: The topic's number or name.
        words: A list of the words to draw. By default they are the six whose probabilities change most.

    Returns:
        A Plotly figure.

    Example:
        >>> model = topoi.DynamicTopics(3, time="date", n_periods=4).fit(topoi.example_corpus())
        >>> figure = figures.words_over_time(model, 0, ["battery", "charger"])
        >>> sorted(line.name for line in figure.data)
        ['battery', 'charger']
    """
    require_model(model)
    if not model.has_periods:
        raise InputError(f"The words of {type(model).__name__} do not drift. Use DynamicTopics, or figures.wording.")
    by_period = model.topic_word_by_period_[:, topic_number(model, topic)]
    probabilities = pd.DataFrame(by_period, model.periods_, model.vocabulary_)
    if words is None:
        return plotly_charts.figure(charts.words_over_time(probabilities))
    columns = sorted({word_column(model, word) for word in checks.as_list("words", words)})
    return plotly_charts.figure(charts.words_over_time(probabilities.iloc[:, columns], len(columns)))


def convergence(model: TopicModel) -> "Figure":
    """Draw the objective after each pass of a fit, which is `model.trace_`. The fit has converged if it levels off.

    Args:
        model: A fitted model.

    Returns:
        A Plotly figure.

    Example:
        >>> model = topoi.LDA(3).fit(topoi.example_corpus())
        >>> len(figures.convergence(model).data[0].y) == model.n_iter_
        True
    """
    require_model(model)
    return plotly_charts.figure(charts.convergence(model))


def choice(model: TopicModel, measure: str | None = None) -> "Figure":
    """Draw a score against the number of topics, with a dotted line at the number that topoi chose.

    Args:
        model: A model that was fitted with no number of topics, or the `model` of the result of `topoi.choose_k`.
        measure: `"modularity"`, which the choice follows. After `choose_k` there are also `"perplexity"` of held-out
            words, which is then the default, `"npmi"` (coherence) and `"stability"`. Only perplexity is better lower.

    Returns:
        A Plotly figure.

    Example:
        >>> model = topoi.choose_k(topoi.example_corpus(), max_topics=4).model
        >>> figures.choice(model, "npmi").layout.title.text
        'Coherence (NPMI)'
    """
    require_model(model)
    if model.choice_ is None:
        raise InputError("This model's number of topics was given. Use choose_k for its curves.")
    table = pd.DataFrame(model.choice_["table"])
    measure = measure or ("perplexity" if "perplexity" in table else "modularity")
    checks.one_of("measure", measure, charts.MEASURES)
    checks.require(measure in table, f"This model's {measure} was not measured. choose_k gives more curves.")
    return plotly_charts.figure(charts.choice(table, model.choice_["n_topics"], measure))


def simplex(model: TopicModel, documents: AnyDocuments | ScoredCorpus, topics: Sequence[int | str]) -> "Figure":
    """Draw documents as points in the triangle of three topics. A point near a corner is mostly about that topic.

    A document is drawn if the three topics together have half of it or more.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. If they are cut into passages, each counts as a document.
        topics: The numbers or names of three different topics.

    Returns:
        A Plotly figure.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> figure = figures.simplex(topoi.LDA(3).fit(corpus), corpus, [0, 1, 2])
        >>> len(figure.data[0].a)
        120
    """
    scored = ScoredCorpus.of(model, documents)
    corners = _corners(model, topics)
    shares = scored.shares[scored.usable][:, corners]
    in_triangle = shares.sum(axis=1) >= IN_TRIANGLE
    return plotly_charts.simplex(shares[in_triangle], _titles(model, corners))


def prior(model: TopicModel, topics: Sequence[int | str]) -> "Figure":
    """Draw the model's prior on documents' shares, in the triangle of three topics.

    The colour is the log-density of the three topics' shares among themselves. Darker is more likely. Dark corners
    mean that the model expects a document to have only one of the three.

    Args:
        model: A fitted model with a prior on shares, such as `LDA` or `CTM`.
        topics: The numbers or names of three different topics.

    Returns:
        A Plotly figure.

    Example:
        >>> figure = figures.prior(topoi.LDA(3).fit(topoi.example_corpus()), [0, 1, 2])
        >>> figure.write_html("prior.html")
    """
    require_model(model)
    corners = _corners(model, topics)
    whole = model.fit_.topics.prior
    densities = None if whole is None else whole.reordered(np.array(corners)).log_density(charts.simplex_grid())
    if densities is None:
        raise InputError(f"{type(model).__name__} has no prior on shares. Use LDA or CTM.")
    return plotly_charts.simplex(charts.simplex_grid(), _titles(model, corners), densities)


def _corners(model: TopicModel, topics: Sequence[int | str]) -> list[int]:
    corners = [topic_number(model, topic) for topic in topics]
    checks.require(len(corners) == len(set(corners)) == 3, "A triangle needs three different topics.")
    return corners


def _titles(model: TopicModel, topics: list[int]) -> list[str]:
    return [f"{topic} {model.topic_names_[topic]}" for topic in topics]
