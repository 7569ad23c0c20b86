"""The topics that a person gave to documents. A model keeps each code, also while its document is not in the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from topoi.corpus.identity import NOT_FOUND, Identity, Roster
from topoi.storage.values import storable

NO_TOPIC = -1


@storable
@dataclass(frozen=True)
class Code:
    document: Identity
    topic: int  # NO_TOPIC exempts a passage from its document's code.


@dataclass(frozen=True, eq=False)
class Placed:
    """Codes, and where their documents are in a corpus."""

    codes: Sequence[Code]
    roster: Roster
    rows: np.ndarray  # The first of each, or NOT_FOUND.

    def topics(self) -> np.ndarray | None:
        """Each row's code or NO_TOPIC. A passage's own code comes before its document's."""
        if not self.codes:
            return None
        topics = np.full(len(self.roster.ids), NO_TOPIC)
        for code, row in sorted(self.present(), key=lambda pair: pair[0].document.is_passage):
            topics[self.roster.rows_from(row, code.document.is_passage)] = code.topic
        return topics

    def present(self) -> list[tuple[Code, int]]:
        return [(code, row) for code, row in zip(self.codes, self.rows.tolist(), strict=True) if row != NOT_FOUND]

    def absent(self) -> list[Code]:
        return [code for code, row in zip(self.codes, self.rows, strict=True) if row == NOT_FOUND]

    def renewed(self) -> list[Code]:
        """The codes, with each document that is here under its present id and text."""
        here = [
            Code(self.roster.identity_at(row, code.document.is_passage), code.topic) for code, row in self.present()
        ]
        return [*here, *self.absent()]


def renumbered(codes: Sequence[Code], numbers: np.ndarray) -> list[Code]:
    """`numbers` has each topic's new one. The codes of a topic that has NO_TOPIC there are left out."""
    moved = (code if code.topic == NO_TOPIC else replace(code, topic=int(numbers[code.topic])) for code in codes)
    return [new for new, old in zip(moved, codes, strict=True) if new.topic != NO_TOPIC or old.topic == NO_TOPIC]
