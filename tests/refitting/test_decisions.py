"""Names, dropped words, seeds and set-aside topics hold through every later step."""

import re
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pytest
import samples
from browsing import data_of
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score

import topoi
from topoi import CTM, LDA, LSA, NMF, PLSA, STM, Corpus, DynamicTopics, MixtureOfUnigrams, TopoiError, explore

TEXTS, SUBJECTS = samples.natural_texts(n_documents=600)
FRAME = pd.DataFrame({"text": TEXTS, "year": 2000 + np.arange(600) // 150, "side": ["a"] * 300 + ["b"] * 300})
KINDS = [
    LDA(6),
    LDA(6, method="variational"),
    LDA(6, method="online"),
    PLSA(6),
    CTM(6),
    NMF(6),
    MixtureOfUnigrams(6),
    STM(6, "~ year", "side"),
    DynamicTopics(6, time="year"),
]
# A surname that leads its topic, alone and in a phrase.
WARDS = [
    f"{text} {['Surgeon Okafor', 'Okafor', 'Okafors'][n // 3 % 3]}, {text[: text.index(' ')]}. Okafor, Okafor!"
    if n % 3 == 0
    else text
    for n, text in enumerate(samples.texts(240, 8))
]


def topics_of(model):
    return model.doc_topic_.argmax(axis=1)


def topic_of(model, subject):
    return int(np.bincount(topics_of(model)[subject == SUBJECTS]).argmax())


def real(name):
    return pd.DataFrame(corpora.records(name))


@pytest.fixture(scope="module")
def without_surname():
    model = LDA(3).fit(
        Corpus.from_texts(WARDS, recipe=topoi.Recipe(strip_boilerplate=False, phrases=["surgeon okafor"]))
    )
    assert "surgeon okafor" in model.vocabulary_ and "Okafor" in str(model.topic_names_)
    return topoi.drop_words(model, WARDS, ["Okafor"])


@pytest.mark.parametrize(
    "step",
    [
        lambda model: model,
        lambda model: topoi.refit(model, WARDS),
        lambda model: topoi.refit(model, Corpus.from_texts(WARDS)),
        lambda model: topoi.refit(model, [re.findall(r"\w+", text.lower()) for text in WARDS if "Okafors" not in text]),
        lambda model: topoi.fit_afresh(model, WARDS, 4),
    ],
    ids=["at once", "raw text", "corpus", "words", "afresh"],
)
def test_a_dropped_word_stays_out_of_words_phrases_names_and_the_report(without_surname, step, tmp_path):
    model = step(without_surname)
    topoi.write_report(model, WARDS, tmp_path / "report.html", excerpts=False)
    assert "okafor" not in f"{model.vocabulary_} {model.topic_names_} {(tmp_path / 'report.html').read_text()}".lower()
    assert "surgeon" in model.vocabulary_


def test_a_dropped_word_is_part_of_the_recipe_and_is_not_new(without_surname):
    assert without_surname.recipe_.tokenize("Surgeon Okafor's bread") == ["surgeon", "bread"]
    assert explore.what_is_new(without_surname, WARDS).fits


def test_learning_in_parts_keeps_the_work():
    for kind in LDA(3, method="online"), topoi.Unigram():
        model = topoi.code_documents(topoi.name_topics(kind.fit(WARDS), {0: "Mine"}), {1: 0})
        model.partial_fit(WARDS[::-1])
        assert model.documents().query("is_coded")[["id", "name"]].values.tolist() == [[238, "Mine"]]
    words = [text.split() for text in samples.texts()]
    model = topoi.drop_words(LDA(3, method="online").fit(words), words, ["comet"])
    assert "comet" not in model.partial_fit(words).vocabulary_


@pytest.mark.parametrize("n_topics", [3, 5, 9])
@pytest.mark.parametrize("kind", KINDS, ids=repr)
def test_another_number_of_topics_starts_from_those_that_hold_work(kind, n_topics):
    model = clone(kind).fit(FRAME)
    named, aside, coded = (topic_of(model, subject) for subject in range(3))
    model = topoi.code_documents(topoi.set_aside(topoi.name_topics(model, {named: "Mine"}), [aside]), {0: coded})
    fresh = topoi.fit_afresh(model, FRAME, n_topics)
    assert fresh.n_topics_ == n_topics
    assert fresh.topic_names_[topic_of(fresh, 0)] == "Mine"
    assert fresh.topics()["flags"][topic_of(fresh, 1)] == "set aside"
    assert fresh.documents()["topic"][0] == topic_of(fresh, 2)
    assert named >= n_topics or fresh.topic_names_[named] == "Mine"


def test_too_few_topics_for_the_work_are_refused_before_any_is_done():
    model = topoi.name_topics(LDA(6).fit(TEXTS), dict(enumerate("ABCDEF")))
    with pytest.raises(TopoiError, match=r"6 topics hold your work.*'A'.*merge"):
        topoi.fit_afresh(model, TEXTS, 5, progress=lambda *_: pytest.fail("The fit began."))


def test_lsa_keeps_the_work_on_its_axes():
    model = topoi.code_documents(topoi.name_topics(LSA(6).fit(TEXTS), {2: "Mine"}), {7: "Mine"})
    assert topoi.fit_afresh(model, TEXTS[::-1], 4).documents().query("is_coded")["name"].to_dict() == {592: "Mine"}
    with pytest.raises(TopoiError, match="'Mine'"):
        topoi.fit_afresh(model, TEXTS, 2)


def test_a_seed_word_holds_for_documents_that_come_later():
    model = LDA(5).fit(TEXTS[:300])
    shared = np.unique(SUBJECTS[:300][topics_of(model) == 0])[0]
    seeded = topoi.add_seed_words(model, TEXTS[:300], 4, [f"w{20 + 60 * shared + rank}" for rank in range(4)])
    for later in topoi.refit(seeded, TEXTS, 0), topoi.fit_afresh(seeded, TEXTS, 7):
        assert topic_of(later, shared) == 4


def test_the_parts_of_a_topic_set_aside_stay_aside_until_one_is_brought_back():
    model = topoi.split_topic(topoi.set_aside(LDA(5).fit(TEXTS), [0]), TEXTS, 0)
    assert model.topics()["flags"][[0, 5]].tolist() == ["set aside"] * 2
    back = topoi.bring_back(model, [5])
    assert (back.documents()["topic"] == 5).sum() == 100 and back.edits_[-1] == "Brought topic 5 back."


@pytest.mark.parametrize("kind", KINDS, ids=repr)
def test_a_topic_with_no_evidence_keeps_its_words(kind):
    model = clone(kind).fit(FRAME)
    sport = topic_of(model, 0)
    before = set(model.topics()["top_words"][sport].split(", "))
    for _ in range(3):
        model = topoi.refit(model, FRAME[SUBJECTS != 0])
        assert len(before & set(model.topics()["top_words"][sport].split(", "))) >= 8
        assert np.mean(topics_of(model) == sport) < 0.01 and model.topic_shares_[sport] < 0.03
    assert np.mean(model.transform(FRAME[SUBJECTS == 0]).argmax(axis=1) == sport) > 0.95
    assert model.transform(FRAME[SUBJECTS != 0]) == pytest.approx(model.doc_topic_)


def test_a_label_that_is_new_in_a_refit_gets_a_topic():
    codes = np.where(np.arange(600) < 30, np.array(["A", "B", "", "", "", ""])[SUBJECTS], "")
    model = LDA(5, labels="code").fit(FRAME.assign(code=codes)[SUBJECTS != 2])
    later = FRAME.assign(code=np.where((np.arange(600) < 30) & (SUBJECTS == 2), "C", codes))
    refitted = topoi.refit(model, later)
    assert refitted.topic_names_ == [*model.topic_names_, "C"]
    assert np.mean(refitted.documents(TEXTS)["name"][SUBJECTS == 2] == "C") > 0.95


def test_a_new_label_joins_the_topic_that_a_person_gave_its_name():
    codes = np.where(np.arange(600) < 30, np.array(["A", "", "", "", "", ""])[SUBJECTS], "")
    model = LDA(6, labels="code").fit(FRAME.assign(code=codes))
    model = topoi.name_topics(model, {topic_of(model, 2): "C"})
    assert topoi.refit(model, FRAME.assign(code=["C", *codes[1:]])).documents()["name"][0] == "C"


def test_a_coded_row_of_stop_words_keeps_its_code():
    frame = pd.DataFrame({"text": [*samples.texts(), "It is."], "code": ["Food", "Sky", "Music"] + [""] * 57 + ["Sky"]})
    model = LDA(labels="code").fit(frame)
    assert model.documents()["name"][60] == "Sky" == topoi.refit(model, frame).documents(frame[60:])["name"][60]


def test_names_set_through_the_list_are_a_persons(model):
    model = topoi.name_topics(model, {})
    model.topic_names_[1] = "Mine"
    model.topic_names_ = [*model.topic_names_[:2], "Too"]
    assert topoi.merge_topics(model, [[0, 1, 2]]).topic_names_ in (["Mine + Too"], ["Too + Mine"])


def test_a_name_is_a_persons_even_if_it_was_suggested_too(model):
    kept = topoi.name_topics(model, {0: model.topic_names_[0]})
    assert topoi.name_topics(kept, lambda _: "Other").topic_names_[0] == model.topic_names_[0]


def test_a_split_never_makes_a_topic_without_documents():
    counts, _, _ = samples.planted(n_topics=3, alpha=20, length=30)
    model = PLSA(3, alpha=5).fit(counts)
    with pytest.raises(TopoiError, match=r"next to no documents|too few different"):
        topoi.split_topic(model, counts, 0, 6)


def test_the_command_line_keeps_a_dropped_word_out(run):
    Path("wards.txt").write_text("\n".join(WARDS))
    fit = ["fit", "wards.txt", "--out", "o", "--no-excerpts"]
    assert run(*fit, "-k", 3, "--keep-boilerplate").code == 0
    assert run("edit", "o/model.topoi", "wards.txt", "--drop-word", "okafor").code == 0
    assert "okafor" not in run("apply", "o/model.topoi", "wards.txt").err.lower()
    for again in ["--from", "o/model.topoi"], ["-k", 4, "--keep-boilerplate"]:
        assert run(*fit, *again).code == 0
        assert "okafor" not in (Path("o/report.html").read_text("utf-8") + Path("o/topics.csv").read_text()).lower()
        assert data_of(Path("o/report.html").read_text("utf-8"))["fit"]["edits"][0] == "Dropped …, and refitted."


@pytest.mark.parametrize(
    "options", [[], ["-k", 6], ["-k", 8], ["-k", 4, "--seed", 1], ["--model", "nmf"], ["-k", "auto"], ["--consensus"]]
)
def test_fitting_the_same_documents_into_the_same_folder_keeps_the_work(run, options):
    FRAME.to_csv("in.csv", index=False)
    assert run("fit", "in.csv", "-k", 6, "--out", "o").code == 0
    model = topoi.load("o/model.topoi")
    model = topoi.set_aside(topoi.name_topics(model, {topic_of(model, 0): "Mine"}), [topic_of(model, 1)])
    topoi.code_documents(model, {2: "Mine"}).save("o/model.topoi")
    FRAME[::-1].to_csv("in.csv", index=False)
    result = run("fit", "in.csv", "--out", "o", *options)
    assert result.code == 0, result.err
    rows = pd.read_csv("o/documents.csv")[::-1].reset_index()
    assert rows.query("is_coded")[["text", "name"]].values.tolist() == [[TEXTS[2], "Mine"]]
    assert np.mean(rows["name"][SUBJECTS == 0] == "Mine") > 0.5 and rows["topic"][SUBJECTS == 1].isna().mean() > 0.5


def test_a_folder_whose_work_needs_more_topics_is_left_as_it_is(run, table):
    run("fit", table, "-k", 3, "--out", "o")
    topoi.name_topics(topoi.load("o/model.topoi"), dict(enumerate("ABC"))).save("o/model.topoi")
    assert "3 topics hold your work" in run("fit", table, "-k", 2, "--out", "o").err
    assert topoi.load("o/model.topoi").topic_names_ == list("ABC")


@samples.needs_data
@pytest.mark.parametrize("n_topics", [13, 15])
def test_named_topics_of_real_reviews_keep_their_documents_among_more(n_topics):
    corpus = Corpus.from_texts(real("reviews")["text"])
    model = topoi.name_topics(LDA(12).fit(corpus), {topic: f"Name {topic}" for topic in range(12)})
    fresh = topoi.fit_afresh(model, corpus, n_topics)
    assert fresh.topic_names_[:12] == model.topic_names_
    moves = pd.crosstab(topics_of(model), topics_of(fresh)).to_numpy()
    assert moves.shape == (12, n_topics) and moves[:, :12].argmax(axis=0).tolist() == list(range(12))


@samples.needs_data
def test_sport_stays_sport_through_a_month_without_it():
    news = real("agnews")
    model = LDA(4).fit(news["text"][:4000])
    is_sport = (news["label"].astype(str) == "2").to_numpy()
    sport = np.bincount(topics_of(model)[is_sport[:4000]]).argmax()
    later = model = topoi.name_topics(model, {sport: "Sport"})
    matches, others = (news["text"][4000:][rows].tolist() for rows in (is_sport[4000:], ~is_sport[4000:]))
    for _ in range(3):
        later = topoi.refit(later, others)
    assert topoi.align(model, later)["similarity"][sport] > 0.99
    assert np.mean(later.documents()["name"] == "Sport") <= np.mean(model.documents(others)["name"] == "Sport") + 0.01
    assert np.mean(later.documents(matches)["name"] == "Sport") > 0.8


@samples.needs_data
def test_the_parts_of_a_split_keep_their_documents_when_a_word_is_dropped():
    corpus = Corpus.from_texts(real("reviews")["text"])
    model = LDA(10).fit(corpus)
    for topic in range(3):
        split = topoi.split_topic(model, corpus, topic)
        dropped = topoi.drop_words(split, corpus, ["alexa"])
        assert np.mean(topics_of(dropped)[topics_of(split) == 10] == 10) > 0.75


@samples.needs_data
def test_refits_of_unchanged_documents_do_not_wear_the_topics_down():
    titles = real("short")
    corpus = Corpus.from_texts(titles["text"])
    first = model = LDA(20).fit(corpus)
    for _ in range(8):
        model = topoi.refit(model, corpus)
    before, after = (normalized_mutual_info_score(titles["label"], topics_of(fit)) for fit in (first, model))
    assert after > before - 0.015


@samples.needs_data
@pytest.mark.parametrize("kind", [LDA(3), CTM(3), STM(3, "~ treatment"), STM(3, "~ treatment + s(pid_rep)")], ids=repr)
def test_each_part_of_a_split_of_real_answers_has_documents(kind):
    corpus = Corpus.read(real("gadarian"), "text")
    split = topoi.split_topic(kind.fit(corpus), corpus, 0)
    assert split.documents()["topic"].value_counts().reindex([0, 3]).min() >= 10


def all_named(model):
    return topoi.name_topics(model, {topic: f"Mine {topic}" for topic in range(model.n_topics_)})


@samples.needs_data
@pytest.mark.parametrize("between", ["a few more", "another subject"])
def test_named_topics_are_still_there_when_their_documents_return(between):
    articles = real("ap")["text"].tolist()
    first = articles[:600]
    others = articles[600:612] if between == "a few more" else real("nhs")["text"][:1500].tolist()
    model = all_named(LDA(6).fit(first))
    away = topoi.refit(model, others, new_topics=0)
    back = topoi.refit(away, first)
    assert back.n_topics_ == 6
    assert np.mean(topics_of(back) == topics_of(model)) > 0.8


@samples.needs_data
def test_a_pilot_that_is_fitted_afresh_on_everything_learns_the_new_words():
    articles = real("ap")["text"][:900].tolist()
    whole = topoi.fit_afresh(all_named(LDA(4).fit(articles[:100])), articles, 6)
    assert explore.what_is_new(whole, articles).fits
    again = topoi.refit(whole, articles)
    assert again.n_topics_ == 6 and np.mean(topics_of(again) == topics_of(whole)) > 0.85


def test_a_name_that_two_topics_have_does_not_choose_one(model):
    twins = topoi.name_topics(model, {0: "Same", 1: "Same"})
    with pytest.raises(TopoiError, match="Topics 0 and 1 are both named 'Same'"):
        topoi.set_aside(twins, ["Same"])


def test_a_dropped_word_is_not_called_misspelt(without_surname):
    with pytest.raises(TopoiError, match="You dropped the word 'Okafor'"):
        topoi.add_seed_words(without_surname, WARDS, 0, ["Okafor"])


@pytest.mark.parametrize("cleaning", [["--no-stems"], ["--language", "none"]])
def test_every_form_of_a_dropped_word_stays_out_under_other_cleaning(run, cleaning):
    Path("wards.txt").write_text("\n".join(text.replace("Okafor!", "Okafor's!") for text in WARDS))
    fit = ["fit", "wards.txt", "--out", "o", "--no-excerpts", "--keep-boilerplate"]
    run(*fit, "-k", 3)
    run("edit", "o/model.topoi", "wards.txt", "--drop-word", "Okafors")
    assert run(*fit, *cleaning).code == 0
    assert "okafor" not in str(topoi.load("o/model.topoi").vocabulary_)


def test_a_word_can_be_dropped_while_it_is_still_too_rare_to_be_known():
    texts = [f"{TEXTS[0]} Szymanski", *TEXTS[1:]]
    model = topoi.drop_words(LDA(6).fit(texts), texts, ["Szymanski"])
    assert "szymanski" not in topoi.refit(model, [f"{text} Szymanski" for text in TEXTS[:99]] + TEXTS).vocabulary_
    with pytest.raises(TopoiError, match="does not know the word 'Simanski'"):
        topoi.drop_words(model, texts, ["Simanski"])


def test_a_fit_that_goes_on_from_work_keeps_the_codebook_and_the_stop_words(run):
    Path("wards.txt").write_text("\n".join(WARDS))
    Path("stop.txt").write_text("Okafor")
    Path("codebook.txt").write_text(f"Seeded: {WARDS[1].split()[0]}")
    fit = ["fit", "wards.txt", "--out", "o", "--keep-boilerplate"]
    run(*fit, "-k", 3, "--stop-words", "stop.txt", "--seed-words", "codebook.txt")
    model = topoi.load("o/model.topoi")
    topoi.name_topics(model, {(model.topic_names_.index("Seeded") + 1) % 3: "Mine"}).save("o/model.topoi")
    assert run(*fit, "-k", 4).code == 0
    again = topoi.load("o/model.topoi")
    assert {"Seeded", "Mine"} <= set(again.topic_names_) and again.seed_words == model.seed_words
    assert "okafor" not in again.vocabulary_


def test_a_subset_fitted_into_the_same_folder_starts_from_the_work(run):
    FRAME.to_csv("in.csv", index=False)
    run("fit", "in.csv", "-k", 6, "--out", "o")
    all_named(topoi.load("o/model.topoi")).save("o/model.topoi")
    FRAME[:200].to_csv("in.csv", index=False)
    assert "Going on from your work" in run("fit", "in.csv", "--out", "o").err
    assert topoi.load("o/model.topoi").topic_names_ == [f"Mine {topic}" for topic in range(6)]


def test_a_code_does_not_go_to_a_topic_that_cannot_take_its_name(run):
    FRAME.assign(label=np.where((SUBJECTS == 0) & (np.arange(600) < 200), "Label", "")).to_csv("in.csv", index=False)
    run("fit", "in.csv", "-k", 6, "--out", "o")
    model = topoi.load("o/model.topoi")
    topoi.code_documents(topoi.name_topics(model, {topic_of(model, 0): "Mine"}), {599: "Mine"}).save("o/model.topoi")
    result = run("fit", "in.csv", "-k", 6, "--labels", "label", "--out", "o")
    assert "the name 'Mine', 1 code" in result.err and not topoi.load("o/model.topoi").fit_.codes


def test_a_refit_of_praise_can_take_back_the_words_of_an_absent_topic():
    texts = [f"{text} great" if row % 2 else text for row, text in enumerate(samples.texts())]
    model = LDA(3).fit(texts)
    assert "comet" in topoi.refit(model, [text for row, text in enumerate(texts) if row % 3 != 1], 0).vocabulary_
