"""Short runs of an agent, in which whatever goes wrong becomes a fault in plain words."""

import contextlib
import copy
import inspect
import numbers
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pacrl.agents.protocol import (
    Problem,
)
from pacrl.experiment.protocol import checked_policy, other_kind_advice
from pacrl.experiment.result import Result
from pacrl.experiment.rewards import Rewards
from pacrl.experiment.runner import run
from pacrl.experiment.setup import problem_posed
from pacrl.experiment.stepwise.dispatch import may_have_changed, refresh
from pacrl.experiment.stepwise.world import make_world, pay
from pacrl.mdp.models import MDP, EpisodicMDP, lacking
from pacrl.mdp.sampling import draw

TRANSITIONS = 1000  # in each trial run
_MOST_NAMED = 3
_ON_CHANGING_TRANSITIONS = (
    " That was on a model whose transitions change with the step. If it assumes that they do not, read"
    " problem.stationary: when that is false, problem.successors has a row for each step, state and action."
)


class Task(NamedTuple):
    """What an agent is tried on."""

    mdp: MDP
    rewards: Rewards


class Fault(Exception):
    """A problem after which the remaining checks would mean nothing."""


def is_refusal(error: BaseException | None) -> bool:
    if not isinstance(error, TypeError):
        return False
    return traceback.extract_tb(error.__traceback__)[-1].name in ("require_horizon", "require_gamma")


@contextlib.contextmanager
def calling(what: str, advice: str = "") -> Iterator[None]:
    """Turn an exception in the agent's code into a fault that says where it arose."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.name == what]
        place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
        text = f"{what} raised {type(error).__name__}: {error}{place}."
        explains_itself = is_refusal(error) or frames[-1].filename == inspect.getfile(Problem)
        raise Fault(text if explains_itself else text + advice) from error


class Trial:
    """A run in plain Python that checks every call. The model's randomness is the same in every trial."""

    def __init__(self, agent: Any, task: Task, seed: int) -> None:
        self.mdp, self.problem = task.mdp, problem_posed(agent, *task)
        self.world, self.payout = make_world(task.mdp, np.random.SeedSequence(0), task.rewards)
        self.state = 0
        self.latest = (0, 0, 0, 0.0, 0)  # the arguments of the latest observe
        self.trace: list[tuple[int, int]] = []  # each action, and a hash of the policy after it
        self.advice = "" if self.problem.stationary else _ON_CHANGING_TRANSITIONS
        with calling("start", self.advice or f" {other_kind_advice(self.problem.horizon is not None)}."):
            self.learner = agent.start(self.problem, np.random.default_rng(seed))
        with calling("policy"):
            missing = [name for name in ("policy", "act", "observe") if not hasattr(self.learner, name)]
        if missing:
            given = type(self.learner).__name__
            raise Fault(f"start must return a learner, but its {given} has no {' or '.join(missing)}.")
        refresh(self.learner)

    def play(self, transitions: int = TRANSITIONS) -> "Trial":
        horizon, policy, world = self.problem.horizon, self._policy(), self.world
        for _ in range(transitions):
            t = len(self.trace) if horizon is None else len(self.trace) % horizon
            if t == 0:
                self.state = int(draw(world.sampler, world.sampler.start_row, world.stream))
            state, action = self.state, self._act(t)
            reward = float((self.mdp.rewards if horizon is None else self.mdp.rewards[t])[state, action])
            row = t * world.rows_per_step + state * self.mdp.n_actions + action
            self.state = int(draw(world.sampler, row, world.stream))
            if self.payout is not None:
                reward, self.state = pay(self.payout, reward, self.state)
            self.latest = (t, state, action, reward, self.state)
            with calling("observe", self.advice):
                answer = self.learner.observe(*self.latest)
            if not (answer is None or isinstance(answer, numbers.Integral | np.bool_)):
                raise Fault(f"observe must return True, False or None, but returned {type(answer).__name__}.")
            before, policy = policy, self._policy()
            if policy != before and not may_have_changed(answer):
                raise Fault(
                    "observe returned False though the policy changed, so mistakes would be counted for an "
                    "old policy. Return True when it changes, or always None."
                )
            self.trace.append((action, hash(policy)))
        return self

    def fork(self) -> "Trial":
        """The same trial from here on, with a deep copy of the learner."""
        fork = copy.copy(self)
        fork.world, fork.trace = self.world._replace(stream=self.world.stream.copy()), list(self.trace)
        fork.payout = copy.deepcopy(self.payout)
        try:
            fork.learner = copy.deepcopy(self.learner)
        except Exception as error:
            raise Fault(
                f"The learner cannot be deep-copied ({type(error).__name__}: {error}). Results, probes and "
                "forks hold copies, so keep no open file, lock or generator function in it."
            ) from error
        return fork

    def _act(self, t: int) -> int:
        with calling("act", self.advice):
            action = self.learner.act(t, self.state)
        if not (isinstance(action, numbers.Integral) and 0 <= int(action) < self.mdp.n_actions):
            shown = action.item() if isinstance(action, np.generic) else action
            raise Fault(
                f"act returned an invalid action, {shown!r}. It must be an integer from 0 to "
                f"{self.mdp.n_actions - 1}."
            )
        if not self.mdp.available[self.state, int(action)]:
            raise Fault(
                f"act returned {lacking(self.mdp, self.state, int(action))}. Choose from problem.available."
            )
        return int(action)

    def _policy(self) -> bytes:
        with calling("policy"):
            return checked_policy(self.learner, self.problem.policy_shape, self.mdp).tobytes()


def listed(paths: list[str]) -> str:
    names = list(dict.fromkeys(path.partition("[")[0] or path for path in paths))
    return ", ".join(names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)


def short_run(agent: Any, task: Task) -> Result:
    mdp, rewards = task
    episodes, steps = (
        (-(-TRANSITIONS // mdp.horizon), None) if isinstance(mdp, EpisodicMDP) else (None, TRANSITIONS)
    )
    return run(
        agent,
        mdp,
        episodes=episodes,
        steps=steps,
        measure="none",
        rewards=rewards,
        record=True,
        progress=False,
    )
