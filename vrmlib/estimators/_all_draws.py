"""The usual route: one fit on all the draws, among which a row's weight is shared."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import check_cv

from vrmlib._checks import IntArray
from vrmlib._input.learners import params_for_draws, subsample_divisor, takes_soft_labels
from vrmlib._input.memory import check_memory
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import repeat_fit_params, takes_weights
from vrmlib.vicinities import (
    has_partners,
)

HISTOGRAM_BOOSTING = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)

_USE_EXACT_MODELS = "With Gaussian noise, VicinalRidge and VicinalLogisticRegression need no draws."


def fit_on_all_draws(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """Return the model fitted on ``n_draws`` draws of each row."""
    n_draws = rows.n_draws
    check_memory(rows.raw, n_draws, _USE_EXACT_MODELS if rows.vicinity.is_gaussian else "")
    soft_labels = takes_weights(model) and takes_soft_labels(model, len(rows.y) * n_draws)
    draws = rows.draw(model, n_draws, soft_labels=soft_labels)
    fit_params = repeat_fit_params(params, len(rows.y), draws.origin)
    weight = draws.weight * subsample_divisor(model, n_draws)
    model.set_params(**params_for_draws(model, n_draws))
    if isinstance(model, HISTOGRAM_BOOSTING) and rows.weight is None:
        # It bins weighted rows very slowly. Weights of one and a larger penalty come to the same.
        model.set_params(l2_regularization=model.l2_regularization * n_draws)
        weight = weight * n_draws
    if takes_weights(model) and not np.allclose(weight, 1, rtol=0, atol=1e-12):
        fit_params["sample_weight"] = weight
    original_cv = _keep_draws_in_their_folds(model, rows, draws.origin, params)
    model.fit(draws.X, draws.y, **fit_params)
    # Out-of-bag draws are no new rows, so their scores would be too good.
    for name in list(vars(model)):
        if name.startswith("oob_") and name.endswith("_"):
            delattr(model, name)
    return model.set_params(**original_cv)


def _keep_draws_in_their_folds(
    model: BaseEstimator, rows: TrainingRows, origin: IntArray, params: dict[str, Any]
) -> dict[str, Any]:
    """Split the real rows for a learner that has a ``cv``. Return the setting replaced."""
    settings = model.get_params(deep=False)
    if "cv" not in settings or isinstance(settings["cv"], str):
        return {}
    if has_partners(rows.vicinity):
        raise ValueError(
            f"{type(model).__name__} cross-validates inside its fit, where mixup would carry rows "
            "across the folds. Wrap a GridSearchCV over a model that has no cv."
        )
    splitter = check_cv(settings["cv"], rows.y, classifier=is_classifier(model))
    folds = [
        (np.flatnonzero(np.isin(origin, train)), np.flatnonzero(np.isin(origin, test)))
        for train, test in splitter.split(rows.X, rows.y, params.get("groups"))
    ]
    model.set_params(cv=folds)
    return {"cv": settings["cv"]}
