"""The report, driven in Chromium. Set REQUIRE_BROWSER to fail, not skip, where there is none."""

import json
import os
import shutil
from pathlib import Path

import metadata_samples
import numpy as np
import pytest
import samples
from playwright.sync_api import expect, sync_playwright

import topoi
from topoi import LDA, Corpus, figures
from topoi.models.naming import model_id

MARKUP = "</script><img src=x onerror=alert(1)><a href='//x'>&amp;"
TEXTS = [f"😀 Cafe\u0301 {text} {MARKUP} 天气" if n < 3 else text for n, text in enumerate(samples.texts())]
METADATA = {MARKUP: [MARKUP, "b", "c"] * 20, "year": range(1900, 1960)}
CORPUS = Corpus.from_texts(TEXTS, [f"{n}{MARKUP}" for n in range(60)], METADATA)


@pytest.fixture(scope="module")
def fitted():
    return topoi.name_topics(topoi.choose_k(CORPUS).model, {1: MARKUP})


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None and not os.environ.get("REQUIRE_BROWSER"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path or "chromium")


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Any request, error, dialog or element made from users' markup fails the test."""
    page, faults = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(tmp_path.as_uri()) or faults.append(request.url))
    page.on("console", lambda message: message.type != "error" or faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def show(model, corpus=CORPUS, **options):
        topoi.write_report(model, corpus, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    assert page.locator("img, svg a, a[href*='//x']").count() == 0
    page.close()
    assert faults == []


def test_choosing_a_topic_and_moving_the_slider(show, fitted):
    page = show(fitted)
    page.get_by_role("link", name=f"1 · {MARKUP}").press("Enter")
    expect(page.locator("#topic-title")).to_have_text(f"1 · {MARKUP}")
    expect(page.get_by_role("heading", name=f"By {MARKUP}")).to_be_visible()
    assert MARKUP[:20] in page.locator("#breakdowns").text_content()
    for key, weight in ("End", 1), ("Home", 0):
        page.locator("#relevance").press(key)
        shown = page.locator("#words").get_attribute("aria-label").split(", ")
        assert set(shown) == set(page.locator("#words .ytick").all_text_contents())
        assert set(shown[:8]) == set(topoi.explore.top_words(fitted, 1, "relevance", n=8, weight=weight)["word"])
    page.locator("#topic-choice").select_option("2")
    expect(page.locator("#topic-name")).to_have_value(fitted.topic_names_[2])


def test_searching_and_reading_a_document(show, fitted):
    page = show(fitted)
    page.get_by_role("link", name="Search").click()
    page.keyboard.type("天气")
    expect(page.locator("#found-words h3")).to_have_text(["天气"])
    page.get_by_role("link", name=f"1{MARKUP}").click()
    expect(page.locator("#document-title")).to_have_text(f"1{MARKUP}")
    assert page.locator("#document-text").text_content() == TEXTS[1].replace("&amp;", "&")
    assert page.locator("#document-text mark").all_text_contents() == [
        "😀",
        "Cafe\u0301",
        *samples.texts()[1].split(),
        "天气",
    ]


def test_names_from_the_page_reach_the_model(show, fitted, run):
    page = show(fitted)
    page.get_by_role("link", name="Topics").click()
    page.locator("#topic-name").fill("<i>Mine</i>")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#topic-table a").first).to_have_text("0 · <i>Mine</i>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save names").click()
    fitted.save("model.topoi")
    assert run("edit", "model.topoi", "--names", download.value.path()).code == 0
    assert topoi.load("model.topoi").topic_names_[:2] == ["<i>Mine</i>", MARKUP]


def rename(page, topic, name):
    page.locator("#topic-choice").select_option(str(topic))
    expect(page.locator("#topic-title")).to_contain_text(f"{topic} · ")
    page.locator("#topic-name").fill(name)


def saved_names(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save names").click()
    return json.loads(Path(download.value.path()).read_text("utf-8"))


@pytest.mark.parametrize("excerpts", [True, False])
def test_only_the_renamed_topics_are_saved(show, fitted, excerpts):
    page = show(fitted, excerpts=excerpts)
    page.get_by_role("link", name="Topics").click()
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
    expect(page.locator("#words .ytick")).to_have_count(15)
    expect(page.get_by_role("heading", name="Typical documents")).to_have_count(0)
    page.get_by_role("link", name="Search").click()
    page.keyboard.type("planet")
    expect(page.locator("#found-words h3")).to_have_text(["planet"])
    page.get_by_role("link", name="Simplex").click()
    expect(page.locator("#density .point").first).to_be_visible()
    page.evaluate("location.hash = 'document/0'")
    expect(page.locator("#overview-view")).to_be_visible()


@pytest.mark.parametrize("model", [LDA(3), topoi.CTM(3)], ids=repr)
def test_the_simplex_draws_the_density_of_the_notebook_figure(show, model):
    page = show(model.fit(CORPUS))
    page.get_by_role("link", name="Simplex").click()
    expect(page.locator("#points .point")).to_have_count(60)
    drawn = page.evaluate("document.getElementById('density').data[0].marker.color")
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
        page = Path(tmp_path / "report.html").read_text("utf-8")
        assert ("Unrepeatable" in page) == ("contains excerpts" in page) == excerpts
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
    expect(page.locator("#topic-proposal")).to_have_text(f"Named by a language model: {MARKUP}")
    page.locator("#topic-name").fill("Mine")
    expect(page.locator("#topic-proposal")).to_be_empty()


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
    page.get_by_role("link", name="Topics").click()
    page.locator("#topic-choice").select_option(str(model.topic_word_[:, model.vocabulary_.index("flour")].argmax()))
    for shown in *headings, *texts:
        expect(page.locator("#breakdowns")).to_contain_text(shown)
