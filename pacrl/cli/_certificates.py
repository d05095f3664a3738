"""What ``learn`` and ``certify`` share: the options of a setting, and the ways to report a certificate."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from pacrl._atomic import destination
from pacrl.certificates.result import Certificate
from pacrl.cli._models import _with_flags
from pacrl.cli._runs import check_plot_path, for_json

_SETTING = (
    "horizon gamma delta reward_range rewards stationary deterministic terminates min_return max_return"
)
_FLAGS = {
    "stationary=False": "--non-stationary",
    "deterministic=True": "--deterministic",
    "terminates=False": "--never-terminates",
    "with resume=": "with --resume",
}
_KEYWORD = re.compile(r"(?<!['\w])(reward_range|m(?:in|ax)_return|states|actions|horizon)=")


def add_certificate_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("setting", "Choose these without looking at the data.")
    goal = group.add_mutually_exclusive_group(required=True)
    goal.add_argument("--horizon", metavar="H", help="certify the return of H steps")
    goal.add_argument("--gamma", help="certify the return with this discount, in [0, 1)")
    group.add_argument("--delta", required=True, help="the greatest chance of a false certificate")
    group.add_argument(
        "--reward-range",
        nargs=2,
        default=(0, 1),
        metavar=("LOW", "HIGH"),
        help="the least and the greatest possible reward (default: 0 1)",
    )
    group.add_argument(
        "--rewards",
        choices=("any", "discrete", "continuous"),
        default="any",
        help="whether rewards take a few values or seldom repeat; saying which saves a little data",
    )
    group.add_argument(
        "--non-stationary", dest="stationary", action="store_false", help="outcomes depend on the step"
    )
    group.add_argument("--deterministic", action="store_true", help="a state and an action fix the outcome")
    group.add_argument(
        "--never-terminates", dest="terminates", action="store_false", help="no episode can terminate"
    )
    group.add_argument("--min-return", metavar="X", help="the least that any stretch of an episode can earn")
    group.add_argument("--max-return", metavar="X", help="the most that any stretch of an episode can earn")
    group = parser.add_argument_group("output")
    group.add_argument("--policy-out", metavar="FILE", help="write the policy as CSV")
    group.add_argument("--plot", metavar="FILE", help="draw the interval closing, as .png, .pdf or .svg")
    group.add_argument("--save", metavar="FILE", help="keep the certificate and its counts, as JSON")
    group.add_argument(
        "--json",
        action="store_true",
        help="print the certificate as JSON; its policy is [s] when discounted and [t][s] when episodic, "
        "indexed like its lists states and actions",
    )


def setting_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _SETTING.split()}


def check_outputs(arguments: argparse.Namespace, *inputs: str | None) -> None:
    """Refuse, before the work, a file that cannot be written or that would replace another in use."""
    check_plot_path(arguments.plot)
    taken = [Path(name).expanduser().resolve() for name in inputs if name]
    agent_policy_out = getattr(arguments, "agent_policy_out", None)  # only learn has it
    for name in filter(None, (agent_policy_out, arguments.policy_out, arguments.plot, arguments.save)):
        if (target := destination(name)) in taken:
            raise ValueError(f"{name} is named twice, and would be overwritten; choose another name")
        taken.append(target)


def report(found: Certificate, arguments: argparse.Namespace) -> None:
    """Write the files first, since a closed pipe ends the command at the print."""
    if arguments.policy_out:
        found.to_csv(arguments.policy_out)
    if found.agent and arguments.agent_policy_out:
        found.agent.to_csv(arguments.agent_policy_out)
    if arguments.plot:
        from pacrl.display.certificates import save_plot

        save_plot(found, destination(arguments.plot))
    print(json.dumps(_record(found), default=for_json) if arguments.json else repr(found))


def with_flags(message: str) -> str:
    """Advice about a keyword argument, as advice about the option."""
    for keyword, flag in _FLAGS.items():
        message = message.replace(keyword, flag)
    return _with_flags(_KEYWORD.sub(lambda match: f"--{match[1].replace('_', '-')} ", message))


def _record(found: Certificate) -> dict[str, Any]:
    names = "lower upper width policy_upper delta epsilon reached stopped episodes steps horizon gamma"
    played = "name settings lower upper mean_return scale epsilon covered coverage tuned policy returns"
    agent = {"agent": {name: getattr(found.agent, name) for name in played.split()}} if found.agent else {}
    return {
        **{name: getattr(found, name) for name in f"{names} assumptions warnings states actions".split()},
        "policy": found.policy.tolist(),
        "needs": [need._asdict() for need in found.needs],
        **agent,
    }
