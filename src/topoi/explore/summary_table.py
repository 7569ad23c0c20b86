"""The user's own rows with their topics, and a summary of each topic."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from topoi.core import tables, topic_names
from topoi.core.decisions.codes import NO_TOPIC
from topoi.core.fit import Scored
from topoi.core.inputs import AnyDocuments
from topoi.corpus.corpus import Corpus
from topoi.explore.regression.source_documents import Sources
from topoi.explore.regression.trend_tests import directions
from topoi.metadata.column_types import holds_identifiers, typed
from topoi.metadata.time_columns import time_columns
from topoi.models.base import TopicModel


def coded(model: TopicModel, documents: AnyDocuments) -> pd.DataFrame:
    """`model.documents`, with each document's text and metadata. A column whose name is taken ends in `_input`."""
    corpus = model.corpus_of(documents)
    table = tables.documents(tables.by_source(model.recalled(corpus)), model.fit_)
    return with_own_columns(table, own_columns(corpus), model.n_topics_)


def own_columns(corpus: Corpus, documents: slice = slice(None)) -> pd.DataFrame:
    """The text and metadata, with a row for each document even if it was cut into passages."""
    starts = np.flatnonzero(np.diff(corpus._source_numbers, prepend=-1, append=-1))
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


def summary(model: TopicModel, documents: AnyDocuments) -> pd.DataFrame:
    """For each topic: its documents, its share of the words, the mean of each numeric column, and any trend."""
    corpus = model.corpus_of(documents)
    return Tally.of(model, corpus, model.recalled(corpus)).summary(model)


@dataclass(frozen=True)
class Tally:
    """What a summary needs of some documents. Those of several batches can be joined."""

    sources: Sources
    topics: np.ndarray  # Each source's, or NO_TOPIC.
    n_words: np.ndarray  # Each topic's, outside any background.

    @classmethod
    def of(cls, model: TopicModel, corpus: Corpus, scored: Scored) -> Self:
        topics = tables.leading_topics(tables.by_source(scored), model.fit_.notes)[0][:, 0]
        lengths = scored.lengths * (1 if scored.background_shares is None else 1 - scored.background_shares)
        # The fit itself has counted the words of its training documents.
        is_training = model.fit_.fingerprint == corpus._fingerprint
        n_words = lengths.sum() * model.topic_shares_ if is_training else lengths @ np.abs(scored.shares)
        return cls(Sources.of(corpus, scored.shares), topics, n_words)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """A stream's metadata is still text."""
        own = [part.sources for part in parts]
        sources = Sources(
            np.concatenate([part.shares for part in own]),
            np.concatenate([part.lengths for part in own]),
            np.concatenate([part.digests for part in own]),
            typed(pd.concat([part.metadata for part in own], ignore_index=True)),
        )
        topics = np.concatenate([part.topics for part in parts])
        return cls(sources, topics, np.sum([part.n_words for part in parts], axis=0))

    def summary(self, model: TopicModel) -> pd.DataFrame:
        numbers = pd.RangeIndex(model.n_topics_)
        found = pd.DataFrame({"topic": numbers, "name": model.topic_names_})
        if proposals := topic_names.proposals(model):
            found["named_by"] = [proposals[topic].author if topic in proposals else "" for topic in numbers]
            found["description"] = [proposals[topic].sentence if topic in proposals else "" for topic in numbers]
        if any(model.parents_):
            found["parent"] = [" > ".join(parents) for parents in model.parents_]
        found["n_documents"] = np.bincount(self.topics[self.topics != NO_TOPIC], minlength=len(numbers))
        found["share_of_words"] = self.n_words / max(self.n_words.sum(), 1e-300)

        times = time_columns(self.sources.metadata)
        for name, column in self.sources.metadata.items():
            if column.dtype.kind in "iufb" and name not in times and not holds_identifiers(column):
                values = pd.Series(column.to_numpy(float, na_value=np.nan))
                found[f"mean_{name}"] = values.groupby(self.topics).mean().reindex(numbers)
        if (trends := directions(self.sources)) is not None:
            found["trend"] = trends
        return found.assign(top_words=model.topics()["top_words"])


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name}_input"
    return name
