"""Find a column that gives the target away, and would not be known when predicting."""

import math

import numpy as np
import pandas as pd
from scipy import special, stats

from vrmlib._checks import FloatArray, IntArray
from vrmlib.datasets._tables.grid import Column, Log
from vrmlib.datasets._tables.identifiers import may_be_counter, may_identify_subjects

# Fewer rows may match the target by chance, and fewer different targets may match in order.
_FEWEST_ROWS = 10
_FEWEST_RANKS = 20
# A match counts if chance gives one in fewer tables than this.
_CHANCE = 1e-3
# A column that determines the target deserves a warning with more rows to each value than this.
_ROWS_PER_VALUE = 5
# A counter skips the rows that were left out. A measurement, once sorted, has wider steps.
_LARGEST_MEAN_STEP = 10

# Even a curved copy of the target correlates this much with it, which spares most columns a sort.
_LEAST_CORRELATION = 0.3
_LINEAR_CORRELATION = 0.999
_RANK_CORRELATION = 0.9999
# A linear copy may miss by this many last digits, and by the error of single precision.
_LAST_DIGITS_OFF = 1.5
_RELATIVE_ERROR = 1e-6
_MOST_DECIMALS = 9


def check_leak(
    column: Column, values: np.ndarray, y: np.ndarray, task: str, n_features: int, log: Log
) -> None:
    """Raise if the column is a copy of the target, or an id or a counter that gives it away."""
    is_present = ~pd.isna(values)
    if is_present.sum() < _FEWEST_ROWS:
        return
    values, y = values[is_present], y[is_present]
    is_numeric = values.dtype != object
    kind = "numeric" if is_numeric else "categorical"

    codes, levels = pd.factorize(values)
    determines_target = _determines(codes, y, n_features)
    is_relabelled = determines_target and len(levels) == len(pd.unique(y))
    if is_relabelled or (is_numeric and task == "regression" and _is_rescaled(values, y)):
        raise ValueError(f"The target has a copy in {column}. {_drop_or_keep(column, kind)}")

    if may_identify_subjects(column, values) and _can_be_memorized(values, y, task):
        raise ValueError(
            f"Rows that share a value in {column} have much the same target, so it may be an id. "
            f"Use --groups {column.position} if it is, or --{kind} {column.position} if it is a "
            "feature."
        )

    if is_numeric and may_be_counter(column, values):
        _check_counter(column, values, y, task, log)
    elif determines_target and codes.max() < len(y) / _ROWS_PER_VALUE:
        remedy = f"If that is a leak, use --drop {column.position}."
        log.warn(f"The target can be read off {column}. {remedy}")


def _drop_or_keep(column: Column, kind: str) -> str:
    position = column.position
    return f"Use --drop {position}, or --{kind} {position} if it is known when predicting."


def _check_counter(column: Column, values: FloatArray, y: np.ndarray, task: str, log: Log) -> None:
    """Raise or warn if a column that may number the rows also sorts them by the target."""
    if not _is_sorted(y[np.argsort(values)], task):
        log.note(f"Kept {column}, though it may be an id or a time (--drop, --time).")
        return
    has_small_steps = np.ptp(values) <= _LARGEST_MEAN_STEP * len(values)
    # Serial numbers may take wide steps, but they differ only in their last digits.
    is_serial = task == "classification" and np.ptp(values) < values.min()
    if has_small_steps or is_serial:
        remedy = _drop_or_keep(column, "numeric")
        raise ValueError(f"The target follows {column}, which may number the rows. {remedy}")
    remedy = f"If it is an id, --drop {column.position}."
    log.warn(f"The rows are sorted by {column} and by the target. {remedy}")


def _determines(codes: IntArray, y: np.ndarray, n_features: int) -> bool:
    """Whether each of the column's values goes with one target, and not by chance."""
    n_rows, n_values = len(codes), codes.max() + 1
    if n_values > n_rows / 2:
        return False
    targets, _ = pd.factorize(y)
    n_pairs = len(pd.unique(codes * n_rows + targets))
    if n_pairs > n_values:
        return False
    # A shuffled target matches about once in its number of orders, and each feature has a try.
    log_n_orders = special.gammaln(n_rows + 1) - special.gammaln(np.bincount(targets) + 1).sum()
    return bool(log_n_orders > math.log(n_features / _CHANCE))


def _can_be_memorized(values: np.ndarray, y: np.ndarray, task: str) -> bool:
    """Whether targets are alike within a value, yet no more alike in the next than at random."""
    order = np.argsort(values, kind="stable")
    values, y = values[order], y[order]
    steps = _distances(y[1:], y[:-1], task)
    is_within_value = values[1:] == values[:-1]
    shuffled = np.random.default_rng(0).permutation(y)
    by_chance = _distances(y, shuffled, task).mean()
    alike_within = steps[is_within_value].mean() < by_chance / 4
    unlike_between = steps[~is_within_value].mean() > by_chance / 2
    return bool(alike_within and unlike_between)


def _distances(a: np.ndarray, b: np.ndarray, task: str) -> FloatArray:
    return np.abs(a - b) if task == "regression" else (a != b).astype(float)


def _is_rescaled(values: FloatArray, y: FloatArray) -> bool:
    """Whether the column is the target on another scale: linear up to rounding, or in its order."""
    if np.ptp(values) == 0 or np.ptp(y) == 0:
        return False
    correlation = np.corrcoef(values, y)[0, 1]
    if abs(correlation) < _LEAST_CORRELATION:
        return False
    slope = correlation * y.std() / values.std()
    if abs(correlation) > _LINEAR_CORRELATION and _fits_line(values, y, slope):
        return True
    return _has_same_order(values, y, slope)


def _fits_line(values: FloatArray, y: FloatArray, slope: float) -> bool:
    residuals = y - slope * (values - values.mean())
    rounding = _last_digit(y) + abs(slope) * _last_digit(values)
    return bool(np.ptp(residuals) <= _LAST_DIGITS_OFF * rounding + _RELATIVE_ERROR * np.ptp(y))


def _last_digit(values: FloatArray) -> float:
    """Return the place value to which the numbers were rounded, or 0."""
    for n_decimals in range(_MOST_DECIMALS + 1):
        if np.array_equal(values.round(n_decimals), values):
            return 10.0**-n_decimals
    return 0.0


def _has_same_order(values: FloatArray, y: FloatArray, slope: float) -> bool:
    # Two quantities that both grow down the rows, such as a year and a total, share an order too.
    if _is_monotonic(y) or len(np.unique(y)) < _FEWEST_RANKS:
        return False
    by_value_then_target = np.lexsort((np.sign(slope) * y, values))
    if not _is_monotonic(y[by_value_then_target]):
        return False
    return bool(abs(stats.spearmanr(values, y).statistic) > _RANK_CORRELATION)


def _is_monotonic(values: FloatArray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_sorted(y: np.ndarray, task: str) -> bool:
    """Whether a continuous target never turns back, or classes change far less than at random."""
    if task == "regression":
        return _is_monotonic(y)
    shares = pd.Series(y).value_counts(normalize=True).to_numpy()
    changes_by_chance = (len(y) - 1) * (1 - shares @ shares)
    return bool(np.count_nonzero(y[1:] != y[:-1]) < changes_by_chance / 4)
