"""STM, against its bound and planted effects."""

from dataclasses import replace
from types import SimpleNamespace

import corpora
import numpy as np
import pandas as pd
import pytest
import reference
import samples
from samples import assert_same_fit
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone

import topoi
from topoi import CTM, STM, Corpus, TopoiError
from topoi.core import training
from topoi.engine import checkpoints, matrices
from topoi.engine.e_step import Shard
from topoi.engine.executors import Threads
from topoi.engine.simd import aligned_copy
from topoi.models import ctm
from topoi.models.stm import em
from topoi.storage import scratch

WORDS = [f"w{word}" for word in range(200)]
EFFECTS = np.array([[0.3, 0.1, -0.1, -0.3], [-1, 0, 1, 0], [0, 0.5, 0, -0.5]])  # Intercept, party[right], age.
QUICK = STM(4, "~ party + age + tags", "party", max_iter=12, tol=None)


def drawn(means, topic_word, metadata, random):
    """`topic_word` may have a first axis for the documents."""
    shares = softmax(means + random.normal(0, 1.2, means.shape), axis=1)
    counts = random.multinomial(120, (shares[:, None, :] @ topic_word)[:, 0])
    return Corpus.from_counts(counts, WORDS, metadata=metadata)


@pytest.fixture(scope="module")
def truth():
    """In topic 0, the right uses five words four times as much."""
    random = np.random.default_rng(0)
    by_group = np.tile(random.dirichlet(np.full(len(WORDS), 0.1), 4), (2, 1, 1))
    marked = np.argsort(-by_group[0, 0])[10:15]
    by_group[1, 0, marked] *= 4
    by_group /= by_group.sum(axis=2, keepdims=True)
    is_right, age = random.integers(2, size=1500), random.normal(size=1500)
    tags = random.choice(["a; b", "b", "c; a", None], 1500)
    metadata = pd.DataFrame({"party": np.where(is_right, "right", "left"), "age": age, "tags": tags})
    corpus = drawn(np.column_stack([np.ones(1500), is_right, age]) @ EFFECTS, by_group[is_right], metadata, random)
    return SimpleNamespace(corpus=corpus, by_group=by_group, marked=marked)


@pytest.fixture(scope="module")
def model(truth):
    return STM(4, "~ party + age", "party").fit(truth.corpus)


def with_metadata(corpus, **columns):
    return Corpus.from_counts(corpus.counts[:3], WORDS, metadata=pd.DataFrame(columns) if columns else None)


def test_shares_and_the_e_step_reach_the_optimum_that_scipy_finds(truth, model):
    batch = training.batch_of(truth.corpus, model.fit_.features)[:8]
    prior, by_group = model.fit_.topics.prior, model.topic_word_by_group_
    given = ctm.Given.of(aligned_copy(np.hstack([*by_group, model.topic_word_]).T), prior.mean, prior.covariance)
    posteriors = np.stack([np.zeros((8, 4)), np.ones((8, 4))], axis=1)
    for _ in range(300):
        em.e_step(given, prior, 2, Shard(batch), posteriors, Threads(1))
    for row, (party, age, _) in enumerate(truth.corpus.metadata[:8].to_numpy()):
        group = model.groups_.index(party)
        mean = prior.intercept + [group, age] @ prior.effects
        shares = model.doc_topic_[row]
        best = reference.ctm_shares(batch.counts[row].toarray()[0], by_group[group], mean, model.covariance_, shares)
        assert shares == pytest.approx(best, abs=1e-3)
        assert softmax(posteriors[row, 0] + posteriors[row, 1] / 2) == pytest.approx(best, abs=1e-3)


def test_no_pass_lowers_the_bound(truth):
    trace = clone(QUICK).set_params(max_iter=20, init="random").fit(truth.corpus).trace_
    assert np.diff(trace).min() > -1e-7 * abs(trace[-1])


def test_planted_prevalence_effects_are_recovered(truth, model):
    pairs, _ = samples.match(model.topic_word_, truth.by_group.mean(axis=0))
    assert list(model.prevalence_effects_.index) == ["Intercept", "party[right]", "age"]
    assert model.prevalence_effects_[pairs].to_numpy() == pytest.approx(EFFECTS, abs=0.2)


def test_planted_content_effects_are_recovered_and_few_others(truth, model):
    pairs, _ = samples.match(model.topic_word_, truth.by_group.mean(axis=0))
    left, right = model.topic_word_by_group_[:, pairs]
    ratios = np.log(right / left)
    ratios -= np.median(ratios, axis=1, keepdims=True)
    assert model.groups_ == ["left", "right"]
    assert set(np.argsort(-ratios[0])[:5]) == set(truth.marked)
    assert ratios[0, truth.marked] == pytest.approx(np.log(4), abs=0.45)
    assert np.mean(np.abs(ratios) < 1e-9) > 0.85
    assert model.score(truth.corpus) > STM(4, "~ party + age").fit(truth.corpus).score(truth.corpus) + 0.002


def test_authors_are_shrunk_as_far_as_they_are_alike(truth):
    random = np.random.default_rng(1)
    teams = np.array([random.choice(40, 2, replace=False) for _ in range(800)])
    metadata = pd.DataFrame({"authors": [f"a{first:02}; a{second:02}" for first, second in teams]})
    interests = random.normal(size=(40, 4))
    interests -= interests.mean(axis=1, keepdims=True)
    found = []
    for spread in 1, 0:
        corpus = drawn(spread * interests[teams].mean(axis=1), truth.by_group[0], metadata, random)
        fitted = STM(4, "~ authors").fit(corpus)
        found.append(fitted.prevalence_effects_[samples.match(fitted.topic_word_, truth.by_group[0])[0]][1:].to_numpy())
    assert np.corrcoef(found[0].ravel(), interests.ravel())[0, 1] > 0.85
    assert found[1].std() < 0.1 < 0.6 < found[0].std()


def test_with_no_covariates_it_is_ctm(truth):
    plain = STM(4).fit(truth.corpus)
    assert_same_fit(plain, CTM(4).fit(truth.corpus))
    assert list(plain.prevalence_effects_.index) == ["Intercept"]
    assert plain.groups_ is None and plain.topic_word_by_group_ is None


def test_units_and_repeated_terms_change_no_shares(truth):
    metadata = truth.corpus.metadata
    corpus = replace(truth.corpus, metadata=metadata.assign(large=1e9 + 1e6 * metadata["age"]))
    formulas = "~ age", "~ large", "~ age + large"
    plain, *others = (STM(4, formula, max_iter=5, tol=None).fit(corpus).doc_topic_ for formula in formulas)
    for shares in others:
        assert shares == pytest.approx(plain, abs=2e-3)


def test_missing_and_unseen_metadata_count_as_usual(truth, model):
    usual = ctm.fold_in(truth.corpus.counts[:3], model.topic_word_, model.mean_, model.covariance_, Threads(1))
    for columns in {}, {"other": [1, 2, 3]}, {"party": [None, "centre", ""], "age": [np.nan] * 3}:
        assert model.transform(with_metadata(truth.corpus, **columns)) == pytest.approx(usual, abs=1e-5)
    known = model.transform(with_metadata(truth.corpus, party=["right"] * 3, age=[3.0] * 3))
    assert np.abs(known - usual).max() > 1e-3
    assert np.isfinite(model.score(with_metadata(truth.corpus)))


def test_a_saved_model_gives_each_document_its_shares_in_any_batch(truth, model, tmp_path):
    model.save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    assert_same_fit(loaded, model)
    assert loaded.prevalence_effects_.equals(model.prevalence_effects_)
    for wanted in np.arange(1500) == 7, np.arange(1500) % 50 == 0:
        assert np.array_equal(loaded.transform(truth.corpus.select(wanted)), model.doc_topic_[wanted])


def test_threads_the_disk_and_stops_change_nothing(truth, tmp_path, monkeypatch):
    def stop(stage, n_done):
        if stage == "Fitting" and n_done == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(matrices, "ENTRIES_IN_PART", 20_000)
    monkeypatch.setattr(scratch, "SMALLEST_ON_DISK", 1)
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_OVERHEAD", np.inf)
    texts = [" ".join(np.repeat(WORDS, row)) for row in truth.corpus.counts[:600].toarray()]
    frame = truth.corpus.metadata[:600].round().assign(text=["", *texts[1:]])  # A store keeps whole numbers exactly.
    recipe = topoi.Recipe(phrases=False, strip_boilerplate=False)
    corpus = Corpus.read(frame, recipe=recipe)
    plain = clone(QUICK).set_params(n_jobs=1).fit(corpus)
    assert_same_fit(plain, clone(QUICK).fit(Corpus.read(frame, recipe=recipe, store=tmp_path / "c", n_jobs=1)))
    with pytest.raises(KeyboardInterrupt):
        clone(QUICK).fit(corpus, checkpoint=tmp_path / "k", progress=stop)
    assert_same_fit(plain, clone(QUICK).set_params(n_jobs=7).fit(corpus, checkpoint=tmp_path / "k"))


def test_effects_follow_merges_and_splits(truth, model):
    merged = topoi.merge_topics(model, [[2, 3]])
    alone = merged.merges_[:2]
    assert merged.topic_word_by_group_[:, alone] == pytest.approx(model.topic_word_by_group_[:, :2])
    parts, whole = model.topic_word_by_group_[:, 2:], merged.topic_word_by_group_[:, merged.merges_[2]]
    assert (whole > parts.min(axis=1) - 1e-5).all() and (whole < parts.max(axis=1) + 1e-5).all()
    gaps = np.diff(merged.prevalence_effects_.to_numpy()[1:, alone])
    assert gaps == pytest.approx(np.diff(model.prevalence_effects_.to_numpy()[1:, :2]))

    split = topoi.split_topic(merged, truth.corpus, 0)
    assert split.topic_word_by_group_[:, 1:3] == pytest.approx(merged.topic_word_by_group_[:, 1:])
    assert split.topic_word_by_group_.sum(axis=2) == pytest.approx(np.ones((2, 4)))
    assert split.prevalence_effects_[0][1:].to_numpy() == pytest.approx(split.prevalence_effects_[3][1:].to_numpy())
    assert split.transform(truth.corpus) == pytest.approx(split.doc_topic_)
    assert np.isfinite(split.score(truth.corpus))


def test_a_refit_keeps_terms_groups_and_numbers(truth, model, caplog):
    refitted = topoi.refit(model, truth.corpus, new_topics=0)
    assert refitted.prevalence_effects_.to_numpy() == pytest.approx(model.prevalence_effects_.to_numpy(), abs=0.2)
    assert refitted.topic_word_by_group_ == pytest.approx(model.topic_word_by_group_, abs=0.02)
    bare = topoi.refit(model, Corpus.from_counts(truth.corpus.counts[:200], WORDS), new_topics=1)
    assert "finds no effects" in caplog.text
    assert bare.prevalence_effects_[1:].to_numpy() == pytest.approx(np.zeros((2, 5)), abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"prevalence": "~ absent"}, "absent"),
        ({"prevalence": np.ones((3, 2))}, "must be a formula"),
        ({"content": "absent"}, "absent"),
        ({"content": ["party"]}, "name of a column"),
        ({"content": "age"}, "from 2 to 100 groups"),
    ],
)
def test_bad_covariates_are_named(truth, settings, cause):
    with pytest.raises(TopoiError, match=cause):
        STM(4, **settings).fit(truth.corpus)


@samples.needs_data
@pytest.mark.parametrize("model", [STM(10, "~ group", "group"), topoi.DynamicTopics(10, time="group")], ids=repr)
def test_a_group_that_spells_words_its_own_way_gets_no_topics_of_its_own(model):
    counts = topoi.Corpus.from_texts([record["text"] for record in corpora.records("agnews")][:3000]).counts.tocoo()
    n_documents, n_words = counts.shape
    differences = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        groups = rng.integers(2, size=n_documents)
        is_respelled = (rng.random(n_words) < 0.3)[counts.col] & (groups[counts.row] == 1)
        cells = counts.row, counts.col + n_words * is_respelled
        corpus = topoi.Corpus.from_counts(sparse.csr_matrix((counts.data, cells)), metadata={"group": groups})
        model.fit(corpus)
        differences.extend(topoi.explore.effects(model, corpus, "~ group")["p_value"].dropna())
    assert np.mean(np.array(differences) < 0.01) < 0.05
