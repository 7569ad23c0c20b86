"""Themes are edits like any other: a person's names and groupings outlast every later step."""

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import LDA, Corpus, TopoiError
from topoi.engine.job import silent
from topoi.refitting import repeat_fit, topic_matching, user_work
from topoi.workbench import steps

N_SUBJECTS = 12
ALL_TEXTS, ALL_SUBJECTS = samples.natural_texts(n_subjects=N_SUBJECTS + 1, n_documents=650, length=30)
SUBJECTS = ALL_SUBJECTS[ALL_SUBJECTS < N_SUBJECTS]
CORPUS = Corpus.from_texts(np.array(ALL_TEXTS)[ALL_SUBJECTS < N_SUBJECTS].tolist())
QUICK = {"max_iter": 20, "tol": None, "n_jobs": 1}
CHOSEN = {"Staff": [0, 4, 9], "Parking": [1, 2], "Food": [7]}  # By subject.


def topics_of(model):
    """The topic that has most of each subject's documents."""
    return pd.DataFrame(model.transform(CORPUS)).groupby(SUBJECTS).sum().idxmax(axis=1).to_numpy()


def grouped_by_subject(model, themes=CHOSEN):
    topics = topics_of(model)
    return topoi.group_topics(model, {name: topics[subjects] for name, subjects in themes.items()})


def subjects_by_theme(model):
    names = model.themes()["name"][model.topics()["theme"][topics_of(model)]].to_numpy()
    return {name: np.flatnonzero(names == name).tolist() for name in names}


def members(model):
    return model.themes()["topics"].tolist()


@pytest.fixture(scope="module")
def plain():
    return LDA(N_SUBJECTS, **QUICK).fit(CORPUS)


@pytest.fixture(scope="module")
def grouped(plain):
    """Every subject is in a theme of a person's, so that none shares one by chance."""
    others = sorted(set(range(N_SUBJECTS)).difference(*CHOSEN.values()))
    return grouped_by_subject(plain, CHOSEN | {"Other": others})


@pytest.mark.parametrize("n_themes", [1, 2, 5, N_SUBJECTS])
def test_a_number_gives_so_many_themes_by_size_and_changes_no_topic(plain, n_themes):
    model = topoi.group_topics(plain, n_themes)
    assert len(model.themes()) == n_themes and model.themes()["share"].round(12).is_monotonic_decreasing
    samples.assert_themes_add_up(model)
    assert np.array_equal(model.doc_topic_, plain.doc_topic_) and plain.edits_ == []


def test_topics_move_to_a_theme_given_by_number_or_name_and_the_others_stay(model):
    two = topoi.group_topics(model, {" Arts ": [1, model.topic_names_[2]]})
    assert members(two) == [[0], [1, 2]] and two.themes()["name"][1] == "Arts"
    assert members(topoi.group_topics(two, {0: [2]})) == [[0, 2], [1]]
    assert members(topoi.group_topics(two, {"New": [2]})) == [[0], [1], [2]]
    assert topoi.group_topics(two, {"Arts": [0]}).themes()[["theme", "name"]].to_numpy().tolist() == [[0, "Arts"]]
    swapped = topoi.group_topics(two, {"Arts": [0], 0: [1, 2]})
    assert members(swapped) == [[1, 2], [0]] and swapped.themes()["name"][1] == "Arts"


def test_an_edit_of_nothing_is_no_work(model):
    assert topoi.name_themes(topoi.group_topics(model, {}), {}).fit_.record == []


def test_names_can_be_swapped_and_an_empty_one_brings_back_the_suggestion(plain):
    named = topoi.name_themes(plain, {0: "A", 1: "B"})
    assert topoi.name_themes(named, {"A": "B", "B": "A"}).themes()["name"][:2].tolist() == ["B", "A"]
    assert topoi.name_themes(named, {"A": "", 1: " "}).themes().equals(plain.themes())


def test_a_persons_name_is_found_before_an_equal_suggestion(model):
    named = topoi.name_topics(topoi.name_themes(model, {1: "Same"}), {0: "Same"})
    assert members(topoi.group_topics(named, {"Same": [2]})) == [[0], [1, 2]]


def test_another_number_of_themes_keeps_every_name(grouped):
    for n_themes in 1, 3, N_SUBJECTS:
        names = " + ".join(topoi.group_topics(grouped, n_themes).themes()["name"]).split(" + ")
        assert {*CHOSEN, "Other"} <= set(names)


@pytest.mark.parametrize(
    ("themes", "cause"),
    [
        *[(number, "whole number") for number in (0, -1, 2.5, True, None, "2", [[0, 1]])],
        (4, "only 3 topics"),
        ({"A": [3]}, "no topic 3"),
        ({"A": ["Absent"]}, "no topic 'Absent'"),
        ({"A": 1}, "must be a list"),
        ({"A": "name"}, "single string"),
        ({"A": []}, "at least one topic"),
        ({"A": [0], "B": [0]}, "topic 0 appears more than once"),
        ({"A": [0], "A ": [1]}, "theme 'A' appears more than once"),
        ({" ": [0]}, "cannot be empty"),
        ({3: [0]}, "no theme 3"),
        ({None: [0]}, "no theme None"),
    ],
)
def test_a_bad_grouping_is_named(model, themes, cause):
    with pytest.raises(TopoiError, match=cause):
        topoi.group_topics(model, themes)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["A", "B"], "must be a mapping"),
        ({-1: "A"}, "no theme -1"),
        ({"Absent": "A"}, "no theme 'Absent'"),
        ({0: "A", 1: "A"}, "more than once"),
        ({0: None}, "must be text"),
        ({0: np.nan}, "must be text"),
    ],
)
def test_bad_names_are_named(model, names, cause):
    with pytest.raises(TopoiError, match=cause):
        topoi.name_themes(model, names)


@pytest.mark.parametrize("edit", [topoi.group_topics, topoi.name_themes])
def test_a_model_with_no_shares_is_refused(edit):
    lsa = topoi.LSA(3).fit(samples.texts())
    for model, cause in (lsa, "do not add up"), (LDA(3), "not fitted"), ("model.topoi", "topoi.load"):
        with pytest.raises(TopoiError, match=cause):
            edit(model, {})


STEPS = {
    "merge": lambda model: topoi.merge_topics(model, [topics_of(model)[[0, 9]], topics_of(model)[[3, 5]]]),
    "split": lambda model: topoi.split_topic(model, CORPUS, topics_of(model)[4]),
    "set aside": lambda model: topoi.set_aside(model, [topics_of(model)[3]]),
    "drop words": lambda model: topoi.drop_words(model, CORPUS, ["w0", "w20"]),
    "seed words": lambda model: topoi.add_seed_words(model, CORPUS, topics_of(model)[0], ["w21"]),
    "refit": lambda model: topoi.refit(model, CORPUS, 0),
    "refit without a theme's documents": lambda model: topoi.refit(model, CORPUS.select(SUBJECTS != 7)),
    "refit with a new subject": lambda model: topoi.refit(model, ALL_TEXTS, 1),
    "more topics": lambda model: topoi.fit_afresh(model, CORPUS, N_SUBJECTS + 1),
    "no number": lambda model: topoi.fit_afresh(model, CORPUS),
    "another kind of model": lambda model: repeat_fit.repeat(model, topoi.NMF(), CORPUS, silent, None, None),
    "consensus": lambda model: topoi.consensus(model, CORPUS, 2),
    "matching": lambda model: topic_matching.carry(model, topoi.NMF(N_SUBJECTS).fit(CORPUS))[0],
}


@pytest.mark.parametrize("step", STEPS)
def test_names_and_groupings_outlast(grouped, step, tmp_path):
    STEPS[step](grouped).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    samples.assert_themes_add_up(model)
    assert subjects_by_theme(model) == subjects_by_theme(grouped)


def test_they_outlast_learning_in_parts():
    model = grouped_by_subject(LDA(N_SUBJECTS, method="online", **QUICK).fit(CORPUS))
    before = model.themes()
    after = model.partial_fit(ALL_TEXTS[:100]).themes()
    assert after["topics"].equals(before["topics"]) and set(CHOSEN) <= set(after["name"])
    samples.assert_themes_add_up(model)


def test_a_merge_across_themes_loses_no_name(grouped):
    topics = topics_of(grouped)
    for larger in [0, 4], [1, 2]:  # Merged, these outweigh the only topic of "Food".
        merged = topoi.merge_topics(grouped, [topics[[*larger, 7]]])
        assert set(" + ".join(merged.themes()["name"]).split(" + ")) == {*CHOSEN, "Other"}
        samples.assert_themes_add_up(merged)
    assert subjects_by_theme(merged)["Parking + Food"] == [1, 2, 7]


def test_with_fewer_topics_the_subjects_stay_in_their_themes(plain, caplog):
    halves = {"Low": list(range(6)), "High": list(range(6, 12))}
    model = topoi.split_topic(grouped_by_subject(plain, halves), CORPUS, 0)
    unnamed = topoi.name_themes(model, dict.fromkeys(halves, ""))
    for earlier in model, unnamed:
        fewer = topoi.fit_afresh(earlier, CORPUS, N_SUBJECTS)
        assert len(fewer.themes()) == 2 and "check themes()" in caplog.text
        found = fewer.topics()["theme"][topics_of(fewer)].to_numpy()
        assert (found == earlier.topics()["theme"][topics_of(earlier)]).mean() > 0.9
    assert len(topoi.fit_afresh(topoi.group_topics(plain, 2), CORPUS, 8).themes()) == 2


def test_fewer_topics_than_named_themes_are_refused(grouped):
    with pytest.raises(TopoiError, match=r"4 topics hold your work.*named theme"):
        topoi.fit_afresh(grouped, CORPUS, 3)


def test_no_number_leaves_room_for_a_persons_themes(plain, grouped):
    half = CORPUS.select(SUBJECTS < 6)
    assert topoi.fit_afresh(plain, half, "auto").n_topics_ < N_SUBJECTS
    assert members(topoi.fit_afresh(grouped, half)) == members(grouped)


def test_what_no_topic_of_another_model_takes_is_reported(grouped):
    other = topoi.NMF(N_SUBJECTS - 2).fit(CORPUS.select(~np.isin(SUBJECTS, [4, 7])))
    carried, lost = topic_matching.carry(grouped, other)
    assert sorted(lost) == ["the grouping of 'Staff'", "the theme 'Food'"]
    samples.assert_themes_add_up(carried)
    with pytest.warns(UserWarning, match="the theme 'Food'"):
        topoi.consensus(grouped, CORPUS.select(SUBJECTS != 7), 2)


def test_suggested_themes_are_no_work_and_stay_put_through_a_refit():
    siblings = np.arange(len(CORPUS)) ^ 1  # Subjects 0 and 1 mix, 2 and 3, and so on.
    texts = [f"{CORPUS.texts[row]} {' '.join(CORPUS.texts[other].split()[1::2])}" for row, other in enumerate(siblings)]
    model = topoi.NMF(N_SUBJECTS).fit([*CORPUS.texts, *texts])
    assert len(model.themes()) < N_SUBJECTS and not user_work.described(model)
    assert members(topoi.refit(model, CORPUS, 0)) == members(model)  # Though these documents never mix.
    grown = topoi.refit(model, ALL_TEXTS, 1)
    assert grown.topics()["theme"][:N_SUBJECTS].equals(model.topics()["theme"])
    samples.assert_themes_add_up(grown)


def test_the_record_replays_them_and_its_sentences_have_no_names(plain, tmp_path):
    model = topoi.name_themes(topoi.group_topics(plain, 5), {1: "Secret"})
    model = topoi.group_topics(
        model, {"Secret": [0], "Private": np.array([3, 4]), np.int64(0): [plain.topic_names_[5]]}
    )
    model = topoi.group_topics(topoi.refit(topoi.merge_topics(model, [[1, 3]]), CORPUS, 0), 4)
    model.save(tmp_path / "m")
    replayed = plain
    for edit in topoi.load(tmp_path / "m").fit_.record:
        replayed = steps.take(edit, replayed, lambda: CORPUS, silent)
    samples.assert_same_fit(replayed, model)
    assert model.edits_[:3] == [
        "Grouped the topics into 5 themes.",
        "Moved topic 0 into a theme.",
        "Moved topics 3, 4 into a theme.",
    ]


def test_moved_topics_are_kept_before_those_of_themes_that_were_left_alone(plain):
    topics = topics_of(plain)[[10, 11]].tolist()
    fewer = topoi.fit_afresh(topoi.group_topics(plain, {"Mine": topics}), CORPUS, 5)
    mine = fewer.themes().set_index("name")["topics"]["Mine"]
    assert sorted(topics_of(fewer)[[10, 11]]) == mine


def test_one_move_does_not_hold_the_number_of_topics():
    many = topoi.group_topics(topoi.NMF(20, max_iter=20, tol=None).fit(CORPUS), {"Mine": [1, 2]})
    assert topoi.fit_afresh(many, CORPUS).n_topics_ == N_SUBJECTS


def test_new_topics_do_not_pile_into_a_named_theme():
    few = topoi.LDA(3).fit(CORPUS)
    more = topoi.fit_afresh(topoi.name_themes(few, {0: "A", 1: "B", 2: "C"}), CORPUS, N_SUBJECTS)
    assert {"A", "B", "C"} < set(more.themes()["name"])


def test_a_new_subject_that_is_like_no_theme_starts_its_own(grouped):
    refitted = topoi.refit(grouped, ALL_TEXTS, 1)
    assert refitted.themes()["topics"].iloc[-1] == [N_SUBJECTS]


def test_a_theme_whose_topics_a_person_named_takes_their_names(plain):
    theme = max(plain.themes().itertuples(), key=lambda row: len(row.topics))
    named = topoi.name_topics(plain, {topic: f"Mine {topic}" for topic in theme.topics})
    assert set(named.themes()["name"][theme.theme].split(", ")) <= {f"Mine {topic}" for topic in theme.topics}


def test_a_themes_summary_says_how_much_of_it_is_set_aside(plain):
    table = topoi.explore.summary(topoi.set_aside(plain, [3]), CORPUS, level="theme")
    expected = np.where(table["theme"] == plain.topics()["theme"][3], plain.topic_shares_[3], 0)
    assert table["share_set_aside"].to_numpy() == pytest.approx(expected)
