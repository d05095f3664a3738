"""Saving a run and opening it again: a new engine is started, and the stored state is put into it."""

import dataclasses
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pacrl import _source
from pacrl.experiment.checkpoints import archive, setups
from pacrl.experiment.checkpoints.packing import Mismatch, Packer, Unpacker
from pacrl.experiment.protocol import Engine
from pacrl.experiment.request import check_agent_and_model
from pacrl.experiment.result import Snapshot
from pacrl.experiment.setup import Setup
from pacrl.mdp.arrays import frozen


@dataclass
class Progress:
    """A run as far as it has come."""

    setup: Setup
    engine: Engine
    #: The time, mistakes and regret at each regular time so far.
    history: list[tuple[int, int, float]] = field(default_factory=list)
    probes: list[Snapshot] = field(default_factory=list)
    stopped_early: bool = False
    #: The digest of each version of pacrl's source that played a part of it. Older files name none.
    sources: frozenset[str] = frozenset([_source.AT_IMPORT])

    def save(self, path: Any, model: bytes | None = None) -> None:
        """Write it to a file. This does not look at the engine's learner, which could draw random numbers."""
        packer = Packer()
        if setups.built_in_name(self.setup.agent) is None:
            self._check_learners()
        content = {
            "sources": sorted(self.sources),
            "setup": setups.as_data(self.setup),
            "stopped_early": self.stopped_early,
            "history": self.history,
            "engine": packer.pack(self.engine, "engine"),
            "probes": [
                {
                    "totals": [probe.time, probe.mistakes, probe.regret],
                    "mistakes_by_threshold": probe._mistakes_by_threshold,
                    "learner": packer.pack(probe.learner, "learner"),
                }
                for probe in self.probes
            ],
        }
        archive.write(path, content, model or archive.model_bytes(self.setup.mdp), packer.blocks)

    def _check_learners(self) -> None:
        """Refuse to write what could not be read."""
        fresh = self.setup.new_learner(np.random.default_rng(0))
        for learner in (self.engine.learner_as_it_is, *(probe.learner for probe in self.probes)):
            data = (packer := Packer()).pack(learner, "learner")
            try:
                Unpacker([block.copy() for block in packer.blocks], fresh).unpack(data, "learner", fresh)
            except Mismatch as error:
                raise TypeError(f"this run cannot be stored, since {error}") from None


def load(path: Path, *, agent: Any = None, expected: Setup | None = None) -> Progress:
    """The run in a file. It is refused if it is not of this ``agent``, or of the ``expected`` setup."""
    content, mdp, blocks = archive.read(path)
    agent = agent if expected is None else expected.agent
    with archive.damage_reported(path):
        data, sources = content["setup"], frozenset(map(str, content.get("sources", ())))
        setup = setups.from_data(data, mdp, agent)
        own_class = data["agent"]["own"]["class"] if "own" in data["agent"] else None
    if agent is not None:
        check_agent_and_model(agent, mdp)
        asked = expected or dataclasses.replace(setup, agent=agent)
        if found := setups.differences(data, setup, asked):
            advice = "ask for the same, or name another file" if expected else "pass the agent that it had"
            raise ValueError(f"{path} holds a different run, with {'; '.join(found)}. To go on, {advice}")
        setup = asked
    elif own_class:
        raise TypeError(f"{path} holds a run of your own agent, so pass it again: agent={own_class}(...)")

    fresh = setup.new_engine()
    unpacker = Unpacker(blocks, fresh)
    try:
        with archive.damage_reported(path):
            engine = unpacker.unpack(content["engine"], "engine", fresh)
            probes = [_probe(each, unpacker, fresh.learner, setup) for each in content["probes"]]
            history = [(time, mistakes, regret) for time, mistakes, regret in content["history"]]
            engine.after_loading()
            progress = Progress(setup, engine, history, probes, content["stopped_early"], sources)
    except ValueError as error:
        if not isinstance(mismatch := error.__cause__, Mismatch):
            raise
        whose = f"{own_class}'s" if own_class else "this release's"
        raise ValueError(f"{path} does not fit {whose} code: {mismatch}") from None
    if is_other_source(sources):
        warnings.warn(
            f"{path} holds a run that was played, at least in part, by other source code: pacrl has been "
            "edited or upgraded. A new run may give other results; to make one, name another file",
            RuntimeWarning,
            stacklevel=3 if expected is None else 4,  # the caller of load_run, or of run or resume
        )
    return progress


def is_other_source(sources: frozenset[str]) -> bool:
    """Whether any of these digests differs from pacrl's source, as it was imported or as it is on disk."""
    return bool(sources) and len(sources | {_source.AT_IMPORT, _source.digest()}) > 1


def _probe(data: dict[str, Any], unpacker: Unpacker, fresh_learner: Any, setup: Setup) -> Snapshot:
    learner = unpacker.unpack(data["learner"], "learner", fresh_learner)
    time, mistakes, regret = data["totals"]
    return Snapshot(
        time,
        mistakes,
        regret,
        frozen(learner.policy, np.int64),
        learner,
        thresholds=setup.thresholds,
        _mistakes_by_threshold=tuple(data["mistakes_by_threshold"]),
    )
