"""Tables as people really save them."""

import csv
import gzip
import io
import json
import lzma
import sys

import openpyxl
import pandas as pd
import polars
import pyarrow
import pytest
from samples import zipped

from topoi import Corpus, TopoiError
from topoi.io import chunking
from topoi.io.files import opening
from topoi.io.records import json_records

HEADER = ["id", "text", "year"]
ROWS = [
    ["00123", "The café serves crème brûlée; the chef’s “best”, they say", "2001"],
    ["1e5", 'A "quoted" telescope,\nand a second line', "2002"],
    ["NA", "", "2003"],
    ["=1+1", "Müller plays the violin in Zürich", "2004"],
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def as_csv(rows=(HEADER, *ROWS), **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


def as_json_lines(separator="\n", **options):
    return separator.join(json.dumps(dict(zip(HEADER, row, strict=True)), **options) for row in ROWS)


def as_workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    for row in sheet:
        for cell in row:
            cell.data_type = cell.data_type.replace("f", "s")  # Text, not a formula.
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Corpus.read(tmp_path / name, **options)

    return read


SAME_TABLE = {
    "clean.csv": as_csv(),
    "unix.CSV": as_csv(lineterminator="\n"),
    "semicolons.csv": as_csv(delimiter=";"),
    "pipes.csv": as_csv(delimiter="|"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "hint.csv": "sep=;\r\n" + as_csv(delimiter=";"),
    "all-quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "title.csv": "Survey of 2024\n\n" + as_csv(),
    "title-with-comma.csv": "Survey, spring\n" + as_csv(delimiter=";"),
    "padded-title.csv": "Title,,\n,,\n" + as_csv(),
    "empty-rows.csv": as_csv([HEADER, [], *ROWS[:2], ["", "", ""], *ROWS[2:], []]),
    "empty-columns.csv": as_csv([["", *row, ""] for row in (HEADER, *ROWS)]),
    "header-case.csv": as_csv([[" ID", "Text ", "year"], *ROWS]),
    **{f"{name}.csv": as_csv().encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "clean.jsonl": as_json_lines(),
    "blank-lines.jsonl": as_json_lines("\r\n\r\n", ensure_ascii=False).encode("utf-8-sig"),
    "pretty.jsonl": as_json_lines(indent=2).encode("utf-16"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "packed.jsonl.xz": lzma.compress(as_json_lines().encode()),
    "packed.zip": zipped({"export/data.csv": as_csv(), "README.txt": "Notes", "__MACOSX/._data.csv": ""}),
    **{f"{shape}.json": FRAME.to_json(orient=shape) for shape in ("records", "columns", "split", "index")},
    "wrapped.json": f'{{"count": 4, "results": [{as_json_lines(",")}]}}',
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "clean.parquet": FRAME.to_parquet(),
    "clean.xlsx": as_workbook([HEADER, *ROWS]),
    "title.xlsx": as_workbook(
        [["Survey"], [], [None, " ID", "Text", "year"], *([None, *r[:2], int(r[2])] for r in ROWS)]
    ),
    "array.jsonl": f"[{as_json_lines(',')}]",
}


@pytest.mark.parametrize("name", SAME_TABLE)
@pytest.mark.parametrize("options", [{}, {"text": "text", "id": "id"}])
def test_every_way_of_saving_gives_the_same_corpus(read, name, options):
    corpus = read(SAME_TABLE[name], name, **options)
    assert corpus.ids == [row[0] for row in ROWS]
    assert corpus.texts == [row[1] for row in ROWS]
    assert corpus.metadata.to_dict("list") == {"year": [2001, 2002, 2003, 2004]}


def test_gb18030(read):
    text = "今天的足球比赛非常精彩，主队在最后一分钟取得了胜利。"
    assert read(f"id,text\n1,{text}\n".encode("gb18030")).texts == [text]


def test_a_cell_of_a_megabyte(read):
    assert read(as_csv([["id", "text"], ["a", "word, " * 200_000], ["b", "word"]])).counts.sum() == 200_001


def test_one_column_keeps_its_commas_and_its_empty_documents(read):
    assert read('text\ncats, dogs\n""\nred, blue\n').texts == ["cats, dogs", "", "red, blue"]


def test_tab_separated_text_need_not_be_quoted(read):
    assert read('id\ttext\n1\t"Hi" she said\n2\tbye\n', "in.tsv").texts == ['"Hi" she said', "bye"]


def test_json_numbers_nesting_and_gaps(read):
    corpus = read('{"id": 1e5, "text": "a\u2028b", "by": {"zip": "007"}}\n{"id": 2, "Text": null}', "in.jsonl")
    assert (corpus.ids, corpus.texts, corpus.metadata["by.zip"][0]) == (["1e5", "2"], ["a\u2028b", ""], "007")


def test_the_obvious_column_is_taken(read):
    corpus = read("link,said,stars\nhttp://example.org/a/very/long/address,the soup was cold,1\n")
    assert (corpus.texts, corpus.ids, list(corpus.metadata)) == (["the soup was cold"], [0], ["link", "stars"])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("pros,cons\nvery fast,too loud\n", {}, "'pros', 'cons'.*--text"),
        ("id,text\n1,a\n", {"text": "body"}, "'body'.*'id', 'text'"),
        ("id,text\n7,a\n7,b\n", {}, "repeats the id '7'"),
        ("id,text\n7,a\n,b\n", {}, "document 2 has no id"),
        ("id,text\n1,a\n2,b, c\n3,d\n", {}, "Line 3 .* 3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', {}, "quotation mark.*line 3"),
        ("1,the soup was cold and late\n2,the bread was warm and good\n", {}, "no header"),
        ("id,text\n", {}, "no documents"),
        ("", {}, "no documents"),
        (b"\x00\x01\x02\x00" * 50, {}, "not text"),
        ("text\na", {"encoding": "nonsense"}, "nonsense"),
        ('{"text": "a"}\n{"text": \n', {"name": "in.jsonl"}, "not valid JSON"),
        ("[" * 100_000, {"name": "in.jsonl"}, "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named(read, content, options, cause):
    with pytest.raises(TopoiError, match=cause):
        read(content, **options)


@pytest.mark.parametrize("name", ["title.csv", "clean.jsonl", "pretty.jsonl", "array.jsonl", "clean.xlsx"])
def test_reading_in_small_parts_changes_nothing(read, name, monkeypatch):
    whole = read(SAME_TABLE[name], name)
    monkeypatch.setattr(chunking, "CHARACTERS_IN_PART", 7)
    monkeypatch.setattr(json_records, "CHARACTERS_IN_PART", 7)
    parted = read(SAME_TABLE[name], name)
    assert (parted.ids, parted.texts) == (whole.ids, whole.texts) and parted.metadata.equals(whole.metadata)


@pytest.mark.parametrize("make", [pd.DataFrame, polars.DataFrame, pyarrow.table])
def test_frames_keep_their_types_and_columns_can_be_joined(make):
    frame = make({"id": [7, 3], "Title": ["Cats", None], "body": ["purr", "bark"], "year": [2001, 2002]})
    corpus = Corpus.read(frame, text=["title", "body"])
    assert (corpus.ids, corpus.texts, corpus.metadata["year"].sum()) == ([7, 3], ["Cats\n\npurr", "bark"], 4003)
    assert Corpus.from_texts(["a", "b"], metadata=frame).metadata["year"].tolist() == [2001, 2002]


@pytest.mark.parametrize(
    "dates", ["2021-03-04|2021-12-31T10:00:00Z", "04.03.2021|05.03.2021", "3/4/2021|3/25/2021", "4 March 2021|NA"]
)
def test_dates_become_dates(read, dates):
    corpus = read(as_csv([["text", "when"], *(["cat", date] for date in dates.split("|"))]))
    assert corpus.metadata["when"][0] == pd.Timestamp(2021, 3, 4)


def test_dates_that_can_be_read_two_ways_stay_text(read, caplog):
    assert read("text,when\ncat,03/04/2021\n").metadata["when"][0] == "03/04/2021"
    assert "day or the month first" in caplog.text


def test_one_document_a_line(read):
    assert read("Cats, dogs\r\n\r\nRed: blue\r\n\r\n", "in.txt").texts == ["Cats, dogs", "", "Red: blue"]


@pytest.mark.parametrize("content", ["cat\ndog\n", "id,text\n1,cat\n2,dog\n", '{"text": "cat"}\n{"text": "dog"}'])
def test_standard_input(content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert Corpus.read("-").texts == ["cat", "dog"]


def test_a_missing_extra_says_how_to_install_it(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(TopoiError, match=r"pip install .topoi\[parquet\]"):
        read(SAME_TABLE["clean.parquet"], "in.parquet")


@pytest.mark.parametrize(
    ("name", "pack"), [("in.txt.gz", gzip.compress), ("in.zip", lambda data: zipped({"a.txt": data}))]
)
def test_an_archive_past_the_limit_is_refused(read, monkeypatch, name, pack):
    monkeypatch.setattr(opening, "LARGEST_WHOLE", 10_000)
    with pytest.raises(TopoiError, match="unpacks past the limit"):
        read(pack(b"a\n" * 500_000), name)


@pytest.mark.parametrize("name", ["packed.csv.gz", "packed.jsonl.xz", "packed.zip", "clean.parquet", "clean.xlsx"])
def test_a_truncated_file_is_named(read, name):
    with pytest.raises(TopoiError, match=name):
        read(SAME_TABLE[name][:-30], name)
