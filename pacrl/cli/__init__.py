"""The ``pacrl`` command. Each subcommand is a module with ``add_arguments`` and ``main``."""

import argparse
import importlib
import io
import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from pacrl import __version__

_COMMANDS = {
    "constants": "print an algorithm's constants for given sizes",
    "solve": "find a model's optimal values and policy",
    "run": "run an agent on a model and count its mistakes",
    "sweep": "run agents on models over parameters and seeds",
    "learn": "play a simulator until a policy is certified",
    "certify": "certify a policy from a log of transitions",
    "verify": "check the claims of both papers, or your own",
}
_BAD_INPUT = (ValueError, TypeError, OSError, ImportError, SyntaxError)  # a bug can raise these too


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand. Bad input prints one line and gives exit status 2."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="pacrl", description="The sample complexity of reinforcement learning.")
    parser.epilog = "An error is shown in one line. Set PACRL_TRACEBACK=1 to see where it was raised."
    parser.add_argument("--version", action="version", version=f"pacrl {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words[:1] == [name]:  # import only the command in use, so that --help is quick
            command = importlib.import_module(f"pacrl.cli.{name}")
            command.add_arguments(subparser)
    arguments = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a label's letters, or the ⁸ of 10⁸
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return command.main(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        place, expected = _place_in_users_code(error, words), isinstance(error, _BAD_INPUT)
        if os.environ.get("PACRL_TRACEBACK") == "1" or not (expected or place):
            raise
        text = f"{error}{place}" if expected else f"{type(error).__name__}: {error}{place}"
        print(f"pacrl {arguments.command}: error: {' '.join(text.split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"pacrl {arguments.command}: interrupted", file=sys.stderr)
        return 130


def _place_in_users_code(error: BaseException, words: list[str]) -> str:
    """The last line of the user's own code that an error passed through, or "" if there is none."""
    named = {word.partition(":")[0].partition(".")[0] for word in words if ":" in word}  # may be installed
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = Path(frame.f_code.co_filename)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        library = package in ("pacrl", *sys.stdlib_module_names) or (installed and package not in named)
        if not library and os.path.isfile(path):
            return f" ({path.name}, line {line}, in {frame.f_code.co_name})"
    return ""
