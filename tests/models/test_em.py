"""What the EM models share: the E-step, a rising objective and finding planted topics."""

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

import topoi
from topoi import CTM, LDA, NMF, PLSA, MixtureOfUnigrams
from topoi.engine.batch import Batch
from topoi.engine.e_step import Shard
from topoi.engine.executors import Threads
from topoi.engine.simd import aligned_copy
from topoi.models import ctm
from topoi.models.lda import variational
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
