"""topics.csv and themes.csv, in which a person may type names. Whether one holds anything that its model lacks."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from topoi.core.decisions.notes import Name
from topoi.core.decisions.themes import Themes
from topoi.models.base import TopicModel
from topoi.results.table_files import as_text

_BEFORE_THEMES = ["topic", "name", "share", "top_words", "flags"]  # The columns that 0.2.0 wrote.


def has_only_topics_of(path: Path, model: TopicModel) -> bool:
    table = model.topics()
    fit = model.fit_
    names = [{str(note.name), *note.offered, *fit.topics.seeded} for note in fit.notes]
    return _agrees(path, table, names) or _agrees(path, table[_BEFORE_THEMES], names)


def has_only_themes_of(path: Path, model: TopicModel, *others: TopicModel) -> bool:
    """The others have the same themes, by names that the table may also list."""
    names = zip(*map(known_theme_names, (model, *others)), strict=True)
    return _agrees(path, model.themes(), [set().union(*own) for own in names])


def known_theme_names(model: TopicModel) -> list[set[str]]:
    """Each theme's name, and those that were suggested before it or its topics were named. A table may be that old."""
    fit = model.fit_
    unnamed = replace(fit, themes=Themes.of(fit.grouping.numbers))
    notes = [replace(note, name=Name(note.offered[-1], "suggested")) if note.offered else note for note in fit.notes]
    fits = fit, unnamed, replace(unnamed, notes=notes)
    return list(map(set, zip(*(own.theme_names for own in fits), strict=True)))


def _agrees(path: Path, table: pd.DataFrame, names: Sequence[set[str]]) -> bool:
    """Numbers and shares are not compared, since a spreadsheet writes them in its own way."""
    header, _, body = path.read_bytes().decode("utf-8-sig", "replace").partition("\n")
    if header.strip() != ",".join(table.columns):
        return False
    rows = list(csv.reader(io.StringIO(body, newline="")))
    if len(rows) != len(table):
        return False
    for row, (_, _, _, *cells), known in zip(rows, table.itertuples(index=False), names, strict=True):
        if row[3:] != [str(as_text(cell)) for cell in cells]:
            return False
        if row[1] not in {*known, *map(as_text, known)}:
            return False
    return True
