"""The phrases that each topic's documents write, such as "easy to set up", from which its name is chosen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from topoi.metrics.ranking import largest
from topoi.naming import spelling, word_ranking
from topoi.naming.occurrences import MOST_TERMS, NO_WORD, Clauses, Runs, combined
from topoi.naming.text_sample import TextSample
from topoi.storage.values import storable

BETWEEN_PHRASES = " & "  # In the names that earlier versions suggested.
FEWEST_DOCUMENTS = 5  # That write a phrase in just that way. One in fewer could point to a person.
N_WORDS = 25  # A phrase has one of so many of a topic's most relevant words.
N_LEADING = 3  # A document's phrases are shared out among so many of its topics.
N_KEPT = 8  # For each topic: so many single terms, and so many longer phrases.
N_SPELLINGS = 8  # The uses from which a phrase's capitals are learned.
LEAST_BOUNDED = 0.15  # Small words end a phrase only if a clause ends there so often: "set up", but not "listen to".
WORTH = np.array([0, 1, 1.7, 1.25])  # By a phrase's number of terms. Two say more than one, and three are long.
WORTH_OF_COMPOUND = 1.6  # One term of several words, such as "alarm clock" or "not working".
COST_OF_CUT = 0.4  # Of its worth, for a phrase that never ends before punctuation or a small word.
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


@dataclass(frozen=True, eq=False)
class Tally:
    """The candidates. Each is a run of terms, in whichever wording, within one topic."""

    runs: Runs
    groups: Groups
    topics: np.ndarray
    columns: np.ndarray  # Candidates x MOST_TERMS, like the next two.
    is_term: np.ndarray  # False beyond a candidate's last.
    is_negated: np.ndarray

    @classmethod
    def of(cls, runs: Runs, run_topics: np.ndarray, clauses: Clauses) -> Self:
        groups = Groups.by(combined(runs.meanings, run_topics))
        places = runs.firsts[groups.firsts, None] + np.arange(MOST_TERMS)
        is_term = places <= runs.lasts[groups.firsts, None]
        columns = clauses.terms.tokens.take(places, mode="clip")
        is_negated = clauses.is_negated.take(places, mode="clip")
        return cls(runs, groups, run_topics[groups.firsts], columns, is_term, is_negated)

    @cached_property
    def is_counted(self) -> np.ndarray:
        """A mask of the runs. A document counts once, however often it repeats itself."""
        is_first = _are_first(combined(self.runs.meanings, self.groups.numbers), self.runs.documents)
        return is_first & (self.runs.n_added == 0)

    @cached_property
    def n_uses(self) -> np.ndarray:
        return self.groups.sums(self.is_counted)

    @cached_property
    def is_single(self) -> np.ndarray:
        return ~self.is_term[:, 1]

    def parts(self) -> np.ndarray:
        """Each candidate's part of its terms' uses in its topic."""
        n_uses = self.n_uses[:, None]
        return self.is_term * n_uses / np.maximum(self._n_with(self.columns, self.is_single), n_uses)

    def worths(self, n_documents: np.ndarray, clauses: Clauses) -> np.ndarray:
        """A candidate is worth more if it is full, typical of its topic, whole, and not contradicted there."""
        is_compound = (
            np.array([" " in word for word in clauses.terms.words])[self.columns[:, 0]] | self.is_negated[:, 0]
        )
        fullness = np.where(self.is_single & is_compound, WORTH_OF_COMPOUND, WORTH[self.is_term.sum(axis=1)])
        typicality = self.n_uses / (self.n_uses + HALF_TYPICAL * n_documents[self.topics])
        return fullness * typicality * self._wholeness() * self._agreement(clauses.affirmed[self.columns])

    def _agreement(self, words: np.ndarray) -> np.ndarray:
        """Low for "works fine" where many say "does not work", and for that where few do."""
        n_affirmed = self._n_with(words, self.is_single & ~self.is_negated[:, 0])
        n_negated = self._n_with(words, self.is_single & self.is_negated[:, 0])
        denial = np.minimum(n_negated / np.maximum(n_affirmed, 1), 1)
        return np.where(self.is_negated, denial, 1 - denial).min(axis=1, where=self.is_term, initial=1)

    def _n_with(self, columns: np.ndarray, is_summed: np.ndarray) -> np.ndarray:
        """For each column, the uses of those candidates in its row's topic that begin with it."""
        keys = columns * np.int64(self.topics.max(initial=0) + 1) + self.topics[:, None]
        numbers = pd.factorize(keys.ravel())[0].reshape(keys.shape)
        return np.bincount(numbers[:, 0], self.n_uses * is_summed, numbers.size)[numbers]

    def _wholeness(self) -> np.ndarray:
        """A run that other words follow may be a fragment, and is one if the same word does: "order a new"."""
        runs = self.runs
        is_cut = self.is_counted & (runs.next_words != NO_WORD)
        longer = Groups.by(combined(combined(runs.meanings, self.groups.numbers), runs.next_words))
        n_commonest = np.zeros(len(self.topics))
        np.maximum.at(n_commonest, self.groups.numbers[longer.firsts], longer.sums(is_cut))
        n_cut = self.groups.sums(is_cut)
        return (1 - n_commonest / (self.n_uses + 1)) * (1 - COST_OF_CUT * n_cut / (self.n_uses + 1))


def found(sample: TextSample, clauses: Clauses, topic_word: np.ndarray, shares: np.ndarray) -> list[list[Phrase]]:
    """For each topic, the best first."""
    vocabulary = clauses.terms.words
    is_relevant = np.zeros(len(vocabulary), bool)
    for row in word_ranking.relevance(topic_word, shares):
        is_relevant[largest(row, N_WORDS)] = True
    runs = clauses.runs(is_relevant[clauses.terms.tokens])
    tally = Tally.of(runs, _likeliest_topics(runs, sample, clauses, topic_word), clauses)
    parts = tally.parts()
    worths = tally.worths(sample.shares.sum(axis=0), clauses)
    relevance = (
        topic_word[tally.topics[:, None], tally.columns] * word_ranking.rarity(topic_word, shares)[tally.columns]
    )
    scores = worths * (relevance * credit(parts)).sum(axis=1)

    is_usual = _in_usual_wording(runs, tally.groups, sample, clauses)
    ranked = np.flatnonzero((tally.groups.sums(is_usual) > 0) & (scores > 0))
    ranked = ranked[np.argsort(-scores[ranked], kind="stable")]
    ranked = ranked[_ranks(2 * tally.topics[ranked] + tally.is_single[ranked]) < N_KEPT]
    examples = np.flatnonzero(is_usual & np.isin(tally.groups.numbers, ranked))
    examples_of = pd.Series(examples).groupby(tally.groups.numbers[examples]).indices
    phrases: list[list[Phrase]] = [[] for _ in topic_word]
    for own in ranked.tolist():
        words = [vocabulary[column] for column in tally.columns[own, tally.is_term[own]]]
        text = _as_written(examples[examples_of[own]], runs, sample, clauses)
        if text and len(set(words)) == len(words):
            own_parts = parts[own, : len(words)].round(4).tolist()
            phrases[tally.topics[own]].append(Phrase(text, words, own_parts, round(float(worths[own]), 4)))
    return phrases


def _likeliest_topics(runs: Runs, sample: TextSample, clauses: Clauses, topic_word: np.ndarray) -> np.ndarray:
    """For each run, that of its document's leading topics which is likeliest to have given its terms."""
    leading = np.argsort(-sample.shares, axis=1, kind="stable")[:, :N_LEADING]
    topics = np.repeat(leading, clauses.terms.lengths, axis=0)
    priors = np.repeat(np.take_along_axis(sample.shares, leading, axis=1), clauses.terms.lengths, axis=0)
    joint = priors * topic_word[topics, clauses.terms.tokens[:, None]]
    totals = np.cumsum(np.pad(joint, [(1, 0), (0, 0)]), axis=0, dtype=float)
    return topics[runs.firsts, (totals[runs.lasts + 1] - totals[runs.firsts]).argmax(axis=1)]


def _in_usual_wording(runs: Runs, candidates: Groups, sample: TextSample, clauses: Clauses) -> np.ndarray:
    """A mask of the runs that have their candidate's commonest wording, of those that may be shown."""
    anywhere = Groups.by(runs.wordings)
    n_sources = anywhere.sums(_are_first(runs.wordings, sample.sources[runs.documents]))
    # A word just as the vocabulary has it gives nothing more away. But "not better" is seldom how its uses are written.
    is_term = np.isin(runs.wordings[anywhere.firsts], clauses.wordings_of_terms())
    may_be_shown = (n_sources >= FEWEST_DOCUMENTS) | (is_term & ~clauses.is_negated[runs.firsts[anywhere.firsts]])

    wordings = Groups.by(combined(runs.wordings, candidates.numbers))
    n_uses = np.bincount(wordings.numbers)
    is_whole = wordings.sums(runs.is_bounded) >= LEAST_BOUNDED * n_uses
    allowed = np.flatnonzero(
        is_whole & runs.is_ordered[wordings.firsts] & may_be_shown[anywhere.numbers[wordings.firsts]]
    )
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
