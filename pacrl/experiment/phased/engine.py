"""Running a phased learner. One evaluation of a phase's policy gives its exact mistakes and regret."""

import copy
import time
from typing import Any, NamedTuple, Protocol

import numpy as np

from pacrl._terminal import unless_interrupted
from pacrl.agents.protocol import NEVER, PhasedLearner
from pacrl.experiment.phased.link import Link
from pacrl.experiment.phased.phase_table import Phase, PhaseTable
from pacrl.experiment.phased.playing import StepwisePlayer
from pacrl.experiment.phased.revisions import Revisions
from pacrl.experiment.phased.skipping import SkippingPlayer
from pacrl.experiment.rounding import episode_slack, warn_if_blurred
from pacrl.mdp.evaluation import evaluate, occupancy
from pacrl.mdp.models import EpisodicMDP
from pacrl.mdp.planning import solve

# Values this close, relative to their size, differ by rounding alone. Over 1e14 episodes that would show.
_ROUNDING = 1e-14
# Skipping a phase costs about as much as playing this many episodes, for each transition open to a policy.
_EPISODES_PER_ENTRY = 50
# Ctrl-C waits for a change of phase if the last took fewer seconds than this.
_BRIEF = 0.05


class Player(Protocol):
    """A way to produce a phase's episodes."""

    def play(self, episodes: int, weights: np.ndarray, most: int) -> tuple[int, np.ndarray | None]:
        """Play at most ``episodes`` episodes of the learner's current phase.

        ``weights`` is the policy's occupancy, and the run has at most ``most`` episodes left. Returns the
        number of episodes that left no pair due and, if the next one ended the phase, its transitions as
        the `Link`'s outcomes. The learner has yet to see that last episode. It may return early,
        even with no episodes, so that Ctrl-C is heard.
        """

    def catch_up(self) -> None:
        """Show the learner the episodes that have passed since it was last told of any."""


class _Assessment(NamedTuple):
    policy: np.ndarray
    value: float
    weights: np.ndarray  # the expected visits, in the shape of visits_needed


def most_episodes(mdp: EpisodicMDP) -> int:
    """The length of the longest phased run, in which every count of visits must stay below 2**62."""
    return (NEVER - 1) // mdp.horizon


def _amended(phase: Phase, **changes: Any) -> Phase:
    """As ``dataclasses.replace``, which would rebuild the phase's arrays."""
    return Phase(**vars(phase) | changes)


class PhaseEngine:
    """The `pacrl.experiment.protocol.Engine` for a `pacrl.PhasedLearner`.

    ``engine="auto"`` chooses afresh for each phase, from its expected length, and is named "skipping" once it
    has skipped one. Recording makes it stepwise throughout.
    """

    def __init__(
        self,
        learner: PhasedLearner,
        mdp: EpisodicMDP,
        seed_sequence: np.random.SeedSequence,
        epsilon: float,
        engine: str,
        record: bool,
        rewards: str = "mean",
        thresholds: tuple[float, ...] = (),
    ) -> None:
        self._mdp, self._epsilon, self._link = mdp, epsilon, Link(learner, mdp, rewards)
        self._stepwise = self._skipping = None
        if engine != "skipping":
            self._stepwise = StepwisePlayer(mdp, self._link, seed_sequence, record)
        if engine != "stepwise" and not record:
            self._skipping = SkippingPlayer(mdp, self._link, seed_sequence)
        self._break_even = _EPISODES_PER_ENTRY * mdp.kernel.nnz * mdp.n_states / mdp.kernel.shape[0]
        self.name = "stepwise"
        self.limit = most_episodes(mdp)

        self._optimal_value = solve(mdp).start_value
        self._slack = episode_slack(mdp, self._optimal_value)
        warn_if_blurred(min((epsilon, *thresholds)), self._slack)
        self._cutoffs, self._counts_above = (
            np.add(thresholds, self._slack),
            np.zeros(len(thresholds), np.int64),
        )
        self.time = self.mistakes = self.last_mistake = 0
        self._past: list[Phase] = []
        self._past_regret = 0.0
        self._policies, self._counts = Revisions(), Revisions()
        self._last: np.ndarray | None = (
            None  # the episode that ends the phase, once all before it have passed
        )
        self._changes_quickly = False
        self._begin_phase(self._assess(self._link.policy), self._describe())

    @property
    def learner(self) -> PhasedLearner:
        """The learner, having seen exactly ``time`` episodes."""
        self._player.catch_up()
        return self._link.learner

    @property
    def learner_as_it_is(self) -> PhasedLearner:
        """The learner, which has not been shown the latest episodes of a phase that is being skipped."""
        return self._link.learner

    @property
    def regret(self) -> float:
        """The loss summed over the episodes so far."""
        return self._past_regret + (self.time - self._phase.first_episode) * self._phase.loss

    @property
    def mistakes_by_threshold(self) -> tuple[int, ...]:
        """The episodes so far whose loss exceeded each threshold."""
        return tuple(self._counts_above.tolist())

    def advance(self, until: int) -> None:
        """Play towards episode ``until``, stopping at the end of the current phase or sooner."""
        if self._last is None:
            weights, most = self._assessment.weights, self.limit - self.time
            played, self._last = self._player.play(until - self.time, weights, most)
            self._pass(played)
        if self._last is not None and self.time < until:
            self._change_phase(self._last)

    def after_loading(self) -> None:
        """Work out again what a checkpoint leaves out."""
        if self._skipping is not None:
            self._skipping.after_loading()

    def interval(self) -> None:
        """The count of mistakes is exact."""

    def transitions(self) -> np.ndarray | None:
        """Every transition so far, if they were recorded."""
        if self._stepwise is None or self._stepwise.episodes is None:
            return None
        return self._link.transitions(np.concatenate(self._stepwise.episodes)[: self.time])

    def phases(self) -> PhaseTable:
        """The phases that have at least one episode."""
        current = self._phase_so_far()
        return PhaseTable([*self._past, current] if current.length else self._past)

    def _pass(self, episodes: int) -> None:
        self.time += episodes
        self._counts_above[self._phase.loss > self._cutoffs] += episodes
        if episodes and self._phase.mistake:
            self.mistakes, self.last_mistake = self.mistakes + episodes, self.time

    def _change_phase(self, last: np.ndarray) -> None:
        """Play the phase's last episode. If Ctrl-C cuts the planning short, that episode is still to come."""
        link, began = self._link, time.perf_counter()

        def plan() -> tuple[_Assessment, dict[str, Any]]:
            link.observe_last_episode(last)
            link.begin_phase()
            same = np.array_equal(link.policy, self._assessment.policy)
            return self._assessment if same else self._assess(link.policy), self._describe()

        if self._changes_quickly:
            planned = plan()
        else:
            before = copy.deepcopy(link.learner, {id(self._mdp.rewards): self._mdp.rewards}), link.policy
            if (finished := unless_interrupted(plan)) is None:
                link.learner, link.policy = before
                return
            planned = finished
        self._last, self._changes_quickly = None, time.perf_counter() - began < _BRIEF
        self._pass(1)
        self._past_regret = self.regret
        self._past.append(self._phase_so_far())
        self._begin_phase(*planned)

    def _describe(self) -> dict[str, Any]:
        describe = getattr(self._link.learner, "describe_phase", None)
        return dict(describe(self._mdp)) if describe else {}

    def _begin_phase(self, assessment: _Assessment, details: dict[str, Any]) -> None:
        self._assessment, value = assessment, assessment.value
        loss, rounding = self._optimal_value - value, _ROUNDING * abs(self._optimal_value)
        if (updated := details.pop("updated", ())) and self._past:
            self._past[-1] = _amended(self._past[-1], updated=updated)
        details["policy"] = self._policies.keep(assessment.policy)
        if details.get("counts") is not None:
            details["counts"] = self._counts.keep(details["counts"])
        self._phase: Phase = Phase(
            number=len(self._past),
            first_episode=self.time,
            length=0,
            true_value=value,
            loss=loss if loss > min(rounding, self._slack) else 0.0,
            mistake=loss > self._epsilon + self._slack,
            **details,
        )
        self._player: Player = self._choose_player()

    def _choose_player(self) -> Player:
        short = (self._link.visits_needed() <= self._break_even * self._assessment.weights).any()
        if self._stepwise is not None and (short or self._skipping is None):
            return self._stepwise
        assert self._skipping is not None
        self.name = "skipping"
        return self._skipping

    def _phase_so_far(self) -> Phase:
        return _amended(self._phase, length=self.time - self._phase.first_episode)

    def _assess(self, policy: np.ndarray) -> _Assessment:
        value = float(evaluate(self._mdp, policy).start_value)
        weights = occupancy(self._mdp, policy, per_step=self._link.per_step)
        return _Assessment(policy, value, np.array(weights))
