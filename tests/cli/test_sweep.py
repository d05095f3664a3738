import io
import json

import pytest

import pacrl
from pacrl.cli import main

WORDS = [
    "sweep",
    "--agents",
    "ucb-q:c2=0.01",
    "delayed-q:m=20",
    "--models",
    "delayed-q-trap",
    "--gamma",
    "0.6",
    "--steps",
    "500",
]


def test_json_plot_and_results(tmp_path, capsys):
    files = ["--plot", str(tmp_path / "a.png"), "--results", str(tmp_path)]
    assert (
        main([*WORDS, *["--vary", "epsilon=0.04,0.02", "--seeds", "2", "--workers", "1", "--json"], *files])
        == 0
    )
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [run["epsilon"] for run in runs] == [0.04, 0.04, 0.02, 0.02] * 2
    assert (tmp_path / "a.png").exists() and len(list(tmp_path.glob("runs/*.json"))) == 8


def test_a_failed_run_and_a_bad_parameter(monkeypatch, capsys):
    monkeypatch.setattr("pacrl.sweeps._jobs.run", lambda *_, **__: 1 / 0)
    assert main([*WORDS, "--workers", "1"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert main([*WORDS, "--vary", "colour=1,2"]) == 2


def test_rewards_paid_and_told_and_thresholds(tmp_path, capsys):
    words = (
        "sweep --agents ucfh:rewards=unknown,m=30 --models river-swim:n_states=3 --horizon 4 --episodes 3000"
    )
    words = [
        *words.split(),
        *["--rewards", "bernoulli", "--thresholds", "0.3,0.001,0.02", "--seeds", "1", "--workers", "1"],
    ]
    assert main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    agent, river = pacrl.UCFH(0.1, 0.1, m=30, rewards="unknown"), pacrl.gallery.river_swim(3, horizon=4)
    alone = pacrl.run(agent, river, episodes=3000, rewards="bernoulli", epsilon=0.02)
    (run,) = found["runs"]
    assert (run["told"], run["paid"], run["mistakes_at"]["0.02"]) == (
        "successors",
        "bernoulli",
        alone.mistakes,
    )
    assert found["slopes"]["threshold"][0]["against"] == "1/threshold"
    for quantity, axis in [("mistakes", "threshold"), ("regret", "regret so far")]:
        assert main([*words, "--quantity", quantity, "--plot", str(tmp_path / "a.svg")]) == 0
        assert f"<!-- {axis}" in (tmp_path / "a.svg").read_text()
        assert ("at each threshold" in capsys.readouterr().out) == (quantity == "mistakes")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run ucfh river-swim --rewards unknown", "as in ucfh:rewards=unknown"),
        ("run ucfh:rewards=bernoulli river-swim", "use --rewards bernoulli"),
        ("run ucb-hoeffding:rewards=sampled river-swim", "use --rewards sampled"),
        ("run ucfh river-swim --rewards coins", "--rewards must be"),
        ("run ucfh river-swim --thresholds 0.1,-1", "each of --thresholds"),
        ("sweep --agents ucfh --models river-swim --vary rewards=mean,bernoulli", "use --rewards mean"),
        ("sweep --agents ucfh --models river-swim --measure none --quantity mistakes", "counts no mistakes"),
    ],
)
def test_an_option_in_the_wrong_place(words, advice, capsys):
    assert main([*words.split(), "--horizon", "3", "--episodes", "5"]) == 2
    assert advice in capsys.readouterr().err


def test_average_reward_prints_regret_and_no_mistakes(capsys):
    assert main([*WORDS, "--measure", "average-reward", "--workers", "1"]) == 0
    out = capsys.readouterr().out
    assert "Regret over seeds" in out and "mistakes" not in out.lower()


def test_a_table_is_printed_in_an_encoding_that_lacks_superscripts(monkeypatch):
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    command = "sweep --agents ucfh:m=1e16 --models river-swim --horizon 10 --episodes 1e12 --seeds 1"
    assert main([*command.split(), "--workers", "1", "--quantity", "regret"]) == 0
    assert "× 10".encode("cp1252") in out.buffer.getvalue() and b"\\u207" in out.buffer.getvalue()
