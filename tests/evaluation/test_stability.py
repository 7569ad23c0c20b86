"""Stability tells subjects from noise."""

import corpora
import numpy as np
import pytest
import samples
from scipy import sparse

import topoi
from topoi import LDA, Corpus

TEXTS, SUBJECTS = samples.natural_texts(n_documents=600)


def shuffled(corpus):
    counts = corpus.counts
    words = np.random.default_rng(0).permutation(np.repeat(counts.indices, counts.data))
    rows = np.repeat(np.arange(len(corpus)), corpus.lengths)
    return Corpus.from_counts(sparse.csr_matrix((np.ones(len(words), int), (rows, words)), counts.shape))


def test_topics_of_shuffled_words_are_flagged_unstable_and_unlike_each_other():
    corpus = Corpus.from_texts(TEXTS)
    noise = shuffled(corpus)
    real, empty = LDA(6).fit(corpus), LDA(3).fit(noise)
    assert set(real.topics()["flags"]) == {""} and topoi.stability(real, corpus, 2).topics["stability"].min() == 1
    assert empty.topics()["flags"].str.contains("like chance|unused").all()
    assert topoi.stability(empty, noise, 2).topics["stability"].mean() < 0.4
    assert topoi.align(empty, LDA(3).fit(shuffled(noise)))["similarity"].max() < 0.5
    assert "like chance" in topoi.merge_topics(empty, [[0, 1]]).topics()["flags"][0]


def test_each_run_leaves_out_whole_documents_with_their_copies(monkeypatch):
    corpus = Corpus.from_texts(TEXTS[:200] * 2)
    model = LDA(6).fit(corpus)
    fitted = []
    fit = LDA.fit
    monkeypatch.setattr(LDA, "fit", lambda self, part, **how: fitted.append(set(part.ids)) or fit(self, part, **how))
    topoi.stability(model, corpus, 2)
    assert fitted[0] != fitted[1] and all(280 < len(ids) < 360 for ids in fitted)
    assert all((id + 200) % 400 in ids for ids in fitted for id in ids)


def test_given_vectors_go_with_their_documents_into_each_run():
    vectors = np.eye(6)[SUBJECTS] + np.random.default_rng(0).normal(0, 0.1, (600, 6))
    assert topoi.stability(LDA(6, embeddings=vectors).fit(TEXTS), TEXTS, 1).topics["stability"].min() == 1


@samples.needs_data
@pytest.mark.parametrize(("name", "n_topics", "least", "most"), [("reviews", 4, 0, 0.4), ("agnews", 4, 0.8, 1)])
def test_shuffled_reviews_are_unstable_and_the_sections_of_the_news_stable(name, n_topics, least, most):
    texts = [record["text"] for record in corpora.records(name)]
    if name == "reviews":
        words = iter(np.random.default_rng(0).permutation(" ".join(texts).split()))
        texts = [" ".join(next(words) for _ in text.split()) for text in texts]
    corpus = Corpus.from_texts(texts)
    assert least <= topoi.stability(LDA(n_topics).fit(corpus), corpus, 3).topics["stability"].mean() <= most


def test_even_a_run_on_three_documents_leaves_one_out(monkeypatch):
    corpus = Corpus.from_tokens([["red", "green"] * 5, ["cat", "dog"] * 5, ["oak", "elm"] * 5])
    model = LDA(3).fit(corpus)
    sizes = []
    fit = LDA.fit
    monkeypatch.setattr(LDA, "fit", lambda self, part, **how: sizes.append(len(part)) or fit(self, part, **how))
    assert "use fewer topics or more documents" in topoi.stability(model, corpus).verdict
    assert sizes == [2] * 5
