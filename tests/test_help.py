"""Every public name explains itself, with an example that runs."""

import doctest
import inspect
import re
from functools import cached_property
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin

import topoi
from topoi import explore, figures
from topoi.evaluation.number_of_topics import Choice
from topoi.evaluation.stability import Stability
from topoi.metrics.held_out import Score
from topoi.simulation import Generated


def ours(value):
    return getattr(value, "__module__", "").startswith("topoi.")


def public():
    """By name, the functions and classes, and each method of those classes once."""
    found = {result.__name__: result for result in (Choice, Generated, Score, Stability)}
    for prefix, module in ("topoi", topoi), ("explore", explore), ("figures", figures):
        found |= {f"{prefix}.{name}": value for name in module.__all__ if ours(value := getattr(module, name))}
    classes = {base for value in found.values() if inspect.isclass(value) for base in value.__mro__ if ours(base)}
    for kind in sorted(classes, key=str):
        members = {name: inspect.unwrap(getattr(kind, name, None)) for name in vars(kind) if name[0] != "_"}
        routines = {name: member for name, member in members.items() if inspect.isroutine(member) and ours(member)}
        found |= {f"{kind.__name__}.{name}": own for name, own in routines.items() if not is_attribute(kind, name)}
    return found


def is_attribute(kind, name):
    return name.endswith("_") or isinstance(vars(kind)[name], cached_property)


PUBLIC = public()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_describes_its_arguments_and_result_and_its_example_runs(name, tmp_path, monkeypatch):
    value = PUBLIC[name]
    text = inspect.getdoc(value) or ""
    assert "Example:" in text
    if not (inspect.isclass(value) and issubclass(value, Exception)):
        signature = inspect.signature(value)
        arguments = [own for own in signature.parameters if own not in ("self", "cls")]
        assert [own for own in arguments if not re.search(rf"^ +(\w+, )*{own}(, \w+)*: ", text, re.MULTILINE)] == []
        assert inspect.isclass(value) or signature.return_annotation is None or "Returns:" in text

    monkeypatch.chdir(tmp_path)
    names = {"topoi": topoi, "explore": explore, "figures": figures}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(example, out=report.append, clear_globs=False)
    assert attempted and not failed, "".join(report)

    if getattr(value, "__annotations__", {}).get("return") is pd.DataFrame:  # Its example calls the result `table`.
        metadata = topoi.example_corpus().metadata
        columns = {re.sub(r"_\d+$", "_0", own) for own in example.globs["table"] if isinstance(own, str)}
        own_columns = columns - {*metadata, *(f"mean_{own}" for own in metadata)}
        assert [column for column in own_columns if f"`{column}`" not in text] == []


MODELS = [value for value in PUBLIC.values() if inspect.isclass(value) and issubclass(value, TransformerMixin)]


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_cites_a_paper_and_shows_only_scikit_learns_names_and_documented_ones(kind):
    assert re.search(r"References:\n.*\(\d{4}\)", kind.__doc__)
    inherited = {*dir(BaseEstimator), *dir(TransformerMixin), "set_fit_request", "set_transform_request"}
    shown = [name for name in dir(kind) if name[0] != "_" and name not in inherited and not name.endswith("_request")]
    manual = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[1] / "docs").rglob("*.md"))
    assert [name for name in shown if not re.search(rf"[`.]{name}\b", manual)] == []
    attributes = [inspect.getdoc(inspect.getattr_static(kind, name)) for name in shown if name.endswith("_")]
    assert all(attributes) and len(set(attributes)) == len(attributes)


@pytest.mark.parametrize(
    "name", [name for name, value in PUBLIC.items() if inspect.isfunction(value) and name.islower()]
)
def test_functions_take_their_arguments_in_one_way(name):
    arguments = inspect.signature(PUBLIC[name]).parameters.values()
    assert {own.name for own in arguments if "Corpus" in str(own.annotation)} <= {"documents"}
    by_position = [own.name for own in arguments if own.default is not own.empty and own.kind != own.KEYWORD_ONLY]
    assert len(by_position) <= 1 and not {"cluster", "weights", "random_state", "progress"} & set(by_position)


def takes_model_first(value):
    first, *_ = [*inspect.signature(value).parameters.values(), None] if inspect.isfunction(value) else [None]
    return first is not None and first.name == "model"


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if takes_model_first(value)])
def test_a_path_in_place_of_the_model_is_explained(name):
    _, *others = inspect.signature(PUBLIC[name]).parameters.values()
    required = {own.name: [0] for own in others if own.default is own.empty and own.kind != own.VAR_KEYWORD}
    with pytest.raises(topoi.TopoiError, match=r"topoi\.load"):
        PUBLIC[name]("model.topoi", **required)


@pytest.mark.parametrize("module", [topoi, explore, figures])
def test_completion_offers_only_public_names(module):
    assert dir(module) == sorted(module.__all__)
