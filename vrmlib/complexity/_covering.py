"""Covering numbers with centres from the class, as a set-cover problem."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array

from vrmlib._checks import IntArray, check_non_negative
from vrmlib._input.tables import as_real_array
from vrmlib._results import Result
from vrmlib.complexity._matrices import (
    check_function_count,
    check_matrix,
    distance_bands,
    distinct_row_indices,
    put_symmetric,
)

# balls[i, j] says that function j lies within the radius of function i. It is symmetric.
_Balls: TypeAlias = NDArray[np.bool_]

_MAX_EXACT_FUNCTIONS = 256
_NODE_LIMIT = 3000
_SOLVER_TOLERANCE = 1e-6
# The most by which rounding may widen a radius, so that one huge loss cannot merge other rows.
_MAX_WIDENING = 1e-5


@dataclass(frozen=True, repr=False, eq=False)
class Cover(Result):
    """The smallest cover found, and a proven limit on how small any cover can be.

    Attributes
    ----------
    lower : int
        No cover has fewer centres.
    upper : int
        The number of ``centers``.
    centers : ndarray of shape (upper,)
        The rows of the loss matrix that form the cover.

    Examples
    --------
    >>> from vrmlib.complexity import covering_number
    >>> covering_number([[0.0], [0.5], [1.0]], 0.5).centers
    array([1])
    """

    lower: int
    upper: int
    centers: IntArray

    @property
    def exact(self) -> bool:
        """Whether the two sides meet, so that ``upper`` is the covering number."""
        return self.lower == self.upper


def covering_number(losses: ArrayLike, radius: float, *, weights: ArrayLike | None = None) -> Cover:
    r"""Find the fewest functions of a class that leave none further away than ``radius``.

    This is :math:`\mathcal{N}(\mathcal{F}, \xi, \ell_1(Z))` of Definition 5 in Zhang, Hsieh and
    Tao: distance is the mean absolute difference, and centres come from the class. A distance
    that exceeds the radius only by rounding error counts as inside.

    Up to 256 distinct functions, an integer programme finds the minimum. Most take under a
    second; a highly symmetric class can take a minute or so, and the search stops after 3,000
    nodes. Then, and for up to 20,000 distinct functions, the result brackets the minimum from
    both sides.

    Parameters
    ----------
    losses : array-like of shape (n_functions, n_points)
        The value of each function at each point.
    radius : float
        The largest distance allowed from a function to its centre.
    weights : array-like of shape (n_points,), optional
        The relative mass of each point. By default all are equal.

    Returns
    -------
    Cover
        ``lower``, ``upper``, ``centers`` and ``exact``.

    Examples
    --------
    >>> import numpy as np
    >>> from vrmlib.complexity import covering_number
    >>> thresholds = np.tri(11, 10, -1)
    >>> covering_number(thresholds, 0.1)
    Cover(lower=4, upper=4, centers=<4 ndarray>)
    """
    matrix = check_matrix("losses", losses)
    reach = widen_for_rounding(check_non_negative("radius", radius), matrix)
    if weights is not None:
        matrix = matrix * _relative_masses(weights, matrix.shape[1])
    rows = distinct_row_indices(matrix)
    check_function_count(len(rows))
    balls = _balls(matrix[rows], reach)
    lower = _disjoint_balls(balls)
    centers = _greedy_cover(balls, hardest_first=True)
    if lower < len(centers):
        lower = max(lower, _fractional_packing(balls))
        centers = min(centers, _greedy_cover(balls, hardest_first=False), key=len)
    if lower < len(centers) and len(rows) <= _MAX_EXACT_FUNCTIONS:
        lower, centers = _solve_set_cover(balls, lower, centers)
    return Cover(lower, len(centers), np.sort(rows[centers]))


def widen_for_rounding(radius: float, values: NDArray[Any]) -> float:
    """Widen a radius by the rounding error of a distance between rows of ``values``."""
    largest = max(abs(float(values.min())), abs(float(values.max())))
    precision = float(np.finfo(values.dtype).eps) if values.dtype.kind == "f" else 0.0
    error = 4 * max(precision, math.ulp(1.0)) * largest
    return radius * (1 + 1e-12) + min(error, _MAX_WIDENING * radius + 4 * math.ulp(1.0))


def _relative_masses(weights: ArrayLike, n_points: int) -> NDArray[np.float64]:
    masses = as_real_array("weights", weights).astype(float)
    if masses.shape != (n_points,):
        raise ValueError(f"weights must have one entry for each of the {n_points} points.")
    if not (np.isfinite(masses).all() and masses.min() >= 0 and masses.max() > 0):
        raise ValueError("weights must be finite, not negative and not all zero.")
    masses /= masses.max()
    return masses / masses.mean()


def _balls(matrix: NDArray[Any], reach: float) -> _Balls:
    balls = np.empty((len(matrix), len(matrix)), dtype=bool)
    for start, distances in distance_bands(matrix):
        put_symmetric(balls, start, distances <= reach)
    return balls


def _disjoint_balls(balls: _Balls) -> int:
    """Count functions no two of which can share a centre: each needs one of its own."""
    taken = np.zeros(len(balls), dtype=bool)
    count = 0
    for function in np.argsort(balls.sum(axis=1), kind="stable"):
        if not (taken & balls[function]).any():
            taken |= balls[function]
            count += 1
    return count


def _fractional_packing(balls: _Balls) -> int:
    """Give the functions shares that add up to at most 1 in every ball, and return their total."""
    sizes = balls.sum(axis=1)
    return math.ceil(sum(1 / sizes[ball].max() for ball in balls) - _SOLVER_TOLERANCE)


def _greedy_cover(balls: _Balls, *, hardest_first: bool) -> IntArray:
    """Keep adding the ball that covers most, or most among those around the loneliest function."""
    uncovered = np.ones(len(balls), dtype=bool)
    gains = balls.sum(axis=1)  # the uncovered functions in each ball
    centers = []
    while uncovered.any():
        if hardest_first:
            loneliest = np.where(uncovered, gains, np.inf).argmin()
            center = np.where(balls[loneliest], gains, 0).argmax()
        else:
            center = gains.argmax()
        centers.append(center)
        newly_covered = balls[center] & uncovered
        gains -= balls[newly_covered].sum(axis=0)
        uncovered &= ~newly_covered
    return _without_spare_centers(balls, centers)


def _without_spare_centers(balls: _Balls, centers: list[np.intp]) -> IntArray:
    times_covered = balls[centers].sum(axis=0)
    needed = []
    for center in centers:
        if times_covered[balls[center]].min() > 1:
            times_covered -= balls[center]
        else:
            needed.append(center)
    return np.array(needed, dtype=np.intp)


def _solve_set_cover(balls: _Balls, lower: int, centers: IntArray) -> tuple[int, IntArray]:
    """Tighten both sides of a bracket by integer programming."""
    ones = np.ones(len(balls))
    solution = milp(
        ones,
        constraints=LinearConstraint(csr_array(balls.astype(float)), lb=1),
        integrality=ones,
        bounds=(0, 1),
        options={"node_limit": _NODE_LIMIT},
    )
    if solution.x is None:
        return lower, centers
    proven = math.ceil(solution.mip_dual_bound - _SOLVER_TOLERANCE)
    return max(lower, proven), min(centers, np.flatnonzero(solution.x > 0.5), key=len)
