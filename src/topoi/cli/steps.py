"""Steps that commands share. Importing this loads the library."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import topoi
from topoi.cli import outputs, terminal
from topoi.corpus.corpus import Corpus
from topoi.corpus.source import Source
from topoi.models.base import TopicModel
from topoi.text.phrases import SHORT_DOCUMENT
from topoi.text.recipe import Recipe
from topoi.text.summary import counted


def read(source: Source, recipe: Recipe) -> Corpus:
    with terminal.progress_bar("Reading and cleaning"):
        return Corpus.of(source.load(), recipe)


def load(model_path: Path, source: Source) -> tuple[TopicModel, Corpus]:
    """A saved model, and documents in its words."""
    model = topoi.load(model_path)
    with terminal.progress_bar("Reading and cleaning"):
        return model, model.corpus_of(source.load())


def fit(model: TopicModel, corpus: Corpus, choose_k: bool = False, consensus: bool = False) -> TopicModel:
    terminal.say(f"Corpus: {corpus.describe()}.")
    if (typical := np.median(corpus.lengths)) < SHORT_DOCUMENT and isinstance(
        model, topoi.LDA | topoi.PLSA | topoi.CTM
    ):
        terminal.say(f"These documents are short, typically {typical:.0f} words. --model nmf suits them better.")
    with terminal.progress_bar("Starting") as progress:
        if choose_k:
            choice = topoi.choose_k(corpus, model, progress=progress)
            terminal.say(choice)
            model = choice.model
        if consensus:
            model = topoi.consensus(model, corpus, progress=progress)
        elif not choose_k:
            model.fit(corpus, progress=progress)
    if model.converged_ and model.n_iter_ > 1:
        terminal.say(f"Converged after {model.n_iter_:,} passes.")
    return model


def finish(model: TopicModel, corpus: Corpus, out: Path, excerpts: bool) -> None:
    _report_statuses(model.statuses_)
    with terminal.progress_bar("Writing"):
        names = outputs.write_fit(model, corpus, out, excerpts)
    terminal.print_topics(model.topics())
    terminal.say(f"Wrote {', '.join(names)} to {out}")
    if excerpts:
        terminal.say("The report quotes the documents; --no-excerpts leaves them out.")


def apply(model: TopicModel, source: Source, out: Path | None) -> None:
    table = model.documents(source.load())
    _report_statuses(table["status"].tolist())
    if out is not None:
        show(table, out)
    elif sys.stdout.isatty():
        outputs.as_csv(table, buffer := io.BytesIO())
        terminal.print_text(buffer.getvalue().decode().replace("\r\n", "\n").rstrip())
    else:
        outputs.as_csv(table, sys.stdout.buffer)


def show(table: pd.DataFrame, out: Path | None) -> None:
    if out is None:
        terminal.print_frame(table)
    else:
        outputs.write_table(table, out)
        terminal.say(f"Wrote {counted(len(table), 'row')} to {out}")


def _report_statuses(statuses: list[str]) -> None:
    if tallies := [f"{statuses.count(status):,} {status}" for status in sorted(set(statuses) - {"ok"})]:
        terminal.say(f"Documents with no topic, by status: {', '.join(tallies)}.")
