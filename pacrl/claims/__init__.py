"""The ledger: every claim of both papers, with a verdict and evidence that can be run again.

Ids start with ``db`` (Dann and Brunskill 2015) or ``dw`` (Dong, Wang, Chen and Wang 2020). Our own results
on certificates belong to neither paper, and start with ``cert``. The textbook results of the book's first
part start with ``basics``.
"""

import difflib
import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from pacrl import _lazy
from pacrl._validate import whole
from pacrl.claims import _own
from pacrl.proof import Claim, Report, Reports

if TYPE_CHECKING:
    from . import db as db
else:
    __getattr__ = _lazy.attach(__name__)[1]

__all__ = ["PAPERS", "get", "ledger", "verify"]

PAPERS = ("db", "dw")
_PARTS = (*PAPERS, "cert", "basics")


def ledger(*names: str | Path | Claim) -> tuple[Claim, ...]:
    """Every claim of the ledger, or the claims that are named, as for :func:`verify`. No check is run."""
    return tuple(dict.fromkeys(claim for name in names or _PARTS for claim in _named(name)))


def get(id: str) -> Claim:
    """The claim with this id, such as ``"db.lemma-4"``."""
    if not isinstance(id, str):
        raise TypeError(f"id must be a string, got {id!r}")
    paper = id.partition(".")[0]
    for claim in _of(paper, mentioning=f'id="{id}"') if paper in _PARTS else ():
        if claim.id == id:
            return claim
    claims = {claim.id: claim for claim in (_of(paper) if paper in _PARTS else ledger())}
    if id not in claims:
        near = difflib.get_close_matches(id, claims)
        hint = f"did you mean {' or '.join(near)}?" if near else f"the papers are {' and '.join(PAPERS)}"
        raise ValueError(f"there is no claim {id!r}; {hint}")
    return claims[id]


@overload
def verify(paper: Literal["db", "dw", "cert", "basics"] | Path, /, *, workers: int = 1) -> Reports: ...  # type: ignore[overload-overlap]
@overload
def verify(claim: str | Claim, /, *, workers: int = 1) -> Report: ...  # type: ignore[overload-overlap]
@overload
def verify(*names: str | Path | Claim, workers: int = 1) -> Reports: ...
def verify(*names: str | Path | Claim, workers: int = 1) -> Report | Reports:
    """Run the checks of some claims or papers, or of the whole ledger.

    Parameters
    ----------
    *names
        Ids, papers, ``"cert"``, ``"basics"``, claims of your own, and ``.py`` files of them. With none, the
        whole ledger. What a claim depends on must be among these or in the ledger; it is checked only if it
        is named.
    workers
        The number of processes for the ledger's claims.

    Returns
    -------
    Report or Reports
        One report for one id or one claim, and otherwise a tuple of them that displays as a table.

    Examples
    --------
    >>> report = verify("db.lemma-4")
    >>> report.verdict, report.passed
    ('holds', True)
    """
    workers, claims = whole("workers", workers, minimum=1), ledger(*names)
    _own.check_dependencies(claims, get)
    if len(names) == 1 and names[0] not in _PARTS and not _is_file(names[0]):
        return claims[0].verify()
    shared = [claim for claim in claims if claim.paper in _PARTS and claim in _of(claim.paper)]
    if min(workers, len(shared)) <= 1:
        return Reports(claim.verify() for claim in claims)
    from pacrl._pool import process_pool  # slow to import

    with process_pool(min(workers, len(shared))) as pool:
        pending = {claim: pool.submit(_verify_one, claim.id) for claim in shared}
        return Reports(pending[claim].result() if claim in pending else claim.verify() for claim in claims)


def _is_file(name: object) -> bool:
    return isinstance(name, Path) or (isinstance(name, str) and name.endswith(".py"))


def _named(name: Any) -> tuple[Claim, ...]:
    if isinstance(name, Claim):
        return (name,)
    if _is_file(name):
        return _own.from_file(Path(name))
    return _of(name) if name in _PARTS else (get(name),)


def _of(paper: str, mentioning: str = "") -> tuple[Claim, ...]:
    """A paper's claims, from the modules whose source has this text. The other modules are not imported."""
    package = importlib.import_module(f"{__name__}.{paper}")
    return tuple(
        claim
        for name in package.MODULES
        if mentioning in _source_of(paper, name)
        for claim in importlib.import_module(f"{package.__name__}.{name}").CLAIMS
    )


@functools.cache
def _source_of(paper: str, module: str) -> str:
    return (Path(__file__).parent / paper / f"{module}.py").read_text(encoding="utf-8")


def _verify_one(id: str) -> Report:
    return get(id).verify()
