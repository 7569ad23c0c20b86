"""Word, PDF, HTML and Markdown."""

import sys
import zipfile

import docx
import pypdf
import pytest
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, StreamObject, TextStringObject
from samples import CASES

from topoi import LDA, Corpus, TopoiError


def dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf_of(text):
    writer, content = pypdf.PdfWriter(), StreamObject()
    page = writer.add_blank_page(200, 200)
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    return writer


def test_every_kind_of_document_gives_its_words_and_a_damaged_one_keeps_its_row(tmp_path, caplog):
    (tmp_path / "a.md").write_text("---\nlayout: post\n---\n# Bread\n\nFresh [yeast](docs/other.md)\n")
    (tmp_path / "b.html").write_text("<nav>Home</nav><style>p{}</style><h1>Bread</h1><p>Fresh<br>ye<b>ast</b></p>")
    word = docx.Document()
    word.add_paragraph("Bread")
    word.add_table(1, 1).cell(0, 0).text = "Fresh yeast"
    word.save(tmp_path / "c.docx")
    pdf_of("Bread, fresh yeast").write(tmp_path / "d.pdf")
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


def words_of(path):
    return Corpus.read(path).texts[0].split()


def write_word(path, body, namespace="http://schemas.openxmlformats.org/wordprocessingml/2006/main", **notes):
    def relations(targets):
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        links = "".join(f'<Relationship Type="{kind}/{name}" Target="{target}"/>' for name, target in targets.items())
        return f"<Relationships>{links}</Relationships>"

    with zipfile.ZipFile(path, "w") as package:
        package.writestr("_rels/.rels", relations({"officeDocument": "/word/document2.xml"}))
        package.writestr("word/_rels/document2.xml.rels", relations({name: f"{name}.xml" for name in notes}))
        for name, content in {"document2": body, **notes}.items():
            package.writestr(f"word/{name}.xml", f'<document xmlns="{namespace}">{content}</document>')
    return path


def run_of(text):
    return f"<r><t>{text}</t></r>"


def test_word_fields_insertions_and_text_boxes_are_read_once():
    words = words_of(CASES / "word_fields_and_insertions.docx")
    assert " ".join(words) == "plain INSERTED answer: FORMFIELD in SMARTTAG FIELD TEXTBOX CELL"


def test_footnotes_and_endnotes_follow_the_body_in_a_strict_file(tmp_path):
    path = write_word(
        tmp_path / "a.docx",
        f"<p>{run_of('Bread')}</p>",
        namespace="http://purl.oclc.org/ooxml/wordprocessingml/main",
        footnotes=f"<footnote><p>{run_of('yeast')}</p></footnote>",
        endnotes=f"<endnote><p>{run_of('flour')}</p></endnote>",
    )
    assert words_of(path) == ["Bread", "yeast", "flour"]


@pytest.mark.parametrize(
    ("between", "words"),
    [
        ("<r><softHyphen/></r>", "sunrise"),
        ("<r><noBreakHyphen/></r>", "sun-rise"),
        ("<r><tab/></r>", "sun rise"),
        ("<r><br/></r>", "sun rise"),
        (f"<moveFrom>{run_of('gone')}</moveFrom>", "sunrise"),
        ("<r><instrText>PAGEREF x</instrText></r>", "sunrise"),
        (f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run_of('Click')}</sdtContent></sdt>", "sunrise"),
        (f"<r><pict><txbxContent><p>{run_of('box')}</p></txbxContent></pict></r>", "sunrise box"),
        ("<r><AlternateContent><Choice/><Fallback><t>😀</t></Fallback></AlternateContent></r>", "sun😀rise"),
        (f"<ruby><rt>{run_of('ひ')}</rt><rubyBase>{run_of('日')}</rubyBase></ruby>", "sun日rise"),
        (f"<oMath>{run_of('x')}</oMath>", "sun x rise"),
    ],
)
def test_word_neither_fuses_nor_parts_words(between, words, tmp_path):
    path = write_word(tmp_path / "a.docm", f"<p>{run_of('sun')}{between}{run_of('rise')}</p>")
    assert words_of(path) == words.split()


def test_a_word_file_with_a_password_is_named(tmp_path):
    (tmp_path / "a.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(100))
    with pytest.raises(TopoiError, match="password"):
        Corpus.read(tmp_path / "a.docx")


def test_a_pdf_protected_from_editing_is_read():
    assert words_of(CASES / "pdf_protected_from_editing.pdf")


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_only_a_password_to_open_stops_a_pdf(algorithm, tmp_path):
    for name, password in ("open.pdf", ""), ("shut.pdf", "secret"):
        writer = pdf_of("Fresh bread")
        writer.encrypt(password, "owner", algorithm=algorithm)
        writer.write(tmp_path / name)
    assert words_of(tmp_path / "open.pdf") == ["Fresh", "bread"]
    with pytest.raises(TopoiError, match="needs a password"):
        Corpus.read(tmp_path / "shut.pdf")


def test_the_answers_in_a_pdf_form_are_read(tmp_path):
    writer = pdf_of("Opinion")
    field = dictionary(FT=NameObject("/Tx"), T=TextStringObject("q1"), V=TextStringObject("stale bread"))
    writer.root_object[NameObject("/AcroForm")] = dictionary(Fields=ArrayObject([writer._add_object(field)]))
    writer.write(tmp_path / "a.pdf")
    assert words_of(tmp_path / "a.pdf") == ["Opinion", "stale", "bread"]


def test_a_scanned_page_among_typed_ones_is_named(tmp_path, caplog):
    writer = pdf_of("Bread")
    writer.add_blank_page()
    picture = StreamObject()
    picture.set_data(b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q")
    writer.add_blank_page().replace_contents(picture)
    writer.write(tmp_path / "a.pdf")
    assert words_of(tmp_path / "a.pdf") == ["Bread"]
    assert "a.pdf has 1 page with a picture" in caplog.text


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(TopoiError, match='extra "documents"'):
        Corpus.read(CASES / "pdf_protected_from_editing.pdf")


def test_adjacent_blocks_are_separate_words():
    assert words_of(CASES / "html_adjacent_blocks.html") == ["alpha", "beta", "gamma", "delta", "eps", "zeta"]


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<details><summary>sun</summary>rise</details><news-card>moon</news-card>set", "sun rise moon set"),
        ("sun<nav>Home</nav>rise<img src=x>set", "sun rise set"),
        ("<div><nav><ul><li>Home</div>sun<svg/>rise</nav>set", "sun rise set"),
        ("<span>S</span>un<wbr><!-- no --><EM>rise</EM>", "Sunrise"),
        ("<a href=x>sun</a><a href=y>rise</a> <del>old</del><ins>new</ins>", "sun rise old new"),
        ("sun<sup><a>12</a></sup> M<sup>me</sup>", "sun 12 Mme"),
        ("<ruby>日<rp>(</rp><rt>ひ</rt></ruby>本", "日本"),
        ("<p>AT&amp;T caf&eacute; AT&T", "AT&T café AT&T"),
        ("<![if !supportLists]>sun<![endif]><o:p></o:p>rise <![CDATA[moon]]>", "sun rise moon"),
    ],
)
def test_html_neither_fuses_nor_parts_words(markup, words, tmp_path):
    (tmp_path / "a.html").write_text(markup, "utf-8")
    assert words_of(tmp_path / "a.html") == words.split()


@pytest.mark.parametrize(
    ("case", "words"), [("hyphen_non_ascii", "государственный бюджет"), ("hyphen_soft", "irrigation orchard")]
)
def test_words_broken_at_the_end_of_a_line_are_whole(case, words):
    assert set(words.split()) <= set(Corpus.read(CASES / case).tokens[0])
