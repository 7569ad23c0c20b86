"""The models by name. A subclass of `TopicModel` registers itself, and every file of this package is looked at."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from topoi import checks, models
from topoi.errors import InputError

if TYPE_CHECKING:
    from topoi.models.base import TopicModel

_CLASSES: dict[str, type["TopicModel"]] = {}


def register(kind: type["TopicModel"]) -> None:
    _CLASSES[stored_name(kind)] = kind


def stored_name(kind: type["TopicModel"]) -> str:
    """Other people's classes are marked, so that none can be taken for one of ours."""
    return kind.__name__ if kind.__module__.startswith(f"{models.__name__}.") else f"custom {kind.__name__}"


def classes() -> dict[str, type["TopicModel"]]:
    """By the name that they are saved under."""
    _import_all()
    return _CLASSES


def by_name() -> dict[str, type["TopicModel"]]:
    """By their names on the command line, which a subclass does not inherit."""
    return {name: kind for kind in classes().values() for name in vars(kind).get("names", ())}


def make_model(name: str, **settings: object) -> "TopicModel":
    """The model of this name. Settings that are None keep their defaults."""
    checks.one_of("The model", name, sorted(by_name()))
    kind = by_name()[name]
    known = kind().get_params().keys()
    given = {setting: value for setting, value in settings.items() if value is not None}
    if given.get("n_topics") == 1 and "n_topics" not in known:
        del given["n_topics"]
    if unknown := given.keys() - known:
        raise InputError(f"The model {name} has no {' or '.join(sorted(unknown))}. Leave that option out.")
    return kind(**kind.names[name], **given)


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(models.__path__, f"{models.__name__}."):
        import_module(module.name)
