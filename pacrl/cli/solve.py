"""``pacrl solve``: a model's optimal values and policy."""

import argparse
import json
from typing import Any

import numpy as np

from pacrl._rendering import aligned
from pacrl.cli._models import add_model_arguments, read_model
from pacrl.mdp.assembly import setting
from pacrl.mdp.models import MDP
from pacrl.mdp.planning import Solution, solve
from pacrl.mdp.rescaling import Rescaling

_SHOWN_STATES = 50
_SHOWN_CHANGES = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "--all", action="store_true", help="shorten neither the list of states nor the policy"
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print start_value, values and policy as JSON: [s] when discounted and [t][s] when episodic, "
        "indexed like its lists states and actions",
    )
    parser.epilog = (
        "Examples: 'pacrl solve model.csv --gamma 0.95', 'pacrl solve river-swim:n_states=8 --horizon 20', "
        "'pacrl solve FrozenLake-v1 --gamma 0.95 --json'."
    )


def main(arguments: argparse.Namespace) -> int:
    mdp, rescaling = read_model(arguments)
    solution = solve(mdp)
    if arguments.json:
        print(json.dumps(_record(mdp, solution, rescaling)))
    else:
        print(_report(mdp, solution, rescaling, arguments.all))
    return 0


def _record(mdp: MDP, solution: Solution, rescaling: Rescaling | None) -> dict[str, Any]:
    record = {
        "start_value": solution.start_value,
        **setting(mdp),
        "states": mdp.state_labels,
        "actions": mdp.action_labels,
        "start": mdp.start.tolist(),
        "values": solution.values.tolist(),
        "policy": solution.policy.tolist(),
    }
    if rescaling:
        record["rescaling"] = {
            "offset": rescaling.offset,
            "scale": rescaling.scale,
            "original_start_value": rescaling.original_values(solution.start_value),
        }
    return record


def _report(mdp: MDP, solution: Solution, rescaling: Rescaling | None, everything: bool) -> str:
    states, actions = [*map(_printable, mdp.state_labels)], [*map(_printable, mdp.action_labels)]
    starts = np.flatnonzero(mdp.start)
    origin = (
        f"state {states[starts[0]]}" if len(starts) == 1 else f"a distribution over {len(starts):,} states"
    )
    horizon, gamma = setting(mdp).values()
    lines = [
        f"States: {mdp.n_states:,}   Actions: {mdp.n_actions:,}   "
        + (f"Horizon: {horizon:,}" if horizon else f"Gamma: {gamma}")
        + ("" if mdp.stationary else "   Transitions change with the step"),
        f"Optimal value from the start ({origin}): {solution.start_value:.10g}",
    ]
    if rescaling:
        lines.append(
            f"Each reward r became (r - offset) / scale, with offset {rescaling.offset:g} "
            f"and scale {rescaling.scale:g}.\n"
            f"In the original units the value is {rescaling.original_values(solution.start_value):.10g}"
        )
    values, policy = np.atleast_2d(solution.values)[0], np.atleast_2d(solution.policy)
    shown = mdp.n_states if everything else min(mdp.n_states, _SHOWN_STATES)
    rows = [("state", "value at t=0" if horizon else "value", "action")]
    rows += [(states[s], f"{values[s]:.6g}", _plan(policy[:, s], actions, everything)) for s in range(shown)]
    lines += ["", aligned(rows, right=[False, True, False])]
    if shown < mdp.n_states:
        lines.append(f"... and {mdp.n_states - shown:,} more; --all lists them")
    return "\n".join(lines)


def _plan(choices: np.ndarray, actions: list[str], everything: bool) -> str:
    """One state's actions over time, such as "right, then left from t=7"."""
    changes = np.flatnonzero(np.diff(choices)) + 1
    shown = changes if everything else changes[:_SHOWN_CHANGES]
    parts = [actions[choices[0]], *(f"then {actions[choices[t]]} from t={t}" for t in shown)]
    return ", ".join(parts + ["..."] * (len(shown) < len(changes)))


def _printable(label: str) -> str:
    return label if label.isprintable() and label == label.strip() != "" else repr(label)
