"""What cleaning did to a corpus, for a person to check."""

from collections import Counter
from typing import TypedDict

import numpy as np

from topoi.corpus.corpus import Corpus
from topoi.metrics.ranking import largest
from topoi.text.languages.supported import NAMES

N_WORDS = 20
N_SAMPLES = 3
SAMPLE_WIDTH = 300
KINDS = {"i": "numbers", "u": "numbers", "f": "numbers", "b": "yes or no", "M": "dates"}


class Inspection(TypedDict):
    facts: dict[str, str]
    samples: list[tuple[str, str, str]]  # An id, with the start of its text before and after.


def inspect_corpus(corpus: Corpus) -> Inspection:
    totals = corpus.word_totals
    commonest = [corpus.vocabulary[column] for column in largest(totals, len(totals))]
    lengths = corpus.lengths
    kinds = {name: KINDS.get(dtype.kind, "text") for name, dtype in corpus.metadata.dtypes.items()}
    facts = {
        "Corpus": corpus.describe(),
        "Statuses": ", ".join(f"{n:,} {status}" for status, n in Counter(corpus.statuses).most_common()),
        "Words in a document": f"{lengths.min():,.0f} to {lengths.max():,.0f}, median {np.median(lengths):,.0f}",
        "Metadata": ", ".join(f"{name} ({kind})" for name, kind in kinds.items()),
        "Commonest kept": ", ".join(commonest[:N_WORDS]),
        "Commonest phrases": ", ".join([word for word in commonest if " " in word][:N_WORDS]),
    }
    if corpus.reading and corpus.reading.text:
        facts["Text column"] = ", ".join(corpus.reading.text)
    if corpus.recipe and corpus.cleaning:
        facts["Commonest stop words"] = ", ".join(corpus.cleaning.commonest_stopped)
        facts["Dropped as too common"] = ", ".join(corpus.cleaning.common)
        facts["Duplicates"] = f"{corpus.cleaning.n_duplicates:,}"
        facts["Language"] = ", ".join(NAMES[code] for code in corpus.recipe.languages)
        facts["Conventions"] = ", ".join(corpus.recipe.conventions or ())
    samples = []
    if corpus.texts is not None:
        usable = np.flatnonzero(lengths)
        for row in usable[:: max(1, len(usable) // N_SAMPLES)][:N_SAMPLES]:
            before = corpus.texts[row][: 10 * SAMPLE_WIDTH]
            after = ", ".join(corpus.tokens[row][:SAMPLE_WIDTH])
            samples.append((str(corpus.ids[row]), _start(before), _start(after)))
    return {"facts": {name: fact or "none" for name, fact in facts.items()}, "samples": samples}


def _start(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= SAMPLE_WIDTH else f"{flat[:SAMPLE_WIDTH]}..."
