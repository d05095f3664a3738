"""A small model, drawn as states and arrows."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, FancyArrowPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from pacrl._validate import whole
from pacrl.display._figure import as_typed, new_figure, unguard
from pacrl.display.style import BLACK, CYCLE, GREY
from pacrl.mdp.models import MDP, DiscountedMDP, EpisodicMDP

_MOST_STATES, _MOST_ACTIONS = 20, 6
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), "-.", (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)))
# Lengths are in units of the distance between the two closest states. Points are complex numbers.
_RADIUS, _LOOP, _LANE = 0.2, 0.42, 0.19


@dataclass(frozen=True)
class _Arrow:
    source: int
    target: int
    action: int | None  # None if all of the state's actions do the same
    text: str


def draw_mdp(
    mdp: MDP,
    *,
    positions: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    step: int = 0,
    state_labels: Sequence[str] | None = None,
    action_labels: Sequence[str] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a model of up to 20 states and 6 actions.

    Each action has a colour and a kind of line. Where all of a state's actions do the same, one grey set of
    arrows stands for them. An arrow shows its probability unless that is 1. A reward other than 0 shows as
    ``r = ...``: inside the state if every action earns it, on each arrow if it depends on the next state,
    and otherwise once, on one of the action's arrows. A state in which a run can start has a heavy rim.

    >>> from pacrl import gallery
    >>> ax = draw_mdp(gallery.river_swim(4, horizon=10), policy=[1, 1, 1, 1])

    Parameters
    ----------
    positions
        An (x, y) for each state, at any scale. By default the states stand in a row if every move is to a
        neighbour, and otherwise in a circle.
    policy
        An action's index for each state. The other actions are drawn faintly.
    step
        Which step to draw, counted from 0, if the model changes with the step.
    state_labels, action_labels
        Names to show in place of the model's.
    legend
        Whether to name the actions below the drawing.
    ax
        The axes to draw on. By default a new figure is made, in the shape of the drawing.
    """
    if not isinstance(mdp, EpisodicMDP | DiscountedMDP):
        raise TypeError(f"mdp must be an EpisodicMDP or a DiscountedMDP, got {mdp!r}")
    if mdp.n_states > _MOST_STATES or mdp.n_actions > _MOST_ACTIONS:
        raise ValueError(f"a drawing holds {_MOST_STATES} states and {_MOST_ACTIONS} actions, got {mdp!r}")
    step = whole("step", step, maximum=mdp.horizon - 1 if isinstance(mdp, EpisodicMDP) else 0)
    names = _labels("state_labels", state_labels, mdp.state_labels)
    actions = _labels("action_labels", action_labels, mdp.action_labels)
    chosen = None if policy is None else _policy(policy, mdp)
    arrows, state_rewards = _arrows(mdp, step)
    places = _places(positions, arrows, mdp.n_states)

    lines = [
        textwrap.wrap(name, 10) + ([paid] if paid else [])
        for name, paid in zip(names, state_rewards, strict=True)
    ]
    widths = [np.clip(0.04 * max(map(len, text), default=0) + 0.04, _RADIUS, 0.33) for text in lines]
    curves = list(_curves(arrows, places, widths))
    centres = np.array([*places, *(label for arrow, _, label in curves if arrow.text)])
    points = np.concatenate([centres + 0.3 + 0.2j, centres - 0.3 - 0.2j, *(curve for _, curve, _ in curves)])
    left, right = points.real.min() - 0.06, points.real.max() + 0.06
    bottom, top = points.imag.min() - 0.06, points.imag.max() + 0.06

    if ax is None:
        inches = min(6.2 / (right - left), 4.2 / (top - bottom), 1.6)
        ax = new_figure().subplots()
        ax.figure.figure.set_size_inches(6.4, inches * (top - bottom) + 0.5)
        spare = (6.2 / inches - (right - left)) / 2  # or a page would blow a small drawing up to its width
        left, right = left - spare, right + spare
    else:
        width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
        inches = min(1.2 * width / (right - left), 1.2 * height / (top - bottom))
    size = float(np.clip(10.5 * inches, 7.5, 12))
    centred: dict[str, Any] = {"ha": "center", "va": "center", "zorder": 4}

    for state, (place, text, half) in enumerate(zip(places, lines, widths, strict=True)):
        rim = 2.4 if mdp.start[state] else 1
        shape = Ellipse((place.real, place.imag), 2 * half, 2 * _RADIUS, fc="#f4f4f4", ec=BLACK, lw=rim)
        ax.add_patch(shape)
        fitting = min(
            size, 200 * inches * half / max(map(len, [*text, "  "])), 22 * inches / (len(text) or 1)
        )
        ax.text(place.real, place.imag, "\n".join(map(as_typed, text)), size=fitting, **centred)
    for arrow, curve, label in curves:
        faint = chosen is not None and arrow.action not in (None, chosen[arrow.source])
        colour, dashes = _look(arrow.action)
        style: dict[str, Any] = {"color": colour, "lw": 1.5, "alpha": 0.25 if faint else 1}
        ax.add_line(Line2D(curve.real[:-2], curve.imag[:-2], linestyle=dashes, **style))
        tip = Path([(point.real, point.imag) for point in curve[[-5, -1]]])
        ax.add_patch(FancyArrowPatch(path=tip, arrowstyle="-|>", mutation_scale=size, **style))
        ground = {"boxstyle": "round,pad=0.08", "fc": "white", "ec": "none"}
        ink = "#aaaaaa" if faint else BLACK
        ax.text(label.real, label.imag, arrow.text, size=0.9 * size, color=ink, bbox=ground, **centred)

    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    used = {arrow.action for arrow in arrows}
    if legend and used != {None}:
        entries = [(a, name) for a, name in [*enumerate(actions), (None, "any action")] if a in used]
        handles = [
            Line2D([], [], color=_look(a)[0], linestyle=_look(a)[1], label=as_typed(name))
            for a, name in entries
        ]
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 0}
        unguard(ax.legend(handles=handles, ncols=min(len(handles), 4), frameon=False, **below))
    return ax


def _look(action: int | None) -> tuple[str, Any]:
    return (GREY, "-") if action is None else (CYCLE[action], _DASHES[action])


def _labels(name: str, given: Sequence[str] | None, own: tuple[str, ...]) -> list[str]:
    if given is not None and len(given) != len(own):
        raise ValueError(f"{name} must have {len(own)} names, got {given!r}")
    return list(map(str, own if given is None else given))


def _policy(policy: ArrayLike, mdp: MDP) -> list[int]:
    if np.shape(policy) != (mdp.n_states,):
        raise ValueError(
            f"policy must have one action for each of {mdp.n_states} states, got shape {np.shape(policy)}; "
            "for a policy that changes with the step, pass policy[step]"
        )
    return [whole("an action of policy", a, maximum=mdp.n_actions - 1) for a in np.asarray(policy).tolist()]


def _arrows(mdp: MDP, step: int) -> tuple[list[_Arrow], list[str]]:
    """Every arrow, and what each state shows of a reward that all of its actions earn."""
    kernel, by_transition = mdp.kernel, mdp.transition_rewards
    means = mdp.rewards[step] if isinstance(mdp, EpisodicMDP) else mdp.rewards
    arrows, state_rewards = [], []
    for state in range(mdp.n_states):
        outcomes = {}  # for each action, its (next state, probability, reward)
        for action in np.flatnonzero(mdp.available[state]).tolist():
            pair = step * mdp.rows_per_step + state * mdp.n_actions + action
            outcomes[action] = tuple(
                (kernel.indices[i], kernel.data[i], means[state, action])
                if by_transition is None
                else (kernel.indices[i], kernel.data[i], by_transition[i])
                for i in range(kernel.indptr[pair], kernel.indptr[pair + 1])
            )
        rewards = {reward for row in outcomes.values() for _, _, reward in row}
        state_rewards.append(_reward(min(rewards)) if len(rewards) == 1 else "")
        alike = len(set(outcomes.values())) == 1 and (len(outcomes) > 1 or mdp.n_actions == 1)
        for action, row in list(outcomes.items())[: 1 if alike else None]:
            labelled = max(row, key=lambda outcome: (outcome[0] == state, outcome[1]))[0]
            for target, chance, reward in row:
                shows_reward = len(rewards) > 1 and (by_transition is not None or target == labelled)
                parts = [_chance(chance) if len(row) > 1 else "", _reward(reward) if shows_reward else ""]
                text = "\n".join(filter(None, parts))
                arrows.append(_Arrow(state, int(target), None if alike else action, text))
    return arrows, state_rewards


def _chance(chance: float) -> str:
    """Three digits, or the distance from 1 if they would round to 1."""
    return f"1 \N{MINUS SIGN} {1 - chance:.3g}" if f"{chance:.3g}" == "1" else f"{chance:.3g}"


def _reward(reward: float) -> str:
    return f"r = {reward:.4g}" if reward else ""


def _places(positions: ArrayLike | None, arrows: list[_Arrow], n_states: int) -> np.ndarray:
    order = np.arange(n_states)
    if positions is not None:
        given = np.asarray(positions, dtype=float)
        if given.shape != (n_states, 2) or not np.isfinite(given).all():
            raise ValueError(
                f"positions must be a finite (x, y) for each of {n_states} states, got {positions!r}"
            )
        places = given[:, 0] + 1j * given[:, 1]
    elif all(abs(arrow.source - arrow.target) <= 1 for arrow in arrows):
        places = order + 0j
    else:
        places = -np.exp(-2j * np.pi * order / n_states)
    closest = min(np.abs(places[:, None] - places)[np.triu_indices(n_states, 1)], default=1)
    if closest == 0:
        raise ValueError(f"positions must differ from state to state, got {positions!r}")
    # A few states can afford longer arrows, and many labels need them.
    labelled = sum(bool(arrow.text) and arrow.source != arrow.target for arrow in arrows)
    return places / closest * max(1.3 if n_states <= 4 else 1, min(0.55 * labelled / n_states, 3))


def _curves(
    arrows: list[_Arrow], places: np.ndarray, widths: list[float]
) -> Iterator[tuple[_Arrow, np.ndarray, complex]]:
    """Each arrow with its points and the place of its label. Loops come last, and take the room left."""
    t = np.linspace(0, 1, 120)

    def outside(points: np.ndarray, state: int) -> np.ndarray:
        offsets = points - places[state]
        return (offsets.real / widths[state]) ** 2 + (offsets.imag / _RADIUS) ** 2 > 1.1

    taken: list[list[complex]] = [[] for _ in places]  # the directions in which lines meet each state
    moves = [arrow for arrow in arrows if arrow.source != arrow.target]
    between = Counter(frozenset((arrow.source, arrow.target)) for arrow in moves)
    drawn: Counter[frozenset[int]] = Counter()
    for arrow in sorted(moves, key=lambda arrow: arrow.source > arrow.target):
        ends = frozenset((arrow.source, arrow.target))
        first, last = places[min(ends)], places[max(ends)]
        bulge = _LANE * ((between[ends] - 1) / 2 - drawn[ends])
        drawn[ends] += 1
        others = np.delete(places, list(ends))
        if len(others) and np.abs((first + t * (last - first))[:, None] - others).min() < 1.5 * _RADIUS:
            bulge = -(0.25 + 0.1 * abs(last - first) + _LANE * drawn[ends])  # go round the states in the way
        points = first + t * (last - first) + 4j * t * (1 - t) * bulge * (last - first) / abs(last - first)
        points = points[outside(points, arrow.source) & outside(points, arrow.target)]
        points = points if arrow.source < arrow.target else points[::-1]
        for state, point in ((arrow.source, points[0]), (arrow.target, points[-1])):
            taken[state].append(point - places[state])
        # Labels on upright lines would run into each other, and single lines tend to cross half way.
        upright = abs((last - first).imag) > abs((last - first).real)
        along = drawn[ends] / (between[ends] + 1) if upright else 0.5
        along = 0.38 if between[ends] == 1 else along if arrow.source < arrow.target else 1 - along
        yield arrow, points, points[int(len(points) * along)]

    compass = 1j * np.exp(0.25j * np.pi * np.array([0, 4, 2, 6, 1, 7, 3, 5]))
    for arrow in (arrow for arrow in arrows if arrow.source == arrow.target):
        near = taken[arrow.source] or [-1j]
        room = np.abs(np.angle(compass[:, None] / np.array(near))).min(axis=1)
        heading = compass[np.minimum(room, 0.75).round(6).argmax()]
        taken[arrow.source].append(heading)
        reach = _LOOP + abs(heading.real) * (widths[arrow.source] - _RADIUS)
        shape = 4 * reach * t * (1 - t) + 1.3j * t * (1 - t) * (1 - 2 * t)
        points = places[arrow.source] + heading * shape
        rows = arrow.text.split("\n")
        clear = 0.03 + abs(heading.real) * 0.035 * max(map(len, rows)) + abs(heading.imag) * 0.08 * len(rows)
        yield arrow, points[outside(points, arrow.source)], places[arrow.source] + heading * (reach + clear)
