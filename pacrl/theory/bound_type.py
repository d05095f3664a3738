"""A bound on sample complexity as an object: one of the papers', or your own.

>>> guess = Bound("S*A*H^2/epsilon", "episodes", explicit=True)
>>> guess.evaluate(n_states=6, n_actions=2, horizon=10, epsilon=0.1)
12000
>>> guess.exponents()
{'S': 1, 'A': 1, 'H': 2, '1/epsilon': 1}
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from pacrl._rendering import literal, printable
from pacrl._validate import choice, within
from pacrl.theory import _printing, findings, rates
from pacrl.theory.findings import Finding
from pacrl.theory.rates import GROWING, INPUTS, H, gamma

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNITS = ("episodes", "steps", "reward")
_SETTINGS = ("episodic", "discounted")
_QUANTITIES = ("mistakes", "samples", "bad actions", "regret")
_SCAN = 33  # points at which `crossings` looks for a change of sign


class _PlotOptions(rates.Inputs, total=False):
    unit: str | None
    ax: "Axes | None"
    label: str | None
    as_given: bool


@dataclass(frozen=True, repr=False)
class Bound:
    """An upper or lower bound: either an explicit count, or a rate whose constants are hidden.

    Methods take a model, inputs by name, or both. The inputs are ``n_states``, ``n_actions``,
    ``successors``, ``horizon``, ``gamma``, ``epsilon``, ``delta``, ``q`` and ``steps``.

    Parameters
    ----------
    expression
        Text such as ``"S*A*H^2/epsilon^2 * ln(1/delta)"``, or sympy, in S, A, C, H, gamma, epsilon,
        delta, q (a least probability of reaching a state) and T (steps taken).
    unit
        "episodes" or "steps", or "reward" for regret.
    name, source, assumptions, memory
        Text for captions and tables. ``memory`` is the algorithm's storage, where the source gives it.
    setting
        "episodic" or "discounted". The default follows from the unit, H or gamma.
    side
        "upper" or "lower".
    quantity
        "mistakes", "samples" (experience until the policy is accurate), "bad actions" or "regret".
    explicit
        Whether every constant is written out. Only then does the bound have a value.
    quoted
        Whether we know it only as another paper quotes it.
    count
        For an explicit bound with no short formula, a function that takes by name the inputs in
        ``expression`` and returns the value. ``expression`` is then its rate.
    """

    expression: Any
    unit: str
    _: KW_ONLY
    name: str = "conjecture"
    setting: str = ""
    side: str = "upper"
    quantity: str = "mistakes"
    explicit: bool = False
    quoted: bool = False
    assumptions: Sequence[str] = ()
    source: str = ""
    memory: str = ""
    count: Callable[..., float] | None = None

    def __post_init__(self) -> None:
        expression = rates.read(self.expression)
        choice("unit", self.unit, _UNITS)
        choice("side", self.side, ("upper", "lower"))
        choice("quantity", self.quantity, _QUANTITIES)
        for flag in ("explicit", "quoted"):
            if not isinstance(getattr(self, flag), bool):
                raise TypeError(f"{flag} must be True or False, got {getattr(self, flag)!r}")
        if self.count is not None and not (self.explicit and callable(self.count)):
            raise ValueError(f"count must be a function, and needs explicit=True, got {self.count!r}")
        if (self.unit == "reward") != (self.quantity == "regret"):
            raise ValueError(
                f"regret, and only regret, has unit 'reward'; got {self.quantity} in {self.unit}"
            )
        settings = {choice("setting", self.setting, _SETTINGS)} if self.setting else set()
        settings |= {"episodic"} if self.unit == "episodes" or expression.has(H) else set()
        settings |= {"discounted"} if expression.has(gamma) else set()
        if len(settings) != 1:
            advice = "H and episodes do not go with gamma" if settings else "pass setting="
            raise ValueError(f"setting must be episodic or discounted for {self.expression}: {advice}")
        notes = (self.assumptions,) if isinstance(self.assumptions, str) else tuple(self.assumptions)
        vars(self).update(expression=expression, setting=settings.pop(), assumptions=notes)  # it is frozen

    def evaluate(self, mdp: rates.Model | None = None, **inputs: Unpack[rates.Inputs]) -> float:
        """The value of an explicit bound. Inputs given by name take precedence over the model's."""
        if not self.explicit:
            raise ValueError(
                f"{self.name} is a rate with hidden constants, so it has no value; "
                "use exponents() or compare(), or make a Bound with explicit=True"
            )
        check_data(self, mdp, self.unit)
        given = rates.gather(mdp, inputs)
        if self.count is None:
            return rates.table.evaluate(self.expression, **given)
        rates.table.exact(self.expression, **given)  # refuses bad, unknown and missing inputs
        return self.count(**{name: given[name] for name in INPUTS if self.expression.has(INPUTS[name])})

    def exponent(self, parameter: str) -> float:
        """The power of one input's growing quantity: S, H, 1/epsilon, 1/(1 - gamma) and so on.

        It is a limit with the other inputs fixed, and logarithms count for nothing.
        """
        power = rates.power(self.expression, INPUTS[self._input(parameter)])
        return int(power) if power.denominator == 1 else float(power)

    def exponents(self) -> dict[str, float]:
        """Every power that is not zero, by growing quantity."""
        present = {name: symbol for name, symbol in INPUTS.items() if self.expression.has(symbol)}
        powers = {str(GROWING[symbol]): self.exponent(name) for name, symbol in present.items()}
        return {name: power for name, power in powers.items() if power}

    def compare(self, other: "Bound") -> sp.Expr:
        """This bound divided by another, up to constants and logarithms. The rates agree if it is 1."""
        self._check_comparable(other)
        return sp.Mul(*(GROWING[symbol] ** self._lead(other, symbol) for symbol in GROWING))

    def rate_crossing(self, other: "Bound", parameter: str) -> sp.Expr:
        """The value of an input at which two rates are of the same order, in terms of the other inputs."""
        symbol = INPUTS[self._input(parameter)]
        ratio, lead = self.compare(other), self._lead(other, symbol)
        if lead == 0:
            raise ValueError(
                f"both rates have the same power of {GROWING[symbol]}, so they do not cross in it"
            )
        rest = sp.Mul(*(GROWING[s] ** (-self._lead(other, s) / lead) for s in ratio.free_symbols - {symbol}))
        return 1 - 1 / rest if symbol == gamma else rest if GROWING[symbol] == symbol else 1 / rest

    def crossings(
        self,
        other: "Bound",
        parameter: str,
        low: float,
        high: float,
        mdp: rates.Model | None = None,
        **inputs: Unpack[rates.Inputs],
    ) -> list[float]:
        """The values of an input, from ``low`` to ``high``, at which two explicit bounds change order.

        For a whole-number input, each is the first value with the new order. The search bisects between
        33 points that are evenly spaced on a log scale, so it can miss two crossings that lie close together.
        """
        self._check_comparable(other)
        name = self._input(parameter)

        def order(value: float) -> int:
            given = rates.varied(inputs, name, value)
            ours, theirs = self.evaluate(mdp, **given), other.evaluate(mdp, **given)
            return (ours > theirs) - (ours < theirs)

        return rates.sign_changes(order, name, low, high, _SCAN)

    def convert(self, *, unit: str | None = None, setting: str | None = None) -> "Bound":
        """The bound in another unit or setting, with the conversion added to its assumptions.

        An episode is H steps, and 1/(1 - gamma) plays the part of H. An upper bound on episodes bounds the
        steps in those episodes, so it stays explicit. Every other conversion gives a rate, for comparison
        only: mistaken steps may lie in different episodes, and a new setting is a different problem.
        """
        unit = choice("unit", self.unit if unit is None else unit, _UNITS)
        setting = choice("setting", self.setting if setting is None else setting, _SETTINGS)
        if unit != self.unit and "reward" in (unit, self.unit):
            raise ValueError(f"{self.name} is in {self.unit}, which cannot be converted to {unit}")
        if (unit, setting) == ("episodes", "discounted"):
            raise ValueError("the discounted setting has no episodes; convert both the unit and the setting")
        expression, notes = self.expression, list(self.assumptions)
        if unit != self.unit:
            expression *= H if unit == "steps" else 1 / H
            notes.append("converted: one episode counts as H steps")
        if setting != self.setting:
            old, new = (H, GROWING[gamma]) if setting == "discounted" else (gamma, 1 - 1 / H)
            expression = expression.subs(old, new)
            notes.append("converted: 1/(1 - gamma) stands for H, which is an analogy and not a theorem")
        if notes == list(self.assumptions):
            return self
        explicit = self.explicit and (self.side, unit, setting) == ("upper", "steps", self.setting)
        count = partial(_in_steps, self) if explicit and self.count else None
        changes: dict[str, Any] = {"unit": unit, "setting": setting, "explicit": explicit, "count": count}
        return replace(self, expression=expression, assumptions=notes, **changes)

    def substitute(self, **replacements: str | float | sp.Expr) -> "Bound":
        """The rate with symbols replaced: ``C="S"`` for dense models, ``S="S*H"`` for time in the state."""
        new = {INPUTS[rates.input_name(name)]: rates.read(value) for name, value in replacements.items()}
        notes = [*self.assumptions, *(f"{old} replaced by {_printing.text(new[old])}" for old in new)]
        expression = self.expression.xreplace(new)
        return replace(self, expression=expression, assumptions=notes, explicit=False, count=None)

    def contradicted_by(
        self,
        x: ArrayLike,
        y: ArrayLike,
        parameter: str,
        mdp: rates.Model | None = None,
        *,
        unit: str | None = None,
        confidence: float = 0.95,
        slack: float = 0.5,
        worst_case: bool = False,
        seeds: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
        cut_off: ArrayLike | None = None,
        **inputs: Unpack[rates.Inputs],
    ) -> Finding:
        """Whether measured counts contradict the bound.

        An explicit bound is contradicted when more runs break it than its failure probability ``delta``
        explains; without a ``delta``, one run is enough. A rate is contradicted when the whole interval of
        the fitted slope lies beyond its exponent, with and without a logarithmic factor in the fit. That is
        evidence and not proof: a rate is a limit. Runs that cannot tell give an ``inconclusive`` finding.

        Parameters
        ----------
        x, y
            The values of ``parameter``, shape (n,), and the counts, shape (n,) or (n, seeds).
        unit
            The unit of ``y``. With ``mdp`` it defaults to episodes, or to steps if that is discounted.
        slack
            How far hidden logarithms may move the slope over the measured range. With 0, there are none.
        worst_case
            Whether the runs are complete and on a lower bound's hard models. No others can contradict it.
        seeds
            Each run's seed, in the shape of ``y`` or of one of its rows. The slope's interval then allows
            for runs that share a seed; otherwise it takes them as independent.
        lengths, cut_off
            Each run's length, and whether it was still making mistakes when it ended: in the shape of ``y``
            or of ``x``, or one value for all. Without them, the counts are taken as final.
        """
        name, (xs, ys) = self._input(parameter), findings.measurements(x, y)
        level, upper = float(within("confidence", confidence, "(0, 1)")), self.side == "upper"
        check_data(self, mdp, unit)
        rates.check_values(name, xs, inputs)
        if self.quantity == "samples":
            raise ValueError(
                f"{self.name} bounds the samples that an algorithm needs, not a count in one run"
            )
        if not (upper or worst_case):
            reason = "a lower bound speaks only of its hard models; for those, pass worst_case=True"
            return Finding(False, reason, inconclusive=True)
        runs = findings.Runs(
            xs if self.explicit else rates.grown(name, xs),
            ys,
            findings.seed_of_each(y, seeds),
            findings.for_each_run("lengths", lengths, y, np.inf),
            findings.for_each_run("cut_off", cut_off, y, 0) > 0,
        )
        if not self.explicit:
            allowance, label = float(within("slack", slack, "[0, inf)")), str(GROWING[INPUTS[name]])
            return findings.judge_slope(runs, label, self.exponent(name), upper, allowance, level)
        values = {value: self.evaluate(mdp, **rates.varied(inputs, name, value)) for value in set(xs)}
        limits = np.array([float(values[value]) for value in xs])
        delta = xs if name == "delta" else float(within("delta", inputs.get("delta", 0), "[0, 1]"))
        return findings.judge_counts(runs, limits, np.broadcast_to(delta, xs.shape), upper, level)

    def plot(
        self,
        x: ArrayLike,
        y: ArrayLike | None,
        parameter: str,
        mdp: rates.Model | None = None,
        **options: Unpack[_PlotOptions],
    ) -> "Axes":
        """Draw the bound beside measured counts. See :func:`pacrl.display.bounds.plot_bounds`."""
        from pacrl.display.bounds import plot_bounds

        return plot_bounds([self], x, y, parameter, mdp, **options)

    def latex(self) -> str:
        """The expression in TeX. Unless it is the count itself, it is wrapped in an order symbol."""
        tex = _printing.latex(self.expression)
        order = r"\tilde O" if self.side == "upper" else r"\tilde\Omega"
        return tex if self.explicit and not self.count else rf"{order}\!\left({tex}\right)"

    def __repr__(self) -> str:
        formula = _printing.text(self.expression)
        if not self.explicit or self.count:
            formula = f"{'O' if self.side == 'upper' else 'Omega'}~({formula})"
        lines = [f"{self.name}: {self._preface()}{formula} {self.unit}", *self._details()]
        return "\n  ".join(map(printable, lines))

    def _repr_markdown_(self) -> str:
        items = "".join(f"\n- {literal(line)}" for line in self._details())
        return f"**{literal(self.name.strip())}**: {self._preface()}${self.latex()}$ {self.unit}\n{items}"

    def _details(self) -> list[str]:
        details = {"assumes": "; ".join(self.assumptions), "memory": self.memory, "source": self.source}
        constants = "explicit constants" if self.explicit else "hidden constants"
        kind = f"{self.side} bound on {self.quantity}, {self.setting}, {constants}{', quoted' * self.quoted}"
        return [kind, *(f"{label}: {text}" for label, text in details.items() if text)]

    def _preface(self) -> str:
        return "a count that grows as " if self.count else ""

    def _input(self, parameter: str) -> str:
        name = rates.input_name(parameter)
        if name == ("gamma" if self.setting == "episodic" else "horizon"):
            raise ValueError(f"{self.name} is {self.setting} and has no {name}; call convert() first")
        return name

    def _lead(self, other: "Bound", symbol: sp.Symbol) -> sp.Rational:
        return sp.Rational(rates.power(self.expression, symbol) - rates.power(other.expression, symbol))

    def _check_comparable(self, other: "Bound") -> None:
        if not isinstance(other, Bound):
            raise TypeError(f"other must be a Bound, got {other!r}")
        if (self.unit, self.setting) != (other.unit, other.setting):
            raise ValueError(
                f"{self.name} is in {self.unit} ({self.setting}) and {other.name} in {other.unit} "
                f"({other.setting}); convert the second with "
                f"convert(unit={self.unit!r}, setting={self.setting!r})"
            )


def check_data(bound: Bound, mdp: rates.Model | None, unit: str | None) -> None:
    """Refuse a model of the other setting, and measurements in another unit."""
    if mdp is not None:
        setting = "discounted" if "gamma" in rates.gather(mdp, {}) else "episodic"
        if setting != bound.setting:
            raise ValueError(f"{bound.name} is for {bound.setting} models, but mdp is {setting}")
        unit = unit or ("steps" if setting == "discounted" else "episodes")
    if unit is None:
        raise TypeError("say what the counts measure: pass unit='episodes' or unit='steps', or a model")
    if choice("unit", unit, _UNITS) != bound.unit:
        raise ValueError(
            f"{bound.name} is in {bound.unit} but the counts are in {unit}; call convert() first"
        )


def varying_input(bounds: Sequence[Bound], parameter: str) -> str:
    """The name of an input that may vary in all these bounds, which must be comparable."""
    for bound in bounds:
        bounds[0]._check_comparable(bound)
    return bounds[0]._input(parameter)


def _in_steps(bound: Bound, **inputs: Any) -> float:
    return rates.table.evaluate(H, **inputs) * bound.evaluate(**inputs)
