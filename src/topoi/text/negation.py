"""Joining a negated word to its negation, so that "not working" is no evidence of "working"."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from topoi.text.sequences import Sequences

LONGEST_SCOPE = 4  # Words: "not at all very good".

# For each language, groups of negators that mean the same. The first of a group stands for it.
_NEGATORS = {
    "en": (
        "not never cannot hardly barely nor neither ain't aren't can't couldn't didn't doesn't don't hadn't hasn't "
        "haven't isn't shouldn't wasn't weren't won't wouldn't aint arent cant couldnt didnt doesnt dont hasnt "
        "havent isnt shouldnt wasnt werent wont wouldnt",
        "no",
    ),
    "cs": ("není nejsou nebyl nebylo nikdy",),
    "da": ("ikke aldrig", "ingen intet"),
    "de": ("nicht nie niemals", "kein keine keinen keinem keiner"),
    "es": ("no nunca tampoco ni",),
    "fr": ("pas jamais", "aucun aucune"),
    "id": ("tidak tak bukan belum nggak gak",),
    "it": ("non",),
    "nl": ("niet nooit", "geen"),
    "no": ("ikke aldri", "ingen"),
    "pl": ("nie",),
    "pt": ("não nunca nem",),
    "ro": ("nu",),
    "ru": ("не", "нет"),
    "sv": ("inte aldrig", "ingen inget inga"),
    "uk": ("не",),
    "vi": ("không chẳng chưa",),
    "zh": ("不 不是 不太 不会 不能", "没有 没"),
}
_AFTER_THE_VERB = ("da", "de", "fr", "nl", "no", "sv")  # "Es funktioniert nicht."
_CONTENT_IF_NEGATED = frozenset(["like", "want", "wanted", "use", "used", "using"])  # Alone, they are stop words.
_ENDS_THE_SCOPE = {
    *("only", "just", "nur", "seulement", "solo", "sólo"),  # "Not only cheap" negates nothing.
    *("but", "and", "or", "because", "if", "when", "what", "which", "until", "since"),
    *("aber", "und", "mais", "et", "pero", "y", "ma", "mas", "maar"),
    *("i", "we", "you", "he", "she", "they", "my", "our", "your", "his", "her", "their"),
}


@cache
def negators(language: str) -> dict[str, str]:
    """Each negator, such as "didn't", and the one that stands for it."""
    return {word: group.split()[0] for group in _NEGATORS.get(language, ()) for word in group.split()}


def join(tokenized: Sequences, language: str, are_content: Callable[[Sequence[str]], list[bool]]) -> Sequences:
    """In the documents of one language, make one token of each negator and the next content word in its clause."""
    standard_forms = negators(language)
    words = tokenized.words
    is_negator = np.array([word in standard_forms for word in words], bool)
    is_head = np.array(are_content(words), bool) & np.array([word[:1].isalpha() for word in words], bool)
    is_head |= np.array([word in _CONTENT_IF_NEGATED for word in words], bool)
    is_head &= ~is_negator
    is_skipped = np.array([word[:1].isalnum() and word not in _ENDS_THE_SCOPE for word in words], bool)
    is_skipped &= ~is_head & ~is_negator

    positions = np.flatnonzero(is_negator[tokenized.tokens])
    if tokenized.languages is not None:
        positions = positions[tokenized.languages[tokenized.documents_at(positions)] == language]
    heads = _nearest(tokenized, positions, 1, is_head, is_skipped)
    if language in _AFTER_THE_VERB:
        heads = np.where(heads < 0, _nearest(tokenized, positions, -1, is_head, is_skipped), heads)
    positions = positions[heads >= 0]
    heads = heads[heads >= 0]

    tokens = tokenized.tokens.copy()
    numbers: dict[str, int] = {}
    pairs = zip(tokens[positions].tolist(), tokens[heads].tolist(), strict=True)
    negated = (f"{standard_forms[words[negator]]} {words[head]}" for negator, head in pairs)
    tokens[heads] = [numbers.setdefault(word, len(words) + len(numbers)) for word in negated]
    spans = None if tokenized.spans is None else tokenized.spans.copy()
    if spans is not None:
        spans[heads, 0] = spans[np.minimum(positions, heads), 0]
        spans[heads, 1] = spans[np.maximum(positions, heads), 1]
    kept = np.ones(len(tokens), bool)
    kept[positions] = False
    return Sequences(tokens, tokenized.starts, [*words, *numbers], spans, tokenized.languages).where(kept)


def _nearest(
    tokenized: Sequences, positions: np.ndarray, direction: int, is_head: np.ndarray, is_skipped: np.ndarray
) -> np.ndarray:
    """For each position, that of the nearest head with only skipped words between them, or else -1."""
    documents = tokenized.documents_at(positions)
    heads = np.full(len(positions), -1)
    is_in_scope = np.ones(len(positions), bool)
    for distance in range(1, LONGEST_SCOPE + 1):
        here = positions + direction * distance
        is_in_scope &= (tokenized.starts[documents] <= here) & (here < tokenized.starts[documents + 1])
        words = tokenized.tokens.take(here, mode="clip")
        heads = np.where(is_in_scope & is_head[words], here, heads)
        is_in_scope &= is_skipped[words]
    return heads
