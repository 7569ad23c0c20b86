"""Handing a model to pyLDAvis."""

import numpy as np
import pytest
import samples

from topoi import LDA, explore


@pytest.fixture(scope="module")
def model():
    return LDA(3, random_state=0).fit(samples.texts())


def test_a_word_lights_the_circle_of_its_topic(model):
    arguments = explore.pyldavis_arguments(model)
    assert arguments["sort_topics"] is False
    for word in "bread", "planet", "violin":
        number = arguments["topic_term_dists"][:, arguments["vocab"].index(word)].argmax() + arguments["start_index"]
        lit = number - 1  # As pyLDAvis's script does, whatever start_index is.
        assert lit == np.argmax(model.transform([word]))


def test_the_frequencies_add_up_to_the_documents(model):
    arguments = explore.pyldavis_arguments(model)
    assert arguments["term_frequency"].sum() == pytest.approx(arguments["doc_lengths"].sum())
