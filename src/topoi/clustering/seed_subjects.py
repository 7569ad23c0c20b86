"""Which subjects a topic's seed words speak for, when several subjects use them.

A topic takes the subject that its seeds mark best. It takes another only if that shares most of the seeds, or has one
that the first seldom uses. So "card" names one subject at a bank, and "hockey, baseball" names two.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from topoi.clustering.graph import Neighbourhoods
from topoi.clustering.topic_count import RESOLUTION

LEAST_RATE = 1 / 3  # At which a further subject uses the seeds, against the first.


@dataclass(frozen=True)
class SeedUses:
    """How the uses of a topic's seeds fall among groups of documents, such as subjects."""

    of_seeds: np.ndarray  # Groups x seeds: each group's part of the seed's uses.
    of_text: np.ndarray  # Groups x 1: its part of all words, which is what chance would give it of a seed.

    @classmethod
    def by_group(cls, counts: sparse.spmatrix, lengths: np.ndarray, groups: np.ndarray, n_groups: int) -> Self:
        """`counts` is documents x seeds."""
        members = sparse.eye(n_groups, format="csr")[groups]
        uses = (members.T @ counts).toarray()
        sizes = members.T @ lengths
        return cls(uses / np.maximum(uses.sum(axis=0), 1e-12), sizes[:, None] / sizes.sum())

    def marks(self) -> np.ndarray:
        """For each group, its terms in the seeds' divergences from chance. A common seed counts as a rare one does."""
        return rel_entr(self.of_seeds, self.of_text).sum(axis=1)

    def share_most_seeds(self, home: int) -> np.ndarray:
        """A mask of the groups that use most of the seeds, and more than one, nearly as `home` does."""
        lifts = self.of_seeds / np.maximum(self.of_text, 1e-12)
        has_most = np.sum(lifts > 1, axis=1) > max(lifts.shape[1] / 2, 1)
        return has_most & (lifts.sum(axis=1) >= LEAST_RATE * lifts[home].sum())

    def belong_elsewhere(self, home: int, among: np.ndarray) -> np.ndarray:
        """Groups x seeds: whether `home` seldom uses the seed, and this group has most of its uses `among` those."""
        uses = self.of_seeds * among[:, None]
        return (self.of_seeds[home] < self.of_text[home]) & (uses > uses.sum(axis=0) / 2)


def spoken_for(
    around: Neighbourhoods, clusters: np.ndarray, is_dense: np.ndarray, counts: sparse.spmatrix, lengths: np.ndarray
) -> np.ndarray:
    """Of the documents about which a topic's seeds are dense, a mask of those in the subjects that it takes.

    Args:
        clusters: Each document's cluster when nothing is seeded. No cluster is divided, so that a fit with few topics
            has broad subjects.
        counts: Documents x the topic's seeds.
    """
    if not is_dense.any():
        return is_dense
    _, parts = np.unique(np.where(is_dense, clusters, clusters.max() + 1), return_inverse=True)
    n_parts = parts[is_dense].max() + 1  # The other documents come after these, as one more group.
    links = around.links(parts, n_parts + 1).toarray()
    subjects = np.append(_joined(links, n_parts), n_parts)[parts]

    uses = SeedUses.by_group(counts, lengths, subjects, n_parts + 1)
    is_subject = np.isin(np.arange(n_parts + 1), subjects[is_dense])
    home = int(np.argmax(np.where(is_subject, uses.marks(), -np.inf)))
    is_taken = uses.share_most_seeds(home) | uses.belong_elsewhere(home, is_subject).any(axis=1)
    is_taken[home] = True
    return is_dense & is_taken[subjects]


def _joined(links: np.ndarray, n_parts: int) -> np.ndarray:
    """The subject of each of the first groups. Two are joined for as long as that raises the graph's modularity."""
    degrees = links.sum(axis=0)
    gains = (links - RESOLUTION * np.outer(degrees, degrees))[:n_parts, :n_parts]
    np.fill_diagonal(gains, -np.inf)
    subjects = np.arange(n_parts)
    while gains.max() > 0:
        kept, gone = np.unravel_index(gains.argmax(), gains.shape)
        gains[kept] += gains[gone]
        gains[:, kept] += gains[:, gone]
        gains[gone] = gains[:, gone] = -np.inf
        subjects[subjects == gone] = kept
    return subjects
