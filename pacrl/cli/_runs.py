"""What ``run`` and ``sweep`` share: how they name an agent, the options of a run, and their output."""

import argparse
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import pacrl
from pacrl import _atomic, _validate
from pacrl.agents import NAMES
from pacrl.cli._models import check_names, split_parameters
from pacrl.experiment.request import ENGINES, MEASURES, REGRET_ONLY
from pacrl.experiment.result import History
from pacrl.experiment.rewards import REWARDS, check_paid
from pacrl.sweeps.reward_words import check_told

AGENT_HELP = (
    f"An agent is one of {', '.join(NAMES)}, or your own as module:Class. Its settings follow a colon, as "
    "in ucfh:successors=all,confidence=printed or mine:Hopeful:bonus=1."
)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the length of a run, its accuracy, and how it is played and measured."""
    group = parser.add_argument_group("run")
    length = group.add_mutually_exclusive_group(required=True)
    length.add_argument("--episodes", metavar="N", help="length of an episodic run, such as 1e14")
    length.add_argument("--steps", metavar="N", help="length of a discounted run, such as 1e7")
    group.add_argument(
        "--epsilon", default="0.1", help="the accuracy: a larger loss is a mistake (default: 0.1)"
    )
    group.add_argument("--delta", default="0.1", help="the probability of failure (default: 0.1)")
    measure_help = "what counts as a mistake (default: greedy-policy)"
    engine_help = "play every step, or for UCFH sample whole phases (default: the faster)"
    group.add_argument("--measure", choices=MEASURES, default="greedy-policy", help=measure_help)
    group.add_argument("--engine", choices=ENGINES, default="auto", help=engine_help)
    _keep_abbreviations(parser, "--rewards", "--thresholds")
    group.add_argument(
        "--rewards",
        default="mean",
        metavar=f"{{{','.join(REWARDS)}}}",
        help="what the run pays: each pair's mean, the transition's own reward, or a coin with that mean "
        "(default: mean). Whether an agent is told the means is its own setting, as in ucfh:rewards=unknown",
    )
    group.add_argument(
        "--thresholds",
        action="append",
        metavar="A,B",
        help="further losses at which to count mistakes, such as 0.01,0.1,1",
    )


def _keep_abbreviations(parser: argparse.ArgumentParser, *new_flags: str) -> None:
    """Let each abbreviation that new flags would make ambiguous keep its meaning, unseen in the help."""
    actions = parser._option_string_actions
    for word in {flag[:end] for flag in new_flags for end in range(3, len(flag))}:
        if len(meanings := {actions[flag] for flag in actions if flag.startswith(word)}) == 1:
            actions[word] = meanings.pop()


def run_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that go as they are to `pacrl.run` or `pacrl.sweep`."""
    check_paid(arguments.rewards, "write it after the agent's name, as in ucfh:rewards={}")
    options = {name: getattr(arguments, name) for name in ("episodes", "steps", "measure", "engine")}
    losses = [loss.strip() for text in arguments.thresholds or () for loss in text.split(",")]
    return options | {
        "rewards": _validate.choice("--rewards", arguments.rewards, REWARDS),
        "thresholds": [float(_validate.within("each of --thresholds", loss, "(0, inf)")) for loss in losses],
    }


def check_rewards_setting(agent_text: str, values: list[Any]) -> None:
    """Refuse the run's kind of rewards as an agent's setting. A user's own agent may mean something by it."""
    if ":" not in split_parameters(agent_text)[0]:
        check_told(values, "use --rewards {}")


def agent_factory(text: str, arguments: argparse.Namespace) -> partial[Any]:
    """What makes the agent ``name:setting=value,...``, with --epsilon and --delta if it takes them."""
    name, settings = split_parameters(text)
    agent_class = _find_agent(name)
    check_rewards_setting(name, [settings.get("rewards")])
    taken = inspect.signature(agent_class).parameters.values()
    known = [each.name for each in taken if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    if not any(each.kind is each.VAR_KEYWORD for each in taken):
        check_names(name, "setting", settings, known)
    shared = {key: float(_validate.exact(key, getattr(arguments, key))) for key in ("epsilon", "delta")}
    return partial(agent_class, **{key: value for key, value in shared.items() if key in known} | settings)


def _find_agent(name: str) -> Callable[..., Any]:
    """One of ours by its name, or the user's as ``module:Class``."""
    module_name, colon, attribute = name.partition(":")
    if not colon:
        return getattr(pacrl, NAMES[_validate.choice("agent", name.lower().replace("_", "-"), NAMES)])
    advice = "write name:setting=value, or module:Class for your own, as in mine:Hopeful for mine.py"
    if not all(part.isidentifier() for part in [*module_name.split("."), attribute]):
        raise ValueError(f"the agent {name!r} cannot be read; {advice}")
    if os.getcwd() not in sys.path:  # last, so that no file here hides a library
        sys.path.append(os.getcwd())
    try:
        module = importlib.import_module(module_name)
    except ImportError as error:
        raise ImportError(f"the agent {name!r} cannot be imported ({error}); {advice}") from error
    if not callable(found := getattr(module, attribute, None)):
        raise ValueError(f"{module!r} has no class or function {attribute!r}")
    return found


def for_json(value: Any) -> Any:
    """What `json.dumps` writes in place of a history, an array or anything else that it does not know."""
    if isinstance(value, History):
        return vars(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and (lacking := value == -np.inf).any():
        return np.ma.array(value, mask=lacking).tolist()  # None, since JSON has no -inf
    return value.tolist() if hasattr(value, "tolist") else str(value)


def check_plot_path(path: str | None) -> None:
    """Refuse a path that cannot take a plot now, and not after a long run."""
    if path is not None:
        if Path(path).suffix.lower() not in (".png", ".pdf", ".svg"):
            raise ValueError(f"--plot must end in .png, .pdf or .svg, got {path!r}")
        _atomic.destination(path)


def save_plot(arguments: argparse.Namespace, draw: Callable[..., object]) -> None:
    """Call ``draw(figure, quantity=...)`` in the book's style, and save the figure. It needs no screen."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context():
        pacrl.display.use_style()
        draw(figure := Figure(), quantity=quantity_of(arguments))
        figure.savefig(Path(arguments.plot).expanduser())


def quantity_of(arguments: argparse.Namespace) -> str:
    """What the output is about."""
    return "regret" if arguments.measure in REGRET_ONLY else "mistakes"
