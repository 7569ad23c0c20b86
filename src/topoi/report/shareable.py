"""All that a report without excerpts may show. Whatever is not listed here is left out of it."""

from collections.abc import Mapping
from numbers import Real
from typing import cast

from topoi.report.page_data import PageData

# Words reach these fields only through `ShownWords`.
OF_PAGE = ("model", "corpus", "cleaning", "background", "tree", "prior", "holds")
OF_TOPIC = ("share", "flags", "npmi", "exclusivity", "similar", "together", "place", "name", "top_words", "words")
OF_THEME = ("name", "share", "topics")
OF_VOCABULARY = ("words", "topics", "language")
OF_FIT = ("ending", "scores", "priors", "charts", "choice", "choice_charts", "edits", "settings")
# The settings whose text is one of a few choices. Any other may name a column, a file or a person.
CHOICES = ("method", "init", "background", "learn_priors", "prior_weight", "tol", "weighting", "language")

# The page's script reads these too.
_BLANK_PAGE: dict[str, object] = {"measures": [], "catalogue": None, "documents": []}
_BLANK_TOPIC: dict[str, object] = {
    "named_by": "",
    "description": "",
    "n_rows": None,
    "means": [],
    "trend": "",
    "typical": [],
    "charts": [],
}
_BLANK_THEME: dict[str, object] = {"means": [], "trend": ""}
_BLANK_VOCABULARY: dict[str, object] = {"background": [], "forms": ""}


def page(data: PageData) -> PageData:
    parts = {
        "topics": [_only(topic, OF_TOPIC) | _BLANK_TOPIC for topic in data["topics"]],
        "themes": [_only(theme, OF_THEME) | _BLANK_THEME for theme in data["themes"]],
        "vocabulary": _only(data["vocabulary"], OF_VOCABULARY) | _BLANK_VOCABULARY,
        "fit": _only(data["fit"], OF_FIT),
    }
    return cast(PageData, _only(data, OF_PAGE) | parts | _BLANK_PAGE)


def setting(name: str, value: object) -> str:
    is_choice = isinstance(value, str) and name in CHOICES
    is_empty = value is None or (isinstance(value, tuple | dict) and not value)
    return repr(value) if isinstance(value, Real) or is_choice or is_empty else "<left out>"


def _only(fields: Mapping[str, object], names: tuple[str, ...]) -> dict[str, object]:
    return {name: fields[name] for name in names}
