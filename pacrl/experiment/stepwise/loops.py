"""The loops in which a learner meets a model. The same source runs compiled or as Python.

If the learner gives an invalid action or policy, a loop stops and returns it for the engine to report.
A ``log`` with any rows takes each transition's state, action, reward and next state.
"""

from typing import NamedTuple

import numpy as np

from pacrl.agents.protocol import Learner
from pacrl.experiment.stepwise.dispatch import act, borrow, flat_policy, may_have_changed, observe
from pacrl.experiment.stepwise.journal import Journal, note_changes
from pacrl.experiment.stepwise.ladder import Ladder, policy_rung, rung_of
from pacrl.experiment.stepwise.policy_losses import (
    NOT_A_POLICY,
    UNDECIDED,
    PolicyCache,
    action_loss,
    decide,
    episode_loss,
    find_slot,
)
from pacrl.experiment.stepwise.world import Payout, World, pay
from pacrl.mdp.sampling import draw

_WORK_PER_CALL = 30_000_000  # of policy evaluation: about a tenth of a second


class Tally(NamedTuple):
    """Where a run stands, and what it has counted. A loop takes one and returns the next."""

    time: int = 0
    state: int = 0
    action: int = 0  # in a discounted run, already chosen for the coming step; if episodic, only a bad one
    slot: int = 0  # of the current greedy policy in the cache
    mistakes: int = 0
    last_mistake: int = 0
    regret: float = 0.0


def play_steps(
    learner: Learner,
    world: World,
    cache: PolicyCache,
    tally: Tally,
    until: int,
    judge_policy: bool,
    log: np.ndarray,
    payout: Payout | None,
    ladder: Ladder | None,
    pause: int,
    journal: Journal | None,
) -> Tally:
    """Play a discounted run to time ``until``, counting bad greedy policies or else large gaps.

    Given a journal with room, it counts nothing, and notes the policy's changes there. Otherwise it stops
    before a step with a small gap if ``pause`` such steps have been played, or one that it cannot decide.
    """
    player, model, tables, notes = borrow(learner), borrow(world), borrow(cache), borrow(journal)
    payments, rungs = borrow(payout), borrow(ladder)
    time, state, action, slot, mistakes, last_mistake, regret = tally
    (n_states, n_actions), first = tables.gaps.shape, time
    tables.work[0] = 0
    state = max(state, 0)  # tells the compiler that no index below is negative
    while time < until and 0 <= action < n_actions and slot != NOT_A_POLICY:
        gap = tables.gaps[state, action]
        if tables.masked and gap == np.inf:
            break
        if journal is not None and len(notes.steps):
            if time - first == len(notes.steps) or notes.n_changes[0] + n_states >= len(notes.changes):
                break
            notes.steps[time - first, 0], notes.steps[time - first, 1] = state, notes.n_changes[0]
        elif judge_policy:
            verdict = tables.verdicts[slot, state]
            if verdict == UNDECIDED:
                verdict = decide(tables, slot, state)
                if verdict == UNDECIDED:
                    break
                if tables.work[0] > _WORK_PER_CALL:
                    until = time + 1
            if ladder is not None:
                rung = policy_rung(rungs, tables, slot, state)
                if rung == UNDECIDED:
                    break
                if tables.work[0] > _WORK_PER_CALL:
                    until = time + 1
                rungs.counts[rung] += 1
            if verdict:
                mistakes, last_mistake = mistakes + 1, time + 1
        elif gap > tables.thresholds[state]:
            mistakes, last_mistake = mistakes + 1, time + 1
        elif time - mistakes == pause:
            break
        if ladder is not None and not judge_policy:
            rungs.counts[rung_of(rungs, state, gap)] += 1
        regret += gap

        reward = model.rewards[0, state, action]
        next_state = draw(model.sampler, state * n_actions + action, model.stream)
        if payout is not None:
            reward, next_state = pay(payments, reward, next_state)
        if len(log):
            row = time - first
            log[row, 0], log[row, 1], log[row, 2], log[row, 3] = state, action, reward, next_state
        if may_have_changed(observe(player, time, state, action, reward, next_state)):
            if journal is not None and len(notes.steps):
                if not note_changes(notes, flat_policy(player), state, tables.gaps):
                    slot = NOT_A_POLICY
            elif judge_policy:
                slot = find_slot(tables, flat_policy(player), slot)
        time, state = time + 1, next_state
        action = act(player, time, state)
    return Tally(time, state, action, slot, mistakes, last_mistake, regret)


def play_episodes(
    learner: Learner,
    world: World,
    cache: PolicyCache,
    tally: Tally,
    until: int,
    judge_policy: bool,
    log: np.ndarray,
    payout: Payout | None,
    ladder: Ladder | None,
) -> Tally:
    """Play episodes to time ``until``, judging each by the policy that the learner holds as it begins."""
    player, model, tables = borrow(learner), borrow(world), borrow(cache)
    payments, rungs = borrow(payout), borrow(ladder)
    time, state, action, slot, mistakes, last_mistake, regret = tally
    n_states, n_actions = model.rewards.shape[1:]
    changed, loss, logged = True, 0.0, 0
    tables.work[0] = 0
    while time < until and tables.work[0] <= _WORK_PER_CALL:
        if judge_policy and changed:
            slot = find_slot(tables, flat_policy(player), slot)
            if slot == NOT_A_POLICY:
                break
            changed, loss = False, episode_loss(tables, slot, model.start)
        regret += loss

        state = draw(model.sampler, model.sampler.start_row, model.stream)
        for t in range(model.horizon):
            action, entry = act(player, t, state), t * n_states + state
            if not 0 <= action < n_actions:
                return Tally(time, state, action, slot, mistakes, last_mistake, regret)
            if not judge_policy or action != tables.policies[slot, entry]:
                if tables.masked and tables.gaps[entry, action] == np.inf:
                    return Tally(time, state, action, slot, mistakes, last_mistake, regret)
                if judge_policy:  # charge a departure from the policy what it costs
                    regret += action_loss(tables, slot, t, state, action) - tables.losses[slot, entry]
                else:
                    regret += tables.gaps[entry, action]
            reward = model.rewards[min(t, len(model.rewards) - 1), state, action]
            row = t * model.rows_per_step + state * n_actions + action
            next_state = draw(model.sampler, row, model.stream)
            if payout is not None:
                reward, next_state = pay(payments, reward, next_state)
            if len(log):
                log[logged, 0], log[logged, 1] = state, action
                log[logged, 2], log[logged, 3] = reward, next_state
                logged += 1
            changed |= may_have_changed(observe(player, t, state, action, reward, next_state))
            state = next_state
        time += 1
        if loss > tables.thresholds[0]:
            mistakes, last_mistake = mistakes + 1, time
        if ladder is not None:
            rungs.counts[rung_of(rungs, 0, loss)] += 1
    return Tally(time, tally.state, tally.action, slot, mistakes, last_mistake, regret)


def play_forks(
    learner: Learner,
    world: World,
    payout: Payout | None,
    gaps: np.ndarray,
    tally: Tally,
    depth: int,
    memory: tuple[np.ndarray, ...],
    saved: tuple[np.ndarray, ...],
    sums: np.ndarray,
) -> tuple[int, int]:
    """Fill ``sums`` with the discounted gaps of independent futures, in each of which learning goes on.

    ``memory`` holds the learner's arrays as bytes, and each future first restores them from ``saved``.
    Returns the state and action with which the last future would go on, or the first invalid action.
    """
    player, model, payments, n_actions = borrow(learner), borrow(world), borrow(payout), gaps.shape[1]
    state, action = tally.state, tally.action
    for fork in range(len(sums)):
        for place in range(len(memory)):
            target, source = memory[place], saved[place]
            for byte in range(len(target)):
                target[byte] = source[byte]
        state, action, total, weight = tally.state, tally.action, 0.0, 1.0
        for time in range(tally.time, tally.time + depth):
            total += weight * gaps[state, action]
            reward = model.rewards[0, state, action]
            next_state = draw(model.sampler, state * n_actions + action, model.stream)
            if payout is not None:
                reward, next_state = pay(payments, reward, next_state)
            observe(player, time, state, action, reward, next_state)
            state, weight = next_state, weight * model.gamma
            action = act(player, time + 1, state)
            if not 0 <= action < n_actions or gaps[state, action] == np.inf:
                return state, action
        sums[fork] = total
    return state, action
