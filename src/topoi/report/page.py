"""report.html: one file that needs no server and no network."""

from os import PathLike
from pathlib import Path

import numpy as np

from topoi.core.estimator import require_model
from topoi.core.inputs import AnyDocuments
from topoi.corpus.corpus import Corpus
from topoi.messages import counted
from topoi.models.base import TopicModel
from topoi.report import embedded_documents, shareable, shell
from topoi.report.page_contents import Contents
from topoi.report.shown_words import FEWEST_DOCUMENTS
from topoi.storage import output_record
from topoi.storage.atomic import write_files

MOST_ROWS = 250_000
MOST_WORDS = 10_000_000

WITHOUT_TEXT = (
    f"This file holds topics, their names, scores, and words found in {FEWEST_DOCUMENTS} or more documents. "
    "It holds no document's text, id, metadata or shares. Names that a person gave are as they typed them."
)
ON_SHARING = "Share it as you would share them; --no-excerpts writes one that is safe to pass on."


def write_report(
    model: TopicModel, documents: AnyDocuments, path: str | PathLike[str], *, excerpts: bool = True
) -> None:
    """Write a report on a model and its documents: one HTML file, which needs no server and no network.

    A reader can browse the topics, see their trends and groups, and search the documents. Of a large corpus, the
    report holds a random sample, and says so.

    Args:
        model: A fitted model.
        documents: A `Corpus`, a data frame or raw strings. They need not be the training documents.
        path: The file. If it exists it is replaced, but only once the new one is complete.
        excerpts: Whether to include the documents' text, ids and metadata. With False the report is for passing on.
            It has none of those, and no word of under five documents, except in the names that a person gave.

    Example:
        >>> corpus = topoi.example_corpus()
        >>> model = topoi.LDA(3).fit(corpus)
        >>> topoi.write_report(model, corpus, "report.html")
        >>> topoi.write_report(model, corpus, "to-share.html", excerpts=False)
    """
    require_model(model)
    page = render(model, documents, excerpts)
    path = Path(path).expanduser()
    write_files({path: lambda file: file.write(page)})
    output_record.note(path, "export", quotes=excerpts)  # So that it is never read as a document.


def render(model: TopicModel, documents: AnyDocuments, with_text: bool) -> bytes:
    corpus = model.corpus_of(documents)
    sampled = _sample(corpus)
    contents = Contents.of(model, corpus, with_text, sampled)
    data = contents.data
    data["holds"] = _add_documents(contents, corpus) if with_text else WITHOUT_TEXT
    if sampled is not None:
        figures = "Scores and charts" if with_text else "Scores and the choice of words"
        data["holds"] += f" {figures} are from a random sample of {sampled.sum():,}."
    return shell.page(f"{model.n_topics_} topics", data if with_text else shareable.page(data))


def _add_documents(contents: Contents, corpus: Corpus) -> str:
    """Returns what the page then holds, in words."""
    data = contents.data
    typical = np.array([row for topic in data["topics"] for row in topic["typical"]], int)
    rows, data["documents"] = embedded_documents.packed_documents(contents.view, typical)
    for topic in data["topics"]:
        topic["typical"] = np.searchsorted(rows, topic["typical"]).tolist()
    catalogue = contents.catalogue(rows, len(corpus))
    data["catalogue"] = embedded_documents.pack(catalogue)
    whole = counted(len(corpus), catalogue["unit"])
    if len(rows) == len(corpus):
        return f"This file contains the text and metadata of all {whole}. {ON_SHARING}"
    sample = f"a random sample of {len(rows):,} of the {whole}"
    return f"This file contains the text and metadata of {sample}; topoi open shows them all. {ON_SHARING}"


def _sample(corpus: Corpus) -> np.ndarray | None:
    """A mask of some source documents, if there is very much text."""
    fraction = min(MOST_ROWS / len(corpus), MOST_WORDS / max(corpus.lengths.sum(), 1))
    if fraction >= 1:
        return None
    sources = corpus.source_numbers
    wanted = np.random.default_rng(0).random(sources.max() + 1) < fraction
    wanted[sources[np.argmax(corpus.lengths > 0)]] = True
    return wanted[sources]
