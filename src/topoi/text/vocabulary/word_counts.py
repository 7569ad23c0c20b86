"""Counting a corpus's words, part by part, and choosing its vocabulary."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from topoi.text import hashes
from topoi.text.cleaning_summary import Cleaning, n_phrases_in
from topoi.text.languages import stems
from topoi.text.noise.conventions import is_emoji
from topoi.text.recipe import Recipe, pipeline_of
from topoi.text.sequences import Sequences
from topoi.text.vocabulary import pruning

N_LISTED = 20


class WordCounter:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._form_counts: Counter[str] = Counter()
        self._document_counts: Counter[str] = Counter()  # By key.
        self._stopped: Counter[str] = Counter()
        self._fingerprints: list[np.ndarray] = []
        self._n_tokens = 0
        self._n_boilerplate = 0
        self._n_stopped = 0

    def add(self, tokenized: Sequences) -> Sequences:
        """Count some documents, and return what cleaning leaves of them before pruning."""
        self._fingerprints.append(hashes.NGrams(tokenized).of_documents())
        pipeline = pipeline_of(self.recipe)
        stripped = pipeline.remove_boilerplate(tokenized)
        joined = pipeline.join_phrases_and_negations(stripped)
        forms = pipeline.remove_stop_words(joined)
        # The words of `tokenized`, then the joined ones.
        is_word = np.array([word[:1].isalnum() or is_emoji(word) for word in joined.words], bool)
        n_tokens = int(is_word[tokenized.tokens].sum())
        n_unrepeated = int(is_word[stripped.tokens].sum())
        n_joined = int(is_word[joined.tokens].sum())
        self._n_tokens += n_tokens
        self._n_boilerplate += n_tokens - n_unrepeated
        self._n_stopped += max(n_joined - len(forms.tokens), 0)
        counts = joined.word_counts() * is_word
        kept = set(forms.words)
        commonest = (word for word in np.argsort(-counts)[: 50 * N_LISTED] if counts[word])
        self._stopped.update({joined.words[word]: counts[word] for word in commonest if joined.words[word] not in kept})

        keyed = forms.respell(pipeline.keys(forms.words))
        document_counts = np.bincount(keyed.counts().indices, minlength=len(keyed.words))
        self._form_counts.update(_by_word(forms.words, forms.word_counts()))
        self._document_counts.update(_by_word(keyed.words, document_counts))
        return forms

    def merge(self, other: "WordCounter") -> None:
        """Add the counts of another part."""
        self._form_counts.update(other._form_counts)
        self._document_counts.update(other._document_counts)
        self._stopped.update(other._stopped)
        self._fingerprints += other._fingerprints
        self._n_tokens += other._n_tokens
        self._n_boilerplate += other._n_boilerplate
        self._n_stopped += other._n_stopped

    def choose_vocabulary(self) -> tuple[list[str], Recipe, Cleaning]:
        """The vocabulary in alphabetical order, a recipe that lists all its forms, and a summary of the rest."""
        recipe = self.recipe
        pipeline = pipeline_of(recipe)
        fingerprints = np.concatenate(self._fingerprints)
        n_documents = len(fingerprints)
        forms = list(self._form_counts)
        counts = np.array(list(self._form_counts.values()), np.int64)
        keys = pipeline.keys(forms)
        shown = commonest_forms(forms, keys, counts)
        numbers = {key: number for number, key in enumerate(shown)}
        words = np.array(list(shown.values()), object)
        word_of_form = np.array([numbers[key] for key in keys], np.int64)
        word_counts = np.bincount(word_of_form, counts, len(words))
        document_counts = np.array([self._document_counts[key] for key in shown], np.int64)

        min_documents = recipe.min_documents or pruning.default_min_documents(n_documents, document_counts, word_counts)
        rare = document_counts < min_documents
        if recipe.max_share is None:
            common = pruning.common_by_default(n_documents, document_counts, word_counts)
        else:
            common = document_counts > recipe.max_share * n_documents
        keep_keys = pipeline.keys(pipeline.normalize(recipe.keep_words))
        protected = [numbers[key] for key in keep_keys if key in numbers]
        rare[protected] = False
        common[protected] = False

        kept = ~rare & ~common
        vocabulary = sorted(words[kept])
        kept_forms = [forms[form] for form in np.flatnonzero(kept[word_of_form]).tolist()]
        kept_forms.sort(key=lambda form: (-self._form_counts[form], form))
        fingerprints = fingerprints[fingerprints != hashes.NO_NGRAM]
        summary = Cleaning(
            n_tokens=self._n_tokens,
            n_boilerplate=self._n_boilerplate,
            n_stopped=self._n_stopped,
            commonest_stopped=[word for word, _ in self._stopped.most_common(N_LISTED)],
            n_rare=int(rare.sum()),
            min_documents=min_documents,
            common=list(words[common]),
            n_phrases=n_phrases_in(vocabulary),
            n_duplicates=len(fingerprints) - len(np.unique(fingerprints)),
        )
        return vocabulary, _with_forms(recipe, kept_forms), summary


def _with_forms(recipe: Recipe, forms: list[str]) -> Recipe:
    """A recipe that groups these forms as this one does now, whichever stemmer is installed later."""
    pipeline = pipeline_of(recipe)
    main = recipe.languages[0]
    script = "hi" if "hi" in recipe.languages else main
    listed = stems.listing(forms, script, pipeline.key_function(main)) if pipeline.is_stemmed else ""
    return replace(recipe, word_forms=listed)


def commonest_forms(forms: list[str], keys: list[str], counts: np.ndarray) -> dict[str, str]:
    """The form under which each key is shown, commonest first. A tie goes to the shorter."""
    shown: dict[str, str] = {}
    by_spelling = np.array(sorted(range(len(forms)), key=forms.__getitem__), np.int64)
    lengths = np.fromiter(map(len, forms), np.int64, len(forms))
    order = np.lexsort((lengths[by_spelling], -counts[by_spelling]))
    for form in by_spelling[order].tolist():
        shown.setdefault(keys[form], forms[form])
    return shown


def _by_word(words: Iterable[str], counts: np.ndarray) -> dict[str, int]:
    return {word: count for word, count in zip(words, counts.tolist(), strict=True) if count}
