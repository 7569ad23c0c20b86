import json

import numpy as np
import pandas as pd
import pytest

from topoi import TopoiError
from topoi.metadata.formulas.design_matrix import Formula
from topoi.storage.values import Decoder, Encoder

TABLE = pd.DataFrame(
    {
        "party": list("xyzxyzxx"),
        "age.years": [20, 30, 40, 50, 60, 70, 1200, np.nan],
        "the day": pd.date_range("2020-01-13", periods=8, freq="365D"),
        "authors": ["p; q", "p", "q", None, "r", "p", "q|r", "r"],
        "treated": [True, False] * 4,
    }
)
EVERYTHING = "~ party * treated + log(age.years) + bs(`the day`, df=4) + authors"


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("~ 1", []),
        ("party", ["party[y]", "party[z]"]),
        ("~ C(party, baseline='y')", ["party[x]", "party[z]"]),
        ("~ C(party, Treatment('z'))", ["party[x]", "party[y]"]),
        ("~ treated * age.years", ["treated[True]", "age.years", "treated[True]:age.years"]),
        ("~ treated:age.years", ["treated[False]:age.years", "treated[True]:age.years"]),
        ("~ C(age.years)", [f"age.years[{age}]" for age in (30, 40, 50, 60, 70, 1200)]),
        ("~ s(`the day`)", [f"s(the day)[{number}]" for number in range(1, 8)]),
        ("~ authors", ["authors[p]", "authors[q]", "authors[r]"]),
    ],
)
def test_terms(formula, terms):
    learned = Formula.learned(formula, TABLE)
    assert learned.terms == ["Intercept", *terms]
    assert learned.matrix(TABLE).shape == (8, 1 + len(terms))


def test_values_are_those_of_the_terms():
    learned = Formula.learned("~ party * log(age.years) + `the day` + authors", TABLE)
    row = dict(zip(learned.terms, learned.matrix(TABLE)[1], strict=True))
    expected = {"Intercept": 1, "party[y]": 1, "the day": 365 / 365.25, "authors[p]": 1}
    expected |= dict.fromkeys(["log(age.years)", "party[y]:log(age.years)"], np.log(30))
    assert {term: value for term, value in row.items() if value} == pytest.approx(expected)
    assert learned.matrix(TABLE)[0, learned.is_shrunk].tolist() == [0.5, 0.5, 0]


def test_a_spline_holds_any_cubic_and_is_flat_past_its_ends():
    days = pd.DataFrame({"day": np.linspace(0, 1, 50)})
    learned = Formula.learned("~ bs(day, df=7)", days)
    matrix, cubic = learned.matrix(days), days["day"].to_numpy() ** 3
    assert np.linalg.matrix_rank(matrix) == 8
    assert matrix @ np.linalg.lstsq(matrix, cubic)[0] == pytest.approx(cubic)
    assert learned.matrix(pd.DataFrame({"day": [-5, 9]})) == pytest.approx(matrix[[0, -1]])


def test_a_row_is_the_same_alone_untyped_and_after_saving():
    learned = Formula.learned(EVERYTHING, TABLE)
    encoder = Encoder({}, {})
    stored = json.dumps(encoder.encode(learned, "formula"))
    loaded = Decoder(encoder.arrays, {}).decode(json.loads(stored))
    written = TABLE.astype(str).where(TABLE.notna()).assign(treated=["TRUE", "false"] * 4).replace({"1200.0": "1,200"})
    written["the day"] = TABLE["the day"].dt.strftime("%d %B %Y")
    for table in TABLE, written:
        assert np.vstack([loaded.matrix(table.iloc[[row]]) for row in range(8)]) == pytest.approx(learned.matrix(TABLE))


def test_what_is_missing_or_new_is_the_training_mean():
    learned = Formula.learned("~ party + age.years + s(`the day`)", TABLE)
    odd = pd.DataFrame({"party": ["new", None], "age.years": ["old", None], "the day": ["soon", None]})
    for table in odd, pd.DataFrame(index=[0, 1]):
        assert learned.matrix(table) == pytest.approx(np.tile(learned.matrix(TABLE).mean(axis=0), (2, 1)))


def test_a_new_author_has_no_effect():
    matrix = Formula.learned("~ authors", TABLE).matrix(pd.DataFrame({"authors": [["p", "new"], "new"]}))
    assert matrix.tolist() == [[1, 0.5, 0, 0], [1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("~ nobody", "Choose from"),
        ("y ~ party", "begin with ~"),
        ("~ party +", "Cannot read"),
        ("~ party | treated", "Cannot read"),
        ("~ s(party", "Cannot read"),
        ("~ party - 1", "intercept"),
        ("~ s(party)", "numbers or dates"),
        ("~ log(`the day`)", "log1p"),
        ("~ C(party, baseline='w')", "no group"),
        ("~ bs(age.years, df=0)", "whole number"),
        ("~ bs(age.years, knots=3)", "cannot hold"),
        ("~ I(age.years ** 2)", "cannot hold"),
        ("~ (party + treated)^99", "too long"),
        (None, "is text"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(TopoiError, match=message):
        Formula.learned(formula, TABLE)


@pytest.mark.parametrize("formula", ["~ print('ran')", "~ {print('ran')}", "~ bs(age.years, df=print('ran'))"])
def test_no_code_is_run(formula, capsys):
    with pytest.raises(TopoiError, match="cannot hold"):
        Formula.learned(formula, TABLE)
    assert capsys.readouterr().out == ""
