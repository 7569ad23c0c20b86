"""Words of praise and complaint."""

import numpy as np
import samples
from sklearn.metrics import adjusted_rand_score

import topoi
from topoi.text.evaluative import polarities


def test_negation_turns_praise_round_and_a_phrase_with_a_subject_is_neither():
    words = ["love", "not happy", "terrible", "no complaints", "works great", "great lakes", "public works", "slow"]
    assert polarities(words, ["en"]).tolist() == [1, -1, -1, 1, 1, 0, 0, 0]
    assert polarities(["not better"], ["en"])[0] == 1
    assert [polarities(["gut"], [language])[0] for language in ("de", "en", "none")] == [1, 0, 0]


def test_topics_are_of_what_is_praised_and_the_praise_is_still_shown():
    rng = np.random.default_rng(0)
    subjects = rng.integers(4, size=900)  # The last is no subject.
    words = [rng.choice(samples.SUBJECTS[subject].split(), 2).tolist() if subject < 3 else [] for subject in subjects]
    styles = [["love", "love", "awesome"], ["great", "great", "nice"], ["excellent", "excellent", "perfect"]]
    model = topoi.LDA(4).fit([own + styles[rng.integers(3)] for own in words])
    table = model.documents()
    assert adjusted_rand_score(subjects, table["topic"]) > 0.95
    assert "love" in model.topics()["top_words"][table["topic"][subjects == 3].mode()[0]]
