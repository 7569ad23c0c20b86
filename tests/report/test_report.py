"""What only the report has: names kept by the browser, a size, and a form without documents."""

import csv
import io
import json
from contextlib import ExitStack

import browsing
import metadata_samples
import numpy as np
import pytest
import samples
from browsing import data_of, saved, unpacked, visit
from playwright.sync_api import expect, sync_playwright

import topoi
from topoi import LDA, Corpus, figures
from topoi.core.topic_names import model_id
from topoi.report import embedded_documents
from topoi.report.page import render

pytestmark = pytest.mark.xdist_group("report")

MARKUP = "</script><img src=x onerror=alert(1)><a href='//x'>&amp;"
TEXTS = [f"😀 Cafe\u0301 {text} {MARKUP} 天气" if n < 3 else text for n, text in enumerate(samples.texts())]
METADATA = {MARKUP: [MARKUP, "b", "c"] * 20, "year": range(1900, 1960)}
CORPUS = Corpus.from_texts(TEXTS, [f"{n}{MARKUP}" for n in range(60)], METADATA)


@pytest.fixture(scope="module")
def fitted():
    return topoi.name_topics(topoi.choose_k(CORPUS).model, {1: MARKUP})


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return browsing.launch(playwright, "chromium")


@pytest.fixture
def show(browser, tmp_path):
    with ExitStack() as pages:

        def show(model, corpus=CORPUS, browser=browser, **options):
            topoi.write_report(model, corpus, tmp_path / "report.html", **options)
            return pages.enter_context(browsing.watched(browser, (tmp_path / "report.html").as_uri()))

        yield show


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_names_survive_a_reload_unless_the_file_has_later_ones(playwright, show, fitted, tmp_path, name):
    page = show(fitted, browser=browsing.launch(playwright, name))
    visit(page, "topic/0")
    rename(page, 0, "Mine")
    rename(page, 2, "Earlier")
    topoi.write_report(topoi.name_topics(fitted, {2: "Later"}), CORPUS, tmp_path / "report.html")
    page.reload()
    expect(page.locator("#topic-choice option")).to_have_text(["0 · Mine", f"1 · {MARKUP}", "2 · Later"])
    assert saved_names(page)["names"] == {"0": "Mine"}


def test_past_its_size_a_report_holds_a_sample_and_says_so(show, fitted, monkeypatch):
    corpus = Corpus.from_texts(samples.texts(3000, seed=1))
    whole = data_of(render(fitted, corpus, True).decode())
    assert [text for block in whole["documents"] for text in unpacked(block["packed"])["texts"]] == corpus.texts
    assert "all 3,000 documents" in whole["holds"]
    monkeypatch.setattr(embedded_documents, "MOST_BYTES", 60_000)
    data = data_of(render(fitted, corpus, True).decode())
    ids = unpacked(data["catalogue"])["ids"]
    assert 30_000 < len(data["catalogue"]) + sum(len(block["packed"]) for block in data["documents"]) < 60_000
    assert [ids[row] for row in data["topics"][0]["typical"]] == list(map(str, whole["topics"][0]["typical"]))
    page = show(fitted, corpus)
    expect(page.locator("footer")).to_contain_text(f"a random sample of {len(ids)} of the 3,000 documents")
    visit(page, f"document?id={ids[-1]}")
    expect(page.locator("#text")).to_have_text(corpus.texts[int(ids[-1])])


def test_charts_say_what_they_leave_out_and_which_way_is_better(fitted):
    corpus = Corpus.from_texts(TEXTS, metadata={"author": np.arange(60) % 15})
    data = data_of(render(fitted, corpus, True).decode())
    assert data["topics"][0]["charts"][0]["title"] == "By author: the top 12 of 15"
    falling = {chart["measure"]: "Lower is better" in chart["note"] for chart in data["fit"]["choice_charts"]}
    assert falling == {"modularity": False, "perplexity": True, "npmi": False, "stability": False}
    assert sorted(data["fit"]["charts"][-1]["series"][0]["values"]) == pytest.approx(sorted(fitted.alpha_), rel=1e-3)


def test_names_from_the_page_reach_the_model(show, fitted, run):
    page = show(fitted)
    page.get_by_role("link", name="Topics", exact=True).click()
    page.locator("#topic-name").fill("<i>Mine</i>")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("tbody a").first).to_have_text("0 · <i>Mine</i>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save names").click()
    fitted.save("model.topoi")
    assert run("edit", "model.topoi", "--names", download.value.path()).code == 0
    assert topoi.load("model.topoi").topic_names_[:2] == ["<i>Mine</i>", MARKUP]


def rename(page, topic, name):
    page.locator("#topic-choice").select_option(str(topic))
    expect(page.locator("h1")).to_contain_text(f"{topic} · ")
    page.locator("#topic-name").fill(name)


def saved_names(page):
    return json.loads(saved(page, page.get_by_role("button", name="Save names")))


@pytest.mark.parametrize("excerpts", [True, False])
def test_only_the_renamed_topics_are_saved(show, fitted, excerpts):
    page = show(fitted, excerpts=excerpts)
    page.get_by_role("link", name="Topics", exact=True).click()
    rename(page, 0, " ")
    rename(page, 1, "A slip")
    rename(page, 1, MARKUP)
    rename(page, 2, "Space")
    assert saved_names(page) == {"model": model_id(fitted), "names": {"2": "Space"}}
    rename(page, 0, "Music")
    assert saved_names(page)["names"] == {"0": "Music", "2": "Space"}
    # The model may have the saved name by now, so going back is a change too.
    rename(page, 2, fitted.topic_names_[2])
    assert saved_names(page)["names"] == {"0": "Music", "2": fitted.topic_names_[2]}


def test_a_page_without_excerpts_still_has_topics_and_words(show, fitted):
    page = show(fitted, excerpts=False)
    page.get_by_role("link", name=f"1 · {MARKUP}").click()
    expect(page.locator("#words rect.solid")).to_have_count(15)
    expect(page.get_by_role("heading", name="Typical documents")).to_have_count(0)
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("planets")
    expect(page.locator("#found-words h3")).to_have_text(["planet"])
    page.get_by_role("link", name="Simplex").click()
    expect(page.get_by_role("group", name="The prior")).to_be_visible()
    visit(page, "document?id=0")
    expect(page.locator("h1")).to_have_text("3 topics")


@pytest.mark.parametrize("model", [LDA(3), topoi.CTM(3)], ids=repr)
def test_the_simplex_draws_the_density_of_the_notebook_figure(show, model):
    page = show(model.fit(CORPUS))
    page.get_by_role("link", name="Simplex").click()
    expect(page.locator(".point")).to_have_count(60)
    page.get_by_label("Save The prior").click()
    rows = list(csv.reader(io.StringIO(saved(page, page.get_by_role("button", name="Data")).decode())))
    drawn = [float(row[3]) for row in rows[1:]]
    assert drawn == pytest.approx(figures.prior(model, [0, 1, 2]).data[0].marker.color, rel=0.01, abs=0.02)


@pytest.mark.parametrize("model", [topoi.Unigram(), topoi.LSA(3), LDA(40, max_iter=5, tol=None)], ids=repr)
@pytest.mark.parametrize("excerpts", [True, False])
def test_every_view_opens_for_odd_models_and_bare_counts(show, model, excerpts):
    corpus = Corpus.from_counts(np.eye(4, 5))
    page = show(model.fit(corpus), corpus, excerpts=excerpts)
    for link in page.locator("nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")


def test_a_report_can_leave_the_text_out_and_a_model_never_has_it(fitted, tmp_path):
    texts = [f"Unrepeatable {text}" for text in TEXTS]
    for excerpts in True, False:
        topoi.write_report(fitted, texts, tmp_path / "report.html", excerpts=excerpts)
        page = (tmp_path / "report.html").read_text("utf-8")
        held = page + str([unpacked(block["packed"]) for block in data_of(page)["documents"]])
        assert ("Unrepeatable" in held) == ("contains the text" in page) == excerpts
    fitted.save(tmp_path / "model.topoi")
    assert TEXTS[5].encode() not in (tmp_path / "model.topoi").read_bytes()


def test_figures_and_displays_for_notebooks(fitted):
    assert len(figures.topic_map(fitted).data[0].x) == 3
    assert figures.words(fitted, 0, "probability").data[0].y[0] == fitted.topics()["top_words"][0].split(",")[0]
    assert len(figures.trend(fitted, CORPUS, 0, "year").data[-1].x) == 12
    assert len(figures.groups(fitted, CORPUS, 0, MARKUP).data[0].y) == 3
    assert list(figures.convergence(fitted).data[0].y) == fitted.trace_.tolist()
    assert figures.choice(fitted).layout.shapes[0].x0 == 3
    assert len(figures.simplex(fitted, CORPUS, [0, 1, 2]).data[0].a) == 60
    for shown in fitted._repr_mimebundle_()["text/html"], CORPUS._repr_html_():
        assert "<table" in shown and "<img" not in shown


def test_a_language_models_name_is_marked_until_a_person_changes_it(show, fitted):
    page = show(topoi.name_topics(fitted, lambda _: json.dumps({"name": "Theirs", "sentence": MARKUP})))
    page.get_by_role("link", name="0 · Theirs").press("Enter")
    expect(page.locator("#proposal")).to_have_text(f"Named by a language model: {MARKUP}")
    page.locator("#topic-name").fill("Mine")
    expect(page.locator("#proposal")).to_be_empty()


@pytest.mark.parametrize(
    ("fit", "headings", "texts"),
    [
        (metadata_samples.structural, ["Effects", "Smooth trend", "Words by party"], ["party[right]", "scone", "<img"]),
        (metadata_samples.dynamic, ["Words over time"], ["hearth", "toaster"]),
    ],
)
def test_a_topic_shows_what_its_model_knows_of_the_metadata(show, fit, headings, texts):
    model = fit()
    page = show(model, metadata_samples.CORPUS)
    page.get_by_role("link", name="Topics", exact=True).click()
    page.locator("#topic-choice").select_option(str(model.topic_word_[:, model.vocabulary_.index("flour")].argmax()))
    for shown in *headings, *texts:
        expect(page.locator("main")).to_contain_text(shown)
