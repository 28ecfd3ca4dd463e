"""Linear classifiers in the plane, by turning a line about each point."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmlib._checks import FloatArray, IntArray
from vrmlib.complexity._classifier_class import ClassifierClass, log_haussler_bound

_MAX_POINTS = 20_000
# Far above the rounding error of an angle. Closer angles are compared in whole numbers.
_ANGLE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class HalfPlanes(ClassifierClass):
    r"""The classifiers that are positive where :math:`w \cdot x + b > 0`, with two features.

    They label :math:`N` points in at most :math:`N^2 - N + 2` ways. Tied and collinear points are
    handled exactly, taking the coordinates as stored: points that rounding has moved off a line
    are not collinear. A supremum takes time of order :math:`N^2 \log N`, for at most 20,000
    distinct points. `ClassifierClass` describes the methods.

    Examples
    --------
    >>> from vrmlib.complexity import HalfPlanes
    >>> square, line = [[0, 0], [0, 1], [1, 0], [1, 1]], [[0, 0], [1, 1], [2, 2], [3, 3]]
    >>> len(HalfPlanes().loss_matrix(square)), len(HalfPlanes().loss_matrix(line))
    (14, 8)
    """

    n_features = 2

    def _count(self, n_points: int) -> int:
        return n_points**2 - n_points + 2

    def _log_cover(self, radius: float) -> float:
        return log_haussler_bound(3, radius)

    def _regions(self, X: FloatArray) -> NDArray[np.bool_]:
        points, place = np.unique(X, axis=0, return_inverse=True)
        everything = np.ones(len(points), dtype=bool)
        packed = {np.packbits(region).tobytes() for region in (everything, ~everything)}
        for order, starts_left, stops in _turns(points):
            is_left = starts_left ^ (np.arange(len(order)) <= stops[:, None])
            sides = np.zeros((2 * len(stops), len(points)), dtype=bool)
            sides[:, order] = np.vstack([is_left, ~is_left])
            packed.update(map(bytes, np.packbits(sides, axis=1)))
        rows = np.frombuffer(b"".join(sorted(packed)), dtype=np.uint8).reshape(len(packed), -1)
        regions = np.unpackbits(rows, axis=1).view(bool)
        return regions.take(place.ravel(), axis=1)

    def _heaviest_region(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        points, place = np.unique(X, axis=0, return_inverse=True)
        merged = np.zeros((len(points), len(weights)))
        np.add.at(merged, place.ravel(), weights.T)
        best = np.maximum(merged.sum(axis=0), 0)
        for order, starts_left, stops in _turns(points):
            others = merged[order]
            gain_to_left = others * np.where(starts_left, -1.0, 1.0)[:, None]
            crossed = gain_to_left.cumsum(axis=0)[stops]
            left = starts_left @ others + crossed.max(axis=0)
            right = ~starts_left @ others - crossed.min(axis=0)
            best = np.max([best, left, right], axis=0)
        return best


class _Turn(NamedTuple):
    """Half a turn of a line about one point, which itself belongs to neither side."""

    order: IntArray  # the other points, as the line meets them
    starts_left: NDArray[np.bool_]  # the side on which each of them starts
    stops: IntArray  # the positions in `order` after which the line is clear of points


def _turns(points: FloatArray) -> Iterator[_Turn]:
    """Yield a turn about each distinct point.

    A line with a point on each side can be tilted and slid until it touches just one point that
    it leaves out. So the turns show every region but the whole set and perhaps the empty one.
    """
    if len(points) > _MAX_POINTS:
        raise ValueError(
            f"HalfPlanes handles at most {_MAX_POINTS:,} distinct points, got {len(points):,}. "
            "Use fewer points, or a bound built on log_shatter_coefficient."
        )
    if np.abs(points).max() > np.finfo(float).max / 2:
        raise ValueError("The differences between rows of X overflow; scale X down.")
    whole = _as_whole_numbers(points)
    if len(points) == 1:
        return
    for pivot in range(len(points)):
        others = np.delete(np.arange(len(points)), pivot)
        # np.unique sorted the points by first coordinate, so the earlier ones lie to the left.
        starts_left = others < pivot
        offsets = points[others] - points[pivot]
        offsets[starts_left] *= -1
        across, up = offsets.T
        angles = np.arctan2(up, across)
        by_angle = np.argsort(angles)
        order = others[by_angle]
        is_clear = np.diff(angles[by_angle]) > _ANGLE_TOLERANCE
        if not is_clear.all():
            close = np.flatnonzero(np.r_[~is_clear, False] | np.r_[False, ~is_clear])
            slopes = _exact_slopes(whole[order[close]] - whole[pivot])
            by_slope = np.argsort(slopes, kind="stable")
            order[close], slopes = order[close][by_slope], slopes[by_slope]
            is_clear[close[:-1]] = slopes[1:] != slopes[:-1]
        yield _Turn(order, order < pivot, np.flatnonzero(np.r_[is_clear, True]))


def _as_whole_numbers(points: FloatArray) -> NDArray[Any]:
    """Scale all coordinates by one power of two, into Python integers."""
    ratios = [value.as_integer_ratio() for value in points.ravel().tolist()]
    scale = max(denominator for _, denominator in ratios)
    scaled = [numerator * (scale // denominator) for numerator, denominator in ratios]
    return np.array(scaled, dtype=object).reshape(points.shape)


def _exact_slopes(offsets: NDArray[Any]) -> NDArray[Any]:
    """Return whole numbers that are ordered, and tied, exactly as the slopes are."""
    # Two different fractions with denominators below m differ by more than 1 / m**2.
    limit = np.abs(offsets).max() + 1
    slopes = [up * limit**2 // across if across else limit**3 for across, up in offsets.tolist()]
    return np.array(slopes, dtype=object)
