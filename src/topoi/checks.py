"""Checks of settings and sizes, made before any work starts."""

import math
from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType
from typing import Any

from topoi import memory
from topoi.errors import InputError, InputTypeError, MissingExtraError, TooLargeError


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def number(name: str, value: object, least: float, most: float = math.inf) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not least <= float(value) <= most:
        limits = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a number, {limits}; got {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def as_list(name: str, values: object) -> list[Any]:
    """The items of a collection. A string is refused, since it would be taken letter by letter."""
    if isinstance(values, str | bytes):
        raise InputTypeError(f"{name} must be a list, not a single string. For one item, write [item].")
    if not isinstance(values, Iterable) or isinstance(values, Mapping) or hasattr(values, "columns"):
        raise InputTypeError(f"{name} must be a list or one column of a table, not of type {type(values).__name__}.")
    for convert in ("to_pylist", "tolist"):  # Arrow and NumPy items are not plain Python values.
        if hasattr(values, convert):
            return list(getattr(values, convert)())
    return list(values)


def distinct(what: str, values: Iterable[object]) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise InputError(f"The {what} {value!r} appears more than once. Make each {what} unique.")
        seen.add(value)


def enough_memory(n_bytes: float, job: str, remedy: str) -> None:
    usable = memory.usable()
    if n_bytes > usable:
        raise TooLargeError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory, and this machine allows {usable / 1e9:,.1f} GB. "
            f"{remedy}"
        )


def extra(module: str, name: str) -> ModuleType:
    """Import a module that comes with the extra `name`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'This needs the extra "{name}". Run pip install "topoi[{name}]" (in a checkout, ".[{name}]").'
        ) from error


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)
