"""The model file. docs/file-formats.md gives the format."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from topoi.corpus import metadata
from topoi.corpus.reading import Reading
from topoi.errors import InputError
from topoi.storage.archives import Format
from topoi.storage.writing import write_files
from topoi.text.recipe import Recipe
from topoi.text.tokens import Tokenizer

FORMAT = Format("model", 2, "Use another copy, or fit the model again.")


def save(model: Any, path: Path) -> None:
    write_files({path: lambda file: write(model, file)})


def write(model: Any, file: BinaryIO) -> None:
    """Store the settings and every fitted attribute."""
    fitted = {name: value for name, value in sorted(vars(model).items()) if name.endswith("_")}
    recipe = fitted.pop("recipe_")
    fitted["reading_"] = fitted["reading_"] and asdict(fitted["reading_"])
    fitted["index_"] = metadata.index_to_json(fitted["index_"])
    arrays = {name: fitted.pop(name) for name in list(fitted) if isinstance(fitted[name], np.ndarray)}
    if recipe and recipe.tokenizer:
        message = "A tokenizer cannot be saved. Give it again when loading: topoi.load(path, tokenizer=...)."
        warnings.warn(message, stacklevel=2)
    header = {"model": type(model).__name__, "settings": settings_of(model), "recipe": recipe and recipe.to_json()}
    FORMAT.write(file, header | {"fitted": fitted}, arrays)


def read(path: Path, kinds: Mapping[str, Any], tokenizer: Tokenizer | None) -> Any:
    header, arrays = FORMAT.read(path)
    with FORMAT.reading(path):
        model = kinds[header["model"]]() if header["model"] in kinds else None
        if model is None or header["settings"].keys() - model.get_params().keys():
            raise InputError(f"{path} has a model or settings that this version lacks. Upgrade to a newer topoi.")
        fitted = {**header["fitted"], **arrays, "recipe_": Recipe.from_json(header["recipe"], tokenizer, path)}
        if header["version"] == 1:
            fitted |= _added_in_version_2(fitted)
        fitted["reading_"] = fitted["reading_"] and Reading(**fitted["reading_"])
        fitted["index_"] = metadata.index_from_json(fitted["index_"])
        if not all(name.endswith("_") and not name.startswith("_") for name in fitted):
            raise ValueError("it holds more than fitted attributes")
        model.__dict__.update(header["settings"], **fitted)
        return model


def _added_in_version_2(fitted: dict[str, Any]) -> dict[str, Any]:
    added: dict[str, Any] = {"reading_": None, "index_": None, "document_hashes_": None}
    if runs := re.search(r"consensus\(n_runs=(\d+)\)", fitted.get("procedure_", "")):
        added["consensus_runs_"] = int(runs[1])
    return added


def settings_of(model: Any) -> dict[str, Any]:
    """The arguments, with the seed that was drawn in place of a random generator."""
    settings = dict(model.get_params())
    if isinstance(settings["random_state"], np.random.RandomState | np.random.Generator):
        settings["random_state"] = model.seed_
    return settings
