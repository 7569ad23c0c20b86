"""Corpora for trying topoi out."""

import ast
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from topoi.corpus.corpus import Corpus

PACKAGES = ("scipy", "sklearn")
FEWEST_WORDS = 30
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_MARKUP = re.compile(
    r"^ *\.\. .*(?:\n\n?  .*)*|^ *>>>.*|(?::\w+)*:?`+[^`]*`+|%\(\w+\)s|Read more in the|\\\w+", re.MULTILINE
)


def demo_corpus() -> Corpus:
    """A real corpus that needs no download: the documentation of SciPy and scikit-learn.

    A document is the prose in the docstring of one public function or class. They are read from the installed
    packages, so the corpus changes with their versions. That takes some seconds; `example_corpus` is quicker.

    Returns:
        A corpus of over a thousand documents. An id is the name of the function or class, with its module. The
        metadata are `package` and `module`, such as `scipy.stats`.

    Example:
        >>> corpus = topoi.demo_corpus()
        >>> sorted(set(corpus.metadata["package"]))
        ['scipy', 'sklearn']
    """
    texts = dict(entry for package in PACKAGES for entry in _docstrings(package))
    modules = [".".join(name.split(".")[:2]) for name in texts]
    metadata = {"package": [module.split(".")[0] for module in modules], "module": modules}
    return Corpus.from_texts(texts.values(), texts.keys(), metadata)


def _docstrings(package: str) -> Iterator[tuple[str, str]]:
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    root = Path(spec.origin).parent
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root.parent).with_suffix("").parts
        if {"tests", "externals", "_lib", "_external"}.isdisjoint(parts):
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                    prose = _prose(ast.get_docstring(node) or "")
                    if len(prose.split()) >= FEWEST_WORDS:
                        yield ".".join([*parts, node.name]), prose


def _prose(docstring: str) -> str:
    """The summary and the notes, without the lists of parameters and the examples."""
    summary, *sections = _SECTION.split(docstring)
    notes = dict(zip(sections[::2], sections[1::2], strict=True)).get("Notes", "")
    return _MARKUP.sub(" ", f"{summary}\n{notes}")


def example_corpus() -> Corpus:
    """A small corpus for trying things out, which the examples in `help()` use.

    Its 120 reviews are invented. They are about delivery, batteries and support.

    Returns:
        A corpus with the ids `r1` to `r120`, and the metadata `rating`, `shop`, `date` and `author`.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> len(corpus), list(corpus.metadata)
        (120, ['rating', 'shop', 'date', 'author'])
    """
    return Corpus.read(Path(__file__).with_name("example_reviews.csv"), text="text", id="id")
