"""NMF, against non-negative least squares."""

import numpy as np
import pytest
import samples
from scipy.optimize import nnls
from sklearn import decomposition

from topoi import NMF, TfIdf

COUNTS = samples.planted(n_documents=80, n_words=60)[0]


def test_nmf_shares_solve_non_negative_least_squares():
    model = NMF(5).fit(COUNTS)
    amounts = np.array([nnls(model.topic_word_.T, row)[0] for row in TfIdf().fit_transform(COUNTS).toarray()])
    assert model.doc_topic_ == pytest.approx(amounts / amounts.sum(axis=1, keepdims=True), abs=1e-4)


def test_nmf_reaches_the_error_of_scikit_learn():
    matrix = TfIdf().fit_transform(COUNTS)
    peer = decomposition.NMF(5, init="nndsvda", tol=1e-8, max_iter=2000, random_state=0).fit(matrix)
    assert -NMF(5).fit(COUNTS).trace_[-1] == pytest.approx(peer.reconstruction_err_**2, rel=1e-4)
