"""Held-out fit, coherence and flags, against enumeration and brute force."""

import itertools
from math import log

import numpy as np
import pytest
import reference
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import GridSearchCV

import topoi
from topoi import LDA, Corpus, TopoiError
from topoi.engine import matrices
from topoi.engine.executors import Threads
from topoi.metrics import coherence, diagnostics, held_out
from topoi.models.registry import make_model

PLANTED = topoi.simulate(4, 100, 300, 60, alpha=0.2).corpus


def test_left_to_right_matches_enumeration():
    topic_word, alpha = np.random.default_rng(0).dirichlet(np.full(4, 0.5), 3), np.array([0.1, 0.4, 0.2])
    words = [0, 0, 1, 2, 3, 3]
    counts = sparse.csr_matrix(np.bincount(words))
    estimate = held_out.left_to_right(counts, topic_word, alpha[None], Threads(1), 20_000, 0)
    assert estimate.log_likelihood == pytest.approx(reference.log_evidence(words, topic_word, alpha), abs=0.02)


def test_completion_matches_enumeration():
    textbook = LDA(2, alpha=0.5, beta=0.5, prior_weight=0, background=False)
    model = textbook.fit(topoi.simulate(2, 5, 30, 20, beta=1).corpus)
    test, exact = topoi.generate(model, 40, 5).corpus, 0.0
    for shown, hidden in zip(*held_out.halve(test.counts), strict=True):
        shares = reference.exact_shares(reference.tokens_of(shown.astype(int))[1], model.topic_word_, model.alpha_)
        exact += hidden.toarray()[0] @ np.log(shares @ model.topic_word_)
    assert topoi.held_out(model, test).log_likelihood == pytest.approx(exact, rel=0.003)


def test_the_halves_add_up_and_the_hidden_one_does_not_leak():
    shown, hidden = held_out.halve(PLANTED.counts)
    assert (shown + hidden != PLANTED.counts).nnz == 0 and shown.min() == 0
    assert hidden.sum() / PLANTED.counts.sum() == pytest.approx(0.5, abs=0.02)
    # In pure noise, shares that had seen the scored words would beat the truth.
    train, test = (topoi.simulate(1, 200, 300, 20, beta=1e6, random_state=seed).corpus for seed in (0, 1))
    assert topoi.held_out(topoi.PLSA(30).fit(train), test).perplexity > 200


@pytest.mark.parametrize(
    ("name", "method"),
    [*((name, "completion") for name in ("smoothed", "mixture", "plsa", "ctm", "lda")), ("lda", "left-to-right")],
)
def test_the_scores_of_pieces_add_up(name, method):
    model = make_model(name, n_topics=1 if name == "smoothed" else 4).fit(PLANTED)
    whole, first, second = (topoi.held_out(model, PLANTED.counts[rows], method) for rows in np.s_[:30, :11, 11:30])
    assert whole.log_likelihood == pytest.approx(first.log_likelihood + second.log_likelihood, rel=1e-12)


def test_unknown_words_are_counted(model):
    assert topoi.held_out(model, ["bread zebra zebra", "comet giraffe"]).n_unknown == 3
    with pytest.raises(TopoiError, match="no probabilities"):
        topoi.held_out(topoi.NMF(2).fit(PLANTED), PLANTED)


def test_held_out_fit_improves_up_to_the_true_number_of_topics():
    search = GridSearchCV(LDA(max_iter=60, tol=None), {"n_topics": [1, 2, 3, 4]}, cv=2).fit(PLANTED.counts)
    assert np.diff(search.cv_results_["mean_test_score"]).min() > 0


def test_window_counts():
    together, n_windows = coherence.window_counts(Corpus.from_tokens([list("abacd")]).tokens, np.array([[0, 2]]), 3)
    assert (together.tolist(), n_windows) == ([[[3, 2], [2, 2]]], 3)


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=6), st.sampled_from([None, 2, 4]))
def test_coherence_matches_a_brute_force_count(documents, window):
    corpus = Corpus.from_tokens([*documents, list("abcde"), ["e"]])
    texts = [text for text in corpus.tokens if text]
    windows = [
        set(text[i : i + (window or 99)]) for text in texts for i in range(max(len(text) - (window or 99), 0) + 1)
    ]

    def count(*words):
        return sum(found >= set(words) for found in windows)

    def npmi(a, b):
        n = len(windows)
        return log(count(a, b) * n / (count(a) * count(b))) / -log(count(a, b) / n) if count(a, b) else -1

    top, pairs = np.array([[2, 0, 3]]), list(itertools.combinations("cad", 2))
    counts = (
        coherence.window_counts(corpus.tokens, top, window) if window else coherence.document_counts(corpus.counts, top)
    )
    assert coherence.npmi(*counts)[0] == pytest.approx(np.mean([npmi(*pair) for pair in pairs]))
    assert coherence.umass(*counts)[0] == pytest.approx(np.mean([log((count(a, b) + 1) / count(a)) for a, b in pairs]))
    vectors = np.array([[npmi(a, b) if count(a, b) else 0 for b in "cad"] for a in "cad"])
    whole = vectors.sum(axis=0)
    cosines = [row @ whole / np.linalg.norm(row) / np.linalg.norm(whole) for row in vectors]
    assert coherence.c_v(*counts)[0] == pytest.approx(np.mean(cosines))


@pytest.mark.parametrize("texts", [[""], ["bread flour", "violin"]])
def test_a_reference_that_lacks_words_gives_finite_scores_and_names_them(model, texts):
    with pytest.warns(UserWarning, match="lacks top words.*comet"):
        assert np.isfinite(topoi.quality(model, texts).select_dtypes("number")).all(axis=None)


def test_exclusivity_and_diversity():
    top = np.array([[0, 1], [1, 2]])
    assert diagnostics.exclusivity(np.array([[0.6, 0.4, 0], [0.2, 0.4, 0.4]]), top) == pytest.approx([0.625, 0.75])
    assert diagnostics.diversity(top).mean() == 3 / 4


def test_planted_junk_is_flagged_and_clean_topics_are_not():
    truth = topoi.simulate(8, 400, 300)
    topics, shares = truth.topic_word.copy(), truth.doc_topic.copy()
    topics[4] = 0.9 * topics[1] + 0.1 * topics[4]
    topics[5] = topics.mean(axis=0)
    shares[2:, 6], shares[:2, 6] = 0.001, 9
    shares[:, 7] /= 50
    found = diagnostics.flags(topics, shares.sum(axis=0) / shares.sum(), shares, np.full(300, 100))
    assert found == ["", "", "", "", "duplicate of 1", "background", "few documents", "tiny"]


def test_a_fit_flags_a_background_topic_only_where_there_is_one():
    truth = topoi.simulate(6, 300, 500)
    assert set(LDA(6).fit(truth.corpus).topics()["flags"]) == {""}
    noise = np.random.default_rng(0).poisson(np.random.default_rng(1).exponential(0.15, (500, 1)), (500, 300))
    assert sorted(LDA(7, background=False).fit(truth.corpus.counts + noise).topics()["flags"]) == [""] * 6 + [
        "background"
    ]


def test_scores_are_for_every_topic(model):
    assert topoi.coherence(model, samples.texts(), n_words=8).min() > 0.8


def test_quality_is_the_same_for_a_corpus_that_is_counted_in_parts(monkeypatch):
    corpus = topoi.example_corpus()
    model = topoi.NMF(3).fit(corpus)
    whole = topoi.quality(model, corpus)
    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 100)
    assert len(list(matrices.parts_of(corpus.counts))) > 1
    assert topoi.quality(model, corpus).equals(whole)
