"""What decides how one document is cut into words."""

from dataclasses import dataclass

EDITION = 2  # Of the built-in rules. A saved recipe names its own, and so goes on cleaning text as it did.


@dataclass(frozen=True)
class Rules:
    language: str
    edition: int = EDITION
    conventions: frozenset[str] = frozenset()
    has_dictionary: bool = False
