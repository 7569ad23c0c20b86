"""Reading another tool's corpus, with the files beside it."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from topoi.errors import InputError
from topoi.io.chunking import bare_lines, lines_of
from topoi.io.counts import count_lines, sampler_states, sidecars, token_lines
from topoi.io.documents import Counted
from topoi.text.sequences import Sequences

logger = logging.getLogger(__name__)

_COUNTS: dict[str, Callable[[Iterable[str], str], Counted]] = {
    "ldac": count_lines.read_ldac,
    "svmlight": count_lines.read_svmlight,
    "uci": count_lines.read_uci,
    "mm": count_lines.read_matrix_market,
}
STATES = ("mallet-state", "gibbslda-state")
COUNTED = (*_COUNTS, "gibbslda", *STATES)


def read_state(stream: TextIO, path: Path, format: str) -> sampler_states.State:
    if format == "mallet-state":
        return sampler_states.read_mallet_state(bare_lines(stream, str(path)), str(path))
    return sampler_states.read_gibbslda_state(lines_of(stream, str(path)), path)


def read_counted(stream: TextIO, path: Path, format: str, vocabulary: Path | None, encoding: str | None) -> Counted:
    lines = bare_lines(stream, str(path))
    ours = sidecars.read_labels(path)
    if format in STATES:
        state = read_state(stream, path, format)
        found = Counted(state.documents, ids=state.ids)
    elif format == "gibbslda":
        found = token_lines.read_gibbslda(lines_of(stream, str(path)), str(path))
    elif format == "mallet":
        found = Counted(Sequences.encode(line.split()[2:] for line in lines))
    elif format == "svmlight" and not ours and (theirs := vocabulary or sidecars.find_vocabulary(path)):
        found = count_lines.read_svmlight(lines, str(path), len(sidecars.read_vocabulary(theirs, encoding)))
    else:
        found = _COUNTS[format](lines, str(path))
    if ours:
        found = replace(found, ids=ours.ids, metadata=ours.metadata)

    has_words = isinstance(found.words, Sequences) or found.vocabulary is not None
    if has_words and vocabulary:
        raise InputError(f"{path} holds its own words. Leave out --vocabulary.")
    if has_words and not ours:
        return found
    vocabulary = vocabulary or sidecars.find_vocabulary(path)
    if vocabulary is None:
        logger.warning("Found no vocabulary beside %s, so words are numbered. Give one with --vocabulary.", path)
        return found
    logger.info("Reading the words from %s.", vocabulary)
    return _with_vocabulary(found, sidecars.read_vocabulary(vocabulary, encoding), vocabulary)


def _with_vocabulary(found: Counted, words: list[str], source: Path) -> Counted:
    if isinstance(found.words, Sequences):
        spellings = sidecars.unspaced(words)
        if missing := set(found.words.words) - set(spellings):
            raise InputError(f"{source} lacks the word {min(missing)!r}. Mend or remove it.")
        renumbered = found.words.in_vocabulary(spellings)
        return replace(found, words=replace(renumbered, words=words), vocabulary=words)
    n_documents, n_words = found.words.shape
    if len(words) < n_words:
        raise InputError(f"{source} has {len(words):,} words, but the corpus has {n_words:,}. Give its own vocabulary.")
    found.words.resize(n_documents, len(words))
    return replace(found, vocabulary=words)
