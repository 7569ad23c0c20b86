"""News articles from LexisNexis, and from Nexis Uni."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from topoi.errors import InputError
from topoi.io.chunking import whole
from topoi.io.files.opening import File
from topoi.io.prose import reader
from topoi.io.records.tabulating import Record
from topoi.metadata import month_names

TEXT = ("title", "body")

_OPENING = re.compile(r"(?:\d+ (?:of|de|sur|van|di) \d+ DOCUMENT[A-Z]*|Do[ck]ument \d+ (?:of|von|de|sur) \d+)", re.I)
_CLOSING = re.compile("End of Document|Ende des Dokuments|Fin du document", re.I)
_FIELDS = {
    **dict.fromkeys(["byline", "autor", "auteur"], "author"),
    **dict.fromkeys(["section", "rubrik", "rubrique"], "section"),
    **dict.fromkeys(["load-date", "update", "date-chargement"], "load_date"),
    **dict.fromkeys(["length", "länge", "longueur"], "length"),
    **{name: name.replace("-", "_") for name in ("dateline", "highlight", "graphic", "subject", "publication-type")},
    **{name: name.replace("-", "_") for name in ("document-type", "journal-code", "geographic", "organization")},
    **{name: name for name in ("person", "company", "industry", "country", "state", "city", "ticker", "url")},
    **dict.fromkeys(["language", "sprache", "langue"], "stated_language"),
}
_DATE = re.compile(
    r"(?:[^\W\d]+,? )?"  # The day of the week.
    r"(?:(?P<month>[^\W\d]+)\.? (?P<day>\d\d?)|(?P<day2>\d\d?)\.? (?P<month2>[^\W\d]+)),? (?P<year>\d{4})\b"
)
_COPYRIGHT = re.compile(r"Copyright \W{0,3}\d{4}|All Rights Reserved", re.I)


def is_nexis(head: str) -> bool:
    lines = [line.strip() for line in head.splitlines()]
    is_parted = any(_OPENING.fullmatch(line) or _CLOSING.fullmatch(line) for line in lines)
    fields = {_field(line)[0] for line in lines}
    return (is_parted and "length" in fields) or ((is_parted or "Body" in lines) and "load_date" in fields)


def text_of(file: File, encoding: str | None) -> str:
    """Nexis Uni exports Word files."""
    if file.suffix in reader.RICH:
        return next(reader.read_prose([file], encoding)).texts[0]
    with file.text(encoding) as stream:
        return whole(stream, file.name)


def read_nexis(file: File, encoding: str | None) -> Iterator[Record]:
    lines = text_of(file, encoding).replace("\xa0", " ").replace("\ufeff", "").splitlines()
    n_articles = 0
    for is_numbered, article in _articles(lines):
        n_articles += 1
        yield _numbered(article) if is_numbered else _of_nexis_uni(article)
    if not n_articles:
        raise InputError(f"{file.name} has no Nexis articles. Check the format.")


def _articles(lines: Iterable[str]) -> Iterator[tuple[bool, list[str]]]:
    """The older layout opens an article with its number, after a cover page. The newer one closes it."""
    is_numbered = False
    article: list[str] = []
    for line in lines:
        opens = bool(_OPENING.fullmatch(line.strip()))
        if opens or _CLOSING.fullmatch(line.strip()):
            if (is_numbered or not opens) and any(map(str.strip, article)):
                yield is_numbered, article
            is_numbered = opens
            article = []
        else:
            article.append(line)
    if (is_numbered and any(map(str.strip, article))) or "Body" in map(str.strip, article):
        yield is_numbered, article


def _numbered(lines: list[str]) -> Record:
    """Paragraphs: the source, the date, the headline, fields, the body, more fields and a copyright notice."""
    blocks = [list(block) for is_text, block in groupby(lines, lambda line: bool(line.strip())) if is_text]
    paragraphs = [" ".join(map(str.strip, block)) for block in blocks]
    dated = next((number for number, text in enumerate(paragraphs[:4]) if _date(text)), -1)
    record = _article(source=paragraphs[0] if dated > 0 else "", date=_date(paragraphs[dated]) if dated >= 0 else "")
    texts: list[str] = []
    in_headline = True
    for block, text in zip(blocks[dated + 1 :], paragraphs[dated + 1 :], strict=True):
        name, value = _field(text)
        if name and text.partition(":")[0].isupper():
            if in_headline and len(texts) <= 2 and name != "load_date":
                record["title"] = " ".join(texts)
                texts = []
            in_headline = False
            record[name] = value
        elif not (block[0].startswith("  ") and _COPYRIGHT.match(text)):  # The notice is centred.
            texts.append(text)
    return record | {"body": "\n\n".join(texts), "date": record["date"] or _date(record.get("load_date", ""))}


def _of_nexis_uni(lines: list[str]) -> Record:
    """Lines: the headline, the source, the date, fields, `Body`, the body, and more fields."""
    lines = [line.strip() for line in lines if line.strip()]
    start = lines.index("Body") if "Body" in lines else 0
    end = next((number for number in range(start, len(lines)) if _ends_body(lines[number])), len(lines))
    # A list of results may come before the first article, so its date is the last one.
    dated = max((number for number in range(start) if _date(lines[number])), default=0)
    title, source = ["", "", *lines[:dated]][-2:]
    fields = dict(map(_field, lines[dated:start] + lines[end:]))
    fields.pop("", None)
    date = (_date(lines[dated]) if dated else "") or _date(fields.get("load_date", ""))
    body = "\n\n".join(lines[start + ("Body" in lines) : end])
    return _article(source, date) | fields | {"title": title, "body": body}


def _ends_body(line: str) -> bool:
    return line == "Classification" or _field(line)[0] == "load_date"


def _article(source: str = "", date: str = "") -> Record:
    return {"title": "", "body": "", "date": date, "source": source}


def _field(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    return _FIELDS.get(name.lower(), "") if colon else "", value.strip()


def _date(line: str) -> str:
    match = _DATE.match(line[:60])
    if not match:
        return ""
    name = "".join(month_names.tokens_of(match["month"] or match["month2"]))
    month = month_names.months().get(name)
    return f"{match['year']}-{month:02}-{int(match['day'] or match['day2']):02}" if month else ""
