"""What every model promises."""

import numpy as np
import pandas as pd
import pytest
import samples
import sklearn
from samples import assert_same_fit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import topoi
from topoi import LSA, Corpus, TopoiError
from topoi.models.registry import by_name, make_model

PROTOTYPES = [make_model(name, n_topics=1 if name in ("unigram", "smoothed") else 3) for name in by_name()]
TEXTS = samples.texts()
FACTS = [
    "id",
    "status",
    "n_words",
    "topic",
    "name",
    "share",
    "runner_up",
    "runner_up_name",
    "runner_up_share",
    "theme",
    "theme_name",
    "n_unknown",
    "novelty",
]


@pytest.fixture(params=PROTOTYPES, ids=repr, scope="module")
def prototype(request):
    return request.param


@pytest.fixture
def unfitted(prototype):
    return clone(prototype)


@pytest.fixture(scope="module")
def fitted(prototype):
    return clone(prototype).fit(TEXTS)


def quick(model):
    return clone(model).set_params(**{"max_iter": 12, "tol": None} if model.has_n_topics else {})


def test_shapes_and_sums(fitted):
    n_topics = 3 if fitted.has_n_topics else 1
    assert fitted.topic_word_.shape == fitted.components_.shape == (n_topics, len(fitted.vocabulary_))
    assert fitted.doc_topic_.shape == (len(TEXTS), n_topics)
    for matrix in [] if isinstance(fitted, LSA) else [fitted.topic_word_, fitted.doc_topic_]:
        assert matrix.min() >= 0 and matrix.sum(axis=1) == pytest.approx(1)
    assert len(fitted.trace_) == fitted.n_iter_


def test_tables_agree_with_the_arrays(fitted):
    topics, documents = fitted.topics(24 // fitted.n_topics_), fitted.documents()
    assert topics["share"].is_monotonic_decreasing
    assert topics["share"].sum() == pytest.approx(1)
    assert list(documents) == [*FACTS, *fitted.get_feature_names_out()]
    assert np.array_equal(documents.iloc[:, len(FACTS) :], fitted.doc_topic_)
    assert len(set(", ".join(topics["top_words"]).split(", "))) == 24
    for text, topic in zip(TEXTS, documents["topic"], strict=True):
        assert text.split()[0] in topics["top_words"][topic]


def test_few_topics_are_each_their_own_theme(fitted):
    samples.assert_themes_add_up(fitted)
    assert fitted.themes()["name"].tolist() == fitted.topic_names_


@pytest.mark.parametrize("prototype", [model for model in PROTOTYPES if model.is_additive], ids=repr, indirect=True)
def test_themes_can_be_chosen_named_and_saved(fitted, tmp_path):
    last = fitted.n_topics_ - 1
    moved = topoi.group_topics(topoi.group_topics(fitted, fitted.n_topics_), {"Ends": {0, last}})
    topoi.name_themes(moved, {"Ends": "Mine"}).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    samples.assert_themes_add_up(model)
    table = model.documents(TEXTS[:3])
    assert (table["theme_name"] == "Mine").tolist() == table["topic"].isin([0, last]).tolist()
    assert topoi.group_topics(model, 1).themes()["name"].tolist() == ["Mine"]


@pytest.mark.parametrize("middle", ["", None, np.nan, "the of and"])
def test_an_empty_document_keeps_its_row(unfitted, middle):
    corpus = Corpus.from_texts([TEXTS[0], middle, TEXTS[1]], ids=["a", "b", "c"])
    table = quick(unfitted).fit(corpus).documents()
    assert table["id"].tolist() == ["a", "b", "c"]
    assert table["status"].tolist() == ["ok", "empty", "ok"]
    assert table["topic"].isna().tolist() == [False, True, False]
    assert np.isfinite(table.iloc[:, len(FACTS) :]).all(axis=None)


def test_unknown_words_are_flagged_and_known_ones_beside_them_used(fitted):
    table = fitted.documents(["zebra giraffe", "Zebra PLANETS", "planet", ""])
    assert table["status"].tolist() == ["unknown_words", "ok", "ok", "empty"]
    assert pd.isna(table["topic"][0])
    same = table.drop(columns=["id", "n_unknown", "novelty"])
    assert same.iloc[1].equals(same.iloc[2]) and table["n_unknown"][1:3].tolist() == [1, 0]


def test_shares_do_not_depend_on_the_batch(fitted):
    new = ["bread and a comet", "violins, pianos, one planet", *samples.texts(150, seed=1)]
    together = fitted.transform(new)
    assert np.array_equal(fitted.transform(new[::-1])[::-1], together)
    assert np.array_equal(fitted.transform([new[1], new[1]]), together[[1, 1]])
    assert np.array_equal(fitted.transform(new[:1]), together[:1])
    pruned = Corpus.from_texts(new, recipe=topoi.Recipe(min_documents=1000))
    assert np.array_equal(fitted.transform(pruned), together)


def test_every_form_of_the_training_documents_gives_doc_topic(fitted):
    corpus = Corpus.from_texts(TEXTS)
    backwards = Corpus.from_counts(corpus.counts[:, ::-1], corpus.vocabulary[::-1])
    forms = TEXTS, iter(TEXTS), np.array(TEXTS), pd.Series(TEXTS), [text.split() for text in TEXTS]
    for documents in *forms, corpus, corpus.counts, corpus.counts.toarray(), backwards:
        assert np.array_equal(fitted.transform(documents), fitted.doc_topic_)


def test_a_model_of_given_words_reads_raw_text_and_one_of_bare_counts_refuses(unfitted):
    named = quick(unfitted).fit(Corpus.from_tokens([["The", "x", "cats"], ["dogs", "x"], ["dogs"]]))
    assert named.documents(["the X cats cat"])["n_words"].tolist() == [3]
    with pytest.raises(TopoiError, match="no vocabulary"):
        quick(unfitted).fit(np.eye(4)).transform(["cats"])


def test_threads_change_nothing(unfitted):
    for documents in samples.planted(n_documents=2500, n_words=2000)[0], samples.FIVE_SENTENCES:
        first, *others = (quick(unfitted).set_params(n_jobs=n).fit(documents) for n in (1, 2, 7))
        for other in others:
            assert_same_fit(first, other)


def test_the_seed_decides_the_result(unfitted):
    counts = np.random.default_rng(0).poisson(1, (100, 50))  # No structure, so no one best answer.
    if "init" in unfitted.get_params():  # No seed changes the other starts.
        unfitted = quick(unfitted).set_params(init="random")
    default, zero, one = (
        quick(unfitted).set_params(**seed).fit(counts) for seed in ({}, {"random_state": 0}, {"random_state": 1})
    )
    assert_same_fit(default, zero)
    has_one_answer = isinstance(zero, LSA) or not zero.has_n_topics
    assert np.allclose(zero.topic_word_, one.topic_word_, rtol=0, atol=1e-5) == has_one_answer


def test_save_then_load_brings_everything_back(fitted, tmp_path):
    fitted.save(tmp_path / "model.topoi")
    loaded = topoi.load(tmp_path / "model.topoi")
    assert (type(loaded), loaded.get_params()) == (type(fitted), fitted.get_params())
    assert_same_fit(loaded, fitted)
    assert np.array_equal(loaded.transform(["Baking breads"]), fitted.transform(["Baking breads"]))


@pytest.mark.parametrize(
    "call", [lambda m: m.transform(["a"]), lambda m: m.save("x"), lambda m: m.topics(), lambda m: m.documents()]
)
def test_results_before_fit_are_refused(unfitted, call):
    with pytest.raises(NotFittedError, match="not fitted") as raised:
        call(unfitted)
    assert isinstance(raised.value, TopoiError)


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "no documents"),
        (["the", ""], "no document has any words"),
        (np.zeros((2, 2)), "no document has any words"),
        ("one string", "single string"),
        (["text", 5], "Document 1 is a"),
        (None, "must be a list"),
        ([[1, np.nan]], "NaN"),
        ([[1, -1]], "Negative"),
        ([[1, 1e12]], "limit"),
    ],
)
def test_bad_input_is_named(unfitted, documents, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        unfitted.fit(documents)
    assert isinstance(raised.value, TopoiError)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_topics": 0}, "n_topics"),
        ({"n_topics": 2.5}, "n_topics"),
        ({"n_topics": 10_000_000}, "GB of memory"),
        ({"max_iter": 0}, "max_iter"),
        ({"tol": -1}, "tol"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    for model in filter(lambda model: settings.keys() <= model.get_params().keys(), PROTOTYPES):
        with pytest.raises(TopoiError, match=cause):
            clone(model).set_params(**settings).fit(TEXTS)


@pytest.mark.parametrize("unfitted", [model for model in PROTOTYPES if model.has_n_topics], ids=repr)
def test_an_interrupted_refit_leaves_the_earlier_fit(unfitted):
    def interrupt(stage, n_done):
        raise KeyboardInterrupt

    model = quick(unfitted).fit(TEXTS)
    with pytest.raises(KeyboardInterrupt):
        model.fit(samples.FIVE_SENTENCES, progress=interrupt)
    assert_same_fit(model, quick(unfitted).fit(TEXTS))


@pytest.mark.parametrize("before", [[], [CountVectorizer()]])
@pytest.mark.parametrize("unfitted", [model for model in PROTOTYPES if model.has_n_topics], ids=repr)
def test_it_works_in_a_pipeline(unfitted, before):
    pipeline = make_pipeline(*before, clone(unfitted), LogisticRegression()).fit(TEXTS, np.arange(len(TEXTS)) % 3)
    assert pipeline.predict(samples.SUBJECTS).tolist() == [0, 1, 2]


@pytest.mark.parametrize("n_topics", [1, 12])
@pytest.mark.parametrize("unfitted", [model for model in PROTOTYPES if model.has_n_topics], ids=repr)
def test_one_topic_and_more_topics_than_documents_work(unfitted, n_topics):
    model = quick(unfitted).set_params(n_topics=n_topics).fit(samples.FIVE_SENTENCES)
    assert np.isfinite(model.topic_word_).all() and np.isfinite(model.doc_topic_).all()
    assert len(model.topics()) == n_topics
    samples.assert_themes_add_up(model)


@pytest.mark.parametrize("unfitted", [model for model in PROTOTYPES if model.is_probabilistic], ids=repr)
def test_generated_documents_have_the_words_of_the_corpus_as_often(unfitted):
    counts = samples.planted(n_topics=3, n_documents=200, n_words=20, beta=0.5)[0]
    drawn = topoi.generate(clone(unfitted).fit(counts), 2000, 20).corpus.counts
    assert drawn.sum(axis=0).A1 / drawn.sum() == pytest.approx(counts.sum(axis=0).A1 / counts.sum(), abs=0.02)


@parametrize_with_checks([quick(model) for model in PROTOTYPES])
def test_scikit_learn_conventions(estimator, check):
    is_broken = check.func.__name__ == "check_positive_only_tag_during_fit" and sklearn.__version__.startswith("1.6")
    if is_broken and estimator.is_sampled:
        pytest.skip("The check itself fails on whole numbers, before it reaches the model.")
    check(estimator)


def test_predict_gives_the_topic_of_the_table_and_minus_one_for_none(fitted):
    texts = [*TEXTS[:6], "", "xylophone zebra"]
    assert fitted.predict(texts).tolist() == [*np.abs(fitted.transform(TEXTS[:6])).argmax(axis=1), -1, -1]
    own = fitted.predict(TEXTS)
    edited = topoi.set_aside(topoi.code_documents(fitted, {1: own[0]}), [own[2]])
    assert edited.predict(TEXTS).tolist() == edited.documents()["topic"].fillna(-1).tolist()
    assert edited.predict(TEXTS)[1] == own[0] and (edited.predict(TEXTS) != own).any()
