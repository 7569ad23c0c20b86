"""CTM, against its bound and planted correlations."""

import numpy as np
import pytest
import reference
import samples
from scipy import sparse

import topoi
from topoi import CTM, PLSA
from topoi.engine.executors import Threads
from topoi.models import ctm


@pytest.mark.parametrize("beta", [0.02, 1, 10], ids=["distinct", "overlapping", "nearly equal"])
@pytest.mark.parametrize(("n_topics", "variance"), [(3, 1), (12, 1), (12, 8)])
def test_the_posterior_of_ctm_maximises_its_bound(beta, n_topics, variance):
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(200, beta), n_topics) + 1e-9
    mean, covariance = rng.normal(size=n_topics), variance * np.eye(n_topics) + 0.4
    truth = np.vstack([np.eye(n_topics)[:3], rng.dirichlet(np.full(n_topics, 0.3), 5)])
    counts = rng.multinomial([5, 100, 3000, 5, 30, 100, 1000, 3000], truth @ topics / (1 + 200e-9))
    found = ctm.fold_in(sparse.csr_matrix(counts), topics, mean, covariance, Threads(1))
    for document, shares in zip(counts, found, strict=True):
        assert shares == pytest.approx(reference.ctm_shares(document, topics, mean, covariance, shares), abs=0.01)


def test_empty_documents_leave_the_correlations_of_ctm_alone():
    counts = topoi.simulate(4, 100, 300, covariance=np.eye(4) + np.kron(np.eye(2), np.ones((2, 2)))).corpus.counts
    padded = sparse.vstack([counts, sparse.csr_matrix((900, 100))])
    start = PLSA(4).fit(counts).topic_word_
    plain, with_empty = (CTM(4).fit(documents, start=start).topic_correlation_ for documents in (counts, padded))
    assert with_empty == pytest.approx(plain, abs=0.01)


def test_a_merged_ctm_generates_the_sums_of_its_parts():
    model = CTM(5).fit(topoi.simulate(5, 100, 300, covariance=3 * np.eye(5)).corpus)
    merged = topoi.merge_topics(model, [[1, 2, 3]])
    parts = topoi.generate(model, 5000, 1).doc_topic
    sums = np.column_stack([parts[:, merged.merges_ == topic].sum(axis=1) for topic in range(3)])
    drawn = topoi.generate(merged, 5000, 1, random_state=1).doc_topic
    assert drawn.mean(axis=0) == pytest.approx(sums.mean(axis=0), abs=0.02)
    logs = np.log(sums) - np.log(sums).mean(axis=1, keepdims=True)
    assert merged.mean_ - merged.mean_.mean() == pytest.approx(logs.mean(axis=0), abs=0.1)
    assert merged.topic_correlation_ == pytest.approx(np.corrcoef(logs.T), abs=0.05)


def test_ctm_recovers_planted_correlations():
    covariance = 2 * np.eye(6)
    covariance[0, 1] = covariance[1, 0] = 1.6
    covariance[2, 3] = covariance[3, 2] = -1.4
    truth = topoi.simulate(6, 300, 1500, 150, covariance=covariance)
    model = CTM(6).fit(truth.corpus)
    pairs, distances = samples.match(model.topic_word_, truth.topic_word)
    logs = np.log(truth.doc_topic)
    planted = np.corrcoef((logs - logs.mean(axis=1, keepdims=True)).T)
    assert distances.max() < 0.15
    assert model.topic_correlation_[np.ix_(pairs, pairs)] == pytest.approx(planted, abs=0.15)
