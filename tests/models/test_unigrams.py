"""The unigram, the smoothed document models and the mixture, against closed forms and enumeration."""

import itertools

import numpy as np
import pytest
import reference
from scipy import sparse

import topoi
from topoi import Corpus, MixtureOfUnigrams, SmoothedDocuments, Unigram
from topoi.models import mixture

COUNTS = np.array([[3, 1, 0], [2, 0, 1], [0, 0, 0], [0, 2, 1]])


def test_maximum_likelihood_is_the_relative_frequency():
    model = Unigram(beta=0).fit(COUNTS)
    assert model.topic_word_[0] == pytest.approx([0.5, 0.3, 0.2])
    assert model.log_likelihood_ == pytest.approx(np.log(0.5**5 * 0.3**3 * 0.2**2))


def test_the_marginal_likelihood_is_the_product_of_predictions():
    seen, product = np.full(3, 0.5), 1.0
    for word in np.repeat(range(3), COUNTS.sum(axis=0)):
        product *= seen[word] / seen.sum()
        seen[word] += 1
    model = Unigram(beta=0.5).fit(COUNTS)
    assert model.log_likelihood_ == pytest.approx(np.log(product))
    assert (model.posterior_, model.topic_word_[0]) == (pytest.approx(seen), pytest.approx(seen / seen.sum()))


def test_updating_equals_fitting_all_the_text():
    first, second = ["cats and dogs", "cats"], ["a cat, two eels"]
    updated, whole = Unigram().partial_fit(first).partial_fit(second), Unigram().fit(first + second)
    assert updated.vocabulary_ == whole.vocabulary_
    assert updated.topic_word_ == pytest.approx(whole.topic_word_)


def test_smoothing_follows_its_formula():
    model = SmoothedDocuments(mu=2).fit(COUNTS)
    expected = (COUNTS + 2 * np.array([0.5, 0.3, 0.2])) / (COUNTS.sum(axis=1, keepdims=True) + 2)
    assert model.word_probabilities(COUNTS) == pytest.approx(expected)
    assert model.predict_words(*map(sparse.csr_matrix, (COUNTS, np.ones((4, 3)))), None) == pytest.approx(
        expected.ravel()
    )


def test_leave_one_out_finds_the_mu_that_drew_the_documents():
    truth = SmoothedDocuments(mu=40).fit(topoi.simulate(1, 200, 50, beta=1).corpus)
    assert SmoothedDocuments().fit(topoi.generate(truth, 400).corpus).mu_ == pytest.approx(40, rel=0.1)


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
