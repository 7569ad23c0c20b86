from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import samples
from scipy import sparse, stats

import topoi
from topoi import LDA, Corpus, TopoiError, explore
from topoi.explore.scored_corpus import ScoredCorpus
from topoi.statistics.least_squares import LeastSquares

TEXTS = samples.texts()
METADATA = {"subject": ["bread", "sky", "music"] * 20, "year": range(1900, 1960)}
CORPUS = Corpus.from_texts(TEXTS, [f"d{n}" for n in range(60)], METADATA)


def topic_of(model, word):
    return int(model.transform([word]).argmax())


def test_profiles_and_trends_match_plain_means_and_differences_the_truth(model):
    sky, shares = topic_of(model, "comet"), model.doc_topic_
    profile = explore.profiles(model, CORPUS, "subject").set_index(["group", "topic"]).loc["sky", sky]
    assert profile["low"] <= profile["share"] == pytest.approx(shares[1::3, sky].mean())
    trend = explore.trends(model, CORPUS, "year", 6).query("topic == 0")
    assert trend["period"].tolist() == list(range(1900, 1960, 10))
    assert trend["share"].tolist() == pytest.approx(shares[:, 0].reshape(6, 10).mean(axis=1))
    table = explore.differences(model, CORPUS, "subject", baseline="bread").set_index(["topic", "comparison"])
    # The texts have one subject each, so the true difference is 1, of which the model's own shares fall short.
    assert table.loc[(sky, "sky vs bread"), "difference"] == pytest.approx(1)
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


def ask(question, shares, metadata, *arguments, **settings):
    """Ask about given shares, so that each column can be one draw of a simulation."""
    model = SimpleNamespace(topic_names_=[f"t{topic}" for topic in range(shares.shape[1])], is_probabilistic=False)
    corpus = Corpus.from_counts(sparse.eye(len(shares), dtype=int), metadata=metadata)
    return question(model, ScoredCorpus(model, corpus, shares), *arguments, **settings)


def draw(rng, priors, n_draws=400):
    """Dirichlet shares for each row of `priors`, with the topics of all draws side by side."""
    gammas = rng.gamma(priors[:, None, :], size=(len(priors), n_draws, priors.shape[1]))
    return (gammas / gammas.sum(axis=2, keepdims=True)).reshape(len(priors), -1)


def independent(rng, sizes, alphas):
    shares = draw(rng, np.repeat(alphas, sizes)[:, None] * np.ones(10))
    return ask(explore.differences, shares, {"group": np.repeat(list("abc")[: len(sizes)], sizes)}, "group")


def clustered(rng, n_clusters):
    """Each author has a mean, and 4 to 12 documents about it."""
    groups = np.repeat(list("abc")[: len(n_clusters)], n_clusters)
    authors = np.repeat(np.arange(len(groups)), rng.integers(4, 13, len(groups)))
    means = draw(rng, np.ones((len(groups), 10)))[authors]
    shares = rng.beta(3 * means, 3 * (1 - means))
    metadata = {"group": groups[authors], "author": authors}
    return ask(explore.differences, shares, metadata, "group", cluster="author", baseline="a")


def curved(rng):
    times = rng.random(300)
    groups = np.where(rng.random(300) < 0.15 + 0.7 * np.sin(np.pi * times) ** 2, "b", "a")
    priors = 0.2 * np.exp(1.5 * np.sin(times[:, None] * np.linspace(3, 9, 10) + np.arange(10)))
    return ask(explore.differences, draw(rng, priors), {"group": groups, "time": times}, "group", holding="time")


DESIGNS = {
    "a small group that varies more": lambda rng: independent(rng, [200, 20], [0.3, 0.1]),
    "a small group that varies less": lambda rng: independent(rng, [200, 20], [0.3, 1]),
    "ten skewed documents": lambda rng: independent(rng, [200, 10], [0.1, 0.1]),
    "beside a group of one document": lambda rng: independent(rng, [200, 30, 1], [2, 0.2, 0.2]),
    "beside a group of one cluster": lambda rng: clustered(rng, [20, 20, 1]),
    "beside a group of two clusters": lambda rng: clustered(rng, [20, 20, 2]),
    "a group of five clusters": lambda rng: clustered(rng, [30, 5]),
    "ten clusters in all": lambda rng: clustered(rng, [5, 5]),
    "ten clusters, six and four": lambda rng: clustered(rng, [6, 4]),
    "a curved trend that goes with the group": curved,
}


@pytest.mark.parametrize("design", DESIGNS)
def test_with_no_effect_one_p_value_in_twenty_is_small_or_there_are_none(design):
    table = DESIGNS[design](np.random.default_rng(0))
    tested = table.query("comparison == 'b vs a'")
    assert tested["p_value"].notna().all()
    assert 0.03 <= (tested["p_value"] < 0.05).mean() <= 0.07
    assert ((tested["p_value"] < 0.05) == (tested["low"] * tested["high"] > 0)).all()
    too_small = table.query("comparison == 'c vs a'")
    assert too_small["difference"].notna().all()
    assert too_small[["low", "high", "p_value", "q_value"]].isna().all(axis=None)


def dense_cr2(design, outcomes, contrast, clusters):
    """Bell and McCaffrey's formulas as they stand, with matrices of rows x rows."""
    weights = contrast @ np.linalg.pinv(design, rcond=1e-10)
    residual_maker = np.eye(len(design)) - design @ np.linalg.pinv(design, rcond=1e-10)
    columns = []
    for cluster in np.unique(clusters):
        rows = clusters == cluster
        values, vectors = np.linalg.eigh(residual_maker[np.ix_(rows, rows)])
        kept = values > 1e-9
        root = vectors[:, kept] / np.sqrt(values[kept]) @ vectors[:, kept].T
        columns.append(residual_maker[:, rows] @ root @ weights[rows])
    scorer = np.array(columns)
    eigenvalues = np.linalg.eigvalsh(scorer @ scorer.T)
    return weights @ outcomes, np.linalg.norm(scorer @ outcomes, axis=0), eigenvalues.sum() ** 2 / sum(eigenvalues**2)


@pytest.mark.parametrize("n_levels", [3, 30])
@pytest.mark.parametrize("n_covariates", [0, 3])
@pytest.mark.parametrize("sizes", [[1] * 300, [1, 2, 2, 5, 20] * 10, [1, 3, 6, 33, 37, 40, 40, 40, 50, 50]])
def test_errors_and_degrees_match_the_dense_formulas(n_levels, n_covariates, sizes):
    rng = np.random.default_rng(0)
    clusters = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    levels = rng.permutation(300) % n_levels
    levels[clusters == 0] = n_levels  # A level that the fit matches exactly.
    covariates = rng.normal(size=(300, n_covariates)) + levels[:, None] / 10
    outcomes = rng.dirichlet([0.3] * 4, 300)
    design = np.hstack([np.eye(n_levels + 1)[levels], covariates])
    contrasts = np.eye(design.shape[1])[[1, -1 if n_covariates else 2]] - np.eye(design.shape[1])[0]
    found = LeastSquares(outcomes, levels, covariates, clusters).estimates(contrasts)
    for number, contrast in enumerate(contrasts):
        values, errors, degrees = dense_cr2(design, outcomes, contrast, clusters)
        assert found.values[number] == pytest.approx(values)
        assert found.errors[number] == pytest.approx(errors)
        assert found.degrees[number] == pytest.approx(degrees)


def test_two_groups_of_one_size_and_spread_give_welchs_test():
    first = np.random.default_rng(0).beta(1, 4, (8, 3))
    second = first[::-1] + 0.1
    table = ask(explore.differences, np.vstack([first, second]), {"group": list("a" * 8 + "b" * 8)}, "group")
    welch = stats.ttest_ind(second, first, equal_var=False)
    assert table["p_value"].tolist() == pytest.approx(welch.pvalue)
    assert table["low"].tolist() == pytest.approx(welch.confidence_interval().low)
    assert table["high"].tolist() == pytest.approx(welch.confidence_interval().high)


def test_a_real_difference_is_found_and_q_values_count_only_the_tests_made():
    rng = np.random.default_rng(0)
    shares = np.vstack([rng.dirichlet([0.3] * 5, 101), rng.dirichlet([3, 0.3, 0.3, 0.3, 0.3], 12)])
    table = ask(explore.differences, shares, {"group": list("a" * 100 + "c" + "b" * 12)}, "group")
    tested = table.dropna()
    assert len(tested) == 5 and tested["q_value"].iloc[0] < 0.001
    assert tested["q_value"].tolist() == pytest.approx(stats.false_discovery_control(tested["p_value"]))


@pytest.mark.parametrize("start", [1790, 1860])
def test_a_group_from_another_time_is_not_compared(caplog, start):
    rng = np.random.default_rng(0)
    years = np.arange(1790, 2020)
    parties = np.where((years >= start) & (years < start + 10), "early", np.where(years % 3, "a", "b"))
    rising = 0.001 + 0.6 * ((years - 1790) / 230) ** 6 * rng.uniform(0.8, 1.2, 230)
    table = ask(explore.differences, rising[:, None], {"party": parties, "year": years}, "party", holding="year")
    table = table.set_index("comparison")
    assert table.loc["early vs a", "difference":].isna().all() and "'early vs a'" in caplog.text
    assert abs(table.loc["b vs a", "difference"]) < 0.01


@pytest.mark.parametrize("n_sites", [2, 9])
def test_held_groups_give_the_least_squares_difference(n_sites):
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=200)
    sites = rng.integers(n_sites, size=200)
    groups[:10] = 3  # A group with a site of its own.
    sites[:10] = n_sites
    flags = rng.integers(2, size=200)
    shares = rng.dirichlet([1, 1], 200)
    metadata = {"group": groups, "site": sites.astype(str), "flag": flags}
    table = ask(explore.differences, shares, metadata, "group", holding=["site", "flag"], baseline=0)
    design = np.column_stack([groups == 1, groups == 2, np.eye(n_sites + 1)[sites], flags])
    expected = [*np.linalg.lstsq(design, shares[:, 0])[0][:2], np.nan]
    assert table["difference"][:3].tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("values", "comparison", "difference"),
    [
        (pd.date_range("2018-05-16", periods=77), "x from 2018-05-23 to 2018-07-24", 0.62),
        (np.arange(77) / 1000, "x from 0.007 to 0.069", 0.62),
        (np.arange(77) // 70, "x from 0 to 1", 0.385),
    ],
)
def test_a_quantity_is_compared_within_its_span(values, comparison, difference):
    table = ask(explore.differences, np.arange(77)[:, None] / 100, {"x": values}, "x")
    assert table["comparison"].tolist() == [comparison]
    assert table["difference"][0] == pytest.approx(difference)


def test_a_sudden_change_is_not_overstated():
    shares = np.repeat([0.01, 0.97], 50) + np.random.default_rng(0).uniform(0, 0.02, 100)
    table = ask(explore.differences, shares[:, None], {"year": range(100)}, "year")
    assert 0.96 - 0.1 < table["difference"][0] <= 1  # A straight line gives 1.15.


def test_a_topic_that_never_varies_has_no_p_value():
    table = ask(explore.differences, np.full((30, 1), 0.1), {"group": list("abc") * 10}, "group")
    assert table["p_value"].isna().all()


def test_a_large_corpus_needs_no_matrix_of_documents_by_documents():
    rng = np.random.default_rng(0)
    metadata = {"group": rng.choice(["a", "b"], 200_000), "site": rng.integers(8, size=200_000)}
    table = ask(explore.differences, rng.dirichlet([1, 1], 200_000), metadata, "group", cluster="site")
    assert table["q_value"].notna().all()


@pytest.mark.parametrize("question", [explore.profiles, explore.trends])
def test_intervals_of_means_stay_among_possible_shares(question):
    table = ask(question, np.array([[0.99], [0.6], [0.9], [0.5]]), {"year": [1, 1, 1, 2]}, "year")
    assert table.loc[0, "high"] == 1 and table.loc[0, "low"] >= 0
    assert table.loc[1, ["low", "high"]].isna().all()


def test_intervals_of_small_groups_cover_the_mean_of_skewed_shares():
    shares = np.random.default_rng(0).dirichlet([0.1] * 10, 3000)
    table = ask(explore.profiles, shares, {"author": np.arange(3000) // 10}, "author")
    assert 0.93 <= ((table["low"] < 0.1) & (table["high"] > 0.1)).mean() <= 0.98
