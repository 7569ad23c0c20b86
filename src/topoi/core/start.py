"""What a fit begins from. Fitting, refitting and fitting afresh differ in nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from topoi.clustering.graph import SampleGraph
from topoi.clustering.initial_topics import Clusters
from topoi.core.decisions import edit_log
from topoi.core.decisions.codes import Code
from topoi.core.decisions.notes import Note
from topoi.core.decisions.themes import Themes
from topoi.core.embedder import Embedder
from topoi.core.fit import Features, Fit
from topoi.engine.batch import Batch
from topoi.engine.job import Job

NEW = -1  # In place of the number of an earlier topic.


@dataclass(frozen=True)
class Work:
    """What a person has done so far, which the new fit takes over."""

    notes: Sequence[Note | None] = ()  # By topic. One that has none gets a suggested name.
    codes: list[Code] = field(default_factory=list)
    record: edit_log.Record = field(default_factory=list)
    themes: Themes | None = None  # A new topic is in none yet.


@dataclass(frozen=True)
class Earlier:
    """The fit whose topics go on, as the new documents have them."""

    fit: Fit
    sources: np.ndarray  # For each topic, the earlier one that it continues, or NEW.
    clusters: Clusters
    background: np.ndarray | None  # Its words, in the new vocabulary.
    seeded: Mapping[str, int]  # The topic of each label or entry of a codebook.
    is_alike: bool  # Whether it is of the same kind of model with the same settings, so that its priors still hold.
    is_steered: bool  # Whether a person has worked on its topics, which should then keep their documents.
    is_regrouped: bool  # Whether the topics that do not go on are being found again.


@dataclass(frozen=True)
class Start:
    n_topics: int | None  # With none, it is chosen.
    batch: Batch  # The corpus's rows, and after them any stand-ins for documents that are gone.
    features: Features | None = None
    embedder: Embedder | None = None
    topics: np.ndarray | None = None  # Topics x words. With none, the model finds its own start.
    earlier: Earlier | None = None  # With it, topics keep the numbers that they start with.
    work: Work = field(default_factory=Work)
    absent: list[int] = field(default_factory=list)  # Topics that have stand-ins, and keep their first words.
    n_passes: int | None = None  # In place of the model's rule for stopping.


@dataclass(frozen=True)
class FitJob(Job):
    """A job, with what only a model can use of its start."""

    graph: SampleGraph = field(kw_only=True)
    features: Features | None = None
    embedder: Embedder | None = None
    earlier: Earlier | None = None
