"""Plots of single runs."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

from pacrl._validate import choice
from pacrl.display._figure import (
    as_typed,
    count_axis,
    legend_below,
    line_style,
    new_figure,
    next_place,
    spaced_markers,
)
from pacrl.experiment.result import Result

MOST_MARKERS = 30
_FEW_DECADES = 30


def plot_history(result: Result, ax: Axes | None = None, *, quantity: str = "mistakes", **line: Any) -> Axes:
    """Draw a run's mistakes or regret so far against time, on logarithmic axes. Returns the axes.

    The legend names the agent and says if no theorem covers its settings. ``line`` goes to ``ax.plot``.
    """
    totals = getattr(result.history, choice("quantity", quantity, ("mistakes", "regret")))
    if quantity == "mistakes" and result.epsilon is None:
        raise ValueError(f"this run counted no mistakes (measure={result.measure!r}); plot quantity='regret'")
    ax = _draw(result, ax, result.history.time, totals, line, every_point=False)
    count_axis(ax, negative=ax.dataLim.ymin < 0, regret=quantity == "regret")
    ax.set_xlabel(result.unit)
    count = count_name(result.measure, [result.unit])
    ax.set_ylabel(f"mistakes so far ({count})" if quantity == "mistakes" else "regret so far")
    legend_below(ax)
    return ax


def plot_thresholds(result: Result, ax: Axes | None = None, **line: Any) -> Axes:
    """Draw a run's mistakes against the threshold, on logarithmic axes, as `plot_history` draws time."""
    if not result.thresholds:
        raise ValueError("this run had no thresholds; run it with thresholds=[0.01, 0.1, 1], for example")
    counts = [result.mistakes_at(threshold) for threshold in result.thresholds]
    ax = _draw(result, ax, result.thresholds, counts, line, every_point=len(counts) <= MOST_MARKERS)
    threshold_axes(ax, count_name(result.measure, [result.unit]))
    legend_below(ax)
    return ax


def count_name(measure: str, units: Iterable[str]) -> str:
    """Which mistakes an axis shows. Episodes are counted in only one way, so they name no measure."""
    return "episodes" if set(units) == {"episodes"} else measure


def threshold_axes(ax: Axes, count: str) -> None:
    """The scales and labels of a uniform-PAC figure, whether of runs or of a sweep."""
    ax.set(xscale="log", xlabel=r"threshold $\epsilon$", ylabel=f"mistakes ({count})")
    ax.xaxis.set_major_formatter("{x:g}")
    low, high = ax.dataLim.intervalx
    ax.xaxis.set_minor_formatter(NullFormatter())
    if high < _FEW_DECADES * low:  # powers of ten alone would be too few to read the axis by
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    count_axis(ax, negative=False)
    ax.set_ylim(bottom=-0.2, auto=None)  # a curve of zeros must not hide behind the axis


def _draw(
    result: Result, ax: Axes | None, x: ArrayLike, y: ArrayLike, line: dict[str, Any], every_point: bool
) -> Axes:
    if ax is None:
        ax = new_figure().subplots()
    label = type(result.agent).__name__ + ("" if result.covered else " (no theorem covers it)")
    place, line = next_place(ax), normalize_kwargs(line, Line2D)
    style = line_style(place) | ({} if "marker" in line or every_point else spaced_markers(place))
    style["label"] = as_typed(label)
    ax.plot(x, y, **style | line)
    ax.set_xscale("log")
    return ax
