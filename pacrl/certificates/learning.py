"""Learning from a simulator: explore by optimism, and put the best policy on trial near the end."""

import copy
import dataclasses
import math
import os
import threading
import time
import warnings
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacrl import _atomic, _terminal, _validate
from pacrl.agents.protocol import Agent
from pacrl.certificates import planner, refuting, resuming, simulator
from pacrl.certificates.needs import needs
from pacrl.certificates.planner import UPPER, Plan
from pacrl.certificates.playing import CannotPlay, Player
from pacrl.certificates.result import Certificate
from pacrl.certificates.sets import confidence_sets
from pacrl.certificates.setting import LEARNING_SHARES, LOG_SHARES, Rewards, Setting, declare
from pacrl.certificates.simulator import Simulator
from pacrl.certificates.tally import Contradiction, Tally
from pacrl.certificates.trials import Schedule, surely_earned
from pacrl.experiment.runner import Interrupted

# A policy is played for a part of the episodes so far, which shrinks as the width nears epsilon. Tuned.
_LEAST_GROWTH, _MOST_GROWTH = 0.005, 0.1
# With a discount, an episode is cut when the rest is worth this part of epsilon. A trial forfeits the rest.
_REST_EXPLORING, _REST_ON_TRIAL = 1 / 4, 1 / 40
_PAIRS_PER_EPISODE = 20  # planning for a large problem costs too much to follow every episode
_SECONDS_BETWEEN_SAVES = 60
_NO_GOAL = -math.inf  # in place of epsilon: no width is within it
_WHERE = "the work so far is this exception's .result (in a notebook or at the prompt, sys.last_value.result)"
_REPLAY = (
    "the simulator is random but did not draw from its np_random; if it ignores reset(seed=...) and restarts "
    "a generator of its own, it has replayed earlier episodes and the certificate is void"
)
_OLD_SIMULATOR = "this is for the simulator as it first was; episodes from a changed one were discarded"


class SimulatorError(ValueError):
    """The simulator or its agent failed, or a declaration did. ``result`` certifies the data before."""

    def __init__(self, problem: str, result: Certificate) -> None:
        super().__init__(problem, result)  # both, so that it comes back whole from a worker process
        self.problem, self.result = problem, result

    def __str__(self) -> str:
        return f"{self.problem}; {_WHERE}"


class _Interrupted(Interrupted):
    def __init__(self, result: Any) -> None:
        KeyboardInterrupt.__init__(self, f"stopped after {result.episodes:,} episodes; {_WHERE}")
        self.result = result


def learn(
    env: Any,
    *,
    epsilon: float | None = None,
    delta: float,
    agent: Agent | None = None,
    horizon: int | None = None,
    gamma: float | None = None,
    seed: int = 0,
    max_episodes: int | float = 10**6,
    reward_range: tuple[float, float] = (0, 1),
    rewards: Rewards = "any",
    stationary: bool = True,
    deterministic: bool = False,
    terminates: bool = True,
    min_return: float | None = None,
    max_return: float | None = None,
    available: ArrayLike | None = None,
    resume: Certificate | str | os.PathLike[str] | None = None,
    save: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Certificate:
    """Play a simulator until some policy is certified to lose at most ``epsilon``, or the budget runs out.

    Only ``reset`` and ``step`` are used. The certificate is valid whenever it stops, and its ``reached`` says
    whether it is as narrow as was asked. Choose every argument from ``delta`` to ``available`` before
    seeing data.

    Parameters
    ----------
    env
        A Gymnasium environment or its id. Its spaces are ``Discrete``, ``MultiDiscrete``, ``MultiBinary``,
        or a ``Tuple`` or ``Dict`` of them. Termination ends the rewards. Truncation ends only the playing,
        and the process is taken to go on; an id is made without its time limit.
    epsilon, delta
        The width to stop at, in the rewards' units, and the chance of a false certificate. With an agent,
        leave out ``epsilon`` to play exactly ``max_episodes``.
    agent
        One of ours or your own, to play every episode in place of our exploration. It is told neither
        rewards nor successors, and is paid in [0, 1]. The result's ``agent`` is an :class:`AgentRun`.
    horizon, gamma
        Give one. With a discount, an episode is cut once what remains is worth a small part of ``epsilon``,
        or for an agent once a step's weight has fallen to 0.001.
    seed
        Fixes the whole run, if the simulator obeys ``reset(seed=...)``.
    max_episodes
        The budget, which includes the episodes of ``resume``.
    reward_range
        The least and the greatest reward that is possible, however rarely.
    rewards
        "discrete" if each state and action has a few possible rewards, and "continuous" if they seldom
        repeat. "any" serves both for a little more data, by sharing ``delta``. All three are always valid.
    stationary
        False if the outcomes' law depends on the step. Each step then needs data of its own.
    deterministic
        True if a state and an action always give the same reward and next state. The start may be random.
    terminates
        False if no episode can terminate.
    min_return, max_return
        The least and the most that any stretch of consecutive steps in an episode can earn, with no discount.
        If no reward is negative, ``max_return`` is simply the largest return. In a game that pays only at
        its end, they are the ends of ``reward_range``.
    available
        ``[s, a]``, false where a state lacks an action.
    resume
        A certificate from ``learn``, or its file, to go on from. Give the same setting again; ``epsilon``
        and the budget may change. New episodes come from a new random stream, whatever the seed.
        The simulator must be the same. One with another id or other arguments is refused at once, and any
        other if its episodes contradict the old ones, which a small change will not do.
        If an agent played, give the same one, and its learner goes on.
    save
        A file that is replaced every minute and on stopping, for whatever reason. If it exists, it must
        hold the run to resume.
    progress
        Whether to show a bar. By default one appears if somebody is watching.

    Raises
    ------
    SimulatorError
        If the simulator raises, or returns something that its spaces or the declarations rule out. Also
        if an agent raises, or its episode is truncated before the horizon.
    Interrupted
        On Ctrl-C. Like the other, it carries the certificate so far as ``result``.

    Examples
    --------
    >>> import pacrl
    >>> lake = {"horizon": 20, "epsilon": 0.05, "delta": 0.1, "max_return": 1}
    >>> found = pacrl.learn("FrozenLake-v1", **lake, max_episodes=1000)
    >>> found.stopped, found.episodes, found.lower < 0.199 < found.upper
    ('budget', 1000, True)
    >>> pacrl.learn("FrozenLake-v1", **lake, max_episodes=2000, resume=found).width < found.width
    True
    >>> agent = pacrl.EpsilonGreedyQ()
    >>> played = pacrl.learn("FrozenLake-v1", agent=agent, horizon=20, delta=0.1, max_episodes=100).agent
    >>> played.policy.shape, played.returns.shape, played.covered
    ((20, 16), (100, 2), False)
    """
    if epsilon is not None:
        epsilon = float(_validate.within("epsilon", epsilon, "(0, inf)"))
    elif agent is None:
        raise TypeError("learn needs epsilon, the width to stop at, unless it is given an agent")
    seed, budget = _validate.whole("seed", seed), _validate.whole("max_episodes", max_episodes)
    if save is not None:
        save = _atomic.destination(save)
    with simulator.opened(env) as source:
        setting = declare(
            source.states,
            source.actions,
            delta=delta,
            horizon=horizon,
            gamma=gamma,
            reward_range=reward_range,
            rewards=rewards,
            stationary=stationary,
            deterministic=deterministic,
            terminates=terminates,
            min_return=min_return,
            max_return=max_return,
            available=available,
            shares=LEARNING_SHARES if agent is None else LOG_SHARES,  # no trial interrupts an agent
        )
        earlier = None if resume is None else resuming.earlier_run(resume, setting, agent, source.identity())
        if save is not None:
            resuming.check_replaceable(save, earlier)
        run = _Run(source, setting, epsilon or _NO_GOAL, seed, earlier, agent)
        with _terminal.deferred_interrupt() as pressed:
            try:
                stopped = run.go(budget, save, progress, pressed)
            except KeyboardInterrupt:  # a second press, for a simulator that hangs
                stopped = "interrupted"
            found = run.finish(stopped)
            if save is not None:
                _save(earlier if earlier and run.changed else found, save)
    if earlier and run.changed:  # the new episodes are of another process, and must not spoil the old
        warned = dataclasses.replace(earlier, warnings=(*earlier.warnings, _OLD_SIMULATOR))
        raise SimulatorError(run.changed, warned)
    if run.failure is not None:
        raise SimulatorError(run.failure[0], found) from run.failure[1]
    if stopped == "interrupted":
        raise _Interrupted(found)
    return found


class _Run:
    """One call of ``learn``. Every bound holds at all times, so the best bounds so far are kept."""

    def __init__(
        self,
        source: Simulator,
        setting: Setting,
        epsilon: float,
        seed: int,
        earlier: Certificate | None,
        agent: Agent | None = None,
    ) -> None:
        self.tally = earlier._tally.copy() if earlier else Tally(setting)
        self.source, self.setting, self.epsilon = source, self.tally.setting, epsilon
        self.schedule = copy.deepcopy(earlier._schedule) if earlier else Schedule()
        self.history: list[Any] = earlier.history.tolist() if earlier else []
        self.warnings = list(earlier.warnings) if earlier else []
        self.failure: tuple[str, Exception] | None = None
        self.upper = earlier.upper if earlier else math.inf
        self.best: tuple[float, Any] = (earlier.lower, earlier.policy) if earlier else (-math.inf, None)
        self.plan: Plan | None = None
        self.identity = (earlier._simulator if earlier else {}) or source.identity()
        self.before = earlier._tally.entries() if earlier else None
        self.changed: str | None = None  # how the new episodes contradict those before

        # An episode that is counted twice would falsify the certificate, so each call has its own stream.
        self.stream = earlier._streams if earlier else 0
        for_simulator, for_ties = np.random.SeedSequence(seed, spawn_key=[self.stream]).spawn(2)
        source.seed(int(for_simulator.generate_state(1)[0]))  # of 32 bits, which every generator accepts
        self.rng = np.random.default_rng(for_ties)
        self.player: Player | None = None
        if agent is not None:
            played = earlier.agent if earlier else None
            self.player = Player(agent, self.setting, self.rng, played, self.tally.episodes)

    def go(self, budget: int, save: Any, progress: bool | None, pressed: threading.Event) -> Any:
        """Plan and play by turns, and say why that ended."""
        episodes, saved = self.tally.episodes, time.monotonic()
        with _terminal.progress_bar(budget, "episodes", progress) as bar:
            bar.update(min(episodes, budget))
            while True:
                plan = self._plan()
                width = self.upper - self.best[0]
                if self.failure or self.changed:
                    return "failed"
                if pressed.is_set():
                    return "interrupted"
                if width <= self.epsilon or episodes >= budget:
                    return "epsilon" if width <= self.epsilon else "budget"
                goal = "" if self.epsilon == _NO_GOAL else f", to reach {self.epsilon:g}"
                bar.set_postfix_str(f"width {width:.3g}{goal}", refresh=False)
                if self.player:
                    play = partial(self.player.play, self.source, self.tally)
                else:
                    self.schedule.review(self.setting, plan.lower.policy, episodes, width, self.epsilon)
                    play = partial(self._play, self._next_policy(plan))
                for _ in range(min(self._batch(episodes, width), budget - episodes)):
                    try:
                        play()
                    except Exception as error:
                        self._fail(error, f"in episode {episodes + 1:,}")
                    episodes += 1
                    bar.update()
                    if self.failure or pressed.is_set():
                        break
                    if save is not None and time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                        _save(self._certificate("running"), save)
                        saved = time.monotonic()

    def finish(self, stopped: Any) -> Certificate:
        if self.plan is None or self.history[-1][0] != self.tally.episodes:
            self._plan()
        if self.stream and self.source.ignores_its_generator() and self.tally.is_random():
            self._warn(_REPLAY)
        if self.source.truncations and self.upper - self.best[0] > self.epsilon:
            self._warn("the simulator truncated some episodes, and what lies beyond its limit is never seen")
        if self.best[0] > self.upper:
            self._warn("the bounds have crossed, so an assumption is false or the chance delta has come up")
        return self._certificate(stopped)

    def _play(self, policy: list[list[int]]) -> None:
        self.schedule.begin_episode()
        self.schedule.end_episode(surely_earned(self.setting, *self.source.play(self.tally, policy)))

    def _plan(self) -> Plan:
        entries = self.tally.entries()
        try:
            if self.before is not None:
                refuting.check_unchanged(self.setting, self.before, entries)
        except Contradiction as error:
            self.changed = f"the simulator has changed: {error}; start anew, or restore it and resume again"
        try:
            refuting.check_clock(self.tally, entries)
        except Contradiction as error:
            self._fail(error, f"after {self.tally.episodes:,} episodes")
        plan = planner.plan(self.setting, entries, self.plan, self._tolerance())
        self._offer(plan.lower.start, plan.lower.policy)
        if trial := self.schedule.trial:
            self._offer(trial.lower(self.setting), trial.policy)
        self.upper, episodes = min(self.upper, plan.optimum), self.tally.episodes
        if self.history and self.history[-1][0] == episodes:
            self.history.pop()
        self.history.append((episodes, self.best[0], self.upper))
        self.plan = plan
        return plan

    def _offer(self, lower: float, policy: np.ndarray) -> None:
        if lower >= self.best[0]:
            self.best = lower, policy if self.setting.horizon else policy[0]

    def _tolerance(self) -> float:
        """Discounted values need be no more exact than a small part of the width."""
        least, greatest = self.setting.value_range
        goal = 1e-5 * (greatest - least) if self.epsilon == _NO_GOAL else self.epsilon
        return max(goal, self.upper - self.best[0] if self.history else 0) / 200

    def _batch(self, episodes: int, width: float) -> int:
        """How many episodes to play before planning again."""
        distance = 1e6 if self.epsilon == _NO_GOAL else min(width / self.epsilon, 1e6)
        growth = min(_LEAST_GROWTH * distance**2, _MOST_GROWTH)
        return max(1, int(growth * episodes), self.setting.n_pairs // _PAIRS_PER_EPISODE)

    def _next_policy(self, plan: Plan) -> list[list[int]]:
        """The policy on trial, or else one that is greedy for the upper bound, with ties broken at random."""
        if trial := self.schedule.trial:
            policy, rest = trial.policy, _REST_ON_TRIAL
        else:
            ties = planner.optimistic_actions(plan.tolled)
            policy, rest = (ties * (1 + self.rng.random(ties.shape))).argmax(axis=2), _REST_EXPLORING
        if self.setting.horizon:
            return policy.tolist()
        least, greatest = self.setting.value_range
        negligible = min(rest * self.epsilon / (greatest - least or 1), 1)
        length = math.log(negligible) / math.log(self.setting.gamma) if self.setting.gamma else 1
        return policy.tolist() * max(1, math.ceil(length))

    def _fail(self, error: Exception, when: str) -> None:
        if self.failure is not None:
            return
        if isinstance(error, Contradiction):
            message, verdict = f"{when}, {error}", "an assumption was false, so the certificate is void"
        elif isinstance(error, CannotPlay):
            message, verdict = f"{when}, {error}", "the data before it still count"
        else:
            message = f"{when}, the simulator failed with {type(error).__name__}: {error}"
            verdict = "if such failures depend on the outcome that they hide, the certificate is void"
        self.failure = message, error
        self._warn(f"{message}; {verdict}")

    def _warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def _certificate(self, stopped: Any) -> Certificate:
        entries, (lower, policy) = self.tally.entries(), self.best
        sets = confidence_sets(self.setting, entries)
        own = planner.bound(self.setting, sets, UPPER, np.atleast_2d(policy), tolerance=self._tolerance())
        assert self.plan is not None
        if self.player:
            try:
                self.player.note_policy()
            except CannotPlay as error:
                self._fail(error, f"after {self.tally.episodes:,} episodes")
                stopped = "failed"
        return Certificate(
            policy,
            lower,
            self.upper,
            min(own.start, self.upper),
            None if self.epsilon == _NO_GOAL else self.epsilon,
            stopped,
            np.array(self.history, float),
            needs(self.setting, entries, self.plan.lower, self.plan.upper),
            tuple(self.warnings),
            agent=self.player.report(sets, self.upper, self._tolerance()) if self.player else None,
            _tally=self.tally,
            _streams=self.stream + 1,
            _schedule=self.schedule,
            _simulator=self.identity,
        )


def _save(found: Certificate, path: Any) -> None:
    """A full disk must not cost the data that are still in memory."""
    try:
        found.save(path)
    except OSError as error:
        warnings.warn(f"could not save the certificate: {error}", stacklevel=3)
