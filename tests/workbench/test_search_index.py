"""The index finds what a report's scan does. tests/report/test_reading.py puts the same queries to both."""

import json
import re

from topoi.report.shell import ASSETS
from topoi.workbench import search_index


def test_it_has_the_same_scripts_without_spaces_as_the_page():
    literal = re.search(r"const UNSPACED = (.*);", (ASSETS / "vocabulary.js").read_text("utf-8"))[1]
    assert f"{json.loads(literal).encode().decode('unicode_escape')}+" == search_index._UNSPACED.pattern
