"""Counting from a journal, forced on for small models, against a linear solve for every step's policy."""

from functools import cache
from itertools import groupby

import numpy as np
import pytest

import pacrl
from pacrl import gallery
from pacrl.experiment.stepwise import engine, journal, loss_bounds
from pacrl.experiment.stepwise.policy_losses import make_cache
from tests.experiment.learners import Scripted

UCBQ = pacrl.UCBQ(0.1, 0.1, c2=0.001)


@pytest.fixture(autouse=True)
def journal_for_every_model(monkeypatch):
    monkeypatch.setattr(engine, "_JOURNAL_FROM", 0)
    monkeypatch.setattr(journal, "_LITTLE_WORK", 0)


def exact_losses(agent, mdp, steps):
    """Each step's loss. The learner is replayed in Python, and nothing that the engine counted is used."""
    record = pacrl.run(agent, mdp, steps=steps, measure="none", record=True).transitions
    learner = agent.start(pacrl.Problem.of(mdp), None)
    best, P, states = pacrl.solve(mdp).values, mdp.transitions, np.arange(mdp.n_states)

    @cache
    def loss(policy):
        chosen = states, list(policy)
        return best - np.linalg.solve(np.eye(len(states)) - mdp.gamma * P[chosen], mdp.rewards[chosen])

    losses = []
    for t, transition in enumerate(record.tolist()):
        losses.append(loss(tuple(learner.policy))[transition[0]])
        learner.observe(t, *transition)
    return np.array(losses)


def assert_counts(agent, mdp, losses, epsilon):
    result, wrong = pacrl.run(agent, mdp, steps=len(losses), epsilon=epsilon), losses > epsilon
    assert 0 < result.mistakes == wrong.sum() < len(losses)
    assert result.last_mistake == np.flatnonzero(wrong)[-1] + 1
    return result._engine._counter


def changing_anywhere(mdp):
    """A Python learner that puts a few actions back to the best, and spoils one, wherever it is."""
    best = pacrl.solve(mdp).policy

    def change(self, t):
        rng, self.policy = np.random.default_rng(t), self.policy.copy()
        mended = rng.integers(mdp.n_states, size=4)
        self.policy[mended] = best[mended]
        self.policy[rng.integers(mdp.n_states)] = rng.integers(mdp.n_actions)

    return Scripted(best, action=1, on_observe=change)


@pytest.mark.parametrize("successors", [3, 5, 12])
@pytest.mark.parametrize("learner", ["ucb-q", "anywhere"])
def test_counts_are_exact_even_for_thresholds_beside_a_loss(learner, successors):
    mdp = gallery.random_mdp(60, 4, successors, gamma=0.8, seed=successors)
    agent = UCBQ if learner == "ucb-q" else changing_anywhere(mdp)
    losses = exact_losses(agent, mdp, 6000 if learner == "ucb-q" else 1500)
    for loss in np.quantile(losses, [0.1, 0.5, 0.9], method="lower"):
        for epsilon in (loss - 1e-9, loss + 1e-9):  # far too close for single precision
            assert assert_counts(agent, mdp, losses, epsilon).bounds_work


@pytest.mark.parametrize("sign", [loss_bounds.LOWER, loss_bounds.UPPER])
@pytest.mark.parametrize("left_behind", [1, 1e4])
def test_a_batch_answers_rightly_whatever_losses_it_starts_from(sign, left_behind):
    rng, mdp, states = np.random.default_rng(0), gallery.random_mdp(200, 3, 8, gamma=0.95), np.arange(200)
    gaps, policy = rng.random((200, 3)), rng.integers(3, size=200)
    losses = np.linalg.solve(np.eye(200) - mdp.gamma * mdp.transitions[states, policy], gaps[states, policy])
    above = rng.choice([-1, 1], 200) * 10 ** rng.uniform(-7, 1, 200)
    cache = make_cache(mdp, gaps, losses - above)
    batch = loss_bounds.new_batch(cache, sign, journal._WIDTH)
    batch.takes[:], batch.losses[:] = 0, left_behind * rng.random(batch.losses.shape)
    batch.takes[states, policy] = loss_bounds.EVERY_GROUP
    questions = np.stack([states, states % journal._WIDTH, 0 * states], axis=1).astype(np.int32)
    assert loss_bounds.compare(cache, batch, questions, 0, True)
    assert (questions[:, 2] * above >= 0).all() and questions[abs(above) > 5, 2].all()


def test_the_bounds_settle_nearly_every_step(monkeypatch):
    evaluate, left = journal._evaluate, []
    monkeypatch.setattr(journal, "_evaluate", lambda *given: left.append(len(given[3])) or evaluate(*given))
    result = pacrl.run(UCBQ, gallery.random_mdp(300, 10, 10, gamma=0.9), steps=200_000)
    assert 0 < result.mistakes < result.time and sum(left) < result.time / 50


def test_the_journal_is_kept_only_while_the_policy_changes(monkeypatch):
    monkeypatch.setattr(journal, "_LITTLE_WORK", 1)
    monkeypatch.setattr(journal, "_MUCH_WORK", 100)  # this learner has its policy read at every step
    mdp = gallery.random_mdp(60, 4, 5, gamma=0.8)
    best = pacrl.solve(mdp).policy

    def change_in_bursts(self, t):
        if 300 <= t < 500 or 1200 <= t < 1300:
            self.policy = self.policy.copy()
            self.policy[7 * t % 60] = t // 60 % 4

    agent = Scripted(best, action=1, on_observe=change_in_bursts)
    losses = exact_losses(agent, mdp, 2000)
    epsilon = losses.mean()
    result, kept = pacrl.run(agent, mdp, steps=50, epsilon=epsilon), []
    while result.time < len(losses):
        result = pacrl.resume(result, steps=50)
        assert result.mistakes == np.sum(losses[: result.time] > epsilon)
        kept.append(result._engine._counter.pieces_due > 0)
    assert [keeping for keeping, _ in groupby(kept)] == [False, True, False, True, False]


def test_a_model_that_mixes_slowly_goes_on_without_the_journal():
    mdp = gallery.river_swim(30, gamma=0.999)
    agent = changing_anywhere(mdp)
    losses = exact_losses(agent, mdp, 300)
    assert not assert_counts(agent, mdp, losses, losses.mean()).bounds_work


@pytest.mark.parametrize(
    "agent", [UCBQ, pacrl.DelayedQ(0.1, 0.1, m=3), pacrl.EpsilonGreedyQ(), pacrl.RMax(m=3)], ids=repr
)
def test_a_resumed_run_counts_as_it_would_without_a_journal(agent, monkeypatch):
    mdp = gallery.random_mdp(100, 4, 6, gamma=0.9)
    noted = pacrl.resume(pacrl.run(agent, mdp, steps=7001, epsilon=0.7), steps=42_999)
    monkeypatch.setattr(engine, "_JOURNAL_FROM", 10**9)
    direct = pacrl.run(agent, mdp, steps=50_000, epsilon=0.7)
    assert (noted.mistakes, noted.last_mistake) == (direct.mistakes, direct.last_mistake)
    assert noted.regret == direct.regret and noted.mistakes > 0


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (np.array([0, 0, 2]), "actions from 0 to 1, got 2"),
        (np.array([0, -1, 0]), "actions from 0 to 1, got -1"),
        (np.zeros(2, int), "policy must be integers of shape"),
        (np.zeros(3), "policy must be integers of shape"),
    ],
)
def test_a_policy_that_is_invalid_for_one_step_is_named(later, message):
    first = np.zeros(3, int)
    agent = Scripted(first, 0, lambda self, t: setattr(self, "policy", later if t == 40 else first))
    with pytest.raises(ValueError, match=message):
        pacrl.run(agent, gallery.river_swim(3, gamma=0.6), steps=100)


def test_a_subclass_does_not_inherit_the_promise_to_change_one_state():
    mdp = gallery.river_swim(3, gamma=0.6)
    learner = UCBQ.start(pacrl.Problem.of(mdp), None)
    variant = type("Variant", (type(learner),), {})(*learner)
    assert engine.has_one_state_updates(learner) and not engine.has_one_state_updates(variant)
