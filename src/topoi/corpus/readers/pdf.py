"""The text layer of a PDF, and the answers typed into its form."""

import io
import logging

from topoi import checks
from topoi.errors import InputError
from topoi.text.summary import counted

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
    answers = [answer for answer in reader.get_form_text_fields().values() if isinstance(answer, str)]
    text = "\n".join([*pages, *answers])
    if not text.strip():
        raise InputError("It has no text layer. A scan needs OCR first.")
    if n_scanned := sum(
        not words.strip() and bool(page.images) for words, page in zip(pages, reader.pages, strict=True)
    ):
        logger.warning(
            "%s has %s with a picture and no text. A scan needs OCR first.", name, counted(n_scanned, "page")
        )
    return text
