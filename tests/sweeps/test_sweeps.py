"""The runs that a sweep plans, and its results folder."""

import shutil
from pathlib import Path

import pytest

import pacrl
from tests.sweeps.notebook_agent import SOURCE, define, logged, outcomes

RIVER = pacrl.gallery.river_swim(3, gamma=0.6)
GRID = pacrl.gallery.grid(horizon=4)
AGENT = pacrl.UCBQ(0.1, 0.1, c2=0.01)
Mine = define()


def test_rows_are_single_runs():
    def trap(epsilon):
        return pacrl.gallery.delayed_q_trap(epsilon, gamma=0.6)

    grid = {"epsilon": [0.04, 0.02], "c2": [0.01, 0.1]}
    table = pacrl.sweep(AGENT, trap, grid, steps=lambda epsilon: 100 / epsilon, seeds=[7, 3], workers=1)
    wanted = [(epsilon, c2, seed) for epsilon in grid["epsilon"] for c2 in grid["c2"] for seed in (7, 3)]
    for row, (epsilon, c2, seed) in zip(table, wanted, strict=True):
        alone = pacrl.run(pacrl.UCBQ(epsilon, 0.1, c2), trap(epsilon), steps=round(100 / epsilon), seed=seed)
        assert (row["epsilon"], row["c2"], row["seed"]) == (epsilon, c2, seed)
        assert (row["mistakes"], row["regret"], row["tuned"]) == (alone.mistakes, alone.regret, True)


def test_listed_agents_are_named_by_how_they_differ():
    agents = [AGENT, pacrl.UCBQ(0.1, 0.1, c2=0.02), Mine(), Mine()]
    names = pacrl.sweep(agents, RIVER, steps=1, seeds=1, workers=1)["agent"].tolist()
    assert names == ["UCBQ(c2=0.01)", "UCBQ(c2=0.02)", "Mine #1", "Mine #2"]


def test_a_failed_run_is_reported_and_is_the_only_one_tried_again(tmp_path):
    agents = {name: Mine(str(tmp_path), name) for name in ("bad", "good")}
    options = {"steps": 20, "seeds": 2, "workers": 1}
    (tmp_path / "bad.raise").touch()
    with pytest.warns(RuntimeWarning, match="2 of 4 runs failed.*OSError: told to fail"):
        first = pacrl.sweep(agents, RIVER, results=tmp_path, **options)
    assert first.failures["agent"].tolist() == ["bad"] * 2 and "in act" in first[0]["traceback"]

    (tmp_path / "bad.raise").unlink()
    second = pacrl.sweep(agents, RIVER, results=tmp_path, **options)
    assert [name for name, _ in logged(tmp_path)[4:]] == ["bad"] * 2
    assert outcomes(second) == outcomes(pacrl.read_sweep(tmp_path))
    assert outcomes(second) == outcomes(pacrl.sweep(agents, RIVER, **options))


def test_only_an_unchanged_run_is_reused(tmp_path):
    def is_played(source=SOURCE, mdp=RIVER, name="mine", **options):
        before = len(logged(tmp_path))
        agent = define(source)(str(tmp_path), name)
        pacrl.sweep(agent, mdp, workers=1, results=tmp_path, **{"steps": 5, "seeds": 1} | options)
        return len(logged(tmp_path)) > before

    assert is_played()
    assert not is_played("# a comment\n" + SOURCE)
    assert is_played(SOURCE.replace("ACTION = 0", "ACTION = 1"))
    assert is_played(SOURCE.replace("integers(2)", "integers(1)"))
    assert is_played(name="another")
    assert is_played(mdp=pacrl.gallery.river_swim(3, gamma=0.61))
    for change in ({"epsilon": 0.2}, {"steps": 6}, {"seeds": [1]}, {"measure": "action-gap"}):
        assert is_played(**change)
    assert not is_played()


def test_results_are_refused_for_code_that_cannot_be_watched(tmp_path):
    opaque = define(SOURCE.replace("return False", "return eval('False')"))()
    with pytest.raises(ValueError, match="calls eval"):
        pacrl.sweep(opaque, RIVER, steps=5, results=tmp_path)


def test_damaged_and_newer_files(tmp_path):
    options = {"steps": 5, "seeds": 1, "results": tmp_path}
    pacrl.sweep(AGENT, RIVER, **options)
    (file,) = tmp_path.glob("runs/*.json")
    file.write_text(file.read_text().replace('"time": 5', '"time": 6'))
    with pytest.warns(RuntimeWarning, match="damaged"):
        assert pacrl.sweep(AGENT, RIVER, **options)[0]["time"] == 5
    file.write_text(file.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(ValueError, match="newer"):
        pacrl.sweep(AGENT, RIVER, **options)


def test_version_1_stays_readable():
    table = pacrl.read_sweep(Path(__file__).parent / "data" / "sweep-v1")
    assert (table["seed"].tolist(), table["time"].tolist(), table["c2"].tolist()) == (
        [0, 1],
        [5, 5],
        [0.01] * 2,
    )


def test_a_version_1_folder_keeps_its_labels_and_can_be_added_to(tmp_path):
    shutil.copytree(Path(__file__).parent / "data" / "sweep-v1", tmp_path, dirs_exist_ok=True)
    old = pacrl.read_sweep(tmp_path)
    assert old["tuned"].tolist() == [True, True]
    stored = {file: file.read_bytes() for file in tmp_path.glob("runs/*")}
    new = pacrl.sweep(AGENT, RIVER, steps=5, seeds=3, results=tmp_path)
    assert outcomes(pacrl.read_sweep(tmp_path)) == outcomes(new) and len(new) == 3
    assert {file: file.read_bytes() for file in stored} == stored


@pytest.mark.parametrize("library", ["numpy", "numba"])
def test_another_version_of_a_library_redoes_the_runs(tmp_path, monkeypatch, library):
    pacrl.sweep(AGENT, RIVER, steps=5, seeds=1, results=tmp_path)
    monkeypatch.setattr(f"{library}.__version__", "99.0.0")
    pacrl.sweep(AGENT, RIVER, steps=5, seeds=1, results=tmp_path)
    assert len(list(tmp_path.glob("runs/*"))) == 2


@pytest.mark.parametrize(
    ("bad", "kind", "cause"),
    [
        ({"parameters": {"x": [1]}}, ValueError, "nothing uses the parameter 'x'"),
        ({"seeds": 0}, ValueError, "seeds must be at least 1"),
        ({"engine": "skipping"}, ValueError, "'skipping' is for a PhasedLearner"),
        ({"episodes": 3}, TypeError, "none of the models is measured in episodes"),
        ({"steps": 2**53 + 1}, ValueError, "steps must be at most 9,007,199,254,740,992"),
        (
            {"agents": pacrl.UCFH(0.1, 0.1), "models": GRID, "episodes": 10**30, "steps": None},
            ValueError,
            f"episodes must be at most {2**60 - 1:,}",
        ),
    ],
)
def test_bad_arguments_are_refused_first(tmp_path, bad, kind, cause):
    with pytest.raises(kind, match=cause):
        pacrl.sweep(**{"agents": AGENT, "models": RIVER, "steps": 5} | bad, results=tmp_path / "new")
    assert not (tmp_path / "new").exists()
