"""The options for reading documents. The command line imports this at its start, so it must stay light."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path

from topoi.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about a source. These descriptions are the command line's help.

    Args:
        text: The column with the text; by default the obvious one. Repeat it to join several.
        id: The column that names the documents; by default id.
        format: Such as csv, json, excel, lines, ris, mbox, ldac or mallet; by default detected.
        encoding: By default, detected.
        sheet: The sheet of a workbook; by default the one with the most text.
        header: The line of a table that names its columns; 0 if none does. By default it is found.
        vocabulary: The words of a format that numbers them, one a line.
        missing: Codes that stand for no answer, as in rating=6,7. Repeat it for more columns.
    """

    text: list[str] = field(default_factory=list)
    id: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None
    vocabulary: Path | None = None
    missing: dict[str, list[str]] | None = None

    def given(self) -> list[str]:
        return [option.name for option in fields(ReadOptions) if getattr(self, option.name) not in (None, "", [], {})]


@dataclass(frozen=True)
class Reading(ReadOptions):
    """How documents were read, which a model keeps so as to read new ones the same way."""

    is_guess: bool = False  # Whether `text` was guessed, and not named.
    suffix: str | None = None  # The format, encoding and header hold for files with this ending only.
    kind: str | None = None  # What it was read as. A model from before files of records were known has none.

    def require_text(self, found: Collection[str], source: str) -> None:
        """A table with none of the columns is of another kind. One with only some would lose text in silence."""
        if found and (missing := [name for name in self.text if name not in found]):
            raise InputError(
                f"The model reads its text from {' and '.join(map(repr, self.text))}, but {source} has no "
                f"column {missing[0]!r}. Add it, or name the columns to read with --text (in Python, text=)."
            )
