"""A fit that goes on from a checkpoint gives the arrays of an unbroken one."""

import os
import shutil
from dataclasses import replace

import pytest
from samples import DATA, assert_same_fit
from scale_samples import GROUPED, QUICK, RESUMABLE, stop_at
from sklearn.base import clone

from topoi import LDA, PLSA, Corpus, TopoiError
from topoi.engine import tiles

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.fixture
def corpus(long_file):
    return Corpus.read(long_file)


@pytest.mark.parametrize("model", [*RESUMABLE, LDA(**QUICK), PLSA("auto", **QUICK)], ids=repr)
def test_a_fit_stopped_again_and_again_ends_as_an_unbroken_one(model, corpus, tmp_path):
    for n_stops in range(30):
        try:
            resumed = clone(model).set_params(n_jobs=1 + n_stops % 2)
            resumed.fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(5))
            break
        except KeyboardInterrupt:
            pass
    assert n_stops >= 2
    assert_same_fit(resumed, clone(model).fit(corpus))


def test_a_checkpoint_goes_on_with_its_own_grid(corpus, tmp_path, monkeypatch):
    model = LDA(5, init="random", background=False, **QUICK)
    unbroken = clone(model).fit(corpus)
    with pytest.raises(KeyboardInterrupt):
        clone(model).fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(5))
    monkeypatch.setattr(tiles, "GRID_SIZES", {0: 16})
    assert_same_fit(model.fit(corpus, checkpoint=tmp_path / "c"), unbroken)


def test_a_checkpoint_of_another_fit_or_a_damaged_one_is_refused(corpus, tmp_path):
    path = tmp_path / "c"
    LDA(5, **QUICK).fit(corpus, checkpoint=path)
    for model, documents, cause in (
        (LDA(6, **QUICK), corpus, "n_topics was 5"),
        (LDA(5, **QUICK), corpus.counts[1:], "other doc"),
    ):
        with pytest.raises(TopoiError, match=cause):
            model.fit(documents, checkpoint=path)
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(TopoiError, match=r"damaged.*--restart"):
        LDA(5, **QUICK).fit(corpus, checkpoint=path)


def test_a_checkpoint_knows_the_features_of_its_documents(corpus, tmp_path):
    clone(GROUPED).fit(corpus, checkpoint=tmp_path / "c")
    with pytest.raises(TopoiError, match="other doc"):
        clone(GROUPED).fit(replace(corpus, metadata=corpus.metadata[::-1]), checkpoint=tmp_path / "c")


def test_a_failed_write_leaves_the_last_checkpoint(corpus, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    with pytest.raises(KeyboardInterrupt):
        LDA(5, **QUICK).fit(corpus, checkpoint=tmp_path / "c", progress=stop_at(3))
    before = (tmp_path / "c").read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(TopoiError, match="No space"):
        LDA(5, **QUICK).fit(corpus, checkpoint=tmp_path / "c")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_store_and_a_checkpoint_of_version_1_open(tmp_path, caplog):
    """The files in tests/data are never regenerated."""
    caplog.set_level("INFO")
    stored = Corpus.read(shutil.copytree(DATA / "corpus-version-1", tmp_path / "corpus"))
    assert (len(stored), stored.ids[1], stored.metadata["year"][1], stored.counts.sum()) == (30, "d1", 2001, 600)
    assert stored.tokens[2] == stored.texts[2].split()
    model = LDA(3, **QUICK).fit(stored, checkpoint=shutil.copy(DATA / "checkpoint-version-1.zip", tmp_path))
    assert "after pass 6" in caplog.text and model.topic_shares_ == pytest.approx([1 / 3] * 3, abs=0.05)
