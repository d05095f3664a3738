"""Moving rewards into [0, 1], where both papers assume them, and moving results back."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from pacrl import _validate
from pacrl.mdp import arrays
from pacrl.mdp.arrays import Floats
from pacrl.mdp.assembly import rebuild
from pacrl.mdp.models import MDP, DiscountedMDP, check_model

Model = TypeVar("Model", bound=MDP)


@dataclass(frozen=True)
class Rescaling(Generic[Model]):
    """A model with rewards in [0, 1], and the map ``original reward = offset + scale * reward``."""

    mdp: Model
    offset: float
    scale: float

    @overload
    def original_values(self, values: float, t: int | None = None) -> float: ...
    @overload
    def original_values(self, values: ArrayLike, t: int | None = None) -> Floats: ...
    def original_values(self, values: ArrayLike, t: int | None = None) -> float | Floats:
        """Values or Q-values of the rescaled model, in the original units.

        In an episodic model the offset counts once for each step that remains. A number or an array
        ``[s]`` is taken to be at step 0, and an array with more axes to be ``[t, ...]``, unless ``t``
        says that all of it belongs to one step.
        """
        values = arrays.numbers("values", values)
        result = self.scale * values + self._total_offset(values, t)
        return result if result.ndim else float(result)

    @overload
    def rescaled_values(self, values: float, t: int | None = None) -> float: ...
    @overload
    def rescaled_values(self, values: ArrayLike, t: int | None = None) -> Floats: ...
    def rescaled_values(self, values: ArrayLike, t: int | None = None) -> float | Floats:
        """The inverse of :meth:`original_values`."""
        values = arrays.numbers("values", values)
        result = (values - self._total_offset(values, t)) / self.scale
        return result if result.ndim else float(result)

    def original_epsilon(self, epsilon: float | Fraction) -> float:
        """A difference of two values of the rescaled model, in the original units."""
        return float(_validate.within("epsilon", epsilon, "[0, inf)")) * self.scale

    def rescaled_epsilon(self, epsilon: float | Fraction) -> float:
        """The accuracy to ask of an agent in order to get ``epsilon`` in the original units."""
        return float(_validate.within("epsilon", epsilon, "[0, inf)")) / self.scale

    def _total_offset(self, values: np.ndarray, t: int | None) -> Any:
        if isinstance(self.mdp, DiscountedMDP):
            return self.offset / (1 - self.mdp.gamma)
        horizon = self.mdp.horizon
        if t is not None or values.ndim < 2:
            return self.offset * (horizon - _validate.whole("t", t or 0, 0, horizon))
        if values.shape[:2] != (horizon, self.mdp.n_states):
            raise ValueError(
                f"values must be [t, s] or [t, s, a] with {horizon} steps and {self.mdp.n_states} states, "
                f"got shape {values.shape}; for the values of one step, pass t="
            )
        return self.offset * np.arange(horizon, 0, -1).reshape(-1, *[1] * (values.ndim - 1))


def rescale_rewards(mdp: Model) -> Rescaling[Model]:
    """Map the lowest reward to 0 and the highest to 1. A model already in [0, 1] is left as it is.

    The zero reward of a terminal state is mapped like any other, so a terminal state may come to pay
    something at every step. That is what shifts the value of every policy equally and keeps their
    order. Were it left at zero, adding a constant elsewhere would reward putting off the end.

    Examples
    --------
    >>> import pacrl
    >>> bets = pacrl.EpisodicMDP([[[1], [1]]], [[-2, 6]], horizon=3)  # one state and two actions
    >>> scaled = pacrl.rescale_rewards(bets)
    >>> value = pacrl.solve(scaled.mdp).start_value
    >>> value, scaled.original_values(value)
    (3.0, 18.0)
    """
    check_model(mdp)
    name = "rewards" if mdp.transition_rewards is None else "transition_rewards"
    rewards = mdp._arguments()[name]
    low, high = float(rewards.min()), float(rewards.max())
    if low >= 0 and high <= 1:
        return Rescaling(mdp, 0.0, 1.0)
    scale = high - low or 1.0
    return Rescaling(cast(Model, rebuild(mdp, **{name: (rewards - low) / scale})), low, scale)
