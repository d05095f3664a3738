"""One run of a sweep: what it is, how it is played, and how it is sent to another process."""

import copy
import math
import sys
import threading
import traceback
from collections.abc import Hashable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cloudpickle
from numba.core.errors import NumbaError

from pacrl.experiment.request import REGRET_ONLY
from pacrl.experiment.result import Result
from pacrl.experiment.runner import run
from pacrl.mdp.models import MDP
from pacrl.sweeps._identity import Identity, environment, identify
from pacrl.sweeps._metrics import measure
from pacrl.sweeps._model_store import ModelStore
from pacrl.sweeps.curves import SETTLED

#: What a run found, as plain data; or its ``error`` and ``traceback``.
Outcome = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Setting:
    """The arguments of :func:`pacrl.run`, but for the seed. Among the options are also the ``metrics``."""

    agent: Any
    store: ModelStore
    model_key: Hashable
    options: dict[str, Any]
    key: str
    identity: Identity | None

    @property
    def digest_to_check(self) -> str | None:
        """The digest that a worker must also get, if it imports the user's files, which may have changed."""
        if self.identity is None:
            return None
        package = type(self.agent).__module__.partition(".")[0]
        imported = package in sys.modules and package not in ("pacrl", "__main__")
        return self.identity.digest if imported or self.identity.imports_own_code else None

    def pickled(self) -> tuple[bytes, bytes]:
        """The agent with its options, and the model. cloudpickle can send a class defined in a notebook."""
        return cloudpickle.dumps((self.agent, self.options)), self.store.pickled(self.model_key)

    @cached_property
    def pickled_size(self) -> int:
        return sum(map(len, self.pickled()))

    @cached_property
    def pickling_error(self) -> str | None:
        try:
            _ = self.pickled_size
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return None


@dataclass(frozen=True, eq=False)
class Job:
    """One run."""

    setting: Setting
    seed: int

    @property
    def key(self) -> str:
        return f"{self.setting.key[:40]}-{self.seed}"


def _outcome(
    agent: Any, options: dict[str, Any], mdp: MDP, seed: int, stop: threading.Event | None = None
) -> Outcome:
    options = dict(options)
    metrics = options.pop("metrics")
    # A run has no last mistake for each threshold, so its counts are also read before its last tenth.
    # Not with stop_when, which a probe would ask once more.
    probed = options["thresholds"] and options["stop_when"] is None
    probes = [math.floor(SETTLED * (options["episodes"] or options["steps"] or 0))] if probed else []
    if stop is not None:
        stop_when = options["stop_when"] or (lambda _: False)
        options["stop_when"] = lambda snapshot: stop.is_set() or stop_when(snapshot)
    result = run(agent, mdp, seed=seed, progress=False, probes=probes, **options)
    return {
        "mistakes": None if result.measure in REGRET_ONLY else result.mistakes,
        "interval": result.interval and [int(end) for end in result.interval],
        "regret": result.regret,
        "time": result.time,
        "last_mistake": None if result.last_mistake is None else int(result.last_mistake),
        "stopped_early": bool(result.stopped_early),
        "covered": bool(result.covered),
        "tuned": result.tuned,
        "coverage": str(result.coverage),
        "history": {name: values.tolist() for name, values in vars(result.history).items()},
        "counts": [result.mistakes_at(threshold) for threshold in result.thresholds],
        "unsettled_at": _unsettled_at(result),
        "metrics": measure(metrics, result),
    }


def _unsettled_at(result: Result) -> list[float] | None:
    """The thresholds at which there was a mistake after the probe, if there was a probe."""
    if not result.probes:
        return None
    return [
        each for each in result.thresholds if result.mistakes_at(each) > result.probes[0].mistakes_at(each)
    ]


def failure(error: BaseException, note: str = "") -> Outcome:
    summary = f"{note}{type(error).__name__}: {' '.join(str(error).split()):.300}"
    return {"error": summary, "traceback": "".join(traceback.format_exception(error))}


def play(job: Job, stop: threading.Event | None = None) -> Outcome:
    """Play a job in this process. Setting ``stop`` ends it early."""
    try:
        # Copies, as a worker would have, so that no run can leave a trace in the next.
        agent, options = copy.deepcopy((job.setting.agent, job.setting.options))
        return _outcome(agent, options, job.setting.store.model(job.setting.model_key), job.seed, stop)
    except (Exception, SystemExit) as error:
        return failure(error)


def send(executor: Executor, job: Job) -> Future[Outcome]:
    """Have another process play a job."""
    setting = job.setting
    return executor.submit(
        _play_in_worker, setting.pickled(), job.seed, environment(), setting.digest_to_check
    )


def _play_in_worker(pickled: tuple[bytes, bytes], seed: int, code: str, own_code: str | None) -> Outcome:
    """``retry_locally`` marks a failure that might not happen in the sweep's own process."""
    try:
        (agent, options), mdp = map(cloudpickle.loads, pickled)
        if environment() != code or (own_code and identify((agent, options)).digest != own_code):
            raise ImportError("the worker has other code or global values than the sweep; restart both")
    except Exception as error:
        return failure(error) | {"retry_locally": True}
    try:
        return _outcome(agent, options, mdp, seed)
    except (Exception, SystemExit) as error:
        # numba forgets that a notebook's function was declared with register_jitable.
        return failure(error) | {"retry_locally": isinstance(error, NumbaError)}
