"""How many topics a corpus supports: as many clusters as give its neighbour graph the highest modularity.

Modularity is the weight of the edges inside clusters, less a multiple of what chance would put there (Reichardt and
Bornholdt, 2006). It is found for every cut of a tree of Ward's merges, and averaged over a few such trees.
"""

from typing import NamedTuple, TypedDict

import numpy as np
from scipy import sparse

from topoi.clustering import k_means
from topoi.clustering.exact_rank import exact_rank
from topoi.clustering.graph import FEWEST_EACH, SampleGraph
from topoi.engine.executors import Threads

MOST_TOPICS = 200
RESOLUTION = 1.8
RESOLUTION_BY_EMBEDDING = 3  # Such neighbours are surer, so finer topics hold.
SIZES = (200, 1000, 20_000, 200_000)  # Of corpora, in documents,
FACTORS = (0.55, 1, 1, 3.2)  # and what the resolution is multiplied by for each.
N_TREES = 4
N_LEAVES = 400  # Of a tree.
DOCUMENTS_FOR_TREE = 4000  # The others only join its leaves.
TOLERANCE = 0.004  # Of modularity. Cuts that come this near to the best would do as well.
DOCUMENTS_EACH = 25  # A topic should have this many documents,
WORDS_EACH = 1000  # or this many words.


class Curves(TypedDict):
    """How the number of topics was chosen."""

    n_topics: int
    range: list[int]
    reason: str
    table: dict[str, list[float]]


class _Tree(NamedTuple):
    leaves: np.ndarray  # Each document's.
    merges: list[tuple[int, int]]  # The leaf that stays, and the one that joins it.

    @property
    def n_leaves(self) -> int:
        return len(self.merges) + 1

    def cut(self, n_clusters: int) -> np.ndarray:
        """Each document's cluster."""
        clusters = np.arange(self.n_leaves)
        for kept, gone in self.merges[: max(len(clusters) - n_clusters, 0)]:
            clusters[clusters == gone] = kept
        return np.unique(clusters, return_inverse=True)[1][self.leaves]


def rule_of_thumb(lengths: np.ndarray) -> int:
    """For documents that are too few to cluster: a number that grows slowly with their words."""
    return min(max(round(0.6 * float(lengths.sum()) ** 0.25), 2), 50, max(len(lengths), 2))


def chosen(graph: SampleGraph, lengths: np.ndarray, most: int = MOST_TOPICS) -> Curves:
    """`lengths` are those of the whole corpus. No seed changes the result."""
    if not graph.has_room_for(1):
        n_topics = min(rule_of_thumb(lengths), most)
        reason = "There are too few documents to cluster, so the number follows the amount of text."
        return Curves(n_topics=n_topics, range=[n_topics, n_topics], reason=reason, table={"n_topics": [n_topics]})
    around = graph.neighbourhoods(1)
    points = around.points()
    trees = [_tree(points, number, graph.threads) for number in range(N_TREES)]
    most = min(most, *(tree.n_leaves for tree in trees))
    n_documents = int(np.count_nonzero(lengths))
    resolution = _resolution(n_documents, graph.sample.embeddings is not None)
    curves = [_modularities(around.links(tree.leaves, tree.n_leaves), tree, resolution)[:most] for tree in trees]
    scores = np.mean(curves, axis=0)
    sizes = np.arange(1, most + 1)
    table = {"n_topics": sizes.tolist(), "modularity": scores.tolist()}

    readable = max(n_documents // DOCUMENTS_EACH, int(lengths.sum()) // WORDS_EACH, rule_of_thumb(lengths))
    n_topics = _peak(scores)
    if (exact := exact_rank(graph.sample, trees[0].cut(2 * n_topics))) and exact <= most:
        reason = f"The way that words occur together has {exact} dimensions, and nothing beyond them but noise."
        return Curves(n_topics=exact, range=[exact, exact], reason=reason, table=table)
    reason = "Around that number, clusters of similar documents are most clearly apart."
    if n_topics > readable:
        n_topics = _peak(scores[:readable])
        reason = "More would leave too few documents for each."
    elif scores.argmax() == most - 1:
        reason = "That is about the most that were allowed."
    near = sizes[:readable][scores[:readable] >= scores[:readable].max() - 3 * TOLERANCE]
    limits = [min(int(near.min()), n_topics), max(int(near.max()), n_topics)]
    return Curves(n_topics=n_topics, range=limits, reason=reason, table=table)


def _resolution(n_documents: int, has_embeddings: bool) -> float:
    """A few documents would be divided by their noise, while of many a small share is still a subject."""
    usual = RESOLUTION_BY_EMBEDDING if has_embeddings else RESOLUTION
    return usual * float(np.interp(np.log(n_documents), np.log(SIZES), FACTORS))


def _tree(points: np.ndarray, number: int, threads: Threads) -> _Tree:
    rows = np.random.default_rng(number).permutation(len(points))[:DOCUMENTS_FOR_TREE]
    small = k_means.small_groups(points[rows], min(N_LEAVES, len(points) // FEWEST_EACH), threads)
    leaves = k_means.nearest_centres(points, small.centres, threads)
    return _Tree(leaves, list(k_means.ward_merges(*small)))


def _modularities(links: sparse.csr_matrix, tree: _Tree, resolution: float) -> np.ndarray:
    """Of the cuts with one cluster, two, and so on."""
    between = links.toarray()
    degrees = between.sum(axis=0)
    scores = [np.trace(between) - resolution * degrees @ degrees]
    for kept, gone in tree.merges:
        scores.append(scores[-1] + 2 * (between[kept, gone] - resolution * degrees[kept] * degrees[gone]))
        between[kept] += between[gone]
        between[:, kept] += between[:, gone]
        degrees[kept] += degrees[gone]
    return np.array(scores[::-1])


def _peak(scores: np.ndarray) -> int:
    """The top is flat, so its middle varies far less between samples than its highest point does."""
    sizes = np.arange(1, len(scores) + 1)
    weights = np.exp((scores - scores.max()) / TOLERANCE) / sizes
    return round(float(np.exp(np.average(np.log(sizes), weights=weights))))
