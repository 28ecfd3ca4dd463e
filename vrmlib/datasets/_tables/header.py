"""Find the row that names the columns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.grid import FileRow, Log, normalize_name
from vrmlib.datasets._tables.profile import TableProfile

# The header is sought among this many rows.
LONGEST_PREAMBLE = 1000
# A text that recurs in its column within this many rows is a label, and no name.
_ROWS_TO_FIND_LABELS = 300

# Columns may be named by numbers, such as wavelengths or years. These tell them from data.
_FEWEST_EVEN_STEPS = 3
_STEP_TOLERANCE = 0.05
_YEARS = (1800, 2100)
_FEWEST_YEARS = 3
_FEWEST_ORDERED_NAMES = 9
# Data are out of order if this share of the steps along their last rows go the other way.
_SHARE_OUT_OF_ORDER = 0.25
_ROWS_TO_JUDGE_ORDER = 20


def find_header(
    rows: Sequence[FileRow], profile: TableProfile, target: str, log: Log
) -> FileRow | None:
    """Return the row that holds the target's name, or else words where numbers belong."""
    top = _rows_down_to_data(rows, profile)
    wide = [row for row in top if profile.is_wide(row)]
    completed = [row for row, below in pairwise(top) if fills_gaps(below, row, profile)]
    candidates = wide + completed

    with_target = [row for row in candidates if _names_target(row, rows, target)]
    if with_target:
        return max(with_target, key=lambda row: (len(set(row.filled)), row.number))

    with_words = [row for row in candidates if _has_more_words_than_numbers(row, profile)]
    header: FileRow | None
    if with_words:
        header = max(with_words, key=lambda row: _rank_as_header(row, profile))
    else:
        header = _first_row_if_names(wide, rows, profile)
    if header is not None and profile.tally(header).favours_data and not counts_from_zero(header):
        log.warn(f"Took row {header.number} for the columns' names. If it is data, use --header 0.")
    return header


def fills_gaps(below: FileRow, row: FileRow, profile: TableProfile) -> bool:
    """Whether a row leaves gaps among its names, most of which the row below fills with words."""
    if len(row.filled) < 2 or row.starts_with_key:
        return False
    gaps = [i for i in range(1, profile.width) if row.at(i) == ""]
    n_filled = sum(below.at(i) != "" for i in gaps)
    return n_filled > len(gaps) / 2 and not profile.tally(below).numbers


def _rows_down_to_data(rows: Sequence[FileRow], profile: TableProfile) -> list[FileRow]:
    """Return the rows that may be the header: those up to the first that looks like data."""
    top: list[FileRow] = []
    for row in rows[:LONGEST_PREAMBLE]:
        # Of a block of comments, only the last line can be the header.
        if top and top[-1].has_comment_mark and row.has_comment_mark:
            top.pop()
        top.append(row)
        if _looks_like_data(row, profile):
            break
    return top


def _looks_like_data(row: FileRow, profile: TableProfile) -> bool:
    if row.has_comment_mark or not profile.is_wide(row):
        return False
    tally = profile.tally(row)
    if profile.numeric_columns:
        return tally.numbers > 0 and tally.words == 0
    return tally.known_labels > 0 and tally.new_labels == 0


def _names_target(row: FileRow, rows: Sequence[FileRow], target: str) -> bool:
    """Whether a row holds the target's name, rather than a label that is spelt the same."""
    names = [normalize_name(cell) for cell in row.cells]
    if target.isdecimal() or normalize_name(target) not in names:
        return False
    i = names.index(normalize_name(target))
    others = [other for other in rows[:_ROWS_TO_FIND_LABELS] if other.cells != row.cells]
    return sum(other.at(i) == row.at(i) for other in others) < 2


def _has_more_words_than_numbers(row: FileRow, profile: TableProfile) -> bool:
    tally = profile.tally(row)
    return tally.words > tally.numbers


def _rank_as_header(row: FileRow, profile: TableProfile) -> tuple[bool, int, bool]:
    """Prefer the table's width, then the most different names, then a row that is no comment."""
    fits_width = abs(len(row.cells) - profile.width) <= 1
    # Rows of units or of group names repeat themselves, or leave gaps.
    n_names = min(len(set(row.filled)), profile.width)
    return fits_width, n_names, not row.has_comment_mark


def _first_row_if_names(
    wide: list[FileRow], rows: Sequence[FileRow], profile: TableProfile
) -> FileRow | None:
    """Judge the first row of a table, where no row has more words than numbers."""
    for row in wide:
        if row.has_comment_mark or profile.is_remark(row):
            continue
        if profile.numeric_columns:
            are_names = _numbers_are_names(row, rows, profile)
        else:
            are_names = _labels_are_names(row, rows, profile)
        return row if are_names else None
    return None


def _labels_are_names(row: FileRow, rows: Sequence[FileRow], profile: TableProfile) -> bool:
    """Whether a row has a label that occurs once, or none that occurs outside its own copies."""
    if profile.tally(row).new_labels > 0:
        return True
    n_copies = sum(other.cells == row.cells for other in rows)
    return all(counts[row.at(i)] <= n_copies for i, counts in profile.label_columns.items())


def _numbers_are_names(row: FileRow, rows: Sequence[FileRow], profile: TableProfile) -> bool:
    """Whether a row's numbers name the columns. Raise if they could as well be data."""
    if counts_from_zero(row):
        return True
    values = profile.numeric_values(row)
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    if profile.tally(row).words or _are_even(steps):
        raise ValueError(
            f"Row {row.number} could be names or data. "
            f"Use --header {row.number} for names, or --header 0 for data."
        )
    are_ordered = bool((steps > 0).all() or (steps < 0).all())
    may_be_axis = are_ordered and (_are_years(values) or len(values) >= _FEWEST_ORDERED_NAMES)
    # Years or wavelengths, unless the rows below are in order too, as running totals are.
    if may_be_axis and _data_are_out_of_order(rows, steps[0], profile):
        return True
    are_distinct = len(set(row.filled)) == len(row.filled)
    return (are_ordered or _are_whole(values)) and are_distinct and profile.stands_out(row)


def counts_from_zero(row: FileRow) -> bool:
    """pandas names columns 0, 1, 2 when it is given no names."""
    return all(as_text(cell) == str(i) for i, cell in enumerate(row.filled))


def _are_even(steps: FloatArray) -> bool:
    if len(steps) < _FEWEST_EVEN_STEPS or steps[0] == 0:
        return False
    return np.allclose(steps, steps[0], rtol=_STEP_TOLERANCE)


def _are_whole(values: FloatArray) -> bool:
    return bool((values % 1 == 0).all())


def _are_years(values: FloatArray) -> bool:
    if len(values) < _FEWEST_YEARS or not _are_whole(values):
        return False
    earliest, latest = _YEARS
    return bool(earliest < values.min() and values.max() < latest)


def _data_are_out_of_order(
    rows: Sequence[FileRow], direction: float, profile: TableProfile
) -> bool:
    values = [profile.numeric_values(row) for row in rows[-_ROWS_TO_JUDGE_ORDER:]]
    go_against = np.diff(values, axis=1) * direction < 0
    return bool(go_against.mean() > _SHARE_OUT_OF_ORDER)
