"""New subjects: neighbourhoods whose documents use words far oftener than their topics would.

One document says little, since any may have odd words. A subject is many documents with the same odd words.
"""

import numpy as np
from scipy import stats
from scipy.sparse import csgraph
from sklearn.preprocessing import normalize

from topoi.clustering import k_means
from topoi.clustering.graph import Neighbourhoods, sample_rows
from topoi.clustering.seeded_topics import density_of_hints
from topoi.core.fit import Fit
from topoi.core.inputs import text_recipe
from topoi.core.shares import Scored, Shares
from topoi.corpus.corpus import Corpus
from topoi.engine.batch import Batch
from topoi.engine.executors import Threads
from topoi.metrics.ranking import as_distributions, largest
from topoi.text.recipe import tokenize_all
from topoi.text.sequences import DROP
from topoi.text.vocabulary.lookup import columns_of

LEAST_RATIO = 4  # Of a word's documents to its expected uses.
LEVEL = 1e-6
UNKNOWN_USES = 2  # What a word that the model lacks may have had in its training text.
FEWEST_DOCUMENTS = 20
LEAST_SIZE = 0.15  # Of an old topic's mean number of documents.
SAME_SUBJECT = 0.3  # The least cosine of two groups' centres.
MOST_NEW = 10


def with_unknown_words(fit: Fit, corpus: Corpus) -> tuple[Batch, list[str]]:
    """The words that the model's cleaning leaves, whether it knows them or not."""
    if corpus.texts is None:
        return Batch(corpus.counts), corpus.vocabulary
    forms = tokenize_all(corpus.texts, text_recipe(fit.vocabulary, fit.recipe))
    return Batch(forms.counts()), forms.words


def surprises(fit: Fit, scored: Scored, batch: Batch, vocabulary: list[str]) -> np.ndarray:
    """For each word of the batch, the log of how many times too common it is; or zero, if that may be chance."""
    shares = Shares(as_distributions(scored.shares), scored.background_shares).whole()
    of_known = (scored.lengths @ shares) @ as_distributions(fit.topics.with_background().topic_word)
    columns = columns_of(vocabulary, fit.vocabulary, fit.recipe)
    least = UNKNOWN_USES * batch.lengths.sum() / fit.n_tokens
    expected = np.maximum(np.where(columns == DROP, 0, of_known[columns]), least)
    n_documents = np.bincount(batch.counts.indices, minlength=batch.n_words)
    is_surging = (n_documents >= LEAST_RATIO * expected) & (stats.poisson.sf(n_documents - 1, expected) < LEVEL)
    unknown = np.flatnonzero(is_surging & (columns == DROP))
    is_surging[unknown] = ~_were_cleaned_away(fit, [vocabulary[word] for word in unknown])
    return np.log(np.where(is_surging, n_documents / expected, 1))


def new_subjects(batch: Batch, surprise: np.ndarray, n_old: int, threads: Threads) -> list[np.ndarray]:
    """The rows of each new subject, the largest first."""
    rows = sample_rows(batch)
    hints = (batch[rows].counts > 0) @ surprise
    fewest = max(FEWEST_DOCUMENTS, LEAST_SIZE * len(rows) / n_old)
    if np.count_nonzero(hints) < fewest:
        return []
    around = Neighbourhoods.of(batch[rows], n_old, threads)
    is_new = density_of_hints(around, hints[:, None])[:, 0] > 1
    points = around.points()[is_new]
    memberships = k_means.memberships(points, int(min(len(points) // fewest + 2, MOST_NEW)), threads)
    centres = normalize(memberships.T @ points)
    _, subjects = csgraph.connected_components(centres @ centres.T >= SAME_SUBJECT)
    groups = _by_size(np.flatnonzero(is_new), subjects[memberships.argmax(axis=1)], fewest)
    # A stray word, such as the name of a month, is a little denser somewhere, but marks no subject.
    return [rows[group] for group in groups if np.mean(hints[group] > 0) > 0.5]


def misfit(fit: Fit, scored: Scored, corpus: Corpus) -> np.ndarray:
    """How badly the topics explain each document: by its surging words, and its novelty."""
    surprise = surprises(fit, scored, Batch(corpus.counts), corpus.vocabulary)
    return (corpus.counts > 0) @ surprise + (0 if scored.novelty is None else np.nan_to_num(scored.novelty))


def least_fitting(batch: Batch, misfit: np.ndarray, n_old: int, n_new: int, threads: Threads) -> list[np.ndarray]:
    """So many groups of rows, from the neighbourhoods that fit worst."""
    rows = sample_rows(batch)
    around = Neighbourhoods.of(batch[rows], n_old + n_new, threads)
    n_wanted = max(n_new * len(rows) // (n_old + n_new), n_new)
    worst = np.sort(largest(around.smoothed(misfit[rows]), n_wanted))
    return _by_size(rows[worst], k_means.memberships(around.points()[worst], n_new, threads).argmax(axis=1), 1)


def _were_cleaned_away(fit: Fit, words: list[str]) -> np.ndarray:
    """A mask of words that the model lacks because of its cleaning, and not because they are new."""
    in_phrases = [word for entry in fit.vocabulary if " " in entry for word in entry.split()]
    is_hidden = columns_of(words, [*fit.too_common, *fit.dropped_forms, *in_phrases], fit.recipe) != DROP
    if fit.recipe is None or not words:
        return is_hidden
    return is_hidden | (tokenize_all(words, fit.recipe).lengths != 1)


def _by_size(rows: np.ndarray, groups: np.ndarray, fewest: float) -> list[np.ndarray]:
    sizes = np.bincount(groups)
    return [rows[groups == group] for group in np.argsort(-sizes, kind="stable") if sizes[group] >= fewest]
