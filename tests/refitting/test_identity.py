"""Codes and given vectors stay with their documents, wherever those stand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import LDA, Corpus, Recipe, TopoiError, explore

TEXTS, SUBJECTS = samples.natural_texts(n_documents=600)
FIRST, OTHERS = TEXTS[:300], TEXTS[300:]
IDS = [f"d{number}" for number in range(300)]
ORDER = np.random.default_rng(0).permutation(300)
RECIPE = Recipe(phrases=False, strip_boilerplate=False, max_share=1)


def against_its_words(model, id, row):
    """The model with one document coded as "Mine", a topic that its words do not have."""
    other = int(model.doc_topic_[row].argmin())
    return topoi.code_documents(topoi.name_topics(model, {other: "Mine"}), {id: "Mine"})


def coded_texts(model, documents):
    rows = explore.coded(model, documents).query("is_coded")
    assert set(rows["name"]) <= {"Mine"}
    return rows["text"].tolist()


@pytest.fixture(scope="module")
def numbered():
    return against_its_words(LDA(6).fit(FIRST), 7, 7)


@pytest.fixture(scope="module")
def with_ids():
    return against_its_words(LDA(6).fit(Corpus.from_texts(FIRST, IDS)), "d7", 7)


def test_other_texts_under_the_same_row_numbers_are_not_coded(numbered):
    refitted = topoi.refit(numbered, OTHERS)
    assert not refitted.documents()["is_coded"].any()
    assert coded_texts(numbered, [*FIRST[:7], f"{FIRST[7]} again", *FIRST[8:]]) == []
    # The code waits for its document.
    assert coded_texts(topoi.refit(refitted, OTHERS + FIRST), OTHERS + FIRST) == [FIRST[7]]


@pytest.mark.parametrize(
    "documents", [sorted(FIRST), FIRST[5:9], OTHERS + FIRST, [FIRST[7]]], ids=["sorted", "subset", "larger", "alone"]
)
def test_a_code_follows_its_text_to_any_row(numbered, documents):
    assert coded_texts(numbered, documents) == [FIRST[7]]
    assert coded_texts(topoi.refit(numbered, documents, 0), documents) == [FIRST[7]]


def test_a_code_follows_its_words_where_there_is_no_text():
    words = [text.split() for text in FIRST]
    model = topoi.drop_words(against_its_words(LDA(6).fit(words), 7, 7), words, [words[7][0]])
    assert model.documents()["is_coded"][7]
    assert np.flatnonzero(model.documents(words[::-1])["is_coded"]).tolist() == [292]


def test_a_copy_of_a_coded_text_is_another_document():
    frame = pd.DataFrame({"text": [*FIRST, FIRST[7]]})
    model = against_its_words(LDA(6).fit(frame), 300, 300)
    assert model.documents().query("is_coded")["id"].tolist() == [300]
    assert model.documents(frame[::-1]).query("is_coded")["id"].tolist() == [300]
    assert not model.documents(frame[5:20])["is_coded"].any()
    assert model.documents(sorted(frame["text"]))["is_coded"].sum() == 1


def test_under_an_id_of_its_own_a_corrected_text_keeps_its_code_and_another_text_does_not(with_ids):
    corrected = f"Corrected: {FIRST[7]}"
    assert coded_texts(with_ids, Corpus.from_texts([corrected], ["d7"])) == [corrected]
    assert coded_texts(with_ids, Corpus.from_texts(OTHERS, IDS)) == []
    assert coded_texts(with_ids, Corpus.from_texts(FIRST, [f"e{number}" for number in range(300)])) == []


def test_line_ends_and_spaces_do_not_make_another_document(numbered):
    respaced = f" {FIRST[7].replace(' ', chr(13) + chr(10), 1)}\n"
    assert coded_texts(numbered, [respaced]) == [respaced]


def test_a_documents_code_outlasts_cutting_it_into_other_passages():
    model = against_its_words(LDA(6).fit(Corpus.from_texts(FIRST, recipe=Recipe(passage_words=20))), 7, 14)
    whole = Corpus.from_texts(FIRST[::-1], recipe=RECIPE)
    assert coded_texts(topoi.refit(model, whole, 0), whole) == [FIRST[7]]


def test_a_split_takes_the_training_documents_in_any_order(numbered):
    split = topoi.split_topic(numbered, FIRST[::-1], "Mine")
    assert np.array_equal(split.doc_topic_, topoi.split_topic(numbered, FIRST, "Mine").doc_topic_)


def test_next_months_file_may_sort_first(run):
    Path("months").mkdir()
    pd.DataFrame({"text": FIRST}).to_csv("months/march.csv", index=False)
    assert run("fit", "months", "-k", 6, "--out", "o").code == 0
    against_its_words(topoi.load("o/model.topoi"), 7, 7).save("o/model.topoi")
    pd.DataFrame({"text": OTHERS}).to_csv("months/april.csv", index=False)
    assert run("apply", "o/model.topoi", "months", "--out", "applied.csv").code == 0
    assert run("fit", "months", "--from", "o/model.topoi", "--out", "o").code == 0
    for table in "applied.csv", "o/documents.csv":
        assert pd.read_csv(table).query("is_coded")[["text", "name"]].values.tolist() == [[FIRST[7], "Mine"]]


def test_searches_give_a_document_the_topic_that_its_row_has(numbered):
    aside = int(numbered.doc_topic_[8].argmax())
    model = topoi.set_aside(numbered, [aside])
    topics = model.documents().set_index("id")["topic"]
    for row in 7, 8:
        for found in (
            explore.search(model, FIRST, FIRST[row], n=300),
            explore.similar_documents(model, FIRST[::-1], text=FIRST[row]).eval("id = 299 - id"),
        ):
            assert row in found["id"].tolist()
            assert found["topic"].astype("Int64").tolist() == topics[found["id"]].tolist()


def test_a_document_coded_as_one_topic_is_not_typical_of_another(numbered):
    own = int(numbered.doc_topic_[7].argmax())
    best = explore.typical_documents(numbered, FIRST, own)["id"][0]
    assert (
        best not in explore.typical_documents(topoi.code_documents(numbered, {best: "Mine"}), FIRST, own)["id"].values
    )


# The words of these texts say nothing of the groups that their vectors show.
GROUPS = np.arange(600) // 6 % 3
VECTORS = np.eye(3, 8)[GROUPS] + np.random.default_rng(0).normal(0, 0.05, (600, 8))


def agreement(shares, groups):
    return pd.crosstab(shares.argmax(axis=1), groups).max(axis=1).sum() / len(groups)


@pytest.fixture(scope="module")
def with_vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "m"
    LDA(3, embeddings=VECTORS[:300]).fit(samples.noise(600)[:300]).save(path)
    return topoi.load(path)


def test_given_vectors_follow_their_documents(with_vectors):
    texts = samples.noise(600)
    shuffled = [texts[row] for row in ORDER]
    assert agreement(with_vectors.doc_topic_, GROUPS[:300]) > 0.95
    mixed = with_vectors.transform(texts[300:310] + shuffled)
    assert np.array_equal(mixed[10:], with_vectors.doc_topic_[ORDER])
    assert np.array_equal(mixed[:10], with_vectors.transform(texts[300:310]))
    assert agreement(topoi.fit_afresh(with_vectors, shuffled, 4).doc_topic_, GROUPS[ORDER]) > 0.95
    dropped = topoi.drop_words(with_vectors, shuffled, [with_vectors.vocabulary_[0]])
    assert agreement(dropped.transform(texts[:300]), GROUPS[:300]) > 0.95


def test_new_documents_can_be_given_vectors(with_vectors):
    texts = samples.noise(600)
    assert agreement(with_vectors.transform(texts[300:], embeddings=VECTORS[300:]), GROUPS[300:]) > 0.9
    refitted = topoi.refit(with_vectors, texts[300:], 0, embeddings=VECTORS[300:])
    assert agreement(refitted.transform(texts), GROUPS) > 0.9
    with pytest.raises(TopoiError, match="a row for each of the 300"):
        with_vectors.documents(texts[300:], embeddings=VECTORS)
    with pytest.raises(TopoiError, match="fitted without embeddings"):
        LDA(3).fit(texts).transform(texts, embeddings=VECTORS)


def test_a_refit_says_first_which_documents_have_no_vector(with_vectors):
    with pytest.warns(UserWarning, match="300 of the 600 documents have no vector"):
        topoi.refit(with_vectors, samples.noise(600), 0)


def test_whole_ids_that_became_floats_are_the_same_ids():
    frame = pd.DataFrame({"text": FIRST, "id": np.arange(300) + 1000})
    model = against_its_words(LDA(6).fit(frame), 1007, 7)
    assert coded_texts(model, frame.astype({"id": float})) == [FIRST[7]]
    assert coded_texts(model, Corpus.from_texts(FIRST, np.arange(300) + 1000.0)) == [FIRST[7]]


def test_the_code_of_a_passage_follows_its_words_when_the_cuts_move():
    sentences = [f"{text}." for text in TEXTS]
    speeches = pd.DataFrame({"text": [" ".join(sentences[n : n + 30]) for n in range(0, 600, 30)], "id": IDS[:20]})
    corpus = Corpus.read(speeches, recipe=Recipe(passage_words=150, strip_boilerplate=False, phrases=False))
    row = corpus.ids.index("d3#2")
    model = against_its_words(LDA(6).fit(corpus), "d3#2", row)
    longer = speeches.assign(text=" ".join(sentences[:12]) + " " + speeches["text"])
    refitted = topoi.refit(model, longer)
    passages = refitted.passages()
    (moved,) = passages.index[passages["is_coded"]]
    text = model.corpus_of(longer).texts[moved]
    assert text != corpus.texts[row] and passages["id"][moved].startswith("d3#")
    assert len(set(text.split(". ")) & set(corpus.texts[row].split(". "))) >= len(text.split(". ")) / 2


def test_a_refit_says_how_many_coded_documents_have_gone(numbered, caplog):
    away = topoi.refit(numbered, OTHERS)
    topoi.refit(away, OTHERS)
    assert caplog.text.count("1 coded document is not among these") == 1
