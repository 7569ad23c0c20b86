"""A report without excerpts is safe to pass on."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import samples
from browsing import data_of, unpacked

import topoi
from topoi import LDA, Corpus, Recipe
from topoi.core import topic_names
from topoi.core.decisions.notes import Name
from topoi.core.estimator import with_fit
from topoi.core.fit import Fit
from topoi.report import page_contents
from topoi.results import outputs

MARKER = "zqxjkv"
SECRET_NUMBER = 7351937


def split(text, secret):
    return text.split()


def planted(n_documents, recipe=None):
    """The marker fills four texts, so that it may lead a topic, and is in every id and value."""
    texts = samples.texts(n_documents, length=40)
    for number in 0, 3, 6, 9:
        texts[number] = f"{MARKER.title()} bread {MARKER.upper()} flour. " * (150 + number) + texts[number]
    texts[1] += f" once{MARKER}"
    metadata = {
        "patient": [f"{MARKER}-{number % 3}" for number in range(n_documents)],
        f"{MARKER}_ward": [SECRET_NUMBER + number % 2 for number in range(n_documents)],
        "admitted": pd.to_datetime(["1871-03-04", "1871-03-05"] * (n_documents // 2)),
    }
    return Corpus.from_texts(texts, [f"{MARKER}{number}" for number in range(n_documents)], metadata, recipe)


def suggesting_marker(model):
    """With the marker in a suggested name, whether or not the fit gave it a topic."""
    name = Name(f"{MARKER.title()} bread", "suggested")
    return with_fit(model, topic_names.renamed(model.fit_, {0: name}))


@pytest.fixture
def page(tmp_path):
    def page(model, documents, excerpts=False):
        topoi.write_report(model, documents, tmp_path / "report.html", excerpts=excerpts)
        return (tmp_path / "report.html").read_text("utf-8")

    return page


def found_in(page, secrets=(MARKER, str(SECRET_NUMBER), "1871-03")):
    """In the bytes of the page, or in what it holds compressed."""
    data = data_of(page)
    packed = filter(None, [data["catalogue"], *(block["packed"] for block in data["documents"])])
    held = page + str(list(map(unpacked, packed)))
    return [secret for secret in secrets if secret in held.lower()]


@pytest.mark.parametrize("passage_words", [None, 20])
@pytest.mark.parametrize("n_documents", [18, 600])
def test_a_marker_in_text_ids_and_metadata_is_in_no_byte(page, n_documents, passage_words):
    corpus = planted(n_documents, Recipe(passage_words=passage_words, strip_boilerplate=False, phrases=False))
    model = suggesting_marker(LDA(4, random_state=0).fit(corpus))
    assert len(found_in(page(model, corpus, excerpts=True))) == 3
    safe = page(model, corpus)
    assert found_in(safe) == []
    data = data_of(safe)
    assert data["documents"] == [] and data["catalogue"] is None
    assert "planet" in data["vocabulary"]["words"]
    assert all(len(topic["top_words"].split(", ")) == 10 for topic in data["topics"])


@pytest.mark.parametrize("model", [topoi.LSA(3), topoi.NMF(3), topoi.CTM(3), topoi.Unigram()], ids=repr)
def test_no_model_gives_it_away(page, model):
    corpus = planted(30)
    assert found_in(page(model.set_params(random_state=0).fit(corpus), corpus)) == []


def test_merged_topics_and_other_documents_do_not_give_it_away(page):
    corpus = planted(30)
    model = topoi.merge_topics(LDA(4, random_state=0).fit(corpus), [[0, 1]])
    assert found_in(page(model, corpus)) == []
    assert found_in(page(model, samples.texts(seed=1))) == []


def test_the_words_in_settings_are_left_out(page):
    recipe = Recipe(
        stop_words=[f"stop{MARKER}"],
        keep_words=[f"keep{MARKER}"],
        replacements={f"old{MARKER}": f"new{MARKER}"},
        tokenizer=partial(split, secret=MARKER),
    )
    corpus = planted(30, recipe)
    model = LDA(3, seed_words={"Baking": ["bread", f"once{MARKER}"]}, random_state=0).fit(corpus)
    safe = page(model, corpus)
    assert found_in(safe) == []
    assert "n_topics=3" in safe and "Baking" in safe


def test_the_cleaning_summary_names_no_word(page):
    texts = [f"{MARKER} apple", f"{MARKER} pear", f"{MARKER} plum", "cherry"]
    corpus = Corpus.from_texts(texts, recipe=Recipe(max_share=0.5))
    assert MARKER in str(corpus.cleaning)
    assert found_in(page(LDA(2, random_state=0).fit(corpus), corpus)) == []


def test_copies_of_a_document_count_once(page):
    texts = samples.texts() + [f"{MARKER} bread oven"] * 8
    corpus = Corpus.from_texts(texts, recipe=Recipe(strip_boilerplate=False))
    assert MARKER in corpus.vocabulary
    assert found_in(page(LDA(3, random_state=0).fit(corpus), corpus)) == []


def test_a_rare_form_of_a_common_stem_is_left_out(page):
    texts = [f"{text} {MARKER}a" if number < 9 else text for number, text in enumerate(samples.texts())]
    texts[20] += f" {MARKER}aing" * 30
    corpus = Corpus.from_texts(texts, recipe=Recipe(language="en"))
    assert [word for word in corpus.vocabulary if MARKER in word] == [f"{MARKER}aing"]
    assert found_in(page(LDA(3, random_state=0).fit(corpus), corpus), [f"{MARKER}aing"]) == []


def test_a_word_is_shown_from_five_documents_on(page):
    counts = np.column_stack([np.arange(1, 9), np.arange(8) < 5, np.arange(8) < 4])
    corpus = Corpus.from_counts(counts, ["all", "five", f"four / {MARKER}"])
    safe = page(LDA(2, random_state=0).fit(corpus), corpus)
    assert set(data_of(safe)["vocabulary"]["words"]) == {"all", "five"}
    assert found_in(safe) == []


def test_the_commands_write_the_same_safe_page(run, tmp_path):
    corpus = planted(30)
    corpus.metadata.assign(id=corpus.ids, text=corpus.texts).to_csv("notes.csv", index=False)
    assert run("fit", "notes.csv", "-k", "3", "--seed", "0", "--out", "out", "--no-excerpts").code == 0
    assert run("report", "out/model.topoi", "notes.csv", "--out", "again.html", "--no-excerpts").code == 0
    for name in "out/report.html", "again.html":
        assert found_in((tmp_path / name).read_text("utf-8")) == []


def test_no_column_or_encoder_is_named(page, monkeypatch):
    monkeypatch.setattr("topoi.core.embedder.Embedder.learned", lambda *_, **__: (None, None))
    frame = pd.DataFrame({"text": samples.texts(), MARKER: ["Food", "Sky"] + [""] * 58})
    model = LDA(3, labels=MARKER, embeddings=f"encoders/{MARKER}").fit(frame)
    assert found_in(safe := page(model, frame)) == [] and "method='gibbs'" in safe


def test_a_field_that_the_page_gains_is_left_out_until_it_is_listed(page, model, monkeypatch):
    topics = page_contents._topics
    monkeypatch.setattr(page_contents, "_topics", lambda *given: [own | {"later": MARKER} for own in topics(*given)])
    assert found_in(page(model, samples.texts())) == []


def test_renaming_in_place_does_not_bring_a_rare_word_into_the_page(run, tmp_path):
    corpus = planted(30, Recipe(strip_boilerplate=False, phrases=False))
    model = topoi.name_topics(LDA(1).fit(corpus), {0: "All"})
    model = suggesting_marker(topoi.split_topic(model, corpus, 0, 4))
    outputs.write_fit(model, corpus, tmp_path / "o", excerpts=False)
    (tmp_path / "names").write_text("1 = Mine")
    assert run("edit", "o/model.topoi", "--names", "names").code == 0
    assert found_in(safe := (tmp_path / "o/report.html").read_text("utf-8")) == [] and '"name":"All: ' in safe


@pytest.mark.parametrize("topics", [[0], [0, 1]])
def test_a_themes_name_is_shown_as_a_topics_would_be(run, tmp_path, topics, monkeypatch):
    names_of = Fit.theme_names.func

    def with_marker(fit):
        """A theme of several topics may be named by any phrase of theirs."""
        is_suggested = [not name and len(fit.grouping.topics_in(n)) > 1 for n, name in enumerate(fit.grouping.names)]
        return [f"{MARKER} flour" if own else name for own, name in zip(is_suggested, names_of(fit), strict=True)]

    monkeypatch.setattr(Fit, "theme_names", property(with_marker))
    corpus = planted(30, Recipe(strip_boilerplate=False, phrases=False))
    model = topoi.group_topics(suggesting_marker(LDA(4).fit(corpus)), {"Mine": topics, "As typed": [2, 3]})
    outputs.write_fit(model, corpus, tmp_path / "o", excerpts=False)
    assert run("edit", "o/model.topoi", "--name-theme", "Mine=").code == 0
    model = topoi.load("o/model.topoi")
    assert MARKER in str(model.fit_.theme_names).lower()
    outputs.write_fit(model, corpus, tmp_path / "again", excerpts=False)
    safe = (tmp_path / "o/report.html").read_text("utf-8")
    assert found_in(safe) == [] and safe == (tmp_path / "again/report.html").read_text("utf-8")
    themes = data_of(safe)["themes"]
    assert "As typed" in [theme["name"] for theme in themes] and not any(theme["means"] for theme in themes)


@pytest.mark.parametrize("n_themes", [1, 3])
def test_a_language_models_name_does_not_reach_the_page_through_a_theme(page, model, n_themes):
    quoted = {topic: Name(f"Oven{' moon' * topic} violin", "language model", author="it") for topic in range(3)}
    named = topoi.group_topics(with_fit(model, topic_names.renamed(model.fit_, quoted)), n_themes)
    assert found_in(page(named, samples.texts()), [name.text.lower() for name in quoted.values()]) == []
