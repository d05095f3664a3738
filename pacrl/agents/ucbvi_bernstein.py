"""UCBVI with a Bernstein bonus, which is small wherever the value of the next state varies little."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sympy as sp

from pacrl._compiling import jit
from pacrl._validate import exact
from pacrl.agents import _empirical as empirical, ucbvi
from pacrl.agents._formulas import compiled_formula
from pacrl.agents._greedy import first_policy, first_q, update_greedy
from pacrl.agents._learner_arrays import episode_values, shown
from pacrl.agents._settings import told_if_rewards_known
from pacrl.agents.protocol import Problem, compiled

__all__ = ["BONUS", "SQUARED_ERROR", "UCBVIBernstein"]

_S, _A, _H, _L, _n, _variance, _error = sp.symbols("S A H L n variance error")
#: The bonus after n visits, as a sympy expression, with L = ln(5SAT/delta). Over the next states seen,
#: ``variance`` is that of their optimistic values, and ``error`` is the mean of their `SQUARED_ERROR`.
BONUS = sp.sqrt(8 * _L * _variance / _n) + 14 * _H * _L / (3 * _n) + sp.sqrt(8 * _error / _n)
#: How far the optimistic value of a state may be from the true one, squared, after n visits at that step.
#: The bonus needs the variance of the true values, and pays this much for having only the optimistic ones.
SQUARED_ERROR = sp.Min(100**2 * _H**3 * _S**2 * _A * _L**2 / _n, _H**2)

_bonus = compiled_formula("bernstein_bonus", BONUS, _n, _variance, _error, _H, _L)
_squared_error = compiled_formula("squared_error", SQUARED_ERROR, _n, _S, _A, _H, _L)


@compiled
class _BernsteinLearner(NamedTuple):
    q: np.ndarray  #: [t, s, a], optimistic and never rising
    values: np.ndarray  #: the largest ``q`` of each [t, s], then a row of zeros
    policy: np.ndarray  #: the action that attains it
    model: empirical.EmpiricalModel
    state_counts: np.ndarray  #: the arrivals at each entry of ``values``
    errors: np.ndarray  #: and its `SQUARED_ERROR`
    log_term: float
    bonus_scale: float
    first_reward_bonus: float  #: after n rewards their bonus is this over sqrt(n)
    highest_wins: bool

    def act(self, t: int, state: int) -> int:
        return self.policy[t, state]

    def observe(self, t: int, state: int, action: int, reward: float, next_state: int) -> bool:
        ucbvi.record(self, t, state, action, reward, next_state)
        horizon, n_states, n_actions = self.q.shape
        self.state_counts[t + 1, next_state] += 1
        self.errors[t + 1, next_state] = _squared_error(
            self.state_counts[t + 1, next_state], n_states, n_actions, float(horizon), self.log_term
        )
        return t == horizon - 1 and _plan(self)

    @property
    def counts(self) -> np.ndarray:
        """The visits to each ``[s, a]``, or to each ``[t, s, a]`` if steps are counted apart."""
        return shown(self.model.counts)


@jit
def _plan(learner: _BernsteinLearner) -> bool:
    horizon, n_states, n_actions = learner.q.shape
    model, changed = learner.model, False
    for t in range(horizon - 1, -1, -1):
        q, values, policy = learner.q[t], learner.values[t], learner.policy[t]
        for state in range(n_states):
            for action in range(n_actions):
                n = empirical.visits(model, t, state, action)
                if n > 0:
                    reward = empirical.planned_reward(model, t, state, action)
                    ahead, variance = empirical.mean_and_variance(model, t, state, action, learner.values)
                    error = empirical.mean(model, t, state, action, learner.errors)
                    bonus = learner.bonus_scale * _bonus(n, variance, error, horizon, learner.log_term)
                    q[state, action] = min(q[state, action], reward + ahead + bonus)
            changed |= update_greedy(q, values, policy, state, learner.highest_wins)
    return changed


@dataclass(frozen=True)
class UCBVIBernstein(ucbvi.UCBVISettings):
    """UCBVI with the Bernstein-Freedman bonus (Azar, Osband and Munos 2017), for episodic MDPs.

    It is :class:`~pacrl.agents.ucbvi.UCBVI` with another :data:`BONUS`, and has the same extensions to
    unknown rewards and to models that depend on the step. We could not open the paper's algorithms. The
    bonus is second-hand, from one public restatement of its Algorithm 4: the Lean definition
    ``MinimaxRegretRL.Bernstein`` at prove2.me. We claim no theorem.

    The last term of the bonus is H sqrt(8/n) until a next state has had 10^4 H S^2 A L^2 visits at one step.
    So in a run of practical length it is that term, and not the variance, that limits the gain.

    >>> from pacrl import gallery, run
    >>> result = run(UCBVIBernstein(0.01), gallery.river_swim(3, horizon=9), episodes=1000)
    >>> int(result.learner.policy[0, 0])  # it has learned to set out upstream
    1

    Parameters
    ----------
    bonus_scale
        Multiplies the bonus. Anything but 1, the paper's, is tuned; try 0.01 to see it learn in a short run.
    delta
        The probability of failure in the bonus.
    planned_episodes
        The length of run that the bonus is made for: T is H times this. A run may be longer or shorter.
    ties
        Which of several equally good actions to take: the ``"lowest"`` or the ``"highest"`` index.
    epsilon
        The accuracy at which mistakes are counted. The algorithm does not use it.
    rewards
        Whether the mean rewards are ``"known"`` or ``"unknown"``. It is never told the successors.
    reward_bonus_scale
        Multiplies the bonus on an unknown reward. Anything but 1 is tuned.
    """

    told = told_if_rewards_known("rewards")

    def start(self, problem: Problem, rng: np.random.Generator) -> _BernsteinLearner:
        """A learner with ``q``, ``counts`` and ``values``, and Q = H everywhere."""
        horizon = problem.require_horizon(self)
        model = empirical.empty_model(self, problem, pooled=problem.stationary)
        values = episode_values(horizon, problem.n_states, horizon)
        return _BernsteinLearner(
            q=first_q(problem, horizon),
            values=values,
            policy=first_policy(problem, self.ties),
            model=model,
            state_counts=np.zeros(values.shape, dtype=np.int64),
            errors=np.full(values.shape, float(horizon**2)),
            log_term=self._at_first_visit(ucbvi.LOG_TERM, problem),
            bonus_scale=float(exact("bonus_scale", self.bonus_scale)),
            first_reward_bonus=self._first_reward_bonus(problem),
            highest_wins=self.ties == "highest",
        )
