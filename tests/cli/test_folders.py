"""A folder of results stays whole: when files are moved or open, when a run is killed, and with two runs at once."""

import os
import shutil
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
import samples
from browsing import data_of

import topoi

FIT = ["fit", "in.csv", "--model", "nmf", "--threads", 1, "--out", "o"]
MODEL = "o/model.topoi"


def contents():
    return {path.name: path.read_bytes() for path in Path("o").iterdir() if not path.name.startswith(".")}


def numbers_of_topics():
    """As each of the results has it."""
    return {
        topoi.load(MODEL).n_topics_,
        len(pd.read_csv("o/topics.csv")),
        len(pd.read_csv("o/summary.csv")),
        len(pd.read_csv("o/documents.csv").filter(like="topic_").columns),
        len(data_of(Path("o/report.html").read_text("utf-8"))["topics"]),
    }


@pytest.mark.parametrize("moved", [["report.html"], ["report.html", "summary.csv", "documents.csv"]])
def test_an_edit_keeps_the_text_whichever_files_were_moved_away(run, table, moved):
    run(*FIT, "-k", 3, "--workbook")
    before = contents().keys()
    for name in moved:
        Path("o", name).rename(name)
    assert run("edit", MODEL, table, "--set-aside", 0).code == 0
    assert contents().keys() == before and "text" in pd.read_csv("o/documents.csv")


def test_an_edit_adds_no_text_to_a_file_that_had_none(run, table):
    run(*FIT, "-k", 3)
    run("report", MODEL, table, "--no-excerpts", "--out", "o/report.html")
    run("edit", MODEL, table, "--set-aside", 0)
    assert (
        "text" in pd.read_csv("o/documents.csv") and not data_of(Path("o/report.html").read_text("utf-8"))["documents"]
    )

    run(*FIT, "-k", 3, "--no-excerpts")
    Path("names").write_text("1 = Mine")
    run("edit", MODEL, "--names", "names")
    Path("o/report.html").unlink()
    run("edit", MODEL, table, "--set-aside", 2)
    assert not any(samples.texts()[0].encode() in content for content in contents().values())


@pytest.mark.parametrize("held", ["documents.csv", "documents.xlsx"])
@pytest.mark.parametrize("command", [[*FIT, "-k", 2], ["edit", MODEL, "in.csv", "--split", 0]], ids=["fit", "edit"])
def test_a_file_that_is_open_in_excel_stops_the_command_before_its_work(run, table, held, command, monkeypatch):
    """Windows neither replaces, renames nor removes such a file."""

    def refusing(operation):
        def as_windows(*paths, **options):
            if any(Path(path).name == held for path in paths):
                raise PermissionError(13, "The file is being used by another process")
            return operation(*paths, **options)

        return as_windows

    run(*FIT, "-k", 3, "--workbook")
    before = contents()
    for name in "replace", "rename", "unlink":
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    result = run(*command)
    assert result.code == 1 and held in result.err and "Close it in Excel" in result.err
    assert contents() == before and "Reading" not in result.err


def killed_at_rename(number, *arguments):
    """Whether the command got that far. A killed process tidies nothing."""
    if (child := os.fork()) == 0:
        n_renames = count()
        replace = os.replace

        def dying(source, target):
            if source != target and next(n_renames) == number:
                os._exit(9)
            replace(source, target)

        os.replace, sys.argv = dying, ["topoi", *map(str, arguments)]
        try:
            topoi.cli.main.main()
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
def test_the_next_run_finishes_what_a_kill_between_renames_began(run, table):
    run(*FIT, "-k", 3, "--workbook")
    shutil.copytree("o", "first")
    outcomes = []
    for fatal in count():
        shutil.rmtree("o")
        shutil.copytree("first", "o")
        if not killed_at_rename(fatal, *FIT, "-k", 2):
            break
        assert run("apply", MODEL, table).code == 0
        (n_topics,) = numbers_of_topics()
        assert Path("o/documents.xlsx").exists() == (n_topics == 3)
        outcomes.append(n_topics)
    assert outcomes == [3, 2, 2, 2, 2, 2]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
def test_finishing_leaves_a_table_that_a_person_has_typed_in_since(run, table):
    run(*FIT, "-k", 3)
    assert killed_at_rename(2, *FIT, "-k", 2)
    Path("o/summary.csv").write_text("my notes")
    assert "summary.csv" in run(*FIT, "-k", 2).err and Path("o/summary.csv").read_text() == "my notes"
    assert len(pd.read_csv("o/topics.csv")) == 2


def test_two_edits_at_once_are_both_kept(run, table):
    """Each pauses just before it writes, which leaves the other time to read the same model."""
    run(*FIT, "-k", 3)
    script = (
        "import time\nfrom topoi.results import outputs\nwrite = outputs.write\n"
        "outputs.write = lambda *arguments: time.sleep(2) or write(*arguments)\nimport topoi.__main__"
    )
    edits = []
    for topic in range(3):
        Path(f"{topic}.txt").write_text(f"{topic} = Name {topic}")
        command = [sys.executable, "-c", script, "edit", MODEL, "--names", f"{topic}.txt"]
        edits.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    assert [edit.wait(120) for edit in edits] == [0, 0, 0]
    assert (
        topoi.load(MODEL).topic_names_ == pd.read_csv("o/topics.csv")["name"].tolist() == ["Name 0", "Name 1", "Name 2"]
    )


def test_an_edit_that_waited_for_a_new_fit_does_not_name_its_topics(run, table, monkeypatch):
    from topoi.results import locking

    run(*FIT, "-k", 3)
    Path("names").write_text("1 = Mine")
    lock = locking.try_lock(Path("o", locking.LOCK))

    def fit_meanwhile(seconds):
        topoi.LDA(2).fit(samples.texts()).save(MODEL)
        lock.release()

    monkeypatch.setattr(time, "sleep", fit_meanwhile)
    assert "other topics" in run("edit", MODEL, "--names", "names").err
    assert "Mine" not in topoi.load(MODEL).topic_names_


def test_work_that_a_fit_of_other_documents_has_no_place_for_is_kept_beside_it(run, table):
    run(*FIT, "-k", 3)
    topoi.code_documents(topoi.set_aside(topoi.load(MODEL), [0]), {"d7": 1}).save(MODEL)
    earlier = Path(MODEL).read_bytes()
    Path("other.txt").write_text("\n".join(samples.noise(100)))
    said = run("fit", "other.txt", "-k", 2, "--out", "o").err
    assert said.index("holds your work (1 code, 1 set-aside topic)") < said.index("Corpus:")
    assert [path.read_bytes() for path in Path("o").glob("model-earlier-*.topoi")] == [earlier]


def test_names_are_not_put_into_tables_of_other_topics(run, table):
    """The workbench saves a merge at once, and writes the tables later."""
    run(*FIT, "-k", 3)
    before = contents()
    topoi.merge_topics(topoi.load(MODEL), [[0, 1]]).save(MODEL)
    Path("names.txt").write_text("1 = Mine")
    result = run("edit", MODEL, "--names", "names.txt")
    assert "are of an earlier step" in result.err and topoi.load(MODEL).topic_names_[1] == "Mine"
    assert {name for name, content in contents().items() if content != before[name]} == {"model.topoi"}
