"""Whatever is done to a file of records, it is read or refused with a TopoiError."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CASES

from topoi import TopoiError
from topoi.io import format_detection
from topoi.io.files.opening import File
from topoi.io.formats import FORMATS
from topoi.io.records.tabulating import tables_of

SAMPLES = {
    "ris": "records_ris.ris",
    "bibtex": "records_bibtex.bib",
    "medline": "records_medline.txt",
    "wos": "records_wos_plain.txt",
    "wos-tab": "refused_wos_tab.txt",
    "refworks": "records_refworks.txt",
    "nexis": "records_nexis.txt",
    "mbox": "records_mail.mbox",
    "twitter": "records_twitter_archive.js",
    "telegram": "telegram_formatted_text.json",
    "whatsapp": "records_whatsapp.txt",
    "subtitles": "records_subtitles.vtt",
    "paragraphs": "records_gutenberg_wrapped.txt",
}
MARKS = [
    *'\n\r\t{}[]"\\:,-<>0\u200e\x1c',
    *("\n\n", "\\href", "\\frac{", "\nBody\n", "\nEnd of Document\n", "\nER\n", " --> ", " PM", "99", "=?x?b?a?="),
    *(f"\nContent-Type: text/html; charset={name}\n" for name in ("idna", "hex", "utf-16", "x", "undefined")),
    *("\nContent-Type: multipart/mixed; boundary=a\n\n--a\n", "\nContent-Transfer-Encoding: base64\n"),
]
EDITS = st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 40), st.sampled_from(MARKS) | st.text(max_size=5)))
KEYS = st.sampled_from(["text", "Text", "id", "description", "columns", "data", "messages", "tweet", "0", "a", ""])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a", "a b"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)


def check(format, content):
    file = File("in.txt", lambda: io.BytesIO(content.encode()))
    with suppress(TopoiError):
        assert format_detection.format_of(file, None, columns_named=False) in FORMATS
    with suppress(TopoiError):
        for table in tables_of(FORMATS[format].records(file, None), file.name):
            assert len(set(map(len, table.values()))) <= 1 and set(FORMATS[format].text) <= set(table)


@pytest.mark.parametrize("format", SAMPLES)
@settings(deadline=None)
@given(edits=EDITS)
def test_a_damaged_file(format, edits):
    content = (CASES / SAMPLES[format]).read_text("utf-16" if format == "wos-tab" else "utf-8")
    for place, n_removed, inserted in edits:
        place %= len(content) + 1
        content = content[:place] + inserted + content[place + n_removed :]
    check(format, content)


@pytest.mark.parametrize("format", ["json", "twitter", "telegram"])
@settings(deadline=None)
@given(value=JSON)
def test_json_of_any_shape(format, value):
    check(format, json.dumps(value))
