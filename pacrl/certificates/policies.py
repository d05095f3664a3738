"""A policy as a CSV file, and a user's policy as indices."""

import os
import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from pacrl import _atomic, _validate
from pacrl.certificates.columns import Columns
from pacrl.certificates.logs import SPELLINGS
from pacrl.certificates.setting import Setting, plain
from pacrl.mdp.files.records import Layout, tidy, write_label

_LAYOUT = Layout({name: SPELLINGS[name] for name in ("state", "action", "step")}, ("state", "action"), {})
_NOT_GIVEN = -1
# A spreadsheet takes (1) or (0,1) for a negative number, but leaves a tuple with ", " alone.
_HARMLESS = re.compile(r"[(\[].*, .*[)\]]|-[1-9][0-9]{0,10}")

#: A state's label, or the observation that an environment gives for it.
State: TypeAlias = Hashable | np.ndarray | list[Any] | Mapping[Any, Any]


def action_at(setting: Setting, policy: np.ndarray, state: State, step: int | None) -> Any:
    """The label of a policy's action, in the state with this label."""
    place = setting.state_labels.index(plain(state))
    if setting.horizon is None:
        return setting.actions[policy[place]]
    if step is None:
        raise ValueError(f"the policy changes with time, so give a step from 0 to {setting.horizon - 1}")
    return setting.actions[policy[_validate.whole("step", step, 0, setting.horizon - 1), place]]


def write_csv(path: str | os.PathLike[str], setting: Setting, policy: np.ndarray) -> None:
    states, actions = ([*map(_cell, each)] for each in (setting.states, setting.actions))
    lines = ["step,state,action" if setting.horizon else "state,action"]
    for step, choices in enumerate(np.atleast_2d(policy).tolist()):
        before = f"{step}," if setting.horizon else ""
        lines += [f"{before}{state},{actions[a]}" for state, a in zip(states, choices, strict=True)]
    text = "\n".join(lines) + "\n"
    with _atomic.replacing(path) as file:
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the mark


def _cell(label: Hashable) -> str:
    """A label with no apostrophe before it, unless a spreadsheet might make something else of it."""
    text = str(label)
    if isinstance(label, float | bool) or (_HARMLESS.fullmatch(text) and text == tidy(text)):
        return '"' + text.replace('"', '""') + '"' if "," in text else text
    return write_label(text)


def read_policy(policy: Any, setting: Setting, visited: np.ndarray) -> np.ndarray:
    """Any form of policy as actions ``[t, s]``, with one step if there is a discount.

    A state that was never ``visited`` may be left out, for its bounds are the same under every action.
    """
    actions = np.full((setting.horizon or 1, len(setting.states)), _NOT_GIVEN)
    if isinstance(policy, str | os.PathLike) or hasattr(policy, "columns"):
        try:
            _fill_from_table(actions, Columns(policy, _LAYOUT), setting)
        except ValueError as error:
            name = Path(policy).name if isinstance(policy, str | os.PathLike) else "policy"
            raise ValueError(f"{name}: {error}") from None
    elif hasattr(policy, "items"):
        actions[:] = _from_mapping(policy, setting)
    elif isinstance(policy, list | tuple) and policy and all(isinstance(step, Mapping) for step in policy):
        if len(policy) != len(actions):
            raise ValueError(f"policy must be one mapping, or one for each step; got {len(policy)}")
        actions[:] = [_from_mapping(step, setting) for step in policy]
    else:
        actions[:] = _from_indices(policy, setting)

    def place(step: int, state: int) -> str:
        return f"state {setting.states[state]!r}" + f" at step {step}" * (len(np.unique(actions, axis=0)) > 1)

    for step, state in np.argwhere((actions == _NOT_GIVEN) & visited)[:1]:
        raise ValueError(f"policy has no action for {place(step, state)}")
    actions = np.where(actions == _NOT_GIVEN, setting.available.argmax(axis=1), actions)
    for step, state in np.argwhere(~setting.available[np.arange(len(visited)), actions])[:1]:
        action = setting.actions[actions[step, state]]
        raise ValueError(f"policy takes the unavailable action {action!r} in {place(step, state)}")
    return actions


def _fill_from_table(actions: np.ndarray, columns: Columns, setting: Setting) -> None:
    states = columns.coded("state", setting.state_labels.index)
    choices = columns.coded("action", setting.action_labels.index)
    timed = "step" in columns.cells
    steps = columns.steps() if timed else np.zeros_like(states)
    if timed and setting.horizon is None:
        raise ValueError("a policy for a discount cannot have a column of steps")
    steps -= min(steps.min(), 1)
    for row, (step, state, action) in enumerate(zip(steps, states, choices, strict=True)):
        if step >= len(actions):
            raise ValueError(f"{columns.where(row)}: the step is beyond horizon={setting.horizon}")
        if actions[step, state] not in (_NOT_GIVEN, action):
            raise ValueError(f"{columns.where(row)}: state {setting.states[state]!r} has a second action")
        actions[step if timed else slice(None), state] = action


def _from_mapping(policy: Any, setting: Setting) -> np.ndarray:
    actions = np.full(len(setting.states), _NOT_GIVEN)
    try:
        for state, action in policy.items():
            actions[setting.state_labels.index(plain(state))] = setting.action_labels.index(plain(action))
    except ValueError as error:
        raise ValueError(f"policy maps labels, and {error}") from None
    return actions


def _from_indices(policy: Any, setting: Setting) -> np.ndarray:
    n_states, n_actions = setting.shape
    shapes = [(n_states,), *[(setting.horizon, n_states)] * bool(setting.horizon)]
    table = np.asarray(policy, dtype=None if isinstance(policy, np.ndarray) else object)
    whole = all(isinstance(entry, int | np.integer) for entry in table.flat)
    if table.shape not in shapes or not whole or not ((table >= 0) & (table < n_actions)).all():
        raise ValueError(
            f"policy must be a CSV file, a mapping of labels, or indices of actions from 0 to {n_actions - 1}"
            f" in the shape {' or '.join(map(str, shapes))}; it cannot be random. Got {policy!r:.80}"
        )
    return table.astype(np.int64)
