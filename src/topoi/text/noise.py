"""What a text holds besides prose: markup, addresses and encoded attachments."""

import html
import re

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


def strip_noise(text: str) -> str:
    if "<" in text:
        text = _TAG.sub(" ", _HIDDEN_ELEMENT.sub(" ", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _TERMINAL_CODE.sub("", _ENCODED_LINE.sub("", text))
    # These two patterns try every position, so they run only where they can match.
    if "://" in text or "www." in text or "WWW." in text:
        text = _URL.sub(" ", text)
    if "@" in text:
        text = _EMAIL.sub(" ", text)
    return text
