"""Tables as people really save them."""

import csv
import io
import json

import pytest

from topoi import Corpus, TopoiError

HEADER = ["id", "text", "year"]
ROWS = [
    ["00123", "The café serves crème brûlée; the chef’s “best”, they say", "2001"],
    ["1e5", 'A "quoted" telescope,\nand a second line', "2002"],
    ["NA", "", "2003"],
    ["=1+1", "Müller plays the violin in Zürich", "2004"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


def as_json_lines(separator="\n", **options):
    return separator.join(json.dumps(dict(zip(HEADER, row, strict=True)), **options) for row in ROWS)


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
        (b"text\n\xe9", {"encoding": "utf-8"}, "as utf-8"),
        ("text\na", {"encoding": "nonsense"}, "nonsense"),
        ('{"text": "a"}\n{"text": \n', {"name": "in.jsonl"}, "not valid JSON"),
        ("[" * 100_000, {"name": "in.jsonl"}, "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named(read, content, options, cause):
    with pytest.raises(TopoiError, match=cause):
        read(content, **options)
