"""Embeddings in a model. Most tests use an encoder that knows which made-up words mean the same."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import topoi
from topoi import LDA, Corpus, Recipe, TopoiError, explore
from topoi.clustering.nearest_neighbours import neighbour_graph
from topoi.engine import executors
from topoi.engine.executors import Threads

RNG = np.random.default_rng(0)
SUBJECTS = np.arange(480) % 4
# Each subject has three dialects, which have no word in common.
DIALECTS = np.arange(480) // 4 % 3
TEXTS = [" ".join(f"s{s}d{d}w{w}" for w in RNG.integers(9, size=6)) for s, d in zip(SUBJECTS, DIALECTS, strict=True)]
CORPUS = Corpus.from_texts(TEXTS, recipe=Recipe(language="none", phrases=False))


def encode(texts):
    vectors = np.zeros((len(texts), 15))
    for row, text in zip(vectors, texts, strict=True):
        for word in text.split():
            row[int(word[1])] += 1
            row[6 + int(word[-1])] += 0.5
    return vectors


@pytest.fixture(scope="module")
def model():
    return LDA(4, embeddings=encode).fit(CORPUS)


def test_embeddings_join_what_words_keep_apart(model):
    plain = LDA(4).fit(CORPUS)
    scores = [adjusted_rand_score(SUBJECTS, fitted.doc_topic_.argmax(axis=1)) for fitted in (model, plain)]
    assert scores[0] == 1 and scores[1] < 0.7


def test_neighbours_with_embeddings_are_those_of_all_pairs():
    words = 0.6 * normalize(sparse.random(300, 30, 0.3, "csr", np.float32, random_state=0))
    dense = 0.8 * normalize(np.random.default_rng(0).normal(size=(300, 5))).astype(np.float32)
    cosines = (words @ words.T).toarray() + dense @ dense.T - 2 * np.eye(300)
    nearest = np.argsort(np.argsort(-cosines), axis=1) < 4
    graph = neighbour_graph(words, 4, Threads(1), dense).toarray()
    assert np.array_equal(graph > 0, nearest | nearest.T | np.eye(300, dtype=bool))


def test_threads_batches_and_saving_change_nothing(model, monkeypatch, tmp_path):
    monkeypatch.setattr(executors, "LEAST_WORK", 1)
    for n_jobs in 1, 2:
        assert np.array_equal(LDA(4, embeddings=encode, n_jobs=n_jobs).fit(CORPUS).doc_topic_, model.doc_topic_)
    model.save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m", encoder=encode)
    assert np.array_equal(np.vstack([loaded.transform([text]) for text in TEXTS[:9]]), model.doc_topic_[:9])
    with pytest.raises(TopoiError, match="encoder"):
        topoi.load(tmp_path / "m").transform(TEXTS)


def test_an_array_serves_the_training_documents_and_words_serve_new_ones(model, tmp_path):
    LDA(4, embeddings=encode(TEXTS)).fit(CORPUS).save(tmp_path / "m")
    given = topoi.load(tmp_path / "m")
    assert given.transform(CORPUS) == pytest.approx(model.doc_topic_, abs=1e-3)
    assert np.array_equal(given.transform(TEXTS[:40]).argmax(axis=1), model.doc_topic_[:40].argmax(axis=1))
    with pytest.raises(TopoiError, match="a row for each"):
        LDA(4, embeddings=np.ones((3, 2))).fit(CORPUS)


def test_search_topics_and_novelty_see_meaning_in_unknown_words(model):
    assert set(SUBJECTS[explore.search(model, CORPUS, "s2d7w1 s2d7w3")["id"]]) == {2}
    table = model.documents([TEXTS[2].replace("d0", "d7"), TEXTS[2].replace("s2", "s5")])
    assert table["topic"][0] == model.doc_topic_[2].argmax() and table["novelty"][0] <= table["novelty"][1]
    assert table["novelty"][1] > 0.99


def test_a_codebook_may_describe_its_topics_and_edits_still_work():
    codebook = {f"Subject {n}": " ".join(f"s{n}d9w{word}" for word in range(9)) for n in range(2)}
    model = LDA(3, seed_words=codebook, embeddings=encode).fit(CORPUS)
    assert model.documents()["name"][SUBJECTS < 2].tolist() == list(codebook) * 120
    refitted = topoi.refit(topoi.split_topic(model, CORPUS, 0), CORPUS)
    assert adjusted_rand_score(SUBJECTS, refitted.doc_topic_.argmax(axis=1)) == 1


def test_the_english_encoder_works_from_the_command_line(run, table):
    pytest.importorskip("onnxruntime")
    assert run("fit", table, "--embeddings", "-k", 3).code == 0
    loaded = topoi.load("topoi-out/model.topoi")
    topics = loaded.documents(["a guitar solo", "an asteroid near Saturn", "fresh croissants"])["topic"]
    assert topics.tolist() == loaded.documents()["topic"][[2, 1, 0]].tolist()
