"""Grouping topics into themes."""

import itertools

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import topoi
from topoi.clustering import theme_grouping
from topoi.clustering.theme_grouping import FREE


def links_within(themes, seed=0):
    noise = np.random.default_rng(seed).uniform(0.5, 1, (len(themes), len(themes)))
    links = (noise + noise.T) * (np.where(themes[:, None] == themes, 1, 0.01) + 3 * np.eye(len(themes)))
    return sparse.csr_matrix(links / links.sum())


def grouped(links, n_themes=None):
    n_topics = links.shape[0]
    return theme_grouping.grouped(links, np.eye(n_topics), np.ones(n_topics), np.full(n_topics, FREE), n_themes)


@pytest.mark.parametrize("sizes", [(4, 4, 4), (2, 3, 5, 8), (4,) * 10])
def test_planted_themes_are_found(sizes):
    themes = np.random.default_rng(0).permutation(np.repeat(range(len(sizes)), sizes))
    assert adjusted_rand_score(themes, grouped(links_within(themes))) == 1


def test_a_given_number_of_themes_has_the_highest_modularity_of_all_groupings():
    links = links_within(np.array([0, 0, 0, 1, 1, 2, 2, 2]), seed=1).toarray()
    np.fill_diagonal(links, links.diagonal() / 10)
    links /= links.sum()
    walks = links
    for _ in range(theme_grouping.N_STEPS - 1):
        walks = walks @ (links / links.sum(axis=1, keepdims=True))
    gains = walks - theme_grouping.RESOLUTION * np.outer(links.sum(axis=0), links.sum(axis=0))
    groupings = np.array([own for own in itertools.product(range(3), repeat=8) if len(set(own)) == 3])
    best = max(groupings, key=lambda themes: gains[themes[:, None] == themes].sum())
    assert adjusted_rand_score(best, grouped(sparse.csr_matrix(links), 3)) == 1


@pytest.mark.parametrize("n_topics", [12, 60, 500])
def test_topics_with_no_links_fit_on_one_screen_and_no_theme_swallows_them(n_topics):
    themes = grouped(sparse.eye(n_topics, format="csr") / n_topics)
    assert 4 <= themes.max() + 1 <= 15 and np.bincount(themes).max() <= 0.35 * n_topics


def test_a_few_outlying_topics_do_not_make_one_theme_of_all_the_others():
    themes = grouped(links_within(np.array([0] * 14 + [1, 2, 3, 4, 5, 6])) + sparse.diags([0] * 14 + [0.04] * 6))
    assert np.bincount(themes).max() <= 0.4 * 20


def test_given_themes_stay_and_a_new_topic_joins_its_own():
    themes = np.repeat(range(4), 3)
    given = np.append(themes[:-1], FREE)
    assert np.array_equal(theme_grouping.grouped(links_within(themes), np.eye(12), np.ones(12), given), themes)


@pytest.mark.parametrize("kind", [topoi.LDA, topoi.NMF])
def test_both_levels_of_a_planted_hierarchy_are_found(kind):
    rng = np.random.default_rng(0)
    topics = rng.integers(16, size=1600)
    texts = [
        [f"topic{topic}_{word}" for word in rng.integers(25, size=9)]
        + [f"theme{topic // 4}_{word}" for word in rng.integers(25, size=6)]
        + [f"topic{topic // 4 * 4 + rng.integers(4)}_{word}" for word in rng.integers(25, size=3)]
        for topic in topics
    ]
    table = kind().fit(texts).documents()
    assert adjusted_rand_score(topics, table["topic"]) > 0.95
    assert adjusted_rand_score(topics // 4, table["theme"]) > 0.95
