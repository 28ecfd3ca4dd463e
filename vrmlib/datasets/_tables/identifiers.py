"""Tell columns that name rows from columns that measure them.

An id can predict the target, because rows are often numbered class by class. A wrongly dropped
feature does harm too, so a column goes only on clear evidence.
"""

import re

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib.datasets._tables.cells import Column, fold

_MANY_VALUES = 20
_SUBJECT = "(sample|case|subject|subj|patient|participant|person|respondent|animal|customer|user)"
_UNIT = f"(row|obs|observation|record|serial|{_SUBJECT})"
_NUMBER = "(no|nr|num|number|index|idx|#)"
_ID_NAME = re.compile(rf"(.* )?(id|uuid|guid|identifier)( {_NUMBER})?|id .*|{_UNIT}id")
_SUBJECT_NAME = re.compile(rf"id|{_SUBJECT}( ?id| code| name| {_NUMBER})?")
# "No" may be nitric oxide and "index" a price index, so these need the values to agree.
_COUNTER = re.compile(rf"({_UNIT}|(.* )?(code|key))( {_NUMBER})?|{_NUMBER}|unnamed: \d+|rownames")
_MEASURE_NAME = re.compile(
    r"\b(t|x|time|date|second|minute|hour|day|week|month|year|age|dose|step|size|rank|level|"
    r"temp|temperature|depth|distance|length|height|weight|angle|speed)s?\b"
)


def has_id_name(column: Column) -> bool:
    return column.has_name and bool(_ID_NAME.fullmatch(_words(column)))


def names_cases(column: Column) -> bool:
    """Whether the name promises one value for each case, which a count of the rows does not."""
    return has_id_name(column) or bool(_SUBJECT_NAME.fullmatch(_words(column)))


def _names_subjects(column: Column, present: np.ndarray, n_distinct: int) -> bool:
    """The values must agree, since a subject may be history and a patient "yes" or "no"."""
    if n_distinct < 3 or not _SUBJECT_NAME.fullmatch(_words(column)):
        return False
    is_numbered = present.dtype != object or all(re.search(r"\d", label) for label in set(present))
    return has_id_name(column) or is_numbered or n_distinct > _MANY_VALUES


def why_identifier(column: Column, present: np.ndarray, n_distinct: int) -> str | None:
    """Return the evidence, in the values that are not missing, that a column is an id."""
    n = len(present)
    if present.dtype != object and (present % 1).any():
        return None
    is_varied_id = has_id_name(column) and (n_distinct > _MANY_VALUES or n_distinct == n)
    if is_varied_id or _names_subjects(column, present, n_distinct):
        return "its name marks an id"
    if present.dtype == object:
        is_varied = n_distinct > min(max(_MANY_VALUES, n / 2), len(column.cells) - 1)
        return "most values differ, as in an id or free text" if is_varied else None
    if n < 10 or n_distinct < 0.7 * n or _MEASURE_NAME.search(_words(column)):
        return None
    first, span, is_distinct = present.min(), np.ptp(present) + 1, n_distinct == n
    has_counter_name = column.has_name and _COUNTER.fullmatch(_words(column))
    if _are_years(present) and not has_counter_name:
        return None
    if is_distinct and span == n_distinct and (first in (0, 1) or first % 100 == 1):
        return "it counts the rows"
    is_suspect = has_counter_name or (column.position == 1 and not column.has_name)
    if is_suspect and ((is_distinct and span <= 3 * n) or _are_serial(present, n_distinct)):
        return "it numbers the rows"
    return None


def may_be_counter(column: Column, numbers: FloatArray) -> bool:
    """Say whether a column that was kept may number the rows all the same."""
    if len(numbers) < _MANY_VALUES or (numbers % 1 != 0).any():
        return False
    if _MEASURE_NAME.search(_words(column)) or _are_years(numbers):
        return False
    if column.position == 1 and not column.has_name:
        return len(np.unique(numbers)) == len(numbers)
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _are_years(numbers: FloatArray) -> bool:
    return bool(1500 < numbers.min() < 2100 and np.ptp(numbers) < 499)


def _words(column: Column) -> str:
    """Return a name as lower-case words: "PassengerId" and "passenger.id" give "passenger id"."""
    return fold(re.sub(r"(?<=[a-z])(?=I[dD]\b|N[or]\b)|[-.]", " ", column.name))


def _are_serial(numbers: FloatArray, n_distinct: int) -> bool:
    """Long, unrounded numbers that mostly ascend, or repeat far more often than amounts would."""
    if np.median(numbers) < 10_000 or np.mean(numbers % 10 == 0) > 0.3:
        return False
    n, (lower, upper) = len(numbers), np.percentile(numbers, [25, 75])
    repeats_by_chance = n**2 / (4 * max(upper - lower, 1))
    ascends = n >= _MANY_VALUES and np.mean(np.diff(numbers) >= 0) > 0.8
    return bool(ascends or n - n_distinct > 5 + 5 * repeats_by_chance)
