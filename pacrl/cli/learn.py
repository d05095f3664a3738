"""``pacrl learn``: play a simulator until a policy is certified."""

import argparse
import re
import sys
from typing import Any

from pacrl import _validate
from pacrl.certificates.learning import SimulatorError, learn
from pacrl.certificates.playing import reward_map
from pacrl.certificates.setting import declare
from pacrl.cli._certificates import add_certificate_arguments, check_outputs, report, setting_of, with_flags
from pacrl.cli._models import split_parameters
from pacrl.cli._runs import AGENT_HELP, agent_factory
from pacrl.experiment.runner import Interrupted

_AGENT_EPSILON = 0.1  # as in pacrl run
_REMEDY = re.compile(r"give it (\w+='\w+'(?:, \w+='\w+')?)$")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "env",
        metavar="ENV",
        help="a Gymnasium id such as FrozenLake-v1, or module:Id-v0 if a module of yours registers it. "
        "Parameters follow a colon, as in FrozenLake-v1:map_name=8x8. Its time limit is removed",
    )
    parser.add_argument(
        "--epsilon", help="stop at this width, in the rewards' units. Required, unless there is an agent"
    )
    parser.add_argument(
        "--agent",
        help=f"let this agent play every episode. {AGENT_HELP} By default it takes --delta, and --epsilon "
        "in its own units or else 0.1",
    )
    parser.add_argument("--agent-policy-out", metavar="FILE", help="write the agent's own policy as CSV")
    parser.add_argument("--max-episodes", default=10**6, metavar="N", help="the budget (default: 1e6)")
    parser.add_argument("--seed", default=0, help="fixes the whole run (default: 0)")
    parser.add_argument(
        "--resume", metavar="FILE", help="go on from what --save wrote, with the same setting, and update it"
    )
    add_certificate_arguments(parser)
    parser.epilog = (
        "The exit status is 0 whenever the run ends by itself, even if its budget ran out. Example: "
        "'pacrl learn FrozenLake-v1 --horizon 20 --epsilon 0.05 --delta 0.1 --max-return 1 --save lake.json'."
    )


def main(arguments: argparse.Namespace) -> int:
    if arguments.agent is None and arguments.epsilon is None:
        raise ValueError("--epsilon is required, unless there is an --agent")
    if arguments.agent is None and arguments.agent_policy_out:
        raise ValueError("--agent-policy-out needs an --agent")
    arguments.save = arguments.save or arguments.resume
    check_outputs(arguments, None if arguments.resume == arguments.save else arguments.resume)
    options = {
        name: getattr(arguments, name) for name in ("epsilon", "max_episodes", "seed", "resume", "save")
    }
    try:
        with _environment(arguments.env) as env:
            found = learn(env, agent=_agent(arguments), **setting_of(arguments), **options)
    except (SimulatorError, Interrupted) as stop:
        report(stop.result, arguments)  # type: ignore[arg-type]
        if isinstance(stop, Interrupted):
            raise
        raise ValueError(with_flags(stop.problem)) from stop
    except ValueError as error:
        raise ValueError(_REMEDY.sub(_as_agent_settings, with_flags(str(error)))) from error
    report(found, arguments)
    return 0


def _agent(arguments: argparse.Namespace) -> Any:
    if arguments.agent is None:
        return None
    setting, epsilon = declare(1, 1, **setting_of(arguments)), _AGENT_EPSILON
    if arguments.epsilon is not None:
        _, scale = reward_map(setting.reward_range, setting.terminates)
        epsilon = min(float(_validate.within("epsilon", arguments.epsilon, "(0, inf)")) / scale, 1.0)
    return agent_factory(arguments.agent, argparse.Namespace(epsilon=epsilon, delta=setting.delta))()


def _as_agent_settings(remedy: re.Match[str]) -> str:
    return "after its name and a colon, write " + re.sub("[' ]", "", remedy[1])


def _environment(text: str) -> Any:
    gymnasium, (name, parameters) = _validate.extra("gymnasium"), split_parameters(text)
    if ":" in name and "" not in sys.path:
        sys.path.append("")  # the user's module is in the current folder
    try:
        return gymnasium.make(name, **{"max_episode_steps": -1} | parameters)
    except (gymnasium.error.Error, LookupError, AssertionError) as error:
        raise ValueError(f"Gymnasium cannot make {text}: {error}") from error
