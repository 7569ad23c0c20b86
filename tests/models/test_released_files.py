"""What 0.2.0 stored opens whole. The files in tests/data were written by it, and are never regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import samples

import topoi
from topoi import LDA, Corpus

DATA = Path(__file__).parents[1] / "data"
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
