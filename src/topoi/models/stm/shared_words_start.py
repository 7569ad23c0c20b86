"""A start for topics with words by group, from the words that the groups share.

Groups that word things differently look like different clusters, and a fit that starts so gives each its own topics.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topoi.clustering.graph import SampleGraph, sample_rows
from topoi.clustering.initial_topics import Clusters, with_start
from topoi.core.start import FitJob
from topoi.core.word_groups import numbers_in
from topoi.engine.batch import Batch
from topoi.engine.checkpoints import Checkpoint
from topoi.engine.job import Job, silent
from topoi.models import plsa
from topoi.statistics.hat_matrix import indicators

LEAST_RATIO = 4  # Of a group's use of a word to that of the others, for the word to be that group's own.


def rough_fit_across_groups(batch: Batch, job: FitJob, init: str, n_passes: int) -> plsa.PlsaEM:
    """A rough fit knows no groups, so on all words it makes one pass. More would bend the topics towards them."""
    start = _of_shared_words(batch, job, init, n_passes) if job.start is None else job.start
    if start is None:
        return plsa.rough_fit(batch, with_start(job.graph, job, init), n_passes)
    return plsa.rough_fit(batch, replace(job, start=start), 1)


def _of_shared_words(batch: Batch, job: Job, init: str, n_passes: int) -> np.ndarray | None:
    """Topics x words. A group's own words join the topics that the documents with them have by their other words."""
    sample = batch[sample_rows(batch)]
    if not np.ptp(numbers_in(sample)):
        return None
    shared = sparse.csr_matrix(sample.counts.multiply(~_are_own(sample)))
    shared.eliminate_zeros()
    has_words = shared.getnnz(axis=1) > 0
    if has_words.mean() < 0.5:  # Then the groups have too little in common to align their topics.
        return None
    blind = replace(sample, counts=shared)[np.flatnonzero(has_words)]
    aside = replace(job.local(), checkpoint=Checkpoint(), progress=silent)
    rough = plsa.rough_fit(blind, with_start(SampleGraph(blind, job.threads), aside, init), n_passes)
    sizes = np.vstack(rough.shards.rows())[:, : job.n_topics]
    return Clusters(sample[np.flatnonzero(has_words)], sizes / sizes.sum(axis=1, keepdims=True)).topics


def _are_own(sample: Batch) -> np.ndarray:
    """A mask of the words that one group uses far more than the others."""
    groups = np.unique(numbers_in(sample), return_inverse=True)[1]
    inside = (indicators(groups).T @ (sample.counts > 0)).toarray()
    outside = inside.sum(axis=0) - inside
    sizes = inside.sum(axis=1, keepdims=True)
    expected = inside * (sizes.sum() - sizes) / np.maximum(sizes, 1)  # Outside, if the others used it as much.
    is_own = (expected >= np.maximum(LEAST_RATIO * outside, 1)) & (inside > np.maximum(outside, 1))
    return is_own.any(axis=0)
