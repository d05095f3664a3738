"""A sweep as one figure, with a panel for each model and one legend for all."""

import math
from functools import partial
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from pacrl.display._figure import as_typed, line_style, make_room, new_figure, widest_legend
from pacrl.display.sweeps import Drawing, curve_name, notes_on, read_options, with_notes
from pacrl.sweeps.curves import curves_of, failures_of, finished, grouped, number_of_runs
from pacrl.sweeps.sweep_table import Sweep

_MOST_ACROSS = 3
_PANEL = (0.55, 0.8)  # one of several panels, as shares of the width and height of a usual figure


def plot_panels(table: Sweep, parameter: str | None, figure: Figure | None, /, **options: Any) -> Figure:
    """The work of :meth:`pacrl.Sweep.plot_panels`. ``figure`` is an empty one to fill, or None."""
    if parameter == "model":
        raise ValueError("each panel has only one model; to set models side by side, use plot('model')")
    curves_of(table, None)  # refuses a table with no finished run
    models = {labels["model"]: runs for labels, runs in grouped(table, ["model"])}
    drawings = {
        model: read_options(runs, parameter, **options) for model, runs in models.items() if finished(runs)
    }
    kinds: list[dict[str, Any]] = []  # what a curve is, whichever model it is on
    for drawing in drawings.values():
        kinds += [kind for kind in _kinds(drawing) if kind not in kinds]

    figure = new_figure() if figure is None else figure
    down = math.ceil(len(models) / _MOST_ACROSS)
    across = math.ceil(len(models) / down)
    if len(models) > 1:
        figure.set_size_inches(figure.get_size_inches() * _PANEL * (across, down))
    colours = [
        to_hex(f"C{place}") for place in range(len(kinds) + len(matplotlib.rcParams["axes.prop_cycle"]))
    ]
    curves: dict[int, Artist] = {}
    bounds: dict[str, Artist] = {}
    for number, model in enumerate(models, start=1):
        ax = figure.add_subplot(down, across, number)
        ax.set_title(as_typed(model))
        if model not in drawings:
            ax.text(0.5, 0.5, "no run finished", ha="center")
            ax.set_axis_off()
            continue
        drawing = drawings[model]
        ax.set_prop_cycle(color=colours[len(kinds) :])  # for the bounds
        places = [kinds.index(kind) for kind in _kinds(drawing)]
        lines = drawing.draw(ax, {place: line_style(place) | {"color": colours[place]} for place in places})
        curves |= zip(places, lines, strict=True)
        bounds |= {label: line for line, label in zip(*ax.get_legend_handles_labels(), strict=True)}
        if bounds_legend := ax.get_legend():
            bounds_legend.remove()
        if (number - 1) % across:
            ax.set_ylabel("")

    first = next(iter(drawings.values()))
    names = [
        with_notes(curve_name(kind, kinds) or first.middle, _notes(kind, models, first, finished(table)))
        for kind in kinds
    ]
    handles = [*(curves[place] for place in range(len(kinds))), *bounds.values()]
    make = partial(
        figure.legend, handles, [*names, *bounds], loc="outside lower center", title=first.legend_title
    )
    make_room(figure, widest_legend(make, 0.95 * figure.bbox.width))
    return figure


def _kinds(drawing: Drawing) -> list[dict[str, Any]]:
    return [{key: value for key, value in labels.items() if key != "model"} for labels, _ in drawing.curves]


def _notes(kind: dict[str, Any], models: dict[str, Sweep], drawing: Drawing, everyone: Sweep) -> list[str]:
    """What a reader must know of a curve, and on which models if not on all."""
    found: dict[str, list[str]] = {}
    for model, runs in models.items():
        done = finished(runs)
        curve = done[[place for place, row in enumerate(done) if all(row[key] == kind[key] for key in kind)]]
        differences = drawing.differences(curve, everyone) if curve else []
        for note in notes_on(curve, number_of_runs(failures_of(runs, kind))) + differences:
            found.setdefault(note, []).append(model)
    return [
        note if len(where) == len(models) else f"{note} on {', '.join(where)}"
        for note, where in found.items()
    ]
