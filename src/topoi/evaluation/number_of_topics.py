"""Choosing the number of topics.

Quick fits with too many topics, started from the documents' neighbourhoods, are merged down a topic at a time. That
tree gives every smaller number at little cost, on curves that are far smoother than those of separate fits.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import normalize

from topoi import checks
from topoi.core import inputs
from topoi.core.estimator import threads_of, with_fit
from topoi.core.fit import Curves, Procedure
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
WORDS_EACH = 1000
DOCUMENTS_EACH = 6
FEWEST_TRIED = 16
GRID_RATIO = 1.06
BACKGROUND_SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)
LEAST_GAIN, FEWEST_TO_JUDGE = 0.005, 100  # In log-likelihood a word, and in held-out words.
PRICE = 0.2  # Fit has levelled off where a topic adds under this part of the average one's gain.
ROOM = 0.8  # To see that, the level must be reached by this part of the topics tried.
SHARP = 0.06  # A true number of topics shows as a corner: its last fifth adds at least this part of the gain.
FLAT = 0.97  # And it has this part of all the gain.
ENOUGH = (0.65, 0.75, 0.85)  # Without a corner: the parts of the gain that give the range and the choice.


@dataclass(frozen=True)
class Choice:
    """The number of topics that `choose_k` recommends, and why. Printing it gives a summary.

    Attributes:
        n_topics: The recommended number.
        range: The fewest and the most topics that would also do.
        reason: A sentence that says how the number was chosen.
        table: A row for each `n_topics` that was tried, with its held-out `perplexity`, its mean coherence as `npmi`,
            and as `stability` the share of topics that two runs agree on. They come from quick fits, not from `model`.
        model: A model with the recommended number, fitted to all the documents.

    Example:
        >>> choice = topoi.choose_k(topoi.example_corpus(), max_topics=8)
        >>> list(choice.table), choice.model.n_topics_ == choice.n_topics
        (['n_topics', 'perplexity', 'npmi', 'stability'], True)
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
    max_topics: int = 100,
    progress: Progress = silent,
    client: "Client | None" = None,
) -> Choice:
    """Recommend a number of topics, and fit a model with it.

    It looks for the number beyond which more topics add little to the prediction of held-out words.

    Args:
        documents: Any that `fit` takes.
        model: A model whose kind and settings to use, by default `LDA()`. It is not changed, and its `n_topics` is
            ignored. It must be one that takes `n_topics`, other than LSA, with no seed words or labels.
        max_topics: The most topics to try. A small corpus is tried with fewer. Raise it for finer topics.
        progress: As for `fit`.
        client: A Dask client, whose workers then do the work.

    Returns:
        A `Choice`, with `n_topics`, a `range` that would also do, the `reason`, a `table` of scores and the fitted
        `model`.

    Example:
        >>> choice = topoi.choose_k(topoi.example_corpus())
        >>> print(choice)
        Chose 3 topics ...
        >>> len(choice.model.topics())
        3
    """
    model, corpus = clone(LDA() if model is None else model), inputs.as_corpus(documents)
    require_choice(model, "Choosing the number of topics")
    if model.seed_words or model.labels:
        raise InputError("With seed words or labels the number of topics is not searched for. Give a number.")
    inputs.require_words(corpus)
    # A copy of a training document is not held out, and would reward topics that learn documents by heart.
    distinct = corpus.select(~pd.Series(corpus.document_hashes).duplicated().to_numpy() & (corpus.lengths > 0))
    if len(np.unique(distinct.source_numbers)) > 1:
        train, test = split(distinct, seed_of(model.random_state), MOST_WORDS)
    elif len(distinct) > 1:  # The passages of a single document.
        train, test = split(replace(distinct, sources=None), seed_of(model.random_state), MOST_WORDS)
    else:
        table = pd.DataFrame({"n_topics": [1], "perplexity": np.nan, "npmi": np.nan, "stability": np.nan})
        model.set_params(n_topics=1).fit(corpus, progress=progress)
        return _chosen(model, (1, 1), "All the documents have the same words.", table, max_topics)
    most = min(checks.whole_number("max_topics", max_topics, 2), _most_supported(train))

    quick = PLSA(most, max_iter=PASSES, tol=None, random_state=model.random_state, n_jobs=model.n_jobs)
    fits = list(refits(quick, train, N_RUNS, progress, client))
    progress("Comparing numbers of topics", 1)
    table, scores = _survey(fits, train, test)
    n_topics, limits, reason = _advise(_gains(table), [run - run[1] for _, run in scores.items()], test)
    model.set_params(n_topics=n_topics).fit(
        corpus, progress=progress, client=client if model.is_distributable else None
    )
    return _chosen(model, limits, reason, table, max_topics)


def _most_supported(train: Corpus) -> int:
    by_words = max(int(train.lengths.sum()) // WORDS_EACH, FEWEST_TRIED)
    return min(by_words, max(len(train) // DOCUMENTS_EACH, 2), len(train.vocabulary) + 1)


def _chosen(model: TopicModel, limits: tuple[int, int], reason: str, table: pd.DataFrame, max_topics: int) -> Choice:
    n_topics = model.n_topics_
    curves = Curves(n_topics=n_topics, range=list(limits), reason=reason, table=table.to_dict("list"))
    procedure = Procedure(f"choose_k(max_topics={max_topics}), or -k auto", curves)
    return Choice(n_topics, limits, reason, table, with_fit(model, replace(model.fit_, procedure=procedure)))


def _survey(fits: list[TopicModel], train: Corpus, test: Corpus) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and each run's held-out log-likelihood a word by number of topics."""
    top, (shown, hidden) = fits[0].n_topics_, held_out.halve(test.counts)
    if not hidden.nnz:
        shown = hidden = test.counts
    grid = set(np.round(top / GRID_RATIO ** np.arange(np.log(top) / np.log(GRID_RATIO) + 1)))
    unigram = normalize(train.counts.sum(axis=0).A + plsa.ROUGH_BETA, "l1")[0]
    rows, scores = [], {}
    with threads_of(fits[0]) as threads:
        for runs in zip(*(merge_path(_counts(fit)) for fit in fits), strict=True):
            if (n_topics := len(runs[0])) in grid:
                first, *others = topics = [normalize(counts.astype(float) + plsa.ROUGH_BETA, "l1") for counts in runs]
                scores[n_topics] = [_completion(topic_word, unigram, shown, hidden, threads) for topic_word in topics]
                npmi = coherence.npmi(*coherence.document_counts(train.counts, top_columns(first, 10))).mean()
                stability = np.mean([topic_similarity.recurs(first, other) for other in others]) if others else np.nan
                rows.append((n_topics, np.exp(-np.mean(scores[n_topics])), npmi, stability))
    table = pd.DataFrame(rows[::-1], columns=["n_topics", "perplexity", "npmi", "stability"])
    return table, pd.DataFrame(scores).T.sort_index()


def _completion(
    topic_word: np.ndarray, unigram: np.ndarray, shown: sparse.csr_matrix, hidden: sparse.csr_matrix, threads: Threads
) -> float:
    """The log-likelihood of a hidden word. Quick fits are too sure of themselves, so the unigram is a background."""
    shares = plsa.fold_in(shown, topic_word, plsa.ROUGH_ALPHA, threads)
    by_topics = held_out.word_probabilities(shares, topic_word, hidden)
    mixtures = ((1 - share) * by_topics + share * unigram[hidden.indices] for share in BACKGROUND_SHARES)
    return float(max(np.average(np.log(mixture), weights=hidden.data) for mixture in mixtures))


def _advise(gains: pd.Series, runs: list[pd.Series], test: Corpus) -> tuple[int, tuple[int, int], str]:
    level, top = _level(gains), int(gains.index[-1])
    if gains.max() <= LEAST_GAIN:
        if test.lengths.sum() < FEWEST_TO_JUDGE:
            return 2, (1, 2), "There is too little text to tell, and two topics show more of it than one."
        return 1, (1, 1), "No number of topics predicts held-out text better than one."
    is_sharp = gains[level] - np.interp(0.8 * level, gains.index, gains) >= SHARP * gains[level]
    if level <= ROOM * top and is_sharp and gains[level] >= FLAT * gains.max():
        levels = [level, *map(_level, runs)]
        return level, (min(levels), max(levels)), "Held-out fit improves up to there, and then stops."
    low, chosen, high = (int((gains >= part * gains.max()).idxmax()) for part in ENOUGH)
    reason = f"That is the fewest with {ENOUGH[1]:.0%} of the gain in held-out fit that up to {top} topics give"
    return chosen, (low, high), f"{reason}, so more would add much reading and little fit."


def _gains(table: pd.DataFrame) -> pd.Series:
    """By number of topics, the log-likelihood a word over that of one topic."""
    perplexities = table.set_index("n_topics")["perplexity"]
    return np.log(perplexities[1] / perplexities)


def _level(gains: pd.Series) -> int:
    return int((gains - PRICE * gains.max() * gains.index / gains.index[-1]).idxmax())


def _counts(fit: TopicModel) -> np.ndarray:
    return fit.topic_word_ * fit.topic_shares_[:, None] * fit.n_words_.sum()
