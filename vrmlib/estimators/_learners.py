"""Chooses how a single learner is given its draws."""

from typing import Any

from sklearn.utils import get_tags

from vrmlib._input.models import is_sampling_forest
from vrmlib.estimators import _averaging, _epochs, _forests, _self_tuning
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._stacking import fit_on_stacked_draws


def fit_learner(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Return the learner fitted on draws, in a way that gives the plain fit at zero width."""
    if get_tags(model).input_tags.pairwise:
        raise ValueError(
            "A precomputed kernel or distance matrix has no vicinities. Pass the features, and "
            "let the model compute it."
        )
    if _epochs.is_stochastic(model):
        return _epochs.fit_on_fresh_draws(model, rows, params)
    if is_sampling_forest(model):
        return _forests.grow_forest(model, rows, params)
    if _self_tuning.untuned_class(model) is not None:
        return _self_tuning.fit_at_tuned_penalty(model, rows, params)
    if _averaging.needs_separate_rows(model):
        return _averaging.average_fits(model, rows, params)
    if _self_tuning.calibrates_itself(model):
        return _self_tuning.fit_calibrated_svm(model, rows, params)
    return fit_on_stacked_draws(_self_tuning.with_rounds_settled(model, rows, params), rows, params)
