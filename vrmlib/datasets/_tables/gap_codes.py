"""Find the numbers, such as -999, that stand for a missing value."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count
from vrmlib.datasets._tables.cells import Column, Log
from vrmlib.datasets._tables.numbers import Markers

# As code books write them. Only the nines are rare enough in data to be trusted on one sighting.
_NINES = re.compile(r"-?99+(\.9{1,3})?")
_USUAL_CODE = re.compile(r"-?(9+[6-9]|88+|77+)(\.9+)?")
# Surveys mark their kinds of gap with a few negative numbers, such as -7, -8 and -9.
_MOST_NEGATIVE_CODES, _HIGHEST_NEGATIVE_CODE = 4, -7
# Fewer different values may be the levels of an experiment, at any distances.
_MANY_VALUES = 10


def without_gap_codes(
    column: Column, values: FloatArray, markers: Markers, log: Log, *, may_be_classes: bool = False
) -> FloatArray:
    """Return the values with NaN for each code, or raise if one could be a measurement."""
    for code, is_sure in _find_codes(values[~np.isnan(values)], markers):
        text, is_code = as_text(code), values == code
        if may_be_classes or not is_sure:
            place = column.locate(column.cells[int(is_code.argmax())])
            raise ValueError(
                f"{place} lies apart from the other values, {count(is_code.sum(), 'time')}. If "
                f"it marks a gap, use --missing={text}; if it is data, --not-missing={text}."
            )
        cells = count(is_code.sum(), "cell")
        log.note(f"Read {text} in {column} as missing, in {cells} (--not-missing={text}).")
        values = np.where(is_code, np.nan, values)
    return values


def _find_codes(values: FloatArray, markers: Markers) -> Iterator[tuple[float, bool]]:
    """Yield the codes at each end, from the outside in, and whether each surely is one."""
    distinct, counts = np.unique(values, return_counts=True)
    ends = [(distinct, counts), (distinct[::-1], counts[::-1])]
    # One code must not hide another, so none that could be one counts among the measurements.
    suspects = [value for end, _ in ends for value in takewhile(_is_usual_code, end)]
    if len(negative := distinct[distinct < 0]) <= _MOST_NEGATIVE_CODES:
        suspects += list(negative)
    # Pixels and counts of words are mostly 0, and a few of them coincide by chance.
    fewest = max(3, len(values) // 100 if 2 * np.count_nonzero(values) < len(values) else 0)
    for end in ends:
        for place, (value, n_rows) in enumerate(zip(*end, strict=True)):
            suspects.append(value)
            rest = distinct[~np.isin(distinct, suspects)]
            repeats = n_rows >= fewest or (place > 0 and _is_usual_code(value))
            may_be_code = value != 0 and len(rest) > 1 and not markers.is_data(value)
            if not may_be_code or (is_sure := _judge(value, rest, repeats)) is None:
                suspects.pop()
                break
            yield float(value), is_sure


def _is_usual_code(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(as_text(value)))


def _judge(value: float, rest: FloatArray, repeats: bool) -> bool | None:
    """Return True for a code, None for data and False if in doubt. ``rest`` is in order."""
    gap, span = max(rest[0] - value, value - rest[-1]), np.ptp(rest)
    is_far, is_remote, are_many = gap > 2 * span, gap > 10 * span, len(rest) >= _MANY_VALUES
    is_detached = are_many and gap > max(span / 10, 10 * np.median(np.diff(rest)))
    is_only_negative = value < 0 <= rest[0]
    is_long_code = _is_usual_code(value) and (value <= -99 or value > 100)
    is_usual_top = value > 0 and _is_usual_code(value)
    # Prices end in nines too.
    if is_usual_top and np.mean([as_text(each).endswith("9") for each in rest[:50]]) > 0.5:
        return False if is_long_code and is_far and repeats else None
    is_nines = is_long_code and _NINES.fullmatch(as_text(value))
    if is_nines and (is_remote or is_only_negative or (is_far and value < 0)):
        return True
    if not repeats:
        return None
    if is_far and are_many:
        return bool(is_long_code or is_only_negative)
    is_survey_code = is_only_negative and value <= _HIGHEST_NEGATIVE_CODE
    if is_far and (is_survey_code or is_long_code or is_usual_top):
        return bool(is_long_code and is_remote)
    if is_long_code:
        return False if is_detached or gap > span else None
    return False if is_detached and is_only_negative else None
