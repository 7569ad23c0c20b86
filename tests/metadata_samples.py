"""A corpus in which parties and years have their own words for baking, and models of it."""

from functools import cache

import samples

import topoi

MARKUP = "</script><img src=x onerror=alert(1)><a href='//x'>"
FORMULA = "~ party + s(year)"


def _text(row, text):
    own = f" {'scone' if row % 2 else 'bagel'} {'hearth' if row < 90 else 'toaster'}"
    return text + own * 4 if row % 3 == 0 else text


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
