"""The names of columns."""

import unicodedata

TEXT_NAMES = ("text", "body", "content", "document", "abstract", "review", "comment", "message", "description")
# These hold the text only where none of the above could.
LESSER_TEXT_NAMES = (
    *("summary", "answer", "response", "feedback", "tweet", "post", "sentence", "transcript", "narrative"),
    *("comments", "reviews", "answers", "responses", "full_text", "selftext"),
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
