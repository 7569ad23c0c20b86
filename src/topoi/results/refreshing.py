"""Saving an edited model over itself, with the results beside it that show its names."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from topoi.core import topic_names
from topoi.core.tables import LEADING_COLUMNS
from topoi.corpus.corpus import Corpus
from topoi.models.base import TopicModel
from topoi.report import page_data
from topoi.results import name_tables, outputs, overwrite_rules, table_files
from topoi.results.outputs import Output

logger = logging.getLogger(__name__)

NAMING_TABLES = (overwrite_rules.DOCUMENTS, *outputs.SUMMARY_FILES.values(), "passages.csv", "changes.csv")


def save_renamed(model: TopicModel, before: TopicModel, path: Path, names_files: Sequence[Path]) -> list[Path]:
    """`before` is the model in the file. Returns the files that were written."""
    path = path.resolve() if path.is_symlink() else path
    is_of_fit = overwrite_rules.is_of_fit(path)
    files = {path: outputs.model_file(model, "fit" if is_of_fit else "model")}
    if is_of_fit and not _has_topics_of(path.with_name(overwrite_rules.TOPICS), model):
        logger.warning("The tables and the report are of an earlier step. To write them again, also give the INPUT.")
    elif is_of_fit:
        files |= _topics_and_themes(model, before, path.parent, names_files)
        has_text = overwrite_rules.has_text_in_tables(path.parent)
        for table in map(path.with_name, NAMING_TABLES):
            if table.exists() and overwrite_rules.kind_of(table) == "fit":
                files[table] = Output(
                    "fit", partial(_write_renamed, table, model), has_text and table.name == overwrite_rules.DOCUMENTS
                )
        if (workbook := path.with_name(overwrite_rules.WORKBOOK)).exists():
            logger.warning("%s keeps the old names. topoi apply writes a new one.", workbook)
        # A suggested name stays as the page has it, which may be without its rare words.
        names = {topic: note.name.text for topic, note in enumerate(model.fit_.notes) if note.name.origin == "person"}
        for report in sorted(path.parent.glob("*.htm*")):
            if overwrite_rules.kind_of(report) != "report":
                continue
            renamed = page_data.renamed(report.read_bytes(), model, names)
            if renamed is not None:
                files[report] = outputs.of_bytes(renamed, "report")
    outputs.write(files)
    return list(files)


def save_with_results(model: TopicModel, corpus: Corpus, folder: Path, input: str | None) -> list[Path]:
    """Write all that its fit wrote again: with text only if that had it."""
    excerpts = overwrite_rules.has_text_in_tables(folder)
    report = folder / overwrite_rules.REPORT
    in_report = overwrite_rules.has_excerpts(report) if report.exists() else excerpts
    overwrite_rules.check_fit(folder, [input])
    names = outputs.write_fit(model, corpus, folder, excerpts, (folder / overwrite_rules.WORKBOOK).exists(), in_report)
    return [folder / name for name in names]


def _topics_and_themes(
    model: TopicModel, before: TopicModel, folder: Path, names_files: Sequence[Path]
) -> dict[Path, Output]:
    def is_read(table: Path) -> bool:
        return table.exists() and any(map(table.samefile, names_files))

    files = {}
    topics = folder / overwrite_rules.TOPICS
    if topics.exists() and not is_read(topics):  # The table that the names came from has them.
        overwrite_rules.check(topics, "fit")
        files[topics] = outputs.fit_table(model.topics())
    themes = folder / overwrite_rules.THEMES
    if is_read(themes):
        # Suggested names change with those of the topics, and old ones would later pass for a person's.
        if name_tables.has_only_themes_of(themes, model, before):
            files[themes] = outputs.fit_table(model.themes())
    elif model.fit_.themes is not None:
        overwrite_rules.check(themes, "fit")
        files[themes] = outputs.fit_table(model.themes())
    return files


def _has_topics_of(table: Path, model: TopicModel) -> bool:
    """The workbench saves a step at once and its results later, and Python saves no results."""
    if not table.exists() or overwrite_rules.kind_of(table) != "fit":
        return True
    written = pd.read_csv(table, dtype=object, keep_default_na=False)
    topics = model.topics()
    has_themes = "theme" not in written or written["theme"].tolist() == list(map(str, topics["theme"]))
    return has_themes and written["top_words"].tolist() == list(map(table_files.as_text, topics["top_words"]))


def _write_renamed(table: Path, model: TopicModel, file: BinaryIO) -> None:
    """Every other cell stays as it is, but for what a language model wrote of a topic that a person has now named."""
    names = {str(topic): name for topic, name in enumerate(model.topic_names_)}
    theme_names = {str(theme): name for theme, name in enumerate(model.fit_.theme_names)}
    theme_heading = "name" if table.name == overwrite_rules.THEME_SUMMARY else "theme_name"
    proposed = list(map(str, topic_names.proposals(model)))

    def renamed(part: pd.DataFrame) -> pd.DataFrame:
        for number, name, _ in LEADING_COLUMNS:
            if {number, name} <= set(part.columns):
                part[name] = part[number].map(names)
        # In a table from before there were themes, columns of these names are the user's own, which follow `novelty`.
        if theme_heading in (part.loc[:, :"novelty"] if "novelty" in part else part):
            part[theme_heading] = part["theme"].map(theme_names)
        if table.name == overwrite_rules.SUMMARY and "named_by" in part:
            part.loc[~part["topic"].isin(proposed), ["named_by", "description"]] = ""
        return part

    with pd.read_csv(table, dtype=object, keep_default_na=False, chunksize=outputs.DOCUMENTS_AT_ONCE) as parts:
        table_files.as_csv(map(renamed, parts), file)
