"""The Coq development in ``coq/``, and what joins it to the package.

``coq/Statements`` is all that a sceptic must read. `theorems` lists the statements, `formulas` and `replays`
generate the files that tie them to sympy and to the agents, and `audit` checks everything and leaves a
`record` for the ledger. ``python -m pacrl.formal`` runs the audit.
"""

from typing import TYPE_CHECKING

from pacrl import _lazy

if TYPE_CHECKING:
    from . import theorems as theorems
else:
    __getattr__ = _lazy.attach(__name__)[1]
