"""Steps that commands share. Importing this loads the library."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import topoi
from topoi.cli import terminal, topic_overview
from topoi.core.inputs import AnyDocuments
from topoi.corpus.corpus import Corpus, read_corpus
from topoi.io.source import Source
from topoi.messages import counted
from topoi.models.base import TopicModel
from topoi.naming.word_ranking import top_words
from topoi.refitting import repeat_fit, user_work
from topoi.results import locking, outputs
from topoi.text.recipe import Recipe

if TYPE_CHECKING:
    from distributed import Client

LARGEST_IN_MEMORY = 200_000_000  # Bytes of text. Cleaning takes about ten times that in memory.


def read(
    source: Source,
    recipe: Recipe,
    store: Path | None = None,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    *,
    may_cut: bool = False,
) -> Corpus:
    """With `may_cut`, a few long documents are cut into passages."""
    with terminal.progress_bar("Reading and cleaning"):
        return read_corpus(source, recipe, store, n_jobs, client, may_cut=may_cut)


def is_large(source: Source) -> bool:
    return not source.is_store and source.n_bytes > LARGEST_IN_MEMORY and not source.is_counted


def load_model(path: Path) -> TopicModel:
    locking.settle(path.expanduser().parent)
    return topoi.load(path)


def load(model_path: Path, source: Source) -> tuple[TopicModel, Corpus]:
    """A saved model, and documents in its words."""
    model = load_model(model_path)
    return model, documents_of(model, source)


def documents_of(model: TopicModel, source: Source) -> Corpus:
    return model.corpus_of(whole(source.like(model.fit_.reading)))


def fit(
    model: TopicModel,
    corpus: Corpus,
    consensus: bool = False,
    checkpoint: Path | None = None,
    client: "Client | None" = None,
) -> TopicModel:
    terminal.say(f"Corpus: {corpus.describe()}.")
    with terminal.progress_bar("Starting") as progress:
        if consensus:
            model = topoi.consensus(model, corpus, progress=progress, client=client)
        else:
            model.fit(corpus, progress=progress, checkpoint=checkpoint if model.is_resumable else None, client=client)
    if model.converged_ and model.n_iter_ > 1:
        terminal.say(model.fit_.ending)
    return model


def repeat(
    earlier: TopicModel, model: TopicModel, corpus: Corpus, checkpoint: Path, client: "Client | None"
) -> TopicModel:
    """Like `fit`, from the topics of an earlier model of the same documents."""
    terminal.say(f"Corpus: {corpus.describe()}.")
    terminal.say(f"Going on from your work in this folder: {user_work.described(earlier)}.")
    with terminal.progress_bar("Starting") as progress:
        return repeat_fit.repeat(earlier, model, corpus, progress, checkpoint if model.is_resumable else None, client)


def finish(model: TopicModel, corpus: Corpus, out: Path, excerpts: bool, workbook: bool = False) -> None:
    report_statuses(Counter(model.statuses_))
    with terminal.progress_bar("Writing"):
        names = outputs.write_fit(model, corpus, out, excerpts, workbook)
    topic_overview.print_model(model)
    if model.fit_.embedder is not None and len(model.fit_.embedder.languages) > 1:
        terminal.print_frame(topoi.explore.words_by_language(model, corpus, 5).reset_index())
    if model.background_ is not None and model.background_share_ >= 0.005:
        words = ", ".join(top_words(model.background_[None], model.vocabulary_, 8)[0])
        terminal.say(f"Apart from these, {model.background_share_:.0%} of the words are background: {words}")
    terminal.say(f"Wrote {', '.join(names)} to {out}")
    if excerpts:
        terminal.say(
            "documents.csv and the report hold the documents; with --no-excerpts the report is safe to pass on."
        )


def refit(model: TopicModel, corpus: Corpus, new_topics: int | None, client: "Client | None") -> TopicModel:
    terminal.say(f"Corpus: {corpus.describe()}.")
    with terminal.progress_bar("Starting") as progress:
        model = topoi.refit(
            model, corpus, "auto" if new_topics is None else new_topics, progress=progress, client=client
        )
    assert model.changes_ is not None
    for row in model.changes_.query("change != ''").itertuples():
        terminal.say(f"Topic {row.topic} ({row.name}) {row.change}: from {row.share_before:.1%} to {row.share:.1%}.")
    return model


def show(table: pd.DataFrame, out: Path | None) -> None:
    if out is None:
        terminal.print_frame(table)
    else:
        outputs.write_table([table], out, quotes="passage" in table)
        terminal.say(f"Wrote {counted(len(table), 'row')} to {out}")


def whole(source: Source) -> AnyDocuments:
    return read(source, Recipe()) if source.is_store else source.load()


def report_statuses(statuses: Counter[str]) -> None:
    if totals := [f"{n:,} {status}" for status, n in sorted(statuses.items()) if status != "ok"]:
        terminal.say(f"Documents with no topic, by status: {', '.join(totals)}.")
