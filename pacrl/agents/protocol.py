"""What an agent must do to be run, measured and swept.

An *agent* holds settings and never changes. Its ``start`` returns a *learner*, which holds all that
is learned in one run.
"""

import dataclasses
import inspect
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import numpy as np
from scipy import sparse

from pacrl.mdp.models import DiscountedMDP, EpisodicMDP

__all__ = ["Agent", "Guarantee", "Learner", "PhasedLearner", "Problem", "compiled"]

#: More visits than any run can count.
NEVER = 2**62

#: Why none of our agents claims its theorem on a model in which a state lacks an action.
NEEDS_EVERY_ACTION = "the theorem is stated for models in which every state has every action"

#: What an agent may ask to be told of a model, besides its sizes.
TELLABLE = ("rewards", "successors")

_Class = TypeVar("_Class", bound=type)


class _Withheld:
    """Stands in the class for a field that a problem lacks, and says why when it is read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, problem: object, owner: type | None = None) -> "_Withheld":
        if problem is None:
            return self
        raise AttributeError(
            f"this agent was not told the {self._name}: a problem holds only what the agent's `told` "
            "names, and an environment with no table has neither rewards nor successors to tell"
        )

    def __repr__(self) -> str:
        return "<not told>"


@dataclass(frozen=True, eq=False)
class Problem:
    """What an agent is told before it starts. That never includes the transition probabilities.

    ``rewards`` and ``successors`` may be left out. Reading one that was raises an AttributeError.

    >>> Problem(n_states=6, n_actions=2, horizon=10, gamma=None).told
    ()
    """

    n_states: int
    n_actions: int
    #: The length of an episode, or None if the problem is discounted.
    horizon: int | None
    #: The discount, or None if the problem is episodic.
    gamma: float | None
    #: Mean rewards, ``[t, s, a]`` or ``[s, a]``, for algorithms that take them as known.
    rewards: np.ndarray = dataclasses.field(default=cast(np.ndarray, _Withheld()), repr=False)
    #: Row ``s * n_actions + a`` marks the states that can follow the pair, for those that know them.
    #: Unless the problem is ``stationary``, the row is ``(t * n_states + s) * n_actions + a``.
    successors: sparse.csr_array = dataclasses.field(default=cast(sparse.csr_array, _Withheld()), repr=False)
    #: Booleans ``[s, a]``, by default all true. Neither ``act`` nor ``policy`` may take an action that a
    #: state lacks. Its ``rewards`` and ``successors`` only repeat those of the state's first available one.
    available: np.ndarray = dataclasses.field(default=cast(np.ndarray, None), repr=False)
    #: Whether the transitions are the same at every step. The rewards may depend on the step either way.
    stationary: bool = True
    #: Whether the reward that is paid can differ from its mean.
    random_rewards: bool = False
    #: Whether a pair's rewards are sure to have the same law at every step, so that they may be pooled.
    stationary_rewards: bool = False

    def __post_init__(self) -> None:
        for name in TELLABLE:
            if isinstance(vars(self)[name], _Withheld | None):
                del vars(self)[name]
        if self.available is None:
            object.__setattr__(self, "available", np.ones((self.n_states, self.n_actions), bool))

    @classmethod
    def of(
        cls,
        mdp: EpisodicMDP | DiscountedMDP,
        *,
        told: tuple[str, ...] = TELLABLE,
        random_rewards: bool = False,
    ) -> "Problem":
        """The problem that a model poses. Of its rewards and successors it holds those named in ``told``."""
        horizon, gamma = (mdp.horizon, None) if isinstance(mdp, EpisodicMDP) else (None, mdp.gamma)
        told = _checked_told(told)
        fields: dict[str, Any] = {
            "rewards": mdp.rewards if "rewards" in told else None,
            "successors": mdp.kernel.astype(bool) if "successors" in told else None,
            "available": mdp.available,
            "stationary": mdp.stationary,
            "stationary_rewards": mdp.stationary and (horizon is None or _same_at_each_step(mdp.rewards)),
            "random_rewards": random_rewards,
        }
        return cls(mdp.n_states, mdp.n_actions, horizon, gamma, **fields)

    @property
    def told(self) -> tuple[str, ...]:
        """Which of ``"rewards"`` and ``"successors"`` it holds."""
        return tuple(name for name in TELLABLE if name in vars(self))

    @property
    def policy_shape(self) -> tuple[int, ...]:
        """``(horizon, n_states)`` if episodic, and ``(n_states,)`` if discounted."""
        return (self.n_states,) if self.horizon is None else (self.horizon, self.n_states)

    def require_horizon(self, agent: object) -> int:
        """The horizon, or an error that says that this agent needs one."""
        if self.horizon is None:
            name = type(agent).__name__
            raise TypeError(f"mdp must be episodic for {name}, got gamma={self.gamma}; give it a horizon")
        return self.horizon

    def require_gamma(self, agent: object) -> float:
        """The discount, or an error that says that this agent needs one."""
        if self.gamma is None:
            raise TypeError(
                f"mdp must be discounted for {type(agent).__name__}, got horizon={self.horizon}; "
                "give it a gamma, or convert it with pacrl.to_discounted"
            )
        return self.gamma


def _same_at_each_step(rewards: np.ndarray) -> bool:
    return rewards.strides[0] == 0 or bool((rewards == rewards[0]).all())


@dataclass(frozen=True, init=False)
class Guarantee:
    """Whether a theorem covers an agent's settings on a problem, and which one, or why none does."""

    covered: bool
    reason: str
    #: The count that the theorem bounds, named as in `pacrl.run`, if it matters which.
    measure: str | None
    #: Whether a constant was chosen by trial, and not by a theorem.
    tuned: bool

    def __init__(
        self, covered: bool, reason: str, measure: str | None = None, tuned: bool | None = None
    ) -> None:
        if tuned is None:  # the first release's manual told agents to say it in the reason
            tuned = not covered and "tuned" in re.findall(r"\w+", str(reason))
        vars(self).update(covered=covered, reason=reason, measure=measure, tuned=bool(tuned))


class Learner(Protocol):
    """The state of one run. It must survive ``copy.deepcopy``, which is how a run is probed and forked.

    ``t`` counts from 0: it is the step within the episode, or the step of a discounted run.
    """

    @property
    def policy(self) -> np.ndarray:
        """The current greedy policy: integers, with shape ``problem.policy_shape``."""

    def act(self, t: int, state: int) -> int:
        """The action to take. It may differ from the policy's, in order to explore."""

    def observe(self, t: int, state: int, action: int, reward: float, next_state: int) -> bool | None:
        """Learn from one transition. Returning False promises that the policy did not change."""


class PhasedLearner(Learner, Protocol):
    """An episodic learner that keeps one policy for a *phase*, so that a run can skip to the phase's end.

    A pair is *due* once it needs no more visits. A phase ends with the first episode that leaves a pair
    due, and the policy may change only in that episode's last ``observe``. ``act`` returns the policy's
    action and does nothing else. Having the two members below declares all this. A subclass or wrapper
    that overrides ``act``, or ``observe`` without ``observe_many``, is played as an ordinary learner.

    An optional ``describe_phase(mdp)`` is called as each phase begins. It returns a dict with any of the
    optional fields of :class:`Phase`, where ``updated`` belongs to the phase that has just ended.
    """

    @property
    def visits_needed(self) -> np.ndarray:
        """Integers ``[s, a]``: the further visits that make each pair due, or ``2**62`` for never.

        Visits at any step count. A learner that counts each step apart returns ``[t, s, a]``.
        """

    def observe_many(
        self,
        t: np.ndarray,
        state: np.ndarray,
        action: np.ndarray,
        reward: np.ndarray,
        next_state: np.ndarray,
        count: np.ndarray,
    ) -> None:
        """Do what ``count[i]`` calls of ``observe(t[i], state[i], ...)`` would do, for every ``i``.

        The calls make up whole episodes that leave no pair due. A pair can occur in several rows:
        with random rewards there is one for each distinct step, reward and next state.
        """


if TYPE_CHECKING:

    class AnyLearner(Learner, Any):
        """A learner whose further members, such as ``q``, type checkers take on trust."""

else:
    AnyLearner = Learner


class Agent(Protocol):
    """An algorithm with its settings, usually a frozen dataclass.

    Three members are optional: ``epsilon``, the accuracy at which mistakes are counted by default;
    ``guarantee(problem)``, which returns a :class:`Guarantee`; and ``told``, a tuple drawn from
    ``"rewards"`` and ``"successors"``, which names what its problem is to hold. Without ``told`` an agent
    is told both, and so is a subclass that overrides ``start`` or ``guarantee`` and does not repeat it.
    """

    def start(self, problem: Problem, rng: np.random.Generator) -> Learner:
        """A learner that has seen nothing. All its randomness must come from ``rng``."""


def compiled(learner_class: _Class) -> _Class:
    """Have numba compile a learner's ``act`` and ``observe`` into the loop that runs it.

    The class must be a ``typing.NamedTuple`` of arrays, numbers and perhaps the ``rng``, with a field
    ``policy``. Its methods change the arrays in place, and may call functions that numba can compile.
    Without the decorator the same class runs as plain Python.

    Examples
    --------
    >>> import numpy as np, pacrl, typing
    >>> @pacrl.compiled
    ... class Switcher(typing.NamedTuple):
    ...     policy: np.ndarray
    ...     def act(self, t, state):
    ...         return self.policy[state]
    ...     def observe(self, t, state, action, reward, next_state):
    ...         if reward == 0:
    ...             self.policy[state] = 1 - action  # in place, since a tuple's fields are fixed
    >>> learner = Switcher(np.zeros(2, int))
    >>> learner.observe(0, 0, 0, 0.0, 1)  # outside a run it is plain Python, and easy to test
    >>> learner.policy
    array([1, 0])
    """
    if not issubclass(learner_class, tuple) or "policy" not in getattr(learner_class, "_fields", ()):
        raise TypeError(f"compiled needs a NamedTuple with a field 'policy', got {learner_class!r}")
    learner_class._compiled = True  # type: ignore[attr-defined]
    return learner_class


def is_compiled(learner: Any) -> bool:
    """Whether a learner's class was marked with :func:`compiled`."""
    return getattr(learner, "_compiled", False) is True


def why_not_phased(learner: Any) -> str | None:
    """What keeps a learner from being played as a :class:`PhasedLearner`, or None if nothing does."""
    # A wrapper may hand out the methods of another object, so look at the one that they are bound to.
    owner = getattr(getattr(learner, "observe_many", None), "__self__", None)
    classes = [each for each in type(owner).__mro__ if each is not PhasedLearner]
    declaring = [place for place, each in enumerate(classes) if "observe_many" in vars(each)]
    if not declaring or not hasattr(learner, "visits_needed"):
        return "lacks visits_needed or the method observe_many"
    for name, place in (("act", declaring[-1]), ("observe", declaring[0])):
        bound_to = getattr(getattr(learner, name, None), "__self__", None)
        if bound_to is not owner or any(name in vars(each) for each in classes[:place]):
            return f"overrides {name}, which skipping would bypass"
    return None


def one_state_updates(learner_class: _Class) -> _Class:
    """Promise that ``observe`` changes the policy only at its ``state``. Counting then looks only there."""
    learner_class._one_state_updates = True  # type: ignore[attr-defined]
    return learner_class


def has_one_state_updates(learner: Learner) -> bool:
    """Whether a learner's own class made that promise. A subclass might break it, so none inherits it."""
    return "_one_state_updates" in vars(type(learner))


def settings_of(agent: Any) -> dict[str, Any]:
    """An agent's settings by name."""
    if dataclasses.is_dataclass(agent):
        return {field.name: getattr(agent, field.name) for field in dataclasses.fields(agent)}
    if hasattr(agent, "_asdict"):
        return dict(agent._asdict())
    return dict(getattr(agent, "__dict__", {}))


def told_of(agent: Any) -> tuple[str, ...]:
    """What an agent asks to be told, in the order of `TELLABLE`."""
    if inspect.getattr_static(agent, "told", None) is None:  # a wrapper may need more than what it wraps
        return TELLABLE
    for members in (getattr(agent, "__dict__", {}), *map(vars, type(agent).__mro__)):
        if "told" in members:
            return _checked_told(agent.told) if _declares(agent.told) else TELLABLE
        if "start" in members or "guarantee" in members:  # and so may a subclass
            break
    return TELLABLE


def _declares(told: Any) -> bool:
    """An agent written for the first release may use the name ``told`` for something else."""
    names = told if isinstance(told, list | set | frozenset) else [told]
    return isinstance(told, tuple) or any(isinstance(name, str) and name in TELLABLE for name in names)


def _checked_told(told: Any) -> tuple[str, ...]:
    if not isinstance(told, tuple | list | set | frozenset) or any(name not in TELLABLE for name in told):
        raise ValueError(f"told must be a tuple drawn from 'rewards' and 'successors', got {told!r}")
    return tuple(name for name in TELLABLE if name in told)


def problem_for(agent: Any, mdp: EpisodicMDP | DiscountedMDP, *, random_rewards: bool = False) -> Problem:
    """The problem that a model poses, with only what the agent asks to be told."""
    return Problem.of(mdp, told=told_of(agent), random_rewards=random_rewards)


def rewards_out_of_range(problem: Problem) -> bool:
    """Whether the problem shows a reward outside [0, 1]. If it shows none, `pacrl.run` has checked them."""
    return "rewards" in problem.told and not 0 <= problem.rewards.min() <= problem.rewards.max() <= 1


def why_outside_theorem(agent: Any, original: type[Agent], problem: Problem) -> str | None:
    """What, if anything, rules out a theorem about ``original`` in a problem that goes on for ever."""
    if type(agent).start is not original.start:
        return f"the theorem is about {original.__name__}, not this variant"
    if problem.horizon is not None:
        return "the theorem is stated for a problem that goes on for ever"
    if rewards_out_of_range(problem):
        return "the proof needs rewards in [0, 1]"
    if not problem.available.all():
        return NEEDS_EVERY_ACTION
    if not problem.stationary:
        return "the theorem is stated for transitions that are the same at every step"
    return None


def guarantee_of(agent: Any, problem: Problem) -> Guarantee:
    """What the agent says of itself, or that it claims nothing."""
    if hasattr(agent, "guarantee"):
        return agent.guarantee(problem)
    return Guarantee(False, "this agent states no guarantee")
