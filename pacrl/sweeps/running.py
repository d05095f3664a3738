"""Many runs in one call: agents x models x parameters x seeds."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from pacrl._terminal import progress_bar
from pacrl._validate import whole
from pacrl.agents.protocol import Agent
from pacrl.experiment.request import EngineChoice, Measure
from pacrl.experiment.result import Result, Snapshot
from pacrl.experiment.rewards import Rewards
from pacrl.experiment.runner import Interrupted
from pacrl.experiment.stepwise.definition_one import DefinitionOne
from pacrl.mdp.models import MDP
from pacrl.sweeps import _folder, _grid, _workers
from pacrl.sweeps._jobs import Job, Outcome
from pacrl.sweeps._model_store import ModelStore
from pacrl.sweeps.sweep_table import Sweep, make_table

_Agent = Agent | Callable[..., Agent]
_Model = MDP | Callable[..., MDP]
_Value = float | str | None


def sweep(
    agents: _Agent | Iterable[_Agent] | Mapping[str, _Agent],
    models: _Model | Iterable[_Model] | Mapping[str, _Model],
    parameters: Mapping[str, Iterable[_Value] | _Value] | None = None,
    *,
    seeds: int | Iterable[int] = 5,
    episodes: float | Callable[..., float] | None = None,
    steps: float | Callable[..., float] | None = None,
    measure: Measure | DefinitionOne = "greedy-policy",
    epsilon: float | Callable[..., float] | None = None,
    thresholds: Iterable[float] = (),
    rewards: Rewards | Callable[..., Rewards] = "mean",
    engine: EngineChoice = "auto",
    stop_when: Callable[[Snapshot], object] | None = None,
    metrics: Mapping[str, Callable[[Result], float]] | None = None,
    results: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Run every agent on every model, at every combination of parameters, with every seed.

    Each row of the table is what :func:`pacrl.run` gives for that agent, model and seed. A run that
    fails gets a row with its ``error``, and one warning at the end; the other runs go on.

    Parameters
    ----------
    agents, models
        One, a list, or a dict from names to them. A class or function may stand for an agent or a model:
        it is called with those of the parameters that it has arguments for.
    parameters
        A list of values for each name, such as ``{"epsilon": [0.1, 0.05]}``. A parameter also replaces
        the field of that name in each agent that has one. Values are numbers, text, truth values or None.
    seeds
        A list of seeds, or how many to use, counting from 0.
    episodes, steps
        The length of the runs on episodic and on discounted models: a number, or a function of parameters.
    epsilon
        The loss above which a mistake is counted: a number, or a function of parameters. The default is
        the parameter "epsilon" if there is one, and otherwise each agent's own. An agent with none is
        counted at the least threshold, with a warning if other agents are not.
    thresholds
        Further losses at which to count, for ``plot("threshold")`` and :meth:`Sweep.by_threshold`.
    rewards
        What every run pays, "mean", "sampled" or "bernoulli", or a function of parameters that says which.
        A *parameter* named "rewards" is the agents' setting of that name, "known" or "unknown".
    measure, engine, stop_when
        As for :func:`pacrl.run`.
    metrics
        Your own columns, by name. Each is a function from a run's :class:`pacrl.Result` to a finite number,
        and can be the ``quantity`` of a summary, a slope or a plot. If one fails, so does that run.
    results
        A folder that keeps each run as it finishes. A stored run is used again only if the agent's
        settings and code, the model, the options, the metrics, the seed and pacrl's own code are unchanged.
    workers
        The number of processes. The default, like 1, runs everything in this one. A run is played here
        after all if it cannot be sent to a worker, or if its code has been edited since it was loaded.
    executor
        Instead of ``workers``, any :class:`concurrent.futures.Executor`, such as a Dask client's
        ``get_executor()``. It is left running, and Ctrl-C cannot stop what its processes have begun.
    progress
        Whether to show a bar. By default long sweeps show one in a terminal or a live notebook.

    Raises
    ------
    Interrupted
        On Ctrl-C. Its ``result`` is the table, in which unfinished runs have the error "not finished".

    Examples
    --------
    >>> import pacrl
    >>> river = pacrl.gallery.river_swim(3, gamma=0.6)
    >>> runs = pacrl.sweep(pacrl.UCBQ(0.1, 0.1), river, {"c2": [0.01, 0.1]}, steps=100, seeds=3)
    >>> len(runs), runs.summary()["c2"].tolist()
    (6, [0.01, 0.1])
    """
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TypeError(f"executor must be a concurrent.futures.Executor, got {executor!r}")
    if executor is not None and hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor()
    if executor is not None and workers is not None:
        raise TypeError(f"give workers or executor, not both; got workers={workers!r}")
    workers = 1 if workers is None else whole("workers", workers, minimum=1)
    if results is not None and not (isinstance(results, str | os.PathLike) and os.fspath(results)):
        raise TypeError(f"results must be the path of a folder, got {results!r}")
    options: dict[str, object] = {"episodes": episodes, "steps": steps, "epsilon": epsilon}
    options |= {"measure": measure, "engine": engine, "stop_when": stop_when}
    options |= {"thresholds": thresholds, "rewards": rewards}
    with ModelStore() as store:
        plan = _grid.plan(agents, models, parameters, seeds, metrics, options, results is not None, store)
        table = _play(plan, results, workers, executor, progress)
    if failures := table.failures:
        message = f"{len(failures)} of {len(table)} runs failed (see .failures); the first: "
        warnings.warn(message + failures[0]["error"], RuntimeWarning, stacklevel=2)
    return table


def _play(
    plan: list[tuple[dict[str, Any], Job]],
    results: str | os.PathLike[str] | None,
    workers: int,
    executor: Executor | None,
    progress: bool | None,
) -> Sweep:
    """Play those runs of a plan that the results folder lacks."""
    jobs = {job.key: job for _, job in plan}  # a parameter that an agent ignores gives the same run twice
    index = [description | {"key": job.key} for description, job in plan]
    folder = None if results is None else _folder.Folder(results)
    outcomes: dict[str, Outcome] = {} if folder is None else folder.load(jobs)
    missing = [job for key, job in jobs.items() if key not in outcomes]
    if executor is not None:
        _workers.check_sendable(missing, executor)
    if folder is not None:
        folder.write_index(index)

    with progress_bar(len(missing), "runs", progress) as bar:
        bar.unit_scale = False

        def keep(job: Job, outcome: Outcome) -> None:
            outcomes[job.key] = outcome
            if folder is not None and "error" not in outcome:
                folder.store(job.key, outcome)
            bar.update()

        try:
            if executor is None:
                _workers.play_on_this_machine(missing, workers, keep)
            else:
                _workers.play_on_executor(missing, executor, keep)
        except KeyboardInterrupt:
            raise _SweepInterrupted(make_table(index, outcomes)) from None
    return make_table(index, outcomes)


def read_sweep(results: str | os.PathLike[str]) -> Sweep:
    """The table of the latest sweep in a results folder, without running anything.

    The sweep may be unfinished, or still going. A run that is not stored has the error "not finished".

    >>> import pacrl, tempfile
    >>> agent, river = pacrl.UCBQ(0.1, 0.1), pacrl.gallery.river_swim(3, gamma=0.6)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     runs = pacrl.sweep(agent, river, steps=100, seeds=3, results=folder)
    ...     pacrl.read_sweep(folder)["seed"].tolist()
    [0, 1, 2]
    """
    folder = _folder.Folder(results)
    index = folder.read_index()
    return make_table(index, folder.load({row["key"] for row in index}))


class _SweepInterrupted(Interrupted):
    def __init__(self, table: Sweep) -> None:
        KeyboardInterrupt.__init__(
            self,
            f"stopped after {len(table) - len(table.failures)} of {len(table)} runs; the table so far is "
            "this exception's .result (in a notebook or at the prompt, sys.last_value.result)",
        )
        self.result = table  # type: ignore[assignment]
