"""The weights that LSA and NMF give to counts."""

import numpy as np
import pytest
import samples
from sklearn.feature_extraction.text import TfidfTransformer

from topoi import TfIdf

COUNTS = samples.planted(n_documents=80, n_words=60)[0]


def test_tf_idf_is_that_of_scikit_learn():
    assert TfIdf().fit_transform(COUNTS).toarray() == pytest.approx(TfidfTransformer().fit_transform(COUNTS).toarray())


def test_log_entropy_follows_its_formula():
    weights = TfIdf("log-entropy").fit_transform([[3, 1], [0, 1]]).toarray()[0]
    expected = np.log([4, 2]) * [1, 1 - np.log(2) / np.log(3)]
    assert weights == pytest.approx(expected / np.linalg.norm(expected))
