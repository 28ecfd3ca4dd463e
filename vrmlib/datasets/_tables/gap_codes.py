"""Find the numbers, such as -999, that stand for a missing value."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, count
from vrmlib.datasets._tables.cells import Column, Log
from vrmlib.datasets._tables.numbers import Markers

# As code books write them: 99, -999.9, 9998, 888.
_USUAL_CODE = re.compile(r"-?(9+[789]|88+|77+)(\.9+)?")
# Fewer different values may be the levels of an experiment, at any distances.
_MANY_VALUES = 10


def without_gap_codes(
    column: Column, values: FloatArray, markers: Markers, log: Log, *, may_be_classes: bool = False
) -> FloatArray:
    """Return the values with NaN for each code, or raise if one could be a measurement."""
    for code, is_sure in _find_codes(values[~np.isnan(values)]):
        text, is_code = as_text(code), values == code
        if markers.is_data(code):
            continue
        if may_be_classes or not is_sure:
            place = column.locate(column.cells[int(is_code.argmax())])
            raise ValueError(
                f"{place} lies far outside the other values, {count(is_code.sum(), 'time')}. If "
                f"it marks a gap, use --missing={text}; if it is data, --not-missing={text}."
            )
        cells = count(is_code.sum(), "cell")
        log.note(f"Read {text} in {column} as missing, in {cells} (--not-missing={text}).")
        values = np.where(is_code, np.nan, values)
    return values


def _find_codes(values: FloatArray) -> Iterator[tuple[float, bool]]:
    """Yield each value at either end that may be a code, and whether it surely is."""
    distinct, repeats = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return
    usual = [*takewhile(_is_usual_code, distinct), *takewhile(_is_usual_code, distinct[::-1])]
    # Pixels and counts of words are mostly 0, and a few of them coincide by chance.
    fewest = max(3, len(values) // 100 if 2 * np.count_nonzero(values) < len(values) else 0)
    for value in sorted({distinct[0], distinct[-1], *usual} - {0.0}):
        n_repeats = repeats[np.searchsorted(distinct, value)]
        if n_repeats < fewest and value not in usual:
            continue
        rest = distinct[~np.isin(distinct, [value, *usual])]
        if len(rest) > 1 and (is_sure := _judge(value, rest, n_repeats >= fewest)) is not None:
            yield float(value), is_sure


def _is_usual_code(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(repr(float(value)).removesuffix(".0")))


def _judge(value: float, rest: FloatArray, repeats: bool) -> bool | None:
    """Return True for a code, None for data and False if in doubt. ``rest`` is in order."""
    gap = max(rest[0] - value, value - rest[-1])
    is_apart, is_far = gap > np.ptp(rest), gap > 2 * np.ptp(rest)
    is_only_negative = value <= -9 and rest[0] >= 0
    if _is_usual_code(value) and (value < 0 or value > 100):
        # Prices end in nines too.
        is_price = np.mean([as_text(each).endswith("9") for each in rest[:50]]) > 0.5
        if is_far or (is_only_negative and repeats):
            return not is_price
        return False if is_apart and repeats else None
    if not repeats:
        return None
    are_many = len(rest) >= _MANY_VALUES
    if is_far and (are_many or is_only_negative or _is_usual_code(value)):
        return bool(are_many and is_only_negative)
    is_detached = are_many and is_only_negative and gap > 10 * np.median(np.diff(rest))
    return False if is_detached else None
