"""One way to judge any topic model, whoever fitted it.

A model is reduced to its topic-word matrix, so no library's own scoring code takes part.
Needs numpy, scipy and scikit-learn.
"""

from dataclasses import dataclass

import corpora
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score


@dataclass
class Task:
    """Training counts, and test documents cut at random into a shown and a hidden half."""

    vocabulary: list[str]
    train: sparse.csr_matrix
    shown: sparse.csr_matrix
    hidden: sparse.csr_matrix
    train_labels: np.ndarray

    def token_lists(self) -> list[list[str]]:
        """The training documents as words, in a fixed random order within each document."""
        rng, words = np.random.default_rng(0), np.array(self.vocabulary, dtype=object)
        rows = (np.repeat(row.indices, row.data) for row in self.train)
        return [words[rng.permutation(row)].tolist() for row in rows]


def load(name: str) -> Task:
    """Vectorise an English corpus (see corpora.py); a tenth of it is held out."""
    records = corpora.records(name)
    vectoriser = CountVectorizer(stop_words="english", token_pattern=r"\b[a-z]{3,}\b", min_df=5, max_df=0.5)
    counts = vectoriser.fit_transform(record["text"] for record in records)
    labels = np.array([str(record.get("label")) for record in records])
    rng = np.random.default_rng(0)
    usable = np.asarray(counts.sum(axis=1)).ravel() >= 2
    held_out = rng.random(len(records)) < 0.1
    train, test = counts[usable & ~held_out], counts[usable & held_out]
    known = np.asarray(train.sum(axis=0)).ravel() > 0
    train, test = train[:, known].sorted_indices(), test[:, known].sorted_indices()
    shown = test.copy()
    shown.data = rng.binomial(test.data, 0.5)
    hidden = test - shown
    shown.eliminate_zeros()
    vocabulary = vectoriser.get_feature_names_out()[known].tolist()
    return Task(vocabulary, train, shown, hidden, labels[usable & ~held_out])


def _word_probabilities(theta: np.ndarray, phi_t: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    spans = zip(theta, counts.indptr[:-1], counts.indptr[1:], strict=True)
    return np.concatenate([phi_t[counts.indices[start:stop]] @ row for row, start, stop in spans])


def fold_in(phi: np.ndarray, counts: sparse.csr_matrix, steps: int = 50) -> np.ndarray:
    """Topic shares by EM with the topics fixed and five pseudo-words spread evenly over them."""
    phi_t = np.ascontiguousarray(phi.T)
    theta = np.full((counts.shape[0], len(phi)), 1 / len(phi))
    ratio = counts.copy()
    for _ in range(steps):
        ratio.data = counts.data / _word_probabilities(theta, phi_t, counts)
        theta = theta * (ratio @ phi_t) + 5 / len(phi)
        theta /= theta.sum(axis=1, keepdims=True)
    return theta


def as_distributions(topic_word: np.ndarray) -> np.ndarray:
    """Rows scaled to sum to one, with a floor so that a single zero cannot decide a score."""
    phi = np.asarray(topic_word, dtype=float)
    phi = phi / phi.sum(axis=1, keepdims=True)
    return (1 - 1e-4) * phi + 1e-4 / phi.shape[1]


def perplexity(topic_word: np.ndarray, task: Task) -> float:
    """Document completion: shares from the shown half, scored on the hidden half. Lower is better."""
    phi = as_distributions(topic_word)
    p = _word_probabilities(fold_in(phi, task.shown), np.ascontiguousarray(phi.T), task.hidden)
    return float(np.exp(-(task.hidden.data @ np.log(p)) / task.hidden.data.sum()))


def npmi(topic_word: np.ndarray, task: Task, top: int = 10) -> float:
    """Mean NPMI of each topic's top words, by co-occurrence in training documents."""
    present, n, scores = (task.train > 0).astype(float).tocsc(), task.train.shape[0], []
    for row in topic_word:
        columns = present[:, np.argsort(-row)[:top]]
        joint = (columns.T @ columns).toarray() / n
        i, j = np.triu_indices(top, 1)
        pair = np.maximum(joint[i, j], 1e-12)
        scores.append(np.mean(np.log(pair / (joint[i, i] * joint[j, j])) / -np.log(pair)))
    return float(np.mean(scores))


def label_nmi(topic_word: np.ndarray, task: Task) -> float:
    """Agreement of each training document's largest topic with the corpus's own labels."""
    largest = fold_in(as_distributions(topic_word), task.train, steps=20).argmax(axis=1)
    return float(normalized_mutual_info_score(task.train_labels, largest))


def stability(first: np.ndarray, second: np.ndarray) -> float:
    """Share of topics that two fits have in common: matched one to one, cosine at least 0.8."""
    a, b = (m / np.linalg.norm(m, axis=1, keepdims=True) for m in (first, second))
    similarity = a @ b.T
    return float(np.mean(similarity[linear_sum_assignment(-similarity)] >= 0.8))
