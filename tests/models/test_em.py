"""pLSA, variational LDA and CTM, against dense references and planted topics."""

import numpy as np
import pytest
import reference
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

import topoi
from topoi import CTM, LDA, NMF, PLSA, MixtureOfUnigrams, TopoiError
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.expectation import Shard
from topoi.engine.job import Job
from topoi.engine.shards import Shards
from topoi.engine.vectors import aligned_copy
from topoi.models import ctm
from topoi.models.lda import variational
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet

COUNTS = samples.planted(n_topics=3, n_documents=30, n_words=25, length=40, beta=0.5)[0]
BATCH_EM = [
    PLSA(),
    PLSA(alpha=0, beta=0),
    LDA(method="variational", learn_priors=True),
    CTM(),
    MixtureOfUnigrams(method="em"),
    NMF(),
]


@pytest.mark.parametrize(("alpha", "beta", "n_topics"), [(0, 0, 3), (0.3, 0.2, 19)])
def test_plsa_is_dense_em(alpha, beta, n_topics):
    start = np.random.default_rng(0).dirichlet(np.ones(25), n_topics)
    model = PLSA(n_topics, alpha=alpha, beta=beta, max_iter=15, tol=None).fit(COUNTS, start=start)
    topic_word, trace = reference.plsa(COUNTS.toarray(), start * COUNTS.sum() / n_topics, alpha, beta, 15)
    assert samples.match(model.topic_word_, topic_word)[1].max() < 1e-4
    assert model.trace_ == pytest.approx(trace, rel=1e-5)


def test_plsa_folds_in_to_a_fixed_point_of_its_responsibilities():
    model = PLSA(3).fit(COUNTS)
    expected = 0.1 + sum(count * model.responsibilities(0, f"word_{w}") for w, count in enumerate(COUNTS.toarray()[0]))
    assert model.doc_topic_[0] == pytest.approx(expected / expected.sum(), abs=2e-3)


def test_variational_updates_and_bound_are_those_of_scikit_learn():
    theirs = LatentDirichletAllocation(4, doc_topic_prior=0.3, topic_word_prior=0.2, max_iter=1, random_state=0)
    theirs.set_params(max_doc_update_iter=500, mean_change_tol=1e-9).fit(COUNTS)
    shards = Shards(Batch(COUNTS), Job(4, 1, None, 0, Threads(1)))
    ours = variational.VariationalEM(
        shards, theirs.components_.T - 0.2, Hyperparameters(Dirichlet(np.full(4, 0.3)), 0.2)
    )
    for _ in range(60):
        shards.set_rows([np.empty(0)])  # scikit-learn starts each document afresh.
        bound = ours.step(500, 0.0)
        theirs.components_ = 0.2 + theirs._e_step(COUNTS.astype(float), cal_sstats=True, random_init=False)[1]
        logs = digamma(theirs.components_) - digamma(theirs.components_.sum(axis=1, keepdims=True))
        theirs.exp_dirichlet_component_ = np.exp(logs)
    assert pytest.approx(theirs.components_, rel=1e-2, abs=1e-2) == ours.word_counts.T + 0.2
    assert bound == pytest.approx(theirs.score(COUNTS), rel=1e-4)


@pytest.mark.parametrize("beta", [0.02, 1, 10], ids=["distinct", "overlapping", "nearly equal"])
@pytest.mark.parametrize(("n_topics", "variance"), [(3, 1), (12, 1), (12, 8)])
def test_the_posterior_of_ctm_maximises_its_bound(beta, n_topics, variance):
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(200, beta), n_topics) + 1e-9
    mean, covariance = rng.normal(size=n_topics), variance * np.eye(n_topics) + 0.4
    truth = np.vstack([np.eye(n_topics)[:3], rng.dirichlet(np.full(n_topics, 0.3), 5)])
    counts = rng.multinomial([5, 100, 3000, 5, 30, 100, 1000, 3000], truth @ topics / (1 + 200e-9))
    found = ctm.fold_in(sparse.csr_matrix(counts), topics, mean, covariance, Threads(1))
    for document, shares in zip(counts, found, strict=True):
        assert shares == pytest.approx(reference.ctm_shares(document, topics, mean, covariance, shares), abs=0.01)


def test_the_e_steps_under_priors_by_document_are_those_of_each_document_alone():
    rng = np.random.default_rng(0)
    topics, own, threads = rng.dirichlet(np.ones(25), 3), rng.exponential(3, (30, 3)), Threads(1)

    def e_step(batch, prior):
        return variational.e_step(aligned_copy(topics.T), prior, 50, 1e-4, Shard(batch), np.empty(0), threads)

    expected, statistics = e_step(Batch(COUNTS, own), Dirichlet(np.full(3, 0.1), np.eye(3)))
    alone = [e_step(Batch(COUNTS[row]), Dirichlet(0.1 + own[row])) for row in range(30)]
    assert np.array_equal(expected, np.vstack([rows for rows, _ in alone]))
    for name in "bound", "gains", "loss":
        assert getattr(statistics, name) == pytest.approx(sum(getattr(part, name) for _, part in alone))
    shares = [ctm.fold_in(COUNTS[row], topics, own[row], np.eye(3), threads)[0] for row in range(30)]
    assert np.array_equal(ctm.fold_in(COUNTS, topics, own, np.eye(3), threads), shares)


def test_empty_documents_leave_the_correlations_of_ctm_alone():
    counts = topoi.simulate(4, 100, 300, covariance=np.eye(4) + np.kron(np.eye(2), np.ones((2, 2)))).corpus.counts
    padded = sparse.vstack([counts, sparse.csr_matrix((900, 100))])
    start = PLSA(4).fit(counts).topic_word_
    plain, with_empty = (CTM(4).fit(documents, start=start).topic_correlation_ for documents in (counts, padded))
    assert with_empty == pytest.approx(plain, abs=0.01)


def test_a_merged_ctm_generates_the_sums_of_its_parts():
    model = CTM(5).fit(topoi.simulate(5, 100, 300, covariance=3 * np.eye(5)).corpus)
    merged = topoi.merge_topics(model, [[1, 2, 3]])
    parts = topoi.generate(model, 5000, 1).doc_topic
    sums = np.column_stack([parts[:, merged.merges_ == topic].sum(axis=1) for topic in range(3)])
    drawn = topoi.generate(merged, 5000, 1, random_state=1).doc_topic
    assert drawn.mean(axis=0) == pytest.approx(sums.mean(axis=0), abs=0.02)
    logs = np.log(sums) - np.log(sums).mean(axis=1, keepdims=True)
    assert merged.mean_ - merged.mean_.mean() == pytest.approx(logs.mean(axis=0), abs=0.1)
    assert merged.topic_correlation_ == pytest.approx(np.corrcoef(logs.T), abs=0.05)


def test_ctm_recovers_planted_correlations():
    covariance = 2 * np.eye(6)
    covariance[0, 1] = covariance[1, 0] = 1.6
    covariance[2, 3] = covariance[3, 2] = -1.4
    truth = topoi.simulate(6, 300, 1500, 150, covariance=covariance)
    model = CTM(6).fit(truth.corpus)
    pairs, distances = samples.match(model.topic_word_, truth.topic_word)
    logs = np.log(truth.doc_topic)
    planted = np.corrcoef((logs - logs.mean(axis=1, keepdims=True)).T)
    assert distances.max() < 0.15
    assert model.topic_correlation_[np.ix_(pairs, pairs)] == pytest.approx(planted, abs=0.15)


@given(st.sampled_from(BATCH_EM), st.integers(1, 18), st.integers(0, 1000), st.sampled_from([0.2, 1, 30]))
def test_batch_objectives_never_fall(model, n_topics, seed, rate):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rate * rng.exponential(size=(12, 9))) + np.eye(12, 9, dtype=int)
    trace = (
        model.set_params(n_topics=n_topics, max_iter=15, tol=None).fit(counts, start=rng.random((n_topics, 9))).trace_
    )
    assert np.diff(trace).min() >= -2e-6 * (np.abs(trace).max() + counts.sum())


@pytest.mark.parametrize("model", [PLSA(5), LDA(5, method="variational"), LDA(5, method="online"), CTM(5)], ids=repr)
def test_planted_topics_are_recovered(model):
    truth = topoi.simulate(5, 300, 600, alpha=0.2)
    assert samples.match(model.fit(truth.corpus).topic_word_, truth.topic_word)[1].max() < 0.1


@pytest.mark.parametrize("model", [PLSA(3), LDA(3, method="variational"), CTM(3)], ids=repr)
def test_blocks_change_only_the_rounding(model, monkeypatch):
    whole = model.set_params(max_iter=10, tol=None).fit(COUNTS).topic_word_
    monkeypatch.setattr("topoi.engine.matrices.ENTRIES_IN_PART", 100)
    assert samples.match(model.fit(COUNTS).topic_word_, whole)[1].max() < 1e-3


def test_sorted_input_does_the_online_method_no_harm():
    truth = topoi.simulate(8, 300, 4000, 40, alpha=0.05)
    by_subject = truth.corpus.counts[np.argsort(truth.doc_topic.argmax(axis=1))]
    assert samples.match(LDA(8, method="online").fit(by_subject).topic_word_, truth.topic_word)[1].max() < 0.08


def test_partial_fit_learns_from_more_text_and_goes_on_after_loading(tmp_path):
    truth = topoi.simulate(4, 300, 2000, 40)
    model = LDA(4, method="online").partial_fit(truth.corpus.counts[:100])
    before = samples.match(model.topic_word_, truth.topic_word)[1].mean()
    model.save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    for start in range(100, 2000, 100):
        for learner in model, loaded:
            learner.partial_fit(truth.corpus.counts[start : start + 100])
    assert samples.match(model.topic_word_, truth.topic_word)[1].mean() < before / 2
    assert np.array_equal(model.topic_word_, loaded.topic_word_)
    assert "zebras" in LDA(3, method="online").fit(samples.texts()).partial_fit(["Zebras, bread"]).vocabulary_


def test_generated_tokens_follow_their_topics_and_shares():
    drawn = topoi.simulate(3, 10, 4, [0, 5, 40_000, 20_000], alpha=5, beta=1)
    tokens, topics = drawn.corpus.tokens, drawn.token_topics
    assert tokens.lengths.tolist() == [0, 5, 40_000, 20_000]
    assert np.bincount(topics[-20_000:]) / 20_000 == pytest.approx(drawn.doc_topic[3], abs=0.015)
    counts = sparse.coo_matrix((np.ones(len(topics)), (topics, tokens.tokens))).toarray()
    assert counts / counts.sum(axis=1, keepdims=True) == pytest.approx(drawn.topic_word, abs=0.015)
    with pytest.raises(TopoiError, match="no generative story"):
        topoi.generate(NMF(2).fit(COUNTS), 1)
