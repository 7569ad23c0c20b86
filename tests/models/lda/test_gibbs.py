"""The Gibbs kernel and its schedule, against enumeration and closed forms."""

import itertools

import numpy as np
import pytest
import reference
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse
from scipy.special import gammaln, softmax

from topoi.engine import executors
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.engine.loop import WINDOW, has_levelled
from topoi.engine.tiles import Grid, Strip, grid_size
from topoi.models.lda.gibbs import Chain
from topoi.models.lda.hyperparameters import Conditions, Hyperparameters
from topoi.models.lda.sampler import dense
from topoi.models.lda.sampler.dense import DenseCounts
from topoi.models.lda.sampler.sparse import SparseCounts
from topoi.models.lda.sampler.worker_chain import Plan
from topoi.models.priors import Dirichlet
from topoi.storage.scratch import Scratch


class PlainCounts(DenseCounts):
    update = staticmethod(dense.resample_plainly)


TOPIC_COUNTS = [1, 2, 7, 8, 9, 16, 17, 24, 25, 33]
KERNELS = [PlainCounts, DenseCounts, SparseCounts]


def chain_of(counts, alpha, kernel=DenseCounts, beta=0.3, size=None, n_threads=1, pseudo_counts=None):
    batch = Batch(sparse.csr_matrix(counts), pseudo_counts)
    prior = Dirichlet(np.asarray(alpha, float), None if pseudo_counts is None else np.eye(len(alpha)))
    plan = Plan(Grid.of(batch, size), len(alpha), kernel, Hyperparameters(prior, beta))
    chain = Chain(batch, plan, Job(len(alpha), 1, None, 0, Threads(n_threads)))
    chain.begin((0,))
    return chain


def topics_of(chain):
    return chain.token_topics(Scratch())


def first_tile(chain):
    """The worker's part, its first strip, and a function that calls the kernel on that strip's first tile."""
    part, (strip, own) = chain.executor._states[0], chain.executor._worker.data[0]
    under = Conditions(
        chain.topic_totals, chain.alpha, chain.beta, chain.beta * chain.n_words, chain.plan.grid.size == 1
    )
    return (
        part,
        strip,
        lambda key: part.documents[0].resample(part.blocks[0], strip, 0, part.topics[0], own, under, key),
    )


def as_matrix(counts, n_rows, n_topics):
    counts.add_to(matrix := np.zeros((n_rows, n_topics)), 1.0)
    return matrix


def keys(n):
    return np.random.default_rng(0).integers(2**64, size=n, dtype=np.uint64)


@pytest.mark.parametrize(
    ("counts", "n_topics"),
    [([[2, 1, 0], [0, 1, 2]], 2), ([[1, 1], [0, 2]], 3), ([[1, 1], [0, 1]], 9), ([[2, 0]], 20), ([[1, 1]], 35)],
)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("differ", [False, True], ids=["one prior", "priors by document"])
def test_long_run_frequencies_match_the_exact_posterior(counts, n_topics, kernel, differ):
    alpha, n_sweeps = np.linspace(0.2, 1.5, n_topics), 60_000
    own = np.random.default_rng(0).choice([0, 0.5, 3], (len(counts), n_topics)) if differ else None
    chain = chain_of(counts, alpha, kernel, pseudo_counts=own)
    part, strip, redraw = first_tile(chain)
    documents, words = reference.tokens_of(sparse.csr_matrix(counts))
    states = np.empty((n_sweeps, len(words)), int)
    for sweep, key in enumerate(keys(n_sweeps)):
        chain.topic_totals += redraw(key)
        states[sweep] = part.topics[0][strip.positions]
    expected = n_sweeps * reference.exact_posterior(
        documents, words, chain.n_words, alpha + own if differ else alpha, chain.beta
    )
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
def test_a_group_draws_what_its_tokens_would_draw_one_by_one(n_topics):
    counts = samples.planted(n_documents=60, length=30)[0]
    batched, single = (chain_of(counts, [0.1] * n_topics, size=4) for _ in range(2))
    for strip, _ in single.executor._worker.data:
        assert np.diff(strip.group_starts[0]).max() > 1
        strip.group_starts[:] = [np.arange(starts[-1] + 1, dtype=np.uint32) for starts in strip.group_starts]
    for chain in [batched, single] * 3:
        chain.sweep()
    assert np.array_equal(topics_of(batched), topics_of(single))


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_tile_is_sampled_exactly_given_its_stale_totals(kernel):
    """The first tile has three tokens of word 0, in two documents that hold other words too."""
    counts = np.array([[2, 9, 8, 0, 0, 0, 0], [1, 0, 5, 4, 0, 0, 0], [40, 20, 10, 9, 3, 2, 0]])
    counts, alpha = np.vstack([counts, [0, 0, 0, 0, 1, 1, 1]]), np.linspace(0.3, 1, 3)
    chain = chain_of(counts, alpha, kernel, size=4)
    part, strip, redraw = first_tile(chain)
    documents, words = reference.tokens_of(sparse.csr_matrix(counts))
    free, fixed = np.flatnonzero((documents < 2) & (words == 0)), topics_of(chain)
    assert strip.tile_starts[1] == len(free) == 3

    def log_weight(state):
        """With the totals held fixed, each topic's normaliser is a power instead of a rising factorial."""
        topics = fixed.copy()
        topics[free] = state
        sizes, beta_sum = np.bincount(topics, minlength=3), chain.beta * chain.n_words
        exact = reference.log_joint(documents, words, topics, chain.n_words, alpha, chain.beta)
        return exact + np.sum(gammaln(sizes + beta_sum) - sizes * np.log(chain.topic_totals + beta_sum))

    seen = np.zeros(27)
    for key in keys(40_000):
        redraw(key)
        seen[part.topics[0][strip.positions[free]] @ [9, 3, 1]] += 1
    expected = softmax([log_weight(state) for state in itertools.product(range(3), repeat=3)])
    assert seen / seen.sum() == pytest.approx(expected, abs=0.01)


@st.composite
def count_matrices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    counts = rng.poisson(draw(st.sampled_from([0.1, 1, 90])), (draw(st.integers(1, 12)), draw(st.integers(1, 15))))
    counts[0, 0] += 1
    return sparse.csr_matrix(counts)


@given(count_matrices(), st.sampled_from(TOPIC_COUNTS), st.sampled_from([1, 4, 8]), st.sampled_from(KERNELS))
def test_counts_and_likelihood_follow_from_the_token_topics(counts, n_topics, size, kernel):
    chain = chain_of(counts, np.linspace(0.05, 2, n_topics), kernel, size=size)
    for weight in 0, 0, 1:
        chain.sweep(weight)
    (documents, words), topics, by_word = reference.tokens_of(counts), topics_of(chain), chain.word_counts()
    strips = zip(chain.executor._states[0].documents, np.diff(chain.plan.grid.strip_starts), strict=True)
    for rows, kept in (documents, np.concatenate([as_matrix(*strip, n_topics) for strip in strips])), (words, by_word):
        recounted = np.zeros_like(kept)
        np.add.at(recounted, (rows, topics), 1)
        assert np.array_equal(kept, recounted)
    assert np.array_equal(chain.topic_totals, np.bincount(topics, minlength=n_topics))
    closed_form = reference.log_joint(documents, words, topics, counts.shape[1], chain.alpha, chain.beta)
    assert chain.log_likelihood() == pytest.approx(closed_form, rel=1e-10, abs=1e-9)


@given(count_matrices(), st.sampled_from([4, 8]), st.booleans())
def test_each_token_is_in_the_tile_of_its_document_and_word(counts, size, by_word):
    grid, found = Grid.of(Batch(counts), size), np.zeros(counts.shape)
    for first, part in zip(grid.strip_starts, grid.strips_of(Batch(counts)), strict=False):
        strip = Strip.cut(part, grid, by_word, Scratch())
        for block in range(size):
            tile = strip.tile(block)
            np.add.at(found, (first + strip.documents[tile], grid.words_of(block)[strip.words[tile]]), 1)
    assert np.array_equal(found, counts.toarray())


def test_only_a_small_corpus_is_one_tile():
    assert [grid_size(n) for n in (1, 16_000, 17_000, 2_000_000, 10**9)] == [1, 1, 4, 8, 64]


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_chain_is_the_same_however_its_work_is_cut(monkeypatch, kernel):
    monkeypatch.setattr(executors, "LEAST_WORK", 1)
    chains = [chain_of(samples.planted()[0], [0.1] * 12, kernel, size=8, n_threads=n) for n in (1, 2, 7)]
    for chain in chains:
        for _ in range(5):
            chain.sweep()
        assert np.array_equal(topics_of(chain), topics_of(chains[0]))
        assert chain.log_likelihood() == chains[0].log_likelihood()


def test_learned_priors_maximise_the_likelihood():
    counts = samples.planted(n_topics=3, n_documents=40, n_words=30, length=200)[0]
    chain = chain_of(counts, [0.2] * 3, beta=0.05)
    for _ in range(20):
        chain.sweep()
    for _ in range(100):
        chain.learn_alpha()
        chain.learn_beta()
    tokens = *reference.tokens_of(counts), topics_of(chain)
    best = optimize.minimize(lambda x: -reference.log_joint(*tokens, 30, np.exp(x[:3]), np.exp(x[3])), np.zeros(4))
    assert [*chain.alpha, chain.beta] == pytest.approx(np.exp(best.x), rel=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_under_priors_by_document_the_likelihood_is_exact_and_alpha_maximises_it(kernel):
    counts = samples.planted(n_topics=3, n_documents=40, n_words=30, length=200, alpha=1)[0]
    own = np.random.default_rng(0).choice([0, 0.25], (40, 3))
    chain = chain_of(counts, [0.5] * 3, kernel, size=4, pseudo_counts=own)
    for _ in range(20):
        chain.sweep()
    tokens = *reference.tokens_of(counts), topics_of(chain)
    assert chain.log_likelihood() == pytest.approx(reference.log_joint(*tokens, 30, chain.alpha + own, 0.3))
    for _ in range(500):
        chain.learn_alpha()
    best = optimize.minimize(lambda x: -reference.log_joint(*tokens, 30, np.exp(x) + own, 0.3), np.zeros(3))
    assert chain.alpha == pytest.approx(np.exp(best.x), rel=1e-3)


def test_the_stopping_rule_sees_through_noise():
    noise = np.random.default_rng(0).normal(0, 1, 2 * WINDOW)
    assert has_levelled(list(noise - 1000), 1e-3)
    assert not has_levelled(list(noise - 1000), 1e-3, burn_in=1)
    assert not has_levelled(list(noise - 1000 + 0.1 * np.arange(2 * WINDOW)), 1e-3)
