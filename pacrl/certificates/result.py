"""The certificate that ``learn`` and ``certify`` return."""

from __future__ import annotations

import math
import os
import textwrap
from collections.abc import Hashable
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from pacrl._rendering import aligned, label_text, printable
from pacrl.certificates import limits, policies, storage
from pacrl.certificates.agent_run import AgentRun
from pacrl.certificates.needs import Need
from pacrl.certificates.tally import Tally
from pacrl.certificates.trials import Schedule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_NEEDS = 5
_COLUMNS = 88
_SIMULATOR = (
    "The simulator draws fresh randomness in each episode. A truncation is no part of the process.",
)
_RESUMED = "The simulator was the same each time that the run was resumed."
_LOG = (
    "Whoever chose the actions used nothing that the log leaves out and that bears on the outcome.",
    "No row or episode was dropped, repeated or cut short because of its outcome.",
    "Every termination is marked. Any other episode that stops was only cut short.",
)
_SILENCE = (
    "The diagnostic found no dependence on the step, the previous transition or the part of the log. Its "
    "silence proves nothing: a confounded or filtered log can pass it and give a false certificate."
)
_UNFINISHED = {
    "budget": "The budget of episodes ran out",
    "interrupted": "Learning was interrupted",
    "failed": "The simulator failed",
    "running": "This was saved while learning went on",
}


class Transition(NamedTuple):
    """An outcome and the number of ``times`` it was seen. ``next_state`` is None after a termination.

    ``step`` is None if the process is stationary. Where a state and action have paid more than 32 different
    rewards, ``reward`` is the mean for this next state, unless rewards were declared discrete.
    """

    step: int | None
    state: Hashable
    action: Hashable
    reward: float
    next_state: Hashable | None
    times: int


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """A policy, and numbers with ``lower`` <= its value <= the optimum <= ``upper``, in the rewards' units.

    Under its ``assumptions``, the chance that this is false at any time, however long the data go on, is at
    most ``delta``. Values are means over the start distribution.

    Attributes
    ----------
    policy : array
        Indices into ``actions``: ``[t, s]`` with a horizon, and ``[s]`` with a discount.
    lower, upper : float
        The policy loses at most their difference, ``width``.
    policy_upper : float
        A bound from above on the policy's own value, which holds together with the other two.
    epsilon : float or None
        The width that ``learn`` was asked for.
    stopped : str
        Why the data end: "epsilon", "budget", "interrupted", "failed", "running" for a file saved on the
        way, or "log".
    history : array
        Rows of (episodes, lower, upper). For a log, these are from its first episodes, in order of name.
    needs : tuple of Need
        The states and actions that most need more data, the neediest first, and at most 100.
    warnings : tuple of str
        Signs in the data that an assumption is false.
    agent : AgentRun or None
        If ``learn`` was given an agent: its learner, its own policy with bounds, and its learning curve.
    """

    policy: np.ndarray
    lower: float
    upper: float
    policy_upper: float
    epsilon: float | None
    stopped: Literal["epsilon", "budget", "interrupted", "failed", "running", "log"]
    history: np.ndarray
    needs: tuple[Need, ...]
    warnings: tuple[str, ...]
    agent: AgentRun | None = field(default=None, kw_only=True)
    _tally: Tally = field(kw_only=True)
    _streams: int = field(default=0, kw_only=True)  # how many random streams have been drawn from
    _schedule: Schedule = field(default_factory=Schedule, kw_only=True)
    _simulator: dict[str, str] = field(default_factory=dict, kw_only=True)  # its id and arguments, if known
    _policy_uppers: tuple[float, ...] = field(default=(), kw_only=True)  # along history, for a given policy

    def __post_init__(self) -> None:
        self.policy.flags.writeable = self.history.flags.writeable = False

    @property
    def width(self) -> float:
        """The most that the policy can lose."""
        return self.upper - self.lower

    @property
    def reached(self) -> bool:
        """Whether an ``epsilon`` was asked for, and the width is within it."""
        return self.epsilon is not None and self.width <= self.epsilon

    @property
    def episodes(self) -> int:
        """How many episodes were begun."""
        return self._tally.episodes

    @property
    def steps(self) -> int:
        """How many transitions were seen."""
        return int(self._tally.entries().counts.sum()) - self.episodes

    @property
    def states(self) -> tuple[Hashable, ...]:
        """The states' labels. For a simulator they are its observations, with tuples for arrays."""
        return self._tally.setting.states

    @property
    def actions(self) -> tuple[Hashable, ...]:
        """The actions' labels."""
        return self._tally.setting.actions

    @property
    def horizon(self) -> int | None:
        """The number of steps in an episode, or None with a discount."""
        return self._tally.setting.horizon

    @property
    def gamma(self) -> float | None:
        """The discount, or None with a horizon."""
        return self._tally.setting.gamma

    @property
    def delta(self) -> float:
        """The greatest chance that the certificate is false."""
        return self._tally.setting.delta

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What must be true for the certificate to hold. The data cannot establish these."""
        own = _LOG if self.stopped == "log" else (*_SIMULATOR, *[_RESUMED] * (self._streams > 1))
        return *self._tally.setting.assumptions(), *own

    @property
    def transitions(self) -> tuple[Transition, ...]:
        """The data, as counts of outcomes. ``pandas.DataFrame(found.transitions)`` makes them a table."""
        setting, successors = self._tally.setting, (*self.states, None)
        entries = zip(*(column.tolist() for column in self._tally.entries()), strict=True)
        return tuple(
            Transition(*setting.parts(row), reward, successors[successor], count)
            for row, successor, reward, count, _ in entries
            if row != setting.start_row
        )

    def action(self, state: policies.State, step: int | None = None) -> Any:
        """The label of the policy's action in a state. With a horizon it needs the ``step``, from 0."""
        return policies.action_at(self._tally.setting, self.policy, state, step)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the policy, with the columns state and action, and step if there is a horizon.

        Text that a spreadsheet might compute or convert, such as =A1, 007 or 1-2, gets a leading apostrophe,
        which ``certify(policy=)`` removes. Numbers, tuples of several parts and words are left as they are.
        """
        policies.write_csv(path, self._tally.setting, self.policy)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of this, the counts included, as JSON for :func:`load_certificate`."""
        storage.write(path, vars(self))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the interval closing as the episodes come in. Returns the axes."""
        from pacrl.display.certificates import plot_certificate

        return plot_certificate(self, self._policy_uppers, ax)

    def __repr__(self) -> str:
        goal = f"horizon {self.horizon:,}" if self.horizon else f"discount {self.gamma}"
        lower, upper = self._rounded(self.lower, ROUND_FLOOR), self._rounded(self.upper, ROUND_CEILING)
        confidence = 1 - Decimal(str(self.delta)) if self.delta >= 1e-6 else f"1 - {self.delta}"
        lines = [
            f"{lower} <= value of the policy <= optimal value <= {upper}",
            f"with probability at least {confidence}, from {self.episodes:,} episodes "
            f"({self.steps:,} steps), for {goal}.",
            f"The policy loses at most {self._rounded(self.width, ROUND_CEILING)}, and is worth at most "
            f"{self._rounded(self.policy_upper, ROUND_CEILING)}.",
        ]
        if self.epsilon is not None:
            epsilon = f"epsilon = {label_text(self.epsilon)}"
            why = (
                "Learning failed"
                if self.agent and self.stopped == "failed"
                else _UNFINISHED.get(self.stopped)
            )
            missed = f"{why}: the width is still above {epsilon}."
            lines.append(f"The width is within {epsilon}." if self.reached else missed)
        lines += [f"WARNING: {printable(warning)}" for warning in self.warnings]
        if not (self.reached or self.warnings):
            lines += filter(None, [limits.advice(self._tally.setting, self._tally.entries(), self.width)])
        if self.agent:
            lines += ["", *self._about(self.agent)]
        lines += ["", "Assumptions:", *(f"- {line}" for line in self.assumptions)]
        if self.stopped == "log" and not self.warnings:
            lines += ["", _SILENCE]
        lines = [textwrap.fill(line, _COLUMNS, subsequent_indent="  ") for line in lines]
        if self.needs and not self.reached:
            skip = int(self._tally.setting.stationary)
            rows = [["step (from 0)", "state", "action", "visits", "share of the width"]]
            rows += [[*map(str, n[:3]), f"{n.visits:,}", f"{n.share:.1%}"] for n in self.needs[:_SHOWN_NEEDS]]
            table = aligned([row[skip:] for row in rows], [True, False, False, True, True][skip:])
            lines += ["", "More data would help most at:", table]
        return "\n".join(lines)

    def _about(self, agent: AgentRun) -> list[str]:
        lower, upper = self._rounded(agent.lower, ROUND_FLOOR), self._rounded(agent.upper, ROUND_CEILING)
        earned = "" if agent.mean_return is None else f", and earned {agent.mean_return:.4g} on average"
        lines = [
            f"{printable(agent.name)} played every episode{earned}.",
            f"{lower} <= value of its own last policy <= {upper}, under the same guarantee.",
        ]
        if agent.scale != 1:
            accuracy = "" if agent.epsilon is None else f", so its epsilon is {agent.epsilon:g} in your units"
            lines.append(f"Its rewards were mapped into [0, 1] at a scale of {agent.scale:g}{accuracy}.")
        verdict = "A theorem covers it here" if agent.covered else "No theorem covers it here"
        return [
            *lines,
            "Its mistakes and regret cannot be counted without a table.",
            f"{verdict}: {printable(agent.coverage)}.",
        ]

    def _rounded(self, value: float, direction: str) -> str:
        """To the third digit of the width, and outwards, so that what is printed is still true."""
        size = max(abs(self.width), 1e-6 * abs(self.upper), 1e-9)
        unit = Decimal(1).scaleb(math.floor(math.log10(size)) - 2)
        return f"{Decimal(value).quantize(unit, direction, Context(prec=200)) + 0:f}"


def load_certificate(path: str | os.PathLike[str]) -> Certificate:
    """The certificate that :meth:`Certificate.save` wrote, with its data. No code in the file is run.

    Examples
    --------
    >>> import pacrl, tempfile
    >>> log = [(n, 0, "ill", ("rest", "pill")[n % 2], n % 2, "ill") for n in range(200)]
    >>> found = pacrl.certify(log, states=["ill"], actions=["rest", "pill"], horizon=1, delta=0.1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     found.save(f"{folder}/found.json")
    ...     pacrl.load_certificate(f"{folder}/found.json").action("ill", step=0)
    'pill'
    """
    return Certificate(**storage.read(path))
