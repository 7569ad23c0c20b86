"""Values as JSON and named arrays, and back. Only plain data and classes marked `storable` are taken."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from topoi.errors import InputTypeError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Class = TypeVar("Class", bound="type[DataclassInstance]")

_PLAIN = {str, int, float, bool, type(None)}
_CLASSES: dict[str, "type[DataclassInstance]"] = {}


def storable(kind: Class) -> Class:
    """Let a dataclass be stored, under its name. Reading it back calls it with its fields, and runs nothing else."""
    _CLASSES[_name_of(kind)] = kind
    return kind


def storable_class(name: str) -> Callable[..., Any]:
    """For a migration, which knows a class only by its stored name."""
    return _CLASSES[name]


def _name_of(kind: type) -> str:
    """Other people's classes are marked, so that none can take the place of one of ours."""
    return kind.__name__ if kind.__module__.startswith("topoi.") else f"custom {kind.__name__}"


@dataclass
class Encoder:
    """Collects the arrays of what it encodes. An array's name is the path to it."""

    arrays: dict[str, np.ndarray]
    special: Mapping[type, Callable[..., object]]  # Classes that have a form of their own.

    def encode(self, value: object, path: str) -> object:
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) in _PLAIN:
            return value
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays[path] = value
            return {"array": path}
        if isinstance(value, list | tuple):
            is_plain = set(map(type, value)) <= _PLAIN  # A million ids need no look each.
            return value if is_plain else [self.encode(item, f"{path}.{n}") for n, item in enumerate(value)]
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.encode(item, f"{path}.{key}") for key, item in value.items()}}
        for kind, encode in self.special.items():
            if isinstance(value, kind):
                return {"class": kind.__name__, "content": encode(value)}
        name = _name_of(type(value))
        if _CLASSES.get(name) is not type(value):
            raise InputTypeError(
                f"Cannot save {path}, which is a {type(value).__name__}. A model file holds numbers, text, arrays, "
                "lists, dicts and dataclasses marked storable."
            )
        members = (member.name for member in fields(_CLASSES[name]))
        return {"class": name, "fields": {key: self.encode(getattr(value, key), f"{path}.{key}") for key in members}}


@dataclass
class Decoder:
    arrays: Mapping[str, np.ndarray]
    special: Mapping[type, Callable[..., object]]
    outdated: Mapping[str, Callable[..., object]] = field(default_factory=dict)  # For an older format's classes.

    def decode(self, stored: object) -> object:
        match stored:
            case {"array": str(path)}:
                return self.arrays[path]
            case {"dict": dict(items)}:
                return {key: self.decode(item) for key, item in items.items()}
            case {"class": str(name), "content": content}:
                return {kind.__name__: decode for kind, decode in self.special.items()}[name](content)
            case {"class": str(name), "fields": dict(members)}:
                make = self.outdated.get(name) or _CLASSES[name]
                return make(**{key: self.decode(member) for key, member in members.items()})
            case list() if not set(map(type, stored)) <= _PLAIN:
                return list(map(self.decode, stored))
        return stored
