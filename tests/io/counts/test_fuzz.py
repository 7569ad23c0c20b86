"""Whatever a document, an archive or another tool's file holds, only a TopoiError may escape."""

import io
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES

from topoi import Corpus, TopoiError
from topoi.io.prose.html import text_of_html, text_of_markdown

SAMPLES = [
    *("zip_dot_slash.zip", "zip_unflagged_utf8.zip", "tar_latin1_names.tar", "pdf_protected_from_editing.pdf"),
    *("zero_based.svmlight", "mm_symmetric.mtx", "mm_unsigned.mtx", "mallet_word_with_space.state"),
]
FIELDS = st.sampled_from(
    [
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "1e400",
        "nan",
        "²",
        "٣",
        "9" * 20,
        "9" * 400,
        "NA",
        "cat",
        "1:2",
        "0:1",
        "qid:1",
        ":",
        "#",
        "",
    ]
)
STARTS = {
    "ldac": [""],
    "uci": ["", "2\n2\n1\n"],
    "gibbslda": ["", "1\n"],
    "svmlight": ["", "# Column indices are zero-based\n", "# Column indices are one-based\n"],
    "mallet-state": ["#doc source pos typeindex type topic\n#alpha : 1 1\n#beta : 1\n"],
    "mm": [
        f"%%MatrixMarket matrix {layout} {field} {symmetry}\n{sizes}"
        for layout in ("array", "coordinate")
        for field in ("real", "pattern")
        for symmetry in ("general", "symmetric")
        for sizes in ("", "1 1\n", "2 2\n", "2 2 1\n")
    ],
}
MARKUP = [
    "<",
    ">",
    "</",
    "<![",
    "]]>",
    "<!--",
    "&#",
    "&",
    ";",
    "nav",
    "sup",
    "p",
    "script",
    "CDATA[",
    "9",
    " ",
    "\n",
    "---",
]
WORD_TAGS = st.sampled_from(["p", "r", "t", "sdt", "sdtPr", "del", "txbxContent", "AlternateContent", "oMath", "br"])


def read(name, content, **options):
    with tempfile.TemporaryDirectory() as folder, suppress(TopoiError):
        path = Path(folder, name)
        path.write_bytes(content)
        path.with_suffix(".vocab").write_text("apple\nbanana\ncherry\ndate\n")
        corpus = Corpus.read(path, **options)
        assert len(corpus) == len(set(corpus.ids))
        assert "".join(map(str, corpus.ids)).encode()


@pytest.mark.parametrize("name", SAMPLES)
@given(st.lists(st.tuples(st.integers(0, 2047), st.binary(max_size=2)), max_size=4))
def test_damaged_files(name, changes):
    content = bytearray((CASES / name).read_bytes())
    for place, replacement in changes:
        start = place % len(content)
        content[start : start + 1] = replacement
    read(name, content)


@pytest.mark.parametrize("format", STARTS)
@given(st.data(), st.lists(st.lists(FIELDS, max_size=8).map(" ".join), max_size=6))
def test_lines_of_counts(format, data, lines):
    start = data.draw(st.sampled_from(STARTS[format]))
    read("corpus", (start + "\n".join(lines)).encode(), format=format)


@given(st.binary(), st.sampled_from([None, "utf-8", "utf-16", "cp1252", "shift_jis", "utf-7"]))
def test_any_bytes(content, encoding):
    read("a.txt", content, format="lines", encoding=encoding)


@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_broken_markup_keeps_the_text_before_it(markup):
    assert text_of_html(f"<p>Bread</p>{markup}").startswith("Bread")
    assert text_of_markdown(f"Bread\n\n{markup}").startswith("Bread")


@given(st.recursive(st.just("bread"), lambda inner: st.builds("<{0}>{1}{2}</{0}>".format, WORD_TAGS, inner, inner)))
def test_any_nesting_in_word(body):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as package:
        package.writestr("_rels/.rels", '<all><one Type="x/officeDocument" Target="body.xml"/></all>')
        package.writestr("body.xml", f"<body>{body}</body>")
    read("a.docx", content.getvalue())
