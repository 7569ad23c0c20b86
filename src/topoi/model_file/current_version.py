"""The model file. docs/file-formats.md gives the format."""

import warnings
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from topoi.core import theme_level
from topoi.core.estimator import AnyEstimator, Estimator, with_fit
from topoi.core.fit import Fit
from topoi.errors import InputError
from topoi.metadata import json_form
from topoi.model_file import version_1, version_2
from topoi.storage.containers import Format
from topoi.storage.values import Decoder, Encoder
from topoi.text.recipe import Recipe, recipe_from_json, recipe_to_json
from topoi.text.tokenization.tokenizer import Tokenizer

FORMAT = Format("model", 3, "Use another copy, or fit the model again.")


def write(model: Estimator, file: BinaryIO) -> None:
    fit = model.fit_
    if others := sorted(name for name in vars(model).keys() - {"fit_"} if name.endswith("_")):
        raise InputError(f"Cannot save {others[0]}, since it is not part of the fit. Keep it in Topics.parameters.")
    if fit.recipe and fit.recipe.tokenizer:
        message = "A tokenizer cannot be saved. Give it again when loading: topoi.load(path, tokenizer=...)."
        warnings.warn(message, stacklevel=2)
    settings = model.get_params(deep=False)
    if isinstance(settings["random_state"], np.random.RandomState | np.random.Generator):
        settings["random_state"] = fit.seed
    if fit.embedder is not None and not isinstance(settings["embeddings"], str | bool):
        settings["embeddings"] = None  # The fit has the array, and a function is given again.
    encoder = Encoder({}, {Recipe: recipe_to_json, pd.Index: json_form.index_to_json})
    header = {
        "model": stored_name(type(model)),
        "settings": {name: encoder.encode(_plain(value), f"settings.{name}") for name, value in settings.items()},
        "fit": encoder.encode(fit, "fit"),
    }
    FORMAT.write(file, header, encoder.arrays)


def read(
    path: Path, classes: Iterable[type[AnyEstimator]], tokenizer: Tokenizer | None, encoder: object
) -> AnyEstimator:
    """The model in a file of any version, which must be of one of these classes."""
    header, arrays = FORMAT.read(path)
    read_recipe = partial(recipe_from_json, tokenizer=tokenizer, source=path)
    with FORMAT.reading(path):
        kind = _class_of(header["model"], header["settings"].keys(), classes, path)
        if header["version"] == 1:
            model = kind(**header["settings"])
            stored = header["fitted"] | arrays
            fit = version_1.fit_of(stored, read_recipe(header["recipe"]), header["settings"])
            return with_fit(model, theme_level.with_themes(fit) if model.is_additive else fit)
        outdated = version_2.classes(header["names"]) if header["version"] == 2 else {}
        decoder = Decoder(arrays, {Recipe: read_recipe, pd.Index: json_form.index_from_json}, outdated)
        model = kind(**{name: decoder.decode(value) for name, value in header["settings"].items()})
        decoded = decoder.decode(header["fit"])
        if not isinstance(decoded, Fit):
            raise ValueError("it holds no fit")
        if decoded.recipe is None:
            read_recipe(None)  # Refuses a tokenizer, which would go unused.
        if decoded.embedder is not None and encoder is not None:
            decoded = replace(decoded, embedder=decoded.embedder.with_function(encoder))
            model.set_params(embeddings=encoder)
        if header["version"] == 2 and model.is_additive:
            decoded = theme_level.with_themes(decoded)
        return with_fit(model, decoded)


def stored_name(kind: type[Estimator]) -> str:
    """Other people's classes are marked, so that none can be taken for one of ours."""
    return kind.__name__ if kind.__module__.startswith("topoi.") else f"custom {kind.__name__}"


def _class_of(name: str, settings: Set[str], classes: Iterable[type[AnyEstimator]], path: Path) -> type[AnyEstimator]:
    kind = {stored_name(kind): kind for kind in classes}.get(name)
    if kind is None and name.startswith("custom "):
        raise InputError(f"{path} holds a {name}. Import the file that defines it, then load again.")
    if kind is None or settings - set(kind._get_param_names()):
        raise InputError(f"{path} has a model or settings that this version lacks. Upgrade to a newer topoi.")
    return kind


def _plain(setting: object) -> object:
    """A setting may come as any kind of collection, and is stored as a list or a dict."""
    if isinstance(setting, Mapping):
        return {str(key): _plain(value) for key, value in setting.items()}
    if isinstance(setting, Set):
        return sorted(setting)
    return setting.tolist() if isinstance(setting, np.ndarray | pd.Series | pd.Index) else setting
