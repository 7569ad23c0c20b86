"""The formats that documents come in: how each is known, and what reads it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

from topoi.io.counts import importing
from topoi.io.files.opening import File
from topoi.io.records import bibtex, json_records, mail, nexis, paragraphs, posts, references, subtitles, whatsapp
from topoi.io.records.references import ENDNOTE, MEDLINE, REFWORKS, RIS, WEB_OF_SCIENCE
from topoi.io.records.tabulating import Record
from topoi.io.tables import stata_spss_sas

RecordReader = Callable[[File, str | None], Iterator[Record]]  # Of a file and its encoding.


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[str], bool] | None = None  # By the start of its text.
    records: RecordReader | None = None
    text: tuple[str, ...] = ()  # The fields that hold the text, where the format settles that.
    options: tuple[str, ...] = ("text", "id", "encoding")  # Those that mean something for it.


def _decoding(read: Callable[[TextIO, str], Iterator[Record]]) -> RecordReader:
    def records(file: File, encoding: str | None) -> Iterator[Record]:
        with file.text(encoding) as stream:
            yield from read(stream, file.name)

    return records


# Formats are recognised in this order.
FORMATS = {
    "csv": Format((".csv", ".tsv", ".tab"), options=("text", "id", "encoding", "header")),
    "json": Format((".json", ".jsonl", ".ndjson"), records=_decoding(json_records.read_json)),
    "parquet": Format((".parquet", ".parq", ".pq"), options=("text", "id")),
    "excel": Format((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), options=("text", "id", "sheet", "header")),
    "statistical": Format(tuple(stata_spss_sas.PROGRAMS), options=("text", "id")),
    "lines": Format(text=("text",), options=("encoding",)),
    "twitter": Format((), posts.is_twitter, _decoding(posts.read_twitter), ("text",)),
    "telegram": Format((), posts.is_telegram, _decoding(posts.read_telegram), ("text",)),
    "mbox": Format((".mbox", ".mbx"), mail.is_mailbox, mail.read_mailbox, mail.TEXT),
    "eml": Format((".eml",), mail.is_message, mail.read_message, mail.TEXT),
    "ris": Format((".ris",), RIS.recognises, _decoding(RIS.read), references.TEXT),
    "medline": Format((".nbib",), MEDLINE.recognises, _decoding(references.read_medline), references.TEXT),
    "wos": Format((".ciw", ".isi"), WEB_OF_SCIENCE.recognises, _decoding(WEB_OF_SCIENCE.read), references.TEXT),
    "wos-tab": Format((), references.is_wos_table, _decoding(references.read_wos_table), references.TEXT),
    "refworks": Format((), REFWORKS.recognises, _decoding(REFWORKS.read), references.TEXT),
    "endnote": Format((".enw",), ENDNOTE.recognises, _decoding(ENDNOTE.read), references.TEXT),
    "bibtex": Format((".bib", ".bibtex"), bibtex.is_bibtex, _decoding(bibtex.read_bibtex), references.TEXT),
    "nexis": Format((), nexis.is_nexis, nexis.read_nexis, nexis.TEXT),
    "whatsapp": Format((), whatsapp.is_chat, _decoding(whatsapp.read_chat), ("text",)),
    "subtitles": Format(
        (".srt", ".vtt", ".sbv", ".ass", ".ssa"), subtitles.is_subtitles, _decoding(subtitles.read_subtitles), ("text",)
    ),
    "paragraphs": Format((), None, _decoding(paragraphs.read_paragraphs), ("text",), options=("encoding",)),
    "mallet": Format(),
    **dict.fromkeys(importing.COUNTED, Format(options=("encoding", "vocabulary"))),
}
# What else a source may be, which `--format` cannot name.
OTHER_KINDS = {"frame": Format(options=("text", "id")), "prose": Format(options=("encoding",))}

BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
