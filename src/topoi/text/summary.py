"""An account of what cleaning removed."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Cleaning:
    n_tokens: int  # Words and numbers in the raw text.
    n_stopped: int  # Of those, the stop words, numbers and single letters.
    n_rare: int
    min_documents: int
    common: list[str]
    unpruned_lengths: np.ndarray

    def __str__(self) -> str:
        removed = [f"stop words and numbers ({self.n_stopped / max(self.n_tokens, 1):.0%} of the text)"]
        if self.n_rare:
            removed.append(f"{counted(self.n_rare, 'word')} found in fewer than {self.min_documents} documents")
        if self.common:
            removed.append(f"{counted(len(self.common), 'very common word')} ({some(self.common)})")
        return f"Removed {', '.join(removed)}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], limit: int = 5) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:limit]) + (", ..." if len(names) > limit else "")
