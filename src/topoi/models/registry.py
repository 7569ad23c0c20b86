"""The models by name, for the command line and the model file. Any subclass of `TopicModel` is one."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path

from topoi import checks
from topoi.errors import InputError
from topoi.model_file import current_version
from topoi.models.base import TopicModel
from topoi.text.tokenization.tokenizer import Tokenizer


def load(path: str | PathLike[str], *, tokenizer: Tokenizer | None = None, encoder: object = None) -> TopicModel:
    """Open a model that `save` or `topoi fit` wrote, with this version of topoi or any earlier one.

    A model file holds only data, and opening it runs no code. So functions of your own are given again here.

    Args:
        path: The model file.
        tokenizer: The function that the model's `Recipe` had as its tokenizer, if any.
        encoder: The function or object that the model had as its `embeddings`, if any.

    Returns:
        The fitted model, of the class that was saved, with its cleaning, names and edits.

    Example:
        >>> topoi.LDA(3).fit(topoi.example_corpus()).save("reviews.topoi")
        >>> topoi.load("reviews.topoi").n_topics_
        3
    """
    return current_version.read(Path(path).expanduser(), classes(), tokenizer, encoder)


def classes() -> list[type[TopicModel]]:
    _import_all()
    return list(_subclasses(TopicModel))


def by_name() -> dict[str, type[TopicModel]]:
    """By their names on the command line, which a subclass does not inherit."""
    return {name: kind for kind in classes() for name in vars(kind).get("names", ())}


def make_model(name: str, **settings: object) -> TopicModel:
    """The model of this name. Settings that are None keep their defaults."""
    checks.one_of("The model", name, sorted(by_name()))
    kind = by_name()[name]
    given = {setting: value for setting, value in settings.items() if value is not None}
    if given.get("n_topics") == 1 and not kind.has_n_topics:
        del given["n_topics"]
    if unknown := given.keys() - kind().get_params().keys():
        raise InputError(f"The model {name} has no {' or '.join(sorted(unknown))}. Leave that option out.")
    return kind(**kind.names[name], **given)


def _subclasses(kind: type[TopicModel]) -> Iterator[type[TopicModel]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(import_module(__package__).__path__, f"{__package__}."):
        import_module(module.name)
