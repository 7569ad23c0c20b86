from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import topoi
from topoi import LDA, Corpus, TopoiError, explore
from topoi.core.topic_names import model_id
from topoi.evaluation.stability import Stability
from topoi.explore.regression.observations import unshrunk_shares
from topoi.explore.scored_corpus import View
from topoi.metrics import topic_similarity
from topoi.statistics.least_squares import LeastSquares
from topoi.statistics.unshrunk import unshrunk, without_background

PRIORS = np.array([[0.5, 0.5, 0.5], [0.8, 0.5, 0.2]])
TRUTH = np.array([0.2, 0, -0.2])
TOPICS = np.random.default_rng(0).dirichlet(np.full(80, 0.2), 3)


def planted(seed, n_documents, length, has_effect=True):
    rng = np.random.default_rng(seed)
    treated = np.arange(n_documents) % 2
    gammas = rng.gamma(PRIORS[treated * has_effect])
    counts = rng.multinomial(length, gammas / gammas.sum(axis=1, keepdims=True) @ TOPICS)
    metadata = {
        "treated": treated,
        "party": rng.choice(list("abc"), n_documents),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(700, size=n_documents), "D"),
        "weight": rng.integers(4, size=n_documents),
        "tags": rng.choice(["p", "q", "p; q", "r; q"], n_documents),
    }
    return Corpus.from_counts(counts, metadata=metadata)


def truth_for(model):
    return TRUTH[
        topic_similarity.match(topic_similarity.marks(model.topic_word_) @ topic_similarity.marks(TOPICS).T)[0]
    ]


def of_term(table, term):
    return table[table["term"] == term].reset_index(drop=True)


@pytest.fixture(scope="module")
def corpus():
    return planted(0, 1000, 60)


@pytest.fixture(scope="module")
def fitted(corpus):
    return LDA(3, method="variational").fit(corpus)


def with_known_topics(counts):
    """The effect of treatment in each corpus, from counts that are documents x corpora x words."""
    n_documents = len(counts)
    shares = unshrunk(sparse.csr_matrix(counts.reshape(-1, TOPICS.shape[1])), TOPICS, np.full(3, 1 / 3))
    treated = np.arange(n_documents) % 2
    fit = LeastSquares(shares.reshape(n_documents, -1), treated, np.empty((n_documents, 0)))
    return fit.estimates(np.array([[-1.0, 1]]))


@pytest.mark.parametrize("length", [5, 15, 200])
def test_intervals_hold_the_true_difference(length):
    rng = np.random.default_rng(0)
    gammas = rng.gamma(PRIORS[np.arange(100) % 2, None], size=(100, 400, 3))
    counts = rng.multinomial(length, gammas / gammas.sum(axis=2, keepdims=True) @ TOPICS)
    low, high = with_known_topics(counts).interval(0.95)
    truth = np.tile(TRUTH, 400)
    assert 0.93 <= np.mean((low < truth) & (truth < high)) <= 0.97


@pytest.mark.parametrize(("length", "has_effect"), [(15, True), (200, True), (15, False)])
def test_fitted_topics_with_the_column_in_their_prior_err_as_the_true_ones_do(length, has_effect):
    """Errors are paired, since a few corpora are too few to count misses in."""
    found, known = [], []
    for seed in range(8):
        drawn = planted(seed, 400, length, has_effect)
        model = topoi.STM(3, prevalence="~ treated", n_jobs=1).fit(drawn)
        table = of_term(explore.effects(model, drawn, "~ treated"), "treated")
        found.extend((table["estimate"] - has_effect * truth_for(model)) / (table["high"] - table["low"]))
        estimates = with_known_topics(drawn.counts.toarray())
        low, high = estimates.interval(0.95)
        known.extend(((estimates.values - has_effect * TRUTH) / (high - low))[0])
    missed = 2 * stats.norm.sf(1.96 * np.linalg.norm(known) / np.linalg.norm(found))
    least, most = (0.02, 0.1) if has_effect else (0.03, 0.07)
    assert least <= missed <= most


def test_short_documents_do_not_shrink_the_estimate(fitted):
    short = planted(1, 20_000, 3)
    shares = fitted.transform(short)
    assert np.abs(shares[1::2].mean(axis=0) - shares[::2].mean(axis=0)).max() < 0.15
    estimates = of_term(explore.effects(fitted, short, "~ treated"), "treated")["estimate"]
    assert estimates.tolist() == pytest.approx(truth_for(fitted), abs=0.025)


def test_expected_words_give_the_true_shares_whatever_the_background_has():
    shares = np.array([[0.3, 0.7], [0.9, 0.1]])
    background = np.array([0.2, 0.6])
    counts = sparse.csr_matrix(50 * np.column_stack([shares * (1 - background[:, None]), background]) @ TOPICS)
    estimates = unshrunk(counts, TOPICS, np.array([0.1, 0.2, 0.7]))
    assert without_background(estimates, np.full((2, 2), 0.5), background) == pytest.approx(shares)


def test_a_merged_topic_has_the_sum_of_its_parts_and_a_split_one_has_rows(fitted, corpus):
    parts = unshrunk_shares(View.of(fitted, corpus))
    merged = topoi.merge_topics(fitted, [[0, 1]])
    assert unshrunk_shares(View.of(merged, corpus)) == pytest.approx(parts @ np.eye(2)[merged.merges_])
    split = topoi.split_topic(merged, corpus, int(merged.merges_[0]))
    intercepts = explore.effects(split, corpus, "~ 1")["estimate"]
    assert len(intercepts) == 3 and intercepts.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "attribute"),
    [
        (topoi.STM(3, content="treated"), "topic_word_by_group_"),
        (topoi.DynamicTopics(3, time="treated"), "topic_word_by_period_"),
    ],
)
def test_a_group_or_period_is_measured_in_its_own_words(model, attribute):
    rng = np.random.default_rng(0)
    wordings = np.array([TOPICS, TOPICS * rng.uniform(0.3, 1.7, TOPICS.shape)])
    words = np.einsum("dk,dkw->dw", rng.dirichlet([0.3] * 3, 200), wordings[np.arange(200) % 2])
    counts = rng.multinomial(100, words / words.sum(axis=1, keepdims=True))
    model.fit(Corpus.from_counts(counts, metadata={"treated": np.arange(200) % 2}))
    shares = np.array([0.5, 0.3, 0.2])
    expected = Corpus.from_counts(1000 * shares @ getattr(model, attribute), metadata={"treated": [0, 1]})
    assert unshrunk_shares(View.of(model, expected)) == pytest.approx(np.array([shares, shares]), abs=1e-5)


def test_coefficients_are_weighted_least_squares(fitted, corpus):
    table = explore.effects(fitted, corpus, "~ treated * party", weights="weight")
    assert list(table) == ["topic", "name", "term", "estimate", "low", "high", "p_value", "q_value"]
    treated = corpus.metadata[["treated"]].to_numpy()
    parties = corpus.metadata[["party"]].to_numpy() == ["b", "c"]
    roots = np.sqrt(corpus.metadata[["weight"]].to_numpy())
    design = np.hstack([np.ones_like(treated), treated, parties, treated * parties])
    expected = np.linalg.lstsq(design * roots, unshrunk_shares(View.of(fitted, corpus)) * roots)[0]
    assert table["estimate"].tolist() == pytest.approx(expected.T.ravel())
    assert (table["q_value"].isna() == (table["term"] == "Intercept")).all()


@pytest.mark.parametrize("cluster_size", [1, 5, 40])
def test_weighted_errors_are_those_of_the_scaled_rows(cluster_size):
    rng = np.random.default_rng(0)
    outcomes, covariates, weights = rng.random((240, 2)), rng.random((240, 1)), rng.uniform(0.2, 5, 240)
    levels, clusters = rng.integers(2, size=240), np.arange(240) // cluster_size
    found = LeastSquares(outcomes, levels, covariates, clusters, weights).estimates(np.array([[-1.0, 1, 0]]))
    design = np.hstack([np.eye(2)[levels], covariates]) * np.sqrt(weights)[:, None]
    influence = np.array([-1, 1, 0]) @ np.linalg.pinv(design)
    maker = np.eye(240) - design @ np.linalg.pinv(design)
    residuals = maker @ (outcomes * np.sqrt(weights)[:, None])
    scores = []
    for rows in np.arange(240).reshape(-1, cluster_size):
        values, vectors = np.linalg.eigh(maker[np.ix_(rows, rows)])
        scores.append(influence[rows] @ (vectors / np.sqrt(values)) @ vectors.T @ residuals[rows])
    assert found.errors[0] == pytest.approx(np.linalg.norm(scores, axis=0))


def test_differences_contrasts_and_coefficients_agree(fitted, corpus):
    coefficients = of_term(explore.effects(fitted, corpus, "~ C(treated) + party", cluster="day"), "treated[1]")
    contrasts = explore.contrasts(fitted, corpus, "~ treated + party", "treated", cluster="day")
    differences = explore.differences(fitted, corpus, "treated", holding="party", cluster="day", baseline=0)
    for table in contrasts, differences.rename(columns={"difference": "estimate"}):
        assert set(table["comparison"]) == {"1 vs 0"}
        pd.testing.assert_frame_equal(table.loc[:, "estimate":"p_value"], coefficients.loc[:, "estimate":"p_value"])


def test_predicted_shares_are_the_means_of_cells_and_contrasts_their_differences(fitted, corpus):
    table = explore.predicted_shares(fitted, corpus, "~ party * treated", ["party", "treated"])
    assert list(table) == ["topic", "name", "party", "treated", "share", "low", "high"]
    shares = pd.DataFrame(unshrunk_shares(View.of(fitted, corpus)))
    means = shares.groupby([corpus.metadata["party"], corpus.metadata["treated"]]).mean().to_numpy()
    assert table["share"].tolist() == pytest.approx(means.T.ravel())
    within = explore.contrasts(fitted, corpus, "~ party * treated", "treated", within="party")
    assert within["estimate"].tolist() == pytest.approx((means[1::2] - means[::2]).T.ravel())
    averaged = explore.contrasts(fitted, corpus, "~ party * treated", "treated")
    sizes = corpus.metadata["party"].value_counts(normalize=True).sort_index().to_numpy()
    assert averaged["estimate"].tolist() == pytest.approx(sizes @ (means[1::2] - means[::2]))


def test_a_trend_runs_from_the_first_day_to_the_last(fitted, corpus):
    table = explore.predicted_shares(fitted, corpus, "~ s(day) + party", n_points=9)
    assert table["day"].iloc[[0, 8]].tolist() == [corpus.metadata["day"].min(), corpus.metadata["day"].max()]
    assert table.groupby("day")["share"].sum().tolist() == pytest.approx([1] * 9)
    assert table["share"].between(table["low"], table["high"]).all()


def test_each_tag_is_compared_with_the_mean_document(fitted, corpus):
    table = explore.effects(fitted, corpus, "~ tags")
    means = unshrunk_shares(View.of(fitted, corpus)).mean(axis=0)
    assert of_term(table, "Intercept")["estimate"].tolist() == pytest.approx(means)
    alone = explore.predicted_shares(fitted, corpus, "~ tags", {"tags": ["p"]})["share"]
    assert of_term(table, "tags[p]")["estimate"].tolist() == pytest.approx((alone - means).tolist())


def test_terms_that_repeat_each_other_have_no_estimate(fitted, corpus, caplog):
    twice = replace(corpus, metadata=corpus.metadata.assign(again=corpus.metadata["treated"]))
    table = explore.effects(fitted, twice, "~ treated + again + party")
    assert set(table.loc[table["estimate"].isna(), "term"]) == {"treated", "again"}
    assert "cannot tell it from" in caplog.text


def test_passages_count_as_their_documents():
    texts = map(" ".join, topoi.simulate(3, 60, 40, 100).corpus.tokens)
    cut = Corpus.from_texts(texts, None, {"x": range(40)}, topoi.Recipe(passage_words=20))
    cut = replace(cut, metadata=cut.metadata.assign(source=cut.source_numbers))
    model = LDA(3, method="variational").fit(cut)
    pd.testing.assert_frame_equal(
        explore.effects(model, cut, "~ x"), explore.effects(model, cut, "~ x", cluster="source")
    )


def test_topics_that_other_runs_miss_are_marked(fitted, corpus):
    found = Stability(pd.DataFrame({"stability": [1, 0.2, 0.8]}), pd.DataFrame(), True, "", model_id(fitted))
    table = explore.effects(fitted, corpus, "~ party", stability=found)
    assert (table["unstable"] == (table["topic"] == 1)).all()


@pytest.mark.parametrize(
    ("question", "settings", "message"),
    [
        (explore.effects, {"weights": "party"}, "must be numbers"),
        (explore.effects, {"cluster": "nobody"}, "Choose from"),
        (explore.effects, {"stability": True}, "topoi.stability"),
        (explore.predicted_shares, {"over": "day"}, "The formula has no"),
        (explore.predicted_shares, {"over": {"party": ["z"]}}, "has no value 'z'"),
        (explore.contrasts, {"by": "party", "values": ["a"]}, "two or more"),
        (explore.contrasts, {"by": "party", "within": "party"}, "within itself"),
    ],
)
def test_refusals(fitted, corpus, question, settings, message):
    with pytest.raises(TopoiError, match=message):
        question(fitted, corpus, "~ party", **settings)
