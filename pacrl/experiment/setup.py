"""All that fixes a run but its length, and the engine that plays it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pacrl.agents.protocol import Agent, Problem, is_compiled, problem_for, why_not_phased
from pacrl.experiment.phased.engine import PhaseEngine
from pacrl.experiment.protocol import Engine
from pacrl.experiment.rewards import are_random
from pacrl.experiment.stepwise.definition_one import DefinitionOne, DefinitionOneEngine
from pacrl.experiment.stepwise.engine import StepwiseEngine
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP


def problem_posed(agent: Agent, mdp: EpisodicMDP | DiscountedMDP, rewards: str) -> Problem:
    """What an agent is told of a run that pays these rewards."""
    return problem_for(agent, mdp, random_rewards=are_random(mdp, rewards))


def check_is_learner(learner: Any) -> None:
    """Refuse what an agent's ``start`` returned, if it is no learner."""
    if missing := [member for member in ("policy", "act", "observe") if not hasattr(learner, member)]:
        raise TypeError(
            f"start must return a learner with {' and '.join(missing)}, got {type(learner).__name__}"
        )


@dataclass(frozen=True)
class Setup:
    """The checked arguments of `pacrl.run`. Of two runs with the same, the longer begins with the shorter."""

    agent: Agent
    mdp: EpisodicMDP | DiscountedMDP
    seed: int
    engine: str
    measure: str
    #: Given if the measure is "definition-1".
    effort: DefinitionOne | None
    epsilon: float | None
    rewards: str
    thresholds: tuple[float, ...]
    record: bool

    def new_learner(self, rng: np.random.Generator) -> Any:
        """A learner that has seen nothing, or an error if the engine cannot play it."""
        learner = self.agent.start(problem_posed(self.agent, self.mdp, self.rewards), rng)
        check_is_learner(learner)
        if is_compiled(learner) and not isinstance(learner.policy, np.ndarray):
            raise TypeError(f"a compiled learner's policy must be an array, got {learner.policy!r}")
        if self.engine == "skipping" and (reason := why_not_phased(learner)):
            raise ValueError(
                f"engine 'skipping' is for a PhasedLearner, such as UCFH's, but {type(self.agent).__name__} "
                f"starts a {type(learner).__name__}, which {reason}"
            )
        if self.engine == "skipping" and not isinstance(self.mdp, EpisodicMDP):
            raise ValueError(f"engine 'skipping' is for episodic models, got {self.mdp!r}")
        return learner

    def new_engine(self) -> Engine:
        """The run at time 0."""
        mdp, record, paid, losses = self.mdp, self.record, self.rewards, self.thresholds
        epsilon = np.inf if self.epsilon is None else self.epsilon
        # The engines draw from the seed and its children. Each leaves one child free for the learner.
        seeds = np.random.SeedSequence(self.seed)
        _, rng, phased_rng = np.random.default_rng(self.seed).spawn(3)
        learner = self.new_learner(rng)
        if isinstance(mdp, EpisodicMDP) and why_not_phased(learner) is None:
            learner = self.new_learner(phased_rng)
            return PhaseEngine(learner, mdp, seeds, epsilon, self.engine, record, paid, losses)
        if isinstance(mdp, DiscountedMDP) and self.effort is not None:
            return DefinitionOneEngine(learner, rng, mdp, seeds, epsilon, self.effort, record, paid)
        return StepwiseEngine(learner, rng, mdp, seeds, epsilon, self.measure, record, paid, losses)
