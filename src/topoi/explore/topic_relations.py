"""How topics relate to each other."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from topoi.explore.levels import Level, LevelName
from topoi.metrics.ranking import as_distributions
from topoi.models.base import TopicModel

MAP_STEPS = 100


def topic_similarity(model: TopicModel, *, level: LevelName = "topic") -> pd.DataFrame:
    """Measure how far the words of each pair of topics overlap.

    Args:
        model: A fitted model.
        level: "topic", or "theme" for themes in their place. A theme mixes its topics' words by their shares.

    Returns:
        Topics x topics, labelled by their numbers. A cell is the Bhattacharyya coefficient of the two distributions of
        words: 0 if they have no word in common, and 1 if they are the same.

    Example:
        >>> table = explore.topic_similarity(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> table.loc[0].round(2).tolist()
        [1.0, 0..., 0...]
    """
    roots = np.sqrt(as_distributions(Level.of(model, level).words))
    return pd.DataFrame(np.minimum(roots @ roots.T, 1))


def topic_correlation(model: TopicModel, *, level: LevelName = "topic") -> pd.DataFrame:
    """Measure which topics tend to occur in the same documents.

    Shares sum to one, so unrelated topics have a negative correlation: about -1 / (K - 1) for K topics of equal size.

    Args:
        model: A fitted model.
        level: "topic", or "theme" for the summed shares of each theme's topics.

    Returns:
        Topics x topics, labelled by their numbers. A cell is Pearson's correlation of the two topics' shares, over the
        training documents that have words.

    Example:
        >>> table = explore.topic_correlation(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> table.loc[0].round(2).tolist()
        [1.0, -0..., -0...]
    """
    units = Level.of(model, level)
    n_parts = model.doc_topic_.size // 10**6 + 1
    sums = np.zeros(len(units))
    products = 0
    share_parts = map(units.sums, np.array_split(model.doc_topic_, n_parts))
    length_parts = np.array_split(model.n_words_, n_parts)
    for shares, lengths in zip(share_parts, length_parts, strict=True):
        sums = sums + shares[lengths > 0].sum(axis=0)
        products = products + shares[lengths > 0].T @ shares[lengths > 0]
    scatter = products - np.outer(sums, sums) / max(int(np.count_nonzero(model.n_words_)), 1)
    sizes = np.sqrt(np.maximum(scatter.diagonal(), 1e-9))
    return pd.DataFrame(np.where(np.eye(len(units)), 1, scatter / np.outer(sizes, sizes)))


def topic_hierarchy(model: TopicModel, *, level: LevelName = "topic") -> pd.DataFrame:
    """Join the topics into a tree by their words, which shows those that could be merged.

    It is average-linkage clustering, on the Hellinger distances between the topics' distributions of words.

    Args:
        model, level: As for `topic_similarity`.

    Returns:
        A row for each join, the closest first. `left` and `right` are lists of the topics on each side, and `distance`
        is the mean distance between the two sides, from 0 to 1.

    Example:
        >>> table = explore.topic_hierarchy(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> [len(topics) for topics in table["left"] + table["right"]]
        [2, 3]
    """
    distances = squareform(_distances(model, level), checks=False)
    groups = [[number] for number in range(len(Level.of(model, level)))]
    rows = []
    for left, right, distance, _ in hierarchy.linkage(distances, "average") if len(distances) else ():
        rows.append((groups[int(left)], groups[int(right)], distance))
        groups.append(groups[int(left)] + groups[int(right)])
    return pd.DataFrame(rows, columns=["left", "right", "distance"])


def topic_map(model: TopicModel, *, level: LevelName = "topic") -> pd.DataFrame:
    """Place the topics in a plane, so that those with similar words are near each other.

    It is multidimensional scaling, of the fourth power of the Hellinger distances. `figures.topic_map` draws it.

    Args:
        model, level: As for `topic_similarity`.

    Returns:
        A row for each `topic` or `theme`, with its coordinates `x` and `y`. Only their distances have a meaning.

    Example:
        >>> table = explore.topic_map(topoi.LDA(3).fit(topoi.example_corpus()))
        >>> table.set_index("topic").shape
        (3, 2)
    """
    distances = _distances(model, level) ** 4  # Topics are all far apart, and this draws out which are less so.
    squares = distances**2 - np.mean(distances**2, axis=0)
    values, axes = np.linalg.eigh(-(squares - squares.mean(axis=1, keepdims=True)) / 2)
    points = np.pad(axes * np.sqrt(np.abs(values)), [(0, 0), (1, 0)])[:, :-3:-1]
    points *= np.sign(points[np.abs(points).argmax(axis=0), [0, 1]])
    if 3 < len(points) <= 500 and distances.any():
        points = _smacof(points, distances)
    return pd.DataFrame({level: range(len(points)), "x": points[:, 0], "y": points[:, 1]})


def _smacof(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Guttman's transform, again and again (SMACOF). scikit-learn's takes longer to import than a map to draw."""
    for _ in range(MAP_STEPS):
        ratios = distances / np.maximum(squareform(pdist(points)), 1e-5)
        points = (ratios.sum(axis=1, keepdims=True) * points - ratios @ points) / len(points)
    return points


def _distances(model: TopicModel, level: LevelName) -> np.ndarray:
    """Hellinger's."""
    distances = np.sqrt(1 - topic_similarity(model, level=level).to_numpy())
    return np.where(np.eye(len(distances)), 0, (distances + distances.T) / 2)
