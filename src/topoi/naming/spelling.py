"""From the tokens of a phrase back to the way that it is written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

LEAST_USUAL = 0.3  # Of the uses. Titles and shouting add capitals, so the plainest spelling that is so common wins.

# What may stand between two tokens: spaces, a hyphen, and what an apostrophe joins, as in "Obama's" or "l'eau".
_GAP = re.compile(r"(?:'s?(?=\s))?(?:\s?[-/&]\s?|\s{0,4})")
_ELIDED = re.compile(r"[a-z]{1,6}'")
_SENTENCE_ENDS = ("", ".", "!", "?", ":", '"')


def as_written(tokens: list[str], texts: Sequence[str]) -> str | None:
    """The usual spelling within a sentence. None if most texts have more between the tokens, such as an address."""
    uses = [use for text in texts if (use := next(_uses(tokens, text), None))]
    if 2 * len(uses) < len(texts):
        return None
    spellings = Counter(spelling for spelling, opens_sentence in uses if not opens_sentence)
    spellings = spellings or Counter(_in_sentence(spelling) for spelling, _ in uses)
    least = min(LEAST_USUAL * spellings.total(), max(spellings.values()))
    usual = [spelling for spelling, n_uses in spellings.most_common() if n_uses >= least]
    return min(usual, key=lambda spelling: sum(map(str.isupper, spelling)))


def capitalized(phrase: str) -> str:
    """To begin a name. `iPhone` stays as it is."""
    return phrase[:1].title() + phrase[1:] if phrase.partition(" ")[0].islower() else phrase


def _in_sentence(phrase: str) -> str:
    return phrase[:1].lower() + phrase[1:] if phrase[1:].islower() else phrase


def _uses(tokens: list[str], text: str) -> Iterator[tuple[str, bool]]:
    """Each spelling in the text, and whether it opens a sentence."""
    text = text.replace("’", "'")
    lowered = text.replace("İ", "i").lower()  # The one letter that `lower` would lengthen.
    text = lowered if text.isupper() else text  # A text that is all capitals says nothing of them.
    start = -1
    while (start := lowered.find(tokens[0], start + 1)) >= 0:
        stop = _end_of(tokens, lowered, start)
        # Only scripts with capitals are sure to have spaces between their words.
        if stop and not (lowered[start - 1 : start].islower() or lowered[stop : stop + 1].islower()):
            before = text[max(start - 4, 0) : start].rstrip(" ")[-1:].strip()
            spelling = " ".join(text[start:stop].split()).rstrip(",;:")  # A user's tokenizer may keep those.
            yield spelling, before in _SENTENCE_ENDS


def _end_of(tokens: list[str], text: str, start: int) -> int | None:
    stop = start + len(tokens[0])
    for token in tokens[1:]:
        gap = _GAP.match(text, stop)
        assert gap is not None
        stop = gap.end()
        if not text.startswith(token, stop) and (elided := _ELIDED.match(text, stop)):
            stop = elided.end()
        if not text.startswith(token, stop):
            return None
        stop += len(token)
    return stop
