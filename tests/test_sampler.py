"""The Gibbs kernel and its schedule, against enumeration and closed forms."""

import numpy as np
import pytest
import reference
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse

from topoi.inference import threads as threading
from topoi.inference.chain import Chain
from topoi.inference.priors import Priors
from topoi.inference.stopping import WINDOW, has_levelled
from topoi.inference.threads import Threads
from topoi.inference.tiles import Tiles, grid_size
from topoi.kernels import gibbs
from topoi.kernels.vectors import aligned_copy

TOPIC_COUNTS = [1, 2, 7, 8, 9, 16, 17, 24, 25, 33]


def chain_of(counts, alpha, beta=0.3, size=None, seed=0, n_threads=1):
    priors = Priors(np.asarray(alpha, float), beta, False, False)
    return Chain(Tiles.cut(sparse.csr_matrix(counts), size), priors, (seed,), Threads(n_threads))


def redraw(chain, key, batch_starts=None):
    """One call of the kernel over the whole corpus, without the chain's bookkeeping."""
    batch_starts = chain.tiles.batch_starts if batch_starts is None else batch_starts
    settings = aligned_copy(chain.alpha), chain.beta, chain.beta * chain.n_words, key, chain.tiles.size == 1
    return gibbs.resample(chain.state, batch_starts, chain.topic_totals, *settings)


def keys(n):
    return np.random.default_rng(0).integers(2**64, size=n, dtype=np.uint64)


@pytest.mark.parametrize(
    ("counts", "n_topics"),
    [([[2, 1, 0], [0, 1, 2]], 2), ([[1, 1], [0, 2]], 3), ([[1, 1], [0, 1]], 9), ([[2, 0]], 20), ([[1, 1]], 35)],
)
def test_long_run_frequencies_match_the_exact_posterior(counts, n_topics):
    alpha, n_sweeps = np.linspace(0.2, 1.5, n_topics), 60_000
    chain = chain_of(counts, alpha)
    documents, words = reference.tokens_of(sparse.csr_matrix(counts))
    states = np.empty((n_sweeps, len(words)), int)
    for sweep, key in enumerate(keys(n_sweeps)):
        chain.topic_totals += redraw(chain, key)
        states[sweep] = chain.state.topics[chain.tiles.positions]
    expected = n_sweeps * reference.exact_posterior(documents, words, chain.n_words, alpha, chain.beta)
    seen = np.bincount(np.ravel_multi_index(states.T, [n_topics] * len(words)), minlength=len(expected))
    # Independent draws would give 1; successive states of a chain are a little alike.
    assert np.mean((seen - expected) ** 2 / expected) < 2


def test_the_reference_sampler_matches_the_exact_posterior():
    documents, words, alpha = np.array([0, 0, 1]), np.array([0, 1, 1]), np.array([0.4, 1.1])
    states = [topics @ [4, 2, 1] for topics, _ in reference.gibbs(documents, words, 2, alpha, 0.3, 15_000, 0)]
    assert np.bincount(states) / len(states) == pytest.approx(
        reference.exact_posterior(documents, words, 2, alpha, 0.3), abs=0.015
    )


@pytest.mark.parametrize("n_topics", [3, 16, 20, 50])
def test_a_batch_draws_what_its_tokens_would_draw_one_by_one(n_topics):
    counts = samples.planted(n_documents=60, length=30)[0]
    batched, single = (chain_of(counts, [0.1] * n_topics, size=4) for _ in range(2))
    assert np.diff(batched.tiles.batch_starts).max() > 1
    for key in keys(3):
        redraw(batched, key)
        redraw(single, key, np.arange(single.n_tokens + 1, dtype=np.uint32))
    assert np.array_equal(batched.state.topics, single.state.topics)


def test_a_tiled_draw_follows_the_conditional_with_stale_totals():
    chain = chain_of(samples.planted(n_documents=20, length=30)[0], np.linspace(0.1, 1, 11), size=4)
    own = np.arange(11) == chain.state.topics[0]
    weights = (
        (chain.state.document_topic_counts[chain.tiles.documents[0], :11] - own + chain.alpha)
        * (chain.word_topic_counts[chain.tiles.words[0]] - own + chain.beta)
        / (chain.topic_totals + chain.beta * chain.n_words)
    )
    drawn = []
    for key in keys(20_000):
        redraw(chain, key, np.array([0, 1], np.uint32))
        drawn.append(chain.state.topics[0])
    assert np.bincount(drawn) / len(drawn) == pytest.approx(weights / weights.sum(), abs=0.01)


@st.composite
def count_matrices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    counts = rng.poisson(draw(st.sampled_from([0.1, 1, 90])), (draw(st.integers(1, 12)), draw(st.integers(1, 15))))
    counts[0, 0] += 1
    return sparse.csr_matrix(counts)


@given(count_matrices(), st.sampled_from(TOPIC_COUNTS), st.sampled_from([1, 4, 8]))
def test_counts_and_likelihood_follow_from_the_token_topics(counts, n_topics, size):
    chain = chain_of(counts, np.linspace(0.05, 2, n_topics), size=size)
    for _ in range(3):
        chain.sweep()
    documents, words = reference.tokens_of(counts)
    topics = chain.state.topics[chain.tiles.positions]
    for rows, kept in (
        (documents, chain.state.document_topic_counts),
        (chain.tiles.word_rows[words], chain.state.word_topic_counts),
    ):
        recounted = np.zeros_like(kept)
        np.add.at(recounted, (rows, topics), 1)
        assert np.array_equal(kept, recounted)
    assert np.array_equal(chain.topic_totals, np.bincount(topics, minlength=n_topics))
    closed_form = reference.log_joint(documents, words, topics, counts.shape[1], chain.alpha, chain.beta)
    assert chain.log_likelihood() == pytest.approx(closed_form, rel=1e-10, abs=1e-9)


@given(count_matrices(), st.sampled_from([4, 8]))
def test_the_tiles_of_a_diagonal_share_no_row(counts, size):
    tiles, n_tokens = Tiles.cut(counts, size), 0
    for diagonal in range(size):
        spans = [slice(*tiles.batches(diagonal, tile, tile + 1)[[0, -1]]) for tile in range(size)]
        n_tokens += sum(span.stop - span.start for span in spans)
        for rows in tiles.documents, tiles.words:
            used = np.concatenate([np.unique(rows[span]) for span in spans])
            assert len(used) == len(set(used))
    assert n_tokens == counts.sum()


def test_only_a_small_corpus_is_one_tile():
    assert [grid_size(n) for n in (1, 16_000, 17_000, 2_000_000, 10**9)] == [1, 1, 4, 16, 128]


def test_a_chain_is_the_same_however_its_work_is_cut(monkeypatch):
    monkeypatch.setattr(threading, "LEAST_WORK", 1)
    chains = [chain_of(samples.planted()[0], [0.1] * 12, size=8, n_threads=n) for n in (1, 2, 7)]
    for chain in chains:
        for _ in range(5):
            chain.sweep()
        assert np.array_equal(chain.state.topics, chains[0].state.topics)
        assert chain.log_likelihood() == chains[0].log_likelihood()


def test_learned_priors_maximise_the_likelihood():
    counts = samples.planted(n_topics=3, n_documents=40, n_words=30, length=200)[0]
    chain = chain_of(counts, [0.2] * 3, beta=0.05)
    for _ in range(20):
        chain.sweep()
    for _ in range(100):
        chain.learn_alpha()
        chain.learn_beta()
    tokens = *reference.tokens_of(counts), chain.state.topics[chain.tiles.positions]
    best = optimize.minimize(lambda x: -reference.log_joint(*tokens, 30, np.exp(x[:3]), np.exp(x[3])), np.zeros(4))
    assert [*chain.alpha, chain.beta] == pytest.approx(np.exp(best.x), rel=1e-3)


def test_the_stopping_rule_sees_through_noise():
    noise = np.random.default_rng(0).normal(0, 1, 2 * WINDOW)
    assert has_levelled(list(noise - 1000), 1e-3)
    assert not has_levelled(list(noise - 1000), None)
    assert not has_levelled(list(noise - 1000 + 0.1 * np.arange(2 * WINDOW)), 1e-3)
