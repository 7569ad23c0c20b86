"""Whether fits to other samples of the documents find the same topics."""

from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.base import clone

from topoi import checks
from topoi.core import inference
from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.core.topic_names import model_id
from topoi.engine.job import Progress, silent
from topoi.evaluation.consensus import agreed_fit
from topoi.evaluation.resampling import plain_fit, refits
from topoi.messages import counted
from topoi.metrics import topic_similarity
from topoi.models.base import TopicModel
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of

if TYPE_CHECKING:
    from distributed import Client

MOST_TOPICS = 0.75


@dataclass(frozen=True)
class Stability:
    """How often `stability` found each topic again. Printing it gives the verdict.

    Attributes:
        topics: A row for each `topic`, with its `name`, as `stability` the share of runs that found it, and its mean
            `similarity` to its partner in each run, from 0 to 1.
        runs: A row for the model itself, and then one for each run. It has the `seed`, the number of passes as
            `n_iter`, whether it `converged`, the mean `objective` of the last tenth of its passes, and as
            `shared_topics` the share of the model's topics that it found.
        converged: Whether the model and all the runs converged.
        verdict: A summary in words, with advice if something is wrong.
        model_id: A digest of the model's topics, by which `explore` refuses the result of another model.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> result = topoi.stability(topoi.NMF(3).fit(corpus), corpus, n_runs=2)
        >>> list(result.runs), len(result.runs)
        (['seed', 'n_iter', 'converged', 'objective', 'shared_topics'], 3)
    """

    topics: pd.DataFrame
    runs: pd.DataFrame
    converged: bool
    verdict: str
    model_id: str = field(default="", repr=False)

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
    """Check whether another sample of documents would have given the same topics.

    Each run fits the model again, to a random four fifths of the documents and under another seed. Its topics are
    paired with the model's, as by `align`. A topic counts as found if its partner has a similarity of 0.7 or more.
    One that is flagged `like chance` never counts, since a single frequent word can hold such a topic in place. The
    runs do not repeat your merges and splits.

    Args:
        model: A fitted model. It is not changed.
        documents: The model's training documents.
        n_runs: The number of runs. Each takes about as long as the model's own fit.
        progress: As for `fit`.
        client: A Dask client, whose workers then do the runs.

    Returns:
        A `Stability`, with a `verdict` in words, a table of `topics` and a table of `runs`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> result = topoi.stability(topoi.NMF(3).fit(corpus), corpus, n_runs=2)
        >>> print(result)
        Converged: all 3 runs levelled off. Fits to other samples of the documents share 100% of the topics.
        >>> result.topics["stability"].tolist()
        [1.0, 1.0, 1.0]
    """
    require_model(model)
    corpus = model.corpus_of(documents)
    unfitted = clone(model).set_params(random_state=model.seed_)
    if model.has_n_topics:
        unfitted.set_params(n_topics=len(model.fit_.unedited))
    if model.fit_.embedder and model.fit_.embedder.given is not None:
        unfitted.set_params(embeddings=inference.embeddings_of(model, corpus))
    consensus_runs = model.fit_.procedure.consensus_runs
    fit = partial(agreed_fit, n_runs=consensus_runs) if consensus_runs else plain_fit
    others = refits(unfitted, corpus, checks.whole_number("n_runs", n_runs, 1), progress, client, fit)
    rows, similarities = [], []
    for other in chain([model], others):
        similarities.append(topic_similarity.match(_similarities(model, other))[1])
        tail = other.trace_[-max(1, other.n_iter_ // 10) :]
        objective = tail.mean() if len(tail) else np.nan
        rows.append(
            {"seed": other.seed_, "n_iter": other.n_iter_, "converged": other.converged_, "objective": objective}
        )
    found = np.array(similarities[1:]) >= topic_similarity.SAME_TOPIC
    by_chance = model.fit_.by_chance
    found[:, by_chance] = False  # Even in shuffled text, each frequent word gathers a lasting cluster.
    runs = pd.DataFrame(rows).assign(shared_topics=[1, *found.mean(axis=1)])
    topics = model.topics()[["topic", "name"]].assign(
        stability=found.mean(axis=0), similarity=np.mean(similarities[1:], 0)
    )
    verdict = _verdict(runs, found.mean(), len(by_chance))
    return Stability(topics, runs, bool(runs["converged"].all()), verdict, model_id(model))


def align(first: TopicModel, second: TopicModel) -> pd.DataFrame:
    """Pair the topics of two models one to one, to see which they have in common.

    Topics are compared by their distinctive words: what each has of every word beyond the mean of its model's topics.

    Args:
        first, second: Fitted models. They may differ in kind, in number of topics and in vocabulary.

    Returns:
        A row for each pair, and for each topic that is left with no partner. Its columns are:

        - `topic` and `name`, in the first model;
        - `other_topic` and `other_name`, in the second;
        - `similarity`, a cosine from 0 to 1. From 0.7, the two count as the same topic. With no partner it is 0.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> table = topoi.align(topoi.LDA(3).fit(corpus), topoi.NMF(3).fit(corpus))
        >>> (table["similarity"] >= 0.7).tolist()
        [True, True, True]
    """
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


def _verdict(runs: pd.DataFrame, shared: float, n_by_chance: int) -> str:
    topics = f"Fits to other samples of the documents share {shared:.0%} of the topics"
    topics += "." if shared >= MOST_TOPICS else ": use fewer topics or more documents."
    if n_by_chance:
        topics += f" That does not count {counted(n_by_chance, 'topic')} flagged 'like chance'."
    if n_unfinished := (~runs["converged"]).sum():
        return f"Not converged: {n_unfinished} of {len(runs)} runs never levelled off. Raise max_iter. {topics}"
    return f"Converged: all {len(runs)} runs levelled off. {topics}"
