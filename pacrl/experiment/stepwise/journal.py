"""Greedy-policy mistakes in a large discounted model, counted after the steps have been played.

A learner there seldom returns to a policy, and evaluating each new one would cost far more than learning.
So the loop only notes the changes. A step then needs just a yes or no, and we bound before we evaluate:
no policy of a group loses less than the best mixture of their actions, or more than the worst.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from pacrl._compiling import jit
from pacrl.experiment.stepwise.loss_bounds import EVERY_GROUP, LOWER, UPPER, Batch, compare, new_batch
from pacrl.experiment.stepwise.policy_losses import UNDECIDED, PolicyCache, decide, find_slot, settle
from pacrl.mdp.models import DiscountedMDP

_WIDTH = 32  # groups evaluated side by side, each with a bit of a word. More would overflow the cache
_REST = 7  # the pieces that go without a round of bounds, after one in which it settled little
_MOST_STEPS = 2**17  # in a piece, so that memory does not grow with the run
_LITTLE_WORK, _MUCH_WORK = 6, 32  # states read for each step: cheaper than a journal, and dearer
_MOST_WORK = 15 * 10**7  # transitions of all the policies in a piece: about half a second at worst


class Journal(NamedTuple):
    """What a piece of a run did to the policy. The piece ends when either table is full."""

    policy: np.ndarray  # as it is now
    steps: np.ndarray  # for each step: its state, and the number of changes before it
    changes: np.ndarray  # for each change: a state, and its new action
    n_changes: np.ndarray  # one entry
    one_state: bool  # whether the learner changes its policy only in the state that it has just left


@jit(_nrt=False, forceinline=True)
def note_changes(journal: Journal, policy: np.ndarray, left: int, gaps: np.ndarray) -> bool:
    """Note how the policy changed on leaving the state ``left``. Returns whether it is still a policy."""
    if len(policy) != len(journal.policy):
        return False
    for state in range(left, left + 1) if journal.one_state else range(len(policy)):
        if policy[state] != journal.policy[state]:
            if not 0 <= policy[state] < gaps.shape[1] or gaps[state, policy[state]] == np.inf:
                return False
            row = journal.n_changes[0]
            journal.changes[row, 0], journal.changes[row, 1] = state, policy[state]
            journal.policy[state], journal.n_changes[0] = policy[state], row + 1
    return True


class JournalCounter:
    """Hands out a journal for each piece of a run, and finds the mistakes in it."""

    def __init__(self, cache: PolicyCache, mdp: DiscountedMDP, one_state: bool) -> None:
        self._cache, self._mdp, self._one_state = cache, mdp, one_state
        self._most_changes = 16  # grows only while the bounds work, so that Ctrl-C is answered soon
        self._rests = [0] * 4  # for each round, the pieces of rest that it has left
        self.bounds_work = True  # once they have not, the run should go on without a journal
        self.pieces_due = self._patience = 1  # how many more pieces are to have a journal

    def new_journal(self, policy: np.ndarray, n_steps: int) -> Journal:
        """An empty journal. It has no room at all if the loop had better count for itself."""
        self._policy, wanted = policy.copy(), self.bounds_work and self.pieces_due
        steps = np.empty((min(n_steps, _MOST_STEPS) if wanted else 0, 2), np.int32)
        changes = np.empty((self._most_changes + len(policy), 2), np.int32)  # a step may change all
        return Journal(policy.copy(), steps, changes, np.zeros(1, np.int64), self._one_state)

    def note_work(self, journal: Journal, n_steps: int) -> None:
        """Decide whether the next piece has a journal.

        The loop alone reads the whole policy at each change, so it may be faster when changes are rare. It
        is not if the policies are new, and each time that we find so, we wait twice as long to try again.
        """
        if len(journal.steps):
            self.pieces_due -= int(journal.n_changes[0] * len(self._policy) < _LITTLE_WORK * n_steps)
        elif self.bounds_work and self._cache.work[0] > _MUCH_WORK * n_steps:
            self.pieces_due = self._patience = 2 * self._patience

    def find_mistakes(self, journal: Journal, n_steps: int) -> np.ndarray:
        """The steps of the journal that were mistakes."""
        wrong, waiting = np.zeros(n_steps, bool), np.arange(n_steps)
        # Each round takes the steps that the cheaper ones left open. Its groups span so many changes.
        rounds = (len(self._policy), 1, LOWER), (32, _WIDTH, LOWER), (32, _WIDTH, UPPER), (1, _WIDTH, LOWER)
        for number, (span, width, sign) in enumerate(rounds):
            if n_steps and (_most_policies(journal, waiting) <= max(1, width // 8) or not self.bounds_work):
                break  # but an empty journal compiles every round
            if n_steps and self._rests[number]:
                self._rests[number] -= 1
                continue
            questions = self._compare(journal, waiting, span, new_batch(self._cache, sign, width))
            waiting = waiting[: _strike_off(waiting, questions, sign, span == 1, wrong)]
            if span > 1 and len(waiting) > 0.8 * n_steps:
                self._rests[number] = _REST
        while stuck := _evaluate(self._cache, self._policy.copy(), journal, waiting, wrong):
            settle(self._cache, self._mdp, stuck[1])
            waiting = waiting[stuck[0] :]
        if journal.n_changes[0] >= self._most_changes:
            policy_size = len(self._policy) * self._cache.most_successors
            self._most_changes = min(2 * self._most_changes, 1 + _MOST_WORK // policy_size)
        return np.flatnonzero(wrong)

    def _compare(self, journal: Journal, waiting: np.ndarray, span: int, batch: Batch) -> np.ndarray:
        questions, policy, end = np.zeros((len(waiting), 3), np.int32), self._policy.copy(), 0
        while self.bounds_work:
            first, end = end, _form_groups(journal, waiting, end, span, policy, batch, questions)
            spare = 0 if span == 1 else (end - first) // 20  # the next round decides these more cheaply
            self.bounds_work = compare(self._cache, batch, questions[first:end], spare, first > 0)
            if end == len(waiting):
                break
        return questions


def _most_policies(journal: Journal, waiting: np.ndarray) -> int:
    """A bound on the number of policies that the waiting steps followed."""
    changes_before = journal.steps[:, 1]
    return len(waiting) and min(len(waiting), 1 + changes_before[waiting[-1]] - changes_before[waiting[0]])


@jit(_nrt=False)
def _strike_off(waiting: np.ndarray, questions: np.ndarray, sign: int, exact: bool, wrong: np.ndarray) -> int:
    """Write the answers in ``wrong``, move the unsettled steps to the front of ``waiting``, and count them.

    A lower bound settles only the steps that it puts above the threshold, and an upper one those below.
    """
    n_left = 0
    for place in range(len(waiting)):
        step, answer = waiting[place], questions[place, 2]
        waiting[n_left], wrong[step] = step, answer > 0
        n_left += answer == 0 if exact else answer != sign
    return n_left


@jit(_nrt=False)
def _evaluate(
    cache: PolicyCache, policy: np.ndarray, journal: Journal, waiting: np.ndarray, wrong: np.ndarray
) -> tuple[int, int] | None:
    """Fill in ``wrong[waiting]`` policy by policy, as for a small model. It overwrites ``policy``.

    It stops at a step that it cannot decide, and returns its place in ``waiting`` and its policy's slot.
    """
    applied, slot = -1, np.int64(0)
    for place, step in enumerate(waiting):
        state, changes_before = journal.steps[step, 0], journal.steps[step, 1]
        if applied < changes_before:
            for change in range(max(applied, 0), changes_before):
                policy[journal.changes[change, 0]] = journal.changes[change, 1]
            applied, slot = changes_before, find_slot(cache, policy, slot)
        if cache.verdicts[slot, state] == UNDECIDED and decide(cache, slot, np.int64(state)) == UNDECIDED:
            return place, int(slot)
        wrong[step] = cache.verdicts[slot, state]
    return None


@jit(_nrt=False)
def _form_groups(
    journal: Journal,
    waiting: np.ndarray,
    first: int,
    span: int,
    policy: np.ndarray,
    batch: Batch,
    questions: np.ndarray,
) -> int:
    """Fill a batch with the steps ``waiting[first:]``, in groups of under ``span`` changes.

    Writes each step's state and group in ``questions``, updates ``policy``, and returns where it stopped.
    """
    steps, takes = journal.steps, batch.takes
    applied, group, group_end = steps[waiting[first - 1], 1] if first else 0, -1, 0
    takes[:] = 0
    for state in range(len(policy)):
        takes[state, policy[state]] = EVERY_GROUP
    for place in range(first, len(waiting)):
        changes_before = steps[waiting[place], 1]
        begins_group = changes_before >= group_end
        if begins_group:
            group, group_end = group + 1, changes_before + span
            if group == len(batch.columns):
                return place
        questions[place, 0], questions[place, 1] = steps[waiting[place], 0], group
        from_this_group = EVERY_GROUP << uint64(group)
        for change in range(applied, changes_before):
            state, action = journal.changes[change, 0], journal.changes[change, 1]
            # The old action stays in this group only if an earlier step of the group may have used it.
            takes[state, policy[state]] &= ~(from_this_group << uint64(not begins_group))
            takes[state, action] |= from_this_group
            policy[state] = action
        applied = changes_before
    return len(waiting)
