"""What each command does, once its arguments are known. Importing this loads the whole library."""

import io
import sys
from pathlib import Path

from topoi import checks
from topoi.cli import outputs, terminal
from topoi.corpus.corpus import Corpus
from topoi.corpus.documents import Documents
from topoi.models.base import TopicModel
from topoi.models.catalogue import MODELS
from topoi.text.summary import counted


def make_model(name: str, **settings: object) -> TopicModel:
    checks.one_of("--model", name, MODELS)
    return MODELS[name](**{setting: value for setting, value in settings.items() if value is not None})


def fit(model: TopicModel, corpus: Corpus, out: Path) -> None:
    terminal.say(f"Corpus: {corpus.describe()}.")
    with terminal.progress_bar("Starting") as progress:
        model.fit(corpus, progress=progress)
    if model.converged_:
        terminal.say(f"Converged after {model.n_iter_:,} passes.")
    _report_statuses(model.statuses_)
    outputs.write_fit(model, out)
    terminal.print_topics(model.topics())
    terminal.say(f"Wrote {', '.join(outputs.FIT_FILES)} to {out}")


def apply(model: TopicModel, documents: Documents, out: Path | None) -> None:
    table = model.documents(documents.texts)
    if documents.ids is not None:
        table["id"] = documents.ids
    _report_statuses(table["status"].tolist())
    if out is not None:
        outputs.write_table(table, out)
        terminal.say(f"Wrote {counted(len(table), 'document')} to {out}")
    elif sys.stdout.isatty():
        outputs.as_csv(table, buffer := io.BytesIO())
        print(terminal.printable(buffer.getvalue().decode().replace("\r\n", "\n")), end="")
    else:
        outputs.as_csv(table, sys.stdout.buffer)


def _report_statuses(statuses: list[str]) -> None:
    if tallies := [f"{statuses.count(status):,} {status}" for status in sorted(set(statuses) - {"ok"})]:
        terminal.say(f"Documents with no topic, by status: {', '.join(tallies)}.")
