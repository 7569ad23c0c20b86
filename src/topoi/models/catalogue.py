"""The models by name, and opening a saved one."""

from os import PathLike
from pathlib import Path
from typing import Any

from topoi import checks
from topoi.errors import InputError
from topoi.models import model_file
from topoi.models.base import TopicModel
from topoi.models.ctm import CTM
from topoi.models.lda import LDA
from topoi.models.lsa import LSA
from topoi.models.mixture import MixtureOfUnigrams
from topoi.models.nmf import NMF
from topoi.models.plsa import PLSA
from topoi.models.smoothed import SmoothedDocuments
from topoi.models.unigram import Unigram
from topoi.text.tokens import Tokenizer

MODELS: dict[str, tuple[type[TopicModel], dict[str, str]]] = {
    "unigram": (Unigram, {}),
    "smoothed": (SmoothedDocuments, {}),
    "mixture": (MixtureOfUnigrams, {}),
    "mixture-em": (MixtureOfUnigrams, {"method": "em"}),
    "lsa": (LSA, {}),
    "nmf": (NMF, {}),
    "plsa": (PLSA, {}),
    "lda": (LDA, {}),
    "lda-variational": (LDA, {"method": "variational"}),
    "lda-online": (LDA, {"method": "online"}),
    "ctm": (CTM, {}),
}


def make_model(name: str, **settings: Any) -> TopicModel:
    """The model of this name. Settings that are None keep their defaults."""
    checks.one_of("The model", name, MODELS)
    kind, fixed = MODELS[name]
    given = {setting: value for setting, value in settings.items() if value is not None}
    if given.get("n_topics") == 1 and "n_topics" not in kind().get_params():
        del given["n_topics"]
    if unknown := given.keys() - kind().get_params().keys():
        raise InputError(f"The model {name} has no {' or '.join(sorted(unknown))}. Leave that option out.")
    return kind(**fixed, **given)


def load(path: str | PathLike[str], tokenizer: Tokenizer | None = None) -> TopicModel:
    """Open a model written by `save`. Nothing in the file is run as code, so a tokenizer is given again."""
    classes = {kind.__name__: kind for kind, _ in MODELS.values()}
    return model_file.read(Path(path).expanduser(), classes, tokenizer)
