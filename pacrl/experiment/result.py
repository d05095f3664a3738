"""What a run returns."""

import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pacrl._validate import exact
from pacrl.agents.protocol import TELLABLE, Agent, AnyLearner
from pacrl.experiment.phased.phase_table import PhaseTable
from pacrl.experiment.protocol import Engine
from pacrl.experiment.rewards import are_random
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["History", "Result", "Snapshot"]

_SAME = 1e-14  # thresholds this close, as a share, are one: np.geomspace misses 0.1 by about a tenth of it
_TOLD = {
    ("rewards", "successors"): "the mean rewards and the possible successors",
    ("rewards",): "the mean rewards, but not the possible successors",
    ("successors",): "the possible successors, but not the rewards",
    (): "neither rewards nor successors",
}
_PAID = {"sampled": "sampled: each transition's own", "bernoulli": "bernoulli: coins with the model's means"}


@dataclass(frozen=True, eq=False)
class History:
    """Running totals at times that are evenly spaced on a logarithmic axis, and at the end."""

    time: np.ndarray
    mistakes: np.ndarray
    regret: np.ndarray


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A run as it stood after ``time`` episodes or steps."""

    #: The number of episodes or steps played.
    time: int
    #: How many of them were mistakes.
    mistakes: int
    #: Episodic: the exact losses of the episodes' policies, plus the exact cost of each action that
    #: departed from them. Discounted, or with no measure: the sum of the gaps of the actions taken.
    #: With the measure "average-reward": time x the best average reward, less the mean rewards earned.
    regret: float
    #: The greedy policy, ``[s]`` or ``[t, s]``.
    policy: np.ndarray = field(repr=False)
    #: A copy of the learner, with its counts, estimates or confidence sets.
    learner: AnyLearner = field(repr=False)
    #: The losses that were passed to `pacrl.run` as ``thresholds``, in increasing order.
    thresholds: tuple[float, ...] = field(default=(), repr=False, kw_only=True)
    _mistakes_by_threshold: tuple[int, ...] = field(default=(), repr=False, kw_only=True)

    def mistakes_at(self, threshold: float) -> int:
        """The mistakes that this run would have counted with ``epsilon=threshold``, one of its `thresholds`.

        >>> import pacrl
        >>> agent, river = pacrl.UCFH(0.1, 0.1, m=1e4), pacrl.gallery.river_swim(6, horizon=10)
        >>> result = pacrl.run(agent, river, episodes=1000, thresholds=[0.01, 0.3])
        >>> result.mistakes_at(0.3) == pacrl.run(agent, river, episodes=1000, epsilon=0.3).mistakes
        True
        """
        wanted = float(exact("threshold", threshold))
        if not self.thresholds:
            raise ValueError(f"this run had no thresholds; run it with thresholds=[{threshold}, ...]")
        nearest = min(self.thresholds, key=lambda each: abs(each - wanted))
        if not math.isclose(nearest, wanted, rel_tol=_SAME):
            raise ValueError(
                f"threshold must be one of those passed to run as thresholds=, got {threshold}; "
                f"the nearest is {nearest}"
            )
        return self._mistakes_by_threshold[self.thresholds.index(nearest)]


@dataclass(frozen=True, eq=False, repr=False)
class Result(Snapshot):
    """A finished run: its last snapshot, and all that is needed to read it or to go on with it."""

    #: Which count ``mistakes`` is: "greedy-policy", "action-gap" or "definition-1". Under
    #: "average-reward" and "none" there is no count.
    measure: str
    #: The loss above which an episode or step is a mistake, or None if none are counted.
    epsilon: float | None
    #: For "definition-1", where ``mistakes`` is an estimate: bounds on the true count. Otherwise None.
    interval: tuple[int, int] | None
    #: The number of the last mistaken episode or step, counting from 1; 0 if none, None if unknown.
    last_mistake: int | None
    #: The mistakes and the regret so far, at twenty times to a decade.
    history: History
    #: A snapshot for each time in ``probes`` that the run reached.
    probes: tuple[Snapshot, ...]
    #: For a phased learner, such as UCFH's, the table of phases. Otherwise None.
    phases: PhaseTable | None
    #: With ``record=True``: every ``state``, ``action``, ``reward`` and ``next_state``. Otherwise None.
    transitions: np.ndarray | None
    #: Whether ``stop_when`` or Ctrl-C ended the run before its full length.
    stopped_early: bool
    #: The agent that was run.
    agent: Agent
    #: The agent's settings by name.
    settings: dict[str, Any]
    #: Whether a theorem covers these settings on this model.
    covered: bool
    #: Which theorem, or why none does.
    coverage: str
    #: Whether the agent says that one of its constants is tuned.
    tuned: bool
    #: The model that it was run on.
    mdp: EpisodicMDP | DiscountedMDP
    #: The seed that fixes the run.
    seed: int
    #: "stepwise" or "skipping".
    engine: str
    _engine: Engine
    #: What the learner was paid: "mean", "sampled" or "bernoulli".
    rewards: str = field(default="mean", kw_only=True)
    #: Which of "rewards" (their means) and "successors" the agent was told before it started.
    told: tuple[str, ...] = field(default=TELLABLE, kw_only=True)
    _progress: Any = field(default=None, kw_only=True)

    @property
    def unit(self) -> Literal["episodes", "steps"]:
        """What ``time`` and ``mistakes`` count: "episodes" or "steps"."""
        return "episodes" if isinstance(self.mdp, EpisodicMDP) else "steps"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole run, with its model, for :func:`load_run` or a ``checkpoint=``.

        An existing file is replaced only once the new one is complete, and never if it is write-protected.
        """
        self._progress.save(path)

    def plot(
        self, ax: "Axes | None" = None, *, quantity: Literal["mistakes", "regret"] = "mistakes", **line: Any
    ) -> "Axes":
        """Draw the ``"mistakes"`` or the ``"regret"`` so far against time. Returns the matplotlib axes."""
        from pacrl.display.runs import plot_history

        return plot_history(self, ax, quantity=quantity, **line)

    def plot_thresholds(self, ax: "Axes | None" = None, **line: Any) -> "Axes":
        """Draw the mistakes against the threshold: the uniform-PAC curve. Returns the matplotlib axes."""
        from pacrl.display.runs import plot_thresholds

        return plot_thresholds(self, ax, **line)

    def __repr__(self) -> str:
        mistakes = f"{self.mistakes:,}"
        if self.interval is not None:
            mistakes = f"about {mistakes}, between {self.interval[0]:,} and {self.interval[1]:,}"
        named = type(self.agent).__repr__ is not object.__repr__
        lines = {
            "agent": repr(self.agent) if named else type(self.agent).__name__,
            "model": repr(self.mdp),
            "told": _TOLD[self.told],
            "rewards": _PAID[self.rewards] if are_random(self.mdp, self.rewards) else None,
            self.unit: f"{self.time:,} (seed {self.seed}{', stopped early' if self.stopped_early else ''})",
            "mistakes": "not counted"
            if self.epsilon is None
            else f"{mistakes} ({self.measure} measure, epsilon={self.epsilon:g})",
            "regret": f"{self.regret:.4g}"
            + " (against the best average reward)" * (self.measure == "average-reward"),
            "theorem": f"{'covered' if self.covered else 'not covered'}: {self.coverage}",
        }
        return "\n".join(f"{name:<9}{text}" for name, text in lines.items() if text)
