"""Adjustments without which a learner would treat draws differently from the real rows.

Parameters that count or sample rows are rescaled, and a tree's tied values stay tied.
"""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.models import class_names, parts
from vrmlib._input.tables import (
    Matrix,
    finite_columns,
    flat_rows,
    is_stack,
    read_block,
    write_block,
)

# Settings that count rows, each with the largest value at which it restricts nothing.
_ROW_COUNTS = {
    "min_child_samples": 1,
    "min_data": 1,
    "min_data_in_bin": 1,
    "min_data_in_leaf": 1,
    "min_data_per_group": 1,
    "min_data_per_leaf": 1,
    "min_samples_leaf": 1,
    "min_samples_split": 2,
    "n_neighbors": 0,
}
# LightGBM applies these without listing them among its parameters.
_LIGHTGBM_DEFAULTS = {"min_data_in_bin": 3, "min_data_per_group": 100}
# The share of the rows that a round of boosting sees, and LightGBM's switch for it.
_SUBSAMPLE_NAMES = ("subsample", "sub_row", "bagging", "bagging_fraction")
_SUBSAMPLE_FREQUENCY_NAMES = ("subsample_freq", "bagging_freq")
# These boost trees unless they are told otherwise, and have no depth of their own.
_BOOST_TREES = {"AdaBoostClassifier", "AdaBoostRegressor", "RUSBoostClassifier"}

_MANY_POINTS = 10_000


def params_for_draws(model: BaseEstimator, n_draws: int) -> dict[str, Any]:
    """Return, for ``set_params``, the values at which counts and shares keep their meaning."""
    scaled: dict[str, Any] = {}
    for part in parts(model):
        settings = part.settings
        if "min_child_samples" in settings:
            settings = _LIGHTGBM_DEFAULTS | settings
        divisor = subsample_divisor(part.model, n_draws)
        for name, share in _subsample_params(settings).items():
            scaled[part.prefix + name] = share / divisor
        factor = n_draws / divisor
        for name, no_limit in _ROW_COUNTS.items():
            value = settings.get(name)
            if isinstance(value, Integral) and int(value) > no_limit:
                scaled[part.prefix + name] = round(int(value) * factor)
    return scaled


def takes_soft_labels(model: BaseEstimator, n_points: int) -> bool:
    """Whether a mixture of two classes may be listed twice, once with each parent's label.

    That would mislead a model that counts. To a kernel machine it makes every such mixture a
    support vector, which among many points costs much and gains little.
    """
    is_kernel_machine = "BaseLibSVM" in class_names(model)
    return not (_counts_rows(model) or (is_kernel_machine and n_points > _MANY_POINTS))


def _counts_rows(model: BaseEstimator) -> bool:
    """Whether the model counts rows, or the rows of each class, without regard to their weights."""
    balances = any(
        part.settings.get("class_weight") in ("balanced", "balanced_subsample")
        or part.settings.get("is_unbalance")
        for part in parts(model)
    )
    return balances or bool(params_for_draws(model, 2))


def subsample_divisor(model: BaseEstimator, n_draws: int) -> float:
    """Return the factor by which a booster's ``subsample`` must shrink among draws.

    Half of the draws would hold some of nearly every row. A share s / (s + k (1 - s)) of k draws
    makes a row's weight vary, relative to its mean, as much as a share s of the rows does.
    """
    share = min(_subsample_params(model.get_params(deep=False)).values(), default=1.0)
    return share + n_draws * (1 - share)


def _subsample_params(settings: dict[str, Any]) -> dict[str, float]:
    """Return the parameters by which a booster fits each round on a share of the rows."""
    frequencies = [settings[name] for name in _SUBSAMPLE_FREQUENCY_NAMES if name in settings]
    if frequencies and not any(frequencies):
        return {}
    shares = {name: settings.get(name) for name in _SUBSAMPLE_NAMES}
    return {name: s for name, s in shares.items() if isinstance(s, float) and 0 < s < 1}


def grows_trees(model: BaseEstimator) -> bool:
    """Whether the learner cuts columns at thresholds."""
    settings = model.get_params(deep=False)
    has_depth = "max_depth" in settings and settings.get("booster") != "gblinear"
    return has_depth or bool(class_names(model) & _BOOST_TREES)


def undo_small_moves(points: Matrix, X: Matrix, origin: IntArray) -> Any:
    """Give a draw its row's value wherever it stays within half the gap to any other value.

    No cut of the plain tree lies there. A tree that may cut there tells equal rows apart by their
    noise, however small that is, and so memorises them.
    """
    if is_stack(points):
        return undo_small_moves(flat_rows(points), flat_rows(X), origin).reshape(points.shape)
    if sparse.issparse(points) or points.ndim != 2:
        return points
    numeric = finite_columns(points)
    drawn = read_block(points, numeric)
    real = read_block(X, numeric)
    half_gap = _distance_to_next_value(real) / 2
    # A constant column has no gaps, so it borrows the smallest of the others'.
    half_gap[np.isinf(half_gap)] = half_gap.min(initial=np.inf)
    own = real[origin]
    moved = np.where(np.abs(drawn - own) < half_gap[origin], own, drawn)
    return write_block(points, np.arange(len(origin)), numeric, moved)


def _distance_to_next_value(block: FloatArray) -> FloatArray:
    """Return each cell's distance to the nearest other value in its column, or infinity."""
    order = np.argsort(block, axis=0)
    values = np.take_along_axis(block, order, axis=0)
    rises = values[1:] > values[:-1]
    # Carry the last smaller value down each run of equal ones, and the next larger one up it.
    below, above = np.full(block.shape, -np.inf), np.full(block.shape, np.inf)
    below[1:] = np.maximum.accumulate(np.where(rises, values[:-1], -np.inf))
    above[:-1] = np.minimum.accumulate(np.where(rises, values[1:], np.inf)[::-1])[::-1]
    gaps = np.empty(block.shape)
    np.put_along_axis(gaps, order, np.minimum(values - below, above - values), axis=0)
    return np.where(np.isnan(gaps), np.inf, gaps)
