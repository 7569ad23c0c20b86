"""`topoi explore`: each command puts one question to a model and its documents, and prints a table."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import Input, ModelFile, Reading, TableFile, as_topic
from topoi.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from topoi.corpus.corpus import Corpus
    from topoi.models.base import TopicModel

explore = App("explore", help="Ask about words, documents, groups, authors and trends.", sort_key=7)

Topic = Annotated[str, Parameter(help="A topic's number or name.")]
Column = Annotated[str, Parameter(help="A column of the metadata.")]
Formula = Annotated[str, Parameter(help='Such as "~ treatment * party + s(day)".')]
Cluster = Annotated[str | None, Parameter(help="A column, such as the author, whose documents are not independent.")]
Weights = Annotated[str | None, Parameter(help="A column of weights, such as a survey's.")]
Level = Annotated[Literal["topic", "theme"], Parameter(help="With theme, the topics of each theme are added up.")]
Rows = Annotated[int, Parameter(name="-n", help="How many to show.")]


@Parameter(name="*")
@dataclass(frozen=True)
class Options:
    out: TableFile = None
    reading: Reading = field(default_factory=Reading)

    def load(self, model: Path, input: str) -> tuple["TopicModel", "Corpus"]:
        from topoi.cli import common
        from topoi.results import overwrite_rules

        overwrite_rules.check(self.out, "table", [model, input, self.reading.vocabulary])
        return common.load(model, self.reading.source(input))

    def show(self, table: "pd.DataFrame") -> None:
        from topoi.cli import common

        common.show(table, self.out)


@explore.command
def words(
    model: ModelFile, topic: Topic, /, *, by: Literal["probability", "relevance", "frex"] = "relevance", n: Rows = 15
) -> None:
    """A topic's words."""
    terminal.print_frame(topoi.explore.top_words(topoi.load(model), as_topic(topic), by, n=n))


@explore.command
def word(model: ModelFile, word: str, /, *, n: Rows = 10) -> None:
    """The words related to a word."""
    terminal.print_frame(topoi.explore.related_words(topoi.load(model), word, n))


@explore.command
def matrix(
    model: ModelFile,
    what: Literal["word-topics", "similarity", "correlation", "hierarchy"],
    /,
    *,
    level: Level = "topic",
    out: TableFile = None,
) -> None:
    """p(topic | word) for every word, or how topics relate."""
    from topoi.results import overwrite_rules

    overwrite_rules.check(out, "table", [model])
    function = getattr(topoi.explore, "word_topics" if what == "word-topics" else f"topic_{what}")
    table = function(topoi.load(model), level=level)
    Options(out).show(table.rename_axis(table.index.name or level).reset_index(drop=what == "hierarchy"))


@explore.command
def annotate(model: ModelFile, text: str, /) -> None:
    """The topic and position of each word of a text."""
    terminal.print_frame(topoi.explore.annotate(topoi.load(model), text))


@explore.command
def typical(model: ModelFile, input: Input, topic: Topic, /, *, n: Rows = 5, options: Options = Options()) -> None:
    """A topic's most typical documents."""
    options.show(topoi.explore.typical_documents(*options.load(model, input), as_topic(topic), n))


@explore.command
def senses(model: ModelFile, input: Input, word: str, /, *, n: Rows = 3, options: Options = Options()) -> None:
    """A word's topics, with passages."""
    options.show(topoi.explore.senses(*options.load(model, input), word, n))


@explore.command
def search(model: ModelFile, input: Input, query: str, /, *, n: Rows = 10, options: Options = Options()) -> None:
    """The documents for a query, also those that use other words."""
    options.show(topoi.explore.search(*options.load(model, input), query, n))


@explore.command
def similar(
    model: ModelFile,
    input: Input,
    /,
    *,
    to: str | None = None,
    to_text: str | None = None,
    n: Rows = 10,
    options: Options = Options(),
) -> None:
    """Similar documents; with neither option, those of every document.

    Args:
        to: The id of a document.
        to_text: A new text.
    """
    if to is None and to_text is None:
        options.show(topoi.explore.neighbours(*options.load(model, input), n))
    else:
        options.show(topoi.explore.similar_documents(*options.load(model, input), id=to, text=to_text, n=n))


@explore.command
def clusters(model: ModelFile, input: Input, number: int, /, *, options: Options = Options()) -> None:
    """Each document's cluster, out of NUMBER."""
    options.show(topoi.explore.clusters(*options.load(model, input), number))


@explore.command
def summary(model: ModelFile, input: Input, /, *, level: Level = "topic", options: Options = Options()) -> None:
    """Each topic's documents, share of words, means and trend."""
    options.show(topoi.explore.summary(*options.load(model, input), level=level))


@explore.command
def groups(
    model: ModelFile,
    input: Input,
    column: Column,
    /,
    *,
    like: str | None = None,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """What each author or group writes about.

    Args:
        like: List the groups most like this one instead.
    """
    fitted, corpus = options.load(model, input)
    if like is None:
        options.show(topoi.explore.profiles(fitted, corpus, column, level=level))
    else:
        options.show(topoi.explore.similar_groups(fitted, corpus, column, like, level=level))


@explore.command
def trends(
    model: ModelFile, input: Input, column: Column, /, *, level: Level = "topic", options: Options = Options()
) -> None:
    """Shares over time."""
    options.show(topoi.explore.trends(*options.load(model, input), column, level=level))


@explore.command
def differences(
    model: ModelFile,
    input: Input,
    column: Column,
    /,
    *,
    holding: list[str] | None = None,
    cluster: Cluster = None,
    baseline: str | None = None,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """How topics differ between groups, with intervals.

    Args:
        holding: A column to hold fixed. Repeat it for more.
        baseline: The group to compare with; by default the largest.
    """
    fitted, corpus = options.load(model, input)
    table = topoi.explore.differences(
        fitted, corpus, column, holding=holding or (), cluster=cluster, baseline=baseline, level=level
    )
    options.show(table)


@explore.command
def effects(
    model: ModelFile,
    input: Input,
    formula: Formula,
    /,
    *,
    cluster: Cluster = None,
    weights: Weights = None,
    runs: int | None = None,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """A formula's coefficients for every topic, with intervals.

    Args:
        runs: Refit so many times under other seeds, and mark the topics that they often do not find.
    """
    fitted, corpus = options.load(model, input)
    tested = partial(topoi.explore.effects, fitted, corpus, formula, cluster=cluster, weights=weights, level=level)
    table = tested()  # A mistake shows before any refit.
    if runs is not None:
        table = tested(stability=topoi.stability(fitted, corpus, runs))
    options.show(table)


@explore.command
def predicted(
    model: ModelFile,
    input: Input,
    formula: Formula,
    /,
    *,
    over: list[str] | None = None,
    cluster: Cluster = None,
    weights: Weights = None,
    points: int = 50,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """The shares that a formula predicts, with intervals.

    Args:
        over: A column to vary; by default the formula's first. Repeat it for more.
        points: How many values a column of numbers or dates takes.
    """
    fitted, corpus = options.load(model, input)
    options.show(
        topoi.explore.predicted_shares(
            fitted, corpus, formula, over, cluster=cluster, weights=weights, n_points=points, level=level
        )
    )


@explore.command
def contrasts(
    model: ModelFile,
    input: Input,
    formula: Formula,
    column: Column,
    /,
    *,
    value: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    within: list[str] | None = None,
    cluster: Cluster = None,
    weights: Weights = None,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """Differences between the shares that a formula predicts for the values of a column.

    Args:
        value: The baseline. Repeat it for each value to compare with that.
        within: A column at each of whose values to compare. Repeat it for more.
    """
    fitted, corpus = options.load(model, input)
    table = topoi.explore.contrasts(
        fitted,
        corpus,
        formula,
        column,
        values=value,
        within=within or (),
        cluster=cluster,
        weights=weights,
        level=level,
    )
    options.show(table)


@explore.command
def wording(
    model: ModelFile,
    input: Input,
    topic: Topic,
    column: Column,
    /,
    *,
    n: Rows = 10,
    cluster: Cluster = None,
    periods: int = 6,
    q_value: float = 0.05,
    options: Options = Options(),
) -> None:
    """The words that each group or period uses more within a topic.

    Args:
        periods: About how many periods to cut numbers or dates into, at most.
        q_value: The false discovery rate. With 1, words are listed however unsure.
    """
    fitted, corpus = options.load(model, input)
    table = topoi.explore.wording(
        fitted, corpus, as_topic(topic), column, n=n, cluster=cluster, n_periods=periods, q_value=q_value
    )
    options.show(table)
    if table.empty:
        terminal.say("No word differs surely. For unsure ones, add --q-value 1.")


@explore.command
def authors(
    model: ModelFile,
    input: Input,
    column: Column,
    /,
    *,
    like: str | None = None,
    of_text: str | None = None,
    n: Rows = 10,
    level: Level = "topic",
    options: Options = Options(),
) -> None:
    """Each author's interests, with intervals. A cell may hold several authors, parted by ; or |.

    Args:
        like: List the authors most like this one instead.
        of_text: List the likely authors of this text instead.
    """
    if like is not None and of_text is not None:
        raise InputError("Give --like or --of-text, not both.")
    if of_text is not None and level != "topic":
        raise InputError("--of-text goes by the words of each topic. Leave out --level.")
    fitted, corpus = options.load(model, input)
    if like is not None:
        options.show(topoi.explore.similar_authors(fitted, corpus, column, like, n, level=level))
    elif of_text is not None:
        options.show(topoi.explore.likely_authors(fitted, corpus, column, of_text, n))
    else:
        options.show(topoi.explore.interests(fitted, corpus, column, level=level))
