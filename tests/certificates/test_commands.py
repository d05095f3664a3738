"""``pacrl learn`` and ``pacrl certify`` give what the functions give."""

import json
import sys
from pathlib import Path

import pytest

import pacrl
from pacrl.cli import main
from tests.certificates.processes import errand

LAKE = "learn FrozenLake-v1 --horizon 20 --epsilon 0.05 --delta 0.1 --max-return 1"
LOG = "certify log.csv --horizon 4 --delta 0.1 --states 1..2 --actions walk,ride --reward-range -3 -1"
SETTING = {
    "horizon": 4,
    "delta": 0.1,
    "states": [1, 2],
    "actions": ["walk", "ride"],
    "reward_range": (-3, -1),
}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PACRL_TRACEBACK", raising=False)
    rows = [
        f"{e},{t},{s + 1},{SETTING['actions'][a]},{r},{s2 + 1},{ended}"
        for e, t, s, a, r, s2, ended in errand().log(200, 4)
    ]
    Path("log.csv").write_text("\n".join(["episode,step,state,action,reward,next_state,terminated", *rows]))
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_learn_saves_and_goes_on(command):
    status, out, _ = command(
        f"{LAKE} --max-episodes 50 --save lake.json --policy-out lake.csv --plot lake.png"
    )
    assert status == 0 and "budget of episodes ran out" in out and "Assumptions:" in out
    assert Path("lake.png").read_bytes()[1:4] == b"PNG" and Path("lake.csv").read_text().count("\n") == 321
    record = json.loads(command(f"{LAKE} --max-episodes 1e2 --resume lake.json --json")[1])
    lake = {"horizon": 20, "epsilon": 0.05, "delta": 0.1, "max_return": 1}
    first = pacrl.learn("FrozenLake-v1", **lake, max_episodes=50)
    found = pacrl.learn("FrozenLake-v1", **lake, max_episodes=100, resume=first)
    assert (record["upper"], record["steps"], record["reached"]) == (found.upper, found.steps, False)
    assert pacrl.load_certificate("lake.json").transitions == found.transitions


def test_learn_finds_a_simulator_in_the_current_folder(command, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr("gymnasium.envs.registration.registry", {})
    entry = "tests.certificates.processes:two_rooms"
    Path("own_rooms.py").write_text(f"import gymnasium\ngymnasium.register('Rooms-v0', {entry!r})")
    status, out, _ = command("learn own_rooms:Rooms-v0 --gamma 0.5 --epsilon 1 --delta 0.1")
    assert status == 0 and "within epsilon = 1" in out


def test_a_contradicted_run_reports_what_it_had(command):
    status, out, error = command(f"{LAKE} --deterministic --save lake.json")
    assert status == 2 and "which --deterministic rules out" in error and "WARNING" in out
    assert pacrl.load_certificate("lake.json").stopped == "failed"


def test_a_saved_run_is_replaced_by_no_other(command):
    command(f"{LAKE} --max-episodes 5 --save lake.json")
    before = Path("lake.json").read_bytes()
    assert "holds a run of learn" in command(f"{LOG} --save lake.json")[2]
    firm = LAKE.replace("-v1", "-v1:is_slippery=False")
    assert "only the same simulator" in command(f"{firm} --resume lake.json")[2]
    assert Path("lake.json").read_bytes() == before


def test_certify_and_its_own_policy_again(command):
    found = pacrl.certify("log.csv", **SETTING)
    assert command(f"{LOG} --policy-out policy.csv --save found.json") == (0, f"{found!r}\n", "")
    record = json.loads(command(f"{LOG} --policy policy.csv --json")[1])
    assert (record["lower"], record["policy"]) == (found.lower, found.policy.tolist())
    assert record["needs"][0] == found.needs[0]._asdict() and record["assumptions"] == [*found.assumptions]
    assert pacrl.load_certificate("found.json").upper == found.upper


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{LOG} --states 2", "list them in --states"),
        (f"{LOG} --reward-range 0 1", "as --reward-range"),
        (f"{LOG} --horizon 2", "--horizon 2 allows steps 0 to 1"),
        (f"{LOG} --policy-out log.csv", "would be overwritten"),
        (f"{LAKE} --agent ubev --agent-policy-out log.csv --resume log.csv --save a", "would be overwritten"),
        (f"{LOG} --plot figure", "must end in .png"),
        (f"{LAKE} --policy-out nowhere/policy.csv", "there is no folder"),
        (f"{LAKE} --save log.csv", "go on from it with --resume"),
        (f"{LAKE} --resume log.csv", "not a saved certificate"),
        (LAKE.replace("FrozenLake", "Nowhere"), "cannot make Nowhere-v1"),
    ],
)
def test_bad_input_is_one_line_and_harms_nothing(command, line, message):
    before = Path("log.csv").read_bytes()
    status, out, error = command(line)
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error
    assert Path("log.csv").read_bytes() == before
