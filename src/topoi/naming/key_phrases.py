"""The phrases that each topic's documents write, such as "easy to set up", from which its name is chosen."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from topoi.metrics.ranking import largest
from topoi.naming import spelling, word_ranking
from topoi.naming.occurrences import MOST_TERMS, Clauses, Runs, combined
from topoi.naming.text_sample import TextSample
from topoi.storage.values import storable

BETWEEN_PHRASES = " & "  # In the names that earlier versions suggested.
FEWEST_DOCUMENTS = 5  # That write a phrase in just that way. One in fewer could point to a person.
N_WORDS = 25  # A phrase has one of so many of a topic's most relevant words.
N_LEADING = 3  # A document's phrases are shared out among so many of its topics.
N_KEPT = 8  # For each topic: so many single terms, and so many longer phrases.
N_SPELLINGS = 8  # The uses from which a phrase's capitals are learned.
LEAST_BOUNDED = 0.15  # Small words end a phrase only if a clause ends there so often: "set up", but not "listen to".
WORTH = np.array([0, 1, 1.8, 1.5])  # By a phrase's number of terms. Two say more than one, and three are long.
WORTH_OF_COMPOUND = 1.6  # One term of several words, such as "alarm clock".
HALF_TYPICAL = 0.08  # A phrase in this part of its topic's documents has half its worth.
HALF_CREDIT = 0.2  # A phrase with about this part of a word's uses has half the credit for it.


@storable
@dataclass(frozen=True)
class Phrase:
    """Its score in a topic is its worth, times the sum over its words of their relevance times their `credit`."""

    text: str  # As it is written within a sentence.
    words: list[str]  # Those of the vocabulary that it has.
    parts: list[float]  # For each of them, the part of its uses in the topic that are in this phrase.
    worth: float


def credit(parts: np.ndarray) -> np.ndarray:
    """How far a phrase stands for a word, from its part of the word's uses. A usual phrase need not have them all."""
    return parts * (1 + HALF_CREDIT) / (parts + HALF_CREDIT)


class Groups(NamedTuple):
    """Of the runs that have the same key."""

    numbers: np.ndarray  # Each run's group.
    firsts: np.ndarray  # Each group's first run.

    @classmethod
    def by(cls, keys: np.ndarray) -> Self:
        numbers, _ = pd.factorize(keys)
        is_first = np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0
        return cls(numbers, np.flatnonzero(is_first))

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.numbers, values, len(self.firsts))


def found(sample: TextSample, clauses: Clauses, topic_word: np.ndarray, shares: np.ndarray) -> list[list[Phrase]]:
    """For each topic, the best first. A candidate is a topic's run of terms, in whichever wording."""
    is_relevant = np.zeros(topic_word.shape[1], bool)
    for row in word_ranking.relevance(topic_word, shares):
        is_relevant[largest(row, N_WORDS)] = True
    runs = clauses.runs(is_relevant[clauses.terms.tokens])
    run_topics = _likeliest_topics(runs, sample, clauses, topic_word)
    candidates = Groups.by(combined(runs.meanings, run_topics))
    topics = run_topics[candidates.firsts]
    places = runs.firsts[candidates.firsts, None] + np.arange(MOST_TERMS)
    is_term = places <= runs.lasts[candidates.firsts, None]
    columns = clauses.terms.tokens.take(places, mode="clip")

    # A document counts once, however often it repeats itself.
    is_counted = (runs.n_added == 0) & _are_first(combined(runs.meanings, candidates.numbers), runs.documents)
    n_uses = candidates.sums(is_counted)
    parts = _parts(n_uses, topics[:, None] * topic_word.shape[1] + columns, is_term)
    n_terms = is_term.sum(axis=1)
    is_compound = np.array([" " in word for word in clauses.terms.words])[columns[:, 0]]
    is_compound &= (n_terms == 1) & ~clauses.is_negated[places[:, 0]]
    typicality = n_uses / (n_uses + HALF_TYPICAL * sample.shares.sum(axis=0)[topics])
    # A run that another word mostly follows is a fragment, as is "order a new". A word alone is less of one.
    wholeness = (1 - candidates.sums(is_counted & runs.is_cut) / (n_uses + 1)) ** np.where(n_terms == 1, 0.5, 1)
    worths = np.where(is_compound, WORTH_OF_COMPOUND, WORTH[n_terms]) * typicality * wholeness
    relevance = topic_word[topics[:, None], columns] * word_ranking.rarity(topic_word, shares)[columns]
    scores = worths * (relevance * credit(parts)).sum(axis=1)

    is_usual = _in_usual_wording(runs, candidates, sample, clauses)
    ranked = np.flatnonzero((candidates.sums(is_usual) > 0) & (scores > 0))
    ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
    ranked = ranked[_ranks(2 * topics[ranked] + (n_terms[ranked] == 1)) < N_KEPT]
    examples = np.flatnonzero(is_usual & np.isin(candidates.numbers, ranked))
    examples_of = pd.Series(examples).groupby(candidates.numbers[examples]).indices
    phrases: list[list[Phrase]] = [[] for _ in topic_word]
    for own in ranked.tolist():
        words = [clauses.terms.words[column] for column in columns[own, is_term[own]]]
        text = _as_written(examples[examples_of[own]], runs, sample, clauses)
        if text and len(set(words)) == len(words):
            own_parts = parts[own, is_term[own]].round(4).tolist()
            phrases[topics[own]].append(Phrase(text, words, own_parts, round(float(worths[own]), 4)))
    return phrases


def _likeliest_topics(runs: Runs, sample: TextSample, clauses: Clauses, topic_word: np.ndarray) -> np.ndarray:
    """For each run, that of its document's leading topics which is likeliest to have given its terms."""
    leading = np.argsort(-sample.shares, axis=1, kind="stable")[:, :N_LEADING]
    topics = np.repeat(leading, clauses.terms.lengths, axis=0)
    priors = np.repeat(np.take_along_axis(sample.shares, leading, axis=1), clauses.terms.lengths, axis=0)
    joint = priors * topic_word[topics, clauses.terms.tokens[:, None]]
    totals = np.cumsum(np.pad(joint, [(1, 0), (0, 0)]), axis=0, dtype=float)
    return topics[runs.firsts, (totals[runs.lasts + 1] - totals[runs.firsts]).argmax(axis=1)]


def _parts(n_uses: np.ndarray, terms: np.ndarray, is_term: np.ndarray) -> np.ndarray:
    """Candidates x places: each one's part of the uses of its terms, which have other numbers in each topic.

    A word's uses include the negated ones, so "working" has little of itself in a topic that says "not working".
    """
    numbers = pd.factorize(terms.ravel())[0].reshape(terms.shape)
    n_with_term = np.bincount(numbers[:, 0], n_uses * ~is_term[:, 1], numbers.size)[numbers]
    return is_term * n_uses[:, None] / np.maximum(n_with_term, n_uses[:, None])


def _in_usual_wording(runs: Runs, candidates: Groups, sample: TextSample, clauses: Clauses) -> np.ndarray:
    """A mask of the runs that have their candidate's commonest wording, of those that may be shown."""
    anywhere = Groups.by(runs.wordings)
    n_sources = anywhere.sums(_are_first(runs.wordings, sample.sources[runs.documents]))
    # A word just as the vocabulary has it gives nothing more away.
    may_be_shown = (n_sources >= FEWEST_DOCUMENTS) | np.isin(
        runs.wordings[anywhere.firsts], clauses.wordings_of_terms()
    )

    wordings = Groups.by(combined(runs.wordings, candidates.numbers))
    n_uses = np.bincount(wordings.numbers)
    is_whole = wordings.sums(runs.is_bounded) >= LEAST_BOUNDED * n_uses
    allowed = np.flatnonzero(is_whole & may_be_shown[anywhere.numbers[wordings.firsts]])
    weights = n_uses * (1 + runs.n_added[wordings.firsts])  # Else "set" would always beat "set up".
    ranked = allowed[np.argsort(-weights[allowed], kind="stable")]
    usual = ranked[Groups.by(candidates.numbers[wordings.firsts[ranked]]).firsts]
    return np.isin(wordings.numbers, usual, kind="table")


def _as_written(uses: np.ndarray, runs: Runs, sample: TextSample, clauses: Clauses) -> str | None:
    tokens = clauses.tokens.tokens[runs.starts[uses[0]] : runs.stops[uses[0]]]
    documents = np.unique(runs.documents[uses])[:N_SPELLINGS]
    return spelling.as_written([clauses.tokens.words[token] for token in tokens], [sample.texts[d] for d in documents])


def _are_first(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A mask of the first entry with each pair."""
    return ~pd.Index(combined(hashes, values)).duplicated()


def _ranks(keys: np.ndarray) -> np.ndarray:
    """For each entry, the number of earlier ones with its key."""
    order = np.argsort(keys, kind="stable")
    ranks = np.empty(len(keys), int)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks
