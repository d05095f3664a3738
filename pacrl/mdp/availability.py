"""Actions that a state lacks.

A model fills each such pair with a copy of its state's first available action. A copy changes no optimal
value, so planners see only finite numbers, and only code that chooses or reports an action needs the mask.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from pacrl.mdp import arrays


def read_mask(value: Any, shape: tuple[int, int]) -> np.ndarray:
    """The argument ``available`` as booleans ``[s, a]``."""
    if value is None:
        return np.ones(shape, bool)
    if (given := arrays.numbers("available", value).shape) != shape:
        raise ValueError(f"available must have shape {shape} for [s, a], got {given}")
    if (mask := np.asarray(value)).dtype != bool:  # 0 and 1 could also be a list of actions
        raise TypeError(f"available must hold True and False, got {mask.dtype}; try .astype(bool)")
    return mask


def narrowed(name: str, mask: np.ndarray, barred: np.ndarray, place: Callable[[int], str]) -> np.ndarray:
    """The mask without the pairs that pay -inf, which ``barred`` marks as ``[s, a]`` or ``[t, s, a]``."""
    barred = barred.reshape(-1, *mask.shape)
    mask = mask & ~barred.all(axis=0)
    for entry in np.flatnonzero(barred & mask)[:1]:
        raise ValueError(
            f"{name}{place(int(entry))} is -inf at some steps only, but an action must be available at "
            "every step or at none; make the step part of the state, or use a large finite penalty"
        )
    return mask


def narrowed_by_transitions(
    mask: np.ndarray, table: sparse.csr_array, rows: np.ndarray, paid: np.ndarray, place: Callable[[int], str]
) -> np.ndarray:
    """The same for a ``table`` of rewards by next state. ``rows`` and ``paid`` list what can happen."""
    if not (barred := table.data == -np.inf).any():
        return mask
    usable = np.ones(table.shape[0], bool)
    usable[arrays.entry_rows(table)[barred]] = False
    usable[rows[paid != -np.inf]] = True
    usable &= np.resize(mask, usable.shape)
    for row in rows[(paid == -np.inf) & usable[rows]][:1]:
        raise ValueError(
            f"transition_rewards{place(int(row))} is -inf for some next states only; give -inf to all of "
            "them if the action is not available, or else use a large finite penalty"
        )
    return narrowed("transition_rewards", mask, ~usable, place)


def stand_ins(mask: np.ndarray) -> np.ndarray:
    """For each ``[s, a]``, the action itself if it is available, and otherwise the state's first."""
    return np.where(mask, np.arange(mask.shape[1]), mask.argmax(axis=1, keepdims=True))


def filled_kernel(kernel: sparse.csr_array, mask: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The kernel with each row replaced by its stand-in's, and the old place of each entry."""
    rows = (stand_ins(mask) + mask.shape[1] * np.arange(len(mask))[:, None]).ravel()
    rows = (np.arange(0, kernel.shape[0], mask.size)[:, None] + rows).ravel()  # at every step
    arrays.check_size("the number of transitions", int(np.diff(kernel.indptr)[rows].sum()))
    places = sparse.csr_array((np.arange(kernel.nnz), kernel.indices, kernel.indptr), kernel.shape)[rows]
    filled = sparse.csr_array((kernel.data[places.data], places.indices, places.indptr), kernel.shape)
    return filled, places.data


def filled_rewards(rewards: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Rewards ``[..., s, a]``, with each replaced by its stand-in's."""
    return rewards[..., np.arange(len(mask))[:, None], stand_ins(mask)]


def barred(table: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A table ``[..., s, a]`` with -inf for the actions that are not available; itself if there are none."""
    return table if mask.all() else np.where(mask, table, -np.inf)
