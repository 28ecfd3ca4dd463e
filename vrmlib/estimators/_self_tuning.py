"""What a learner tunes for itself, it tunes on real rows: rounds, a penalty, Platt's sigmoids."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import optimize, special
from sklearn import linear_model
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.svm import SVC, NuSVC

from vrmlib._checks import FloatArray
from vrmlib._input.tables import take_rows
from vrmlib.estimators._arguments import has_held_out_rows
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._stacking import HISTOGRAM_BOOSTING, fit_on_stacked_draws
from vrmlib.estimators._weights import fit_on_real_rows

_BOOSTING = (GradientBoostingClassifier, GradientBoostingRegressor)
# Histogram boosting stops early by itself above this many rows.
_AUTOMATIC_EARLY_STOPPING = 10_000
# What the linear models tune. Each keeps its choice under the same name, with an underscore.
_TUNED = ("alpha", "C", "l1_ratio", "n_nonzero_coefs")
# As in libsvm.
_CALIBRATION_FOLDS = 5


def with_rounds_settled(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Return a booster that stops where it would stop on the real rows, or any other model."""
    if isinstance(model, HISTOGRAM_BOOSTING):
        if model.early_stopping == "auto":
            model.set_params(early_stopping=len(rows.y) > _AUTOMATIC_EARLY_STOPPING)
        if model.early_stopping and not has_held_out_rows(params):
            plain = fit_on_real_rows(clone(model), rows.X, rows.y, rows.weight, params)
            model.set_params(early_stopping=False, max_iter=plain.n_iter_)
    elif isinstance(model, _BOOSTING) and model.n_iter_no_change is not None:
        plain = fit_on_real_rows(clone(model), rows.X, rows.y, rows.weight, params)
        model.set_params(n_iter_no_change=None, n_estimators=plain.n_estimators_)
    return model


def untuned_class(model: Any) -> Any:
    """Return ``Ridge`` for a ``RidgeCV`` and so on, or None for a model that is no such thing."""
    for kind in type(model).__mro__:
        name = kind.__name__
        if name.endswith(("CV", "IC")) and getattr(linear_model, name, None) is kind:
            # What LarsCV chooses is no parameter of Lars.
            return None if name == "LarsCV" else getattr(linear_model, name[:-2])
    return None


def fit_at_tuned_penalty(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Tune on the real rows, and replace the coefficients by those of a fit on draws."""
    model = fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    final = untuned_class(model)()
    known = {name for name, default in final.get_params().items() if default != "deprecated"}
    # Only the tuning models take precompute="auto".
    settings = {k: v for k, v in model.get_params().items() if k in known and k != "precompute"}
    for name in known.intersection(_TUNED):
        chosen = np.ravel(getattr(model, f"{name}_", [None])).tolist()
        if chosen[0] is not None:
            has_one_each = getattr(model, "alpha_per_target", False)
            settings[name] = np.array(chosen) if has_one_each else chosen[0]
    final = fit_on_stacked_draws(final.set_params(**settings), rows, {})
    model.coef_, model.intercept_ = final.coef_, final.intercept_
    return model


def calibrates_itself(model: Any) -> bool:
    """Whether it is a support vector machine that cross-validates to get probabilities."""
    return isinstance(model, SVC | NuSVC) and model.probability is True


def fit_calibrated_svm(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Fit on draws, and fit Platt's sigmoid for each pair of classes on held-out real rows."""
    model = fit_on_stacked_draws(model.set_params(probability=SVC().probability), rows, params)
    pairs = list(combinations(model.classes_.tolist(), 2))
    scores = _held_out_scores(clone(model), rows, pairs)
    sigmoids = []
    for (first, second), pair_scores in zip(pairs, scores.T, strict=True):
        counted = ((rows.y == first) | (rows.y == second)) & ~np.isnan(pair_scores)
        sigmoids.append(_platt_sigmoid(pair_scores[counted], rows.y[counted] == first))
    # libsvm's own calibration would test on draws of its training rows, and has no public way in.
    model._probA, model._probB = np.array(sigmoids).T.copy()
    model._effective_probability = True
    return model.set_params(probability=True)


def _held_out_scores(svm: Any, rows: TrainingRows, pairs: list[Any]) -> FloatArray:
    """Return each row's score for the first class of each pair, or NaN where there is none."""
    n_rows = len(rows.y)
    shuffled = rows.rng.permutation(n_rows)
    fold = np.empty(n_rows, dtype=np.intp)
    fold[shuffled[np.argsort(rows.y[shuffled], kind="stable")]] = np.arange(n_rows)
    scores = np.full((n_rows, len(pairs)), np.nan)
    svm.set_params(decision_function_shape="ovo", break_ties=False)
    for number in range(min(_CALIBRATION_FOLDS, n_rows)):
        is_held = fold % _CALIBRATION_FOLDS == number
        if len(np.unique(rows.y[~is_held])) < 2:
            continue
        held, kept = np.flatnonzero(is_held), np.flatnonzero(~is_held)
        fitted = fit_on_stacked_draws(clone(svm), rows.take(kept), {})
        found = fitted.decision_function(take_rows(rows.X, held))
        places = [pairs.index(pair) for pair in combinations(fitted.classes_.tolist(), 2)]
        # With two classes, scikit-learn scores the second.
        scores[held[:, None], places] = found if found.ndim == 2 else -found[:, None]
    return scores


def _platt_sigmoid(scores: FloatArray, is_first: Any) -> FloatArray:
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
