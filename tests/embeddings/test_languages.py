"""Embeddings across languages. A made-up vector is its subject's direction, its language's offset, and noise."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import topoi
from topoi import LDA, Corpus, Recipe
from topoi.core.estimator import with_fit
from topoi.engine.executors import Threads

OPENINGS = {"en": "this is what they would have", "de": "das ist auch nicht mit dem", "fr": "nous sommes dans une avec"}
N_DIMENSIONS = 64


def planted(sizes):
    """`sizes` is languages x subjects. Words say nothing of the subject, so only the vectors can."""
    rng = np.random.default_rng(0)
    sizes = np.array(sizes)
    names = list(OPENINGS)[: len(sizes)]
    cells = rng.permutation(np.repeat(np.arange(sizes.size), sizes.ravel()))
    languages, subjects = np.divmod(cells, sizes.shape[1])
    centres, offsets = (normalize(rng.normal(size=(n, N_DIMENSIONS))) for n in sizes.shape[::-1])
    noise = 0.7 * normalize(rng.normal(size=(len(cells), N_DIMENSIONS)))
    texts = [
        " ".join([OPENINGS[names[language]], *(f"{names[language]}{word}x" for word in rng.integers(60, size=5))])
        for language in languages
    ]
    recipe = Recipe(language=names[0], other_languages=names[1:], phrases=False)
    corpus = Corpus.from_texts(texts, recipe=recipe)
    assert corpus.metadata["language"].tolist() == [names[language] for language in languages]
    return corpus, centres[subjects] + offsets[languages] + noise, subjects


SIZES = {
    "every language has every subject": [[30, 30, 30, 30]] * 3,
    "a language has one of the subjects": [[50, 50, 50, 50], [80, 0, 0, 0]],
    "the commonest language has one of the subjects": [[160, 0, 0, 0], [30, 30, 30, 30]],
    "a language has a subject of its own": [[60, 60, 60, 0], [0, 0, 0, 80]],
    "a language has little but its own subject": [[60, 60, 60, 0], [20, 0, 0, 100]],
    "two languages are linked only by a third": [[50, 50, 0, 0], [0, 50, 50, 0], [0, 0, 50, 50]],
    "a language has few documents": [[60, 60, 60, 60], [6, 6, 6, 6]],
}


@pytest.mark.parametrize("sizes", SIZES.values(), ids=list(SIZES))
def test_topics_go_by_subject_however_the_subjects_fall_among_languages(sizes):
    corpus, vectors, subjects = planted(sizes)
    model = LDA(4, embeddings=vectors).fit(corpus)
    assert adjusted_rand_score(subjects, model.doc_topic_.argmax(axis=1)) > 0.95


def test_a_new_document_finds_a_subject_that_its_language_lacked_in_training(tmp_path):
    corpus, vectors, subjects = planted([[50, 50, 50, 50], [80, 0, 0, 10]])
    is_new = (corpus.metadata["language"] == "de").to_numpy() & (subjects == 3)
    LDA(4, embeddings=vectors[~is_new]).fit(corpus.select(~is_new)).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    topic = model.doc_topic_[subjects[~is_new] == 3].mean(axis=0).argmax()
    found = model.transform(corpus.select(is_new), embeddings=vectors[is_new]).argmax(axis=1)
    assert set(found) == {topic}


def test_a_stored_model_takes_off_the_means_that_it_holds(tmp_path):
    """Those of an earlier release are each language's plain mean."""
    corpus, vectors, _ = planted([[30, 30], [40, 0]])
    model = LDA(2, embeddings=vectors).fit(corpus)
    is_german = (corpus.metadata["language"] == "de").to_numpy()
    means = np.array([normalize(vectors)[is_german == flag].mean(axis=0) for flag in (False, True)], np.float32)
    with_fit(model, replace(model.fit_, embedder=replace(model.fit_.embedder, means=means))).save(tmp_path / "m")
    loaded = topoi.load(tmp_path / "m")
    found = loaded.fit_.embedder.of(loaded.corpus_of(corpus, embeddings=vectors), Threads(1))
    assert found == pytest.approx(normalize(normalize(vectors) - means[is_german.astype(int)]), abs=1e-5)
