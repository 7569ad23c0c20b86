"""Names such as "Exchange rate": the words, and pairs of neighbouring words, that best stand for each topic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, permutations

import numpy as np
import pandas as pd

from topoi.metrics.ranking import largest
from topoi.naming import word_ranking
from topoi.text.sequences import Sequences

BETWEEN_PHRASES = " & "
N_CANDIDATES = 12  # Of each topic's words.
MOST_TOKENS = 200_000  # Pairs are counted in so many, from all over the corpus.
N_RUNS = 50
FEWEST_DOCUMENTS = 5  # That have a pair.
LEAST_ORDER = 3  # Standard errors by which "a b" must outnumber "b a".
LEAST_TOGETHER = 0.15  # Of the uses of a pair's rarer word, the part that are in the pair.
MOST_WORDS = 3  # In a phrase. A word of the vocabulary may be several.
N_TEXTS = 1000  # Capitals are learned from the start of so many.
N_CHARACTERS = 300
LEAST_PARTNER = 0.2  # Of the score of a pair's better word, the part that the other must have.
ENOUGH = 2.2  # A phrase stands alone if it scores so many times the next.


@dataclass(frozen=True)
class Phrase:
    text: str
    score: float

    @property
    def words(self) -> set[str]:
        return set(self.text.casefold().split())


def names(
    topic_word: np.ndarray, shares: np.ndarray, words: Sequences, texts: Sequence[str], in_use: Iterable[str]
) -> list[str]:
    """One or two phrases for each topic. No two topics get the same name, nor one that is in use."""
    top_words = [_top_words(row) for row in word_ranking.relevance(topic_word, shares)]
    pairs = _pairs(words, [column for scores in top_words for column in scores])
    written = _written(texts)
    candidates = [_phrases(scores, pairs, words.words, written) for scores in top_words]
    found: dict[int, str] = {}
    leading: set[str] = set()
    taken = {name.casefold() for name in in_use}
    # A phrase leads the name of the topic that has most of it.
    claims = shares * [phrases[0].score for phrases in candidates]
    for topic in largest(claims, len(claims)).tolist():
        phrases = candidates[topic]
        first = next((phrase for phrase in phrases if phrase.text not in leading), phrases[0])
        leading.add(first.text)
        found[topic] = next(name for name in _names_from(first, phrases) if name.casefold() not in taken)
        taken.add(found[topic].casefold())
    return [found[topic] for topic in range(len(found))]


def _names_from(first: Phrase, phrases: list[Phrase]) -> Iterator[str]:
    """Without end, the best first."""
    others = [phrase for phrase in phrases if not phrase.words & first.words]
    head = first.text[:1].title() + first.text[1:]
    if not others or (len(first.words) > 1 and first.score >= ENOUGH * others[0].score):
        yield head
    for other in others:
        yield f"{head}{BETWEEN_PHRASES}{other.text}"
    yield from (f"{head} ({number})" for number in count(2))


def _top_words(relevance: np.ndarray) -> dict[int, float]:
    return {column: float(relevance[column]) for column in largest(relevance, N_CANDIDATES).tolist()}


def _pairs(words: Sequences, columns: list[int]) -> dict[tuple[int, int], float]:
    """Those of these words that follow each other once stop words are gone, more often than the other way round.

    Each pair has the part of its rarer word's uses that are in it.
    """
    n_words = len(words.words)
    positions = _sample(len(words.tokens))
    tokens = words.tokens[positions]
    is_wanted = np.isin(tokens, columns, kind="table")
    starts = np.flatnonzero(is_wanted[:-1] & is_wanted[1:])
    documents = words.documents_at(positions[starts])
    are_neighbours = (np.diff(positions)[starts] == 1) & (positions[starts + 1] < words.starts[documents + 1])
    codes = tokens[starts].astype(np.int64) * n_words + tokens[starts + 1]
    uses = pd.DataFrame({"pair": codes, "document": documents})[are_neighbours].drop_duplicates()
    n_documents = uses["pair"].value_counts()
    frequent = n_documents[n_documents >= FEWEST_DOCUMENTS]
    first, second = np.divmod(frequent.index.to_numpy(), n_words)
    forwards = frequent.to_numpy()
    backwards = n_documents.reindex(second * n_words + first, fill_value=0).to_numpy()
    single = np.bincount(tokens, minlength=n_words)
    together = forwards / np.minimum(single[first], single[second])
    kept = (forwards - backwards >= LEAST_ORDER * np.sqrt(forwards + backwards)) & (together >= LEAST_TOGETHER)
    return {(int(first[pair]), int(second[pair])): float(together[pair]) for pair in np.flatnonzero(kept)}


def _sample(n_tokens: int) -> np.ndarray:
    """Positions, in evenly spaced runs."""
    if n_tokens <= MOST_TOKENS:
        return np.arange(n_tokens)
    starts = np.arange(N_RUNS) * (n_tokens // N_RUNS)
    return np.add.outer(starts, np.arange(MOST_TOKENS // N_RUNS)).ravel()


def _written(texts: Sequence[str]) -> Counter[str]:
    """How often each word is written in just that way, in texts from all over the corpus."""
    rows = range(0, len(texts), len(texts) // N_TEXTS + 1)
    return Counter(" ".join(texts[row][:N_CHARACTERS] for row in rows).split())


def _with_capitals(phrase: str, written: Counter[str]) -> str:
    """`NASA` and `Iraq` are seldom without theirs, while other words have them only to start a sentence."""

    def usual(word: str) -> str:
        form = max(word.upper(), word.capitalize(), key=written.__getitem__)
        return form if written[form] > 2 * written[word] + 1 and form.lower() == word else word

    return " ".join(map(usual, phrase.split(" ")))


def _phrases(
    scores: dict[int, float], pairs: dict[tuple[int, int], float], vocabulary: list[str], written: Counter[str]
) -> list[Phrase]:
    """Best first. A pair scores as both its words, less the more they are used apart."""
    words = {column: Phrase(_with_capitals(vocabulary[column], written), score) for column, score in scores.items()}
    found = list(words.values())
    for columns in filter(pairs.__contains__, permutations(words, 2)):
        first, second = words[columns[0]], words[columns[1]]
        lower, higher = sorted([first.score, second.score])
        pair = Phrase(f"{first.text} {second.text}", higher * pairs[columns] ** 0.25 + lower * pairs[columns] ** 0.5)
        if lower >= LEAST_PARTNER * higher and len(pair.words) <= MOST_WORDS and not first.words & second.words:
            found.append(pair)
    return sorted(found, key=lambda phrase: (-phrase.score, phrase.text))
