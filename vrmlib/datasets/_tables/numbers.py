"""Numbers and missing values as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.cells import Cell

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n"}
# These mean "missing" among numbers, but may well be labels among words.
_NO_NUMBER = {"none", "nil", "missing", "unknown", "nd", "n.d.", "..", "--", *".-\u2013\u2014"}

_CURRENCY = "[$£¥€₹₩₽]"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>(?:[A-Z]{{0,2}}{_CURRENCY}|USD|EUR|GBP|CHF)?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<trailing>-?)"
    rf" ?(?P<after>(?:[%°]|{_CURRENCY}|[^\W\d_])(?:[^\W\d_]|/){{0,7}}[23]?)?"
)
_SPELLINGS = {
    group: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}]\d*)?"
    ).fullmatch
    for mark, group in (".,", ",.")
}
# A power or a footnote, which normalising would make one more digit.
_RAISED_DIGIT = re.compile(r"\d[²³¹\u2070-\u2089]")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")


class Number(NamedTuple):
    """A cell's value under each decimal mark (None where it has none), and its unit."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""


class Markers(NamedTuple):
    """Which texts stand for a missing value."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    def means_missing(self, cell: Cell, *, among_numbers: bool = True) -> bool:
        text = as_text(cell).casefold()
        if text in self.removed and text:
            return False
        if text in _NO_NUMBER or cell in ("Na", "Nan", "Nat"):
            return among_numbers or text in self.added
        return text in _MISSING or text in _SPREADSHEET_ERRORS or text in self.added

    def is_data(self, value: float) -> bool:
        """Whether the user has said that this number marks no gap."""
        numbers = filter(None, map(parse_number, self.removed))
        return any(value in (number.with_point, number.with_comma) for number in numbers)


def parse_number(cell: Cell) -> Number | None:
    """Read a cell as a number, with any sign, grouping and unit; return None for other text."""
    if isinstance(cell, float):
        return Number(cell, cell)
    if cell.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return Number(float("inf"), float("inf"))
    if not (cell.isascii() and cell.isprintable()):
        if _RAISED_DIGIT.search(cell):
            return None
        cell = as_text(unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY))
    is_bracketed = cell[:1] == "(" and cell[-1:] == ")"
    match = _NUMBER.fullmatch(cell[1:-1] if is_bracketed else cell)
    if match is None:
        return None
    sign, before, inner, digits, exponent, trailing, after = match.groups("")
    sign = "-" if is_bracketed or "-" in (sign, inner, trailing) else ""
    bare = digits.replace(" ", "").replace("'", "")
    with_point, with_comma = (
        float(sign + bare.replace(group, "").replace(",", ".") + exponent) if fits(digits) else None
        for group, fits in _SPELLINGS.items()
    )
    number = Number(with_point, with_comma, before + after)
    return None if with_point is None and with_comma is None else number


def proven_marks(numbers: Mapping[Cell, Number]) -> dict[str, Cell]:
    """Return each decimal mark that some cell must be using, with the first such cell."""
    proofs = [(c, n.with_point) for c, n in numbers.items() if None in (n.with_point, n.with_comma)]
    return {"," if with_point is None else ".": cell for cell, with_point in reversed(proofs)}


def rough_values(cells: Sequence[Cell]) -> FloatArray:
    """Return cells as numbers or NaN, to compare rows before the file's conventions are known."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        numbers = {cell: number for cell in set(cells) if (number := parse_number(cell))}
        return to_values(cells, numbers, "," if "," in proven_marks(numbers) else ".")


def to_values(cells: Sequence[Cell], numbers: Mapping[Cell, Number], mark: str) -> FloatArray:
    lookup = {cell: n.with_point if mark == "." else n.with_comma for cell, n in numbers.items()}
    return np.array([lookup.get(cell) for cell in cells], dtype=float)


def split_cells(
    cells: Iterable[Cell], markers: Markers
) -> tuple[dict[Cell, Number], Counter[Cell]]:
    """Return the distinct numbers among cells, and a count of the words that are not missing."""
    numbers: dict[Cell, Number] = {}
    words: Counter[Cell] = Counter()
    for cell, repeats in Counter(cells).items():
        if markers.added and as_text(cell).casefold() in markers.added:
            continue
        if (number := parse_number(cell)) is not None:
            numbers[cell] = number
        elif not markers.means_missing(cell):
            words[cell] = repeats
    return numbers, words
