"""Whether the line of a topic's share over time rises or falls."""

import numpy as np
import pandas as pd

from topoi.explore.regression.source_documents import SourceDocuments
from topoi.metadata.column_names import is_rating
from topoi.metadata.column_types import row_numbers
from topoi.metadata.facets import Facets
from topoi.statistics.least_squares import LeastSquares, q_values

LEVEL = 0.05  # The false discovery rate over all topics.
FEWEST_DATED = 20
MOST_CROSSED = 0.5  # Of the variance of the time.
MOSTLY_TIME = 0.8  # A column that explains so much of the time, as "president" does, is the time by another name.


def trend_directions(sources: SourceDocuments) -> np.ndarray | None:
    """For each topic "rising", "falling" or "steady". None if too few documents have a time."""
    tests = slope_tests(sources)
    if tests is None:
        return None
    slopes, p_values = tests
    return np.where(q_values(p_values) < LEVEL, np.where(slopes > 0, "rising", "falling"), "steady")


def slope_tests(sources: SourceDocuments) -> tuple[np.ndarray, np.ndarray] | None:
    """Each topic's slope through the periods that a report shows, and its p-value.

    The test is of the same slope within the groups of the report's columns, so that no change in their mix passes it.
    """
    has_words = sources.lengths > 0
    facets = Facets.of(sources.metadata, np.flatnonzero(has_words))
    if facets.time is None:
        return None
    rows = has_words & (facets.time.codes >= 0)
    if rows.sum() < FEWEST_DATED:
        return None
    shares = np.abs(sources.shares[rows])
    starts = pd.to_numeric(pd.Series(facets.time.starts)).to_numpy(float)
    times = ((starts - starts[0]) / np.ptp(starts))[facets.time.codes[rows]]
    line = pd.DataFrame(shares).groupby(times).mean()
    if len(line) < 2:
        return None
    slopes = (line.index.to_numpy() - line.index.to_numpy().mean()) @ line.to_numpy()

    clusters = pd.factorize(sources.copies([facets.time.column])[rows])[0]
    p_values = np.zeros(shares.shape[1])
    # A rating follows from what is said: if complaints about a fault grow, low ratings grow with them.
    held = [facet.codes[rows] for facet in facets.groups if not is_rating(facet.column)]
    for levels in _strata(held, times):
        slope = np.eye(1, levels.max() + 2, levels.max() + 1)
        estimates = LeastSquares(shares, levels, times[:, None], clusters).estimates(slope)
        agrees = estimates.values[0] * slopes > 0
        p_values = np.maximum(p_values, np.where(agrees, estimates.p_values()[0], 1))
    return slopes, p_values


def _strata(columns: list[np.ndarray], times: np.ndarray) -> list[np.ndarray]:
    """The groups of the columns, crossed with each other as far as that leaves most of the time to compare."""
    strata = [np.zeros(len(times), int)]
    for codes in columns:
        crossed = row_numbers(pd.DataFrame({"so far": strata[-1], "next": codes}))
        if _explained(times, crossed) < MOST_CROSSED:
            strata[-1] = crossed
        elif _explained(times, codes) < MOSTLY_TIME:
            strata.append(pd.factorize(codes)[0])
    return strata


def _explained(times: np.ndarray, groups: np.ndarray) -> float:
    return float(np.var(pd.Series(times).groupby(groups).transform("mean")) / np.var(times))
