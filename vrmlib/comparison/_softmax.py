"""Logistic regression along a path of penalties, in the principal axes of its points."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import optimize

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.tables import Matrix

# Newton's method serves while its Hessian takes fewer products than this.
_NEWTON_PRODUCTS = 5e6
_MAX_STEPS = 500
_GAIN_TO_STOP = 1e-7
# About the mean of p (1 - p) for a fitted model.
_USUAL_CURVATURE = 0.05


class PrincipalAxes:
    """Weighted points in the axes of their covariance. ``whitened`` has unit variance in each."""

    def __init__(self, X: FloatArray, share: FloatArray) -> None:
        self.centre = share @ X
        root = np.sqrt(share)[:, None]
        rows = X - self.centre
        rows *= root
        is_wide = rows.shape[1] > len(rows)
        values, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
        kept = values > 1e-14 * values[-1]
        self.variances, vectors = values[kept], vectors[:, kept]
        if is_wide:
            self._factors = [rows.T, vectors / self.variances]
            self.whitened = vectors / root
        else:
            self._factors = [vectors / np.sqrt(self.variances)]
            self.whitened = rows @ self._factors[0] / root

    def slopes(self, coef: FloatArray) -> FloatArray:
        """Turn slopes on the whitened axes into slopes on the columns."""
        return np.linalg.multi_dot([*self._factors, coef])


class SoftmaxSolver:
    """Minimises ``LogisticRegression``'s objective. Each fit starts from the last.

    The slopes lie in the span of the points, so wide data cost no more than square data.
    """

    def __init__(self, X: FloatArray, codes: IntArray, weight: FloatArray) -> None:
        self._total, self._share = weight.sum(), weight / weight.sum()
        self._axes = PrincipalAxes(X, self._share)
        # Arrays with a row for each point are stored by column: NumPy is slow along short rows.
        self._design = np.ones((len(X), len(self._axes.variances) + 1), order="F")
        self._design[:, :-1] = self._axes.whitened
        self._one_hot = np.asfortranarray(np.eye(codes.max() + 1)[codes])
        self._coef = np.zeros((self._design.shape[1], self._one_hot.shape[1]))

    @cached_property
    def _weighted_design(self) -> FloatArray:
        return self._design * np.sqrt(self._share)[:, None]

    def fit(self, C: float, tol: float) -> Callable[[Matrix], FloatArray]:
        """Return the function from rows to class probabilities."""
        # Two classes have one score in scikit-learn. Here each class gets half of it.
        strength = (2 if self._one_hot.shape[1] == 2 else 1) / (C * self._total)
        penalty = np.append(strength / self._axes.variances, 0.0)[:, None]
        is_small = len(self._design) * self._coef.size**2 <= _NEWTON_PRODUCTS
        self._coef = self._newton(penalty) if is_small else self._quasi_newton(penalty, tol)
        slopes = self._axes.slopes(self._coef[:-1])
        intercept = self._coef[-1] - self._axes.centre @ slopes
        return lambda X: np.exp(_log_softmax(np.asarray(X, dtype=float) @ slopes + intercept))

    def _objective(
        self, coef: FloatArray, penalty: FloatArray
    ) -> tuple[float, FloatArray, FloatArray]:
        """Return the penalised log loss, its gradient, and the points' class probabilities."""
        share = self._share[:, None]
        log_probabilities = _log_softmax((coef.T @ self._design.T).T)
        probabilities = np.exp(log_probabilities)
        shrinkage = penalty * coef
        value = np.vdot(shrinkage, coef) / 2 - np.sum(share * self._one_hot * log_probabilities)
        gradient = self._design.T @ (share * (probabilities - self._one_hot)) + shrinkage
        return float(value), gradient, probabilities

    def _hessian(self, probabilities: FloatArray, penalty: FloatArray) -> FloatArray:
        """Return the sum of (x x') kron (diag(p) - p p') over the points, plus the penalty."""
        n_axes, n_classes = self._coef.shape
        weighted = self._weighted_design
        products = (weighted[:, :, None] * probabilities[:, None, :]).reshape(len(weighted), -1)
        hessian = -(products.T @ products)
        by_class = (weighted.T @ products).reshape(n_axes, n_axes, n_classes).transpose(2, 0, 1)
        classes = np.arange(n_classes)
        hessian.reshape(n_axes, n_classes, n_axes, n_classes)[:, classes, :, classes] += by_class
        # A shift of all intercepts changes nothing, which would leave the Hessian singular.
        hessian.flat[:: len(hessian) + 1] += np.repeat(penalty, n_classes) + 1e-12
        return hessian

    def _newton(self, penalty: FloatArray) -> FloatArray:
        coef = self._coef
        value, gradient, probabilities = self._objective(coef, penalty)
        for _ in range(_MAX_STEPS):
            hessian = self._hessian(probabilities, penalty)
            step = np.linalg.solve(hessian, gradient.ravel()).reshape(coef.shape)
            if np.vdot(step, gradient) < _GAIN_TO_STOP:
                return coef - step
            old_value = value
            value, gradient, probabilities = self._objective(coef - step, penalty)
            while value > old_value:
                step /= 2
                value, gradient, probabilities = self._objective(coef - step, penalty)
            coef = coef - step
        return coef

    def _quasi_newton(self, penalty: FloatArray, tol: float) -> FloatArray:
        # L-BFGS is fastest where the curvature is about 1 in every direction.
        scale = (_USUAL_CURVATURE + penalty) ** -0.5

        def objective(point: FloatArray) -> tuple[float, FloatArray]:
            value, gradient, _ = self._objective(scale * point.reshape(len(scale), -1), penalty)
            return value, (scale * gradient).ravel()

        start = (self._coef / scale).ravel()
        found = optimize.fmin_l_bfgs_b(objective, start, pgtol=tol, maxiter=_MAX_STEPS, factr=64)
        return scale * found[0].reshape(len(scale), -1)


def _log_softmax(scores: FloatArray) -> FloatArray:
    # scipy's takes several times as long on small arrays.
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
