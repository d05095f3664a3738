"""Models in files: CSV for people and spreadsheets, ``.npz`` for an exact copy."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from pacrl import _atomic, _validate
from pacrl.mdp.assembly import rebuild
from pacrl.mdp.files import _csv_header, _csv_reading, _csv_text, _csv_writing, _npz, _other_formats
from pacrl.mdp.models import MDP, build, check_model, episodic_or_discounted

_WRITERS = {".csv": _csv_writing.write, ".npz": _npz.write}


@episodic_or_discounted
def load(
    path: str | os.PathLike[str],
    *,
    gamma: float | None = None,
    horizon: int | None = None,
    start: ArrayLike | int | str | None = None,
    terminal: str | int | Iterable[str | int] = (),
    missing_actions: Literal["refuse", "unavailable", "penalise"] = "refuse",
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    order: Literal["appearance", "numeric"] | None = None,
) -> MDP:
    """Read a model from an ``.npz`` file written by :func:`save`, or from a CSV file.

    A CSV file has the columns ``state, action, next_state, probability, reward``. States and actions
    are labels, numbered in the order in which they first appear in their own column. Whatever had to
    be interpreted, such as probabilities that sum to 0.999, is reported in a ``UserWarning``.

    A further column, ``step``, gives a model that changes with the step. It counts from 0 or from 1. A
    state needs rows at each step at which it can be reached.

    Parameters
    ----------
    path : str or path
        A name that does not end in ``.npz`` is read as CSV.
    gamma, horizon
        A CSV file needs exactly one, unless its steps give the horizon. For ``.npz``, either
        replaces what was stored.
    start : str, int or array_like, optional
        A state's label, or a distribution. An int is a label if any state is named by a number, and
        an index otherwise. By default the start that the file gives, or else its first state.
    terminal : str or sequence of str
        CSV only: states that have no rows because the process ends there.
    missing_actions : {"refuse", "unavailable", "penalise"}
        CSV only: what it means that a state has no row for an action. With "unavailable" the state lacks
        it, as a reward of ``-inf`` always says. With "penalise" it is a copy of the state's first
        available action with a lower reward. Optimal values and policies are the same either way.
    decimal : {".", ","}, optional
        CSV only: the decimal mark, needed when no cell settles what "1.234" means.
    encoding : str, optional
        CSV only. By default UTF-8, UTF-16, UTF-32 or Windows-1252.
    columns : mapping, optional
        CSV only: the file's heading for any of our columns, as in ``{"next_state": "goal"}``.
    order : {"appearance", "numeric"}, optional
        CSV only. "numeric" sorts the states and actions that are numbers, and puts the rest after them;
        the start stays the same state. The default is "appearance", with a warning if that leaves
        labels 0 to n-1, or 1 to n, out of order.

    Raises
    ------
    ValueError
        If the file is wrong or ambiguous. The message names the line and the cause.

    Examples
    --------
    >>> import pacrl, tempfile
    >>> river = pacrl.gallery.river_swim(gamma=0.9)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pacrl.save(river, f"{folder}/river.csv")
    ...     pacrl.load(f"{folder}/river.csv", gamma=0.9) == river
    True
    """
    path = Path(path).expanduser()
    _validate.choice("missing_actions", missing_actions, ("refuse", "unavailable", "penalise"))
    if decimal is not None:
        _validate.choice("decimal", decimal, ".,")
    if order is not None:
        _validate.choice("order", order, ("appearance", "numeric"))
    headings = _csv_header.checked_columns({} if columns is None else columns)
    ends = [terminal] if isinstance(terminal, str) or not isinstance(terminal, Iterable) else list(terminal)
    notes: list[str] = []
    content = b""
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".npz":
                if ends or missing_actions != "refuse" or decimal or encoding or headings or order:
                    raise ValueError(
                        "terminal, missing_actions, decimal, encoding, columns and order "
                        "apply only to CSV files"
                    )
                return rebuild(_npz.read(file), horizon=horizon, gamma=gamma, start=start)
            size, limit = os.fstat(file.fileno()).st_size, _csv_writing.MAX_BYTES  # a pipe's size is 0
            if size > limit or len(content := file.read(size or limit + 1)) > limit:
                raise ValueError(f"the file is too large: the limit for CSV is {limit:,} bytes; use .npz")
        text = _csv_text.decode(content, encoding, _csv_text.model_header(headings), notes)
        table = _csv_text.read_table(text, headings, notes)
        settings = {"start": start, "terminal": ends or None, "gamma": gamma, "horizon": horizon}
        parts = _csv_reading.model_parts(table, settings, missing_actions, decimal, order)
    except ValueError as error:
        raise ValueError(f"{path.name}: {_other_formats.refusal(content) or error}") from error.__cause__
    mdp = build(**parts)
    for note in notes:
        warnings.warn(f"{path.name}: {note}", stacklevel=2)
    return mdp


def save(mdp: MDP, path: str | os.PathLike[str]) -> None:
    """Write a model to a file whose name ends in ``.npz`` or ``.csv``.

    An ``.npz`` file holds everything. A CSV file holds neither gamma nor the horizon. It gains the
    column ``step`` if transitions or rewards change with the step, and ``start_probability`` unless the
    start is the first state. An action that a state lacks gets one row, with the reward ``-inf``. An existing
    file is replaced only once the new one is complete, and never if it is write-protected.

    Examples
    --------
    >>> import pacrl, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pacrl.save(pacrl.gallery.grid(horizon=8), f"{folder}/grid.npz")
    ...     pacrl.load(f"{folder}/grid.npz")
    EpisodicMDP(n_states=9, n_actions=4, horizon=8)
    """
    check_model(mdp)
    path = Path(path).expanduser()
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise ValueError(f"path must end in .npz or .csv, got {str(path)!r}")
    with _atomic.replacing(path) as file:
        write(mdp, file)
