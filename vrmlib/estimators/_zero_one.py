"""The linear classifier that minimises the Gaussian-vicinal 0-1 risk."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from vrmlib._checks import FloatArray, check_count
from vrmlib._input.tables import MatrixLike
from vrmlib._moments import Moments
from vrmlib.estimators._base import VicinalLinearClassifierBase
from vrmlib.vicinities import (
    Vicinity,
    get_moments,
)

# Extra noise, in standard deviations of the features, by which a narrow vicinity is approached.
_WIDENINGS = (1.0, 0.3, 0.1, 0.03)
# The last one keeps the objective differentiable where a vicinity has no width.
_FINAL_WIDENING = 1e-5
# A descent that comes this close to a known minimum, in widths of the vicinity, would end there.
_SAME_MINIMUM = 0.02


class VicinalLinearClassifier(VicinalLinearClassifierBase):
    r"""The linear classifier with the least Gaussian-vicinal 0-1 risk, found without sampling.

    Minimises the mean of :math:`\Phi(-y_n (w \cdot x_n + b) / s_n)`, where :math:`s_n` is the
    standard deviation of the score in the vicinity of row n (Vapnik, 1999; Chapelle et al.,
    2001). On separable data a narrow vicinity gives the largest margin, and a wide one tends to
    the direction between the class means.

    The objective is not convex. L-BFGS runs from that direction, once directly and, unless that
    minimum is provably global, once through ever narrower vicinities. The lower minimum is kept.
    More than two classes are fitted one against the rest. X must be dense.

    Parameters
    ----------
    vicinity : Gaussian or Dirac, optional
        By default ``Gaussian()``. `Dirac` is treated as the limit of narrow vicinities.
    max_iter : int, default=500
        The most iterations of one run of L-BFGS.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The slopes, scaled so that a score's noise has unit variance on average.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.
    n_iter_ : int
        The iterations of all runs together.
    vicinity_ : Vicinity
        The fitted vicinity.

    Examples
    --------
    >>> from vrmlib import VicinalLinearClassifier
    >>> model = VicinalLinearClassifier().fit([[0.0], [1.0], [3.0], [4.0]], [0, 0, 1, 1])
    >>> (-model.intercept_ / model.coef_).round(3)  # the boundary
    array([[2.]])
    """

    def __init__(self, vicinity: Vicinity | None = None, *, max_iter: int = 500) -> None:
        self.vicinity = vicinity
        self.max_iter = max_iter

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        x_std: ArrayLike | None = None,
    ) -> Self:
        """Minimise the vicinal risk. The arguments are those of `VicinalClassifier.fit`."""
        check_count("max_iter", self.max_iter)
        table, rows, y, weight, x_std = self._prepare(X, y, sample_weight, x_std)
        if not (self.vicinity_.is_dirac or self.vicinity_.is_gaussian):
            raise ValueError(
                f"VicinalLinearClassifier needs a Gaussian vicinity, got {self.vicinity_!r}. "
                "For others use VicinalLogisticRegression or VicinalClassifier."
            )
        self.classes_ = np.unique(y[weight > 0])
        moments = get_moments(self.vicinity_, table, y, x_std)
        assert moments is not None
        positives = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        share = weight / weight.sum()
        fits = []
        for label in positives:
            signs = np.where(y == label, 1.0, -1.0)
            problem = _Problem.standardised(rows, signs, share, moments)
            fits.append(problem.solve(self.max_iter))
        coefs, intercepts, iterations = zip(*fits, strict=True)
        self.coef_ = np.array(coefs)
        self.intercept_ = np.array(intercepts)
        self.n_iter_ = int(sum(iterations))
        return self


@dataclass(frozen=True, eq=False)
class _Problem:
    """Two classes. A point of the search holds slopes on standardised features, then a bias."""

    # Each standardised row and a 1, times the row's sign. The product with a point is a margin.
    signed_rows: FloatArray
    share: FloatArray
    moments: Moments
    centre: FloatArray
    scale: FloatArray

    @classmethod
    def standardised(
        cls, rows: FloatArray, signs: FloatArray, share: FloatArray, moments: Moments
    ) -> Self:
        centre = share @ rows
        scale = np.sqrt(share @ (rows - centre) ** 2 + moments.total_variance(share))
        # An infinite scale removes a constant feature.
        scale[scale <= 1e-12 * np.abs(centre)] = np.inf
        signed_rows = np.column_stack([(rows - centre) / scale * signs[:, None], signs])
        return cls(signed_rows, share, moments, centre, scale)

    @cached_property
    def _log_share(self) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.log(self.share)

    def solve(self, max_iter: int) -> tuple[FloatArray, float, int]:
        """Return the slopes, the intercept and the iterations used."""
        width = np.sqrt(np.mean(self.moments.total_variance(self.share) / self.scale**2))
        wider = [widening for widening in _WIDENINGS if widening > width]
        point = self._between_means()
        best, iterations = self._descend(point, _FINAL_WIDENING, max_iter)
        lowest, gradient = self._log_risk(best, _FINAL_WIDENING)
        if wider and not self._is_global_minimum(lowest, gradient):

            def stop_near_best(point: FloatArray) -> None:
                if np.linalg.norm(point - best) < _SAME_MINIMUM * width:
                    raise StopIteration

            for widening in (*wider, _FINAL_WIDENING):
                callback = stop_near_best if widening == _FINAL_WIDENING else None
                point, used = self._descend(point, widening, max_iter, callback)
                iterations += used
            if self._log_risk(point, _FINAL_WIDENING)[0] < lowest:
                best = point
        best = best / np.sqrt(np.sum(self.share * self._variance(best[:-1], _FINAL_WIDENING)))
        coef = best[:-1] / self.scale
        return coef, best[-1] - coef @ self.centre, iterations

    def _is_global_minimum(self, log_risk: float, gradient: FloatArray) -> bool:
        """A risk under half of one row's share leaves every margin positive.

        Among such points the problem is convex, if all the vicinities have one shape.
        """
        has_one_shape = self.moments.group is None and self.moments.cell_variance is None
        is_low = log_risk < np.log(self.share[self.share > 0].min() / 2)
        return bool(has_one_shape and is_low and np.abs(gradient).max() < 1e-5)

    def _between_means(self) -> FloatArray:
        """Return the hyperplane that bisects the two class means at a right angle."""
        means = []
        for sign in (1, -1):
            share = self.share * (self.signed_rows[:, -1] == sign)
            means.append(share @ self.signed_rows[:, :-1] / share.sum())
        # The rows are signed, so the second is minus the mean of the negative class.
        positive, mirrored = means
        direction = positive + mirrored if np.any(positive + mirrored) else np.ones(len(positive))
        point = np.append(direction, -direction @ (positive - mirrored) / 2)
        return point / np.linalg.norm(direction)

    def _descend(
        self,
        start: FloatArray,
        widening: float,
        max_iter: int,
        callback: Callable[[FloatArray], None] | None = None,
    ) -> tuple[FloatArray, int]:
        def objective(point: FloatArray) -> tuple[float, FloatArray]:
            # The risk ignores the point's length, so a penalty holds that at 1 at no cost.
            value, gradient = self._log_risk(point, widening)
            slopes = point[:-1]
            excess = float(slopes @ slopes) - 1
            gradient[:-1] += excess * slopes
            return value + excess * excess / 4, gradient

        # A widened problem gives only the start of the next.
        tolerance = 1e-8 if widening == _FINAL_WIDENING else 1e-3
        options = {"maxiter": max_iter, "ftol": 1e-14, "gtol": tolerance, "maxcor": 20}
        result = optimize.minimize(
            objective, start, jac=True, method="L-BFGS-B", callback=callback, options=options
        )
        return result.x / np.linalg.norm(result.x[:-1]), result.nit

    def _variance(self, slopes: FloatArray, widening: float) -> FloatArray:
        variance = self.moments.score_covariance((slopes / self.scale)[None]).ravel()
        return np.maximum(variance, 0) + (widening**2 * float(slopes @ slopes) + 1e-100)

    def _log_risk(self, point: FloatArray, widening: float) -> tuple[float, FloatArray]:
        """The logarithm has the same minima, and keeps a slope where the risk underflows."""
        slopes = point[:-1]
        variance = self._variance(slopes, widening)
        minus_std = -np.sqrt(variance)
        z = self.signed_rows @ point / minus_std
        log_terms = special.log_ndtr(z) + self._log_share
        largest = log_terms.max()
        terms = np.exp(log_terms - largest)
        total = float(terms.sum())
        # erfcx gives the ratio of density to tail without computing either.
        grad_z = terms * (math.sqrt(2 / math.pi) / total) / special.erfcx(z * -math.sqrt(0.5))
        grad_variance = grad_z * z / (-2 * variance)
        grad_coef = self.moments.coef_gradient(
            (slopes / self.scale)[None], grad_variance[:, None, None]
        )
        gradient = (grad_z / minus_std) @ self.signed_rows
        gradient[:-1] += grad_coef[0] / self.scale + 2 * widening**2 * grad_variance.sum() * slopes
        return largest + math.log(total), gradient
