"""Bounding the losses of groups of policies, by value iteration on many groups side by side."""

from typing import NamedTuple

import numpy as np
from numba import float32, uint64

from pacrl._compiling import jit
from pacrl.experiment.stepwise.lanes import add_scaled, fill, least, load, store
from pacrl.experiment.stepwise.policy_losses import PolicyCache, pair_entries

LOWER, UPPER = 1, -1  # the greatest loss is minus the least, once the gaps' signs are turned
EVERY_GROUP = ~np.uint64(0)
_ROUNDING = 2.0**-24  # of single precision, which is twice as fast as double
_SMALLEST = 2.0**-126  # below this, single precision loses its digits
_MOST_BACKUPS = 48  # a model that needs more mixes slowly, and is left to the cache


class Batch(NamedTuple):
    """Some groups of policies, and the arrays in which they are evaluated."""

    takes: np.ndarray  # bit g of [s, a] is set if a policy of group g takes a in s
    sign: int  # LOWER or UPPER
    columns: tuple[int, ...]  # one for each group: see `lanes`
    losses: np.ndarray  # [2, s, g]: before a backup, and after it


def new_batch(cache: PolicyCache, sign: int, width: int) -> Batch:
    """Room for ``width`` groups. The losses begin on a 64-byte cache line, so no load straddles two."""
    size = 2 * len(cache.gaps) * width
    room = np.empty(size + 16, np.float32)
    losses = room[-room.ctypes.data % 64 // 4 :][:size].reshape(2, -1, width)
    return Batch(np.empty(cache.gaps.shape, np.uint64), sign, (0,) * width, losses)


class _Rows(NamedTuple):
    """The pairs that a batch takes, state by state. Copied together, they fit the processor's cache."""

    first_pair: np.ndarray  # [s], and then the number of pairs
    gaps: np.ndarray  # [pair], times the batch's sign
    takes: np.ndarray  # [pair]
    first_entry: np.ndarray  # [pair], and then the number of entries
    successors: np.ndarray  # [entry]
    weights: np.ndarray  # [entry]: gamma times the probability


@jit(error_model="numpy")
def compare(cache: PolicyCache, batch: Batch, questions: np.ndarray, spare: int) -> bool:
    """Fill in rows (state, group, answer): 1 or -1 if the bound is surely above or below the threshold.

    It may leave ``spare`` answers at 0, and any that rounding hides. Returns whether it got that far within
    `_MOST_BACKUPS`. The error after a backup is bounded as in `policy_losses`.
    """
    old, new, width, largest = batch.losses[0], batch.losses[1], len(batch.columns), _SMALLEST
    rows, moves = _gather(cache, batch), np.empty((2, width), float32)
    tail = cache.gamma / (1 - cache.gamma)
    rounding = (cache.most_successors + 8) * _ROUNDING / (1 - cache.gamma)
    old[:] = 0
    for backups in range(_MOST_BACKUPS):
        _back_up(rows, batch.columns, old, new, backups > 0, moves)
        largest, n_open = largest - moves.min(), 0
        for row in range(len(questions)):
            if questions[row, 2] == 0:
                state, g = questions[row, 0], questions[row, 1]
                low, high = moves[0, g], -moves[1, g]
                bound = batch.sign * (new[state, g] + tail * (high + low) / 2)
                excess = bound - cache.thresholds[state]
                error, noise = tail * (high - low) / 2, rounding * largest
                questions[row, 2] = (excess > error + noise) - (excess < -error - noise)
                n_open += (questions[row, 2] == 0) & (error > noise)
                if n_open > spare:  # another backup is due, and will serve the later questions better
                    break
        if n_open <= spare:
            return True
        old, new = new, old
    return False


@jit
def _gather(cache: PolicyCache, batch: Batch) -> _Rows:
    n_states, n_actions = batch.takes.shape
    n_pairs = 0
    for groups in batch.takes.flat:
        n_pairs += groups != 0
    most = min(n_pairs * cache.most_successors, len(cache.successors))
    first_pair, first_entry = np.empty(n_states + 1, np.uint32), np.empty(n_pairs + 1, np.uint32)
    gaps, takes = np.empty(n_pairs, float32), np.empty(n_pairs, uint64)
    successors, weights = np.empty(most, np.uint32), np.empty(most, float32)
    first_pair[0] = first_entry[0] = pair = end = uint64(0)
    for state in range(n_states):
        for action in range(n_actions):
            if batch.takes[state, action]:
                for entry in pair_entries(cache, state, action):
                    successors[end] = cache.successors[entry]
                    weights[end] = cache.gamma * cache.probabilities[entry]
                    end += uint64(1)
                gaps[pair], takes[pair] = batch.sign * cache.gaps[state, action], batch.takes[state, action]
                pair += uint64(1)
                first_entry[pair] = end
        first_pair[state + 1] = pair
    return _Rows(first_pair, gaps, takes, first_entry, successors, weights)


@jit(_nrt=False, error_model="numpy")
def _back_up(
    rows: _Rows, columns: tuple[int, ...], old: np.ndarray, new: np.ndarray, nonzero: bool, moves: np.ndarray
) -> None:
    """new(s) = min of sign gap(s, a) + gamma E old(s') over a group's actions. Skips ``old`` if it is 0.

    The two rows of ``moves`` become each group's least of new - old, and its least of old - new.
    """
    rise = fall = fill(np.inf, EVERY_GROUP, columns)
    for state in range(len(old)):
        best = fill(np.inf, EVERY_GROUP, columns)
        for pair in _between(rows.first_pair, state):
            gap, takes = rows.gaps[pair], rows.takes[pair]
            total = fill(gap, EVERY_GROUP, columns) if takes == EVERY_GROUP else fill(gap, takes, columns)
            if nonzero:
                for entry in _between(rows.first_entry, pair):
                    total = add_scaled(total, rows.weights[entry], load(old, rows.successors[entry], columns))
            best = least(best, total)
        store(new, state, best)
        before = load(old, state, columns)
        rise, fall = least(rise, add_scaled(best, -1, before)), least(fall, add_scaled(before, -1, best))
    store(moves, 0, rise)
    store(moves, 1, fall)


@jit(_nrt=False, forceinline=True)
def _between(firsts: np.ndarray, row: int) -> range:
    return range(uint64(firsts[uint64(row)]), uint64(firsts[uint64(row) + uint64(1)]))
