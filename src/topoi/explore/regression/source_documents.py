"""Source documents, which are the units of every comparison, and which of them are copies of each other."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from topoi.core import tables
from topoi.core.shares import Scored, Shares
from topoi.corpus.corpus import Corpus
from topoi.metadata.column_types import holds_identifiers, row_numbers

LONGEST_STOCK_ANSWER = 4  # Words, after cleaning. Nobody repeats a longer text by chance.


@dataclass(frozen=True)
class SourceDocuments:
    """A document's passages are not independent, so they are rolled up."""

    shares: np.ndarray
    lengths: np.ndarray
    digests: np.ndarray  # Of their texts.
    metadata: pd.DataFrame

    @classmethod
    def of(cls, corpus: Corpus, shares: np.ndarray) -> Self:
        firsts = np.unique(corpus.source_numbers, return_index=True)[1]
        scored = tables.by_source(Scored.of(corpus, Shares(shares)))
        metadata = corpus.metadata.reindex(range(len(corpus))).iloc[firsts].reset_index(drop=True)
        return cls(scored.shares, scored.lengths, np.add.reduceat(corpus.digests, firsts), metadata)

    def copies(self, apart_from: Collection[str]) -> np.ndarray:
        """A number for each document, the same for those that repeat both text and metadata.

        The columns that are being compared do not count, or which rows are copies would depend on their groups.
        """
        texts = pd.factorize(self.digests)[0]
        if texts.max() + 1 == len(texts):
            return texts
        names = [name for name, cells in self.metadata.items() if not (name in apart_from or holds_identifiers(cells))]
        others = row_numbers(self.metadata[names])
        # Many people answer "Very good", and some of them will also agree in the other columns.
        n_by_chance = (np.bincount(texts)[texts] - 1) * np.bincount(others)[others] / len(texts)
        is_chance = (self.lengths <= LONGEST_STOCK_ANSWER) & (n_by_chance >= 1)
        return pd.factorize(np.where(is_chance, -1 - np.arange(len(texts)), texts * len(texts) + others))[0]
