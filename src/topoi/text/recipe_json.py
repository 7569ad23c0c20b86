"""A Recipe as a model file or a corpus on the disk stores it."""

from typing import Any

from topoi.errors import InputError
from topoi.text.recipe import Recipe
from topoi.text.tokenization.tokenizer import Tokenizer


def recipe_to_json(recipe: Recipe) -> dict[str, object]:
    """The fields, of which the tokenizer is only named."""
    name = getattr(recipe.tokenizer, "__name__", "tokenizer") if recipe.tokenizer else None
    return recipe.__getstate__() | {"tokenizer": name}


def recipe_from_json(stored: dict[str, Any] | None, tokenizer: Tokenizer | None, source: object) -> Recipe | None:
    needed = stored and stored["tokenizer"]
    if needed and tokenizer is None:
        raise InputError(f"{source} needs its tokenizer, {needed}. In Python: topoi.load(path, tokenizer=...).")
    if tokenizer is not None and not needed:
        raise InputError(f"{source} was not made with a tokenizer of yours. Leave that argument out.")
    if stored is None:
        return None
    settings = {"edition": 1, "conventions": (), "dictionaries": (), **stored}  # The first edition named none.
    settings["tokenizer"] = tokenizer
    return Recipe(**settings)
