"""A sweep's models, kept so that memory holds those in use and not one for each parameter value."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Hashable
from contextlib import ExitStack
from functools import cached_property, lru_cache
from typing import IO

import cloudpickle

from pacrl.mdp.models import MDP, DiscountedMDP, EpisodicMDP


class ModelStore(ExitStack):
    """Models by key. Those that a function built are pickled to a temporary file.

    They are not built again when needed, because the function may be random and give another model.
    """

    def __init__(self) -> None:
        super().__init__()
        self._in_memory: dict[Hashable, MDP] = {}
        self._in_file: dict[Hashable, tuple[int, int]] = {}  # the place and size of each
        self._lock = threading.Lock()
        # Runs on one model are mostly neighbours, so the latest is all that is worth keeping.
        self.model, self.pickled = lru_cache(1)(self._model), lru_cache(1)(self._pickled)
        for forget in (self.model.cache_clear, self.pickled.cache_clear, self._in_memory.clear):
            self.callback(forget)

    def put(self, mdp: MDP, built: bool) -> Hashable:
        """Keep a model, and return its key for ``model`` and ``pickled``. Equal built models share a key."""
        if not built or type(mdp) not in (EpisodicMDP, DiscountedMDP):  # others may not survive pickling
            self._in_memory[id(mdp)] = mdp
            return id(mdp)
        pickled = cloudpickle.dumps(mdp)
        key = hashlib.sha256(pickled).digest()
        if key not in self._in_file:
            self._in_file[key] = self._file.seek(0, os.SEEK_END), self._file.write(pickled)
        return key

    @cached_property
    def _file(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile())

    def _model(self, key: Hashable) -> MDP:
        return self._in_memory[key] if key in self._in_memory else cloudpickle.loads(self._pickled(key))

    def _pickled(self, key: Hashable) -> bytes:
        if key in self._in_memory:
            return cloudpickle.dumps(self._in_memory[key])
        place, size = self._in_file[key]
        with self._lock:
            self._file.seek(place)
            return self._file.read(size)
