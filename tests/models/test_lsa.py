"""LSA, against the dense SVD."""

import numpy as np
import pytest
import samples

from topoi import LSA, TfIdf, TopoiError

COUNTS = samples.planted(n_documents=80, n_words=60)[0]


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


def test_lsa_refuses_far_more_topics_than_the_matrix_has():
    with pytest.raises(TopoiError, match="at most 60 topics"):
        LSA(5000).fit(COUNTS)
