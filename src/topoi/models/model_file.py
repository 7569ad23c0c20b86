"""The model file: a zip archive of JSON and NumPy arrays. docs/model-file.md gives the format."""

import hashlib
import json
import warnings
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from topoi import checks
from topoi.errors import InputError, TopoiError, file_error
from topoi.text.recipe import Recipe
from topoi.text.tokens import Tokenizer
from topoi.version import __version__
from topoi.writing import write_files

FORMAT = "topoi model"
VERSION = 1
HEADER, DIGESTS = "model.json", "sha256.json"
# All that zipfile, json and NumPy raise for bytes that they cannot follow.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Saved:
    kind: str
    settings: dict[str, Any]
    fitted: dict[str, Any]


def save(model: Any, path: Path) -> None:
    write_files({path: lambda file: write(model, file)})


def write(model: Any, file: BinaryIO) -> None:
    """Store the settings and every fitted attribute. Equal models give equal bytes."""
    fitted = {name: value for name, value in sorted(vars(model).items()) if name.endswith("_")}
    recipe = fitted.pop("recipe_")
    arrays = {name: fitted.pop(name) for name in list(fitted) if isinstance(fitted[name], np.ndarray)}
    settings = model.get_params()
    if isinstance(settings["random_state"], np.random.RandomState | np.random.Generator):
        settings["random_state"] = model.seed_
    if recipe and recipe.tokenizer:
        message = "A tokenizer cannot be saved. Give it again when loading: topoi.load(path, tokenizer=...)."
        warnings.warn(message, stacklevel=2)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "model": type(model).__name__,
        "settings": settings,
        "recipe": recipe and recipe.to_json(),
        "fitted": fitted,
    }
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo(HEADER),
            json.dumps(header, default=lambda value: value.tolist() if hasattr(value, "tolist") else sorted(value)),
        )
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(zipfile.ZipInfo(DIGESTS), json.dumps(_digests(archive)))


def read(path: Path, kinds: Collection[str], tokenizer: Tokenizer | None) -> Saved:
    try:
        file = path.open("rb")
    except OSError as error:
        raise file_error("read", path, error) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read(archive, path, kinds, tokenizer)
    except TopoiError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not a topoi model file ({error}). Use another copy, or fit the model again."
        ) from error


def _read(archive: zipfile.ZipFile, path: Path, kinds: Collection[str], tokenizer: Tokenizer | None) -> Saved:
    checks.enough_memory(sum(member.file_size for member in archive.filelist), f"Opening {path}", "Use a larger one.")
    header = json.loads(archive.read(HEADER))
    if header["format"] != FORMAT:
        raise ValueError("it is of another format")
    if header["version"] > VERSION or header["model"] not in kinds:
        raise InputError(
            f"{path} holds a {header['model']!r} model in format version {header['version']}, "
            f"which topoi {__version__} cannot open. Upgrade to a newer topoi."
        )
    if json.loads(archive.read(DIGESTS)) != _digests(archive):
        raise ValueError("its checksums do not match")
    fitted = {**header["fitted"], "recipe_": _recipe(header["recipe"], path, tokenizer)}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as member:
                fitted[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
    if not all(name.endswith("_") and not name.startswith("_") for name in fitted):
        raise ValueError("it holds more than fitted attributes")
    return Saved(header["model"], header["settings"], fitted)


def _recipe(stored: dict[str, Any] | None, path: Path, tokenizer: Tokenizer | None) -> Recipe | None:
    needed = stored and stored["tokenizer"]
    if needed and tokenizer is None:
        raise InputError(f"{path} needs its tokenizer, {needed}. In Python: topoi.load(path, tokenizer=...).")
    if tokenizer is not None and not needed:
        raise InputError(f"{path} was not made with a tokenizer of yours. Leave that argument out.")
    return None if stored is None else Recipe(**dict[str, Any](stored, tokenizer=tokenizer))


def _digests(archive: zipfile.ZipFile) -> dict[str, str]:
    digests = {}
    for name in archive.namelist():
        if name != DIGESTS:
            with archive.open(name) as member:
                digests[name] = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
    return digests
