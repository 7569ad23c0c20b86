"""The workbench's folder: its documents, its history, crashes, and other programs."""

import gc
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from itertools import count
from pathlib import Path

import browsing
import numpy as np
import openpyxl
import pandas as pd
import pytest
import samples
from browsing import CORPUS, fitted
from samples import DATA

import topoi
from topoi import Corpus, TopoiError
from topoi.engine.job import silent
from topoi.workbench.open_folder import OpenFolder
from topoi.workbench.shared_state import ConflictError, SharedState
from topoi.workbench.steps import Step

RENAME = Step("rename", 0, text="Mine")


class Killed(BaseException):
    pass


@pytest.fixture
def folder(tmp_path):
    return browsing.write_results(tmp_path / "results")


def descriptions(opened):
    return [entry.description for entry in opened.history.taken]


def test_the_documents_come_back_from_the_table_as_they_were(folder):
    table = (folder / "documents.csv").read_bytes()
    opened = OpenFolder(folder)
    assert list(opened.corpus.texts) == CORPUS.texts and opened.corpus.ids == CORPUS.ids
    assert opened.corpus.metadata.to_csv() == CORPUS.metadata.to_csv()
    opened.write_results()
    assert (folder / "documents.csv").read_bytes() == table


@pytest.mark.parametrize("step", [Step("split", 1, 2), Step("code", 1, 4), None], ids=["split", "code", "undo"])
def test_a_crash_at_any_write_loses_at_most_that_step(folder, tmp_path, monkeypatch, step):
    OpenFolder(folder).take(RENAME, silent)
    outcomes = set()
    for fatal in count():
        opened = OpenFolder(copy := shutil.copytree(folder, tmp_path / str(fatal)))
        n_renames = count()

        def dying(path, target, fatal=fatal, n_renames=n_renames):
            if next(n_renames) == fatal:
                raise Killed
            os.replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                opened.take(step, silent) if step else opened.move_to(0)
                break
            except Killed:
                pass
        again = OpenFolder(copy)
        outcomes.add(len(descriptions(again)))
        samples.assert_same_fit(topoi.load(copy / "model.topoi"), again.model)
        assert again.history.entries[1].edit == RENAME.as_edit([]) and "elsewhere" not in str(descriptions(again))
    assert outcomes == {2, 3 if step else 1}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_command_serves_and_a_step_outlives_it(folder, run, table, ending):
    command = [sys.executable, "-m", "topoi", "open", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            request = json.dumps({"revision": 0, "step": vars(RENAME)}).encode()
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.open(address.replace("/?", "/step?"), request, timeout=60).close()
            assert "Another run" in run("fit", table, "--out", folder).err
        finally:
            process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert topoi.load(folder / "model.topoi").topic_names_[0] == "Mine"
    if ending == signal.SIGKILL:
        SharedState(folder).close()
    assert pd.read_csv(folder / "topics.csv")["name"][0] == "Mine" in set(pd.read_csv(folder / "documents.csv")["name"])


def test_another_programs_edit_becomes_a_step_and_is_not_overwritten(folder, run):
    shared = SharedState(folder)
    Path("names.txt").write_text("1 = Theirs")
    assert run("edit", folder / "model.topoi", "--names", "names.txt").code == 0
    with pytest.raises(ConflictError), shared.changing(0, "Renaming"):
        pass
    with shared.changing(1, "Renaming") as progress:
        shared.opened.take(RENAME, progress)
    shared.close()
    assert topoi.load(folder / "model.topoi").topic_names_[:2] == ["Mine", "Theirs"]
    assert descriptions(OpenFolder(folder))[1] == "Took in changes made elsewhere."


def test_a_new_fit_brings_its_own_metadata_and_other_documents_a_new_history(folder):
    OpenFolder(folder).take(RENAME, silent)
    coloured = Corpus.from_texts(browsing.TEXTS, browsing.IDS, {"colour": ["red", "blue"] * 45}, CORPUS.recipe)
    browsing.write_results(folder, fitted(), coloured)
    assert list(OpenFolder(folder).corpus.metadata) == ["colour"]
    other = Corpus.from_texts(samples.texts(seed=2))
    browsing.write_results(folder, topoi.LDA(3).fit(other), other)
    assert descriptions(OpenFolder(folder)) == ["Opened the model."]
    assert "Mine" in next((folder / "workbench").glob("history-*.json")).read_text()


def test_a_table_that_a_person_changed_is_left_alone(folder):
    OpenFolder(folder)
    (folder / "documents.csv").write_text("my own notes")
    shared = SharedState(folder)
    with shared.changing(0, "Renaming") as progress:
        shared.opened.take(RENAME, progress)
    shared.close()
    assert (folder / "documents.csv").read_text() == "my own notes" and "Your steps are saved" in shared.problem
    assert topoi.load(folder / "model.topoi").topic_names_[0] == "Mine"


def test_a_folder_without_text_needs_the_models_own_documents(run, table):
    run("fit", table, "-k", 3, "--out", "o", "--no-excerpts")
    assert "topoi open DIR INPUT" in run("open", "o").err
    Path("other.txt").write_text("\n".join(samples.texts(seed=3)))
    assert "does not hold the model's own" in run("open", "o", "other.txt").err
    assert "There is no folder" in run("open", "nowhere").err
    opened = OpenFolder(Path("o"), topoi.io.source.Source(table))
    opened.take(RENAME, silent)
    opened.write_results()
    assert (
        "text" not in pd.read_csv("o/documents.csv")
        and browsing.data_of(Path("o/report.html").read_text())["documents"] == []
    )
    assert "holds text" in run("fit", table, "--out", "o", "--no-excerpts").err


def test_its_files_are_not_taken_for_documents(folder, caplog):
    OpenFolder(folder).take(Step("split", 1, 2), silent)
    for number, text in enumerate(samples.texts(6)):
        (folder / f"{number}.txt").write_text(text)
    assert len(Corpus.read(folder)) == 6 and "Passed over" not in caplog.text


def test_the_files_of_0_2_0_are_not_taken_for_documents(tmp_path, caplog):
    shutil.unpack_archive(DATA / "workbench-version-1.zip", tmp_path)
    (tmp_path / "workbench" / "mine.txt").write_text("Bread")
    assert Corpus.read(tmp_path).ids == ["workbench/mine.txt"] and "Passed over" not in caplog.text


def test_a_history_cannot_name_a_file_elsewhere(folder):
    OpenFolder(folder)
    path = folder / "workbench" / "history.json"
    path.write_text(path.read_text().replace('"step-', '"../../step-'))
    with pytest.raises(TopoiError, match="outside its folder"):
        OpenFolder(folder)


def test_a_folder_of_0_2_0_opens_with_its_history(tmp_path, monkeypatch):
    """tests/data/workbench-version-1.zip is never regenerated."""
    shutil.unpack_archive(DATA / "workbench-version-1.zip", tmp_path)
    written = json.loads((tmp_path / "workbench" / "history.json").read_text())
    saved = topoi.load(tmp_path / "model.topoi")
    opened = OpenFolder(tmp_path)
    assert [entry.description for entry in opened.history.entries] == [own["description"] for own in written["entries"]]
    assert opened.history.position == 8 and opened.model.topic_names_ == saved.topic_names_
    for position in 2, 9, 8:
        opened.move_to(position)
        assert len(OpenFolder(tmp_path).history.entries) == 10
        assert opened.model.documents()["is_coded"][6] and ("Undone" in opened.model.topic_names_) == (position == 9)
    assert opened.model.documents().equals(saved.documents())

    opened.take(Step("refit"), silent)
    opened.write_results()
    monkeypatch.chdir(tmp_path)
    exec(opened.download("steps.py"), {})
    samples.assert_same_fit(topoi.load("repeated.topoi"), opened.model)
    assert opened.model.documents().query("is_coded")["id"].tolist() == [6, 7]


def test_the_script_repeats_every_kind_of_step(folder, monkeypatch):
    opened = OpenFolder(folder)
    steps = [RENAME, Step("code", 0, 4), Step("split", 1, 2), Step("drop", text="comet"), Step("set aside", 2)]
    steps += [Step("seed", 0, text="oven"), Step("afresh", number=5), Step("bring back", 2), Step("merge", 3, 4)]
    for step in [*steps, Step("refit", number=1)]:
        opened.take(step, silent)
    monkeypatch.chdir(folder)
    exec(OpenFolder(folder).download("steps.py"), {})
    assert Path("repeated.topoi").read_bytes() == Path("model.topoi").read_bytes()


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads which files are mapped from /proc")
def test_it_opens_again_after_an_edit_though_no_mapped_file_can_be_renamed(run, table, monkeypatch):
    def rename_as_windows(path, target):
        if str(path.resolve()) in Path("/proc/self/maps").read_text():
            raise PermissionError(13, "The file is being used by another process")
        os.rename(path, target)

    run("fit", table, "-k", 3, "--out", "o")
    OpenFolder(Path("o"))
    gc.collect()
    assert run("edit", "o/model.topoi", table, "--set-aside", 1).code == 0
    monkeypatch.setattr(Path, "rename", rename_as_windows)
    assert descriptions(OpenFolder(Path("o")))[-1] == "Took in changes made elsewhere."


def theme_of_each(model):
    return dict(zip(model.topic_names_, np.array(model.fit_.theme_names)[model.topics()["theme"]], strict=True))


def test_themes_stay_through_steps_undo_and_the_script(tmp_path, monkeypatch):
    model = topoi.group_topics(fitted(), {"Arts": ["Sky", browsing.MARKUP]})
    opened = OpenFolder(folder := browsing.write_results(tmp_path / "results", model))
    opened.take(Step("rename", browsing.number_of("Baking"), text="Food"), silent)
    assert {theme["name"] for theme in opened.served.data["themes"]} == {"Arts", "Food"}
    for step in Step("split", browsing.number_of("Sky"), 2), Step("drop", text="comet"):
        opened.take(step, silent)
        assert sorted(theme_of_each(opened.model).values()) == ["Arts", "Arts", "Arts", "Food"]
    opened.write_results()
    assert set(pd.read_csv(folder / "themes.csv")["name"]) == {"Arts", "Food"}
    assert "Themes" in openpyxl.load_workbook(io.BytesIO(opened.download("documents.xlsx"))).sheetnames

    monkeypatch.chdir(tmp_path)
    exec(opened.download("steps.py"), {})
    assert theme_of_each(topoi.load("repeated.topoi")) == theme_of_each(opened.model)
    opened.move_to(0)
    assert theme_of_each(opened.model) == theme_of_each(model)


def test_a_theme_that_another_program_names_becomes_a_step_and_outlasts_an_undo(folder, run):
    opened = OpenFolder(folder)
    assert run("edit", folder / "model.topoi", "--name-theme", "1=Theirs").code == 0
    assert opened.notice_other_programs()
    opened.take(RENAME, silent)
    opened.move_to(1)
    assert topoi.load(folder / "model.topoi").fit_.theme_names[1] == "Theirs"
