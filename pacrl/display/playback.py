"""The frames of `Player.of`: a run's policy on its model, and the model that UCFH imagines."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from pacrl.agents.ucfh import optimistic_step
from pacrl.agents.ucfh.learner import UCFHLearner
from pacrl.display._figure import as_typed
from pacrl.display.diagram import _MOST_ACTIONS, _MOST_STATES, draw_mdp
from pacrl.display.style import BLACK, BLUE, GREY, ORANGE, SKY
from pacrl.experiment.result import Result, Snapshot
from pacrl.mdp.arrays import Floats
from pacrl.mdp.evaluation import evaluate
from pacrl.mdp.models import MDP, EpisodicMDP
from pacrl.mdp.planning import solve

_RARE = 0.08  # a move that an episode makes less often than this, on average, is not drawn


def drawing_of(result: Result) -> tuple[Callable[[Figure, Snapshot], str], str, tuple[float, float]]:
    """How to draw one of a run's probes, what the drawing shows, and its size."""
    if not isinstance(result, Result):
        raise TypeError(f"result must be what pacrl.run returns, got {type(result).__name__}")
    if not result.probes:
        raise ValueError("this run has no probes; give pacrl.run the times to show, as in probes=[10, 100]")
    mdp = result.mdp
    if mdp.n_states > _MOST_STATES or mdp.n_actions > _MOST_ACTIONS:
        raise ValueError(f"a player holds {_MOST_STATES} states and {_MOST_ACTIONS} actions, got {mdp!r}")
    best = solve(mdp).start_value
    if isinstance(result.learner, UCFHLearner):
        draw, size = _draw_ucfh, (6.4, 2.9 + 0.75 * mdp.n_actions)
        description = "UCFH's policy in the model that it imagines and in the true one, above its intervals."
    else:
        draw, size = _draw_policy, (6.4, 3.8)
        description = "The model, with the actions of the learner's policy drawn boldly."
    return partial(draw, result, best), description, size


@dataclass(frozen=True, eq=False)
class _Traffic:
    """What a policy does in an episode, on average."""

    visits: Floats  # [s, a]
    moves: Floats  # [s, a, s'], without the move that ends the episode

    @classmethod
    def of(cls, start: Floats, models: Floats, policy: np.ndarray) -> _Traffic:
        """``models`` is ``[t, s, a, s']``, for every step but the last."""
        states, where = np.arange(len(start)), start
        visits, moves = np.zeros(models.shape[1:3]), np.zeros(models.shape[1:])
        for t, actions in enumerate(policy):
            visits[states, actions] += where
            if t < len(models):
                step = where[:, None] * models[t, states, actions]
                moves[states, actions] += step
                where = step.sum(axis=0)
        return cls(visits, moves)


def _by_step(mdp: EpisodicMDP, array: Floats) -> Floats:
    return np.broadcast_to(array, (mdp.horizon, mdp.n_states, mdp.n_actions, mdp.n_states))


def _imagined_and_true(mdp: EpisodicMDP, probe: Snapshot) -> tuple[_Traffic, _Traffic]:
    lower, upper = (_by_step(mdp, ends) for ends in probe.learner.intervals)
    truth = _by_step(mdp, mdp.transitions)[:-1]
    imagined = np.zeros(truth.shape)
    for t, values in enumerate(probe.learner.values[1:]):
        imagined[t][mdp.available] = optimistic_step(lower[t][mdp.available], upper[t][mdp.available], values)
    return _Traffic.of(mdp.start, imagined, probe.policy), _Traffic.of(mdp.start, truth, probe.policy)


def _so_far(result: Result, probe: Snapshot) -> str:
    def counted(count: int, plural: str) -> str:
        return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"

    about = "" if result.interval is None else "about "
    mistakes = "" if result.epsilon is None else f" and {about}{counted(probe.mistakes, 'mistakes')}"
    return f"After {counted(probe.time, result.unit)}{mistakes}{', with tuned constants' * result.tuned}."


def _draw_policy(result: Result, best: float, figure: Figure, probe: Snapshot) -> str:
    mdp, ax = result.mdp, figure.subplots()
    episodic = isinstance(mdp, EpisodicMDP)
    draw_mdp(mdp, policy=probe.policy[0] if episodic else probe.policy, ax=ax)
    ax.set_title("the policy at an episode's first step" if episodic else "the greedy policy")
    earned = evaluate(mdp, probe.policy).start_value
    return f"{_so_far(result, probe)} The policy is worth {earned:.3g}, and the best is worth {best:.3g}."


def _draw_ucfh(result: Result, best: float, figure: Figure, probe: Snapshot) -> str:
    mdp, learner = result.mdp, probe.learner
    assert isinstance(mdp, EpisodicMDP)
    imagined, true = _imagined_and_true(mdp, probe)
    unseen = learner.counts.reshape(-1, mdp.n_states, mdp.n_actions).sum(axis=0) == 0
    hopes = imagined.moves * unseen[:, :, None]
    hoped, earned = mdp.start @ learner.values[0], evaluate(mdp, probe.policy).start_value

    heights = (1.2, 0.75 * mdp.n_actions)
    axes = figure.subplot_mosaic([["imagined", "true"], ["sets", "sets"]], height_ratios=heights)
    _draw_traffic(axes["imagined"], mdp, imagined, hopes.sum(axis=1))
    _draw_traffic(axes["true"], mdp, true, np.zeros((mdp.n_states, mdp.n_states)))
    axes["imagined"].set(title=f"what it imagines: value {hoped:.2f}", facecolor=(ORANGE, 0.09))
    axes["true"].set(title=f"what happens: value {earned:.2f}")
    _draw_intervals(axes["sets"], mdp, learner, true.visits)

    story = f"{_so_far(result, probe)} In phase {learner.phase + 1}"
    leaps = hopes * (1 - np.eye(mdp.n_states))[:, None]
    shown = leaps if leaps.max() > _RARE else hopes
    if shown.max() > _RARE:
        s, a, to = map(int, np.unravel_index(shown.argmax(), shown.shape))
        story += (
            f' it has no estimate for "{mdp.action_labels[a]}" in state {mdp.state_labels[s]}, '
            f"and imagines that this {'stays in' if s == to else 'leads to'} state {mdp.state_labels[to]}."
        )
    else:
        story += " its plan rests on its estimates."
    return f"{story} It expects {hoped:.2f} and earns {earned:.2f}; the best policy earns {best:.2f}."


def _draw_traffic(ax: Axes, mdp: MDP, traffic: _Traffic, hopes: Floats) -> None:
    """States in a row, as discs whose areas are their shares of an episode, and the moves between them."""
    n, moves = mdp.n_states, traffic.moves.sum(axis=1)
    areas = 550 * min(1, 6 / n) ** 2 * traffic.visits.sum(axis=1) / traffic.visits.sum()
    ax.scatter(range(n), [0] * n, 12, "white", edgecolors=GREY, zorder=2)
    ax.scatter(range(n), [0] * n, areas, BLUE, linewidths=0, zorder=3)
    for s, to in np.argwhere((moves > _RARE) & ~np.eye(n, dtype=bool)):
        hoped = hopes[s, to] > moves[s, to] / 2
        arrow = {
            "arrowstyle": "-|>",
            "color": ORANGE if hoped else GREY,
            "linewidth": 2.6 if hoped else 0.7 + 7 * moves[s, to] / traffic.visits.sum(),
            "connectionstyle": f"arc3,rad={-0.5 / abs(to - s) ** 0.4}",
            "shrinkA": 3 + np.sqrt(areas[s]) / 2,
            "shrinkB": 3 + np.sqrt(areas[to]) / 2,
        }
        ax.annotate("", (to, 0), (s, 0), arrowprops=arrow)
    ax.set(xlim=(-0.6, n - 0.4), ylim=(-0.6, 1), yticks=[])
    _name_states(ax, mdp)


def _draw_intervals(ax: Axes, mdp: EpisodicMDP, learner: UCFHLearner, visits: Floats) -> None:
    """A cell for each pair, and in it a bar for each next state, on a scale from 0 to 1."""
    lower, upper, truth = (_by_step(mdp, array)[0] for array in (*learner.intervals, mdp.transitions))
    s, a, to = np.nonzero(upper * mdp.available[:, :, None])
    width = 0.8 / mdp.n_states
    x, floor = s - 0.4 + width * (to + 0.5), -a - 0.36
    low, high = floor + 0.72 * lower[s, a, to], floor + 0.72 * upper[s, a, to]
    ax.bar(x, high - low, 0.7 * width, low, color=SKY, edgecolor=SKY, linewidth=1)
    ax.plot(x, floor + 0.72 * truth[s, a, to], ".", color=BLACK, markersize=4)
    for state, action in np.argwhere(mdp.available):
        colour, line = (BLUE, 2) if visits[state, action] > _RARE else ("#dddddd", 1)
        ax.add_patch(Rectangle((state - 0.46, -action - 0.45), 0.92, 0.9, fill=False, ec=colour, lw=line))
    first = "" if mdp.stationary and learner.counts.ndim == 2 else ", at the first step"
    ax.set(xlim=(-0.5, mdp.n_states - 0.5), ylim=(0.5 - mdp.n_actions, 0.5), xlabel="state")
    ax.set_title(f"what it knows: the chance of each next state{first}")
    ax.set_yticks(-np.arange(mdp.n_actions), list(map(as_typed, mdp.action_labels)))
    _name_states(ax, mdp)
    handles = [
        Patch(color=SKY, label="interval"),
        Line2D([], [], color=BLACK, marker=".", linestyle="", label="truth"),
        Patch(fill=False, ec=BLUE, lw=2, label="the policy plays this"),
    ]
    ax.figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)


def _name_states(ax: Axes, mdp: MDP) -> None:
    crowded = mdp.n_states * max(map(len, mdp.state_labels)) > 24
    ax.set_xticks(range(mdp.n_states), list(map(as_typed, mdp.state_labels)), rotation=45 * crowded)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
