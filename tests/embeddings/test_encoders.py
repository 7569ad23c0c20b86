import copy
import json
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import samples

from topoi.embeddings import encoders, files
from topoi.embeddings.cache import VectorCache
from topoi.embeddings.encoders import ENGLISH, MULTILINGUAL, encoder_for
from topoi.embeddings.networks import Network
from topoi.engine.executors import Threads
from topoi.errors import FileError, InputError, MissingExtraError, TopoiError
from topoi.storage import values

SPORT = "The striker scored twice and the team won the football match. "
FOOD = "Simmer the onions in butter and season the soup with pepper. "
TEXTS = ["My card hasn't arrived.", "I am still waiting for the delivery.", SPORT, FOOD * 20, "Café 東京 \ud83d"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPOI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def hub():
    pytest.importorskip("onnxruntime")
    pytest.importorskip("tokenizers")
    return pytest.importorskip("huggingface_hub")


@pytest.fixture(scope="module")
def english(hub):
    return encoder_for(True, ["en"])


@pytest.fixture
def computed(monkeypatch):
    """The texts that reach a network."""
    seen, original = [], Network.encode

    def spy(self, texts, threads):
        seen.extend(texts)
        return original(self, texts, threads)

    monkeypatch.setattr(Network, "encode", spy)
    return seen


def encode(encoder, texts, n_threads=1, **options):
    with Threads(n_threads) as threads:
        return encoder.encode(texts, threads, **options)


def folder_of(encoder):
    return files.locate(encoder.name, encoder.revision, encoder.files, encoder.digest)


def copy_files(encoder, folder):
    for file in encoder.files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder_of(encoder) / file, folder / file)
    return folder


def stored(encoder):
    content = json.dumps(values.Encoder({}, {}).encode(encoder, "encoder"))
    return values.Decoder({}, {}).decode(json.loads(content))


def lengths(texts):
    return [[len(text), 4] for text in texts]


def test_near_meanings_have_near_vectors(english):
    vectors = encode(english, [*TEXTS, " \n", "", "\x00"])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1] * 5 + [0] * 3, atol=1e-6)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert encode(english, []).shape == (0, 384)
    assert encode(english, [""]).shape == (1, 384)


@pytest.mark.parametrize("name", [ENGLISH, "sentence-transformers/all-MiniLM-L6-v2"])
def test_same_bits_alone_in_a_batch_and_on_two_threads(hub, name, cache, computed):
    encoder = encoder_for(name, [])
    alone = np.vstack([encode(encoder, [text]) for text in TEXTS])
    shutil.rmtree(cache)
    np.testing.assert_array_equal(encode(encoder, TEXTS[::-1], n_threads=2)[::-1], alone)
    assert len(computed) == 2 * len(TEXTS)


@pytest.mark.parametrize("n_repeats", [15, 30, 5000])
def test_the_end_of_a_long_text_counts(english, n_repeats):
    both, sport, food = encode(english, [SPORT * n_repeats + FOOD * n_repeats, SPORT * 9, FOOD * 9])
    assert min(both @ sport, both @ food) > 0.5 > sport @ food + 0.3


def test_passages_cover_a_text_or_are_bounded(english):
    network = Network(folder_of(english), english.files)
    assert [len(passage) for passage in network.passages("word " * 300)] == [100] * 3
    for n_words in (505, 100_000):
        assert [len(passage) for passage in network.passages("word " * n_words)] == [126] * 4


def test_numpy_agrees_with_the_onnx_graph_of_the_same_network(hub, english, tmp_path):
    for file in ("tokenizer.json", "onnx/model.onnx"):
        shutil.copy(hub.hf_hub_download(ENGLISH, file, revision=english.revision), tmp_path)
    weights = encoder_for("sentence-transformers/all-MiniLM-L6-v2", [])
    if weights.files[-1] != "model.safetensors":  # Where the hub offers its ONNX too.
        hub.hf_hub_download(weights.name, "model.safetensors", revision=weights.revision)
    network = Network(folder_of(weights), [*weights.files[:-1], "model.safetensors"])
    with Threads(1) as threads:
        found = network.encode(TEXTS, threads)
    np.testing.assert_allclose(found, encode(encoder_for(tmp_path, []), TEXTS), atol=1e-5)


def test_pooling_follows_the_settings(english, tmp_path):
    folder = copy_files(english, tmp_path / "model")
    (folder / "1_Pooling").mkdir()

    def pooled(**settings):
        (folder / files.POOLING).write_text(json.dumps(settings))
        return encode(encoder_for(folder, []), [SPORT])

    mean = pooled(pooling_mode_cls_token=False, pooling_mode_mean_tokens=True)
    np.testing.assert_array_equal(mean, encode(english, [SPORT]))
    first = pooled(pooling_mode_cls_token=True)
    np.testing.assert_array_equal(first, pooled(pooling_mode="cls"))
    assert first[0] @ mean[0] < 0.9
    with pytest.raises(InputError, match="pools by weightedmean"):
        pooled(pooling_mode="weightedmean")


@pytest.mark.parametrize(
    ("languages", "name"),
    [([], ENGLISH), (["en"], ENGLISH), (["none"], ENGLISH), (["de"], MULTILINGUAL), (["en", "zh"], MULTILINGUAL)],
)
def test_the_default_follows_the_languages(languages, name, monkeypatch):
    monkeypatch.setattr(files, "identify", lambda name: (name,))
    assert encoder_for(True, languages).name == name


def test_each_text_is_encoded_once_and_cached_privately(english, computed, cache):
    first = encode(english, TEXTS * 2)
    np.testing.assert_array_equal(encode(english, [*TEXTS, "new"])[:5], first[5:])
    assert computed == [*TEXTS, "new"]
    (file,) = cache.iterdir()
    assert b"arrived" not in file.read_bytes()
    if os.name == "posix":
        assert (cache.stat().st_mode & 0o777, file.stat().st_mode & 0o777) == (0o700, 0o600)


def test_a_stopped_run_keeps_its_work(english, computed, monkeypatch):
    def stop(stage, n_done):
        if n_done:
            raise KeyboardInterrupt

    monkeypatch.setattr(encoders, "BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        encode(english, TEXTS, progress=stop)
    assert computed == TEXTS[:2]
    encode(english, TEXTS)
    assert computed == TEXTS


def test_a_damaged_or_unwritable_cache_changes_nothing(english, cache, computed):
    expected = encode(english, [SPORT])
    next(cache.iterdir()).write_bytes(b"damaged" * 1000)
    for _ in range(3):
        np.testing.assert_array_equal(encode(english, [SPORT]), expected)
    assert len(computed) == 3  # The last came from a new cache.
    shutil.rmtree(cache)
    cache.write_text("a file in the folder's place")
    np.testing.assert_array_equal(encode(english, [SPORT]), expected)


def test_two_writers_share_a_cache():
    def fill(start):
        with VectorCache("shared", 2) as cache:
            for size in range(start, start + 20):
                cache.vectors(["x" * size], lengths)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill, [0, 10]))
    texts = ["x" * size for size in range(30)]
    with VectorCache("shared", 2) as cache:
        np.testing.assert_array_equal(cache.vectors(texts, pytest.fail), lengths(texts))


def test_a_stored_encoder_needs_no_network(hub, english, monkeypatch):
    for request in ("model_info", "hf_hub_download"):
        monkeypatch.setattr(hub, request, lambda *_, **__: pytest.fail("The hub was asked."))
    assert len(english.revision) == 40
    assert stored(english) == pickle.loads(pickle.dumps(english)) == encoder_for(True, ["en"]) == english
    assert encode(stored(english), [SPORT]).any()
    assert copy.deepcopy(english) is english


def test_a_failed_download_is_one_line(hub, english, monkeypatch, tmp_path):
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    for attempt in (lambda: encoder_for(True, []), lambda: encode(english, [SPORT])):
        with pytest.raises(FileError, match=rf"^Cannot download the encoder {ENGLISH} .* give a folder .*\Z"):
            attempt()


def test_a_folder_must_stay_as_it_was(english, tmp_path):
    folder = copy_files(english, tmp_path / "model")
    encoder = encoder_for(str(folder), [])
    (folder / encoder.files[-1]).write_bytes(b"cut short")
    with pytest.raises(InputError, match="have changed"):
        encode(encoder, [SPORT])
    with pytest.raises(InputError, match="Cannot run the encoder"):
        encode(encoder_for(folder, []), [SPORT])
    shutil.rmtree(folder)
    with pytest.raises(FileError, match="is gone"):
        encode(encoder, [SPORT])


def test_only_known_files_are_fetched(english):
    with pytest.raises(InputError, match="damaged"):
        encode(replace(english, files=("modeling.py", *english.files)), [SPORT])


def test_what_is_no_encoder_is_refused(tmp_path):
    cases = [(tmp_path, "needs token"), (tmp_path / "no", "not a folder"), ("", "not a folder"), (3, "or an object")]
    for setting, message in cases:
        with pytest.raises(TopoiError, match=message):
            encoder_for(setting, [])


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(MissingExtraError, match=r"topoi\[embeddings\]"):
        encoder_for(True, [])


@pytest.mark.parametrize("setting", [lengths, SimpleNamespace(encode=lengths)])
def test_a_users_encoder_is_neither_cached_nor_stored(setting, cache):
    encoder, reports = encoder_for(setting, []), []
    vectors = encode(encoder, ["abc", "", "abc"], progress=lambda *report: reports.append(report))
    np.testing.assert_allclose(vectors, [[0.6, 0.8], [0, 0], [0.6, 0.8]])
    assert reports == [("Encoding", 1), ("Encoding", 3)]
    assert encode(encoder, [""]).tolist() == [[0, 0]]
    assert not cache.exists()
    with pytest.raises(InputError, match=r"topoi\.load\(path, encoder="):
        encode(stored(encoder), ["abc"])
    np.testing.assert_array_equal(encode(stored(encoder).with_function(setting), ["abc"]), vectors[:1])


@pytest.mark.parametrize(
    "returned", [None, [1, 2], [[1]], [[1], [1, 2]], [[], []], [["1"], ["2"]], [[np.nan], [1]], np.ones((2, 2, 2))]
)
def test_what_a_function_returns_is_checked(returned):
    with pytest.raises(InputError, match="one row of numbers for each text"):
        encode(encoder_for(lambda texts: returned, []), ["a", "b"])


def test_a_function_must_keep_to_one_width(monkeypatch):
    monkeypatch.setattr(encoders, "BATCH", 1)
    with pytest.raises(InputError, match="of 1 numbers, and then of 2"):
        encode(encoder_for(lambda texts: np.ones((1, len(texts[0]))), []), ["a", "bb"])


def test_telemetry_is_off_before_onnx_runtime_is_imported(tmp_path):
    """A stand-in for the runtime says what it finds, so that the real one is never imported with telemetry on."""
    (tmp_path / "onnxruntime.py").write_text("import os\nprint(os.environ['ORT_DISABLE_TELEMETRY'])\nraise SystemExit")
    script = "from topoi.embeddings import networks; networks._Onnx(None)"
    result = samples.python("-c", script, env={"PYTHONPATH": str(tmp_path), "ORT_DISABLE_TELEMETRY": "0"})
    assert result.stdout == "1\n"
