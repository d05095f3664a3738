"""An agent as the behaviour of ``learn``: the simulator, presented as the problem that agents expect.

Rewards are mapped into [0, 1]. A termination leads to one more state, which absorbs and pays what a reward
of 0 is mapped to, and there the agent finishes its episode. So every policy's value is mapped alike.
"""

import copy
import inspect
import math
import numbers
import re
import warnings
from typing import Any

import numpy as np

from pacrl import _source
from pacrl.agents.protocol import Guarantee, Problem, guarantee_of, settings_of
from pacrl.certificates import calling, planner, stored_learners
from pacrl.certificates.agent_run import AgentRun, Curve
from pacrl.certificates.sets import Sets
from pacrl.certificates.setting import Setting
from pacrl.certificates.simulator import Simulator
from pacrl.certificates.tally import Tally
from pacrl.experiment.checkpoints.storing import is_other_source
from pacrl.experiment.protocol import shaped_policy
from pacrl.experiment.request import check_is_agent
from pacrl.experiment.setup import check_is_learner

_LAST_WEIGHT = 1e-3  # a discounted episode is cut when a step counts for this little
_REMEDIES = {"rewards": "unknown", "successors": "all"}


class CannotPlay(Exception):
    """The agent cannot go on. That is no fault in the data."""


def reward_map(reward_range: tuple[float, float], terminates: bool) -> tuple[float, float]:
    """The offset and scale with which an agent is paid (reward - offset) / scale. [0, 1] is left alone."""
    amounts = (*reward_range, 0.0) if terminates else reward_range
    low, high = min(amounts), max(amounts)
    return (0.0, 1.0) if low >= 0 and high <= 1 else (low, high - low)


class Player:
    """One agent's learner at a simulator, new or going on from an ``earlier`` run."""

    def __init__(
        self, agent: Any, setting: Setting, rng: np.random.Generator, earlier: AgentRun | None, begun: int
    ) -> None:
        _check_agent(agent)
        self._agent, self._setting, self._problem = agent, setting, _problem(setting)
        self._name, self._settings = type(agent).__name__, _plain_settings(agent)
        self._offset, self._scale = reward_map(setting.reward_range, setting.terminates)
        self._available = self._problem.available.tolist()
        self._learner = agent.start(self._problem, rng)
        check_is_learner(self._learner)
        self._curve, self._clock = Curve(), 0
        self._sources = frozenset([_source.AT_IMPORT])  # of each version of pacrl that trained the learner
        if earlier is not None:
            self._go_on_from(earlier)
        self._guarantee = self._coverage(broken=begun > self._curve.episodes)
        self._policy = self._checked_policy()
        self._act, self._observe = calling.methods(self._learner)
        self._t, self._state = 0, 0  # within the episode

    def play(self, source: Simulator, tally: Tally) -> None:
        """One episode, in which the agent chooses every action and sees every outcome."""
        setting = self._setting
        length = setting.horizon or _discounted_length(setting.discount)
        self._t = 0
        self._sources |= {_source.AT_IMPORT}
        earned, cut_at = source.play_with(tally, length, self._choose, self._show)
        if setting.horizon and cut_at is not None:
            # Passing it off as a termination would teach the agent something false.
            raise CannotPlay(
                f"the simulator truncated after {cut_at:,} steps, but an agent's episode must have all "
                f"{length:,}; remove the time limit, or shorten the horizon"
            )
        if self._state == setting.ended:
            for _ in range(self._t, length):
                self._show(setting.ended, self._choose(self._t, setting.ended), 0.0, setting.ended)
        self._curve.add(earned)

    def note_policy(self) -> None:
        """Record the learner's policy. If that is invalid, raise, and keep the one recorded before."""
        try:
            self._policy = self._checked_policy()
        except Exception as error:
            raise _failure(error) from error

    def report(self, sets: Sets, optimum: float, tolerance: float) -> AgentRun:
        """The sets bound every policy at once, so they bound the agent's at no further cost in delta."""
        setting, epsilon = self._setting, getattr(self._agent, "epsilon", None)
        lower, upper = (
            planner.bound(setting, sets, side, np.atleast_2d(self._policy), tolerance=tolerance).start
            for side in (planner.LOWER, planner.UPPER)
        )
        return AgentRun(
            self._name,
            self._settings,
            self._policy,
            lower,
            min(upper, optimum),
            self._scale,
            float(epsilon) * self._scale if isinstance(epsilon, numbers.Real) else None,
            bool(self._guarantee.covered),
            str(self._guarantee.reason),
            self._guarantee.tuned,
            self._learner,
            _setting=setting,
            _curve=self._curve,
            _clock=self._clock,
            _stored={"sources": sorted(self._sources)},  # a file adds the learner to this
        )

    def _choose(self, t: int, state: int) -> int:
        try:
            action = self._act(t if self._setting.horizon else self._clock, state)
            if type(action) is not int and not isinstance(action, numbers.Integral):
                raise TypeError(f"act must return an integer, got {action!r:.60}")
            action = int(action)
            if not (0 <= action < self._problem.n_actions and self._available[state][action]):
                raise self._bad_action("act returned", state, action)
        except Exception as error:
            raise _failure(error) from error
        return action

    def _show(self, state: int, action: int, reward: float, next_state: int) -> None:
        t = self._t if self._setting.horizon else self._clock
        try:
            self._observe(t, state, action, (reward - self._offset) / self._scale, next_state)
        except Exception as error:
            raise _failure(error) from error
        self._t, self._clock, self._state = self._t + 1, self._clock + 1, next_state

    def _checked_policy(self) -> np.ndarray:
        """The learner's policy, without the state for the end."""
        problem = self._problem
        policy = shaped_policy(self._learner, problem.policy_shape)
        inside = policy.clip(0, problem.n_actions - 1)
        allowed = (policy == inside) & problem.available[np.arange(problem.n_states), inside]
        for place in np.argwhere(~allowed)[:1]:
            raise self._bad_action("the learner's policy holds", place[-1], policy[tuple(place)])
        return policy[..., : self._setting.ended].astype(np.int64)

    def _bad_action(self, source: str, state: int, action: Any) -> ValueError:
        where = (
            "after the end" if state == self._setting.ended else f"in state {self._setting.states[state]!r}"
        )
        choices = np.flatnonzero(self._available[state]).tolist()
        return ValueError(f"{source} {action} {where}, where the available actions are {choices!s:.80}")

    def _go_on_from(self, earlier: AgentRun) -> None:
        pairs: list[tuple[str, Any, Any]] = [("the agent", earlier.name, self._name)]
        pairs += [(key, earlier.settings.get(key), self._settings.get(key)) for key in earlier.settings]
        for name, before, now in pairs:
            if before != now:
                raise ValueError(
                    f"the run to resume had {name} {before!r:.60}, and this one has {now!r:.60}; "
                    "only the same agent can go on"
                )
        if earlier.learner is None:
            self._learner = stored_learners.unpack(earlier._stored, self._learner)
        else:
            self._learner = copy.deepcopy(earlier.learner)
        self._curve, self._clock = copy.deepcopy(earlier._curve), earlier._clock
        self._sources = frozenset(map(str, earlier._stored.get("sources", ())))  # older files name none
        if earlier.learner is None and is_other_source(self._sources):
            warnings.warn(
                "the agent to resume was trained, at least in part, by other source code: pacrl has been "
                "edited or upgraded. A new run may give other returns and another policy",
                RuntimeWarning,
                stacklevel=5,  # the caller of learn
            )

    def _coverage(self, broken: bool) -> Guarantee:
        try:
            own = guarantee_of(self._agent, self._problem)
        except AttributeError as error:
            if error.obj is not self._problem:
                raise
            return Guarantee(False, f"its guarantee reads the problem's {error.name}, which needs a table")
        if own.covered and self._setting.horizon is None:
            reason = "its theorem is about one unbroken run, and here each episode starts afresh"
        elif own.covered and broken:
            reason = "its theorem is about whole episodes, and one was broken off before this run resumed"
        else:
            return own
        return Guarantee(False, reason, tuned=own.tuned)


def _check_agent(agent: Any) -> None:
    """An agent with no ``told`` is accepted, and fails later if it reads the rewards or the successors."""
    check_is_agent(agent)
    told = agent.told if inspect.getattr_static(agent, "told", None) is not None else ()
    if needed := [name for name in _REMEDIES if name in told]:
        settings = [f"{name}={_REMEDIES[name]!r}" for name in needed if name in settings_of(agent)]
        remedy = f"give it {', '.join(settings)}" if settings else "it must learn them, and have told = ()"
        raise ValueError(
            f"{type(agent).__name__} asks to be told the {' and '.join(needed)}, "
            f"but a simulator has no table to tell; {remedy}"
        )


def _problem(setting: Setting) -> Problem:
    n_states, n_actions = setting.shape
    end = np.ones((int(setting.terminates), n_actions), bool)
    return Problem(
        n_states + len(end),
        n_actions,
        setting.horizon,
        setting.gamma,
        available=np.vstack([setting.available, end]),
        stationary=setting.stationary,
        random_rewards=not setting.deterministic,
        stationary_rewards=setting.stationary,
    )


def _discounted_length(gamma: float) -> int:
    """At least two steps, so that the agent can visit the end and learn what it is worth."""
    return max(2, math.ceil(math.log(_LAST_WEIGHT) / math.log(gamma))) if gamma else 2


def _plain_settings(agent: Any) -> dict[str, Any]:
    """As JSON can hold them, and the same in every process."""

    def plain(value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, numbers.Real) and math.isfinite(value):
            return float(value)
        return re.sub(r" at 0x\w+", "", repr(value))

    return {name: plain(value) for name, value in settings_of(agent).items()}


def _failure(error: Exception) -> CannotPlay:
    return CannotPlay(f"the agent failed with {type(error).__name__}: {error}")
