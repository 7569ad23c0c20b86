"""A model that someone else writes."""

import sys
from dataclasses import make_dataclass

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.linear_model import LogisticRegression

import topoi
from topoi import LDA, TopoiError
from topoi.storage.values import storable

GroupedLDA = sys.modules["grouped"].GroupedLDA
FRAME = pd.DataFrame({"text": samples.texts(), "group": list("abc") * 20})


class Nested(LDA):
    def __init__(self, n_topics=3, *, helper=None, random_state=0):
        super().__init__(n_topics, random_state=random_state)
        self.helper = helper


def test_the_prior_follows_the_column_in_transform_and_in_held_out_scores(tmp_path):
    GroupedLDA(3).fit(FRAME).save(tmp_path / "m")
    model = topoi.load(tmp_path / "m")
    unread = pd.DataFrame({"text": "zebra", "group": ["a", "b", "c", "new"]})
    shares = model.transform(unread)
    assert sorted(shares[:3].argmax(axis=1)) == [0, 1, 2] and shares[3] == pytest.approx(1 / 3, abs=0.1)
    titles = FRAME.assign(text=samples.texts(length=2))
    for method in "completion", "left-to-right":
        right, wrong = (topoi.held_out(model, titles.assign(group=np.roll(FRAME["group"], n)), method) for n in (0, 1))
        assert right.perplexity < wrong.perplexity / 2


def test_one_new_file_fits_and_applies_from_the_command_line(tmp_path):
    source = samples.documented_model()
    assert len(source.splitlines()) < 80
    (tmp_path / "grouped.py").write_text(source)
    FRAME.to_csv(tmp_path / "in.csv", index=False)
    script = f"import topoi.models; topoi.models.__path__.append({str(tmp_path)!r}); import topoi.__main__"
    samples.python("-c", script, "fit", "in.csv", "-k", 3, "--model", "grouped", cwd=tmp_path, check=True)
    applied = samples.python("-c", script, "apply", "topoi-out/model.topoi", "in.csv", cwd=tmp_path, check=True)
    assert applied.stdout == (tmp_path / "topoi-out" / "documents.csv").read_text("utf-8-sig")


def test_a_subclass_saves_and_loads(tmp_path):
    Nested().fit(FRAME).save(tmp_path / "m")
    assert type(topoi.load(tmp_path / "m")) is Nested
    assert "Import the file" in samples.python("-c", f"import topoi; topoi.load({str(tmp_path / 'm')!r})").stderr


@pytest.mark.parametrize("helper", [LogisticRegression(), FRAME], ids=["estimator", "frame"])
def test_saving_refuses_what_it_cannot_store(helper, tmp_path):
    model = Nested(helper=helper).fit(FRAME)
    with pytest.raises(TopoiError, match=r"settings\.helper"):
        model.save(tmp_path / "m")
    model.set_params(helper=None).table_ = helper
    with pytest.raises(TopoiError, match="table_"):
        model.save(tmp_path / "m")
    assert list(tmp_path.iterdir()) == []


def test_a_users_class_cannot_take_the_place_of_ours(model, tmp_path):
    model.save(tmp_path / "m")
    storable(make_dataclass("Note", []))
    assert topoi.load(tmp_path / "m").fit_.notes == model.fit_.notes
