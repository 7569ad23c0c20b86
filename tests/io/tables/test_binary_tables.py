"""Workbooks, Parquet, and the files of statistical programs."""

import sys

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from samples import CASES

from topoi import Corpus, TopoiError

TEXTS = ["the soup was cold", "the bread was warm"]
SURVEY = pd.DataFrame({"id": [7.0, 8.0], "q1": TEXTS, "mood": [1, 2], "day": pd.to_datetime(["2020-03-13", None])})
MOODS = {"mood": {1: "sad", 2: "glad"}}


def test_a_merged_cell_fills_its_rows():
    assert Corpus.read(CASES / "excel_merged_cells.xlsx").metadata["group"].tolist() == ["A", "A", "A", "B"]


def test_a_merged_title_is_no_header(tmp_path):
    book = openpyxl.Workbook()
    for row in [], [None, "Survey"], [], [None, "town", "said"], [None, "Rome", TEXTS[0]], [None, None, TEXTS[1]]:
        book.active.append(row)
    book.active.merge_cells("B2:C3")
    book.active.merge_cells("B5:B6")
    book.save(tmp_path / "in.xlsx")
    for header in None, 4:
        corpus = Corpus.read(tmp_path / "in.xlsx", header=header)
        assert corpus.texts == TEXTS and corpus.metadata["town"].tolist() == ["Rome", "Rome"]


def test_a_hidden_sheet_is_read_only_by_name():
    assert "hidden" not in Corpus.read(CASES / "excel_hidden_sheet.xlsx").texts[0]
    assert "hidden" in Corpus.read(CASES / "excel_hidden_sheet.xlsx", sheet="old").texts[0]


def test_parquet_folders():
    assert len(Corpus.read(CASES / "parquet_spark").texts) == 4
    assert Corpus.read(CASES / "parquet_hive").metadata["year"].tolist() == [2020, 2020, 2021, 2021]


def test_a_column_that_the_first_file_lacks_is_kept(tmp_path):
    for town, more in ("Oslo", {}), ("New%20York", {}), ("Rome", {"stars": 5}):
        (tmp_path / f"town={town}").mkdir()
        pd.DataFrame({"text": TEXTS[:1], **more}).to_parquet(tmp_path / f"town={town}" / "part-0.parquet")
    (tmp_path / "_SUCCESS").touch()
    metadata = Corpus.read(tmp_path).metadata
    assert metadata["town"].tolist() == ["New York", "Oslo", "Rome"] and metadata["stars"].sum() == 5


@pytest.mark.parametrize("on_disk", [False, True])
def test_the_types_of_parquet(tmp_path, caplog, on_disk):
    metadata = Corpus.read(CASES / "parquet_types.parquet", store=tmp_path / "a" if on_disk else None).metadata
    assert [metadata[name].dtype.kind for name in ("day", "ts", "price")] == ["M", "M", "f"]
    assert metadata["user.name"][0] == "a"
    corpus = Corpus.read(CASES / "parquet_binary_column.parquet", store=tmp_path / "b" if on_disk else None)
    assert len(corpus.texts) == 4 and "'blob', which holds bytes" in caplog.text


def test_stata():
    assert Corpus.read(CASES / "refused_stata.dta").texts[3].startswith("Drip lines")


@pytest.mark.parametrize("suffix", [".dta", ".sav", ".zsav"])
def test_labels_of_values_and_of_variables(tmp_path, suffix):
    path = tmp_path / f"in{suffix}"
    if suffix == ".dta":
        SURVEY.to_stata(path, write_index=False, version=118, variable_labels={"q1": "Why?"}, value_labels=MOODS)
    else:
        labels = {"column_labels": {"q1": "Why?"}, "variable_value_labels": MOODS}
        pyreadstat.write_sav(SURVEY, path, compress=suffix == ".zsav", **labels)
    corpus = Corpus.read(path, text="why?")
    assert (corpus.ids, corpus.texts, corpus.metadata["mood"].tolist()) == ([7, 8], TEXTS, ["sad", "glad"])
    assert corpus.metadata["day"][0] == pd.Timestamp(2020, 3, 13)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(TopoiError, match=f"Cannot read .*in{suffix}"):
        Corpus.read(path)


def test_stata_values_that_share_a_label(tmp_path):
    SURVEY.to_stata(tmp_path / "in.dta", write_index=False, value_labels={"mood": {1: "calm", 2: "calm"}})
    assert Corpus.read(tmp_path / "in.dta").texts == TEXTS


def test_spss_portable_and_the_missing_extra(tmp_path, monkeypatch):
    pyreadstat.write_por(SURVEY[["id", "q1"]], tmp_path / "in.por")
    assert Corpus.read(tmp_path / "in.por").texts == TEXTS
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(TopoiError, match=r"topoi\[statistics\]"):
        Corpus.read(tmp_path / "in.por")


def test_damage_that_crashes_the_spss_library_is_a_message(tmp_path):
    path = tmp_path / "in.sav"
    pyreadstat.write_sav(pd.DataFrame({"a": ["cold soup", "warm bread"], "b": [1, 2]}), path)
    damaged = bytearray(path.read_bytes())
    damaged[247] = 1
    path.write_bytes(damaged)
    with pytest.raises(TopoiError, match=r"Cannot read .*in.sav"):
        Corpus.read(path)
