"""Bounds drawn beside measured counts."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter
from numpy.typing import ArrayLike

from pacrl.display._figure import as_typed, legend_below, new_figure
from pacrl.theory import findings, rates
from pacrl.theory.bound_type import Bound, check_data, varying_input

_CURVE_POINTS = 24


def plot_bounds(
    bounds: Bound | Sequence[Bound],
    x: ArrayLike,
    y: ArrayLike | None,
    parameter: str,
    mdp: rates.Model | None = None,
    *,
    unit: str | None = None,
    ax: Axes | None = None,
    label: str | None = "measured",
    as_given: bool = False,
    **inputs: Unpack[rates.Inputs],
) -> Axes:
    """Draw bounds and measured counts on logarithmic axes.

    An explicit bound is a curve. A rate has no height, so it is a slope triangle below the data.

    Parameters
    ----------
    x, y
        The values of ``parameter``, shape (n,), and the counts, shape (n,) or (n, seeds). ``y`` may be None.
    parameter
        The input that varies, such as "epsilon" or "horizon".
    mdp, inputs
        The other inputs of the explicit bounds, as for :meth:`pacrl.Bound.evaluate`.
    unit
        The unit of ``y``. With ``mdp`` it defaults to episodes, or to steps if that is discounted.
    ax
        The axes to draw on. The default is a new figure. The legend goes under them, if their figure has
        a layout such as ``"constrained"``.
    label
        The legend's entry for the counts, as matplotlib reads a label. None does not draw them, for axes
        that already show them.
    as_given
        Put ``x`` itself on the axis. The default is its growing quantity, such as 1/epsilon or 1/(1 - gamma).
    """
    chosen = [bounds] if isinstance(bounds, Bound) else list(bounds)
    if not chosen or not all(isinstance(bound, Bound) for bound in chosen):
        raise TypeError(f"bounds must be a Bound or a list of them, got {bounds!r}")
    name = varying_input(chosen, parameter)
    xs, ys = findings.measurements(x, np.zeros(np.size(x)) if y is None else y)
    rates.check_values(name, xs, inputs)
    for bound in chosen:
        check_data(bound, mdp, unit or (bound.unit if y is None else None))
    if xs.min() == xs.max():
        raise ValueError(f"x must have at least 2 different values, got only {xs[0]:g}")

    def position(values: Any) -> np.ndarray:
        return np.asarray(values) if as_given else rates.grown(name, np.asarray(values))

    # Evaluate first, so that bad inputs leave no half-drawn figure.
    grid = np.array(rates.spaced(name, xs.min(), xs.max(), _CURVE_POINTS), dtype=float)
    curves = [
        (bound, np.array([float(bound.evaluate(mdp, **rates.varied(inputs, name, value))) for value in grid]))
        for bound in chosen
        if bound.explicit
    ]
    slopes = [(bound, bound.exponent(name)) for bound in chosen if not bound.explicit]

    if ax is None:
        ax = new_figure().subplots()
        ax.set_xscale("log")
        if 1 <= position(grid).min() <= position(grid).max() < 1000:  # 20 reads better than 2 x 10^1
            ax.xaxis.set_major_formatter(LogFormatter())
            ax.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1.5, 0.5)))
    if ax.get_xscale() != "log":  # setting it again would discard the axis's own ticks
        ax.set_xscale("log")
    ax.set_yscale("log")
    shown = ys > 0
    if y is not None and label is not None:
        note = "" if shown.all() else f" ({np.sum(~shown)} zeros not shown)"
        ax.plot(position(xs[shown]), ys[shown], "o", alpha=0.7, label=label + note)
    for bound, values in curves:
        kind = f"{bound.side} bound" + ("" if bound.quantity == "mistakes" else f" on {bound.quantity}")
        ax.plot(
            position(grid), np.where(values > 0, values, np.nan), label=as_typed(f"{bound.name} ({kind})")
        )

    heights = np.concatenate([ys, *(values for _, values in curves)])
    heights = heights[heights > 0]
    span = grid[len(grid) // 3 : len(grid) - len(grid) // 3] if len(grid) > 3 else grid
    size = rates.grown(name, span)
    for bound, power in slopes:
        rise = (heights.min() / 2 if heights.size else 1) * (size / size.min()) ** power
        _draw_triangle(ax, position(span), rise, as_typed(f"{bound.name}: slope {power:g} only, no height"))
    if not heights.size:
        ax.tick_params(axis="y", which="both", left=False, labelleft=False)

    symbol = rates.INPUTS[name]
    axis = symbol if as_given else rates.GROWING[symbol]
    ax.set_xlabel(ax.get_xlabel() or f"${_inline_tex(axis)}$")
    ax.set_ylabel(ax.get_ylabel() or f"{chosen[0].quantity} ({chosen[0].unit})")
    legend_below(ax)
    return ax


def _inline_tex(quantity: sp.Expr) -> str:
    """A symbol or a reciprocal, with a slash: a stacked fraction is too small for an axis."""
    if quantity.is_Symbol:
        return sp.latex(quantity)
    return f"1/({sp.latex(quantity.base)})" if quantity.base.is_Add else f"1/{sp.latex(quantity.base)}"


def _draw_triangle(ax: Axes, x: np.ndarray, y: np.ndarray, label: str) -> None:
    """A slope over part of the range, closed by a level and an upright side so that it reads as no curve."""
    (slope,) = ax.plot(x, y, "--", label=label)
    low, high = np.argmin(y), len(y) - 1 - np.argmax(y[::-1])
    ax.plot([x[low], x[high], x[high]], [y[low], y[low], y[high]], color=slope.get_color(), linewidth=0.6)
