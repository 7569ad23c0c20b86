"""The number of topics that a default fit would choose, with scores for other numbers.

Quick fits with too many topics are merged down a topic at a time. That tree gives every smaller number at little cost,
on curves that are far smoother than those of separate fits.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.clustering import topic_count
from topoi.core import inputs, training
from topoi.core.estimator import threads_of, with_fit
from topoi.core.fit import Procedure
from topoi.core.inputs import AnyDocuments
from topoi.core.training import seed_of
from topoi.corpus.corpus import Corpus
from topoi.engine.executors import Threads
from topoi.engine.job import Progress, silent
from topoi.errors import InputError
from topoi.evaluation.information_bottleneck import merge_path
from topoi.evaluation.resampling import refits, require_choice, split
from topoi.metrics import coherence, held_out, topic_similarity
from topoi.metrics.ranking import top_columns
from topoi.models import plsa
from topoi.models.base import TopicModel
from topoi.models.lda import LDA
from topoi.models.plsa import PLSA

if TYPE_CHECKING:
    from distributed import Client

N_RUNS = 2
PASSES = 25
MOST_WORDS = 400_000
MOST_SURVEYED = 2  # Times the number that was chosen.
GRID_RATIO = 1.06
BACKGROUND_SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)


@dataclass(frozen=True)
class Choice:
    """The number of topics that `choose_k` recommends, and why. Printing it gives a summary.

    Attributes:
        n_topics: The recommended number.
        range: The fewest and the most topics that would also do.
        reason: A sentence that says how the number was chosen.
        table: A row for each `n_topics` that was tried, with its held-out `perplexity`, its mean coherence as `npmi`,
            and as `stability` the share of topics that two runs agree on. They come from quick fits, not from `model`.
            The choice follows the `modularity` of so many clusters, where there are enough documents to find that.
        model: A model with the recommended number, fitted to all the documents.

    Example:
        >>> choice = topoi.choose_k(topoi.example_corpus(), max_topics=8)
        >>> list(choice.table), choice.model.n_topics_ == choice.n_topics
        (['n_topics', 'perplexity', 'npmi', 'stability', 'modularity'], True)
    """

    n_topics: int
    range: tuple[int, int]
    reason: str
    table: pd.DataFrame
    model: TopicModel

    def __str__(self) -> str:
        return f"Chose {self.n_topics} topics (from {self.range[0]} to {self.range[1]} would do). {self.reason}"


def choose_k(
    documents: AnyDocuments,
    model: TopicModel | None = None,
    *,
    max_topics: int = topic_count.MOST_TOPICS,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> Choice:
    """Choose the number of topics as a fit with none given does, and score other numbers beside it.

    The number is that at which clusters of similar documents are most clearly apart.

    Args:
        documents: Any that `fit` takes.
        model: A model whose kind and settings to use, by default `LDA()`. It is not changed, and its `n_topics` is
            ignored. It must be one that takes `n_topics`, other than LSA, with no seed words or labels.
        max_topics: The most topics that it may choose.
        progress: As for `fit`.
        client: A Dask client, whose workers then do the work.

    Returns:
        A `Choice`, with `n_topics`, a `range` that would also do, the `reason`, a `table` of scores and the fitted
        `model`.

    Example:
        >>> choice = topoi.choose_k(topoi.example_corpus())
        >>> print(choice)
        Chose 4 topics ...
        >>> len(choice.model.topics())
        4
    """
    model, corpus = clone(LDA() if model is None else model), inputs.as_corpus(documents)
    require_choice(model, "Choosing the number of topics")
    if model.seed_words or model.labels:
        raise InputError("choose_k takes no seed words or labels. Leave them out, or fit the model with no number.")
    training.check_options(model)
    curves = training.choice_for(model, corpus, progress, checks.whole_number("max_topics", max_topics, 2))
    n_topics = curves["n_topics"]
    table = _scores(model, corpus, min(MOST_SURVEYED * n_topics, max_topics), n_topics, progress, client)
    table = table.merge(pd.DataFrame(curves["table"]), "left")
    workers = client if model.is_distributable else None
    model.set_params(n_topics=n_topics).fit(corpus, progress=progress, client=workers)
    procedure = Procedure(f"choose_k(max_topics={max_topics})", curves | {"table": table.to_dict("list")})
    fitted = with_fit(model, replace(model.fit_, procedure=procedure))
    return Choice(n_topics, (curves["range"][0], curves["range"][1]), curves["reason"], table, fitted)


def _scores(
    model: TopicModel, corpus: Corpus, most: int, n_chosen: int, progress: Progress, client: "Client | None"
) -> pd.DataFrame:
    # A copy of a training document is not held out, and would reward topics that learn documents by heart.
    distinct = corpus.select(~pd.Series(corpus.document_hashes).duplicated().to_numpy() & (corpus.lengths > 0))
    if len(distinct) == 1:
        return pd.DataFrame({"n_topics": [n_chosen], "perplexity": np.nan, "npmi": np.nan, "stability": np.nan})
    if len(np.unique(distinct.source_numbers)) == 1:  # The passages of a single document.
        distinct = replace(distinct, sources=None)
    train, test = split(distinct, seed_of(model.random_state), MOST_WORDS)
    quick = PLSA(most, max_iter=PASSES, tol=None, random_state=model.random_state, n_jobs=model.n_jobs)
    fits = list(refits(quick, train, N_RUNS, progress, client))
    progress("Comparing numbers of topics", 1)
    return _survey(fits, train, test, n_chosen)


def _survey(fits: list[TopicModel], train: Corpus, test: Corpus, n_chosen: int) -> pd.DataFrame:
    most = fits[0].n_topics_
    shown, hidden = held_out.halve(test.counts)
    if not hidden.nnz:
        shown = hidden = test.counts
    grid = {n_chosen, *np.round(most / GRID_RATIO ** np.arange(np.log(most) / np.log(GRID_RATIO) + 1))}
    unigram = normalize(train.counts.sum(axis=0).A + plsa.ROUGH_BETA, "l1")[0]
    rows = []
    with threads_of(fits[0]) as threads:
        for runs in zip(*(merge_path(_counts(fit)) for fit in fits), strict=True):
            if (n_topics := len(runs[0])) in grid:
                first, *others = topics = [normalize(counts.astype(float) + plsa.ROUGH_BETA, "l1") for counts in runs]
                scores = [_completion(topic_word, unigram, shown, hidden, threads) for topic_word in topics]
                npmi = coherence.npmi(*coherence.document_counts(train.counts, top_columns(first, 10))).mean()
                stability = np.mean([topic_similarity.recurs(first, other) for other in others])
                rows.append((n_topics, np.exp(-np.mean(scores)), npmi, stability))
    return pd.DataFrame(rows[::-1], columns=["n_topics", "perplexity", "npmi", "stability"])


def _completion(
    topic_word: np.ndarray, unigram: np.ndarray, shown: sparse.csr_matrix, hidden: sparse.csr_matrix, threads: Threads
) -> float:
    """The log-likelihood of a hidden word. Quick fits are too sure of themselves, so the unigram is a background."""
    shares = plsa.fold_in(shown, topic_word, plsa.ROUGH_ALPHA, threads)
    by_topics = held_out.word_probabilities(shares, topic_word, hidden)
    mixtures = ((1 - share) * by_topics + share * unigram[hidden.indices] for share in BACKGROUND_SHARES)
    return float(max(np.average(np.log(mixture), weights=hidden.data) for mixture in mixtures))


def _counts(fit: TopicModel) -> np.ndarray:
    return fit.topic_word_ * fit.topic_shares_[:, None] * fit.n_words_.sum()
