import numpy as np
import pandas as pd
import pytest
import samples

import topoi
from topoi import LDA, Corpus, TopoiError, explore

TEXTS = samples.texts()
METADATA = {"subject": ["bread", "sky", "music"] * 20, "year": range(1900, 1960)}
CORPUS = Corpus.from_texts(TEXTS, [f"d{n}" for n in range(60)], METADATA)


def topic_of(model, word):
    return int(model.transform([word]).argmax())


def test_relevance_runs_from_probability_to_lift_and_word_topics_is_bayes_rule():
    model = LDA(4).fit(topoi.simulate(4, 50, 100, beta=0.5).corpus)
    joint = model.topic_word_.T * model.topic_shares_
    assert explore.word_topics(model).to_numpy() == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    for weight, scores in (1, model.topic_word_[2]), (0, model.topic_word_[2] / joint.sum(axis=1)):
        assert explore.top_words(model, 2, "relevance", weight=weight)["word"].tolist() == [
            f"w{w}" for w in np.argsort(-scores)[:10]
        ]
    exclusive = np.argmax(model.topic_word_[2] / model.topic_word_.sum(axis=0))
    assert explore.top_words(model, 2, "frex", weight=0)["word"][0] == f"w{exclusive}"


def test_words_documents_and_clusters_go_by_subject(model):
    assert set(explore.related_words(model, "Comets", 7)["word"]) == set(samples.SUBJECTS[1].split()) - {"comet"}
    for table in (
        explore.typical_documents(model, CORPUS, topic_of(model, "comet")),
        explore.similar_documents(model, CORPUS, id="d1"),
        explore.similar_documents(model, CORPUS, text="moon rockets"),
        explore.search(model, CORPUS, "galaxy"),
    ):
        assert {int(name[1:]) % 3 for name in table["id"]} == {1}
    pairs = explore.neighbours(model, TEXTS, 3)
    assert (
        len(pairs) == 180
        and ((pairs["id"] - pairs["neighbour"]) % 3 == 0).all()
        and (pairs["id"] != pairs["neighbour"]).all()
    )
    clusters = explore.clusters(model, [*TEXTS, ""], 3)["cluster"]
    assert clusters[:60].tolist() == clusters[:3].tolist() * 20 and pd.isna(clusters[60])


def test_search_finds_documents_that_use_other_words(model):
    assert explore.search(model, ["violin piano", "moon orbit", "comet moon", "bread"], "comet", 2)["id"].tolist() == [
        2,
        1,
    ]


def test_a_long_document_is_shown_by_its_telling_passage(model):
    text = ". ".join([*[TEXTS[0]] * 9, *[TEXTS[1]] * 3, *[TEXTS[0]] * 9])
    assert TEXTS[1] in explore.typical_documents(model, [text], topic_of(model, "comet"))["passage"][0]


def test_the_senses_of_a_word_come_apart():
    texts = [f"{text} scale scales" if number % 3 else text for number, text in enumerate(TEXTS)]
    corpus = Corpus.from_texts(texts, recipe=topoi.Recipe(phrases=False, strip_boilerplate=False))
    model = LDA(3, background=False).fit(corpus)  # A background would take a word that most documents have.
    table = explore.senses(model, texts, "scale", 2)
    assert set(table["topic"]) == {topic_of(model, "comet"), topic_of(model, "piano")}
    assert (
        table["share"].tolist() == pytest.approx([0.5] * 4, abs=0.02) and table["passage"].str.contains("scale").all()
    )


def test_examples_pass_over_near_copies():
    letter = " ".join(f"notice{c}{d}" for c in "abcde" for d in "abcd") + " scale"
    texts = [letter, f"{letter} forwarded", "noticeaa " * 15 + "scale", "noticecc " * 12 + "scale"]
    corpus = Corpus.from_tokens([text.split() for text in texts])
    model = LDA(1).fit(corpus)
    for table in explore.senses(model, corpus, "scale"), explore.typical_documents(model, corpus, 0):
        assert table["id"].tolist() == [corpus.ids[row] for row in (1, 2, 3)]


def test_words_line_up_with_the_original_text():
    text = "👩‍🔬 <b>Cafe\u0301s</b> in New\nYork: 天气很好 ﬁsh, www.fish.org İ super-\nvised"
    model = LDA(2).fit(Corpus.from_texts([text], recipe=topoi.Recipe(language="en", phrases=["new york"])))
    found = [text[start:stop] for start, stop in explore.annotate(model, text)[["start", "stop"]].to_numpy()]
    assert found == ["👩", "🔬", "Cafe\u0301s", "New\nYork", "天气", "很", "好", "ﬁsh", "super-\nvised"]


def test_topics_that_share_words_are_closest():
    model = LDA(3).fit([text.replace("violin", "comet").replace("piano", "moon") for text in TEXTS])
    alike = sorted([topic_of(model, "orbit"), topic_of(model, "opera")])
    first = explore.topic_hierarchy(model).iloc[0]
    assert sorted(first["left"] + first["right"]) == alike
    assert explore.topic_similarity(model).iloc[*alike] == pytest.approx(
        np.sqrt(model.topic_word_[alike].prod(axis=0)).sum()
    )
    assert explore.topic_correlation(model).to_numpy() == pytest.approx(np.corrcoef(model.doc_topic_.T))


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda m: explore.top_words(m, 3), "no topic 3"),
        (lambda m: explore.senses(m, CORPUS, "zebra"), "'zebra'"),
        (lambda m: explore.search(m, CORPUS, "the zebra"), "knows no word"),
        (lambda m: explore.similar_documents(m, CORPUS, id="x"), "no document 'x'"),
        (lambda m: explore.profiles(m, CORPUS, "author"), "'subject', 'year'"),
        (lambda m: explore.trends(m, CORPUS, "subject"), "years, numbers or dates"),
    ],
)
def test_a_bad_question_is_named(model, ask, cause):
    with pytest.raises(TopoiError, match=cause):
        ask(model)


def test_a_list_of_a_topics_rare_words_is_not_typical_of_it():
    rng = np.random.default_rng(0)
    titles = [f"title{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    lists = [" ".join(["bread", *rng.choice(titles, 200)]) for _ in range(5)]
    corpus = topoi.Corpus.from_tokens([text.split() for text in samples.texts(600) + lists])
    model = topoi.merge_topics(found := topoi.LDA(4).fit(corpus), [found.doc_topic_[[0, 600]].argmax(axis=1).tolist()])
    assert explore.typical_documents(model, corpus, int(model.doc_topic_[0].argmax()))["id"].max() < 600
