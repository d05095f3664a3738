"""The plots of a certificate's interval closing, and of its agent's returns."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from pacrl.certificates.agent_run import AgentRun
from pacrl.certificates.result import Certificate
from pacrl.display._figure import (
    PrintFigure,
    as_typed,
    legend_below,
    line_style,
    new_figure,
    next_place,
    spaced_markers,
)
from pacrl.display.style import BLUE, ORANGE


def plot_certificate(found: Certificate, policy_uppers: tuple[float, ...], ax: Axes | None = None) -> Axes:
    """Draw the bounds against the episodes so far, on a logarithmic axis. Returns the axes."""
    if ax is None:
        ax = new_figure().subplots()
    episodes, lower, upper = found.history[found.history[:, 0] > 0].T
    marks: dict[str, Any] = {"markersize": 4, "markevery": None if len(episodes) < 30 else [-1]}
    ax.fill_between(episodes, lower, upper, color=BLUE, alpha=0.12, linewidth=0)
    ax.plot(episodes, upper, "--v", color=ORANGE, label="the optimum is at most", **marks)
    if policy_uppers:  # only a policy that was given stays the same throughout
        ax.plot(episodes, policy_uppers, ":v", color=BLUE, label="the policy earns at most", **marks)
    ax.plot(episodes, lower, "-^", color=BLUE, label="the policy earns at least", **marks)
    ax.set_xscale("log")
    ax.set_xlabel("episodes")
    ax.set_ylabel("expected return" if found.horizon else "expected discounted return")
    legend_below(ax)
    return ax


def plot_returns(agent: AgentRun, ax: Axes | None = None) -> Axes:
    """Draw an agent's mean return in each stretch of episodes. Returns the axes."""
    if ax is None:
        ax = new_figure().subplots()
    label = as_typed(agent.name) + " (tuned)" * agent.tuned
    place = next_place(ax)
    ax.plot(*agent.returns.T, label=label, **line_style(place), **spaced_markers(place))
    ax.set_xlabel("episodes")
    ax.set_ylabel("mean return" if agent.policy.ndim == 2 else "mean discounted return")
    legend_below(ax)
    return ax


def save_plot(found: Certificate, path: Path) -> None:
    """Write the plot to a file, with no need of a screen. An agent's returns go beneath it."""
    figure = PrintFigure(layout="constrained")
    if found.agent is None:
        found.plot(figure.subplots())
    else:
        figure.set_figheight(2 * figure.get_figheight())
        above, below = figure.subplots(2)
        found.plot(above)
        plot_returns(found.agent, below)
    figure.savefig(path)
