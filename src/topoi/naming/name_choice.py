"""Choosing names from phrases: one phrase if it stands out, or else a short list. No two names are the same."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, count, product

import numpy as np

from topoi.metrics.ranking import largest
from topoi.naming import spelling, word_ranking
from topoi.naming.key_phrases import N_KEPT, Phrase, credit
from topoi.naming.occurrences import MOST_TERMS, is_blank
from topoi.text.recipe import Recipe
from topoi.text.vocabulary.lookup import keys_of

BETWEEN_ITEMS = re.compile(", |、")
MOST_ITEMS = 3
LONGEST_LIST = 45  # Characters.
LEAST_RIVAL = 0.7  # Of the score of a topic's first phrase, the part that another needs to be listed with it.
LEAST_FULLER = 0.6  # The same for a phrase to take the place of one of its words.
LEAST_BESIDE_WORD = 0.35  # The same to be listed with a lone word, which says little.
LEAST_TO_STAY = 0.5  # The same for a name to outlast a refit, which would else change names for no good reason.
ENOUGH_COVER = 0.75  # Of a group of topics.
LEAST_GAIN = 0.08  # In that, for one more phrase to be listed.
WORTH_UNSEEN = 0.3  # Of a word in no phrase. Its documents may write it otherwise.
SHORTEST_ROOT = 4  # Letters. Words that begin with the same ones may say the same, as do "Iraq" and "Iraqi".

_UNSPACED = re.compile("[\u3041-\u30ff\u4e00-\u9fff]")  # Chinese and Japanese, which have a comma for lists.


@dataclass(frozen=True, eq=False)
class Candidates:
    """The phrases for a group of topics."""

    phrases: list[Phrase]
    scores: np.ndarray  # Phrases x topics.
    sizes: np.ndarray  # The topics' shares.
    exclusivity: np.ndarray  # For each phrase, the largest part of any of its words' uses that is in these topics.

    @cached_property
    def cover(self) -> np.ndarray:
        """How well each phrase describes each topic, where the topic's best has 1."""
        return self.scores / self.scores.max(axis=0)

    @cached_property
    def order(self) -> list[int]:
        return largest(self.cover @ self.sizes, len(self.phrases)).tolist()

    def names(self, is_free: np.ndarray) -> Iterator[str]:
        """The best first. The phrases that are not free, since other names have them, come last."""
        if is_free.any():
            yield _listed(self._for_group(is_free) if len(self.sizes) > 1 else self._for_topic(is_free))
        ranked = [self.phrases[place] for place in self.order]
        yield from (_listed([phrase]) for phrase in ranked)
        yield from (_listed(pair) for pair in combinations(ranked, 2) if not _overlap(*pair))

    def _for_topic(self, is_free: np.ndarray) -> list[Phrase]:
        """The best phrase, with any that rival it. A lone word gives way to a usual phrase, or gets more company."""
        ranked = [(self.phrases[place], self.scores[place, 0]) for place in self.order if is_free[place]]
        (first, best), *others = ranked
        chosen = _with_rivals(first, [phrase for phrase, score in others if score >= LEAST_RIVAL * best])
        if len(chosen) > 1 or " " in first.text:
            return chosen
        for phrase, score in others:
            if score >= LEAST_FULLER * best and set(first.words) < set(phrase.words):
                return [phrase]
        return _with_rivals(first, [phrase for phrase, score in others if score >= LEAST_BESIDE_WORD * best])

    def _for_group(self, is_free: np.ndarray) -> list[Phrase]:
        """Each phrase in turn is the one that adds most to how well the topics are covered."""
        weights = self.sizes / self.sizes.sum()
        covered = np.zeros(len(weights))
        chosen: list[Phrase] = []
        while is_free.any() and covered @ weights < ENOUGH_COVER:
            gains = np.maximum(self.cover - covered, 0) @ weights
            best = int(np.where(is_free, gains * np.sqrt(self.exclusivity), -1).argmax())
            if chosen and gains[best] < LEAST_GAIN:
                break
            chosen.append(self.phrases[best])
            covered = np.maximum(covered, self.cover[best])
            is_free = is_free & [_may_follow(chosen, phrase) for phrase in self.phrases]
        return chosen


@dataclass(frozen=True, eq=False)
class NameChooser:
    """A model's topics with their phrases, which is all that naming needs once the corpus is gone."""

    topic_word: np.ndarray
    shares: np.ndarray
    vocabulary: list[str]
    phrases: Sequence[Sequence[Phrase]]
    recipe: Recipe | None  # With none, there was no text, and a name is three words.

    def names(self, groups: Sequence[list[int]], in_use: Sequence[str]) -> list[str]:
        """For each group of topics, a name that covers them and is not in use."""
        taken = {self._key(name) for name in in_use}
        used = {self._key(item) for name in in_use for item in BETWEEN_ITEMS.split(name)}
        candidates = [self._candidates(topics) for topics in groups]
        # The group that has most of its best phrase chooses first.
        claims = np.array([own.scores[own.order[0]] @ own.sizes for own in candidates])
        found = {}
        for group in largest(claims, len(groups)).tolist():
            is_free = np.array([self._key(phrase.text) not in used for phrase in candidates[group].phrases])
            choices = candidates[group].names(is_free) if self.recipe else self._triples(groups[group])
            best = next(choices)
            numbered = (f"{best} ({number})" for number in count(2))
            found[group] = next(name for name in chain([best], choices, numbered) if self._key(name) not in taken)
            taken.add(self._key(found[group]))
            used.update(map(self._key, BETWEEN_ITEMS.split(found[group])))
        return [found[group] for group in range(len(groups))]

    def still_fits(self, name: str, topic: int) -> bool:
        """Whether an earlier name has a word of the topic's best phrase, and all its items are good phrases still."""
        candidates = self._candidates([topic])
        covers = zip(candidates.phrases, candidates.cover[:, 0], strict=True)
        good = {phrase.text.casefold(): phrase for phrase, cover in covers if cover >= LEAST_TO_STAY}
        items = re.split(BETWEEN_ITEMS if self.recipe else word_ranking.BETWEEN_WORDS, name.casefold())
        best = candidates.phrases[candidates.order[0]]
        return all(item in good for item in items) and any(set(good[item].words) & set(best.words) for item in items)

    def pooled(self, topics: list[int]) -> list[Phrase]:
        """The phrases of a topic that is made of these, the best first."""
        candidates = self._candidates(topics)
        return [candidates.phrases[place] for place in candidates.order[: 2 * N_KEPT]]

    def _key(self, name: str) -> frozenset[str]:
        """Names that differ only in capitals, or in the order or the forms of their words, are the same."""
        return frozenset(keys_of(BETWEEN_ITEMS.sub(" ", name.casefold()).replace("-", " ").split(), self.recipe))

    def _triples(self, topics: list[int]) -> Iterator[str]:
        relevance = (self.shares[topics] + 1e-12) @ self.topic_word[topics] * self._rarity
        words = [self.vocabulary[column] for column in largest(relevance, N_KEPT)]
        return map(word_ranking.BETWEEN_WORDS.join, combinations(words, min(3, len(words))))

    def _candidates(self, topics: list[int]) -> Candidates:
        listed = [(place, phrase) for place, topic in enumerate(topics) for phrase in self._phrases_of(topic)]
        distinct = {_identity(phrase): phrase for _, phrase in reversed(listed)}
        rows = {identity: row for row, identity in enumerate(distinct)}
        columns = np.zeros((len(rows), MOST_TERMS), int)
        parts = np.zeros((len(rows), len(topics), MOST_TERMS))
        worths = np.zeros((len(rows), len(topics)))
        for place, phrase in listed:
            row = rows[_identity(phrase)]
            columns[row, : len(phrase.words)] = [self._columns[word] for word in phrase.words]
            parts[row, place, : len(phrase.words)] = phrase.parts
            worths[row, place] = phrase.worth

        # A topic has a word even if that is not among its best. If it is only in its phrases, it may be negated there.
        words_in = {(place, word) for place, phrase in listed for word in phrase.words}
        for row, phrase in enumerate(distinct.values()):
            if len(phrase.words) == 1:
                others = [place for place in range(len(topics)) if (place, phrase.words[0]) not in words_in]
                owner = worths[row].argmax()
                parts[row, others], worths[row, others] = parts[row, owner], worths[row, owner]

        sizes = self.shares[topics] + 1e-12
        probabilities = np.maximum(self.topic_word[np.array(topics)[:, None], columns[:, None]], 1e-12)
        scores = worths * (probabilities * self._rarity[columns[:, None]] * credit(parts)).sum(axis=2)
        uses = sizes[:, None] * probabilities
        exclusivity = (uses.sum(axis=1) / self._overall[columns] * parts.any(axis=1)).max(axis=1)
        pooled_parts = (uses * parts).sum(axis=1) / uses.sum(axis=1)
        pooled = [
            Phrase(phrase.text, phrase.words, own_parts[: len(phrase.words)], worth)
            for phrase, own_parts, worth in zip(
                distinct.values(), pooled_parts.tolist(), worths.max(axis=1).tolist(), strict=True
            )
        ]
        return Candidates(pooled, scores + 1e-300, sizes, exclusivity)

    def _phrases_of(self, topic: int) -> list[Phrase]:
        """A topic's words stand in for phrases that it lacks, as in a file of an earlier version."""
        phrases = [own for own in self.phrases[topic] if all(word in self._columns for word in own.words)]
        known = {word for own in phrases for word in own.words}
        known |= {word.partition(" ")[2] for word in known}  # "Work" may be left out for "not work".
        top_words = [self.vocabulary[column] for column in largest(self.topic_word[topic] * self._rarity, N_KEPT)]
        words = [word for word in top_words if not is_blank(word)] or top_words
        return [*phrases, *(Phrase(word, [word], [1.0], WORTH_UNSEEN) for word in words if word not in known)]

    @cached_property
    def _rarity(self) -> np.ndarray:
        return word_ranking.rarity(self.topic_word, self.shares)

    @cached_property
    def _overall(self) -> np.ndarray:
        return np.maximum(self.shares.astype(self.topic_word.dtype) @ self.topic_word, 1e-12)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}


def _identity(phrase: Phrase) -> tuple[str, ...]:
    return phrase.text.casefold(), *phrase.words


def _with_rivals(first: Phrase, rivals: list[Phrase]) -> list[Phrase]:
    chosen = [first]
    for phrase in rivals:
        if _may_follow(chosen, phrase):
            chosen.append(phrase)
    return chosen


def _may_follow(chosen: list[Phrase], phrase: Phrase) -> bool:
    has_room = len(chosen) < MOST_ITEMS and len(_listed([*chosen, phrase])) <= LONGEST_LIST
    return has_room and not any(_overlap(earlier, phrase) for earlier in chosen)


def _overlap(one: Phrase, other: Phrase) -> bool:
    """Whether a list of both would repeat a word, or much of one."""
    pieces = (" ".join(phrase.words).split(" ") for phrase in (one, other))
    return any(
        first in second or second in first or first[:SHORTEST_ROOT] == second[:SHORTEST_ROOT]
        for first, second in product(*pieces)
    )


def _listed(phrases: Sequence[Phrase]) -> str:
    comma = "、" if _UNSPACED.search(phrases[0].text) else ", "
    return comma.join([spelling.capitalized(phrases[0].text), *(phrase.text for phrase in phrases[1:])])
