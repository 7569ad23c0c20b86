"""The commands that ask about metadata give the tables of the library."""

import pandas as pd
import pytest
import samples

from topoi import Corpus, explore

FRAME = pd.DataFrame(
    {
        "text": [f"{text}{' bread' * 15 if row % 6 == 0 else ''}" for row, text in enumerate(samples.texts(120))],
        "party": ["left", "right"] * 60,
        "age": [row * 7 % 50 - 10 for row in range(120)],
        "school": [row // 4 for row in range(120)],
        "weight": [1 + row % 5 for row in range(120)],
        "authors": ["ann; bo", "cy", "di|ed"] * 40,
    }
)
DESIGN = {"cluster": "school", "weights": "weight"}


@pytest.fixture
def ask(run, model):
    model.save("M")
    FRAME.to_csv("in.csv", index=False)
    return lambda command, *arguments: run("explore", command, "M", "in.csv", *arguments)


@pytest.mark.parametrize(
    ("command", "function", "arguments", "options"),
    [
        ("effects ~party*age --cluster school --weights weight", "effects", ["~party*age"], DESIGN),
        (
            "predicted ~party+s(age) --over age --points 4",
            "predicted_shares",
            ["~party+s(age)", "age"],
            {"n_points": 4},
        ),
        ("contrasts ~party*age party --within age", "contrasts", ["~party*age", "party"], {"within": "age"}),
        ("contrasts ~age age --value -5 --value 30", "contrasts", ["~age", "age"], {"values": [-5, 30]}),
        ("wording BAKING party -n 2", "wording", ["BAKING", "party"], {"n": 2}),
        ("authors authors", "interests", ["authors"], {}),
        ("authors authors --like bo", "similar_authors", ["authors", "bo"], {}),
        ("authors authors --of-text comet -n 2", "likely_authors", ["authors", "comet", 2], {}),
    ],
)
def test_a_command_writes_the_table_of_its_function(ask, model, command, function, arguments, options):
    baking = int(model.transform(["bread"]).argmax())
    result = ask(*command.replace("BAKING", str(baking)).split(), "--out", "out.csv")
    assert result.code == 0, result.err
    corpus = Corpus.from_texts(FRAME["text"], metadata=FRAME.drop(columns="text"), recipe=model.recipe_)
    arguments = [baking if argument == "BAKING" else argument for argument in arguments]
    wanted = getattr(explore, function)(model, corpus, *arguments, **options)
    assert len(wanted)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), wanted, check_dtype=False, atol=1e-4)


def test_effects_mark_unstable_topics(ask):
    assert "unstable" in ask("effects", "~ party", "--runs", 2).out


def test_finding_no_wording_is_said(ask):
    result = ask("wording", 0, "weight")
    assert result.code == 0 and "--q-value 1" in result.err


def test_mistakes_are_named(ask):
    assert "not both" in ask("authors", "authors", "--like", "bo", "--of-text", "comet").err
    assert "party" in ask("effects", "~ parti").err
