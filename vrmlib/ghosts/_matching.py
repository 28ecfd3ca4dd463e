"""The optimal matching of a sample with its ghost (eq. 14)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from vrmlib._checks import FloatArray, IntArray
from vrmlib._results import Result
from vrmlib.ghosts._points import as_paired_points, distinct_rows

_MAX_POINTS = 2_000_000
# Up to here the dense solver finishes before numba has loaded.
_DENSE_POINTS = 1000
# With hundreds of dimensions, computing each distance just once wins for a little longer.
# The cap keeps short the time for which scipy cannot be interrupted.
_DENSE_POINTS_PER_DIMENSION = 4
_DENSE_POINTS_AT_MOST = 2000
# Pairs this much shorter than the longest lose digits to it, and are matched again on their own.
_SHORT_PAIR = 2.0**-16
# Coordinates are scaled up to this power of two: squares stay finite, and small gaps survive.
_TOP_EXPONENT = 400


@dataclass(frozen=True, repr=False, eq=False)
class Matching(Result):
    """An optimal pairing of a sample with its ghost.

    Attributes
    ----------
    permutation : ndarray of int, shape (n_points,)
        ``Z[i]`` is paired with ``Z_ghost[permutation[i]]``.
    distances : ndarray of shape (n_points,)
        The Euclidean distance from ``Z[i]`` to its ghost.
    cost : float
        The sum of ``distances``.

    Examples
    --------
    >>> from vrmlib.ghosts import match
    >>> match([0.0, 2.0], [2.5, 1.0]).distances
    array([1. , 0.5])
    """

    permutation: IntArray
    distances: FloatArray
    cost: float


def match(Z: ArrayLike, Z_ghost: ArrayLike) -> Matching:
    r"""Pair each point with a ghost so that the sum of the Euclidean distances is least.

    .. math:: \pi_* = \arg\min_\pi \sum_{n=1}^N \lVert z'_{\pi(n)} - z_n \rVert_2

    This is eq. 14 of Zhang, Hsieh and Tao. The distances are not squared. The result is optimal
    up to floating-point rounding, and memory grows linearly with the number of points.

    Parameters
    ----------
    Z, Z_ghost : array-like of shape (n_points, n_dimensions) or (n_points,)
        A sample and its ghost. A vector is read as points on a line. In two or more dimensions
        the limit is 2,000,000 points.

    Returns
    -------
    Matching

    Notes
    -----
    Several matchings can tie, and the same input always gives the same one. If only one
    coordinate varies, the samples are paired in sorted order. Otherwise a point that coincides
    with a ghost is paired with it, and the rest go to scipy's dense solver (up to 1,000 points, or
    2,000 in many dimensions) or to an auction over a k-d tree. The auction checks dual feasibility
    over all pairs before it returns. Its first use compiles for a few seconds, and the code is
    cached on disk.

    Time grows a little faster than the number of points in two or three dimensions. It grows
    about as its square in many dimensions, for samples far apart and for points along a few lines.

    Examples
    --------
    >>> from vrmlib.ghosts import match
    >>> matching = match([[0, 0], [4, 0]], [[4, 1], [0, 2]])
    >>> matching.permutation, matching.cost
    (array([1, 0]), 3.0)
    """
    points, ghosts = as_paired_points(Z, Z_ghost)
    if points.shape[1] > 1 and len(points) > _MAX_POINTS:
        raise ValueError(
            f"match takes at most {_MAX_POINTS:,} points in two or more dimensions, "
            f"got {len(points):,}. Match a subsample."
        )
    permutation = _optimal_permutation(points, ghosts)
    with np.errstate(over="ignore"):
        distances = np.hypot.reduce(points - ghosts[permutation], axis=1, initial=0.0)
        cost = float(distances.sum())
    if cost == np.inf:
        raise ValueError("The distances overflow. Divide Z and Z_ghost by the same large number.")
    return Matching(permutation, distances, cost)


def _optimal_permutation(points: FloatArray, ghosts: FloatArray) -> IntArray:
    permutation = np.empty(len(points), dtype=np.intp)
    varies = (points != points[0]).any(axis=0) | (ghosts != points[0]).any(axis=0)
    if varies.sum() <= 1:
        axis = varies.argmax()
        permutation[points[:, axis].argsort(kind="stable")] = ghosts[:, axis].argsort(kind="stable")
        return permutation
    points, ghosts = points[:, varies], ghosts[:, varies]
    # By the triangle inequality, some optimal matching keeps every coincident pair.
    _, labels = distinct_rows(np.concatenate([points, ghosts]))
    point_label, ghost_label = np.split(labels, 2)
    _, paired_points, paired_ghosts = np.intersect1d(
        _number_repeats(point_label),
        _number_repeats(ghost_label),
        assume_unique=True,
        return_indices=True,
    )
    permutation[paired_points] = paired_ghosts
    rest = np.delete(np.arange(len(points)), paired_points)
    if len(rest):
        spare = np.delete(np.arange(len(points)), paired_ghosts)
        permutation[rest] = spare[_match_at_every_scale(points[rest], ghosts[spare])]
    return permutation


def _number_repeats(labels: IntArray) -> IntArray:
    """Return a key that two samples share just where both have an n-th row with that label."""
    order = labels.argsort(kind="stable")
    ordered = labels[order]
    keys = np.empty_like(labels)
    keys[order] = ordered * len(labels) + np.arange(len(labels)) - ordered.searchsorted(ordered)
    return keys


def _match_at_every_scale(points: FloatArray, ghosts: FloatArray) -> IntArray:
    """Solve, then solve again among the pairs that an outlier or a distant cluster dwarfed."""
    permutation = np.arange(len(points))
    active = np.arange(len(points))
    while len(active) > 1:
        pairs = np.stack([points[active], ghosts[permutation[active]]])
        _, exponent = np.frexp(np.abs(pairs).max())
        left, right = np.ldexp(pairs, _TOP_EXPONENT - exponent)
        solution = _solve(left, right)
        permutation[active] = permutation[active[solution]]
        before = np.linalg.norm(left - right, axis=1)
        after = np.linalg.norm(left - right[solution], axis=1)
        active = active[after < _SHORT_PAIR * max(before.max(), after.max())]
    return permutation


def _solve(points: FloatArray, ghosts: FloatArray) -> IntArray:
    n_points, n_dimensions = points.shape
    wide_limit = min(_DENSE_POINTS_PER_DIMENSION * n_dimensions, _DENSE_POINTS_AT_MOST)
    if n_points > max(_DENSE_POINTS, wide_limit):
        from vrmlib.ghosts._auction import auction

        return auction(points, ghosts)[0]
    distances = np.empty((n_points, n_points))
    for start in range(0, n_points, 100):  # in pieces, so that Ctrl-C is seen
        cdist(points[start : start + 100], ghosts, out=distances[start : start + 100])
    return linear_sum_assignment(distances)[1]
