"""Codebooks and coded examples."""

import numpy as np
import pytest
import samples
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import topoi
from topoi import LDA, Corpus, TopoiError
from topoi.clustering.seeded_topics import _best_cut

COUNTS, SUBJECTS = samples.natural(length=12)
WORDS = [f"w{word}" for word in range(COUNTS.shape[1])]


def corpus_of(rows=slice(None), **metadata):
    return Corpus.from_counts(COUNTS[rows], WORDS, metadata=metadata or None)


def test_a_seeded_topic_keeps_its_true_size_however_small():
    rows = np.flatnonzero((SUBJECTS != 0) | (np.arange(600) < 90))  # 15 documents of 515.
    model = LDA(3, seed_words={"Small": ["w20", "w21"]}).fit(corpus_of(rows))
    is_small = (model.documents()["name"] == "Small").to_numpy()
    assert (is_small != (SUBJECTS[rows] == 0)).sum() <= 2


@pytest.mark.parametrize("random_state", range(4))
def test_one_seed_word_takes_one_planted_topic(random_state):
    """Under three of these states, a second planted topic uses the word too."""
    truth = topoi.simulate(6, 300, 600, random_state=random_state)
    word = truth.corpus.vocabulary[truth.topic_word[0].argmax()]
    model = LDA(6, seed_words={"Mine": [word]}).fit(truth.corpus)
    shares = model.doc_topic_[:, model.topic_names_.index("Mine")]
    assert shares.mean() == pytest.approx(truth.doc_topic[:, 0].mean(), rel=0.15)
    assert np.corrcoef(shares, truth.doc_topic[:, 0])[0, 1] > 0.9


def with_shared_word(subjects):
    """Every document of these subjects has the word "card"."""
    has_it = np.isin(SUBJECTS, subjects).astype(int)
    return Corpus.from_counts(sparse.hstack([COUNTS, has_it[:, None]], "csr"), [*WORDS, "card"])


def subjects_in(model, name):
    """Those that have more than a tenth of their documents in the topic."""
    is_in = model.documents()["name"] == name
    return np.flatnonzero(np.bincount(SUBJECTS, is_in) > 10).tolist()


@pytest.mark.parametrize("n_topics", [6, None])
def test_a_seed_that_many_subjects_share_brings_none_of_the_others(n_topics):
    model = LDA(n_topics, seed_words={"Mine": ["w119", "card"]}).fit(with_shared_word([0, 1, 2]))
    assert subjects_in(model, "Mine") == [1]
    assert np.mean(model.documents()["name"][SUBJECTS == 1] == "Mine") > 0.95


def test_a_topic_takes_each_subject_that_has_a_seed_of_its_own():
    model = LDA(6, seed_words={"Both": ["w20", "w80"]}).fit(corpus_of())
    assert subjects_in(model, "Both") == [0, 1]


def test_a_broad_topic_takes_the_subjects_that_share_most_of_its_seeds():
    has_them = (SUBJECTS[:, None] < 3) & (np.random.default_rng(0).random((600, 3)) < 0.3)
    seeds = ["game", "team", "win"]
    corpus = Corpus.from_counts(sparse.hstack([COUNTS, has_them.astype(int)], "csr"), [*WORDS, *seeds])
    assert subjects_in(LDA(6, seed_words={"Sport": seeds}).fit(corpus), "Sport") == [0, 1, 2]


@pytest.mark.parametrize("sharing", [[0, 1], [0, 1, 2, 3], [2, 3, 4]])
def test_an_added_seed_that_other_subjects_share_leaves_them_their_documents(sharing):
    corpus = with_shared_word(sharing)
    model = LDA(6).fit(corpus)
    topic = int(model.documents()["topic"][SUBJECTS == 1].mode()[0])
    seeded = topoi.add_seed_words(topoi.name_topics(model, {topic: "Mine"}), corpus, "Mine", ["w80", "card"])
    for later in seeded, topoi.refit(seeded, corpus):
        assert subjects_in(later, "Mine") == [1]
        assert later.doc_topic_[:, topic].mean() == pytest.approx(model.doc_topic_[:, topic].mean(), rel=0.15)


def test_an_added_seed_that_the_topic_uses_within_a_phrase_is_no_other_subjects_own():
    has_them = (SUBJECTS[:, None] == [0, 1]).astype(int)
    corpus = Corpus.from_counts(sparse.hstack([COUNTS, has_them], "csr"), [*WORDS, "exchange", "exchange rate"])
    model = LDA(6).fit(corpus)
    model = topoi.name_topics(model, {int(model.documents()["topic"][SUBJECTS == 1].mode()[0]): "Rates"})
    assert subjects_in(topoi.add_seed_words(model, corpus, "Rates", ["exchange"]), "Rates") == [1]


def test_an_added_seed_brings_the_few_documents_that_have_it():
    has_it = np.arange(600) < 6  # One of each subject.
    corpus = Corpus.from_counts(sparse.hstack([COUNTS, has_it[:, None].astype(int)], "csr"), [*WORDS, "okafor"])
    seeded = topoi.add_seed_words(LDA(6).fit(corpus), corpus, 0, ["okafor"])
    assert seeded.topic_word_[:, -1].argmax() == 0
    assert seeded.doc_topic_[has_it, 0].min() > 2 * np.median(seeded.doc_topic_[:, 0])


def test_a_topic_with_no_support_is_said_to_have_none():
    with pytest.warns(UserWarning) as said:
        model = LDA(7, seed_words={"Zoo": ["zebra"], "One": ["w80"]}).fit(corpus_of())
    assert "'Zoo' has no support" in str(said[0].message)
    assert model.topics().set_index("name").loc["Zoo", "flags"] == "no support"
    assert "Zoo" not in set(model.documents()["name"])


@pytest.mark.parametrize("seed", ["tele*", "comet moon", "Planets", "r?cket"])
def test_a_seed_may_be_a_pattern_a_phrase_or_another_form(seed):
    names = LDA(3, seed_words={"Sky": [seed]}).fit(samples.texts()).documents()["name"]
    assert np.flatnonzero(names == "Sky").tolist() == list(range(1, 60, 3))


def test_the_best_cut_is_that_of_all_cuts():
    values = np.random.default_rng(0).exponential(size=50)
    everything = np.append(values, 0)

    def within(cut):
        return sum(side.var() * len(side) for side in (everything[everything < cut], everything[everything >= cut]))

    assert within(_best_cut(values)) == pytest.approx(min(map(within, values)))


@pytest.mark.parametrize("method", ["gibbs", "variational", "online"])
def test_a_few_coded_documents_code_the_rest(method, tmp_path):
    codes = [f"s{subject}" if row < 24 else None for row, subject in enumerate(SUBJECTS)]
    LDA(labels="Code", method=method).fit(corpus_of(code=codes)).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    for table in model.documents(), model.documents(corpus_of()):
        assert np.mean(table["name"] == [f"s{subject}" for subject in SUBJECTS]) > 0.98


def test_free_topics_take_the_subjects_that_were_not_coded():
    codes = [float(subject) if subject < 2 and row < 120 else np.nan for row, subject in enumerate(SUBJECTS)]
    table = LDA(6, labels="code").fit(corpus_of(code=codes)).documents()
    assert adjusted_rand_score(SUBJECTS, table["topic"]) > 0.95 and set(table["name"][:2]) == {"0", "1"}


@pytest.mark.parametrize(("n_coded", "n_topics"), [(6, 2), (2, 6)])
def test_with_no_number_given_there_are_free_topics_only_for_uncoded_subjects(n_coded, n_topics):
    """Two labels cover either all six subjects, or two of them."""
    codes = [f"s{subject % 2}" if subject < n_coded and row < 120 else None for row, subject in enumerate(SUBJECTS)]
    assert LDA(labels="code").fit(corpus_of(code=codes)).n_topics_ == n_topics


def test_a_persons_coding_stands_and_may_have_several_labels():
    codes = [f"s{subject}" for subject in SUBJECTS]
    codes[:2] = "s3", "s4; s5"
    table = LDA(labels="code").fit(corpus_of(code=codes)).documents()
    assert table["name"][0] == "s3" and {table["name"][1], table["runner_up_name"][1]} == {"s4", "s5"}


@pytest.mark.parametrize(("settings", "cause"), [({"labels": "none"}, "none"), ({"labels": "blank"}, "0 labels")])
def test_a_bad_column_of_labels_is_named(settings, cause):
    with pytest.raises(TopoiError, match=cause):
        LDA(3, **settings).fit(corpus_of(blank=[None] * 600))
