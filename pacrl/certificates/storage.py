"""A certificate and its counts as a JSON file. It holds data only, and is written whole or not at all."""

import dataclasses
import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from pacrl import _atomic, _validate
from pacrl.certificates import stored_learners
from pacrl.certificates.agent_run import AgentRun, Curve
from pacrl.certificates.needs import Need
from pacrl.certificates.setting import Setting, Shares, declare, plain
from pacrl.certificates.tally import Tally
from pacrl.certificates.trials import Schedule, Trial

_FORMAT = "pacrl.certificate"
_VERSION = 1


def write(path: str | os.PathLike[str], fields: dict[str, Any]) -> None:
    """Store a certificate's fields."""
    tally: Tally = fields["_tally"]
    record = {
        "format": _FORMAT,
        "format_version": _VERSION,
        **{name: value for name, value in fields.items() if not name.startswith("_") and name != "agent"},
        "setting": dataclasses.asdict(tally.setting),
        "streams": fields["_streams"],
        "schedule": dataclasses.asdict(fields["_schedule"]),
        "outcomes": [[row, *key, n] for row, seen in tally.outcomes.items() for key, n in seen.items()],
        "pooled": [[row, key, *sums] for row, seen in tally.pooled.items() for key, sums in seen.items()],
        "simulator": fields["_simulator"],
        "policy_uppers": fields["_policy_uppers"],
        "last_step": tally.last_step,
        "last_steps": [[*key, count] for key, count in tally.last_steps.items()],
    }
    if fields["agent"] is not None:
        record["agent"] = _agent_record(fields["agent"])
    with _atomic.replacing(path) as file:
        file.write(json.dumps(record, default=np.ndarray.tolist, allow_nan=False).encode() + b"\n")


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The fields of a stored certificate."""
    path = Path(path).expanduser()
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name} is not a saved certificate, or is damaged: {error}") from None
    if not isinstance(record, dict) or record.get("format") != _FORMAT:
        raise ValueError(f"{path.name} is not a saved certificate")
    if (version := record.get("format_version")) != _VERSION:
        raise ValueError(
            f"{path.name} has format version {version}, and this release reads {_VERSION}; upgrade pacrl"
        )
    try:
        return _checked_fields(record)
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise ValueError(f"{path.name} is damaged: {error!r}") from error


def _checked_fields(record: dict[str, Any]) -> dict[str, Any]:
    declared = dict(record["setting"])
    available = np.ones((len(declared["states"]), len(declared["actions"])), bool)
    available.flat[declared.pop("unavailable")] = False
    shares = Shares(*map(float, declared.pop("shares")))
    unused = int(record["stopped"] == "log" or "agent" in record)  # neither has trials
    if not (min(shares[: len(shares) - unused]) > 0 <= shares.trials and math.fsum(shares) <= 1):
        raise ValueError(f"the shares of delta are {shares}")
    setting = declare(**declared, available=available, shares=shares)
    if len(record["policy_uppers"]) not in (0, len(record["history"])):
        raise ValueError("the policy's bounds do not fit the history")
    shape = (setting.horizon, len(setting.states)) if setting.horizon else (len(setting.states),)
    return {
        "policy": _policy(setting, record["policy"], shape),
        **{name: float(record[name]) for name in ("lower", "upper", "policy_upper")},
        "epsilon": None if record["epsilon"] is None else float(record["epsilon"]),
        "stopped": str(record["stopped"]),
        "history": np.array(record["history"], float).reshape(-1, 3),
        "needs": tuple(Need(*plain(need)) for need in record["needs"]),
        "warnings": tuple(map(str, record["warnings"])),
        "agent": _agent(setting, record["agent"], shape) if "agent" in record else None,
        "_tally": _tally(setting, record),
        "_streams": int(record["streams"]),
        "_schedule": _schedule(setting, **record["schedule"]),
        "_simulator": {name: str(text) for name, text in dict(record["simulator"]).items()},
        "_policy_uppers": tuple(map(float, record["policy_uppers"])),
    }


def _agent_record(agent: AgentRun) -> dict[str, Any]:
    return {
        **{name: value for name, value in vars(agent).items() if not name.startswith("_")},
        "learner": agent._stored | ({} if agent.learner is None else stored_learners.pack(agent.learner)),
        "curve": dataclasses.asdict(agent._curve),
        "clock": agent._clock,
    }


def _agent(setting: Setting, record: dict[str, Any], shape: tuple[int, ...]) -> AgentRun:
    curve = Curve(**_amounts(Curve, record["curve"]), sums=list(map(float, record["curve"]["sums"])))
    if len(curve.sums) != -(-curve.episodes // curve.length):
        raise ValueError("the learning curve does not fit its episodes")
    return AgentRun(
        str(record["name"]),
        dict(record["settings"]),
        _policy(setting, record["policy"], shape),
        float(record["lower"]),
        float(record["upper"]),
        float(record["scale"]),
        None if record["epsilon"] is None else float(record["epsilon"]),
        bool(record["covered"]),
        str(record["coverage"]),
        bool(record["tuned"]),
        _setting=setting,
        _curve=curve,
        _clock=int(record["clock"]),
        _stored=dict(record["learner"]),
    )


def _policy(setting: Setting, stored: Any, shape: tuple[int, ...]) -> np.ndarray:
    policy = np.array(stored, np.int64)
    if policy.shape != shape or not np.isin(policy, range(len(setting.actions))).all():
        raise ValueError("the policy does not fit the states and actions")
    return policy


def _schedule(setting: Setting, trial: Any, **numbers: Any) -> Schedule:
    if trial is not None:
        policy = _policy(setting, trial.pop("policy"), (setting.horizon or 1, len(setting.states)))
        trial = Trial(policy, **_amounts(Trial, trial))
        if not (0 < trial.risk < setting.delta and trial.cushion > 0):
            raise ValueError(f"the trial has risk {trial.risk} and cushion {trial.cushion}")
    return Schedule(**_amounts(Schedule, numbers), trial=trial)


def _amounts(kind: Any, stored: dict[str, Any]) -> dict[str, Any]:
    """The counts and sums among a dataclass's fields. None may be missing or negative."""
    types = {field.name: field.type for field in dataclasses.fields(kind) if field.type in (int, float)}
    for name, wanted in types.items():
        if type(stored[name]) not in (int, wanted) or not 0 <= stored[name] < math.inf:
            raise ValueError(f"{name} is {stored[name]!r:.60}")
    return {name: stored[name] for name in types}


def _tally(setting: Setting, record: dict[str, Any]) -> Tally:
    """The counts, checked before any compiled code follows an index."""

    def check(row: Any, successor: Any, count: Any) -> None:
        whole = all(type(number) is int for number in (row, successor, count))
        last = setting.ended - (row == setting.start_row)
        if not (whole and 0 <= row <= setting.start_row and 0 <= successor <= last and 0 < count < 2**53):
            raise ValueError(f"the count {[row, successor, count]} is out of range")

    tally = Tally(setting)
    for row, successor, count, total in record["pooled"]:
        check(row, successor, count)
        tally.pooled.setdefault(row, {})[successor] = count, float(total)
    for row, successor, reward, count in record["outcomes"]:
        check(row, successor, count)
        if row == setting.start_row:
            tally.add_start(successor, count)
        else:
            tally.add(row, successor, float(reward), count)
    for row, terminated, count in record["last_steps"]:
        check(row, 0, count)
        tally.note_step(_validate.whole("last_step", record["last_step"]), row, bool(terminated), count)
    return tally
