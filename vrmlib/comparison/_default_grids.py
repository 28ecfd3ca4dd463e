"""The settings among which ERM is tuned, from the most regularised to the least."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import (
    discriminant_analysis,
    ensemble,
    kernel_ridge,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.sparsefuncs import mean_variance_axis

from vrmlib._checks import FloatArray, Targets
from vrmlib._input.models import final_model
from vrmlib._input.tables import Matrix
from vrmlib._sklearn import has_alpha

# Parameters for set_params.
Params: TypeAlias = dict[str, Any]
ParamGrid: TypeAlias = list[Params]

# Beyond this many columns, the best penalty grows with their total variance.
_MANY_COLUMNS = 100

_LINEAR_SVMS = (svm.LinearSVC, svm.LinearSVR)
_KERNEL_SVMS = (svm.SVC, svm.SVR)
_RIDGES = (linear_model.Ridge, linear_model.RidgeClassifier)
_SGD = (linear_model.SGDClassifier, linear_model.SGDRegressor)
NETWORKS = (neural_network.MLPClassifier, neural_network.MLPRegressor)
_LINEAR = (
    linear_model.LogisticRegression,
    linear_model.ElasticNet,
    *_RIDGES,
    *_LINEAR_SVMS,
    *_SGD,
)
_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
_NEIGHBORS = (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor)
FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
BOOSTING = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
HIST_BOOSTING = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)


def fits_fast(estimator: BaseEstimator, n_classes: int) -> bool:
    """Whether the model is of a kind that fits fast enough to afford more repeats."""
    model = final_model(estimator)[1]
    if isinstance(model, linear_model.LogisticRegression):
        return n_classes == 2
    return isinstance(model, (linear_model.LinearRegression, *_RIDGES, *_TREES, *_NEIGHBORS))


def default_grid(
    estimator: BaseEstimator, X: Matrix, y: Targets, min_rows: int, *, has_layout: bool = False
) -> ParamGrid:
    """Return the grid for a usual estimator, or an empty one.

    ``X`` and ``y`` are training rows, which set the scales. No fit has fewer than ``min_rows``.
    """
    prefix, model = final_model(estimator)
    target_scale = 1.0
    is_target_transformed = "regressor__" in prefix
    if not (is_classifier(model) or is_target_transformed):
        target_scale = float(np.std(y)) or 1.0

    if isinstance(model, (*_KERNEL_SVMS, kernel_ridge.KernelRidge)) and model.kernel == "rbf":
        gamma = 1 / _variances(estimator, X, y).sum()
        grid = _rbf_grid(model, gamma, target_scale, has_layout)
    elif isinstance(model, _NEIGHBORS):
        grid = _neighbors_grid(min_rows)
    elif isinstance(model, _LINEAR) or getattr(model, "kernel", None) == "linear":
        grid = _linear_grid(model, _variances(estimator, X, y), target_scale)
    else:
        grid = _penalty_grid(model, target_scale) or _tree_grid(model)

    shared: Params = {}
    if isinstance(model, _LINEAR) and getattr(model, "penalty", "l2") is None:
        shared["penalty"] = "l2"
    if isinstance(model, svm.SVR) and model.epsilon == svm.SVR().epsilon and target_scale != 1:
        shared["epsilon"] = model.epsilon * target_scale
    grid = [setting | shared for setting in grid]
    return [{prefix + name: value for name, value in setting.items()} for setting in grid]


def _grid_of(name: str, values: ArrayLike) -> ParamGrid:
    return [{name: value} for value in np.asarray(values).tolist()]


def _neighbors_grid(n_rows: int) -> ParamGrid:
    many = [k for k in (401, 201, 101) if k <= n_rows / 8]
    few = [k for k in (51, 25, 15, 9, 5, 3, 1) if k <= n_rows]
    return _grid_of("n_neighbors", many + few)


def _linear_grid(model: BaseEstimator, variances: FloatArray, target_scale: float) -> ParamGrid:
    """Return penalties that suit the mean variance of a column, and those for the median one."""
    scale = variances.sum() / min(len(variances), _MANY_COLUMNS)
    scale = float(f"{scale:.9g}")  # Standardised columns then give round penalties.
    decades_to_median = max(0.0, np.log10(variances.mean() / np.median(variances)))

    def penalties(
        first: float, last: float, count: int, shift: float = decades_to_median
    ) -> FloatArray:
        """Return 10**first to 10**last times the scale, and the same ``shift`` decades lower."""
        step = (first - last) / (count - 1)
        positions = np.arange(count)
        positions = np.union1d(positions, positions + np.round(shift / step))
        return scale * 10 ** (first - step * positions)

    # A Gaussian vicinity is a ridge penalty, so on a coarse grid it would win by filling the gaps.
    if isinstance(model, linear_model.LogisticRegression):
        alphas = penalties(3, -2, 8)
        return _grid_of("alpha", alphas) if has_alpha(model) else _grid_of("C", 1 / alphas)
    if isinstance(model, (*_RIDGES, kernel_ridge.KernelRidge)):
        return _grid_of("alpha", penalties(4, -3, 15))
    if isinstance(model, linear_model.ElasticNet):
        # An L1 penalty follows the columns' deviations, and not their variances.
        alphas = penalties(0, -4, 9, shift=decades_to_median / 2)
        return _grid_of("alpha", target_scale * alphas / np.sqrt(scale))
    if isinstance(model, _SGD):
        return _grid_of("alpha", penalties(0, -5, 6))
    if isinstance(model, (*_LINEAR_SVMS, *_KERNEL_SVMS)):
        return _grid_of("C", target_scale / penalties(3, -1, 5))
    return []


def _penalty_grid(model: BaseEstimator, target_scale: float) -> ParamGrid:
    if isinstance(model, kernel_ridge.KernelRidge):
        return _grid_of("alpha", np.logspace(4, -3, 15))
    if isinstance(model, _KERNEL_SVMS):
        return _grid_of("C", target_scale * np.logspace(-3, 1, 5))
    if isinstance(model, NETWORKS):
        return _grid_of("alpha", [30, 10, 3, 1, 0.1, 0.001])
    if isinstance(model, naive_bayes.GaussianNB):
        return _grid_of("var_smoothing", [1, 0.3, 0.1, 0.01, 1e-4, 1e-9])
    if isinstance(model, discriminant_analysis.LinearDiscriminantAnalysis):
        return [{"solver": "lsqr", "shrinkage": share} for share in (0.9, 0.6, 0.3, 0.1, 0.01)]
    return []


def _tree_grid(model: BaseEstimator) -> ParamGrid:
    # A leaf's share of the weight, unlike its count of rows, means the same among copies.
    if isinstance(model, _TREES):
        sizes = [(1, 0), (2, 0), (3, 0.02), (5, 0.05), (None, 0.02), (None, 0.005), (None, 0)]
        return [
            {"max_depth": depth, "min_weight_fraction_leaf": float(share)} for depth, share in sizes
        ]
    if isinstance(model, FORESTS):
        return _grid_of("min_weight_fraction_leaf", [0.05, 0.01, 0.0])
    if isinstance(model, BOOSTING):
        return _grid_of("max_depth", [1, 2, 3, 5])
    if isinstance(model, HIST_BOOSTING):
        return [
            {"max_leaf_nodes": leaves, "min_samples_leaf": rows, "early_stopping": False}
            for leaves, rows in [(2, 5), (4, 10), (8, 5), (16, 10)]
        ]
    # Told by their packages' names, so that neither has to be installed.
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "xgboost" in packages:
        return _grid_of("max_depth", [1, 2, 4, 6])
    if "lightgbm" in packages:
        quiet = {} if model.get_params().keys() & {"verbose", "verbosity"} else {"verbose": -1}
        sizes = [(2, 5), (4, 10), (8, 5), (31, 20)]
        return [{"num_leaves": n, "min_child_samples": rows, **quiet} for n, rows in sizes]
    return []


def _rbf_grid(
    model: BaseEstimator, gamma: float, target_scale: float, has_layout: bool
) -> ParamGrid:
    if isinstance(model, kernel_ridge.KernelRidge):
        penalties = _grid_of("alpha", [10, 1, 0.1, 0.01])
    else:
        # The draws of an image or a series share its weight, and each needs fitting.
        values = [0.3, 3, 30, 300] if has_layout else [0.3, 3, 30]
        penalties = _grid_of("C", target_scale * np.array(values))
    return [{"gamma": gamma * factor, **each} for factor in (0.1, 1, 5) for each in penalties]


def _variances(estimator: BaseEstimator, X: Matrix, y: Targets) -> FloatArray:
    """Return the variances of the columns that reach the final model and are not constant."""
    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if hasattr(step, "fit_transform") and not hasattr(step, "fit_resample"):
                X = clone(step).fit_transform(X, y)
        estimator = estimator[-1]
    if sparse.issparse(X):
        variances = mean_variance_axis(sparse.csr_array(X, dtype=float), axis=0)[1]
    else:
        X = np.asarray(X, dtype=float)
        variances = np.nanvar(X - X[0], axis=0)
    return variances[variances > 0] if np.any(variances > 0) else np.ones(1)
