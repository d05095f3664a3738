"""UCBVI: before each episode, value iteration on the empirical model with a bonus on every reward."""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from pacrl._compiling import jit
from pacrl._validate import exact, whole
from pacrl.agents import _empirical as empirical
from pacrl.agents._greedy import first_policy, first_q, update_greedy
from pacrl.agents._learner_arrays import episode_values, shown
from pacrl.agents._settings import Rewards, Ties, check_settings, told_if_rewards_known
from pacrl.agents.protocol import Guarantee, Problem, compiled

__all__ = ["BONUS", "UCBVI"]

_S, _A, _H, _T, _delta, _n = _SYMBOLS = sp.symbols("S A H T delta n", positive=True)
#: The logarithm L in every bonus, for a run of T steps.
LOG_TERM = sp.log(5 * _S * _A * _T / _delta)
#: The bonus after n visits, in a run of T steps, as a sympy expression.
BONUS = 7 * _H * LOG_TERM / sp.sqrt(_n)
#: The bonus on the mean of n rewards. By Hoeffding's inequality it is too small with probability at most
#: exp(-L), and a run has SAT such means: one for each step, state, action and n.
REWARD_BONUS = sp.sqrt(LOG_TERM / (2 * _n))


@compiled
class _UCBVILearner(NamedTuple):
    q: np.ndarray  #: [t, s, a], optimistic and never rising
    values: np.ndarray  #: the largest ``q`` of each [t, s], then a row of zeros
    policy: np.ndarray  #: the action that attains it
    model: empirical.EmpiricalModel
    first_bonus: float  #: after n visits the bonus is this over sqrt(n)
    first_reward_bonus: float  #: likewise
    highest_wins: bool

    def act(self, t: int, state: int) -> int:
        return self.policy[t, state]

    def observe(self, t: int, state: int, action: int, reward: float, next_state: int) -> bool:
        record(self, t, state, action, reward, next_state)
        return t == len(self.policy) - 1 and _plan(self)

    @property
    def counts(self) -> np.ndarray:
        """The visits to each ``[s, a]``, or to each ``[t, s, a]`` if steps are counted apart."""
        return shown(self.model.counts)


@empirical.inlined
def record(learner: Any, t: int, state: int, action: int, reward: float, next_state: int) -> None:
    """Count a transition. If rewards are learned, renew the optimistic estimate of this one."""
    model = learner.model
    empirical.record(model, t, state, action, reward, next_state)
    if model.learns_rewards:
        bonus = learner.first_reward_bonus / math.sqrt(model.reward_counts[t, state, action])
        empirical.estimate_reward(model, t, state, action, bonus)


@jit
def _plan(learner: _UCBVILearner) -> bool:
    horizon, n_states, n_actions = learner.q.shape
    model, changed = learner.model, False
    for t in range(horizon - 1, -1, -1):
        q, values, policy = learner.q[t], learner.values[t], learner.policy[t]
        for state in range(n_states):
            for action in range(n_actions):
                n = empirical.visits(model, t, state, action)
                if n > 0:
                    reward = empirical.planned_reward(model, t, state, action)
                    ahead = empirical.mean(model, t, state, action, learner.values)
                    bonus = learner.first_bonus / math.sqrt(n)
                    q[state, action] = min(q[state, action], reward + ahead + bonus)
            changed |= update_greedy(q, values, policy, state, learner.highest_wins)
    return changed


@dataclass(frozen=True)
class UCBVISettings:
    """The settings that :class:`UCBVI` shares with its Bernstein variant, and what follows from them."""

    bonus_scale: float = 1.0
    delta: float = 0.1
    planned_episodes: int = 10**6
    ties: Ties = "lowest"
    epsilon: float = 0.1
    rewards: Rewards = "known"
    reward_bonus_scale: float = 1.0

    def __post_init__(self) -> None:
        scales = dict.fromkeys(("bonus_scale", "reward_bonus_scale"), "[0, 1e100]")
        check_settings(self, "delta", "planned_episodes", "ties", "epsilon", "rewards", **scales)

    def guarantee(self, problem: Problem) -> Guarantee:
        """None is claimed: the paper's theorem is about regret, and our constants are second-hand."""
        scales = ["bonus_scale", "reward_bonus_scale"] if self.rewards == "unknown" else ["bonus_scale"]
        tuned = [name for name in scales if exact(name, getattr(self, name)) != 1]
        reasons = [f"{name}={getattr(self, name)} is tuned" for name in tuned]
        if not tuned:
            reasons.append("Azar et al. bound regret, not mistakes, and our constants are second-hand")
        if self.rewards == "unknown":
            reasons.append("the bonus on unknown rewards is our own")
        if not problem.stationary:
            reasons.append("counting each step apart is our extension")
        return Guarantee(False, "; ".join(reasons), tuned=bool(tuned))

    def _at_first_visit(self, formula: sp.Expr, problem: Problem) -> float:
        """The value of one of this module's formulas at n = 1."""
        horizon = problem.require_horizon(self)
        steps = horizon * whole("planned_episodes", self.planned_episodes)
        sizes = problem.n_states, problem.n_actions, horizon, steps
        return _as_function(formula)(*sizes, exact("delta", self.delta), 1)

    def _first_reward_bonus(self, problem: Problem) -> float:
        """`REWARD_BONUS` at n = 1, scaled."""
        scale = float(exact("reward_bonus_scale", self.reward_bonus_scale))
        return scale * self._at_first_visit(REWARD_BONUS, problem)


@functools.cache
def _as_function(formula: sp.Expr) -> Any:
    return sp.lambdify(_SYMBOLS, formula, "math")


@dataclass(frozen=True)
class UCBVI(UCBVISettings):
    """UCBVI with the Chernoff-Hoeffding bonus (Azar, Osband and Munos 2017), for episodic MDPs.

    It pools its counts over the steps of an episode, starts Q at H and never lets it rise. We could open
    only the start of the paper, so these rules and the constants of :data:`BONUS` are second-hand, from
    public restatements of its Algorithms 1 to 3. The paper's other variant is
    :class:`~pacrl.agents.ucbvi_bernstein.UCBVIBernstein`.

    In the paper the rewards are known, and nothing depends on the step. These extensions are ours:

    - Rewards may depend on the step. If transitions do, it keeps counts for each step.
    - An unknown reward is taken to be the mean of the n seen at that step, state and action, plus
      sqrt(L/2n) with L = ln(5SAT/delta), and at most 1. By Hoeffding's inequality, all of these stay
      optimistic for ``planned_episodes`` with probability 1 - delta/5.

    >>> from pacrl import gallery, run
    >>> result = run(UCBVI(0.001), gallery.river_swim(3, horizon=9), episodes=1000)
    >>> int(result.learner.policy[0, 0])  # it has learned to set out upstream
    1

    Parameters
    ----------
    bonus_scale
        Multiplies the bonus. At 1, the paper's, a pair needs tens of thousands of visits before its Q
        leaves H. Anything else is tuned; try 0.001 to see it learn in a short run.
    delta
        The probability of failure in the bonus.
    planned_episodes
        The length of run that the bonus is made for: T is H times this. A run may be longer or shorter.
    ties
        Which of several equally good actions to take: the ``"lowest"`` or the ``"highest"`` index.
    epsilon
        The accuracy at which mistakes are counted. The algorithm does not use it.
    rewards
        If ``"known"``, it is told the mean rewards. It is then told the successors too, but uses only
        their number, to size its tables. If ``"unknown"``, it is told neither.
    reward_bonus_scale
        Multiplies the bonus on an unknown reward, which has far less to spare than the other. Anything
        but 1 is tuned.
    """

    told = told_if_rewards_known("rewards", "successors")

    def start(self, problem: Problem, rng: np.random.Generator) -> _UCBVILearner:
        """A learner with ``q``, ``counts`` and ``values``, and Q = H everywhere."""
        horizon = problem.require_horizon(self)
        model = empirical.empty_model(self, problem, pooled=problem.stationary)
        scale = float(exact("bonus_scale", self.bonus_scale))
        return _UCBVILearner(
            q=first_q(problem, horizon),
            values=episode_values(horizon, problem.n_states, horizon),
            policy=first_policy(problem, self.ties),
            model=model,
            first_bonus=scale * self._at_first_visit(BONUS, problem),
            first_reward_bonus=self._first_reward_bonus(problem),
            highest_wins=self.ties == "highest",
        )
