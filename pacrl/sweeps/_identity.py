"""A digest of an agent or a function that changes whenever its settings or its code do.

A reader's own code is known by its bytecode, with every class, function and global value that it
reaches. So it needs no source file, as in a notebook, and comments and line numbers do not count.
Installed code is known by its name, and by the version and all the Python files of its package.
"""

import contextlib
import copyreg
import dis
import hashlib
import sys
import sysconfig
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numba
import numpy as np

from pacrl import _source
from pacrl.mdp.models import MDP

_OPAQUE = ("eval", "exec", "globals", "__import__")
_NOT_BEHAVIOUR = ("__repr__", "__annotate__", "__annotate_func__", "__loader__", "_abc_impl")


class Unidentifiable(Exception):
    """The object depends on something whose changes cannot be seen."""


@dataclass(frozen=True)
class Identity:
    """A digest of an object's settings and code."""

    digest: str
    #: Whether it uses a module of the reader's, which another process would import afresh.
    imports_own_code: bool


def identify(value: Any) -> Identity:
    """The identity of a value, which is the same in every process. May raise :class:`Unidentifiable`."""
    if not _source.is_unchanged():
        raise Unidentifiable("pacrl's source has changed since it was imported; restart Python")
    walk = _Walk()
    try:
        return Identity(walk.digest(value), walk.imports_own_code)
    except RecursionError:
        raise Unidentifiable("it is nested too deeply") from None


def environment() -> str:
    """A digest of what every run depends on: pacrl's code, and the libraries that draw its random numbers."""
    return _hash(_source.AT_IMPORT, np.__version__, numba.__version__)


def _hash(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _library(module_name: Any) -> str | None:
    """What identifies an installed module, or None if the module is the reader's own."""
    top = str(module_name).partition(".")[0]
    if top == "pacrl" or module_name in sys.builtin_module_names:
        return module_name
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if top == "__main__" or file is None:
        return None
    path = Path(file)
    for package in (path, *path.parents):
        if package.parent.name in ("site-packages", "dist-packages"):
            version = getattr(sys.modules.get(top), "__dict__", {}).get("__version__")
            # These two are large, and nobody edits them.
            files = None if top in ("numpy", "numba") else _installed_files(package)
            return _hash(module_name, str(version), files)
    return module_name if top in sys.stdlib_module_names and _in_standard_library(path) else None


@cache
def _installed_files(package: Path) -> str:
    """A digest of a package's Python files, any of which may be a helper of the code in use."""
    files = sorted(package.rglob("*.py")) if package.is_dir() else [package]
    files = [file for file in files if file.is_file()]
    if any(_source.TIME_OF_IMPORT < file.stat().st_mtime <= time.time() for file in files):
        # The loaded code may be older than the files, so no other process may reuse what it finds.
        return _hash(_source.TIME_OF_IMPORT)
    return _hash(*(hashlib.sha256(file.read_bytes()).digest() for file in files))


def _in_standard_library(path: Path) -> bool:
    return path.resolve().is_relative_to(Path(sysconfig.get_path("stdlib")).resolve().parent)


class _Walk:
    def __init__(self) -> None:
        self.imports_own_code = False
        self._open: dict[int, int] = {}  # the depth of each object that is being read, for cycles
        self._definitions: dict[int, tuple[Any, str]] = {}

    def digest(self, value: Any) -> str:
        if value is None or value is Ellipsis or type(value) in (bool, int, float, complex, str, bytes):
            return _hash(value)
        if id(value) in self._definitions:
            return self._definitions[id(value)][1]
        if id(value) in self._open:
            return _hash("cycle", self._open[id(value)])
        self._open[id(value)] = len(self._open)
        digest = _hash(type(value).__name__, *map(self.digest, self._parts(value)))
        del self._open[id(value)]
        if isinstance(value, type | FunctionType | ModuleType):
            self._definitions[id(value)] = value, digest
        return digest

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if type(value) in (set, frozenset):
            return sorted(map(self.digest, value))
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        if isinstance(value, MDP):
            return [value.fingerprint]
        if isinstance(value, ModuleType):
            return [self._origin(value.__name__) or self._module(value)]
        if isinstance(value, type):
            library = self._origin(value.__module__)
            return [library, value.__qualname__] if library else [value.__bases__, _members(value)]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_freevars
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable, shape]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if "py_func" in getattr(value, "__dict__", ()):  # compiled by numba
            return [value.py_func, value.targetoptions, repr(value.locals)]
        return self._state(value)

    def _origin(self, module_name: Any) -> str | None:
        library = _library(module_name)
        self.imports_own_code |= library is None and module_name != "__main__" and module_name in sys.modules
        return library

    def _module(self, module: ModuleType) -> list[Any]:
        if module.__name__ == "__main__":
            raise Unidentifiable("it uses the module __main__ as a whole")
        return _members(module)

    def _function(self, function: FunctionType) -> list[Any]:
        enclosed = []
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # a name that is not yet bound
                enclosed.append(cell.cell_contents)
        if library := self._origin(function.__globals__.get("__name__")):
            return [library, function.__qualname__, enclosed]  # it may be a wrapper of the reader's code
        defaults = function.__defaults__, function.__kwdefaults__
        return [
            function.__code__,
            defaults,
            enclosed,
            vars(function),
            list(_used(function.__code__, function)),
        ]

    def _state(self, value: Any) -> list[Any]:
        """Any other object is what pickle would save of it."""
        reducer = copyreg.dispatch_table.get(type(value))
        try:
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            raise Unidentifiable(f"it uses a {type(value).__name__}, whose contents cannot be read") from None
        if isinstance(reduced, str):  # saved by name
            if hasattr(value, "__wrapped__") and not _library(getattr(value, "__module__", None)):
                return [value.__wrapped__]
            home = getattr(value, "__module__", None) or type(value).__module__
            if not _library(home):
                raise Unidentifiable(f"it uses {reduced}, whose code cannot be read")
            return [_library(home), reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _members(holder: Any) -> list[Any]:
    """The attributes of a class or module, without those that Python keeps for its own records."""
    return [
        (name, member)
        for name, member in sorted(vars(holder).items())
        if name not in _NOT_BEHAVIOUR
        and (not name.startswith("__") or isinstance(member, FunctionType | staticmethod | classmethod))
    ]


def _used(code: CodeType, function: FunctionType) -> Iterator[Any]:
    """The global values that some code reads, and the modules that it imports."""
    space = function.__globals__
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for place, instruction in enumerate(instructions):
        name = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in space:
            yield name, space[name]
        elif instruction.opname == "LOAD_GLOBAL" and name in _OPAQUE:
            raise Unidentifiable(f"{function.__qualname__} calls {name}")
        elif instruction.opname == "IMPORT_NAME":
            level, names = (each.argval for each in instructions[place - 2 : place])
            with contextlib.suppress(ImportError):
                yield __import__(name, space, None, names, level)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _used(constant, function)
