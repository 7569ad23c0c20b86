"""Each document's nearest neighbours, through an inverted index of its most telling words."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi.engine.e_step import Rows
from topoi.engine.executors import Threads
from topoi.engine.jit import inlined, kernel

MOST_WORDS = 150  # Of a document. The others add little to a cosine, and most of its cost.
DOCUMENTS_AT_ONCE = 256  # Fixed, since the last bits of a product depend on its shape.


def neighbour_graph(
    vectors: sparse.csr_matrix, n_neighbours: int, threads: Threads, dense: np.ndarray | None = None
) -> sparse.csr_matrix:
    """Documents x documents: weights that sum to one over a document itself and its neighbours either way.

    A row of `vectors`, with any of `dense`, has length one. A neighbour weighs as the square of its cosine.
    """
    n_documents = vectors.shape[0]
    telling = _heaviest(vectors)
    index = telling.tocsc()
    neighbours = np.zeros((n_documents, n_neighbours), np.int32)
    cosines = np.zeros((n_documents, n_neighbours), np.float32)
    dense = np.empty((n_documents, 0), np.float32) if dense is None else dense
    search = partial(_search, Rows.of(telling), Rows.of(index), neighbours, cosines)

    def search_runs(start: int, stop: int) -> None:
        for first in range(start * DOCUMENTS_AT_ONCE, min(stop * DOCUMENTS_AT_ONCE, n_documents), DOCUMENTS_AT_ONCE):
            run = dense[first : first + DOCUMENTS_AT_ONCE]
            search(run @ dense.T if dense.size else np.empty((len(run), 0), np.float32), first)

    work = 4 * float(np.sum(np.diff(index.indptr).astype(float) ** 2)) + n_documents * dense.size / 10
    threads.map(search_runs, n_documents // DOCUMENTS_AT_ONCE + 1, work)
    starts = np.arange(n_documents + 1) * n_neighbours
    graph = sparse.csr_matrix((cosines.ravel() ** 2, neighbours.ravel(), starts), (n_documents, n_documents))
    graph = graph.maximum(graph.T)
    own_weights = np.maximum(graph.max(axis=1).toarray().ravel(), 1e-12)  # As much as its nearest neighbour.
    return normalize(graph + sparse.diags(own_weights), "l1").astype(np.float32)


def _heaviest(vectors: sparse.csr_matrix) -> sparse.csr_matrix:
    kept = vectors.copy()
    for row in np.flatnonzero(np.diff(kept.indptr) > MOST_WORDS):
        weights = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        weights[np.argsort(-weights, kind="stable")[MOST_WORDS:]] = 0
    kept.eliminate_zeros()
    return kept


@kernel
def _search(
    documents: Rows, index: Rows, neighbours: np.ndarray, cosines: np.ndarray, products: np.ndarray, first: int
) -> None:
    """Fill a row for each of `products`, nearest first. Where there are too few, the rest keep a cosine of zero."""
    n_documents = len(neighbours)
    sums = np.zeros(n_documents, np.float32)
    for document in range(first, first + len(products)):
        for other in range(products.shape[1]):
            sums[other] = products[document - first, other]
        for entry in range(documents.starts[document], documents.starts[document + 1]):
            word = documents.columns[entry]
            weight = documents.counts[entry]
            for posting in range(np.uint64(index.starts[word]), np.uint64(index.starts[word + 1])):
                sums[np.uint32(index.columns[posting])] += weight * index.counts[posting]
        # Ties go to the documents that follow this one, so that equal documents do not all pick the same few.
        _keep_nearest(sums, document + 1, n_documents, neighbours[document], cosines[document])
        _keep_nearest(sums, 0, document, neighbours[document], cosines[document])
        sums[:] = 0


@inlined
def _keep_nearest(sums: np.ndarray, start: int, stop: int, neighbours: np.ndarray, cosines: np.ndarray) -> None:
    least = cosines[-1]
    for other in range(np.uint64(start), np.uint64(stop)):
        if sums[other] > least:
            place = len(cosines) - 1
            while place > 0 and cosines[place - 1] < sums[other]:
                cosines[place] = cosines[place - 1]
                neighbours[place] = neighbours[place - 1]
                place -= 1
            cosines[place] = sums[other]
            neighbours[place] = other
            least = cosines[-1]
