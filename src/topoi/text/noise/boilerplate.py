"""Signatures, disclaimers and the like: n-grams that were added to documents that otherwise differ.

Quotes recur too, and their original must keep its words. So a marked quote is no evidence of boilerplate, and an n-gram
that could be an unmarked one is only a *closing*: it goes only where it follows a text's own words and ends it.

N-grams are kept as hashes, so that a model holds no text.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from topoi.text import hashes
from topoi.text.hashes import HashSet
from topoi.text.noise.quotes import without_quotes
from topoi.text.sequences import Sequences

NGRAM_LENGTH = 8  # So many words in a row do not recur by chance.
FEWEST_DISTINCT_WORDS = 6
ENDINGS = range(3, NGRAM_LENGTH)  # Shorter n-grams count only at the end of a document: "Sent from my phone".
COMMON_SHARE = 0.05
FEWEST_IF_COMMON = 10
BEYOND_A_THREAD = 10  # Times the least number of documents.
FEWEST_OWN_WORDS = 3
FEWEST_UNQUOTED = 5
LONGEST_SIGNATURE = 100


def learn(
    tokenized: Sequences, texts: Sequence[str], split: Callable[[Sequence[str]], Sequences]
) -> tuple[list[int], list[int]]:
    """The boilerplate and the closings of texts without duplicates. `split` made `tokenized` of them."""
    least = max(5, round(len(texts) ** (1 / 3) / 2))
    common = max(least, FEWEST_IF_COMMON, round(COMMON_SHARE * len(texts)))
    ngrams, _ = _word_ngrams(tokenized)
    everywhere = ngrams.everywhere(NGRAM_LENGTH)
    endings = [hashes.repeated(of_length, common) for _, of_length in _endings(ngrams)]
    recurring = HashSet(np.concatenate([hashes.repeated(everywhere, least), *endings]))
    if not recurring:
        return [], []
    uses = _with_positions(ngrams.documents, _uses(ngrams, everywhere, recurring))

    # Splitting is slow, so only the replies that repeat something are read again, without their quotes.
    unquoted = {document: without_quotes(texts[document]) for document in uses["document"].unique()}
    replies = [document for document, own in unquoted.items() if own != texts[document]]
    own_words = split([unquoted[document] for document in replies])
    ngrams, _ = _word_ngrams(own_words)
    reply_uses = _uses(ngrams, ngrams.everywhere(NGRAM_LENGTH), recurring)
    in_replies = _with_positions(ngrams.documents, reply_uses)
    in_replies["document"] = np.array(replies, np.int64)[in_replies["document"]]
    in_replies["signs_a_reply"] = in_replies["closes"]
    elsewhere = uses[~uses["document"].isin(replies)].assign(signs_a_reply=False)
    uses = pd.concat([elsewhere, in_replies])
    return _classify(uses, least, common)


class Boilerplate:
    def __init__(self, anywhere: Collection[int], closings: Collection[int]) -> None:
        self._anywhere = HashSet(anywhere)
        self._closings = HashSet(closings)
        self._either = HashSet([*anywhere, *closings])

    def remove(self, tokenized: Sequences) -> Sequences:
        if not self._either:
            return tokenized
        ngrams, positions = _word_ngrams(tokenized)
        everywhere = ngrams.everywhere(NGRAM_LENGTH)
        known = np.flatnonzero(self._either.contains(everywhere))
        is_doubtful = self._closings.contains(everywhere[known])
        starts = [known[~is_doubtful]]
        starts += [firsts[self._anywhere.contains(endings)] for firsts, endings in _endings(ngrams)]
        if not (len(known) or any(map(len, starts))):
            return tokenized
        lengths = np.repeat([NGRAM_LENGTH, *ENDINGS], list(map(len, starts)))
        unwanted = _covered(len(positions), np.concatenate(starts), lengths)

        doubtful = known[is_doubtful]
        if len(doubtful):
            is_own = ~unwanted & ~_covered(len(positions), doubtful, NGRAM_LENGTH)
            closing = doubtful[_is_closing(ngrams.documents, is_own, doubtful)]
            unwanted |= _covered(len(positions), closing, NGRAM_LENGTH)
        wanted = np.ones(len(tokenized.tokens), bool)
        wanted[positions[unwanted]] = False
        return tokenized.where(wanted)


def _uses(ngrams: hashes.NGrams, everywhere: np.ndarray, recurring: HashSet) -> pd.DataFrame:
    """A row for each use of a recurring n-gram or ending."""
    starts = np.flatnonzero(recurring.contains(everywhere))
    ordered = np.sort([ngrams.documents.tokens[starts + offset] for offset in range(NGRAM_LENGTH)], axis=0)
    n_distinct = np.count_nonzero(np.diff(ordered, axis=0), axis=0) + 1
    starts = starts[n_distinct >= FEWEST_DISTINCT_WORDS]
    found = [pd.DataFrame({"hash": everywhere[starts], "start": starts, "length": NGRAM_LENGTH})]
    for length, (starts, endings) in zip(ENDINGS, _endings(ngrams), strict=True):
        recurs = recurring.contains(endings)
        found.append(pd.DataFrame({"hash": endings, "start": starts, "length": length})[recurs])
    return pd.concat(found)


def _with_positions(words: Sequences, uses: pd.DataFrame) -> pd.DataFrame:
    """The uses, with where each stands among the words that its document alone has."""
    starts = uses["start"].to_numpy()
    is_own = ~_covered(len(words.tokens), starts, uses["length"].to_numpy())
    before, after = _own_words_around(words, is_own, starts)
    return uses.assign(
        document=words.documents_at(starts),
        alone=before + after == 0,
        added=before + after >= FEWEST_OWN_WORDS,
        first=before < FEWEST_OWN_WORDS,
        last=after < NGRAM_LENGTH,
        closes=_is_closing(words, is_own, starts),
    )


def _classify(uses: pd.DataFrame, least: int, common: int) -> tuple[list[int], list[int]]:
    by_ngram = uses.drop_duplicates(["hash", "document"], keep="last").groupby("hash")
    n_documents = by_ngram.size()
    n = by_ngram[["alone", "added", "first", "last", "closes", "signs_a_reply"]].sum()
    enough = max(FEWEST_UNQUOTED, least // 2)  # Signatures get quoted too.

    # Where the repeated text is all there is, as in a forwarded message, it is the subject and stays.
    is_added = (n["added"] >= enough) & (2 * n["added"] > n_documents)
    # An original shows itself by having nothing else, or by having the n-gram in another place than its replies.
    keeps_its_place = (n["first"] == n_documents) | (n["last"] == n_documents)
    is_header_or_footer = (n_documents >= common) & keeps_its_place & (n["alone"] == 0)
    # Those who mark their quotes, and leave this unmarked, are not quoting it.
    is_signature = n["signs_a_reply"] >= enough
    is_boilerplate = is_added & (is_header_or_footer | is_signature | (n_documents >= BEYOND_A_THREAD * least))
    is_closing = is_added & (n["closes"] >= enough) & ~is_boilerplate
    return n.index[is_boilerplate].tolist(), n.index[is_closing].tolist()


def _is_closing(words: Sequences, is_own: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A mask of the n-grams that stand where a signature would: after a text's own words, and near its end."""
    before, after = _own_words_around(words, is_own, starts)
    documents = words.documents_at(starts)
    n_repeated = words.lengths[documents] - before - after
    is_the_body = (n_repeated > LONGEST_SIGNATURE) & (n_repeated > before + after)
    return (before >= FEWEST_OWN_WORDS) & (after < NGRAM_LENGTH) & ~is_the_body


def _own_words_around(words: Sequences, is_own: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many of its document's own words come before each position, and how many after."""
    own = np.flatnonzero(is_own)
    documents = words.documents_at(starts)
    first, here, end = np.searchsorted(own, [words.starts[documents], starts, words.starts[documents + 1]])
    return here - first, end - here


def _word_ngrams(tokenized: Sequences) -> tuple[hashes.NGrams, np.ndarray]:
    """N-grams that skip punctuation, and a list of where their words stand in `tokenized`."""
    is_word = np.strings.isalnum(np.array(tokenized.words, "U1"))[tokenized.tokens]
    positions = np.flatnonzero(is_word)
    return hashes.NGrams(tokenized.at(positions)), positions


def _endings(ngrams: hashes.NGrams) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length, where the documents' last n-grams start, and their hashes."""
    lengths = ngrams.documents.lengths
    for length in ENDINGS:
        starts = ngrams.documents.starts[1:][lengths >= length] - length
        yield starts, ngrams.at(starts, length)


def _covered(n_tokens: int, starts: np.ndarray, lengths: np.ndarray | int) -> np.ndarray:
    steps = np.zeros(n_tokens + 1, np.int8)
    np.add.at(steps, starts, 1)
    np.add.at(steps, starts + lengths, -1)
    return np.cumsum(steps[:-1], dtype=np.int8) > 0
