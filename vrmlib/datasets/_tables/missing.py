"""Recognise missing values: texts such as "NA", and numeric codes such as -999.

The book's page "File formats" gives the rules for codes as a table, which `_judge` follows.
"""

import enum
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count
from vrmlib.datasets._tables.grid import Cell, Column, Log, as_list
from vrmlib.datasets._tables.numbers import parse_number

# The label of a blank, in a column that has just one other label.
NO_LABEL = "(none)"

_ALWAYS_MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n"}
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# These mean "missing" among numbers, but may well be labels among words.
_DOTS_AND_DASHES = {".", "..", "-", "--", "\u2013", "\u2014"}
_MISSING_AMONG_NUMBERS = {"none", "nil", "missing", "unknown", "nd", "n.d.", *_DOTS_AND_DASHES}
# So may these, in just this letter case: sodium, and two first names.
_NAMES_LIKE_MARKERS = ("Na", "Nan", "Nat")

# As code books write them. Only the nines are rare enough in data to be trusted on one sighting.
_NINES = re.compile(r"-?99+(\.9{1,3})?")  # 999, -99.9
_USUAL_CODE = re.compile(r"-?(9+[6-9]|88+|77+)(\.9+)?")  # also 998, 88, -777
# Between these, a number that looks like a code is often an age or a percentage.
_EVERYDAY_RANGE = (-99, 100)
# Surveys mark their kinds of gap with a few negative numbers, such as -7, -8 and -9.
_MOST_NEGATIVE_CODES = 4
_HIGHEST_NEGATIVE_CODE = -7
# A value repeats if it fills this many rows.
_FEWEST_REPEATS = 3
# Fewer different values may be the levels of an experiment, at any distances.
_MANY_VALUES = 10
# Whether a column holds prices is judged on this many of its values.
_SAMPLE_VALUES = 50


class MissingMarkers(NamedTuple):
    """The texts that stand for a missing value, with those that the user added and removed."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    def with_options(self, missing: Iterable[str], not_missing: Iterable[str]) -> "MissingMarkers":
        """Return these markers, changed by a user's options."""
        added, removed = _as_markers(missing), _as_markers(not_missing)
        return MissingMarkers((self.added - removed) | added, (self.removed - added) | removed)

    def means_missing(self, cell: Cell, *, among_numbers: bool = True) -> bool:
        text = as_text(cell).casefold()
        if text and text in self.removed:
            return False
        if text in _MISSING_AMONG_NUMBERS or cell in _NAMES_LIKE_MARKERS:
            return among_numbers or text in self.added
        return text in _ALWAYS_MISSING or text in _SPREADSHEET_ERRORS or text in self.added

    def is_declared_data(self, value: float) -> bool:
        """Whether the user has said that this number marks no gap."""
        numbers = filter(None, map(parse_number, self.removed))
        return any(value in (number.with_point, number.with_comma) for number in numbers)


def _as_markers(texts: Iterable[str] | None) -> frozenset[str]:
    return frozenset(as_text(str(text)).casefold() for text in as_list(texts))


def may_mark_a_gap(label: str) -> bool:
    """Whether one reader might take a text for a label, and another for a missing value."""
    return label == NO_LABEL or MissingMarkers().means_missing(label)


class _Verdict(enum.Enum):
    CODE = enum.auto()
    IN_DOUBT = enum.auto()
    DATA = enum.auto()


class _Extreme:
    """A column's lowest or highest value, and how it lies to the other distinct values."""

    def __init__(self, value: float, sorted_others: FloatArray) -> None:
        distance = max(sorted_others[0] - value, value - sorted_others[-1])
        span = np.ptp(sorted_others)
        self.value = value
        self.others = sorted_others
        self.has_many_others = len(sorted_others) >= _MANY_VALUES
        self.is_only_negative = value < 0 <= sorted_others[0]
        self.is_one_range_away = distance > span
        self.is_far = distance > 2 * span
        self.is_remote = distance > 10 * span
        self.is_detached = False
        if self.has_many_others:
            typical_step = np.median(np.diff(sorted_others))
            self.is_detached = distance > max(span / 10, 10 * typical_step)


def replace_missing_codes(
    column: Column,
    values: FloatArray,
    markers: MissingMarkers,
    log: Log,
    *,
    may_be_classes: bool = False,
) -> FloatArray:
    """Return the values with NaN for each code, or raise if one could be data."""
    for code, verdict in _find_codes(values[~np.isnan(values)], markers):
        text = as_text(code)
        is_code = values == code
        if may_be_classes or verdict is _Verdict.IN_DOUBT:
            others = f"the other values, {count(is_code.sum(), 'time')}"
            raise _doubtful_code_error(column, values, code, others)
        cells = count(is_code.sum(), "cell")
        log.note(f"Read {text} in {column} as missing, in {cells} (--not-missing={text}).")
        values = np.where(is_code, np.nan, values)
    return values


def refuse_new_codes(
    column: Column, values: FloatArray, span: tuple[float, float], markers: MissingMarkers
) -> None:
    """Raise for a value such as -999 that lies far outside the ``span`` of the training file."""
    low, high = span
    if not low < high:
        return
    for value in np.unique(values[(values < low) | (values > high)]):
        is_code = _is_long_code(value) and _is_implausible_nines(_Extreme(value, np.array(span)))
        if is_code and not markers.is_declared_data(value):
            raise _doubtful_code_error(column, values, value, "the training file's values")


def _doubtful_code_error(
    column: Column, values: FloatArray, code: float, others: str
) -> ValueError:
    text = as_text(code)
    place = column.locate(column.cells[int((values == code).argmax())])
    return ValueError(
        f"{place} lies apart from {others}. If it marks a gap, use --missing={text}; if it is "
        f"data, --not-missing={text}."
    )


def _find_codes(values: FloatArray, markers: MissingMarkers) -> Iterator[tuple[float, _Verdict]]:
    """Yield the values that are or may be codes, from each end of the range inwards."""
    distinct, counts = np.unique(values, return_counts=True)
    # One code must not hide another, so none that could be one counts among the measurements.
    suspects = _find_suspects(distinct)
    fewest_repeats = _fewest_repeats(values)
    from_lowest = zip(distinct, counts, strict=True)
    from_highest = zip(distinct[::-1], counts[::-1], strict=True)
    for end in (from_lowest, from_highest):
        for n_codes_beyond, (value, n_rows) in enumerate(end):
            others = distinct[~np.isin(distinct, [*suspects, value])]
            if value == 0 or len(others) < 2 or markers.is_declared_data(value):
                break
            # Next to a code, as 998 is to 999, one sighting counts as much as several.
            adjoins_code = n_codes_beyond > 0 and _is_usual_code(value)
            repeats = n_rows >= fewest_repeats or adjoins_code
            verdict = _judge(_Extreme(value, others), repeats)
            if verdict is _Verdict.DATA:
                break
            suspects.append(value)
            yield float(value), verdict


def _find_suspects(distinct: FloatArray) -> list[float]:
    """Return the usual codes at either end of the sorted values, and any few negative values."""
    suspects = [*takewhile(_is_usual_code, distinct), *takewhile(_is_usual_code, distinct[::-1])]
    negative = distinct[distinct < 0]
    if len(negative) <= _MOST_NEGATIVE_CODES:
        suspects.extend(negative)
    return suspects


def _fewest_repeats(values: FloatArray) -> int:
    """Pixels and counts of words are mostly 0 and coincide by chance, so there it takes 1%."""
    is_mostly_zero = np.count_nonzero(values) < len(values) / 2
    if is_mostly_zero:
        return max(_FEWEST_REPEATS, len(values) // 100)
    return _FEWEST_REPEATS


def _judge(extreme: _Extreme, repeats: bool) -> _Verdict:
    is_long_code = _is_long_code(extreme.value)
    if _may_be_price(extreme):
        is_suspect = is_long_code and extreme.is_far and repeats
        return _Verdict.IN_DOUBT if is_suspect else _Verdict.DATA
    if is_long_code and _is_implausible_nines(extreme):
        return _Verdict.CODE
    if not repeats:
        return _Verdict.DATA
    if is_long_code:
        return _judge_long_code(extreme)
    if extreme.is_only_negative:
        return _judge_only_negative(extreme)
    if extreme.is_far and (extreme.has_many_others or _is_positive_code(extreme.value)):
        return _Verdict.IN_DOUBT
    return _Verdict.DATA


def _judge_long_code(extreme: _Extreme) -> _Verdict:
    """Judge a value such as 998 or -888 that repeats."""
    if extreme.is_remote or (extreme.is_far and extreme.has_many_others):
        return _Verdict.CODE
    if extreme.is_detached or extreme.is_one_range_away:
        return _Verdict.IN_DOUBT
    return _Verdict.DATA


def _judge_only_negative(extreme: _Extreme) -> _Verdict:
    """Judge a negative value that repeats, where the data are not negative."""
    if extreme.is_far and extreme.has_many_others:
        return _Verdict.CODE
    if extreme.is_detached or (extreme.is_far and extreme.value <= _HIGHEST_NEGATIVE_CODE):
        return _Verdict.IN_DOUBT
    return _Verdict.DATA


def _may_be_price(extreme: _Extreme) -> bool:
    """Whether a value such as 999 stands among others that mostly end in 9, as prices do."""
    if not _is_positive_code(extreme.value):
        return False
    end_in_nine = [as_text(value).endswith("9") for value in extreme.others[:_SAMPLE_VALUES]]
    return sum(end_in_nine) > len(end_in_nine) / 2


def _is_implausible_nines(extreme: _Extreme) -> bool:
    if not _NINES.fullmatch(as_text(extreme.value)):
        return False
    return extreme.is_remote or extreme.is_only_negative or (extreme.is_far and extreme.value < 0)


def _is_usual_code(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(as_text(value)))


def _is_positive_code(value: float) -> bool:
    return value > 0 and _is_usual_code(value)


def _is_long_code(value: float) -> bool:
    """Whether a usual code has three digits or more, or is -99."""
    low, high = _EVERYDAY_RANGE
    return _is_usual_code(value) and not low < value <= high
