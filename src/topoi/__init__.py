"""Topic modelling, from raw text to tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from topoi.errors import TopoiError
from topoi.version import __version__

if TYPE_CHECKING:
    from topoi.corpus.corpus import Corpus
    from topoi.corpus.docstrings import demo_corpus
    from topoi.models.catalogue import load
    from topoi.models.lda import LDA
    from topoi.models.mallet import export_state, import_state
    from topoi.text.recipe import Recipe

__all__ = [
    "LDA",
    "Corpus",
    "Recipe",
    "TopoiError",
    "__version__",
    "demo_corpus",
    "export_state",
    "import_state",
    "load",
]

# Imported on first use, so that `topoi --help` does not wait for Numba and scikit-learn.
_HOMES = {
    "Corpus": "corpus.corpus",
    "LDA": "models.lda",
    "Recipe": "text.recipe",
    "demo_corpus": "corpus.docstrings",
    "export_state": "models.mallet",
    "import_state": "models.mallet",
    "load": "models.catalogue",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topoi' has no attribute {name!r}")
    return getattr(import_module(f"topoi.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
