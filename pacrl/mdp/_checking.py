"""From the arguments of a model's constructor to the checked, read-only parts that the model keeps."""

from typing import Any

import numpy as np
from scipy import sparse

from pacrl import _validate
from pacrl.mdp import arrays, availability, steps

_ZERO_ROW_ADVICE = (
    "; for an action that is not available, give a reward of -inf or pass available=, "
    "and let a terminal state lead to itself"
)


def name_of(index: int, labels: tuple[str, ...] | None) -> str:
    """A state or an action as an error message shows it."""
    return repr(labels[index]) if labels else str(index)


class Parts:
    """A model's content, read one argument at a time. The attributes are those of ``_Model``."""

    def __init__(
        self,
        horizon: int | None,
        transitions: Any,
        rewards: Any,
        start: Any,
        transition_rewards: Any,
        layout: str,
        state_labels: Any,
        action_labels: Any,
        available: Any,
        per_step: bool = False,
    ) -> None:
        _validate.choice("layout", layout, arrays.LAYOUTS)
        if (rewards is None) == (transition_rewards is None):
            raise TypeError("give exactly one of rewards and transition_rewards")
        if per_step not in (False, True):
            raise TypeError(f"per_step must be True or False, got {per_step!r:.80}")
        self.horizon = horizon
        self.kernel, self.n_tables = steps.stacked_matrix(
            "transitions", transitions, layout, horizon, per_step
        )
        self.n_states = int(self.kernel.shape[1])
        self.n_actions = int(self.kernel.shape[0]) // (self.n_tables * self.n_states)
        self.state_labels = arrays.labels("state_labels", state_labels, self.n_states)
        self.action_labels = arrays.labels("action_labels", action_labels, self.n_actions)
        for name, given in {"rewards": rewards, "start": start, "available": available}.items():
            if hasattr(given, "iloc"):
                arrays.warn_of_other_order(name, given, self._all_labels(), stacklevel=4)

        mask = availability.read_mask(available, (self.n_states, self.n_actions))
        self.available = np.ones_like(mask)  # until it is known, errors name the pairs as given
        self.transition_rewards: np.ndarray | None = None
        given_steps = self.n_tables > 1
        if rewards is not None:
            means = self._read_with_rewards(rewards, mask)
        else:
            stacked = per_step or given_steps
            paid = steps.read_transition_rewards(
                transition_rewards, self.kernel, transitions, layout, horizon, stacked
            )
            means = self._read_with_transition_rewards(*paid, mask)
        self._freeze_kernel()
        if means.ndim == 3 and (means == means[0]).all():
            means = means[0]
        arrays.check_rewards("rewards", means, self._place)
        self.rewards = arrays.frozen(means + 0.0)  # adding zero turns -0.0 into 0.0, for the fingerprint
        self.start = self._read_start(start)
        if rewards is not None and not given_steps:
            arrays.warn_of_two_readings(rewards, transitions, layout)

    def _read_with_rewards(self, value: Any, mask: np.ndarray) -> np.ndarray:
        rewards = self._shaped(arrays.numbers("rewards", value))
        mask = availability.narrowed("rewards", mask, rewards == -np.inf, self._place)
        self._finish_kernel(mask)
        return rewards if mask.all() else availability.filled_rewards(rewards, mask)

    def _read_with_transition_rewards(
        self, table: sparse.csr_array, n_tables: int, mask: np.ndarray
    ) -> np.ndarray:
        """Return each pair's mean reward. The rewards are kept too if any depends on the next state."""
        n_states, n_actions = table.shape[1], table.shape[0] // (n_tables * table.shape[1])
        if (n_states, n_actions) != mask.shape:
            raise ValueError(
                f"transition_rewards must cover {self.n_states} states and {self.n_actions} "
                f"actions, got {n_states} and {n_actions}"
            )
        arrays.drop_zeros(self.kernel)
        if n_tables < self.n_tables:
            table = steps.repeated(table, self.n_tables)
        elif self.n_tables < n_tables:
            self.kernel, self.n_tables = steps.repeated(self.kernel, n_tables), n_tables
        rows = arrays.entry_rows(self.kernel)
        paid = np.asarray(table[rows, self.kernel.indices]).ravel() if self.kernel.nnz else np.empty(0)
        places = self._finish_kernel(
            availability.narrowed_by_transitions(mask, table, rows, paid, self._place)
        )
        if places is not None:
            paid, rows = paid[places], arrays.entry_rows(self.kernel)
        arrays.check_rewards("transition_rewards", paid, lambda entry: self._place(int(rows[entry])))
        paid = paid + 0.0
        means = arrays.group_means(paid, self.kernel.data, self.kernel.indptr[:-1], totals=1.0)
        if (paid != means[rows]).any():
            self.transition_rewards = arrays.frozen(paid)
        return self._shaped(means.reshape(mask.shape if self.n_tables == 1 else (-1, *mask.shape)))

    def _finish_kernel(self, mask: np.ndarray) -> np.ndarray | None:
        """Fill the pairs that are not available, and check every row. If any was filled, say where from."""
        self.available, places = arrays.frozen(mask), None
        if not mask.all():
            for state in np.flatnonzero(~mask.any(axis=1))[:1]:
                raise ValueError(
                    f"state {name_of(state, self.state_labels)} has no available action; "
                    "let a terminal state lead to itself and pay nothing"
                )
            self.kernel, places = availability.filled_kernel(self.kernel, mask)
        arrays.normalise_rows("transitions", self.kernel, self._place, _ZERO_ROW_ADVICE)
        return places

    def _freeze_kernel(self) -> None:
        """Keep one table if all are equal, so that a model does not depend on the form in which it came."""
        if self.n_tables > 1 and steps.all_alike(self.kernel, self.transition_rewards, self.n_tables):
            self.kernel, self.n_tables = steps.at_step(self.kernel, self.available.size, 0), 1
            if self.transition_rewards is not None:
                self.transition_rewards = arrays.frozen(self.transition_rewards[: self.kernel.nnz])
        kernel = self.kernel
        kernel.data = arrays.frozen(kernel.data)
        kernel.indices = arrays.frozen(kernel.indices, np.int32)
        kernel.indptr = arrays.frozen(kernel.indptr, np.int32)
        kernel.has_canonical_format = True
        if self.n_tables > 1:
            steps.mark_as_stacked(kernel, self.n_tables)

    def _shaped(self, rewards: np.ndarray) -> np.ndarray:
        """Rewards as [s, a] or [t, s, a]."""
        n_states, n_actions = self.n_states, self.n_actions
        shapes: dict[tuple[int, ...], str] = {(n_states,): "[s]", (n_states, n_actions): "[s, a]"}
        if self.horizon is not None:
            arrays.check_size("horizon x states x actions", self.horizon * n_states * n_actions)
            shapes[self.horizon, n_states, n_actions] = "[t, s, a]"
        if rewards.shape not in shapes:
            allowed = " or ".join(f"{shape} for {axes}" for shape, axes in shapes.items())
            advice = "; pass rewards that depend on the next state as transition_rewards=" * (
                rewards.ndim > 2
            )
            if (
                self.horizon
                and self.n_tables == 1
                and rewards.shape[-2:] == (n_states, n_actions / self.horizon)
            ):
                advice += "; if transitions stacks a table for each step, pass per_step=True"
            raise ValueError(f"rewards must have shape {allowed}, got {rewards.shape}{advice}")
        return np.repeat(rewards[:, None], n_actions, axis=1) if rewards.ndim == 1 else rewards

    def _read_start(self, start: Any) -> np.ndarray:
        if isinstance(start, str):
            if start not in (labels := self._all_labels()[0]):
                raise ValueError(f"start must be one of the state labels, got {start!r}")
            start = labels.index(start)
        if not np.iterable(start):
            distribution = np.zeros(self.n_states)
            distribution[_validate.whole("start", start, 0, self.n_states - 1)] = 1.0
            return arrays.frozen(distribution)
        distribution = arrays.numbers("start", start)
        if distribution.shape != (self.n_states,):
            raise ValueError(
                f"start must be a state or a distribution of shape ({self.n_states},), "
                f"got shape {distribution.shape}"
            )
        row = sparse.csr_array(distribution[None, :])
        arrays.normalise_rows("start", row, lambda _: "")
        return arrays.frozen(row.toarray()[0])

    def _all_labels(self) -> list[tuple[str, ...]]:
        given = (self.state_labels, self.n_states), (self.action_labels, self.n_actions)
        return [labels or tuple(map(str, range(count))) for labels, count in given]

    def _place(self, row: int) -> str:
        """The step, state and action of a row, in words for an error message."""
        step, pair = divmod(row, self.n_states * self.n_actions)
        state, action = divmod(pair, self.n_actions)
        if not self.available[state, action]:  # a fault in a copy is a fault in its original
            action = int(self.available[state].argmax())
        where = (
            f" for state {name_of(state, self.state_labels)}, action {name_of(action, self.action_labels)}"
        )
        return where + (f" at step {step}" if step or self.n_tables > 1 else "")
