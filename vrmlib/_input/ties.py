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
    """Give a draw its row's value wherever it stays within half the gap to any other value.

    No cut of the plain tree lies there. A tree that may cut there tells equal rows apart by their
    noise, however small that is, and so memorises them.
    """
    if sparse.issparse(points) or points.ndim != 2:
        return points
    numeric = numeric_columns(points)
    drawn, real = read_block(points, numeric), read_block(X, numeric)
    reach = _gaps(real) / 2
    # A constant column has no gaps, so it borrows the smallest of the others'.
    reach[np.isinf(reach)] = reach.min(initial=np.inf)
    own = real[origin]
    moved = np.where(np.abs(drawn - own) < reach[origin], own, drawn)
    return write_block(points, np.arange(len(origin)), numeric, moved)


def _gaps(block: FloatArray) -> FloatArray:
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
