"""Escaping bad optima: merge two topics that are one subject, and split one that is two.

A sampler moves a token at a time, so it can do neither. Costs and gains are changes in the log-likelihood of the
pilot's tokens. They propose moves, and another pilot decides.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, xlogy
from sklearn.preprocessing import normalize

from topoi.models.lda.start.pilot import Pilot

MOST_ROUNDS = 6
WORDS_IN_SPLIT = 200  # A topic's commonest. Rare words could be parted any way at all.
SPLIT_STEPS = 12
SMOOTHING = 0.1


class Merger(NamedTuple):
    cost: float
    kept: int
    freed: int


class Split(NamedTuple):
    gain: float
    topic: int
    second_part: np.ndarray  # Its count of each word.


def improved(pilot: Pilot) -> Pilot:
    most_moves = pilot.job.n_topics
    for _ in range(MOST_ROUNDS):
        moves = _moves(pilot)[:most_moves]
        if not moves:
            break
        moved = _after(moves, pilot)
        if moved.log_likelihood > pilot.log_likelihood:
            pilot = moved
        else:
            most_moves = len(moves) // 2
    return pilot


def _moves(pilot: Pilot) -> list[tuple[Merger, Split]]:
    """Each merger frees a topic for a split that gains more. No topic is in two moves."""
    splits = sorted(_splits(pilot), key=lambda split: -split.gain)
    taken: set[int] = set()
    moves = []
    for merger in sorted(_mergers(pilot)):
        if taken.isdisjoint([merger.kept, merger.freed]):
            others = (split for split in splits if split.topic not in {*taken, merger.kept, merger.freed})
            split = next(others, None)
            if split is None or split.gain <= max(merger.cost, 0):
                break
            moves.append((merger, split))
            taken |= {merger.kept, merger.freed, split.topic}
    return moves


def _after(moves: list[tuple[Merger, Split]], pilot: Pilot) -> Pilot:
    counts = pilot.word_counts
    alpha = pilot.priors.prior.alpha.copy()
    for merger, split in moves:
        counts[merger.kept] += counts[merger.freed]
        alpha[merger.kept] += alpha[merger.freed]
        counts[merger.freed] = split.second_part
        counts[split.topic] = np.maximum(counts[split.topic] - split.second_part, 0)
        alpha[[merger.freed, split.topic]] = alpha[split.topic] / 2
    priors = replace(pilot.priors, prior=replace(pilot.priors.prior, alpha=alpha))
    return Pilot.run(pilot.sample, priors, replace(pilot.job, start=counts + priors.beta))


def _mergers(pilot: Pilot) -> list[Merger]:
    """Each topic with the one most like it in words, and in documents."""
    by_word = pilot.word_counts
    by_document = pilot.document_counts
    pairs = set()
    for counts in by_word, by_document:
        roots = normalize(np.sqrt(counts))
        likeness = roots @ roots.T - 2 * np.eye(len(roots))
        pairs |= {(min(pair), max(pair)) for pair in enumerate(likeness.argmax(axis=1).tolist())}
    sizes = by_word.sum(axis=1, keepdims=True)
    # Words are predicted worse by the merged topic, and documents no longer have to choose between the two.
    return [
        Merger(_mixing(sizes, *pair) - _mixing(by_word, *pair) - _mixing(by_document, *pair), *pair) for pair in pairs
    ]


def _mixing(counts: np.ndarray, first: int, second: int) -> float:
    """The entropy, in all, of telling which of two rows each count is from, given its column."""
    left, right = counts[first], counts[second]
    return float(np.sum(xlogy(left + right, left + right) - xlogy(left, left) - xlogy(right, right)))


def _splits(pilot: Pilot) -> list[Split]:
    order = np.argsort(pilot.token_topics, kind="stable")
    ends = np.cumsum(np.bincount(pilot.token_topics, minlength=pilot.job.n_topics))[:-1]
    tokens = zip(np.split(pilot.documents[order], ends), np.split(pilot.words[order], ends), strict=True)
    splits = []
    for topic, (documents, words) in enumerate(tokens):
        if len(documents):
            _, rows = np.unique(documents, return_inverse=True)
            counts = sparse.csr_matrix((np.ones(len(rows)), (rows, words)), (rows.max() + 1, pilot.sample.n_words))
            gain, memberships = _in_two(counts)
            splits.append(Split(gain, topic, counts.T @ memberships[:, 1]))
    return splits


def _in_two(counts: sparse.csr_matrix) -> tuple[float, np.ndarray]:
    """A mixture of two unigrams for one topic's tokens: its gain over one, and each document's memberships."""
    totals = counts.sum(axis=0).A1
    commonest = np.argsort(-totals, kind="stable")[:WORDS_IN_SPLIT]
    counts = counts[:, commonest]
    # The documents with the topic's commonest word begin on one side.
    has_it = counts[:, 0].toarray() > 0
    memberships = np.where(has_it, [0.9, 0.1], [0.4, 0.6])
    for _ in range(SPLIT_STEPS):
        parts = counts.T @ memberships + SMOOTHING
        joint = counts @ np.log(parts / parts.sum(axis=0)) + np.log(memberships.mean(axis=0) + 1e-300)
        marginals = logsumexp(joint, axis=1, keepdims=True)
        memberships = np.exp(joint - marginals)
    as_one = xlogy(totals[commonest], totals[commonest] / totals[commonest].sum()).sum()
    return float(marginals.sum() - as_one - np.count_nonzero(totals[commonest])), memberships
