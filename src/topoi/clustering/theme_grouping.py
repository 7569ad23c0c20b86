"""Grouping topics into themes: the groups that a random walk along their links is slow to leave.

This is the modularity of walks of a few steps (Delvenne, Yaliraki and Barahona, 2010), which varies less between
samples than that of single links. The two groups with the most walks between them, against what chance would give, are
merged for as long as that ratio is over RESOLUTION. Single topics then move to the theme that suits them best.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topoi.metrics import topic_similarity

N_STEPS = 5
MOST_STAYING = 3  # The odds that a step stays in a typical topic. With more, separate topics would not be grouped.
WEIGHT_OF_WORDS = 0.02  # Beside the links. Shared words decide where there are next to none.
RESOLUTION = 1.15
FEWEST_THEMES = 4
MOST_THEMES = 15
MOST_FOR_EACH = 2 / 3  # Themes for each topic. With nearly as many, there would be no second level.
MOST_SHARE = 0.4  # Of a theme, unless its parts have the next ratio.
SELF_CONTAINED = 1.7  # Groups of half of the corpus reach it only if few walks leave them.
MOST_MERGED = 400  # Of more topics, the smaller ones only join the themes of these.
MOST_PASSES = 20
FREE = -1


def grouped(
    links: sparse.csr_matrix, topic_word: np.ndarray, shares: np.ndarray, given: np.ndarray, n_themes: int | None = None
) -> np.ndarray:
    """Each topic's theme. One that is `given` stays, and new themes are numbered from the last of those."""
    degrees = np.asarray(links.sum(axis=0)).ravel() + 1e-12
    n_merged = max(MOST_MERGED, n_themes or 0, np.count_nonzero(given != FREE))
    largest = np.sort(np.lexsort([-degrees, given == FREE])[:n_merged])
    walks = _walks(links[largest][:, largest].toarray(), topic_word[largest])
    sizes = shares[largest] / shares[largest].sum() / max(MOST_SHARE, 1.5 / (n_themes or MOST_THEMES))
    found = _merged(walks, sizes, given[largest], n_themes)
    found = _moved(walks, sizes, found, given[largest] == FREE)

    members = sparse.eye(found.max() + 1, format="csr")[found]
    ratios = (links[:, largest] @ members).toarray() / (degrees[largest] @ members + 1e-12)
    themes = ratios.argmax(axis=1)
    themes[largest] = found
    return themes


def _walks(links: np.ndarray, topic_word: np.ndarray) -> np.ndarray:
    """Topics x topics: the probability that a walk starts at one and ends at the other."""
    marks = topic_similarity.marks(topic_word)
    sizes = links.sum(axis=0) + 1e-9
    by_words = np.outer(sizes, sizes) * (marks @ marks.T + 1e-6)
    links = links + WEIGHT_OF_WORDS * by_words / by_words.sum()
    staying = links.diagonal()
    odds = np.median(staying / (links.sum(axis=0) - staying + 1e-30))
    np.fill_diagonal(links, staying * MOST_STAYING / max(odds, MOST_STAYING))
    return links @ np.linalg.matrix_power(normalize(links, "l1"), N_STEPS - 1) / max(links.sum(), 1e-300)


def _merged(walks: np.ndarray, sizes: np.ndarray, given: np.ndarray, n_themes: int | None) -> np.ndarray:
    """A theme's `sizes` should sum to at most one."""
    n_given = given.max() + 1
    n_new = max(int(MOST_FOR_EACH * np.count_nonzero(given == FREE)), 1)
    most = n_themes or np.clip(n_given + n_new, FEWEST_THEMES, MOST_THEMES)
    groups = np.where(given == FREE, n_given - 1 + np.cumsum(given == FREE), given)
    members = np.eye(groups.max() + 1)[groups]
    between = members.T @ walks @ members
    degrees = between.sum(axis=0) + 1e-12
    sizes = sizes @ members
    is_left = np.ones(len(degrees), bool)
    while is_left.sum() > max(n_themes or 1, n_given):
        ratios = np.triu((between + 1e-30) / np.outer(degrees, degrees), 1) * np.outer(is_left, is_left)
        ratios[:, :n_given] = 0
        ratios[(sizes[:, None] + sizes > 1) & (ratios < SELF_CONTAINED)] *= 1e-6  # Only as a last resort.
        kept, gone = np.unravel_index(ratios.argmax(), ratios.shape)
        needed = RESOLUTION if is_left.sum() > FEWEST_THEMES else SELF_CONTAINED
        if ratios[kept, gone] < needed and is_left.sum() <= most:
            break
        between[kept] += between[gone]
        between[:, kept] += between[:, gone]
        degrees[kept] += degrees[gone]
        sizes[kept] += sizes[gone]
        groups[groups == gone] = kept
        is_left[gone] = False
    return np.cumsum(is_left)[groups] - 1


def _moved(walks: np.ndarray, sizes: np.ndarray, themes: np.ndarray, may_move: np.ndarray) -> np.ndarray:
    """No theme is left empty, or made too large."""
    degrees = walks.sum(axis=0)
    gains = walks - RESOLUTION * np.outer(degrees, degrees)
    np.fill_diagonal(gains, 0)
    for _ in range(MOST_PASSES):
        before = themes.copy()
        for topic in np.flatnonzero(may_move):
            if np.count_nonzero(themes == themes[topic]) > 1:
                has_room = np.bincount(themes, sizes) + sizes[topic] <= 1
                has_room[themes[topic]] = True
                themes[topic] = np.where(has_room, np.bincount(themes, gains[topic]), -np.inf).argmax()
        if np.array_equal(themes, before):
            break
    return themes
