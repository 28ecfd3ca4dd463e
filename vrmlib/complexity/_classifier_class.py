"""What every infinite class of binary classifiers offers."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vrmlib._checks import FloatArray, Seed, check_count, check_positive
from vrmlib._input.tables import as_real_array
from vrmlib.complexity._rademacher import RademacherAverage, average_over_signs

_MAX_MATRIX_CELLS = 2**29


class ClassifierClass(ABC):
    """An infinite class of binary classifiers under the 0-1 loss, handled exactly.

    In every method ``X`` has a row for each point (one feature may be a flat array), and ``y``
    holds -1 and 1, or 0 and 1. With ``y=None`` every label is negative, so that the loss is the
    indicator of the region that the classifier calls positive.

    Examples
    --------
    >>> from vrmlib.complexity import Thresholds
    >>> fewest_errors = -Thresholds().supremum([1, 2, 3, 4], [-1, 1, -1, 1], [-1, -1, -1, -1])
    >>> fewest_errors
    1.0
    """

    n_features: int

    @abstractmethod
    def _count(self, n_points: int) -> int:
        """Return the shatter coefficient."""

    @abstractmethod
    def _log_cover(self, radius: float) -> float:
        """Return the logarithm of a covering bound, for a radius below 1."""

    @abstractmethod
    def _regions(self, X: FloatArray) -> NDArray[np.bool_]:
        """Return each distinct set of points that a classifier calls positive, as a row."""

    @abstractmethod
    def _heaviest_region(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the largest total weight of such a set, for each row of ``weights``."""

    def shatter_coefficient(self, n_points: int) -> int:
        """Return the most ways in which the class can label ``n_points`` points."""
        return self._count(check_count("n_points", n_points))

    def log_shatter_coefficient(self, n_points: int) -> float:
        """Return the natural logarithm of the shatter coefficient."""
        return math.log(self.shatter_coefficient(n_points))

    def log_covering_bound(self, radius: float) -> float:
        """Bound the logarithm of the covering number, in the L1 distance of any distribution."""
        if check_positive("radius", radius) >= 1:
            return 0.0
        return self._log_cover(radius)

    def loss_matrix(self, X: ArrayLike, y: ArrayLike | None = None) -> NDArray[np.int8]:
        """Return every distinct row of losses that the class has on these points.

        The matrix may hold up to 2**29 entries: about 23,000 points for thresholds, 1,000 for
        intervals and 800 for half-planes.
        """
        points, positive = self._check_sample(X, y)
        n_rows = self._count(len(np.unique(points, axis=0)))
        if n_rows * len(points) > _MAX_MATRIX_CELLS:
            raise ValueError(
                f"The loss matrix could have {n_rows:,} rows of {len(points):,} points, which is "
                "too large. Use fewer points, or supremum and rademacher_complexity, which "
                "build no matrix."
            )
        regions = self._regions(points)
        regions ^= positive
        return regions.view(np.int8)

    def supremum(self, X: ArrayLike, y: ArrayLike | None, weights: ArrayLike) -> Any:
        """Return the largest weighted sum of losses in the class, without listing the class.

        ``weights`` has one entry of either sign for each point, and gives a float. A matrix of
        weights gives an array, with one supremum for each row.
        """
        points, positive = self._check_sample(X, y)
        rows = as_real_array("weights", weights).astype(float, copy=False)
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(points) or not np.isfinite(rows).all():
            raise ValueError(
                f"weights must be finite, with shape ({len(points)},) or (k, {len(points)}); "
                f"got shape {rows.shape}."
            )
        suprema = self._largest_loss(points, positive, np.atleast_2d(rows))
        return suprema if rows.ndim == 2 else float(suprema[0])

    def rademacher_complexity(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        n_draws: int = 100,
        random_state: Seed = None,
    ) -> RademacherAverage:
        """Estimate the Rademacher average of the loss minus 1/2, with each supremum exact."""
        points, positive = self._check_sample(X, y)

        def centred_supremum(signs: FloatArray) -> FloatArray:
            return self._largest_loss(points, positive, signs) - signs.sum(axis=1) / 2

        return average_over_signs(centred_supremum, len(points), n_draws, random_state)

    def _largest_loss(
        self, X: FloatArray, positive: NDArray[np.bool_], weights: FloatArray
    ) -> FloatArray:
        # The empty region errs on the positive points; taking a point in switches its loss.
        changes = np.where(positive, -weights, weights)
        return weights[:, positive].sum(axis=1) + self._heaviest_region(X, changes)

    def _check_sample(
        self, X: ArrayLike, y: ArrayLike | None
    ) -> tuple[FloatArray, NDArray[np.bool_]]:
        points = as_real_array("X", X).astype(float, copy=False)
        points = points[:, None] if points.ndim == 1 else points
        if points.ndim != 2 or points.shape[1] != self.n_features or len(points) == 0:
            raise ValueError(
                f"{self!r} needs X with at least one row and {self.n_features} column(s), "
                f"got shape {np.shape(X)}."
            )
        if not np.isfinite(points).all():
            raise ValueError("X holds NaN or infinity; drop or fill those rows.")
        labels = np.zeros(len(points)) if y is None else np.asarray(y)
        if labels.shape != (len(points),):
            raise ValueError(f"y must hold {len(points)} labels, got shape {labels.shape}.")
        seen = set(labels.tolist())
        if not (seen <= {-1, 1} or seen <= {0, 1}):
            raise ValueError("y must hold -1 and 1, or 0 and 1; pass y == positive_label.")
        return points, labels == 1


def log_haussler_bound(vc_dimension: int, radius: float) -> float:
    """Return the logarithm of Haussler's bound e (d + 1) (2 e / radius) ** d."""
    return 1 + math.log(vc_dimension + 1) + vc_dimension * (1 + math.log(2) - math.log(radius))
