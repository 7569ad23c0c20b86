"""How documents were read, which a model keeps so as to read new ones the same way."""

from collections.abc import Collection
from dataclasses import dataclass

from topoi.errors import InputError


@dataclass(frozen=True)
class Reading:
    text: list[str]  # The columns that held the text, whether they were named or guessed.
    is_guess: bool = False
    id: str | None = None
    # These describe one kind of file, known by its suffix.
    suffix: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None
    kind: str | None = None  # What it was read as. A model from before files of records were known has none.
    missing: dict[str, list[str]] | None = None  # For some columns, the values that stand for no answer.

    def require_text(self, found: Collection[str], source: str) -> None:
        """A table with none of the columns is of another kind. One with only some would lose text in silence."""
        if found and (missing := [name for name in self.text if name not in found]):
            raise InputError(
                f"The model reads its text from {' and '.join(map(repr, self.text))}, but {source} has no "
                f"column {missing[0]!r}. Add it, or name the columns to read with --text (in Python, text=)."
            )
