"""A corpus in which parties and years have their own words for baking, and models of it."""

from functools import cache

import numpy as np
import samples

import topoi

MARKUP = "</script><img src=x onerror=alert(1)><a href='//x'>"
FORMULA = "~ party + s(year)"


def _text(row, text):
    """Shuffled, since an ending that many documents share is cleaned away."""
    own = ["scone" if row % 2 else "bagel", "hearth" if row < 90 else "toaster"] if row % 3 == 0 else []
    return " ".join(np.random.default_rng(row).permutation(text.split() + own * 4))


CORPUS = topoi.Corpus.from_texts(
    [_text(row, text) for row, text in enumerate(samples.texts(180))],
    metadata={"party": [MARKUP, "right"] * 90, "year": range(1800, 1980)},
    recipe=topoi.Recipe(phrases=False),
)


@cache
def structural():
    return topoi.STM(3, prevalence=FORMULA, content="party").fit(CORPUS)


@cache
def dynamic():
    return topoi.DynamicTopics(3, time="year", n_periods=4).fit(CORPUS)
