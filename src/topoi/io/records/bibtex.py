"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TextIO

from topoi.errors import InputError
from topoi.io.chunking import whole
from topoi.io.records.references import reference
from topoi.io.records.tabulating import Record

_NAMES = {
    "title": ("title",),
    "abstract": ("abstract", "abstractnote"),
    "year": ("year", "date"),
    "authors": ("author", "editor"),
    "source": ("journal", "journaltitle", "booktitle", "school", "institution", "publisher"),
    "keywords": ("keywords", "author_keywords"),
    "doi": ("doi",),
}
_ENTRY = re.compile(r"^[ \t]*+@[A-Za-z]++[ \t]*+[{(][^,\n]*+,\s*+[\w-]++\s*+=", re.MULTILINE)
_BARE_SIGN = re.compile(r"(?<!\\)([%&#$])")  # Databases leave them unescaped, and % would start a comment.
_NO_BRACES = str.maketrans("~", " ", "{}")


def is_bibtex(head: str) -> bool:
    return bool(_ENTRY.search(head[:3000]))


def read_bibtex(stream: TextIO, source: str) -> Iterator[Record]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    for block in parse_string(whole(stream, source)).blocks:
        # A repeated key or field troubles LaTeX, but loses no text.
        is_repeat = isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock)
        entry = block.ignore_error_block if is_repeat and isinstance(block, model.ParsingFailedBlock) else block
        if isinstance(entry, model.ParsingFailedBlock):
            line = (entry.start_line or 0) + 1
            raise InputError(f"The entry on line {line} of {source} is not valid BibTeX. Check its braces and commas.")
        if isinstance(entry, model.Entry):
            values = {field.key.lower(): str(field.value) for field in entry.fields}
            fields = {name: _plain(next(filter(None, map(values.get, keys)), "")) for name, keys in _NAMES.items()}
            authors = fields["authors"].replace(" and ", "; ")
            yield reference(fields | {"authors": authors, "type": entry.entry_type, "accession": entry.key})


def _plain(latex: str) -> str:
    if latex.startswith('"') and latex.endswith('"'):
        latex = latex[1:-1]
    if "\\" in latex:
        try:
            latex = _converter()(_BARE_SIGN.sub(r"\\\1", latex))
        except Exception:  # pylatexenc raises all kinds on a command that lacks its arguments.
            latex = re.sub(r"\\[A-Za-z]*", " ", latex)
    return " ".join(latex.translate(_NO_BRACES).split())


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    return LatexNodes2Text().latex_to_text
