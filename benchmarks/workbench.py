"""The page in Chromium, on 20 Newsgroups and on 200,000 pieces of it: python benchmarks/workbench.py"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import corpora
import pandas as pd
from playwright.sync_api import sync_playwright

N_PIECES = 200_000
VIEWS = {
    "filter": ["topic={}", "topic={}&how=partly&in.split=train", "sort=novelty&novelty=0.{}", "sort=longest&page={}"],
    "search": ["q=the&page={}", "q=games&topic={}", 'q="hard drive" {}', "q=comput* {}", "q=c%2B%2B {}"],
}
SHOW = """async (view) => {
  const [main, begun] = [document.querySelector("main"), performance.now()];
  main.ariaBusy = "true";
  location.hash = view;
  do await new Promise(requestAnimationFrame); while (main.ariaBusy === "true");
  return performance.now() - begun;
}"""
PAN = """async () => {
  const [map, begun] = [document.querySelector("#map"), performance.now()];
  for (let frame = 0; frame < 120; frame++) {
    map.dispatchEvent(new KeyboardEvent("keydown", { key: frame % 2 ? "ArrowLeft" : "ArrowRight" }));
    await new Promise(requestAnimationFrame);
  }
  return 120_000 / (performance.now() - begun);
}"""


def topoi(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "topoi", *map(str, arguments)], stderr=subprocess.DEVNULL, **options)


def fit(table, folder):
    table.to_csv(folder.with_suffix(".csv"), index=False)
    topoi("fit", folder.with_suffix(".csv"), "-k", 20, "--out", folder, stdout=subprocess.DEVNULL).wait()
    return folder


@contextmanager
def serving(folder):
    begun = time.perf_counter()
    with topoi("open", folder, "--no-browser", stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip()
        print(f"{folder.name}: the workbench first starts in {time.perf_counter() - begun:.1f} s")
        try:
            yield address
        finally:
            server.kill()


def opening(page, address):
    page.goto("about:blank")
    begun = time.perf_counter()
    page.goto(address)
    page.locator("#map .label").first.wait_for()
    return time.perf_counter() - begun


def reading(page, address):
    print(f"  opens in {median(opening(page, address) for _ in range(3)):.2f} s")
    for kind, views in VIEWS.items():
        for view in views:
            times = [page.evaluate(SHOW, f"documents?{view.format(number)}") for number in (1, 2, 3)]
            print(f"  {kind} {view}: first {times[0]:.0f} ms, median {median(times):.0f} ms")
    page.evaluate(SHOW, "map")
    print(f"  the map moves at {page.evaluate(PAN):.0f} frames a second")


def splitting(page, topic):
    page.evaluate(SHOW, f"topic/{topic}")
    begun = time.perf_counter()
    page.get_by_role("button", name="Split").click()
    page.get_by_role("group", name=f"Words of topic {topic}", exact=True).wait_for()
    return time.perf_counter() - begun


def main():
    posts = pd.DataFrame(corpora.records("20ng"))[["text", "label", "split"]]
    words = posts["text"].str.split()
    pieces = words.map(lambda own: [" ".join(own[start : start + 25]) for start in range(0, len(own), 25)])
    short = posts.assign(text=pieces).explode("text").dropna().head(N_PIECES)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for table in posts, short:
            folder = fit(table, Path(scratch, f"{len(table)}"))
            report = folder / "report.html"
            print(f"{folder.name}: a report of {report.stat().st_size / 1e6:.1f} MB")
            reading(page, report.as_uri())
            with serving(folder) as address:
                reading(page, address)
                print(f"  a split is on screen in {median(splitting(page, topic) for topic in (0, 1, 2)):.2f} s")
                page.goto("about:blank")


if __name__ == "__main__":
    main()
