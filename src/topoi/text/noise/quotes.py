"""The parts of a post or mail that are marked as someone else's words."""

import re
from collections.abc import Iterator

from topoi.text.text_buffer import Span

_MARKED_LINE = re.compile(r"\n[ \t]*+(?:[A-Za-z]{1,4}+|[|:]++ ?)?[>»].*+")  # Also "AL>" and "|>".
_VERBS = "wrote|writes|said|says|schrieb|schreef|écrit|escribió|scritto"
_ATTRIBUTION = re.compile(rf"\b(?:{_VERBS})\b[^:\n]{{0,60}}+:[ \t\r]*+(?=\n)")
_ENDS_IN_COLON = re.compile(r":[ \t\r]*+\n")
_OTHER_MARK = re.compile(r"(?:\n[ \t\r]*+(?=\n))*+(\n[ \t]*+[|:}\]#%=*+])")
_PARAGRAPH = re.compile(r"(?:\n[ \t\r]*+(?=\n))*+(?:\n[ \t]*+\w.*+)++")
_EARLIER_MESSAGE = re.compile(r"\n[ \t]*+(?:-{2,}+ ?(?i:(?:original|forwarded) message)|From: .*+\n(?:Sent|Date|To): )")

LONGEST_ATTRIBUTION = 250
_CUE = re.compile(r":(?:(?<=wrote:)|(?<=writes:)|(?=[ \t\r]*+(?:\n|\Z)))")
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|schreef|skrev|écrit|escribió|escreveu|scritto)\b[^:\n]{0,80}+:\Z")
_SAID = re.compile(r"\b(?:said|says)\b[^:\n]{0,20}+:\Z")
_OPENING = re.compile(r"\bIn (?:article|message)\b|\b(?:On|Am|Le|El|Em|Il giorno|Op|Den) (?:[\w.]{2,10},? ){0,2}\d")
_CITED_ARTICLE = re.compile(r"In article,? ?[<\d].*+")
_HEADER = re.compile(
    r"-----? ?(?i:original|forwarded) [Mm]essage ?-++[ \t\r]*+(?:\n[> ]*+(?:From|Sent|Date|To|Cc|Subject): .*+)*+"
)
_ORIGINAL = re.compile(r"\n[ \t]*+(?:-{2,}+ ?(?i:original message)|From: .*+\n(?:Sent|Date): )")
_FORMULA = re.compile(r"\b(?:In (?:article|message)|writes|wrote|says|said)\b")
_TEXT = re.compile(r"\w")


def attributions(text: str) -> Iterator[Span]:
    """Where a text says whom it quotes: "In article <1@a.edu> Ann writes:", or the header of an earlier mail."""
    found = [span for cue in _CUE.finditer(text) if (span := _attribution_before(text, cue.end()))]
    found += [match.span() for pattern in (_CITED_ARTICLE, _HEADER) for match in pattern.finditer(text)]
    done = 0
    for start, stop in sorted(found):
        if stop > done:
            yield max(start, done), stop
            done = stop


def removable_attributions(text: str) -> Iterator[Span]:
    """The attributions, but for the names in those that are themselves quoted, which tie a long thread together."""
    for start, stop in attributions(text):
        line = text.rfind("\n", max(start - LONGEST_ATTRIBUTION, 0), start + 1)
        if _MARKED_LINE.match(text, max(line, 0), stop):
            yield from (formula.span() for formula in _FORMULA.finditer(text, start, stop))
        else:
            yield start, stop


def quoted(text: str) -> list[Span]:
    """The marked lines, and the earlier message at the end. A text that is nothing else has none."""
    earlier = _ORIGINAL.search(text, len(text) - len(text.lstrip()))
    end = earlier.start() if earlier else len(text)
    own = "\n" + text[:end]
    if not _TEXT.search(_MARKED_LINE.sub("", own)):
        return []
    lines = [(max(line.start() - 1, 0), line.end() - 1) for line in _MARKED_LINE.finditer(own)]
    return [*lines, (end, len(text))] if earlier else lines


def is_above_its_quote(text: str) -> bool:
    """Whether a reply comes first and trails the whole earlier message, as mail programs have it."""
    spans = quoted(text)
    if not spans or _TEXT.search(text, spans[-1][1]):
        return False
    start, _ = next(attributions(text), spans[0])
    return bool(_TEXT.search(text, 0, start))


def _attribution_before(text: str, stop: int) -> Span | None:
    """The attribution that a colon ends, if it is one. It may be wrapped over two lines."""
    earliest = max(stop - LONGEST_ATTRIBUTION, 0)
    line = max(text.rfind("\n", earliest, stop) + 1, earliest)
    is_addressed = "@" in text[line:stop]
    if not (_WROTE.search(text, line, stop) or (is_addressed and _SAID.search(text, line, stop))):
        return None
    line_before = max(text.rfind("\n", earliest, max(line - 1, 0)) + 1, earliest)
    if opening := _OPENING.search(text, line, stop) or _OPENING.search(text, line_before, line):
        return opening.start(), stop
    # A name is short. "Of the garden at Giverny, which he never tired of painting, Monet wrote:" is prose.
    return (line, stop) if is_addressed or text.count(" ", line, stop) <= 8 else None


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
    for colon in _ENDS_IN_COLON.finditer(text):  # Much faster to find than the verbs.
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
