"""The names that topics and themes get from text, with no language model."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import samples

import topoi
from topoi.core import topic_names
from topoi.core.estimator import with_fit
from topoi.naming import spelling, text_sample

RECIPE = topoi.Recipe(phrases=False, strip_boilerplate=False, max_share=1)
SETUP = "It was easy to set up.", "manual cable screws pairing router password"
RATES = "What is the exchange rate?", "euro dollar pound yen franc peso"
UNION = "On the State of the Union.", "senate veto budget tariff treaty militia"
SPACE = "It was a NASA launch.", "orbit rocket moon comet probe lander"


def texts(*subjects, n=40):
    """Each has its subject's sentence, and three of its words in clauses of their own."""
    random = np.random.default_rng(0)
    return [
        f"{sentence} Then {'; '.join(random.choice(words.split(), 3))}."
        for _ in range(n)
        for sentence, words in subjects
    ]


def fitted(documents, n_topics, recipe=RECIPE, **settings):
    corpus = topoi.Corpus.from_texts(documents, recipe=recipe)
    return topoi.NMF(n_topics, **settings).fit(corpus)


def phrases_of(model):
    return " | ".join(phrase.text for note in model.fit_.notes for phrase in note.phrases).casefold()


@pytest.fixture(scope="module")
def corpus():
    return topoi.Corpus.from_texts(texts(SETUP, RATES, UNION, SPACE), recipe=RECIPE)


@pytest.fixture(scope="module")
def model(corpus):
    return topoi.NMF(4).fit(corpus)


NAMES = ["Easy to set up", "Exchange rate", "NASA launch", "State of the Union"]


def test_a_name_is_a_phrase_with_its_small_words_and_capitals(model):
    assert sorted(model.topic_names_) == sorted(NAMES)
    assert topic_names.given_names(model) == {}


def test_a_phrase_ends_in_a_small_word_only_if_clauses_do():
    radio = "I listen to the {}.", "jazz blues opera news radio podcasts"
    documents = [text.format(text.split()[-1][:-1]) for text in texts(radio, RATES)]
    phrases = phrases_of(fitted(documents, 2)).split(" | ")
    assert "listen" in phrases and not {"listen to", "listen to the"} & set(phrases)


@pytest.mark.parametrize("conventions", [["negation"], []])
@pytest.mark.parametrize(
    ("language", "sentence", "name"),
    [
        ("en", "The remote doesn’t work.", "Remote doesn't work"),
        ("en", "Could not fault.", "Could not fault"),
        ("de", "Der Drucker funktioniert nicht.", "Drucker funktioniert nicht"),
    ],
)
def test_a_name_keeps_its_negation_even_if_the_model_ignores_it(conventions, language, sentence, name):
    recipe = replace(RECIPE, language=language, conventions=conventions)
    assert name in fitted(texts((sentence, SETUP[1]), RATES), 2, recipe).topic_names_


@pytest.mark.parametrize("conventions", [["negation"], []])
def test_a_word_that_its_topic_negates_as_often_is_not_affirmed_in_the_name(conventions):
    documents = texts(("Works fine.", SETUP[1]), ("Does not work.", SETUP[1]), n=30)
    (name,) = fitted(documents, 1, replace(RECIPE, conventions=conventions)).topic_names_
    assert "not work" in name and "works" not in name.lower()


def test_a_word_that_few_negate_is_not_negated_in_the_name():
    documents = texts(("Accepted.", SETUP[1]), ("Accepted; abroad.", SETUP[1]), ("Not accepted; sadly.", SETUP[1]))
    assert "not" not in fitted(documents, 1, replace(RECIPE, conventions=[])).topic_names_[0].lower()


def test_a_phrase_that_few_documents_have_is_not_the_name():
    documents = texts(("The battery; it drains.", SETUP[1]), n=200)
    documents += texts(("The battery drains; sadly.", SETUP[1]), n=8)
    model = fitted(documents, 1)
    assert "battery drains" in phrases_of(model) and "battery drains" not in model.topic_names_[0].lower()


def test_words_in_no_order_make_next_to_no_phrases():
    phrases = phrases_of(fitted(samples.texts(n_documents=600), 3)).split(" | ")
    assert sum(" " in phrase for phrase in phrases) <= 3  # Of 84 pairs, a few are uneven by chance.


@pytest.mark.parametrize(
    ("tokens", "written", "expected"),
    [
        (["prise", "de", "eau"], ["La prise de l’eau"], "prise de l'eau"),
        (["president", "budget"], ["the President's budget"], "President's budget"),
        (["top", "up"], ["a top-up", "Top-up failed", "my TOP-UP", "the top-up"], "top-up"),
        (["gas", "prices"], ["HIGH GAS PRICES"], "gas prices"),
        (["房地产", "市场"], ["中国房地产市场很大"], "房地产市场"),
        (["art", "show"], ["the smart shows"], None),
        (["write", "today"], ["write ann@example.org today"], None),
    ],
)
def test_a_phrase_is_spelled_as_it_is_written(tokens, written, expected):
    assert spelling.as_written(tokens, written) == expected


def test_chinese_is_named_without_spaces():
    words = ["股票", "基金", "银行", "利率", "债券", "汇率"], ["足球", "篮球", "教练", "球迷", "冠军", "裁判"]
    random = np.random.default_rng(0)
    documents = [
        f"{sentence}。{'，'.join(random.choice(own, 3))}。"
        for _ in range(40)
        for sentence, own in zip(["市场的风险", "比赛的结果"], words, strict=True)
    ]
    assert set(fitted(documents, 2, replace(RECIPE, language="zh")).topic_names_) == {"市场的风险", "比赛的结果"}


def test_a_phrase_needs_five_different_documents():
    def has_phrase(documents, **settings):
        return "ann has gout" in phrases_of(fitted([*documents, *texts(RATES)], 2, replace(RECIPE, **settings)))

    five = [f"Ann has gout. And {word}." for word in SETUP[1].split()[:5]]
    assert has_phrase(five, min_documents=1)
    assert not has_phrase(five[:4] * 20, min_documents=1)
    assert not has_phrase([" ".join(texts(("Ann has gout.", SETUP[1])))], min_documents=1, passage_words=10)


@pytest.mark.parametrize("secret", ["[name redacted]", "XXXX", "ann@example.org", "07700 900123", "Acme"])
def test_no_phrase_has_or_bridges_what_was_removed(secret):
    recipe = replace(RECIPE, stop_words=["acme"])
    model = fitted(texts((f"Phoned {secret} yesterday.", SETUP[1]), RATES), 2, recipe)
    said = f"{phrases_of(model)} {model.topic_names_}".casefold()
    assert "phoned" in said and not re.search("redacted|xxx|example|077|acme|phoned yesterday", said)


def test_a_dropped_word_leaves_the_names_and_the_stored_phrases(model, corpus):
    dropped = topoi.drop_words(topoi.name_topics(model, {"NASA launch": "Space"}), corpus, ["union", "nasa"])
    assert not re.search("union|nasa", f"{phrases_of(dropped)} {dropped.topic_names_}".casefold())
    assert {"Space", "Easy to set up", "Exchange rate"} < set(dropped.topic_names_)


def test_a_refit_renews_only_suggested_names(model):
    asked = topoi.name_topics(model, {"Exchange rate": "Mine"})
    later = texts(("It was hard to set up.", SETUP[1]), ("A poor exchange.", RATES[1]), UNION, SPACE)
    renewed = topoi.refit(asked, later, 0)
    assert sorted(renewed.topic_names_) == ["Hard to set up", "Mine", "NASA launch", "State of the Union"]
    proposed = topoi.name_topics(asked, lambda prompt: "Proposed")
    assert topoi.refit(proposed, later, 0).topic_names_ == proposed.topic_names_


def test_a_topic_that_later_documents_lack_keeps_its_name(model):
    assert topoi.refit(model, texts(SETUP, RATES, UNION), 0).topic_names_ == model.topic_names_


def test_a_merged_topic_is_named_for_all_its_parts_and_a_split_undoes_that(model, corpus, tmp_path):
    model.save(tmp_path / "m.topoi")
    merged = topoi.merge_topics(topoi.load(tmp_path / "m.topoi"), [["Exchange rate", "NASA launch"]])
    assert set(merged.topic_names_[0].lower().split(", ")) == {"exchange rate", "nasa launch"}
    shuffled = topoi.Corpus.from_texts(corpus.texts[::-1], corpus.ids[::-1], recipe=RECIPE)
    assert sorted(topoi.split_topic(merged, shuffled, 0).topic_names_) == sorted(NAMES)


def test_a_theme_is_named_for_its_topics_in_use(model):
    numbers = [model.topic_names_.index(name) for name in NAMES]
    grouped = topoi.group_topics(topoi.group_topics(model, 4), {0: numbers[:3], 1: numbers[3:]})
    three, one = sorted(grouped.themes()["name"], key=lambda name: "," not in name)
    assert set(three.lower().split(", ")) == set(map(str.lower, NAMES[:3])) and one == NAMES[3]
    assert "nasa" not in str(topoi.set_aside(grouped, ["NASA launch"]).themes()["name"].tolist()).lower()


def test_a_theme_is_named_by_what_its_topics_share():
    cards = [(f"My card; {what}.", own[1]) for what, own in [("lost", SETUP), ("expired", RATES), ("frozen", UNION)]]
    model = fitted(texts(*cards, SPACE), 4)
    others = [topic for topic, name in enumerate(model.topic_names_) if name != "NASA launch"]
    grouped = topoi.group_topics(topoi.group_topics(model, 4), {0: others, 1: ["NASA launch"]})
    assert any(name.startswith("Card") for name in grouped.themes()["name"])


def test_themes_differ_even_if_a_person_gave_their_topics_one_name(model):
    assert topoi.name_topics(model, {0: "Same", 1: "Same"}).themes()["name"].tolist()[:2] == ["Same", "Same (2)"]


def test_a_model_with_no_stored_phrases_names_by_words(model):
    notes = [replace(note, phrases=[]) for note in model.fit_.notes]
    older = with_fit(model, replace(model.fit_, notes=notes))
    pair = ["Exchange rate", "NASA launch"]
    assert topoi.merge_topics(older, [pair]).topic_names_[0] in pair
    themes = topoi.group_topics(older, {0: pair}).themes()
    items = set(themes["name"][0].lower().split(", "))
    assert items & {"exchange", "rate", *RATES[1].split()} and items & {"nasa", "launch", *SPACE[1].split()}


def test_equal_topics_get_names_that_differ_in_more_than_form(model):
    topic = model.topic_names_.index("Exchange rate")
    names = model.fit_.name_chooser.names([[topic]] * 200, ["rates exchanged"])
    assert len(set(names)) == 200 and "Exchange rate" not in names


def test_an_encoder_chooses_among_the_phrases():
    documents = texts(("An amber lamp; a brass clock.", SETUP[1]), RATES)

    def name_by_encoder_of(word):
        def encode(batch):
            return [[word in text, "exchange" in text, 0.1] for text in batch]

        corpus = topoi.Corpus.from_texts(documents, recipe=RECIPE)
        return topoi.LDA(2, embeddings=encode).fit(corpus).topic_names_

    assert "Amber lamp" in name_by_encoder_of("lamp") and "Brass clock" in name_by_encoder_of("clock")


def test_a_bounded_sample_gives_the_same_names_from_the_disk(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(text_sample, "FEWEST_ROWS", 1)
    monkeypatch.setattr(text_sample, "ROWS_FOR_TOPIC", 15)
    (tmp_path / "in.txt").write_text("\n".join(corpus.texts))
    stored = topoi.Corpus.read(tmp_path / "in.txt", recipe=RECIPE, store=tmp_path / "store", n_jobs=1)
    model = topoi.NMF(4).fit(stored)
    assert sorted(model.topic_names_) == sorted(NAMES)
    assert len(text_sample.TextSample.of(stored, np.arange(160), model.doc_topic_, [0, 1, 2, 3]).texts) == 60


def test_long_texts_give_windows_from_all_through_them(monkeypatch):
    monkeypatch.setattr(text_sample, "FEWEST_WORDS", 1)
    monkeypatch.setattr(text_sample, "WORDS_FOR_TOPIC", 600)
    corpus = topoi.Corpus.from_texts(["alpha " * 3000 + "omega " * 3000, "short text"], recipe=RECIPE)
    short, long = sorted(text_sample.TextSample.of(corpus, np.arange(2), np.ones((2, 1)), [0]).texts, key=len)
    assert short == "short text" and set(long.split()) == {"alpha", "omega", ";"} and len(long.split()) < 650


def test_counts_are_named_by_three_words_at_both_levels(corpus):
    model = topoi.NMF(4).fit(topoi.Corpus.from_counts(corpus.counts, corpus.vocabulary))
    names = [*topoi.merge_topics(model, [[0, 1]]).topic_names_, *topoi.group_topics(model, 2).themes()["name"]]
    assert [name.count(" / ") for name in names] == [2] * 5


def shown_names(model, corpus, path):
    topoi.write_report(model, corpus, path, excerpts=False)
    data = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1])
    return [topic["name"] for topic in data["topics"]]


def test_a_report_with_no_excerpts_shows_phrases_with_their_small_words(model, corpus, tmp_path):
    assert shown_names(model, corpus, tmp_path / "r.html") == model.topic_names_


def test_a_rare_word_in_a_name_is_not_passed_on(tmp_path):
    documents = [*texts(RATES, UNION), *(f"Zqxjkv; {word}." for word in ("aardvark", "aardwolf", "abacus"))]
    corpus = topoi.Corpus.from_texts([*documents, *documents[-3:] * 20], recipe=replace(RECIPE, min_documents=1))
    model = topoi.NMF(3).fit(corpus)
    assert "Zqxjkv" in " ".join(model.topic_names_)
    assert {"Exchange rate", "State of the Union"} < set(shown_names(model, corpus, tmp_path / "r.html"))
    assert "zqxjkv" not in (tmp_path / "r.html").read_text("utf-8").lower()
