"""The mean logistic loss under a Gaussian margin, accurate to 1e-10 at any width."""

from functools import cache

import numpy as np
from scipy import special

from vrmlib._checks import FloatArray
from vrmlib._moments import mean_positive_part

# Gauss-Hermite nodes needed up to each standard deviation. Beyond the last, the loss's bend is
# too sharp for any affordable number of them.
_HERMITE_NODES = {0.0: 1, 0.25: 8, 0.5: 14, 1.0: 30, 2.0: 90}
_LOGISTIC_STEP, _LOGISTIC_RANGE = 0.65, 30.0
_TABLE_STEP = 0.04
_ROWS_AT_ONCE = 4096


def mean_logistic_loss(margin: FloatArray, std: FloatArray) -> FloatArray:
    """Return E log(1 + exp(-T)) for T ~ N(margin, std^2), and its first two derivatives in margin.

    The three are stacked. Half the second derivative is also the derivative in the variance.
    ``std`` has one entry for each margin, or a single one for all.
    """
    if std.size == 1:
        step = _TABLE_STEP * max(1.0, std.item() / 2)
        if 4 * (np.ptp(margin) / step + 2) < len(margin):
            return _interpolated(margin, std, step)
    return _integrated(margin, np.broadcast_to(std, margin.shape))


def _integrated(margin: FloatArray, std: FloatArray) -> FloatArray:
    result = np.empty((3, len(margin)))
    tiers = np.searchsorted(list(_HERMITE_NODES), std)
    for tier, n_nodes in enumerate([*_HERMITE_NODES.values(), None]):
        members = np.flatnonzero(tiers == tier)
        for start in range(0, len(members), _ROWS_AT_ONCE):
            rows = members[start : start + _ROWS_AT_ONCE]
            if n_nodes is None:
                result[:, rows] = _over_logistic(margin[rows, None], std[rows, None])
            else:
                result[:, rows] = _hermite(margin[rows, None], std[rows, None], n_nodes)
    return result


@cache
def _hermite_rule(n_nodes: int) -> tuple[FloatArray, FloatArray]:
    nodes, weights = special.roots_hermitenorm(n_nodes)
    weights /= weights.sum()
    return nodes[weights > 1e-16], weights[weights > 1e-16]


def _hermite(margin: FloatArray, std: FloatArray, n_nodes: int) -> list[FloatArray]:
    nodes, weights = _hermite_rule(n_nodes)
    t = margin + std * nodes
    tail = np.exp(-np.abs(t))
    smaller = tail / (1 + tail)
    loss = np.log1p(tail) - np.minimum(t, 0)
    slope = np.where(t > 0, -smaller, smaller - 1)
    return [loss @ weights, slope @ weights, (smaller * (1 - smaller)) @ weights]


def _over_logistic(margin: FloatArray, std: FloatArray) -> list[FloatArray]:
    """The loss is E max(0, L - T) for a logistic L. Integrate T exactly, and L by trapezoids.

    What is left is smooth when ``std`` is large, so the rule converges geometrically.
    """
    nodes = np.arange(-_LOGISTIC_RANGE, _LOGISTIC_RANGE + _LOGISTIC_STEP, _LOGISTIC_STEP)
    nodes -= nodes.mean()
    weights = special.expit(nodes) * special.expit(-nodes)
    weights /= weights.sum()
    z = (nodes - margin) / std
    return [
        mean_positive_part(nodes - margin, std) @ weights,
        -special.ndtr(z) @ weights,
        (np.exp(-0.5 * z**2) / (std * np.sqrt(2 * np.pi))) @ weights,
    ]


def _interpolated(margin: FloatArray, std: FloatArray, step: float) -> FloatArray:
    """One width makes the integral a function of the margin alone: tabulate it, then interpolate.

    On each cell, the quintic that matches the value and two derivatives at both ends.
    """
    position = (margin - margin.min()) / step
    cell = position.astype(np.intp)
    grid = margin.min() + step * np.arange(cell.max() + 2)
    scales = step ** np.arange(3)[:, None]
    table = _integrated(grid, np.broadcast_to(std, grid.shape)) * scales
    value, slope, curvature = table[:, :-1]
    ends = table[:, 1:]
    gaps = ends - [value + slope + curvature / 2, slope + curvature, curvature]
    cubic, quartic, quintic = np.array([[10, -4, 0.5], [-15, 7, -1], [6, -3, 0.5]]) @ gaps
    u = position - cell
    result = np.zeros((3, len(margin)))
    for coefficient in (quintic, quartic, cubic, curvature / 2, slope, value):
        # Horner's rule for the polynomial, its derivative and half its second derivative.
        for order, addend in ((2, result[1]), (1, result[0]), (0, coefficient[cell])):
            result[order] *= u
            result[order] += addend
    result[2] *= 2
    return result / scales
