"""The models by name, and opening a saved one."""

from os import PathLike
from pathlib import Path

from topoi.errors import InputError
from topoi.models import model_file
from topoi.models.base import TopicModel
from topoi.models.lda import LDA
from topoi.text.tokens import Tokenizer

MODELS: dict[str, type[TopicModel]] = {"lda": LDA}


def load(path: str | PathLike[str], tokenizer: Tokenizer | None = None) -> TopicModel:
    """Open a model written by `save`. Nothing in the file is run as code, so a tokenizer is given again."""
    classes = {model.__name__: model for model in MODELS.values()}
    saved = model_file.read(Path(path).expanduser(), classes, tokenizer)
    model = classes[saved.kind]()
    if unknown := saved.settings.keys() - model.get_params().keys():
        raise InputError(f"{path} has settings that this version lacks: {sorted(unknown)}. Upgrade to a newer topoi.")
    model.__dict__.update(saved.settings, **saved.fitted)
    return model
