"""Files that are one document each: text, Markdown, HTML, Word and PDF."""

import logging
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from topoi.errors import InputError, MissingExtraError, TooLargeError
from topoi.io.chunking import in_parts
from topoi.io.documents import LONGEST_DOCUMENT, Documents
from topoi.io.files.opening import Decoded, File, decode_quietly
from topoi.io.prose.docx import text_of_word
from topoi.io.prose.html import text_of_html, text_of_markdown
from topoi.io.prose.pdf import text_of_pdf
from topoi.messages import counted

logger = logging.getLogger(__name__)

PLAIN = ("", ".txt", ".text", ".rst")
MARKDOWN = (".md", ".markdown")
HTML = (".html", ".htm", ".xhtml")
WORD = (".docx", ".docm")
RICH = (*MARKDOWN, *HTML, *WORD, ".pdf")
MOST_NAMED = 20


def is_prose(file: File) -> bool:
    return file.suffix in (*PLAIN, *RICH) or file.suffix[1:].isdigit()


def read_prose(files: list[File], encoding: str | None) -> Iterator[Documents]:
    """A document for each file, whether or not it can be read. Sub-folders become the column `folder`."""
    nested = any("/" in file.name for file in files)
    n_unreadable = 0
    n_doubtful = 0

    def attempt(file: File) -> tuple[str, str | None]:
        nonlocal n_unreadable, n_doubtful
        try:
            text, doubt = _text_of(file, encoding)
        except MissingExtraError:
            raise
        except Exception as error:  # The readers of PDF and Word raise all kinds on damaged files.
            n_unreadable += 1
            if n_unreadable == len(files):
                raise InputError(f"No file could be read. The last, {file.name}: {error}") from error
            if n_unreadable <= MOST_NAMED:
                logger.warning("%s is unreadable: %s", file.name, error)
            return file.name, None
        if doubt and doubt not in file.doubts_told:
            n_doubtful += 1
            if n_doubtful <= MOST_NAMED:
                logger.warning(doubt)
        return file.name, text

    for part in in_parts(map(attempt, files), lambda entry: len(entry[1] or "")):
        folders = [PurePosixPath(name).parent.as_posix() for name, _ in part]
        metadata = pd.DataFrame({"folder": folders} if nested else {}, range(len(part)))
        unreadable = np.array([text is None for _, text in part])
        texts = [text or "" for _, text in part]
        yield Documents(texts, ids=[name for name, _ in part], metadata=metadata, unreadable=unreadable)
    if n_doubtful > MOST_NAMED:
        logger.warning("The encoding of %s is in doubt as well.", counted(n_doubtful - MOST_NAMED, "more file"))


def _text_of(file: File, encoding: str | None) -> Decoded:
    data = file.read()
    if file.suffix == ".pdf":
        text, doubt = text_of_pdf(data, file.name), None
    elif file.suffix in WORD:
        text, doubt = text_of_word(data, file.name), None
    else:
        text, doubt = decode_quietly(data, file.name, encoding, is_html=file.suffix in HTML)
    if len(text) > LONGEST_DOCUMENT:
        raise TooLargeError(f"It is over the limit of {LONGEST_DOCUMENT:,} characters. Split it.")
    if file.suffix in MARKDOWN:
        text = text_of_markdown(text)
    elif file.suffix in HTML:
        text = text_of_html(text)
    return Decoded(text, doubt)
