"""Give a column's cells a meaning: numbers (floats and NaN) or labels (strings and None)."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.dates import (
    are_mostly_dates,
    find_day_order,
    is_duration,
    read_dates,
    read_durations,
    read_periods,
)
from vrmlib.datasets._tables.grid import Cell, CellError, Column, Log
from vrmlib.datasets._tables.identifiers import has_id_name
from vrmlib.datasets._tables.missing import MissingMarkers
from vrmlib.datasets._tables.numbers import (
    BARE_NUMBER,
    Number,
    parse_number,
    proven_decimal_marks,
    to_floats,
)

# The file's decimal mark is judged on this much of it.
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 60
# Up to this many different values may be the levels of a category.
_FEW_VALUES = 12
# Among a few numbers, a word that occurs this often is a level, and no slip.
_FEWEST_ROWS_OF_A_LEVEL = 3
# With one different word to fewer numbers than this, they are codes such as ticket numbers.
_FEWEST_NUMBERS_PER_WORD = 10
# More different suffixes than this are parts of labels, and no mix of units.
_MOST_UNITS = 5
# scikit-learn's trees work in single precision.
_LARGEST_VALUE = float(np.finfo(np.float32).max)

BOOLEANS = {"true", "false", "yes", "no"}
_COMMON_MISSING_MARKERS = ("", "?", "NA")
# A measurement beyond the instrument's limit, or a rough one: "<40", ">= 1.5", "~3".
_CENSORED = re.compile(r"[<>≤≥~]=? ?[-+]?[.,]?\d[\d.,]*")
# The start of digits that a float would not keep: zero-padded, or more than fifteen.
_DIGIT_CODE = re.compile(r"0\d|\d{16}")
_DIGIT_CODE_AFTER_NEWLINE = re.compile(rf"\n(?:{_DIGIT_CODE.pattern})")


def present_values(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the values that are not missing, and how many different ones there are."""
    is_missing = pd.isna(values) if values.dtype == object else np.isnan(values)
    present = values[~is_missing]
    return present, len(set(present.tolist()))


def unify_case(labels: list[str]) -> list[str]:
    """Respell labels that differ only in letter case as the first of them."""
    first = {label.casefold(): label for label in reversed(labels)}
    return [first[label.casefold()] for label in labels]


class _Contents:
    """A column's distinct cells that are not missing, sorted into numbers and words."""

    def __init__(self, cells: Iterable[Cell], markers: MissingMarkers) -> None:
        self.numbers: dict[Cell, Number] = {}
        self.words: Counter[Cell] = Counter()
        for cell, n_rows in Counter(cells).items():
            if markers.added and as_text(cell).casefold() in markers.added:
                continue
            number = parse_number(cell)
            if number is not None:
                self.numbers[cell] = number
            elif not markers.means_missing(cell):
                self.words[cell] = n_rows

    @property
    def distinct(self) -> list[Cell]:
        return [*self.words, *self.numbers]

    @property
    def are_few(self) -> bool:
        return len(self.numbers) + len(self.words) <= _FEW_VALUES

    @property
    def are_mostly_words(self) -> bool:
        return len(self.words) > len(self.numbers)

    @cached_property
    def units(self) -> dict[str, Cell]:
        """The first cell with each unit, or with none ("")."""
        # Zero needs no unit, unless a lone letter could mark a class, as in 0, 1a, 2a.
        all_units = {number.unit for number in self.numbers.values()}
        zero_counts = any(len(unit) == 1 and unit.isalpha() for unit in all_units)
        units = {}
        for cell, number in reversed(self.numbers.items()):
            if number.with_point != 0 or zero_counts:
                units[number.unit] = cell
        return units

    @property
    def unshared_suffixes(self) -> list[Cell]:
        """A cell for each suffix of letters, unless all the numbers have the same."""
        if len(self.units) < 2:
            return []
        return [cell for unit, cell in self.units.items() if _ends_in_letter(unit)]


def _ends_in_letter(unit: str) -> bool:
    return unit[-1:].isalpha()


def unit_is_needed(unit: str) -> bool:
    """Beside per cents, 0.5 could be 50%; beside 12K, 850 has another unit or none."""
    return unit == "%" or _ends_in_letter(unit)


class DecimalMarks(NamedTuple):
    """The decimal marks that a file's numbers prove, and failing that, whether any has a comma."""

    proven: set[str]
    has_commas: bool

    def best_guess(self, delimiter: str | None) -> str | None:
        """Return the decimal mark for a column that proves none, or None if that is in doubt."""
        if self.proven:
            return min(self.proven) if len(self.proven) == 1 else None
        # With no evidence "1.234" is taken as written, except where decimal commas are the custom.
        return None if delimiter == ";" or self.has_commas else "."


def find_decimal_marks(columns: Sequence[Column], markers: MissingMarkers) -> DecimalMarks:
    marks: set[str] = set()
    has_commas = False
    for column in columns[:_SAMPLE_COLUMNS]:
        contents = _Contents(column.cells[:_SAMPLE_ROWS], markers)
        if len(contents.numbers) > len(contents.words):
            marks.update(proven_decimal_marks(contents.numbers))
        if not (marks or has_commas):
            has_commas = any("," in str(cell) for cell in contents.numbers)
    return DecimalMarks(marks, has_commas)


class Notation(NamedTuple):
    """How a column's amounts are written. None means that the column does not show it."""

    kind: str = "numbers"  # or "dates", or "durations"
    unit: str = ""
    decimal_mark: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class ColumnParser:
    """Reads columns under one file's conventions, and logs what it decides."""

    markers: MissingMarkers
    decimal_mark: str | None  # None if the file leaves it in doubt
    decimal_mark_is_given: bool
    date_format: str | None
    log: Log
    day_first: bool | None = None  # for dates that do not show their order
    _notations: dict[Column, Notation] = field(default_factory=dict, init=False)

    def notation_of(self, column: Column) -> Notation:
        """Return how the amounts of a column that has been parsed are written."""
        return self._notations.get(column, Notation())

    def parse(self, column: Column, kind: str | None = None) -> np.ndarray | None:
        """Return a column's values. ``kind`` is "numeric" or "categorical" if the user has said.

        Dates give None, unless they are asked for as numbers.
        """
        if kind == "categorical" or (kind is None and column.stored_as == "labels"):
            return self._parse_labels(column)
        values = self._parse_bare_numbers(column)
        if values is not None:
            return self._clean_numbers(column, values)
        contents = _Contents(column.cells, self.markers)
        if kind == "numeric":
            return self._parse_as_numeric(column, contents)
        return self._parse_by_contents(column, contents)

    def _parse_as_numeric(self, column: Column, contents: _Contents) -> FloatArray:
        """Read periods, dates, durations or numbers, and raise for anything else."""
        if not self.date_format:
            days = read_periods(column, contents.distinct)
            if days is not None:
                self._notations[column] = Notation("dates")
                return days
        if contents.are_mostly_words and (self.date_format or are_mostly_dates(contents.words)):
            return self._parse_dates(column, contents.distinct)
        seconds = self._parse_durations(column, contents, may_be_ratios=False)
        if seconds is not None:
            return seconds
        return self._parse_formatted_numbers(column, contents)

    def _parse_dates(self, column: Column, distinct: Sequence[Cell]) -> FloatArray:
        day_first = None if self.date_format else find_day_order(column, distinct, self.day_first)
        self._notations[column] = Notation("dates", day_first=day_first)
        return read_dates(column, distinct, self.date_format, bool(day_first))

    def _parse_by_contents(self, column: Column, contents: _Contents) -> np.ndarray | None:
        """Read durations, labels or numbers, whichever the cells are. Return None for dates."""
        if contents.are_mostly_words and are_mostly_dates(contents.words):
            return None
        seconds = self._parse_durations(column, contents, may_be_ratios=_may_be_ratios(contents))
        if seconds is not None:
            return seconds
        if contents.words and not contents.numbers:
            return self._parse_labels(column)
        if reason := _why_numbers_are_labels(column, contents):
            self._log_numbers_as_labels(column, contents, reason)
            return self._parse_labels(column)
        return self._parse_formatted_numbers(column, contents)

    def _parse_bare_numbers(self, column: Column) -> FloatArray | None:
        """The fast path, for stored numbers, and bare ones with the file's own decimal mark."""
        markers = filter(self.markers.means_missing, _COMMON_MISSING_MARKERS)
        nans: dict[Cell, Cell] = dict.fromkeys(markers, "nan")
        cells = column.cells
        texts = [cell for cell in cells if isinstance(cell, str) and cell not in nans]
        if texts and (column.stored_as or self._need_a_closer_look(texts)):
            return None
        if texts and self.decimal_mark == ",":
            cells = [str(cell).replace(",", ".") for cell in cells]
        try:
            return np.array([nans.get(cell, cell) for cell in cells], dtype=float)
        except ValueError:
            return None

    def _need_a_closer_look(self, texts: list[str]) -> bool:
        """Whether `float` might accept these texts, and yet misread them."""
        if self.decimal_mark is None:
            return True
        joined = "\n" + "\n".join(texts)  # One long text is searched faster than many short ones.
        other_mark = "," if self.decimal_mark == "." else "."
        # Python would read 1_2 as 12.
        if "_" in joined or other_mark in joined or _DIGIT_CODE_AFTER_NEWLINE.search(joined):
            return True
        # A few values such as 3.1 and 3.10 may be versions.
        return self.decimal_mark in joined and len(set(texts)) <= _FEW_VALUES

    def _parse_durations(
        self, column: Column, contents: _Contents, *, may_be_ratios: bool
    ) -> FloatArray | None:
        """Return seconds if all cells are durations, and raise if just a few of many are not."""
        distinct = contents.distinct
        n_durations = sum(map(is_duration, contents.words))
        if n_durations <= len(distinct) / 2:
            return None
        if n_durations == len(distinct) and not may_be_ratios:
            seconds = read_durations(column, distinct)
            self._notations[column] = Notation("durations")
            self._log_example(column, seconds, distinct[0])
            return seconds
        if n_durations > _FEW_VALUES:
            stray = next(cell for cell in distinct if not is_duration(cell))
            raise _stray_cell_error(column, stray, "a duration like the others")
        self.log.note(f"Read {column} as labels. For durations, use --numeric and --missing.")
        return None

    def _parse_formatted_numbers(self, column: Column, contents: _Contents) -> FloatArray:
        """Read numbers that may have units, grouped digits or either decimal mark."""
        if contents.words:
            # A duration is the least telling example, so it is named only if there is no other.
            raise _stray_cell_error(column, min(contents.words, key=is_duration), "a number")
        cell_with_unit = _check_one_unit(column, contents)
        mark = self._choose_decimal_mark(column, contents.numbers)
        values = to_floats(column.cells, contents.numbers, mark)
        self._notations[column] = Notation(
            unit="" if cell_with_unit is None else contents.numbers[cell_with_unit].unit,
            decimal_mark=mark if proven_decimal_marks(contents.numbers) else None,
        )
        example = cell_with_unit
        if example is None:
            example = _first_converted_cell(column, contents)
        if example is not None:
            self._log_example(column, values, example)
        return self._clean_numbers(column, values)

    def _choose_decimal_mark(self, column: Column, numbers: dict[Cell, Number]) -> str:
        """Return the given mark, the one that the column proves, or the file's usual one."""
        proofs = proven_decimal_marks(numbers)
        mark = self.decimal_mark
        if proofs and not self.decimal_mark_is_given:
            mark = next(iter(proofs))
        if mark is None:
            _check_mark_does_not_matter(column, numbers)
            return "."
        other_mark = "," if mark == "." else "."
        if other_mark in proofs:
            evidence = column.locate(proofs[mark]) if mark in proofs else f"--decimal '{mark}'"
            raise CellError(
                f"The decimal marks differ: {evidence}, but {column.locate(proofs[other_mark])}.",
                "Correct that, or use --drop.",
            )
        return mark

    def _clean_numbers(self, column: Column, values: FloatArray) -> FloatArray:
        """Put NaN for the user's codes and for infinities, and refuse huge values."""
        for code in filter(BARE_NUMBER.fullmatch, self.markers.added):
            values[values == float(code)] = np.nan
        is_infinite = np.isinf(values)
        is_huge = (np.abs(values) > _LARGEST_VALUE) & ~is_infinite
        if is_huge.any():
            place = column.locate(column.cells[int(is_huge.argmax())])
            raise ValueError(f"{place} is too large for a model. Rescale it, or use --missing.")
        if is_infinite.any():
            place = column.locate(column.cells[int(is_infinite.argmax())])
            infinities = count(is_infinite.sum(), "infinite value")
            self.log.warn(f"Read {infinities} as missing, first {place}.")
            values[is_infinite] = np.nan
        return values

    def _parse_labels(self, column: Column) -> np.ndarray:
        # The most common spelling comes first, so that it is the one that `unify_case` keeps.
        labels = {cell: as_text(cell) for cell, _ in Counter(column.cells).most_common()}
        missing = {cell for cell in labels if self.markers.means_missing(cell, among_numbers=False)}
        present = list(dict.fromkeys(labels[cell] for cell in labels if cell not in missing))
        are_booleans = all(label.casefold() in BOOLEANS for label in present)
        if "NA" in missing and not are_booleans and self._na_is_a_code_among(present):
            missing.remove("NA")
            self.log.note(f"Kept 'NA' in {column} as a code like the others (--missing).")
        self._log_markers_among_labels(column, {labels[cell] for cell in missing}, present)
        if are_booleans:
            labels = dict(zip(labels, unify_case(list(labels.values())), strict=True))
        values = [None if cell in missing else labels[cell] for cell in column.cells]
        return np.array(values, dtype=object)

    def _na_is_a_code_among(self, labels: list[str]) -> bool:
        """Beside "EU" and "AS", "NA" is North America, unless the user says otherwise."""
        are_codes = all(len(label) == 2 and label.isupper() for label in labels)
        return are_codes and "na" not in self.markers.added

    def _log_markers_among_labels(
        self, column: Column, missing: set[str], present: list[str]
    ) -> None:
        markers = sorted(missing - {""})
        if markers:
            texts = listing(map(quote, markers))
            self.log.note(f"Read {texts} in {column} as missing (--not-missing).")
        for label in filter(self.markers.means_missing, present):
            remedy = f"If it is a gap, use --missing={label!r}."
            self.log.note(f"Kept {label!r} in {column} as a label. {remedy}")

    def _log_numbers_as_labels(self, column: Column, contents: _Contents, reason: str) -> None:
        options = f"--numeric {column.position}"
        if contents.words:
            options += " and --missing"
        text = f"Read {column} as labels, since {reason}. For numbers, use {options}."
        # A few numbers lose little as labels, since each gets a column of its own.
        if len(contents.numbers) <= _FEW_VALUES or has_id_name(column):
            self.log.note(text)
        else:
            self.log.warn(text)

    def _log_example(self, column: Column, values: FloatArray, cell: Cell) -> None:
        """Note what became of one of the cells that are not bare numbers."""
        value = values[column.cells.index(cell)]
        text = "missing" if np.isnan(value) else as_text(value)
        self.log.note(f"Read {column} as numbers, with {quote(cell)} as {text} (--categorical).")


def _may_be_ratios(contents: _Contents) -> bool:
    """A few values such as 1:10 and 1:20 need not be durations."""
    words = contents.words
    return len(words) <= _FEW_VALUES and all(str(word).count(":") == 1 for word in words)


def _first_converted_cell(column: Column, contents: _Contents) -> Cell | None:
    """Return a cell that is not a bare number, or else any number that was stored as text."""
    for cell in dict.fromkeys(column.cells):
        if cell != "" and not BARE_NUMBER.fullmatch(str(cell)):
            return cell
    return next(iter(contents.numbers), None) if column.stored_as else None


def _check_one_unit(column: Column, contents: _Contents) -> Cell | None:
    """Raise if the units differ. Return a cell that has the unit, if there is one."""
    units = contents.units
    no_unit_differs = any(map(unit_is_needed, units))
    examples = [cell for unit, cell in units.items() if unit or no_unit_differs]
    if len(examples) > 1:
        position = column.position
        raise CellError(
            f"The units differ: {column.locate(examples[0])}, but {column.locate(examples[1])}.",
            f"Correct the file, or use --categorical {position} or --drop {position}.",
        )
    return examples[0] if examples else None


def _check_mark_does_not_matter(column: Column, numbers: dict[Cell, Number]) -> None:
    for cell, number in numbers.items():
        if number.with_point != number.with_comma:
            raise ValueError(
                f"{column.locate(cell)} could be {number.with_point:g} or {number.with_comma:g}. "
                "Choose --decimal '.' or --decimal ','."
            )


def _stray_cell_error(column: Column, cell: Cell, expected: str) -> CellError:
    return CellError(
        f"{column.locate(cell)} is not {expected}.",
        f"Use --missing {quote(cell)}, --skip-rows {column.first_row_with(cell)}, "
        f"--categorical {column.position} or --drop {column.position}.",
    )


def _why_numbers_are_labels(column: Column, contents: _Contents) -> str | None:
    """Return the evidence that a column which holds numbers is one of labels all the same."""
    if not contents.numbers:
        return None
    suffixed = contents.unshared_suffixes
    if (contents.words or suffixed) and has_id_name(column):
        return "its name marks an id"
    if contents.words:
        if _are_measurements_with_remarks(contents) or not _words_are_labels(column, contents):
            return None
        return f"it mixes numbers with text like {quote(next(iter(contents.words)))}"
    n_units = len(contents.units.keys() - {""})
    if suffixed and (contents.are_few or n_units > _MOST_UNITS):
        return f"not all of it shares the suffix of {quote(suffixed[0])}"
    return _why_spelling_matters(column, contents)


def _are_measurements_with_remarks(contents: _Contents) -> bool:
    """Whether the numbers are too varied for levels, and the words only remarks such as "<40"."""
    numbers = [number for number in contents.numbers.values() if not _ends_in_letter(number.unit)]
    if len(numbers) <= _FEW_VALUES:
        return False
    n_uncensored = sum(not _CENSORED.fullmatch(str(word)) for word in contents.words)
    n_fractions = sum(_is_fraction(number.with_point or number.with_comma) for number in numbers)
    return n_uncensored <= _FEW_VALUES or n_fractions > len(numbers) / 2


def _is_fraction(value: float | None) -> bool:
    return value is not None and value % 1 != 0


def _words_are_labels(column: Column, contents: _Contents) -> bool:
    """Tell levels such as "2, 3, 4, 5+" and ticket numbers from measurements with a few slips."""
    numbers, words = contents.numbers, contents.words
    n_rows_with_number = sum(cell in numbers for cell in column.cells)
    if words.total() >= n_rows_with_number:
        return True
    has_suffixes = bool(contents.unshared_suffixes)
    if contents.are_few:
        return has_suffixes or min(words.values()) >= _FEWEST_ROWS_OF_A_LEVEL
    if len(words) > max(_FEW_VALUES, len(numbers) / _FEWEST_NUMBERS_PER_WORD):
        return True
    # One more is allowed for the numbers that have no unit.
    return has_suffixes and len(contents.units) > _MOST_UNITS + 1


def _why_spelling_matters(column: Column, contents: _Contents) -> str | None:
    """Return the evidence that a column of nothing but numbers means its cells as written."""
    numbers = contents.numbers
    are_digits = all(isinstance(cell, str) and cell.isdecimal() for cell in numbers)
    few_repeat = contents.are_few and len(numbers) <= len(column.cells) / 2
    are_levels = few_repeat and all(BARE_NUMBER.fullmatch(str(cell)) for cell in numbers)
    may_be_codes = are_digits or are_levels
    if may_be_codes:
        for cell in numbers:
            if _DIGIT_CODE.match(str(cell)):
                return f"a number would not keep the digits of {quote(cell)}"
    are_lettered_levels = few_repeat and any(map(_ends_in_letter, contents.units))
    if column.stored_as == "text" and (may_be_codes or are_lettered_levels):
        return "the file stores it as text"
    if are_levels and _spell_a_fraction_twice(numbers.values()):
        return "it spells one number in two ways, like 1.1 and 1.10"
    return None


def _spell_a_fraction_twice(numbers: Collection[Number]) -> bool:
    fractions = [number for number in numbers if _is_fraction(number.with_point)]
    return len(set(fractions)) < len(fractions)
