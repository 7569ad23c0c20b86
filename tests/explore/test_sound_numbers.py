"""Shares stay possible, arrows describe their lines, and copies are no evidence."""

import re
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import LDA, Corpus, explore

TEXTS, SUBJECTS = samples.natural_texts(n_documents=1200)


@pytest.fixture(scope="module")
def six():
    return LDA(6).fit(TEXTS)


def topic_of(model, subject):
    return int(np.bincount(model.doc_topic_.argmax(axis=1)[subject == SUBJECTS]).argmax())


def of_subjects(subjects, **columns):
    """A frame with a different text of the given subject in each row."""
    pools = [iter(np.array(TEXTS)[subject == SUBJECTS]) for subject in range(6)]
    return pd.DataFrame({"text": [next(pools[subject]) for subject in subjects], **columns})


def test_predicted_shares_are_shares_and_differences_are_between_them(six):
    frame = pd.DataFrame({"text": TEXTS, "group": [f"{subject}-{row % 5}" for row, subject in enumerate(SUBJECTS)]})
    table = explore.predicted_shares(six, frame, "~ group")
    assert table.groupby("group")["share"].sum().tolist() == pytest.approx([1] * 30)
    assert (table["share"] == 0).any() and (table["high"] > table["low"]).all()
    assert table["share"].between(table["low"], table["high"]).all()
    shares = table.pivot(index="topic", columns="group", values="share").to_numpy()
    expected = (shares[:, 1:] - shares[:, :1]).ravel()
    assert explore.contrasts(six, frame, "~ group", "group")["estimate"].tolist() == pytest.approx(expected)
    assert explore.differences(six, frame, "group", baseline="0-0")["difference"].tolist() == pytest.approx(expected)
    terms = explore.effects(six, frame, "~ group").query("term != 'Intercept'")
    assert terms["estimate"].tolist() == pytest.approx(expected)


def test_an_arrow_describes_the_periods_and_not_the_order_within_one(six):
    """The subject gains from month to month. But in the crowded last month, it comes on the first day."""
    months = [[0] * 4 + [1, 2] * 48, [0] * 12 + [1, 2] * 44, [0] * 150 + [3, 4, 5] * 180]
    days = [*["2024-01-15"] * 100, *["2024-02-15"] * 100, *["2024-03-01"] * 150]
    days += [f"2024-03-{2 + number % 29:02}" for number in range(540)]
    days[:3] = "2022-04-01", "2022-04-02", "2022-04-03"  # So that the periods are months.
    months[0][:3] = 1, 2, 1
    frame = of_subjects([subject for month in months for subject in month], date=days)
    line = explore.trends(six, frame, "date").query(f"topic == {topic_of(six, 0)}")["share"]
    assert len(line) == 4 and line[1:].is_monotonic_increasing
    assert explore.summary(six, frame)["trend"][topic_of(six, 0)] in ("rising", "steady")


def test_a_rise_is_found_along_dates_as_along_years(six):
    rng = np.random.default_rng(0)
    subjects = np.where(rng.random(500) < np.arange(500) / 900, 0, rng.integers(1, 6, 500))
    for times in {"date": pd.date_range("2020-01-01", periods=500)}, {"year": 1500 + np.arange(500)}:
        assert explore.summary(six, of_subjects(subjects, **times))["trend"][topic_of(six, 0)] == "rising"


def test_a_change_in_the_mix_of_groups_is_no_trend(six):
    """The canteen's answers stop halfway, and a subject grows among those of the wards."""
    rng = np.random.default_rng(0)
    years = np.concatenate([rng.integers(2000, 2010, 200), rng.integers(2000, 2020, 500)])
    wards = np.where(rng.random(500) < (years[200:] - 2000) / 35, 1, rng.integers(2, 6, 500))
    frame = of_subjects([0] * 200 + wards.tolist(), year=years, service=["canteen"] * 200 + ["ward"] * 500)
    trends = explore.summary(six, frame)["trend"]
    assert (trends[topic_of(six, 0)], trends[topic_of(six, 1)]) == ("steady", "rising")
    # A column that is the time by another name is not held.
    trends = explore.summary(six, frame.assign(service=[f"era {year // 2}" for year in years]))["trend"]
    assert (trends[topic_of(six, 0)], trends[topic_of(six, 1)]) == ("falling", "rising")


def test_copies_of_rows_add_no_evidence(six):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"text": TEXTS[:300], "group": rng.choice(["a", "b"], 300), "stars": rng.integers(5, size=300)}
    )
    thrice = pd.concat([frame] * 3, ignore_index=True).assign(row_id=range(900))
    for ask in explore.differences, explore.profiles:
        once, again = ask(six, frame, "group"), ask(six, thrice, "group")
        assert (again["high"] - again["low"]).tolist() == pytest.approx((once["high"] - once["low"]).tolist(), rel=0.05)
    once, again = (explore.wording(six, own, 0, "group", q_value=1) for own in (frame, thrice))
    assert again["p_value"].min() > once["p_value"].min() / 10


def test_many_people_who_give_the_same_short_answer_are_independent(six):
    stock = six.topics()["top_words"][0].split(", ")[0]
    frame = pd.DataFrame({"text": [stock] * 60 + TEXTS[:140], "group": ["a"] * 100 + ["b"] * 100})
    assert explore.differences(six, frame, "group")["p_value"][0] < 1e-6


@samples.needs_data
def test_random_groups_of_real_reviews_with_their_copies_differ_one_time_in_twenty():
    frame = pd.DataFrame(corpora.records("reviews"))
    corpus = Corpus.read(frame)
    model = LDA(10).fit(corpus)
    originals = frame.drop(columns="id").astype(str).groupby(list(frame.columns.drop("id"))).ngroup()
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(150):
        corpus.metadata["group"] = rng.choice(["a", "b"], len(frame))[originals]
        p_values.extend(explore.differences(model, corpus, "group")["p_value"])
    assert 0.03 <= np.mean(np.array(p_values) < 0.05) <= 0.07


def test_many_groups_need_no_column_each(six, monkeypatch):
    widths = []
    decompose = np.linalg.svd
    monkeypatch.setattr("numpy.linalg.svd", lambda rows, **how: widths.append(rows.shape[1]) or decompose(rows, **how))
    frame = pd.DataFrame({"text": TEXTS, "shop": np.arange(1200) % 200, "age": np.arange(1200) % 7})
    table = explore.effects(six, frame, "~ C(shop) + age")
    assert table["term"].nunique() == 201 and max(widths) == 1


def test_identifiers_have_no_mean(six):
    columns = {"Postcode": [10115, 80331] * 600, "customer_id": np.arange(1200) // 2, "serial": range(1200)}
    frame = pd.DataFrame({"text": TEXTS, "stars": [1, 5] * 600, "salary": np.arange(1200) * 97, **columns})
    assert list(explore.summary(six, frame).filter(like="mean_")) == ["mean_stars", "mean_salary"]


def test_a_topic_has_one_share_of_words():
    texts = [" ".join([text] * (1 + 9 * (subject == 0))) for text, subject in zip(TEXTS, SUBJECTS, strict=True)]
    model = LDA(6, background=True).fit(texts)
    assert explore.summary(model, texts)["share_of_words"].tolist() == pytest.approx(model.topics()["share"].tolist())
    assert explore.summary(model, texts[1:])["share_of_words"].tolist() == pytest.approx(model.topic_shares_, abs=0.02)
    assert topoi.quality(model, texts)["share"].tolist() == model.topics()["share"].tolist()


def test_a_models_codes_for_no_answer_hold_for_a_corpus_and_beside_further_ones():
    frame = pd.DataFrame({"text": TEXTS[:300], "stars": [1, 5, 9] * 100, "age": [30, 40, 50, 99] * 75})
    model = LDA(6).fit(Corpus.read(frame, missing={"stars": 9}))
    refitted = topoi.refit(model, Corpus.read(frame, missing={"age": [99]}))
    for own, documents in (model, Corpus.read(frame)), (refitted, frame):
        assert explore.profiles(own, documents, "stars")["group"].max() == 5
    assert explore.profiles(refitted, frame, "age")["group"].max() == 50


def test_the_stability_of_another_model_is_refused(six):
    frame = pd.DataFrame({"text": TEXTS, "age": np.arange(1200) % 7})
    result = topoi.stability(six, frame, 1)
    assert not explore.effects(topoi.name_topics(six, {0: "Mine"}), frame, "~ age", stability=result)["unstable"].any()
    with pytest.raises(topoi.TopoiError, match="for this model"):
        explore.effects(topoi.NMF(6).fit(frame), frame, "~ age", stability=result)


def test_lists_are_groups_in_any_order(six):
    frame = pd.DataFrame({"text": TEXTS, "tags": [["a", "b"], ["b", "a"], ["c"]] * 400})
    assert explore.profiles(six, frame, "tags")["group"].unique().tolist() == ["a; b", "c"]


def test_a_group_of_one_document_has_a_difference_if_nothing_is_held(six):
    frame = pd.DataFrame({"text": TEXTS, "group": [f"g{min(row, 200)}" for row in range(1200)]})
    frame = frame[(frame.index < 200) | (SUBJECTS == 0)]
    assert explore.differences(six, frame, "group")["difference"].notna().all()


def test_copies_bring_no_more_words_into_the_test_of_wording(six):
    frame = pd.DataFrame({"text": TEXTS[:120], "group": ["a"] * 60 + ["b"] * 60})
    once, again = (explore.wording(six, pd.concat([frame] * n), 0, "group", n=999, q_value=1) for n in (1, 3))
    assert set(again["word"]) >= set(once["word"]) and again["q_value"].min() == pytest.approx(
        once["q_value"].min(), 0.05
    )
    assert again["count"].min() >= 3 * once["count"].min() - 1e-6


def test_a_groups_coefficient_and_the_intercept_have_intervals_that_shares_allow(six):
    frame = of_subjects([0] * 6 + [1] * 6, group=["a"] * 6 + ["b"] * 6)
    table = explore.effects(six, frame, "~ group")
    assert table[["low", "estimate", "high"]].abs().max().max() == 1
    assert table.query("term == 'Intercept'")["low"].min() == 0
    assert table["estimate"].between(table["low"], table["high"]).all()


def test_a_constant_column_in_a_formula_is_named_as_such(six, caplog):
    frame = of_subjects([0, 1] * 10, group=["a", "b"] * 10, wave=3)
    explore.effects(six, frame, "~ group + wave")
    assert "'wave' has only one value" in caplog.text


def test_the_guide_maps_stms_correlation_to_that_of_the_shares():
    guide = (Path(__file__).parents[2] / "docs/from-stm.md").read_text(encoding="utf-8")
    call = re.search(r"^\| `topicCorr` \| `(.*?)`", guide, re.MULTILINE)[1]
    model = topoi.STM(3, max_iter=5, tol=None).fit(TEXTS[:200])
    found = eval(call, {"explore": explore, "model": model})
    assert np.asarray(found) == pytest.approx(np.corrcoef(model.doc_topic_.T), abs=1e-6)
