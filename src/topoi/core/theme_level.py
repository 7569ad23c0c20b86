"""Finding the themes of a fit."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topoi.clustering import theme_grouping
from topoi.clustering.graph import MOST_DOCUMENTS
from topoi.clustering.theme_grouping import FREE
from topoi.core.decisions.themes import Themes
from topoi.core.fit import Fit
from topoi.errors import InputError

MOST_UNGROUPED = 10  # So few topics need no second level.


def with_themes(fit: Fit, earlier: Themes | None = None) -> Fit:
    """Topics keep the themes that they have in `earlier`. The others join those, or make new ones."""
    if earlier is not None and len(earlier):
        is_whole = (earlier.numbers != FREE).all()
        numbers = earlier.numbers if is_whole else _grouped(fit, earlier.numbers)
        return replace(fit, themes=earlier.having(numbers))
    return replace(fit, themes=Themes.of(found(fit))) if len(fit.topics) > MOST_UNGROUPED else fit


def found(fit: Fit, n_themes: int | None = None) -> np.ndarray:
    """Each topic's theme, numbered by size."""
    numbers = _grouped(fit, np.full(len(fit.topics), FREE), n_themes)
    by_size = np.argsort(-np.bincount(numbers, fit.topics.shares), kind="stable")
    return np.argsort(by_size)[numbers]


def _grouped(fit: Fit, given: np.ndarray, n_themes: int | None = None) -> np.ndarray:
    return theme_grouping.grouped(links_of(fit), fit.topics.topic_word, fit.topics.shares, given, n_themes)


def links_of(fit: Fit) -> sparse.csr_matrix:
    """Topics x topics, summing to one. A fit with no neighbour graph links the two largest topics of each document."""
    if fit.links is not None:
        links = fit.links.matrix(len(fit.unedited))
        lineage = sparse.eye(len(fit.topics)) if fit.edited is None else sparse.csr_matrix(fit.edited.lineage)
        return sparse.csr_matrix(lineage @ links @ lineage.T)
    rows = np.flatnonzero(fit.training.lengths)
    shares = np.abs(fit.training.shares[rows[:: len(rows) // MOST_DOCUMENTS + 1]])
    leading = np.argsort(-shares, axis=1, kind="stable")[:, :2]
    roots = np.sqrt(np.take_along_axis(shares, leading, axis=1))
    starts = np.arange(len(shares) + 1) * leading.shape[1]
    members = sparse.csr_matrix((roots.ravel(), leading.ravel(), starts), shares.shape)
    links = members.T @ members
    return sparse.csr_matrix(links / max(links.sum(), 1e-300))


def theme_number(fit: Fit, theme: object) -> int:
    """A theme's number, given that or its name."""
    names = fit.theme_names
    if isinstance(theme, int | np.integer) and 0 <= theme < len(names):
        return int(theme)
    if isinstance(theme, str) and theme in names:
        return names.index(theme)
    raise InputError(f"There is no theme {theme!r}. Give a name, or a number from 0 to {len(names) - 1}.")
