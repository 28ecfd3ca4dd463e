"""What a table's rows look like, so that one row can be held against the others."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.cells import Row
from vrmlib.datasets._tables.numbers import Markers, parse_number, rough_values

_SAMPLE_ROWS = 30
_FEWEST_TO_JUDGE = 8
_RARE = 0.01
_CHANCE_OF_AN_ODD_ROW = 5e-4


class Tally(NamedTuple):
    """A row's numbers and words where numbers belong, and its labels where labels repeat."""

    numbers: int
    words: int
    known_labels: int
    new_labels: int

    @property
    def favours_data(self) -> bool:
        return self.numbers + self.known_labels > self.words + self.new_labels


class Shape:
    """The usual length of a row, and what the columns at either end hold."""

    def __init__(self, rows: Sequence[Row], markers: Markers) -> None:
        self.markers = markers
        plain = [row for row in rows if not row.is_comment]
        plain = plain if len(plain) > 2 else list(rows)
        lengths = Counter(len(r.cells) for r in plain if len(r.cells) - r.cells.count("") > 1)
        if not lengths:
            raise ValueError("The file has only one column. If it has more, name the --delimiter.")
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        regular = [row for row in plain if len(row.cells) == self.width]
        spread = regular[:: len(regular) // _SAMPLE_ROWS + 1]
        self._sample = list({r.number: r for r in regular[:10] + spread + regular[-10:]}.values())
        # The second half is clear of all but the longest preambles.
        later = regular[len(regular) // 2 :]
        columns = list(zip(*(r.cells for r in later[:: len(later) // 100 + 1]), strict=True))
        used = [i for i, cells in enumerate(columns) if cells.count("") < len(cells)]
        self.n_used = len(used)
        self.units: dict[int, str] = {}  # the usual one of each column of numbers
        self.labels: dict[int, Counter] = {}  # of each column whose labels repeat
        for i in sorted({*used[:30], *used[-10:]}):
            cells = [cell for cell in columns[i][:_SAMPLE_ROWS] if not markers.means_missing(cell)]
            numbers = list(filter(None, map(parse_number, cells)))
            if 3 * len(numbers) > 2 * len(cells):
                self.units[i] = statistics.mode(number.unit for number in numbers)
            elif 2 * len(counts := Counter(row.at(i) for row in rows)) <= len(rows) + 4:
                self.labels[i] = counts

    def tally(self, row: Row) -> Tally:
        cells = [(row.at(i), unit) for i, unit in self.units.items()]
        parsed = [(parse_number(c), unit) for c, unit in cells if not self.markers.means_missing(c)]
        numbers = sum(n.unit == unit or not n.unit.isalpha() for n, unit in parsed if n)
        seen = [counts[row.at(i)] > 1 for i, counts in self.labels.items() if row.at(i) != ""]
        return Tally(numbers, len(parsed) - numbers, sum(seen), len(seen) - sum(seen))

    def is_wide(self, row: Row) -> bool:
        return 2 * len(row.filled) > self.n_used and len(row.cells) >= self.width - 1

    def is_remark(self, row: Row) -> bool:
        """Say whether a row has the form of a title, a footnote or a detail of the export."""
        first, *others = row.filled
        number = parse_number(first)
        if number and (others or not number.unit):
            return False
        if len(row.cells) != self.width:
            return row.is_comment or len(others) < 2 or not any(map(parse_number, others))
        is_detail = self.n_used > 4 and not self.tally(row).known_labels
        return not others or (len(others) == 1 and (is_detail or str(first).endswith(":")))

    def may_be_widths(self, row: Row) -> bool:
        """Say whether a row of whole numbers heads a column of words, or measures the cells."""
        if not all(as_text(cell).isdecimal() for cell in row.filled):
            return False
        columns = list(zip(*(r.cells for r in self._sample if r is not row), strict=True))
        pairs = [(c, others) for c, others in zip(row.cells, columns, strict=False) if c != ""][:40]
        if any(all(c and not parse_number(c) for c in others) for _, others in pairs):
            return True
        widths = [max(len(as_text(c)) for c in others) for _, others in pairs]
        fits = widths == [int(as_text(cell)) for cell, _ in pairs] and len(set(widths)) > 1
        # In a table of small counts, a row may fit by chance.
        is_new = [cell not in others for cell, others in pairs]
        return fits and len(self._sample) > _FEWEST_TO_JUDGE and 2 * sum(is_new) > len(is_new)

    def stands_out(self, row: Row) -> bool:
        """Say whether most of a row's cells are unlike all that are sampled from their columns."""
        return _are_mostly_unlike(self._chances(row))

    def is_odd(self, row: Row) -> bool:
        """Say whether a row stands out by more than chance explains."""
        chances = self._chances(row)
        return _are_mostly_unlike(chances) and math.prod(chances) < _CHANCE_OF_AN_ODD_ROW

    def _chances(self, row: Row) -> list[float]:
        """Return about how often data would have a cell so unlike its column, or 1 if it is not."""
        others = [other for other in self._sample if other is not row]
        if len(others) < _FEWEST_TO_JUDGE:
            return []
        chances = [
            _RARE if counts[row.at(i)] < 2 else 1.0
            for i, counts in self.labels.items()
            if not self.markers.means_missing(row.at(i))
        ]
        for i in self.units:
            values = rough_values([each.at(i) for each in [row, *others]])
            own, rest = values[0], values[1:][np.isfinite(values[1:])]
            if np.isfinite(own) and len(rest) >= _FEWEST_TO_JUDGE:
                chances.append(_chance_of(own, rest))
        return chances


def _are_mostly_unlike(chances: list[float]) -> bool:
    return sum(chance < 1 for chance in chances) > max(len(chances) / 2, 1)


def _chance_of(value: float, rest: FloatArray) -> float:
    if 0 < 2 * np.ptp(rest) < abs(value - np.median(rest)):
        return _RARE
    share_of_whole = float(np.mean(rest % 1 == 0))
    if value % 1 or share_of_whole >= 0.2:
        return 1.0
    if value == 0:
        return 0.5  # Records often start from zero.
    has_one_decimal = np.array_equal(rest.round(1), rest)
    return max(share_of_whole, 0.1 if has_one_decimal else _RARE)
