"""The Python and `topoi` examples of each page run, in order, in an empty folder."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, run):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if code == samples.documented_model():
            names |= vars(sys.modules["grouped"])  # It has run already, in conftest.py.
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for command in re.findall(r"^\$ topoi (.*)", code, re.MULTILINE):
                result = run(*shlex.split(command))
                assert result.code == 0, result.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.name)
def test_example_scripts_run(script, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script))
    assert len(capsys.readouterr().out.splitlines()) >= 5
