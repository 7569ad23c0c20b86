"""Browsers, a workbench on loopback, and a corpus to read. With REQUIRE_BROWSER, a missing browser is a failure."""

import base64
import json
import os
import re
import shutil
import tempfile
import threading
import zlib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
import samples
from playwright.sync_api import expect

import topoi
from topoi import Corpus, Recipe
from topoi.results import outputs
from topoi.workbench.server import Server, listen
from topoi.workbench.shared_state import SharedState

expect.set_options(timeout=20_000)

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
MARKUP = "</script><img src=x onerror=alert(1)><a href='//x'>"
OPENINGS = {
    0: f"😀 Cafe\u0301 {MARKUP} 今天天气很好",
    3: "Civil rights and tariffs in C++.",
    6: "The rights of a civil tariff in C.",
    9: "=1+1 civil\nrights",
    12: "See d7, said the tariffed baker.",
}
TEXTS = [f"{OPENINGS.get(n, '')} {text}".strip() for n, text in enumerate(samples.texts(90, length=50))]
IDS = [f"d{n}" for n in range(89)] + [MARKUP]
METADATA = {
    "year": [1790 + 2 * n for n in range(90)],
    "party": [MARKUP, "=Whig"] * 45,
    "rating": [1 + 2 * (n % 3) for n in range(90)],
    "name": [f"Speech on zebras {n}" if n == 20 else None for n in range(90)],
}
CORPUS = Corpus.from_texts(TEXTS, IDS, METADATA, Recipe(passage_words=20, min_documents=1, phrases=False))


@cache
def fitted():
    """Its topics are named for their subjects. Tests must not change it."""
    model = topoi.LDA(3).fit(CORPUS)
    columns = [model.vocabulary_.index(word) for word in ("bread", "planet", "violin")]
    return topoi.name_topics(
        model, dict(zip(model.topic_word_[:, columns].argmax(axis=0), ["Baking", "Sky", MARKUP], strict=True))
    )


def number_of(name):
    return fitted().topic_names_.index(name)


def write_results(folder, model=None, corpus=CORPUS, excerpts=True):
    outputs.write_fit(model or fitted(), corpus, folder, excerpts)
    return folder


def data_of(page):
    return json.loads(re.search(r'<script id="data"[^>]*>([^<]*)</script>', page)[1])


def unpacked(packed):
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def require(found, what):
    if not found and not os.environ.get("REQUIRE_BROWSER"):
        pytest.skip(f"{what} is not installed")
    return found


def launch(playwright, name):
    if name == "firefox":
        path = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
        downloads = tempfile.TemporaryDirectory()
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path, downloads_path=downloads.name)
        browser.downloads = downloads
        return browser
    return playwright.chromium.launch(executable_path=require(shutil.which("chromium"), "Chromium"))


@contextmanager
def serving(folder):
    """Gives the server, whose `shared` and `guard` tests may look at."""
    with listen(0) as listening:
        server = Server(SharedState(folder), listening)
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            yield server
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def watched(browser, address, expected=(), **options):
    """A page. Any outside request, error, dialog or element made from users' markup fails the test."""
    context = browser.new_context(**options)
    context.set_default_timeout(20_000)
    page, faults = context.new_page(), []
    own = address.partition("#")[0].rpartition("/")[0], "data:", "blob:"
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.on("console", lambda message: message.type != "error" or faults.append(message.text[:500]))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    try:
        page.goto(address)
        settled(page)
        yield page
        assert page.locator("img, a[href='//x']").count() == 0
    finally:
        context.close()
    unexpected = [fault for fault in faults if not any(text in fault for text in expected)]
    assert not unexpected, unexpected


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def visit(page, view):
    page.evaluate("view => { document.querySelector('main').ariaBusy = 'true'; location.hash = view; }", view)
    settled(page)


def saved(page, control):
    if downloads := getattr(page.context.browser, "downloads", None):  # Firefox does not tell Playwright of them.
        control.click()
        for _ in range(200):
            page.wait_for_timeout(100)
            files = list(Path(downloads.name).iterdir())
            if len(files) == 1 and files[0].suffix != ".part" and (content := files[0].read_bytes()):
                files[0].unlink()
                return content
        pytest.fail("Nothing was saved.")
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_bytes()


def serious_faults(page):
    """What axe-core finds."""
    require(AXE.exists(), "axe-core (npm install)")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in found if fault["impact"] in ("serious", "critical")]
