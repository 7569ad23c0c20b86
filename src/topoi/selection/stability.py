"""Whether other runs find the same topics, and the same fit."""

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.engine.job import Progress, silent
from topoi.measures import matching
from topoi.models.base import TopicModel
from topoi.models.inputs import AnyDocuments
from topoi.selection.consensus import consensus
from topoi.selection.refitting import plain_fit, refits
from topoi.text.cleaning import columns_of
from topoi.text.sequences import DROP

if TYPE_CHECKING:
    from distributed import Client

CLOSE_FIT = 0.01  # The range of the runs' objectives, as a fraction of their size.
MOST_TOPICS = 0.75


@dataclass(frozen=True)
class Stability:
    """`topics` has the share of runs that found each topic, and `runs` a row for the model and each refit."""

    topics: pd.DataFrame
    runs: pd.DataFrame
    converged: bool
    verdict: str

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
    """Fit the training documents again under other seeds, and compare the topics and the chains."""
    corpus = model.corpus_of(documents)
    consensus_runs = model.fit_.procedure.consensus_runs
    rows, similarities = [], []
    fit = partial(consensus, n_runs=consensus_runs) if consensus_runs else plain_fit
    others = refits(model, corpus, range(checks.whole_number("n_runs", n_runs, 1)), progress, client, fit)
    for other in chain([model], others):
        similarities.append(matching.match(matching.cosines(model.topic_word_, other.topic_word_))[1])
        tail = other.trace_[-max(1, other.n_iter_ // 10) :]
        objective = tail.mean() if len(tail) else np.nan
        rows.append(
            {"seed": other.seed_, "n_iter": other.n_iter_, "converged": other.converged_, "objective": objective}
        )
    found = np.array(similarities[1:]) >= matching.SAME_TOPIC
    runs = pd.DataFrame(rows).assign(shared_topics=[1, *found.mean(axis=1)])
    topics = model.topics()[["topic", "name"]].assign(
        stability=found.mean(axis=0), similarity=np.mean(similarities[1:], 0)
    )
    return Stability(topics, runs, *_verdict(runs, found.mean()))


def align(first: TopicModel, second: TopicModel) -> pd.DataFrame:
    """Pair the topics of any two models one to one, by the cosine of their word weights."""
    first.require_fitted()
    second.require_fitted()
    columns = columns_of(second.vocabulary_, first.vocabulary_, first.recipe_ or second.recipe_)
    shared = np.flatnonzero(columns != DROP)
    similarities = normalize(first.topic_word_)[:, columns[shared]] @ normalize(second.topic_word_)[:, shared].T
    partners, values = matching.match(np.minimum(similarities, 1))
    left, right = first.topics()[["topic", "name"]], second.topics()[["topic", "name"]].add_prefix("other_")
    table = left.assign(other_topic=partners, similarity=values).merge(right, "outer", "other_topic")
    table["other_topic"] = table["other_topic"].mask(table["other_topic"] < 0)
    table = table.fillna({"similarity": 0}).astype({"topic": "Int64", "other_topic": "Int64"})
    return table.sort_values("topic", ignore_index=True)[["topic", "name", "other_topic", "other_name", "similarity"]]


def _verdict(runs: pd.DataFrame, shared: float) -> tuple[bool, str]:
    spread = (runs["objective"].max() - runs["objective"].min()) / max(runs["objective"].abs().mean(), 1e-300)
    topics = f"{'They' if shared >= MOST_TOPICS else 'But they'} share {shared:.0%} of their topics"
    topics += "." if shared >= MOST_TOPICS else ": use a consensus fit, or fewer topics."
    if not runs["converged"].all():
        return (
            False,
            f"Not converged: {(~runs['converged']).sum()} of {len(runs)} runs never levelled off. Raise max_iter.",
        )
    if spread > CLOSE_FIT:
        return False, f"Not converged to one fit: the runs levelled off {spread:.1%} apart. Use a consensus fit."
    return True, f"Converged: all {len(runs)} runs levelled off within {spread:.2%} of each other. {topics}"
