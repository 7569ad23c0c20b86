"""Whether fits to other samples of the documents find the same topics."""

from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from topoi import checks
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import model_id
from topoi.engine.job import Progress, silent
from topoi.evaluation.consensus import consensus
from topoi.evaluation.resampling import fit_to_most, plain_fit, refits
from topoi.metrics import topic_similarity
from topoi.models.base import TopicModel
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of

if TYPE_CHECKING:
    from distributed import Client

MOST_TOPICS = 0.75


@dataclass(frozen=True)
class Stability:
    """`topics` has the share of runs that found each topic, and `runs` a row for the model and each refit."""

    topics: pd.DataFrame
    runs: pd.DataFrame
    converged: bool
    verdict: str
    model_id: str = field(default="", repr=False)  # Of the model that it is about.

    def __str__(self) -> str:
        return self.verdict


def stability(
    model: TopicModel,
    documents: AnyDocuments,
    n_runs: int = 5,
    *,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> Stability:
    """Fit again, each time to another four fifths of the training documents, and compare the topics."""
    corpus = model.corpus_of(documents)
    consensus_runs = model.fit_.procedure.consensus_runs
    rows, similarities = [], []
    fit = partial(fit_to_most, fit=partial(consensus, n_runs=consensus_runs) if consensus_runs else plain_fit)
    others = refits(model, corpus, range(checks.whole_number("n_runs", n_runs, 1)), progress, client, fit)
    for other in chain([model], others):
        similarities.append(topic_similarity.match(_similarities(model, other))[1])
        tail = other.trace_[-max(1, other.n_iter_ // 10) :]
        objective = tail.mean() if len(tail) else np.nan
        rows.append(
            {"seed": other.seed_, "n_iter": other.n_iter_, "converged": other.converged_, "objective": objective}
        )
    found = np.array(similarities[1:]) >= topic_similarity.SAME_TOPIC
    runs = pd.DataFrame(rows).assign(shared_topics=[1, *found.mean(axis=1)])
    topics = model.topics()[["topic", "name"]].assign(
        stability=found.mean(axis=0), similarity=np.mean(similarities[1:], 0)
    )
    return Stability(topics, runs, bool(runs["converged"].all()), _verdict(runs, found.mean()), model_id(model))


def align(first: TopicModel, second: TopicModel) -> pd.DataFrame:
    """Pair the topics of any two models one to one, by the cosine of the words that mark them out."""
    first.require_fitted()
    second.require_fitted()
    partners, values = topic_similarity.match(_similarities(first, second))
    left, right = first.topics()[["topic", "name"]], second.topics()[["topic", "name"]].add_prefix("other_")
    table = left.assign(other_topic=partners, similarity=values).merge(right, "outer", "other_topic")
    table["other_topic"] = table["other_topic"].mask(table["other_topic"] < 0)
    table = table.fillna({"similarity": 0}).astype({"topic": "Int64", "other_topic": "Int64"})
    return table.sort_values("topic", ignore_index=True)[["topic", "name", "other_topic", "other_name", "similarity"]]


def _similarities(first: TopicModel, second: TopicModel) -> np.ndarray:
    columns = columns_of(second.vocabulary_, first.vocabulary_, first.recipe_ or second.recipe_)
    shared = np.flatnonzero(columns != DROP)
    own, other = (topic_similarity.marks(model.topic_word_, model.topic_shares_) for model in (first, second))
    return own[:, columns[shared]] @ other[:, shared].T


def _verdict(runs: pd.DataFrame, shared: float) -> str:
    topics = f"Fits to other samples of the documents share {shared:.0%} of the topics"
    topics += "." if shared >= MOST_TOPICS else ": use fewer topics or more documents."
    if n_unfinished := (~runs["converged"]).sum():
        return f"Not converged: {n_unfinished} of {len(runs)} runs never levelled off. Raise max_iter. {topics}"
    return f"Converged: all {len(runs)} runs levelled off. {topics}"
