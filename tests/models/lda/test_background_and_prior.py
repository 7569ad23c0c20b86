"""The background, and each document's own prior."""

import numpy as np
import pytest
import reference
import samples
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import topoi
from topoi import LDA, Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.engine.job import Job
from topoi.models.lda import background, gibbs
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
    priors, job = background.added(batch, Hyperparameters(Dirichlet(np.array([0.3, 0.6])), 0.4), job)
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
        exact = reference.exact_shares(
            [word], whole.topic_word, whole.prior.alphas(Batch(sparse.csr_matrix(np.eye(12)[[word]])))[0]
        )
        assert model.transform(np.eye(12)[[word]])[0] == pytest.approx(exact[:3] / exact[:3].sum(), abs=1e-5)


@pytest.mark.parametrize(
    ("alpha", "length", "weight", "bound"),
    [(0.1, 12, "auto", 1.15), (0.1, 100, "auto", 1.15), (0.5, 100, "auto", 1.15), (0.5, 12, 0, 1.05)],
)
def test_planted_mixtures_are_recovered_nearly_as_well_as_by_the_textbook_model(alpha, length, weight, bound):
    counts, topics, shares = samples.planted(8, 1500, 400, length, alpha)
    errors = []
    for model in LDA(8, prior_weight=weight).fit(counts), LDA(8, init="random", background=False).fit(counts):
        errors.append(np.abs(model.doc_topic_[:, samples.match(model.topic_word_, topics)[0]] - shares).mean())
    assert errors[0] < bound * errors[1]


def test_the_background_takes_next_to_nothing_where_the_data_have_none():
    assert max(LDA(n).fit(samples.planted(6)[0]).background_share_ for n in (8, 6)) < 0.02


def test_with_too_few_topics_the_background_hides_no_subject():
    assert LDA(5).fit(samples.planted(6)[0]).background_ is None
    assert LDA(2).fit(samples.texts()).background_ is None
    assert LDA(2, background=True).fit(samples.texts()).background_share_ == pytest.approx(1 / 3, abs=0.02)


def test_the_background_does_not_copy_a_topic_that_is_in_nearly_every_document():
    counts, topics, shares = samples.planted(n_documents=800, alpha=np.array([0.1, 0.15, 0.2, 0.3, 0.5]))
    model = LDA(5).fit(counts)
    assert np.abs(model.doc_topic_[:, samples.match(model.topic_word_, topics)[0]] - shares).mean() < 0.03


def test_a_background_planted_among_lda_topics_is_found():
    counts, topics, _ = samples.planted(6, 600)
    rng = np.random.default_rng(0)
    noise = rng.poisson(rng.gamma(2, 0.06, (600, 1)), counts.shape)
    model = LDA(6).fit(counts + noise)
    # The part that every document has is left to the topics.
    assert 0.7 < model.background_share_ / (noise.sum() / (noise.sum() + counts.sum())) < 1.05
    assert samples.match(model.topic_word_, topics)[1].max() < 0.12


def test_a_short_text_gets_its_prior_alone_as_in_a_batch(tmp_path):
    counts, subjects = samples.natural(n_documents=3000, length=6)
    LDA(6).fit(counts[:2400]).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    together = model.transform(counts[2400:])
    assert isinstance(model.fit_.topics.prior, DocumentDirichlet)
    assert adjusted_rand_score(subjects[2400:], together.argmax(axis=1)) > 0.98
    assert np.array_equal(together[:20], np.vstack([model.transform(row) for row in counts[2400:2420]]))


@pytest.mark.parametrize(
    ("settings", "weight"),
    [({}, 5), ({"alpha": 0.1}, 5), ({"prior_weight": 2.5}, 2.5), ({"method": "variational", "prior_weight": 3}, 3)],
)
def test_the_prior_is_that_of_the_equations(settings, weight):
    model = LDA(6, max_iter=20, tol=None, **settings).fit(COUNTS)
    prior = model.fit_.topics.prior
    counts = COUNTS[:5].toarray()
    vectors = normalize(np.where(counts, 1 + np.log(counts.clip(1)), 0) * TfidfTransformer().fit(COUNTS).idf_)
    means = softmax(vectors @ prior.predictor.coefficients + prior.predictor.offsets, axis=1)
    assert model.prior_weight_ == weight
    assert prior.alphas(Batch(COUNTS[:5])) == pytest.approx(model.alpha_ + weight * (1 + 40 / 50) ** 0.5 * means, 1e-4)


@pytest.mark.parametrize("settings", [{"prior_weight": 0}, {"init": "random"}, {"method": "variational"}])
def test_a_weight_of_zero_is_the_textbook_prior(settings):
    model = LDA(6, max_iter=20, tol=None, **settings).fit(COUNTS)
    assert model.prior_weight_ == 0 and type(model.fit_.topics.prior) is Dirichlet


@pytest.mark.parametrize(
    "settings", [{"prior_weight": -1}, {"prior_weight": "5"}, {"prior_weight": 5, "init": "random"}]
)
def test_a_weight_that_cannot_be_used_is_refused(settings):
    with pytest.raises(topoi.TopoiError, match="prior"):
        LDA(6, **settings).fit(COUNTS)
