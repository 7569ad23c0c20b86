"""Every public name explains itself, with an example that runs."""

import doctest
import inspect
import re
from functools import cached_property

import pandas as pd
import pytest

import topoi
from topoi import explore, figures


def ours(value):
    return getattr(value, "__module__", "").startswith("topoi.")


def public():
    """By name, the functions and classes, and each method of those classes once."""
    found = {}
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
