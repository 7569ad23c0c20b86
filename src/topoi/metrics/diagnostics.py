"""Signs that a topic is not worth reading."""

from collections.abc import Collection

import numpy as np
from scipy import sparse
from scipy.special import rel_entr
from sklearn.preprocessing import normalize

from topoi.engine import matrices
from topoi.metrics.ranking import as_distributions, top_columns
from topoi.metrics.topic_similarity import marks

TINY = 0.1  # Of an even share.
DUPLICATE = 0.8
WORDS_COMPARED = 30
WORDS_TESTED = 10
BACKGROUND = 0.3  # Of the median topic's distance from the background.
FEW_DOCUMENTS = 3
DOCUMENTS_PER_TOPIC = 10
TOPICS_AT_ONCE = 500


def flags(
    topic_word: np.ndarray,
    shares: np.ndarray,
    doc_topic: np.ndarray,
    lengths: np.ndarray,
    by_chance: Collection[int] = (),
) -> list[str]:
    """For each topic, what is wrong with it, if anything."""
    topics = as_distributions(topic_word)
    used = shares * lengths.sum() >= 0.999
    checks = {
        "tiny": shares < TINY / len(shares),
        "background": _like_background(topics, shares, used),
        "few documents": _owed_to_few(doc_topic, lengths),
        "like chance": np.isin(np.arange(len(shares)), list(by_chance)),
    }
    found = [[name for name, marked in checks.items() if marked[topic]] for topic in range(len(shares))]
    for topic, larger in _duplicates(topics).items():
        found[topic].append(f"duplicate of {larger}")
    return [", ".join(names) if in_use else "unused" for names, in_use in zip(found, used, strict=True)]


def like_chance(topic_word: np.ndarray, shares: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    """A mask of the topics whose marking words meet in documents no oftener than those of shuffled text might.

    A pair of tokens weighs one over its document's length. The words were picked for meeting, so the excess of pairs
    must be more standard errors than the luckiest of all pairs of words would have.
    """
    n_topics, n_words = topic_word.shape
    top = top_columns(marks(topic_word, shares), WORDS_TESTED)
    starts = np.arange(0, top.size + 1, top.shape[1])
    members = sparse.csr_matrix((np.ones(top.size), top.ravel(), starts), topic_word.shape).T.tocsr()
    observed = np.zeros(n_topics)
    for _, part in matrices.parts_of(counts):
        weights = 1 / np.maximum(matrices.row_totals(part), 1)
        observed += weights @ ((part @ members).power(2) - part.astype(float).power(2) @ members) / 2
    lengths = matrices.row_totals(counts)
    lengths = lengths[lengths > 1]
    rates = matrices.column_totals(counts)[top] / max(counts.sum(), 1)
    chance = (rates.sum(axis=1) ** 2 - (rates**2).sum(axis=1)) / 2
    excess = observed - chance * (lengths - 1).sum()
    return excess < np.sqrt(2 * np.log1p(n_words**2 / 2) * chance * (1 - 1 / lengths).sum())


def exclusivity(topic_word: np.ndarray, top: np.ndarray) -> np.ndarray:
    """The mean over a topic's top words of p(w | k) / sum over j of p(w | j)."""
    topics = as_distributions(topic_word)
    return np.mean(np.take_along_axis(topics, top, axis=1) / np.maximum(topics.sum(axis=0)[top], 1e-300), axis=1)


def diversity(top: np.ndarray) -> np.ndarray:
    """For each topic, its part in the share of all top words that are distinct: a word shared by n counts 1 / n."""
    return np.mean(1 / np.bincount(top.ravel())[top], axis=1)


def _like_background(topics: np.ndarray, shares: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Close to the whole corpus, or to even weights, where other topics are not."""
    marked = np.zeros(len(topics), bool)
    for background in (shares @ topics, 1 / topics.shape[1]) if used.sum() > 2 else ():
        distances = np.array([rel_entr(topic, background + 1e-300).sum() for topic in topics])
        marked |= distances < BACKGROUND * np.median(distances[used])
    return marked


def _owed_to_few(doc_topic: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A few documents hold over half of it, in a corpus with many for each topic."""
    if len(lengths) < DOCUMENTS_PER_TOPIC * doc_topic.shape[1]:
        return np.zeros(doc_topic.shape[1], bool)
    columns = (np.abs(column) * lengths for column in doc_topic.T)
    return np.array([np.partition(words, -FEW_DOCUMENTS)[-FEW_DOCUMENTS:].sum() > words.sum() / 2 for words in columns])


def _duplicates(topics: np.ndarray) -> dict[int, int]:
    """Each topic whose top words overlap those of a larger one, by the Bhattacharyya coefficient."""
    top = top_columns(topics, WORDS_COMPARED)
    weights = np.sqrt(np.take_along_axis(topics, top, axis=1))
    starts = np.arange(0, top.size + 1, top.shape[1])
    heads = normalize(sparse.csr_matrix((weights.ravel(), top.ravel(), starts), topics.shape))
    found: dict[int, int] = {}
    for first in range(0, len(topics), TOPICS_AT_ONCE):
        overlaps = np.tril((heads[first : first + TOPICS_AT_ONCE] @ heads.T).toarray(), first - 1)
        found |= {
            first + int(row): int(overlaps[row].argmax()) for row in np.flatnonzero(overlaps.max(axis=1) >= DUPLICATE)
        }
    return found
