"""The unigram, against closed forms."""

import numpy as np
import pytest

from topoi import Unigram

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
