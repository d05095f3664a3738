"""How ``solve``, ``run`` and ``sweep`` name a model: a gallery name, a Gymnasium id or a file."""

import argparse
import ast
import inspect
import json
import os
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pacrl import _validate
from pacrl.mdp import gallery
from pacrl.mdp.assembly import rebuild, suggestion
from pacrl.mdp.files import load
from pacrl.mdp.gym import from_gymnasium
from pacrl.mdp.models import MDP, NoSettingError
from pacrl.mdp.rescaling import Rescaling, rescale_rewards

_GALLERY = {name.replace("_", "-"): getattr(gallery, name) for name in gallery.__all__}
_CSV_OPTIONS = ("terminal", "missing_actions", "decimal", "encoding", "columns", "order")
_KEYWORD = re.compile(rf"(?<!')\b({'|'.join(_CSV_OPTIONS)}|start|gamma(?== )|horizon(?== ))= ?")
_MAPPING = re.compile(r"""columns=(\{(?:'\w+': (?:'[^'\\]*'|"[^"\\]*")(?:, )?)+\})$""")


def add_model_arguments(parser: argparse.ArgumentParser, *, positional: bool = True) -> None:
    """Add MODEL and its options. A command that takes several models adds their names itself."""
    if positional:
        parser.add_argument("model", metavar="MODEL", help="a gallery name, a Gymnasium id or a file")
    group = parser.add_argument_group(
        "model",
        "A model is a .csv or .npz file, a Gymnasium id such as FrozenLake-v1, or one of the gallery: "
        f"{', '.join(_GALLERY)}. Parameters follow a colon, as in grid:rows=4,slip=0.2 or "
        "FrozenLake-v1:is_slippery=false.",
    )
    setting = group.add_mutually_exclusive_group()
    setting.add_argument("--horizon", metavar="H", help="play episodes of H steps")
    setting.add_argument("--gamma", help="play for ever with this discount, in [0, 1)")
    group.add_argument("--start", metavar="STATE", help="the first state's label (default: the model's own)")
    group.add_argument("--rescale", action="store_true", help="map the rewards into [0, 1], as agents need")
    group = parser.add_argument_group(
        "CSV files",
        "The columns are state, action, next_state, probability and reward. With a column step as well, "
        "the model changes with the step, and the file gives the horizon.",
    )
    group.add_argument(
        "--terminal",
        action="append",
        metavar="STATE",
        help="a state with no rows, where play ends (repeatable)",
    )
    group.add_argument(
        "--missing-actions",
        choices=("refuse", "unavailable", "penalise"),
        help="an action with no row in a state is not available there, or with penalise is a worse copy of "
        "one that is (default: refuse)",
    )
    add_csv_arguments(group, "state=origin,next_state=goal")
    group.add_argument(
        "--order",
        choices=("appearance", "numeric"),
        help="the order of states and actions (default: as they first appear)",
    )


def add_csv_arguments(group: argparse._ArgumentGroup, example: str) -> None:
    """Add the options that models and logs share. ``example`` is a value of --columns."""
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ',' (default: detected)")
    group.add_argument("--encoding", help="such as cp1251 or shift_jis (default: Unicode, else Windows-1252)")
    group.add_argument(
        "--columns", action="append", metavar="NAME=HEADING", help=f"the file's own headings, as in {example}"
    )


@contextmanager
def reworded(reword: Callable[[str], str]) -> Iterator[None]:
    """Reword a ValueError in the block. If there is none, print its warnings, reworded, as notes."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except ValueError as error:
            raise ValueError(reword(str(error))) from error
    for note in notes:
        print(f"pacrl: note: {reword(str(note.message))}", file=sys.stderr)


def read_model(
    arguments: argparse.Namespace, name: str | None = None, **parameters: Any
) -> tuple[MDP, Rescaling | None]:
    """The model to work on and, under ``--rescale``, the map back to its original units.

    ``name`` stands in for ``arguments.model``, and ``parameters`` override those in the name. Notes on
    how a file was read go to standard error.
    """
    with reworded(_with_flags):
        try:
            mdp = _read(arguments.model if name is None else name, parameters, arguments)
        except NoSettingError:
            raise ValueError(
                "give --gamma for a discounted model, or --horizon for an episodic one"
            ) from None
    if not arguments.rescale:
        return mdp, None
    rescaling = rescale_rewards(mdp)
    return rescaling.mdp, rescaling


def _read(text: str, overrides: dict[str, Any], arguments: argparse.Namespace) -> MDP:
    setting = {"horizon": arguments.horizon, "gamma": arguments.gamma}
    csv_options = {key: value for key in _CSV_OPTIONS if (value := getattr(arguments, key)) is not None}
    name, parameters = (text, {}) if os.path.exists(text) else split_parameters(text)
    parameters |= overrides
    builder = _GALLERY.get(name.lower().replace("_", "-"))
    is_id = bool(re.search(r"-v\d+$", name)) and not os.path.isfile(name)
    if not (builder or is_id or os.path.exists(os.path.expanduser(name))):
        raise ValueError(
            f"{name!r} is not a file, a Gymnasium id such as FrozenLake-v1, or one of "
            f"{', '.join(_GALLERY)}{suggestion(name, list(_GALLERY))}"
        )
    if not (builder or is_id):
        if parameters:
            raise ValueError(f"a file takes no parameters, got {', '.join(parameters)}")
        if arguments.columns:
            csv_options["columns"] = _headings(arguments.columns)
        return load(name, **setting, start=arguments.start, **csv_options)
    if csv_options:
        raise ValueError(f"--{next(iter(csv_options)).replace('_', '-')} applies only to CSV files")
    if builder is None:
        return _from_id(name, parameters, start=arguments.start, **setting)
    known = [key for key in inspect.signature(builder).parameters if key not in setting]
    check_names(name, "parameter", parameters, known)
    return rebuild(builder(**parameters, **setting), start=arguments.start)


def _headings(texts: list[str]) -> dict[str, str]:
    items = [item.partition("=") for text in texts for item in re.split(r",\s*(?=[\w-]+=)", text)]
    headings = {name.replace("-", "_"): heading for name, _, heading in items if heading}
    if len(headings) < len(items):
        raise ValueError(f"--columns takes each name once, as in next_state=goal; got {' '.join(texts)!r}")
    return headings


def _from_id(name: str, parameters: dict[str, Any], **options: Any) -> MDP:
    gymnasium = _validate.extra("gymnasium")
    try:
        env = gymnasium.make(name, **parameters)
    except (gymnasium.error.Error, LookupError, AssertionError) as error:
        raise ValueError(f"Gymnasium cannot make {name} with parameters {parameters}: {error}") from error
    with env:
        return from_gymnasium(env, **options)


def check_names(owner: str, kind: str, given: dict[str, Any], known: list[str]) -> None:
    """Refuse a parameter or setting that a model or an agent does not have."""
    if unknown := [key for key in given if key not in known]:
        raise ValueError(f"{owner} has no {kind} {unknown[0]!r}; it takes {', '.join(known) or 'none'}")


def split_parameters(text: str) -> tuple[str, dict[str, Any]]:
    """``grid:rows=4,slip=0.2`` as a name and its parameters."""
    name, *rest = re.split(r":(?=[\w-]+=)", text, maxsplit=1)
    items = [item.partition("=") for part in rest for item in re.split(r",\s*(?=[\w-]+=)", part)]
    return name, {key.replace("-", "_"): _value(value) for key, _, value in items}


def _value(text: str) -> Any:
    # To an environment any text is true, so "False" and "no" must not stay text.
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "none": None}
    if text.lower() in words:
        return words[text.lower()]
    try:
        return json.loads(text)
    except ValueError:
        return text


def _with_flags(message: str) -> str:
    """Advice about a keyword argument, as advice about the option of the same name."""
    advice = ""
    if mapping := _MAPPING.search(message):
        pairs = ",".join(map("=".join, ast.literal_eval(mapping[1]).items()))
        message, advice = message[: mapping.start()], f"--columns {shlex.quote(pairs)}"
    return _KEYWORD.sub(lambda match: f"--{match[1].replace('_', '-')} ", message) + advice
