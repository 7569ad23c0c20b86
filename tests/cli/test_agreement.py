"""The terminal, the page, the tables and the workbook of one fit have the same numbers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples
from browsing import data_of

import topoi

TEXTS, SUBJECTS = samples.natural_texts(n_documents=900)
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "text": [f"{text} machine learning" if row % 9 == 0 else text for row, text in enumerate(TEXTS)],
        "stars": np.where(RANDOM.random(900) < 0.1, 9, 1 + SUBJECTS % 5),
        "postcode": RANDOM.integers(10_000, 10_020, 900),
        "year": RANDOM.integers(2010, 2020, 900) + 3 * (SUBJECTS == 0),
        "shop": RANDOM.choice(["north", "south"], 900),
    }
)
FIT = ["fit", "in.csv", "--out", "o"]


@pytest.fixture(autouse=True)
def table(run):
    FRAME.to_csv("in.csv", index=False)


def page():
    return data_of(Path("o/report.html").read_text("utf-8"))


def test_every_number_that_two_results_share_is_equal(run):
    said = run(*FIT, "-k", 6, "--workbook", "--missing", "stars=9")
    assert run("apply", "o/model.topoi", "in.csv", "--out", "applied.xlsx").code == 0
    run("explore", "groups", "o/model.topoi", "in.csv", "shop", "--out", "groups.csv")
    topics, summary, documents = (pd.read_csv(f"o/{name}.csv") for name in ("topics", "summary", "documents"))
    shown = pd.DataFrame(page()["topics"])

    for workbook in "o/documents.xlsx", "applied.xlsx":
        rows, totals = pd.read_excel(workbook, sheet_name=None, engine="calamine").values()
        pd.testing.assert_frame_equal(totals, summary, check_dtype=False, atol=1e-4)
        pd.testing.assert_frame_equal(rows, documents, check_dtype=False, atol=1e-4)
    for shares in summary["share_of_words"], shown["share"], topoi.load("o/model.topoi").topic_shares_:
        assert list(shares) == pytest.approx(list(topics["share"]), abs=1e-4)
    printed = re.findall(r"^\s*\d+\s+([\d.]+)%", said.out, re.MULTILINE)
    assert list(map(float, printed)) == pytest.approx(list(100 * topics["share"]), abs=0.051)
    for column in "name", "top_words":
        assert list(topics[column]) == list(summary[column]) == list(shown[column])

    by_topic = documents.groupby("topic")
    assert list(summary["n_documents"]) == list(shown["n_rows"]) == list(by_topic.size())
    assert page()["measures"] == ["stars"] and list(summary.filter(like="mean_")) == ["mean_stars"]
    for means in shown["means"].str[0], by_topic["stars"].mean():
        assert list(means) == pytest.approx(list(summary["mean_stars"]), abs=1e-4)
    assert list(summary["trend"]) == list(shown["trend"]) and "rising" in list(summary["trend"])
    profiles = pd.read_csv("groups.csv").pivot(index="group", columns="topic", values="share")
    assert profiles.to_numpy() == pytest.approx(
        documents.filter(regex=r"^topic_\d").groupby(FRAME["shop"]).mean(), abs=1e-4
    )

    fit = page()["fit"]
    assert fit["ending"] in said.err and page()["cleaning"] in said.err
    assert f"Joined {dict(fit['settings'])['Phrases']} phrase" in said.err


def test_codes_off_the_scale_are_missing_in_every_later_step(run):
    expected = FRAME["stars"].where(FRAME["stars"] != 9)
    run(*FIT, "-k", 6, "--missing", "Stars=8,9", "--on-disk")
    assert pd.read_csv("o/documents.csv")["stars"].equals(expected)
    assert run(*FIT, "--from", "o/model.topoi").code == 0
    assert pd.read_csv("o/documents.csv")["stars"].equals(expected)
    topoi.name_topics(topoi.load("o/model.topoi"), {0: "Mine"}).save("o/model.topoi")
    for again in ["-k", 7], ["--from", "o/model.topoi", "--missing", "shop=north"]:
        assert run(*FIT, *again).code == 0 and pd.read_csv("o/documents.csv")["stars"].equals(expected)
    assert topoi.Corpus.read(FRAME.astype({"stars": float}), missing={"stars": [9]}).metadata["stars"].equals(expected)
    assert "no single column 'stairs'" in run(*FIT, "--missing", "stairs=9").err
    assert "--missing rating=6,7" in run(*FIT, "--missing", "9").err


def test_the_log_has_the_number_of_topics_that_is_fitted(run):
    FRAME.assign(label=np.where(np.arange(900) < 300, np.arange(900) % 19, np.nan)).to_csv("in.csv", index=False)
    assert re.findall(r"Chose (\d+) topics", run(*FIT, "--labels", "label").err) == ["19"]


def test_a_refit_does_not_claim_to_have_converged(run):
    run(*FIT, "-k", 6)
    run(*FIT, "--from", "o/model.topoi")
    assert page()["fit"]["ending"] == "Refitted in 24 passes, from the topics of an earlier fit."
