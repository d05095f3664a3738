"""A run's setup as data, and whether two setups are the same."""

import dataclasses
import functools
import hashlib
import numbers
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from types import MemberDescriptorType
from typing import Any

import numpy as np

import pacrl
from pacrl._validate import exact
from pacrl.agents import NAMES
from pacrl.agents.protocol import settings_of
from pacrl.experiment.checkpoints.packing import Packer, Unpacker
from pacrl.experiment.setup import Setup
from pacrl.experiment.stepwise.definition_one import DefinitionOne
from pacrl.mdp.models import MDP

_OPTIONS = ("seed", "engine", "measure", "epsilon", "rewards", "record")
_DEEPEST = 8  # levels of an agent's settings that are compared
_PLAIN = (str, numbers.Real, Decimal, np.bool_, np.ndarray, Enum, type)
_Reader = Callable[[Any], dict[str, Any]]


def built_in_name(agent: Any) -> str | None:
    """An agent's name on the command line, or None if it is the user's own, as a subclass is."""
    name = {title: name for name, title in NAMES.items()}.get(type(agent).__name__)
    return name if name and type(agent) is getattr(pacrl, NAMES[name]) else None


def as_data(setup: Setup) -> dict[str, Any]:
    """All but the model. One of our agents can be made again from this; another can only be recognised."""
    agent: dict[str, Any]
    if name := built_in_name(setup.agent):
        settings = {key: _setting_as_data(value) for key, value in settings_of(setup.agent).items()}
        agent = {"name": name, "settings": settings}
    else:
        agent = {"own": _outline(setup.agent, _all_settings), "class_attributes": True}
    return {
        "agent": agent,
        "effort": setup.effort and dataclasses.asdict(setup.effort),
        "thresholds": list(setup.thresholds),
        **{name: getattr(setup, name) for name in _OPTIONS},
    }


def from_data(data: dict[str, Any], mdp: MDP, own_agent: Any) -> Setup:
    """The setup again. It has ``own_agent`` unless the stored agent is one of ours."""
    agent = own_agent
    if "own" not in data["agent"]:
        stored, unpack = data["agent"]["settings"].items(), Unpacker([]).unpack
        settings = {key: unpack(value, key) if isinstance(value, dict) else value for key, value in stored}
        agent = getattr(pacrl, NAMES[data["agent"]["name"]])(**settings)
    effort, options = data["effort"], {name: data[name] for name in _OPTIONS}
    effort = None if effort is None else DefinitionOne(**effort)
    return Setup(agent, mdp, effort=effort, thresholds=tuple(data["thresholds"]), **options)


def differences(data: dict[str, Any], stored: Setup, asked: Setup) -> list[str]:
    """Words for each way in which a stored setup, made from ``data``, is not the one that is asked for."""
    read = _all_settings if data["agent"].get("class_attributes") else settings_of  # older files lack them
    before, now = data["agent"].get("own") or _outline(stored.agent, read), _outline(asked.agent, read)
    found, pairs = [], [("agent", before["class"], now["class"])]
    if before["class"] == now["class"]:
        old, new = before["settings"], now["settings"]
        pairs = [(f"the agent's {key}", old.get(key), new.get(key)) for key in old | new]
        if ("own" in data["agent"]) == bool(built_in_name(asked.agent)):
            found.append(f"another agent named {now['class']}")
    pairs += [(key, getattr(stored, key), getattr(asked, key)) for key in (*_OPTIONS, "effort", "thresholds")]
    if stored.mdp != asked.mdp:
        found.append(f"another model, {stored.mdp!r}")
    return found + [f"{name} {old!r:.80}, not {new!r:.80}" for name, old, new in pairs if old != new]


def _setting_as_data(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, tuple):  # UCFH's successors
        return np.array(value).tolist()
    if isinstance(value, str | np.integer | np.float64):
        return np.array(value).item()
    # A float32 keeps its type: as a Python float its 0.1 would be read as 0.10000000149.
    return Packer().pack(value if isinstance(value, np.floating) else exact("a setting", value), "a setting")


def _all_settings(agent: Any) -> dict[str, Any]:
    """The settings, with the plain data in any other attribute of the agent or of the user's classes."""
    settings, kind = settings_of(agent), type(agent)
    classes = [each for each in kind.__mro__[:-1] if each.__module__.partition(".")[0] != "pacrl"]
    if kind not in classes:
        return settings
    members = {name: value for each in reversed(classes) for name, value in vars(each).items()}
    for name, member in (getattr(agent, "__dict__", {}) | members).items():
        is_code = hasattr(type(member), "__get__") and not isinstance(member, MemberDescriptorType)
        if is_code or name in settings or name.startswith("__"):
            continue
        value = getattr(agent, name, None)
        is_cache = name.startswith("_") and isinstance(value, list | dict | set | np.ndarray)
        if _is_plain(value) and not is_cache and not isinstance(value, kind):  # as an Enum's members are
            settings[name] = value
    return settings


def _is_plain(value: Any, depth: int = 0) -> bool:
    if isinstance(value, list | tuple | set | frozenset | Mapping):
        items = value.items() if isinstance(value, Mapping) else value
        return depth < _DEEPEST and all(_is_plain(item, depth + 1) for item in items)
    return value is None or isinstance(value, _PLAIN) or dataclasses.is_dataclass(value)


def _outline(agent: Any, read: _Reader, depth: int = 0) -> dict[str, Any]:
    settings = read(agent).items() if depth < _DEEPEST else ()
    return {
        "class": type(agent).__name__,
        "settings": {key: _describe(x, read, depth + 1) for key, x in settings},
    }


def _describe(value: Any, read: _Reader, depth: int) -> Any:
    """JSON that is the same in every process. Code is known by its name alone."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral | np.bool_):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value) if value == value else "nan"
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"array {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    if isinstance(value, MDP):
        return value.fingerprint
    if isinstance(value, functools.partial):
        return _describe([value.func, value.args, value.keywords], read, depth)
    if isinstance(name := getattr(value, "__name__", None), str):
        return name
    if isinstance(value, set | frozenset):
        return sorted(repr(_describe(item, read, depth)) for item in value)
    if isinstance(value, list | tuple | np.ndarray | Mapping) and depth < _DEEPEST:
        return [
            _describe(item, read, depth + 1)
            for item in (value.items() if isinstance(value, Mapping) else value)
        ]
    own_text = type(value).__repr__ is not object.__repr__ and " at 0x" not in repr(value)
    return repr(value) if own_text and not settings_of(value) else _outline(value, read, depth)
