"""Codebooks and coded examples."""

import numpy as np
import pytest
import samples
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


def test_a_persons_coding_stands_and_may_have_several_labels():
    codes = [f"s{subject}" for subject in SUBJECTS]
    codes[:2] = "s3", "s4; s5"
    table = LDA(labels="code").fit(corpus_of(code=codes)).documents()
    assert table["name"][0] == "s3" and {table["name"][1], table["runner_up_name"][1]} == {"s4", "s5"}


@pytest.mark.parametrize(("settings", "cause"), [({"labels": "none"}, "none"), ({"labels": "blank"}, "0 labels")])
def test_a_bad_column_of_labels_is_named(settings, cause):
    with pytest.raises(TopoiError, match=cause):
        LDA(3, **settings).fit(corpus_of(blank=[None] * 600))
