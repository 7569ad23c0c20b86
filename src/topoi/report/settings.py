"""The settings that a page lists, for repeating a fit."""

from collections.abc import Mapping
from dataclasses import fields

from topoi.models.base import TopicModel
from topoi.report import shareable
from topoi.text.cleaning_summary import n_phrases_in
from topoi.text.languages.supported import stop_words_of


def all_settings(model: TopicModel) -> dict[str, str]:
    listed = ", ".join(f"{name}={value!r}" for name, value in _arguments(model).items())
    settings = {"Model": f"{type(model).__name__}({listed})", **_procedure(model)}
    if recipe := model.recipe_:
        own = sorted(set(recipe.stop_words) - stop_words_of(recipe.language or "none"))
        settings |= {"Cleaning": repr(recipe), "Added stop words": ", ".join(own) or "none"}
        settings["Phrases"] = f"{n_phrases_in(model.vocabulary_):,}"
    return settings | {"Digest of the counts": model.fit_.fingerprint}


def wordless_settings(model: TopicModel) -> dict[str, str]:
    """Only numbers and choices. Lists of words are where people put the names that they want hidden."""
    settings = {"Model": _wordless_call(type(model).__name__, _arguments(model)), **_procedure(model)}
    if recipe := model.recipe_:
        arguments = {field.name: getattr(recipe, field.name) for field in fields(recipe) if field.repr}
        settings["Cleaning"] = _wordless_call("Recipe", arguments)
    return settings


def _arguments(model: TopicModel) -> dict[str, object]:
    arguments = {**model.get_params(), "random_state": model.seed_}
    if "n_topics" in arguments:
        arguments["n_topics"] = len(model.fit_.unedited)
    del arguments["n_jobs"]  # It changes nothing.
    return arguments


def _procedure(model: TopicModel) -> dict[str, str]:
    description = model.fit_.procedure.description
    return {"Fitted by": description} if description else {}


def _wordless_call(function: str, arguments: Mapping[str, object]) -> str:
    listed = ", ".join(f"{name}={shareable.setting(name, value)}" for name, value in arguments.items())
    return f"{function}({listed})"
