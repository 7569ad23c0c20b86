"""The model file. docs/file-formats.md gives the format."""

import warnings
from collections.abc import Mapping, Set
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pandas as pd

from topoi.core.fit import Fit
from topoi.errors import InputError
from topoi.metadata import json_form
from topoi.model_file import version_1, version_2
from topoi.models import registry
from topoi.storage.atomic import write_files
from topoi.storage.containers import Format
from topoi.storage.values import Decoder, Encoder
from topoi.text.recipe import Recipe
from topoi.text.recipe_json import recipe_from_json, recipe_to_json
from topoi.text.tokenization.tokenizer import Tokenizer

if TYPE_CHECKING:
    from topoi.models.base import TopicModel

FORMAT = Format("model", 3, "Use another copy, or fit the model again.")


def save(model: "TopicModel", path: Path) -> None:
    model.require_fitted()
    write_files({path: partial(write, model)})


def write(model: "TopicModel", file: BinaryIO) -> None:
    fit = model.require_fitted()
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
        "model": registry.stored_name(type(model)),
        "settings": {name: encoder.encode(_plain(value), f"settings.{name}") for name, value in settings.items()},
        "fit": encoder.encode(fit, "fit"),
    }
    FORMAT.write(file, header, encoder.arrays)


def load(path: str | PathLike[str], tokenizer: Tokenizer | None = None, encoder: object = None) -> "TopicModel":
    """Open a model written by `save`. No code in it is run, so your own tokenizer or encoder is given again."""
    path = Path(path).expanduser()
    header, arrays = FORMAT.read(path)
    read_recipe = partial(recipe_from_json, tokenizer=tokenizer, source=path)
    with FORMAT.reading(path):
        kind = _class_of(header["model"], header["settings"].keys(), path)
        if header["version"] == 1:
            model = kind(**header["settings"])
            stored = header["fitted"] | arrays
            return model.with_fit(version_1.fit_of(stored, read_recipe(header["recipe"]), header["settings"]))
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
        return model.with_fit(decoded)


def _class_of(name: str, settings: Set[str], path: Path) -> type["TopicModel"]:
    kind = registry.classes().get(name)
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
