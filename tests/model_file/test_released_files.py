"""What 0.2.0 stored opens whole. The files in tests/data were written by it, and are never regenerated."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import samples
from browsing import data_of
from samples import DATA

import topoi
from topoi import LDA, Corpus, explore
from topoi.core import inference

DOCUMENTS = DATA / "documents-version-2.csv"
AS_WRITTEN = json.loads((DATA / "models-version-2.json").read_text())  # What 0.2.0 showed of each model.


def load(name):
    return topoi.load(DATA / "models-version-2" / f"{name}.topoi")


@pytest.mark.parametrize("name", AS_WRITTEN)
def test_every_kind_of_model_of_version_2_opens_whole_and_saves_again(name, tmp_path):
    model, expected = load(name), AS_WRITTEN[name]
    table = model.documents()
    assert (model.topic_names_, model.edits_) == (expected["names"], expected["edits"])
    assert (model.parents_, model.topics()["flags"].tolist()) == (expected["parents"], expected["flags"])
    assert table["topic"].fillna(-1).tolist() == expected["topics"]
    assert (table["id"][table["is_coded"]].tolist() if "is_coded" in table else []) == expected["coded"]
    for words in expected.keys() & {"topic_word_by_group_", "topic_word_by_period_"}:
        assert getattr(model, words)[:, :, :3] == pytest.approx(np.array(expected[words]), abs=1e-6)
    if name != "own-ids":
        assert model.transform(Corpus.read(DOCUMENTS)) == pytest.approx(model.doc_topic_, abs=1e-5)
    model.save(tmp_path / "m")
    samples.assert_same_fit(topoi.load(tmp_path / "m"), model)


def test_a_store_and_a_checkpoint_of_version_2_open(tmp_path, caplog):
    caplog.set_level("INFO")
    stored = Corpus.read(shutil.copytree(DATA / "corpus-version-2", tmp_path / "corpus"))
    read = Corpus.read(DOCUMENTS)
    assert list(stored.texts) == read.texts and stored.metadata.to_csv() == read.metadata.to_csv()
    checkpoint = shutil.copy(DATA / "checkpoint-version-2.zip", tmp_path)
    model = LDA(3, max_iter=20, tol=None).fit(stored, checkpoint=checkpoint)
    assert "after pass 6" in caplog.text and model.topic_shares_ == pytest.approx([1 / 3] * 3, abs=0.05)


@pytest.mark.parametrize(
    "path",
    [*sorted((DATA / "models-version-1").glob("*.topoi")), *sorted((DATA / "models-version-2").glob("*.topoi"))],
    ids=lambda path: f"{path.parent.name} {path.stem}",
)
def test_an_older_model_with_many_topics_gets_themes_that_a_refit_keeps(path, monkeypatch):
    monkeypatch.setattr("topoi.core.theme_level.MOST_UNGROUPED", 1)
    model = topoi.load(path)
    samples.assert_themes_add_up(model)
    if model.is_additive and model.has_n_topics:
        assert model.fit_.themes is not None
        refitted = topoi.refit(topoi.name_themes(model, {0: "Mine"}), pd.read_csv(DOCUMENTS), 0)
        assert refitted.themes()["topics"].equals(model.themes()["topics"]) and refitted.themes()["name"][0] == "Mine"


def coded_texts(model, documents):
    return explore.coded(model, documents).query("is_coded").set_index("text")["topic"].to_dict()


@pytest.mark.parametrize("name", ["lda", "ctm", "nmf", "stm", "edited", "afresh"])
def test_codes_under_row_numbers_follow_their_documents(name):
    model, frame = load(name), pd.read_csv(DOCUMENTS)
    expected = coded_texts(model, frame)
    assert set(expected) == set(frame["text"][[6, 7]])
    moved = frame[::-1].reset_index(drop=True)
    assert coded_texts(model, moved) == expected == coded_texts(topoi.refit(model, moved, 0), frame[:9])


def test_a_refit_says_first_that_it_cannot_keep_a_code_known_only_by_its_row():
    with pytest.warns(UserWarning, match="will lack 2 codes"):
        refitted = topoi.refit(load("lda"), samples.texts(seed=1))
    assert "is_coded" not in refitted.documents()


def test_codes_under_ids_wait_for_their_documents():
    texts = pd.read_csv(DOCUMENTS)["text"].set_axis([f"d{number}" for number in range(60)])
    model = topoi.refit(topoi.refit(load("own-ids"), texts[10:]), texts[::-1])
    assert model.documents().query("is_coded")["id"].tolist() == ["d6"]


def test_dropped_words_and_seed_words_hold_in_the_next_fit():
    frame = pd.read_csv(DOCUMENTS)
    edited = topoi.refit(load("edited"), frame)
    assert {"butter", "piano"}.isdisjoint(edited.vocabulary_) and edited.fit_.notes[3].seed_words == ["moon"]
    assert "flour" not in str(topoi.refit(load("dropped-in-phrase"), frame).vocabulary_)


def test_each_name_has_its_origin():
    def origins(name):
        return [(note.name.within, note.name.origin) for note in load(name).fit_.notes]

    assert origins("edited") == [("Space", "suggested"), ("", "suggested"), ("Space", "suggested"), ("", "person")]
    assert origins("language-model") == [("", "language model"), ("", "person"), ("", "suggested")]
    assert origins("labelled") == [("", "person")] * 3


def test_given_vectors_are_kept_by_a_refit():
    frame = pd.read_csv(DOCUMENTS)
    refitted = topoi.refit(load("vectors"), frame)
    assert inference.embeddings_of(refitted, refitted.corpus_of(frame[::-1]))[::-1] == pytest.approx(
        load("vectors").fit_.embedder.given
    )


def test_a_code_under_a_row_number_does_not_go_to_another_text_with_the_same_words():
    texts = pd.read_csv(DOCUMENTS)["text"].tolist()
    look_alike = f"And {texts[6]}"
    assert set(coded_texts(load("lda"), [look_alike, *texts])) == {texts[6], texts[7]}
    assert set(coded_texts(load("lda"), [look_alike, *texts[::-1]])) == {texts[7]}


def test_a_word_dropped_by_the_older_version_is_in_no_phrase_of_a_report_without_excerpts(tmp_path):
    model = load("dropped-in-phrase")
    assert "bread flour" in model.vocabulary_
    texts = [f"{text} bread flour" for text in pd.read_csv(DOCUMENTS)["text"]]
    topoi.write_report(model, texts, tmp_path / "report.html", excerpts=False)
    assert "flour" not in json.dumps(data_of((tmp_path / "report.html").read_text("utf-8"))).lower()
