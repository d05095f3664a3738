"""CSV files that are not models, such as logs and policies, read with the same tolerance as a model's."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from pacrl import _validate
from pacrl.mdp.files import _csv_header, _csv_text, _other_formats
from pacrl.mdp.files._csv_numbers import Numbers
from pacrl.mdp.files._csv_spills import Spills
from pacrl.mdp.files._csv_text import Table, read_label, tidy, write_label

__all__ = ["Layout", "Table", "read_label", "read_records", "read_rewards", "tidy", "write_label"]


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table. ``spellings`` lists each one's headings, the preferred first."""

    spellings: Mapping[str, str]
    required: Sequence[str]
    chosen: Mapping[str, str]  # the user's own headings

    def __post_init__(self) -> None:
        if not isinstance(self.chosen, Mapping) or not all(isinstance(h, str) for h in self.chosen.values()):
            raise TypeError(f"columns must map our names to your headings, got {self.chosen!r:.80}")
        for name in self.chosen:
            _validate.choice("a key of columns", name, self.spellings)
        if len(set(self.chosen.values())) < len(self.chosen):
            raise ValueError(f"columns names a heading twice, in {self.chosen}")

    def candidates(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column that is found, the places of the headings that fit it best."""
        keys, found = [_csv_header._key(cell) for cell in header], {}
        for name, heading in self.chosen.items():
            similar = [i for i, key in enumerate(keys) if key and key == _csv_header._key(heading)]
            found[name] = [i for i, cell in enumerate(header) if cell == heading] or similar
        taken = {place for places in found.values() for place in places}
        for name, words in self.spellings.items():
            fitting = ([i for i, k in enumerate(keys) if k == w and i not in taken] for w in words.split())
            found.setdefault(name, next(filter(None, fitting), []))
        return {name: places for name, places in found.items() if places}

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self.candidates(header)
        return [name for name in dict.fromkeys([*self.required, *self.chosen]) if name not in found]

    def lack(self, header: Sequence[str]) -> str:
        """What a header lacks, and how to name other headings."""
        missing = self.missing(header)
        lacking = " or ".join(repr(self.chosen.get(name, name)) for name in missing)
        return (
            f"there is no column {lacking}, only {', '.join(map(repr, header)):.200}; for other "
            f"headings, pass columns={dict(self.chosen) | dict.fromkeys(missing, '...')}"
        )

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Where each column is. A header that lacks one, or has one twice, is refused."""
        if self.missing(header):
            raise ValueError(self.lack(header))
        found = self.candidates(header)
        for name, places in found.items():
            if len(places) > 1:
                raise ValueError(f"both {header[places[0]]!r} and {header[places[1]]!r} could be the {name}")
        return {name: places[0] for name, places in found.items()}


def read_records(
    path: str | os.PathLike[str], layout: Layout, encoding: str | None = None
) -> tuple[Table, list[str]]:
    """The cells of the layout's columns, and the headings of the others."""
    content, notes = Path(path).expanduser().read_bytes(), list[str]()
    expected = _csv_text.Header(
        lambda row: len(layout.missing(row)), lambda row, line: ValueError(f"line {line}: {layout.lack(row)}")
    )
    try:
        text = _csv_text.decode(content, encoding, expected, notes)
        separator, position = _csv_text.find_header(text, expected)
    except ValueError:
        if other := _other_formats.refusal(content):
            raise ValueError(f"{other.partition(', but')[0]}; save it as CSV, or pass a data frame") from None
        raise
    rows = _csv_text._rows(text, separator)
    *asides, (header_line, header) = islice(rows, position + 1)
    header = [*map(tidy, header)]
    try:
        places, width = layout.places(header), len(header)
    except ValueError as error:
        raise ValueError(f"line {header_line}: {error}") from None
    named = [place for place, cell in enumerate(header) if cell]
    ignored = [place for place in named if place not in places.values()]
    # An unnamed column at the far left is a row number. Text in any other one has slipped out of place.
    unnamed = [place for place in range(named[0], width) if place not in named]
    pick, shortest = itemgetter(*places.values()), width
    needed: Any = itemgetter(*(places[name] for name in layout.required))
    reward = places.get("reward", width)
    spills = Spills(header, {"reward": reward, "probability": reward}, ignored, separator)
    for line, row in asides:
        if len(row) >= width and all(needed(row)) and sum(cell.strip().isdigit() for cell in row) > 1:
            raise ValueError(f"line {line} looks like data, but the header is below it on line {header_line}")

    cells: list[str] = []
    lines = []
    for line, row in rows:
        if len(row) != width or unnamed or not (row[named[0]][:1].isalnum() and all(needed(row))):
            filled = [cell for cell in map(tidy, row) if not _csv_text._DECORATION.fullmatch(cell)]
            if not filled or (filled[0].startswith("#") and len(filled) < max(2, len(layout.required) - 1)):
                continue
            shortest = min(shortest, len(row))
            row = _csv_text._fit(row, line, width, unnamed, separator)
        if spills.places:
            spills.look_at(row, line)
        cells += pick(row)
        lines.append(line)
    if not lines:
        raise ValueError(f"there are no rows below the header on line {header_line}")
    spills.judge(shortest, notes)
    columns = {name: cells[index :: len(places)] for index, name in enumerate(places)}
    return Table(columns, lines, separator, header_line, asides, notes), [header[place] for place in ignored]


def read_rewards(table: Table, decimal: str | None = None) -> np.ndarray:
    """The column of rewards, as numbers."""
    return Numbers(table, decimal).column("reward")
