"""The names that a person gives to topics are never lost."""

import json
from pathlib import Path

import pandas as pd
import pytest
import samples

import topoi
from topoi.core import topic_names
from topoi.storage.output_record import RECORD

MODEL = "o/model.topoi"
FIT = ["fit", "in.csv", "-k", 3, "--threads", 1, "--out", "o"]


def names(path=MODEL):
    return topoi.load(path).topic_names_


def topic_of(word, path=MODEL):
    return int(topoi.load(path).topics(8)["top_words"].str.contains(word).argmax())


def edit(run, content, *more):
    Path("names").write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return run("edit", MODEL, "--names", "names", *more)


@pytest.fixture
def fitted(run, table):
    assert run(*FIT).code == 0
    return topoi.load(MODEL)


def test_only_a_persons_names_count_as_given(model):
    seeded = topoi.LDA(4, seed_words={"Sky": ["comet"], "Food": ["bread"]}).fit(samples.texts())
    for unnamed in model, seeded, topoi.LSA(3).fit(samples.texts()), topoi.merge_topics(model, [[1, 2]]):
        assert topic_names.given_names(unnamed) == {}
        named = topoi.name_topics(unnamed, {1: "bread / oven / mine"})
        assert topic_names.given_names(named) == {1: "bread / oven / mine"}
        assert topic_names.model_id(named) == topic_names.model_id(unnamed)
    assert topoi.merge_topics(seeded, [["Sky", "Food"]]).topic_names_[0] in ("Sky + Food", "Food + Sky")


def test_a_new_fit_carries_names_to_the_matching_topics(run, fitted):
    before = topic_of("comet")
    edit(run, f"{before} = Space")
    texts = samples.texts(seed=1)
    others = [text for text in texts if "comet" not in text]
    # Make the topic the smallest if it was the largest, and otherwise the largest, so that its number changes.
    Path("new.txt").write_text("\n".join(texts + (others if before == 0 else texts[1::3])))
    assert run("fit", "new.txt", *FIT[2:]).code == 0
    assert topic_of("comet") != before and names()[topic_of("comet")] == "Space"
    assert "Space" in pd.read_csv("o/topics.csv")["name"].tolist()
    assert '"name":"Space"' in Path("o/report.html").read_text("utf-8")


def test_a_name_with_no_match_is_saved_and_fits_its_model_again(run, fitted):
    edit(run, f"{topic_of('comet')} = Space")
    Path("other.txt").write_text("\n".join(samples.texts(seed=1)[::3] + samples.texts(seed=1)[2::3]))
    said = run("fit", "other.txt", "-k", 2, "--out", "o").err
    (kept,) = Path("o").glob("names-*.json")
    assert "Space" in said and str(kept) in said
    assert "Space" not in names() and "comet" in kept.read_text()
    run(*FIT)
    assert run("edit", MODEL, "--names", kept).code == 0
    assert names()[topic_of("comet")] == "Space"


def test_a_new_seed_name_wins_and_the_earlier_name_is_saved(run, fitted):
    edit(run, f"{topic_of('comet')} = Space")
    Path("seeds").write_text("Sky: comet, moon")
    run(*FIT, "--seed-words", "seeds")
    assert "Sky" in names() and "Space" in next(Path("o").glob("names-*.json")).read_text()
    edit(run, "Sky = Heavens")
    run(*FIT, "--seed-words", "seeds")
    assert names()[topic_of("comet")] == "Heavens"


def test_merging_again_keeps_the_names_given_to_the_merged_model(run, fitted):
    merge = ["edit", MODEL, "--merge", "1,2", "--out", "merged"]
    run(*merge)
    Path("names").write_text("0 = Both")
    run("edit", "merged", "--names", "names")
    assert run(*merge).code == 0
    assert names("merged")[0] == "Both"


def test_a_model_that_was_saved_again_in_python_takes_a_new_fit_and_keeps_its_names(run, fitted):
    topoi.name_topics(fitted, {0: "Mine"}).save(MODEL)
    assert run(*FIT).code == 0
    assert names()[0] == "Mine"


def test_results_without_their_record_stay_and_a_fit_goes_on_from_them(run, fitted):
    topoi.name_topics(fitted, {0: "Mine"}).save(MODEL)
    Path("o", RECORD).unlink()
    before = {path: path.read_bytes() for path in Path("o").iterdir()}
    assert "not replaced" in run(*FIT).err
    assert run("fit", "in.csv", "--from", MODEL, "--out", "new").code == 0
    assert names("new/model.topoi")[0] == "Mine"
    assert {path: path.read_bytes() for path in Path("o").iterdir()} == before


def test_names_typed_in_the_table_are_kept_from_a_fit_until_the_model_has_them(run, fitted):
    topics = Path("o/topics.csv")
    typed = topics.read_bytes().replace(fitted.topic_names_[1].encode(), "Café".encode())
    topics.write_bytes(typed)
    assert "--names" in run(*FIT).err and edit(run, "0 = Other").code == 1
    assert run("edit", MODEL, "--names", topics).code == 0
    assert topics.read_bytes() == typed
    assert run(*FIT).code == 0
    assert names()[1] == "Café"


@pytest.mark.parametrize("options", [[], ["--no-excerpts"]])
def test_edit_leaves_the_results_as_a_fit_would_write_them(run, table, options):
    run(*FIT, *options)
    assert edit(run, "1 = </script> Café").code == 0
    assert pd.read_csv("o/topics.csv")["name"][1] == "</script> Café"
    edited = {name: Path("o", name).read_bytes() for name in ("topics.csv", "report.html")}
    assert run(*FIT, *options).code == 0
    assert [name for name in edited if edited[name] != Path("o", name).read_bytes()] == []


def test_a_second_file_of_names_does_not_reset_the_first(run, fitted):
    listed = dict(enumerate(fitted.topic_names_))
    edit(run, listed | {0: "First"})
    edit(run, listed | {1: "Second"})
    edit(run, {"model": topic_names.model_id(fitted), "names": {"2": "Third", "0": ""}})
    assert names() == ["First", "Second", "Third"]


def test_a_suggested_name_that_a_person_changed_a_little_is_theirs(run, fitted):
    edit(run, dict(enumerate(fitted.topic_names_)) | {0: "bread / oven / baking"})
    assert names()[0] == "bread / oven / baking"


def test_another_models_names_are_refused(run, fitted):
    before = Path(MODEL).read_bytes()
    first, second, third = fitted.topic_names_
    for content in (
        {"model": topic_names.model_id(topoi.NMF(3).fit(samples.texts())), "names": {"0": "Mine"}},
        {0: "Mine", 1: "tax / vote / law", 2: "goal / team / match"},
        {0: "Mine", 1: third, 2: second},
        {0: first, 1: second, 2: third, 3: "Mine"},
    ):
        assert "another model" in edit(run, content).err
    assert Path(MODEL).read_bytes() == before


def test_a_model_is_not_written_over_its_names_file(run, fitted):
    assert edit(run, "0 = Mine", "--out", "names").code == 1
    assert Path("names").read_text() == "0 = Mine"


def test_merging_keeps_the_name_that_a_person_gave_to_a_smaller_part(model):
    named = topoi.name_topics(model, {2: "Mine"})
    assert topoi.merge_topics(named, [[0, 2]]).topic_names_[0] == "Mine"
    assert topoi.merge_topics(topoi.name_topics(named, {0: "Too"}), [[0, 2]]).topic_names_[0] == "Too + Mine"


def test_another_models_key_phrases_are_refused_and_a_persons_like_them_are_not(run, fitted):
    topics = fitted.topics()
    other = topics.assign(name=["Mine", "Tax", "Goal"], top_words="tax, vote, law")
    assert "another model" in edit(run, other.to_csv(index=False)).err
    assert "another model" in edit(run, {0: "Mine", 1: "Bread & moon", 2: "Comet & piano"}).err
    assert edit(run, {1: "Bread & moon"}).code == 0 and names()[1] == "Bread & moon"
