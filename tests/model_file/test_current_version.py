import io
import json
import pickle
import zipfile
from pathlib import Path

import corpora
import numpy as np
import pytest
import samples
from samples import DATA

import topoi
from topoi import TopoiError
from topoi.storage import containers


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.topoi")
    return tmp_path / "model.topoi"


def rewrite(path, name, change, sign=False):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            signed = sign and member == containers.DIGESTS
            archive.writestr(member, json.dumps(containers.digests(archive)) if signed else content)


def test_a_file_of_version_1_opens_whole():
    """tests/data/version-1.topoi is never regenerated."""
    model = topoi.load(DATA / "version-1.topoi")
    assert model.topic_names_ == ["Baking", "Sky"]
    assert model.documents()["id"].tolist() == ["a", "b", "c", "d", "e"]
    assert model.documents()["topic"].tolist() == [0, 0, 1, 1, 0]
    assert (model.alpha_.tolist(), model.beta_) == ([0.1, 0.1], 0.01)
    assert model.transform(samples.FIVE_SENTENCES) == pytest.approx(model.doc_topic_, abs=1e-3)
    assert model.documents(["The Telescopes"])["topic"].tolist() == [1]


@pytest.mark.parametrize("path", sorted((DATA / "models-version-1").iterdir()), ids=lambda path: path.stem)
def test_every_kind_of_model_of_version_1_opens_whole_and_saves_again(path, tmp_path):
    """These were written by 0.1.0, and are never regenerated."""
    model, texts = topoi.load(path), samples.texts(12, 10)
    header = json.loads(zipfile.ZipFile(path).read("model.json"))
    stored = header["fitted"] | {name: array for name, array in np.load(path).items() if name.endswith("_")}
    was_wrong = {"mean_", "covariance_"} if path.stem == "merged-ctm" else set()
    shown = [name for name in stored.keys() - was_wrong if hasattr(model, name)]
    assert len(shown) >= 12
    for name in shown:
        np.testing.assert_equal(getattr(model, name), stored[name], err_msg=name)
    assert model.documents(texts)["topic"].equals(model.documents()["topic"])
    if "ctm" not in path.stem:  # Its stored shares had not settled.
        assert model.transform(texts) == pytest.approx(model.doc_topic_, abs=1e-5)
    assert model.fit_.procedure.consensus_runs == (2 if "consensus" in path.stem else None)
    assert topoi.core.topic_names.given_names(model) == {}
    model.save(tmp_path / "m")
    samples.assert_same_fit(topoi.load(tmp_path / "m"), model)
    if hasattr(model, "partial_fit"):
        assert "zebra" in model.partial_fit(["zebra bread"]).vocabulary_


def test_names_ids_recipe_and_odd_settings_come_back(tmp_path):
    recipe = topoi.Recipe(stop_words={"bread"}, stem=False)
    corpus = topoi.Corpus.from_texts(samples.FIVE_SENTENCES, ["007", 7, "é", "\ud800", "NA"], recipe=recipe)
    model = topoi.LDA(np.int64(2), alpha=np.array([0.1, 0.2]), random_state=np.random.RandomState(0)).fit(corpus)
    model.topic_names_[0] = "Mine"
    model.save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    assert (loaded.ids_, loaded.recipe_, loaded.topics()["name"][0]) == (corpus.ids, corpus.recipe, "Mine")
    assert np.array_equal(loaded.fit(corpus).topic_word_, model.topic_word_)


def test_a_truncated_or_flipped_file_is_refused_or_unharmed(saved, model):
    whole, rng = saved.read_bytes(), np.random.default_rng(0)
    for position in [0, *rng.integers(len(whole), size=150), *range(len(whole) - 200, len(whole))]:
        saved.write_bytes(whole[:position])
        with pytest.raises(TopoiError, match="damaged"):
            topoi.load(saved)
        saved.write_bytes(whole[:position] + bytes([whole[position] ^ 0xFF]) + whole[position + 1 :])
        try:
            loaded = topoi.load(saved)
        except TopoiError:
            continue
        assert loaded.documents().equals(model.documents())  # The byte was a date, or the like.


def test_an_edited_file_is_refused(saved):
    rewrite(saved, "model.json", lambda content: content.replace(b"bread", b"broad"))
    with pytest.raises(TopoiError, match="checksums"):
        topoi.load(saved)


def test_a_newer_file_asks_for_an_upgrade(saved):
    rewrite(saved, "model.json", lambda content: json.dumps(json.loads(content) | {"version": 99}))
    with pytest.raises(TopoiError, match=r"version 99.*Upgrade"):
        topoi.load(saved)


def test_loading_runs_no_code(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.save(array := io.BytesIO(), np.array([Trap()]))
    rewrite(saved, "fit.topics.prior.alpha.npy", lambda _: array.getvalue(), sign=True)
    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    for path in saved, tmp_path / "pickle":
        with pytest.raises(TopoiError, match="not a topoi model"):
            topoi.load(path)
    assert not (tmp_path / "sprung").exists()


def test_a_write_that_fails_midway_leaves_the_old_model(saved, model):
    resource = pytest.importorskip("resource")
    before, limits = saved.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(TopoiError, match="Cannot write"):
            model.save(saved)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_again_gives_the_same_bytes_and_keeps_a_private_file_private(saved, model):
    before = saved.read_bytes()
    saved.chmod(0o600)
    model.save(saved)
    assert (saved.read_bytes(), saved.stat().st_mode & 0o777) == (before, 0o600)


def test_missing_paths_are_named(model, tmp_path):
    for call in topoi.load, model.save:
        with pytest.raises(FileNotFoundError, match="nowhere") as raised:
            call(tmp_path / "nowhere" / "m")
        assert isinstance(raised.value, TopoiError)


def test_a_tokenizer_is_reported_when_saving_and_asked_for_when_loading(tmp_path):
    model = topoi.LDA(3).fit(topoi.Corpus.from_texts(samples.texts(), recipe=topoi.Recipe(tokenizer=str.split)))
    with pytest.warns(UserWarning, match="cannot be saved"):
        model.save(tmp_path / "m")
    with pytest.raises(TopoiError, match="needs its tokenizer, split"):
        topoi.load(tmp_path / "m")
    assert np.array_equal(topoi.load(tmp_path / "m", tokenizer=str.split).transform(samples.texts()), model.doc_topic_)


@samples.needs_data
@pytest.mark.parametrize("name", ["20ng", "de", "zh_thuc"])
def test_a_saved_model_counts_its_raw_training_text_as_the_corpus_did(name, tmp_path):
    corpus = topoi.Corpus.from_texts([record["text"] for record in corpora.records(name)[:700]])
    topoi.LDA(2, max_iter=1, tol=None).fit(corpus).save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    assert corpus.cleaning.n_phrases > 10
    assert (loaded.corpus_of(corpus.texts).counts != corpus.counts).nnz == 0


def test_a_loaded_model_outlives_its_file(tmp_path):
    """A mapped file that is cut short kills the process, so this runs in another."""
    topoi.LDA(3).fit(samples.texts(3000)).save(tmp_path / "m")
    script = (
        "import sys, topoi, topoi.storage.containers\n"
        "topoi.storage.containers.SMALLEST_MAPPED = 1000\n"
        "model = topoi.load(sys.argv[1])\n"
        "open(sys.argv[1], 'wb').close()\n"
        "print(round(model.doc_topic_.sum()))"
    )
    assert samples.python("-c", script, tmp_path / "m").stdout == "3000\n"
