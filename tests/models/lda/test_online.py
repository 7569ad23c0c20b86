"""Online LDA, against planted topics."""

import numpy as np
import samples

import topoi
from topoi import LDA


def test_sorted_input_does_the_online_method_no_harm():
    truth = topoi.simulate(8, 300, 4000, 40, alpha=0.05)
    by_subject = truth.corpus.counts[np.argsort(truth.doc_topic.argmax(axis=1))]
    assert samples.match(LDA(8, method="online").fit(by_subject).topic_word_, truth.topic_word)[1].max() < 0.08


def test_partial_fit_learns_from_more_text_and_goes_on_after_loading(tmp_path):
    truth = topoi.simulate(4, 300, 2000, 40)
    model = LDA(4, method="online").partial_fit(truth.corpus.counts[:100])
    before = samples.match(model.topic_word_, truth.topic_word)[1].mean()
    model.save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    for start in range(100, 2000, 100):
        for learner in model, loaded:
            learner.partial_fit(truth.corpus.counts[start : start + 100])
    assert samples.match(model.topic_word_, truth.topic_word)[1].mean() < before / 2
    assert np.array_equal(model.topic_word_, loaded.topic_word_)
    assert "zebras" in LDA(3, method="online").fit(samples.texts()).partial_fit(["Zebras, bread"]).vocabulary_
