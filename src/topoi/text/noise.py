"""What a text holds besides prose: markup, addresses and encoded attachments."""

import html
import re

from topoi.text.drafts import Draft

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


def strip_noise(draft: Draft) -> None:
    if "<" in draft.text:
        draft.replace(_HIDDEN_ELEMENT, " ")
        draft.replace(_TAG, " ")
    draft.replace(_ENTITY, lambda entity: html.unescape(entity[0]))
    draft.replace(_ENCODED_LINE, "")
    draft.replace(_TERMINAL_CODE, "")
    # These two patterns try every position, so they run only where they can match.
    if "://" in draft.text or "www." in draft.text or "WWW." in draft.text:
        draft.replace(_URL, " ")
    if "@" in draft.text:
        draft.replace(_EMAIL, " ")
