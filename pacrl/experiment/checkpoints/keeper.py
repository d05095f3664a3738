"""The ``checkpoint=`` of a run: going on from the file, and keeping it up to date."""

import os
import time
import warnings

from pacrl import _atomic
from pacrl.experiment.checkpoints import archive, storing
from pacrl.experiment.checkpoints.storing import Progress
from pacrl.experiment.request import Span
from pacrl.experiment.setup import Setup

_SHORTEST_WAIT, _LONGEST_WAIT = 1.0, 60.0  # seconds between saves
_PLAY_PER_SAVE = 20  # a large run waits longer, so that it plays this many times as long as it saves
_STRICT_SAVES = 2  # if either of the first two saves fails, the run stops, since it has little to lose


class Keeper:
    """Saves one run to one file: at once, then ever less often, up to once a minute."""

    def __init__(self, path: str | os.PathLike[str], setup: Setup) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"a checkpoint must be the name of a file, got {path!r}")
        self._path, self._setup = _atomic.destination(path), setup
        self._model = archive.model_bytes(setup.mdp)
        self._saves, self._wait, self._due = 0, _SHORTEST_WAIT, 0.0

    def stored(self, span: Span, earlier: Progress | None = None) -> Progress | None:
        """The run in the file, if it is further on than ``earlier``. Refuses one at odds with ``span``."""
        if not self._path.exists():
            return None
        stored = storing.load(self._path, expected=self._setup)
        now, taken = stored.engine.time, {probe.time for probe in stored.probes}
        if now > span.until:
            raise ValueError(
                f"{self._path} already holds {now:,} {span.unit}, more than the {span.until:,} asked for; "
                "ask for at least as many, or name another file"
            )
        asked = span.probes | {probe.time for probe in (earlier.probes if earlier else ())}
        if taken - asked or any(probe < now for probe in asked - taken):
            raise ValueError(
                f"{self._path} holds a different run, with probes at {sorted(taken)} in its first {now:,} "
                f"{span.unit}, not {sorted(probe for probe in asked if probe <= now)}. To go on, ask for the "
                "same, or name another file"
            )
        return stored if earlier is None or now > earlier.engine.time else None

    def save_if_due(self, progress: Progress) -> None:
        """Save, if it is time to."""
        if self._saves < _STRICT_SAVES or time.monotonic() >= self._due:
            self.save(progress)

    def save(self, progress: Progress) -> None:
        """Save now. Once the run has work to lose, a failure only warns."""
        began = time.monotonic()
        try:
            progress.save(self._path, self._model)
        except (OSError, TypeError) as error:
            if self._saves < _STRICT_SAVES:
                raise
            message = f"{self._path} could not be saved, and still holds an earlier part of the run: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        self._saves, now = self._saves + 1, time.monotonic()
        self._due = now + max(self._wait, _PLAY_PER_SAVE * (now - began))
        if self._saves >= _STRICT_SAVES:
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
