"""What a certificate says of the agent that played its episodes."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pacrl.agents.protocol import AnyLearner
from pacrl.certificates import policies
from pacrl.certificates.setting import Setting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS = 128


@dataclass
class Curve:
    """Returns, summed in bins of equal length. When there are too many, neighbours merge."""

    episodes: int = 0
    length: int = 1
    sums: list[float] = field(default_factory=list)

    def add(self, earned: float) -> None:
        if self.episodes == self.length * _MOST_BINS:
            self.sums = [a + b for a, b in zip(self.sums[::2], self.sums[1::2], strict=True)]
            self.length *= 2
        if self.episodes % self.length == 0:
            self.sums.append(0.0)
        self.sums[-1] += earned
        self.episodes += 1

    def rows(self) -> np.ndarray:
        ends = np.minimum(self.length * np.arange(1, len(self.sums) + 1), self.episodes)
        return np.column_stack([ends, np.array(self.sums) / np.diff(ends, prepend=0)])


@dataclass(frozen=True, eq=False)
class AgentRun:
    """The agent's part in a run of :func:`learn`. It has no mistakes or regret, since those need a table.

    Attributes
    ----------
    name, settings
        The agent's class, and its settings as numbers or text.
    policy : array
        The learner's last policy, indexed like the certificate's.
    lower, upper : float
        Bounds on that policy's value. They hold together with the certificate's, under its one ``delta``.
    scale : float
        What 1 in the agent's units of reward is worth in yours.
    epsilon : float or None
        The agent's own accuracy, if it has one, in your units.
    covered, coverage, tuned
        Whether a theorem bounds the agent's mistakes here, which one or why none, and whether a constant
        was chosen by trial. The certificate holds either way.
    learner
        The learner itself, in its own units. Its states are the certificate's and, unless
        ``terminates=False``, one more for the end. It is None in a certificate that was read from a file.
    """

    name: str
    settings: dict[str, Any]
    policy: np.ndarray = field(repr=False)
    lower: float
    upper: float
    scale: float
    epsilon: float | None
    covered: bool
    coverage: str
    tuned: bool
    learner: AnyLearner | None = field(default=None, repr=False)
    _setting: Setting = field(kw_only=True, repr=False)
    _curve: Curve = field(kw_only=True, repr=False)
    _clock: int = field(kw_only=True, repr=False)  # the steps that the learner has seen
    _stored: Any = field(default=None, kw_only=True, repr=False)  # a file's learner, and what code played

    def __post_init__(self) -> None:
        self.policy.flags.writeable = False

    @property
    def returns(self) -> np.ndarray:
        """The learning curve: at most 128 rows of (episodes so far, mean return since the row before)."""
        return self._curve.rows()

    @property
    def mean_return(self) -> float | None:
        """The mean over all finished episodes, exploration included, or None if there is none."""
        return sum(self._curve.sums) / self._curve.episodes if self._curve.episodes else None

    def action(self, state: policies.State, step: int | None = None) -> Any:
        """The label of the agent's action in a state. With a horizon it needs the ``step``, from 0."""
        return policies.action_at(self._setting, self.policy, state, step)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the agent's policy, as :meth:`Certificate.to_csv` writes the certified one."""
        policies.write_csv(path, self._setting, self.policy)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the learning curve. Returns the axes, on which another agent's may be drawn."""
        from pacrl.display.certificates import plot_returns

        return plot_returns(self, ax)
