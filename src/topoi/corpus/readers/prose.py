"""Files that are one document each: text, Markdown, HTML, Word and PDF."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from topoi import checks
from topoi.corpus.chunking import in_parts
from topoi.corpus.documents import LONGEST_DOCUMENT, Documents
from topoi.corpus.file_contents import File, check_zip, decode
from topoi.errors import InputError, MissingExtraError, TooLargeError

logger = logging.getLogger(__name__)

PLAIN = ("", ".txt", ".text", ".rst")
MARKDOWN = (".md", ".markdown")
HTML = (".html", ".htm", ".xhtml")
RICH = (*MARKDOWN, *HTML, ".docx", ".pdf")
MOST_NAMED = 20

_FRONT_MATTER = re.compile(r"\A---\r?\n(?:\w[\w -]*:.*\n(?:[ \t-].*\n)*?)+---\r?\n")
_NOT_PROSE = ["script", "style", "noscript", "template", "svg", "nav", "footer"]
_BLOCKS = re.compile(r"^(?:p|div|br|hr|li|d[td]|t[dhr]|h[1-6]|title|pre|blockquote|section|article|header|option)$")


def is_prose(file: File) -> bool:
    return file.suffix in (*PLAIN, *RICH) or file.suffix[1:].isdigit()


def read_prose(files: list[File], encoding: str | None) -> Iterator[Documents]:
    """A document for each file, whether or not it can be read. Sub-folders become the column `folder`."""
    nested = any("/" in file.name for file in files)
    n_unreadable = 0

    def attempt(file: File) -> tuple[str, str | None]:
        nonlocal n_unreadable
        try:
            return file.name, text_of(file, encoding)
        except MissingExtraError:
            raise
        except Exception as error:  # The readers of PDF and Word raise all kinds on damaged files.
            n_unreadable += 1
            if n_unreadable == len(files):
                raise InputError(f"No file could be read. The last, {file.name}: {error}") from error
            if n_unreadable <= MOST_NAMED:
                logger.warning("%s is unreadable: %s", file.name, error)
            return file.name, None

    for part in in_parts(map(attempt, files), lambda entry: len(entry[1] or "")):
        folders = [PurePosixPath(name).parent.as_posix() for name, _ in part]
        metadata = pd.DataFrame({"folder": folders} if nested else {}, range(len(part)))
        unreadable = np.array([text is None for _, text in part])
        texts = [text or "" for _, text in part]
        yield Documents(texts, ids=[name for name, _ in part], metadata=metadata, unreadable=unreadable)


def text_of(file: File, encoding: str | None) -> str:
    data = file.read()
    if file.suffix == ".pdf":
        return _of_pdf(data)
    if file.suffix == ".docx":
        check_zip(file.name, data)
        return _of_word(data)
    text = decode(data, file.name, encoding, is_html=file.suffix in HTML)
    if len(text) > LONGEST_DOCUMENT:
        raise TooLargeError(f"It is over the limit of {LONGEST_DOCUMENT:,} characters. Split it.")
    if file.suffix in MARKDOWN:
        text = MarkdownIt().render(_FRONT_MATTER.sub("", text))
    return _of_html(text) if file.suffix in (*MARKDOWN, *HTML) else text


def _of_html(markup: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # That the markup looks like a file name, or like XML.
        page = BeautifulSoup(markup, "html.parser")
    for element in page(_NOT_PROSE):
        element.extract()
    for element in page(_BLOCKS):
        element.insert(0, "\n")
        element.append("\n")
    return page.get_text().strip()


def _of_word(data: bytes) -> str:
    docx = checks.extra("docx", "documents")
    body = docx.Document(io.BytesIO(data)).element.body
    return "\n".join(paragraph.text for paragraph in body.xpath(".//w:p"))  # Those in tables too.


def _of_pdf(data: bytes) -> str:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pypdf = checks.extra("pypdf", "documents")
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    text = "\n".join(page.extract_text() for page in pages)
    if not text.strip():
        raise InputError("It has no text layer. A scan needs OCR first.")
    return text
