"""Files that plainly hold records of a kind that there is no reader for."""

import re
from collections import Counter, defaultdict

_OPENINGS = {
    "XML": re.compile(r"<\?xml|<!DOCTYPE"),
    "iCalendar or vCard": re.compile(r"BEGIN:V(?:CALENDAR|CARD|EVENT)", re.IGNORECASE),
    "RTF": re.compile(r"\{\\rtf"),
    "SQL": re.compile(r"(?:--.*+\s*+|/\*.*+\s*+)*+(?:CREATE TABLE|INSERT INTO|DROP TABLE|PRAGMA|BEGIN TRANSACTION)\b"),
    "WARC": re.compile(r"WARC/[01]"),
}
_ELEMENT = re.compile(r"</?[A-Za-z][\w:.-]*+(?:\s[^<>]*+)?/?>")
# `Title: x`, `- title: x`, `title = x`, `TI  - x`, `TI x`, `%T x`, `=245 x`, `{Title}: x`
_TAGGED = re.compile(
    r"[-\s]*+(?:([{\[]?[^\W\d][\w/ .()-]{0,30}?[}\]]?) ?[:=：]|([A-Z][A-Z0-9]{1,3}|[%.=#$]\w{1,5})(?: +-)?(?=\s|$))(.*)"
)


def kind_of_records(lines: list[str]) -> str | None:
    """What these lines, none of them empty, are in a few words, if they are records."""
    head = "\n".join(lines).lstrip()
    for kind, opening in _OPENINGS.items():
        if opening.match(head):
            return kind
    n_bare_elements = sum(bool(_ELEMENT.fullmatch(line.strip())) for line in lines)
    if _ELEMENT.match(head) and n_bare_elements >= max(len(lines) / 10, 2):
        return "XML"
    tags = _recurring_tags(lines)
    return f"lines tagged {', '.join(tags[:4])}" if tags else None


def _recurring_tags(lines: list[str]) -> list[str]:
    """Tags that come once in each record. Speakers take turns too, but none says only names, numbers and codes."""
    values: dict[str, list[str]] = defaultdict(list)
    order = []
    for match in filter(None, map(_TAGGED.fullmatch, lines)):
        tag = match[1] or match[2]
        order.append(tag)
        values[tag].append(match[3].strip())
    counts = Counter(order)
    n_records = next((counts[tag] for tag in order if counts[tag] > 1), 0)
    regular = [tag for tag, n in counts.items() if n > 1 and 0.8 * n_records <= n <= n_records + 1]
    has_data = any(all(map(_is_datum, values[tag])) for tag in regular)
    is_tagged = len(regular) > 2 and sum(n for n in counts.values() if n > 1) > len(lines) / 3
    return regular if is_tagged and has_data else []


def _is_datum(value: str) -> bool:
    return len(value.split()) <= 4 and not value.endswith((".", "?", "!", "。", "？")) and len(value) < 40
