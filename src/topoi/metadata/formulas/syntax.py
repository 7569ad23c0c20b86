"""From the text of a formula to its variables. formulaic finds the terms, and nothing is ever evaluated."""

import ast
import re

import pandas as pd

from topoi import checks
from topoi.errors import InputError
from topoi.metadata.column_names import find_column
from topoi.metadata.column_types import column_of, is_quantity
from topoi.metadata.formulas.variables import (
    FUNCTIONS,
    FactorVariable,
    NumberVariable,
    SharedVariable,
    SplineVariable,
    Variable,
    has_several_values,
)

LONGEST = 2000
MOST_CROSSINGS = 10  # Each * may double the number of terms.
OF_NUMBERS = (*FUNCTIONS, "center", "scale")
EXAMPLE = '"~ treatment * party + s(day)"'

_QUOTED = re.compile(r"`([^`]*)`")
_POWER = re.compile(r"(?:\^|\*\*)\s*(\d+)")
_POWER_OF_ONE = re.compile(r"(`[^`]*`|[\w.]+)\s*(?:\^|\*\*)\s*(\d+)")
_RANDOM_EFFECT = re.compile(r"\|\s*(`[^`]*`|[\w.]+)\s*\)")
_AS_FACTOR = re.compile(r"(`[^`]*`)|\bas\.(?=factor\()")  # formulaic reads a call as Python, where "as" is a keyword.
_FACTORS = ("C", "factor")
_OPTIONS = {  # Those that may follow the column, in order.
    **dict.fromkeys(OF_NUMBERS, ()),
    **dict.fromkeys(_FACTORS, ("baseline",)),
    "shrunk": (),
    "s": ("df", "degree"),
    "bs": ("df", "degree"),
}


def terms_of(formula: str) -> list[list[str]]:
    """The terms but for the intercept, each as the expressions that it multiplies. Column names are in backticks."""
    import formulaic  # It is slow to load, and seldom needed.
    from formulaic.errors import FormulaicError

    checks.require(isinstance(formula, str), f"A formula is text, such as {EXAMPLE}; got {formula!r}.")
    bare = _QUOTED.sub("", formula)
    n_crossings = bare.count("*") + sum(int(power[:3]) for power in _POWER.findall(bare))
    checks.require(len(formula) <= LONGEST and n_crossings <= MOST_CROSSINGS, "The formula is too long. Shorten it.")
    checks.require(not bare.rpartition("~")[0].strip(), f"The topics are the outcome, so begin with ~: {EXAMPLE}.")
    _refuse_habits(formula, bare)
    try:
        parsed = formulaic.Formula(_AS_FACTOR.sub(r"\1", formula))
    except (FormulaicError, SyntaxError, ValueError, RecursionError, MemoryError):
        parsed = None
    if not isinstance(parsed, formulaic.SimpleFormula):
        raise InputError(
            f"Cannot read the formula {formula!r}. Write it like {EXAMPLE}, with odd names in `backticks`."
        )
    terms = [
        [f"`{factor.expr}`" if factor.eval_method.value == "lookup" else factor.expr for factor in term.factors]
        for term in parsed
    ]
    checks.require(["1"] in terms, "A formula always has an intercept. Leave out the - 1 or + 0.")
    return [term for term in terms if term != ["1"]]


def _refuse_habits(formula: str, bare: str) -> None:
    """Those from R that would be dropped in silence, or that belong to mixed models."""
    if "I(" not in bare and _POWER.search(bare) and (power := _POWER_OF_ONE.search(formula)):
        raise InputError(
            f"In a formula, ^ crosses terms, so {power[0]} is only {power[1]}. "
            f"For a curve, write bs({power[1]}, degree={power[2]}) or s({power[1]})."
        )
    if "|" in bare and (group := _RANDOM_EFFECT.search(formula)):
        raise InputError(
            f"A formula has no random effects. Give {group[1]} as cluster, for intervals that allow for it, "
            f"or write shrunk({group[1]}) for an effect of each."
        )


def columns_in(formula: str, metadata: pd.DataFrame) -> list[str]:
    names = (_parts(expression)[1] for term in terms_of(formula) for expression in term)
    return list(dict.fromkeys(find_column(metadata, name, "The metadata") for name in names))


def variable_of(expression: str, metadata: pd.DataFrame) -> Variable:
    function, name, options = _parts(expression)
    cells = column_of(metadata, name)
    column = str(cells.name)
    checks.require(cells.notna().any(), f"No document has a value for {column!r}. Leave it out of the formula.")
    if function in ("s", "bs"):
        degree = checks.whole_number("degree", options.get("degree", 3), 1)
        df = checks.whole_number("df", options.get("df", 10 if function == "s" else degree), 1)
        return SplineVariable.learned(cells, f"{function}({column})", df, degree)
    if function in OF_NUMBERS or (function is None and is_quantity(cells)):
        return NumberVariable.learned(cells, function)
    if function == "shrunk" or (function is None and has_several_values(cells)):
        return SharedVariable.learned(cells)
    return FactorVariable.learned(cells, options.get("baseline"))


def _parts(expression: str) -> tuple[str | None, str, dict[str, object]]:
    """The function, the column and the options of an expression such as bs(day, df=7)."""
    if quoted := _QUOTED.fullmatch(expression):
        return None, quoted[1], {}
    refusal = InputError(
        f"A formula cannot hold {expression!r}. It takes columns, and these functions of one column: C, s, bs, shrunk, "
        f"{', '.join(OF_NUMBERS)}. C(x, baseline='a') sets a baseline, and bs(x, degree=2) is a polynomial. "
        "Compute anything else as a column first."
    )
    function, bracket, rest = expression.partition("(")
    if function not in _OPTIONS:
        raise refusal
    try:
        call = ast.parse("f" + bracket + _QUOTED.sub(lambda name: repr(name[1]), rest), mode="eval").body
    except SyntaxError:
        raise refusal from None
    match call:
        case ast.Call(ast.Name(), [ast.Name() | ast.Attribute() | ast.Constant(str()) as column, *unnamed], named):
            name = str(column.value) if isinstance(column, ast.Constant) else ast.unparse(column)
            given = dict(zip(_OPTIONS[function], unnamed, strict=False)) | {str(k.arg): k.value for k in named}
            options = {key: _constant(node) for key, node in given.items()}
            is_known = len(options) == len(unnamed) + len(named) and set(options) <= set(_OPTIONS[function])
            if is_known and None not in options.values():
                return function, name, options
    raise refusal


def _constant(node: ast.expr) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Call(ast.Name("Treatment"), [inner], []) | ast.Call(
            ast.Name("Treatment"), [], [ast.keyword(_, inner)]
        ):
            return _constant(inner)
    return None
