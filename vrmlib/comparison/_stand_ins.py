"""Fast equivalents of the usual classifiers, for the hundreds of small fits in a search.

The fits on one set of points share what they can: distances, or a basis and a starting point.
A stand-in is only ever scored. The models that `compare` returns are the library's own. Those for
an SVC, a tree and neighbours run the same algorithm. That for logistic regression only tunes.
"""

import copy
from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib._checks import FloatArray, IntArray
from vrmlib.comparison._recipe import inverse_penalty, is_plain_logistic
from vrmlib.comparison._softmax import PrincipalAxes, SoftmaxSolver
from vrmlib.estimators import VicinalLogisticRegression
from vrmlib.vicinities import Gaussian

# Two square matrices of this side take 400 MB.
_MAX_KERNEL_POINTS = 5000
_MAX_NEIGHBOR_POINTS = 1000
_MAX_BASIS = 1000
# With fewer columns, libsvm's own kernel is as fast as a matrix product.
_COLUMNS_FOR_A_PRODUCT = 16
_SINGLE_PRECISION_PRODUCTS = 1e8


class Points:
    """Weighted points with class labels, and what the fits on them have in common."""

    def __init__(self, X: Any, y: Any, weight: FloatArray) -> None:
        self.X, self.y, self.weight = np.asarray(X, dtype=np.float64), y, weight
        self.classes, self.codes = np.unique(y, return_inverse=True)
        self._rankings: list[tuple[Any, IntArray, FloatArray]] = []

    def fit(self, model: Any) -> Any:
        """Return a fitted stand-in for a model that `has_stand_in`."""
        if type(model) is SVC:
            return self._support_vectors(model)
        if type(model) is DecisionTreeClassifier:
            return _Probabilities(self.classes, self._tree(model))
        if type(model) is KNeighborsClassifier:
            return _Probabilities(self.classes, lambda X: self._votes(X, model))
        return _Probabilities(self.classes, self._solver.fit(inverse_penalty(model), model.tol))

    def fit_blurred(self, model: Any, sigma: float) -> Any:
        """Fit a logistic model under Gaussian noise of the same size in every direction.

        Such noise looks alike in any axes, so the few that the points span will do.
        """
        axes = PrincipalAxes(self.X, self.weight / self.weight.sum())
        spreads, noise = np.sqrt(axes.variances), Gaussian(sigma, relative_to=None)
        exact = VicinalLogisticRegression(noise, C=inverse_penalty(model), tol=model.tol)
        exact.fit(axes.whitened * spreads, self.y, self.weight)
        exact.coef_ = axes.slopes((exact.coef_ * spreads).T).T
        exact.intercept_ -= exact.coef_ @ axes.centre
        exact.n_features_in_ = self.X.shape[1]
        return _Probabilities(self.classes, lambda X: exact.predict_proba(np.asarray(X)))

    @cached_property
    def _solver(self) -> SoftmaxSolver:
        return SoftmaxSolver(self.X, self.codes, self.weight)

    @cached_property
    def _own_distances(self) -> FloatArray:
        return self._squared_distances(self.X)

    @cached_property
    def _centred(self) -> tuple[FloatArray, float, Any]:
        # Centring keeps the digits that an offset would cancel, so that large products can be
        # taken in single precision.
        points = self.X - (centre := self.X.mean(axis=0))
        is_large = points.size * len(points) > _SINGLE_PRECISION_PRODUCTS
        unit = max(points.max(), -points.min()) or 1.0
        return centre, unit, (points / unit).astype(np.float32 if is_large else np.float64)

    def _squared_distances(self, X: Any) -> FloatArray:
        """Return them in the unit of `_centred`."""
        centre, unit, points = self._centred
        rows = points if X is self.X else ((np.asarray(X) - centre) / unit).astype(points.dtype)
        distances = rows @ points.T
        distances *= -2
        distances += np.einsum("ij,ij->i", rows, rows)[:, None]
        distances += np.einsum("ij,ij->i", points, points)
        return distances

    def _support_vectors(self, model: SVC) -> Any:
        model, (n_points, n_columns) = copy.copy(model), self.X.shape
        if n_columns < _COLUMNS_FOR_A_PRODUCT or n_points > _MAX_KERNEL_POINTS:
            model.fit(self.X, self.y, self.weight)
            return _Margins(model, np.asarray)

        def kernel(distances: FloatArray) -> FloatArray:
            exponent = distances * -float(model.gamma * self._centred[1] ** 2)
            return np.exp(exponent, out=exponent).astype(np.float64, copy=False)

        model.kernel = "precomputed"
        model.fit(kernel(self._own_distances), self.y, self.weight)
        return _Margins(model, lambda X: kernel(self._squared_distances(X)))

    def _tree(self, model: DecisionTreeClassifier) -> Callable[[Any], FloatArray]:
        tree = copy.copy(model)
        tree.fit(self.X.astype(np.float32), self.codes, self.weight, check_input=False)
        return lambda X: tree.tree_.predict(np.asarray(X, dtype=np.float32))

    def _votes(self, X: Any, model: KNeighborsClassifier) -> FloatArray:
        (codes, distances), k = self._ranked(X), model.n_neighbors
        votes = np.eye(len(self.classes))[codes[:, :k]].mean(axis=1)
        if k < len(self.X):
            # Which of two equally near points counts is up to the model's own search.
            is_tied = np.isclose(distances[:, k - 1], distances[:, k], rtol=0, atol=self._rounding)
            if is_tied.any():
                return copy.copy(model).fit(self.X, self.y).predict_proba(np.asarray(X))
        return votes

    @property
    def _rounding(self) -> float:
        """About the largest error of a squared distance."""
        points = self._centred[2]
        return float(np.finfo(points.dtype).eps * 4 * points.shape[1])

    def _ranked(self, X: Any) -> tuple[IntArray, FloatArray]:
        """Return the points' classes and squared distances for each row, the nearest first."""
        for rows, codes, distances in self._rankings:
            if rows is X:
                return codes, distances
        distances = self._squared_distances(X)
        order = np.argsort(distances, axis=1)
        ranked = self.codes[order], np.take_along_axis(distances, order, axis=1)
        self._rankings = [(X, *ranked), *self._rankings[:2]]
        return ranked


def has_stand_in(model: Any, n_points: int, n_columns: int, n_test_rows: int) -> bool:
    """Whether `Points.fit` gives this model's predictions on dense points, and sooner."""
    if type(model) is SVC:
        is_plain = model.class_weight is None and getattr(model, "probability", None) is not True
        return is_plain and model.kernel == "rbf" and isinstance(model.gamma, Real)
    if type(model) is DecisionTreeClassifier:
        return model.class_weight is None and getattr(model, "categorical_features", None) is None
    if type(model) is KNeighborsClassifier:
        is_plain = (model.weights, model.metric, model.p) == ("uniform", "minkowski", 2)
        is_small = max(n_points, n_test_rows) <= _MAX_NEIGHBOR_POINTS
        is_count = isinstance(model.n_neighbors, Integral) and int(model.n_neighbors) > 0
        return is_plain and is_small and is_count and model.n_neighbors <= n_points
    is_penalised = is_plain_logistic(model) and 0 < inverse_penalty(model) < np.inf
    return is_penalised and min(n_points, n_columns) <= _MAX_BASIS


class _Probabilities(ClassifierMixin, BaseEstimator):
    def __init__(self, classes: Any, chances: Callable[[Any], FloatArray]) -> None:
        self.classes_, self._chances = classes, chances

    def predict_proba(self, X: Any) -> FloatArray:
        return self._chances(X)

    def predict(self, X: Any) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Margins(ClassifierMixin, BaseEstimator):
    def __init__(self, model: SVC, prepare: Callable[[Any], FloatArray]) -> None:
        self.classes_, self._model, self._prepare = model.classes_, model, prepare

    def predict(self, X: Any) -> Any:
        return self._model.predict(self._prepare(X))

    def decision_function(self, X: Any) -> FloatArray:
        return self._model.decision_function(self._prepare(X))
