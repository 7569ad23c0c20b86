"""Stability, consensus, choosing K, comparing and steering."""

import corpora
import numpy as np
import pytest
import samples
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score

import topoi
from topoi import LDA, Corpus, TopoiError
from topoi.evaluation.resampling import split

TEXTS = samples.texts()


@pytest.mark.parametrize(("n_topics", "seed"), [(5, 0), (12, 1), (30, 2)])
def test_the_planted_number_of_topics_is_chosen(n_topics, seed):
    truth = topoi.simulate(n_topics, 1000, 1000, random_state=seed)
    choice = topoi.choose_k(truth.corpus, LDA(random_state=seed))
    assert abs(choice.n_topics - n_topics) <= max(1, n_topics / 10)
    assert choice.range[0] <= choice.n_topics == choice.model.n_topics_ <= choice.range[1]
    assert np.median(samples.match(choice.model.topic_word_, truth.topic_word)[1]) < 0.15
    assert choice.table.set_index("n_topics")["perplexity"][:n_topics].is_monotonic_decreasing


def test_choosing_agrees_with_a_fit_that_is_given_no_number_and_heeds_the_most():
    counts = samples.natural(8, 400)[0]
    quick = LDA(max_iter=10, tol=None)
    assert np.array_equal(topoi.choose_k(counts, quick).model.topic_word_, clone(quick).fit(counts).topic_word_)
    fewer = topoi.choose_k(counts, quick, max_topics=5)
    assert 1 < fewer.n_topics <= fewer.range[1] <= fewer.table["n_topics"].max() <= 5


@pytest.mark.parametrize("n_topics", [None, "auto"])
def test_the_number_is_chosen_once_and_not_in_each_run(n_topics):
    stages = []
    model = LDA(n_topics, max_iter=10, tol=None)
    agreed = topoi.consensus(model, TEXTS, 2, progress=lambda stage, n: stages.append(stage))
    for fitted in agreed, model.fit(TEXTS):
        topoi.stability(fitted, TEXTS, 2, progress=lambda stage, n: stages.append(stage))
    assert sum("choosing" in stage.lower() for stage in stages) == 1
    assert agreed.n_topics_ == model.n_topics_ == topoi.compare(TEXTS, {"lda": model})["n_topics"][0] == 3


def test_a_consensus_keeps_the_work_on_a_fitted_model(model):
    named = topoi.drop_words(topoi.name_topics(model, {int(model.predict(["comet"])[0]): "Sky"}), TEXTS, ["moon"])
    agreed = topoi.consensus(named, TEXTS, 2)
    assert agreed.documents(["comet"])["name"][0] == "Sky" and agreed.documents(["moon"])["n_words"][0] == 0


@samples.needs_data
def test_a_consensus_finds_the_subjects_of_short_texts_as_well_as_a_plain_fit():
    records = corpora.records("short")[::5]
    corpus = Corpus.from_texts([record["text"] for record in records])
    labels = [record["label"] for record in records]
    fits = LDA(20).fit(corpus), topoi.consensus(LDA(20), corpus, 4)
    plain, agreed = (normalized_mutual_info_score(labels, fit.predict(corpus)) for fit in fits)
    assert agreed > plain - 0.04


def test_choosing_works_on_five_sentences():
    assert topoi.choose_k(samples.FIVE_SENTENCES).model.n_topics_ == 2


def test_clear_topics_are_stable_and_those_of_noise_are_not(model):
    clear = topoi.stability(model, TEXTS, 2)
    assert clear.topics["stability"].tolist() == [1, 1, 1] and clear.verdict.startswith("Converged")
    noise = topoi.simulate(1, 300, 100, 30, beta=100).corpus
    unclear = topoi.stability(LDA(5, learn_priors=False, max_iter=20, tol=None).fit(noise), noise, 2)
    assert unclear.topics["stability"].max() == 0 and unclear.verdict.startswith("Not converged")


def test_models_align_whatever_their_size_and_vocabulary(model):
    other = topoi.NMF(2).fit([f"{text}s zebra" for number, text in enumerate(TEXTS) if number % 3])
    table = topoi.align(model, other)
    assert sorted(table["similarity"].round()) == [0, 1, 1] and table["other_topic"].isna().sum() == 1
    assert topoi.align(other, model)["topic"].isna().tolist() == [False, False, True]


def test_a_consensus_is_an_ordinary_model_with_the_planted_topics(tmp_path):
    truth = topoi.simulate(8, 300, 400)
    topoi.consensus(LDA(8), truth.corpus, 4).save(tmp_path / "m")
    assert samples.match(topoi.load(tmp_path / "m").topic_word_, truth.topic_word)[1].max() < 0.1


def test_a_split_keeps_the_passages_of_a_document_together():
    train, test = split(Corpus.from_texts(TEXTS, recipe=topoi.Recipe(passage_words=10)), 0)
    assert (len(train), len(test)) == (108, 12) and not set(train.sources) & set(test.sources)


def test_comparing_ranks_topics_above_the_unigram():
    table = topoi.compare(TEXTS, {"one": topoi.Unigram(), "lda": LDA(3), "lsa": topoi.LSA(3)}).set_index("model")
    assert table["perplexity"].tolist() == pytest.approx([24, 8, np.nan], rel=0.1, nan_ok=True)


@pytest.mark.parametrize("method", ["gibbs", "variational", "online"])
def test_seed_words_steer_and_name_topics(method):
    with pytest.warns(UserWarning, match="zebra"):
        model = LDA(3, method=method, seed_words={"Sky": ["Planets", "zebra"], "Music": ["violin"]}).fit(TEXTS)
    names = [model.topic_names_[topic] for topic in model.documents(["comet moon", "piano opera"])["topic"]]
    assert names == ["Sky", "Music"]


def test_seed_words_decide_which_subject_stands_alone():
    for subject in samples.SUBJECTS:
        model = LDA(2, seed_words={"Mine": subject.split()[:2]}).fit(TEXTS)
        assert model.topic_shares_[model.topic_names_.index("Mine")] == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize(
    ("seed_words", "cause"),
    [({"a": "bread"}, "single string"), (dict.fromkeys("abc", ("bread",)), "only 2")],
)
def test_bad_seed_words_are_named(seed_words, cause):
    with pytest.raises(TopoiError, match=cause):
        LDA(2, seed_words=seed_words).fit(TEXTS)


@pytest.mark.parametrize("kind", [LDA, topoi.CTM, topoi.MixtureOfUnigrams, topoi.NMF])
def test_merged_and_named_topics_are_saved_and_applied(kind, tmp_path):
    model = kind(4).fit(TEXTS)
    merged = topoi.merge_topics(topoi.name_topics(model, {1: "Both"}), [[1, 2]])
    topoi.merge_topics(merged, [[0, 2]]).save(tmp_path / "twice")
    assert merged.topic_names_[0] == "Both" != model.topic_names_[1]
    assert merged.transform(TEXTS)[:, 0] == pytest.approx(model.doc_topic_[:, 1:3].sum(axis=1))
    twice = topoi.load(tmp_path / "twice")
    assert twice.transform(TEXTS) == pytest.approx(twice.doc_topic_) and twice.topic_word_.sum() == pytest.approx(2)


@pytest.mark.parametrize("method", ["gibbs", "variational", "online"])
def test_topics_beside_a_seeded_one_come_apart(method):
    truth = topoi.simulate(6, 120, 300, 30, alpha=0.02, beta=0.02)
    seed_words = {"Mine": [f"w{truth.topic_word[0].argmax()}"]}
    model = LDA(6, method=method, seed_words=seed_words).fit(truth.corpus)
    pairs, distances = samples.match(model.topic_word_, truth.topic_word)
    assert distances.max() < 0.15 and model.topic_names_[pairs[0]] == "Mine"


@pytest.mark.parametrize(
    "documents", [[TEXTS[0]] * 600, topoi.simulate(1, 300, 600, 40, beta=1).corpus], ids=["equal", "no structure"]
)
def test_one_subject_gets_one_topic(documents):
    choice = topoi.choose_k(documents)
    assert choice.n_topics == choice.model.n_topics_ == 1


@pytest.fixture(scope="module")
def hard():
    """Topics of very unequal size, of which a plain fit by EM misses some."""
    return topoi.simulate(20, 500, 600, 40, alpha=np.geomspace(0.01, 0.1, 20), beta=0.02).corpus


def test_a_consensus_depends_less_on_the_seed_than_a_plain_fit_and_is_refitted_as_one(hard, tmp_path):
    plain = topoi.PLSA(20, init="random").fit(hard)
    topoi.consensus(plain, hard).save(tmp_path / "m")
    plain_runs, agreed_runs = (topoi.stability(model, hard, 3).runs for model in (plain, topoi.load(tmp_path / "m")))
    assert agreed_runs["shared_topics"][1:].min() == 1 and plain_runs["shared_topics"][1:].mean() < 0.9
