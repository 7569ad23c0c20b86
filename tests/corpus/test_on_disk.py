"""A corpus on the disk gives the words and the fits of one in memory."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples
from samples import assert_same_fit
from scale_samples import RESUMABLE
from sklearn.base import clone

import topoi
from topoi import Corpus, Recipe, TopoiError
from topoi.corpus import disk_reader, disk_writer
from topoi.storage import scratch

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.fixture
def corpus(long_file):
    return Corpus.read(long_file)


@pytest.mark.parametrize(("recipe", "n_jobs"), [(Recipe(), 2), (Recipe(passage_words=25), 1)])
def test_a_stored_corpus_is_the_one_in_memory(long_file, tmp_path, recipe, n_jobs):
    plain = Corpus.read(long_file, recipe=recipe)
    for stored in (
        Corpus.read(long_file, recipe=recipe, store=tmp_path / "c", n_jobs=n_jobs),
        Corpus.read(tmp_path / "c"),
    ):
        for name in "vocabulary", "ids", "statuses", "sources", "recipe", "fingerprint":
            assert getattr(stored, name) == getattr(plain, name)
        assert list(stored.texts) == plain.texts and list(stored.tokens) == list(plain.tokens)
        assert stored.metadata.equals(plain.metadata) and str(stored.cleaning) == str(plain.cleaning)
    assert "new york" in plain.vocabulary and plain.cleaning.n_boilerplate > 0


def test_a_store_is_reused_until_its_source_changes_and_never_replaces_other_files(long_file, tmp_path, caplog):
    caplog.set_level("INFO")
    copy = Path(shutil.copy(long_file, tmp_path))
    for _ in range(2):
        Corpus.read(copy, store=tmp_path / "c", n_jobs=1)
    (tmp_path / "c" / "notes.txt").write_text("mine")
    copy.write_text(copy.read_text() + '\n{"id": "new", "text": "w1"}')
    assert Corpus.read(copy, store=tmp_path / "c", n_jobs=1).ids[-1] == "new"
    assert caplog.text.count("up to date") == 1 and (tmp_path / "c" / "notes.txt").read_text() == "mine"
    with pytest.raises(TopoiError, match="in use"):
        Corpus.read(copy, store=tmp_path)
    (tmp_path / "c" / "columns.bin").write_bytes(b"\xff" * 8)
    with pytest.raises(TopoiError, match="damaged"):
        Corpus.read(tmp_path / "c")


def test_a_store_counts_a_word_that_is_rare_in_every_part(tmp_path):
    texts = [f"{text} once{number} thin{number % 300}" for number, text in enumerate(samples.texts(900))]
    frame = pd.DataFrame({"text": texts})
    stored, plain = Corpus.read(frame, store=tmp_path / "c", n_jobs=1), Corpus.read(frame)
    assert stored.vocabulary == plain.vocabulary and "thin7" in stored.vocabulary and stored.cleaning.n_rare == 900


def test_a_store_writes_offsets_past_two_billion(tmp_path):
    with disk_writer._Appender(tmp_path, "row_starts", "token_starts") as out:
        for name in ["row_starts", "token_starts"] * 3:
            out.add_ends(name, np.array([2**30], np.int32))
    assert disk_reader.mapped(tmp_path, "row_starts").tolist() == [0, 2**30, 2**31, 3 * 2**30]


def test_a_store_keeps_the_last_digit_of_a_decimal(tmp_path):
    frame = pd.DataFrame({"text": samples.texts(), "x": np.random.default_rng(0).random(60).round(3)})
    assert Corpus.read(frame, store=tmp_path / "c", n_jobs=1).metadata["x"].equals(frame["x"])


@pytest.mark.parametrize("model", RESUMABLE, ids=repr)
def test_a_fit_from_the_disk_is_the_one_in_memory(model, long_file, corpus, tmp_path):
    on_disk = clone(model).fit(Corpus.read(long_file, store=tmp_path / "c", n_jobs=1))
    on_disk.save(tmp_path / "m")
    for fitted in on_disk, topoi.load(tmp_path / "m"):
        assert scratch.is_mapped(fitted.doc_topic_)
        assert_same_fit(fitted, clone(model).fit(corpus))
