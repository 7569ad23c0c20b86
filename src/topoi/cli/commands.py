"""What each command does, once its arguments are known. Importing this loads the whole library."""

import io
import sys
from pathlib import Path

import numpy as np

import topoi
from topoi.cli import outputs, terminal
from topoi.corpus.corpus import Corpus
from topoi.corpus.source import Source
from topoi.errors import InputError
from topoi.models.base import TopicModel
from topoi.models.catalogue import load
from topoi.models.mallet import export_state, import_state
from topoi.text.phrases import SHORT_DOCUMENT
from topoi.text.recipe import Recipe
from topoi.text.summary import counted


def read(source: Source, recipe: Recipe | None) -> Corpus:
    with terminal.progress_bar("Reading and cleaning"):
        return Corpus.of(source.load(), recipe)


def fit(model: TopicModel, corpus: Corpus, out: Path) -> None:
    terminal.say(f"Corpus: {corpus.describe()}.")
    typical = np.median(np.asarray(corpus.counts.sum(axis=1)))
    if typical < SHORT_DOCUMENT and isinstance(model, topoi.LDA | topoi.PLSA | topoi.CTM):
        terminal.say(f"These documents are short, typically {typical:.0f} words. --model nmf suits them better.")
    with terminal.progress_bar("Starting") as progress:
        model.fit(corpus, progress=progress)
    if model.converged_ and model.n_iter_ > 1:
        terminal.say(f"Converged after {model.n_iter_:,} passes.")
    _report_statuses(model.statuses_)
    names = outputs.write_fit(model, out)
    terminal.print_topics(model.topics())
    terminal.say(f"Wrote {', '.join(names)} to {out}")


def apply(model: TopicModel, source: Source, out: Path | None) -> None:
    table = model.documents(source.load())
    _report_statuses(table["status"].tolist())
    if out is not None:
        outputs.write_table(table, out)
        terminal.say(f"Wrote {counted(len(table), 'document')} to {out}")
    elif sys.stdout.isatty():
        outputs.as_csv(table, buffer := io.BytesIO())
        terminal.print_text(buffer.getvalue().decode().replace("\r\n", "\n").rstrip())
    else:
        outputs.as_csv(table, sys.stdout.buffer)


def convert(source: Source, recipe: Recipe, output: Path, format: str, model_path: Path | None) -> None:
    if (format == "mallet-state") != (model_path is not None):
        raise InputError("--to mallet-state and --model go together. Give both or neither.")
    if format in ("model", "mallet-state") and recipe != Recipe():
        raise InputError(f"Cleaning options do not apply to --to {format}. Leave them out.")
    outputs.make_folder(output.parent)
    if model_path is not None:
        model = load(model_path)
        export_state(model, read(source, model.recipe_), output)
    elif format == "model":
        import_state(source.where).save(output)
    else:
        read(source, recipe).write(output, format)
    terminal.say(f"Wrote {output}")


def _report_statuses(statuses: list[str]) -> None:
    if tallies := [f"{statuses.count(status):,} {status}" for status in sorted(set(statuses) - {"ok"})]:
        terminal.say(f"Documents with no topic, by status: {', '.join(tallies)}.")
