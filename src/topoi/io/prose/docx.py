"""The text of a Word document, as it reads with every tracked change accepted.

python-docx sees no insertions, fields, text boxes or footnotes, so this walks the XML. Tags are matched without their
namespace, which differs between Word's strict and usual files, and in equations and diagrams.
"""

import io
import logging
import posixpath
import zipfile
from collections.abc import Collection, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from topoi.errors import InputError
from topoi.io.files.opening import check_zip

logger = logging.getLogger(__name__)

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # How both an encrypted file and an old .doc start.
_BESIDE_THE_BODY = ("footnotes", "endnotes", "diagramData")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_UNSEEN = ("del", "moveFrom", "pPr", "rt")  # A paragraph's properties hold tab stops; `rt` is a guide to pronunciation.


def text_of_word(data: bytes, name: str) -> str:
    if data.startswith(_COMPOUND_FILE):
        raise InputError("It has a password, or is an old .doc. Save it as .docx with no password.")
    check_zip(name, data)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        (body,) = _related(package, "", ["officeDocument"])
        if _related(package, body, ["aFChunk"]):
            logger.warning("%s embeds another file, which was not read. Saving it again in Word merges them.", name)
        parts = [body, *_related(package, body, _BESIDE_THE_BODY)]
        roots = (ElementTree.fromstring(package.read(part)) for part in parts)
        return "".join(piece for root in roots for piece in _pieces(root, [])).rstrip("\n")


def _related(package: zipfile.ZipFile, part: str, kinds: Collection[str]) -> list[str]:
    """The names of the parts of these kinds that `part` refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if part and listing not in package.namelist():
        return []
    relations = ElementTree.fromstring(package.read(listing))
    targets = (link.attrib["Target"] for link in relations if posixpath.basename(link.attrib["Type"]) in kinds)
    paths = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets)
    return list(dict.fromkeys(paths))


def _pieces(parent: Element, boxes: list[Element]) -> Iterator[str]:
    """A text box may be anchored inside a word, so it waits in `boxes` for the end of its paragraph."""
    for element in parent:
        tag = element.tag.rpartition("}")[2]
        if tag in _UNSEEN or (tag == "sdt" and _is_unfilled(element)):
            continue
        if tag == "t":
            yield element.text or ""
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag == "p":
            yield from _paragraph(element)
        elif tag == "txbxContent":
            boxes.append(element)
        elif tag == "AlternateContent":  # The same thing, for new versions of Word and for old.
            with_text = (form for form in element if form.find(".//{*}t") is not None)
            yield from _pieces(next(with_text, Element("none")), boxes)
        elif tag == "oMath":
            yield from (" ", *_pieces(element, boxes), " ")
        else:
            yield from _pieces(element, boxes)


def _paragraph(paragraph: Element) -> Iterator[str]:
    boxes: list[Element] = []
    yield from _pieces(paragraph, boxes)
    yield "\n"
    for box in boxes:
        yield from _pieces(box, [])


def _is_unfilled(field: Element) -> bool:
    """Whether a form's field still shows its prompt, such as "Click here to enter text"."""
    return field.find("{*}sdtPr/{*}showingPlcHdr") is not None
