"""Whether a run may go on from an earlier one, and whether it may replace a file."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import numpy as np

from pacrl.agents.protocol import Agent
from pacrl.certificates.result import Certificate, load_certificate
from pacrl.certificates.setting import Setting


def earlier_run(resume: Any, setting: Setting, agent: Agent | None, identity: dict[str, str]) -> Certificate:
    """The certificate that ``resume`` names, if it had the same setting and the same simulator."""
    if not isinstance(resume, Certificate | str | os.PathLike):
        raise TypeError(f"resume must be a certificate or its file, got {resume!r:.80}")
    earlier = resume if isinstance(resume, Certificate) else load_certificate(resume)
    if earlier.stopped == "log":
        raise ValueError("resume needs a certificate that learn made, and this one is from a log")
    if earlier.agent and agent is None:
        raise ValueError(f"the run to resume was played by {earlier.agent.name}; give the same agent again")
    if agent is not None and not earlier.agent:
        raise ValueError("the run to resume had no agent, and an agent cannot take over a run; start anew")
    _check_simulator(earlier._simulator, identity)
    for name in (field.name for field in dataclasses.fields(Setting)):
        before, now = getattr(earlier._tally.setting, name), getattr(setting, name)
        if before != now and name != "shares":  # a run keeps the shares that it began with
            raise ValueError(
                f"the run to resume had {name} {before!r:.60}, and this one has {now!r:.60}; "
                "a setting cannot change once data have been seen"
            )
    return earlier


def check_replaceable(path: Path, earlier: Certificate | None) -> None:
    """Refuse to overwrite a file, unless it holds the run that is being resumed."""
    if path.is_file() and path.stat().st_size and not (earlier and _holds_part_of(path, earlier)):
        advice = "it is not the run to resume, so" if earlier else "go on from it with resume=, or"
        raise ValueError(f"{path.name} exists; {advice} choose another name")


def _holds_part_of(path: Path, run: Certificate) -> bool:
    try:
        held = load_certificate(path)
    except ValueError:
        return False
    rows = len(held.history) - 1  # resuming recomputes the last row
    return (
        held._tally.setting == run._tally.setting
        and np.array_equal(held.history[:rows], run.history[:rows])
        and held._tally.moves() <= run._tally.moves()
    )


def _check_simulator(before: dict[str, str], now: dict[str, str]) -> None:
    for name in (now | before) if now and before else ():
        if before.get(name) != now.get(name):
            was, new = (each.get(name, "its default") for each in (before, now))
            raise ValueError(
                f"the run to resume had {name} {was:.100}, and this one has {new:.100}; "
                "only the same simulator can go on, so start anew"
            )
