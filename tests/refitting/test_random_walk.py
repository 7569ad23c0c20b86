"""Five hundred random edits, over every kind of model. A plain ledger beside the model says what must still hold."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.metrics.pairwise import cosine_similarity

import topoi
from topoi import TopoiError, explore
from topoi.models import registry

N_STEPS = 500
N_SUBJECTS = 6
TEXTS, SUBJECTS = samples.natural_texts(n_documents=720, length=30)
POOL = pd.DataFrame({"text": TEXTS, "year": 2000 + np.arange(720) % 5, "side": (["a"] * 6 + ["b"] * 6) * 60})
POOL["code"] = np.where((np.arange(720) < 60) & (SUBJECTS == 0), "Label", "")
VECTORS = np.eye(N_SUBJECTS)[SUBJECTS] + np.random.default_rng(0).normal(0, 0.1, (720, N_SUBJECTS))
SETTINGS = {"stm": {"prevalence": "~ year", "content": "side"}, "dynamic": {"time": "year"}}
KINDS = [*sorted(registry.by_name()), "lda with labels", "lda with vectors"]


@dataclass
class Ledger:
    """Topics are known by their present numbers, and documents by their place in the pool."""

    names: dict[int, set[str]] = field(default_factory=dict)
    aside: set[int] = field(default_factory=set)
    codes: dict[int, set[int]] = field(default_factory=dict)  # After a split, any part will do until it is seen.
    dropped: set[str] = field(default_factory=set)
    themes: dict[str, set[int]] = field(default_factory=dict)  # By a person's name, the topics that must be in it.

    def topics(self):
        return {*self.names, *self.aside, *(topic for topics in self.codes.values() for topic in topics)}

    def renumber(self, numbers):
        names = {}
        for topic, own in self.names.items():
            names.setdefault(numbers[topic], set()).update(own)
        self.names = names
        self.aside = {numbers[topic] for topic in self.aside}
        self.codes = {document: {numbers[topic] for topic in own} for document, own in self.codes.items()}


class Walk:
    def __init__(self, kind, has_ids, folder):
        self.random = np.random.default_rng([KINDS.index(kind), has_ids])
        self.has_ids, self.folder, self.has_vectors = has_ids, folder, kind == "lda with vectors"
        self.rows = self.fitted_rows = np.arange(360)
        self.ledger = Ledger({0: set()} if kind == "lda with labels" else {})
        settings = {
            "lda with labels": {"labels": "code"},
            "lda with vectors": {"embeddings": VECTORS[:360]},
            **SETTINGS,
        }
        model = registry.make_model(kind.split()[0], n_jobs=1, **settings.get(kind, {}))
        self.has_topics = model.has_n_topics
        self.model = (model.set_params(n_topics=N_SUBJECTS) if self.has_topics else model).fit(self.frame(self.rows))
        if kind == "lda with labels":
            self.ledger.names = {self.model.topic_names_.index("Label"): {"Label"}}
        self.edits = [self.name, self.code, self.set_aside]
        if model.is_additive:
            self.edits += [self.group, self.name_theme]
        if self.has_topics and model.is_additive:
            self.edits += [self.regroup]
            self.edits += [self.code, self.merge, self.split, self.drop, self.seed, self.refit, self.refit, self.afresh]

    def frame(self, rows):
        frame = POOL.iloc[rows].reset_index(drop=True)
        return frame.assign(id=[f"d{row}" for row in rows]) if self.has_ids else frame

    def topic(self):
        return int(self.random.integers(self.model.n_topics_))

    def documents(self):
        """Those of the next fit."""
        self.fitted_rows = self.rows
        vectors = VECTORS[self.rows] if self.has_vectors else None
        return self.model.corpus_of(self.frame(self.rows), embeddings=vectors)

    def step(self, number):
        self.move_documents()
        edit = self.edits[self.random.integers(len(self.edits))]
        before = self.model.transform(self.frame(np.arange(720))).argmax(axis=1)
        numbers = edit(number)
        self.model.save(self.folder / "model")
        self.model = topoi.load(self.folder / "model")
        self.check(before, numbers)

    def move_documents(self):
        """Shuffled, with some gone and some new. Now and then a whole subject is gone."""
        is_kept = np.isin(np.arange(720), self.rows) ^ (self.random.random(720) < 0.1)
        if self.random.random() < 0.15:
            is_kept &= self.random.integers(N_SUBJECTS) != SUBJECTS
        self.rows = self.random.permutation(np.flatnonzero(is_kept))

    def name(self, number):
        topic = self.topic()
        self.model = topoi.name_topics(self.model, {topic: f"Name{number}."})
        self.ledger.names[topic] = {f"Name{number}."}

    def code(self, number):
        row, topic = int(self.random.integers(len(self.fitted_rows))), self.topic()
        self.model = topoi.code_documents(self.model, {self.model.ids_[row]: topic})
        self.ledger.codes[int(self.fitted_rows[row])] = {topic}

    def set_aside(self, number):
        topic = self.topic()
        self.model = (topoi.bring_back if topic in self.ledger.aside else topoi.set_aside)(self.model, [topic])
        self.ledger.aside ^= {topic}

    def group(self, number):
        moved = {self.topic(), self.topic()}
        emptied = [name for name, own in self.model.themes()[["name", "topics"]].to_numpy() if moved >= set(own)]
        self.model = topoi.group_topics(self.model, {f"Theme{number}.": moved})
        self.forget_themes(emptied)
        self.ledger.themes = {name: own - moved for name, own in self.ledger.themes.items()}
        self.ledger.themes[f"Theme{number}."] = moved

    def name_theme(self, number):
        theme = self.model.themes().loc[self.model.topics()["theme"][self.topic()]]
        self.model = topoi.name_themes(self.model, {theme["theme"]: f"Theme{number}."})
        self.forget_themes([theme["name"]])
        self.ledger.themes[f"Theme{number}."] = set(theme["topics"])

    def regroup(self, number):
        n_themes = int(self.random.integers(2, self.model.n_topics_ + 1))
        self.model = topoi.group_topics(self.model, n_themes)
        assert len(self.model.themes()) == n_themes
        self.ledger.themes = {name: set() for name in self.ledger.themes}

    def forget_themes(self, shown_names):
        for name in " ".join(shown_names).split():
            self.ledger.themes.pop(name, None)

    def merge(self, number):
        if self.model.n_topics_ <= 4:
            return self.split(number)
        pair = self.random.choice(self.model.n_topics_, 2, replace=False).tolist()
        merged = topoi.merge_topics(self.model, [pair])
        expected = self.model.doc_topic_.copy()
        expected[:, pair] = expected[:, pair].sum(axis=1, keepdims=True)
        numbers = [int(np.abs(merged.doc_topic_ - column[:, None]).sum(axis=0).argmin()) for column in expected.T]
        if not self.ledger.aside >= set(pair):
            self.ledger.aside -= set(pair)
        for name, own in self.ledger.themes.items():  # A merge across themes may end in either.
            self.ledger.themes[name] = {numbers[topic] for topic in (own if own >= set(pair) else own - set(pair))}
        self.ledger.renumber(numbers)
        self.model = merged
        return numbers

    def split(self, number):
        topic, new = int(self.model.topic_shares_.argmax()), self.model.n_topics_
        self.model = topoi.split_topic(self.model, self.frame(self.random.permutation(self.fitted_rows)), topic)
        if topic in self.ledger.names:
            self.ledger.names[new] = set(self.ledger.names[topic])
        if topic in self.ledger.aside:
            self.ledger.aside.add(new)
        for own in [*self.ledger.codes.values(), *self.ledger.themes.values()]:
            own |= {new} if topic in own else set()
        return [None if own == topic else own for own in range(new)]

    def drop(self, number):
        word = str(self.random.choice([word for word in self.model.vocabulary_ if " " not in word]))
        self.model = topoi.drop_words(self.model, self.documents(), [word])
        self.ledger.dropped.add(word)

    def seed(self, number):
        topic = self.topic()
        word = self.model.vocabulary_[
            (self.model.topic_word_[topic] ** 2 / (self.model.topic_word_.sum(0) + 1e-12)).argmax()
        ]
        self.model = topoi.add_seed_words(self.model, self.documents(), topic, [word])
        self.ledger.names.setdefault(topic, set())

    def refit(self, number):
        self.fitted_rows = self.rows
        vectors = {"embeddings": VECTORS[self.rows]} if self.has_vectors else {}
        self.model = topoi.refit(self.model, self.frame(self.rows), **vectors)

    def afresh(self, number):
        n_topics = max(self.model.n_topics_ + int(self.random.choice([-2, -1, 1])), 3)
        is_given = self.random.random() < 0.75
        held = sorted(self.ledger.topics())
        fitted_rows = self.fitted_rows
        try:
            fresh = topoi.fit_afresh(self.model, self.documents(), n_topics if is_given else None)
        except TopoiError as error:
            assert "hold your work" in str(error) and is_given and len(held) + len(self.ledger.themes) > n_topics
            self.fitted_rows = fitted_rows
            return None
        # Those whose numbers are gone are found by their words.
        words = [pd.DataFrame(own.topic_word_, columns=own.vocabulary_) for own in (self.model, fresh)]
        cosines = cosine_similarity(words[0], words[1].reindex(columns=self.model.vocabulary_, fill_value=0))
        cosines[:, [topic for topic in held if topic < fresh.n_topics_]] = 0
        numbers = [own if own < fresh.n_topics_ else int(row.argmax()) for own, row in enumerate(cosines)]
        has_room = fresh.n_topics_ >= self.model.n_topics_
        self.ledger.themes = {name: own if has_room else set() for name, own in self.ledger.themes.items()}
        numbers = [own if topic in held else None for topic, own in enumerate(numbers)]
        self.ledger.renumber(numbers)
        self.model = fresh
        return numbers

    def check(self, before, numbers):
        model, ledger = self.model, self.ledger
        for topic, name in enumerate(model.topic_names_):
            given = {piece for piece in name.replace(":", " ").split() if piece.startswith(("Name", "Label"))}
            assert given == ledger.names.get(topic, set())
        assert set(np.flatnonzero(model.topics()["flags"] == "set aside")) == ledger.aside
        assert ledger.dropped.isdisjoint(" ".join([*model.vocabulary_, *model.topic_names_]).lower().split())

        samples.assert_themes_add_up(model)
        themes = {
            piece: set(own) for name, own in model.themes()[["name", "topics"]].to_numpy() for piece in name.split()
        }
        assert {piece for piece in themes if piece.startswith("Theme")} == ledger.themes.keys()
        assert all(own <= themes[name] for name, own in ledger.themes.items())

        for rows, table in [(self.fitted_rows, model.documents()), (self.rows, None), (np.arange(720), None)]:
            table = explore.coded(model, self.frame(rows)) if table is None else table
            is_coded = table.get("is_coded", pd.Series(False, table.index)).to_numpy()
            assert set(rows[is_coded]) == ledger.codes.keys() & set(rows)
            for row, topic in zip(rows[is_coded], table["topic"][is_coded], strict=True):
                assert topic in ledger.codes[row]
                ledger.codes[row] = {topic}

        # A topic that holds work is still about its subject: most of its documents are those that it had.
        after = model.transform(self.frame(np.arange(720))).argmax(axis=1)
        for old, new in enumerate(range(before.max() + 1) if numbers is None else numbers):
            if new in ledger.topics() and min(np.sum(before == old), np.sum(after == new)) >= 20:
                subjects = [
                    set(np.flatnonzero(np.bincount(SUBJECTS[own]) >= 5)) for own in (before == old, after == new)
                ]
                assert subjects[0] & subjects[1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("has_ids", [False, True], ids=["row numbers", "ids"])
@pytest.mark.parametrize("kind", KINDS)
def test_no_work_is_lost_or_moved(kind, has_ids, tmp_path):
    walk = Walk(kind, has_ids, tmp_path)
    for number in range(-(-N_STEPS // (2 * len(KINDS)))):
        walk.step(number)
