"""The background, documents that lean to their places, and the escape from bad optima."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import reference
import samples
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from topoi.models.lda.start import merge_split
from topoi.models.lda.start.pilot import Pilot

import topoi
from topoi import LDA, Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.models.lda import gibbs, planning
from topoi.models.lda.hyperparameters import Hyperparameters
from topoi.models.priors import Dirichlet, DocumentDirichlet
from topoi.storage.scratch import Scratch

COUNTS, SUBJECTS = samples.natural()
CORPUS = Corpus.from_tokens([[f"w{word}" for word in np.repeat(row.indices, row.data)] for row in COUNTS])


@pytest.fixture(scope="module")
def natural():
    return LDA(6).fit(CORPUS)


def test_the_background_takes_the_shared_words_and_is_not_one_of_the_topics(natural):
    shared = [int(word[1:]) < 20 for word in natural.vocabulary_]
    assert natural.background_[shared].sum() > 0.9 and natural.topic_word_[:, shared].sum(axis=1).max() < 0.03
    assert natural.background_share_ == pytest.approx(0.3, abs=0.03)
    assert natural.doc_topic_.shape == (600, 6) and natural.doc_topic_.sum(axis=1) == pytest.approx(1)
    assert np.mean(natural.token_topics_ == 6) == pytest.approx(natural.background_share_, abs=0.01)


def test_scores_and_generated_text_account_for_the_background(natural):
    drawn = topoi.generate(natural, 300, 40)
    assert np.mean(drawn.token_topics == 6) == pytest.approx(0.3, abs=0.03)
    textbook = LDA(6, init="random", background=False).fit(CORPUS)
    assert textbook.background_ is None
    assert natural.score(drawn.corpus) == pytest.approx(textbook.score(drawn.corpus), abs=0.05)
    whole = natural.fit_.topics.with_background()
    words = [int(natural.background_.argmax()), int(natural.topic_word_[2].argmax())]
    exact = reference.log_evidence(words, whole.topic_word, whole.prior.before_reading().alpha)
    estimate = topoi.held_out(natural, [[natural.vocabulary_[word] for word in words]], "left-to-right")
    assert estimate.perplexity == pytest.approx(np.exp(-exact / 2), rel=0.1)


def test_mallets_state_has_the_background_as_its_last_topic(natural, tmp_path):
    topoi.export_state(natural, CORPUS, tmp_path / "state.gz")
    imported = topoi.import_state(tmp_path / "state.gz")
    assert (imported.n_topics_, imported.source_topics_[0]) == (7, 6)


def test_a_chain_with_a_background_matches_the_exact_posterior():
    counts = sparse.csr_matrix([[2, 1, 0], [0, 1, 1]])
    batch, job = Batch(counts), Job(2, 1, None, 0, Threads(1))
    priors, job = planning.planned(batch, Hyperparameters(Dirichlet(np.array([0.3, 0.6])), 0.4), job, "random", True)
    chain = gibbs.Chain(batch, gibbs.Plan.of(batch, priors, job.n_topics), job)
    chain.begin((0,), job.start)
    seen = np.zeros(3**5)
    for _ in range(12_000):
        chain.sweep()
        seen[np.ravel_multi_index(chain.token_topics(Scratch()), [3] * 5)] += 1
    expected = seen.sum() * reference.exact_posterior(*reference.tokens_of(counts), 3, np.array([0.3, 0.6, 1.0]), 0.4)
    assert np.mean((seen - expected) ** 2 / expected) < 2


def test_shares_beside_a_background_are_those_of_enumeration():
    model = LDA(3, background=True).fit(samples.planted(3, 100, 12, 30, beta=1)[0])
    whole = model.fit_.topics.with_background()
    for word in range(12):
        exact = reference.exact_shares([word], whole.topic_word, whole.prior.alpha)
        assert model.transform(np.eye(12)[[word]])[0] == pytest.approx(exact[:3] / exact[:3].sum(), abs=1e-5)


@pytest.mark.parametrize(("alpha", "length"), list(itertools.product([0.1, 0.5], [12, 100])))
def test_planted_mixtures_are_recovered_as_well_as_by_the_textbook_model(alpha, length):
    counts, topics, shares = samples.planted(8, 1500, 400, length, alpha)
    errors = []
    for model in LDA(8).fit(counts), LDA(8, init="random", background=False).fit(counts):
        errors.append(np.abs(model.doc_topic_[:, samples.match(model.topic_word_, topics)[0]] - shares).mean())
    assert errors[0] < 1.05 * errors[1]


def test_there_is_no_background_where_the_data_have_none_even_with_too_few_topics():
    assert [LDA(n).fit(samples.planted(6)[0]).background_share_ for n in (8, 6, 5)] == [0, 0, 0]
    assert LDA(2).fit(samples.texts()).background_ is None


def test_a_background_planted_among_lda_topics_is_found():
    counts, topics, _ = samples.planted(6, 600)
    rng = np.random.default_rng(0)
    noise = rng.poisson(rng.gamma(2, 0.06, (600, 1)), counts.shape)
    model = LDA(6).fit(counts + noise)
    # The part that every document has is left to the topics.
    assert 0.7 < model.background_share_ / (noise.sum() / (noise.sum() + counts.sum())) < 1.05
    assert samples.match(model.topic_word_, topics)[1].max() < 0.12


def test_a_short_text_leans_to_its_place_alone_as_in_a_batch(tmp_path):
    counts, subjects = samples.natural(n_documents=3000, length=6)
    LDA(6).fit(counts[:2400]).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    together = model.transform(counts[2400:])
    assert isinstance(model.fit_.topics.prior, DocumentDirichlet)
    assert adjusted_rand_score(subjects[2400:], together.argmax(axis=1)) > 0.98
    assert np.array_equal(together[:20], np.vstack([model.transform(row) for row in counts[2400:2420]]))


def test_one_subject_in_two_topics_is_merged_and_two_in_one_are_split():
    counts, topics, _ = samples.planted(6, 900, 600, 100, alpha=0.03, beta=0.02)
    stuck = np.vstack([topics[0], topics[0], topics[1] + topics[2], *topics[3:]])
    priors = replace(Hyperparameters(Dirichlet(np.full(6, 0.03)), 0.02), learn_alpha=True, learn_beta=True)
    pilot = Pilot.run(Batch(counts), priors, Job(6, 1, None, 0, Threads(1), start=stuck))
    before, after = (run.topics / run.topics.sum(axis=1, keepdims=True) for run in (pilot, merge_split.improved(pilot)))
    assert samples.match(after, topics)[1].max() < 0.1 < samples.match(before, topics)[1].max()
