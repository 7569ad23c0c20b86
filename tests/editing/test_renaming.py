"""Names from a language model, which a function stands in for."""

import itertools
import json

import pytest
import samples

import topoi
from topoi.core import topic_names

TEXTS = samples.texts()


def numbering():
    numbers = itertools.count()
    return lambda _: json.dumps({"name": f"Zqx {next(numbers)}", "sentence": "All on jkv."})


def test_a_prompt_has_the_topics_words_and_passages(model):
    prompts = []
    topoi.name_topics(model, lambda prompt: prompts.append(prompt) or "Name", TEXTS)
    assert len(prompts) == 3
    for topic, prompt in enumerate(prompts):
        assert model.topics()["top_words"][topic] in prompt and prompt.count("Passage: ") >= 1
        assert topoi.explore.typical_documents(model, TEXTS, topic)["passage"][0] in prompt


@pytest.mark.parametrize(
    ("reply", "name", "sentence"),
    [
        ('```json\n{"name": "Space", "sentence": "On\nrockets."}\n```', "Space", "On rockets."),
        ("**Name:** Space\nSentence: On rockets.", "Space", "On rockets."),
        ('<think>Hm {</think>\n"Space."', "Space", ""),
        ('{"name": "Sp\\u001b\\u202e\\ud800ace", "sentence": 3}', "Space", ""),
        ("Space\n" + "a" * 999, "Space", "a" * 299 + "…"),
    ],
    ids=["fenced", "lines", "thinking", "codes", "long"],
)
def test_a_reply_becomes_one_bounded_line_and_names_stay_distinct(model, reply, name, sentence):
    named = topoi.name_topics(model, lambda _: reply)
    assert named.topic_names_ == [name, f"{name} (1)", f"{name} (2)"]
    assert topic_names.proposals(named)[0].sentence == sentence


@pytest.mark.parametrize(
    "reply", [None, "", "2", "a" * 61, '{"name": "Spa', '{"name": []}', '{"a":' * 3000], ids=range(7)
)
def test_an_unusable_reply_keeps_the_name(model, reply):
    with pytest.warns(UserWarning, match="keeps its name"):
        named = topoi.name_topics(model, lambda _: reply)
    assert named.topic_names_ == model.topic_names_ and not topic_names.proposals(named)


def test_a_broken_function_is_given_up():
    model = topoi.NMF(6).fit(TEXTS)
    with pytest.warns(UserWarning, match="keeps its name|no more topics") as caught:
        assert topoi.name_topics(model, lambda _: 1 / 0).topic_names_ == model.topic_names_
    assert len(caught) == 4


def test_a_persons_and_a_codebooks_names_stay_and_a_models_do_not():
    seeded = topoi.LDA(3, seed_words={"Sky": ["comet"]}).fit(TEXTS)
    mine, free = (topic for topic, name in enumerate(seeded.topic_names_) if name != "Sky")
    namer = numbering()
    named = topoi.name_topics(topoi.name_topics(seeded, {mine: "Mine"}), namer, TEXTS)
    assert set(named.topic_names_) == {"Sky", "Mine", "Zqx 0"} and topic_names.given_names(named) == {mine: "Mine"}
    assert topoi.name_topics(named, namer).topic_names_[free] == "Zqx 1"
    assert not topic_names.proposals(topoi.name_topics(named, {free: "Mine too"}))


def test_the_mark_outlasts_saving_and_merging(model, tmp_path):
    topoi.name_topics(model, numbering()).save(tmp_path / "m")
    named = topoi.load(tmp_path / "m")
    assert set(topoi.explore.summary(named, TEXTS)["description"]) == {"All on jkv."}
    merged = topoi.explore.summary(topoi.merge_topics(named, [[0, 1]]), TEXTS)
    assert set(merged["named_by"]) == {"a language model"} and list(merged["description"]) == ["", "All on jkv."]


def test_a_report_to_pass_on_has_nothing_that_a_language_model_wrote(model, tmp_path):
    named = topoi.name_topics(model, lambda _: "Comet bread\nAll on jkv.", TEXTS)
    for excerpts in True, False:
        topoi.write_report(named, TEXTS, tmp_path / "r.html", excerpts=excerpts)
        page = (tmp_path / "r.html").read_text("utf-8")
        assert ("Comet bread" in page, "on jkv" in page) == (excerpts, excerpts)
