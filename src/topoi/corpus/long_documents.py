"""Reading a source, with a few long documents cut into passages."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from topoi.corpus.corpus import Corpus
from topoi.io.documents import Documents
from topoi.io.source import Source
from topoi.text.passages import passage_words_for
from topoi.text.recipe import Recipe

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)


def cut_to_suit(
    source: Source,
    recipe: Recipe,
    store: Path | None = None,
    n_jobs: int | None = None,
    client: "Client | None" = None,
) -> Corpus:
    if source.is_store or source.is_counted:
        return Corpus.of_source(source, recipe, store, n_jobs, client)
    if store is not None:
        texts = (text for part in source.parts() for text in part.texts)
        return Corpus.of_source(source, _cutting(recipe, texts), store, n_jobs, client)
    documents = source.load()
    assert isinstance(documents, Documents)
    return Corpus.of(documents, _cutting(recipe, documents.texts), n_jobs)


def _cutting(recipe: Recipe, texts: Iterable[str]) -> Recipe:
    n_words = passage_words_for(texts)
    if n_words is not None:
        logger.info(
            "These documents are few and long, so they are cut into passages of about %d words. "
            "--passages 0 keeps them whole.",
            n_words,
        )
    return replace(recipe, passage_words=n_words)
