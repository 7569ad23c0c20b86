"""Choosing the number of topics."""

import corpora
import numpy as np
import pytest
import samples
from scipy import sparse

import topoi
from topoi.clustering import topic_count
from topoi.clustering.graph import SampleGraph
from topoi.engine import executors
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads


def chosen(counts, n_threads=1, **options):
    batch = Batch(counts)
    with Threads(n_threads) as threads:
        return topic_count.chosen(SampleGraph(batch, threads), batch.lengths, **options)


def test_each_cut_has_the_modularity_of_the_definition():
    around = SampleGraph(Batch(samples.natural(4, 120)[0]), Threads(1)).neighbourhoods(1)
    tree = topic_count._tree(around.points(), 0, Threads(1))
    edges = (around.graph + around.graph.T).toarray() * (1 - np.eye(120))
    edges /= edges.sum()
    gains = edges - 1.5 * np.outer(edges.sum(axis=0), edges.sum(axis=0))
    cuts = map(tree.cut, range(1, tree.n_leaves + 1))
    expected = [gains[clusters[:, None] == clusters].sum() for clusters in cuts]
    found = topic_count._modularities(around.links(tree.leaves, tree.n_leaves), tree, 1.5)
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("n_topics", [1, 2, 3, 6, 25])
def test_the_number_of_planted_topics_is_found(n_topics):
    assert chosen(samples.planted(n_topics, 1000, 800, 60, alpha=0.1)[0])["n_topics"] == n_topics


@pytest.mark.parametrize("n_subjects", [3, 4, 6, 12])
def test_subjects_with_bursts_of_words_are_counted_even_if_their_rows_alternate(n_subjects):
    assert chosen(samples.natural(n_subjects)[0])["n_topics"] == n_subjects


def test_the_choice_heeds_its_limit_and_no_seed_or_threads(monkeypatch):
    counts = samples.natural(12)[0]
    assert chosen(counts, most=7)["n_topics"] <= 7
    fits = [topoi.LDA(n, max_iter=2, tol=None, random_state=seed).fit(counts) for n, seed in [(None, 1), ("auto", 2)]]
    monkeypatch.setattr(executors, "LEAST_WORK", 1)
    assert fits[0].choice_ == fits[1].choice_ == chosen(counts, n_threads=3)


@samples.needs_data
@pytest.mark.parametrize("name", ["nhs", "reviews", "banking"])
def test_two_hundred_answers_get_a_handful_of_topics_and_no_second_level(name):
    texts = [record["text"] or "" for record in corpora.records(name)]
    model = topoi.LDA().fit(np.random.default_rng(0).choice(texts, 200, replace=False).tolist())
    assert 3 <= model.n_topics_ <= 9 and len(model.themes()) == model.n_topics_


@samples.needs_data
def test_half_a_percent_of_a_large_corpus_gets_its_own_topic(monkeypatch):
    monkeypatch.setattr(topic_count, "SIZES", (10, 50, 1000, 10_000))  # So that these stand for 200,000.
    titles = [record["text"] for record in corpora.records("bills")]
    rare = [record["text"] for record in corpora.records("short") if "magento" in record["text"].lower()][:48]
    topics = topoi.LDA(max_iter=30, tol=None).fit(titles + rare).doc_topic_.argmax(axis=1)
    is_in_topic = topics == np.bincount(topics[-48:]).argmax()
    assert is_in_topic[-48:].sum() > 40 and is_in_topic.sum() < 70


def test_copies_of_one_document_have_one_topic():
    assert chosen(sparse.csr_matrix(np.ones((100, 5), int)))["n_topics"] == 1
