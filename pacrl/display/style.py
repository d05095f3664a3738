"""One look for every figure."""

from typing import Any

from matplotlib import rcParams, rcsetup

# From the Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
BLACK = "#222222"
GREY = "#808080"

CYCLE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, GREY)

#: In place of the Type 3 fonts that matplotlib embeds by default.
TRUETYPE: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42}

_STYLE: dict[Any, Any] = {
    **TRUETYPE,
    # A phone shows a figure at about half of this size, so the type is large.
    "figure.figsize": (6.4, 3.8),
    "figure.dpi": 150,
    "figure.constrained_layout.use": True,
    "font.size": 12,
    "axes.titlesize": 12,
    "legend.fontsize": 11,
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    # An opaque ground keeps dark lines visible on a dark page.
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.use_mathtext": True,
    "grid.color": "#e8e8e8",
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "image.cmap": "cividis",
}


def use_style() -> None:
    """Give all later matplotlib figures the book's size, TrueType fonts and colour-blind-safe colours."""
    rcParams.update(_STYLE)
    rcParams["axes.prop_cycle"] = rcsetup.cycler(color=CYCLE)
