"""What a table's usual row looks like, so that one row can be compared with the others."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.grid import Cell, FileRow
from vrmlib.datasets._tables.missing import MissingMarkers
from vrmlib.datasets._tables.numbers import guess_floats, parse_number

# The profile is made from samples, so that it costs little however large the table is.
_FIRST_COLUMNS = 30
_LAST_COLUMNS = 10
_SAMPLE_ROWS = 30
_END_ROWS = 10
_ROWS_TO_FIND_USED_COLUMNS = 100

# A header, a title or a total each add a label that occurs once, and two are allowed for.
_STRAY_LABELS = 2
# In a narrower table, a row with just two filled cells may well be data.
_FEWEST_COLUMNS_FOR_METADATA = 5
# A row is not called unlike fewer rows than this.
_FEWEST_TO_JUDGE = 8
# The chance that is assumed for a cell unlike all that were sampled from its column.
_RARE = 0.01
# A row is odd if the product of its cells' chances is smaller.
_CHANCE_OF_AN_ODD_ROW = 5e-4
# Where this share of a column is whole, another whole number is no surprise.
_USUAL_SHARE_OF_WHOLE = 0.2


class Tally(NamedTuple):
    """A row's numbers and words where numbers belong, and its labels where labels repeat."""

    numbers: int
    words: int
    known_labels: int
    new_labels: int

    @property
    def favours_data(self) -> bool:
        return self.numbers + self.known_labels > self.words + self.new_labels


class TableProfile:
    """The usual length of a row, and what the columns at either end hold.

    Attributes
    ----------
    width : int
        The most common number of cells in a row.
    n_used_columns : int
        How many columns are not blank.
    numeric_columns : dict
        The usual unit of each column of numbers, by the column's index.
    label_columns : dict
        The count of each label in each column whose labels repeat, by the column's index.
    """

    def __init__(self, rows: Sequence[FileRow], markers: MissingMarkers) -> None:
        self._markers = markers
        uncommented = _without_comments(rows)
        self.width = _usual_width(uncommented)
        regular = [row for row in uncommented if len(row.cells) == self.width]
        self._sample = _sample_ends_and_middle(regular)
        used_columns = _sample_used_columns(regular)
        self.n_used_columns = len(used_columns)
        self.numeric_columns: dict[int, str] = {}
        self.label_columns: dict[int, Counter[Cell]] = {}
        indices = list(used_columns)
        for i in sorted({*indices[:_FIRST_COLUMNS], *indices[-_LAST_COLUMNS:]}):
            self._add_column(i, used_columns[i][:_SAMPLE_ROWS], rows)

    def _add_column(self, i: int, sample: Sequence[Cell], rows: Sequence[FileRow]) -> None:
        """Record a column as numeric if over two thirds of it are, or else if its labels repeat."""
        present = [cell for cell in sample if not self._markers.means_missing(cell)]
        numbers = [number for number in map(parse_number, present) if number]
        if 3 * len(numbers) > 2 * len(present):
            self.numeric_columns[i] = statistics.mode(number.unit for number in numbers)
            return
        counts = Counter(row.at(i) for row in rows)
        if len(counts) - _STRAY_LABELS <= len(rows) / 2:
            self.label_columns[i] = counts

    def tally(self, row: FileRow) -> Tally:
        numbers = words = known_labels = new_labels = 0
        for i, unit in self.numeric_columns.items():
            if self._markers.means_missing(row.at(i)):
                continue
            if _is_number_in_unit(row.at(i), unit):
                numbers += 1
            else:
                words += 1
        for i, counts in self.label_columns.items():
            if row.at(i) == "":
                continue
            if counts[row.at(i)] > 1:
                known_labels += 1
            else:
                new_labels += 1
        return Tally(numbers, words, known_labels, new_labels)

    def numeric_values(self, row: FileRow) -> FloatArray:
        """Return a row's cells in the numeric columns, with NaN for those that are no numbers."""
        return guess_floats([row.at(i) for i in self.numeric_columns])

    def is_wide(self, row: FileRow) -> bool:
        """Whether a row fills most columns. It may be one cell short, as R's headers are."""
        return len(row.filled) > self.n_used_columns / 2 and len(row.cells) >= self.width - 1

    def is_remark(self, row: FileRow) -> bool:
        """Whether a row has the form of a title, a footnote or the export's metadata."""
        first, *others = row.filled
        number = parse_number(first)
        # A lone number with a word, such as "24 rows", is a remark.
        if number and (others or not number.unit):
            return False
        if len(row.cells) != self.width:
            return row.has_comment_mark or len(others) < 2 or not any(map(parse_number, others))
        if len(others) == 1:
            return self._is_key_and_value(row)
        return not others

    def _is_key_and_value(self, row: FileRow) -> bool:
        """Whether a row with two filled cells is metadata, rather than data with many gaps."""
        if row.starts_with_key:
            return True
        is_wide_table = self.n_used_columns >= _FEWEST_COLUMNS_FOR_METADATA
        return is_wide_table and not self.tally(row).known_labels

    def may_be_column_widths(self, row: FileRow) -> bool:
        """Whether a row of whole numbers heads a column of words, or gives the cells' lengths."""
        if not all(as_text(cell).isdecimal() for cell in row.filled):
            return False
        filled = [i for i, cell in enumerate(row.cells[: self.width]) if cell != ""]
        filled = filled[: _FIRST_COLUMNS + _LAST_COLUMNS]
        others = self._sample_without(row)
        if not others:
            return False
        columns = [[other.cells[i] for other in others] for i in filled]
        if any(map(_are_all_words, columns)):
            return True
        if len(self._sample) <= _FEWEST_TO_JUDGE:
            return False
        return _are_widths_of([row.cells[i] for i in filled], columns)

    def stands_out(self, row: FileRow) -> bool:
        """Whether most of a row's cells are unlike all that are sampled from their columns."""
        return _are_mostly_unlike(self._chances(row))

    def is_odd(self, row: FileRow) -> bool:
        """Whether a row stands out by more than chance explains."""
        chances = self._chances(row)
        return _are_mostly_unlike(chances) and math.prod(chances) < _CHANCE_OF_AN_ODD_ROW

    def _chances(self, row: FileRow) -> list[float]:
        """Return about how often data would have a cell so unlike its column, or 1 if it is not."""
        others = self._sample_without(row)
        if len(others) < _FEWEST_TO_JUDGE:
            return []
        chances = []
        for i, counts in self.label_columns.items():
            if not self._markers.means_missing(row.at(i)):
                chances.append(1.0 if counts[row.at(i)] > 1 else _RARE)
        for i in self.numeric_columns:
            values = guess_floats([each.at(i) for each in [row, *others]])
            value, rest = values[0], values[1:]
            rest = rest[np.isfinite(rest)]
            if np.isfinite(value) and len(rest) >= _FEWEST_TO_JUDGE:
                chances.append(_chance_of_number(value, rest))
        return chances

    def _sample_without(self, row: FileRow) -> list[FileRow]:
        return [other for other in self._sample if other is not row]


def _without_comments(rows: Sequence[FileRow]) -> Sequence[FileRow]:
    """Leave out the rows with a comment mark, unless too few for a table would be left."""
    uncommented = [row for row in rows if not row.has_comment_mark]
    return uncommented if len(uncommented) > 2 else rows


def _usual_width(rows: Sequence[FileRow]) -> int:
    """Return the most common length of the rows that fill several cells, or the longer of two."""
    lengths = Counter(len(row.cells) for row in rows if len(row.cells) - row.cells.count("") > 1)
    if not lengths:
        raise ValueError("The file has only one column. If it has more, name the --delimiter.")
    return max(lengths, key=lambda length: (lengths[length], length))


def _spread_sample(rows: list[FileRow], size: int) -> list[FileRow]:
    """Return at most ``size`` rows, evenly spaced."""
    return rows[:: len(rows) // size + 1]


def _sample_ends_and_middle(rows: list[FileRow]) -> list[FileRow]:
    sample = rows[:_END_ROWS] + _spread_sample(rows, _SAMPLE_ROWS) + rows[-_END_ROWS:]
    by_number = {row.number: row for row in sample}
    return list(by_number.values())


def _sample_used_columns(rows: list[FileRow]) -> dict[int, Sequence[Cell]]:
    """Return some cells of each column that is not blank, by the column's index."""
    # The second half is clear of all but the longest preambles.
    sample = _spread_sample(rows[len(rows) // 2 :], _ROWS_TO_FIND_USED_COLUMNS)
    columns = zip(*(row.cells for row in sample), strict=True)
    return {i: cells for i, cells in enumerate(columns) if cells.count("") < len(cells)}


def _is_number_in_unit(cell: Cell, unit: str) -> bool:
    """Other letters than the column's unit make a word of the cell, as in the name "1st"."""
    number = parse_number(cell)
    return number is not None and (number.unit == unit or not number.unit.isalpha())


def _are_all_words(cells: Sequence[Cell]) -> bool:
    return all(cell and not parse_number(cell) for cell in cells)


def _are_widths_of(cells: list[Cell], columns: list[list[Cell]]) -> bool:
    """Whether each cell gives the length of the longest text in its column."""
    widths = [max(map(len, map(as_text, column))) for column in columns]
    if widths != [int(as_text(cell)) for cell in cells] or len(set(widths)) < 2:
        return False
    # In a table of small counts, a row may fit by chance.
    n_new = sum(cell not in column for cell, column in zip(cells, columns, strict=True))
    return n_new > len(cells) / 2


def _are_mostly_unlike(chances: list[float]) -> bool:
    n_unlike = sum(chance < 1 for chance in chances)
    return n_unlike > 1 and n_unlike > len(chances) / 2


def _chance_of_number(value: float, rest: FloatArray) -> float:
    """A number is unlike its column if it lies far out, or is whole among fractions."""
    span = np.ptp(rest)
    if span > 0 and abs(value - np.median(rest)) > 2 * span:
        return _RARE
    share_of_whole = float(np.mean(rest % 1 == 0))
    if value % 1 != 0 or share_of_whole >= _USUAL_SHARE_OF_WHOLE:
        return 1.0
    if value == 0:
        return 0.5  # Records often start from zero.
    # One in ten numbers with one decimal is whole.
    has_one_decimal = np.array_equal(rest.round(1), rest)
    return max(share_of_whole, 0.1 if has_one_decimal else _RARE)
