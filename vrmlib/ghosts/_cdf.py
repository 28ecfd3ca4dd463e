"""The CDF distance (Definitions 2 and 3) and the events E1 and E2 that rest on it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from vrmlib._checks import FloatArray, check_positive
from vrmlib._results import Result
from vrmlib.ghosts._matching import match
from vrmlib.ghosts._points import as_paired_points, as_points_like, check_column_order

# A CDF computed numerically may dip by this much.
_CDF_ROUNDING = 1e-6
_BLOCK_CELLS = 2**16


def cdf_distance(
    Z: ArrayLike, Z_ghost: ArrayLike, reference: ArrayLike | Callable[[FloatArray], ArrayLike]
) -> FloatArray:
    r"""Return the CDF distance between each row of ``Z`` and the same row of ``Z_ghost``.

    .. math:: d_F(s, t) = \sqrt{\sum_{k=1}^K (F_k(s) - F_k(t))^2},

    where :math:`F_k` is the cumulative distribution function (CDF) of coordinate :math:`k`
    (Zhang, Hsieh and Tao, Definitions 2 and 3). Distinct points are at distance 0 if no mass
    lies between them in any coordinate.

    Parameters
    ----------
    Z, Z_ghost : array-like of shape (n_points, n_dimensions) or (n_points,)
        The two ends of each pair. A vector is read as points on a line.
    reference : array-like of shape (n_rows, n_dimensions), or callable
        A sample, whose empirical CDFs give eq. 15. Or the true marginal CDFs, as a function
        from an array of points to an array of the same shape, such as ``scipy.stats.norm.cdf``.

    Returns
    -------
    ndarray of shape (n_points,)

    Examples
    --------
    >>> from vrmlib.ghosts import cdf_distance
    >>> cdf_distance([1.0, 2.0], [3.5, 2.5], reference=[1.0, 2.0, 3.0, 4.0])
    array([0.5, 0. ])
    >>> from scipy.stats import norm
    >>> cdf_distance([0.0], [1.0], reference=norm.cdf).round(4)
    array([0.3413])
    """
    points, ghosts = as_paired_points(Z, Z_ghost)
    if callable(reference):
        at_points, at_ghosts = np.split(_true_cdf(np.concatenate([points, ghosts]), reference), 2)
        return np.linalg.norm(at_points - at_ghosts, axis=1)
    check_column_order(Z=Z, Z_ghost=Z_ghost, reference=reference)
    sample = as_points_like("reference", reference, points)
    return _rank_distance(_ranks(points, sample), _ranks(ghosts, sample), len(sample))


@dataclass(frozen=True, repr=False, eq=False)
class CoverEvents(Result):
    """Which of the events E1 and E2 happened.

    Attributes
    ----------
    e1 : bool
        Whether every matched pair lies inside one ball of the cover.
    e2 : bool
        The opposite: some pair is split.
    largest_distance : float
        The largest empirical CDF distance of a matched pair, the subject of Theorem 4.
    split : ndarray of bool, shape (n_points,)
        Whether no ball holds both ``Z[i]`` and its ghost.
    centers : ndarray of shape (n_balls, n_dimensions)
        The centres of the cover.

    Examples
    --------
    >>> from vrmlib.ghosts import cover_events
    >>> cover_events([0.0, 1.0], [0.1, 1.1], radius=0.25).split
    array([False, False])
    """

    e1: bool
    e2: bool
    largest_distance: float
    split: NDArray[np.bool_]
    centers: FloatArray


def cover_events(
    Z: ArrayLike, Z_ghost: ArrayLike, radius: float, *, centers: ArrayLike | None = None
) -> CoverEvents:
    """Match ``Z`` with its ghost and report whether each pair shares a ball of a cover.

    These are the events E1 and E2 in section 2 of Zhang, Hsieh and Tao. The balls are closed,
    in the empirical CDF distance of ``Z``. The paper does not say which cover to take, and the
    events depend on it.

    Parameters
    ----------
    Z, Z_ghost : array-like of shape (n_points, n_dimensions) or (n_points,)
        A sample and its ghost, in any order.
    radius : float
        The radius of every ball.
    centers : array-like of shape (n_balls, n_dimensions), optional
        The centres, whose balls must cover both samples. By default each point of ``Z``, then
        of ``Z_ghost``, becomes a centre if no earlier ball holds it.

    Returns
    -------
    CoverEvents

    Examples
    --------
    One ball holds a pair that is further apart than its radius.

    >>> from vrmlib.ghosts import cover_events
    >>> events = cover_events([1, 2, 3, 4], [0, 0, 0, 0], radius=0.5, centers=[2])
    >>> events.e1, events.largest_distance
    (True, 1.0)
    """
    points, ghosts = as_paired_points(Z, Z_ghost)
    radius = check_positive("radius", radius)
    n_points = len(points)
    pooled = np.concatenate([points, ghosts])
    ranks = _ranks(pooled, points)
    if centers is None:
        chosen = pooled[_greedy_centers(ranks, n_points, radius)]
    else:
        check_column_order(Z=Z, Z_ghost=Z_ghost, centers=centers)
        chosen = as_points_like("centers", centers, points)
    partners = n_points + match(points, ghosts).permutation
    covered = np.zeros(len(pooled), dtype=bool)
    together = np.zeros(n_points, dtype=bool)
    center_ranks = _ranks(chosen, points)
    n_at_once = max(1, _BLOCK_CELLS // len(ranks))
    for start in range(0, len(chosen), n_at_once):
        inside = cdist(center_ranks[start : start + n_at_once], ranks) / n_points <= radius
        covered |= inside.any(axis=0)
        together |= (inside[:, :n_points] & inside[:, partners]).any(axis=0)
    if not covered.all():
        raise ValueError(
            f"The balls leave {np.sum(~covered)} points uncovered. Add centers or raise the radius."
        )
    largest = float(_rank_distance(ranks[:n_points], ranks[partners], n_points).max())
    e1 = bool(together.all())
    return CoverEvents(e1, e2=not e1, largest_distance=largest, split=~together, centers=chosen)


def _true_cdf(points: FloatArray, cdf: Callable[[FloatArray], ArrayLike]) -> FloatArray:
    if hasattr(cdf, "cdf"):
        raise TypeError("reference is a distribution. Pass its cdf method, such as norm.cdf.")
    levels = np.asarray(cdf(points), dtype=np.float64)
    if levels.shape != points.shape or not np.all((levels >= 0) & (levels <= 1)):
        raise ValueError(
            "reference must return the marginal CDF of each coordinate: numbers in [0, 1], "
            "in an array of the same shape as its argument."
        )
    in_order = np.take_along_axis(levels, points.argsort(axis=0), axis=0)
    if (np.diff(in_order, axis=0) < -_CDF_ROUNDING).any():
        raise ValueError("reference falls as a coordinate rises, so it is no marginal CDF.")
    return levels


def _ranks(points: FloatArray, sample: FloatArray) -> FloatArray:
    """Count, in each coordinate, the rows of ``sample`` at or below each point."""
    counts = [
        np.searchsorted(np.sort(column), values, side="right")
        for column, values in zip(sample.T, points.T, strict=True)
    ]
    return np.column_stack(counts).astype(np.float64)


def _rank_distance(ranks: FloatArray, others: FloatArray, n_rows: int) -> FloatArray:
    # Dividing last keeps k / N exact, so that a pair on the edge of a ball counts as inside.
    return np.linalg.norm(ranks - others, axis=1) / n_rows


def _greedy_centers(ranks: FloatArray, n_rows: int, radius: float) -> list[int]:
    centers, uncovered = [], np.arange(len(ranks))
    while len(uncovered):
        centers.append(int(uncovered[0]))
        distances = _rank_distance(ranks[uncovered], ranks[uncovered[0]], n_rows)
        uncovered = uncovered[distances > radius]
    return centers
