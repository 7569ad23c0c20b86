"""Formats that list each document's words: the inputs of GibbsLDA++ and MALLET."""

from collections.abc import Iterable, Iterator, Sequence

from topoi.errors import InputError
from topoi.io.counts.count_lines import on_line
from topoi.io.documents import Counted
from topoi.io.frames import Table
from topoi.text.sequences import Sequences


def read_gibbslda(lines: Iterable[str], source: str) -> Counted:
    """The number of documents, then a line of words for each."""
    rows = list(lines)
    with on_line(1, source, "GibbsLDA++"):
        declared = int(rows.pop(0))
    while len(rows) > declared >= 0 and not rows[-1].strip():
        rows.pop()
    if len(rows) != declared:
        raise InputError(
            f"{source} starts like a GibbsLDA++ file of {declared:,} documents, but has {len(rows):,}. "
            "Mend it or, if each line is a document, set --format lines."
        )
    return Counted(Sequences.encode(line.split() for line in rows))


def read_mallet(lines: Iterable[str], source: str) -> Iterator[Table]:
    """A line a document: a name, a label and the text. Names may repeat, and then they cannot be ids."""
    split = (line.split("\t", 2) if line.count("\t") > 1 else line.split(None, 2) for line in lines if line)
    if rows := [[*fields, "", ""][:3] for fields in split]:
        names, labels, texts = map(list, zip(*rows, strict=True))
        name_column = "id" if len(set(names)) == len(names) else "name"
        yield {name_column: names, "label": labels, "text": texts}


def write_gibbslda(documents: Sequences) -> Iterator[str]:
    yield str(len(documents))
    yield from (" ".join(documents[number]) for number in range(len(documents)))


def write_mallet(documents: Sequences, names: Sequence[str], labels: Sequence[str]) -> Iterator[str]:
    for number, (name, label) in enumerate(zip(names, labels, strict=True)):
        yield f"{name} {label} {' '.join(documents[number])}"
