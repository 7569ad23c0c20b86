"""The phrases that each topic's documents write, such as "easy to set up", from which its name is chosen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topoi.metrics.ranking import largest
from topoi.naming import spelling, word_ranking
from topoi.naming.occurrences import MOST_TERMS, Clauses
from topoi.naming.text_sample import TextSample
from topoi.storage.values import storable

BETWEEN_PHRASES = " & "  # In the names of earlier versions.
FEWEST_DOCUMENTS = 5  # That write a phrase in just that way. One in fewer could point to a person.
N_WORDS = 25  # A phrase has one of so many of a topic's most relevant words.
N_LEADING = 3  # A document's phrases are shared out among so many of its topics.
N_KEPT = 8  # For each topic: so many single terms, and so many longer phrases.
N_SPELLINGS = 8  # The uses from which a phrase's capitals are learned.
LEAST_BOUNDED = 0.15  # Small words end a phrase only if a clause ends there so often: "set up", but not "listen to".
WORTH = np.array([0, 1, 1.8, 1.5])  # By a phrase's number of terms. Two say more than one, and three are long.
WORTH_OF_COMPOUND = 1.6  # A term of several words, such as "alarm clock".
HALF_TYPICAL = 0.08  # A phrase in this part of its topic's documents has half its worth.
HALF_PART = 0.2  # See `credit`.


@storable
@dataclass(frozen=True)
class Phrase:
    """Its score in a topic is its worth, times the sum over its words of their relevance times their `credit`."""

    text: str  # As it is written within a sentence.
    words: list[str]  # Those of the vocabulary that it has.
    parts: list[float]  # For each of them, the part of its uses in the topic that are in this phrase.
    worth: float = 1.0


def credit(parts: np.ndarray) -> np.ndarray:
    """How far a phrase stands for a word, from its part of the word's uses. A usual phrase need not have them all."""
    return parts * (1 + HALF_PART) / (parts + HALF_PART)


def found(sample: TextSample, clauses: Clauses, topic_word: np.ndarray, shares: np.ndarray) -> list[list[Phrase]]:
    """For each topic, the best first."""
    uses = _uses(sample, clauses, topic_word, shares)
    meanings = _meanings(uses, sample, clauses, topic_word, shares)
    worded = _in_usual_wording(uses, clauses)
    candidates = meanings.merge(worded.drop_duplicates(["topic", "meaning"])[["topic", "meaning", "start", "stop"]])
    candidates = candidates.sort_values("score", ascending=False, kind="stable")
    candidates = candidates.groupby(["topic", "is_single"]).head(N_KEPT)
    examples = worded.merge(candidates[["topic", "meaning"]]).groupby(["topic", "meaning"])["document"].unique()
    phrases: list[list[Phrase]] = [[] for _ in topic_word]
    for own in candidates.join(examples, ["topic", "meaning"]).to_dict("records"):
        tokens = [clauses.tokens.words[token] for token in clauses.tokens.tokens[own["start"] : own["stop"]]]
        words = [clauses.terms.words[term] for term in clauses.terms.tokens[own["first"] : own["last"] + 1]]
        text = spelling.as_written(tokens, [sample.texts[row] for row in own["document"][:N_SPELLINGS]])
        if text and len(set(words)) == len(words):
            parts = [round(own[f"part {place}"], 4) for place in range(len(words))]
            phrases[own["topic"]].append(Phrase(text, words, parts, round(own["worth"], 4)))
    return phrases


def _uses(sample: TextSample, clauses: Clauses, topic_word: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    """The occurrences, each with its `source` document and the likeliest `topic` for its words there."""
    is_relevant = np.zeros(topic_word.shape[1], bool)
    for row in word_ranking.relevance(topic_word, shares):
        is_relevant[largest(row, N_WORDS)] = True
    uses = clauses.occurrences(is_relevant[clauses.terms.tokens])
    leading = np.argsort(-sample.shares, axis=1, kind="stable")[:, :N_LEADING]
    topics = np.repeat(leading, clauses.terms.lengths, axis=0)
    priors = np.repeat(np.take_along_axis(sample.shares, leading, axis=1), clauses.terms.lengths, axis=0)
    joint = priors * topic_word[topics, clauses.terms.tokens[:, None]]
    totals = np.cumsum(np.pad(joint, [(1, 0), (0, 0)]), axis=0, dtype=float)
    first, last = uses["first"].to_numpy(), uses["last"].to_numpy()
    likeliest = (totals[last + 1] - totals[first]).argmax(axis=1)
    return uses.assign(topic=topics[first, likeliest], source=sample.sources[uses["document"]])


def _meanings(uses: pd.DataFrame, sample: TextSample, clauses: Clauses, topic_word: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    """For each topic and run of terms, in any wording: its terms' parts, its worth and its score."""
    n_documents = np.maximum(sample.shares.sum(axis=0), 1)
    uses = uses[uses["n_added"] == 0].drop_duplicates(["topic", "meaning", "document"])
    meanings = uses.groupby(["topic", "meaning"], as_index=False, sort=False).agg(
        first=("first", "first"), last=("last", "first"), n_uses=("document", "size"), n_cut=("is_cut", "sum")
    )
    topics = meanings["topic"].to_numpy()[:, None]
    n_uses = meanings["n_uses"].to_numpy()[:, None]
    places = meanings["first"].to_numpy()[:, None] + np.arange(MOST_TERMS)
    is_term = places <= meanings["last"].to_numpy()[:, None]
    is_single = ~is_term[:, 1]
    columns = clauses.terms.tokens.take(places, mode="clip")

    # A word's uses include the negated ones, so "working" gets little of a topic that says "not working".
    keys = topics * topic_word.shape[1] + columns
    by_word = pd.Series(n_uses[is_single, 0]).groupby(keys[is_single, 0]).sum()
    n_with_word = by_word.reindex(keys.ravel(), fill_value=0).to_numpy().reshape(keys.shape)
    parts = is_term * n_uses / np.maximum(n_with_word, n_uses)

    # A run that another word mostly follows is a fragment, as is "order a new".
    wholeness = (1 - meanings["n_cut"] / (meanings["n_uses"] + 1)) ** np.where(is_single, 0.5, 1)
    n_terms = is_term.sum(axis=1)
    is_compound = np.array([" " in word for word in clauses.terms.words])[columns[:, 0]]
    is_compound &= ~clauses.is_negated[places[:, 0]]
    typicality = n_uses[:, 0] / (n_uses[:, 0] + HALF_TYPICAL * n_documents[topics[:, 0]])
    worth = wholeness * typicality * np.where(is_single & is_compound, WORTH_OF_COMPOUND, WORTH[n_terms])
    relevance = topic_word[topics, columns] * word_ranking.rarity(topic_word, shares)[columns]
    scores = worth * (relevance * credit(parts)).sum(axis=1)
    meanings[[f"part {place}" for place in range(MOST_TERMS)]] = parts
    return meanings.assign(is_single=is_single, worth=worth, score=scores)


def _in_usual_wording(uses: pd.DataFrame, clauses: Clauses) -> pd.DataFrame:
    """Of each topic's uses of a run of terms, those in its commonest wording that may be shown."""
    n_sources = uses.drop_duplicates(["wording", "source"])["wording"].value_counts()
    is_common = n_sources.reindex(uses["wording"]).to_numpy() >= FEWEST_DOCUMENTS
    # A word just as the vocabulary has it gives nothing more away.
    uses = uses[is_common | uses["wording"].isin(clauses.wordings_of_terms())]
    keys = ["topic", "meaning", "wording"]
    wordings = uses.groupby(keys, as_index=False, sort=False).agg(
        n_added=("n_added", "first"), n_uses=("document", "size"), bounded=("is_bounded", "mean")
    )
    wordings = wordings[wordings["bounded"] >= LEAST_BOUNDED]
    wordings = wordings.assign(weight=wordings["n_uses"] * (1 + wordings["n_added"]))
    usual = wordings.sort_values("weight", ascending=False, kind="stable").drop_duplicates(["topic", "meaning"])
    return uses.merge(usual[keys])
