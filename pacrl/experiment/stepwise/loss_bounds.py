"""Bounding the losses of groups of policies, by value iteration on many groups side by side."""

from typing import NamedTuple

import numpy as np
from numba import float32, uint64

from pacrl._compiling import jit
from pacrl.experiment.stepwise.lanes import add_scaled, fill, least, load, store
from pacrl.experiment.stepwise.policy_losses import PolicyCache, entries_of

LOWER, UPPER = 1, -1  # the greatest loss is minus the least, once the gaps' signs are turned
EVERY_GROUP = ~np.uint64(0)
_ROUNDING = 2.0**-24  # of single precision, which is twice as fast as double
_SMALLEST = 2.0**-126  # below this, single precision loses its digits
_QUICK_BACKUPS = 4  # made in place, which converges faster from a warm start but bounds no error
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
    room = np.zeros(size + 16, np.float32)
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
def compare(cache: PolicyCache, batch: Batch, questions: np.ndarray, spare: int, warm: bool) -> bool:
    """Fill in rows (state, group, answer): 1 or -1 if the bound is surely above or below the threshold.

    It may leave ``spare`` answers at 0, and any that rounding hides. Returns whether it got that far within
    `_MOST_BACKUPS`. The error after a backup is bounded as in `policy_losses`, whatever losses it starts
    from. They are ``warm`` if the batch before, which held similar policies, left them there.
    """
    old, new, width = batch.losses[0], batch.losses[1], len(batch.columns)
    rows, moves = _gather(cache, batch), np.empty((2, width), float32)
    tail = cache.gamma / (1 - cache.gamma)
    rounding = (cache.most_successors + 8) * _ROUNDING / (1 - cache.gamma)
    for _ in range(_QUICK_BACKUPS if warm else 0):
        _back_up(rows, batch.columns, old, old, None)
    _extremes(old, batch.columns, moves)
    largest = _SMALLEST - moves.min()
    for _ in range(_MOST_BACKUPS):
        _back_up(rows, batch.columns, old, new, moves)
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
                for entry in entries_of(cache.first_successor, state * n_actions + action):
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
    rows: _Rows, columns: tuple[int, ...], old: np.ndarray, new: np.ndarray, moves: np.ndarray | None
) -> None:
    """new(s) = min of sign gap(s, a) + gamma E old(s') over a group's actions.

    The two rows of ``moves``, if given, become each group's least of new - old, and its least of old - new.
    """
    rise = fall = fill(np.inf, EVERY_GROUP, columns)
    for state in range(len(old)):
        best = fill(np.inf, EVERY_GROUP, columns)
        for pair in entries_of(rows.first_pair, state):
            gap, takes = rows.gaps[pair], rows.takes[pair]
            total = fill(gap, EVERY_GROUP, columns) if takes == EVERY_GROUP else fill(gap, takes, columns)
            for entry in entries_of(rows.first_entry, pair):
                total = add_scaled(total, rows.weights[entry], load(old, rows.successors[entry], columns))
            best = least(best, total)
        store(new, state, best)
        if moves is not None:
            before = load(old, state, columns)
            rise, fall = least(rise, add_scaled(best, -1, before)), least(fall, add_scaled(before, -1, best))
    if moves is not None:
        store(moves, 0, rise)
        store(moves, 1, fall)


@jit(_nrt=False)
def _extremes(losses: np.ndarray, columns: tuple[int, ...], out: np.ndarray) -> None:
    """The two rows of ``out`` become each group's min(0, least loss) and min(0, -greatest loss)."""
    low = high = zero = fill(0, EVERY_GROUP, columns)
    for state in range(len(losses)):
        loss = load(losses, state, columns)
        low, high = least(low, loss), least(high, add_scaled(zero, -1, loss))
    store(out, 0, low)
    store(out, 1, high)
