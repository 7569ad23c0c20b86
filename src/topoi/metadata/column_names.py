"""The names of columns, and finding a column by its name."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from topoi.errors import InputError

TEXT_NAMES = ("text", "body", "content", "document", "abstract", "review", "comment", "message", "description")
# These hold the text only where none of the above could.
LESSER_TEXT_NAMES = (
    *("summary", "answer", "response", "feedback", "tweet", "post", "sentence", "transcript", "narrative"),
    *("comments", "reviews", "answers", "responses", "full_text", "selftext"),
)
_OF_IDENTIFIERS = frozenset(
    ["id", "ids", "uid", "uuid", "key", "ref", "code", "postcode", "zip", "zipcode", "postal", "plz", "phone", "fips"]
)


class Name(str):
    """A column's name, with what else its file tells of it."""

    question: str  # A survey's question or a variable's label, by which the column can also be named.
    doubt: str  # Why this may be no name, but a cell of the first document.

    def __new__(cls, name: str, question: str = "", doubt: str = "") -> "Name":
        self = super().__new__(cls, name)
        self.question = question
        self.doubt = doubt
        return self


def name_key(name: str) -> str:
    """Column names match whatever their case and padding."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").split()).casefold()


def question_of(name: str) -> str:
    return name.question if isinstance(name, Name) else ""


def is_usual(name: str) -> bool:
    return name_key(name) in ("id", *TEXT_NAMES)


def words_in(name: str) -> list[str]:
    """Those of `pub_year`, `pubYear` or `Pub year`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def is_identifier(name: str) -> bool:
    """Whether a column's name says that its numbers are labels, as `order_id` and `Postcode` do."""
    return not _OF_IDENTIFIERS.isdisjoint(words_in(name)[-1:])


def is_rating(name: str) -> bool:
    return re.search("rating|stars|score|satisf|nps", name, re.IGNORECASE) is not None


def find_column(names: Iterable[str], wanted: str, source: str) -> str:
    names = list(names)
    matches = _matching(names, wanted)
    if len(matches) != 1:
        raise InputError(f"{source} has no single column {wanted!r}. Choose from: {listed(names) or 'none'}.")
    return str(matches[0]) if isinstance(matches[0], Name) else matches[0]


def column_if_any(metadata: pd.DataFrame, wanted: str) -> pd.Series | None:
    """New documents may lack a column that the training documents had."""
    matches = _matching(list(metadata), wanted)
    return metadata[matches[0]] if matches else None


def listed(names: list[str]) -> str:
    return ", ".join(map(_with_question, names[:30]))


def _matching(names: list[str], wanted: str) -> list[str]:
    key = name_key(str(wanted))
    matches = [wanted] if wanted in names else [name for name in names if name_key(str(name)) == key]
    return matches or [name for name in names if key and name_key(question_of(name)) == key]


def _with_question(name: str) -> str:
    question = question_of(name)
    return f"{name[:60]!r} ({question[:60]})" if question not in ("", name) else repr(name[:60])
