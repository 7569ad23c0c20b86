"""Saving an edited model over itself, with the results beside it that show its names."""

import logging
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from topoi.core import topic_names
from topoi.core.tables import LEADING_COLUMNS
from topoi.corpus.corpus import Corpus
from topoi.models.base import TopicModel
from topoi.report import page_data
from topoi.results import outputs, overwrite_rules, table_files
from topoi.results.outputs import Output

logger = logging.getLogger(__name__)

NAMING_TABLES = (overwrite_rules.DOCUMENTS, overwrite_rules.SUMMARY, "passages.csv", "changes.csv")


def save_renamed(model: TopicModel, path: Path, names_file: Path | None) -> list[Path]:
    """Returns the files that were written."""
    path = path.resolve() if path.is_symlink() else path
    is_of_fit = overwrite_rules.is_of_fit(path)
    files = {path: outputs.model_file(model, "fit" if is_of_fit else "model")}
    if is_of_fit and not _has_topics_of(path.with_name(overwrite_rules.TOPICS), model):
        logger.warning("The tables and the report are of an earlier step. To write them again, also give the INPUT.")
    elif is_of_fit:
        topics = path.with_name(overwrite_rules.TOPICS)
        # The table that the names came from has them.
        if topics.exists() and not (names_file and topics.samefile(names_file)):
            overwrite_rules.check(topics, "fit")
            files[topics] = outputs.fit_table(model.topics())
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


def _has_topics_of(table: Path, model: TopicModel) -> bool:
    """The workbench saves a step at once and its results later, and Python saves no results."""
    if not table.exists() or overwrite_rules.kind_of(table) != "fit":
        return True
    written = pd.read_csv(table, dtype=object, keep_default_na=False)["top_words"]
    return written.tolist() == list(map(table_files.as_text, model.topics()["top_words"]))


def _write_renamed(table: Path, model: TopicModel, file: BinaryIO) -> None:
    """Every other cell stays as it is, but for what a language model wrote of a topic that a person has now named."""
    names = model.topic_names_
    proposed = list(map(str, topic_names.proposals(model)))

    def renamed(part: pd.DataFrame) -> pd.DataFrame:
        for number, name, _ in LEADING_COLUMNS:
            if {number, name} <= set(part.columns):
                part[name] = part[number].map({str(topic): given for topic, given in enumerate(names)})
        if table.name == overwrite_rules.SUMMARY and "named_by" in part:
            part.loc[~part["topic"].isin(proposed), ["named_by", "description"]] = ""
        return part

    with pd.read_csv(table, dtype=object, keep_default_na=False, chunksize=outputs.DOCUMENTS_AT_ONCE) as parts:
        table_files.as_csv(map(renamed, parts), file)
