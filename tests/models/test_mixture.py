"""The mixture of unigrams, against enumeration and Bayes' rule."""

import itertools

import numpy as np
import pytest
import reference
from scipy import sparse

import topoi
from topoi import Corpus, MixtureOfUnigrams
from topoi.models import mixture

COUNTS = np.array([[3, 1, 0], [2, 0, 1], [0, 0, 0], [0, 2, 1]])


def test_the_mixture_sampler_matches_enumeration():
    counts, alpha, beta = COUNTS[[0, 1, 3]], 0.7, 0.4

    def log_joint(topics):
        members = np.eye(2, dtype=int)[list(topics)]
        of_words = sum(reference.log_dirichlet_multinomial(row, [beta] * 3) for row in members.T @ counts)
        return of_words + reference.log_dirichlet_multinomial(members.sum(axis=0), [alpha] * 2)

    exact = np.exp([log_joint(topics) for topics in itertools.product(range(2), repeat=3)])
    chain, seen = mixture.Chain(sparse.csr_matrix(counts), np.zeros(3, int), 2, alpha, beta), np.zeros(8)
    for key in np.random.default_rng(0).integers(2**64, size=20_000, dtype=np.uint64):
        chain.sweep(key)
        seen[chain.state.topics @ [4, 2, 1]] += 1
    assert seen / seen.sum() == pytest.approx(exact / exact.sum(), abs=0.02)
    assert chain.log_likelihood() == pytest.approx(log_joint(chain.state.topics))


@pytest.mark.parametrize("method", ["gibbs", "em"])
def test_the_mixture_finds_planted_clusters_and_gives_bayes_rule(method):
    truth = topoi.simulate(4, 100, 300, 15, one_topic_each=True)
    model = MixtureOfUnigrams(4, method=method).fit(truth.corpus)
    assert len(set(zip(model.doc_topic_.argmax(axis=1), truth.doc_topic.argmax(axis=1), strict=True))) == 4
    joint = model.weights_ * model.topic_word_[:, 3] ** 2 * model.topic_word_[:, 7]
    assert model.transform(Corpus.from_tokens([["w3", "w7", "w3"]]))[0] == pytest.approx(joint / joint.sum())
