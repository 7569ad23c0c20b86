"""Plain, slow versions of the mathematics, written from the formulas and sharing no code with topoi."""

import itertools
from math import lgamma

import numpy as np
from scipy import optimize
from scipy.special import logsumexp, softmax


def gibbs(documents, words, n_words, alpha, beta, n_sweeps, seed):
    """The textbook collapsed sampler. Yields the token topics and word-topic counts after each sweep."""
    np.random.seed(seed)  # The legacy generator, so that a benchmark can compile this function as it is.
    n_topics = len(alpha)
    topics = np.random.randint(0, n_topics, len(words))
    in_document, of_word = np.zeros((documents.max() + 1, n_topics)), np.zeros((n_words, n_topics))
    totals = np.zeros(n_topics)
    for i in range(len(words)):
        in_document[documents[i], topics[i]] += 1
        of_word[words[i], topics[i]] += 1
        totals[topics[i]] += 1
    for _ in range(n_sweeps):
        for i in range(len(words)):
            d, w, k = documents[i], words[i], topics[i]
            in_document[d, k] -= 1
            of_word[w, k] -= 1
            totals[k] -= 1
            cumulative = np.cumsum((in_document[d] + alpha) * (of_word[w] + beta) / (totals + n_words * beta))
            topics[i] = k = np.searchsorted(cumulative, np.random.random() * cumulative[-1])
            in_document[d, k] += 1
            of_word[w, k] += 1
            totals[k] += 1
        yield topics, of_word


def tokens_of(counts):
    """The document and word of each token of a CSR matrix, row by row."""
    entries = counts.tocoo()
    return np.repeat(entries.row, entries.data), np.repeat(entries.col, entries.data)


def log_dirichlet_multinomial(counts, prior):
    """log p of one sequence with these counts, its distribution integrated out."""
    gains = sum(lgamma(n + a) - lgamma(a) for n, a in zip(counts, prior, strict=True))
    return gains + lgamma(sum(prior)) - lgamma(sum(prior) + sum(counts))


def log_joint(documents, words, topics, n_words, alpha, beta):
    """log p(w, z) of LDA. `alpha` may have a row for each document."""
    topics, n_topics = np.asarray(topics), np.shape(alpha)[-1]
    alphas = np.broadcast_to(alpha, (documents.max() + 1, n_topics))[np.unique(documents)]
    of_topics = (np.bincount(topics[documents == d], minlength=n_topics) for d in np.unique(documents))
    of_words = (np.bincount(words[topics == k], minlength=n_words) for k in range(n_topics))
    return sum(map(log_dirichlet_multinomial, of_topics, alphas)) + sum(
        log_dirichlet_multinomial(row, [beta] * n_words) for row in of_words
    )


def exact_posterior(documents, words, n_words, alpha, beta):
    """p(z | w) for every assignment, in the order of `itertools.product`."""
    states = itertools.product(range(np.shape(alpha)[-1]), repeat=len(words))
    weights = np.exp([log_joint(documents, words, state, n_words, alpha, beta) for state in states])
    return weights / weights.sum()


def exact_shares(words, topic_word, alpha):
    """The posterior mean of one document's shares under fixed topics, by enumeration."""
    total, mean = 0.0, np.zeros(len(alpha))
    for state in itertools.product(range(len(alpha)), repeat=len(words)):
        counts = np.bincount(state := np.array(state, int), minlength=len(alpha))
        weight = np.exp(log_dirichlet_multinomial(counts, alpha)) * np.prod(topic_word[state, words])
        total, mean = total + weight, mean + weight * (counts + alpha) / (len(words) + sum(alpha))
    return mean / total


def plsa(counts, start, alpha, beta, n_passes):
    """EM on the dense documents x topics x words array, updating shares and topics in turn."""

    def normalised(weights):
        return weights / weights.sum(axis=1, keepdims=True)

    def expected(shares, topics):
        return counts[:, None] * normalised(shares[:, :, None] * topics)

    shares, topics, trace = normalised(np.ones((len(counts), len(start)))), normalised(start + beta), []
    for _ in range(n_passes):
        trace.append(
            np.sum(counts * np.log(shares @ topics)) + alpha * np.log(shares).sum() + beta * np.log(topics).sum()
        )
        shares = normalised(expected(shares, topics).sum(axis=2) + alpha)
        topics = normalised(expected(shares, topics).sum(axis=0) + beta)
    return topics, trace


def log_evidence(words, topic_word, alpha):
    """log p(w) of one document under fixed topics, by enumeration."""
    states = itertools.product(range(len(alpha)), repeat=len(words))
    priors = ((s, log_dirichlet_multinomial(np.bincount(s, minlength=len(alpha)), alpha)) for s in states)
    return np.log(sum(np.exp(prior) * np.prod(topic_word[state, words]) for state, prior in priors))


def ctm_shares(counts, topic_word, mean, covariance, guess):
    """One document's expected shares at the best of SciPy's optima of CTM's bound, in lambda and log nu.

    It starts from the prior, from each topic, and from a guess at the shares.
    """
    precision, length, words = np.linalg.inv(covariance), counts.sum(), np.flatnonzero(counts)
    counts, topic_word = counts[words], topic_word[:, words]

    def loss(x):
        means, log_variances = np.split(x, 2)
        variances, weights = np.exp(log_variances), softmax(means)
        fit = counts @ np.log(weights @ topic_word) + length * (logsumexp(means) - logsumexp(means + variances / 2))
        pull, rates = precision @ (means - mean), length * softmax(means + variances / 2)
        divergence = ((means - mean) @ pull + precision.diagonal() @ variances - log_variances.sum()) / 2
        expected = weights * (topic_word @ (counts / (weights @ topic_word)))
        return divergence - fit, np.append(
            pull + rates - expected, (variances * (precision.diagonal() + rates) - 1) / 2
        )

    starts = [np.append(first, np.full(len(mean), -1.0)) for first in (mean, *(5 * np.eye(len(mean))))]
    starts.append(np.append(np.log(guess), -np.log(guess * length + precision.diagonal())))
    best = min((optimize.minimize(loss, start, jac=True) for start in starts), key=lambda result: result.fun)
    means, log_variances = np.split(best.x, 2)
    return softmax(means + np.exp(log_variances) / 2)
