import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import LDA, Corpus, TopoiError, explore

TEXTS = samples.texts()
METADATA = {"subject": ["bread", "sky", "music"] * 20, "year": range(1900, 1960)}
CORPUS = Corpus.from_texts(TEXTS, [f"d{n}" for n in range(60)], METADATA)


def topic_of(model, word):
    return int(model.transform([word]).argmax())


def test_profiles_trends_and_differences_match_plain_means(model):
    sky, shares = topic_of(model, "comet"), model.doc_topic_
    profile = explore.profiles(model, CORPUS, "subject").set_index(["group", "topic"]).loc["sky", sky]
    assert profile["low"] <= profile["share"] == pytest.approx(shares[1::3, sky].mean())
    trend = explore.trends(model, CORPUS, "year", 6).query("topic == 0")
    assert trend["period"].tolist() == list(range(1900, 1960, 10))
    assert trend["share"].tolist() == pytest.approx(shares[:, 0].reshape(6, 10).mean(axis=1))
    table = explore.differences(model, CORPUS, "subject", baseline="bread").set_index(["topic", "comparison"])
    assert table.loc[(sky, "sky vs bread"), "difference"] == pytest.approx(
        shares[1::3, sky].mean() - shares[::3, sky].mean()
    )
    assert len(explore.similar_groups(model, CORPUS, "subject", "sky")) == 2


@pytest.mark.parametrize("passage_words", [None, 20])
def test_random_groups_differ_about_one_time_in_twenty(passage_words):
    rng, drawn = np.random.default_rng(0), topoi.simulate(10, 200, 80, 200, alpha=0.5).corpus
    groups = {f"g{number}": rng.choice(["a", "b"], 80) for number in range(80)}
    corpus = Corpus.from_texts(map(" ".join, drawn.tokens), None, groups, topoi.Recipe(passage_words=passage_words))
    model = LDA(10, max_iter=50, tol=None).fit(corpus)
    p_values = pd.concat([explore.differences(model, corpus, name)["p_value"] for name in groups])
    assert 0.025 < (p_values < 0.05).mean() < 0.075


def test_clustering_and_holding_fixed_remove_false_differences():
    subjects = np.repeat([0, 0, 0, 1, 0, 1, 1, 1], 20)
    metadata = {"author": np.arange(160) // 20, "party": np.repeat(["a", "b"], 80), "subject": subjects}
    corpus = Corpus.from_texts(
        [samples.texts(3, seed=seed)[subject] for seed, subject in enumerate(subjects)], None, metadata
    )
    model = LDA(2).fit(corpus)
    assert explore.differences(model, corpus, "party")["p_value"].max() < 0.001
    assert explore.differences(model, corpus, "party", cluster="author")["p_value"].min() > 0.05
    assert explore.differences(model, corpus, "party", holding="subject")["difference"].abs().max() < 0.01


def test_a_column_cannot_be_held_against_itself(model):
    with pytest.raises(TopoiError, match="told apart"):
        explore.differences(model, CORPUS, "subject", holding="subject")
