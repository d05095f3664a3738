"""Time starting pacrl, beside importing numba and beside an earlier release, and see what it compiles."""

import compileall
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.peers import ROOT
from tests.benchmarks.timing import fresh_process

REPEATS = 7
RELEASED = "c4a5e83"
EXAMPLE_REPEATS = 7
LIBRARIES = "import numpy, scipy.sparse, numba, sympy"
COUNT_COMPILATIONS = """
from numba.core import event
import pacrl
with event.install_recorder("numba:compile") as recorder:
    {}
print(sum(happening.is_start for _, happening in recorder.buffer))
"""
FIRST_USES = {
    "solve": "pacrl.solve(pacrl.gallery.river_swim(gamma=0.9))",
    "run UCBQ": "pacrl.run(pacrl.UCBQ(0.1, 0.1), pacrl.gallery.river_swim(gamma=0.9), steps=10)",
    "run UCFH": "pacrl.run(pacrl.UCFH(0.1, 0.1), pacrl.gallery.river_swim(horizon=10), episodes=10**10)",
}


def first_and_second(code, folder):
    """The CPU seconds of two processes that share a new numba cache, and import pacrl from ``folder``."""
    with tempfile.TemporaryDirectory() as cache:
        settings = {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": cache}
        return [fresh_process(sys.executable, "-P", "-c", code, **settings).cpu_seconds for _ in range(2)]


def example_ratios():
    """The README's example beside the release, and then the imports that its second process cannot avoid.

    Both copies have their bytecode, as after `pip install`.
    """
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as released:
        shutil.copytree(ROOT / "pacrl", Path(ours, "pacrl"), ignore=shutil.ignore_patterns("__pycache__"))
        archive = subprocess.check_output(["git", "archive", RELEASED, "pacrl"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", released], input=archive, check=True)
        for folder in (ours, released):
            compileall.compile_dir(folder, quiet=1)
        for _ in range(EXAMPLE_REPEATS):
            now, before = first_and_second(code, ours), first_and_second(code, released)
            libraries = fresh_process(sys.executable, "-c", LIBRARIES).cpu_seconds
            yield *np.divide(now, before), libraries / before[1]


def rows():
    first, second, libraries = zip(*example_ratios(), strict=True)
    yield "The README's example, first process", f"commit {RELEASED}", first, "at most 0.5"
    yield "The README's example, second process", f"commit {RELEASED}", second, "at most 0.5"
    yield f"`{LIBRARIES}`", f"the second process of commit {RELEASED}", libraries, "none"
    commands = {
        "import pacrl": [sys.executable, "-c", "import pacrl"],
        "pacrl --help": [Path(sys.executable).with_name("pacrl"), "--help"],
    }
    for work, command in commands.items():
        ratios = [
            fresh_process(*command).seconds / fresh_process(sys.executable, "-c", "import numba").seconds
            for _ in range(REPEATS)
        ]
        yield f"`{work}`", "`import numba`", ratios, "at most 1.5"


def tables():
    lines = []
    for work, code in FIRST_USES.items():
        with tempfile.TemporaryDirectory() as cache:
            command = sys.executable, "-c", COUNT_COMPILATIONS.format(code)
            runs = [fresh_process(*command, NUMBA_CACHE_DIR=cache) for _ in range(2)]
        lines.append([work, *(f"{run.seconds:.1f} s, {int(run.output)} compiled" for run in runs)])
    yield ["Work", "First process", "Second process"], lines
