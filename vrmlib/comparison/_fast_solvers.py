"""Fast solvers of the usual classifiers, for the hundreds of small fits in a search.

The fits on one set of points share what they can: distances, or a basis and a starting point.
Their models are only ever scored, and `compare` never returns one. For an SVC, a tree and
neighbours they run scikit-learn's own algorithm. The solver of a plain logistic regression is
ours, and only tunes. Any other logistic regression is fitted as it is, on the shared points.
"""

import copy
from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import gen_batches

from vrmlib._checks import FloatArray, IntArray, Targets
from vrmlib._input.tables import Matrix
from vrmlib.comparison._linear_models import inverse_penalty, is_plain_logistic
from vrmlib.comparison._softmax import PrincipalAxes, SoftmaxSolver
from vrmlib.estimators import VicinalLogisticRegression
from vrmlib.vicinities import Gaussian

# Two square matrices of this side take 400 MB.
_MAX_KERNEL_POINTS = 5000
_MAX_NEIGHBOR_POINTS = 1000
_MAX_BASIS = 1000
# With fewer columns, libsvm's own kernel is as fast as a matrix product.
_COLUMNS_FOR_A_PRODUCT = 16
# Distances that take more multiplications than this are computed in single precision.
_MAX_DOUBLE_PRECISION_PRODUCTS = 1e8
# So many rows of a kernel stay in the processor's cache.
_ROWS_AT_ONCE = 64
# A fold has few sets of test rows: plain, noisy and drawn.
_CACHED_RANKINGS = 3


class FastSolver:
    """Fits models on one set of weighted points with class labels."""

    def __init__(self, X: Matrix, y: Targets, weight: FloatArray) -> None:
        self.X, self.y, self.weight = np.asarray(X, dtype=np.float64), y, weight
        self._X_as_given = X
        self.classes, self.codes = np.unique(y, return_inverse=True)
        self._rankings: list[tuple[Matrix, IntArray, FloatArray]] = []

    def fit(self, model: BaseEstimator) -> BaseEstimator:
        """Return what predicts as ``model`` would once fitted. See `has_fast_solver`."""
        if type(model) is SVC:
            return self._fit_svc(model)
        if type(model) is DecisionTreeClassifier:
            return self._fit_tree(model)
        if type(model) is KNeighborsClassifier:
            return _FittedClassifier(self.classes, lambda X: self._neighbor_votes(X, model))
        if not is_plain_logistic(model):
            return self._fit_as_it_is(model)
        predict_proba = self._softmax_solver.fit(inverse_penalty(model), model.tol)
        return _FittedClassifier(self.classes, predict_proba)

    def fit_logistic_under_noise(self, model: LogisticRegression, sigma: float) -> BaseEstimator:
        """Fit a logistic model under Gaussian noise of the same size in every direction.

        Such noise looks alike in any axes, so the few that the points span will do.
        """
        axes = PrincipalAxes(self.X, self.weight / self.weight.sum())
        stds = np.sqrt(axes.variances)
        noise = Gaussian(sigma, relative_to=None)
        exact = VicinalLogisticRegression(noise, C=inverse_penalty(model), tol=model.tol)
        exact.fit(axes.whitened * stds, self.y, self.weight)
        # Back from the principal axes to the columns.
        exact.coef_ = axes.slopes((exact.coef_ * stds).T).T
        exact.intercept_ -= exact.coef_ @ axes.centre
        exact.n_features_in_ = self.X.shape[1]
        return _FittedClassifier(self.classes, lambda X: exact.predict_proba(np.asarray(X)))

    @cached_property
    def _softmax_solver(self) -> SoftmaxSolver:
        return SoftmaxSolver(self.X, self.codes, self.weight)

    @cached_property
    def _distances(self) -> "_Distances":
        return _Distances(self.X)

    def _fit_as_it_is(self, model: BaseEstimator) -> BaseEstimator:
        weight = None if np.all(self.weight == 1) else self.weight
        return copy.copy(model).fit(self._X_as_given, self.y, weight)

    def _fit_svc(self, model: SVC) -> BaseEstimator:
        model = copy.copy(model)
        n_points, n_columns = self.X.shape
        if n_columns < _COLUMNS_FOR_A_PRODUCT or n_points > _MAX_KERNEL_POINTS:
            model.fit(self.X, self.y, self.weight)
            return _FittedSVC(model, transform=np.asarray)

        gamma = float(model.gamma * self._distances.unit**2)

        def rbf_kernel(squared_distances: FloatArray) -> FloatArray:
            kernel = np.empty(squared_distances.shape)
            for rows in gen_batches(len(kernel), _ROWS_AT_ONCE):
                np.exp(squared_distances[rows] * -gamma, out=kernel[rows])
            return kernel

        model.kernel = "precomputed"
        with config_context(assume_finite=bool(np.isfinite(self._distances.unit))):
            model.fit(rbf_kernel(self._distances.among_points), self.y, self.weight)
        return _FittedSVC(model, transform=lambda X: rbf_kernel(self._distances.from_rows(X)))

    def _fit_tree(self, model: DecisionTreeClassifier) -> BaseEstimator:
        model = copy.copy(model)
        model.fit(self.X.astype(np.float32), self.codes, self.weight, check_input=False)
        tree = model.tree_
        return _FittedClassifier(self.classes, lambda X: tree.predict(np.asarray(X, np.float32)))

    def _neighbor_votes(self, X: Matrix, model: KNeighborsClassifier) -> FloatArray:
        def own_search() -> FloatArray:
            return copy.copy(model).fit(self.X, self.y).predict_proba(np.asarray(X))

        if max(len(self.X), len(X)) > _MAX_NEIGHBOR_POINTS:
            return own_search()
        codes, distances = self._nearest_first(X)
        k = model.n_neighbors
        if k < len(self.X):
            rounding = self._distances.rounding_error
            if np.isclose(distances[:, k - 1], distances[:, k], rtol=0, atol=rounding).any():
                # Which of two equally near points counts is up to the model's own search.
                return own_search()
        one_hot = np.eye(len(self.classes))[codes[:, :k]]
        return one_hot.mean(axis=1)

    def _nearest_first(self, X: Matrix) -> tuple[IntArray, FloatArray]:
        """Return the points' classes and squared distances for each row, the nearest first."""
        for rows, codes, distances in self._rankings:
            if rows is X:
                return codes, distances
        distances = self._distances.from_rows(X)
        order = np.argsort(distances, axis=1)
        codes, distances = self.codes[order], np.take_along_axis(distances, order, axis=1)
        self._rankings.insert(0, (X, codes, distances))
        del self._rankings[_CACHED_RANKINGS:]
        return codes, distances


def has_fast_solver(model: BaseEstimator, n_points: int, n_columns: int) -> bool:
    """Whether `FastSolver.fit` gives this model's predictions on dense points, and sooner."""
    if type(model) is SVC:
        is_plain = model.class_weight is None and getattr(model, "probability", None) is not True
        return is_plain and model.kernel == "rbf" and isinstance(model.gamma, Real)
    if type(model) is DecisionTreeClassifier:
        return model.class_weight is None and getattr(model, "categorical_features", None) is None
    if type(model) is KNeighborsClassifier:
        is_plain = (model.weights, model.metric, model.p) == ("uniform", "minkowski", 2)
        k = model.n_neighbors
        return is_plain and isinstance(k, Integral) and 0 < int(k) <= n_points
    if not is_plain_logistic(model):
        return type(model) is LogisticRegression and model.class_weight is None
    is_penalised = 0 < inverse_penalty(model) < np.inf
    return is_penalised and min(n_points, n_columns) <= _MAX_BASIS


class _Distances:
    """Squared distances to a set of points by one matrix product, in multiples of ``unit``."""

    def __init__(self, X: FloatArray) -> None:
        # Centring keeps the digits that an offset would cancel, even in single precision.
        self._centre = X.mean(axis=0)
        centred = X - self._centre
        self.unit = max(centred.max(), -centred.min()) or 1.0
        is_large = X.size * len(X) > _MAX_DOUBLE_PRECISION_PRODUCTS
        self._points = (centred / self.unit).astype(np.float32 if is_large else np.float64)
        self.rounding_error = float(np.finfo(self._points.dtype).eps * 4 * X.shape[1])
        self._last: tuple[Matrix, FloatArray] | None = None

    @cached_property
    def among_points(self) -> FloatArray:
        return self._from_scaled(self._points)

    def from_rows(self, X: Matrix) -> FloatArray:
        """Return the distances from these rows. The next setting will ask for the same ones."""
        if self._last is None or self._last[0] is not X:
            scaled = (np.asarray(X) - self._centre) / self.unit
            self._last = X, self._from_scaled(scaled.astype(self._points.dtype))
        return self._last[1]

    def _from_scaled(self, rows: NDArray[np.floating]) -> FloatArray:
        distances = rows @ self._points.T
        distances *= -2
        distances += np.einsum("ij,ij->i", rows, rows)[:, None]
        distances += np.einsum("ij,ij->i", self._points, self._points)
        return distances


class _FittedClassifier(ClassifierMixin, BaseEstimator):
    """Makes a function from rows to class probabilities fit for a scorer."""

    def __init__(self, classes: Targets, probabilities: Callable[[Matrix], FloatArray]) -> None:
        self.classes_, self._probabilities = classes, probabilities

    def predict_proba(self, X: Matrix) -> FloatArray:
        return self._probabilities(X)

    def predict(self, X: Matrix) -> Targets:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _FittedSVC(ClassifierMixin, BaseEstimator):
    """An SVC that is given the rows in the form that it was fitted on, such as a kernel."""

    def __init__(self, model: SVC, transform: Callable[[Matrix], FloatArray]) -> None:
        self.classes_, self._model, self._transform = model.classes_, model, transform

    def predict(self, X: Matrix) -> Targets:
        return self._model.predict(self._transform(X))

    def decision_function(self, X: Matrix) -> FloatArray:
        return self._model.decision_function(self._transform(X))
