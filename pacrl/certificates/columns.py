"""Named columns from a CSV file, a data frame or arrays, with errors that say where a cell is."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from pacrl.certificates.setting import plain
from pacrl.mdp.files import records
from pacrl.mdp.files.records import Layout

_WHOLE = re.compile(r"\+?(\d{1,15}|[1-9]\d{0,2}(?:[,.' \u00a0\u202f]\d{3}){1,4})(?:[.,]0*)?", re.ASCII)


class Columns:
    """``cells`` maps a column's name to its cells, and ``ignored`` lists the other columns' headings."""

    def __init__(self, source: Any, layout: Layout, encoding: str | None = None) -> None:
        self._table, self._source, self._layout, self._encoding = None, source, layout, encoding
        self.notes: list[str] = []
        if isinstance(source, str | os.PathLike):
            self._table, self.ignored = records.read_records(source, layout, encoding)
            self.cells: dict[str, list[Any]] = self._table.columns
            self.notes = self._table.notes
            return
        named = _named(source, list(layout.spellings), len(layout.required))
        header = [str(heading) for heading, _ in named]
        places = layout.places(header)
        self.ignored = [heading for place, heading in enumerate(header) if place not in places.values()]
        self._source = {heading: column for heading, (_, column) in zip(header, named, strict=True)}
        self.cells = {name: _listed(name, named[place][1]) for name, place in places.items()}
        lengths = {name: len(cells) for name, cells in self.cells.items()}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"the columns differ in length: {lengths}")
        if not any(lengths.values()):
            raise ValueError("there are no rows")

    def where(self, row: Any) -> str:
        """A file's line, or else the row's position, counted from 0."""
        return f"row {row}" if self._table is None else f"line {self._table.lines[row]}"

    def coded(
        self, name: str, code: Callable[[Any], Any], skip: np.ndarray | None = None, blank: int | None = None
    ) -> np.ndarray:
        """``code`` of each cell. A blank cell is refused, unless ``blank`` gives its code.

        Where ``skip``, a cell that is refused gives -1.
        """
        cells, codes, refusals = self.cells[name], {}, {}
        for cell in dict.fromkeys(cells):
            try:
                if (value := self._value(cell)) is None and blank is None:
                    raise ValueError("is blank")
                codes[cell] = blank if value is None else code(value)
            except ValueError as error:
                codes[cell], refusals[cell] = -1, str(error)
        for row, cell in enumerate(cells if refusals else ()):
            if cell in refusals and not (skip is not None and skip[row]):
                raise ValueError(f"{self.where(row)}: the {name} {refusals[cell]}")
        return np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))

    def ignored_values(self) -> dict[str, set[Any]]:
        """The values in each ignored column that can be read. A file is read again, so this is slow."""
        layout, values = self._layout, {}
        extra = {f"ignored {i}": each for i, each in enumerate(self.ignored) if self.ignored.count(each) == 1}
        if extra:
            wider = Layout({**layout.spellings, **extra}, layout.required, {**layout.chosen, **extra})
            with suppress(TypeError, ValueError):
                cells = Columns(self._source, wider, self._encoding).cells
                values = {heading: set(map(self._value, set(cells[name]))) for name, heading in extra.items()}
        return values

    def advice(self, name: str, heading: str) -> str:
        """How to say that a heading is the column ``name``."""
        return f"columns={ {**self._layout.chosen, name: heading} }"

    def steps(self) -> np.ndarray:
        return self.coded("step", _whole)

    def rewards(self, decimal: str | None) -> np.ndarray:
        if self._table is not None:
            return records.read_rewards(self._table, decimal)
        cells = self.cells["reward"]
        with suppress(TypeError, ValueError, OverflowError):
            if np.isfinite(rewards := np.fromiter(map(float, cells), float, len(cells))).all():
                return rewards
        self.coded("reward", _finite)
        raise AssertionError("a reward that is not a finite number is always refused")

    def _value(self, cell: Any) -> Any:
        if self._table is not None:
            return records.read_label(cell) if records.tidy(cell) else None
        missing = type(cell).__name__ in ("NoneType", "NAType", "NaTType") or cell != cell or cell == ""
        return None if missing else plain(cell)


def _whole(value: Any) -> int:
    if isinstance(value, bool) or not (match := _WHOLE.fullmatch(str(value))):
        raise ValueError(f"{value!r:.60} is not a whole number of at least 0")
    return int(re.sub(r"\D", "", match[1]))


def _finite(value: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if np.isfinite(float(value)):
            return 0
    raise ValueError(f"{value!r:.60} is not a finite number")


def _named(source: Any, order: list[str], fewest: int) -> list[tuple[Any, Any]]:
    """(heading, column) for each column of a data frame, a mapping, or a list or array of rows."""
    if hasattr(source, "column_names"):  # an Arrow table's `columns` are the columns themselves
        return [(name, source[name].to_pylist()) for name in source.column_names]
    if hasattr(source, "columns"):
        return [(name, source[name]) for name in source.columns]
    if isinstance(source, Mapping):
        return list(source.items())
    if isinstance(source, np.ndarray) and source.dtype.names:
        return [(name, source[name]) for name in source.dtype.names]
    if not isinstance(source, Iterable) or isinstance(source, bytes) or hasattr(source, "read"):
        raise TypeError(f"expected a CSV file's name, a data frame, columns or rows; got {source!r:.80}")
    rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
    if not rows:
        raise ValueError("there are no rows")
    if all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return [(name, [row.get(name) for row in rows]) for name in names]
    for place, row in enumerate(rows):
        listed = isinstance(row, list | tuple | np.ndarray)
        if not (listed and fewest <= len(row) <= len(order) and len(row) == len(rows[0])):
            raise ValueError(
                f"row {place} is {row!r:.80}, but each row must hold {', '.join(order[:fewest])}"
            )
    return list(zip(getattr(rows[0], "_fields", order), zip(*rows, strict=True), strict=False))


def _listed(name: str, column: Any) -> list[Any]:
    if not isinstance(column, Iterable) or isinstance(column, str | Mapping):
        raise TypeError(f"the column {name} must be a list or an array, got {column!r:.80}")
    if name == "reward" and str(getattr(column, "dtype", "")).lower() == "float32":
        column = np.asarray(column).astype(str).astype(float)  # 0.1 is to stay 0.1, and within its range
    cells = column.tolist() if hasattr(column, "tolist") else list(column)
    kinds = set(map(type, cells))
    return [*map(plain, cells)] if any(issubclass(k, list | dict | np.ndarray) for k in kinds) else cells
