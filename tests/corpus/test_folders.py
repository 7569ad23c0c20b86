import shutil

import docx
import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from topoi import LDA, Corpus, TopoiError


@pytest.fixture
def folder(tmp_path):
    files = {"b.txt": "Bread", "sub/deep/a.TXT": "Comet", "sub/51122": "", ".git/x.txt": "Hidden", "photo.png": "?"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_folder_is_read_recursively_and_other_files_are_named(folder, caplog):
    corpus = Corpus.read(folder)
    assert (corpus.ids, corpus.texts) == (["b.txt", "sub/51122", "sub/deep/a.TXT"], ["Bread", "", "Comet"])
    assert "photo.png" in caplog.text


def test_a_glob(folder):
    assert Corpus.read(folder / "**" / "*.txt").ids == ["b.txt"]


def test_each_file_has_its_own_encoding(tmp_path):
    german, chinese = (
        "Die Bäume blühen früh, und die Straße führt über den Fluss.",
        "今天的足球比赛非常精彩，主队取得了胜利。",
    )
    texts = {"cp1252": german, "gb18030": chinese, "utf-16": german, "utf-8": chinese}
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_text(text, encoding)
    assert Corpus.read(tmp_path).texts == list(texts.values())


def test_faults_are_named(folder):
    (folder / "empty").mkdir()
    for source, options, cause in (
        ("empty", {}, "no text files"),
        ("absent", {}, "no file"),
        (".", {"text": "a"}, "no columns"),
    ):
        with pytest.raises(TopoiError, match=cause):
            Corpus.read(folder / source, **options)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_like_its_folder(folder, kind, tmp_path_factory):
    archive = Corpus.read(shutil.make_archive(tmp_path_factory.mktemp("out") / "docs", kind, folder))
    assert (archive.ids, archive.texts) == (Corpus.read(folder).ids, Corpus.read(folder).texts)
    assert archive.metadata["folder"].tolist() == [".", "sub", "sub/deep"]


def test_a_folder_of_tables_is_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,cat\n")
    (tmp_path / "b.jsonl").write_text('{"ID": 2, "Text": "dog"}')
    corpus = Corpus.read(tmp_path)
    assert (corpus.ids, corpus.texts, list(corpus.metadata["file"])) == (
        ["1", "2"],
        ["cat", "dog"],
        ["a.csv", "b.jsonl"],
    )


def write_pdf(path, text):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, content = pypdf.PdfWriter(), StreamObject()
    page = writer.add_blank_page(200, 200)
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(path)


def test_every_kind_of_document_gives_its_words_and_a_damaged_one_keeps_its_row(tmp_path, caplog):
    (tmp_path / "a.md").write_text("---\nlayout: post\n---\n# Bread\n\nFresh [yeast](docs/other.md)\n")
    (tmp_path / "b.html").write_text("<nav>Home</nav><style>p{}</style><h1>Bread</h1><p>Fresh<br>ye<b>ast</b></p>")
    word = docx.Document()
    word.add_paragraph("Bread")
    word.add_table(1, 1).cell(0, 0).text = "Fresh yeast"
    word.save(tmp_path / "c.docx")
    write_pdf(tmp_path / "d.pdf", "Bread, fresh yeast")
    (tmp_path / "e.pdf").write_text("%PDF-1.4 cut short")
    corpus = Corpus.read(tmp_path)
    assert [corpus.tokens[row] for row in range(4)] == [["bread", "fresh", "yeast"]] * 4
    model = LDA(1).fit(corpus)
    assert (
        model.documents()["status"].tolist()
        == model.documents(corpus)["status"].tolist()
        == ["ok"] * 4 + ["unreadable"]
    )
    assert "e.pdf" in caplog.text
