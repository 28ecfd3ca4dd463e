"""What a learner tunes for itself, it tunes on real rows: rounds, a penalty, Platt's sigmoids."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import optimize, special
from sklearn import linear_model
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.svm import SVC, NuSVC

from vrmlib._checks import FloatArray
from vrmlib._input.tables import take_rows
from vrmlib.estimators._all_draws import HISTOGRAM_BOOSTING, fit_on_all_draws
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows, has_held_out_rows

_BOOSTING = (GradientBoostingClassifier, GradientBoostingRegressor)
# Histogram boosting stops early by itself above this many rows.
_AUTOMATIC_EARLY_STOPPING = 10_000
# What the linear models tune. Each keeps its choice under the same name, with an underscore.
_TUNED_PARAMS = ("alpha", "C", "l1_ratio", "n_nonzero_coefs")
# As in libsvm.
_CALIBRATION_FOLDS = 5


def resolve_early_stopping(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> None:
    """Replace a booster's early stopping by the rounds that it takes on the real rows."""
    if isinstance(model, HISTOGRAM_BOOSTING):
        if model.early_stopping == "auto":
            model.set_params(early_stopping=len(rows.y) > _AUTOMATIC_EARLY_STOPPING)
        if model.early_stopping and not has_held_out_rows(params):
            plain = fit_on_real_rows(clone(model), rows.X, rows.y, rows.weight, params)
            model.set_params(early_stopping=False, max_iter=plain.n_iter_)
    elif isinstance(model, _BOOSTING) and model.n_iter_no_change is not None:
        plain = fit_on_real_rows(clone(model), rows.X, rows.y, rows.weight, params)
        model.set_params(n_iter_no_change=None, n_estimators=plain.n_estimators_)


def untuned_class(model: BaseEstimator) -> Any:
    """Return ``Ridge`` for a ``RidgeCV`` and so on, or None for a model that is no such thing."""
    for cls in type(model).__mro__:
        name = cls.__name__
        if name.endswith(("CV", "IC")) and getattr(linear_model, name, None) is cls:
            # What LarsCV chooses is no parameter of Lars.
            return None if name == "LarsCV" else getattr(linear_model, name[:-2])
    return None


def fit_at_tuned_penalty(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """Tune on the real rows, and replace the coefficients by those of a fit on draws."""
    model = fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    final = untuned_class(model)()
    accepted = {name for name, default in final.get_params().items() if default != "deprecated"}
    # Only the tuning models take precompute="auto".
    accepted.discard("precompute")
    settings = {name: value for name, value in model.get_params().items() if name in accepted}
    for name in accepted.intersection(_TUNED_PARAMS):
        chosen = np.ravel(getattr(model, f"{name}_", [None])).tolist()
        if chosen[0] is not None:
            is_per_target = getattr(model, "alpha_per_target", False)
            settings[name] = np.array(chosen) if is_per_target else chosen[0]
    final = fit_on_all_draws(final.set_params(**settings), rows, {})
    model.coef_, model.intercept_ = final.coef_, final.intercept_
    return model


def calibrates_itself(model: BaseEstimator) -> bool:
    """Whether it is a support vector machine that cross-validates to get probabilities."""
    return isinstance(model, SVC | NuSVC) and model.probability is True


def fit_calibrated_svm(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """Fit on draws, and fit Platt's sigmoid for each pair of classes on held-out real rows."""
    model = fit_on_all_draws(model.set_params(probability=SVC().probability), rows, params)
    pairs = list(combinations(model.classes_.tolist(), 2))
    scores = _held_out_scores(clone(model), rows, pairs)
    sigmoids = []
    for (first, second), pair_scores in zip(pairs, scores.T, strict=True):
        in_pair = ((rows.y == first) | (rows.y == second)) & ~np.isnan(pair_scores)
        sigmoids.append(_platt_sigmoid(pair_scores[in_pair], rows.y[in_pair] == first))
    # libsvm's own calibration would test on draws of its training rows, and has no public way in.
    model._probA, model._probB = np.array(sigmoids).T.copy()
    model._effective_probability = True
    return model.set_params(probability=True)


def _held_out_scores(
    svm: SVC | NuSVC, rows: TrainingRows, pairs: list[tuple[Any, Any]]
) -> FloatArray:
    """Return each row's score for the first class of each pair, or NaN where there is none."""
    n_rows = len(rows.y)
    # Stratified folds: the rows are shuffled, sorted by class and dealt out in turn.
    shuffled = rows.rng.permutation(n_rows)
    by_class = shuffled[np.argsort(rows.y[shuffled], kind="stable")]
    folds = np.empty(n_rows, dtype=np.intp)
    folds[by_class] = np.arange(n_rows) % _CALIBRATION_FOLDS
    scores = np.full((n_rows, len(pairs)), np.nan)
    svm.set_params(decision_function_shape="ovo", break_ties=False)
    for fold in range(min(_CALIBRATION_FOLDS, n_rows)):
        is_test = folds == fold
        if len(np.unique(rows.y[~is_test])) < 2:
            continue
        test, train = np.flatnonzero(is_test), np.flatnonzero(~is_test)
        fitted = fit_on_all_draws(clone(svm), rows.take(train), {})
        decisions = fitted.decision_function(take_rows(rows.X, test))
        pair_indices = [pairs.index(pair) for pair in combinations(fitted.classes_.tolist(), 2)]
        # With two classes, scikit-learn scores the second.
        scores[test[:, None], pair_indices] = (
            decisions if decisions.ndim == 2 else -decisions[:, None]
        )
    return scores


def _platt_sigmoid(scores: FloatArray, is_first: np.ndarray) -> FloatArray:
    """Return A and B such that the first class has probability 1 / (1 + exp(A score + B))."""
    n_first, n_second = is_first.sum(), (~is_first).sum()
    targets = np.where(is_first, (n_first + 1) / (n_first + 2), 1 / (n_second + 2))
    scale = np.abs(scores).max(initial=0) or 1.0
    design = np.column_stack([scores / scale, np.ones(len(scores))])

    def log_loss(point: FloatArray) -> tuple[float, FloatArray]:
        exponent = design @ point
        loss = np.sum(np.logaddexp(0, exponent) - (1 - targets) * exponent)
        return loss, (targets - special.expit(-exponent)) @ design

    start = [0.0, np.log((n_second + 1) / (n_first + 1))]
    return optimize.minimize(log_loss, start, jac=True, method="L-BFGS-B").x / [scale, 1]
