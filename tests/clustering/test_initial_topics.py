"""The start from the documents' neighbourhoods."""

import numpy as np
import pytest
import samples
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import topoi
from topoi.clustering import graph, k_means, membership_regression
from topoi.clustering.initial_topics import Clusters
from topoi.clustering.nearest_neighbours import neighbour_graph
from topoi.engine import executors
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job

COUNTS, SUBJECTS = samples.natural()


def find(counts, n_topics, n_threads=1):
    threads = Threads(n_threads)
    return Clusters.find(graph.SampleGraph(Batch(counts), threads), Job(n_topics, 1, None, 0, threads))


def test_neighbours_are_those_of_all_pairs():
    vectors = normalize(sparse.random(80, 30, 0.3, "csr", np.float32, random_state=0))
    cosines = (vectors @ vectors.T).toarray() - 2 * np.eye(80)
    nearest = np.argsort(np.argsort(-cosines), axis=1) < 4
    expected = np.where(nearest | nearest.T, cosines**2, 0)
    np.fill_diagonal(expected, expected.max(axis=1))
    assert neighbour_graph(vectors, 4, Threads(1)).toarray() == pytest.approx(normalize(expected, "l1"), abs=1e-6)


def test_merging_weighted_groups_is_wards_method_on_their_points():
    rng = np.random.default_rng(0)
    centres, sizes = rng.normal(size=(40, 3)), rng.integers(1, 6, 40)
    points = np.repeat(centres, sizes, axis=0)
    groups = hierarchy.fcluster(hierarchy.ward(points), 5, "maxclust")
    expected = [points[groups == group].mean(axis=0) for group in range(1, 6)]
    assert np.sort(k_means._ward(centres, sizes, 5), axis=0) == pytest.approx(np.sort(expected, axis=0))


def test_places_come_from_a_ridge_regression(monkeypatch):
    monkeypatch.setattr(membership_regression, "CONJUGATE_STEPS", 40)
    vectors = normalize(COUNTS.astype(np.float32))
    targets = np.eye(6, dtype=np.float32)[SUBJECTS]
    expected = Ridge(membership_regression.RIDGE, fit_intercept=False).fit(vectors.toarray(), targets).coef_.T
    assert membership_regression._ridge(vectors, targets) == pytest.approx(expected, abs=1e-3)


def test_the_close_fit_is_a_logistic_regression(monkeypatch):
    monkeypatch.setattr(membership_regression, "LOGISTIC_STEPS", 300)
    vectors = normalize(COUNTS.astype(np.float32))
    peer = LogisticRegression(C=1 / membership_regression.LOGISTIC_RIDGE, fit_intercept=False, tol=1e-8, max_iter=1000)
    expected = peer.fit(vectors.astype(float), SUBJECTS).coef_.T
    coefficients, _ = membership_regression.logistic(vectors, np.eye(6, dtype=np.float32)[SUBJECTS], Threads(1))
    assert coefficients == pytest.approx(expected, abs=0.02)


def test_subjects_are_found_with_the_same_bits_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(executors, "LEAST_WORK", 1)
    monkeypatch.setattr(k_means, "POINTS_AT_ONCE", 50)
    one, five = (find(COUNTS, 6, n).memberships for n in (1, 5))
    assert np.array_equal(one, five) and adjusted_rand_score(SUBJECTS, one.argmax(axis=1)) == 1


def test_a_large_corpus_is_sampled(monkeypatch):
    monkeypatch.setattr(graph, "MOST_DOCUMENTS", 120)
    assert len(find(COUNTS, 6).sample) == 120
    assert adjusted_rand_score(SUBJECTS, topoi.LDA(6).fit(COUNTS).doc_topic_.argmax(axis=1)) == 1


@pytest.mark.parametrize("kind", [topoi.PLSA, topoi.CTM, topoi.MixtureOfUnigrams, topoi.NMF, topoi.LDA])
def test_every_iterative_model_has_the_subjects_after_a_few_passes(kind):
    model = kind(6, init="neighbours", max_iter=3, tol=None).fit(COUNTS)
    assert adjusted_rand_score(SUBJECTS, model.doc_topic_.argmax(axis=1)) > 0.98


@pytest.mark.parametrize(
    ("documents", "n_topics"),
    [
        (samples.FIVE_SENTENCES, 2),
        (COUNTS, 1),
        ([samples.texts()[0]] * 300, 4),
        (samples.texts()[:2] * 200, 5),
        (topoi.simulate(1, 300, 600, 40, beta=1).corpus, 5),
        (sparse.eye(900, format="csr"), 3),
    ],
    ids=["five sentences", "one topic", "equal", "two kinds", "no structure", "no word in common"],
)
def test_a_corpus_without_neighbourhoods_still_fits(documents, n_topics):
    model = topoi.LDA(n_topics).fit(documents)
    assert model.doc_topic_.sum(axis=1) == pytest.approx(1) and model.topic_word_.sum() == pytest.approx(n_topics)
