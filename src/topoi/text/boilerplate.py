"""Signatures, disclaimers and the like: runs of words added to documents that otherwise differ.

They are kept as hashes, so that a model holds no text.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from topoi.text import hashes
from topoi.text.sequences import Sequences

RUN = 8  # So many words in a row do not recur by chance.
FEWEST_DISTINCT_WORDS = 6
ENDINGS = range(3, RUN)  # Shorter runs count only at the end of a document: "Sent from my phone".
SHARE_WITH_ENDING, FEWEST_WITH_ENDING = 0.05, 10
FEWEST_OWN_WORDS = 3


def learn(written: Sequences) -> list[int]:
    """The boilerplate of documents among which there are no duplicates."""
    runs, _ = _runs_of_words(written)
    words = runs.documents
    least = max(5, round(len(words) ** (1 / 3) / 2))
    everywhere = runs.everywhere(RUN)
    starts = np.flatnonzero(hashes.among(everywhere, hashes.repeated(everywhere, least)))
    ordered = np.sort([words.tokens[starts + offset] for offset in range(RUN)], axis=0)
    starts = starts[np.count_nonzero(np.diff(ordered, axis=0), axis=0) + 1 >= FEWEST_DISTINCT_WORDS]
    found = [pd.DataFrame({"hash": everywhere[starts], "start": starts, "length": RUN})]
    for length in ENDINGS:
        starts, endings = _endings(runs, length)
        common = hashes.repeated(endings, max(least, FEWEST_WITH_ENDING, round(SHARE_WITH_ENDING * len(words))))
        found.append(pd.DataFrame({"hash": endings, "start": starts, "length": length})[np.isin(endings, common)])
    uses = pd.concat(found)

    # Where the repeated text is all there is, as in a forwarded message, it is the subject and stays.
    own_words = words.where(~_covered(len(words.tokens), uses["start"], uses["length"])).lengths
    uses["document"] = words.documents_at(uses["start"].to_numpy())
    uses["added"] = own_words[uses["document"]] >= FEWEST_OWN_WORDS
    added = uses.drop_duplicates(["hash", "document"]).groupby("hash")["added"].agg(["sum", "mean"])
    return list(added.index[(added["sum"] >= least) & (added["mean"] > 0.5)].tolist())


def remove(written: Sequences, known: Collection[int]) -> Sequences:
    if not known:
        return written
    runs, positions = _runs_of_words(written)
    starts = [np.flatnonzero(hashes.among(runs.everywhere(RUN), known))]
    for length in ENDINGS:
        ending_starts, endings = _endings(runs, length)
        starts.append(ending_starts[hashes.among(endings, known)])
    lengths = np.repeat([RUN, *ENDINGS], list(map(len, starts)))
    wanted = np.ones(len(written.tokens), bool)
    wanted[positions] = ~_covered(len(positions), np.concatenate(starts), lengths)
    return written.where(wanted)


def _runs_of_words(written: Sequences) -> tuple[hashes.Runs, np.ndarray]:
    """Runs that pass over punctuation, and a list of where their words stand in `written`."""
    is_word = np.array([word[:1].isalnum() for word in written.words], bool)[written.tokens]
    return hashes.Runs(written.where(is_word)), np.flatnonzero(is_word)


def _endings(runs: hashes.Runs, length: int) -> tuple[np.ndarray, np.ndarray]:
    starts = runs.documents.starts[1:][runs.documents.lengths >= length] - length
    return starts, runs.at(starts, length)


def _covered(n_tokens: int, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    steps = np.zeros(n_tokens + 1, np.int8)
    np.add.at(steps, starts, 1)
    np.add.at(steps, starts + lengths, -1)
    return np.cumsum(steps[:-1], dtype=np.int8) > 0
