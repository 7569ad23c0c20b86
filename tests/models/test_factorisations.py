"""LSA, NMF and their weights, against dense linear algebra."""

import numpy as np
import pytest
import samples
from scipy.optimize import nnls
from sklearn.feature_extraction.text import TfidfTransformer

from topoi import LSA, NMF, TfIdf, TopoiError

COUNTS = samples.planted(n_documents=80, n_words=60)[0]


def test_tf_idf_is_that_of_scikit_learn():
    assert TfIdf().fit_transform(COUNTS).toarray() == pytest.approx(TfidfTransformer().fit_transform(COUNTS).toarray())


def test_log_entropy_follows_its_formula():
    weights = TfIdf("log-entropy").fit_transform([[3, 1], [0, 1]]).toarray()[0]
    expected = np.log([4, 2]) * [1, 1 - np.log(2) / np.log(3)]
    assert weights == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize(("weighting", "n_topics"), [("tfidf", 6), ("log-entropy", 6), ("counts", 6), ("counts", 30)])
def test_lsa_is_the_dense_svd_with_fixed_signs(weighting, n_topics):
    left, values, right = np.linalg.svd(TfIdf(weighting).fit_transform(COUNTS).toarray(), full_matrices=False)
    signs = np.sign(right[np.arange(len(right)), np.abs(right).argmax(axis=1)])
    for seed in 0, 1:
        model = LSA(n_topics, weighting=weighting, random_state=seed).fit(COUNTS)
        assert model.singular_values_ == pytest.approx(values[:n_topics])
        assert model.doc_topic_ == pytest.approx((left * values * signs)[:, :n_topics], abs=1e-5)
        assert model.word_coordinates_ == pytest.approx((right.T * values * signs)[:, :n_topics], abs=1e-5)


def test_lsa_marks_topics_past_the_rank():
    assert LSA(3).fit([[1, 2], [2, 4]]).topics()["flags"].tolist() == ["", "unused", "unused"]


def test_nmf_shares_solve_non_negative_least_squares():
    model = NMF(5).fit(COUNTS)
    amounts = np.array([nnls(model.topic_word_.T, row)[0] for row in TfIdf().fit_transform(COUNTS).toarray()])
    assert model.doc_topic_ == pytest.approx(amounts / amounts.sum(axis=1, keepdims=True), abs=1e-4)


def test_lsa_refuses_far_more_topics_than_the_matrix_has():
    with pytest.raises(TopoiError, match="at most 60 topics"):
        LSA(5000).fit(COUNTS)
