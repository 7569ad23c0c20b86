"""An analysis that goes on past the first fit."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import samples

import topoi


@pytest.fixture
def fitted(run):
    rows = {"review": samples.texts(90), "price": 1234567.891, "note": "=1+1", "=sum": 1}
    pd.DataFrame(rows).to_csv("in.csv", index=False)
    assert run("fit", "in.csv", "-k", 2, "--out", "out", "--workbook").code == 0
    return Path("out/model.topoi")


def test_a_fit_writes_the_users_rows_and_a_summary(fitted):
    rows = pd.read_csv("out/documents.csv")
    assert rows["review"].tolist() == samples.texts(90) and set(rows["price"]) == {1234567.891}
    assert set(rows["note"]) == {"'=1+1"} and "'=sum" in rows and rows["name"].notna().all()
    assert pd.read_csv("out/summary.csv")["n_documents"].tolist() == [60, 30]
    book = openpyxl.load_workbook("out/documents.xlsx")
    assert book.sheetnames == ["Documents", "Topics"]
    assert {cell.data_type for cell in book["Documents"][2] if cell.value == "=1+1"} == {"s"}


def test_without_excerpts_none_of_that_is_written(run, fitted):
    assert run("fit", "in.csv", "-k", 2, "--out", "out", "--no-excerpts").code == 0
    assert run("edit", fitted, "in.csv", "--split", 0).code == 0
    assert not {"summary.csv", "documents.xlsx"} & {path.name for path in Path("out").iterdir()}
    assert not any(b"1234567." in path.read_bytes() for path in Path("out").iterdir())
    assert "1234567" not in run("apply", fitted, "in.csv", "--no-excerpts").out


def test_edits_reach_every_result_and_the_report_lists_them(run, fitted):
    Path("names.txt").write_text("0 = Mixed\n1 = Pure")
    before = pd.read_csv("out/documents.csv", dtype=str)
    assert run("edit", fitted, "--names", "names.txt").code == 0
    after = pd.read_csv("out/documents.csv", dtype=str)
    assert set(after["name"]) == set(pd.read_csv("out/summary.csv")["name"]) == {"Mixed", "Pure"}
    assert after.filter(regex="^(?!.*name)").equals(before.filter(regex="^(?!.*name)"))

    assert "needs the model's documents" in run("edit", fitted, "--split", "Mixed").err
    assert run("edit", fitted, "in.csv", "--split", "Mixed", "--set-aside", "Pure", "--drop-word", "comet").code == 0
    summary = pd.read_csv("out/summary.csv")
    assert summary["n_documents"].tolist() == [30, 0, 30] and summary["parent"][2] == "Mixed"
    assert '"Split topic 0 into 0, 2."' in Path("out/report.html").read_text("utf-8")
    assert not list(Path("out").glob("names-*"))


def test_apply_says_what_is_new_and_a_refit_gives_it_a_topic(run, fitted):
    Path("names.txt").write_text("1 = Pure")
    run("edit", fitted, "--names", "names.txt")
    fires = [f"smoke fire battery {['melted', 'burned', 'charger'][n % 3]}" for n in range(40)]
    pd.DataFrame({"review": samples.texts(90, seed=1) + fires}).to_csv("next.csv", index=False)
    said = run("apply", fitted, "next.csv", "--out", "next.xlsx").err
    assert "do not all fit" in said and "smoke" in said
    assert "do not all fit" not in run("apply", fitted, "in.csv").err
    Path("stop.txt").write_text("oven")
    assert "appeared" in run("fit", "next.csv", "--from", fitted, "--out", "out", "--stop-words", "stop.txt").err
    model = topoi.load(fitted)
    assert model.topic_names_[1] == "Pure" and "smoke" in model.topics()["top_words"][2]
    assert "oven" not in model.vocabulary_ and len(pd.read_csv("out/changes.csv")) == 3


def test_labels_come_from_a_column(run):
    pd.DataFrame({"text": samples.texts(), "code": ["Food", "Sky", "Music"] + [""] * 57}).to_csv("in.csv", index=False)
    assert run("fit", "in.csv", "--labels", "code").code == 0
    assert pd.read_csv("topoi-out/documents.csv")["name"].tolist() == ["Food", "Sky", "Music"] * 20
