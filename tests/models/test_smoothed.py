"""The smoothed document models, against their formula."""

import numpy as np
import pytest
from scipy import sparse

import topoi
from topoi import SmoothedDocuments
from topoi.core import inference

COUNTS = np.array([[3, 1, 0], [2, 0, 1], [0, 0, 0], [0, 2, 1]])


def test_smoothing_follows_its_formula():
    model = SmoothedDocuments(mu=2).fit(COUNTS)
    expected = (COUNTS + 2 * np.array([0.5, 0.3, 0.2])) / (COUNTS.sum(axis=1, keepdims=True) + 2)
    assert model.word_probabilities(COUNTS) == pytest.approx(expected)
    assert inference.predict_words(model, *map(sparse.csr_matrix, (COUNTS, np.ones((4, 3)))), None) == pytest.approx(
        expected.ravel()
    )


def test_leave_one_out_finds_the_mu_that_drew_the_documents():
    truth = SmoothedDocuments(mu=40).fit(topoi.simulate(1, 200, 50, beta=1).corpus)
    assert SmoothedDocuments().fit(topoi.generate(truth, 400).corpus).mu_ == pytest.approx(40, rel=0.1)
