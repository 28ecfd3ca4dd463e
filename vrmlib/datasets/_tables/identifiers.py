"""Tell columns that name rows from columns that measure them.

An id can predict the target, because rows are often numbered class by class. A wrongly dropped
feature does harm too, so a column goes only on clear evidence.
"""

import re

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib.datasets._tables.cells import Column, fold

_MANY_VALUES = 20
# With more rows to each value, a column is as likely a category as an id.
_MOST_VISITS = 20
_PERSON = "patient|participant|respondent|subject|subj"
# A column called "person" or "case" may just as well count them.
_COUNTABLE = "animal|case|client|customer|employee|mouse|person|rat|sample|speaker|student|user"
_SUBJECT = f"({_PERSON}|{_COUNTABLE})"
_UNIT = f"(row|obs|observation|record|serial|{_SUBJECT})"
_NUMBER = "(no|nr|num|number|index|idx|#)"
_ID_NAME = re.compile(rf"(.* )?(id|uuid|guid|identifier)( {_NUMBER})?|id .*|{_UNIT}id")
_SUBJECT_NAME = re.compile(rf"id|{_SUBJECT}( ?id| code| name| {_NUMBER})?")
# "No" may be nitric oxide and "index" a price index, so these need the values to agree.
_COUNTER = re.compile(rf"({_UNIT}|(.* )?(code|key))( {_NUMBER})?|{_NUMBER}|unnamed: \d+|rownames")
# So do these, since "paid" ends as "ptid" does.
_FUSED_ID_NAME = re.compile(r".*id")
_POSSIBLE_ID_NAME = re.compile(rf".*id|.*( {_NUMBER}|#)|{_SUBJECT}")
_MEASURE_NAME = re.compile(
    r"\b(t|x|time|date|second|minute|hour|day|week|month|year|age|dose|step|size|rank|level|"
    r"temp|temperature|depth|distance|length|height|weight|angle|speed)s?\b"
)


def has_id_name(column: Column) -> bool:
    return column.has_name and bool(_ID_NAME.fullmatch(_words(column)))


def names_cases(column: Column) -> bool:
    """Whether the name promises one value for each case, which a count of the rows does not."""
    return has_id_name(column) or is_named_for_subjects(column)


def is_named_for_subjects(column: Column) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(_words(column)))


def _names_subjects(column: Column, present: np.ndarray, n_distinct: int) -> bool:
    """The values must agree, since a subject may be history and a patient "yes" or "no"."""
    if n_distinct < 3 or not is_named_for_subjects(column):
        return False
    if has_id_name(column):
        return True
    are_many, are_labels = n_distinct > _MANY_VALUES, present.dtype == object
    if are_labels and (are_many or not _share_a_stem(present)):
        return are_many
    if not re.fullmatch(_COUNTABLE, _words(column)) or _come_in_runs(present):
        return True
    return are_many and (_count_from_one(present, n_distinct) or _are_serial(present, n_distinct))


def why_identifier(column: Column, present: np.ndarray, n_distinct: int) -> str | None:
    """Return the evidence, in the values that are not missing, that a column is an id."""
    n = len(present)
    if present.dtype != object and (present % 1).any():
        return None
    is_varied_id = has_id_name(column) and (n_distinct > _MANY_VALUES or n_distinct == n)
    if is_varied_id or _names_subjects(column, present, n_distinct):
        return "its name marks an id"
    if _FUSED_ID_NAME.fullmatch(_words(column)) and _are_numbered(present, n_distinct):
        return "its name and its values mark an id"
    if present.dtype == object:
        is_varied = n_distinct > min(max(_MANY_VALUES, n / 2), len(column.cells) - 1)
        return "most values differ, as in an id or free text" if is_varied else None
    if n < 10 or n_distinct < 0.7 * n or _MEASURE_NAME.search(_words(column)):
        return None
    span, is_distinct = np.ptp(present) + 1, n_distinct == n
    has_counter_name = column.has_name and _COUNTER.fullmatch(_words(column))
    if _are_years(present) and not has_counter_name:
        return None
    if is_distinct and _count_from_one(present, n_distinct):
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


def may_name_subjects(column: Column, present: np.ndarray) -> bool:
    """Say whether a column that was kept has the form of an id with a few rows to each value."""
    n_distinct = len(pd.unique(present))
    if n_distinct <= _MANY_VALUES or not 2 <= len(present) / n_distinct <= _MOST_VISITS:
        return False
    if present.dtype != object and ((present % 1).any() or _are_years(present)):
        return False
    if _MEASURE_NAME.search(words := _words(column)):
        return False
    return bool(_POSSIBLE_ID_NAME.fullmatch(words)) or _come_in_runs(present)


def _are_numbered(present: np.ndarray, n_distinct: int) -> bool:
    """Whether many values were handed out in turn, as P01, P02 or 1, 1, 2, 2 are."""
    if n_distinct <= _MANY_VALUES:
        return False
    if present.dtype == object:
        return _share_a_stem(present)
    return _come_in_runs(present) and _count_from_one(present, n_distinct)


def _share_a_stem(labels: np.ndarray) -> bool:
    """Whether the labels differ only in their digits, as S01 and S02 do."""
    return len({re.sub(r"\d", "", label) for label in set(labels)}) == 1


def _come_in_runs(values: np.ndarray) -> bool:
    """Whether all the rows of each value stand together."""
    return np.count_nonzero(values[1:] != values[:-1]) == len(pd.unique(values)) - 1


def _count_from_one(numbers: FloatArray, n_distinct: int) -> bool:
    """Whether the numbers run without a gap from 0, 1, or a start such as 101."""
    first = numbers.min()
    return bool(np.ptp(numbers) + 1 == n_distinct and (first == 0 or first % 100 == 1))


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
