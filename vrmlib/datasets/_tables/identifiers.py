"""Tell columns that name rows from columns that measure them, and group rows by their ids.

An id can predict the target, because rows are often numbered class by class. A wrongly dropped
feature does harm too, so a column goes only on clear evidence.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text, listing
from vrmlib.datasets._tables.grid import Column, normalize_name

# Up to this many different values may be a category.
_MANY_VALUES = 20
# With more rows to each value, a column is as likely a category as an id.
_MOST_ROWS_PER_SUBJECT = 20
# A column named "patient" with two values may say yes or no.
_FEWEST_SUBJECTS = 3

# Whole numbers are taken to number the rows only if there are enough, and most of them differ.
_FEWEST_NUMBERED_ROWS = 10
_LEAST_DISTINCT_SHARE = 0.7
# An index keeps the gaps of rows that were filtered out: up to two in three.
_MOST_INDEX_STEP = 3
# Years start between these, and span less than five centuries.
_FIRST_YEARS = (1500, 2100)
_MOST_YEARS = 499
# Serial numbers have five digits or more, seldom end in 0 as amounts do, and tend to ascend.
_SMALLEST_SERIAL = 10_000
_MOST_ROUND_SHARE = 0.3
_LEAST_ASCENDING_SHARE = 0.8

# More words than this are free text, which repeats for other reasons than a name does.
_MOST_WORDS_IN_A_NAME = 3
# A text that more of the rows share is a placeholder, such as "none".
_MOST_SHARE_OF_A_NAME = 0.1

# Where the words of "PassengerId", "caseNo" and "passenger.id" meet.
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=I[dD]\b|N[or]\b)|[-.]")
_DIGIT = re.compile(r"\d")

# The patterns below match a name in lower case, with spaces between its words.
_PERSON = "patient|participant|respondent|subject|subj"
# A column called "person" or "case" may just as well count them.
_COUNTABLE = "animal|case|client|customer|employee|mouse|person|rat|sample|speaker|student|user"
_SUBJECT = f"({_PERSON}|{_COUNTABLE})"
_RECORD = f"(row|obs|observation|record|serial|{_SUBJECT})"
_NUMBER = "(no|nr|num|number|index|idx|#)"

# "store id", "id of store", "studentid"
_ID_NAME = re.compile(rf"(.* )?(id|uuid|guid|identifier)( {_NUMBER})?|id .*|{_RECORD}id")
# "id", "patient", "patient id", "user name", "case no"
_SUBJECT_NAME = re.compile(rf"id|{_SUBJECT}( ?id| code| name| {_NUMBER})?")
_COUNTABLE_NAME = re.compile(_COUNTABLE)
# "row", "sample code number", "no", and what pandas and R call a saved index. "No" may be nitric
# oxide and "index" a price index, so these need the values to agree.
_COUNTER_NAME = re.compile(
    rf"({_RECORD}|(.* )?(code|key))( {_NUMBER})?|{_NUMBER}|unnamed: \d+|rownames"
)
# "ptid", "bed no", "user"
_POSSIBLE_ID_NAME = re.compile(rf".*id|.*( {_NUMBER}|#)|{_SUBJECT}")
# What an experiment sweeps in even steps, so that it looks like a counter.
_MEASURE_NAME = re.compile(
    r"\b(t|x|time|date|second|minute|hour|day|week|month|year|age|dose|step|size|rank|level|"
    r"temp|temperature|depth|distance|length|height|weight|angle|speed)s?\b"
)


# What a column's name says.


def _name_as_words(column: Column) -> str:
    """Return a name as lower-case words: "PassengerId" and "passenger.id" give "passenger id"."""
    return normalize_name(_WORD_BREAK.sub(" ", column.name))


def has_id_name(column: Column) -> bool:
    return column.has_name and bool(_ID_NAME.fullmatch(_name_as_words(column)))


def has_id_or_subject_name(column: Column) -> bool:
    """Whether the name promises one value for each case, which a count of the rows does not."""
    return has_id_name(column) or _has_subject_name(column)


def _has_subject_name(column: Column) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(_name_as_words(column)))


def _has_counter_name(column: Column) -> bool:
    return column.has_name and bool(_COUNTER_NAME.fullmatch(_name_as_words(column)))


def _has_measure_name(column: Column) -> bool:
    return bool(_MEASURE_NAME.search(_name_as_words(column)))


def _may_be_saved_index(column: Column) -> bool:
    return column.position == 1 and not column.has_name


# Whether a column is an id.


def why_identifier(column: Column, present: np.ndarray, n_distinct: int) -> str | None:
    """Return the evidence, in the values that are not missing, that a column is an id."""
    if _have_fractions(present):
        return None
    is_varied = n_distinct > _MANY_VALUES or n_distinct == len(present)
    if (is_varied and has_id_name(column)) or _identifies_subjects(column, present, n_distinct):
        return "its name marks an id"
    # The values must agree, since "paid" ends as "ptid" does.
    if _name_as_words(column).endswith("id") and _are_numbered_in_turn(present, n_distinct):
        return "its name and its values mark an id"
    if present.dtype != object:
        return _why_row_number(column, present, n_distinct)
    if n_distinct > max(_MANY_VALUES, len(present) / 2) or n_distinct == len(column.cells):
        return "most values differ, as in an id or free text"
    return None


def _identifies_subjects(column: Column, present: np.ndarray, n_distinct: int) -> bool:
    """Whether a column is named for subjects and its values agree: "subject" may be history."""
    if n_distinct < _FEWEST_SUBJECTS or not _has_subject_name(column):
        return False
    if has_id_name(column):
        return True
    are_many = n_distinct > _MANY_VALUES
    if present.dtype == object:
        if are_many:
            return True
        if not _share_a_stem(present):
            return False
    may_be_count = _COUNTABLE_NAME.fullmatch(_name_as_words(column))
    if not may_be_count or _come_in_runs(present):
        return True
    return are_many and (_are_consecutive(present, n_distinct) or _are_serial(present, n_distinct))


def _why_row_number(column: Column, numbers: FloatArray, n_distinct: int) -> str | None:
    """Return the evidence that whole numbers only number the rows."""
    n_rows = len(numbers)
    if n_rows < _FEWEST_NUMBERED_ROWS or n_distinct < _LEAST_DISTINCT_SHARE * n_rows:
        return None
    if _has_measure_name(column) or (_are_years(numbers) and not _has_counter_name(column)):
        return None
    are_distinct = n_distinct == n_rows
    if are_distinct and _are_consecutive(numbers, n_distinct):
        return "it counts the rows"
    if not (_has_counter_name(column) or _may_be_saved_index(column)):
        return None
    is_filtered_index = are_distinct and np.ptp(numbers) + 1 <= _MOST_INDEX_STEP * n_rows
    if is_filtered_index or _are_serial(numbers, n_distinct):
        return "it numbers the rows"
    return None


def may_be_counter(column: Column, numbers: FloatArray) -> bool:
    """Whether a column that was kept may number the rows all the same."""
    if len(numbers) < _MANY_VALUES or _have_fractions(numbers):
        return False
    if _has_measure_name(column) or _are_years(numbers):
        return False
    if _may_be_saved_index(column):
        return len(np.unique(numbers)) == len(numbers)
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def may_identify_subjects(column: Column, present: np.ndarray) -> bool:
    """Whether a column that was kept has the form of an id with a few rows to each value."""
    n_distinct = len(pd.unique(present))
    rows_per_value = len(present) / n_distinct
    if n_distinct <= _MANY_VALUES or not 2 <= rows_per_value <= _MOST_ROWS_PER_SUBJECT:
        return False
    if _have_fractions(present) or _has_measure_name(column):
        return False
    if present.dtype != object and _are_years(present):
        return False
    return bool(_POSSIBLE_ID_NAME.fullmatch(_name_as_words(column))) or _come_in_runs(present)


def _have_fractions(present: np.ndarray) -> bool:
    return present.dtype != object and bool((present % 1).any())


def _are_numbered_in_turn(present: np.ndarray, n_distinct: int) -> bool:
    """Whether many values were handed out in turn, as P01, P02 or 1, 1, 2, 2 are."""
    if n_distinct <= _MANY_VALUES:
        return False
    if present.dtype == object:
        return _share_a_stem(present)
    return _come_in_runs(present) and _are_consecutive(present, n_distinct)


def _share_a_stem(labels: np.ndarray) -> bool:
    """Whether the labels differ only in their digits, as S01 and S02 do."""
    return len({_DIGIT.sub("", label) for label in set(labels)}) == 1


def _come_in_runs(values: np.ndarray) -> bool:
    """Whether all the rows of each value stand together."""
    n_changes = np.count_nonzero(values[1:] != values[:-1])
    return n_changes == len(pd.unique(values)) - 1


def _are_consecutive(numbers: FloatArray, n_distinct: int) -> bool:
    """Whether the numbers run without a gap from 0, 1, or a start such as 101."""
    first = numbers.min()
    starts_a_count = first == 0 or first % 100 == 1
    return bool(starts_a_count and np.ptp(numbers) + 1 == n_distinct)


def _are_years(numbers: FloatArray) -> bool:
    earliest, latest = _FIRST_YEARS
    return bool(earliest < numbers.min() < latest and np.ptp(numbers) < _MOST_YEARS)


def _are_serial(numbers: FloatArray, n_distinct: int) -> bool:
    """Long, unrounded numbers that mostly ascend, or repeat far more often than amounts would."""
    if np.median(numbers) < _SMALLEST_SERIAL or np.mean(numbers % 10 == 0) > _MOST_ROUND_SHARE:
        return False
    n_rows = len(numbers)
    if n_rows >= _MANY_VALUES and np.mean(np.diff(numbers) >= 0) > _LEAST_ASCENDING_SHARE:
        return True
    # There are n^2 / 2 pairs, and about twice the interquartile range of values to draw from.
    lower, upper = np.percentile(numbers, [25, 75])
    repeats_by_chance = n_rows**2 / (4 * max(upper - lower, 1))
    return bool(n_rows - n_distinct > 5 + 5 * repeats_by_chance)


# What the ids say about the rows: that some belong together, or that none do.


def find_group_column(ids: Mapping[Column, np.ndarray]) -> Column | None:
    """Return the id that repeats. Of several, return the outermost, or else the subject's."""
    repeating = [column for column, values in ids.items() if _have_repeats(values)]
    certain = [column for column in repeating if not _may_be_free_text(column, ids[column])]
    if not certain:
        return next((column for column in repeating if _may_be_names(ids[column])), None)
    for column in certain:
        if all(_is_nested(ids[other], within=ids[column]) for other in certain):
            return column
    subjects = [column for column in certain if _has_subject_name(column)]
    if len(subjects) == 1:
        return subjects[0]
    options = " or ".join(f"--groups {column.position}" for column in certain)
    raise ValueError(
        f"Several ids repeat: {listing(certain)}. Say which rows belong together with {options}, "
        "or --drop these columns if the rows are separate cases."
    )


def group_labels(column: Column, values: np.ndarray) -> np.ndarray:
    """Return the ids as text. A row that has none is a group of its own."""
    labels = [
        f"(row {row})" if is_missing else as_text(value)
        for value, is_missing, row in zip(values, pd.isna(values), column.row_numbers, strict=True)
    ]
    return np.array(labels, dtype=object)


def are_separate_cases(ids: Mapping[Column, np.ndarray]) -> bool:
    """Whether an id tells every row from every other, so that equal rows are no copies."""
    return any(
        has_id_or_subject_name(column) and pd.Series(values).nunique() == len(values)
        for column, values in ids.items()
    )


def _have_repeats(values: np.ndarray) -> bool:
    return not pd.Series(values).dropna().is_unique


def _may_be_free_text(column: Column, values: np.ndarray) -> bool:
    return values.dtype == object and not has_id_or_subject_name(column)


def _may_be_names(labels: np.ndarray) -> bool:
    counts = pd.Series(labels).value_counts()
    is_short = np.median([len(label.split()) for label in counts.index]) <= _MOST_WORDS_IN_A_NAME
    return bool(is_short and counts.max() <= _MOST_SHARE_OF_A_NAME * len(labels))


def _is_nested(ids: np.ndarray, *, within: np.ndarray) -> bool:
    """Whether each id goes with just one of the outer ids, as a visit does with a patient."""
    pairs = pd.DataFrame({"inner": ids, "outer": within}).dropna()
    return pairs.drop_duplicates()["inner"].is_unique
