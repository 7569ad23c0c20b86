"""What bibliographic databases export as tagged lines. They are one grammar, with different tags."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TextIO

from topoi.errors import InputError
from topoi.io.chunking import bare_lines
from topoi.io.records.tabulating import Record

TEXT = ("title", "abstract")
FIELDS = (*TEXT, "year", "authors", "source", "keywords", "type", "doi", "accession")
_LISTS = ("authors", "keywords", "keywords_plus")  # These have a value a line.
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}")
_LINES_OF_PREAMBLE = 20

Tagged = dict[str, list[str]]  # The lines under each tag.


@dataclass(frozen=True)
class Dialect:
    name: str
    line: re.Pattern[str]  # A tag and its value. Any other line continues the last value.
    opening: tuple[str, ...]  # The tags that start a record.
    tags: Mapping[str, str]  # For each field, the tags that may hold it, the best first.
    closing: str | None = None
    wraps_lists: bool = True  # Otherwise, each further line of a list of authors is another author.

    def recognises(self, head: str) -> bool:
        lines = [line.rstrip() for line in head.splitlines() if line.strip()][:200]
        tags = [match[1].upper() if (match := self.line.fullmatch(line)) else None for line in lines]
        opens = any(tag in self.opening for tag in tags[:_LINES_OF_PREAMBLE])
        known = {tag for choices in self.tags.values() for tag in choices.split()}.intersection(tags)
        return opens and len(known) > 1 and not known.isdisjoint(self.tags["title"].split())

    def read(self, stream: TextIO, source: str) -> Iterator[Record]:
        return map(self.reference, self._tagged(bare_lines(stream, source), source))

    def reference(self, tagged: Tagged) -> Record:
        fields = {}
        for field, choices in self.tags.items():
            values = next((tagged[tag] for tag in choices.split() if any(tagged.get(tag, []))), [])
            fields[field] = ("; " if field in _LISTS else " ").join(filter(None, values))
        return reference(fields)

    def _tagged(self, lines: Iterable[str], source: str) -> Iterator[Tagged]:
        entries: list[tuple[str, list[str]]] = []
        n_records = 0
        for number, line in enumerate(lines, 1):
            match = self.line.fullmatch(line.lstrip("\ufeff").rstrip())  # Exports are often joined end to end.
            tag = match[1].upper() if match else None
            if entries and (tag in self.opening or (tag and tag == self.closing)):
                yield self._gathered(entries)
                entries = []
            n_records += tag in self.opening
            if match and tag and (entries or tag in self.opening):
                entries.append((tag, [(match[2] or "").strip()]))
            elif entries:
                entries[-1][1].append(line.strip())
            elif tag in self.tags["title"].split():
                raise InputError(f"The record at line {number} of {source} has no line {self.opening[0]}. Add one.")
        if entries:
            yield self._gathered(entries)
        if not n_records:
            raise InputError(
                f"{source} has no {self.name} records, which start with {self.opening[0]}. Check the format."
            )

    def _gathered(self, entries: list[tuple[str, list[str]]]) -> Tagged:
        tagged: Tagged = {}
        for tag, lines in entries:
            is_list = not self.wraps_lists and tag in self.tags["authors"].split()
            tagged.setdefault(tag, []).extend(lines if is_list else [" ".join(filter(None, lines))])
        return tagged


def reference(fields: Record) -> Record:
    """With the fields that every format has, and the year alone of a date."""
    year = _YEAR.search(fields.get("year", ""))
    return dict.fromkeys(FIELDS, "") | fields | {"year": year[0] if year else ""}


RIS = Dialect(
    "RIS",
    re.compile(r"([A-Z][A-Z0-9]|[a-z][a-z0-9](?=  ))[ \t]{1,3}-(?:\s(.*))?"),
    opening=("TY",),
    closing="ER",
    tags={
        "title": "TI T1 CT BT",
        "abstract": "AB N2",
        "year": "PY Y1 DA",
        "authors": "AU A1",
        "source": "JF T2 JO JA J2 PB",
        "keywords": "KW",
        "type": "TY",
        "doi": "DO",
        "accession": "AN ID",
    },
)
MEDLINE = Dialect(
    "MEDLINE",
    re.compile(r"(?=.{4}-)([A-Za-z]{2,4}) *-(?: (.*))?"),
    opening=("PMID",),
    tags={
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "year": "DP DEP",
        "authors": "FAU AU CN",
        "source": "JT TA",
        "keywords": "MH OT",
        "type": "PT",
        "doi": "LID AID",
        "accession": "PMID",
    },
)
WEB_OF_SCIENCE = Dialect(
    "Web of Science",
    re.compile(r"([A-Z][A-Z0-9])(?: (.*))?"),
    opening=("PT",),
    closing="ER",
    wraps_lists=False,
    tags={
        "title": "TI",
        "abstract": "AB",
        "year": "PY EA",
        "authors": "AU AF",
        "source": "SO",
        "keywords": "DE",
        "keywords_plus": "ID",
        "type": "DT PT",
        "doi": "DI",
        "accession": "UT",
        "citations": "TC",
    },
)
REFWORKS = Dialect(
    "RefWorks",
    re.compile(r"([A-Z][A-Z0-9])(?: (.*))?"),
    opening=("RT",),
    tags={
        "title": "T1",
        "abstract": "AB",
        "year": "YR FD",
        "authors": "A1",
        "source": "JF JO T2 PB",
        "keywords": "K1",
        "type": "RT",
        "doi": "DO",
        "accession": "AN ID",
    },
)
ENDNOTE = Dialect(
    "EndNote",
    re.compile(r"(%\S)(?: (.*))?"),
    opening=("%0",),
    tags={
        "title": "%T",
        "abstract": "%X",
        "year": "%D %8",
        "authors": "%A",
        "source": "%J %B %I",
        "keywords": "%K",
        "type": "%0",
        "doi": "%R",
        "accession": "%M",
    },
)


def read_medline(stream: TextIO, source: str) -> Iterator[Record]:
    """MEDLINE lists a DOI among the publisher's other numbers, each with its kind: `10.1/x [doi]`."""
    for record in MEDLINE.read(stream, source):
        before, found, _ = record["doi"].partition(" [doi]")
        yield record | {"doi": before.rpartition(" ")[2] if found else ""}


def is_wos_table(head: str) -> bool:
    return any(map(_is_wos_header, head.splitlines()[:_LINES_OF_PREAMBLE]))


def _is_wos_header(line: str) -> bool:
    tags = line.lstrip("\ufeff").upper().split()
    return "\t" in line and {"PT", "TI"} <= set(tags) and all(len(tag) == 2 for tag in tags)


def read_wos_table(stream: TextIO, source: str) -> Iterator[Record]:
    """The tags of Web of Science as a header. It quotes nothing, and ends its rows with a tab."""
    tags: list[str] = []
    for number, line in enumerate(bare_lines(stream, source), 1):
        cells = [cell.strip() for cell in line.lstrip("\ufeff").rstrip().split("\t")]
        if _is_wos_header(line):
            tags = [cell.upper() for cell in cells]
        elif not tags and len(cells) == 1:
            continue  # A title.
        elif any(cells[len(tags) :]):
            raise InputError(f"Line {number} of {source} does not fit a Web of Science header. Export it again.")
        elif any(cells):
            yield WEB_OF_SCIENCE.reference({tag: [cell] for tag, cell in zip(tags, cells, strict=False)})
