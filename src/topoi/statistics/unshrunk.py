"""Estimates of each document's shares that are right on average, however short it is and whatever the prior.

A document's word frequencies f have the expectation theta B, for its shares theta and the topics B. So f A has the
expectation theta for any A with B A = I. The A with least variance for a document of the usual words m is that of
generalised least squares,

    A = D^-1 B' (B D^-1 B')^-1, where D = diag(m).

One estimate is noisy and may be below 0 or above 1. But its error has mean zero, so a regression on such estimates is
not biased, and its residuals show the uncertainty of the shares along with their spread.
"""

import numpy as np
from scipy import sparse

from topoi.engine import matrices
from topoi.statistics.least_squares import safe_divide

LEAST_EIGENVALUE = 1e-10  # As a part of the largest. Topics that cannot be told apart get equal shares.
LEAST_FOREGROUND = 0.1  # Of a document's words. It limits the weight of one that is nearly all background.


def word_scores(topic_word: np.ndarray, usual_shares: np.ndarray) -> np.ndarray:
    """A, which is words x topics. Each row sums to one."""
    topic_word = np.asarray(topic_word, float)
    usual_words = np.maximum(usual_shares, 1e-6) @ topic_word
    ratios = topic_word / np.where(usual_words > 0, usual_words, 1)
    scores = ratios.T @ np.linalg.pinv(topic_word @ ratios.T, LEAST_EIGENVALUE, hermitian=True)
    scores[usual_words == 0] = usual_shares
    return scores


def unshrunk(counts: sparse.csr_matrix, topic_word: np.ndarray, usual_shares: np.ndarray) -> np.ndarray:
    """Documents x topics, with zeros for a document that has no words."""
    scores = word_scores(topic_word, usual_shares)
    sums = np.zeros((counts.shape[0], len(topic_word)))
    for rows, part in matrices.parts_of(counts, counts.shape[0]):
        sums[rows] = part @ scores
    return safe_divide(sums, matrices.row_totals(counts)[:, None])


def without_background(estimates: np.ndarray, shares: np.ndarray, background_shares: np.ndarray) -> np.ndarray:
    """From shares of all words, with the background's last, to shares of the other words.

    The plain ratio would be biased, and its divisor can be zero. This is its tangent at the model's own shares.
    """
    of_topics = estimates[:, :-1]
    surplus = of_topics - shares * of_topics.sum(axis=1, keepdims=True)
    return shares + surplus / np.maximum(1 - background_shares, LEAST_FOREGROUND)[:, None]
