"""Give a column's cells a meaning: numbers (floats and NaN) or labels (strings and None)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.cells import Cell, Column, Log
from vrmlib.datasets._tables.dates import (
    are_dates,
    count_durations,
    read_days,
    read_periods,
    read_seconds,
)
from vrmlib.datasets._tables.identifiers import has_id_name
from vrmlib.datasets._tables.numbers import Markers, Number, proven_marks, split_cells, to_values

_FEW_VALUES = 12
_BOOLEANS = {"true", "false", "yes", "no"}
# scikit-learn's trees work in single precision.
_LARGEST = float(np.finfo(np.float32).max)
_BARE = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")
_CENSORED = re.compile(r"[<>≤≥~]=? ?[-+]?[.,]?\d[\d.,]*")
# Zero-padded, or too long for a float to tell from its neighbours.
_CODE = re.compile(r"\n(?:0\d|\d{16})")


def usual_mark(columns: Sequence[Column], delimiter: str | None, markers: Markers) -> str | None:
    """Return the decimal mark for a column that proves none, or None if that is in doubt."""
    split = [split_cells(column.cells[:200], markers) for column in columns[:60]]
    numeric = (numbers for numbers, words in split if len(numbers) > len(words))
    if marks := {mark for numbers in numeric for mark in proven_marks(numbers)}:
        return marks.pop() if len(marks) == 1 else None
    # With no evidence "1.234" is taken as written, except where decimal commas are the custom.
    has_commas = any("," in str(cell) for numbers, _ in split for cell in numbers)
    return None if delimiter == ";" or has_commas else "."


def present_values(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the values that are not missing, and how many different ones there are."""
    present = values[~(pd.isna(values) if values.dtype == object else np.isnan(values))]
    return present, len(set(present.tolist()))


def in_one_case(labels: list[str]) -> list[str]:
    """Respell labels that differ only in letter case as the first of them."""
    first = {label.casefold(): label for label in reversed(labels)}
    return [first[label.casefold()] for label in labels]


def _units(numbers: dict[Cell, Number]) -> dict[str, Cell]:
    """Return a cell for each unit. Zero needs none, unless a lone letter could mark a class."""
    has_letter = any(len(n.unit) == 1 and n.unit.isalpha() for n in numbers.values())
    return {n.unit: c for c, n in reversed(numbers.items()) if n.with_point != 0 or has_letter}


def _are_measurements(numbers: dict[Cell, Number], words: Counter[Cell]) -> bool:
    """Whether the numbers are too varied for levels, and the words only remarks such as "<40"."""
    bare = [number for number in numbers.values() if not number.unit[-1:].isalpha()]
    n_fractions = sum(bool((number.with_point or number.with_comma or 0) % 1) for number in bare)
    n_remarks = sum(not _CENSORED.fullmatch(str(word)) for word in words)
    return len(bare) > _FEW_VALUES and (n_remarks <= _FEW_VALUES or 2 * n_fractions > len(bare))


def _why_labels(column: Column, numbers: dict[Cell, Number], words: Counter[Cell]) -> str | None:
    """Return the evidence that a column which holds numbers is one of labels all the same."""
    units, is_few = _units(numbers), len(numbers) + len(words) <= _FEW_VALUES
    suffixed = [cell for unit, cell in units.items() if unit[-1:].isalpha() and len(units) > 1]
    if (words or suffixed) and has_id_name(column):
        return "its name marks an id"
    if words:
        if _are_measurements(numbers, words):
            return None
        # Levels such as "2, 3, 4, 5+", or ticket numbers, but not measurements with a few slips.
        are_most = 2 * words.total() >= words.total() + sum(c in numbers for c in column.cells)
        are_many = min(words.values()) >= 3 if is_few else len(words) > max(12, len(numbers) / 10)
        are_codes = are_most or are_many or (suffixed and (is_few or len(units) > 6))
        return f"it mixes numbers with text like {quote(next(iter(words)))}" if are_codes else None
    if suffixed and (is_few or len(units.keys() - {""}) > 5):
        return f"not all of it shares the suffix of {quote(suffixed[0])}"
    are_digits = all(isinstance(cell, str) and cell.isdecimal() for cell in numbers)
    are_bare = all(_BARE.fullmatch(str(cell)) for cell in numbers)
    do_repeat = is_few and 2 * len(numbers) <= len(column.cells)
    are_levels = are_bare and do_repeat
    if (are_digits or are_levels) and (codes := [c for c in numbers if _CODE.match(f"\n{c}")]):
        return f"a number would not keep the digits of {quote(codes[0])}"
    has_letters = any(unit[-1:].isalpha() for unit in units)
    if column.stored == "text" and (are_digits or are_levels or (do_repeat and has_letters)):
        return "the file stores it as text"
    fractions = [number for number in numbers.values() if (number.with_point or 0) % 1]
    are_versions = are_levels and len(set(fractions)) < len(fractions)
    return "it spells one number in two ways, like 1.1 and 1.10" if are_versions else None


def _stray(column: Column, cell: Cell, kind: str) -> ValueError:
    row, at = column.row_numbers[column.cells.index(cell)], column.position
    return ValueError(
        f"{column.locate(cell)} is not {kind}. Use --missing {quote(cell)}, --skip-rows {row}, "
        f"--categorical {at} or --drop {at}."
    )


@dataclass(frozen=True)
class Interpreter:
    """Reads columns under one file's conventions, and logs what it decides."""

    markers: Markers
    mark: str | None
    mark_is_given: bool
    date_format: str | None
    log: Log

    def read(self, column: Column, kind: str | None = None) -> np.ndarray | None:
        """Return a column's values, or None for dates, unless numbers were asked for."""
        if kind == "categorical" or (kind is None and column.stored == "labels"):
            return self._labels(column)
        if (plain := self._plain_numbers(column)) is not None:
            return self._finish(column, plain)
        numbers, words = split_cells(column.cells, self.markers)
        if (
            kind
            and not self.date_format
            and (days := read_periods(column, [*words, *numbers])) is not None
        ):
            return days
        if len(words) > len(numbers) and (are_dates(words) or (kind and self.date_format)):
            return read_days(column, [*words, *numbers], self.date_format) if kind else None
        if 2 * (n_durations := count_durations(words)) > len(words) + len(numbers):
            # A few values such as 1:10 and 1:20 may be ratios.
            are_ratios = len(words) <= _FEW_VALUES and all(str(w).count(":") == 1 for w in words)
            if n_durations == len(words) + len(numbers) and (kind or not are_ratios):
                return self._show(column, read_seconds(column, words), next(iter(words)))
            if n_durations > _FEW_VALUES:
                stray = next(cell for cell in [*words, *numbers] if not count_durations([cell]))
                raise _stray(column, stray, "a duration like the others")
            self.log.note(f"Read {column} as labels. For durations, use --numeric and --missing.")
        if kind is None and words and not numbers:
            return self._labels(column)
        if kind is None and numbers and (reason := _why_labels(column, numbers, words)):
            # A few numbers lose little as labels, since each gets a column of its own.
            is_sure = len(numbers) <= _FEW_VALUES or has_id_name(column)
            remedy = f"For numbers, use --numeric {column.position}{' and --missing' * bool(words)}"
            say = self.log.note if is_sure else self.log.warn
            say(f"Read {column} as labels, since {reason}. {remedy}.")
            return self._labels(column)
        return self._finish(column, self._written_numbers(column, numbers, words))

    def _plain_numbers(self, column: Column) -> FloatArray | None:
        """The fast path, for stored numbers, and bare ones with the file's own decimal mark."""
        mark, cells = self.mark, column.cells
        gaps: dict[Cell, Cell] = {
            c: "nan" for c in ("", "?", "NA") if self.markers.means_missing(c)
        }
        if texts := [cell for cell in cells if isinstance(cell, str) and cell not in gaps]:
            text = "\n" + "\n".join(texts)
            is_odd = "_" in text or ("," if mark == "." else ".") in text or _CODE.search(text)
            may_be_versions = mark and mark in text and len(set(texts)) <= _FEW_VALUES
            if mark is None or column.stored or is_odd or may_be_versions:
                return None
            cells = [str(cell).replace(",", ".") for cell in cells] if mark == "," else cells
        try:
            return np.array([gaps.get(cell, cell) for cell in cells], dtype=float)
        except ValueError:
            return None

    def _written_numbers(
        self, column: Column, numbers: dict[Cell, Number], words: Counter[Cell]
    ) -> FloatArray:
        if words:
            raise _stray(column, min(words, key=lambda word: count_durations([word])), "a number")
        units = _units(numbers)
        # Beside per cents, 0.5 could be 50%; beside 12K, 850 has another unit or none.
        bare_differs = any(unit == "%" or unit[-1:].isalpha() for unit in units)
        if len(cells := [cell for unit, cell in units.items() if unit or bare_differs]) > 1:
            remedy = f"--categorical {column.position} or --drop {column.position}"
            places = ", but ".join(map(column.locate, cells[:2]))
            raise ValueError(f"The units differ: {places}. Correct the file, or use {remedy}.")
        values = to_values(column.cells, numbers, self._decimal_mark(column, numbers))
        cells += [c for c in Counter(column.cells) if c != "" and not _BARE.fullmatch(str(c))]
        cells += list(numbers) if column.stored else []
        return self._show(column, values, cells[0]) if cells else values

    def _show(self, column: Column, values: FloatArray, cell: Cell) -> FloatArray:
        """Note what became of one of the cells that are not bare numbers."""
        value = as_text(values[column.cells.index(cell)]).replace("nan", "missing")
        self.log.note(f"Read {column} as numbers, with {quote(cell)} as {value} (--categorical).")
        return values

    def _decimal_mark(self, column: Column, numbers: dict[Cell, Number]) -> str:
        """Return the given mark, the one that the column proves, or the file's usual one."""
        proven = proven_marks(numbers)
        mark = self.mark if self.mark_is_given else next(iter(proven), self.mark)
        for other in proven.keys() - {mark}:
            rival = column.locate(proven[mark]) if mark in proven else f"--decimal '{mark}'"
            places = f"{rival}, but {column.locate(proven[other])}"
            raise ValueError(f"The decimal marks differ: {places}. Correct that, or use --drop.")
        for cell, (one, other_value, _) in numbers.items():
            if mark is None and one != other_value:
                doubt = f"{column.locate(cell)} could be {one:g} or {other_value:g}."
                raise ValueError(f"{doubt} Choose --decimal '.' or --decimal ','.")
        return mark or "."

    def _finish(self, column: Column, values: FloatArray) -> FloatArray:
        for sentinel in filter(_BARE.fullmatch, self.markers.added):
            values[values == float(sentinel)] = np.nan
        if (huge := np.abs(values) > _LARGEST).any():
            finite = huge & np.isfinite(values)
            place = column.locate(column.cells[int((finite if finite.any() else huge).argmax())])
            if finite.any():
                raise ValueError(f"{place} is too large for a model. Rescale it, or use --missing.")
            self.log.warn(f"Read {count(huge.sum(), 'infinite value')} as missing, first {place}.")
            values[huge] = np.nan
        return values

    def _labels(self, column: Column) -> np.ndarray:
        labels = {cell: as_text(cell) for cell, _ in Counter(column.cells).most_common()}
        missing = {c for c in labels if self.markers.means_missing(c, among_numbers=False)}
        present = list(dict.fromkeys(label for c, label in labels.items() if c not in missing))
        are_booleans = all(label.casefold() in _BOOLEANS for label in present)
        are_codes = not are_booleans and all(len(x) == 2 and x.isupper() for x in present)
        if "NA" in missing and are_codes and "na" not in self.markers.added:
            missing.remove("NA")
            self.log.note(f"Kept 'NA' in {column} as a code like the others (--missing).")
        if words := listing(map(quote, sorted({labels[cell] for cell in missing} - {""}))):
            self.log.note(f"Read {words} in {column} as missing (--not-missing).")
        for label in filter(self.markers.means_missing, present):
            remedy = f"If it is a gap, use --missing={label!r}."
            self.log.note(f"Kept {label!r} in {column} as a label. {remedy}")
        if are_booleans:
            labels = dict(zip(labels, in_one_case(list(labels.values())), strict=True))
        return np.array([None if c in missing else labels[c] for c in column.cells], dtype=object)
