"""Wording within a topic, on planted corpora whose documents repeat words."""

import numpy as np
import pandas as pd
import pytest
import samples
from scipy import stats

import topoi
from topoi import Corpus, explore
from topoi.errors import InputError

TOPICS = np.random.default_rng(0).dirichlet(np.full(200, 0.1), 3)
FAVOURITES = np.argsort(-TOPICS[0] * (TOPICS[0] > 20 * TOPICS[1:].sum(axis=0)))[3:6]
GROUPS = np.repeat(["a", "b", "c"], [250, 200, 30])


def planted(seed, boost=1.0, length=80, groups=GROUPS):
    """Group b talks far more about topic 0, and uses its favourites `boost` times as much there."""
    rng = np.random.default_rng(seed)
    rows = []
    for group in groups:
        topics = TOPICS.copy()
        topics[0, FAVOURITES] *= boost if group == "b" else 1
        shares = rng.dirichlet([1.0 if group == "b" else 0.2, 0.3, 0.3])
        own = rng.dirichlet(60 * shares @ (topics / topics.sum(axis=1, keepdims=True)) + 1e-9)
        rows.append(rng.multinomial(length, own))
    return np.array(rows)


def corpus_of(counts, **metadata):
    return Corpus.from_counts(counts, metadata=metadata or {"group": GROUPS})


@pytest.fixture(scope="module")
def fitted():
    model = topoi.PLSA(3).fit(corpus_of(planted(0)))
    return model, int(samples.match(model.topic_word_, TOPICS)[0][0])


def test_planted_words_are_found_with_their_ratio(fitted):
    model, topic = fitted
    table = explore.wording(model, corpus_of(planted(1, boost=3)), topic, "group")
    own = table[table["group"] == "b"]
    assert set(own["word"]) == {f"word_{word}" for word in FAVOURITES}
    true_ratio = 3 / (1 + 2 * TOPICS[0, FAVOURITES].sum())
    assert np.exp(np.log(own["ratio"]).mean()) == pytest.approx(true_ratio, rel=0.25)


@pytest.mark.parametrize("length", [15, 200])
def test_talking_more_about_a_topic_and_repeating_words_raise_no_alarm(fitted, length):
    model, topic = fitted
    alarms = [
        len(explore.wording(model, corpus_of(planted(seed, length=length)), topic, "group")) for seed in range(20)
    ]
    assert np.count_nonzero(alarms) <= 2


def test_the_table_matches_a_dense_calculation(fitted):
    model, topic = fitted
    counts = planted(2, boost=3)
    corpus = corpus_of(counts)
    shares = model.transform(corpus)
    inside = counts * np.outer(shares[:, topic], model.topic_word_[topic]) / (shares @ model.topic_word_ + 1e-300)
    row = explore.wording(model, corpus, topic, "group").query("group == 'b'").iloc[0]
    word, sizes, is_b = inside[:, model.vocabulary_.index(row["word"])], inside.sum(axis=1), GROUPS == "b"
    residuals = word - sizes * word.sum() / sizes.sum()
    part = sizes[is_b].sum() / sizes.sum()
    variance = max(np.sum(((is_b - part) * residuals) ** 2), part * (1 - part) * np.sum(residuals**2))
    assert row["count"] == pytest.approx(word[is_b].sum(), rel=1e-4)
    assert row["p_value"] == pytest.approx(stats.norm.sf(residuals[is_b].sum() / np.sqrt(variance)), rel=1e-2)


def test_copies_by_one_author_count_once_as_a_cluster(fitted):
    model, topic = fitted
    copied = corpus_of(planted(3).repeat(10, axis=0), group=GROUPS.repeat(10), author=np.arange(480).repeat(10))
    copied.metadata["day"] = np.arange(4800) % 10  # So that no row repeats another.
    assert len(explore.wording(model, copied, topic, "group")) > 0
    assert len(explore.wording(model, copied, topic, "group", cluster="author")) == 0


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        (np.where(GROUPS == "b", 1950, 1900) + np.arange(480) % 50, 1950),
        (
            pd.to_datetime(np.where(GROUPS == "b", "2021-01-01", "2020-01-01"))
            + pd.to_timedelta(np.arange(480) % 360, "D"),
            pd.Timestamp("2021"),
        ),
        ([None if row % 9 == 0 else f"{group}; all" for row, group in enumerate(GROUPS)], "b"),
    ],
)
def test_years_dates_blanks_and_several_groups_in_a_cell(fitted, column, wanted):
    model, topic = fitted
    table = explore.wording(model, corpus_of(planted(1, boost=4), by=column), topic, "by", n_periods=2)
    assert set(table["word"][table["group"] == wanted]) == {f"word_{word}" for word in FAVOURITES}


def test_unsure_words_are_listed_on_request(fitted):
    model, topic = fitted
    table = explore.wording(model, corpus_of(planted(1)), topic, "group", n=1, q_value=1)
    assert table["group"].tolist() == ["a", "b", "c"]
    assert table["q_value"].min() > 0.05


def test_refusals_name_the_cause(fitted):
    corpus = corpus_of(planted(1), same=["a"] * 480, blank=[None] * 480, group=GROUPS)
    for by in "same", "blank":
        with pytest.raises(InputError, match="two or more groups"):
            explore.wording(fitted[0], corpus, 0, by)
    with pytest.raises(InputError, match="Choose from"):
        explore.wording(fitted[0], corpus, 0, "party")
    with pytest.raises(InputError, match="Use LDA"):
        explore.wording(topoi.LSA(3).fit(corpus), corpus, 0, "group")
