"""The text layer of a PDF, and the answers typed into its form."""

import io
import logging
from typing import TYPE_CHECKING

from topoi import checks
from topoi.errors import InputError
from topoi.messages import counted

if TYPE_CHECKING:
    from pypdf import PdfReader

logger = logging.getLogger(__name__)


def text_of_pdf(data: bytes, name: str) -> str:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pypdf = checks.extra("pypdf", "documents")
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))  # It tries the empty password, which opens a merely protected file.
        pages: list[str] = [page.extract_text() for page in reader.pages]
    except pypdf.errors.FileNotDecryptedError as error:
        raise InputError("It needs a password to open. Save a copy without one.") from error
    except pypdf.errors.DependencyError:
        checks.extra("cryptography", "documents")
        raise
    text = "\n".join([*pages, *_answers(reader, name)])
    if not text.strip():
        raise InputError("It has no text layer. A scan needs OCR first.")
    wordless = (page for page, words in zip(reader.pages, pages, strict=True) if not words.strip())
    if n_scanned := sum(bool(page.images) for page in wordless):
        scanned = counted(n_scanned, "page")
        logger.warning("%s has %s with a picture and no text. A scan needs OCR first.", name, scanned)
    return text


def _answers(reader: "PdfReader", name: str) -> list[str]:
    try:
        return [answer for answer in reader.get_form_text_fields().values() if isinstance(answer, str)]
    except Exception as error:  # pypdf raises all kinds on a damaged form, which should not cost the pages.
        logger.warning("The form in %s is unreadable: %s", name, error)
        return []
