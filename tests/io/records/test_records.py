"""Files of records: each gives a document a record, and what is unknown is refused."""

import gzip
import io
import json
import re
import shutil
import textwrap
import tracemalloc
from email.message import EmailMessage
from pathlib import Path

import docx
import pandas as pd
import pytest
from samples import CASES, zipped

from topoi import Corpus, TopoiError
from topoi.io import chunking
from topoi.io.options import Reading, ReadOptions
from topoi.io.source import Source

TITLES = ["Mulch and beans", "Clover and bees", "Frost on plums", "Drip lines"]
BODIES = [
    "Mulching keeps the soil damp through the dry weeks of summer, and the beans grow taller.",
    "Bees visit the clover strips early in the morning, before the orchard warms up.",
    "A late frost damaged the plum blossom on the lower slope of the valley.",
    "Drip lines saved a third of the water that the old sprinklers used.",
]
TITLED = [f"{title} {body}" for title, body in zip(TITLES, BODIES, strict=True)]
YEARS = {"year": [2016, 2017, 2018, 2019]}


def dates(layout, numbers=range(1, 5)):
    return {"date": [pd.Timestamp(layout.format(number)) for number in numbers]}


RIGHT = {
    "records_ris.ris": (TITLED, YEARS | {"authors": [f"Writer, {letter}." for letter in "ABCD"]}),
    "records_bibtex.bib": (TITLED, YEARS | {"authors": ["Writer, A."] * 4}),
    "records_medline.txt": (TITLED, YEARS | {"authors": ["Writer, Any"] * 4}),
    "records_wos_plain.txt": (TITLED, YEARS | {"authors": ["Writer, A"] * 4}),
    "records_refworks.txt": (TITLED, YEARS | {"authors": ["Writer"] * 4}),
    "refused_wos_tab.txt": (TITLED, YEARS),
    "records_nexis.txt": (TITLED, dates("2019-03-0{}") | {"source": ["The Valley Post"] * 4}),
    "records_mail.mbox": (TITLED, dates("2021-03-0{} 10:00") | {"sender": ["list@example.org"] * 4}),
    "records_twitter_archive.js": (BODIES, dates("2021-03-0{} 10:00")),
    "records_whatsapp.txt": ([*BODIES, ""], {"author": ["Gardener Two", "Gardener One"] * 2 + ["Gardener One"]}),
    "telegram_formatted_text.json": (
        [f"{body} {title}" for title, body in zip(TITLES, BODIES, strict=True)],
        dates("2023-0{}-01 10:00") | {"author": ["Club"] * 4},
    ),
    "records_subtitles.vtt": (BODIES, {}),
    "refused_subtitles.srt": (BODIES, {}),
    "records_gutenberg_wrapped.txt": (BODIES, {}),
}
SAVINGS = {
    "as it is": lambda text: text.encode(),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "DOS": lambda text: f"{text}\x1a".encode(),
    "padded": lambda text: f"\n\n{text}\n\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "spaces at line ends": lambda text: re.sub(r"(?<=\S)\n", " \n", text).encode(),
}


def case_text(name):
    return (CASES / name).read_text("utf-16" if name == "refused_wos_tab.txt" else "utf-8-sig")


def texts(documents):
    return [" ".join(text.split()) for text in documents.texts]


@pytest.fixture
def load(tmp_path):
    def load(content, name="in.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Source(tmp_path / name, ReadOptions(**options)).load()

    return load


@pytest.mark.parametrize("name", RIGHT)
def test_a_document_for_each_record(name):
    corpus = Corpus.read(CASES / name)
    assert texts(corpus) == RIGHT[name][0]
    assert {column: corpus.metadata[column].tolist() for column in RIGHT[name][1]} == RIGHT[name][1]


@pytest.mark.parametrize("name", RIGHT)
@pytest.mark.parametrize("saving", SAVINGS)
def test_the_content_tells_the_format_however_it_is_saved(load, name, saving):
    documents = load(gzip.compress(SAVINGS[saving](case_text(name))), "export.txt.gz")
    assert texts(documents) == RIGHT[name][0]
    assert documents.metadata.equals(Source(CASES / name).load().metadata)


@pytest.mark.parametrize("name", [name for name in RIGHT if "gutenberg" not in name and "tele" not in name])
def test_a_folder_of_batches(tmp_path, name):
    stems = ["tweets", "tweets-part1"] if "twitter" in name else ["a", "b"]
    for stem in stems:
        (tmp_path / stem).with_suffix(Path(name).suffix).write_text(case_text(name).replace('"10', f'"{len(stem)}'))
    (tmp_path / "README.txt").write_text("Saved on Monday.")
    documents = Source(tmp_path).load()
    assert texts(documents) == 2 * RIGHT[name][0] and documents.metadata["file"].nunique() == 2


def test_references_in_a_store_and_for_a_model_of_abstracts(tmp_path):
    stored = Corpus.read(CASES / "records_ris.ris", text="abstract", store=tmp_path / "store", n_jobs=1)
    assert list(stored.texts) == BODIES and stored.metadata["title"].tolist() == TITLES
    assert Source(CASES / "records_medline.txt").like(stored.reading).load().texts == BODIES


def test_a_wos_table_under_a_title(load):
    assert texts(load("My search\n\n" + case_text("refused_wos_tab.txt").replace("TI\t", "ti\t"))) == TITLED


def test_wos_keywords_are_no_ids():
    documents = Source(CASES / "refused_wos_tab.txt").load()
    assert (documents.ids, documents.metadata["keywords_plus"][0]) == ([0, 1, 2, 3], "SOIL; WATER")


@pytest.mark.parametrize(
    "content",
    [
        "Provider: A library\n\nTY  - JOUR\nT1  - Café soil\nA1  - Ash, A\nA1  - Oak, B\nY1  - 2001/05//\nJO  - Loam\n"
        "N2  - It is\n50% damp\nER  -\n",
        "FN x\nVR 1.0\nPT J\nAU Ash, A\n   Oak, B\nTI Café\n   soil\nSO Loam\nAB It is 50% damp\nPY 2001\nER\nEF",
        "%0 Journal Article\n%T Café soil\n%A Ash, A\n%A Oak, B\n%J Loam\n%D 2001\n%X It is 50% damp\n",
        "PMID- 1\nTI  - Café soil\nAB  - It is 50% damp\nAU  - Ash, A\nAU  - Oak, B\nTA  - Loam\nDP  - 2001 Fall\n",
        'Scopus\nEXPORT DATE: 1 May\n@string{j = "Loam"}\n@Article{k,\n Title = "{Caf\\\'e} soil", Journal = j,\n'
        " author = {Ash, A and\n Oak, B}, date = {2001-05}, abstract = {It is 50% \\emph{damp}}}",
    ],
)
def test_other_forms_of_a_reference(load, content):
    documents = load(content)
    assert texts(documents) == ["Café soil It is 50% damp"]
    assert documents.metadata.loc[0, ["year", "authors", "source"]].tolist() == [2001, "Ash, A; Oak, B", "Loam"]


def test_bibtex_keeps_a_repeated_key_and_names_a_broken_entry(load):
    assert load('@book{k, title={Ash}}\n@book{k, title="Oak"}', "in.bib").texts == ["Ash", "Oak"]
    with pytest.raises(TopoiError, match="line 2"):
        load("@book{k, title={Ash}}\n@book{j, title={Oak\n", "in.bib")


def test_nexis_uni_in_word(tmp_path):
    document = docx.Document()
    for title, body in zip(TITLES, BODIES, strict=True):
        top = [title, "The Post", "2 March 2019 Saturday", "Copyright 2019 Post", "Length:\xa015 words", "Byline: Ash"]
        for line in [*top, "Body", body, "Classification", "Language: ENGLISH", "Load-Date: May 1, 2019"]:
            document.add_paragraph(line)
        document.add_paragraph("End of Document")
    document.save(tmp_path / "Files (4).DOCX")
    documents = Source(tmp_path / "Files (4).DOCX").load()
    assert texts(documents) == TITLED
    assert documents.metadata.loc[3, ["date", "author"]].tolist() == [pd.Timestamp("2019-03-02"), "Ash"]


def test_a_folder_of_mime_messages(tmp_path):
    for number, subtype in enumerate(["plain", "html"]):
        message = EmailMessage()
        message["Subject"] = "Crème brûlée"
        message["From"] = "Zoë <z@example.org>"
        message["Date"] = "Mon, 01 Mar 2021 10:00:00 +0200"
        message.set_content("<p>Très bon</p>" if number else "Très bon", subtype, "latin-1", "base64")
        if not number:
            message.add_alternative("<p>Très bon</p>", "html")
        message.add_attachment("An attached list", filename="list.txt")
        (tmp_path / f"{number}.eml").write_bytes(bytes(message))
    documents = Source(tmp_path).load()
    assert documents.texts == ["Crème brûlée\n\nTrès bon"] * 2
    assert documents.metadata.loc[1, ["sender", "date"]].tolist() == [
        "Zoë <z@example.org>",
        pd.Timestamp("2021-03-01 08:00"),
    ]


def test_from_in_a_body_starts_no_message(load):
    content = "From - Mon Mar  1 10:00:00 2021\nSubject: Café\n\n>From here\n\nFrom there at 10:30 we left\n"
    assert texts(load(content, "in.mbox")) == ["Café From here From there at 10:30 we left"]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/13/21, 9:05\u202fPM - ",
        "[13/03/2021, 21:05:00] ",
        "\u200e[3/13/21, 9:05:00 PM] ",
        "13.03.21, 21:05 - ",
        "13/3/21 9:05 p. m. - ",
        "[13-03-2021 21:05:00] ",
        "2021-03-13, 9:05 p.m. - ",
        "2021/3/13 下午9:05 - ",
        "2021. 3. 13. 오후 9:05 - ",
        "13/03/21 21.05 - ",
        "١٣\u200f/٣\u200f/٢٠٢١، ٩:٠٥ م - ",
    ],
)
def test_whatsapp_in_other_locales(load, stamp):
    documents = load(f"{stamp}Ash joined\n{stamp}Ash: Note: rain\ntoday\n{stamp}Oak: <Medien ausgeschlossen>\n")
    assert documents.texts == ["Note: rain\ntoday", ""]
    assert documents.metadata.to_dict("list") == {
        "author": ["Ash", "Oak"],
        "date": [pd.Timestamp("2021-03-13 21:05")] * 2,
    }


def test_whatsapp_says_when_it_guesses_the_order_of_dates(load, caplog):
    documents = load("3/1/21, 09:00 - Ash: rain\n3/2/21, 09:00 - Oak: sun\n")
    assert documents.metadata["date"].dt.day.tolist() == [1, 2] and "month first" in caplog.text


def test_whole_archives(load):
    twitter = {"data/tweets.js": case_text("records_twitter_archive.js"), "Your archive.html": "<p>Hello</p>"}
    assert load(zipped(twitter), "twitter.zip").ids == ["101", "102", "103", "104"]
    chat = {
        "_chat.txt": "[13/03/2021, 21:05:00] Ash: rain\n[13/03/2021, 21:06:00] Ash: \u200eimage omitted",
        "a.jpg": "",
    }
    assert load(zipped(chat), "chat.zip").texts == ["rain", ""]
    messages = [{"id": 1, "type": "service", "text": ""}, {"id": 2, "type": "message", "from": "Ash", "text": "rain"}]
    account = {"about": "From Telegram", "chats": {"list": [{"name": name, "messages": messages} for name in "AB"]}}
    assert load(json.dumps(account), "result.json").metadata["chat"].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\nNOTE made today\n\nintro\n00:01.000 --> 00:02.000\n<v Ash>Rain &amp;\n\nc-2\n"
        "00:02.000 --> 00:03.000\n<v Ash><i>sun</i> today.\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nRain<00:01.500><c> &</c>\n\n"
        "00:02.000 --> 00:03.000\nRain &\nsun today.\n",
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}Rain &\n2\n00:00:02,000 --> 00:00:03,000\nsun today.\n",
        "1\n00:00:01,000 --> 00:00:02,000\nRain &\n \n2\n00:00:02,000 --> 00:00:03,000\n\nsun today.\n",
        "1\r\r\n00:00:01,000 --> 00:00:02,000\r\r\nRain &\r\r\n\r\r\n"
        "2\r\r\n00:00:02,000 --> 00:00:03,000\r\r\nsun today.",
        "0:00:01.000,0:00:02.000\nRain &\nsun today.\n",
        "[Script Info]\n\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Rain &\\Nsun today.\n",
    ],
)
def test_other_forms_of_subtitles(load, content):
    assert load(content).texts == ["Rain & sun today."]


@pytest.mark.parametrize(("gap", "indent"), [("\n\n", ""), ("\n", "   ")])
@pytest.mark.parametrize("width", [40, 72])
def test_wrapped_prose(load, gap, indent, width):
    paragraphs = [" ".join(BODIES[start:] + BODIES[:start]) for start in range(4)]
    assert load(gap.join(textwrap.fill(text, width, initial_indent=indent) for text in paragraphs)).texts == paragraphs


@pytest.mark.parametrize(
    "lines",
    [
        case_text("header_invented_by_commas.txt").splitlines(),
        case_text("header_invented_in_lines.txt").splitlines(),
        ["Price, content, and design", "Late, crushed, and wet"],
        [body.lower().rstrip(".") for body in BODIES],
        [line for body in BODIES for line in (body, "")][:-1],
        [f"{speaker}: {body}" for body in BODIES for speaker in ("Ash", "Oak", "Elm")],
        [f"2021-03-01 10:00 {body}" for body in BODIES],
        [f"RT @ash: {body}" for body in BODIES] + ["AB testing works", "ID cards are lost"],
    ],
)
def test_lines_stay_lines(load, lines):
    assert load("\n".join(lines)).texts == lines


@pytest.mark.parametrize(
    "record",
    [
        "Title: Soil\nYear: 2001\nSummary: It is damp.\n\n",
        "- title: Soil\n  year: 2001\n  text: It is damp.\n",
        "ZZ Soil\nYY 2001\nXX It is damp.\n\n",
        "<item>\n<title>Soil</title>\n</item>\n",
        "<?xml version='1.0'?><a>Soil</a>\n",
        "BEGIN:VCALENDAR\nSUMMARY:Soil\nEND:VCALENDAR\n",
    ],
)
def test_unknown_records_are_refused(load, record):
    with pytest.raises(TopoiError, match=r"records of a kind.*--format lines"):
        load(record * 3)
    assert load(record * 3, format="lines").texts == (record * 3).rstrip().split("\n")


RESPONSES = [{"answer": body} for body in BODIES]


@pytest.mark.parametrize(
    "content",
    [
        {"description": "What growers said", "responses": RESPONSES},
        {"message": "OK", "data": {"page": 1, "items": RESPONSES}, "links": [{"rel": "next"}]},
        {"content": RESPONSES},
        {"description": "What growers said", "responses": BODIES},
        {"train": RESPONSES[:2], "test": RESPONSES[2:]},
        [{f"r{number}": body} for number, body in enumerate(BODIES)],
        {f"r{number}": {"text": body, "tags": [{"text": "a b"}]} for number, body in enumerate(BODIES)},
    ],
)
def test_json_records_under_a_key(load, content):
    assert load(json.dumps(content), "in.json").texts == BODIES


def test_json_with_a_key_for_each_record_takes_linear_memory(load, caplog):
    peaks = []
    for n_records in 500, 5000:
        content = "\n".join(json.dumps({"text": "damp soil", "year": 2001, f"k{n}": n}) for n in range(n_records))
        tracemalloc.start()
        documents = load(content, "in.jsonl")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 12 * peaks[0]
    assert documents.metadata["other_fields"][7] == "k7=7" and "rare fields" in caplog.text


def test_small_json_files_share_a_part(tmp_path):
    for number, body in enumerate(BODIES):
        (tmp_path / f"{number}.json").write_text(json.dumps({"text": body, "comments": [{"text": "Very true"}]}))
    assert [part.texts for part in Source(tmp_path).parts()] == [BODIES]


@pytest.mark.parametrize("name", ["notes.txt", "how it was gathered.md"])
def test_notes_beside_a_table_are_passed_over(tmp_path, name, caplog):
    pd.DataFrame({"text": BODIES}).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / name).write_text("Gathered in spring.")
    assert Source(tmp_path).load().texts == BODIES and name in caplog.text


def test_a_list_beside_documents_is_passed_over(tmp_path):
    (tmp_path / "list.csv").write_text("file,year\n0.txt,2001\n1.txt,2002\n")
    for number in 0, 1:
        (tmp_path / f"{number}.txt").write_text(BODIES[number])
    assert Source(tmp_path).load().texts == BODIES[:2]


@pytest.mark.parametrize(
    "name", ["option_encoding_ignored.xlsx", "refused_stata.dta", "parquet_spark", "word_fields_and_insertions.docx"]
)
def test_an_encoding_is_refused_for_a_binary_format(name):
    with pytest.raises(TopoiError, match="Leave out --encoding"):
        Source(CASES / name, ReadOptions(encoding="cp1252")).load()


def test_the_header_is_checked_and_kept(load, tmp_path):
    documents = load("\n".join(f"{number}\t{body}" for number, body in enumerate(BODIES)), header=0)
    assert documents.texts == BODIES
    shutil.copy(tmp_path / "in.txt", tmp_path / "new.txt")
    assert Source(tmp_path / "new.txt").like(documents.reading).load().texts == BODIES
    assert Source(tmp_path / "in.txt", ReadOptions(header=0)).stamp() != Source(tmp_path / "in.txt").stamp()
    with pytest.raises(TopoiError, match="Leave out --header"):
        Source(CASES / "records_ris.ris", ReadOptions(header=0)).load()
    with pytest.raises(TopoiError, match="whole number"):
        Source(tmp_path, ReadOptions(header=-1))


def test_a_format_that_is_read_whole_has_a_limit(monkeypatch):
    monkeypatch.setattr(chunking, "LONGEST_WHOLE", 100)
    with pytest.raises(TopoiError, match="limit of 100"):
        Source(CASES / "records_bibtex.bib").load()


def test_parquet_folders_as_spark_and_hive_write_them(tmp_path):
    assert len(Source(CASES / "parquet_spark").load().texts) == 4
    shutil.copytree(CASES / "parquet_hive", tmp_path / "table", copy_function=shutil.copyfile)
    for path in list(tmp_path.rglob("*.parquet")):
        path.rename(path.with_name("000000_0"))
    for folder in CASES / "parquet_hive", tmp_path / "table":
        assert Source(folder).load().metadata["year"].tolist() == [2020, 2020, 2021, 2021]


def test_a_book_in_a_folder_loses_its_licence(tmp_path):
    for name in "a.txt", "b.txt":
        shutil.copy(CASES / "records_gutenberg_wrapped.txt", tmp_path / name)
    assert texts(Source(tmp_path).load()) == [" ".join(BODIES)] * 2


def test_an_older_model_still_reads_wrapped_prose_as_lines():
    source = Source(CASES / "records_gutenberg_wrapped.txt").like(Reading(["text"], suffix=".txt"))
    assert source.load().texts == case_text("records_gutenberg_wrapped.txt").splitlines()


def test_another_office_format_is_named(tmp_path):
    (tmp_path / "talk.pptx").write_bytes(b"PK\x03\x04" + bytes(200))
    with pytest.raises(TopoiError, match=r"cannot read \.pptx"):
        Corpus.read(tmp_path / "talk.pptx")


def test_a_pipe_is_read_once_under_a_models_encoding(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("crème brûlée\nthé vert".encode("cp1252"))))
    source = Source("-").like(Reading(["text"], encoding="cp1252"))
    assert source.load().texts == ["crème brûlée", "thé vert"]
