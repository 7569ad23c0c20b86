"""Counts and matrices past the range of 32-bit integers."""

import numpy as np
import pytest
import samples

from topoi import PLSA, Corpus, TopoiError
from topoi.engine import matrices
from topoi.engine.batch import Batch
from topoi.engine.tiles import Grid, Strip
from topoi.models.lda.hyperparameters import Conditions
from topoi.models.lda.sampler.dense import DenseCounts
from topoi.storage import scratch

pytestmark = pytest.mark.usefixtures("small_parts")


def test_counts_past_two_billion_words_are_fitted():
    counts = samples.planted()[0] * 200_000
    corpus = Corpus.from_counts(counts)
    assert corpus.lengths.sum() == 6_400_000_000 == corpus.word_totals.sum()
    found = PLSA(5).fit(corpus).topic_word_
    assert samples.match(found, samples.planted()[1])[1].max() < 0.1
    with pytest.raises(TopoiError, match="One word has 4,000,000,000"):
        Corpus.from_counts(np.full((4, 2), 10**9))


def test_the_far_end_of_a_matrix_of_three_billion_entries_is_sampled():
    """Every entry is the same cell of memory."""
    n_entries = 3 * 2**30
    ones = np.broadcast_to(np.int32(1), n_entries)
    starts = np.array([0, 2**30, 2**31, n_entries - 5, n_entries - 2, n_entries])
    batch = Batch(matrices.csr_of(ones, ones, starts, 2))
    assert batch.counts.nnz == n_entries
    assert batch[np.array([4, 3])].lengths.tolist() == [2, 3] == batch[3:].lengths[::-1].tolist()
    # The rest of the corpus is with other workers, and shows only in the totals.
    strip = Strip.cut(batch[3:], Grid.of(batch[3:]), False, scratch.Scratch())
    topics = np.zeros(5, np.uint16)
    documents, words = (DenseCounts(np.zeros(2), 2, scratch.Scratch()) for _ in range(2))
    documents.count(strip.documents, topics)
    words.count(strip.words, topics)
    under = Conditions(np.array([n_entries, 0]), np.ones(2), 1.0, 2.0, False)
    assert documents.resample(words, strip, 0, topics, None, under, np.uint64(1)).tolist() == [-5, 5]
