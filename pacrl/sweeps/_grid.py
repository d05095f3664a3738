"""From the arguments of a sweep to its list of runs, with every check made before the first one."""

import copy
import dataclasses
import inspect
import itertools
import math
import uuid
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from pacrl._validate import whole
from pacrl.agents.protocol import settings_of, told_of
from pacrl.experiment.request import Span, read_request
from pacrl.experiment.rewards import check_paid
from pacrl.experiment.setup import Setup
from pacrl.mdp.models import MDP, EpisodicMDP
from pacrl.sweeps._identity import Unidentifiable, environment, identify
from pacrl.sweeps._jobs import Job, Setting
from pacrl.sweeps._metrics import Metrics, read_metrics
from pacrl.sweeps._model_store import ModelStore
from pacrl.sweeps._rows import TERMS
from pacrl.sweeps.reward_words import check_told, misleading_words
from pacrl.sweeps.sweep_table import OF_THRESHOLDS, RESERVED
from pacrl.theory.rates import INPUTS, gather

_MOST_RUNS = 10**6
_UNITS = ("episodes", "steps")
_MAY_VARY = (*_UNITS, "epsilon", "rewards")  # the options that may be functions of parameters
_AS_OPTION = "pass rewards={!r} to sweep itself, or a function of parameters"
_AS_SETTING = "give rewards={!r} to the agent, or as a parameter"


def plan(
    agents: Any,
    models: Any,
    parameters: Any,
    seeds: Any,
    metrics: Any,
    options: dict[str, Any],
    must_identify: bool,
    store: ModelStore,
) -> list[tuple[dict[str, Any], Job]]:
    """For each row of the table, its description and the run that fills it.

    ``options`` are those of :func:`pacrl.run`, but some may be functions of parameters.
    """
    agents, models = _named("agents", agents), _named("models", models)
    grid, seeds = _read_grid(parameters), _read_seeds(seeds)
    metrics = read_metrics(metrics, {*RESERVED, *TERMS, *OF_THRESHOLDS, *INPUTS, *_UNITS, *grid})
    if (size := len(agents) * len(models) * len(seeds) * math.prod(map(len, grid.values()))) > _MOST_RUNS:
        raise ValueError(f"a sweep may have at most {_MOST_RUNS:,} runs, got {size:,}")
    if isinstance(options["thresholds"], Iterator):  # every setting reads them
        options = options | {"thresholds": list(options["thresholds"])}
    if options["epsilon"] is None and "epsilon" in grid and options["measure"] != "average-reward":
        options = options | {"epsilon": lambda epsilon: epsilon}
    sources = [*agents.values(), *models.values(), *(options[name] for name in _MAY_VARY)]
    for name in grid:
        if not any(_takes(source, name) for source in sources):
            check_told(grid[name] if name == "rewards" else (), _AS_OPTION)
            raise ValueError(
                f"nothing uses the parameter {name!r}: it must be a field of an agent, or an argument of "
                "a function given for an agent, a model, episodes, steps, epsilon or rewards"
            )

    points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    built = {
        name: [store.put(_build(model, point), _is_factory(model)) for point in points]
        for name, model in models.items()
    }
    rows = []
    cautions: list[str | None] = []
    lack_epsilon: dict[str, None] = {}
    for agent_name, source in agents.items():
        made = [_build_agent(source, point) for point in points]
        for model_name, model_keys in built.items():
            for point, agent, model_key in zip(points, made, model_keys, strict=True):
                try:
                    setting, known = _setting(agent, store, model_key, point, options, metrics, must_identify)
                except (TypeError, ValueError) as error:
                    where = "".join(f", {name}={value}" for name, value in point.items())
                    kind = TypeError if isinstance(error, TypeError) else ValueError
                    raise kind(f"{agent_name} on {model_name}{where}: {error}") from error
                cautions.append(misleading_words(agent, point, known["paid"]))
                if getattr(agent, "epsilon", None) is None and _build(options["epsilon"], point) is None:
                    lack_epsilon[agent_name] = None
                shared = {"agent": agent_name, "model": model_name, "parameters": point} | known
                shared["metrics"] = list(metrics)
                rows += [(shared | {"seed": seed}, Job(setting, seed)) for seed in seeds]
    for unit in _UNITS:
        if options[unit] is not None and all(row["unit"] != unit for row, _ in rows):
            raise TypeError(f"none of the models is measured in {unit}, got {unit}={options[unit]}")
    if lack_epsilon and len({row["inputs"].get("epsilon") for row, _ in rows}) > 1:
        cautions.append(
            f"the mistakes of {', '.join(lack_epsilon)} are counted at the least threshold, for want of an "
            "epsilon, and those of other agents at their own; pass epsilon= to count them all alike"
        )
    for caution in dict.fromkeys(filter(None, cautions)):
        warnings.warn(caution, RuntimeWarning, stacklevel=3)
    return rows


def _is_factory(source: Any) -> bool:
    """Whether this is a class or function that makes the thing, and not the thing itself."""
    return isinstance(source, type) or (callable(source) and not hasattr(source, "start"))


def _takes(source: Any, name: str) -> bool:
    """Whether a parameter is an argument of a factory, or a field of an agent."""
    if _is_factory(source):
        arguments = inspect.signature(source).parameters
        return name in arguments or any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    has_fields = dataclasses.is_dataclass(source) or hasattr(source, "_replace")
    return has_fields and name in settings_of(source)


def _build(source: Any, point: dict[str, Any]) -> Any:
    taken = {name: value for name, value in point.items() if _takes(source, name)}
    if _is_factory(source):
        return source(**taken)
    if not taken:
        return source
    return source._replace(**taken) if hasattr(source, "_replace") else dataclasses.replace(source, **taken)


def _build_agent(source: Any, point: dict[str, Any]) -> Any:
    try:
        return _build(source, point)
    except ValueError as error:  # only now, since an agent of the user's may give these words a meaning
        if "rewards" in str(error):
            check_told([point.get("rewards")], _AS_OPTION)
        raise


def _setting(
    agent: Any,
    store: ModelStore,
    model_key: Hashable,
    point: dict[str, Any],
    given: dict[str, Any],
    metrics: Metrics,
    must_identify: bool,
) -> tuple[Setting, dict[str, Any]]:
    """One agent on one model, and its description; refused for whatever :func:`pacrl.run` would refuse."""
    mdp = store.model(model_key)
    unit, other = _UNITS if isinstance(mdp, EpisodicMDP) else _UNITS[::-1]
    length = _build(given[unit], point)
    if callable(given[unit]) and isinstance(length, float) and math.isfinite(length):
        length = round(length)  # a formula such as 100 / epsilon**2 is seldom whole
    # A length in the other unit is for other models, unless it is the only one: that is an error to report.
    lengths = {unit: length, other: _build(given[other], point) if given[unit] is None else None}
    varied = {name: _build(given[name], point) for name in ("epsilon", "rewards")}
    check_paid(varied["rewards"], _AS_SETTING)
    setup, span = read_request(agent, mdp, **given | lengths | varied)
    if setup.thresholds and (taken := [name for name in OF_THRESHOLDS if name in point]):
        raise ValueError(f"with thresholds=, {taken[0]!r} is a column of the table; rename that parameter")
    options = given | lengths | {unit: span.until, "epsilon": setup.epsilon, "metrics": metrics}
    options |= {"rewards": setup.rewards, "thresholds": setup.thresholds}

    try:
        identity = identify((agent, options))
        key = identify((identity.digest, mdp.fingerprint, environment())).digest
    except Unidentifiable as error:
        if must_identify:
            raise ValueError(
                f"results cannot be kept, as there is no telling whether this run has changed: {error}"
            ) from None
        identity, key = None, uuid.uuid4().hex
    try:
        dataclasses.replace(setup, agent=copy.deepcopy(agent)).new_learner(np.random.default_rng(0))
    except (TypeError, ValueError):  # such as a model of the wrong kind
        raise
    except Exception:  # anything else is a failure of its runs, which will report it
        pass
    return Setting(agent, store, model_key, options, key, identity), _describe(setup, span)


def _describe(setup: Setup, span: Span) -> dict[str, Any]:
    """What is known of a row before it runs. ``inputs`` are those that a bound may need."""
    delta = getattr(setup.agent, "delta", None)
    inputs = gather(setup.mdp, {}) | {"epsilon": setup.epsilon, "delta": delta, span.unit: span.until}
    return {
        "measure": setup.measure,
        "unit": span.unit,
        "told": told_of(setup.agent),
        "paid": setup.rewards,
        "thresholds": setup.thresholds,
        "inputs": {name: _plain(name, value) for name, value in inputs.items() if isinstance(value, Real)},
    }


def _named(argument: str, given: Any) -> dict[str, Any]:
    """Agents or models by name. Those in a list are named by their kind, then by how they differ."""
    if isinstance(given, Mapping):
        if bad := [name for name in given if not isinstance(name, str)]:
            raise TypeError(f"the names of {argument} must be text, got {bad[0]!r}")
        named = dict(given)
    else:
        is_list = isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "start")
        items = list(given) if is_list else [given]
        kinds = [_kind(item, argument[:-1]) for item in items]
        names = [
            kind + _difference(item, [other for other, k in zip(items, kinds, strict=True) if k == kind])
            for item, kind in zip(items, kinds, strict=True)
        ]
        named = {
            name if names.count(name) == 1 else f"{name} #{names[:place].count(name) + 1}": item
            for place, (name, item) in enumerate(zip(names, items, strict=True))
        }
    if not named:
        raise ValueError(f"{argument} must not be empty, got {given!r}")
    return named


def _kind(item: Any, default: str) -> str:
    if isinstance(item, partial):
        return _kind(item.func, default)
    if isinstance(item, MDP):
        last = f"H={item.horizon}" if isinstance(item, EpisodicMDP) else f"gamma={item.gamma:g}"
        return f"S={item.n_states} A={item.n_actions} {last}"
    name = getattr(item, "__name__", type(item).__name__)
    return default if name == "<lambda>" else name


def _difference(item: Any, namesakes: list[Any]) -> str:
    def settings(source: Any) -> dict[str, Any]:
        if isinstance(source, partial):
            return source.keywords
        return {} if _is_factory(source) or isinstance(source, MDP) else settings_of(source)

    differences = [
        f"{name}={value}"
        for name, value in settings(item).items()
        if isinstance(value, Real | str | None)
        and any(repr(settings(other).get(name)) != repr(value) for other in namesakes)
    ]
    return f"({', '.join(differences)})" if differences else ""


def _read_grid(parameters: Any) -> dict[str, list[Any]]:
    if not isinstance(parameters, Mapping | None):
        raise TypeError(f"parameters must be a dict from names to lists of values, got {parameters!r}")
    grid = {}
    for name, given in (parameters or {}).items():
        if not isinstance(name, str) or name in RESERVED:
            raise ValueError(f"a parameter's name must be text, and not a column of the table, got {name!r}")
        several = np.iterable(given) and not isinstance(given, str)
        grid[name] = _distinct(
            f"parameter {name!r}", [_plain(name, v) for v in (given if several else [given])]
        )
    return grid


def _plain(name: str, value: Any) -> Any:
    """A value that a table can show and a results folder can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Fraction):
        value = int(value) if value.denominator == 1 else float(value)
    if not isinstance(value, int | float | str | None) or value != value:
        raise TypeError(
            f"the values of parameter {name!r} must be numbers, text, truth values or None, got {value!r}; "
            "sweep over names, and look each one up in a function"
        )
    return value


def _read_seeds(seeds: Any) -> list[int]:
    if np.iterable(seeds) and not isinstance(seeds, str):
        listed = itertools.islice(seeds, _MOST_RUNS + 1)
        return _distinct("seeds", [whole("each of seeds", seed) for seed in listed])
    return list(range(whole("seeds", seeds, minimum=1, maximum=_MOST_RUNS)))


def _distinct(name: str, values: list[Any]) -> list[Any]:
    if not values or len(set(values)) < len(values):
        raise ValueError(f"{name} must have at least one value and no repeats, got {values!r:.200}")
    return values
