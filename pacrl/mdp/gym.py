"""To and from Gymnasium, which is an optional dependency."""

from __future__ import annotations

import copy
import math
import warnings
from collections.abc import Mapping, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pacrl import _validate
from pacrl.mdp import arrays
from pacrl.mdp.assembly import merge_transitions, named_start, rebuild, setting
from pacrl.mdp.labels import numeric_order
from pacrl.mdp.models import MDP, build, check_model, episodic_or_discounted

if TYPE_CHECKING:
    from gymnasium import Env

    from pacrl.mdp._gym_env import ModelEnv

# Gymnasium's wrappers that watch or stop an episode and leave its steps as they are.
_HARMLESS_WRAPPERS = (
    "TimeLimit OrderEnforcing PassiveEnvChecker RecordEpisodeStatistics RecordVideo RenderCollection "
    "HumanRendering AddWhiteNoise ObstructView Autoreset"
)
_TRIAL_STEPS = 2000
_TRIAL_EPISODE = 200
_TRIAL_RESETS = 200

_Outcome = tuple[float, int, float, bool]  # probability, next state, reward, terminated


@episodic_or_discounted
def from_gymnasium(
    env: Env | str | Mapping[Any, Any] | Sequence[Any],
    *,
    gamma: float | None = None,
    horizon: int | None = None,
    start: ArrayLike | None = None,
) -> MDP:
    """The model of a Gymnasium environment that has a transition table ``P``.

    States and actions keep their order. If the table goes on after a terminating transition, as
    CliffWalking's and Taxi's do, such transitions lead to one more state, labelled "terminal", that
    absorbs and pays nothing. A time limit is not part of the model: ``gamma`` or ``horizon`` takes
    its place. Outcomes that share a next state are summed and get their mean reward.

    ``env`` is an environment, wrapped or not, or an id such as "FrozenLake-v1"; it is not stepped or
    reset. Give exactly one of ``gamma`` and ``horizon``. ``start``, a state or a distribution, replaces
    the environment's own. The outermost table counts, so a wrapper may bring its own.

    ``env`` may also be the table itself: dictionaries or lists, in which ``P[state][action]`` lists
    (probability, next state, reward, terminated). Keys that are numbers are put in numeric order, and a
    state lacks the actions that its dictionary leaves out.

    Raises
    ------
    ValueError
        If the table may not describe the environment: a wrapper can change rewards, actions or
        observations, Taxi's passenger is fickle, or a copy of the environment does something in 2000
        random steps that the table rules out. That trial is a spot check and not a proof.

    Examples
    --------
    >>> import pacrl
    >>> lake = pacrl.from_gymnasium("FrozenLake-v1", horizon=20)
    >>> round(pacrl.solve(lake).start_value, 3)  # the best chance of reaching the goal in time
    0.199
    """
    if isinstance(env, Mapping | list | tuple):
        names = _states_and_actions(env)
        if start is None:
            start = str(names[0][0])
            warnings.warn(
                f"took state {start} as the start, since a table has none; pass start=", stacklevel=2
            )
        return _model(
            _table(_with_every_action(env, *names), *names), *names, start, horizon=horizon, gamma=gamma
        )
    gymnasium = _validate.extra("gymnasium")
    from pacrl.mdp._gym_env import ModelEnv

    if isinstance(env, str):
        try:
            made = gymnasium.make(env)
        except gymnasium.error.Error as error:
            raise ValueError(f"Gymnasium cannot make {env!r}: {error}") from error
        with made:
            return from_gymnasium(made, gamma=gamma, horizon=horizon, start=start)
    if not isinstance(env, gymnasium.Env):
        raise TypeError(f"env must be a Gymnasium environment, its id or its table P, got {env!r:.80}")
    env = _unwrap(env, gymnasium)
    if type(env) is ModelEnv:
        return rebuild(env.mdp, horizon=horizon, gamma=gamma, start=start)

    spaces = env.observation_space, env.action_space
    if not (hasattr(env, "P") and all(isinstance(space, gymnasium.spaces.Discrete) for space in spaces)):
        raise ValueError(f"{type(env).__name__} has no transition table P over discrete states and actions")
    if (
        getattr(env.unwrapped, "fickle_passenger", False)
        and getattr(env.unwrapped, "fickle_probability", 1) > 0
    ):
        raise ValueError("Taxi's table leaves out the fickle passenger; make it with fickle_passenger=False")
    states, actions = (range(int(space.start), int(space.start + space.n)) for space in spaces)
    table, trial = _table(env.P, states, actions), _copy(env)
    start = _own_start(env, trial, states) if start is None else start
    mdp = _model(table, states, actions, start, horizon=horizon, gamma=gamma)
    _try_out(trial, table, states, actions)
    return mdp


def to_gymnasium(mdp: MDP, *, observe_step: bool = False) -> ModelEnv:
    """A model as a ``gymnasium.Env`` whose observations and actions are indices.

    An episode is *terminated* on reaching a state that absorbs and pays nothing, and *truncated* at
    the horizon, if there is one. ``info["t"]`` counts its steps. Rewards are not discounted. The
    environment has ``mdp``, ``initial_state_distrib`` and, unless it changes with the step, ``P``.

    If some state lacks an action, ``info["action_mask"]`` marks the current state's actions, in the form
    that ``action_space.sample`` takes. Stepping any other raises ``ValueError``, and ``P`` has it pay -inf.

    With ``observe_step``, for episodic models, an observation is the pair ``(t, s)``, which indexes a
    policy. The horizon then *terminates* an episode, so that an agent expects nothing beyond it.

    ``gymnasium.make(env.spec)`` makes another, but the id "pacrl/Model-v0" is not registered and
    ``env.spec.to_json()`` raises, because the spec holds the model itself.

    Examples
    --------
    >>> import pacrl
    >>> env = pacrl.to_gymnasium(pacrl.gallery.river_swim(horizon=1))
    >>> env.reset(seed=0)
    (0, {'t': 0})
    >>> env.step(0)  # left pays a little, and the horizon truncates the episode
    (0, 0.005, False, True, {'t': 1})
    """
    check_model(mdp)
    gymnasium = _validate.extra("gymnasium")
    from pacrl.mdp._gym_env import ModelEnv

    env = ModelEnv(mdp, observe_step=observe_step)
    entry_point = f"{ModelEnv.__module__}:{ModelEnv.__name__}"
    env.spec = gymnasium.envs.registration.EnvSpec(
        "pacrl/Model-v0",
        entry_point,
        max_episode_steps=setting(mdp)["horizon"],
        kwargs={"mdp": mdp, "observe_step": observe_step},
    )
    return env


def _unwrap(env: Any, gymnasium: Any) -> Any:
    """The outermost layer with a table of its own, or else the innermost."""
    from pacrl.mdp._gym_env import ModelEnv

    harmless = [
        gymnasium.Wrapper,
        *(getattr(gymnasium.wrappers, name, None) for name in _HARMLESS_WRAPPERS.split()),
    ]
    layers = [env]
    while isinstance(layers[-1], gymnasium.Wrapper):
        layers.append(layers[-1].env)
    if isinstance(layers[-1], ModelEnv) and not any(hasattr(layer, "P") for layer in layers[:-1]):
        owners = layers[-1:]  # its model stands in for a table, which is costly to build
    else:
        owners = [layer for layer in layers if hasattr(layer, "P")]
    if not owners:
        return layers[-1]
    # A wrapper that only passes on an inner table says nothing about its own steps.
    owner = next((layer for layer in owners[:0:-1] if layer.P is owners[0].P), owners[0])
    for env in layers[: layers.index(owner)]:
        for method in ("step", "reset"):
            if not any(getattr(type(env), method) is getattr(known, method, None) for known in harmless):
                raise ValueError(
                    f"the wrapper {type(env).__name__} can change rewards, actions or observations, which "
                    "the transition table would not show; for the model without it, pass "
                    + ("env.unwrapped" if owner is layers[-1] else f"the {type(owner).__name__} inside it")
                )
    return owner


def _states_and_actions(table: Any) -> tuple[list[Any], list[Any]]:
    """The keys of a table that has no environment to give its spaces."""

    def keys(part: Any) -> list[Any]:
        return list(part if isinstance(part, Mapping) else range(len(part) if isinstance(part, Sized) else 0))

    def ordered(names: list[Any]) -> list[Any]:
        return [names[place] for place in numeric_order([*map(str, names)])]

    actions = list(dict.fromkeys(action for state in keys(table) for action in keys(table[state])))
    if not actions:
        raise ValueError(f"P must list the outcomes of each pair as P[state][action], got {table!r:.80}")
    return ordered(keys(table)), ordered(actions)


def _with_every_action(table: Any, states: list[Any], actions: list[Any]) -> dict[Any, Any]:
    """The table, with a reward of -inf for each action that a state's dictionary leaves out."""
    rows = {state: table[state] for state in states}
    for state, row in rows.items():
        if isinstance(row, Mapping):
            rows[state] = {action: row.get(action, [(1, state, -math.inf, False)]) for action in actions}
    return rows


def _table(given: Any, states: Sequence[Any], actions: Sequence[Any]) -> list[list[_Outcome]]:
    """The possible outcomes of each pair, with next states counted from 0."""
    arrays.check_size("states x actions", len(states) * len(actions), arrays.MAX_PAIRS)
    index = {str(state): place for place, state in enumerate(states)}  # JSON turns keys into text
    return [_outcomes(given, state, action, index) for state in states for action in actions]


def _outcomes(given: Any, state: Any, action: Any, index: dict[str, int]) -> list[_Outcome]:
    def place(successor: Any) -> int:
        return index[str(successor) if str(successor) in index else str(int(successor))]

    name = f"P[{state!r}][{action!r}]"
    try:
        outcomes = [
            (float(mass), place(successor), float(reward), bool(terminated))
            for mass, successor, reward, terminated in given[state][action]
        ]
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must list (probability, next state, reward, terminated): {error!r}"
        ) from error
    if not all(outcome[0] >= 0 for outcome in outcomes) or not any(o[0] for o in outcomes):
        raise ValueError(f"{name} must hold probabilities that sum to 1, got {outcomes}")
    return [outcome for outcome in outcomes if outcome[0]]


def _model(
    table: list[list[_Outcome]], states: Sequence[Any], actions: Sequence[Any], start: Any, **options: Any
) -> MDP:
    kernel, rewards, labels = _kernel(table, states, len(actions))
    start = named_start(start, labels)
    if np.ndim(start) == 1 and len(start) == len(states):
        start = np.pad(start, (0, len(labels) - len(states)))
    names = {"state_labels": labels, "action_labels": actions}
    return build(kernel, transition_rewards=rewards, start=start, **names, **options)


def _kernel(
    table: list[list[_Outcome]], states: Sequence[Any], n_actions: int
) -> tuple[Any, np.ndarray, list[str]]:
    """The kernel, the reward of each of its entries, and the states' labels."""
    pairs = np.repeat(np.arange(len(table)), [len(outcomes) for outcomes in table])
    mass, successors, rewards, ends = map(np.array, zip(*(o for row in table for o in row), strict=True))
    labels = [str(state) for state in states]
    goes_on = np.zeros(len(states), bool)  # whether some action leaves the state, or pays a reward
    busy = ((successors != pairs // n_actions) | (rewards != 0)) & (rewards != -np.inf)
    goes_on[pairs[busy] // n_actions] = True
    if (redirected := ends & goes_on[successors]).any():
        successors[redirected] = len(states)
        pairs = np.append(pairs, len(table) + np.arange(n_actions))
        successors, mass, rewards = (
            np.append(column, [value] * n_actions)
            for column, value in ((successors, len(states)), (mass, 1.0), (rewards, 0.0))
        )
        labels.append("terminal")
    shape = len(labels) * n_actions, len(labels)
    return *merge_transitions(pairs, successors, mass, rewards, shape), labels


def _copy(env: Any) -> Any:
    try:
        trial = copy.deepcopy(env, {id(env.P): env.P})
    except TypeError:  # it holds a window or a drawing surface
        trial = layer = copy.copy(env)
        while layer is not layer.unwrapped:
            layer.env = copy.copy(layer.env)
            layer = layer.env
    trial.unwrapped.render_mode = None
    return trial


def _own_start(env: Any, trial: Any, states: range) -> Any:
    """The environment's start, checked against the states that resetting a copy gives."""
    seen = {int(trial.reset(seed=seed)[0]) for seed in range(_TRIAL_RESETS)}
    layers = [layer for layer in (env, env.unwrapped) if layer.observation_space == env.observation_space]
    stated = (getattr(layer, name, None) for layer in layers for name in ("initial_state_distrib", "isd"))
    start = next((start for start in stated if start is not None), None)
    if start is None:
        if len(seen) > 1:
            raise ValueError("the environment starts at random and has no initial_state_distrib; pass start=")
        state = seen.pop()
        warnings.warn(
            f"took state {state} as the start, since {_TRIAL_RESETS} resets all gave it", stacklevel=3
        )
        return str(state)
    possible = {state for state, mass in zip(states, start, strict=False) if mass > 0}
    if not seen <= possible:
        raise ValueError(
            f"reset() gave state {min(seen - possible)}, which initial_state_distrib rules out; pass start="
        )
    return start


def _try_out(trial: Any, table: list[list[_Outcome]], states: range, actions: range) -> None:
    """Take random steps, and refuse at the first one that the table calls impossible."""
    ended = True
    for step, action in enumerate(np.random.default_rng(0).choice(actions, _TRIAL_STEPS).tolist()):
        if ended or step % _TRIAL_EPISODE == 0:
            state = int(trial.reset(seed=step)[0])
        outcomes = table[states.index(state) * len(actions) + actions.index(action)]
        if outcomes[0][2] == -math.inf:  # the action is not available
            continue
        successor, reward, terminated, truncated, _ = trial.step(action)
        if not any(
            states[listed] == successor and ends == terminated and math.isclose(pays, reward, rel_tol=1e-6)
            for _, listed, pays, ends in outcomes
        ):
            raise ValueError(
                f"the table does not describe the environment: action {action} in state {state} gave state "
                f"{successor}, reward {reward} and terminated={terminated}, which P does not list"
            )
        state, ended = int(successor), terminated or truncated
