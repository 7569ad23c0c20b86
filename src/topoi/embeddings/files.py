"""An encoder's files, from a folder or the model hub. Only weights and JSON are fetched, never code or pickles."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from topoi import checks
from topoi.errors import FileError, InputError, MissingFileError, TopoiError, file_error

TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
MODULES = "modules.json"
POOLING = "1_Pooling/config.json"
SENTENCES = "sentence_bert_config.json"
SETTINGS = (TOKENIZER, CONFIG, MODULES, POOLING, SENTENCES)
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx", "model.safetensors")

HUB_TIMEOUT = 15  # Seconds.


def identify(setting: str | os.PathLike[str]) -> tuple[str, str, list[str], str]:
    """The name, revision, files and digest of the encoder in a folder or on the hub."""
    name = os.fspath(setting)
    folder = Path(os.path.expanduser(name))
    if name and os.path.isdir(folder):
        folder = folder.resolve()
        name, revision = str(folder), ""
        files = _choose(name, _present(folder))
    elif isinstance(setting, str) and name.count("/") <= 1 and name[:1].isalnum() and not os.path.exists(name):
        revision, files = _look_up(name)
        folder = _download(name, revision, files)
    else:
        raise MissingFileError(f"{name!r} is not a folder. Give an encoder's folder, or its name on the model hub.")
    return name, revision, files, _digest(folder, files)


def locate(name: str, revision: str, files: Sequence[str], digest: str) -> Path:
    """The folder that holds the very files that were identified."""
    if list(files) != _choose(name, files):
        raise InputError(f"The record of the encoder {name} is damaged. Fit the model again.")
    folder = _download(name, revision, files) if revision else Path(name)
    if not os.path.isdir(folder):
        raise MissingFileError(f"This model's encoder was in {folder}, which is gone. Put it back, or fit again.")
    if _digest(folder, files) != digest:
        raise InputError(
            f"The encoder's files in {folder} have changed since the model was fitted. Restore them, or fit again."
        )
    return folder


def _present(folder: Path) -> list[str]:
    return [file for file in SETTINGS + WEIGHTS if os.path.isfile(folder / file)]


def _choose(name: str, available: Collection[str]) -> list[str]:
    weights = [file for file in WEIGHTS if file in available]
    if not weights or TOKENIZER not in available:
        raise InputError(
            f"{name} is not an encoder that topoi can run: it needs {TOKENIZER}, and onnx/model.onnx or "
            "model.safetensors. Choose another, or load it yourself and pass the object."
        )
    return [file for file in SETTINGS if file in available] + weights[:1]


def _look_up(name: str) -> tuple[str, list[str]]:
    """The revision and files to use: those already downloaded, or else the hub's latest."""
    with _hub(name) as hub:
        tokenizer = hub.try_to_load_from_cache(name, TOKENIZER)
        folder = Path(tokenizer).parent if isinstance(tokenizer, str) else None
        cached = _present(folder) if folder else []
        has_weights = any(file in WEIGHTS for file in cached)
        # Another program may have fetched the weights without the files that say how to pool.
        is_whole = has_weights and (POOLING in cached or any(file.endswith(".onnx") for file in cached))
        if folder and is_whole and CONFIG in cached:
            return folder.name, _choose(name, cached)
        try:
            latest = hub.model_info(name, timeout=HUB_TIMEOUT)
        except Exception:
            if folder and has_weights:
                return folder.name, _choose(name, cached)
            raise
        files = _choose(name, [file.rfilename for file in latest.siblings])
        # Only a download by branch leaves the note by which the cache finds this revision without the network.
        return Path(hub.hf_hub_download(name, TOKENIZER)).parent.name, files


def _download(name: str, revision: str, files: Sequence[str]) -> Path:
    with _hub(name) as hub:
        paths = [
            hub.try_to_load_from_cache(name, file, revision=revision)
            or hub.hf_hub_download(name, file, revision=revision)
            for file in files
        ]
        return Path(paths[0]).parent


@contextmanager
def _hub(name: str) -> Iterator[ModuleType]:
    hub = checks.extra("huggingface_hub", "embeddings")
    try:
        yield hub
    except TopoiError:
        raise
    except Exception as error:  # The client's errors, and those of its HTTP library, have no other common base.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise FileError(
            f"Cannot download the encoder {name} ({cause}). Check the name and the network, or give a folder that "
            "holds the encoder."
        ) from error


def _digest(folder: Path, files: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        try:
            status = (folder / file).stat()
            digest.update(_file_digest(folder / file, status.st_size, status.st_mtime_ns))
        except OSError as error:
            raise file_error("read", folder / file, error) from error
    return digest.hexdigest()


@lru_cache(maxsize=64)
def _file_digest(path: Path, size: int, modified: int) -> bytes:
    """A file is read again only when its size or time has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
