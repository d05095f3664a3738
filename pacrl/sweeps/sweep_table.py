"""What a sweep returns: a table with a row for each run, and what can be read from it."""

import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from pacrl._validate import choice, within
from pacrl.agents.protocol import TELLABLE
from pacrl.experiment.result import History
from pacrl.sweeps._rows import COUNTED_AT, TERMS, Row, Rows, as_array
from pacrl.sweeps._verdict import judge
from pacrl.sweeps.curves import (
    SETTLED,
    Group,
    axis_of,
    check_quantity,
    counted_at,
    curves_of,
    epsilons_differ,
    finished,
    grouped,
    heading,
    is_by_threshold,
    metrics_of,
)
from pacrl.theory.bound_type import Bound, Finding
from pacrl.theory.rates import Inputs
from pacrl.theory.slopes import fit_slope

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OUTCOME = ("mistakes", "interval", "regret", "time", "last_mistake", "stopped_early")
_COVERAGE = ("covered", "tuned", "coverage")
_COLUMNS = ("seed", *_OUTCOME, "measure", "unit", *_COVERAGE, "error", "traceback", "history", "inputs")
#: The names that a sweep with thresholds needs.
OF_THRESHOLDS = ("mistakes_at", "unsettled_at", "threshold")
_NOT_BY_THRESHOLD = ("interval", "regret", "last_mistake", "history", *OF_THRESHOLDS)
_SUMMARY = ("runs", "failed", "mean", "sd", "min", "median", "max")
_SLOPES = ("against", "slope", "low", "high", "zeros", "unsettled")
RESERVED = frozenset({"agent", "model", *_COLUMNS, *_SUMMARY, *_SLOPES})
_MOST_SHOWN = 24


class _FindingOptions(Inputs, total=False):
    confidence: float
    slack: float
    worst_case: bool


class _PlotOptions(Inputs, total=False):
    quantity: str | None
    confidence: float | None
    bounds: Bound | Sequence[Bound]
    xscale: Literal["linear", "log"] | None
    yscale: Literal["linear", "log"] | None


class Sweep(Rows):
    """The runs of a sweep, in the order agent, model, parameters, seed.

    The columns are ``agent``, ``model``, one for each parameter, ``seed``, and then:

    - ``mistakes``, ``interval``, ``regret``, ``time``, ``last_mistake``, ``stopped_early``, ``measure``,
      ``unit``, ``covered``, ``tuned``, ``coverage`` and ``history``, as in a :class:`pacrl.Result`;
    - ``told``, which is "rewards, successors", "rewards", "successors" or "sizes only", and ``paid``, which
      is the sweep's ``rewards``;
    - with ``thresholds``: ``mistakes_at``, a dict from each threshold to its count, and ``unsettled_at``,
      the thresholds at which the run made a mistake in its last tenth (None if it had a ``stop_when``);
    - ``error`` and ``traceback``, which are None unless the run failed;
    - ``inputs``: the model's sizes, the epsilon of the measure, the agent's delta and the run's length.
      Each of these, such as ``n_states``, can also be used as a column;
    - one for each of the sweep's ``metrics``.
    """

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the swept parameters."""
        return self._labels[2:]

    @property
    def failures(self) -> "Sweep":
        """The rows of the runs that failed or did not finish. Summaries, slopes and plots leave them out."""
        return self._with(row for row in self if row["error"] is not None)

    def by_threshold(self) -> "Sweep":
        """The table with ``threshold`` as a last parameter, and the ``mistakes`` counted at that threshold.

        It has summaries, slopes and plots of mistakes, but no regret, histories or metrics. The agents'
        settings are as they were, and so is ``covered``, which speaks of each agent's own epsilon.

        >>> import pacrl
        >>> agent, river = pacrl.UCFH(0.1, 0.1, m=1e4), pacrl.gallery.river_swim(3, horizon=5)
        >>> runs = pacrl.sweep(agent, river, episodes=100, seeds=2, thresholds=[0.01, 0.3])
        >>> runs.by_threshold().summary()["threshold"].tolist()
        [0.01, 0.3]
        """
        if is_by_threshold(self):
            return self
        if "mistakes_at" not in self._figures:
            raise ValueError(
                "these runs had no thresholds; sweep with thresholds=[0.01, 0.1, 1], for example"
            )
        rows = (
            {**row, "threshold": threshold, "mistakes": count}
            | {"unsettled": None if row["unsettled_at"] is None else threshold in row["unsettled_at"]}
            | {"inputs": row["inputs"] | {"epsilon": threshold}}
            for row in self
            for threshold, count in row["mistakes_at"].items()
        )
        kept = [name for name in self._figures if name not in (*_NOT_BY_THRESHOLD, *metrics_of(self))]
        kept.insert(kept.index("mistakes") + 1, "unsettled")
        return Sweep._of(rows, (*self._labels, "threshold"), kept)

    def summary(self, quantity: str = "mistakes") -> Rows:
        """A row for each agent, model and parameters, with "mistakes", "regret" or a metric over seeds.

        The columns are runs, failed (only if any did), mean, sd, min, median, max, tuned, covered, told
        and paid. Mistakes that were counted at different epsilons are printed and exported with those.
        """
        check_quantity(self, quantity)
        rows, groups = [], grouped(self, self._labels)
        for labels, group in groups:
            done = finished(group)
            row = labels | {"runs": len(done), "failed": len(group) - len(done)} | terms_of(group)
            if done:
                y = done[quantity].astype(float)
                row |= {"mean": float(y.mean()), "sd": float(y.std(ddof=1)) if len(y) > 1 else None}
                exact = done._values(quantity)
                row |= {"min": min(exact), "median": statistics.median(exact), "max": max(exact)}
                row |= {"tuned": any(done["tuned"]), "covered": all(done["covered"])}
            rows.append(row)
        columns = [name for name in _SUMMARY if name != "failed" or self.failures]
        summary = Rows._of(rows, self._labels, [*columns, "tuned", "covered", *terms_of(self)])
        return self._described(summary, quantity, groups)

    def slopes(self, parameter: str, quantity: str = "mistakes", *, confidence: float = 0.95) -> Rows:
        """The least-squares slope of log ``quantity`` against log ``parameter``, for each curve of the plot.

        As for bounds, the slope is against 1/epsilon, 1/delta and 1/(1 - gamma), which grow as the problem
        gets harder; "threshold", if the sweep had thresholds, gives it against 1/threshold.

        Each seed gives a slope, and ``low`` and ``high`` are Student's interval for their mean
        (the jackknife over seeds, if some runs are missing). It shows the variation between seeds, and not
        whether the curve is straight. With one seed it comes from the residuals of the fit instead.

        ``zeros`` counts runs left out for having no logarithm; with fewer than three values left the slope
        is None. ``unsettled`` counts runs that made a mistake in their last tenth: those measure the length
        of the run, and not what the agent needs.
        """
        level = float(within("confidence", confidence, "(0, 1)"))
        table = along(self, parameter)
        check_quantity(table, quantity)
        curves, rows = curves_of(table, parameter), []
        if (distinct := len(set(finished(table)._values(parameter)))) < 3:
            raise ValueError(f"a slope needs 3 or more values of {parameter}, got {distinct}")
        for labels, curve in curves:
            (x, against), y = axis_of(curve, parameter), curve[quantity].astype(float)
            if x.dtype == object or not (np.isfinite(x) & (x > 0)).all():
                raise ValueError(f"a slope needs {parameter} to be positive numbers, got {curve[parameter]}")
            if parameter == "threshold" and is_by_threshold(table):
                x, against = 1 / x, "1/threshold"
            fit: Sequence[float | None] = [None] * 3
            if len(set(x[y > 0])) >= 3:
                fit = fit_slope(x, y, level, curve["seed"])
            values = dict(zip(_SLOPES, [against, *fit, int((y <= 0).sum()), _unsettled(curve)], strict=True))
            rows.append(
                labels | values | {"runs": len(curve), "tuned": any(curve["tuned"])} | terms_of(curve)
            )
        columns = [*_SLOPES[:4], "runs", *_SLOPES[4:], "tuned", *terms_of(self)]
        return table._described(Rows._of(rows, tuple(curves[0][0]), columns), quantity, curves)

    def contradicts(self, bound: Bound, parameter: str, **options: Unpack[_FindingOptions]) -> Finding:
        """Whether these runs, which must make one curve against ``parameter``, contradict a bound.

        The bound's other inputs come from the runs. ``options`` override them, or set ``confidence``,
        ``slack`` or ``worst_case``; see :meth:`pacrl.Bound.contradicted_by`. Under "definition-1", an
        explicit bound is compared with the end of each run's interval that is kinder to it.

        The finding is ``inconclusive`` if the runs cannot tell: they may be too short, or some may have
        failed, or the bound may be a theorem of the catalogue that does not cover them.
        """
        if is_by_threshold(self):
            raise ValueError(
                "counts at thresholds have no histories, by which to tell whether a run was cut off; "
                "sweep with epsilon= to test a bound"
            )
        return judge(self, bound, parameter, options)

    def plot(
        self, parameter: str | None = None, ax: "Axes | None" = None, **options: Unpack[_PlotOptions]
    ) -> "Axes":
        """Draw the median over seeds, in a band from the least seed to the greatest. Returns the axes.

        The legend says which curves have tuned constants or no theorem, and which lack failed runs. Where
        curves differ in it, it also says what each was told and paid, and at which epsilon it counted. It
        goes under the axes, unless they are yours and their figure lacks a layout such as ``"constrained"``.

        Parameters
        ----------
        parameter
            What goes on the horizontal axis: a swept parameter, "agent", "model", or a size such as
            "n_states". Epsilon, delta and gamma are drawn as 1/epsilon, 1/delta and 1/(1 - gamma). With
            None, the runs' histories are drawn against time, each curve as far as its shortest run.
            "threshold" draws the uniform-PAC curve of a sweep that had ``thresholds``.
        ax
            The axes to draw on. The default is a new figure, which is saved without Type 3 fonts.
        options
            ``quantity`` is "mistakes", "regret" or a metric; the default is mistakes, unless none were
            counted or the bounds are on regret. ``confidence``, such as 0.95, draws the mean instead, in
            Student's interval at each point. ``bounds`` is one bound or several, to draw against
            ``parameter``. ``xscale`` and ``yscale`` are "linear" or "log". Any other option is an input of
            the bounds that is not to come from the runs.
        """
        from pacrl.display.sweeps import plot_sweep

        return plot_sweep(self, parameter, ax, **options)

    def plot_panels(self, parameter: str | None = None, **options: Unpack[_PlotOptions]) -> "Figure":
        """Draw :meth:`plot` in a panel for each model, over one legend. Returns the new figure.

        A curve has the same style in every panel. Each panel has its own scales.
        """
        from pacrl.display.panels import plot_panels

        return plot_panels(self, parameter, None, **options)

    @property
    def _figures(self) -> tuple[str, ...]:
        return self.columns[len(self._labels) :]

    def _described(self, rows: Rows, quantity: str, groups: Sequence[Group["Sweep"]]) -> Rows:
        """A table with a row for each group of these runs, which knows what its figures are of."""
        shown = groups if quantity == "mistakes" and epsilons_differ(self) else []
        epsilons = {tuple(labels.values()): counted_at(group) for labels, group in shown}
        return replace(rows, _quantity=quantity, _epsilons=epsilons)

    def _counted_at(self) -> list[str]:
        return [counted_at(self._with([row])) for row in self] if epsilons_differ(self) else []

    def _exported(self) -> list[tuple[str, list[Any]]]:
        inputs = (key for row in self for key in row["inputs"])
        columns = []
        for name in dict.fromkeys([*self.columns, *inputs]):
            if name == "interval":
                ends = [row[name] or (None, None) for row in self]
                columns += [
                    ("interval_low", [low for low, _ in ends]),
                    ("interval_high", [h for _, h in ends]),
                ]
            elif name == "mistakes_at" and name in self._figures:
                thresholds = self[0][name] if self else ()
                columns += [(f"{name}_{each}", [row[name][each] for row in self]) for each in thresholds]
            elif name in self._labels or name not in ("traceback", "history", "inputs", "unsettled_at"):
                columns.append((name, self._values(name)))
        if "epsilon" in self._labels and (epsilons := self._counted_at()):  # the parameter hides the input
            columns.append((COUNTED_AT, list(epsilons)))
        return columns

    def _values(self, name: str) -> list[Any]:
        inputs = list(dict.fromkeys(key for row in self for key in row["inputs"]))
        if choice("column", name, dict.fromkeys([*self.columns, *inputs])) in self.columns:
            return super()._values(name)
        return [row["inputs"].get(name) for row in self]

    def _shown(self) -> list[str]:
        optional = ["mistakes", "interval", "regret", *metrics_of(self), "tuned", "covered"]
        optional += [*terms_of(self), "error"]
        present = [name for name in optional if any(row.get(name) is not None for row in self)]
        return [*self._labels, "seed", *present]

    def _show(self, form: str, most: int | None = _MOST_SHOWN) -> str:
        return f"{heading(self)}\n\n{super()._show(form, most)}"


def _unsettled(curve: Sweep) -> int | None:
    """How many runs made a mistake in their last tenth, or None if there is no telling."""
    if is_by_threshold(curve):
        late = curve._values("unsettled")
        return None if None in late else sum(late)
    if curve[0]["measure"] == "average-reward":
        return None
    return sum((row["last_mistake"] or 0) > SETTLED * row["time"] for row in curve)


def make_table(index: list[dict[str, Any]], outcomes: Mapping[str, Row]) -> Sweep:
    """Join the description of each row to the outcome of its run."""
    # The first release stored no metrics or thresholds. It told every agent all, and paid the means.
    rows, metrics, thresholds = [], index[0].get("metrics", []), index[0].get("thresholds", [])
    for description in index:
        row = {"paid": "mean", **description, "inputs": dict(description["inputs"])}
        row["told"] = ", ".join(description.get("told", TELLABLE)) or "sizes only"
        outcome = dict(outcomes.get(description["key"], {"error": "not finished"}))
        measured = outcome.pop("metrics", {})
        counts = outcome.pop("counts", [None] * len(thresholds))
        row |= outcome | {"mistakes_at": dict(zip(thresholds, counts, strict=True))}
        if "error" not in row:
            row["history"] = History(**{name: as_array(values) for name, values in row["history"].items()})
            row["interval"] = row["interval"] and tuple(row["interval"])
            if "tuned" not in row:  # stored by the first release, which read it from the reason
                row["tuned"] = bool(re.search(r"\btuned\b", row["coverage"]))
        rows.append(row | description["parameters"] | {name: measured.get(name) for name in metrics})
    labels = ("agent", "model", *index[0]["parameters"])
    later = [name for name in (*TERMS, *OF_THRESHOLDS[:2] * bool(thresholds)) if name not in labels]
    place = _COLUMNS.index("error")
    return Sweep._of(rows, labels, [*_COLUMNS[:place], *later, *_COLUMNS[place:], *metrics])


def along(table: Sweep, parameter: str | None) -> Sweep:
    """The table that has ``parameter`` as a column: for "threshold", that of `by_threshold`."""
    return table.by_threshold() if parameter == "threshold" and parameter not in table.columns else table


def terms_of(table: Sweep) -> dict[str, str]:
    """What these runs were told and paid, naming each kind if they differ."""
    return {name: " or ".join(dict.fromkeys(table._values(name))) for name in TERMS if name in table._figures}
