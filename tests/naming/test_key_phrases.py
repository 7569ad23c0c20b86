"""The names that topics get from text, with no language model."""

import json
import re

import numpy as np
import pytest
import samples

import topoi
from topoi.core import topic_names
from topoi.naming import key_phrases

SUBJECTS = {
    "exchange rate": "euro dollar pound yen franc peso",
    "NASA launch": "orbit rocket moon comet probe lander",
    "violin concert": "piano choir tempo opera melody rhythm",
}
RECIPE = topoi.Recipe(phrases=False, strip_boilerplate=False)


def texts():
    rng = np.random.default_rng(0)
    return [
        " ".join([*rng.choice(words.split(), 1), phrase, *rng.choice(words.split(), 1)])
        for _ in range(40)
        for phrase, words in SUBJECTS.items()
    ]


@pytest.fixture(scope="module")
def corpus():
    return topoi.Corpus.from_texts(texts(), recipe=RECIPE)


def test_topics_are_named_by_their_phrases_with_the_texts_capitals(corpus):
    model = topoi.NMF(3).fit(corpus)
    assert sorted(model.topic_names_) == ["Exchange rate", "NASA launch", "Violin concert"]
    assert topic_names.given_names(model) == {}


def test_a_sample_gives_the_same_names_from_the_disk(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(key_phrases, "MOST_TOKENS", 400)
    (tmp_path / "in.txt").write_text("\n".join(texts()))
    stored = topoi.Corpus.read(tmp_path / "in.txt", recipe=RECIPE, store=tmp_path / "store", n_jobs=1)
    names = topoi.NMF(3).fit(stored).topic_names_
    assert names == topoi.NMF(3).fit(corpus).topic_names_ and "Exchange rate" in names


def test_equal_topics_get_different_names(corpus):
    topics = np.full((200, len(corpus.vocabulary)), 1 / len(corpus.vocabulary))
    names = key_phrases.names(topics, np.full(200, 1 / 200), corpus._ordered, corpus.texts, [])
    assert len(set(names)) == 200
    assert names[0] not in key_phrases.names(topics, np.full(200, 1 / 200), corpus._ordered, corpus.texts, names[:1])


def test_counts_are_named_by_three_words(corpus):
    model = topoi.NMF(3).fit(topoi.Corpus.from_counts(corpus.counts, corpus.vocabulary))
    assert [name.count(" / ") for name in model.topic_names_] == [2, 2, 2]


def test_a_rare_word_in_the_name_of_a_part_is_not_passed_on(tmp_path):
    documents = samples.texts()
    for row in 0, 3, 6:
        documents[row] += " zqxjkv bread" * (20 + row)
    corpus = topoi.Corpus.from_texts(documents, recipe=RECIPE)
    model = topoi.NMF(3).fit(corpus)
    topic = int(model.documents()["topic"][0])
    split = topoi.split_topic(topoi.name_topics(model, {topic: "Mine"}), corpus, topic)
    assert "zqxjkv" in " ".join(split.topic_names_).lower()
    topoi.write_report(split, corpus, tmp_path / "r.html", excerpts=False)
    page = (tmp_path / "r.html").read_text("utf-8")
    shown = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])["topics"]
    assert "zqxjkv" not in page.lower()
    assert [one["name"] for one in shown if " / " not in one["name"]] == [
        name for name in split.topic_names_ if "zqxjkv" not in name.lower()
    ]
