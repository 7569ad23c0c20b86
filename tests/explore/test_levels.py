"""A theme's numbers are those of its topics added up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import explore

THEMES = {"Odd": [1, 3, 5], "Even": [0, 4], "Alone": [2]}
TEXTS, SUBJECTS = samples.natural_texts(n_documents=240)
RANDOM = np.random.default_rng(0)
METADATA = {
    "ward": np.where(RANDOM.random(240) < 0.2 + 0.1 * SUBJECTS, "east", "west"),
    "year": 2000 + 2 * SUBJECTS + RANDOM.integers(8, size=240),
    "rating": SUBJECTS % 5 + 1,
    "author": [f"author {number % 8}" for number in range(240)],
}
CORPUS = topoi.Corpus.from_texts(["", *TEXTS[1:]], None, METADATA, topoi.Recipe(phrases=False))
QUESTIONS = {
    "profiles": (explore.profiles, "ward"),
    "trends": (explore.trends, "year"),
    "differences": (explore.differences, "ward"),
    "effects": (explore.effects, "~ ward + rating"),
    "predicted_shares": (explore.predicted_shares, "~ year + ward"),
    "contrasts": (explore.contrasts, "~ ward * rating", "ward"),
    "interests": (explore.interests, "author"),
    "similar_groups": (explore.similar_groups, "author", "author 0"),
    "similar_authors": (explore.similar_authors, "author", "author 0"),
}


@pytest.fixture(scope="module")
def grouped():
    return topoi.group_topics(topoi.LDA(6).fit(CORPUS), THEMES)


@pytest.fixture(scope="module")
def merged(grouped):
    """Its topics are the themes, under their names."""
    names = {topic: name for name, topics in THEMES.items() for topic in topics}
    return topoi.merge_topics(topoi.name_topics(grouped, names), THEMES.values())


def in_order(table, unit):
    return table.drop(columns=unit).sort_values("name", kind="stable", ignore_index=True) if unit in table else table


@pytest.mark.parametrize("question", QUESTIONS)
def test_estimates_intervals_and_tests_are_those_of_a_model_whose_topics_were_merged(grouped, merged, question):
    function, *arguments = QUESTIONS[question]
    found = function(grouped, CORPUS, *arguments, level="theme")
    expected = function(merged, CORPUS, *arguments)
    assert list(found) == ["theme" if column == "topic" else column for column in expected]
    pd.testing.assert_frame_equal(in_order(found, "theme"), in_order(expected, "topic"), rtol=1e-5)
    if "theme" in found:
        assert found["name"].tolist() == grouped.themes()["name"][found["theme"]].tolist()


def test_relations_and_words_are_those_of_the_merged_model(grouped, merged):
    order = list(map(merged.topic_names_.index, grouped.themes()["name"]))
    for function in explore.topic_similarity, explore.topic_correlation:
        np.testing.assert_allclose(function(grouped, level="theme"), function(merged).iloc[order, order], atol=1e-6)
    by_word = explore.word_topics(grouped, level="theme")
    assert list(by_word) == ["theme_0", "theme_1", "theme_2"]
    np.testing.assert_allclose(by_word, explore.word_topics(merged).iloc[:, order], atol=1e-6)
    words = explore.words_by_language(grouped, CORPUS, level="theme")
    assert words.index.name == "theme"
    assert words.to_numpy().tolist() == explore.words_by_language(merged, CORPUS).iloc[order].to_numpy().tolist()
    joins = explore.topic_hierarchy(grouped, level="theme")
    np.testing.assert_allclose(joins["distance"], explore.topic_hierarchy(merged)["distance"], atol=1e-6)
    assert explore.topic_map(grouped, level="theme")["theme"].tolist() == [0, 1, 2]
    summary = explore.summary(grouped, CORPUS, level="theme")
    for column in "trend", "top_words":
        assert summary[column].tolist() == explore.summary(merged, CORPUS)[column][order].tolist()


@pytest.mark.filterwarnings("ignore:The fit reached max_iter")
@pytest.mark.parametrize(
    "model",
    [topoi.NMF(6), topoi.PLSA(6), topoi.CTM(6), topoi.STM(6, content="ward"), topoi.DynamicTopics(6, time="year")],
    ids=lambda model: type(model).__name__,
)
def test_in_any_model_a_themes_share_is_the_plain_sum(model):
    model = topoi.group_topics(model.set_params(max_iter=3).fit(CORPUS), THEMES)
    found = explore.profiles(model, CORPUS, "ward", level="theme").set_index(["name", "group"])["share"]
    for name, topics in THEMES.items():
        sums = pd.Series(model.doc_topic_[1:, topics].sum(axis=1))
        np.testing.assert_allclose(found[name], sums.groupby(METADATA["ward"][1:]).mean(), rtol=1e-6)
    gaps = explore.differences(model, CORPUS, "ward", level="theme")["difference"]
    assert len(gaps) == 3 and gaps.sum() == pytest.approx(0, abs=1e-6)


def test_the_summary_counts_documents_as_the_table_does_with_codes_and_topics_set_aside(grouped):
    in_first = np.flatnonzero(grouped.predict(CORPUS) == 0)[:7]
    model = topoi.code_documents(grouped, {CORPUS.ids[row]: 2 for row in in_first})
    model = topoi.set_aside(model, [1])
    documents = model.documents().assign(rating=METADATA["rating"])
    summary = explore.summary(model, CORPUS, level="theme")
    assert list(summary)[:5] == ["theme", "name", "topics", "n_documents", "share_of_words"]
    assert summary["n_documents"].tolist() == documents.groupby("theme").size().tolist()
    assert summary["n_documents"].tolist() != explore.summary(grouped, CORPUS, level="theme")["n_documents"].tolist()
    np.testing.assert_allclose(summary["mean_rating"], documents.groupby("theme")["rating"].mean())
    np.testing.assert_allclose(summary["share_of_words"], model.themes()["share"])
    by_topic = explore.summary(model, CORPUS)
    assert by_topic.groupby("theme")["n_documents"].sum().tolist() == summary["n_documents"].tolist()
    assert by_topic["theme_name"].tolist() == ["Even", "Odd", "Alone", "Odd", "Even", "Odd"]


def test_a_topic_that_is_set_aside_does_not_describe_its_theme_unless_it_is_alone(grouped):
    words = explore.summary(topoi.set_aside(grouped, [0, 2]), CORPUS, level="theme").set_index("name")["top_words"]
    assert [words["Even"], words["Alone"]] == grouped.topics()["top_words"][[4, 2]].tolist()


@pytest.mark.parametrize("model", [topoi.LSA(3), topoi.NMF(3)], ids=repr)
def test_with_no_second_level_each_topic_is_its_own_theme(model):
    model.fit(CORPUS)
    by_theme = explore.differences(model, CORPUS, "ward", level="theme")
    pd.testing.assert_frame_equal(
        by_theme.rename(columns={"theme": "topic"}), explore.differences(model, CORPUS, "ward")
    )
    assert "theme" not in explore.summary(model, CORPUS)


def test_a_theme_is_unstable_if_its_topics_are_on_average(grouped):
    stability = topoi.stability(grouped, CORPUS, 2)
    stability = replace(stability, topics=stability.topics.assign(stability=[0, 1, 1, 1, 0.1, 0.5]))
    table = explore.effects(grouped, CORPUS, "~ ward", stability=stability, level="theme")
    assert dict(zip(table["name"], table["unstable"], strict=True)) == {"Odd": False, "Even": True, "Alone": False}


def test_a_column_called_theme_does_not_take_the_place_of_the_themes(grouped):
    frame = pd.DataFrame({"text": TEXTS, "theme": METADATA["ward"]})
    table = explore.predicted_shares(grouped, frame, "~ theme", level="theme")
    assert set(table["theme"]) == {0, 1, 2} and set(table["theme_"]) == {"east", "west"}


def test_an_unknown_level_is_explained(grouped):
    with pytest.raises(topoi.TopoiError, match="level must be one of 'topic', 'theme'"):
        explore.trends(grouped, CORPUS, "year", level="themes")
