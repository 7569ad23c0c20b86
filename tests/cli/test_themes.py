"""Themes on the command line: in the terminal, in the files, and through edits and later fits."""

import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import samples
from browsing import data_of
from rich.console import Console

import topoi
from topoi.cli import terminal, topic_overview
from topoi.storage import output_record

MODEL = "o/model.topoi"
FIT = ["fit", "in.csv", "-k", 3, "--threads", 1, "--out", "o"]
RESULTS = ["topics.csv", "themes.csv", "documents.csv", "summary.csv", "theme-summary.csv", "report.html"]


@pytest.fixture
def grouped(run):
    """Topics 1 and 2 are the theme Both."""
    pd.DataFrame({"text": samples.texts(), "ward": ["a", "b"] * 30, "year": range(1960, 2020)}).to_csv(
        "in.csv", index=False
    )
    assert run(*FIT).code == 0
    assert not Path("o/themes.csv").exists()
    result = run("edit", MODEL, "in.csv", "--move", "1,2=Both")
    assert result.code == 0, result.err
    return topoi.load(MODEL)


@pytest.fixture(scope="module")
def twelve():
    return topoi.NMF(12, max_iter=5).fit(samples.natural_texts(n_subjects=12, n_documents=120)[0])


def theme_names():
    return topoi.load(MODEL).themes()["name"].tolist()


def type_in(table, old, new):
    path = Path("o", table)
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def type_name(topic, name):
    table = pd.read_csv("o/topics.csv")
    table.loc[topic, "name"] = name
    table.to_csv("o/topics.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")


def assert_results_are_those_of_the_model(run):
    before = {name: Path("o", name).read_bytes() for name in RESULTS}
    assert run(*FIT).code == 0
    assert [name for name in RESULTS if before[name] != Path("o", name).read_bytes()] == []


def test_a_fit_of_many_topics_prints_them_under_their_themes_and_writes_both_levels(run):
    Path("in.txt").write_text("\n".join(samples.natural_texts(n_subjects=12, n_documents=120)[0]))
    printed = run("fit", "in.txt", "-k", 12, "--model", "nmf", "--out", "o", "--workbook").out
    themes = topoi.load(MODEL).themes()
    heading, *blocks = printed.split("\nTheme ")
    assert heading == f"12 topics in {len(themes)} themes"
    assert [[int(line.split()[0]) for line in block.splitlines()[1:]] for block in blocks] == themes["topics"].tolist()
    assert pd.read_csv("o/themes.csv")["topics"].tolist() == list(map(str, themes["topics"]))
    counts = pd.read_csv("o/documents.csv").groupby("theme").size()
    assert pd.read_csv("o/theme-summary.csv")["n_documents"].tolist() == counts.tolist()
    assert openpyxl.load_workbook("o/documents.xlsx").sheetnames == ["Documents", "Topics", "Themes"]

    assert run("fit", "in.txt", "-k", 3, "--model", "nmf", "--out", "o").code == 0
    assert list(Path("o").glob("theme*")) == []


@pytest.mark.parametrize("height", [15, 40])
def test_the_topics_fit_on_the_screen(twelve, height, monkeypatch, capsys):
    monkeypatch.setattr(terminal, "results", Console(force_terminal=True, width=60, height=height))
    model = topoi.name_topics(twelve, {topic: f"主题 {topic}." for topic in range(12)})
    topic_overview.print_model(topoi.group_topics(model, {"One": range(6), "Two": range(6, 12)}))
    printed = capsys.readouterr().out
    lines = printed.splitlines()
    assert len(lines) <= height - topic_overview.LINES_AFTER and max(map(topic_overview.cell_len, lines)) <= 60
    assert all(name in printed for name in model.topic_names_)
    assert (model.topics()["top_words"][0][:10] in printed) == (height == 40)


def test_auto_is_the_default(run, table):
    assert run("fit", table, "--out", "plain").out == run("fit", table, "-k", "auto", "--out", "auto").out
    assert Path("plain/choice.csv").read_bytes() == Path("auto/choice.csv").read_bytes()


def test_the_report_says_why_that_many_topics_and_gives_the_priors_weight(run, table):
    assert run("fit", table, "--prior-weight", 2.5, "--no-excerpts", "--out", "o").code == 0
    model = topoi.load(MODEL)
    fit = data_of(Path("o/report.html").read_text("utf-8"))["fit"]
    assert fit["choice"] == [f"Why {model.n_topics_} topics", model.choice_["reason"]]
    assert dict(fit["priors"])["Weight of each document's own prior"] == "2.5"


def test_explore_and_apply_give_themes(run, grouped):
    for command in (
        ["summary"],
        ["groups", "ward"],
        ["trends", "year"],
        ["differences", "ward"],
        ["effects", "~ ward"],
        ["predicted", "~ ward"],
        ["contrasts", "~ ward", "ward"],
        ["authors", "ward"],
    ):
        assert run("explore", command[0], MODEL, "in.csv", *command[1:], "--level", "theme", "--out", "t.csv").code == 0
        table = pd.read_csv("t.csv")
        assert "topic" not in table and dict(zip(table["theme"], table["name"], strict=True))[1] == "Both"
    assert run("explore", "matrix", MODEL, "correlation", "--level", "theme").out.split()[:4] == ["theme", *"010"]
    applied = pd.read_csv(io.StringIO(run("apply", MODEL, "in.csv").out.lstrip("\ufeff")))
    assert (applied["theme_name"] == "Both").equals(applied["topic"] > 0)
    assert run("apply", MODEL, "in.csv", "--out", "new.xlsx").code == 0
    assert pd.read_excel("new.xlsx", "Themes", engine="openpyxl")["n_documents"].tolist() == [20, 40]


def test_edit_chooses_the_number_and_moves_topics_and_a_second_fit_keeps_them(run, grouped):
    assert "INPUT" in run("edit", MODEL, "--themes", 1).err
    assert run("edit", MODEL, "in.csv", "--themes", 1).code == 0
    assert theme_names() == ["Both"] and set(pd.read_csv("o/documents.csv")["theme_name"]) == {"Both"}
    assert run("edit", MODEL, "in.csv", "--move", "0=A = B").code == 0
    assert theme_names() == ["Both", "A = B"]
    assert_results_are_those_of_the_model(run)

    def by_word():
        return topoi.load(MODEL).documents(["bread oven", "comet moon", "piano choir"])["theme_name"].tolist()

    before = by_word()
    assert run(*FIT, "--seed", 1).code == 0
    assert by_word() == before
    assert "No theme is called 'A = B'" in run("edit", MODEL, "in.csv", "--move", "0,1,2=Both").err


def test_naming_needs_no_documents_and_reaches_every_result(run, grouped):
    Path("names").write_text("0 = First")
    assert run("edit", MODEL, "--name-theme", "Both==1+1", "--names", "names").code == 0
    assert theme_names() == ["First", "=1+1"]
    assert pd.read_csv("o/theme-summary.csv")["name"].tolist() == ["First", "'=1+1"]
    assert [theme["name"] for theme in data_of(Path("o/report.html").read_text("utf-8"))["themes"]] == theme_names()
    assert run("edit", MODEL, "--names", "o/themes.csv").code == 0
    assert theme_names() == ["First", "=1+1"]
    assert_results_are_those_of_the_model(run)


@pytest.mark.parametrize("documents", [[], ["in.csv"]])
def test_names_typed_in_both_tables_are_kept_from_a_fit_until_the_model_has_them(run, grouped, documents):
    type_in("themes.csv", "Both", "Café")
    assert "--names o/themes.csv" in run(*FIT).err.replace("\\", "/")
    assert run("edit", MODEL, "--name-theme", "0=Other").code == 1
    type_name(0, "First")
    options = ["--names", str(Path("o/topics.csv")), "--names", str(Path("o/themes.csv"))]
    assert " ".join(options) in run(*FIT).err
    assert run("edit", MODEL, *documents, *options).code == 0
    assert topoi.load(MODEL).fit_.grouping.names == ["", "Café"]
    assert_results_are_those_of_the_model(run)


def test_a_suggested_name_in_an_old_table_is_not_taken_for_a_persons(run, grouped):
    type_in("themes.csv", "Both", "Mine")
    topoi.name_topics(grouped, {0: "First"}).save(MODEL)
    assert run("edit", MODEL, "--names", "o/themes.csv").code == 0
    assert theme_names() == ["First", "Mine"]


def test_topics_that_were_moved_in_a_table_are_not_passed_over_in_silence(run, grouped):
    type_in("themes.csv", "[1, 2]", "[0, 1]")
    assert run(*FIT).code == 1 and "--move" in run("edit", MODEL, "--names", "o/themes.csv").err
    Path("o/themes.csv").unlink()
    type_in("topics.csv", ",0\r\n", ",1\r\n")
    assert "--move" in run("edit", MODEL, "--names", "o/topics.csv").err and run(*FIT).code == 1


def test_tables_of_another_grouping_are_not_renamed(run, grouped):
    topoi.group_topics(grouped, 1).save(MODEL)
    before = Path("o/theme-summary.csv").read_bytes()
    assert "earlier step" in run("edit", MODEL, "--name-theme", "0=All").err
    assert Path("o/theme-summary.csv").read_bytes() == before


def test_tables_from_before_there_were_themes_are_still_ours(run, table):
    run(*FIT)
    old_documents = pd.read_csv("o/documents.csv").drop(columns=["theme", "theme_name"])
    old_tables = {
        "topics.csv": pd.read_csv("o/topics.csv").drop(columns="theme"),
        "documents.csv": old_documents.assign(theme=0, theme_name="the user's own"),
    }
    for name, old in old_tables.items():
        old.to_csv(Path("o", name), index=False)
        output_record.note(Path("o", name), "fit", quotes=False)
    type_name(1, "Mine")
    assert "--names" in run(*FIT).err
    assert run("edit", MODEL, "--names", "o/topics.csv").code == 0
    assert set(pd.read_csv("o/documents.csv")["theme_name"]) == {"the user's own"}
    assert run(*FIT).code == 0
    assert pd.read_csv("o/topics.csv").loc[1, ["name", "theme"]].tolist() == ["Mine", 1]


def test_mistakes_are_explained_and_change_nothing(run, grouped):
    before = Path(MODEL).read_bytes()
    for option, value, advice in (
        ("--move", "1,2", "3,7=Staff"),
        ("--move", "9=Both", "no topic 9"),
        ("--move", "0=", "cannot be empty"),
        ("--name-theme", "7=Mine", "no theme 7"),
        ("--name-theme", "0=Both", "'Both'"),
        ("--themes", 4, "only 3 topics"),
    ):
        result = run("edit", MODEL, "in.csv", option, value)
        assert result.code == 1 and advice in result.err
    assert Path(MODEL).read_bytes() == before


def test_a_move_typed_in_the_table_of_topics_is_made_as_the_message_says(run, grouped):
    table = pd.read_csv("o/topics.csv")
    table.loc[1, "theme"] = 0
    table.to_csv("o/topics.csv", index=False, encoding="utf-8-sig")
    assert "--move" in run(*FIT).err
    result = run("edit", MODEL, "in.csv", "--names", "o/topics.csv", "--move", "1=0")
    assert result.code == 0, result.err
    assert topoi.load(MODEL).themes()["topics"].tolist() == [[0, 1], [2]]
    assert_results_are_those_of_the_model(run)
