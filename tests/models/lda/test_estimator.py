import numba
import numpy as np
import pytest
import reference
import samples
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import topoi
from topoi import LDA, Corpus, TopoiError
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.models.lda.fold_in import FoldIn
from topoi.models.priors import Dirichlet


def test_planted_topics_shares_and_priors_are_recovered():
    alpha = np.array([0.1, 0.15, 0.2, 0.3, 0.5])
    counts, topics, shares = samples.planted(n_documents=800, alpha=alpha)
    model = LDA(5, prior_weight=0).fit(counts)
    pairs, distances = samples.match(model.topic_word_, topics)
    assert model.converged_
    assert distances.max() < 0.06
    assert np.abs(model.doc_topic_[:, pairs] - shares).mean() < 0.03
    assert model.alpha_[pairs] == pytest.approx(alpha, rel=0.2)
    assert model.beta_ == pytest.approx(0.05, rel=0.35)


def test_the_estimate_is_closer_to_the_truth_than_the_last_sample():
    counts, topics, _ = samples.planted(beta=0.5)
    model = LDA(5, prior_weight=0, background=False).fit(counts)
    last = np.full_like(topics, model.beta_)
    np.add.at(last, (model.token_topics_, reference.tokens_of(counts)[1]), 1)
    last /= last.sum(axis=1, keepdims=True)
    assert samples.match(model.topic_word_, topics)[1].mean() < 0.9 * samples.match(last, topics)[1].mean()


def test_the_trace_ends_at_the_joint_likelihood_of_the_token_topics():
    corpus = Corpus.from_texts(samples.texts())
    model = LDA(4, prior_weight=0, background=False, max_iter=33, tol=None).fit(corpus)
    documents = np.repeat(np.arange(len(corpus)), corpus.tokens.lengths)
    tokens = documents, corpus.tokens.tokens, model.token_topics_
    assert model.n_iter_ == len(model.trace_) == 33
    assert model.trace_[-1] == pytest.approx(
        reference.log_joint(*tokens, len(corpus.vocabulary), model.alpha_, model.beta_)
    )


def test_five_sentences_come_apart_under_nearly_any_seed():
    corpus = Corpus.from_texts(samples.FIVE_SENTENCES)
    largest = [LDA(2, random_state=seed).fit(corpus).doc_topic_.argmax(axis=1).tolist() for seed in range(20)]
    assert sum(topics in ([0, 0, 1, 1, 0], [1, 1, 0, 0, 1]) for topics in largest) >= 19


def test_folding_in_is_exact_for_one_word_and_close_for_a_few():
    rng = np.random.default_rng(0)
    topic_word, alpha = rng.dirichlet(np.full(6, 0.5), 3), np.array([0.3, 0.6, 1.0])
    for words, tolerance in ([2], 1e-6), ([0, 1, 1, 4, 5], 0.02):
        counts = sparse.csr_matrix(np.bincount(words, minlength=6))
        shares = FoldIn(topic_word, Dirichlet(alpha), Threads(1))(Batch(counts))[0]
        assert shares == pytest.approx(reference.exact_shares(words, topic_word, alpha), abs=tolerance)


def test_folding_in_heeds_each_documents_own_prior():
    rng = np.random.default_rng(0)
    topic_word, own = rng.dirichlet(np.full(6, 0.5), 3), rng.exponential(size=(6, 3))
    shares = FoldIn(topic_word, Dirichlet(np.full(3, 0.2), np.eye(3)), Threads(1))(
        Batch(sparse.eye(6, format="csr"), own)
    )
    for word in range(6):
        assert shares[word] == pytest.approx(reference.exact_shares([word], topic_word, 0.2 + own[word]), abs=1e-6)


def test_folding_in_among_likely_topics_is_close_to_weighing_all(monkeypatch):
    truth, alpha = topoi.simulate(400, 3000, 30, alpha=0.01, beta=0.01), np.full(400, 0.01)
    likely = FoldIn(truth.topic_word + 1e-9, Dirichlet(alpha), Threads(1))(Batch(truth.corpus.counts))
    monkeypatch.setattr("topoi.models.lda.fold_in.MOST_WEIGHED", 400)
    every = FoldIn(truth.topic_word + 1e-9, Dirichlet(alpha), Threads(1))(Batch(truth.corpus.counts))
    assert 0 < np.abs(likely - every).sum(axis=1).mean() / 2 < 0.02


def test_given_priors_are_kept_unless_learning_is_asked_for():
    texts = samples.texts()
    given = LDA(3, alpha=[0.5, 1, 2], beta=0.2).fit(texts)
    assert (sorted(given.alpha_), given.beta_) == ([0.5, 1, 2], 0.2)
    assert LDA(3, alpha=0.5).fit(texts).beta_ != 0.01
    assert LDA(3, alpha=0.5, learn_priors=True).fit(texts).alpha_.max() < 0.5
    assert LDA(3, learn_priors=False).fit(texts).alpha_.tolist() == [0.1] * 3


def test_a_fit_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        assert not LDA(3, max_iter=5).fit(samples.texts()).converged_


def test_one_topic_is_the_smoothed_unigram_even_past_the_range_of_float32_and_uint16():
    counts = np.array([[2**24 + 1, 70_001, 0], [2, 0, 1]])
    model = LDA(1, beta=0.5, max_iter=1, tol=None).fit(counts)
    assert model.topic_word_[0] == pytest.approx((counts.sum(axis=0) + 0.5) / (counts.sum() + 1.5), rel=1e-12)
    assert model.trace_[0] == pytest.approx(
        reference.log_dirichlet_multinomial(counts.sum(axis=0), [0.5] * 3), rel=1e-10
    )
    assert model.documents()["n_words"].tolist() == counts.sum(axis=1).tolist()


def test_topics_that_go_unused_are_marked():
    model = LDA(60).fit(samples.FIVE_SENTENCES)
    assert model.topics()["flags"].iloc[[0, -1]].tolist() == ["like chance", "unused"]


def test_fractional_counts_are_refused_and_whole_floats_are_not():
    with pytest.raises(TopoiError, match=r"whole counts.*row 1, column 0 holds 0\.5"):
        LDA(2).fit([[1, 2], [0.5, 1]])
    assert np.array_equal(LDA(2).fit([[1.0, 2.0], [3.0, 0.0]]).topic_word_, LDA(2).fit([[1, 2], [3, 0]]).topic_word_)


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 0},
        {"alpha": [1, 2]},
        {"alpha": "auto"},
        {"beta": np.nan},
        {"beta": [1, 2]},
        {"learn_priors": "yes"},
        {"method": "em"},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(TopoiError, match=next(iter(settings))):
        LDA(3, **settings).fit(samples.FIVE_SENTENCES)


@pytest.mark.skipif(numba.version_info.short < (0, 62), reason="An older Numba cannot be denied its cache.")
def test_a_generic_cpu_gives_the_same_arrays_and_needs_no_cache():
    script = (
        "import hashlib, logging, samples, topoi\n"
        "logging.basicConfig(level='INFO')\n"
        "for n_topics in 11, 300:\n"
        "    model = topoi.LDA(n_topics, max_iter=20, tol=None).fit(samples.planted()[0])\n"
        "    print(hashlib.sha256(model.topic_word_.tobytes() + model.doc_topic_.tobytes()).hexdigest())"
    )
    path = {"PYTHONPATH": samples.IMPORT_PATH}
    # The only place allowed for a cache is one that was not named, as on a read-only system.
    uncached = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "",
    }
    # Only the generic run must compile everything. The others use the cache that the other tests fill.
    generic, first, second = (samples.python("-c", script, env=path | env, check=True) for env in (uncached, {}, {}))
    assert generic.stdout == first.stdout == second.stdout
    assert "NUMBA_CACHE_DIR" in generic.stderr
    assert (generic.stderr.count("Compiling"), second.stderr.count("Compiling")) == (1, 0)


def test_a_kernel_is_cached_in_the_folder_that_is_named(tmp_path):
    script = (
        "import logging, numpy, topoi.engine.random_numbers as random\n"
        "logging.basicConfig(level='INFO')\n"
        "random.fill_at_random(numpy.zeros(3, 'uint16'), 2, numpy.uint64(1))"
    )
    cached = {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (samples.python("-c", script, env=cached, check=True) for _ in range(2))
    assert first.stderr.count("this happens once") == 1 and "Compiling" not in second.stderr
    assert list(tmp_path.rglob("*fill_at_random*"))


def test_many_planted_topics_are_all_found():
    truth = topoi.simulate(40, 4000, 4000, 60, alpha=0.02, beta=0.01)
    assert samples.match(LDA(40).fit(truth.corpus).topic_word_, truth.topic_word)[1].max() < 0.2


def test_other_code_can_still_compile_a_function_that_has_no_module():
    script = "import numba, topoi.engine.jit; print(numba.njit(eval('lambda x: 2 * x', {}))(21))"
    assert samples.python("-c", script, check=True).stdout == "42\n"


def test_a_kernel_is_compiled_again_when_a_step_in_another_file_changes(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from step import step\nfrom topoi.engine.jit import kernel\n@kernel\ndef call():\n    return step()\n"
    )
    for value in 1, 22:
        (tmp_path / "step.py").write_text(
            f"from topoi.engine.jit import inlined\n@inlined\ndef step():\n    return {value}\n"
        )
        assert samples.python("-c", "import caller; print(caller.call())", cwd=tmp_path).stdout == f"{value}\n"
