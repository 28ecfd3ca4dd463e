"""The settings among which ERM is tuned, from the most regularised to the least."""

from typing import Any

import numpy as np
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
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.sparsefuncs import mean_variance_axis

from vrmlib._checks import FloatArray
from vrmlib._input.models import final_model
from vrmlib._sklearn import has_alpha
from vrmlib.comparison._tuning import Grid

# Beyond this many columns, the best penalty grows with their total variance.
_WIDE = 100

_LINEAR_SVMS = (svm.LinearSVC, svm.LinearSVR)
_KERNEL_SVMS = (svm.SVC, svm.SVR)
_RIDGES = (linear_model.Ridge, linear_model.RidgeClassifier)
_SGD = (linear_model.SGDClassifier, linear_model.SGDRegressor)
_NETWORKS = (neural_network.MLPClassifier, neural_network.MLPRegressor)
_LINEAR = (
    linear_model.LogisticRegression,
    linear_model.ElasticNet,
    *_RIDGES,
    *_LINEAR_SVMS,
    *_SGD,
)
_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
_NEIGHBORS = (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTING = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_HISTOGRAMS = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)


def is_fast(estimator: Any, n_classes: int) -> bool:
    """Whether the model is of a kind that fits fast enough to afford more repeats."""
    model = final_model(estimator)[1]
    if isinstance(model, linear_model.LogisticRegression):
        return n_classes == 2
    return isinstance(model, (linear_model.LinearRegression, *_RIDGES, *_TREES, *_NEIGHBORS))


def default_grid(estimator: Any, X: Any, y: Any, *, n_rows: int, has_layout: bool = False) -> Grid:
    """Return the grid for a usual estimator, or an empty one.

    ``X`` and ``y`` are training rows, which set the scales. No fit has fewer than ``n_rows``.
    """
    prefix, model = final_model(estimator)
    in_own_units = not is_classifier(model) and "regressor__" not in prefix
    target_scale = (float(np.std(y)) or 1.0) if in_own_units else 1.0
    if isinstance(model, (*_KERNEL_SVMS, kernel_ridge.KernelRidge)) and model.kernel == "rbf":
        grid = _kernel_grid(model, 1 / _variances(estimator, X, y).sum(), target_scale, has_layout)
    elif isinstance(model, _NEIGHBORS):
        many = [k for k in (401, 201, 101) if k <= n_rows / 8]
        grid = _line("n_neighbors", [k for k in (*many, 51, 25, 15, 9, 5, 3, 1) if k <= n_rows])
    elif isinstance(model, _LINEAR) or getattr(model, "kernel", None) == "linear":
        grid = _linear_grid(model, _variances(estimator, X, y), target_scale)
    else:
        grid = _penalty_grid(model, target_scale) or _size_grid(model)
    if isinstance(model, _LINEAR) and getattr(model, "penalty", "l2") is None:
        grid = [each | {"penalty": "l2"} for each in grid]
    if isinstance(model, svm.SVR) and model.epsilon == svm.SVR().epsilon and target_scale != 1:
        grid = [each | {"epsilon": model.epsilon * target_scale} for each in grid]
    return [{prefix + name: value for name, value in setting.items()} for setting in grid]


def _line(name: str, values: Any) -> Grid:
    return [{name: value} for value in np.asarray(values).tolist()]


def _linear_grid(model: Any, variances: FloatArray, target_scale: float) -> Grid:
    """Return penalties that suit the mean variance of a column, and those for the median one."""
    scale = float(f"{variances.sum() / min(len(variances), _WIDE):.9g}")
    reach = max(0.0, np.log10(variances.mean() / np.median(variances)))

    def penalties(first: float, last: float, count: int, reach: float = reach) -> FloatArray:
        step, positions = (first - last) / (count - 1), np.arange(count)
        return scale * 10 ** (
            first - step * np.union1d(positions, positions + np.round(reach / step))
        )

    # A Gaussian vicinity is a ridge penalty, so on a coarse grid it would win by filling the gaps.
    if isinstance(model, linear_model.LogisticRegression):
        alphas = penalties(3, -2, 8)
        return _line("alpha", alphas) if has_alpha(model) else _line("C", 1 / alphas)
    if isinstance(model, (*_RIDGES, kernel_ridge.KernelRidge)):
        return _line("alpha", penalties(4, -3, 15))
    if isinstance(model, linear_model.ElasticNet):
        # An L1 penalty follows the columns' deviations, and not their variances.
        return _line("alpha", target_scale * penalties(0, -4, 9, reach / 2) / np.sqrt(scale))
    if isinstance(model, _SGD):
        return _line("alpha", penalties(0, -5, 6))
    if isinstance(model, (*_LINEAR_SVMS, *_KERNEL_SVMS)):
        return _line("C", target_scale / penalties(3, -1, 5))
    return []


def _penalty_grid(model: Any, target_scale: float) -> Grid:
    if isinstance(model, kernel_ridge.KernelRidge):
        return _line("alpha", np.logspace(4, -3, 15))
    if isinstance(model, _KERNEL_SVMS):
        return _line("C", target_scale * np.logspace(-3, 1, 5))
    if isinstance(model, _NETWORKS):
        return _line("alpha", [30, 10, 3, 1, 0.1, 0.001])
    if isinstance(model, naive_bayes.GaussianNB):
        return _line("var_smoothing", [1, 0.3, 0.1, 0.01, 1e-4, 1e-9])
    if isinstance(model, discriminant_analysis.LinearDiscriminantAnalysis):
        return [{"solver": "lsqr", "shrinkage": share} for share in (0.9, 0.6, 0.3, 0.1, 0.01)]
    return []


def _size_grid(model: Any) -> Grid:
    # A leaf's share of the weight, unlike its count of rows, means the same among copies.
    if isinstance(model, _TREES):
        sizes = [(1, 0), (2, 0), (3, 0.02), (5, 0.05), (None, 0.02), (None, 0.005), (None, 0)]
        return [{"max_depth": d, "min_weight_fraction_leaf": float(w)} for d, w in sizes]
    if isinstance(model, _FORESTS):
        return _line("min_weight_fraction_leaf", [0.05, 0.01, 0.0])
    if isinstance(model, _BOOSTING):
        return _line("max_depth", [1, 2, 3, 5])
    if isinstance(model, _HISTOGRAMS):
        return [
            {"max_leaf_nodes": leaves, "min_samples_leaf": rows, "early_stopping": False}
            for leaves, rows in [(2, 5), (4, 10), (8, 5), (16, 10)]
        ]
    # Told by their packages' names, so that neither has to be installed.
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "xgboost" in packages:
        return _line("max_depth", [1, 2, 4, 6])
    if "lightgbm" in packages:
        quiet = {} if model.get_params().keys() & {"verbose", "verbosity"} else {"verbose": -1}
        sizes = [(2, 5), (4, 10), (8, 5), (31, 20)]
        return [{"num_leaves": n, "min_child_samples": rows, **quiet} for n, rows in sizes]
    return []


def _kernel_grid(model: Any, gamma: float, target_scale: float, has_layout: bool) -> Grid:
    if isinstance(model, kernel_ridge.KernelRidge):
        penalties = _line("alpha", [10, 1, 0.1, 0.01])
    else:
        # The draws of an image or a series share its weight, and each needs fitting.
        penalties = _line("C", target_scale * np.array([0.3, 3, 30, 300][: 3 + has_layout]))
    return [{"gamma": gamma * factor, **each} for factor in (0.1, 1, 5) for each in penalties]


def _variances(estimator: Any, X: Any, y: Any) -> FloatArray:
    """Return the variances of the columns that reach the final model and are not constant."""
    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if hasattr(step, "fit_transform") and not hasattr(step, "fit_resample"):
                X = clone(step).fit_transform(X, y)
        estimator = estimator[-1]
    if sparse.issparse(X):
        variances = mean_variance_axis(X.tocsr().astype(float), axis=0)[1]
    else:
        X = np.asarray(X, dtype=float)
        variances = np.nanvar(X - X[0], axis=0)
    return variances[variances > 0] if np.any(variances > 0) else np.ones(1)


def own_setting(estimator: Any, grid: Grid) -> dict[str, Any]:
    """Return the values that the estimator itself has for the parameters of a default grid."""
    params = estimator.get_params()
    return {name: params.get(name, value) for name, value in grid[0].items()} if grid else {}
