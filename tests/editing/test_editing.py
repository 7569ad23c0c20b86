"""Splitting, setting aside, dropping a word and refitting."""

import numpy as np
import pytest
import samples
from sklearn.metrics import adjusted_rand_score

import topoi
from topoi import CTM, LDA, NMF, PLSA, Corpus, MixtureOfUnigrams, Recipe, TopoiError

COUNTS, SUBJECTS = samples.natural(n_documents=1200)
TEXTS = np.array([" ".join(f"w{word}" for word in np.repeat(row.indices, row.data)) for row in COUNTS], object)
RECIPE = Recipe(phrases=False, strip_boilerplate=False, max_share=1)
KINDS = [LDA(6), LDA(6, method="variational"), LDA(6, method="online"), PLSA(6), CTM(6), NMF(6), MixtureOfUnigrams(6)]


def corpus_of(wanted):
    return Corpus.from_texts(TEXTS[wanted], np.arange(1200)[wanted].tolist(), recipe=RECIPE)


FIRST = corpus_of(slice(600))


@pytest.fixture(scope="module")
def named():
    return topoi.name_topics(LDA(6).fit(FIRST), dict(enumerate("ABCDEF")))


@pytest.mark.parametrize("kind", KINDS, ids=repr)
def test_a_split_parts_two_subjects_and_leaves_the_others_as_they_are(kind, tmp_path):
    merged = topoi.name_topics(topoi.merge_topics(kind.fit(FIRST), [[1, 2]]), {0: "Both"})
    topoi.split_topic(merged, FIRST, "Both").save(tmp_path / "m")
    split = topoi.load(tmp_path / "m")
    assert adjusted_rand_score(SUBJECTS[:600], split.doc_topic_.argmax(axis=1)) > 0.99
    assert np.array_equal(split.doc_topic_[:, 1:5], merged.doc_topic_[:, 1:])
    assert split.doc_topic_[:, [0, 5]].sum(axis=1) == pytest.approx(merged.doc_topic_[:, 0])
    assert split.topic_shares_ @ split.topic_word_ == pytest.approx(merged.topic_shares_ @ merged.topic_word_)
    assert split.transform(TEXTS[:30].tolist()) == pytest.approx(split.doc_topic_[:30])
    assert split.parents_ == [["Both"], [], [], [], [], ["Both"]] and split.topic_names_[5].startswith("Both: ")
    assert topoi.refit(split, FIRST).topic_names_ == split.topic_names_


def test_splits_build_a_tree_and_keep_the_tokens_topics(named):
    twice = topoi.split_topic(once := topoi.split_topic(named, FIRST, "A", 3), FIRST, 6)
    assert twice.parents_[8] == ["A", once.topic_names_[6]] and twice.edits_[-1] == "Split topic 6 into 6, 8."
    assert np.array_equal(twice.token_topics_ == 9, named.token_topics_ == 6)
    assert np.array_equal(np.isin(twice.token_topics_, [0, 6, 7, 8]), named.token_topics_ == 0)
    assert len(topoi.generate(twice, 5).doc_topic.T) == 9


def test_a_split_needs_the_models_documents_and_enough_of_them(named):
    with pytest.raises(TopoiError, match="not the documents"):
        topoi.split_topic(named, TEXTS[600:].tolist(), 0)
    with pytest.raises(TopoiError, match="too few"):
        topoi.split_topic(named, FIRST, 0, 90)


def test_a_topic_set_aside_is_no_documents_topic(named):
    before, model = named.documents(), topoi.set_aside(named, ["B"])
    after, was_junk = model.documents(), before["name"] == "B"
    assert after["topic"][was_junk].isna().all() and after["topic"][~was_junk].equals(before["topic"][~was_junk])
    assert model.topics()["flags"][1] == "set aside"


def test_dropping_a_word_keeps_names_and_topics(named):
    model = topoi.drop_words(named, FIRST, ["W20"])
    assert "w20" not in model.vocabulary_ and model.documents(["w20"])["status"][0] == "empty"
    assert model.documents()["name"].equals(named.documents()["name"])
    assert model.fit_.is_of(model.corpus_of(FIRST))


@pytest.mark.parametrize("kind", KINDS, ids=repr)
def test_a_refit_keeps_numbers_and_names_though_sizes_change(kind):
    model = topoi.name_topics(kind.fit(FIRST), {5: "Mine"})
    mine = SUBJECTS[model.doc_topic_[:, 5].argmax()]
    refitted = topoi.refit(model, corpus_of((np.arange(1200) < 600) | (mine == SUBJECTS)))
    assert refitted.topic_names_ == model.topic_names_ and refitted.topic_shares_.argmax() == 5
    assert np.array_equal(refitted.doc_topic_[:600].argmax(axis=1), model.doc_topic_.argmax(axis=1))
    assert refitted.changes_["change"].tolist() == [""] * 5 + ["grew"]


def test_a_new_subject_is_novel_and_gets_a_topic_at_the_end():
    model = LDA(5).fit(corpus_of((np.arange(1200) < 600) & (SUBJECTS < 5)))
    later = model.documents(TEXTS[600:].tolist())
    is_new = SUBJECTS[600:] == 5
    assert later["novelty"][is_new].min() > 0.95 and later["n_unknown"][is_new].min() > 10
    news = topoi.explore.what_is_new(model, TEXTS[600:].tolist())
    assert not news.fits and news.words[0] == "w320"

    refitted = topoi.refit(model, TEXTS.tolist())
    assert np.array_equal(refitted.doc_topic_.argmax(axis=1) == 5, SUBJECTS == 5)
    assert refitted.changes_["change"].tolist() == [""] * 5 + ["appeared"] and "w320" in refitted.vocabulary_
    assert [topoi.refit(model, TEXTS.tolist(), n).n_topics_ for n in (0, 2)] == [5, 7]


@pytest.mark.parametrize("seed", range(4))
def test_more_of_the_same_is_not_new(seed):
    counts = samples.natural(n_documents=1500, length=[8, 40][seed % 2], seed=seed)[0]
    model = LDA(6).fit(counts[:900])
    novelty = model.documents(counts[900:])["novelty"]
    assert np.quantile(novelty, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.08)
    assert topoi.explore.what_is_new(model, counts[900:]).fits and topoi.refit(model, counts).n_topics_ == 6
    assert model.documents(counts[900:901])["novelty"][0] == novelty[0]


def test_training_documents_have_the_same_row_when_given_again(named):
    assert named.documents(FIRST).equals(named.documents())


def test_partial_fit_keeps_names_and_numbers():
    model = topoi.name_topics(LDA(6, method="online").fit(FIRST), {5: "Mine"})
    mine = TEXTS[SUBJECTS[model.doc_topic_[:, 5].argmax()] == SUBJECTS].tolist()
    for _ in range(2):
        model.partial_fit([*mine, *TEXTS[600:900], "w20 zebra"])
    assert model.topic_shares_.argmax() == 5 and set(model.documents(mine)["name"]) == {"Mine"}


def test_a_coded_document_has_that_topic_and_keeps_its_shares(named, tmp_path):
    before = named.documents()
    other = (before["topic"][7] + 1) % 6
    topoi.code_documents(named, {7: "ABCDEF"[other]}).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    after = model.documents()
    assert after.loc[7, ["topic", "share", "is_coded"]].tolist() == [other, named.doc_topic_[7, other], True]
    assert after["runner_up"][7] == before["topic"][7] and np.array_equal(model.doc_topic_, named.doc_topic_)
    assert after.drop(index=7, columns="is_coded").equals(before.drop(index=7))
    assert topoi.code_documents(model, {7: None}).documents().equals(before)
    with pytest.raises(TopoiError, match="no document 'x'"):
        topoi.code_documents(named, {"x": 0})


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: topoi.merge_topics(model, [["A", "F"]]),
        lambda model: topoi.split_topic(model, FIRST, "F"),
        lambda model: topoi.refit(model, corpus_of(slice(5, 700))),
        lambda model: topoi.fit_afresh(model, FIRST, 7),
    ],
    ids=["merge", "split", "refit", "afresh"],
)
def test_a_code_outlives_other_edits(named, edit):
    id = int(named.documents().query("name == 'B' and id > 5")["id"].iloc[0])
    coded = edit(topoi.code_documents(named, {id: "F"})).documents().query("is_coded")
    assert coded["id"].tolist() == [id] and "F" in coded["name"].iloc[0].split(":")[0]


def test_coding_a_document_codes_its_passages():
    corpus = Corpus.from_texts(samples.texts(length=40), recipe=Recipe(passage_words=20))
    model = LDA(3).fit(corpus)
    other = (model.documents()["topic"][0] + 1) % 3
    whole = topoi.code_documents(model, {0: other})
    assert whole.documents()["topic"][0] == other and whole.passages()["topic"][:2].tolist() == [other, other]
    part = topoi.code_documents(model, {"0#1": other})
    assert part.passages()["is_coded"].sum() == 1 and not part.documents()["is_coded"].any()


def test_a_seed_word_brings_its_documents_to_a_topic():
    """Two subjects share a topic, and a seed of one of them is given to a small topic of a third."""
    model = topoi.name_topics(LDA(5).fit(FIRST), dict(enumerate("ABCDE")))
    shared = model.documents()["topic"] == 0
    subject = SUBJECTS[:600][shared][0]
    seeds = [f"w{20 + 60 * subject + rank}" for rank in range(4)]
    seeded = topoi.add_seed_words(model, FIRST, "E", seeds)
    assert seeded.topic_names_ == model.topic_names_ and seeded.edits_[-1].startswith("Seeded topic 4 with 'w")
    assert (seeded.documents()["topic"][SUBJECTS[:600] == subject] == 4).mean() > 0.9
    with pytest.raises(TopoiError, match="does not know the word 'nonesuch'"):
        topoi.add_seed_words(model, FIRST, 0, ["nonesuch"])


def test_a_fresh_fit_keeps_its_names_and_its_dropped_words(named):
    model = topoi.fit_afresh(topoi.drop_words(named, FIRST, ["w3"]), FIRST, 7)
    assert model.topic_names_[:6] == list("ABCDEF") and model.n_topics_ == 7 and "w3" not in model.vocabulary_


def test_merging_all_the_parts_of_a_named_topic_gives_its_name_back(named):
    split = topoi.split_topic(named, FIRST, "A", 3)
    whole = topoi.merge_topics(split, [[0, 6, 7]])
    assert sorted(whole.topic_names_) == list("ABCDEF") and whole.parents_ == [[]] * 6
    assert "A" not in topoi.merge_topics(split, [[0, 6]]).topic_names_
