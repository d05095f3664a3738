"""Agents on a simulator, against replays, ``pacrl.run`` and processes whose truth is known."""

import dataclasses
import json
import signal
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest

import pacrl
from pacrl import _source
from pacrl.agents import NAMES
from pacrl.agents.protocol import Guarantee, Problem
from pacrl.certificates import calling
from pacrl.certificates.agent_run import Curve
from pacrl.cli import main
from tests.certificates.processes import END, Process, errand, two_rooms

ERRAND = {"delta": 0.1, "reward_range": (-3, -1)}
ROOMS = {"horizon": 3, "delta": 0.1, "terminates": False}
STORED = Path(__file__).parent / "data" / "version-1-agent.json"
EPISODIC, DISCOUNTED = {"horizon": 4}, {"gamma": 0.6}
UNTOLD = {"rewards": "unknown"}
BUILT_IN = [
    (pacrl.UCFH(0.5, 0.1, m=3, successors="all", **UNTOLD), EPISODIC),
    (pacrl.UBEV(0.1), EPISODIC),
    (pacrl.UCBVI(0.1, **UNTOLD), EPISODIC),
    (pacrl.UCBVIBernstein(0.1, **UNTOLD), EPISODIC),
    (pacrl.PosteriorSampling(**UNTOLD), EPISODIC),
    (pacrl.UCBHoeffdingQ(0.01), EPISODIC),
    (pacrl.UCBBernsteinQ(), EPISODIC),
    (pacrl.EpsilonGreedyQ(), EPISODIC),
    (pacrl.RMax(5, **UNTOLD), EPISODIC),
    (pacrl.MoRmax(0.1, 0.1, m=5), DISCOUNTED),
    (pacrl.UCBQ(0.1, 0.1, c2=0.01), DISCOUNTED),
    (pacrl.DelayedQ(0.1, 0.1, m=5), DISCOUNTED),
    (pacrl.UCRL2(0.1), DISCOUNTED),
]


class Diary:
    """An agent of the user's, with no ``told``. It takes the last available action and notes all it sees."""

    def start(self, problem, rng):
        return _Diarist(problem)


class _Diarist:
    def __init__(self, problem):
        last = problem.n_actions - 1 - problem.available[:, ::-1].argmax(axis=1)
        self.problem, self.seen, self.policy = problem, [], np.broadcast_to(last, problem.policy_shape).copy()

    def act(self, t, state):
        return np.atleast_2d(self.policy)[0, state]

    def observe(self, *transition):
        self.seen.append(transition)


class Taped(gymnasium.Wrapper):
    def __init__(self, env, at_step=lambda count: None):
        super().__init__(env)
        self.episodes, self.count, self.at_step = [], 0, at_step

    def reset(self, **options):
        self.state, info = self.env.reset(**options)
        self.episodes.append([])
        return self.state, info

    def step(self, action):
        self.count += 1
        self.at_step(self.count)
        after, reward, terminated, *rest = self.env.step(action)
        self.episodes[-1].append((self.state, action, reward, END if terminated else after))
        self.state = after
        return after, reward, terminated, *rest


def arrays(value):
    if isinstance(value, np.ndarray):
        return [value.tolist()]
    return [each for item in value for each in arrays(item)] if isinstance(value, tuple) else []


def test_every_built_in_agent_is_tried():
    assert {type(agent).__name__ for agent, _ in BUILT_IN} == set(NAMES.values())


@pytest.mark.parametrize(("agent", "goal"), BUILT_IN, ids=[type(agent).__name__ for agent, _ in BUILT_IN])
def test_a_replay_in_plain_python_ends_in_the_same_state(agent, goal, tmp_path, monkeypatch):
    """The errand pays -3 to -1 and ends, so the agent is paid 1 + r / 3, and 1 after the end."""
    if not isinstance(agent, pacrl.UBEV | pacrl.EpsilonGreedyQ | pacrl.UCBQ):  # compiling all takes a minute
        monkeypatch.setattr(calling, "is_compiled", lambda _: False)
    env, file = Taped(errand()), tmp_path / "run.json"
    pacrl.learn(env, agent=agent, **goal, **ERRAND, max_episodes=25, save=file)
    found = pacrl.learn(env, agent=agent, **goal, **ERRAND, max_episodes=40, resume=file)

    horizon, gamma = goal.get("horizon"), goal.get("gamma")
    rng = np.random.default_rng(np.random.SeedSequence(0, spawn_key=[0, 1]))
    twin = agent.start(Problem(3, 2, horizon, gamma, random_rewards=True, stationary_rewards=True), rng)
    length = horizon or 14  # 0.6 ** 14 is the first power below 0.001
    for number, episode in enumerate(env.episodes):
        for t in range(length):
            state, action, reward, after = episode[t] if t < len(episode) else (2, None, 0, END)
            time = t if horizon else number * length + t
            chosen = twin.act(time, state)
            assert action in (None, chosen)
            twin.observe(time, state, chosen, (reward + 3) / 3, 2 if after is END else after)
    assert len(env.episodes) == found.episodes == 40
    for ours, theirs in zip(arrays(found.agent.learner), arrays(twin), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
    assert np.array_equal(found.agent.policy, twin.policy[..., :2])
    returns = [sum((gamma or 1) ** t * step[2] for t, step in enumerate(each)) for each in env.episodes]
    np.testing.assert_allclose(found.agent.returns, list(enumerate(returns, 1)))
    value = env.env.value(found.agent.policy, **goal)
    assert env.env.holds(found) and found.agent.lower <= value <= found.agent.upper


def test_returns_agree_in_law_with_a_run_on_the_table():
    river, agent = pacrl.gallery.river_swim(3, horizon=6), pacrl.UBEV(0.1)
    setting = {"horizon": 6, "delta": 0.1, "terminates": False, "max_episodes": 100}
    ours = [pacrl.learn(pacrl.to_gymnasium(river), agent=agent, seed=n, **setting) for n in range(12)]
    ours = [found.agent.mean_return for found in ours]
    runs = [pacrl.run(agent, river, episodes=100, seed=n, rewards="sampled", record=True) for n in range(40)]
    theirs = [run.transitions["reward"].sum() / 100 for run in runs]
    error = np.sqrt(np.var(ours, ddof=1) / 12 + np.var(theirs, ddof=1) / 40)
    assert abs(np.mean(ours) - np.mean(theirs)) < 4 * error < 0.3 * np.mean(theirs)


def test_the_end_pays_what_zero_is_mapped_to():
    """Were it to pay 0, the agent would rather walk for ever than finish the errand."""
    env = errand()
    found = pacrl.learn(env, agent=pacrl.UBEV(0.1), horizon=4, **ERRAND, max_episodes=3000)
    assert env.value(found.agent.policy, horizon=4) == pytest.approx(env.value(horizon=4), abs=0.02)
    assert (found.agent.scale, found.agent.epsilon) == (3, pytest.approx(0.3))
    assert found.agent.upper - found.agent.lower < 1
    text = " ".join(repr(found).split())
    assert "epsilon is 0.3 in your units" in text and "cannot be counted without a table" in text


def test_the_bounds_are_on_the_agents_own_policy():
    env = Process([[[(1, 0, 1.0)], [(0.5, 0, 0.0), (0.5, 0, 0.4)]]], [1])
    found = pacrl.learn(env, agent=Diary(), **ROOMS, max_episodes=500)
    assert 0.4 < found.agent.lower < 0.6 < found.agent.upper < 0.8 and found.upper == 3
    assert (found.epsilon, found.stopped, found.reached) == (None, "budget", False)
    assert found._schedule.begun == 0 and sum(found._tally.setting.shares[:2]) == 1


def test_epsilon_only_stops_the_run():
    agent = pacrl.EpsilonGreedyQ(0.5)
    found = pacrl.learn(two_rooms(), agent=agent, epsilon=1, **ROOMS)
    same = pacrl.learn(two_rooms(), agent=agent, max_episodes=found.episodes, **ROOMS)
    other = pacrl.learn(two_rooms(), agent=agent, max_episodes=found.episodes, seed=1, **ROOMS)
    assert found.reached and found.transitions == same.transitions != other.transitions


def test_what_the_agent_is_told():
    declared = {"stationary": False, "available": [[1, 0], [1, 1]]}
    found = pacrl.learn(errand(), agent=Diary(), horizon=4, **ERRAND, **declared, max_episodes=20)
    problem, seen = found.agent.learner.problem, found.agent.learner.seen
    assert (problem.told, problem.stationary, problem.stationary_rewards) == ((), False, False)
    assert problem.available.tolist() == [[True, False], [True, True], [True, True]]
    assert [step[0] for step in seen] == [0, 1, 2, 3] * 20
    assert {step[1:] for step in seen if step[1] == 2} == {(2, 1, 1.0, 2)}


@pytest.mark.parametrize("factor", [1, 2], ids=["first", "redefined"])
def test_a_compiled_learner_of_the_users_runs_as_machine_code(factor):
    @pacrl.compiled
    class Adder(NamedTuple):
        policy: np.ndarray
        total: np.ndarray

        def act(self, t, state):
            return self.policy[t, state]

        def observe(self, t, state, action, reward, next_state):
            self.total[0] += factor * reward
            self.total[1] = (next_state + 2**62) * 4  # which wraps round only in machine code

    class Adding:
        def start(self, problem, rng):
            return Adder(np.ones(problem.policy_shape, np.int64), np.zeros(2))

    played = pacrl.learn(two_rooms(), agent=Adding(), **ROOMS, max_episodes=50).agent
    assert (
        played.learner.total[0] == pytest.approx(factor * 50 * played.mean_return)
        and played.learner.total[1] <= 4
    )


def test_labels(tmp_path):
    game = {"horizon": 3, "delta": 0.1, "reward_range": (-1, 1), "max_episodes": 5}
    played = pacrl.learn("Blackjack-v1", agent=Diary(), **game).agent
    played.to_csv(tmp_path / "policy.csv")
    assert played.action((20, 10, 0), 0) == 1 and '(20, 10, 0)",1' in (tmp_path / "policy.csv").read_text()


def test_truncation():
    short = gymnasium.wrappers.TimeLimit(two_rooms(), 2)
    with pytest.raises(pacrl.SimulatorError, match=r"truncated after 2 steps.* all 3") as stop:
        pacrl.learn(short, agent=Diary(), **ROOMS)
    assert stop.value.result.steps == 2 and "void" not in repr(stop.value.result)
    found = pacrl.learn(short, agent=Diary(), gamma=0.9, delta=0.1, max_episodes=5)
    assert [step[0] for step in found.agent.learner.seen] == list(range(10))
    assert all(step[4] < 2 for step in found.agent.learner.seen) and "truncated" in found.warnings[0]


def test_coverage():
    ucfh = pacrl.UCFH(0.1, 0.1, successors="all", **UNTOLD)
    assert pacrl.learn(two_rooms(), agent=ucfh, **ROOMS, max_episodes=1).agent.covered

    class Sure(Diary):
        def guarantee(self, problem):
            return Guarantee(True, "a theorem")

    class Curious(Diary):
        def guarantee(self, problem):
            return Guarantee(problem.rewards.max() <= 1, "a theorem")

    restarted = pacrl.learn(two_rooms(), agent=Sure(), gamma=0.5, delta=0.1, max_episodes=1).agent
    assert not restarted.covered and "unbroken run" in restarted.coverage
    assert (
        "needs a table" in pacrl.learn(two_rooms(), agent=Curious(), **ROOMS, max_episodes=1).agent.coverage
    )
    with pytest.raises(pacrl.SimulatorError, match="simulator failed with ZeroDivisionError") as stop:
        pacrl.learn(Taped(two_rooms(), lambda count: 1 / (count - 8)), agent=Sure(), **ROOMS)
    before = stop.value.result
    after = pacrl.learn(two_rooms(), agent=Sure(), **ROOMS, max_episodes=5, resume=before)
    assert before.agent.covered and "broken off" in after.agent.coverage
    assert (len(before.agent.learner.seen), len(after.agent.learner.seen)) == (7, 13)


def test_refusals():
    class Peeker:
        def start(self, problem, rng):
            return problem.rewards

    for agent, error, message in [
        (pacrl.UCFH(0.1, 0.1), ValueError, "give it rewards='unknown', successors='all'"),
        (pacrl.RMax(), ValueError, "give it rewards='unknown'$"),
        (pacrl.UBEV, TypeError, "an object with a start method"),
        (pacrl.UCBQ(0.1, 0.1), TypeError, "must be discounted"),
        (Peeker(), AttributeError, "not told the rewards"),
        (None, TypeError, "needs epsilon"),
    ]:
        with pytest.raises(error, match=message):
            pacrl.learn(two_rooms(), agent=agent, **ROOMS)


@pytest.mark.parametrize(
    ("action", "message"), [(-1, "act returned -1 in state"), (1, r"actions are \[0\]"), (0.0, "an integer")]
)
def test_a_bad_action_never_reaches_the_simulator(action, message, monkeypatch):
    monkeypatch.setattr(_Diarist, "act", lambda self, *_: action if len(self.seen) == 4 else 0)
    with pytest.raises(pacrl.SimulatorError, match=f"episode 2, the agent failed.*{message}") as stop:
        pacrl.learn(env := Taped(two_rooms()), agent=Diary(), **ROOMS, available=[[1, 0], [1, 0]])
    assert env.count == stop.value.result.steps == 4


def test_a_spoiled_policy_keeps_the_data(monkeypatch):
    monkeypatch.setattr(_Diarist, "observe", lambda self, *_: self.policy.fill(7))
    monkeypatch.setattr(_Diarist, "act", lambda *_: 0)
    with pytest.raises(pacrl.SimulatorError, match="policy holds 7") as stop:
        pacrl.learn(two_rooms(), agent=Diary(), **ROOMS, max_episodes=3)
    assert (stop.value.result.stopped, stop.value.result.steps) == ("failed", 9)


def test_ctrl_c_finishes_the_episode():
    env = Taped(two_rooms(), lambda count: count == 8 and signal.raise_signal(signal.SIGINT))
    with pytest.raises(pacrl.Interrupted) as stop:
        pacrl.learn(env, agent=Diary(), **ROOMS)
    assert len(stop.value.result.agent.learner.seen) == 9 and len(stop.value.result.agent.returns) == 3


def test_a_file_and_memory_resume_alike(tmp_path):
    agent, file = pacrl.EpsilonGreedyQ(), tmp_path / "run.json"
    first = pacrl.learn(two_rooms(), agent=agent, **ROOMS, max_episodes=30, save=file)
    kept = arrays(first.agent.learner)
    pacrl.load_certificate(file).save(file)
    assert repr(pacrl.load_certificate(file)) == repr(first)
    one, two = (
        pacrl.learn(two_rooms(), agent=agent, **ROOMS, max_episodes=60, resume=r) for r in (first, file)
    )
    assert arrays(one.agent.learner) == arrays(two.agent.learner) != kept == arrays(first.agent.learner)
    assert len(first.agent.returns) == 30 and np.array_equal(one.agent.returns, two.agent.returns)
    alone = pacrl.learn(two_rooms(), epsilon=1, **ROOMS, max_episodes=1)
    for other, earlier, message in [
        (None, file, "played by EpsilonGreedyQ"),
        (Diary(), file, "had the agent 'EpsilonGreedyQ'"),
        (dataclasses.replace(agent, exploration=0.2), first, "had exploration 0.1"),
        (agent, alone, "had no agent"),
    ]:
        with pytest.raises(ValueError, match=message):
            pacrl.learn(two_rooms(), agent=other, epsilon=1, **ROOMS, resume=earlier)


def test_a_learner_that_cannot_be_stored_costs_only_the_resuming(tmp_path, monkeypatch):
    monkeypatch.setattr(_Diarist, "observe", lambda self, *_: setattr(self, "hook", lambda: None))
    pacrl.learn(two_rooms(), agent=Diary(), **ROOMS, max_episodes=3, save=tmp_path / "run.json")
    assert pacrl.load_certificate(tmp_path / "run.json").steps == 9
    with pytest.raises(ValueError, match=r"cannot go on from this file.*learner\.hook"):
        pacrl.learn(two_rooms(), agent=Diary(), **ROOMS, resume=tmp_path / "run.json")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_learner_that_other_source_trained_goes_on_with_a_warning(tmp_path):
    run = ROOMS | {"agent": Diary(), "save": (file := tmp_path / "run.json")}
    pacrl.learn(two_rooms(), **run, max_episodes=2)
    pacrl.learn(two_rooms(), **run, max_episodes=3, resume=file)
    file.write_text(file.read_text().replace(_source.AT_IMPORT, "older"))
    for budget in (3, 4, 5):
        with pytest.warns(RuntimeWarning, match="other source code") as caught:
            assert pacrl.learn(two_rooms(), **run, max_episodes=budget, resume=file).episodes == budget
        assert [each.filename for each in caught] == [__file__]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_stored_file_opens_and_goes_on():
    assert pacrl.load_certificate(STORED).agent.returns.shape == (20, 2)
    found = pacrl.learn(two_rooms(), agent=pacrl.UBEV(0.1), **ROOMS, max_episodes=30, resume=STORED)
    assert found.agent.learner.counts.sum() == 90


@pytest.mark.parametrize("episodes", [0, 1, 128, 129, 256, 1001])
def test_the_curve_holds_the_means_of_its_stretches(episodes):
    curve, returns = Curve(), np.random.default_rng(episodes).normal(size=episodes)
    for earned in returns:
        curve.add(earned)
    ends = [0, *curve.rows()[:, 0].astype(int)]
    assert ends[-1] == episodes and len(ends) <= 129
    np.testing.assert_allclose(
        curve.rows()[:, 1], [returns[a:b].mean() for a, b in zip(ends, ends[1:], strict=False)]
    )


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PACRL_TRACEBACK", raising=False)
    lake = "learn FrozenLake-v1 --horizon 5 --delta 0.2 --reward-range 0 2 --max-episodes 30"
    files = "--plot both.png --agent-policy-out own.csv --json"
    assert main(f"{lake} --agent ubev:bonus_scale=0.1 --epsilon 0.5 {files}".split()) == 0
    record = json.loads(capsys.readouterr().out)["agent"]
    setting = {"horizon": 5, "delta": 0.2, "reward_range": (0, 2), "max_episodes": 30}
    played = pacrl.learn("FrozenLake-v1", agent=pacrl.UBEV(0.1, 0.2, epsilon=0.25), **setting).agent
    assert (record["policy"], record["settings"]) == (played.policy.tolist(), played.settings)
    assert record["epsilon"] == 0.5 and Path("both.png").is_file()
    assert Path("own.csv").read_text().count("\n") == 81
    for options, message in [
        ("--agent ucfh", "write rewards=unknown,successors=all"),
        ("", "--epsilon is required"),
    ]:
        assert main(f"{lake} {options}".split()) != 0 and message in capsys.readouterr().err
