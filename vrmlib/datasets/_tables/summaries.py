"""Find the rows that hold a total, a mean or another statistic of other rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from vrmlib._checks import FloatArray
from vrmlib.datasets._tables.grid import FileRow
from vrmlib.datasets._tables.numbers import guess_floats
from vrmlib.datasets._tables.profile import TableProfile

# What a row calls each statistic, by the name of the function of NumPy that computes it.
_STATISTICS = {
    "sum": r"(.* |sub-?)?totals?|total .*|totale|totaal|sum|summe|suma|gesamt",
    "mean": r"mean|average|avg",
    "std": r"sd|std|stdev|std\.? dev",
    "median": r"median",
    "min": r"min|minimum",
    "max": r"max|maximum",
    "size": r"count",
    "var": r"var|variance",
    "ptp": r"range",
}
# Any of those names, in a group named for its statistic, and then any punctuation.
_NAME_GROUPS = "|".join(f"(?P<{statistic}>{names})" for statistic, names in _STATISTICS.items())
_STATISTIC_NAME = re.compile(rf"(?i)(?:{_NAME_GROUPS})\W*")
# A row of zeros can be the least or the median row, so only these are tried with no further sign.
_TELLING_STATISTICS = ("sum", "mean", "std", "size")

# This many rows at the end are checked even if they name no statistic.
LAST_ROWS = 8
# Names are sought in the first columns, and numbers are compared in the last.
_NAME_COLUMNS = 30
_VALUE_COLUMNS = 8
# A word that occurs this often is a label. Checking each of its rows would also be slow.
_MOST_SUBTOTALS = 500
# Values are clipped to this, so that their squares do not overflow.
_LARGEST_VALUE = 1e100

_SIGNIFICANT_DIGITS = 6
# Just over half of the last digit shown.
_ROUNDING = 0.51
# The terms of a sum may have been rounded after they were added.
_RELATIVE_ERROR_OF_A_SUM = 1e-3
# A row with no name is a summary if data would match so well less often than this.
_CHANCE_OF_A_MATCH = 1e-4


class Summaries(NamedTuple):
    """The rows that are, or look like, statistics of other rows."""

    named: list[FileRow]  # equal to the statistic that they name
    unnamed: list[FileRow]  # equal to a statistic, though they name none
    unequal: list[FileRow]  # named or placed like a summary, but with other numbers


def find_summaries(rows: Sequence[FileRow], profile: TableProfile) -> Summaries:
    statistics = _find_named_statistics(rows, profile)
    values = _last_numeric_columns(rows, profile)
    last_rows = range(max(len(rows) - LAST_ROWS, 0), len(rows))
    is_data = np.ones(len(rows), dtype=bool)
    summaries = Summaries([], [], [])
    # The first row is checked last, since it may sum up the data below it.
    for i in [*sorted({*statistics, *last_rows} - {0}), 0]:
        row, statistic = rows[i], statistics.get(i)
        blocks = _blocks_to_summarise(values, is_data, i)
        if statistic is not None:
            if _equals_named(values[i], blocks, statistic):
                is_data[i] = False
                summaries.named.append(row)
            elif statistic == "sum" or i == 0 or i in last_rows:
                summaries.unequal.append(row)
            continue
        tally = profile.tally(row)
        follows_summary = i > 0 and i in last_rows and not is_data[i - 1]
        is_set_apart = follows_summary or tally.new_labels > tally.known_labels
        if _equals_any(values[i], blocks, is_set_apart):
            is_data[i] = False
            summaries.unnamed.append(row)
        elif follows_summary and not tally.known_labels:
            summaries.unequal.append(row)
    return summaries


def _find_named_statistics(rows: Sequence[FileRow], profile: TableProfile) -> dict[int, str | None]:
    """Return the statistic that each row names, by the row's index.

    It is None where the name repeats, since "Average" may be an ordinary category and "SD" a
    state. Only totals come more than once.
    """
    first_columns = set(range(min(profile.width, _NAME_COLUMNS)))
    statistics: dict[int, str | None] = {}
    for column in {0} | (first_columns - profile.numeric_columns.keys()):
        cells = [row.at(column) for row in rows]
        statistic_of = {}
        for cell, n_rows in Counter(cells).items():
            match = _STATISTIC_NAME.fullmatch(str(cell))
            if match and n_rows < _MOST_SUBTOTALS:
                may_be_label = n_rows > 1 and match.lastgroup != "sum"
                statistic_of[cell] = None if may_be_label else match.lastgroup
        statistics |= {
            i: statistic_of[cell] for i, cell in enumerate(cells) if cell in statistic_of
        }
    return statistics


def _last_numeric_columns(rows: Sequence[FileRow], profile: TableProfile) -> FloatArray:
    """Return an array of shape (n_rows, n_columns), which may have no columns."""
    indices = list(profile.numeric_columns)[-_VALUE_COLUMNS:]
    columns = [guess_floats([row.at(i) for row in rows]) for i in indices]
    values = np.reshape(columns, (-1, len(rows))).T
    return values.clip(-_LARGEST_VALUE, _LARGEST_VALUE)


def _blocks_to_summarise(values: FloatArray, is_data: np.ndarray, i: int) -> list[FloatArray]:
    """Return the data that row ``i`` may sum up: all above it, and those since a subtotal."""
    if i == 0:
        return [values[1:][is_data[1:]]]
    data_above = np.flatnonzero(is_data[:i])
    blocks = [values[data_above]]
    subtotals = np.flatnonzero(~is_data[: data_above[-1]])
    if len(subtotals):
        blocks.append(values[data_above[data_above > subtotals[-1]]])
    return blocks


def _equals_named(row: FloatArray, blocks: list[FloatArray], statistic: str) -> bool:
    """Whether most of a row's numbers are the statistic that it names, for one of the blocks."""
    for block in blocks:
        chances, n_compared = _compare_columns(row, block, statistic)
        if len(chances) > n_compared / 2:
            return True
    return False


def _equals_any(row: FloatArray, blocks: list[FloatArray], is_set_apart: bool) -> bool:
    """Whether a row that names no statistic equals one, and not by chance."""
    statistics = _STATISTICS if is_set_apart else _TELLING_STATISTICS
    pairs = product(blocks, statistics)
    return any(_equals_beyond_chance(row, block, statistic) for block, statistic in pairs)


def _equals_beyond_chance(row: FloatArray, block: FloatArray, statistic: str) -> bool:
    chances, n_compared = _compare_columns(row, block, statistic)
    if statistic == "sum":
        # A row of totals may hold a mean too, so it is enough that most lie far out and match.
        return chances.count(0) > n_compared / 2
    all_match = n_compared > 1 and len(chances) == n_compared
    return all_match and bool(np.prod(chances) < _CHANCE_OF_A_MATCH)


def _compare_columns(row: FloatArray, block: FloatArray, statistic: str) -> tuple[list[float], int]:
    """Compare each of a row's numbers with the statistic of its column, to the digits shown.

    Return the chance of each match that was found, and how many columns were compared.
    """
    chances, n_compared = [], 0
    for value, column in zip(row, block.T, strict=True):
        column = column[np.isfinite(column)]
        if not np.isfinite(value) or len(column) < 2:
            continue
        n_compared += 1
        rounding = _rounding_error(value)
        if _is_statistic(value, column, statistic, rounding):
            chances.append(_chance_of_match(value, column, rounding))
    return chances, n_compared


def _rounding_error(value: float) -> float:
    text = np.format_float_positional(value, _SIGNIFICANT_DIGITS, fractional=False, trim="-")
    _, _, decimals = text.partition(".")
    return _ROUNDING * 10.0 ** -len(decimals)


def _is_statistic(value: float, column: FloatArray, statistic: str, tolerance: float) -> bool:
    compute = getattr(np, statistic)
    results = [compute(column)]
    if statistic in ("std", "var"):
        results.append(compute(column, ddof=1))
    if statistic == "sum":
        tolerance = max(tolerance, _RELATIVE_ERROR_OF_A_SUM * abs(value))
    return bool(np.isclose(results, value, rtol=0, atol=tolerance).any())


def _chance_of_match(value: float, column: FloatArray, rounding: float) -> float:
    """Return about how often a row of data would come within rounding of this value."""
    lies_far_out = abs(value) > 2 * np.abs(column).max()
    return 0.0 if lies_far_out else rounding / max(float(column.std()), rounding)
