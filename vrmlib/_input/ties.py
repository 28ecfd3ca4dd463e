"""Keeps tied values tied for a tree, which would otherwise split them by their noise."""

from typing import Any

import numpy as np
from scipy import sparse

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.models import class_names
from vrmlib._input.tables import numeric_columns, read_block, write_block

# These boost trees unless they are told otherwise, and have no depth of their own.
_BOOST_TREES = {"AdaBoostClassifier", "AdaBoostRegressor", "RUSBoostClassifier"}


def grows_trees(model: Any) -> bool:
    """Whether the learner cuts columns at thresholds."""
    settings = model.get_params(deep=False)
    has_depth = "max_depth" in settings and settings.get("booster") != "gblinear"
    return has_depth or bool(class_names(model) & _BOOST_TREES)


def without_small_moves(points: Any, X: Any, origin: IntArray) -> Any:
    """Give a draw its row's value wherever it stays within half the gap to the next real value.

    No cut of the plain tree lies there. A tree that may cut there tells equal rows apart by their
    noise, however small that is, and so memorises them.
    """
    if sparse.issparse(points) or points.ndim != 2:
        return points
    numeric = numeric_columns(points)
    drawn, real = np.array(read_block(points, numeric)), read_block(X, numeric)
    reach = np.column_stack([np.empty((len(real), 0)), *map(_half_gaps, real.T)])
    # A constant column has no gaps, so it borrows the smallest of the others'.
    reach[np.isinf(reach)] = reach.min(initial=np.inf)
    for column, (values, limits) in enumerate(zip(real.T, reach.T, strict=True)):
        is_small = np.abs(drawn[:, column] - values[origin]) < limits[origin]
        drawn[is_small, column] = values[origin[is_small]]
    return write_block(points, np.arange(len(origin)), numeric, drawn)


def _half_gaps(values: FloatArray) -> FloatArray:
    levels, level_of = np.unique(values, return_inverse=True)
    gaps = np.nan_to_num(np.diff(levels, prepend=-np.inf, append=np.inf), nan=np.inf, posinf=np.inf)
    return np.minimum(gaps[:-1], gaps[1:])[level_of] / 2
