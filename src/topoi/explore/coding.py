"""The user's own rows with their topics, and a summary of each topic."""

import numpy as np
import pandas as pd
from scipy import stats

from topoi.corpus.corpus import Corpus
from topoi.measures.regression import q_values
from topoi.metadata.times import time_columns
from topoi.models import naming, tables
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments

LEVEL = 0.05  # The false discovery rate of trends.
FEWEST_DATED = 20


def coded(model: TopicModel, documents: AnyDocuments) -> pd.DataFrame:
    """`model.documents`, with each document's text and metadata. A column whose name is taken ends in `_input`."""
    corpus = model.corpus_of(documents)
    table = tables.documents(tables.by_source(model.recalled(corpus)), model.fit_)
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


def summary(model: TopicModel, documents: AnyDocuments) -> pd.DataFrame:
    """For each topic: its documents, its share of the words, the mean of each numeric column, and any trend."""
    corpus = model.corpus_of(documents)
    table = tables.documents(tables.by_source(model.recalled(corpus)), model.fit_)
    return summary_of(model, table, corpus.metadata.iloc[np.unique(corpus.source_numbers, return_index=True)[1]])


def summary_of(model: TopicModel, table: pd.DataFrame, metadata: pd.DataFrame) -> pd.DataFrame:
    """From a table of documents, and their metadata in the same order."""
    numbers = pd.RangeIndex(model.n_topics_)
    shares = np.abs(table[tables.topic_columns(model.n_topics_)].to_numpy())
    n_words = table["n_words"].to_numpy() @ shares
    topics = table["topic"].to_numpy(float, na_value=np.nan)
    found = pd.DataFrame({"topic": numbers, "name": model.topic_names_})
    if proposals := naming.proposals(model):
        found["named_by"] = [proposals[topic].author if topic in proposals else "" for topic in numbers]
        found["description"] = [proposals[topic].sentence if topic in proposals else "" for topic in numbers]
    if any(model.parents_):
        found["parent"] = [" > ".join(parents) for parents in model.parents_]
    found["n_documents"] = pd.Series(topics).value_counts().reindex(numbers, fill_value=0)
    found["share_of_words"] = n_words / max(n_words.sum(), 1e-300)

    times = time_columns(metadata)
    for name, column in metadata.items():
        if column.dtype.kind in "iufb" and name not in times:
            values = pd.Series(column.to_numpy(float, na_value=np.nan))
            found[f"mean_{name}"] = values.groupby(topics).mean().reindex(numbers)
    for column in list(times.values())[:1]:
        is_dated = (column.notna().to_numpy()) & (table["status"] == "ok").to_numpy()
        if is_dated.sum() >= FEWEST_DATED and column[is_dated].nunique() > 1:
            found["trend"] = trends(shares[is_dated], column[is_dated].rank().to_numpy(float))
    return found.assign(top_words=model.topics()["top_words"])


def trends(shares: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """By each share's covariance with the order in time, against its variance over all such orders."""
    times = ranks - ranks.mean()
    deviations = shares - shares.mean(axis=0)
    scores = times @ deviations / np.sqrt(np.mean(times**2) * np.sum(deviations**2, axis=0) + 1e-20)
    is_clear = q_values(2 * stats.norm.sf(np.abs(scores))) < LEVEL
    return np.where(is_clear, np.where(scores > 0, "rising", "falling"), "steady")


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name}_input"
    return name
