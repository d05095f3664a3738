"""Checking what a caller asks of a run. `run`, `resume` and `sweep` all refuse by these rules."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from pacrl._validate import choice, whole, within
from pacrl.agents.protocol import Agent, problem_for
from pacrl.experiment.phased.engine import most_episodes
from pacrl.experiment.result import Snapshot
from pacrl.experiment.rewards import read_rewards
from pacrl.experiment.setup import Setup
from pacrl.experiment.stepwise.definition_one import DefinitionOne
from pacrl.experiment.stepwise.engine import StepwiseEngine
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP

Measure = Literal["greedy-policy", "action-gap", "definition-1", "average-reward", "none"]
EngineChoice = Literal["auto", "stepwise", "skipping"]
MEASURES: tuple[str, ...] = get_args(Measure)
ENGINES: tuple[str, ...] = get_args(EngineChoice)
#: The measures under which a run has a regret, but counts no mistakes.
REGRET_ONLY = ("average-reward", "none")
_MOST_RECORDED = 10**7


@dataclass(frozen=True)
class Span:
    """How far to run, and where to look on the way."""

    until: int
    unit: str
    probes: frozenset[int]
    stop_when: Callable[[Snapshot], object] | None
    #: Further times at which to ask ``stop_when``.
    looks: frozenset[int] = frozenset()


def read_request(
    agent: Agent,
    mdp: EpisodicMDP | DiscountedMDP,
    *,
    episodes: Any,
    steps: Any,
    engine: Any,
    measure: Any,
    epsilon: Any,
    stop_when: Any,
    seed: Any = 0,
    probes: Any = (),
    record: bool = False,
    rewards: Any = "mean",
    thresholds: Any = (),
) -> tuple[Setup, Span]:
    """The arguments of `pacrl.run`, or an error that names the one at fault."""
    check_agent_and_model(agent, mdp)
    if (steps if isinstance(mdp, EpisodicMDP) else episodes) is not None:
        agent.start(problem_for(agent, mdp), np.random.default_rng(0))  # report a wrong model first
    span = read_span(mdp, 0, episodes, steps, probes, stop_when, record)
    engine = choice("engine", engine, ENGINES)
    own_effort = measure if isinstance(measure, DefinitionOne) else DefinitionOne()
    measure = "definition-1" if isinstance(measure, DefinitionOne) else choice("measure", measure, MEASURES)
    if isinstance(mdp, EpisodicMDP) and measure not in ("greedy-policy", "none"):
        raise ValueError(f"measure {measure!r} is for discounted models; episodes use 'greedy-policy'")
    if record and engine == "skipping":
        raise ValueError("record=True needs engine 'stepwise' or 'auto', got 'skipping'")
    rewards, thresholds = read_rewards(mdp, rewards), _read_thresholds(thresholds, measure)
    if thresholds and epsilon is None and getattr(agent, "epsilon", None) is None:
        epsilon = thresholds[0]
    if measure == "average-reward" and epsilon is not None:
        raise ValueError(
            f"measure 'average-reward' counts no mistakes, so it takes no epsilon, got {epsilon}"
        )
    epsilon = None if measure in REGRET_ONLY else read_epsilon(agent, epsilon)
    seed, effort = whole("seed", seed), own_effort if measure == "definition-1" else None
    return Setup(agent, mdp, seed, engine, measure, effort, epsilon, rewards, thresholds, bool(record)), span


def check_is_agent(agent: Any) -> None:
    """Refuse what is no agent, such as an agent's class."""
    if isinstance(agent, type) or not callable(getattr(agent, "start", None)):
        raise TypeError(
            f"agent must be an object with a start method, such as pacrl.UBEV(), got {agent!r:.80}"
        )


def check_agent_and_model(agent: Any, mdp: Any) -> None:
    """Refuse what is no agent, or no model that an agent can learn."""
    check_is_agent(agent)
    if not isinstance(mdp, EpisodicMDP | DiscountedMDP):
        raise TypeError(f"mdp must be an EpisodicMDP or a DiscountedMDP, got {type(mdp).__name__}")
    low, high = mdp.rewards.min(), mdp.rewards.max()
    if low < 0 or high > 1:
        raise ValueError(
            f"agents need rewards in [0, 1], but mdp has a reward of {float(low if low < 0 else high)}; "
            "rescale them with pacrl.rescale_rewards(mdp), or --rescale on the command line"
        )


def read_epsilon(agent: Any, epsilon: Any = None) -> float:
    """The loss above which a mistake is counted: the one given, or else the agent's own."""
    if epsilon is None and getattr(agent, "epsilon", None) is None:
        raise TypeError(
            f"{type(agent).__name__} has no epsilon of its own, so pass epsilon= to say what a mistake is, "
            "or measure regret alone with measure='none' (or 'average-reward', in a continuing model)"
        )
    return float(within("epsilon", agent.epsilon if epsilon is None else epsilon, "(0, inf)"))


def _read_thresholds(thresholds: Any, measure: str) -> tuple[float, ...]:
    """Distinct positive numbers, in increasing order."""
    if thresholds is None:
        return ()
    if not np.iterable(thresholds) or isinstance(thresholds, str | bytes):
        raise TypeError(f"thresholds must be a list of losses, such as [0.01, 0.1], got {thresholds!r}")
    losses = sorted({float(within("each of thresholds", each, "(0, inf)")) for each in thresholds})
    if losses and measure not in ("greedy-policy", "action-gap"):
        why = "is estimated for one epsilon only" if measure == "definition-1" else "counts no mistakes"
        raise ValueError(
            f"thresholds need the measure 'greedy-policy' or 'action-gap', got {measure!r}, which {why}"
        )
    return tuple(losses)


def read_span(
    mdp: EpisodicMDP | DiscountedMDP,
    now: int,
    episodes: Any,
    steps: Any,
    probes: Any,
    stop_when: Any,
    record: bool,
) -> Span:
    """The stretch of a run that begins at time ``now``."""
    lengths = {"episodes": episodes, "steps": steps}
    unit, other = ("episodes", "steps") if isinstance(mdp, EpisodicMDP) else ("steps", "episodes")
    if lengths[unit] is None or lengths[other] is not None:
        given = "no length" if lengths[other] is None else f"{other}={lengths[other]}"
        raise TypeError(f"a run on {mdp!r} is measured in {unit}, got {given}")
    until = now + whole(unit, lengths[unit])
    transitions = until * getattr(mdp, "horizon", 1)
    most = max(StepwiseEngine.limit, most_episodes(mdp) if isinstance(mdp, EpisodicMDP) else 0)
    if until > most:
        raise ValueError(
            f"{unit} must be at most {most:,} in all, the most that any engine can count exactly here, "
            f"got {until:,}"
        )
    if record and transitions > _MOST_RECORDED:
        raise ValueError(f"record keeps at most {_MOST_RECORDED:,} transitions, got a run of {transitions:,}")
    if not isinstance(probes, Iterable) or isinstance(probes, str):
        raise TypeError(f"probes must be a list of times, got {probes!r}")
    if stop_when is not None and not callable(stop_when):
        raise TypeError(f"stop_when must be a function of a snapshot, got {stop_when!r}")
    times = frozenset(whole("each of probes", time, minimum=now, maximum=until) for time in probes)
    return Span(until, unit, times, stop_when)
