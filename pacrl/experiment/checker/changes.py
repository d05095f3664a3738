"""Recording what an arbitrary object holds, so as to tell later whether it has changed."""

import random
import types
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

_CODE = type | types.ModuleType | types.FunctionType | types.MethodType | types.BuiltinFunctionType


class RandomState(NamedTuple):
    """Where a random number generator stands."""

    text: str


def contents(
    value: Any, path: str = "", parents: tuple[int, ...] = (), rounded: bool = False
) -> dict[str, Any]:
    """Comparable copies of all that can be reached from a value, by path, such as ``.q[3]``.

    ``rounded`` keeps numbers to single precision, so that the order of a sum makes no difference.
    """
    if id(value) in parents or isinstance(value, _CODE):
        return {}
    if isinstance(value, np.random.Generator):
        return {path: RandomState(repr(value.bit_generator.state))}
    if isinstance(value, np.random.RandomState):
        return {path: RandomState(repr(contents(value.get_state(legacy=False))))}
    if isinstance(value, random.Random):
        return {path: RandomState(repr(value.getstate()))}
    if (
        rounded
        and isinstance(value, int | float | np.number | np.ndarray)
        and np.asarray(value).dtype.kind in "iuf"
    ):
        with np.errstate(over="ignore"):
            value = np.asarray(value).astype(np.float32)
    if isinstance(value, np.ndarray):
        return {path: (value.shape, value.tobytes())}
    if isinstance(value, set | frozenset):
        return {path: frozenset(value)}
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return {path: repr(value)}  # unlike the number, the text "nan" equals itself
    found: dict[str, Any] = {}
    for name, part in _parts(value).items():
        found |= contents(part, path + name, (*parents, id(value)), rounded)
    return found


def differences(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """The paths at which two results of `contents` differ."""
    return [path.lstrip(".") for path in before | after if before.get(path) != after.get(path)]


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {f"[{key!r}]": item for key, item in value.items()}
    if isinstance(value, list | tuple | deque) and not hasattr(value, "_fields"):
        return {f"[{place}]": item for place, item in enumerate(value)}
    names = [
        *getattr(value, "_fields", ()),
        *getattr(value, "__dict__", ()),
        *getattr(value, "__slots__", ()),
    ]
    for name, shared in vars(type(value)).items():  # a table in a class body belongs to every instance
        if not name.startswith("_") and isinstance(shared, list | dict | set | np.ndarray):
            names.append(name)
    return {f".{name}": getattr(value, name, None) for name in names}
