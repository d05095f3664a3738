"""Exact losses of the greedy policies that a learner passes through, remembered in bounded memory.

A policy's loss D = V* - V^pi obeys the Bellman equation with gaps in place of rewards. A learner
flips among a few policies very often, so each is evaluated once and kept in a slot chosen by its hash.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from pacrl._compiling import jit
from pacrl.experiment.rounding import backup_noise, precise_values
from pacrl.mdp.models import DiscountedMDP, EpisodicMDP

UNDECIDED = -1
NOT_A_POLICY = -1
GIVEN_UP = -1.0  # in place of a slot's error: iterating does not decide, so call `settle`
_MOST_SLOTS = 4096
_MOST_ENTRIES = 2**20


class PolicyCache(NamedTuple):
    """The model, and a row for each remembered policy. An episodic policy is flattened."""

    first_successor: np.ndarray
    successors: np.ndarray
    probabilities: np.ndarray
    most_successors: int
    states_per_step: int  # S if each step has transitions of its own, and otherwise 0
    gaps: np.ndarray  # V* - Q*, as [s, a] or [t * S + s, a]; infinite if the action is not available
    gamma: float
    thresholds: np.ndarray  # epsilon plus the slack, for each state, or a single one for an episode
    noise: float  # the relative rounding error of a backup
    most_backups: int  # for one verdict: about the cost of `settle`, and little enough for Ctrl-C
    masked: bool  # whether any gap is infinite
    policies: np.ndarray
    losses: np.ndarray
    errors: np.ndarray  # how far each slot's losses can be from the truth
    verdicts: np.ndarray  # whether the loss exceeds the threshold: 0, 1 or UNDECIDED
    scratch: np.ndarray
    work: np.ndarray  # one entry: the states gone through, so that a loop can return in time for Ctrl-C


def make_cache(mdp: EpisodicMDP | DiscountedMDP, gaps: np.ndarray, cutoff: np.ndarray) -> PolicyCache:
    """An empty cache of at most some 14 MB, or one slot if a policy is larger than that."""
    gaps = gaps.reshape(-1, mdp.n_actions)
    gamma = mdp.gamma if isinstance(mdp, DiscountedMDP) else 1.0
    kernel, length = mdp.kernel, len(gaps)
    backup_cost = 8 + kernel.nnz // mdp.n_actions
    n_slots = 1 << max(0, min(_MOST_SLOTS, _MOST_ENTRIES // length).bit_length() - 1)
    return PolicyCache(
        kernel.indptr.astype(np.uint32),
        kernel.indices.astype(np.uint32),
        kernel.data.copy(),
        mdp.max_successors,
        mdp.rows_per_step // mdp.n_actions,
        np.ascontiguousarray(gaps),
        gamma,
        np.full(mdp.n_states if isinstance(mdp, DiscountedMDP) else 1, cutoff),
        backup_noise(mdp),
        most_backups=min(2000 + 2_000_000 // backup_cost, 50 + 30_000_000 // backup_cost),
        masked=not mdp.available.all(),
        policies=np.full((n_slots, length), NOT_A_POLICY, dtype=np.int32),
        losses=np.zeros((n_slots, length)),
        errors=np.full(n_slots, np.inf),
        verdicts=np.full((n_slots, length), UNDECIDED, dtype=np.int8),
        scratch=np.zeros(mdp.n_states),
        work=np.zeros(1, dtype=np.int64),
    )


@jit(_nrt=False, forceinline=True)
def find_slot(cache: PolicyCache, policy: np.ndarray, previous: int) -> int:
    """The slot of a policy, or NOT_A_POLICY. A new policy's first guess is slot ``previous``'s losses."""
    n_slots, length = cache.policies.shape
    if len(policy) != length:
        return NOT_A_POLICY
    digest = uint64(0)
    for entry in range(length):
        if not 0 <= policy[entry] < cache.gaps.shape[1]:
            return NOT_A_POLICY
        digest = (digest + uint64(policy[entry] + 1)) * uint64(0x9E3779B97F4A7C15)
    slot = np.int64(digest >> uint64(40)) & (n_slots - 1)
    cache.work[0] += length
    same = True
    for entry in range(length):
        same &= cache.policies[slot, entry] == policy[entry]
    if not same:
        for entry in range(length if cache.masked else 0):
            if cache.gaps[entry, policy[entry]] == np.inf:
                return NOT_A_POLICY
        cache.errors[slot] = np.inf
        for entry in range(length):
            cache.policies[slot, entry] = policy[entry]
            cache.losses[slot, entry] = cache.losses[previous, entry]
            cache.verdicts[slot, entry] = UNDECIDED
    return slot


@jit(_nrt=False, forceinline=True)
def entries_of(firsts: np.ndarray, row: int) -> range:
    """The places of a sparse table's row, given where each row begins. Unsigned ones are faster."""
    return range(uint64(firsts[uint64(row)]), uint64(firsts[uint64(row) + uint64(1)]))


@jit(_nrt=False, forceinline=True)
def _expected(cache: PolicyCache, state: int, action: int, losses: np.ndarray) -> float:
    total = 0.0
    for entry in entries_of(cache.first_successor, state * cache.gaps.shape[1] + action):
        total += cache.probabilities[entry] * losses[cache.successors[entry]]
    return total


@jit(_nrt=False)
def decide(cache: PolicyCache, slot: int, state: int) -> int:
    """Whether a discounted policy loses more than the threshold from a state.

    It iterates only until the answer is certain, which is usually long before the losses converge. If
    that takes too long, the answer is UNDECIDED.
    """
    losses, policy, threshold = cache.losses[slot], cache.policies[slot], cache.thresholds[state]
    if cache.gaps[state, policy[state]] > threshold:
        verdict = 1
    else:
        backups = 0
        while cache.errors[slot] > abs(losses[state] - threshold):
            if backups == cache.most_backups:
                cache.errors[slot] = GIVEN_UP
                return UNDECIDED
            cache.errors[slot], backups = improve(cache, losses, policy), backups + 1
        verdict = int(losses[state] > threshold)
    cache.verdicts[slot, state] = verdict
    return verdict


def settle(cache: PolicyCache, mdp: DiscountedMDP, slot: int) -> None:
    """Give all of a slot's verdicts by solving for its losses, at a cost that does not grow with gamma."""
    losing = DiscountedMDP(mdp.kernel, cache.gaps, gamma=mdp.gamma, available=mdp.available)
    losses = precise_values(losing, cache.policies[slot])
    cache.losses[slot], cache.errors[slot], cache.verdicts[slot] = losses, 0.0, losses > cache.thresholds


@jit(_nrt=False)
def improve(cache: PolicyCache, losses: np.ndarray, policy: np.ndarray) -> float:
    """One Bellman backup, and a bound on the error left, rounding included.

    If every loss changed by between ``low`` and ``high``, all later backups together change each by
    between gamma/(1 - gamma) times those. Jump to the middle of that range.
    """
    low, high, largest, gamma = np.inf, -np.inf, 0.0, cache.gamma
    for state in range(len(losses)):
        loss = cache.gaps[state, policy[state]] + gamma * _expected(cache, state, policy[state], losses)
        low, high = min(low, loss - losses[state]), max(high, loss - losses[state])
        cache.scratch[state], largest = loss, max(largest, abs(losses[state]))
    tail = gamma / (1 - gamma)
    for state in range(len(losses)):
        losses[state] = cache.scratch[state] + tail * (high + low) / 2
    cache.work[0] += len(cache.successors) // cache.gaps.shape[1]
    return tail * (high - low) / 2 + cache.noise * (largest + max(high, -low)) / (1 - gamma)


@jit(_nrt=False, forceinline=True)
def action_loss(cache: PolicyCache, slot: int, t: int, state: int, action: int) -> float:
    """The loss of taking an action at step t, and following an episodic policy from then on."""
    n_states = len(cache.scratch)
    later = cache.losses[slot, (t + 1) * n_states :]
    gap = cache.gaps[t * n_states + state, action]
    return gap + _expected(cache, t * cache.states_per_step + state, action, later) if len(later) else gap


@jit(_nrt=False)
def episode_loss(cache: PolicyCache, slot: int, start: np.ndarray) -> float:
    """The loss of an episodic policy from the start distribution, by backward induction."""
    n_states, total = len(start), 0.0
    if cache.errors[slot] > 0:
        for t in range(len(cache.gaps) // n_states - 1, -1, -1):
            for state in range(n_states):
                entry = t * n_states + state
                cache.losses[slot, entry] = action_loss(cache, slot, t, state, cache.policies[slot, entry])
        passes = 1 if cache.states_per_step else len(cache.gaps) // n_states  # over the kernel
        cache.work[0] += passes * (len(cache.successors) // cache.gaps.shape[1])
        cache.errors[slot] = 0.0
    for state in range(n_states):
        total += start[state] * cache.losses[slot, state]
    return total
