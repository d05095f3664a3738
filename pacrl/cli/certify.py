"""``pacrl certify``: a certificate from a log of transitions."""

import argparse
import csv
import re
from typing import Any

from pacrl.certificates.certifying import certify
from pacrl.certificates.result import load_certificate
from pacrl.certificates.setting import check_size
from pacrl.cli._certificates import add_certificate_arguments, check_outputs, report, setting_of, with_flags
from pacrl.cli._models import _headings, add_csv_arguments, reworded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log",
        metavar="LOG",
        help="a CSV file with the columns episode, step, state, action, reward, next_state and, optionally, "
        "terminated",
    )
    for name in ("states", "actions"):
        parser.add_argument(
            f"--{name}",
            required=True,
            help=f"all the possible {name}: a count N for 0 to N-1, a range such as 1..6, or labels with "
            "commas between them",
        )
    parser.add_argument("--policy", metavar="FILE", help="certify this policy, in the form of --policy-out")
    add_certificate_arguments(parser)
    add_csv_arguments(parser.add_argument_group("reading the log"), "episode=student,reward=score")
    parser.epilog = (
        "Example: 'pacrl certify log.csv --horizon 10 --delta 0.1 --states 6 --actions teach,quiz'."
    )


def main(arguments: argparse.Namespace) -> int:
    check_outputs(arguments, arguments.log, arguments.policy)
    if arguments.save and _holds_a_run(arguments.save):
        raise ValueError(f"{arguments.save} holds a run of learn, which would be lost; choose another name")
    with reworded(with_flags):
        found = certify(
            arguments.log,
            states=_labels("states", arguments.states),
            actions=_labels("actions", arguments.actions),
            policy=arguments.policy,
            columns=_headings(arguments.columns or []),
            decimal=arguments.decimal,
            encoding=arguments.encoding,
            **setting_of(arguments),
        )
    if arguments.save:
        found.save(arguments.save)
    report(found, arguments)
    return 0


def _holds_a_run(path: str) -> bool:
    try:
        return load_certificate(path).stopped != "log"
    except (OSError, ValueError):
        return False


def _labels(name: str, text: str) -> Any:
    if re.fullmatch(r"\d+", text, re.ASCII):
        return int(text)
    if ends := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", text):
        check_size(f"the number of {name}", int(ends[2]) - int(ends[1]) + 1)
        return range(int(ends[1]), int(ends[2]) + 1)
    labels = [label.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for label in row]
    if not all(labels):
        raise ValueError(f"--{name} has an empty label, in {text!r:.80}")
    return labels
