"""The two models: episodes of fixed length (Dann and Brunskill) and discounting (Dong et al.).

A model is checked once, when it is built, and cannot change afterwards. Its memory follows the
number of non-zero transitions. The limits are 20 million state-action pairs and 200 million
entries in any one table: the transitions as given, or horizon x states x actions. If the transitions
change with the step, each step's pairs count towards the 20 million.
"""

from __future__ import annotations

import copy
import hashlib
import json
import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Never, ParamSpec, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from pacrl import _validate
from pacrl.mdp import arrays
from pacrl.mdp._checking import Parts, name_of
from pacrl.mdp.arrays import DenseOrSparse, Floats, Layout


class _Model:
    """What the two kinds of model share."""

    _setting: tuple[str, Any]  # ("horizon", H) or ("gamma", the discount)
    _kernel: sparse.csr_array
    _n_tables: int  # in the kernel: one, or one for each step
    _rewards: np.ndarray  # the means, as [s, a], or as [t, s, a] only if they change with time
    _transition_rewards: np.ndarray | None
    _start: np.ndarray
    _available: np.ndarray
    _state_labels: tuple[str, ...] | None
    _action_labels: tuple[str, ...] | None

    def __init__(self, setting: tuple[str, Any], parts: Parts) -> None:
        vars(self).update(  # plain assignment is refused, since a model cannot change
            _setting=setting,
            _kernel=parts.kernel,
            _n_tables=parts.n_tables,
            _rewards=parts.rewards,
            _transition_rewards=parts.transition_rewards,
            _start=parts.start,
            _available=parts.available,
            _state_labels=parts.state_labels,
            _action_labels=parts.action_labels,
        )

    @property
    def n_states(self) -> int:
        """The number of states, S."""
        return int(self._kernel.shape[1])

    @property
    def n_actions(self) -> int:
        """The number of actions, A, of which a state may lack some: see `available`."""
        return int(self._kernel.shape[0]) // (self._n_tables * self.n_states)

    @property
    def stationary(self) -> bool:
        """Whether every step has the same transitions and ``transition_rewards``. ``rewards`` may change."""
        return self._n_tables == 1

    @property
    def rows_per_step(self) -> int:
        """S*A, or 0 if the model is stationary: the kernel's row is ``t * rows_per_step + s*A + a``."""
        return 0 if self.stationary else int(self._kernel.shape[0]) // self._n_tables

    @property
    def available(self) -> NDArray[np.bool_]:
        """Whether each state has each action, ``[s, a]``.

        Where it does not, the transitions and rewards repeat those of the state's first available action.
        """
        return self._available[:]

    @cached_property
    def max_successors(self) -> int:
        """The most next states that one pair can reach: Dann and Brunskill's C."""
        return int(np.diff(self._kernel.indptr).max())

    @property
    def kernel(self) -> sparse.csr_array:
        """The transitions, read-only, with shape (S*A, S) and row ``s*A + a``; sorted, no stored zeros.

        If the model is not `stationary`, the steps are stacked: (H*S*A, S), with row ``(t*S + s)*A + a``.
        """
        kernel = copy.copy(self._kernel)  # a new wrapper, since scipy's own attributes can be rebound
        kernel.data, kernel.indices, kernel.indptr = kernel.data[:], kernel.indices[:], kernel.indptr[:]
        return kernel

    @property
    def transitions(self) -> Floats:
        """The transitions as a dense array ``[s, a, s']``, or ``[t, s, a, s']`` if not `stationary`."""
        shape = (self._n_tables,) * (not self.stationary) + (self.n_states, self.n_actions, self.n_states)
        if math.prod(shape) > arrays.MAX_ENTRIES:
            raise ValueError(f"transitions of shape {shape} are too large to make dense; use mdp.kernel")
        return arrays.read_only(self._kernel.toarray().reshape(shape))

    @property
    def transition_rewards(self) -> Floats | None:
        """The reward of each entry of ``kernel.data``, or None if no reward depends on the next state."""
        return None if self._transition_rewards is None else self._transition_rewards[:]

    @property
    def start(self) -> Floats:
        """The distribution of the first state, shape (S,)."""
        return self._start[:]

    @cached_property
    def state_labels(self) -> tuple[str, ...]:
        """The states' names; by default their indices, as text."""
        return self._state_labels or tuple(map(str, range(self.n_states)))

    @cached_property
    def action_labels(self) -> tuple[str, ...]:
        """The actions' names; by default their indices, as text."""
        return self._action_labels or tuple(map(str, range(self.n_actions)))

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 digest of the whole content, labels included. Equal models have equal digests."""
        kernel = self._kernel
        content = [kernel.indptr, kernel.indices, kernel.data, self._rewards, self._start]
        if self._transition_rewards is not None:
            content.append(self._transition_rewards)
        if not self._available.all():
            content.append(self._available)
        header = [self._setting, self._state_labels, self._action_labels, [array.shape for array in content]]
        digest = hashlib.sha256(json.dumps(header).encode())
        for array in content:
            digest.update(array.astype(array.dtype.newbyteorder("<"), copy=False).data)
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, _Model) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        name, value = self._setting
        sizes = f"n_states={self.n_states}, n_actions={self.n_actions}, {name}={value}"
        return f"{type(self).__name__}({sizes}{'' if self.stationary else ', stationary=False'})"

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a model cannot be changed; build a new one to set {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a model cannot be changed, so {name} cannot be deleted")

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays are writable, so go through the constructor again.
        return partial(type(self), **self._arguments()), ()

    def _arguments(self) -> dict[str, Any]:
        """What the constructor needs to make this model again."""
        return {
            "transitions": self.kernel,
            "rewards": self._rewards if self._transition_rewards is None else None,
            "transition_rewards": self._transition_rewards,
            "start": self._start,
            "state_labels": self._state_labels,
            "action_labels": self._action_labels,
            "available": None if self._available.all() else self._available,
            self._setting[0]: self._setting[1],
        } | ({} if self.stationary else {"per_step": True})


class EpisodicMDP(_Model):
    """A finite MDP played in episodes of ``horizon`` steps, with no discounting.

    Parameters
    ----------
    transitions : array_like or sparse
        ``transitions[s, a, s']``, or a sparse matrix of shape (S*A, S) with row ``s*A + a``, in which
        repeated entries are summed. A row within 1e-6 of summing to 1 is renormalised. Transitions
        that change with the step are ``transitions[t, s, a, s']``, or a list of H such sparse matrices.
    rewards : array_like
        ``rewards[s]``, ``rewards[s, a]`` or ``rewards[t, s, a]``, with t counted from 0. Three axes
        always mean ``[t, s, a]``, with a warning if they also have the shape of ``transitions``.
    horizon : int
        The number of steps, and of rewards, in an episode.
    start : int, str or array_like
        The first state, by index or by label, or a distribution over states.
    transition_rewards : array_like or sparse, optional
        Instead of ``rewards``: rewards that depend on the next state, in any form that ``transitions``
        may take, or as a flat array lined up with ``transitions.data`` when that is another model's
        ``kernel``. Rewards of impossible transitions are ignored.
    layout : {"state-first", "action-first"}
        With "action-first", ``transitions`` and ``transition_rewards`` are ``[a, s, s']``: an array, a
        list of one (S, S) matrix for each action, or those matrices stacked. ``rewards`` keeps its
        order, and the step always comes first. The layout is never guessed.
    state_labels, action_labels : sequence, optional
        Distinct names, kept as text.
    available : array_like of bool, optional
        ``available[s, a]`` is False where a state lacks an action. A reward of ``-inf`` says the same, if
        it holds at every step and for every next state. Such a pair's other numbers are ignored.
    per_step : bool
        Says that ``transitions`` has a table for each step, where its shape cannot: for one sparse matrix
        of shape (H*S*A, S), or a list of (S, S) matrices for one action. Another model's ``kernel``
        is recognised without it.

    Examples
    --------
    >>> stay_or_switch = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    >>> EpisodicMDP(stay_or_switch, rewards=[0, 1], horizon=3)
    EpisodicMDP(n_states=2, n_actions=2, horizon=3)
    """

    def __init__(
        self,
        transitions: DenseOrSparse,
        rewards: ArrayLike | None = None,
        horizon: int | None = None,
        start: ArrayLike | int | str = 0,
        *,
        transition_rewards: DenseOrSparse | None = None,
        layout: Layout = "state-first",
        state_labels: Iterable[object] | None = None,
        action_labels: Iterable[object] | None = None,
        available: ArrayLike | None = None,
        per_step: bool = False,
    ) -> None:
        horizon = _validate.whole("horizon", horizon, 1)
        options = layout, state_labels, action_labels, available, per_step
        super().__init__(
            ("horizon", horizon), Parts(horizon, transitions, rewards, start, transition_rewards, *options)
        )

    @property
    def horizon(self) -> int:
        """The number of steps in an episode, H."""
        return self._setting[1]

    @property
    def rewards(self) -> Floats:
        """The mean rewards ``[t, s, a]``; a broadcast view when they do not change with time."""
        return np.broadcast_to(self._rewards, (self.horizon, self.n_states, self.n_actions))


class DiscountedMDP(_Model):
    """A finite MDP played for ever, in which a reward t steps ahead counts ``gamma**t``.

    Parameters
    ----------
    transitions, start, transition_rewards, layout, state_labels, action_labels, available
        As for :class:`EpisodicMDP`.
    rewards : array_like
        ``rewards[s]`` or ``rewards[s, a]``.
    gamma : float
        The discount, in [0, 1).

    Examples
    --------
    >>> DiscountedMDP([[[0.8, 0.2]], [[0, 1]]], rewards=[1, 0], gamma=0.9, state_labels=["new", "worn"])
    DiscountedMDP(n_states=2, n_actions=1, gamma=0.9)
    """

    def __init__(
        self,
        transitions: DenseOrSparse,
        rewards: ArrayLike | None = None,
        gamma: float | Fraction | None = None,
        start: ArrayLike | int | str = 0,
        *,
        transition_rewards: DenseOrSparse | None = None,
        layout: Layout = "state-first",
        state_labels: Iterable[object] | None = None,
        action_labels: Iterable[object] | None = None,
        available: ArrayLike | None = None,
    ) -> None:
        if _validate.exact("gamma", gamma) == 1:
            raise ValueError(
                f"gamma must be below 1, got {gamma}; without discounting, give a horizon instead, such as "
                "horizon=100 (--horizon 100 on the command line), and double it until the values stop "
                "changing; if they never do, the total reward has no limit, so choose a gamma below 1"
            )
        discount = float(_validate.within("gamma", gamma, "[0, 1)"))
        if discount == 1:
            raise ValueError(f"gamma must be below 1 as a float, got {gamma}")
        options = layout, state_labels, action_labels, available
        super().__init__(
            ("gamma", discount), Parts(None, transitions, rewards, start, transition_rewards, *options)
        )

    @property
    def gamma(self) -> float:
        """The discount."""
        return self._setting[1]

    @property
    def rewards(self) -> Floats:
        """The mean rewards ``[s, a]``."""
        return self._rewards[:]


MDP = EpisodicMDP | DiscountedMDP
_Parameters = ParamSpec("_Parameters")


class _ReturnsModel(Protocol):
    @overload
    def __call__(self, *args: object, horizon: int, gamma: None = None, **others: object) -> EpisodicMDP: ...
    @overload
    def __call__(self, *args: object, gamma: float | Fraction, **others: object) -> DiscountedMDP: ...
    @overload
    def __call__(self, *args: object, **others: object) -> MDP: ...


def episodic_or_discounted(make: Callable[_Parameters, MDP]) -> Callable[_Parameters, Never] | _ReturnsModel:
    """Tell type checkers that ``horizon=`` gives an episodic model and ``gamma=`` a discounted one.

    A call must fit both halves of the union. The first checks the arguments, and the second gives the result.
    """
    return cast(_ReturnsModel, make)


class NoSettingError(ValueError):
    """Neither a horizon nor a discount was given."""


def build(transitions: Any, rewards: Any = None, *, horizon: Any, gamma: Any, **options: Any) -> MDP:
    """The episodic or the discounted model, according to which of ``horizon`` and ``gamma`` is not None."""
    if (horizon is None) == (gamma is None):
        kind = NoSettingError if horizon is None else ValueError
        raise kind(f"give exactly one of horizon and gamma, got horizon={horizon} and gamma={gamma}")
    if gamma is None:
        return EpisodicMDP(transitions, rewards, horizon, **options)
    return DiscountedMDP(transitions, rewards, gamma, **options)


def lacking(mdp: MDP, state: int, action: int) -> str:
    """Words for an error about an action that a state lacks."""
    what, where = name_of(action, mdp._action_labels), name_of(state, mdp._state_labels)
    return f"action {what}, which is not available in state {where}"


def check_model(mdp: Any) -> None:
    """Refuse anything that is not one of the two models."""
    if not isinstance(mdp, _Model):
        raise TypeError(f"mdp must be an EpisodicMDP or a DiscountedMDP, got {mdp!r:.80}")
