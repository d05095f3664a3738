import json
import os
import pickle
import signal
import subprocess
import sys
import zipfile
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import pacrl
from pacrl import _source
from pacrl.agents import NAMES
from pacrl.experiment.checkpoints import keeper
from pacrl.experiment.checkpoints.storing import Progress
from tests.experiment.learners import Ditherer, Following, Scripted
from tests.experiment.stored_runs import (
    CASES,
    CHANGING,
    DATA,
    DISCOUNTED,
    EPISODIC,
    assert_same,
    length,
    outcome,
)

OTHERS = {
    "phased": (Following(), CHANGING, 300, {"rewards": "bernoulli", "engine": "skipping"}),
    "large": (pacrl.UCBQ(0.1, 0.1, c2=0.01), pacrl.gallery.random_mdp(500, 2, 3, gamma=0.6), 4000, {}),
}
UCFH = pacrl.UCFH(0.1, 0.1, m=3000)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "kept.run"


@pytest.fixture
def versions(monkeypatch):
    """Has a run save at every chance, and gathers each version of its file."""
    found, save = [], Progress.save

    def spy(self, path, model=None):
        save(self, path, model)
        found.append(Path(path).read_bytes())

    monkeypatch.setattr(keeper.Keeper, "save_if_due", keeper.Keeper.save)
    monkeypatch.setattr(Progress, "save", spy)
    return found


@pytest.mark.parametrize("name", [*CASES, *OTHERS])
def test_a_run_goes_on_from_any_checkpoint_as_if_unbroken(name, path, versions, monkeypatch):
    agent, mdp, half, options = (CASES | OTHERS)[name]
    options = {**options, **length(mdp, 2 * half), "probes": [0, half // 2, half + 7], "seed": 3}
    unbroken = pacrl.run(agent, mdp, **options)
    assert_same(pacrl.run(agent, mdp, **options, checkpoint=path), unbroken)
    monkeypatch.undo()
    times = set()
    for place in np.linspace(0, len(versions) - 1, 5).astype(int):
        path.write_bytes(versions[place])
        times.add(pacrl.load_run(path, agent).time)
        assert_same(pacrl.run(agent, mdp, **options, checkpoint=path), unbroken)
    assert len(times) == 5


@pytest.mark.filterwarnings("ignore:.*other source code")  # a file stored for a new agent names its source
@pytest.mark.parametrize("stored", sorted(DATA.glob("*.run")), ids=lambda stored: stored.stem)
def test_what_was_stored_opens_whole_and_goes_on_as_it_did(stored):
    opened = pacrl.load_run(stored, Ditherer() if stored.stem.endswith("-own") else None)
    results = opened, pacrl.resume(opened, **length(opened.mdp, opened.time))
    for result, expected in zip(results, json.loads(stored.with_suffix(".json").read_text()), strict=True):
        found = outcome(result)
        for name, numbers in expected.items():
            assert found[name] == pytest.approx(numbers, rel=1e-9, abs=1e-12), name


def test_every_agent_has_a_stored_run():
    assert {f"v1-{name}" for name in {*NAMES, *CASES}} <= {stored.stem for stored in DATA.glob("*.run")}


@pytest.mark.parametrize(
    "agent",
    [
        pacrl.UCFH(Fraction(1, 3), np.float64(0.1), m=np.int64(3000), successors=np.ones((3, 2, 3), bool)),
        pacrl.UCFH("0.1", Decimal("0.1"), m="sharp"),
        pacrl.UBEV(np.float32(0.1), np.float64(0.1)),
    ],
)
def test_the_file_holds_the_agent_and_the_model(agent, path):
    (result := pacrl.run(agent, EPISODIC, episodes=500)).save(path)
    opened = pacrl.load_run(path)
    assert opened.agent == agent and opened.mdp == EPISODIC and outcome(opened) == outcome(result)
    assert pacrl.run(agent, EPISODIC, episodes=600, checkpoint=path).time == 600


@pytest.mark.parametrize("kind", [np.float32, np.longdouble])
def test_a_setting_in_another_precision_keeps_its_meaning(kind, path):
    agent = pacrl.UCBQ(kind("0.1"), 0.1)
    (result := pacrl.run(agent, DISCOUNTED, steps=10)).save(path)
    opened = pacrl.load_run(path)
    assert opened.covered and repr(opened) == repr(result)
    assert pacrl.run(agent, DISCOUNTED, steps=20, checkpoint=path).time == 20


def test_ctrl_c_saves_and_so_does_its_result(path, tmp_path):
    def press(now):
        if now.time == 100:
            signal.raise_signal(signal.SIGINT)

    options = {"episodes": 1000, "engine": "stepwise", "probes": [50, 500]}
    with pytest.raises(pacrl.Interrupted) as caught:
        pacrl.run(UCFH, EPISODIC, **options, stop_when=press, checkpoint=path)
    caught.value.result.save(other := tmp_path / "other.run")
    for file in (path, other):
        assert_same(opened := pacrl.load_run(file), caught.value.result)
        assert opened.time == 100 and opened.stopped_early
        assert_same(
            pacrl.run(UCFH, EPISODIC, **options, checkpoint=file), pacrl.run(UCFH, EPISODIC, **options)
        )


def test_a_run_that_stopped_itself_stays_stopped_until_the_rule_changes(path):
    for most, time in [(100, 100), (100, 100), (200, 223)]:
        rule = lambda now, most=most: now.time >= most  # noqa: E731
        result = pacrl.run(UCFH, EPISODIC, episodes=1000, stop_when=rule, checkpoint=path)
        assert_same(result, pacrl.run(UCFH, EPISODIC, episodes=1000, stop_when=rule))
        assert result.stopped_early and result.time == pytest.approx(time, rel=0.15)


def test_resume_keeps_a_checkpoint_too(path):
    first, whole = (pacrl.run(UCFH, EPISODIC, episodes=n, probes=[5]) for n in (100, 300))
    for _ in range(2):
        assert_same(pacrl.resume(first, episodes=200, checkpoint=path), whole)
    assert pacrl.resume(pacrl.load_run(path), episodes=1, checkpoint=path).time == 301
    assert pacrl.load_run(path).time == 301 and first.time == 100


KILLED = """
import os, signal, sys, zipfile, pacrl
from tests.experiment.stored_runs import EPISODIC

def killed_in_mid_file(self, *args, **options):
    written(self, *args, **options)
    self.fp.flush()
    os.kill(os.getpid(), signal.SIGKILL)

def arm(now):
    if now.time == 1000:
        zipfile.ZipFile.writestr = killed_in_mid_file

written = zipfile.ZipFile.writestr
options = dict(episodes=1000, rewards="bernoulli", stop_when=arm, checkpoint=sys.argv[1])
pacrl.run(pacrl.UCFH(0.1, 0.1, m=3000, rewards="unknown"), EPISODIC, **options)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_during_saving_loses_nothing(path):
    agent = pacrl.UCFH(0.1, 0.1, m=3000, rewards="unknown")
    pacrl.run(agent, EPISODIC, episodes=400, rewards="bernoulli", checkpoint=path)
    child = subprocess.run([sys.executable, "-c", KILLED, path], cwd=Path(__file__).parents[2], timeout=300)
    assert child.returncode == -signal.SIGKILL
    (draft,) = path.parent.glob(".*.partial")
    assert draft.stat().st_size and 400 <= pacrl.load_run(path).time < 1000
    options = {"episodes": 1000, "rewards": "bernoulli"}
    assert_same(pacrl.run(agent, EPISODIC, **options, checkpoint=path), pacrl.run(agent, EPISODIC, **options))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"agent": pacrl.UCFH(0.1, 0.1, m=3001)}, "the agent's m 3000, not 3001"),
        ({"agent": Following()}, "agent 'UCFH', not 'Following'"),
        ({"agent": type("UCFH", (pacrl.UCFH,), {})(0.1, 0.1, m=3000)}, "another agent named UCFH"),
        ({"mdp": CHANGING}, "another model"),
        ({"rewards": "bernoulli"}, "rewards 'mean', not 'bernoulli'"),
        ({"engine": "stepwise"}, "engine 'auto'"),
        ({"epsilon": 0.2}, "epsilon 0.1, not 0.2"),
        ({"measure": "none"}, "measure 'greedy-policy'"),
        ({"thresholds": [0.1]}, "thresholds"),
        ({"record": True}, "record False"),
        ({"probes": []}, r"probes at \[10\]"),
        ({"probes": [10, 20]}, r"not \[10, 20\]"),
        ({"episodes": 99}, "already holds 100 episodes"),
    ],
)
def test_the_file_of_another_run_is_refused_and_kept(change, cause, path):
    request = {"agent": UCFH, "mdp": EPISODIC, "episodes": 100, "probes": [10], "checkpoint": path}
    pacrl.run(**request)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=cause):
        pacrl.run(**request | change)
    assert path.read_bytes() == before


def edit(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in members["run.json"]
    members["run.json"] = members["run.json"].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 2', "version 2, newer .* upgrade pacrl"),
        ('"format_version": 1', '"format_version": "x"', "unknown format version"),
        ('"pacrl.run"', '"other"', "not a run that pacrl saved"),
        ('"name": "ucb-q"', '"name": "this:d"', "damaged"),
        ('"UCBQLearner"', '"this.d"', "does not fit this release's code: .* nothing of that class"),
        ('"runner_up"', '"second"', "a new run has engine.learner.runner_up"),
        ('"tally":', '"spare": 1, "tally":', "the stored run has engine.spare"),
        (
            '"shape": [3, 2]',
            '"shape": [2, 2]',
            r"engine.learner.q is an array of float64 with shape \(2, 2\)",
        ),
        ('"shape": [3, 2]', '"shape": [300, 2]', "damaged"),
        ('"<f8"', '"O"', "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(old, new, cause, path):
    path.write_bytes((DATA / "v1-ucb-q.run").read_bytes())
    edit(path, old, new)
    with pytest.raises(ValueError, match=cause):
        pacrl.load_run(path)
    assert "this" not in sys.modules


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_run_that_other_source_played_goes_on_with_a_warning(path, monkeypatch):
    def run(steps):
        return pacrl.run(Ditherer(), DISCOUNTED, steps=steps, checkpoint=path)

    def warned(call, *arguments):
        with pytest.warns(RuntimeWarning, match="kept.run .* other source code") as caught:
            result = call(*arguments)
        assert [each.filename for each in caught] == [__file__]
        return result

    first = run(10)
    assert_same(run(10), first)
    with monkeypatch.context() as patch:  # an edit while Python runs
        patch.setattr(_source, "digest", lambda: "edited")
        warned(run, 10)
    run(10)  # that call played nothing, so the file is still all this source's
    edit(path, _source.AT_IMPORT, "older")
    assert_same(warned(run, 10), first)
    assert_same(warned(run, 20), pacrl.run(Ditherer(), DISCOUNTED, steps=20))
    pacrl.resume(warned(pacrl.load_run, path, Ditherer()), steps=5).save(path)
    warned(run, 25)  # no saving makes the first ten steps this source's


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_file_that_names_no_source_opens_quietly_and_gains_one(path):
    pacrl.resume(pacrl.load_run(DATA / "v1-own.run", Ditherer()), steps=1).save(path)
    pacrl.load_run(path, Ditherer())
    edit(path, _source.AT_IMPORT, "older")
    with pytest.warns(RuntimeWarning, match="other source code"):
        pacrl.load_run(path, Ditherer())


def test_damage_is_reported_or_harmless(path):
    whole = (DATA / "v1-ucfh.run").read_bytes()
    expected, rng = outcome(pacrl.load_run(DATA / "v1-ucfh.run")), np.random.default_rng(0)
    for size in [0, 1, *rng.integers(len(whole), size=20)]:
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="damaged or cut short"):
            pacrl.run(UCFH, EPISODIC, episodes=10, checkpoint=path)
        assert path.read_bytes() == whole[:size]
    for place in [*rng.integers(len(whole), size=60), *range(len(whole) - 200, len(whole), 3)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            found = outcome(pacrl.load_run(path))
        except ValueError as error:
            assert str(error).startswith(str(path))
        else:
            assert found == expected  # a date, say


def test_other_files_are_refused(path, tmp_path):
    pacrl.save(EPISODIC, model := tmp_path / "model.npz")
    path.write_bytes(pickle.dumps([1]))
    for file in (model, path):
        with pytest.raises(ValueError, match="not a run that pacrl saved"):
            pacrl.run(UCFH, EPISODIC, episodes=10, checkpoint=file)
    for target, error in [(tmp_path, "ordinary file"), (tmp_path / "no/x", "no folder"), (True, "name of a")]:
        with pytest.raises((OSError, TypeError), match=error):
            pacrl.run(UCFH, EPISODIC, episodes=10, checkpoint=target)


@dataclass(slots=True)
class Note:
    state: int
    owner: object


class Tangled:
    """Shares memory and generators, spawns more, refers to itself, and gains an attribute as it goes."""

    def __init__(self, problem, rng, keep):
        self.problem, self.rngs, self.rng = problem, {"main": rng}, rng
        self.table = np.zeros((2, problem.n_states), int, order="F")
        self.policy, self.notes, self.kept = self.table[1], [Note(0, self)], keep(0)
        self.keeps_later = keep(1) is not None

    def act(self, t, state):
        return int(self.policy[state] + self.rngs["main"].integers(2) + self.notes[-1].owner.table[0, 0]) % 2

    def observe(self, t, state, action, reward, next_state):
        self.table[:, state] = self.rng.spawn(1)[0].integers(2, size=2)
        self.notes.append(Note(state, self))
        self.latest = np.float32(reward)
        if self.keeps_later:
            self.kept = deque()


@dataclass(frozen=True)
class Tangling:
    keep: object = lambda when: None
    scale: float = 1.0
    epsilon: float = 0.1

    def start(self, problem, rng):
        return Tangled(problem, rng, self.keep)


def test_what_a_learner_shares_stays_shared(path):
    pacrl.run(Tangling(), DISCOUNTED, steps=40, record=True).save(path)
    resumed = pacrl.run(Tangling(), DISCOUNTED, steps=80, record=True, checkpoint=path)
    assert_same(resumed, pacrl.run(Tangling(), DISCOUNTED, steps=80, record=True))
    with pytest.raises(TypeError, match=r"pass it again: agent=Tangling\("):
        pacrl.load_run(path)
    with pytest.raises(ValueError, match=r"scale 1\.0, not 2"):
        pacrl.load_run(path, Tangling(scale=2))


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Scripted(np.zeros(3, int)), "learner.on_observe is a function"),
        (Tangling(lambda when: {"seen": set()}), r"learner.kept\['seen'\] is a set"),
        (Tangling(lambda when: np.array([None])), "learner.kept is an array of dtype object"),
        (Tangling(lambda when: np.random.RandomState(0)), "is a RandomState"),
        (Tangling(lambda when: when or None), "learner.kept is a deque"),
    ],
)
def test_a_learner_that_cannot_be_stored_is_refused_at_once(agent, cause, path):
    with pytest.raises(TypeError, match=cause):
        pacrl.run(agent, DISCOUNTED, steps=10**12, checkpoint=path)


def test_a_learner_may_have_the_name_of_one_of_ours(path):
    class Tally(Tangled):
        pass

    class Counting(Tangling):
        def start(self, problem, rng):
            return Tally(problem, rng, self.keep)

    pacrl.run(Counting(), DISCOUNTED, steps=5).save(path)
    assert type(pacrl.load_run(path, Counting()).learner) is Tally


def test_a_later_failure_to_save_does_not_lose_the_run(path):
    def protect(now):
        if now.time == 100:
            path.chmod(0o444)

    with pytest.warns(RuntimeWarning, match="could not be saved.*write-protected"):
        result = pacrl.run(UCFH, EPISODIC, episodes=200, stop_when=protect, checkpoint=path)
    assert result.time == 200 and pacrl.load_run(path).time <= 100
