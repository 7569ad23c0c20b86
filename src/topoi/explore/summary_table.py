"""The user's own rows with their topics, and a summary of each topic."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from topoi.core import inference, tables
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.estimator import require_model
from topoi.core.fit import Fit
from topoi.core.inputs import AnyDocuments
from topoi.core.shares import Scored
from topoi.corpus.corpus import Corpus
from topoi.explore.levels import Level, LevelName
from topoi.explore.regression.source_documents import SourceDocuments
from topoi.explore.regression.trend_tests import trend_directions
from topoi.metadata.column_types import holds_identifiers, typed
from topoi.metadata.time_columns import time_columns
from topoi.models.base import TopicModel
from topoi.naming import word_ranking

N_WORDS = 10

Summaries = Callable[[], dict[LevelName, pd.DataFrame]]  # Called once all the documents have been seen.


def coded(model: TopicModel, documents: AnyDocuments) -> pd.DataFrame:
    """List documents with their topics, beside their own text and metadata, as `documents.csv` does.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings.

    Returns:
        A row for each document, under the index of any data frame that was given. Its columns are:

        - `id`, `status`, `n_words`, `topic`, `name`, `share`, `runner_up`, `runner_up_name`, `runner_up_share`,
          `theme`, `theme_name`, `n_unknown`, `novelty` and any `is_coded`, as in `model.documents`;
        - the text, under the name of its column or else as `text`, and the metadata. A name that is taken gets the
          ending `_input`;
        - `topic_0`, `topic_1` and so on, the document's share of each topic.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> delivery = model.predict(["The parcel was late."])[0]
        >>> table = explore.coded(model, corpus)
        >>> complaints = table[(table["topic"] == delivery) & (table["rating"] <= 2)]
        >>> bool(complaints["text"].str.contains("late|lost").any())
        True
    """
    require_model(model)
    corpus = model.corpus_of(documents)
    table = tables.documents(tables.by_source(inference.recalled(model, corpus)), model.fit_)
    return with_own_columns(table, own_columns(corpus), model.n_topics_)


def own_columns(corpus: Corpus, documents: slice = slice(None)) -> pd.DataFrame:
    """The text and metadata, with a row for each document even if it was cut into passages."""
    starts = np.flatnonzero(np.diff(corpus.source_numbers, prepend=-1, append=-1))
    firsts = starts[:-1][documents]
    own = corpus.metadata.iloc[firsts].reset_index(drop=True)
    if corpus.texts is None:
        return own
    spans = zip(firsts, starts[1:][documents], strict=True)
    texts = ["".join(corpus.texts[row] for row in range(*span)) for span in spans]
    names = corpus.reading.text if corpus.reading else []
    name = names[0] if len(names) == 1 else "text"
    return pd.concat([pd.Series(texts, dtype=object, name=_free(name, set(own.columns))), own], axis=1)


def with_own_columns(table: pd.DataFrame, own: pd.DataFrame, n_topics: int) -> pd.DataFrame:
    """They come before the shares of every topic, where a reader finds them."""
    taken = set(table.columns)
    own = own.rename(columns=lambda name: _free(name, taken | set(own.columns)) if name in taken else name)
    return pd.concat([table.iloc[:, :-n_topics], own.set_axis(table.index), table.iloc[:, -n_topics:]], axis=1)


def summary(model: TopicModel, documents: AnyDocuments, *, level: LevelName = "topic") -> pd.DataFrame:
    """Summarise each topic's documents, as `summary.csv` does, or each theme's, as `theme-summary.csv` does.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings.
        level: "topic", or "theme" for a row for each `theme`. It then has its `name`, the list of its `topics`, and the
            columns from `n_documents` on. A theme's documents are those of its topics.

    Returns:
        A row for each `topic`, with its `name` and these columns:

        - `theme` and `theme_name`, if the model has a second level;
        - `named_by` and `description`, if a language model named any topic;
        - `parent`, the topics that it was split from, if any topic was split;
        - `n_documents`, the number of documents that have it as their topic;
        - `share_of_words`, its share of the documents' words, without those of the background;
        - `share_set_aside`, the part of that which is in topics that are set aside, for themes and if any topic is;
        - the mean of each numeric column over its documents, such as `mean_rating`, except for times and identifiers;
        - `trend`, which is "rising", "falling" or "steady", if 20 or more documents have a time, in several periods;
        - `top_words`, its ten most probable words.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> table = explore.summary(model, corpus)
        >>> list(table)
        ['topic', 'name', 'n_documents', 'share_of_words', 'mean_rating', 'trend', 'top_words']
        >>> int(table["n_documents"].sum())
        120
    """
    units = Level.of(model, level)
    return SummaryStatistics.of(model, model.corpus_of(documents)).summary(units)


@dataclass(frozen=True)
class SummaryStatistics:
    """What a summary needs of some documents. Those of several batches can be joined."""

    sources: SourceDocuments
    topics: np.ndarray  # Each source's, or NO_TOPIC.
    n_words: np.ndarray  # Each topic's, outside any background.

    @classmethod
    def of(cls, model: TopicModel, corpus: Corpus, scored: Scored | None = None) -> Self:
        scored = scored or inference.recalled(model, corpus)
        topics = tables.leading_topics(tables.by_source(scored), model.fit_.notes)[0][:, 0]
        lengths = scored.lengths * (1 if scored.background_shares is None else 1 - scored.background_shares)
        # The fit itself has counted the words of its training documents.
        is_training = model.fit_.fingerprint == corpus.fingerprint
        n_words = lengths.sum() * model.topic_shares_ if is_training else lengths @ np.abs(scored.shares)
        return cls(SourceDocuments.of(corpus, scored.shares), topics, n_words)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """A stream's metadata is still text."""
        own = [part.sources for part in parts]
        sources = SourceDocuments(
            np.concatenate([part.shares for part in own]),
            np.concatenate([part.lengths for part in own]),
            np.concatenate([part.digests for part in own]),
            typed(pd.concat([part.metadata for part in own], ignore_index=True)),
        )
        topics = np.concatenate([part.topics for part in parts])
        return cls(sources, topics, np.sum([part.n_words for part in parts], axis=0))

    def summaries(self, model: TopicModel) -> dict[LevelName, pd.DataFrame]:
        """At each level that the model has."""
        levels: list[LevelName] = ["topic"] if model.fit_.themes is None else ["topic", "theme"]
        return {level: self.summary(Level.of(model, level)) for level in levels}

    def summary(self, level: Level) -> pd.DataFrame:
        found = _topic_labels(level.fit) if level.unit == "topic" else _theme_labels(level.fit)
        units = level.units_of(self.topics)
        found["n_documents"] = np.bincount(units[units != NO_TOPIC], minlength=len(level))
        found["share_of_words"] = level.sums(self.n_words) / max(self.n_words.sum(), 1e-300)

        is_set_aside = np.array([note.is_set_aside for note in level.fit.notes])
        if level.unit == "theme" and is_set_aside.any():
            found["share_set_aside"] = level.sums(self.n_words * is_set_aside) / max(self.n_words.sum(), 1e-300)

        times = time_columns(self.sources.metadata)
        for name, column in self.sources.metadata.items():
            if column.dtype.kind in "iufb" and name not in times and not holds_identifiers(column):
                values = pd.Series(column.to_numpy(float, na_value=np.nan))
                found[f"mean_{name}"] = values.groupby(units).mean().reindex(found.index)
        trends = trend_directions(replace(self.sources, shares=level.sums(self.sources.shares)))
        if trends is not None:
            found["trend"] = trends
        words = word_ranking.top_words(level.words, level.fit.vocabulary, N_WORDS)
        return found.assign(top_words=[", ".join(row) for row in words])


def _topic_labels(fit: Fit) -> pd.DataFrame:
    """What each topic is called, and where it belongs."""
    found = pd.DataFrame({"topic": range(len(fit.topics)), "name": fit.names})
    if fit.themes is not None:
        found["theme"] = fit.themes.numbers
        found["theme_name"] = [fit.theme_names[theme] for theme in fit.themes.numbers]
    if any(note.name.origin == "language model" for note in fit.notes):
        found["named_by"] = [note.name.author for note in fit.notes]
        found["description"] = [note.name.sentence for note in fit.notes]
    if any(note.parents for note in fit.notes):
        found["parent"] = [" > ".join(map(str, note.parents)) for note in fit.notes]
    return found


def _theme_labels(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(tables.themes(fit)[["theme", "name", "topics"]])


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name}_input"
    return name
