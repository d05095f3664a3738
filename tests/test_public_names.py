"""The public surface: it is what the API reference lists, editors see its types, and the book keeps to it."""

import ast
import inspect
import pkgutil
import re
import subprocess
import sys
import typing

import jedi
import pytest
import sympy

import pacrl
from book._tools import ROOT, notebooks, pages
from pacrl.cli import main
from pacrl.theory import rates


def documented():
    """The full names that api.md lists."""
    reference = (ROOT / "book/reference/api.md").read_text(encoding="utf-8")
    names = set()
    for directive, name, members in re.findall(
        r"^\.\. (\S+):: ([\w.]+).*(?:\n +:members:(.*))?", reference, re.M
    ):
        names.add(name := name if name.startswith("pacrl") else f"pacrl.{name}")
        if directive == "py:module":
            constants = pkgutil.resolve_name(name)
            names |= {f"{name}.{member}" for member in vars(constants) if not member.startswith("_")}
        elif directive == "automodule":
            listed = members.replace(",", " ").split() or pkgutil.resolve_name(name).__all__
            names |= {f"{name}.{member}" for member in listed}
    return names | {f"pacrl.bounds.{name}" for name in pacrl.bounds.__all__}


def names_used(code):
    """What some code imports from pacrl, and the attributes that it reads of pacrl's modules."""
    tree, known = ast.parse(code), {"pacrl": "pacrl"}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "pacrl":
            known |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}

    def full_name(node):
        if isinstance(node, ast.Attribute):
            owner = full_name(node.value)
            return owner and inspect.ismodule(pkgutil.resolve_name(owner)) and f"{owner}.{node.attr}"
        return isinstance(node, ast.Name) and known.get(node.id)

    names = {*known.values(), *filter(None, map(full_name, ast.walk(tree)))}
    return {name for name in names if not inspect.ismodule(pkgutil.resolve_name(name))}


def test_every_top_level_name_exists_and_is_documented():
    objects = {f"pacrl.{name}" for name in pacrl.__all__ if not inspect.ismodule(getattr(pacrl, name))}
    assert objects - documented() == set()


def test_every_name_is_reached_from_a_bare_import(monkeypatch):
    """A submodule is an attribute once anything has imported it, so each is removed before it is read."""
    for name in documented():
        value = pacrl
        for part in name.split(".")[1:]:
            if hasattr(value, "__path__") and inspect.ismodule(vars(value).get(part)):
                imported_with_package = rf"^from {value.__name__}(\.| import ){part}\b"
                if not re.search(imported_with_package, inspect.getsource(value), re.M):
                    monkeypatch.delattr(value, part)
            value = getattr(value, part)


def test_the_main_functions_have_examples():
    names = (
        "run sweep learn certify load save load_certificate read_sweep solve evaluate occupancy compiled "
        "claims.verify from_gymnasium to_gymnasium to_discounted rescale_rewards gallery.river_swim"
    )
    assert [
        name for name in names.split() if ">>>" not in pkgutil.resolve_name(f"pacrl.{name}").__doc__
    ] == []


def test_the_typed_inputs_of_a_bound_are_its_inputs():
    assert list(typing.get_type_hints(rates.Inputs)) == list(rates.INPUTS)


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.stem)
def test_a_page_uses_only_public_names(path):
    code = "\n".join(cell.source for cell in notebooks.read(path).cells if cell.cell_type == "code")
    assert names_used(re.sub(r"^[%!].*", "", code, flags=re.M)) - documented() == set()


def test_an_internal_name_is_not_public():
    assert names_used("from pacrl.mdp import arrays as a\na.frozen") - documented() == {
        "pacrl.mdp.arrays.frozen"
    }


def test_the_registry_holds_every_agent(capsys):
    classes = {name: value for name in pacrl.__all__ if inspect.isclass(value := getattr(pacrl, name))}
    agents = {name for name, value in classes.items() if inspect.isfunction(vars(value).get("start"))}
    assert set(pacrl.agents.NAMES.values()) == agents - {"Agent"}
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    shown = "".join(capsys.readouterr().out.split())
    assert all(name in shown for name in pacrl.agents.NAMES)


def test_the_command_prints_the_version(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["--version"])
    assert (stop.value.code, capsys.readouterr().out) == (0, f"pacrl {pacrl.__version__}\n")


GOOD = """\
import pacrl
from pacrl.gallery import river_swim
horizon: int = river_swim(6, horizon=10).horizon
gamma: float = pacrl.gallery.river_swim(6, gamma=0.9).gamma
result = pacrl.run(pacrl.UCFH(0.1, 0.1), river_swim(6, horizon=10), episodes=10**14)
mistakes: int = result.mistakes
pacrl.run(pacrl.UCBQ(0.1, 0.1), river_swim(gamma=0.9), steps=1e6, measure="action-gap")
verdict: str = pacrl.claims.verify("db.lemma-4").verdict
summary: str = pacrl.claims.verify("db").summary()
rate: pacrl.Bound = pacrl.bounds.ucfh_dense
version: str = pacrl.__version__
result.learner.q, result.learner.policy.shape
learner: pacrl.agents.ucfh.UCFHLearner = result.learner
runs: pacrl.Sweep
runs.plot("epsilon", quantity="regret", bounds=[rate], yscale="log", delta=0.1)
runs.contradicts(rate, "epsilon", slack=0, n_states=6)
rate.plot([1, 2], None, "horizon", label=None, steps=1e6)
found = pacrl.certify("log.csv", states=2, actions=2, delta=0.1, policy={"ill": "pill"})
found.action("ill"), found.action([0, 1]), found.action(found.policy[0])
"""
BAD = [
    'pacrl.run("x", 3, episods=10).mistaks',
    "result.mistaks",
    "pacrl.rnu",
    "pacrl.UCFH(0.1, 0.1, confidense='printed')",
    "river_swim(6, gamma=0.9).horizon",
    "river_swim(n_state=6, horizon=10)",
    "pacrl.solve(river_swim(horizon=10)).valeus",
    "pacrl.run(pacrl.UCBQ(0.1, 0.1), river_swim(gamma=0.9), steps=10, measure='gap')",
    "pacrl.theory.ucfh.constants.evalute",
    "pacrl.claims.verify('db.lemma-4').verdikt",
    "pacrl.claims.db.lema_2",
    "result.learner.act(0)",
    "runs.plot(metrc=1)",
    "runs.plot_panels(yscale='logarithmic')",
    "runs.contradicts(rate, 'epsilon', slak=0)",
    "rate.plot([1, 2], None, 'horizon', lable='runs')",
    "rate.evaluate(n_state=6)",
    "rate.crossings(rate, 'horizon', 1, 9, n_state=6)",
    "rate.contradicted_by([1], [1], 'horizon', n_state=6)",
    "pacrl.display.bounds.plot_bounds(rate, [1, 2], None, 'horizon', n_state=6)",
    "pacrl.certify('log.csv', states=2, actions=2, delta=0.1, policy=found)",
]
UNTYPED = {
    *("EpisodicMDP.kernel", "DiscountedMDP.kernel", "Problem.successors"),  # SciPy's
    *(
        "Bound.expression",
        "display.Chart.x",
        "proof.Certificate.statement",
        "proof.Instance.statement",
    ),  # sympy's
    *("Rescaling.mdp", "proof.Certificate.domain"),  # generic
    *("proof.Evidence.true", "proof.Evidence.false"),  # whatever the check takes
}


def members(name):
    """The public fields, properties and methods that we gave to a class."""
    classes = [
        each for each in getattr(pkgutil.resolve_name(name), "__mro__", ()) if "pacrl" in each.__module__
    ]
    found = {member for each in classes for member in (*vars(each), *inspect.get_annotations(each))}
    return sorted(member for member in found if not member.startswith("_"))


def test_mypy_passes_good_code_refuses_bad_and_knows_every_name(tmp_path):
    names = [name for name in sorted(documented()) if not name.startswith("pacrl.theory.")]
    names = [name for name in names if not isinstance(pkgutil.resolve_name(name), sympy.Expr)]  # untyped
    names += [f"cast({name}, 0).{member}" for name in names for member in members(name)]
    lines = ["from typing import cast", *GOOD.splitlines(), *BAD, *(f"reveal_type({name})" for name in names)]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--no-error-summary",
        "--follow-imports=silent",
        tmp_path / "user.py",
    ]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = [(lines[int(n) - 1], text) for n, text in re.findall(r"user\.py:(\d+): (.*)", printed)]
    assert {line for line, text in found if text.startswith("error")} == set(BAD)
    types = {line: text for line, text in found if text.startswith("note: Revealed")}
    assert len(types) == len(names)
    untyped = [line for line, text in types.items() if text.endswith('is "Any"')]
    assert {re.sub(r"reveal_type|cast|pacrl\.|, 0|[()]", "", line) for line in untyped} == UNTYPED


def test_jedi_completes_every_name_and_shows_signatures():
    def script(code):
        return jedi.Script(f"import pacrl\n{code}", project=jedi.Project(ROOT))

    assert {each.name for each in script("pacrl.").complete()} >= set(pacrl.__all__)
    assert "mistakes" in {each.name for each in script("pacrl.run().").complete()}
    assert "policy" in {each.name for each in script("pacrl.run().learner.").complete()}
    for call, argument in {"run": "episodes", "UCFH": "confidence", "gallery.river_swim": "n_states"}.items():
        signatures = script(f"pacrl.{call}(").get_signatures()
        assert argument in {parameter.name for each in signatures for parameter in each.params}
