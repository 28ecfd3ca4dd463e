"""Classifiers that cut along one feature: thresholds, intervals and stumps."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vrmlib._checks import FloatArray, check_count
from vrmlib.complexity._classifier_class import ClassifierClass, log_haussler_bound
from vrmlib.complexity._matrices import distinct_row_indices


@dataclass(frozen=True)
class Thresholds(ClassifierClass):
    """The classifiers that are positive where :math:`x > t`, for every real :math:`t`.

    They label :math:`N` points in at most :math:`N + 1` ways. The rows of the loss matrix are in
    order of rising :math:`t`. `ClassifierClass` describes the methods.

    Examples
    --------
    >>> from vrmlib.complexity import Thresholds
    >>> Thresholds().loss_matrix([0.5, 2.0], [-1, 1])
    array([[1, 0],
           [0, 0],
           [0, 1]], dtype=int8)
    """

    n_features = 1

    def _count(self, n_points: int) -> int:
        return n_points + 1

    def _log_cover(self, radius: float) -> float:
        return _log_chain_cover(radius)

    def _regions(self, X: FloatArray) -> NDArray[np.bool_]:
        return _upper_sets(X[:, 0])

    def _heaviest_region(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        below = _weight_below(X[:, 0], weights)
        return below[:, -1] - below.min(axis=1)


@dataclass(frozen=True)
class Intervals(ClassifierClass):
    r"""The classifiers that are positive where :math:`s < x \le t`, for all real ends.

    They label :math:`N` points in at most :math:`N (N + 1) / 2 + 1` ways.
    `ClassifierClass` describes the methods.

    Examples
    --------
    >>> from vrmlib.complexity import Intervals
    >>> len(Intervals().loss_matrix([1, 2, 3])), Intervals().shatter_coefficient(3)
    (7, 7)
    """

    n_features = 1

    def _count(self, n_points: int) -> int:
        return n_points * (n_points + 1) // 2 + 1

    def _log_cover(self, radius: float) -> float:
        return log_haussler_bound(2, radius)

    def _regions(self, X: FloatArray) -> NDArray[np.bool_]:
        above = _upper_sets(X[:, 0])
        between = [above[start] & ~above[start + 1 :] for start in range(len(above))]
        return np.vstack([above[-1], *between])

    def _heaviest_region(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        below = _weight_below(X[:, 0], weights)
        return (below - np.minimum.accumulate(below, axis=1)).max(axis=1)


@dataclass(frozen=True)
class Stumps(ClassifierClass):
    """The classifiers that are positive on either side of a threshold on any one feature.

    With :math:`d` features they label :math:`N` points in at most :math:`2 d (N - 1) + 2` ways.
    ``shatter_coefficient`` returns the smaller of this and :math:`2^N`, which is an upper bound
    on the true coefficient. `ClassifierClass` describes the methods.

    Parameters
    ----------
    n_features : int
        The number of features.

    Examples
    --------
    >>> from vrmlib.complexity import Stumps
    >>> len(Stumps(2).loss_matrix([[0, 0], [0, 1], [1, 0], [1, 1]]))
    6
    """

    n_features: int

    def __post_init__(self) -> None:
        check_count("n_features", self.n_features)

    def _count(self, n_points: int) -> int:
        cuts = 2 * int(self.n_features) * (n_points - 1) + 2
        # The smaller of cuts and 2**n_points, without forming a huge power.
        return min(cuts, 2 ** min(n_points, cuts.bit_length()))

    def _log_cover(self, radius: float) -> float:
        return math.log(2 * self.n_features) + _log_chain_cover(radius)

    def _regions(self, X: FloatArray) -> NDArray[np.bool_]:
        above = np.vstack([_upper_sets(feature) for feature in X.T])
        regions = np.vstack([above, ~above])
        return regions[distinct_row_indices(regions)]

    def _heaviest_region(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        sums = (_weight_below(feature, weights) for feature in X.T)
        best = [np.maximum(below, below[:, -1:] - below).max(axis=1) for below in sums]
        return np.max(best, axis=0)


def _upper_sets(x: FloatArray) -> NDArray[np.bool_]:
    return x > np.r_[-np.inf, np.unique(x)][:, None]


def _weight_below(x: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the weight to the left of each cut. No cut falls between tied points."""
    order = np.argsort(x, kind="stable")
    is_last_of_tie = np.r_[x[order][1:] != x[order][:-1], True]
    running_total = weights[:, order].cumsum(axis=1)
    return np.pad(running_total[:, is_last_of_tie], ((0, 0), (1, 0)))


def _log_chain_cover(radius: float) -> float:
    # Nested sets lie along a line of length 1, which holds this many that are `radius` apart.
    return math.log(np.floor(1 / radius) + 1)
