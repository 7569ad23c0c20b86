"""A sampler's state, as MALLET and GibbsLDA++ save it: every token's word and topic."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from topoi import checks
from topoi.corpus.documents import Id
from topoi.corpus.formats import sidecars
from topoi.corpus.formats.count_lines import on_line
from topoi.errors import InputError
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
        alpha, beta = (np.array(next(rows, "").split(":")[1].split(), float) for _ in range(2))
        (beta_value,) = beta.tolist()
    names: dict[int, str] = {}
    words: dict[int, str] = {}
    tokens: list[tuple[int, int, int]] = []
    for number, line in enumerate(rows, 4):
        with on_line(number, source, "a MALLET state"):
            front, _, word_number, word, topic = line.rsplit(" ", 4)
            document, name = front.split(" ", 1)  # A name may hold spaces.
            token = int(document), int(word_number), int(topic)
            if min(token) < 0 or max(token) >= 2**31 or token[2] >= len(alpha) or (tokens and token[0] < tokens[-1][0]):
                raise ValueError("a number is out of range or order")
            names[token[0]], words[token[1]] = name, word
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
    return State(sequences, ids if len(set(ids)) == len(ids) and "NA" not in ids else None, topics, alpha, beta_value)


def read_gibbslda_state(lines: Iterable[str], path: Path) -> State:
    """A `.tassign` file of `word:topic`, with the `.others` and `wordmap.txt` beside it."""
    word_map, others = path.with_name("wordmap.txt"), path.with_suffix(".others")
    with on_line(1, f"{word_map} or {others}", "as GibbsLDA++ writes it"):
        words = {number: word for word, number in map(str.split, sidecars.read_vocabulary(word_map, None)[1:])}
        settings = dict(line.split("=") for line in sidecars.read_vocabulary(others, None))
        n_topics = checks.whole_number("ntopics", int(settings["ntopics"]), 1)
        alpha, beta = np.broadcast_to(float(settings["alpha"]), n_topics), float(settings["beta"])
    documents, topics = [], []
    for number, line in enumerate(lines, 1):
        with on_line(number, str(path), "a GibbsLDA++ state"):
            pairs = [pair.split(":") for pair in line.split()]
            documents.append([words[word] for word, _ in pairs])
            topics += [range(n_topics).index(int(topic)) for _, topic in pairs]
    return State(Sequences.encode(documents), None, np.array(topics, np.int64), alpha, beta)


def write_mallet_state(state: State, file: BinaryIO) -> None:
    documents = Sequences.encode(map(state.documents.__getitem__, range(len(state.documents))))
    words = sidecars.unspaced(documents.words)  # Numbered as they first appear, which is how MALLET checks them.
    names = sidecars.unspaced([str(name) for name in state.ids or range(len(documents))])
    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        alpha = " ".join(map(str, state.alpha.tolist()))
        packed.write(f"{MALLET_HEADER}\n#alpha : {alpha} \n#beta : {state.beta}\n".encode())
        for document, (start, stop) in enumerate(zip(documents.starts[:-1], documents.starts[1:], strict=True)):
            tokens = enumerate(
                zip(documents.tokens[start:stop].tolist(), state.topics[start:stop].tolist(), strict=True)
            )
            lines = (
                f"{document} {names[document]} {at} {word} {words[word]} {topic}\n" for at, (word, topic) in tokens
            )
            packed.write("".join(lines).encode(errors="replace"))
