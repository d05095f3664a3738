"""A small read-only table, which selects rows, prints itself, and converts to pandas, CSV and LaTeX."""

import csv
import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from pacrl import _atomic
from pacrl._rendering import as_written, label_text, latex_table, literal, table
from pacrl._validate import choice, extra

if TYPE_CHECKING:
    import pandas

Row = Mapping[str, Any]
#: The columns that say what an agent was told and what its run paid. The first release let a parameter
#: have these names, so such a parameter replaces the column.
TERMS = ("told", "paid")
COUNTED_AT = "counted at"


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """A table. ``table["name"]`` is a column as an array, and ``table[0]`` a row as a read-only dict."""

    rows: tuple[Row, ...]
    columns: tuple[str, ...]
    _labels: tuple[str, ...]  # the columns that say what a row is about, and are not rounded
    _quantity: str | None = None  # what a summary or a slope is of
    _epsilons: Mapping[tuple[Any, ...], str] = field(default_factory=dict)  # by labels, if they must be shown

    @classmethod
    def _of(cls, rows: Iterable[Row], labels: tuple[str, ...], figures: Iterable[str]) -> Self:
        """A read-only table of the named columns. Whatever a row lacks is None."""
        columns = (*labels, *figures)
        frozen = (MappingProxyType({name: row.get(name) for name in columns}) for row in rows)
        return cls(tuple(frozen), columns, labels)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @overload
    def __getitem__(self, key: str) -> np.ndarray: ...
    @overload
    def __getitem__(self, key: int | np.integer) -> Row: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | np.ndarray) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        """A column by name, a row by number, or the table of the rows that a slice or a mask selects.

        In a column of numbers, a missing value is nan. If NumPy's types would alter a whole number, the
        column holds Python's own.
        """
        if isinstance(key, str):
            return as_array(self._values(key))
        if isinstance(key, int | np.integer):
            return self.rows[key]
        return self._with(self.rows[place] for place in np.arange(len(self))[key])

    def where(self, **wanted: object) -> Self:
        """The rows with the given values, as in ``where(agent="UCBQ", epsilon=[0.1, 0.2])``.

        Numbers match to nine digits. A value that no row has is an error, since it is usually a slip.
        """
        keep = np.ones(len(self), dtype=bool)
        for name, given in wanted.items():
            values = self._values(name)
            options = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
            for option in options:
                if not any(_matches(value, option) for value in values):
                    present = ", ".join(dict.fromkeys(map(repr, values)))
                    raise ValueError(f"no row has {name}={option!r}; the values are {present:.300}")
            keep &= np.array([any(_matches(value, option) for option in options) for value in values], bool)
        return self[keep]

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a ``pandas.DataFrame``."""
        return extra("pandas").DataFrame({name: self[name] for name in self.columns})

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as CSV, with every digit. It is also written to ``path``, if there is one.

        A sweep's ``inputs`` and the ends of its ``interval`` get a column each. Histories and tracebacks
        are left out. A summary and slopes end with the ``quantity`` that they are of.
        """
        names, columns = zip(*self._exported(), strict=True)
        csv.writer(text := io.StringIO()).writerows([names, *zip(*columns, strict=True)])
        return _written(text.getvalue(), path)

    def to_latex(self, path: str | os.PathLike[str] | None = None, *, digits: int = 3) -> str:
        """Every row, rounded, in a LaTeX ``tabular``. It is also written to ``path``, if there is one."""
        names, cells = self._cells(self._shown())
        if self._quantity:
            heads = {"mean": f"mean {self._quantity}", "slope": f"slope of {self._quantity}"}
            names = [heads.get(name, name) for name in names]
        return _written(latex_table(names, cells, digits), path)

    def __repr__(self) -> str:
        return self._show("text")

    def _repr_markdown_(self) -> str:
        return self._show("markdown")

    def _with(self, rows: Iterable[Row]) -> Self:
        return replace(self, rows=tuple(rows))

    def _values(self, name: str) -> list[Any]:
        choice("column", name, self.columns)
        return [row[name] for row in self.rows]

    def _exported(self) -> list[tuple[str, list[Any]]]:
        columns = [(name, self._values(name)) for name in self.columns]
        if epsilons := self._counted_at():
            columns.insert(len(self._labels), (COUNTED_AT, list(epsilons)))
        return columns + [("quantity", [self._quantity] * len(self))] * bool(self._quantity)

    def _counted_at(self) -> list[str]:
        """The epsilon of each row's mistakes, if the rows differ in it and no column says so."""
        if not self._epsilons:
            return []
        return [self._epsilons[tuple(row[name] for name in self._labels)] for row in self]

    def _cells(self, names: list[str], most: int | None = None) -> tuple[list[str], list[list[Any]]]:
        """The header and the body of a table that people read."""
        cells = [[self._cell(row[name], name) for name in names] for row in self.rows[:most]]
        if not (epsilons := self._counted_at()):
            return names, cells
        place = len(self._labels)
        for row, epsilon in zip(cells, epsilons, strict=False):
            row.insert(place, literal(epsilon))
        return [*names[:place], COUNTED_AT, *names[place:]], cells

    def _shown(self) -> list[str]:
        return list(self.columns)

    def _show(self, form: str, most: int | None = None) -> str:
        # Terms that every row shares go in one line below, so that the table fits a page.
        terms = [name for name in TERMS if name in self.columns and name not in self._labels]
        shared = [name for name in terms if len(set(self._values(name))) == 1]
        names, cells = self._cells([name for name in self._shown() if name not in shared], most)
        if len(cells) < len(self):
            cells.append(["..."] + [None] * (len(names) - 1))
        text = getattr(table([literal(name) for name in names], cells), form)
        note = "; ".join(f"{name}: {self[0][name]}" for name in shared)
        return f"{text}\n\nIn every row, {note}." if note else text

    def _cell(self, value: Any, column: str) -> Any:
        if column in self._labels:
            return literal(label_text(value))
        if column == "seed":
            return as_written(str(value))
        if isinstance(value, tuple):
            return f"{value[0]:,} to {value[1]:,}"
        if isinstance(value, str):
            return literal(f"{value[:57]}..." if len(value) > 60 else value)
        return value


def _written(text: str, path: str | os.PathLike[str] | None) -> str:
    if path is not None:
        with _atomic.replacing(path) as file:
            file.write(text.encode())
    return text


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_objects(values: list[Any]) -> np.ndarray:
    return np.fromiter(values, dtype=object, count=len(values))


def as_array(values: list[Any]) -> np.ndarray:
    present = [value for value in values if value is not None]
    if present and all(map(is_number, present)):
        filled = [np.nan if value is None else value for value in values]
        array = np.array(filled)
        altered = any(isinstance(a, int) and a != b for a, b in zip(filled, array.tolist(), strict=True))
        return as_objects(filled) if altered else array
    return np.array(values, bool) if all(isinstance(value, bool) for value in values) else as_objects(values)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(value, float) and is_number(wanted):
        return math.isclose(value, wanted, rel_tol=1e-9)
    return bool(value == wanted)
