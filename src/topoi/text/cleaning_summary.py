"""A summary of what cleaning removed."""

from dataclasses import dataclass

from topoi.messages import counted, some


@dataclass(frozen=True)
class Cleaning:
    n_tokens: int  # Words and numbers in the raw text.
    n_boilerplate: int  # Of those, the ones in boilerplate,
    n_stopped: int  # and the stop words, numbers and single letters.
    commonest_stopped: list[str]
    n_rare: int
    min_documents: int
    common: list[str]
    n_phrases: int
    n_duplicates: int  # Documents with the same words as an earlier one.

    def __str__(self) -> str:
        removed = [f"stop words and numbers ({self.n_stopped / max(self.n_tokens, 1):.0%} of the text)"]
        if self.n_boilerplate:
            removed.append(f"boilerplate ({self.n_boilerplate / self.n_tokens:.1%})")
        if self.n_rare:
            removed.append(f"{counted(self.n_rare, 'word')} found in fewer than {self.min_documents} documents")
        if self.common:
            removed.append(f"{counted(len(self.common), 'very common word')} ({some(self.common)})")
        joined = f" Joined {counted(self.n_phrases, 'phrase')}." if self.n_phrases else ""
        duplicates = f" Found {counted(self.n_duplicates, 'duplicate')}, not removed." if self.n_duplicates else ""
        return f"Removed {', '.join(removed)}.{joined}{duplicates}"


def n_phrases_in(vocabulary: list[str]) -> int:
    return sum(" " in word for word in vocabulary)
