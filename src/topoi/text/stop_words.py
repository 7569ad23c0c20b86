"""Which words of one language say something about a subject."""

import re
from collections.abc import Callable, Collection, Sequence

from topoi.text.languages.word_boundaries import is_word_alone
from topoi.text.noise.conventions import is_emoji
from topoi.text.rules import Rules

LONGEST_WORD = 64
_JAPANESE_ENDING = re.compile("[\u3041-\u309f]{1,2}|[っんゃゅょ][\u3041-\u309f]*+")


class StopList:
    """Entries are spelled as tokens are. Those of `in_any_form` also remove the words that share their key."""

    def __init__(
        self,
        rules: Rules,
        exact: Collection[str],
        in_any_form: Collection[str],
        kept: Collection[str],
        key: Callable[[str], str],
        min_length: int,
    ) -> None:
        self._key = key
        self._words = frozenset(map(str.casefold, exact))
        self._phrase_keys = frozenset(key(entry) for entry in self._words if " " in entry)
        self._word_keys = frozenset(map(key, in_any_form))
        self._kept = frozenset(map(str.casefold, kept))
        self._min_length = min_length
        self._counts_emoji = "emoji" in rules.conventions
        # ICU cuts the endings of Japanese verbs into fragments, too many to list.
        self._has_fragments = rules.language == "ja" and rules.edition > 1 and not rules.has_dictionary and bool(exact)

    def are_content(self, words: Sequence[str]) -> list[bool]:
        stopped = self._words | self._other_forms(words)
        shortest = self._min_length
        return [
            (folded := word.casefold()) in self._kept
            or (
                folded not in stopped
                and (shortest <= len(word) <= LONGEST_WORD or (shortest == 2 and is_word_alone(word)))
                and (word.isalpha() or any(map(str.isalpha, word)))
            )
            or (self._counts_emoji and is_emoji(word) and word not in stopped)
            for word in words
        ]

    def _other_forms(self, words: Sequence[str]) -> set[str]:
        """Those of the words that are stopped although they are not listed."""
        candidates = words if self._word_keys else [word for word in words if " " in word]
        unwanted = self._phrase_keys | self._word_keys
        found = {word.casefold() for word in candidates if self._key(word) in unwanted}
        return found | set(filter(_JAPANESE_ENDING.fullmatch, words)) if self._has_fragments else found
