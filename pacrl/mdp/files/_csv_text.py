"""The text of a CSV file: its encoding, its separator, its rows and its labels."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from pacrl.mdp.files import _csv_header
from pacrl.mdp.files._csv_header import COLUMNS
from pacrl.mdp.files._csv_spills import Spills

_SEPARATORS = ",;\t| "
_HEADER_SEARCH_ROWS = 200
_PADDING = re.compile(r"^[\s\0\u200b\ufeff\x1a]+|[\s\0\u200b\ufeff\x1a]+$")
_DECORATION = re.compile(r"[-:=_]*|```\w*|~~~")  # rules and code fences around a pasted table
# The first that fits is taken.
_ENCODINGS = ["utf_32", "utf_32_le", "utf_32_be", "utf_16", "utf_16_le", "utf_16_be", "utf_8", "cp1252"]
_NOT_TEXT_TO_A_SPREADSHEET = re.compile(
    r"(true|false|wahr|falsch|vrai|faux|verdadero|falso|n/?a|nan|null|none|inf|infinity)$"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/., ]*\d",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    """The cells under each known column, still as text."""

    columns: dict[str, list[str]]
    lines: list[int]  # the line on which each row begins
    separator: str
    header_line: int
    asides: list[tuple[int, list[str]]]  # the rows above the header and the comments, each with its line
    notes: list[str]  # whatever had to be interpreted, for the user's warnings

    def line_of(self, column: str, cell: str) -> int:
        """The first line that has this cell in this column."""
        return self.lines[self.columns[column].index(cell)]

    def error(self, column: str, cell: str, problem: str) -> ValueError:
        """A refusal that names the cell's line and column, and quotes it unless it is blank."""
        quoted = f" {tidy(cell)!r:.60}" if tidy(cell) else ""
        return ValueError(f"line {self.line_of(column, cell)}: the {column}{quoted} {problem}")


class Header(NamedTuple):
    """How to know the header of one kind of table."""

    missing: Callable[[list[str]], int]  # how many of its columns a row fails to name
    refusal: Callable[[list[str], int], ValueError]  # for the row that comes closest, and its line


def model_header(columns: dict[str, str]) -> Header:
    needed = {*COLUMNS, *columns}
    return Header(
        lambda row: len(needed - {*_csv_header.names(row, columns)}),
        lambda row, line: _csv_header.refusal(row, line, columns),
    )


def tidy(cell: str) -> str:
    """A cell without its padding, and with accents in their composed form."""
    return unicodedata.normalize("NFC", _PADDING.sub("", cell))


def write_label(label: str) -> str:
    """A label as a cell. A leading apostrophe stops a spreadsheet from computing or converting it."""
    if _fragile(label) and not re.fullmatch(r"0|[1-9][0-9]{0,10}", label):  # these come back as they were
        closing = "'" if _PADDING.match(label[-1:]) or label.endswith("'") else ""
        label = f"'{label}{closing}"
    return '"' + label.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', label) else label


def read_label(cell: str) -> str:
    """The inverse of :func:`write_label`. An apostrophe that protects nothing is part of the label."""
    if cell.isascii() and cell.isalnum():
        return cell
    cell = _PADDING.sub("", cell)
    inner = cell[1:].removesuffix("'")
    return inner if cell.startswith("'") and _fragile(inner) else tidy(cell)


def _fragile(label: str) -> bool:
    """Whether a spreadsheet, or our own reader, might change this label."""
    return not label[:1].isalpha() or label != tidy(label) or bool(_NOT_TEXT_TO_A_SPREADSHEET.match(label))


def decode(content: bytes, encoding: str | None, header: Header, notes: list[str]) -> str:
    """The text of a file, in any encoding that spreadsheets write."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise ValueError(f"encoding must name a text encoding, got {encoding!r}") from None
        except UnicodeDecodeError as error:
            line = len((content[: error.start] + b".").splitlines())
            raise ValueError(f"line {line} is not valid {encoding} text") from None
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    readings = [reading for match in matches for reading in (match, *match.submatch)]
    # The library ranks them as prose, and can take a short UTF-8 table for Windows-1252. The header decides.
    for reading in sorted(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)):
        with suppress(ValueError):
            find_header(text := str(reading).removeprefix("\ufeff"), header)
            if reading.encoding == "cp1252":
                notes.append("the file is not UTF-8, so it was read as Windows-1252; encoding= names another")
            return text
    if not readings or "\0" in (text := str(matches.best())):
        raise ValueError("the file is not UTF-8, UTF-16, UTF-32 or Windows-1252 text; name its encoding=")
    return text  # it has no header, and the caller will say what is missing


def read_table(text: str, headings: dict[str, str], notes: list[str]) -> Table:
    """Find the header, and collect the rows below it."""
    separator, position = find_header(text, model_header(headings))
    rows = _rows(text, separator)
    *asides, (header_line, header) = islice(rows, position + 1)
    header = [*map(tidy, header)]
    places, ignored = _csv_header.read_header(header, header_line, headings)
    if ignored:
        notes.append(f"ignored the column {', '.join(repr(header[place]) for place in ignored)}")
    for line, row in asides:
        numbers = [row[places[name]] for name in ("probability", "reward") if places[name] < len(row)]
        if len(numbers) == 2 and all(re.fullmatch(r"[-+ ]*[.,]?\d[\d.,/%eE -]*", cell) for cell in numbers):
            raise ValueError(f"line {line} looks like data, but the header is below it on line {header_line}")

    # An unnamed column at the far left is a row number. Text in any other one has slipped out of place.
    named = [place for place, cell in enumerate(header) if cell]
    unnamed = [place for place in range(named[0], len(header)) if place not in named]
    pick, probability, width = itemgetter(*places.values()), places["probability"], len(header)
    cells: list[str] = []
    lines, widths, spills = [], set(), Spills(header, places, ignored, separator)
    for line, row in rows:
        if len(row) != width or unnamed or not row[probability][-1:].isdigit():
            if _holds_no_data(row, probability):
                if "#" in "".join(row):
                    asides.append((line, row))
                continue
            widths.add(len(row))
            row = _fit(row, line, width, unnamed, separator)
        else:
            widths.add(width)
        if ignored and len(widths) > 1 and max(widths) > width:  # an ignored column may hide the slip
            raise ValueError(f"line {line} and the lines above it differ in their number of cells")
        if spills.places:
            spills.look_at(row, line)
        cells += pick(row)
        lines.append(line)
    if not lines:
        raise ValueError(f"there are no rows below the header on line {header_line}")
    spills.judge(min(widths), notes)
    columns = {name: cells[index :: len(places)] for index, name in enumerate(places)}
    if "%" in header[probability]:
        columns["probability"] = [tidy(cell).removesuffix("%") + "%" for cell in columns["probability"]]
    return Table(columns, lines, separator, header_line, asides, notes)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} cannot be read ({error}); is a quotation mark left open?") from None


def find_header(text: str, header: Header) -> tuple[str, int]:
    """The separator under which some row names every column, and that row's position."""
    if not tidy(text[:1000]) and not text.strip():
        raise ValueError("the file is empty")
    head = text[: csv.field_size_limit()]
    declared = re.match(r'"?sep=([^"\r\n])', head, re.IGNORECASE)
    fewest, closest = math.inf, (list[str](), 1)
    for separator in (declared[1] if declared else "") + _SEPARATORS:
        for position, (line, row) in enumerate(islice(_rows(head, separator), _HEADER_SEARCH_ROWS)):
            cells = [*map(tidy, row)]
            if not (missing := header.missing(cells)):
                return separator, position
            if missing < fewest:
                fewest, closest = missing, (cells, line)
    raise header.refusal(*closest)


def _holds_no_data(row: list[str], probability: int) -> bool:
    cells = [tidy(cell) for cell in row]
    if all(_DECORATION.fullmatch(cell) for cell in cells):
        return True
    # A label may begin with # too, so a comment must not look at all like a transition.
    has_number = re.search(r"\d", "".join(cells[probability : probability + 1]))
    return cells[0].startswith("#") and sum(map(bool, cells)) < len(COLUMNS) - 1 and not has_number


def _fit(row: list[str], line: int, width: int, unnamed: list[int], separator: str) -> list[str]:
    """The row at the header's width, provided that this loses nothing."""
    if len(row) < width and any("\n" in cell or "\r" in cell for cell in row):
        raise ValueError(f"line {line} has a quotation mark that is not closed")
    row = row + [""] * (width - len(row))
    for place in [*unnamed, *range(width, len(row))]:
        if tidy(row[place]):
            advice = "; put quotes round a number or label that holds a comma" if separator == "," else ""
            raise ValueError(f"line {line} has the cell {row[place]!r} under no column name{advice}")
    return row
