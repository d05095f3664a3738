"""Plots of sweeps. A line is the median over seeds in their range, or the mean in a confidence interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from pacrl._rendering import label_text
from pacrl._validate import choice, within
from pacrl.display._figure import (
    as_typed,
    count_axis,
    legend_below,
    line_style,
    make_room,
    new_figure,
    next_place,
    spaced_markers,
)
from pacrl.display.bounds import plot_bounds
from pacrl.display.runs import MOST_MARKERS, count_name, threshold_axes
from pacrl.sweeps.curves import (
    Group,
    axis_of,
    check_quantity,
    counted_at,
    counts_mistakes,
    curves_of,
    epsilons_differ,
    failures_of,
    finished,
    is_by_threshold,
    metrics_of,
    number_of_runs,
    read_for_bound,
    values_of,
)
from pacrl.sweeps.sweep_table import Sweep, along, terms_of
from pacrl.theory.bound_type import Bound
from pacrl.theory.rates import INPUTS

Style = dict[str, Any]
_AXES = {
    "1/epsilon": r"$1/\epsilon$",
    "1/delta": r"$1/\delta$",
    "1/(1 - gamma)": r"$1/(1 - \gamma)$",
    "S": "states $S$",
    "A": "actions $A$",
    "H": "horizon $H$",
    "T": "steps",
}
_MOST_TICKS = 8


def plot_sweep(table: Sweep, parameter: str | None = None, ax: Axes | None = None, **options: Any) -> Axes:
    """The work of :meth:`pacrl.Sweep.plot`, which explains the arguments."""
    drawing = read_options(table, parameter, **options)
    figure = None
    if ax is None:
        ax = (figure := new_figure()).subplots()
    everyone = [labels for labels, _ in drawing.curves]
    styles = {}
    for place, (labels, curve) in enumerate(drawing.curves, start=next_place(ax)):
        failed = number_of_runs(failures_of(table, labels))
        notes = notes_on(curve, failed) + drawing.differences(curve, drawing.done)
        name = with_notes(curve_name(labels, everyone) or drawing.middle, notes)
        styles[place] = line_style(place) | {"label": name}
    drawing.draw(ax, styles)
    plain = drawing.confidence is None and not is_by_threshold(drawing.done)  # such a legend has no title
    legend = legend_below(ax, None if plain else drawing.legend_title)
    if figure is not None:
        make_room(figure, legend)
    return ax


def read_options(
    table: Sweep,
    parameter: str | None,
    /,
    *,
    quantity: str | None = None,
    confidence: float | None = None,
    bounds: Bound | Sequence[Bound] = (),
    xscale: str | None = None,
    yscale: str | None = None,
    **inputs: Any,
) -> "Drawing":
    """What to draw. Bad options are refused here, before there is a figure."""
    table = along(table, parameter)
    chosen = [bounds] if isinstance(bounds, Bound) else list(bounds)
    if inputs and not chosen:
        raise TypeError(f"{next(iter(inputs))} is no option of a plot; inputs by name need bounds=")
    if chosen and parameter is None:
        raise TypeError("bounds are drawn against a parameter; name one, as in plot('epsilon', bounds=...)")
    if is_by_threshold(table) and parameter is None:
        raise ValueError("counts at thresholds have no history; draw them with plot('threshold')")
    if is_by_threshold(table) and parameter == "threshold" and chosen:
        raise ValueError("bounds are drawn against 1/epsilon; use by_threshold().plot('epsilon', bounds=...)")
    level = None if confidence is None else float(within("confidence", confidence, "(0, 1)"))
    fixed: dict[str, Any] = {}
    for bound in chosen:
        parameter, bounded, unit, needed = read_for_bound(table, bound, str(parameter), inputs)
        if bounded != (quantity := quantity or bounded):
            raise ValueError(f"{bound.name} bounds {bounded}, but the plot shows {quantity}")
        fixed |= needed | {"unit": unit}
    quantity = quantity or ("mistakes" if counts_mistakes(table) else "regret")
    check_quantity(table, quantity)
    if parameter is None and quantity in metrics_of(table):
        raise ValueError(
            f"the metric {quantity!r} has one value for each run, and no history; "
            f"draw it against something, as in plot('agent', quantity={quantity!r})"
        )
    curves, done = curves_of(table, parameter), finished(table)
    if chosen and any(
        row["inputs"][parameter] != row.get(str(parameter), row["inputs"][parameter]) for row in done
    ):
        raise ValueError(f"the parameter {parameter} is not the runs' own {parameter}; give it another name")
    for name, scale in ("xscale", xscale), ("yscale", yscale):
        if scale is not None:
            choice(name, scale, ("linear", "log"))
    if xscale and parameter is not None:
        x, _ = axis_of(done, parameter)
        if x.dtype == object or not np.isfinite(x).all() or (xscale == "log" and (x <= 0).any()):
            raise ValueError(
                f"xscale={xscale!r} cannot show these values of {parameter}: {np.unique(x.astype(str))}"
            )
    if yscale == "log" and quantity in metrics_of(done) and (least := done[quantity].min()) <= 0:
        raise ValueError(f"yscale='log' needs positive values of {quantity}, got {least}")
    return Drawing(done, curves, parameter, quantity, level, chosen, fixed, xscale, yscale)


@dataclass(frozen=True)
class Drawing:
    """What goes on one pair of axes."""

    done: Sweep
    curves: list[Group[Sweep]]
    parameter: str | None
    quantity: str
    confidence: float | None
    bounds: list[Bound]
    bound_inputs: dict[str, Any]
    xscale: str | None
    yscale: str | None

    @property
    def middle(self) -> str:
        return "median" if self.confidence is None else "mean"

    @property
    def legend_title(self) -> str | None:
        if self.confidence is None:
            return "median and range over seeds" if len(set(self.done["seed"])) > 1 else None
        return f"mean, with {100 * self.confidence:g}% confidence interval"

    def differences(self, curve: Sweep, everyone: Sweep) -> list[str]:
        """What a curve's runs were told, paid and counted at, where the figure's runs differ in that."""
        notes = [f"{name} {value}" for name, value in terms_of(curve).items() if len(set(everyone[name])) > 1]
        on_the_axis = self.parameter == "epsilon" and "epsilon" not in everyone.parameters
        by_threshold = is_by_threshold(self.done)
        if self.quantity == "mistakes" and not (on_the_axis or by_threshold) and epsilons_differ(everyone):
            notes.append(f"counted at {counted_at(curve)}")
        return notes

    def draw(self, ax: Axes, styles: dict[int, Style]) -> list[Line2D]:
        """Draw each curve in its style, which is listed under its place in the legend. Returns the lines."""
        lines = self._draw_on_usual_scales(ax, styles)
        if self.xscale and self.xscale != ax.get_xscale():
            ax.set_xscale(self.xscale)
            ax.autoscale(axis="x")
        if self.yscale and (self.yscale == "linear") != (ax.get_yscale() == "linear"):
            ax.set_yscale(self.yscale)
            ax.autoscale(axis="y")
        return lines

    def _draw_on_usual_scales(self, ax: Axes, styles: dict[int, Style]) -> list[Line2D]:
        done, parameter, quantity = self.done, self.parameter, self.quantity
        styled = list(zip((curve for _, curve in self.curves), styles.items(), strict=True))
        count = count_name(done[0]["measure"], done["unit"])
        if parameter == "threshold" and is_by_threshold(done):
            lines = [_draw_thresholds(ax, curve, self, place, style) for curve, (place, style) in styled]
            threshold_axes(ax, count)
            return lines
        if parameter is None:
            lines = [
                _draw_history(ax, curve, self, style | spaced_markers(place))
                for curve, (place, style) in styled
            ]
            ax.set(xscale="log", xlabel=" or ".join(dict.fromkeys(done["unit"])))
        else:
            lines = _draw_against(ax, parameter, self, list(styles.values()))
        label = as_typed(quantity) + " so far" * (parameter is None)
        on_average = quantity == "regret" and done[0]["measure"] == "average-reward"
        ax.set_ylabel(f"{label} ({count})" if quantity == "mistakes" or on_average else label)
        if self.bounds:
            x = [row["inputs"][parameter] for row in done]
            y = np.maximum(done[quantity].astype(float), 0)
            plot_bounds(self.bounds, x, y, str(parameter), ax=ax, label=None, **self.bound_inputs)
        if quantity in metrics_of(done):  # of any sign and size, so its axis stays linear
            return lines
        interval_reaches_zero = self.confidence is not None and ax.dataLim.ymin <= 0
        if parameter is not None and (done[quantity] > 0).all() and not interval_reaches_zero:
            ax.set_yscale("log")
        else:
            count_axis(ax, negative=on_average and ax.dataLim.ymin < 0, regret=quantity == "regret")
        return lines


def curve_name(labels: dict[str, Any], others: list[dict[str, Any]]) -> str:
    """The agent, and whatever else tells this curve from the others."""
    parts = [
        value if key in ("agent", "model") else f"{key}={label_text(value)}"
        for key, value in labels.items()
        if key == "agent" or any(other.get(key) != value for other in others)
    ]
    return ", ".join(parts)


def notes_on(curve: Sweep, failed: int) -> list[str]:
    """What a reader must know of a curve."""
    notes = []
    if (tuned := curve["tuned"]).any():
        notes.append("tuned" if tuned.all() else "tuned where hollow")
    if (uncovered := ~curve["covered"] & ~tuned).any():
        notes.append("no theorem" if uncovered.all() else "partly no theorem")
    return notes + [f"{failed} failed"] * bool(failed)


def with_notes(name: str, notes: list[str]) -> str:
    """An entry of a legend."""
    return as_typed(f"{name} ({'; '.join(notes)})" if notes else name)


def _band(values: np.ndarray, seeds: np.ndarray, confidence: float | None) -> np.ndarray:
    """The low end, the middle and the high end of some runs' values, which have a row for each run."""
    if confidence is None:
        return np.quantile(values, [0, 0.5, 1], axis=0)
    from scipy import stats  # slow to import

    # Runs that share a seed are not independent, so they count as one.
    samples = np.array([values[seeds == seed].mean(axis=0) for seed in set(seeds)])
    if len(samples) < 2:
        raise ValueError("a confidence interval needs 2 or more finished seeds at every point, got 1")
    mean = samples.mean(axis=0)
    margin = stats.t.ppf((1 + confidence) / 2, len(samples) - 1) * stats.sem(samples, axis=0)
    return np.array([mean - margin, mean, mean + margin])


def _draw_history(ax: Axes, curve: Sweep, drawing: Drawing, style: Style) -> Line2D:
    histories = curve["history"]
    times = np.array(sorted(set.intersection(*(set(history.time.tolist()) for history in histories))), int)
    totals = [getattr(each, drawing.quantity)[np.isin(each.time, times)] for each in histories]
    return _draw_band(
        ax, times, _band(np.array(totals, float), curve["seed"], drawing.confidence), drawing, style
    )


def _draw_thresholds(ax: Axes, curve: Sweep, drawing: Drawing, place: int, style: Style) -> Line2D:
    xs, band = _bands(curve["threshold"], curve, drawing)
    return _draw_band(
        ax, xs, band, drawing, style | (spaced_markers(place) if len(xs) > MOST_MARKERS else {})
    )


def _bands(x: np.ndarray, curve: Sweep, drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
    """The distinct places among the runs' ``x``, and the band's low end, middle and high end at each."""
    y, seeds, xs = curve[drawing.quantity].astype(float), curve["seed"], np.unique(x)
    return xs, np.array([_band(y[x == at], seeds[x == at], drawing.confidence) for at in xs]).T


def _draw_band(ax: Axes, x: np.ndarray, band: np.ndarray, drawing: Drawing, style: Style) -> Line2D:
    """The middle of a band, and its range: shaded along a line, and as bars at points that are not joined."""
    low, middle, high = band
    (line,) = ax.plot(x, middle, **style)
    if len(x) == 1 or not style["linestyle"]:
        ax.vlines(x, low, high, color=line.get_color(), alpha=0.4)
    else:
        opacity = min(0.2, 0.7 / len(drawing.curves))  # many bands, one over another, must not hide the lines
        ax.fill_between(x, low, high, color=line.get_color(), alpha=opacity, lw=0)
    return line


def _draw_against(ax: Axes, parameter: str, drawing: Drawing, styles: list[Style]) -> list[Line2D]:
    all_x, axis = axis_of(drawing.done, parameter)
    as_text = all_x.dtype == object or not np.isfinite(all_x).all()
    values = values_of(drawing.done, parameter)
    ticks = list(dict.fromkeys(values))
    places = dict(zip(ticks, range(len(ticks)), strict=True) if as_text else zip(values, all_x, strict=True))
    lines = []
    for place, (style, (_, curve)) in enumerate(zip(styles, drawing.curves, strict=True)):
        shift = 0.5 * ((place + 0.5) / len(styles) - 0.5) if as_text else 0  # side by side, not on top
        x = np.array([places[value] + shift for value in values_of(curve, parameter)])
        xs, band = _bands(x, curve, drawing)
        lines.append(_draw_band(ax, xs, band, drawing, style | {"linestyle": ""} if as_text else style))
        colour, middle, tuned = lines[-1].get_color(), band[1], np.isin(xs, x[curve["tuned"]])
        ax.scatter(x, curve[drawing.quantity].astype(float), s=6, color=colour, alpha=0.5, lw=0)
        if not tuned.all():
            ax.scatter(
                xs[tuned], middle[tuned], marker=style["marker"], c="white", edgecolors=colour, zorder=3
            )
    ax.set_xlabel(_AXES.get(axis, parameter) if parameter in INPUTS and not as_text else as_typed(parameter))
    if as_text:
        ax.set_xticks(range(len(ticks)), [as_typed(label_text(tick)) for tick in ticks])
        ax.set_xlim(-0.5, len(ticks) - 0.5)
    elif (all_x > 0).all():
        ax.set_xscale("log")
        if len(ticks) <= _MOST_TICKS:
            ax.set_xticks(
                np.unique(all_x),
                [f"{at:.3g}" if at < 100 else f"{at:,.0f}" for at in np.unique(all_x)],
            )
            ax.xaxis.set_minor_formatter(NullFormatter())
    return lines
