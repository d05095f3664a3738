"""The learning algorithms, one to a module, and the protocol that they follow.

>>> NAMES["ucb-q"]
'UCBQ'
"""

from typing import TYPE_CHECKING

from pacrl import _lazy

if TYPE_CHECKING:
    from . import ucbvi as ucbvi, ucfh as ucfh, ucrl2 as ucrl2
else:
    __getattr__ = _lazy.attach(__name__)[1]

__all__ = ["NAMES"]

#: Each agent's name on the command line, which is its module's, and the name of its class in ``pacrl``.
#: An agent is registered by exporting it in ``pacrl/__init__.pyi``.
NAMES: dict[str, str] = {
    home.removeprefix("agents.").replace("_", "-"): name
    for name, home in _lazy.homes("pacrl").items()
    if home and home.startswith("agents.") and home != "agents.protocol"
}
