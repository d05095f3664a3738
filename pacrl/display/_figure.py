"""Figures fit to print: outline fonts, curves that differ in grey, and a legend clear of the data."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.transforms import offset_copy

from pacrl._rendering import printable
from pacrl.display.style import TRUETYPE

# The two lengths have no common factor, so a pair comes round again only after 77 curves.
_MARKERS = "os^Dv*PX<>p"
_DASHES = ("-", "--", "-.", ":", (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 3)))
_HANDLE = 3  # in font sizes: long enough to show the dashes beside the marker
_MOST_COLUMNS = 4
_GUARD = "\N{ZERO WIDTH SPACE}"  # a legend leaves out any label that starts with an underscore


class PrintFigure(Figure):
    """A figure that is saved without Type 3 fonts, which publishers refuse."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # matplotlib has only a global setting for this, and reads it while saving.
        with matplotlib.rc_context(TRUETYPE):
            super().savefig(*arguments, **options)

    def __repr__(self) -> str:
        return super().__repr__().replace("PrintFigure", "Figure")  # how a stored notebook marks a figure


def new_figure() -> Figure:
    """An empty figure that ``plt.show()`` will show."""
    import matplotlib.pyplot as plt  # chooses a backend, which given axes do not need

    return plt.figure(FigureClass=PrintFigure, layout="constrained")


def as_typed(text: str) -> str:
    """A reader's own text for a legend, a title or an axis, in which dollar signs start no formula."""
    return _GUARD * text.startswith("_") + printable(text).replace("$", r"\$")


def unguard(legend: Legend) -> Legend:
    """Take `_GUARD` off the entries of a finished legend."""
    for entry in legend.get_texts():
        entry.set_text(entry.get_text().removeprefix(_GUARD))
    return legend


def line_style(place: int) -> dict[str, Any]:
    """The marker and dashes of a figure's curve number ``place``."""
    return {"marker": _MARKERS[place % len(_MARKERS)], "linestyle": _DASHES[place % len(_DASHES)]}


def next_place(ax: Axes) -> int:
    """How many styles earlier plots on these axes have taken."""
    return sum(line.get_marker() in tuple(_MARKERS) for line in ax.lines)


def spaced_markers(place: int) -> dict[str, Any]:
    """A few markers along a long curve, shifted so that those of equal curves do not hide each other."""
    return {"markevery": (0.02 * (place % 10), 0.2)}


def count_axis(ax: Axes, negative: bool, regret: bool = False) -> None:
    """A logarithmic vertical axis with room for zero, and below it if luck has made a regret negative."""
    # Regret spans few powers of ten, so the part below 1 would take much of the height.
    ax.set_yscale("symlog", linthresh=1, linscale=0.3 if regret and not negative else 1)
    ax.autoscale()
    if not negative:
        ax.set_ylim(bottom=0, auto=None)


def legend_below(ax: Axes, title: str | None = None) -> Legend:
    """The legend, under the axes. A figure with no layout engine would cut it off, so there it is inside."""
    figure = ax.figure.figure  # the whole figure, if the axes are in a part of one
    if not isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine | TightLayoutEngine):
        return unguard(ax.legend(title=title, handlelength=_HANDLE))
    depth = ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0
    under = offset_copy(ax.transAxes, figure, y=-depth / figure.dpi)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
    return widest_legend(partial(ax.legend, title=title, **place), 1.1 * ax.bbox.width)


def widest_legend(make: Callable[..., Legend], width: float) -> Legend:
    """The legend with the most columns that fit in a width, given in pixels."""
    for columns in range(_MOST_COLUMNS, 0, -1):
        legend = unguard(make(ncols=columns, handlelength=_HANDLE, columnspacing=1.2, frameon=False))
        if columns == 1 or legend.get_window_extent().width <= width:
            break
        legend.remove()
    return legend


def make_room(figure: Figure, legend: Legend) -> None:
    """Enlarge a figure of ours, so that the legend takes no room from the axes."""
    box = legend.get_window_extent()
    # In whole quarters of an inch, so that the size seldom depends on how a font is rendered.
    width, height = (math.ceil(4 * side / figure.dpi) / 4 for side in (box.width, box.height))
    figure.set_size_inches(max(figure.get_figwidth(), width + 1), figure.get_figheight() + height)
