"""Numbers and tables that are typeset in a notebook and readable in a terminal."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from pacrl._validate import whole

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# An underscore inside a word means nothing to Markdown. A table escapes its own bars.
_MARKUP = re.compile(r"[\\$`*~\[\]<>&{}]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[*"}  # after a row's end they would be its options
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
)
_LIGATURES = re.compile(r"([-',])(?=\1)")


class Text(str):
    """Something to show. The string is Markdown, and ``text`` is plain."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return str(self)


class Number(Text):
    """A rounded number. The string is Markdown, ``tex`` goes inside a formula, and ``text`` is plain."""

    tex: str


def printable(text: str) -> str:
    """Text on one line, with control characters escaped as in Python, so that a terminal shows them."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text.replace("\n", " "))


def literal(text: str) -> Text:
    """A reader's own text, such as a name, which is to show as it was typed and never as Markdown."""

    def escape(found: re.Match[str]) -> str:
        # Jupyter looks for formulas after it has read the escapes, but never across elements.
        return f"<span>\\{found[0]}</span>" if found[0] in "$\\" else f"\\{found[0]}"

    result = Text(_MARKUP.sub(escape, printable(text)))
    result.text = printable(text)
    return result


def label_text(value: Any) -> str:
    """A name or a parameter's value. A float has six digits, unless they would pass for a whole number."""
    if not isinstance(value, float):
        return str(value)
    short = f"{value:.6g}"
    return str(value) if float(short).is_integer() and float(short) != value else short


def number(value: Any, digits: int = 3) -> Number:
    """A number for a sentence, rounded to some significant digits.

    Whole numbers below a million are shown in full. Powers of ten appear from a million up and below
    one thousandth.

    >>> number(123456789, digits=2), number(0.5), number(20736)
    (1.2 × 10⁸, 0.500, 20,736)
    """
    digits = whole("digits", digits, minimum=1)
    exact = _decimal(value)
    if not exact.is_finite():
        sign = "-" if exact.is_signed() else ""
        text, tex = ("nan", r"\mathrm{nan}") if exact.is_nan() else (f"{sign}∞", rf"{sign}\infty")
        return _number(text, text, tex)
    mantissa, _, power = f"{exact:.{digits - 1}e}".partition("e")
    exponent = int(power)
    if exact == exact.to_integral_value() and abs(exact) < 10**6:
        text = f"{int(exact):,}"
    elif -3 <= exponent < 6:
        text = f"{Decimal(f'{mantissa}e{exponent}'):,f}"
    else:
        tex = rf"{mantissa} \times 10^{{{exponent}}}"
        return _number(f"${tex}$", f"{mantissa} × 10{str(exponent).translate(_SUPERSCRIPTS)}", tex)
    return _number(text, text, text.replace(",", "{,}"))


def as_written(text: str) -> Number:
    """A number that is already formatted, for a table to align and not to round."""
    return _number(text, text, text)


def _number(markdown: str, text: str, tex: str) -> Number:
    result = Number(markdown)
    result.text, result.tex = text, tex
    return result


def _is_number(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return isinstance(value, numbers.Real | Decimal) or getattr(value, "is_number", False) is True


def _decimal(value: Any) -> Decimal:
    """Decimals, unlike floats, hold a bound of any size."""
    if not _is_number(value):
        raise TypeError(f"value must be a real number, got {value!r}")
    if isinstance(value, numbers.Rational):
        return Decimal(int(value.numerator)) / Decimal(int(value.denominator))
    if hasattr(value, "evalf"):
        if not value.is_extended_real:
            raise TypeError(f"value must be a real number, got {value!r}")
        value = value.evalf(25) if value.is_finite else float(value)
    return Decimal(str(value))


@dataclass(frozen=True)
class Table:
    """The same table twice: ``markdown`` for a notebook and ``text`` for a terminal."""

    markdown: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.markdown


def table(header: Sequence[str], rows: Iterable[Iterable[Any]], digits: int = 3) -> Table:
    """A table with one heading for each column.

    Numbers are rounded by :func:`number` and their columns aligned to the right. Truth values show as
    yes or no and ``None`` as a blank. Text is Markdown, and may hold ``$maths$``.
    """
    body = [list(row) for row in rows]
    for row in body:
        if len(row) != len(header):
            raise ValueError(f"rows must have {len(header)} entries, like the header, got {row}")
    right = _numeric_columns(header, body)
    cells = [[_cell(value, digits) for value in row] for row in [header, *body]]

    marked = [[cell.replace("|", r"\|") for cell in row] for row in cells]
    marked.insert(1, ["--:" if flush else ":--" for flush in right])

    plain = [[cell.text if isinstance(cell, Text) else cell for cell in row] for row in cells]
    plain.insert(1, ["-" * width for width in _widths(plain)])
    return Table("\n".join(f"| {' | '.join(row)} |" for row in marked), aligned(plain, right))


def latex_table(header: Sequence[str], rows: Sequence[Sequence[Any]], digits: int = 3) -> str:
    """What :func:`table` shows, as a ``tabular`` that needs no package. All text comes out as typed."""

    def typeset(value: Any) -> str:
        cell = _cell(value, digits)
        if isinstance(cell, Number):
            return f"${cell.tex}$"
        text = cell.text if isinstance(cell, Text) else printable(cell)
        return _LIGATURES.sub(r"\1{}", text.translate(_LATEX))

    sides = "".join("r" if flush else "l" for flush in _numeric_columns(header, rows))
    top, *body = (" & ".join(map(typeset, row)) + r" \\" for row in [header, *rows])
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", top, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _numeric_columns(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[bool]:
    return [any(_is_number(r[i]) or isinstance(r[i], Number) for r in rows) for i in range(len(header))]


def aligned(rows: Sequence[Sequence[str]], right: Sequence[bool]) -> str:
    """Text in columns, for a terminal. ``right`` says which columns are aligned to the right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = _widths(rows)
    return "\n".join("  ".join(map(_pad, row, widths, right)).rstrip() for row in rows)


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(_width, column)) for column in zip(*rows, strict=True)]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - _width(text))
    return space + text if right else text + space


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, Text):
        return value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if _is_number(value):
        return number(value, digits)
    return "" if value is None else str(value).replace("\n", " ")
