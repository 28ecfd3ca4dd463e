"""Numbers as people write them: with either decimal mark, grouped digits, signs and units."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.grid import Cell

# A number as a program writes it, with a decimal point and nothing around it.
BARE_NUMBER = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")

_CURRENCY = "[$£¥€₹₩₽]"
_LETTER = r"[^\W\d_]"
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?"
    rf"(?P<prefix>(?:[A-Z]{{0,2}}{_CURRENCY}|USD|EUR|GBP|CHF)?) ?"  # $, US$, EUR
    r"(?P<inner_sign>-?)"  # $-4
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"  # with any marks between them
    r"(?P<exponent>(?:[eE][-+]?\d+)?)"
    r"(?P<trailing_sign>-?) ?"  # 2.5-
    rf"(?P<suffix>(?:[%°]|{_CURRENCY}|{_LETTER})(?:{_LETTER}|/){{0,7}}[23]?)?"  # %, °C, km/h, m2
)
_INFINITIES = ("inf", "infinity", "∞")
# A power or a footnote, which normalising would make one more digit.
_RAISED_DIGIT = re.compile(r"\d[²³¹\u2070-\u2089]")
# The typographer's minus sign, dash and apostrophe.
_TYPOGRAPHY_TO_ASCII = str.maketrans("\u2212\u2013\u2019", "--'")


def _digits_pattern(decimal_mark: str, group_mark: str) -> re.Pattern[str]:
    """Match digits that may be grouped in threes, or in twos before the last three as in India."""
    separator = f"[{group_mark}' ]"
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"
    return re.compile(rf"(?:\d*|{grouped})(?:[{decimal_mark}]\d*)?")


_DIGITS_WITH_POINT = _digits_pattern(".", ",")
_DIGITS_WITH_COMMA = _digits_pattern(",", ".")


class Number(NamedTuple):
    """A cell's value under each decimal mark (None where it has none), and its unit."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""


def parse_number(cell: Cell) -> Number | None:
    """Read a cell as a number, with any sign, grouping and unit; return None for other text."""
    if isinstance(cell, float):
        return Number(cell, cell)
    if cell.lower().lstrip("+-") in _INFINITIES:
        return Number(math.inf, math.inf)
    if cell.isascii() and cell.isprintable():
        return _parse_text(cell)
    if _RAISED_DIGIT.search(cell):
        return None
    normalized = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY_TO_ASCII)
    return _parse_text(as_text(normalized))


def _parse_text(text: str) -> Number | None:
    is_bracketed = text[:1] == "(" and text[-1:] == ")"  # as accountants write a loss
    match = _NUMBER.fullmatch(text[1:-1] if is_bracketed else text)
    if match is None:
        return None
    sign, prefix, inner_sign, digits, exponent, trailing_sign, suffix = match.groups("")
    is_negative = is_bracketed or "-" in (sign, inner_sign, trailing_sign)
    sign = "-" if is_negative else ""
    compact = sign + digits.replace(" ", "").replace("'", "") + exponent
    with_point = with_comma = None
    if _DIGITS_WITH_POINT.fullmatch(digits):
        with_point = float(compact.replace(",", ""))
    if _DIGITS_WITH_COMMA.fullmatch(digits):
        with_comma = float(compact.replace(".", "").replace(",", "."))
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, prefix + suffix)


def proven_decimal_marks(numbers: dict[Cell, Number]) -> dict[str, Cell]:
    """Return each decimal mark that some cell must be using, with the first such cell."""
    proofs = {}
    for cell, number in reversed(numbers.items()):
        if number.with_point is None:
            proofs[","] = cell
        elif number.with_comma is None:
            proofs["."] = cell
    return proofs


def to_floats(cells: Sequence[Cell], numbers: dict[Cell, Number], mark: str) -> FloatArray:
    """Return the cells' values under a decimal mark, with NaN for those not among ``numbers``."""
    if mark == ".":
        values = {cell: number.with_point for cell, number in numbers.items()}
    else:
        values = {cell: number.with_comma for cell, number in numbers.items()}
    return np.array([values.get(cell) for cell in cells], dtype=float)


def guess_floats(cells: Sequence[Cell]) -> FloatArray:
    """Return cells as numbers or NaN, to compare rows before the file's conventions are known."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        parsed = {cell: parse_number(cell) for cell in set(cells)}
        numbers = {cell: number for cell, number in parsed.items() if number}
        mark = "," if "," in proven_decimal_marks(numbers) else "."
        return to_floats(cells, numbers, mark)
