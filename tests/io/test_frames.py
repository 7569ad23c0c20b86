"""Data frames as documents, and a model's memory of how its own were read."""

import numpy as np
import pandas as pd
import polars
import pytest
import samples

import topoi
from topoi import LDA, Corpus, Recipe, TopoiError

TEXTS = samples.texts()
SHUFFLED = pd.DataFrame({"text": TEXTS, "subject": np.arange(60) % 3}).sample(frac=1, random_state=0)
ARTICLES = pd.DataFrame(
    {"key": [f"k{n}" for n in range(60)], "title": samples.texts(length=4), "body": [f"{text}." for text in TEXTS]}
)
INDEXES = {
    "numbers": SHUFFLED.index,
    "names": pd.Index([f"00{n}" for n in SHUFFLED.index], name="key"),
    "times": pd.DatetimeIndex(pd.date_range("2020-01-01", periods=60, freq="1001us", tz="UTC")[SHUFFLED.index]),
    "pairs": pd.MultiIndex.from_arrays([SHUFFLED.index // 7, SHUFFLED.index.map(str)], names=["a", None]),
}


def assert_joins(frame, table):
    assert table.index.equals(frame.index) and table.index.names == frame.index.names
    assert len(frame.join(table.drop(columns="id"))[["subject", "topic"]].drop_duplicates()) == 3


@pytest.mark.parametrize(
    "given",
    [
        lambda frame: frame,
        lambda frame: frame["text"],
        lambda frame: frame["text"].str.split(),
        lambda frame: Corpus.from_texts(frame["text"]),
        lambda frame: Corpus.read(frame, recipe=Recipe(passage_words=10)),
        lambda frame: Corpus.read(frame, store="store", n_jobs=1),
    ],
)
def test_a_shuffled_frame_joins_its_topics(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = LDA(3).fit(given(SHUFFLED))
    assert_joins(SHUFFLED, model.documents())
    assert_joins(SHUFFLED[::-2], model.documents(given(SHUFFLED[::-2])))
    assert model.documents()["id"].tolist() == SHUFFLED.index.tolist()


@pytest.mark.parametrize("kind", INDEXES)
def test_the_index_is_saved(kind, tmp_path):
    frame = SHUFFLED.set_axis(INDEXES[kind])
    LDA(3).fit(frame).save(tmp_path / "m")
    assert topoi.load(tmp_path / "m").documents().index.equals(frame.index)


@pytest.mark.parametrize("frame", [SHUFFLED, polars.DataFrame(SHUFFLED.to_dict("list"))])
def test_a_frame_is_taken_wherever_documents_are(frame, model):
    assert np.array_equal(model.transform(frame), model.transform(SHUFFLED["text"].tolist()))
    assert len(topoi.explore.profiles(model, frame, "subject")) == 9
    assert topoi.held_out(model, frame).perplexity < 10
    assert topoi.TfIdf().fit_transform(frame).shape == (60, 24)
    assert topoi.choose_k(frame).n_topics == 3


def test_a_frame_of_numbers_is_still_counts():
    model = LDA(2).fit(pd.DataFrame({"cat": [3, 0], "dog": [0, 2]}, index=["x", "y"]))
    assert (model.vocabulary_, model.documents().index.tolist()) == (["cat", "dog"], ["x", "y"])


def test_a_model_reads_new_tables_as_it_read_its_own(tmp_path):
    LDA(3).fit(Corpus.read(ARTICLES, ["title", "body"], "key")).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    assert model.documents(ARTICLES).equals(model.documents())
    assert model.documents(Corpus.read(ARTICLES))["n_words"].tolist() == [24] * 60
    assert model.documents(Corpus.read(ARTICLES, "body"))["n_words"].tolist() == [20] * 60
    assert model.documents(pd.DataFrame({"review": TEXTS}))["n_words"].tolist() == [20] * 60
    with pytest.raises(TopoiError, match="no column 'title'"):
        model.documents(ARTICLES.drop(columns="title"))
