"""Words that belong together: finding them, and joining them into one token."""

from itertools import repeat

import numpy as np
import pandas as pd

from topoi.text import hashes
from topoi.text.hashes import HashSet, NGrams
from topoi.text.sequences import Sequences

LEAST_NPMI = 0.5
# In a title, a word may be the only sign of the subject. So there a phrase takes only words that are seldom apart.
SHORT_DOCUMENT = 10
LEAST_NPMI_IF_SHORT = 0.85
FEWEST_DOCUMENTS = 5
LEAST_ORDER = 3  # Standard errors by which "a b" must outnumber "b a". Words that only share a subject do not.


def learn(keyed: Sequences, content: np.ndarray, min_documents: int) -> list[list[int]]:
    """Phrases of two and three words, as word numbers. `content` marks the tokens that can take part."""
    tokens = keyed.tokens
    n_words = len(keyed.words)
    adjacent = np.append(content[:-1] & content[1:], False)
    adjacent[keyed.starts[keyed.starts > 0] - 1] = False
    starts = np.flatnonzero(adjacent)
    codes = tokens[starts].astype(np.int64) * n_words + tokens[starts + 1]
    least = max(FEWEST_DOCUMENTS, min_documents)

    everything = pd.Series(codes).value_counts(sort=False)
    pairs = everything[everything >= max(least, LEAST_ORDER**2)]
    first, second = np.divmod(pairs.index.to_numpy(), n_words)
    backwards = everything.reindex(second * n_words + first, fill_value=0).to_numpy()
    joint = pairs / len(tokens)
    single = keyed.word_counts() / max(len(tokens), 1)
    npmi = np.log(joint / (single[first] * single[second])) / -np.log(joint)
    least_npmi = LEAST_NPMI_IF_SHORT if content.sum() < SHORT_DOCUMENT * len(keyed) else LEAST_NPMI
    is_ordered = pairs - backwards >= LEAST_ORDER * np.sqrt(pairs + backwards)
    pairs = pairs[(npmi >= least_npmi) & is_ordered]

    is_pair = pd.Series(codes).isin(pairs.index).to_numpy()
    starts = starts[is_pair]
    codes = codes[is_pair]
    uses = pd.DataFrame({"pair": codes, "next": np.roll(codes, -1), "document": keyed.documents_at(starts)})
    document_counts = uses.groupby("pair")["document"].nunique()
    widespread = document_counts.index[document_counts >= least]
    phrases = [list(divmod(code, n_words)) for code in widespread.tolist()]
    # Two pairs that overlap make a phrase of three, if that is where the rarer of them mostly occurs.
    overlapping = uses[np.roll(starts, -1) == starts + 1]
    triples = overlapping.groupby(["pair", "next"])["document"].agg(["size", "nunique"])
    for (code, following), count, _ in triples[triples["nunique"] >= least].itertuples():
        if 2 * count > min(pairs[code], pairs[following]):
            phrases.append([*divmod(code, n_words), following % n_words])
    return phrases


class Phrases:
    """Known phrases, each as the keys of its words."""

    def __init__(self, keyed: Sequences) -> None:
        self._numbers = {key: number for number, key in enumerate(keyed.words)}
        self._hashes = hashes.of_words((*keyed.words, ""))  # The last stands for any other word.
        firsts = keyed.starts[:-1]
        self._is_first = np.isin(np.arange(len(self._hashes)), keyed.tokens[firsts])
        ngrams = NGrams(keyed, self._hashes)
        lengths = np.unique(keyed.lengths).tolist()
        self._by_length = {length: HashSet(ngrams.at(firsts[keyed.lengths == length], length)) for length in lengths}

    def __bool__(self) -> bool:
        return bool(self._by_length)

    def _lengths_in(self, forms: Sequences, keys: list[str]) -> np.ndarray:
        """For each token, that of the longest phrase that starts there, or zero."""
        keyed = forms.recode(map(self._numbers.get, keys, repeat(len(self._numbers))), [])
        ngrams = NGrams(keyed, self._hashes)
        lengths = np.zeros(len(forms.tokens), np.int16)
        starts = np.flatnonzero(self._is_first[keyed.tokens])
        room = forms.starts[forms.documents_at(starts) + 1] - starts
        for length, known in self._by_length.items():
            fitting = starts[room >= length]
            lengths[fitting[known.contains(ngrams.at(fitting, length))]] = length
        return lengths

    def join(self, forms: Sequences, keys: list[str]) -> Sequences:
        """Make one token of each n-gram whose keys are a known phrase: the leftmost, then the longest."""
        lengths = self._lengths_in(forms, keys)
        tokens = forms.tokens.copy()
        kept = np.ones(len(lengths), bool)
        spans = None if forms.spans is None else forms.spans.copy()
        numbers: dict[bytes, int] = {}
        end = 0
        for start, length in zip(np.flatnonzero(lengths).tolist(), lengths[lengths > 0].tolist(), strict=True):
            if start >= end:
                end = start + length
                tokens[start] = numbers.setdefault(forms.tokens[start:end].tobytes(), len(forms.words) + len(numbers))
                kept[start + 1 : end] = False
                if spans is not None:
                    spans[start, 1] = spans[end - 1, 1]
        joined = [" ".join(forms.words[word] for word in np.frombuffer(ngram, np.int32)) for ngram in numbers]
        return Sequences(tokens, forms.starts, forms.words + joined, spans, forms.languages).where(kept)
