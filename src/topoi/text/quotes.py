"""The parts of a post or mail that are marked as someone else's words."""

import re

_MARKED_LINE = re.compile(r"\n[ \t]*+(?:[A-Za-z]{1,4}+|[|:]++ ?)?[>»].*+")  # Also "AL>" and "|>".
_VERBS = "wrote|writes|said|says|schrieb|schreef|écrit|escribió|scritto"
_ATTRIBUTION = re.compile(rf"\b(?:{_VERBS})\b[^:\n]{{0,60}}+:[ \t\r]*+(?=\n)")
_ENDS_IN_COLON = re.compile(r":[ \t\r]*+\n")
_OTHER_MARK = re.compile(r"(?:\n[ \t\r]*+(?=\n))*+(\n[ \t]*+[|:}\]#%=*+])")
_PARAGRAPH = re.compile(r"(?:\n[ \t\r]*+(?=\n))*+(?:\n[ \t]*+\w.*+)++")
_EARLIER_MESSAGE = re.compile(r"\n[ \t]*+(?:-{2,}+ ?(?i:(?:original|forwarded) message)|From: .*+\n(?:Sent|Date|To): )")


def without_quotes(text: str) -> str:
    """The text itself if it marks no quote."""
    own = "\n" + text
    if earlier := _EARLIER_MESSAGE.search(own, len(own) - len(own.lstrip())):  # A header at the top is the text's own.
        own = own[: earlier.start()]
    return _MARKED_LINE.sub("", _without_attributed(own))[1:]


def _without_attributed(text: str) -> str:
    """After "Ann wrote:", a sign such as "|" marks her lines; elsewhere it may frame a signature."""
    pieces = []
    marks = set()
    done = 0
    for colon in _ENDS_IN_COLON.finditer(text):  # Much sooner found than the verbs.
        line_start = text.rfind("\n", 0, colon.start())
        attribution = _ATTRIBUTION.search(text, line_start, colon.end())
        if line_start < done or not attribution or _MARKED_LINE.match(text, line_start):
            continue
        if _MARKED_LINE.match(text, attribution.end()):
            continue
        if mark := _OTHER_MARK.match(text, attribution.end()):
            marks.add(re.escape(mark[1]))
        elif paragraph := _PARAGRAPH.match(text, attribution.end()):
            pieces.append(text[done:line_start])
            done = paragraph.end()
    rest = "".join(pieces) + text[done:]
    if not marks:
        return rest
    any_mark = "|".join(sorted(marks))
    return re.sub(f"(?:{any_mark}).*", "", rest)
