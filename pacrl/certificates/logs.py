"""A log of transitions, checked and put in order. Whatever is broken is refused by its line."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pacrl.certificates.columns import Columns
from pacrl.certificates.setting import Setting
from pacrl.certificates.tally import Contradiction, Stretches
from pacrl.mdp.files.records import Layout
from pacrl.mdp.labels import numeric_order

SPELLINGS = {
    "episode": "episode episodeid episodes episodenumber ep trajectory",
    "step": "step steps timestep t h",
    "state": "state states currentstate fromstate observation obs s",
    "action": "action actions a",
    "reward": "reward rewards r",
    "next_state": "nextstate nextstates tostate nextobservation nextobs s' state' next",
    "terminated": "terminated terminal isterminal isterminated terminations",
    "truncated": "truncated istruncated truncations",
}
_REQUIRED = tuple(SPELLINGS)[:6]
_TRUE = "1 1.0 1,0 true t yes y x wahr vrai verdadero ja oui"
_FALSE = "0 0.0 0,0 false f no n falsch faux falso nein non"
_TRUTH = dict.fromkeys(_TRUE.split(), 1) | dict.fromkeys(_FALSE.split(), 0)


class Log(NamedTuple):
    """Transitions sorted by episode and step, both counted from 0. ``origins`` are their given positions."""

    episodes: np.ndarray
    steps: np.ndarray
    states: np.ndarray
    rows: np.ndarray
    rewards: np.ndarray
    successors: np.ndarray
    origins: np.ndarray


class Doubt(NamedTuple):
    """The transitions at which an episode stops early, in a log that does not say why."""

    stops: np.ndarray
    warning: Callable[[], str]


def read_log(
    source: Any, setting: Setting, headings: Any, decimal: str | None, encoding: str | None
) -> tuple[Log, list[str], Doubt | None]:
    """The log, notes on whatever had to be interpreted, and any doubt about how its episodes ended."""
    columns = Columns(source, Layout(SPELLINGS, _REQUIRED, {} if headings is None else headings), encoding)
    _check_ignored(columns)
    ended = np.zeros(len(columns.cells["step"]), bool)
    if "terminated" in columns.cells:
        ended = columns.coded("terminated", _truth, blank=0) > 0
    episodes, steps = _episodes(columns), columns.steps()
    states = columns.coded("state", setting.state_labels.index)
    actions = columns.coded("action", setting.action_labels.index)
    try:
        successors = columns.coded("next_state", setting.state_labels.index, skip=ended)
    except ValueError as error:
        if "terminated" in columns.cells and not str(error).endswith("is blank"):
            raise
        raise ValueError(f"{error}; if the process ended there, {_how_to_mark(columns)}") from None
    successors[ended] = setting.ended
    rewards = columns.rewards(decimal) + 0.0  # minus zero is the same reward as zero

    first = min(int(steps.min()), 1)
    order = np.lexsort((steps, episodes))
    rows = (steps - first) * setting.rows_per_step + states * len(setting.actions) + actions
    given = episodes, steps - first, states, rows, rewards, successors
    log = Log(*(column[order] for column in given), order)  # type: ignore[call-arg]
    _check_episodes(log, setting, columns, first)
    _check_declarations(log, setting, columns)
    return log, columns.notes, _doubt(log, setting, columns)


def _doubt(log: Log, setting: Setting, columns: Columns) -> Doubt | None:
    if not setting.terminates or (log.successors == setting.ended).any():
        return None
    stops = (np.diff(log.episodes, append=-1) != 0) & (log.steps + 1 != (setting.horizon or 0))
    if "terminated" in columns.cells:
        stops &= columns.coded("terminated", lambda _: 0, blank=1)[log.origins] > 0
    if "truncated" in columns.cells and stops.any():
        cut = columns.coded("truncated", lambda value: _TRUTH.get(str(value).lower(), 0), blank=0) > 0
        stops &= ~cut[log.origins]
    return Doubt(stops, partial(_unexplained, log, setting, columns, stops)) if stops.any() else None


def _unexplained(log: Log, setting: Setting, columns: Columns, stops: np.ndarray) -> str:
    early = " before the horizon" if setting.horizon else ""
    return (
        f"{stops.sum():,} of {log.episodes[-1] + 1:,} episodes stop{early}, as on "
        f"{columns.where(log.origins[stops].min())}, and none is marked as terminated. They were read as cut "
        "short, with the process going on unseen. If that is right, say so with a column terminated that is "
        "false, or with terminates=False if the process can never end. If it did end, this certificate is "
        f"void; {_how_to_mark(columns)}"
    )


def _how_to_mark(columns: Columns) -> str:
    if "terminated" in columns.cells:
        return "make the row's terminated true"
    flags = [
        heading
        for heading, values in columns.ignored_values().items()
        if (filled := values - {None}) and all(str(value).lower() in _TRUTH for value in filled)
    ]
    if not flags:
        return "add a column terminated that is true on an episode's last row"
    return (
        f"the ignored column {' or '.join(map(repr, flags))} looks true or false, and if it marks the end, "
        f"pass {columns.advice('terminated', flags[0])}"
    )


def _check_ignored(columns: Columns) -> None:
    for heading in columns.ignored:
        if "terminated" not in columns.cells and heading.lower().strip("is_ ") in ("done", "end", "ended"):
            raise ValueError(
                f"the column {heading!r} may mean terminated or truncated; call it truncated if episodes "
                "were only cut short, or if the process itself ended, "
                f"pass {columns.advice('terminated', heading)}"
            )
    if columns.ignored:
        columns.notes.append(
            f"ignored the column {', '.join(map(repr, columns.ignored))}; whatever swayed both the actions "
            "and the outcomes must be part of the state"
        )


def _truth(value: Any) -> int:
    if str(value).lower() not in _TRUTH:
        raise ValueError(f"{value!r:.60} is neither true nor false")
    return _TRUTH[str(value).lower()]


def _episodes(columns: Columns) -> np.ndarray:
    """Episodes are numbered in order of name, since the order of the rows may depend on the outcomes."""
    names: dict[str, int] = {}
    codes = columns.coded("episode", lambda name: names.setdefault(str(name), len(names)))
    marked = [name for name in names if name.startswith("#")]
    if 0 < len(marked) < len(names):
        place = columns.where(np.argmax(codes == names[marked[0]]))
        raise ValueError(f"{place}: the episode {marked[0]!r} may be commented out; remove the # or the row")
    ordered = sorted(names, key=lambda name: (len(name), name))  # "run 9" comes before "run 10"
    return np.argsort([names[ordered[place]] for place in numeric_order(ordered)])[codes]


def _earliest(log: Log, wrong: np.ndarray) -> list[int]:
    """Of the transitions that are wrong, the one nearest the top of the file, if any."""
    places = np.flatnonzero(wrong)
    return [int(places[log.origins[places].argmin()])] if len(places) else []


def _check_episodes(log: Log, setting: Setting, columns: Columns, first: int) -> None:
    def refuse(wrong: np.ndarray, problem: str) -> None:
        for i in _earliest(log, wrong):
            labels = (*setting.states, None)
            details = problem.format(
                step=log.steps[i] + first,
                before=log.steps[i - 1] + first,
                there=columns.where(log.origins[i - 1]),
                state=labels[log.states[i]],
                reached=labels[log.successors[i - 1]],
            )
            name = str(columns.cells["episode"][log.origins[i]])
            raise ValueError(f"{columns.where(log.origins[i])}: episode {name!r:.60} {details}")

    goes_on = np.diff(log.episodes, prepend=-1) == 0
    jump, previous = np.diff(log.steps, prepend=0), np.roll(log.successors, 1)
    refuse(goes_on & (jump == 0), "has step {step} twice, here and on {there}; each row must count once")
    refuse(~goes_on & (log.steps > 0), f"begins at step {{step}}, but episodes must begin at step {first}")
    refuse(goes_on & (jump > 1), "jumps to step {step} from step {before} on {there}")
    refuse(goes_on & (previous == setting.ended), "goes on after it terminated on {there}")
    refuse(goes_on & (previous != log.states), "is in state {state!r}, but {there} led to {reached!r}")
    if setting.horizon is not None:
        steps = f"horizon={setting.horizon} allows steps {first} to {setting.horizon - 1 + first}"
        refuse(log.steps >= setting.horizon, f"has a step {{step}}, but {steps}")


def _check_declarations(log: Log, setting: Setting, columns: Columns) -> None:
    def refusal(i: int, problem: str) -> ValueError:
        return ValueError(f"{columns.where(log.origins[i])}: {problem}")

    low, high = setting.reward_range
    ended = log.successors == setting.ended
    for i in _earliest(log, (log.rewards < low) | (log.rewards > high)):
        raise refusal(
            i,
            f"the reward {float(log.rewards[i])!r} is outside [{low:g}, {high:g}]; give the least and the "
            "greatest reward that is possible, seen or not, as reward_range=",
        )
    for i in _earliest(log, ~setting.available.ravel()[log.rows % setting.n_pairs]):
        raise refusal(i, f"{setting.describe(int(log.rows[i]))} was declared unavailable")
    for i in _earliest(log, ended & (not setting.terminates)):
        raise refusal(i, "the episode terminates, which terminates=False rules out")
    if setting.deterministic:
        _, firsts, which = np.unique(log.rows, return_index=True, return_inverse=True)
        twin = firsts[which]
        for i in _earliest(
            log, (log.successors != log.successors[twin]) | (log.rewards != log.rewards[twin])
        ):
            raise refusal(
                i,
                f"{setting.describe(int(log.rows[i]))} had another outcome on "
                f"{columns.where(log.origins[twin[i]])}, which deterministic=True rules out",
            )
    if setting.min_return is not None or setting.max_return is not None:
        for i, (step, reward) in enumerate(zip(log.steps.tolist(), log.rewards.tolist(), strict=True)):
            if step == 0:
                stretches = Stretches(setting)
            try:
                stretches.add(reward)
            except Contradiction as error:
                raise refusal(i, str(error)) from None
