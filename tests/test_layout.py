"""The tree can be read at a glance. `lint-imports` checks the layers, and that there is no circle."""

from collections import Counter, defaultdict
from pathlib import Path

import topoi

PACKAGE = Path(topoi.__file__).parent
FILES = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js") and not path.name.startswith("__")]
ENDINGS = {"", "s", "e", "es", "ed", "er", "ers", "ing", "ted", "ten", "ting", "ion", "hoods"}


def test_no_folder_has_over_fifteen_files():
    assert {folder: n for folder, n in Counter(path.parent for path in FILES).items() if n > 15} == {}


def test_no_two_files_differ_only_by_an_ending():
    by_stem = defaultdict(set)
    for path in FILES:
        for ending in filter(path.stem.endswith, ENDINGS):
            by_stem[path.stem.removesuffix(ending)].add(path.stem)
    assert [names for names in by_stem.values() if len(names) > 1] == []


def test_each_folder_of_tests_is_one_of_the_source():
    tests = Path(__file__).parent
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}
    assert [folder for folder in folders if not (PACKAGE / folder).is_dir()] == []
