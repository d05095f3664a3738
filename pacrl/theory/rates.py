"""The symbols that bounds are written in: reading an expression, finding its powers, giving it inputs."""

import ast
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol, SupportsFloat, TypedDict

import numpy as np
import sympy as sp

from pacrl._validate import exact
from pacrl.theory.inputs import A, S, check_counts, check_ranges, delta, epsilon, gamma
from pacrl.theory.table import ConstantTable, lg
from pacrl.theory.ucfh import C, H

q = sp.Symbol("q", positive=True)
T = sp.Symbol("T", positive=True, integer=True)

INPUTS = {"n_states": S, "n_actions": A, "successors": C, "horizon": H, "gamma": gamma}
INPUTS |= {"epsilon": epsilon, "delta": delta, "q": q, "steps": T}

#: For each symbol, the quantity that grows as the problem gets harder.
GROWING = {symbol: symbol for symbol in INPUTS.values()}
GROWING |= {gamma: 1 / (1 - gamma), epsilon: 1 / epsilon, delta: 1 / delta, q: 1 / q}

_SYMBOLS = {symbol.name: symbol for symbol in INPUTS.values()} | INPUTS
_NAMES = _SYMBOLS | {"SA": S * A, "eps": epsilon, "ε": epsilon, "δ": delta, "γ": gamma, "e": sp.E}
_FUNCTIONS = {"ln": sp.log, "log": sp.log, "lg": lg, "log2": lg, "sqrt": sp.sqrt, "exp": sp.exp}
_FUNCTIONS |= {"min": sp.Min, "max": sp.Max, "ceil": sp.ceiling, "floor": sp.floor}
_OPERATORS: dict[type, Callable[..., sp.Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}
_LARGEST_POWER = 1000  # 9^9^9 would never finish
_KNOWN = f"use {', '.join(symbol.name for symbol in INPUTS.values())} and {', '.join(_FUNCTIONS)}"


def _check(given: dict[str, Any]) -> None:
    check_counts(given, n_states=1, n_actions=1, successors=1, horizon=1, steps=1)
    check_ranges(given, gamma="[0, 1)", epsilon="(0, inf)", delta="(0, 1]", q="(0, 1]")


#: A table without constants. It checks inputs and evaluates expressions in them.
table = ConstantTable(INPUTS, _check)


class Inputs(TypedDict, total=False):
    """The names of `INPUTS`, as keyword arguments."""

    n_states: SupportsFloat
    n_actions: SupportsFloat
    successors: SupportsFloat
    horizon: SupportsFloat
    gamma: SupportsFloat
    epsilon: SupportsFloat
    delta: SupportsFloat
    q: SupportsFloat
    steps: SupportsFloat


class Model(Protocol):
    """A model, as far as a bound is concerned: it has sizes."""

    @property
    def n_states(self) -> int: ...


def read(expression: Any) -> sp.Expr:
    """Text or sympy, in our own symbols. Symbols are matched by name, and decimals read as typed."""
    if isinstance(expression, str):
        try:  # sympify would run the text as Python, and take S for its own registry of numbers
            result = _build(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
        except SyntaxError:
            raise ValueError(f"cannot read expression {expression!r}; write each product with *") from None
    elif isinstance(expression, sp.Expr):
        renamed = {symbol: _named(symbol.name) for symbol in expression.free_symbols}
        decimals = {x: sp.Rational(exact("expression", float(x))) for x in expression.atoms(sp.Float)}
        result = expression.xreplace(renamed | decimals)
    elif isinstance(expression, int | float):
        result = sp.Rational(exact("expression", expression))
    else:
        raise TypeError(f"expression must be text or a sympy expression, got {expression!r}")
    if result.has(sp.zoo, sp.nan, sp.oo, sp.I) or result.is_nonpositive:
        raise ValueError(f"expression must be positive and finite, got {expression}")
    return result


def _named(name: str) -> sp.Expr:
    if name not in _NAMES:
        raise ValueError(f"expression has the unknown name {name!r}; {_KNOWN}")
    return _NAMES[name]


def _build(node: ast.expr) -> sp.Expr:
    match node:
        case ast.Constant(int() | float() as number):
            return sp.Rational(exact("each number in expression", number))
        case ast.Name(name):
            return _named(name)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_build(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            second = _build(right)
            if not (isinstance(sign, ast.Pow) and second.is_Number and abs(second) > _LARGEST_POWER):
                return _OPERATORS[type(sign)](_build(left), second)
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_build, arguments))
    raise ValueError(f"cannot read {ast.unparse(node)!r} in expression; {_KNOWN}, and * for each product")


def input_name(parameter: Any) -> str:
    """The argument name for a parameter given by that name or by its symbol: "H" is "horizon"."""
    if str(parameter) not in _SYMBOLS:
        raise ValueError(f"parameter must be one of {', '.join(INPUTS)}, got {parameter!r}")
    return next(name for name, symbol in INPUTS.items() if symbol == _SYMBOLS[str(parameter)])


def gather(mdp: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """A model's sizes, with the given inputs taking precedence."""
    if mdp is None:
        return dict(given)
    if not hasattr(mdp, "max_successors"):
        raise TypeError(f"mdp must be an EpisodicMDP or a DiscountedMDP, got {mdp!r}")
    sizes = {name: getattr(mdp, name) for name in INPUTS if hasattr(mdp, name)}
    return {**sizes, "successors": max(2, mdp.max_successors), **given}  # the theorems need C >= 2


def grown(name: str, values: Any) -> Any:
    """The growing quantity of an input, such as 1/epsilon, at an array of its values."""
    return sp.lambdify(INPUTS[name], GROWING[INPUTS[name]], "numpy")(values)


@lru_cache(maxsize=1024)
def power(expression: sp.Expr, symbol: sp.Symbol) -> Fraction:
    """The power of a symbol's growing quantity as that tends to infinity. Logarithms count for nothing."""
    x = sp.Dummy("x", positive=True)
    (inverse,) = sp.solve(GROWING[symbol].subs(symbol, x) - (large := sp.Dummy("large", positive=True)), x)
    smooth = expression.rewrite(sp.log).replace(sp.ceiling, lambda y: y + 1).replace(sp.floor, lambda y: y)
    degree = _degree(smooth.xreplace({symbol: inverse}), large)
    if not degree.is_Rational:
        raise ValueError(f"{expression} does not grow as a fixed power of {GROWING[symbol]}")
    return Fraction(degree.p, degree.q)


def _degree(term: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The limit of ln|term| / ln x. Taking products apart first is much quicker than one limit."""
    if not term.has(x) or term == x:
        return sp.Integer(term == x)
    if term.is_Mul:
        return sp.Add(*(_degree(factor, x) for factor in term.args))
    if term.is_Pow and not term.exp.has(x):
        return term.exp * _degree(term.base, x)
    if isinstance(term, sp.Max | sp.Min):
        return term.func(*(_degree(option, x) for option in term.args))
    if isinstance(term, sp.log) and _degree(term.args[0], x).is_nonzero:
        return sp.S.Zero
    if term.is_Add:
        degrees = [_degree(part, x) for part in term.args]
        leading = [part for part, d in zip(term.args, degrees, strict=True) if d == sp.Max(*degrees)]
        if len({part.could_extract_minus_sign() for part in leading}) == 1:  # so they cannot cancel
            return sp.Max(*degrees)
    try:
        return sp.limit(sp.log(term) / sp.log(x), x, sp.oo)
    except (NotImplementedError, sp.PoleError):
        return sp.nan


def varied(inputs: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """The inputs, with one of them set to this value."""
    return {**inputs, name: value}


def check_values(name: str, values: Any, inputs: Mapping[str, Any]) -> None:
    """Each value is one that the named input can take, and the other inputs are sound."""
    for value in set(values):
        table.values(**varied(inputs, name, value))


def spaced(name: str, low: float, high: float, n_points: int) -> list[float]:
    """Values of an input from ``low`` to ``high``, whose growing quantity is even on a log scale."""
    if name == "gamma":
        inner = 1 - np.geomspace(1 - low, 1 - high, n_points)[1:-1]
    else:
        inner = np.geomspace(low, high, n_points)[1:-1]
    values = [low, *np.clip(inner, low, high).tolist(), high]
    return sorted({round(value) if INPUTS[name].is_integer else value for value in values})


def sign_changes(sign: Callable[[float], int], name: str, low: Any, high: Any, n_points: int) -> list[float]:
    """Where a function of one input goes from -1 to 1 or back, by a scan and then bisection."""
    check_values(name, [low, high], {})
    start, end = float(exact("low", low)), float(exact("high", high))
    if start >= end:
        raise ValueError(f"low must be less than high, got {low} and {high}")
    signed = [(value, s) for value in spaced(name, start, end, n_points) if (s := sign(value))]
    changes = []
    for (left, before), (right, after) in pairwise(signed):
        if before != after:
            while len(points := spaced(name, left, right, 3)) == 3 and not _close(name, left, right):
                left, right = (left, points[1]) if sign(points[1]) == after else (points[1], right)
            changes.append(right)
    return changes


def _close(name: str, left: float, right: float) -> bool:
    return not INPUTS[name].is_integer and right - left < 1e-10 * (1 - left if name == "gamma" else left)
