"""Fits a model of several parts: whatever splits, selects, scales or tunes sees the real rows."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    BaggingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.multioutput import MultiOutputRegressor, RegressorChain
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.metadata_routing import get_routing_for_object

from vrmlib._input.models import apply_steps, is_sampler, is_search, members, parts
from vrmlib._input.tables import take_columns
from vrmlib.estimators._learners import fit_learner
from vrmlib.estimators._proxy import Proxy, without_proxies
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import (
    STACKS,
    combined,
    fit_on_real_rows,
    splits_rows,
    takes_weights,
    weighted,
)

_BAGGING = (BaggingClassifier, BaggingRegressor)
# Like a search, these hand their members some of the rows, with the columns as they are.
_HAND_ON_ROWS = (
    *STACKS,
    CalibratedClassifierCV,
    FixedThresholdClassifier,
    MultiOutputRegressor,
    OneVsOneClassifier,
    OneVsRestClassifier,
    OutputCodeClassifier,
    SelfTrainingClassifier,
    TransformedTargetRegressor,
    TunedThresholdClassifierCV,
    VotingClassifier,
    VotingRegressor,
)


def fit_vicinal(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Return the fitted model, whose last learners alone have seen draws."""
    if isinstance(model, FrozenEstimator):
        return model
    if rows.has_no_width and rows.weight is None:
        return model.fit(rows.X, rows.y, **params)
    if getattr(model, "oob_score", False) and not rows.has_no_width:
        raise ValueError(
            "oob_score would test the model on draws of its own rows. Set oob_score=False, and "
            "use cross_val_score around the wrapper."
        )
    if isinstance(model, Pipeline):
        return _fit_pipeline(model, rows, params)
    if _hands_on_rows(model):
        return _fit_around_members(model, rows, params)
    if rows.has_no_width:
        return fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    if isinstance(model, _BAGGING):
        return _fit_bagging(model, rows, params)
    if isinstance(model, RFE):
        return _fit_elimination(model, rows, params)
    # A search or a booster may hand weights to a learner that the wrapper could not foresee.
    if rows.weight is not None and (obstacle := why_no_weights(model)):
        raise ValueError(obstacle)
    return fit_learner(model, rows, params)


def why_no_weights(model: Any) -> str | None:
    """Return the reason, unless weights can reach every learner that predicts."""
    for part in parts(model):
        if not all(map(_passes_weights, part.parents)):
            continue
        if is_sampler(part.model):
            return (
                "A pipeline with a sampler does not accept sample_weight, since the sampler "
                "changes the rows. Use either the weights or the sampler."
            )
        is_learner = not (part.is_step or _passes_weights(part.model))
        if is_learner and not (
            takes_weights(part.model) or isinstance(part.model, FrozenEstimator)
        ):
            return (
                f"{type(part.model).__name__} does not accept sample_weight. Fit without weights, "
                "or wrap a model that takes them. Bagging and boosting pass weights of their own, "
                "so put them inside the wrapper."
            )
    return None


def _passes_weights(model: Any) -> bool:
    if isinstance(model, RFE | RegressorChain):
        return not splits_rows(model)
    return isinstance(model, Pipeline) or _hands_on_rows(model)


def _hands_on_rows(model: Any) -> bool:
    if isinstance(model, FrozenEstimator):
        return False
    if type(model) is AdaBoostClassifier:
        # Trees are boosted on the draws themselves. Any other member may need the real rows.
        return not isinstance(model.estimator, DecisionTreeClassifier | None)
    return isinstance(model, _HAND_ON_ROWS) or is_search(model)


def _fit_pipeline(model: Pipeline, rows: TrainingRows, params: dict[str, Any]) -> Any:
    def fit_last_step(last: Any, X: Any, y: Any, weight: Any, params: dict[str, Any]) -> Any:
        steps = [step for _, step in model.steps[:-1]]
        behind = rows.through(partial(apply_steps, steps))
        if any(map(is_sampler, steps)):
            behind = behind.take(behind.locate(X, y), y, weight)
        elif weight is not None:
            behind = behind.take(np.arange(len(y)), y, combined(rows.weight, weight))
        behind = behind.seen_as(X)
        return fit_vicinal(last, behind, params)

    *steps, (last_name, last) = members(model)
    model.set_params(**{name: weighted(step, rows.weight) for name, step in steps})
    model.set_params(**{last_name: Proxy(last, fit_last_step)})
    model.fit(rows.X.copy(), rows.y, **params)  # A step may work in place.
    model.steps = [
        (name, without_proxies(step) if isinstance(step, Proxy) else step)
        for name, step in model.steps
    ]
    return model


def _fit_around_members(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Fit the model on the real rows. Each member draws around the rows that it is handed."""
    if isinstance(model, CalibratedClassifierCV) and model.estimator is None:
        model.set_params(estimator=LinearSVC(random_state=0))
    if isinstance(model, TransformedTargetRegressor) and model.regressor is None:
        model.set_params(regressor=LinearRegression())
    # Members start from one state, so a search's candidates get the same draws whatever n_jobs is.
    on_draws = partial(_fit_member, replace(rows, rng=deepcopy(rows.rng)))
    rows.rng.random()  # A user's generator must still move on from fit to fit.
    target_step = model.transformer if isinstance(model, TransformedTargetRegressor) else None
    for name, member in list(members(model)):
        if isinstance(model, STACKS) and name == "final_estimator":
            model.set_params(final_estimator=Proxy(member, fit_on_real_rows))
        elif member is not target_step and not isinstance(member, FrozenEstimator):
            model.set_params(**{name: Proxy(member, on_draws)})
    if rows.weight is not None and _uses_weights_itself(model):
        params = {**params, "sample_weight": rows.weight}
    return without_proxies(model.fit(rows.X, rows.y, **params))


def _fit_member(
    rows: TrainingRows, member: Any, X: Any, y: Any, weight: Any, params: dict[str, Any]
) -> Any:
    own = rows.take(rows.locate(X, y), y, weight).seen_as(X)
    return fit_vicinal(member, replace(own, rng=deepcopy(rows.rng)), params)


def _uses_weights_itself(model: Any) -> bool:
    """Whether it scores or calibrates with the weights. Its members get theirs in any case."""
    if get_config()["enable_metadata_routing"]:
        return bool(get_routing_for_object(model).consumes("fit", ["sample_weight"]))
    return takes_weights(model) or is_search(model) or isinstance(model, STACKS)


def _fit_bagging(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Let the ensemble pick each member's rows and columns, and fit that member again on draws."""
    model = fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    y = np.searchsorted(model.classes_, rows.y) if is_classifier(model) else rows.y
    # The weights have been spent on the picking.
    rows = replace(rows, weight=None)
    rows = _as_given_to(model.estimators_[0], rows)
    picks = zip(model.estimators_samples_, model.estimators_features_, strict=True)
    for place, (picked, features) in enumerate(picks):
        member = clone(model.estimators_[place])
        if takes_weights(member):
            own = rows.take(np.arange(len(y)), y, np.bincount(picked, minlength=len(y)))
        else:
            own = rows.take(picked, y[picked])
        own = own.through(partial(take_columns, positions=features))
        model.estimators_[place] = fit_vicinal(member, own, {})
    return model


def _fit_elimination(model: RFE, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Select the columns on the real rows, and fit the model that remains again on draws."""
    model = fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    selected = rows.through(partial(take_columns, positions=np.flatnonzero(model.support_)))
    selected = _as_given_to(model.estimator_, selected)
    own_params = {name: value for name, value in params.items() if name != "groups"}
    model.estimator_ = fit_vicinal(clone(model.estimator), selected, own_params)
    return model


def _as_given_to(fitted: Any, rows: TrainingRows) -> TrainingRows:
    """Drop the columns' names if the meta-estimator dropped them for this member."""
    is_stripped = hasattr(rows.X, "columns") and not hasattr(fitted, "feature_names_in_")
    return rows.through(np.asarray) if is_stripped else rows
