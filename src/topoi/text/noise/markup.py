"""What a text holds besides prose: markup, addresses and encoded attachments."""

import html
import re
from collections.abc import Iterator

from topoi.text.text_buffer import TextBuffer

# Every pattern starts with a literal or is bounded, so none takes more than linear time.
_HIDDEN_ELEMENT = re.compile(r"<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?(?:script|style)\b))*+</\1\s*+>", re.IGNORECASE)
_TAG = re.compile(
    r"""<(?:/?[A-Za-z][\w:-]*+(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++)[^<>]*+)?\s*+/?"""
    r"|!(?:--|(?i:doctype))[^<>]*+)>"
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
_URL = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z]{2,10}://|[Ww]{3}\.)[!#-;=?-~]*+")
_EMAIL = re.compile(r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++")
_UUENCODED = r"M(?=(?:[^\n#%+<=>@\[-`]{0,60}+[#%+<=>@\[-`]){3})[ -`]{30,60}+"  # Capitals, with signs among them.
_BASE64 = r"[A-Za-z0-9+/]{60,}+={0,2}"
_ENCODED_LINE = re.compile(rf"\n(?:{_UUENCODED}|{_BASE64})(?=\r?\n)")

_ESCAPED_AGAIN = re.compile(r"&(?:amp;){1,3}(?=(?:amp|lt|gt|quot|apos|nbsp|#\w{1,7});)")


def without_entities(text: str) -> str:
    """The text with `&amp;` and the like decoded, also where an export escaped them twice."""
    return _ENTITY.sub(_decoded, _ESCAPED_AGAIN.sub("&", text)) if "&" in text else text


def strip_noise(buffer: TextBuffer, edition: int) -> None:
    if "<" in buffer.text:
        buffer.replace(_HIDDEN_ELEMENT, " ")
        buffer.replace(_TAG, " ")
    if "&" in buffer.text:
        if edition > 1:
            buffer.replace(_ESCAPED_AGAIN, "&")
        buffer.replace(_ENTITY, _decoded)
    buffer.replace(_ENCODED_LINE, "")
    if "\x1b" in buffer.text:
        buffer.replace(_TERMINAL_CODE, "")
    # These patterns try every position, so they run only where they can match.
    if "://" in buffer.text or "www." in buffer.text or "WWW." in buffer.text:
        buffer.replace(_URL, " ")
    if "@" in buffer.text:
        buffer.edit((*address.span(), " ") for address in _addresses(buffer.text))


def _addresses(text: str) -> Iterator[re.Match[str]]:
    """The e-mail addresses. Only the lines with an @ are searched, which is several times faster."""
    end = 0
    while (sign := text.find("@", end)) >= 0:
        start = max(text.rfind("\n", end, sign), end)
        end = text.find("\n", sign) % (len(text) + 1)  # Or the end of the text.
        yield from _EMAIL.finditer(text, start, end)


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])
