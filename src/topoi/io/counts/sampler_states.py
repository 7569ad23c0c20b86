"""A sampler's state, as MALLET and GibbsLDA++ save it: every token's word and topic."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from topoi import checks
from topoi.errors import InputError
from topoi.io.counts import sidecars
from topoi.io.counts.count_lines import on_line
from topoi.io.documents import Id
from topoi.text.sequences import Sequences

MALLET_HEADER = "#doc source pos typeindex type topic"


@dataclass(frozen=True)
class State:
    documents: Sequences
    ids: list[Id] | None
    topics: np.ndarray
    alpha: np.ndarray
    beta: float


def read_mallet_state(lines: Iterable[str], source: str) -> State:
    rows = iter(lines)
    with on_line(1, source, "a MALLET state"):
        if next(rows, "").strip() != MALLET_HEADER:
            raise ValueError(f"it should read {MALLET_HEADER!r}")
    with on_line(2, source, "a MALLET state"):
        alpha = _prior(next(rows, ""))
        (beta,) = _prior(next(rows, "")).tolist()
    names: dict[int, str] = {}
    words: dict[int, str] = {}
    tokens: list[tuple[int, int, int]] = []
    position = 0
    name_end: int | None = None
    for number, line in enumerate(rows, 4):
        with on_line(number, source, "a MALLET state"):
            fields = line.rstrip().split(" ")
            document = int(fields[0])
            if document not in names:
                position = 0
                name_end = 2 if fields[1] == "NA" else None
            name_end = _end_of_name(fields, position, name_end)
            name = " ".join(fields[1:name_end])
            _, word_number, *spelling, topic = fields[name_end:]
            position += 1
            token = document, int(word_number), int(topic)
            is_in_range = min(token) >= 0 and max(token) < 2**31 and int(topic) < len(alpha)
            is_in_order = not tokens or document >= tokens[-1][0]
            if not (is_in_range and is_in_order):
                raise ValueError("a number is out of range or order")
            names[document] = name
            words[int(word_number)] = " ".join(spelling)
            tokens.append(token)
    if not tokens:
        raise InputError(f"{source} has no tokens. Save the state again.")
    documents, numbers, topics = np.array(tokens).T
    checks.enough_memory(200.0 * documents[-1], f"Opening {source}", "Check its document numbers.")
    ids: list[Id] = [names.get(document, document) for document in range(documents[-1] + 1)]  # Empty ones have no line.
    used, numbers = np.unique(numbers, return_inverse=True)
    starts = np.searchsorted(documents, np.arange(len(ids) + 1))
    sequences = Sequences(numbers.astype(np.int32), starts, [words[number] for number in used.tolist()])
    sequences = sequences.in_vocabulary(sorted(set(sequences.words)))
    are_ids = len(set(ids)) == len(ids) and "NA" not in ids
    return State(documents=sequences, ids=ids if are_ids else None, topics=topics, alpha=alpha, beta=beta)


def _end_of_name(fields: list[str], position: int, expected: int | None) -> int:
    """Both the name and the word may hold spaces and numbers. Between them are the token's position and a number."""
    ends = [end for end in range(2, len(fields) - 3) if fields[end].isdecimal() and fields[end + 1].isdecimal()]
    if not ends:
        raise ValueError("it should have a document, a name, a position, a word's number, the word and a topic")
    if expected in ends:
        return expected
    return max(ends, key=lambda end: (fields[end] == str(position), end))


def _prior(line: str) -> np.ndarray:
    """The numbers of a line such as `#alpha : 0.1 0.2`."""
    return np.array(line.split(":")[1].split(), float)


def read_gibbslda_state(lines: Iterable[str], path: Path) -> State:
    """A `.tassign` file of `word:topic`, with the `.others` and `wordmap.txt` beside it."""
    word_map = path.with_name("wordmap.txt")
    others = path.with_suffix(".others")
    with on_line(1, f"{word_map} or {others}", "as GibbsLDA++ writes it"):
        numbered = sidecars.read_vocabulary(word_map, None)[1:]
        words = {number: word for word, number in map(str.split, numbered)}
        settings = dict(line.split("=") for line in sidecars.read_vocabulary(others, None))
        n_topics = checks.whole_number("ntopics", int(settings["ntopics"]), 1)
        alpha = np.broadcast_to(float(settings["alpha"]), n_topics)
        beta = float(settings["beta"])
    documents = []
    topics = []
    for number, line in enumerate(lines, 1):
        with on_line(number, str(path), "a GibbsLDA++ state"):
            pairs = [pair.split(":") for pair in line.split()]
            documents.append([words[word] for word, _ in pairs])
            topics += [range(n_topics).index(int(topic)) for _, topic in pairs]
    return State(Sequences.encode(documents), ids=None, topics=np.array(topics, np.int64), alpha=alpha, beta=beta)


def write_mallet_state(state: State, file: BinaryIO) -> None:
    documents = Sequences.encode(map(state.documents.__getitem__, range(len(state.documents))))
    words = sidecars.unspaced(documents.words)  # Numbered as they first appear, which is how MALLET checks them.
    names = sidecars.unspaced([str(name) for name in state.ids or range(len(documents))])
    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        alpha = " ".join(map(str, state.alpha.tolist()))
        packed.write(f"{MALLET_HEADER}\n#alpha : {alpha} \n#beta : {state.beta}\n".encode())
        for document, (start, stop) in enumerate(pairwise(documents.starts)):
            tokens = documents.tokens[start:stop].tolist()
            topics = state.topics[start:stop].tolist()
            lines = (
                f"{document} {names[document]} {position} {word} {words[word]} {topic}\n"
                for position, (word, topic) in enumerate(zip(tokens, topics, strict=True))
            )
            packed.write("".join(lines).encode(errors="replace"))
