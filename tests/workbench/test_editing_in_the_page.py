"""The workbench, driven in Chromium."""

import io
import runpy
import threading

import browsing
import numpy as np
import pandas as pd
import pytest
import samples
from browsing import MARKUP, fitted, number_of, saved, visit
from playwright.sync_api import expect, sync_playwright

import topoi
from topoi.workbench import first_fit
from topoi.workbench.shared_state import SharedState

pytestmark = pytest.mark.xdist_group("workbench")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield browsing.launch(playwright, "chromium")


@pytest.fixture
def folder(tmp_path):
    return browsing.write_results(tmp_path / "results")


@pytest.fixture
def server(folder):
    with browsing.serving(folder) as server:
        yield server


@pytest.fixture
def page(browser, server):
    with browsing.watched(browser, server.guard.address) as page:
        yield page


def press(page, button, message, **typed):
    for id, text in typed.items():
        page.locator(f"#{id.replace('_', '-')}").fill(text)
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("status")).to_contain_text(message)
    browsing.settled(page)


def test_every_step_is_saved_at_once_and_the_script_repeats_them(page, folder, tmp_path, monkeypatch):
    def on_disk():
        return topoi.load(folder / "model.topoi")

    sky = number_of("Sky")
    visit(page, f"topic/{sky}")
    press(page, "Rename", "Named topic", topic_name='Sky\'s\\ "end"')
    assert on_disk().topic_names_[sky] == 'Sky\'s\\ "end"'
    press(page, "Drop", "Dropped 'comet', 'moon'", drop="comets, moon")
    assert "comet" not in on_disk().vocabulary_
    press(page, "Add", "Seeded topic", seed="tariff")
    expect(page.locator("#words")).to_contain_text("tariff")
    press(page, "Split", f"Split topic {sky} into {sky}, 3.")
    expect(page.get_by_role("group", name="Words of topic 3")).to_be_visible()
    press(page, "Merge these two", "Merged topics")
    expect(page.locator("h1")).to_contain_text("Sky's")
    visit(page, "document?id=d0%232")
    page.get_by_label("Code it as").select_option(str(on_disk().topic_names_.index(MARKUP)))
    press(page, "Code", "Coded d0#2 as")
    visit(page, "documents?coded=yes")
    expect(page.locator("article h3")).to_have_text(["d0#2"])
    visit(page, "steps")
    press(page, "Refit", "with 1 new topic", more_topics="1")
    expect(page.locator("h1")).to_have_text("4 topics")
    visit(page, "steps")
    press(page, "Fit afresh", "Fitted afresh, with 3 topics", n_topics="3")
    visit(page, f"topic/{on_disk().topic_names_.index('Baking')}")
    press(page, "Set the topic aside", "aside")

    visit(page, "steps")
    expect(page.locator("#history li")).to_have_count(10)
    files = {
        label: saved(page, page.get_by_role("button", name=label))
        for label in ("Script", "Model", "Report", "Workbook")
    }
    (tmp_path / "steps.py").write_bytes(files["Script"])
    monkeypatch.chdir(tmp_path)
    runpy.run_path("steps.py")
    samples.assert_same_fit(topoi.load("repeated.topoi"), on_disk())
    assert files["Model"] == (folder / "model.topoi").read_bytes()
    assert browsing.data_of(files["Report"].decode())["fit"]["edits"] == on_disk().edits_
    assert pd.read_excel(io.BytesIO(files["Workbook"]))["text"].tolist() == browsing.TEXTS


def test_undo_and_redo_reach_the_page_and_the_disk(page, folder):
    visit(page, "topic/0")
    press(page, "Rename", "Named topic", topic_name="Mine")
    press(page, "Split", "Split topic")
    split = topoi.load(folder / "model.topoi")
    press(page, "Undo", "now: Named topic")
    expect(page.locator("h1")).to_have_text("0 · Mine")
    page.reload()
    expect(page.locator("#topic-choice option")).to_contain_text(["0 · Mine", "1 · ", "2 · "])
    press(page, "Undo", "now: Opened")
    samples.assert_same_fit(topoi.load(folder / "model.topoi"), fitted())
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    visit(page, "steps")
    page.locator("#history button").last.click()
    expect(page.get_by_role("status")).to_contain_text("now: Split")
    samples.assert_same_fit(topoi.load(folder / "model.topoi"), split)


def test_a_refit_shows_progress_and_can_be_cancelled(page, server, folder, monkeypatch):
    released = threading.Event()

    def waiting(self, corpus, batch, job):
        job.progress("Sampling", 7)
        released.wait(20)
        job.progress("Sampling", 8)

    monkeypatch.setattr(topoi.LDA, "_fit", waiting)
    monkeypatch.setattr(server.shared, "cancel", lambda: (SharedState.cancel(server.shared), released.set()))
    visit(page, "steps")
    press(page, "Refit", "Sampling, pass 7")
    press(page, "Cancel", "Cancelled")
    expect(page.locator("#history li")).to_have_count(1)
    samples.assert_same_fit(topoi.load(folder / "model.topoi"), fitted())


def test_a_tab_that_is_behind_cannot_overwrite_the_other(browser, page, server, folder):
    with browsing.watched(browser, server.guard.address + "#topic/0", expected=["409", "400"]) as behind:
        behind.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
        visit(page, "topic/0")
        press(page, "Rename", "Named topic", topic_name="First")
        press(behind, "Rename", "Another tab", topic_name="Second")
        expect(behind.locator("h1")).to_have_text("0 · First")
        assert topoi.load(folder / "model.topoi").topic_names_[0] == "First"
        press(behind, "Drop", "does not know the word 'nonesuch'", drop="nonesuch")
        press(behind, "Rename", "Named topic", topic_name="Second")
    expect(page.locator("h1")).to_have_text("0 · Second")


def test_with_no_model_it_starts_from_a_file(browser, tmp_path, table, monkeypatch):
    monkeypatch.setattr(first_fit, "MOST_BYTES", 20_000)
    (folder := tmp_path / "new").mkdir()
    with browsing.serving(folder) as server, browsing.watched(browser, server.guard.address) as page:

        def choose(name, content):
            page.get_by_label("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

        choose("large.csv", b"x" * 20_001)
        expect(page.get_by_role("status")).to_contain_text("large.csv is over")
        choose("broken.xlsx", b"x")
        expect(page.locator("main .error")).to_contain_text("broken.xlsx")
        choose("old.csv", table.read_bytes().replace(b"bread", b"br\xe9ad"))
        expect(page.locator("main")).to_contain_text("a guess")
        choose(f"../../{MARKUP}.csv", table.read_bytes())
        expect(page.locator("main")).not_to_contain_text("old.csv")  # Its counts are the same.
        expect(page.locator("dl").first).to_contain_text("60 documents, 1,200 words, 24 distinct")
        assert browsing.serious_faults(page) == []
        page.get_by_label("More stop words").fill("comet, moon")
        page.get_by_role("button", name="Clean again").click()
        expect(page.locator("dl").first).to_contain_text("22 distinct")
        page.get_by_label("More stop words").fill("comet, moon, star")
        press(page, "Find the topics", "The results are in", n_topics="3")
        expect(page.locator("h1")).to_have_text("3 topics")
    expected = topoi.LDA(3).fit(topoi.Corpus.read(table, recipe=topoi.Recipe(stop_words=["comet", "moon", "star"])))
    assert np.array_equal(topoi.load(folder / "model.topoi").topic_word_, expected.topic_word_)
    assert sorted(path.name for path in tmp_path.rglob("*.csv")) == [
        "documents.csv",
        "in.csv",
        "summary.csv",
        "topics.csv",
    ]
