"""Find a column that gives the target away, and would not be known when predicting."""

import math

import numpy as np
import pandas as pd
from scipy import special, stats

from vrmlib._checks import FloatArray, IntArray
from vrmlib.datasets._tables.cells import Column, Log
from vrmlib.datasets._tables.identifiers import may_be_counter, may_name_subjects

_FEWEST_ROWS = 10
# A match counts if chance gives one in fewer tables than this.
_CHANCE = 1e-3
_MOST_DECIMALS = 9
# A counter skips the rows that were left out. A measurement, once sorted, has wider steps.
_LARGEST_MEAN_STEP = 10


def check_leak(
    column: Column, values: np.ndarray, y: np.ndarray, task: str, n_features: int, log: Log
) -> None:
    """Raise if the column is a copy of the target, or an id or a counter that gives it away."""
    present = ~pd.isna(values)
    if present.sum() < _FEWEST_ROWS:
        return
    values, y = values[present], y[present]
    are_numbers, at = values.dtype != object, column.position
    keep = f"--{'numeric' if are_numbers else 'categorical'} {at}"
    remedy = f"Use --drop {at}, or {keep} if it is known when predicting."
    codes, levels = pd.factorize(values)
    determines = _determines(codes, y, n_features)
    is_copy = determines and len(levels) == len(pd.unique(y))
    if is_copy or (are_numbers and task == "regression" and _is_rescaled(values, y)):
        raise ValueError(f"The target has a copy in {column}. {remedy}")
    if may_name_subjects(column, values) and _is_memorable(values, y, task):
        raise ValueError(
            f"Rows that share a value in {column} have much the same target, so it may be an id. "
            f"Use --groups {at} if it is, or {keep} if it is a feature."
        )
    if are_numbers and may_be_counter(column, values):
        if not _is_sorted(y[np.argsort(values)], task):
            log.note(f"Kept {column}, though it may be an id or a time (--drop, --time).")
            return
        # Serial numbers may take wide steps, but they differ only in their last digits.
        is_serial = task == "classification" and np.ptp(values) < values.min()
        if is_serial or np.ptp(values) <= _LARGEST_MEAN_STEP * len(values):
            raise ValueError(f"The target follows {column}, which may number the rows. {remedy}")
        log.warn(f"The rows are sorted by {column} and by the target. If it is an id, --drop {at}.")
    elif determines and codes.max() < len(y) / 5:
        log.warn(f"The target can be read off {column}. If that is a leak, use --drop {at}.")


def _is_memorable(values: np.ndarray, y: np.ndarray, task: str) -> bool:
    """Whether targets are alike within a value, yet no more alike in the next than at random."""
    order = np.argsort(values, kind="stable")
    values, y = values[order], y[order]

    def distances(a: np.ndarray, b: np.ndarray) -> FloatArray:
        return np.abs(a - b) if task == "regression" else (a != b).astype(float)

    steps, is_within = distances(y[1:], y[:-1]), values[1:] == values[:-1]
    by_chance = distances(y, np.random.default_rng(0).permutation(y)).mean()
    return bool(
        steps[is_within].mean() < by_chance / 4 and steps[~is_within].mean() > by_chance / 2
    )


def _determines(codes: IntArray, y: np.ndarray, n_features: int) -> bool:
    """Whether each of the column's values goes with one target, and not by chance."""
    n_rows, n_values = len(codes), codes.max() + 1
    if 2 * n_values > n_rows:
        return False
    targets = pd.factorize(y)[0]
    if len(pd.unique(codes * n_rows + targets)) > n_values:
        return False
    log_orders = special.gammaln(n_rows + 1) - special.gammaln(np.bincount(targets) + 1).sum()
    return bool(log_orders > math.log(n_features / _CHANCE))


def _is_rescaled(values: FloatArray, y: FloatArray) -> bool:
    """Whether the column is the target on another scale: linear up to rounding, or in its order."""
    if not (np.ptp(values) and np.ptp(y)) or abs(correlation := np.corrcoef(values, y)[0, 1]) < 0.3:
        return False
    slope = correlation * y.std() / values.std()
    misfit = np.ptp(y - slope * (values - values.mean()))
    rounding = _last_digit(y) + abs(slope) * _last_digit(values)
    if abs(correlation) > 0.999 and misfit <= 1.5 * rounding + 1e-6 * np.ptp(y):
        return True
    # Two quantities that both grow down the rows, such as a year and a total, share an order too.
    if _is_sorted(y, "regression") or len(np.unique(y)) < 2 * _FEWEST_ROWS:
        return False
    return _is_sorted(y[np.lexsort((np.sign(slope) * y, values))], "regression") and (
        abs(stats.spearmanr(values, y).statistic) > 0.9999
    )


def _last_digit(values: FloatArray) -> float:
    """Return the place value to which the numbers were rounded, or 0."""
    exact = (n for n in range(_MOST_DECIMALS + 1) if np.array_equal(values.round(n), values))
    return 10.0 ** -next(exact, math.inf)


def _is_sorted(y: np.ndarray, task: str) -> bool:
    """Whether amounts never turn back, or classes change far less often than at random."""
    if task == "regression":
        return bool((np.diff(y) >= 0).all() or (np.diff(y) <= 0).all())
    shares = pd.Series(y).value_counts(normalize=True).to_numpy()
    by_chance = (len(y) - 1) * (1 - shares @ shares)
    return bool(np.count_nonzero(y[1:] != y[:-1]) < by_chance / 4)
